"""Finds a humanoid's frame: its main joints, and how wide and deep its trunk and limbs are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import length, unit
from ..anatomy.limbs import Limb
from ..mesh.parts import Part
from ..template import Template
from ..wardrobe.roles import part_role
from .sections import limb_radius, outline, oval

LEVELS = np.linspace(0.0, 0.9, 10)
"""Where the trunk is measured. A level is 0 at the hip joints and 1 at the shoulder joints."""
_HIP_HEIGHT, _HIGHEST_HIPS = 0.65, 0.675
"""The usual and the greatest height of a person's hip joints, as shares of that of the shoulder joints."""
_NOT_FIGURE = frozenset({"hair", "hat", "beard", "teeth", "eyes", "brows", "lashes", "glasses"})
_LIMB_RADII = {"arm": (0.09, 0.075), "leg": (0.15, 0.11)}
"""A person's, as shares of the trunk's length, for limbs that cannot be measured."""


@dataclass(frozen=True, eq=False)
class LimbFrame:
    limb: Limb
    points: Floats
    """(3, 3): shoulder, elbow and wrist, or hip, knee and ankle."""
    radii: tuple[float, float]
    """Of the upper and the lower half."""

    @property
    def side(self) -> float:
        """1 on the left, which is +X, and -1 on the right."""
        return 1.0 if self.points[0, 0] > 0 else -1.0

    @property
    def length(self) -> float:
        return length(self.points[1] - self.points[0]) + length(self.points[2] - self.points[1])


@dataclass(frozen=True, eq=False)
class Frame:
    """It is in the template's space and units."""

    arms: tuple[LimbFrame, ...]
    legs: tuple[LimbFrame, ...]
    ground: float
    """The z of the soles."""
    hips: float
    """The z of the hip joints, lowered where a rig has them unusually high."""
    trunk: float
    """How far the shoulder joints are above them."""
    yoke: float
    """The z of the skin on top of the shoulders, which does not depend on where a rig has its joints."""
    ovals: Floats
    """(levels, 3): the y of the trunk's middle, its half width and its half depth."""
    head: Floats
    """(3,): the head's joint."""
    chin: Floats
    """(3,): the underside of the chin."""
    neck: Floats
    """(3,): the y of the neck's middle, its half width and its half depth."""

    def level(self, heights: Floats) -> Floats:
        return (heights - self.hips) / self.trunk

    def oval_at(self, levels: Floats) -> Floats:
        """Return (3, n): `ovals` at any levels."""
        return np.array([np.interp(levels, LEVELS, column) for column in self.ovals.T])

    @property
    def unit(self) -> float:
        """What girths change in proportion to: a person's trunk length, adjusted for a cartoon's shape."""
        standing = (self.hips + self.trunk - self.ground) * (1 - _HIP_HEIGHT)
        radius = float(self.ovals[:, 1:].mean())
        return float(np.clip(max(self.trunk, standing), 2.4 * radius, 4.0 * radius))

    @property
    def shoulders(self) -> float:
        """Half the distance between the shoulder joints."""
        return float(np.mean([abs(arm.points[0, 0]) for arm in self.arms]))


def figure_parts(template: Template) -> list[Part]:
    """Return what is shown of the body and its clothes."""
    return [part for part in template.visible_parts if part_role(part) not in _NOT_FIGURE]


