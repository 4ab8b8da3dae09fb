"""Makes the shape keys that give one parent's head the features of the others."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ....math3d.arrays import Floats, Ints
from ...mesh.parts import Key
from ...mesh.surface import Nearest
from ...template import Template
from ..shaping.glasses import find_glasses
from ..shaping.head import Frame
from .allowances import Allowances
from .chart import Match
from .facets import Facets
from .features import DETAIL, FEATURES, feature_shares
from .folds import Folds
from .movable import Movable
from .sampling import FINE
from .warp import Warp

_HEAD, _EYES, _MOUTH, _EARS = (list(FEATURES).index(name) for name in ("head", "eyes", "mouth", "ears"))


def key_name(parent: str, feature: str) -> str:
    return f"generated: {feature} like {parent}"


def with_keys(own: Match, others: Mapping[str, Match], nearest: Nearest) -> Template:
    """Return the head's template with a key for each feature of each other parent."""
    template, transfer = own.head.template, _Transfer(own, nearest)
    to_template = np.linalg.inv(own.head.to_head[:3, :3]).T.astype(np.float32)
    keys = {name: dict(part.keys) for name, part in template.parts.items()}
    joint_keys, joints = dict(template.joint_keys), transfer.movable.joints
    reached = [transfer.reached(feature) for feature in range(len(FEATURES))]
    for parent, offsets in zip(others, transfer.offsets(list(others.values())), strict=True):
        for column, feature in enumerate(FEATURES):
            name, moves = key_name(parent, feature), offsets[:, column] @ to_template
            joint_keys[name] = moves[joints] * (joints >= 0)[:, None]
            # A part that stays has an empty key, or it would be made to follow the skin.
            for part, (vertices, rows) in reached[column].items():
                keys[part][name] = Key(vertices, moves.take(rows, axis=0), generated=True)
    parts = {name: replace(part, keys=keys[name]) for name, part in template.parts.items()}
    return replace(template, parts=parts, joint_keys=joint_keys)


class _Transfer:
    """All that is worked out once for a head, so that each other parent costs little."""

    def __init__(self, own: Match, nearest: Nearest) -> None:
        head, face = own.head, own.head.face
        self.allowances = Allowances(own)
        self.movable = movable = Movable.of(head)
        teeth, eyes = movable.teeth(), [movable.eye(ball) for ball in face.eyeballs]
        self.solids = [teeth, *eyes]
        self.glasses = movable.among(find_glasses(head.template, face, Frame.of(face), nearest))
        hard = np.concatenate([solid.points for solid in self.solids])
        self.soft = np.setdiff1d(np.arange(len(movable.points)), hard)
        self.warp = Warp.of(own, movable.points[self.soft])

        only = np.eye(len(FEATURES), dtype=np.float32)
        self.shares = np.zeros((len(movable.points), len(FEATURES)), np.float32)
        self.shares[self.soft] = feature_shares(head, movable.points[self.soft])
        for eye in eyes:
            self.shares[eye.lids] += eye.hold[:, None] * (only[_EYES] - self.shares[eye.lids])
            self.shares[eye.points] = only[_EYES]
        self.shares[teeth.points] = only[_MOUTH]
        self.moves = self.shares > 0
        """(points, features): whether the feature's keys may move the point."""
        self.moves[:, _HEAD] |= self.moves[:, _EARS]
        self.moves[self.glasses] = True
        triangles = movable.triangles()
        skin = triangles[np.isin(triangles, movable.among(face.skin)).all(axis=1)]
        fitted = np.flatnonzero((feature_shares(head, own.points) @ DETAIL[-1] > 0) & (own.facets > FINE))
        self.facets = Facets.of(movable.points, skin, own.points, fitted, nearest)
        self.folds = Folds.of(movable.points, triangles[~np.isin(triangles, hard).all(axis=1)], self.shares.T)

    def reached(self, feature: int) -> dict[str, tuple[Ints, Ints]]:
        """Return, by part, the vertices that a feature's keys move, and their points."""
        found: dict[str, tuple[Ints, Ints]] = {}
        for name, rows in self.movable.rows.items():
            vertices = np.flatnonzero((rows >= 0) & self.moves[rows, feature]).astype(np.int32)
            found[name] = vertices, rows[vertices]
        return found

    def offsets(self, others: Sequence[Match]) -> Iterator[Floats]:
        """Yield (points, features, 3) for each, in the head's space. The features add up to its face."""
        points, soft = self.movable.points, self.soft
        weights = (self.shares.T * self.movable.fade)[:, soft].astype(np.float32)
        shifts = [self.allowances.shifts(other) for other in others]
        warped = np.split(self.warp(np.column_stack(shifts)), len(others), axis=2)
        for other, shift, levels in zip(others, shifts, warped, strict=True):
            whole = np.zeros((len(points), 3), np.float32)
            whole[soft] = levels.sum(axis=0)
            levels = np.concatenate([levels, self.facets.correction(shift, whole)[None, soft]], dtype="f")
            levels *= (self.allowances.strengths(other, shift).astype("f") @ weights)[:, :, None]
            whole[soft] = levels.sum(axis=0)
            for solid in self.solids:
                solid.seat(points, whole)
            offsets = self.shares[:, :, None] * whole[:, None]
            # Ears sit where the skull puts them.
            seat = self.shares[soft, _EARS, None] * levels[:2].sum(axis=0)
            offsets[soft, _EARS] -= seat
            offsets[soft, _HEAD] += seat
            if len(self.glasses):
                offsets[self.glasses] = _stiffened(points[self.glasses], offsets[self.glasses])
            self.folds.unfold(offsets, whole, self.moves)
            yield offsets


def _stiffened(points: Floats, offsets: Floats) -> Floats:
    """Return the (n, features, 3) offsets of (n, 3) points as a shift and an even stretch along each axis."""
    arms = (points - points.mean(axis=0))[:, None]
    return offsets.mean(axis=0) + arms * (arms * offsets).sum(axis=0) / ((arms**2).sum(axis=0) + 1e-9)
