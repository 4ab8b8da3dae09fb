"""Finds two chains of bones in the same place, such as the posed leg and the "D" leg of an MMD model."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ...math3d.vectors import extent
from .bone_names import is_helper
from .skeleton import Skeleton


def twin_bones(skeleton: Skeleton) -> dict[int, int]:
    """Map each deforming bone of a chain that only repeats another chain to the bone that it repeats.

    The chain that carries more deforming bones is kept; of two alike, the one with the longer name.
    """
    names, heads, lineage = skeleton.names, skeleton.heads, skeleton.lineage
    together = np.linalg.norm(heads[:, None] - heads, axis=2) < 1e-4 * extent(heads)
    real = skeleton.deforms & [not is_helper(name) for name in names]

    def next_pairs(one: int, other: int) -> list[tuple[int, int]]:
        below = skeleton.children
        return [(a, b) for a in below[one] for b in below[other] if together[a, b] and not together[a, one]]

    twins: dict[int, int] = {}
    for pair in combinations(np.flatnonzero(real @ lineage > 0).tolist(), 2):
        if not together[pair] or lineage[pair[::-1]] or twins.keys() & set(pair):
            continue
        spare, kept = sorted(pair, key=lambda j: (real @ lineage[:, j], len(names[j])))
        pairs = [(spare, kept)]
        for above in pairs:
            pairs.extend(next_pairs(*above))
        # Sharing two joints is not enough: a twist or muscle bone does that with its long bone.
        if len(pairs) > 2 and all(real[b] for _, b in pairs[:2]):
            twins |= {a: b for a, b in pairs if real[b]}
    return {spare: kept for spare, kept in twins.items() if skeleton.deforms[spare]}
