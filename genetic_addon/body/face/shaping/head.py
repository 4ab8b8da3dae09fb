"""A head in its own frame and proportions, and the smooth weights from which its deformations are made."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from ....math3d.arrays import Floats, smoothstep
from ....math3d.vectors import UP, unit
from ..model import MIDLINE, PAIRED, Face

Field: TypeAlias = Floats
"""(3, points): how far each point moves outward, forward and up, in the head's units."""

_EYE_SPAN, _EYES_TO_CHIN = 90.0, 115.0
"""An adult's measurements in millimetres, which fix the head's unit."""
NECK = 50.0
"""A deformation dies away over this distance below the jaw, so that it has ended at the collar."""


class Place(NamedTuple):
    out: float
    forward: float
    up: float


@dataclass(frozen=True, eq=False)
class Frame:
    """Its origin is between the eyes. Its unit is what a millimetre is to an adult's face."""

    origin: Floats
    axes: Floats
    """(3, 3): the directions left, forward and up, as rows."""
    unit: float

    @classmethod
    def of(cls, face: Face) -> Frame:
        left, right = face.landmarks["eye_outer_l"], face.landmarks["eye_outer_r"]
        origin, across = (left + right) / 2, unit(left - right)
        up = unit(UP - across * across[2])
        height = max(float((origin - face.landmarks["chin_bottom"]) @ up), 0.2 * face.eye_span)
        size = (face.eye_span / _EYE_SPAN * height / _EYES_TO_CHIN) ** 0.5
        return cls(origin, np.array([across, np.cross(across, up), up]), size)

    def local(self, points: Floats) -> Floats:
        """Return the (3, n) coordinates of (n, 3) points of the template."""
        return (self.axes @ (points - self.origin).T / self.unit).astype(np.float32)


