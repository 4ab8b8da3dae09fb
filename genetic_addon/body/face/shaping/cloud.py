"""Applies a head's deformations to all that it carries, with eyes, teeth and glasses kept whole."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints, smoothstep
from ....math3d.vectors import norms
from ...mesh.parts import Key, Part
from ...mesh.surface import Nearest
from ...template import Template
from ..model import Face
from .decals import Decals
from .genes import Layer
from .glasses import find_glasses
from .head import NECK, Field, Frame, Head

_UNSEEN = 0.01
"""A key leaves out the vertices that it moves less than this, in the head's units."""
_RIM = ("eye_inner_l", "eye_outer_l", "eyelid_upper_l", "eyelid_lower_l")


class Cloud:
    """All that moves with a head, as one run of points: vertices, then bones' ends, then an eye's rim."""

    def __init__(self, template: Template, face: Face, nearest: Nearest) -> None:
        self._frame = frame = Frame.of(face)
        skeleton, parts = template.skeleton, template.parts
        floor = face.landmarks["chin_bottom"][2] - NECK * frame.unit
        holds = {name: _held(template, part) * (part.positions[:, 2] > floor) for name, part in parts.items()}
        self._vertices: dict[str, Ints] = {
            name: np.flatnonzero(hold).astype(np.int32) for name, hold in holds.items() if hold.any()
        }
        self._starts = np.cumsum([0, *map(len, self._vertices.values())])
        bones = np.array(template.head_joints[1:], np.int64)
        self._ends, self._end_count = np.concatenate([bones, bones + len(skeleton)]), 2 * len(skeleton)
        points = [parts[name].positions[chosen] for name, chosen in self._vertices.items()]
        ends = np.concatenate([skeleton.heads, skeleton.tails])[self._ends]
        local = frame.local(np.concatenate([*points, ends, [face.landmarks[name] for name in _RIM]]))
        self._sides = np.sign(local[0])
        self.head = head = Head(face, frame, local)
        self._hold = self._gathered(holds, others=1) * head.above_neck

        in_ball = np.zeros(local.shape[1], bool)
        for ball in face.eyeballs:
            own = {
                name: np.bincount(ids, minlength=len(holds[name])) > 0 for name, ids in ball.vertices.items()
            }
            in_ball |= self._gathered(own) > 0
            in_ball[self._starts[-1] : -len(_RIM)] |= np.tile(
                norms(ends[: len(bones)] - ball.centre) < ball.radius, 2
            )
        glasses = self._gathered(find_glasses(template, face, frame, nearest)) > 0
        hard, teeth = in_ball | glasses, self._gathered(face.teeth) > 0
        self._teeth = np.flatnonzero(teeth)
        self._glasses, self._hard = np.flatnonzero(glasses), np.flatnonzero(hard)
        seat = np.maximum(head.near_eye, in_ball)
        self._socket = np.flatnonzero(seat)
        self._seat = seat[self._socket]
        loose = (self._gathered(face.skin, others=1) == 0) & ~hard & ~teeth
        self._decals = Decals.find(head, local, self._skin(template, face), loose, nearest)

    def settled(self, field: Field, layer: Layer) -> Field:
        """Return the field as it applies to each kind of point. The one that is given is changed."""
        if layer == "skin":
            field[:, self._hard] = 0
            field[::2, self._teeth] = 0  # They follow in depth, or they would come through a thinner lip.
        else:
            self._seat_eyes(field)
            self._stiffen_glasses(field)
        field *= self._hold
        if self._decals:
            self._decals.keep_on_skin(field)
        return field

    def as_keys(self, field: Field) -> tuple[dict[str, Key], Floats]:
        """Return the field in the template's space: a key for each part, and the (2 * joints, 3) offsets."""
        moved = np.flatnonzero(np.abs(field[:, : -len(_RIM)]).max(axis=0) > _UNSEEN)
        local = field[:, moved]
        local[0] *= self._sides[moved]
        offsets = local.T @ (self._frame.axes * self._frame.unit).astype(np.float32)
        cuts, keys = np.searchsorted(moved, self._starts), {}
        for number, (name, chosen) in enumerate(self._vertices.items()):
            run = slice(cuts[number], cuts[number + 1])
            vertices = chosen[moved[run] - self._starts[number]]
            keys[name] = Key(vertices, offsets[run], range=(-2.0, 2.0), generated=True)
        joints = np.zeros((self._end_count, 3), np.float32)
        joints[self._ends[moved[cuts[-1] :] - self._starts[-1]]] = offsets[cuts[-1] :]
        return keys, joints

    def _gathered(self, by_part: Mapping[str, Floats | Bools], others: float = 0) -> Floats:
        """Return (points,) from (vertices,) by part. The points that are no vertices get `others`."""
        values = np.full(len(self._sides), others, np.float32)
        for (name, chosen), start in zip(self._vertices.items(), self._starts, strict=False):
            values[start : start + len(chosen)] = by_part[name][chosen] if name in by_part else 0
        return values

    def _skin(self, template: Template, face: Face) -> Ints:
        """Return the skin's (triangles, 3), among the points."""
        found = [np.empty((0, 3), np.int64)]
        for (name, chosen), start in zip(self._vertices.items(), self._starts, strict=False):
            if name in face.skin:
                part = template.parts[name]
                numbers = np.full(len(part.positions), -1)
                numbers[chosen] = np.where(face.skin[name][chosen], start + np.arange(len(chosen)), -1)
                triangles = numbers[part.corners[part.triangles]]
                found.append(triangles[triangles.min(axis=1) >= 0])
        return np.concatenate(found)

    def _seat_eyes(self, field: Field) -> None:
        """Move and scale each eye and its lids as one, as the field does the eye's rim on average."""
        rim, moves = self.head.points[:, -len(_RIM) :], field[:, -len(_RIM) :]
        middle, shift = rim.mean(axis=1, keepdims=True), moves.mean(axis=1, keepdims=True)
        scale = ((rim - middle) * moves).sum() / max(float(((rim - middle) ** 2).sum()), 1e-6)
        whole = shift + scale * (self.head.points[:, self._socket] - middle)
        field[:, self._socket] += self._seat * (whole - field[:, self._socket])

    def _stiffen_glasses(self, field: Field) -> None:
        """Let glasses only move, and stretch evenly along each axis."""
        if len(self._glasses):
            points, moves = self.head.points[:, self._glasses], field[:, self._glasses]
            middle, shift = points.mean(axis=1, keepdims=True), moves.mean(axis=1, keepdims=True)
            middle[0] = shift[0] = 0
            arms = points - middle
            stretch = (arms * moves).sum(axis=1) / np.maximum((arms**2).sum(axis=1), 1e-6)
            field[:, self._glasses] = shift + stretch[:, None] * arms


def _held(template: Template, part: Part) -> Floats:
    """Return (vertices,): 1 for what the head and neck carry, and 0 for shoulders, however near they lie."""
    if not template.head_joints:
        return np.ones(len(part.positions), np.float32)
    carried = np.zeros(len(template.skeleton), np.float32)
    carried[[*template.head_joints, *template.anatomy.neck]] = 1
    return smoothstep((carried[part.joints] * part.weights).sum(axis=1) / 0.7)