def find_frame(template: Template) -> Frame | None:
    """Return the frame, or None unless it has arms and stands upright on two legs, over its root."""
    anatomy, skeleton, parts = template.anatomy, template.skeleton, figure_parts(template)
    if not (anatomy.upright and anatomy.spine and anatomy.limbs_of("arm") and parts):
        return None
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    points = np.concatenate([part.positions for part in parts])
    owners = np.concatenate([part.joints[:, 0] for part in parts])
    triangles = np.concatenate([_triangles(part) + at for part, at in zip(parts, starts, strict=False)])
    tops = [skeleton.heads[[limb.joints[0] for limb in anatomy.limbs_of(kind)]] for kind in ("leg", "arm")]
    axis = np.array([top.mean(axis=0) for top in tops])
    on_leg = np.isin(owners, [j for leg in anatomy.limbs_of("leg") for j in skeleton.subtree(leg.joints[0])])
    ground = float(points[on_leg, 2].min() if on_leg.any() else points[:, 2].min())
    excess = axis[0, 2] - ground - _HIGHEST_HIPS * (axis[1, 2] - ground)
    hips = float(axis[0, 2] - 0.75 * max(excess, 0))
    trunk = float(axis[1, 2] - hips)
    if min(trunk, hips - ground) < 0.05 * template.size or np.abs(axis[:, 0]).max() > 0.15 * trunk:
        return None

    def limb_frame(limb: Limb) -> LimbFrame:
        own = np.isin(owners, skeleton.subtree(limb.joints[0]))
        line, faces = _limb_points(template, limb, points[own]), triangles[own[triangles[:, 0]]]
        found = [limb_radius(points, faces, line[n], line[n + 1], at) for n, at in enumerate((0.55, 0.35))]
        upper, lower = np.where(np.isnan(found), np.array(_LIMB_RADII[limb.kind]) * trunk, found)
        # A thigh that seems far thicker than its calf is a skirt.
        return LimbFrame(limb, line, (float(min(upper, 1.8 * lower)), float(lower)))

    arms, legs = (tuple(map(limb_frame, anatomy.limbs_of(kind))) for kind in ("arm", "leg"))
    on_arm = np.isin(owners, [joint for arm in arms for joint in skeleton.subtree(arm.limb.joints[0])])
    on_head = np.isin(owners, template.head_joints)
    head = skeleton.heads[anatomy.head] if anatomy.head else np.array([0, 0, hips + 1.3 * trunk])
    heights = points[triangles[:, 0], 2]
    faces = triangles[~(on_arm | on_head)[triangles[:, 0]]]
    ovals = _ovals(points, faces, hips + trunk * LEVELS, np.interp(LEVELS, (0, 1), axis[:, 1]))
    if ovals is None:
        return None
    # Where the arms leave the trunk, it has no sides.
    shoulders = np.mean([abs(arm.points[0, 0]) for arm in arms])
    ovals[-2:, 1] = np.minimum(ovals[-2:, 1], max(ovals[-3, 1], shoulders))

    chin = _chin(template, points[on_head], head, hips + trunk)
    near_neck = triangles[np.abs(heights - chin[2]) < 0.3 * trunk]
    neck = oval(outline(points, near_neck, chin[2] - 0.02 * trunk), head[1])
    if not neck[1:].max() < 0.8 * ovals[-1, 1]:
        neck = np.array([head[1], 0.4 * ovals[-1, 1], 0.4 * ovals[-1, 1]])
    slope = outline(points[:, ::-1], triangles[~on_head[triangles].any(axis=1)], 0.65 * float(shoulders))[
        ..., 0
    ]
    yoke = float(slope.max(where=slope < axis[1, 2] + 0.3 * trunk, initial=axis[1, 2]))
    return Frame(arms, legs, ground, hips, trunk, yoke, ovals, head, chin, neck)


def _triangles(part: Part) -> Ints:
    triangles = part.corners[part.triangles]
    return triangles[part.without_helpers(part.enabled_masks)[triangles[:, 0]]] if part.masks else triangles


def _limb_points(template: Template, limb: Limb, skin: Floats) -> Floats:
    heads = template.skeleton.heads
    top, last = heads[limb.joints[0]], heads[limb.joints[-1]]
    if limb.end is not None:
        end = heads[limb.end]
    else:
        # With no bone for the hand or foot, that is taken to be the last quarter of the limb's skin.
        way = unit((skin.mean(axis=0) if len(skin) else template.skeleton.tails[limb.joints[-1]]) - last)
        end = last + way * 0.75 * ((skin - last) @ way).max(initial=0.05 * template.size)
    return np.array([top, (top + end) / 2 if limb.bend is None else heads[limb.bend], end])


def _ovals(points: Floats, triangles: Ints, heights: Floats, depths: Floats) -> Floats | None:
    """Return (levels, 3), or None if the trunk is open at most levels."""
    found = np.array([oval(outline(points, triangles, z), y) for z, y in zip(heights, depths, strict=True)])
    closed = np.isfinite(found).all(axis=1)
    if closed.sum() < 3:
        return None
    found = np.column_stack([np.interp(heights, heights[closed], column[closed]) for column in found.T])
    # Hip joints may lie below the crotch, where the gap between the legs would be measured.
    found[:2, 1:] = np.maximum(found[:2, 1:], found[2, 1:])
    # The median of three levels drops a belt or a strap.
    padded = np.pad(found, ((1, 1), (0, 0)), mode="edge")
    return np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)


def _chin(template: Template, skin: Floats, head: Floats, shoulders: float) -> Floats:
    if template.face:
        return template.face.landmarks["chin_bottom"]
    if not len(skin):
        return head
    # The chin is the lowest part of the head that lies well in front of the neck.
    ahead = skin[skin[:, 1] <= (head[1] + skin[:, 1].min()) / 2]
    lowest = ahead[ahead[:, 2].argmin()] if len(ahead) else head
    return np.array([0.0, lowest[1], min(max(lowest[2], shoulders), head[2])])
