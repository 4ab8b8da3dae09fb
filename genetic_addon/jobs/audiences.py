"""Casting an audience: who plays which clip, which seats are taken, and who is next to whom."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..diagnostics import GeneticError
from ..genetics.keyed_random import label, numbered, uniform
from ..math3d.arrays import Bools, Floats, Ints

_ROUNDS = 16


@dataclass(frozen=True)
class Mood:
    """How many watch, clap and cheer, in proportion to each other."""

    watching: float = 0.3
    clapping: float = 0.4
    cheering: float = 0.3
    standing: float = 0.25
    """The share of those who clap or cheer that have risen from their seats."""

    def shares(self, *, seated: bool) -> dict[str, float]:
        """Return the share that plays each of the library's clips."""
        up, still = self.standing if seated else 1.0, ("Sit2",) if seated else ("Idle2", "Listen")
        weights = dict.fromkeys(still, self.watching / len(still))
        for name, weight in (("Clap", self.clapping), ("Cheer", self.cheering)):
            weights |= {f"Sit{name}": weight * (1 - up), name: weight * up}
        if (total := sum(weights.values())) <= 0:
            raise GeneticError("Nobody is watching, clapping or cheering. Raise one of the three.")
        return {name: weight / total for name, weight in weights.items() if weight > 0}


def cast(shares: Mapping[str, float], bodies: int) -> list[str]:
    """Return each body's clip. Every clip gets a body if there are enough, and the rest go by share."""
    counts = dict.fromkeys(sorted(shares, key=lambda name: -shares[name])[:bodies], 1)
    for _ in range(bodies - len(counts)):
        counts[max(counts, key=lambda name: shares[name] / (counts[name] + 0.5))] += 1
    return [name for name, count in counts.items() for _ in range(count)]


def free_seats(places: Floats, taken: Floats, room: float) -> Bools:
    """Return which of the (seats, 3) places are further than `room` from all that are taken."""
    cells: dict[tuple[int, ...], list[int]] = {}
    for number, cell in enumerate((taken[:, :2] // room).astype(int).tolist()):
        cells.setdefault(tuple(cell), []).append(number)
    free = np.ones(len(places), bool)
    for number, (x, y) in enumerate((places[:, :2] // room).astype(int).tolist() if cells else ()):
        near = [other for i, j in product((-1, 0, 1), repeat=2) for other in cells.get((x + i, y + j), ())]
        free[number] = not (np.linalg.norm(taken[near] - places[number], axis=1) < room).any()
    return free


def chosen_seats(places: Floats, keys: np.ndarray, count: int) -> Ints:
    """Return the numbers of up to `count` seats. The lower rows fill more than the upper ones."""
    heights = (places[:, 2] - places[:, 2].min()) / max(float(np.ptp(places[:, 2])), 1e-9)
    luck = uniform(numbered(keys[0], np.arange(len(places))), label("seat"))
    return np.sort(np.argsort(luck * (0.5 + heights), kind="stable")[:count])


def mingled(places: Floats, keys: np.ndarray, chances: Floats, height: float) -> Ints:
    """Return a body for each place, by its chance. Of neighbours with the same one, one draws again."""
    limits = np.cumsum(chances / chances.sum())[:-1]
    picks = np.searchsorted(limits, uniform(keys, label("body")))
    for turn in range(_ROUNDS):  # Each round looks within the cells of a differently shifted grid.
        cells = np.floor(places[:, :2] / height + turn * np.array([0.618, 0.414])).astype(np.int64)
        codes = (cells[:, 0] * 2**24 + cells[:, 1]) * len(chances) + picks
        again = np.ones(len(places), bool)
        again[np.unique(codes, return_index=True)[1]] = False
        picks[again] = np.searchsorted(limits, uniform(keys[again], label("body", turn)))
    return picks
