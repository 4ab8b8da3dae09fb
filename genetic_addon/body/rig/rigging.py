"""Putting a character's meshes on the skeleton that is developed and exported."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...diagnostics import Diagnostic
from ..anatomy.hints import AnatomyHints
from ..mesh.parts import Part
from ..mesh.surface import Nearest
from .game_rig import game_rig
from .one_bone_limbs import aimed_by_skin
from .skeleton import Skeleton
from .weights import filled_weights, on_skeleton


def skinned(
    rig: Skeleton, parts: list[Part], hints: AnatomyHints, nearest: Nearest, notes: list[Diagnostic]
) -> tuple[Skeleton, list[Part]]:
    """The game rig of an artist's rig, and the parts with their weights on it."""
    parts = filled_weights(parts, rig, nearest, notes)
    used = np.concatenate([part.joints[part.weights > 0] for part in parts])
    rig = replace(rig, deforms=np.isin(np.arange(len(rig)), used))
    vertices = np.concatenate([part.positions for part in parts]).astype(np.float64)
    owners = np.concatenate([part.joints[:, 0] for part in parts])
    skeleton = game_rig(aimed_by_skin(rig, vertices, owners), hints)
    return skeleton, [on_skeleton(part, rig, skeleton) for part in parts]


def unrigged(parts: list[Part]) -> tuple[Skeleton, list[Part]]:
    """A skeleton of one bone for a character that has no rig, and the parts weighted wholly to it."""
    whole = np.eye(parts[0].weights.shape[1], dtype=np.float32)
    return _lone_root(parts), [replace(part, weights=whole[part.joints[:, 0]]) for part in parts]


def _lone_root(parts: list[Part]) -> Skeleton:
    positions = np.concatenate([part.positions for part in parts])
    low, high = positions.min(axis=0), positions.max(axis=0)
    head = np.array([[(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]]], np.float64)
    upward = np.array([[[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]])
    tail = head + np.array([0, 0, (high - low).max() / 4])
    return Skeleton(("Root",), np.array([-1]), head, tail, upward, np.array([True]))
