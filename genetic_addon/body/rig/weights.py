"""Mending skin weights, so that no vertex is left behind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...diagnostics import Diagnostic
from ...math3d.arrays import Floats, Ints
from ..mesh.parts import Part
from ..mesh.surface import Nearest, barycentric
from .bone_geometry import distance_to_segments
from .skeleton import Skeleton
from .twin_chains import twin_bones


def filled_weights(
    parts: Sequence[Part], skeleton: Skeleton, nearest: Nearest, notes: list[Diagnostic]
) -> list[Part]:
    """Give each vertex that has no weights those of the nearest weighted skin, or else its nearest bone."""
    if all(part.weights[:, 0].all() for part in parts):
        return list(parts)
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    positions = np.concatenate([part.positions for part in parts])
    joints = np.concatenate([part.joints for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    triangles = np.concatenate(
        [part.corners[part.triangles] + at for part, at in zip(parts, starts, strict=False)]
    )
    bare = weights[:, 0] == 0
    triangles = triangles[~bare[triangles].any(axis=1)]
    if len(triangles):
        found, places = nearest(positions, triangles, positions[bare])
        corners = triangles[found]
        donors = corners[np.arange(len(found)), barycentric(positions[corners], places).argmax(axis=1)]
        joints[bare], weights[bare] = joints[donors], weights[donors]
    else:
        joints[bare, 0], weights[bare, 0] = _nearest_bones(positions[bare], skeleton), 1
    filled = []
    for part, start, end in zip(parts, starts, starts[1:], strict=False):
        if count := int(bare[start:end].sum()):
            reason = (
                f"{count} vertices have no bone weights, and follow what is nearest. Paint them to choose."
            )
            notes.append(Diagnostic("warning", part.name, reason))
        filled.append(replace(part, joints=joints[start:end], weights=weights[start:end]))
    return filled


def _nearest_bones(points: Floats, skeleton: Skeleton) -> Ints:
    candidates = np.flatnonzero(skeleton.deforms) if skeleton.deforms.any() else np.arange(len(skeleton))
    bones = zip(skeleton.heads[candidates], skeleton.tails[candidates], strict=True)
    distances = [distance_to_segments(points, head, tail) for head, tail in bones]
    return candidates[np.argmin(distances, axis=0)]


def on_skeleton(part: Part, old: Skeleton, new: Skeleton) -> Part:
    """The part with its joints renumbered. A bone that is gone hands its weights to a twin or its parent."""
    numbers, twins = np.zeros(len(old), np.int32), twin_bones(old)
    for joint, (name, parent) in enumerate(zip(old.names, old.parents, strict=True)):
        heir = new.index.get(old.names[twins.get(joint, joint)], numbers[parent] if parent >= 0 else 0)
        numbers[joint] = new.index.get(name, heir)
    return replace(part, joints=numbers[part.joints])
