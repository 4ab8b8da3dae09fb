"""The options and the reports of `genetic crowd` and `genetic verify`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from ..formats.crowd.listing import MANIFEST, UNFINISHED
from ..formats.engines import ENGINES
from ..formats.export_rig import BONE_NAMES
from ..formats.recipe import FILE_FORMATS, USUAL_LODS, Recipe, lods_from
from ..jobs.export.crowd import crowd_steps
from ..jobs.paths import as_path
from ..jobs.verify import verify_steps
from ..wording import counted
from .terminal import shown


def add_crowd_options(crowd: argparse.ArgumentParser) -> None:
    crowd.add_argument("--out", metavar="DIR", help="the folder to write")
    crowd.add_argument(
        "--clip",
        dest="clips",
        action="append",
        metavar="FILE",
        help="a .bvh, .fbx, .glb, .gltf or .blend whose motion is fitted to each character; repeatable",
    )
    crowd.add_argument(
        "--action",
        dest="actions",
        action="append",
        metavar="NAME",
        help="an action of a clip file or of the source, fitted to each character; repeatable",
    )
    crowd.add_argument(
        "--preview", action="store_true", default=None, help="also render preview.png, a contact sheet"
    )
    crowd.add_argument(
        "--no-shape-keys",
        dest="shape_keys",
        action="store_false",
        default=None,
        help="leave out the blend shapes",
    )
    add_engine_options(crowd)
    crowd.add_argument(
        "--spacing", type=float, metavar="METRES", help="between placements (default: clear of each other)"
    )
    crowd.add_argument(
        "--scene", action="store_true", default=None, help="also write everyone, placed, into one FBX"
    )
    farm = crowd.add_argument_group("sharing the work, which changes no byte of the result")
    farm.add_argument("--workers", type=int, metavar="N", help="processes on this machine (default 1)")
    farm.add_argument(
        "--shard",
        metavar="I/N",
        help="write only share I of N, counting from 1; the last to finish writes crowd.json",
    )
    farm.add_argument("--scheduler", metavar="ADDRESS", help="make the files on this Dask cluster")


def add_engine_choice(options: Any) -> None:
    about = "use this engine's axes, units and names; for Godot, also write a scene that plays"
    options.add_argument("--engine", type=str.lower, choices=ENGINES, help=about)


def add_engine_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("for the engine")
    add_engine_choice(group)
    group.add_argument(
        "--format",
        dest="file_format",
        type=str.lower,
        choices=FILE_FORMATS,
        help=f"of the characters' files (default {Recipe.file_format})",
    )
    group.add_argument(
        "--lods",
        nargs="?",
        type=lods_from,
        const=USUAL_LODS,
        metavar="LEVELS",
        help=f"further levels of detail: how many, each with half the triangles (alone: {len(USUAL_LODS)}), "
        "or the share that each keeps, such as 0.5,0.2",
    )
    group.add_argument(
        "--atlas", action="store_true", default=None, help="give each character one mesh and one material"
    )
    group.add_argument(
        "--shared-clips",
        action="store_true",
        default=None,
        help="write the takes once for all, instead of fitted inside each file",
    )
    group.add_argument(
        "--keep-bones",
        action=argparse.BooleanOptionalAction,
        help="write the bones that have no weights too, such as IK targets and sockets (default: for Unreal)",
    )
    group.add_argument(
        "--bone-names",
        type=str.lower,
        choices=BONE_NAMES,
        help="rename a humanoid's bones to Unreal's names, or to those that Unity and Godot map",
    )


def run_crowd(recipe: Recipe, arguments: argparse.Namespace) -> None:
    crowd = shown(crowd_steps(recipe))
    characters = counted(len(crowd.files), "character")
    kept = f" ({crowd.kept:,} up to date already)" * bool(crowd.kept)
    if not crowd.complete:
        print(f"Wrote shard {recipe.shard}: {characters}{kept} in {crowd.manifest.parent}")
        print(
            f"The last shard to finish there writes {crowd.manifest.name}. "
            "So does this command without --shard, once the shards' folders are copied together."
        )
    elif recipe.shard:
        print(f"Wrote shard {recipe.shard}, which completes {characters}, listed in {crowd.manifest}")
    else:
        print(f"Wrote {characters}{kept}, listed in {crowd.manifest}")
    for what, path in (
        ("Scene", crowd.scene),
        ("Open in Godot", crowd.engine_scene),
        ("Preview", crowd.preview),
    ):
        if path:
            print(f"{what}: {path}")


def add_verify(commands: Any) -> None:
    about = "Check that each file of a crowd is present, whole and as crowd.json says."
    verify = commands.add_parser("verify", help=about, description=about)
    verify.add_argument("folder", metavar="DIR", help="the crowd's folder")
    verify.set_defaults(run=_verify)


def _verify(arguments: argparse.Namespace) -> bool:
    """Whether anything is wrong."""
    given = as_path(arguments.folder) or Path()
    folder = given.parent if given.name == MANIFEST and given.is_file() else given
    count, faults = shown(verify_steps(folder))
    for fault in faults:
        print(fault)
    if count:
        print(f"{folder}: {count - len(faults):,} of {counted(count, 'file')} whole")
    if (folder / UNFINISHED).is_dir():
        print(f"note: an export to {folder} is unfinished. Run its command again.", file=sys.stderr)
    elif faults:
        print("To mend it, run its command again; changed files also need --overwrite.", file=sys.stderr)
    return bool(faults)
