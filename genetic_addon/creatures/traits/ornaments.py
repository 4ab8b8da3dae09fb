"""Finds a head's horns, ears and crest, and puts the skin of each on bones of its own.

The shape says where each ends, since an ear's bone often moves half the scalp too, or only the tip.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.mesh.parts import INFLUENCES, Part, row_labels
from ...body.rig.bone_names import Side, says
from ...body.template import Template
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY
from ...math3d.vectors import extent, length, norms
from ..skeleton.surface import SkinSurface
from .protrusions import Protrusion, find_protrusions
from .rerigging import Rerig, rerigged, with_bone

ORNAMENTS = {"horn": "horns", "ear": "ears", "crest": "crest"}
"""The group of each kind."""
_NAMES = {
    "horn": ("horn", "horns", "antler", "antlers", "antenna", "antennae"),
    "ear": ("ear", "ears"),
    "crest": ("crest", "comb", "frill"),
}
_NOT_ORNAMENTS = ("eye", "eyes", "hair", "mane", "hat", "helmet", "teeth", "tongue", "whisker", "whiskers")
_FLAT = 0.55
_LONG, _SLENDER = 1.7, 2.5
"""A horn's least length in radii of the head, or else its least squared length for its area."""
_SUFFIXES: dict[Side, str] = {"left": ".L", "right": ".R", "centre": ""}

Ornaments = Mapping[tuple[str, Side], int]
"""The first joint of each ornament, by its kind and side."""


@dataclass(frozen=True, eq=False)
class _Growth:
    """A protrusion, with what the rig and the names say of it."""

    shape: Protrusion
    kind: str = ""
    joint: int | None = None


def adorned(template: Template, surface: SkinSurface) -> tuple[Rerig, Ornaments] | None:
    """The creature with its ornaments on bones under the head, and their joints. None if it has none.

    It has at most one pair of horns, one pair of ears and one crest.
    """
    skeleton, head = template.skeleton, template.anatomy.head
    found = _sorted_out(template, surface, _growths(template, surface, head)) if head else {}
    if not (head and found):
        return None
    count, firsts = len(skeleton), {}
    for (kind, side), one in found.items():
        firsts[kind, side] = len(skeleton) if one.joint is None else one.joint
        if one.joint is None:
            skeleton = with_bone(skeleton, kind + _SUFFIXES[side], head, one.shape.base, one.shape.tip)
    parents, mirror = skeleton.parents.copy(), np.arange(len(skeleton))
    parents[list(firsts.values())], mirror[:count] = head, template.anatomy.mirror
    for (kind, side), joint in firsts.items():
        if side == "left":
            mirror[[joint, firsts[kind, "right"]]] = firsts[kind, "right"], joint
    skeleton, parts, start = replace(skeleton, parents=parents), dict(template.parts), 0
    for part in template.visible_parts:
        own = slice(start, start := start + len(part.positions))
        shares = [(skeleton.subtree(firsts[key]), one.shape.shares[own]) for key, one in found.items()]
        parts[part.name] = _weighted(part, len(skeleton), head, shares)
    grown = replace(
        template, skeleton=skeleton, anatomy=replace(template.anatomy, mirror=mirror), parts=parts
    )
    sources = np.append(np.arange(count), np.full(len(skeleton) - count, head))
    turns = np.tile(IDENTITY, (len(skeleton), 1, 1))
    rerig = rerigged(grown, sources, turns, skeleton.heads - skeleton.heads[sources])
    return rerig, {key: rerig.template.skeleton.index[skeleton.names[j]] for key, j in firsts.items()}


def _weighted(part: Part, joint_count: int, head: int, shares: Sequence[tuple[list[int], Floats]]) -> Part:
    """The part with each ornament's joints holding its (vertices,) share of the weight, and no more."""
    dense = part.dense_weights(joint_count)
    for joints, share in shares:
        own = dense[:, joints]
        dense[:, joints] = 0
        dense[:, head] += own.sum(axis=1)
        own[:, 0] += 1 - own.sum(axis=1)
        dense *= 1 - share[:, None]
        dense[:, joints] = own * share[:, None]
    order = np.argsort(-dense, axis=1, kind="stable")[:, :INFLUENCES]
    weights = np.maximum(np.take_along_axis(dense, order, axis=1), 0)
    return replace(part, joints=order.astype(np.int32), weights=weights / weights.sum(axis=1, keepdims=True))


def _named_kind(*names: str) -> str:
    return next((kind for name in names for kind, said in _NAMES.items() if says(name, *said)), "")


