"""The part of a skeleton that the solver moves: its forward kinematics and their Jacobians."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.rig.bone_geometry import ancestors
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import IDENTITY, from_vectors, inverse, right_jacobians, rotate
from ..clip import Clip, offsets
from ..feet import Point


@dataclass(frozen=True, eq=False)
class Dof:
    """A degree of dof: the rotation of a joint about an axis fixed in its bone."""

    joint: int
    axis: Floats
    stiffness: float
    """What a squared radian of change costs, beside a leg's 1."""
    ease: float
    """About how many seconds a change takes to fade in and out."""
    lowest: Floats
    highest: Floats
    """(frames,): the joint's limits, as radians from the clip's own pose."""


@dataclass(frozen=True, eq=False)
class Pose:
    vectors: Floats
    """(frames, links, 3): each link's displacement as a rotation vector."""
    world_rotations: Floats
    heads: Floats
    points: Floats
    """(frames, points, 3)"""


class KinematicChain:
    """The joints that carry some points, posed by a displacement of the clip.

    A displacement is (frames, 3 + dofs): a translation of `base`, then an angle for each `Dof`.
    The base is the hips, unless another joint is given.
    Lengths are in units of `size`, so that costs and tolerances mean the same on a mouse and on a giant.
    """

    def __init__(
        self, clip: Clip, dofs: Sequence[Dof], points: Sequence[Point], size: float, base: int | None = None
    ) -> None:
        skeleton = clip.skeleton
        self.clip, self.dofs, self.points, self.size = clip, dofs, points, size
        self.base = clip.base if base is None else base
        ends = self.base, *(point.joint for point in points)
        self.joints = sorted({joint for end in ends for joint in ancestors(skeleton, end)})
        link = {joint: place for place, joint in enumerate(self.joints)} | {-1: -1}
        self._parents = [link[int(skeleton.parents[joint])] for joint in self.joints]
        self._base = link[self.base]
        self._rotations = clip.rotations[:, self.joints]
        self._offsets = (offsets(skeleton)[self.joints] + clip.translations[:, self.joints]) / size
        self._point_links: Ints = np.array([link[point.joint] for point in points], int)
        places = [np.broadcast_to(point.offset, (len(clip), 3)) for point in points]
        self._places = np.array(places).reshape(-1, len(clip), 3).swapaxes(0, 1) / size
        self._turned: Ints = np.array([link[dof.joint] for dof in dofs], int)
        self._axes = np.array([dof.axis for dof in dofs]).reshape(-1, 3)
        spread = np.zeros((len(dofs), len(self.joints), 3))
        spread[np.arange(len(dofs)), self._turned] = self._axes
        self._spread = spread.reshape(len(dofs), 3 * len(self.joints))
        movers = [self.base] * 3 + [dof.joint for dof in dofs]
        self._moves = skeleton.lineage[[point.joint for point in points]][:, movers]
        self._last: tuple[Floats, Pose] | None = None

    def pose(self, displacement: Floats) -> Pose:
        """The last pose is kept, since a solution is posed again to be checked, and again to be applied."""
        if self._last is None or not np.array_equal(self._last[0], displacement):
            self._last = displacement.copy(), self._posed(displacement)
        return self._last[1]

    def _posed(self, displacement: Floats) -> Pose:
        frames = len(displacement)
        vectors = (displacement[:, 3:] @ self._spread).reshape(frames, -1, 3)
        turns = self._rotations[:frames] @ from_vectors(vectors)
        heads = self._offsets[:frames].copy()
        for link, parent in enumerate(self._parents):
            if parent >= 0:
                heads[:, link] = heads[:, parent] + rotate(turns[:, parent], heads[:, link])
                turns[:, link] = turns[:, parent] @ turns[:, link]
            if link == self._base:
                heads[:, link] += displacement[:, :3]
        points = heads[:, self._point_links] + rotate(turns[:, self._point_links], self._places[:frames])
        return Pose(vectors, turns, heads, points)

    def jacobian(self, pose: Pose) -> Floats:
        """(frames, points, 3, channels): how each point moves with each channel of the displacement."""
        spin = rotate((pose.world_rotations @ right_jacobians(pose.vectors))[:, self._turned], self._axes)
        frames, channels = len(spin), 3 + len(self._axes)
        # A point moves by spin × (point - head). That is affine in the point, so one product moves them all.
        motions = np.zeros((frames, 4, 3, channels))
        motions[:, 3, :, :3] = IDENTITY
        motions[:, 3, :, 3:] = np.cross(pose.heads[:, self._turned], spin).swapaxes(1, 2)
        for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            motions[:, z, x, 3:], motions[:, y, x, 3:] = spin[..., y], -spin[..., z]
        points = np.concatenate([pose.points, np.ones((frames, len(self.points), 1))], axis=2)
        result = (points @ motions.reshape(frames, 4, -1)).reshape(*pose.points.shape, channels)
        result *= self._moves[:, None]
        return result

    def displaced(self, displacement: Floats) -> Clip:
        pose = self.pose(displacement)
        rotations, translations = self.clip.rotations.copy(), self.clip.translations.copy()
        rotations[:, self.joints] = self._rotations @ from_vectors(pose.vectors)
        move, parent = displacement[:, :3] * self.size, self._parents[self._base]
        local = rotate(inverse(pose.world_rotations[:, parent]), move) if parent >= 0 else move
        translations[:, self.base] += local
        return replace(self.clip, rotations=rotations, translations=translations)
