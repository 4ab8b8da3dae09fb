"""Adds hybrids to the open file, and replaces their takes when the blend changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blender.write.hybrids import add_hybrids, replace_takes
from ..body.template import Template
from ..creatures.evolution import HybridCandidate, animated
from ..jobs.hybrid.litter import HybridSettings, Match, litter_steps, match_steps, skinned
from ..jobs.progress import Progress, Steps
from ..motion.clip import Clip, in_place


@dataclass(frozen=True, eq=False)
class SceneLitter:
    """The hybrids that a cross left in the scene. It holds names and arrays, so undo cannot spoil it."""

    match: Match
    litter: tuple[HybridCandidate, ...]
    rigs: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    """The names of each rig's actions."""


def scene_litter_steps(crossing: HybridSettings) -> Steps[SceneLitter]:
    """Add a litter to the scene in a row, the fittest first. Nothing is added until the last step."""
    match = yield from match_steps(crossing)
    litter = yield from litter_steps(match, crossing)
    templates: list[Template] = []
    for candidate in litter:
        yield Progress("Grafting the skin", len(templates), len(litter))
        templates.append(skinned(candidate))
    yield Progress("Building")
    rigs = add_hybrids(templates, max(float(np.ptp(one.skeleton.heads[:, 0])) for one in templates))
    return _with_takes(SceneLitter(match, tuple(litter), tuple(rigs), ((),) * len(rigs)), litter)


def reblended(in_scene: SceneLitter, x: float) -> SceneLitter:
    """Replace the takes with those for another blend `x`. The match, skeletons and skins are reused."""
    litter = [animated(one.cross, in_scene.match.pairs, x, one.number) for one in in_scene.litter]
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
