"""A gait that advances by the distance walked, so that feet keep their grip at any speed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Floats
from .clip import Clip, in_place, sampled
from .cycles import as_loop, goes_somewhere


def at_distance(clip: Clip, distances: Floats) -> Clip:
    """The poses, in place, of a walker that has gone (frames,) distances. Steering adds the travel."""
    if not goes_somewhere(clip):
        raise GeneticError(
            f"'{clip.name}' goes nowhere, so it cannot be played by distance. Give a walk or a run."
        )
    cycle = in_place(as_loop(clip))
    frames = distances / np.linalg.norm(cycle.velocity) * cycle.rate
    return replace(sampled(cycle, frames), treadmill=np.zeros(3))
