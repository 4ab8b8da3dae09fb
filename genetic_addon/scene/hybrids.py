"""Adds hybrids to the open file, and replaces their takes when the blend changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..blender.write.hybrids import add_hybrids, remove_hybrid, rename_takes, replace_takes, sheet_cards
from ..body.template import Template
from ..creatures.evolution import HybridCandidate, animated
from ..jobs.hybrid.litter import HybridSettings, Match, finished, litter_steps, match_steps, skinned
from ..jobs.hybrid.sheet import litter_sheet, sheet_columns
from ..jobs.progress import Progress, Steps, computed
from ..math3d.arrays import Floats
from ..motion.clip import Clip, in_place


@dataclass(frozen=True, eq=False)
class SceneLitter:
    """The hybrids that a cross left in the scene. It holds names and arrays, so undo cannot spoil it."""

    match: Match
    litter: tuple[HybridCandidate, ...]
    rigs: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    """The names of each rig's actions."""
    skins: tuple[Template, ...]
    clearance: bool
    cards: list[Floats]
    """A picture of each hybrid, if they were asked for and there are several."""


def scene_litter_steps(crossing: HybridSettings, pictures: bool = False) -> Steps[SceneLitter]:
    """Add a litter to the scene in a row, the fittest first. Nothing is added until the last step."""
    match = yield from match_steps(crossing)
    litter = yield from litter_steps(match, crossing)
    templates: list[Template] = []
    for place, candidate in enumerate(litter):
        grafting = Progress("Grafting the skin", len(templates), len(litter))
        templates.append((yield from computed(grafting, partial(skinned, candidate))))
        work = partial(finished, candidate, templates[-1], crossing.clearance)
        litter[place] = yield from computed(Progress("Keeping wings clear", place, len(litter)), work)
    cards = []
    if pictures and (count := len(litter)) > 1:
        titles = [str(rank + 1) for rank in range(count)]
        sheet = yield from computed("Drawing the litter", partial(litter_sheet, litter, templates, titles))
        cards = sheet_cards(sheet, sheet_columns(count), count)
    yield Progress("Building")
    rigs = add_hybrids(templates, max(float(np.ptp(one.skeleton.heads[:, 0])) for one in templates))
    unplayed = ((),) * len(rigs)
    in_scene = SceneLitter(match, (), tuple(rigs), unplayed, tuple(templates), crossing.clearance, cards)
    return _with_takes(in_scene, litter)


def keep_only(in_scene: SceneLitter, kept: str) -> SceneLitter:
    """Delete every hybrid of the litter but one, whose actions then get their takes' plain names."""
    for rig, actions in zip(in_scene.rigs, in_scene.actions, strict=True):
        if rig != kept:
            remove_hybrid(rig, actions)
    renamed = (
        rename_takes(actions, [take.clip.name for take in one.takes]) if rig == kept else actions
        for rig, one, actions in zip(in_scene.rigs, in_scene.litter, in_scene.actions, strict=True)
    )
    return replace(in_scene, actions=tuple(renamed))


def reblended(in_scene: SceneLitter, x: float) -> SceneLitter:
    """Replace the takes with those for another blend `x`. The match, skeletons and skins are reused."""
    litter = [
        finished(animated(one.cross, in_scene.match.pairs, x, one.number), skin, in_scene.clearance)
        for one, skin in zip(in_scene.litter, in_scene.skins, strict=True)
    ]
    return _with_takes(in_scene, litter)


def _loop_in_place(clip: Clip) -> Clip:
    """Make a loop play in place, or it would gallop out of sight while the artist compares the litter."""
    return in_place(clip) if clip.loops else clip


def _with_takes(in_scene: SceneLitter, litter: Sequence[HybridCandidate]) -> SceneLitter:
    actions = (
        replace_takes(rig, [_loop_in_place(take.clip) for take in candidate.takes], old)
        for rig, candidate, old in zip(in_scene.rigs, litter, in_scene.actions, strict=True)
    )
    return replace(in_scene, litter=tuple(litter), actions=tuple(actions))