class Head:
    """Points around a head, with the right half folded onto the left so that every field is symmetric.

    `head["nose_tip"]` is a landmark, and for a pair the mean of both.
    """

    def __init__(self, face: Face, frame: Frame, points: Floats) -> None:
        """`points` are (3, n), in the frame."""
        self.out, self.forward, self.up = np.abs(points[0]), points[1], points[2]
        self.points = np.array([self.out, self.forward, self.up])

        def folded(*places: Floats) -> Place:
            out, forward, up = frame.local(np.array(places)).tolist()
            return Place(*(float(np.mean(values)) for values in (np.abs(out), forward, up)))

        marks = face.landmarks
        self._places = {name: folded(marks[name])._replace(out=0.0) for name in MIDLINE}
        self._places |= {name: folded(marks[f"{name}_l"], marks[f"{name}_r"]) for name in PAIRED}
        # A beard or a painted smile can make a mouth seem wider than any is.
        mouth = self["mouth"]
        self._places["mouth"] = mouth._replace(out=min(mouth.out, 0.78 * self["eye_outer"].out))
        inner, outer = self["eye_inner"], self["eye_outer"]
        upper, lower = self["eyelid_upper"], self["eyelid_lower"]
        self.eye = Place(
            (inner.out + outer.out) / 2, (upper.forward + lower.forward) / 2, (upper.up + lower.up) / 2
        )
        """The middle of the eye's opening."""
        self.eye_width = max((outer.out - inner.out) / 2, 4.0)
        self.eye_height = max((upper.up - lower.up) / 2, 1.0)
        """Half the opening's width and height."""
        self.eyeball = folded(*(ball.centre for ball in face.eyeballs)) if face.eyeballs else None
        self.eye_radius = max((ball.radius / frame.unit for ball in face.eyeballs), default=0.0)

    def __getitem__(self, landmark: str) -> Place:
        return self._places[landmark]

    def rise(self, lower: str, upper: str, least: float) -> float:
        """Return how far one landmark lies above another, or `least` if that is more."""
        return max(self[upper].up - self[lower].up, least)

    def around(self, centre: tuple[float, ...], radii: tuple[float, ...], core: float = 0.0) -> Floats:
        """Return weights that are 0 outside an ellipsoid, and 1 within the share `core` of its radii."""
        squares = sum(((v - at) / r) ** 2 for v, at, r in zip(self.points, centre, radii, strict=True))
        return ramp(np.sqrt(squares), 1.0, core)

    def moved(
        self, weights: Floats, out: Floats | float = 0, forward: Floats | float = 0, up: Floats | float = 0
    ) -> Field:
        """Return the field that moves points by these amounts, times their weights."""
        return np.array([weights * out, weights * forward, weights * up], np.float32)

    def scaled(self, weights: Floats, centre: tuple[float, ...], by: tuple[float, ...]) -> Field:
        """Return the field that enlarges about a centre, by a share along each axis."""
        return self.moved(weights, *((v - at) * s for v, at, s in zip(self.points, centre, by, strict=True)))

    @cached_property
    def stylised(self) -> float:
        """0 for human proportions, and 1 for a cartoon's."""
        ratios = (
            max(self.eye_height / 5.5, 1),
            self.rise("chin_bottom", "eye_outer", 1) / self.cheekbone.out / 1.7,
            min(self.rise("nose_base", "eye_outer", 1) / 47, 1),
        )
        return float(np.interp(np.linalg.norm(np.log(ratios)), (0.25, 0.7), (0, 1)))

    @cached_property
    def ear(self) -> Place:
        """The middle of the ear."""
        return Place(*((a + b) / 2 for a, b in zip(self["ear_top"], self["ear_bottom"], strict=True)))

    @cached_property
    def cheekbone(self) -> Place:
        """Where the face is widest. Its landmark alone says little, since a cheek has no corner."""
        out = (self["cheek"].out + max(0.9 * self["ear_bottom"].out, self["cheek"].out)) / 2
        return Place(out, self.eye.forward - 0.35 * self.depth, self["cheek"].up)

    @cached_property
    def gonion(self) -> Place:
        """The angle of the jaw."""
        out = max(self["jaw"].out, 0.8 * self.cheekbone.out)
        return Place(out, self.eye.forward - 0.6 * self.depth, self["jaw"].up)

    @cached_property
    def depth(self) -> float:
        """How far the ears lie behind the eyes."""
        return max(self.eye.forward - self.ear.forward, 30.0)

    @cached_property
    def front(self) -> Floats:
        """Weights that are 1 on the face, and 0 from behind the ears."""
        return ramp(self.forward, self.eye.forward - 1.4 * self.depth, self.eye.forward - 0.4 * self.depth)

    @cached_property
    def aside(self) -> Floats:
        """Weights that are 0 on the midline, which must not move sideways, and 1 from the eyes outward."""
        return np.tanh(self.out / (0.6 * self.eye.out))

    @cached_property
    def above_neck(self) -> Floats:
        """Weights that are 1 down to the jaw and the base of the skull, and 0 low on the neck."""
        chin = self["chin_bottom"]
        behind = ramp(self.forward, chin.forward, self.eye.forward - 1.5 * self.depth)
        edge = chin.up * (1 - 0.45 * behind)
        return ramp(edge - self.up, NECK, 0.0)

    @cached_property
    def near_eye(self) -> Floats:
        """Weights that are 1 on the eye and its lids, and fade out over brow, cheek and temple."""
        width, height = 1.1 * self.eye_width, self.eye_height + 3
        rim = 22 + 1.2 * self.eye_height
        past = np.hypot((self.out - self.eye.out) / width, (self.up - self.eye.up) / height)
        reach = np.hypot((self.out - self.eye.out) / (width + rim), (self.up - self.eye.up) / (height + rim))
        # It runs from 0 on the inner of these two ellipses to 1 on the outer.
        share = np.maximum(past - 1, 0) * reach / np.maximum(past - reach, 1e-6)
        behind = self.eye.forward - 2 * max(self.eye_radius, self.eye_width)
        depth = ramp(self.forward, behind - 30, behind)
        return ramp(share, 1.0, 0.0) * depth * ramp(self.out, 0.0, max(self["eye_inner"].out, 6.0))


def ramp(values: Floats, zero: float, one: float) -> Floats:
    """Return weights that go smoothly from 0 where the values are `zero` to 1 where they are `one`."""
    return smoothstep((values - zero) / (one - zero or 1e-6))


def beyond(values: Floats, start: float, ease: float) -> Floats:
    """Return how far the values exceed `start`, with the corner rounded over `ease` on either side."""
    excess = values - start
    return np.clip(excess + ease, 0, 2 * ease) ** 2 / (4 * ease) + np.maximum(excess - ease, 0)
