"""Tells an action's kind by its name, and pairs the parents' actions by kind for a game."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...body.words import words
from ..skeleton.design import PARENTS, Design
from ..skeleton.selection import Plans

KINDS = {
    "Idle": ("idle", "stand", "breath", "survey"),
    "Walk": ("walk", "crawl"),
    "Run": ("gallop", "run", "canter", "jog", "sprint", "trot"),
    "Jump": ("jump", "leap", "hop"),
    "Attack": ("attack", "bite", "strike", "punch", "kick", "headbut", "sting"),
    "Death": ("death", "die", "dying", "dead"),
    "Fly": ("flap", "fly", "flight", "glide", "soar"),
    "Swim": ("swim", "slither", "winding", "sidewind"),
}
"""The beginnings of the words that name each kind, the most telling first."""
ONE_OFF = ("Death", "Attack", "Jump")
"""The kinds that play once. A name that says one of these and another, such as Run_Jump, is of this kind."""
_OTHERS = ("hit", "hurt", "react", "start", "stop", "land", "turn", "pose")
_STAND_INS = {
    "Idle": ("Walk", "Swim", "Fly"),
    "Walk": ("Swim", "Run", "Idle", "Fly"),
    "Run": ("Walk", "Swim", "Fly", "Idle"),
    "Jump": ("Idle", "Swim", "Fly"),
    "Attack": ("Idle", "Swim", "Fly"),
    "Death": (),
    "Fly": (),
    "Swim": ("Fly", "Idle"),
}
"""What a parent that has no action of a kind does instead."""


def says(name: str, *stems: str) -> bool:
    return any(word.startswith(stem) for word in words(name) for stem in stems)


def plainest(names: Sequence[str], stems: Sequence[str]) -> str:
    """The name of fewest words that says the first of these stems that any does, or ""."""
    plain_first = sorted(names, key=lambda name: len(words(name)))
    return next((name for stem in stems for name in plain_first if says(name, stem)), "")


def kind_of(name: str) -> str:
    """One of KINDS, or "" if the name does not tell. Its last words decide, as the first may be the rig's."""
    said = [[kind for kind, stems in KINDS.items() if word.startswith(stems)] for word in words(name)]
    kinds = [kind for found in reversed(said) for kind in found]
    if once := next((kind for kind in ONE_OFF if kind in kinds), ""):
        return once
    return "" if not kinds or not set(_OTHERS).isdisjoint(words(name)) else kinds[0]


def by_kind(names: Sequence[str]) -> dict[str, str]:
    """The plainest of the names for each kind that they have."""
    found = {kind: plainest([n for n in names if kind_of(n) == kind], stems) for kind, stems in KINDS.items()}
    return {kind: name for kind, name in found.items() if name}


def pair_by_kind(
    plans: Plans, design: Design, offered: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, str]]:
    """For each kind of take that the hybrid can play, the action of one parent or of both."""
    known = {parent: by_kind(offered[parent]) for parent in PARENTS}
    carrier = design.owners.get("hind_legs")
    flier = design.owners.get("wings")
    pairs = {}
    for kind in KINDS:
        # Only the parent that carries the body can make it walk, jump or fall.
        needed: dict[str, Sequence[str | None]] = {
            "Idle": PARENTS,
            "Attack": PARENTS,
            "Fly": (flier,),
            "Swim": () if carrier else PARENTS,
        }
        needed |= {} if carrier else {"Walk": PARENTS, "Run": PARENTS}
        own = (kind, "Walk") if kind == "Run" else (kind,)
        movers = [parent for parent in needed.get(kind, (carrier or design.host,)) if parent]
        if not any(one in known[parent] for parent in movers for one in own):
            continue
        pair = {}
        for parent in PARENTS:
            choices = [kind, *_STAND_INS[kind]]
            if parent == carrier:  # It does not run on the spot while the other bites.
                choices = [kind, "Idle"] if kind == "Attack" else list(own)
            elif parent == flier and kind in ("Run", "Jump"):
                choices.insert(0, "Fly")
            elif kind == "Idle" and plans[parent].legs:
                choices = [kind]
            if name := next((known[parent][one] for one in choices if one in known[parent]), ""):
                pair[parent] = name
            elif "Fly" in choices[1:] and not known[parent]:
                # An action whose name tells nothing, such as Take 001, is most likely its usual cycle.
                cycles = [name for name in offered[parent] if set(_OTHERS).isdisjoint(words(name))]
                pair |= {parent: cycles[0]} if cycles else {}
        pairs[kind] = pair
    return pairs
