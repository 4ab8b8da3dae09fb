"""Tells whether parts enclose a body, by rays from its bones: one that gets out has found a gap."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Bools, Floats
from ...math3d.vectors import length
from ..mesh.parts import Part
from ..mesh.surface import Rays
from ..template import Template

_SPACING = 0.004
"""How far apart the rays start along a bone, as a share of the character's size."""
_FAN = 24
"""Rays from each start. Together they find a slit of about 2 mm around a limb."""
_IN_SKULL = 12
"""How many starts the middle of the head counts for."""
_REACH = 0.3
_INSIDE = 0.75
"""A start is inside the body if this share of its rays is stopped."""
STRAY = 2
"""This many rays may get out without counting as a gap, since one can slip along a hem."""


class Enclosure:
    """The rays of one body, and which of them each part stops."""

    def __init__(self, template: Template, rays: Rays) -> None:
        starts = np.repeat(np.concatenate([np.empty((0, 3)), *_starts(template)]), _FAN, axis=0)
        number = np.arange(len(starts))
        # Each fan is spread over the sphere, and turned against the one before.
        up = 2 * (number % _FAN + number // _FAN * 0.7549 % 1) / _FAN - 1
        turn, out = number * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - up**2)
        self._rays = np.stack([starts, np.column_stack([out * np.cos(turn), out * np.sin(turn), up])], axis=1)
        self._cast, self._reach = rays, _REACH * template.size
        self._stopped: dict[Part, Bools] = {}

    def stopped(self, parts: Iterable[Part]) -> Bools:
        """Return (rays,): those that any of the parts stops."""
        found = np.zeros(len(self._rays), bool)
        for part in parts:
            if part not in self._stopped:
                self._stopped[part] = self._stopped_by(part)
            found |= self._stopped[part]
        return found

    def enclosed(self, parts: Iterable[Part]) -> Bools:
        """Return (rays,): those that the parts stop, without any that start outside them."""
        fans = self.stopped(parts).reshape(-1, _FAN)
        return np.asarray(fans & (fans.mean(axis=1, keepdims=True) >= _INSIDE)).ravel()

    def leaks(self, parts: Iterable[Part], wanted: Bools) -> bool:
        """Return whether the parts let out some of the (rays,) that they ought to stop."""
        return int((wanted & ~self.stopped(parts)).sum()) > STRAY

    def _stopped_by(self, part: Part) -> Bools:
        starts, ways = self._rays[:, 0], self._rays[:, 1]
        box = np.stack([part.positions.min(axis=0), part.positions.max(axis=0)])
        steps = (box[:, None] - starts) / np.where(ways == 0, 1e-12, ways)
        enters, leaves = steps.min(axis=0).max(axis=1), steps.max(axis=0).min(axis=1)
        near = np.asarray(np.maximum(enters, 0) <= np.minimum(leaves, self._reach))
        triangles = part.corners[part.triangles]
        labels, own = np.zeros(len(triangles), np.int64), np.ones(near.sum(), np.int64)
        distances = self._cast(part.positions, triangles, labels, self._rays[near], own, self._reach)
        near[near] = np.isfinite(distances)
        return near


def _starts(template: Template) -> Iterator[Floats]:
    """Yield (n, 3) points along the trunk and each limb, and in the middle of the head."""
    skeleton, anatomy = template.skeleton, template.anatomy
    lines = [skeleton.heads[[*anatomy.spine, *anatomy.neck, *template.head_joints[:1]]]]
    for limb in anatomy.limbs:
        joints = [*limb.joints, *filter(None, [limb.end])]
        lines.append(np.vstack([skeleton.heads[joints], skeleton.tails[joints[-1]]]))
    for line in lines:
        for start, end in pairwise(line):
            yield np.linspace(start, end, int(length(end - start) / (_SPACING * template.size)) + 1, False)
    if template.face:
        ears = [template.face.landmarks[f"ear_top_{side}"] for side in "lr"]
        yield np.tile(np.mean(ears, axis=0), (_IN_SKULL, 1))
