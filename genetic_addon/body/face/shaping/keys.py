"""Turns the deformations of a head into shape keys on every part, with eyes, teeth and glasses kept whole."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints, smoothstep
from ...mesh.parts import Key, Part
from ...mesh.surface import Nearest
from ...template import Template
from ..model import Face
from . import eyes, jaw, life, lips, nose, skull
from .glasses import find_glasses
from .head import Field, Frame, Head

FACE_GENES = (*skull.GENES, *eyes.GENES, *nose.GENES, *lips.GENES, *jaw.GENES)
INFANT_KEY, CHILD_KEY = "generated: infant's face", "generated: child's face"
OLD_KEY, MALE_KEY = "generated: old face", "generated: man's face"
_STAGES = {INFANT_KEY: life.INFANT, CHILD_KEY: life.CHILD, OLD_KEY: life.OLD, MALE_KEY: life.MALE}
_UNSEEN = 0.01
"""A key leaves out the vertices that it moves less than this, in the head's units."""
_REACH = 60.0
"""Nothing moves that lies further below the chin than this."""


def key_name(gene: str) -> str:
    return f"generated: {gene}"


def with_face_keys(template: Template, nearest: Nearest) -> Template:
    """Return the template with a key for every face gene, for youth, for old age and for sex."""
    face = template.face
    if face is None:
        return template
    cloud = _Cloud(template, face, nearest)
    head = cloud.head
    fields = {gene.name: cloud.settled(gene.field(head), gene.layer) for gene in FACE_GENES}
    keyed = {key_name(name): field for name, field in fields.items()}
    for name, stage in _STAGES.items():
        keyed[name] = np.sum([value * fields[gene] for gene, value in stage.genes.items()], axis=0)
        for layer, extra in (("bone", stage.bone), ("skin", stage.skin)):
            if extra:
                keyed[name] += cloud.settled(extra(head), layer)
    for name in (INFANT_KEY, CHILD_KEY):
        keyed[name] *= life.grown(head)

    keys = {name: dict(part.keys) for name, part in template.parts.items()}
    joint_keys = dict(template.joint_keys)
    for name, field in keyed.items():
        by_part, joint_keys[name] = cloud.as_keys(field)
        for part, key in by_part.items():
            keys[part][name] = key
    parts = {name: replace(part, keys=keys[name]) for name, part in template.parts.items()}
    return replace(template, parts=parts, joint_keys=joint_keys)


