"""Gathers the vertices and joints of a body that a likeness moves, and says how each may move."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints, smoothstep, transformed
from ....math3d.vectors import length, norms, units
from ...mesh.parts import row_labels
from ..model import Eyeball
from .features import above_neck
from .heads import Head

_MOST_GROWTH = 0.08
"""Eyeballs and teeth differ little in size between people."""
_LID_REACH = 0.5
"""How far from an eyeball, in its radii, the skin still keeps its distance from it."""


@dataclass(frozen=True, eq=False)
class Solid:
    """An eyeball or the teeth. It keeps its form, and takes its place and size from the skin before it."""

    points: Ints
    guides: Ints
    """The points of skin that it follows."""
    centre: Floats
    """The point that stays put as it grows."""
    lids: Ints
    """The points that keep their distance from an eyeball."""
    hold: Floats
    """(lids,): how firmly, from 0 to 1."""

    def seat(self, places: Floats, offsets: Floats) -> None:
        """Change the (points, 3) offsets of the solid and its lids, in place."""
        across = places[self.guides, 0] - places[self.guides, 0].mean()
        widening = across @ offsets[self.guides, 0] / (across @ across + 1e-9)
        growth = np.clip(widening / 2, -_MOST_GROWTH, _MOST_GROWTH)
        shift = (offsets[self.guides] - growth * (places[self.guides] - self.centre)).mean(axis=0)
        offsets[self.points] = shift + growth * (places[self.points] - self.centre)
        arms = places[self.lids] - self.centre
        moved = arms + offsets[self.lids] - shift
        seated = units(moved) * norms(arms)[:, None] * (1 + growth)
        offsets[self.lids] += self.hold[:, None] * (seated - moved)


@dataclass(frozen=True, eq=False)
class Movable:
    """Each place is one point, however many vertices lie there."""

    head: Head
    points: Floats
    """(points, 3), in the head's space."""
    rows: Mapping[str, Ints]
    """(vertices,) by part: each vertex's point, or -1 for one that stays."""
    joints: Ints
    """(2 * joints,): the same for the bones' heads and tails."""
    fade: Floats
    """(points,): 1 on the head, and less down the neck and on the shoulders."""

    @classmethod
    def of(cls, head: Head) -> Movable:
        template = head.template
        skeleton, parts = template.skeleton, template.parts.values()
        carried = np.full(len(skeleton), float(not template.head_joints))
        carried[[*template.head_joints, *template.anatomy.neck]] = 1
        in_face = np.isin(np.arange(len(skeleton)), template.head_joints[1:])
        free = [smoothstep((carried[part.joints] * part.weights).sum(axis=1) / 0.7) for part in parts]
        places = np.concatenate([*(part.positions for part in parts), skeleton.heads, skeleton.tails])
        places = transformed(places, head.to_head)
        fade = np.concatenate([*free, in_face, in_face]).astype(float) * above_neck(head, places)
        moved = np.flatnonzero(fade > 1e-3)
        rows = np.full(len(places), -1)
        rows[moved] = row_labels(np.round(places[moved] * 1e5).astype(np.int64))
        first = moved[np.unique(rows[moved], return_index=True)[1]]
        *own, joints = np.split(rows, np.cumsum([len(part.positions) for part in parts]))
        return cls(head, places[first], dict(zip(template.parts, own, strict=True)), joints, fade[first])

    def among(self, vertices: Mapping[str, Bools | Ints]) -> Ints:
        """Return the points of some vertices of each part."""
        rows = np.concatenate([[-1], *(self.rows[name][chosen] for name, chosen in vertices.items())])
        return np.unique(rows)[1:]

    def triangles(self) -> Ints:
        """Return (n, 3) points: the triangles whose corners all move."""
        parts = self.head.template.parts
        corners = np.concatenate(
            [self.rows[name][part.corners[part.triangles]] for name, part in parts.items()]
        )
        return corners[corners.min(axis=1) >= 0]

    def teeth(self) -> Solid:
        teeth, seam = self.among(self.head.face.teeth), self.head["lip_seam"]
        reach = 0.6 * length(self.head["mouth_l"] - self.head["mouth_r"])
        return Solid(teeth, self._skin_near(seam, reach), seam, teeth[:0], np.zeros(0))

    def eye(self, ball: Eyeball) -> Solid:
        head = self.head
        centre, radius = transformed(ball.centre, head.to_head), ball.radius * length(head.to_head[0, :3])
        gaps = norms(self.points - centre) / radius - 1
        own = self.among(ball.vertices)
        heads, tails = self.joints.reshape(2, -1)
        turning = (heads >= 0) & (gaps[heads] < -0.5)
        own = np.setdiff1d(np.concatenate([own, heads[turning], tails[turning]]), [-1])
        lids = np.setdiff1d(np.flatnonzero(gaps < _LID_REACH), own)
        inner, outer = head[f"eye_inner_{ball.side}"], head[f"eye_outer_{ball.side}"]
        opening = (head[f"eyelid_upper_{ball.side}"] + head[f"eyelid_lower_{ball.side}"]) / 2
        guides = self._skin_near(opening, 0.5 * length(outer - inner))
        return Solid(own, guides, centre, lids, smoothstep((_LID_REACH - gaps[lids]) / (0.8 * _LID_REACH)))

    def _skin_near(self, place: Floats, reach: float) -> Ints:
        """Return the points of skin within reach of a place, or at least the nearest few."""
        skin = self.among(self.head.face.skin)
        gaps = norms(self.points[skin] - place)
        return skin[gaps <= max(reach, np.sort(gaps)[:8][-1])]
