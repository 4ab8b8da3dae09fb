"""Stores shape keys as a block-sparse matrix, which evaluates them quickly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints

_BLOCK = 256


@dataclass(frozen=True, eq=False)
class KeyMatrix:
    """Runs of vertices, each with only the keys that move it: most keys touch a small part of a body.

    Evaluating one character at a time keeps a result independent of what is developed beside it.
    """

    rest: Floats
    """(vertices, 3)"""
    blocks: tuple[tuple[slice, Ints, Floats], ...]
    """A run of the flattened positions, its keys (k,), and their offsets (k, run)."""

    @classmethod
    def of(cls, rest: Floats, offsets: Floats, least: float = 0.0) -> KeyMatrix:
        """Build it from (vertices, keys, 3) offsets. A run drops the keys that move it `least` or less."""
        blocks = []
        for start in range(0, len(rest), _BLOCK):
            run = offsets[start : start + _BLOCK]
            keys = np.flatnonzero(np.abs(run).max(axis=0).max(axis=1) > least)
            if len(keys):
                matrix = np.ascontiguousarray(run[:, keys].transpose(1, 0, 2), np.float32)
                blocks.append((slice(3 * start, 3 * (start + len(run))), keys, matrix.reshape(len(keys), -1)))
        return cls(np.ascontiguousarray(rest, np.float32), tuple(blocks))

    def __call__(self, values: Floats) -> Floats:
        """Return the (vertices, 3) positions for (keys,) float32 values."""
        flat = self.rest.flatten()
        for run, keys, matrix in self.blocks:
            flat[run] += values[keys] @ matrix
        return flat.reshape(-1, 3)

    def offsets(self, key: int) -> Floats:
        """Return the (vertices, 3) offsets of one key."""
        flat = np.zeros(self.rest.size, np.float32)
        for run, keys, matrix in self.blocks:
            flat[run] = (keys == key) @ matrix
        return flat.reshape(-1, 3)
