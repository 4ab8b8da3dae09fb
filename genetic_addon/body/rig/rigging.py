"""Moves a character's skin weights onto its game rig, and fills in those that are missing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...diagnostics import Diagnostic, report
from ...math3d.arrays import Floats, Ints
from ..anatomy.detection import find_anatomy
from ..anatomy.hints import AnatomyHints
from ..mesh.parts import Part, joined_surface
from ..mesh.surface import Nearest, barycentric
from .bone_geometry import distance_to_segments
from .game_rig import game_rig
from .one_bone_limbs import aimed_by_skin
from .skeleton import Skeleton
from .soles import on_its_soles
from .twin_chains import twin_bones


def skinned(
    rig: Skeleton, parts: list[Part], hints: AnatomyHints, nearest: Nearest
) -> tuple[Skeleton, list[Part]]:
    """Return the game rig of an artist's rig, and the parts with their weights on it."""
    parts = _filled_weights(parts, rig, nearest)
    used = np.concatenate([part.joints[part.weights > 0] for part in parts])
    rig = replace(rig, deforms=np.isin(np.arange(len(rig)), used))
    vertices = np.concatenate([part.positions for part in parts]).astype(np.float64)
    owners = np.concatenate([part.joints[:, 0] for part in parts])
    skeleton = game_rig(aimed_by_skin(rig, vertices, owners), hints)
    parts = [on_skeleton(part, rig, skeleton) for part in parts]
    owners = np.concatenate([part.joints[:, 0] for part in parts])
    return on_its_soles(skeleton, find_anatomy(skeleton, hints), vertices, owners), parts


def unrigged(parts: list[Part]) -> tuple[Skeleton, list[Part]]:
    """Return a skeleton of one bone for a character without a rig, and the parts weighted wholly to it."""
    positions = np.concatenate([part.positions for part in parts])
    low, high = positions.min(axis=0), positions.max(axis=0)
    head = np.array([[(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]]], np.float64)
    upward = np.array([[[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]])
    tail = head + np.array([0, 0, (high - low).max() / 4])
    root = Skeleton(("Root",), np.array([-1]), head, tail, upward, np.array([True]))
    whole = np.eye(parts[0].weights.shape[1], dtype=np.float32)
    return root, [replace(part, weights=whole[part.joints[:, 0]]) for part in parts]


def _filled_weights(parts: list[Part], skeleton: Skeleton, nearest: Nearest) -> list[Part]:
    """Give each vertex that has no weights those of the nearest weighted skin, or else its nearest bone."""
    if all(part.weights[:, 0].all() for part in parts):
        return parts
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    positions, triangles = joined_surface(parts)
    joints = np.concatenate([part.joints for part in parts])
    weights = np.concatenate([part.weights for part in parts])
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
            reason = f"{count} vertices have no bone weights, and follow what is nearest."
            report([Diagnostic("warning", part.name, f"{reason} Paint them to choose.")])
        filled.append(replace(part, joints=joints[start:end], weights=weights[start:end]))
    return filled


def _nearest_bones(points: Floats, skeleton: Skeleton) -> Ints:
    candidates = np.flatnonzero(skeleton.deforms) if skeleton.deforms.any() else np.arange(len(skeleton))
    bones = zip(skeleton.heads[candidates], skeleton.tails[candidates], strict=True)
    distances = [distance_to_segments(points, head, tail) for head, tail in bones]
    return candidates[np.argmin(distances, axis=0)]


def on_skeleton(part: Part, old: Skeleton, new: Skeleton) -> Part:
    """Renumber a part's joints for a new skeleton. A lost bone's weights go to its twin or its parent."""
    numbers, twins = np.zeros(len(old), np.int32), twin_bones(old)
    for joint, (name, parent) in enumerate(zip(old.names, old.parents, strict=True)):
        heir = new.index.get(old.names[twins.get(joint, joint)], numbers[parent] if parent >= 0 else 0)
        numbers[joint] = new.index.get(name, heir)
    return replace(part, joints=numbers[part.joints])
