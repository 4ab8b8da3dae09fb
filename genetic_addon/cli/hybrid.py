"""The `hybrid` command, which has two sources and no recipe."""

from __future__ import annotations

import argparse
from typing import Any

from ..creatures.coat.genes import COAT_GENES, COATS
from ..diagnostics import GeneticError
from ..formats.hybrid_json import match_lines
from ..jobs.arguments import as_path
from ..jobs.hybrid.folder import hybrid_steps
from ..jobs.hybrid.litter import HybridSettings, match_steps
from ..jobs.hybrid.parents import SAMPLES, source_of
from .flags import add_flag
from .terminal import print_paths, shown

_ABOUT = "Cross two creatures into a skinned hybrid that moves."
_PARENT = f"a .blend, .glb, .gltf, .vrm or .fbx; FILE:RIG; a rig of the open file; or {', '.join(SAMPLES)}"
_SHARES = (
    ("blend", "X", "B's share in the motion"),
    ("proportions", "P", "how far a segment takes the proportions of the other parent's"),
    ("shape", "S", "how far a segment takes the girth and cross-section of the other parent's"),
)
_LISTS = (
    ("--action-a", "NAME", "an action of A (default: a cycle that suits); repeat it for more takes"),
    ("--action-b", "NAME", "the action of B to go with it"),
    ("--keep", "SEGMENT", "keep a segment, or take it from one parent: wings, b:head, a:body"),
    ("--drop", "SEGMENT", "leave a segment out: tail, hind_legs; b:tail leaves A's in its place"),
    ("--weight", "NAME=W", "weigh a segment's or a bone's motion, such as b:tail=3"),
    ("--coat-share", "GENE=X", f"B's share, from 0 to 1, in one of the coat's {', '.join(COAT_GENES)}"),
    ("--mark", "a:ROLE=BONE", "correct the match: hips, head, tail, leg, arm, wing, fin, ignore or facing"),
    ("--plot", "BONE", "a bone of the hybrid for motion.svg (default: one of each segment)"),
)


def add_hybrid(commands: Any) -> None:
    parser = commands.add_parser("hybrid", help=_ABOUT, description=_ABOUT)
    parser.set_defaults(run=_hybrid)
    add = parser.add_argument
    add("a", metavar="A", help=_PARENT)
    add("b", metavar="B", help="the other parent")
    add("--out", metavar="DIR", help="the folder to write")
    add("--match", action="store_true", help="only print how the segments match, and which are kept")
    for name, metavar, about in _SHARES:
        about += " (default %(default)s)"
        add(f"--{name}", type=float, default=getattr(HybridSettings, name), metavar=metavar, help=about)
    about = "one coat for the whole body: a mix, A's or B's; or each part's own (default %(default)s)"
    add("--coat", choices=COATS, default=HybridSettings.coat, help=about)
    for flag, metavar, about in _LISTS:
        add(flag, action="append", default=[], metavar=metavar, help=about)
    about = "make a take of each kind: idle, walk, run, jump, attack, death, and flight or swimming"
    add("--all-actions", action="store_true", help=about)
    about = "do not hand on a serpent's length, a spider's legs, or horns, ears and crests"
    add("--no-traits", dest="traits", action="store_false", help=about)
    about = "let wings, fins and tails pass through the body and legs"
    add("--no-clearance", dest="clearance", action="store_false", help=about)
    add("--seed", type=int, metavar="S", help="mutate; the same seed gives the same hybrid")
    add("--mutations", type=int, metavar="N", help="segments to lengthen, shrink or repeat (2 with a seed)")
    add("--litter", type=int, default=1, metavar="N", help="write N hybrids, and a sheet to pick from")
    add("--travel", action="store_true", help="move over the ground, even if the actions play in place")
    add_flag(parser, "engine")
    add("--overwrite", action="store_true", help="replace files that were changed since they were written")


def _named_number(text: str, what: str, example: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        return name, float(number)
    except ValueError:
        raise GeneticError(f"Cannot read the {what} '{text}'. Write it as {example}.") from None


def _hybrid(given: argparse.Namespace) -> None:
    crossing = HybridSettings(
        a=source_of(given.a),
        b=source_of(given.b),
        actions_a=tuple(given.action_a),
        actions_b=tuple(given.action_b),
        keep=tuple(name for names in given.keep for name in names.split(",")),
        drop=tuple(name for names in given.drop for name in names.split(",")),
        weights=dict(_named_number(text, "weight", "b:tail=3") for text in given.weight),
        shape=given.shape,
        coat=given.coat,
        coat_shares=dict(_named_number(text, "coat's share", "palette=0.8") for text in given.coat_share),
        marks=tuple(given.mark),
        all_actions=given.all_actions,
        traits=given.traits,
        clearance=given.clearance,
        **{name: getattr(given, name) for name in ("blend", "proportions", "seed", "mutations", "litter")},
    )
    if given.match:
        print("\n".join(match_lines(shown(match_steps(crossing)).rows())))
        return
    options = {"plot": given.plot, "travel": given.travel, "overwrite": given.overwrite}
    hybrid = shown(hybrid_steps(crossing, as_path(given.out), engine=given.engine or "", **options))
    print(*match_lines(hybrid.data["segments"]), "", sep="\n")
    for take in hybrid.data["takes"]:
        print(f"Take {take['name']}: {take['seconds']:.2f} s")
    for one in hybrid.data["litter"]:
        fbx = hybrid.fbx.with_name(one["file"])
        print(f"Wrote {fbx} and {fbx.stem}.blend: fitness {one['fitness']['total']:.2f}")
    print_paths({"Pick from": hybrid.sheet, "Open in Godot": hybrid.engine_scene})