class _Cloud:
    """All that moves with a head, as one run of points: its parts' vertices, its bones' ends, four probes."""

    def __init__(self, template: Template, face: Face, nearest: Nearest) -> None:
        self.frame = frame = Frame.of(face)
        skeleton = template.skeleton
        floor = face.landmarks["chin_bottom"][2] - _REACH * frame.unit
        holds = {
            name: _held(template, part) * (part.positions[:, 2] > floor)
            for name, part in template.parts.items()
        }
        self.vertices: dict[str, Ints] = {
            name: np.flatnonzero(hold).astype(np.int32) for name, hold in holds.items() if hold.any()
        }
        inner = np.array(template.head_joints[1:], np.int64)
        self.ends, self.end_count = np.concatenate([inner, inner + len(skeleton)]), 2 * len(skeleton)
        points = [template.parts[name].positions[chosen] for name, chosen in self.vertices.items()]
        self.starts = np.cumsum([0, *map(len, points)])
        ends = np.concatenate([skeleton.heads, skeleton.tails])[self.ends]
        rim = [
            face.landmarks[f"{name}_l"] for name in ("eye_inner", "eye_outer", "eyelid_upper", "eyelid_lower")
        ]
        local = frame.local(np.concatenate([*points, ends, rim]))
        self.sides = np.sign(local[0])
        self.head = head = Head(face, frame, local)

        def gathered(by_part: dict[str, Floats] | dict[str, Bools], rest: float) -> Floats:
            values = np.full(local.shape[1], rest, np.float32)
            for (name, chosen), start in zip(self.vertices.items(), self.starts, strict=False):
                values[start : start + len(chosen)] = by_part[name][chosen] if name in by_part else 0
            return values

        self.hold = gathered(holds, 1) * head.above_neck
        balls = {name: np.zeros(len(part.positions), bool) for name, part in template.parts.items()}
        in_ball = np.zeros(len(ends), bool)
        for ball in face.eyeballs:
            in_ball |= np.tile(np.linalg.norm(ends[: len(inner)] - ball.centre, axis=1) < ball.radius, 2)
            for name, chosen in ball.vertices.items():
                balls[name][chosen] = True
        self.eyeballs = np.concatenate(
            [np.flatnonzero(gathered(balls, 0)), self.starts[-1] + np.flatnonzero(in_ball)]
        )
        self.hard = np.union1d(self.eyeballs, np.flatnonzero(gathered(dict(face.teeth), 0)))
        self.glasses = np.flatnonzero(gathered(find_glasses(template, face, frame, nearest), 0))
        seat = head.near_eye.copy()
        seat[self.eyeballs] = 1
        self.socket = np.flatnonzero(seat)
        self.seat = seat[self.socket]

    def settled(self, field: Field, layer: str) -> Field:
        """Return the field as it applies to each kind of point. The one that is given is changed."""
        if layer == "skin":
            field[:, self.hard] = 0
            field[:, self.glasses] = 0
        else:
            self._seat_eyes(field)
            self._stiffen_glasses(field)
        field *= self.hold
        return field

    def _seat_eyes(self, field: Field) -> None:
        """Move and scale each eye and its lids as one, as the field does the eye's rim on average."""
        rim, moves = self.head.points[:, -4:], field[:, -4:]
        middle, shift = rim.mean(axis=1, keepdims=True), moves.mean(axis=1, keepdims=True)
        scale = ((rim - middle) * moves).sum() / max(float(((rim - middle) ** 2).sum()), 1e-6)
        whole = shift + scale * (self.head.points[:, self.socket] - middle)
        field[:, self.socket] += self.seat * (whole - field[:, self.socket])

    def _stiffen_glasses(self, field: Field) -> None:
        """Let glasses only move, and stretch evenly along each axis."""
        if len(self.glasses):
            points, moves = self.head.points[:, self.glasses], field[:, self.glasses]
            middle, shift = points.mean(axis=1, keepdims=True), moves.mean(axis=1, keepdims=True)
            middle[0] = shift[0] = 0
            arms = points - middle
            stretch = (arms * moves).sum(axis=1) / np.maximum((arms**2).sum(axis=1), 1e-6)
            field[:, self.glasses] = shift + stretch[:, None] * arms

    def as_keys(self, field: Field) -> tuple[dict[str, Key], Floats]:
        """Return the field in the template's space: a key for each part, and the (2 * joints, 3) offsets."""
        moved = np.flatnonzero(np.abs(field).max(axis=0) > _UNSEEN)
        local = field[:, moved]
        local[0] *= self.sides[moved]
        offsets = local.T @ (self.frame.axes * self.frame.unit).astype(np.float32)
        cuts = np.searchsorted(moved, [*self.starts, self.starts[-1] + len(self.ends)])
        keys = {
            name: Key(chosen[moved[a:b] - start], offsets[a:b], range=(-2.0, 2.0), generated=True)
            for (name, chosen), start, a, b in zip(
                self.vertices.items(), self.starts, cuts, cuts[1:], strict=False
            )
        }
        joints = np.zeros((self.end_count, 3), np.float32)
        joints[self.ends[moved[cuts[-2] : cuts[-1]] - self.starts[-1]]] = offsets[cuts[-2] : cuts[-1]]
        return keys, joints


def _held(template: Template, part: Part) -> Floats:
    """Return (vertices,): 1 for what the head and neck carry, and 0 for shoulders, however near they lie."""
    if not template.head_joints:
        return np.ones(len(part.positions), np.float32)
    carried = np.zeros(len(template.skeleton), np.float32)
    carried[[*template.head_joints, *template.anatomy.neck]] = 1
    return smoothstep((carried[part.joints] * part.weights).sum(axis=1) / 0.7)
