"""Hybrids in the open file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.template import Template
from ..creatures.evolution import Young, moving
from ..jobs.hybrid.litter import Crossing, Match, litter_steps, match_steps, skinned
from ..jobs.progress import Progress, Steps
from ..motion.clip import Clip, in_place


@dataclass(frozen=True, eq=False)
class Brood:
    """What a cross left in the scene. It holds names and arrays, so an undo cannot spoil it."""

    match: Match
    litter: tuple[Young, ...]
    rigs: tuple[str, ...]
    actions: tuple[tuple[str, ...], ...]
    """For each rig, its takes."""


def brood_steps(crossing: Crossing) -> Steps[Brood]:
    """The litter stands in a row, the fittest first. Nothing is added until the last step."""
    from ..blender.write.hybrids import add_hybrids

    match = yield from match_steps(crossing)
    litter = yield from litter_steps(match, crossing)
    templates: list[Template] = []
    for young in litter:
        yield Progress("Grafting the skin", len(templates), len(litter))
        templates.append(skinned(young))
    yield Progress("Building")
    rigs = add_hybrids(templates, max(float(np.ptp(young.cross.skeleton.heads[:, 0])) for young in litter))
    return _played(Brood(match, tuple(litter), tuple(rigs), ((),) * len(rigs)), litter)


def reblended(brood: Brood, x: float) -> Brood:
    """With another x. The match, the skeletons and the skins are reused."""
    return _played(brood, [moving(young.cross, brood.match.pairs, x, young.number) for young in brood.litter])


def _on_the_spot(clip: Clip) -> Clip:
    """A loop that travelled would gallop out of sight while the artist compares the litter."""
    return in_place(clip) if clip.loops else clip


def _played(brood: Brood, litter: Sequence[Young]) -> Brood:
    from ..blender.write.hybrids import replace_takes

    actions = (
        replace_takes(rig, [_on_the_spot(take.clip) for take in young.takes], old)
        for rig, young, old in zip(brood.rigs, litter, brood.actions, strict=True)
    )
    return replace(brood, litter=tuple(litter), actions=tuple(actions))