def _growths(template: Template, surface: SkinSurface, head: int) -> list[_Growth]:
    skeleton = template.skeleton
    nape = int(skeleton.parents[head])
    near, rigged = {*skeleton.subtree(head), *skeleton.children[nape]} - {head}, []
    for joint in sorted(near):
        if joint in near and _named_kind(skeleton.names[joint]):
            near -= set(skeleton.subtree(joint))
            rigged.append(joint)
    names = [name for part in template.visible_parts for name in (part.name, *part.materials)]
    # What stands on a person's head is hair or a hat, unless a name says otherwise.
    if template.anatomy.upright and not rigged and not _named_kind(*names):
        return []
    labels = row_labels(np.round(surface.positions / (1e-5 * extent(surface.positions))).astype(np.int64))
    firsts = np.unique(labels, return_index=True)[1]
    joints = [joint for first in (head, *rigged) for joint in skeleton.subtree(first)]
    on_head, with_neck = (surface.share(own)[firsts] > 0.5 for own in (joints, [*joints, nape]))
    growths: dict[object, _Growth] = {}
    for shape in find_protrusions(surface.positions[firsts], labels[surface.triangles], on_head, with_neck):
        shape = replace(shape, shares=shape.shares[labels])
        skin, own_names = surface.areas * (shape.shares > 0.5), _names_of(template, shape)
        pulls = {joint: skin @ surface.share(skeleton.subtree(joint)) / skin.sum() for joint in rigged}
        if pulls and pulls[bone := max(pulls, key=lambda joint: pulls[joint])] > 0.05:
            asides = np.abs(np.array([shape.tip[0], skeleton.heads[bone, 0]]) - skeleton.heads[head, 0])
            if asides[0] < 0.5 * asides[1]:  # A lock of mane between the ears.
                continue
            if earlier := growths.get(bone):  # One bone may carry several horns.
                shape = replace(earlier.shape, shares=np.maximum(earlier.shape.shares, shape.shares))
            growths[bone] = _Growth(shape, _named_kind(skeleton.names[bone]), bone)
        elif kind := _named_kind(*own_names):
            growths[shape] = _Growth(shape, kind)
        elif not (template.anatomy.upright or any(says(name, *_NOT_ORNAMENTS) for name in own_names)):
            growths[shape] = _Growth(shape)
    size = extent(surface.positions[firsts][on_head]) if on_head.any() else np.inf
    return [*growths.values(), *_by_weights(template, surface, set(rigged) - growths.keys(), size)]


def _by_weights(template: Template, surface: SkinSurface, bones: set[int], size: float) -> Iterator[_Growth]:
    """The rigged ornaments that the shape did not show, such as ears that hang against the head."""
    for bone in sorted(bones):
        joints, base = template.skeleton.subtree(bone), template.skeleton.heads[bone]
        points = surface.points(joints)
        if len(points) > 2 and extent(points) > 0.2 * size:
            shape = Protrusion(surface.share(joints), base, points[norms(points - base).argmax()], 1.0)
            yield _Growth(shape, _named_kind(template.skeleton.names[bone]), bone)


def _sorted_out(
    template: Template, surface: SkinSurface, growths: list[_Growth]
) -> dict[tuple[str, Side], _Growth]:
    """Pair the growths, and tell horns from ears."""
    middle = float(template.skeleton.heads[template.anatomy.head or 0, 0])
    free = sorted(growths, key=lambda one: (not one.kind, -one.shape.length))
    result, pairs = dict[tuple[str, Side], _Growth](), []
    while free:
        one = free.pop(0)
        long, image = one.shape.length, one.shape.tip * (-1, 1, 1) + (2 * middle, 0, 0)
        twins = [two for two in free if length(two.shape.tip - image) < 0.3 * long]
        if twins := [two for two in twins if 0.6 < two.shape.length / long < 1.7]:
            free.remove(twins[0])
            pairs.append(sorted((one, twins[0]), key=lambda own: -own.shape.tip[0]))
        elif abs(one.shape.base[0] - middle) < 0.12 * long:
            result.setdefault(("crest", "centre"), one)
    named = {left.kind for left, _ in pairs}
    # Of two pairs the upper are horns. A pair on its own is told by its shape.
    pairs = sorted(
        pairs[:2], key=lambda pair: (not pair[0].kind, -pair[0].shape.base[2] - pair[0].shape.tip[2])
    )
    for left, right in pairs:
        horny = "ear" in named or len(pairs) > 1 or _is_horn_like(surface, left.shape)
        kind = left.kind or ("horn" if horny and ("horn", "left") not in result else "ear")
        if kind != "crest" and (kind, "left") not in result:
            result |= {(kind, "left"): left, (kind, "right"): right}
    return result


def _is_horn_like(surface: SkinSurface, one: Protrusion) -> bool:
    """Whether it is round, and long or slender, however it curls or forks. An ear is flat or stubby."""
    own = one.shares > 0.5
    slender = one.length**2 > _SLENDER * surface.areas[own].sum()
    return surface.flatness(own) < _FLAT and (one.size > _LONG or bool(slender))


def _names_of(template: Template, one: Protrusion) -> tuple[str, str]:
    """The names of the part and of the material that most of a protrusion has."""
    start, votes = 0, dict[tuple[str, str], float]()
    for part in template.visible_parts:
        inside = (one.shares[start + part.corners[part.triangles]] > 0.5).mean(axis=1)
        slots = part.face_materials[part.corner_faces[part.triangles[:, 0]]]
        for slot, area in enumerate(np.bincount(slots, part.triangle_areas * inside)):
            votes[part.name, part.materials[slot]] = float(area)
        start += len(part.positions)
    return max(votes, key=lambda names: votes[names])
