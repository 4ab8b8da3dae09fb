"""Makes the shape keys that give one parent's head the features of the others."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ....math3d.arrays import Floats, Ints, smoothstep
from ...mesh.parts import Key
from ...template import Template
from .chart import Match
from .features import FEATURES, feature_shares, shown_features
from .folds import Folds
from .movable import Movable
from .warp import Warp

_HEAD, _EYES, _MOUTH, _EARS = (list(FEATURES).index(name) for name in ("head", "eyes", "mouth", "ears"))
_BROAD = 3
"""So many levels of a warp make a face's proportions. The rest make the form of its features."""
_MALENESS = {"female": 0, "male": 1}
ONE_STYLE = 0.11
"""Faces of one style lie within this distance of each other, in eye spans, as a root mean square."""


def key_name(parent: str, feature: str) -> str:
    return f"generated: {feature} like {parent}"


def with_keys(own: Match, others: Mapping[str, Match]) -> Template:
    """Return the head's template with a key for each feature of each other parent."""
    template, transfer = own.head.template, _Transfer(own)
    to_template = np.linalg.inv(own.head.to_head[:3, :3]).T.astype(np.float32)
    keys = {name: dict(part.keys) for name, part in template.parts.items()}
    joint_keys, joints = dict(template.joint_keys), transfer.movable.joints
    reached = transfer.reached()
    for parent, other in others.items():
        offsets = transfer.offsets(other).transpose(1, 0, 2)
        for feature, moves, vertices in zip(FEATURES, offsets, reached, strict=True):
            name, moves = key_name(parent, feature), moves @ to_template
            joint_keys[name] = moves[joints] * (joints >= 0)[:, None]
            # A part that stays has an empty key, or it would be made to follow the skin.
            for part, (moved, rows) in vertices.items():
                keys[part][name] = Key(moved, moves[rows], generated=True)
    parts = {name: replace(part, keys=keys[name]) for name, part in template.parts.items()}
    return replace(template, parts=parts, joint_keys=joint_keys)


def difference(own: Match, other: Match) -> tuple[Floats, float]:
    """Return the (points, 3) shifts to another face as it would be in this one's sex, and their mean size."""

    def size(shifts: Floats) -> float:
        return float(np.sqrt(np.average((shifts**2).sum(axis=1), weights=own.spacing**2)))

    shifts = other.points - own.points
    change = _MALENESS.get(own.head.template.sex, np.nan) - _MALENESS.get(other.head.template.sex, np.nan)
    if abs(change) == 1:
        # A style may give both sexes one face. No more is allowed for than the faces differ.
        shifts = shifts + change * other.maleness * min(1, size(shifts) / (size(other.maleness) + 1e-9))
    return shifts, size(shifts)


class _Transfer:
    """All that is worked out once for a head, so that each other parent costs little."""

    def __init__(self, own: Match) -> None:
        self.own, self.movable = own, Movable.of(own.head)
        points = self.movable.points
        teeth, eyes = self.movable.teeth(), [self.movable.eye(ball) for ball in own.head.face.eyeballs]
        self.solids = [teeth, *eyes]
        self.soft = np.setdiff1d(
            np.arange(len(points)), np.concatenate([each.points for each in self.solids])
        )
        self.warp = Warp.of(own, points[self.soft])
        only = np.eye(len(FEATURES), dtype=np.float32)
        self.shares = np.zeros((len(points), len(FEATURES)), np.float32)
        self.shares[self.soft] = feature_shares(own.head, points[self.soft])
        for eye in eyes:
            self.shares[eye.lids] += eye.hold[:, None] * (only[_EYES] - self.shares[eye.lids])
            self.shares[eye.points] = only[_EYES]
        self.shares[teeth.points] = only[_MOUTH]
        self.folds = Folds.of(points, self.movable.triangles(), self.shares.T)
        self.moves = self.shares > 0
        """(points, features): whether the feature's keys may move the point."""
        self.moves[:, _HEAD] |= self.moves[:, _EARS]

    def reached(self) -> list[dict[str, tuple[Ints, Ints]]]:
        """Return, for each feature and part, the vertices that its keys move, and their points."""
        found = []
        for moves in self.moves.T:
            rows = self.movable.rows
            moved = {
                name: np.flatnonzero((own >= 0) & moves[own]).astype(np.int32) for name, own in rows.items()
            }
            found.append({name: (vertices, rows[name][vertices]) for name, vertices in moved.items()})
        return found

    def offsets(self, other: Match) -> Floats:
        """Return (points, features, 3), in the head's space. Together they give the other face."""
        points, shares = self.movable.points, self.shares
        # Another style passes on some of its proportions, and none of its facets or painted-on features.
        shifts, size = difference(self.own, other)
        apart = size / ONE_STYLE
        detail = (
            shares
            @ (shown_features(self.own.head) * shown_features(other.head))
            * smoothstep(np.array(2 - apart))
        )
        levels = self.warp(shifts / max(apart, 1))
        broad, whole = np.zeros((2, len(points), 3), np.float32)
        broad[self.soft] = levels[:_BROAD].sum(axis=0)
        whole[self.soft] = broad[self.soft] + levels[_BROAD:].sum(axis=0) * detail[self.soft, None]
        fade = self.movable.fade[:, None]
        whole *= fade
        for solid in self.solids:
            solid.seat(points, whole)
        offsets = shares[:, :, None] * whole[:, None]
        # Ears sit where the skull puts them.
        seat = shares[:, [_EARS]] * fade * broad
        offsets[:, _EARS] -= seat
        offsets[:, _HEAD] += seat
        self.folds.unfold(offsets, self.moves)
        return offsets
