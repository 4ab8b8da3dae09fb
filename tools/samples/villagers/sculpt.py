"""The brushes that shape keys are sculpted with.

All work on the left half: an offset (vertices, 3) has +X pointing outwards until `finished` mirrors it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import rig
from .body import Body
from .face import mouth_line
from .maths import Array, blob, fold, length, nearest_on_segment, pitched, ramp
from .mesh import normals, smoothed
from .skull import EYE, MOUTH_HALF_WIDTH
from .weights import share


def scaled(mask: ArrayLike, offset: ArrayLike) -> Array:
    return np.reshape(mask, (-1, 1)) * offset


@dataclass(frozen=True)
class Clay:
    body: Body
    weights: Array

    @cached_property
    def points(self) -> Array:
        return fold(self.body.mesh.points)

    @cached_property
    def _unfold(self) -> Array:
        x = self.body.mesh.points[:, 0]
        return np.stack([np.sign(np.round(x, 6)), np.ones_like(x), np.ones_like(x)], axis=1)

    @cached_property
    def normals(self) -> Array:
        return normals(self.body.mesh) * self._unfold

    @cached_property
    def head(self) -> Array:
        return share(self.weights, "Head")

    @cached_property
    def hand(self) -> Array:
        return share(self.weights, "Hand", "Thumb", *rig.FINGERS)

    @cached_property
    def arm(self) -> Array:
        return share(self.weights, "Arm") + self.hand

    @cached_property
    def jaw(self) -> Array:
        """How far each vertex goes with the lower jaw; the corners of the mouth go half way."""
        x, y, z = self.points.T
        above = z - mouth_line(x) - 0.35 * np.maximum(x - 0.03, 0)
        side = np.where(self.mark("lip_side") != 0, self.mark("lip_side"), np.sign(above))
        parted = np.maximum(1 - (x / MOUTH_HALF_WIDTH) ** 2, 0) ** 0.6
        parted += (1 - parted) * np.maximum(ramp(np.abs(above), 0, 0.03), self.mark("inside_mouth"))
        return (0.5 - 0.5 * side * parted) * self.head * ramp(y, 0.01, -0.06)

    def mark(self, name: str) -> Array:
        return self.body.marks[name]

    def push(self, centre: ArrayLike, radii: ArrayLike, offset: ArrayLike) -> Array:
        result = scaled(blob(self.points, centre, radii), offset)
        result[:, 0] *= ramp(self.points[:, 0], -0.02, 0.02) * 2 - 1
        return result

    def grow(self, centre: ArrayLike, radii: ArrayLike, amount: ArrayLike) -> Array:
        return scaled(blob(self.points, centre, radii), (self.points - centre) * amount)

    def swell(self, centre: ArrayLike, radii: ArrayLike, depth: float) -> Array:
        outside = 1 - self.mark("inside_mouth")
        return scaled(blob(self.points, centre, radii) * depth * outside, self.normals)

    def thicken(self, mask: Array, start: Array, end: Array) -> Array:
        """Away from a bone, by `mask` times the distance from it."""
        return scaled(mask, self.points - nearest_on_segment(self.points, start, end)[0])

    def lids(self, upper: ArrayLike, lower: ArrayLike) -> Array:
        """Slide the lids over the eyeball, each by a share of the gap between them; positive closes."""
        angles = self.mark("upper_lid") * upper - self.mark("lower_lid") * lower
        return pitched(self.points, EYE, angles) - self.points

    def round_eyed(self, offset: Array) -> Array:
        """The offset, changed near the eye to a shift and a uniform scale, which an eyeball can follow."""
        around = self.points - EYE
        socket = self.mark("socket") > 0
        middle, shift = around[socket].mean(axis=0), offset[socket].mean(axis=0)
        spread = around[socket] - middle
        scale = np.sum(spread * (offset[socket] - shift)) / np.sum(spread**2)
        hold = ramp(length(around), 0.035, 0.0255)
        held = offset + scaled(hold, shift + scale * (around - middle) - offset)
        return self.eased_round_eyes(held)

    def eased_round_eyes(self, offset: Array) -> Array:
        """The offset, evened out between the lids and the rest of the face, where it would crease."""
        distance = length(self.points - EYE)
        loose = ramp(distance, 0.025, 0.029) * ramp(distance, 0.052, 0.04) * (self.mark("lash") == 0)
        return smoothed(self.body.mesh, offset * self._unfold, 14, 0.7 * loose) * self._unfold

    def finished(self, offset: Array) -> Array:
        return offset * self._unfold
