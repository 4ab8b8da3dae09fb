"""Builds a rig for a character of rigid pieces that has no armature, with one bone for each piece."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.boxes import box_around, gap, longest_side
from ..mesh.parts import Part
from ..wardrobe.roles import body_section
from .skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Hinge:
    """What the object hierarchy says of one piece."""

    parent: str
    """The piece that it hangs from; empty for none."""
    origins: Floats
    """(n, 3): the points that it may have been meant to turn about, likeliest first."""


def jointed_skeleton(parts: Sequence[Part], hinges: Mapping[str, Hinge]) -> Skeleton:
    """Return a bone for each piece, of its name. In a flat hierarchy, its parent is a piece it touches."""
    boxes = {part.name: box_around(part.positions) for part in parts}
    parents = _parents(boxes, hinges)
    names = tuple(parents)
    whole = box_around(np.concatenate(list(boxes.values())))
    pivots = {name: _pivot(boxes[name], boxes[parents[name]], hinges[name].origins) for name in names[1:]}
    pivots = _symmetric(pivots, boxes, boxes[names[0]].mean(axis=0))
    trunk = boxes[names[0]]
    heads = [np.append(trunk.mean(axis=0)[:2], trunk[0, 2]), *pivots.values()]
    tails = [np.append(heads[0][:2], trunk[1, 2]), *(_tip(boxes[n], at, whole) for n, at in pivots.items())]
    return Skeleton(
        names=names,
        parents=np.array([names.index(parent) if parent else -1 for parent in parents.values()]),
        heads=np.array(heads),
        tails=np.array(tails),
        rotations=np.array([_axes(tail - head) for head, tail in zip(heads, tails, strict=True)]),
        deforms=np.ones(len(names), bool),
    )


def _parents(boxes: Mapping[str, Floats], hinges: Mapping[str, Hinge]) -> dict[str, str]:
    """Return each piece's parent, parents first. The trunk comes first, and has none."""
    given = {name: hinges[name].parent if hinges[name].parent in boxes else "" for name in boxes}
    middle = box_around(np.concatenate(list(boxes.values()))).mean(axis=0)

    def distance(name: str, point: Floats) -> float:
        return float(np.linalg.norm(boxes[name].mean(axis=0) - point))

    def cost(name: str, parent: str) -> tuple[bool, float]:
        own, theirs = body_section(name), body_section(parent)
        sideways = [boxes[each].mean(axis=0)[:2] - middle[:2] for each in (name, parent)]
        across = sideways[0] @ sideways[1] < -0.25 * sideways[0] @ sideways[0]
        unlike = bool(own and theirs not in (own, "hips", "torso"))
        apart = gap(boxes[name], boxes[parent]) + 0.1 * distance(name, boxes[parent].mean(axis=0))
        return across or unlike, apart

    tops = [name for name in boxes if not given[name]]
    rank = {"hips": 0, "torso": 1, "": 2}
    trunk = min(tops, key=lambda name: (rank.get(body_section(name), 3), distance(name, middle)))
    parents = {trunk: ""}
    while len(parents) < len(boxes):
        waiting = [name for name in boxes if name not in parents]
        if ready := {name: given[name] for name in waiting if given[name] in parents}:
            parents |= ready
        else:
            _, name, parent = min((cost(n, p), n, p) for n in waiting if not given[n] for p in parents)
            parents[name] = parent
    return parents


def _pivot(box: Floats, parent: Floats, origins: Floats) -> Floats:
    """Return an origin that was put at a joint, or else the end of the piece nearest to its parent."""
    centre, size = box.mean(axis=0), longest_side(box)
    for origin in origins:
        point = np.array([origin, origin])
        at_a_joint = max(gap(point, box), gap(point, parent)) < size / 4
        if at_a_joint and np.linalg.norm(origin - centre) > size / 7:
            return origin
    sides, towards = box[1] - box[0], parent.mean(axis=0) - centre
    if sides[2] < size / 1.3 and parent[0, 2] > centre[2]:  # A foot is long, but its joint is on top.
        return np.append(np.clip(centre + towards, *box)[:2], box[1, 2])
    axis = int(sides.argmax() if size > 1.3 * np.median(sides) else np.abs(towards).argmax())
    centre[axis] = box[int(towards[axis] > 0), axis]
    return centre


def _symmetric(
    pivots: Mapping[str, Floats], boxes: Mapping[str, Floats], middle: Floats
) -> dict[str, Floats]:
    """Mirror the pivots of pieces that mirror each other, since limbs are found by their symmetry."""
    result = dict(pivots)
    width, depth, _ = np.ptp([boxes[name].mean(axis=0) for name in pivots], axis=0)
    # A character is symmetric across X unless all its pieces line up along Y.
    flip = (-1, 1, 1) if width > 0.2 * depth else (1, -1, 1)
    for one, other in permutations(pivots, 2):
        opposite = box_around(middle + (boxes[other] - middle) * flip)
        if np.abs(opposite - boxes[one]).max() < 0.02 * longest_side(opposite):
            result[one] = (pivots[one] + middle + (pivots[other] - middle) * flip) / 2
    return result


def _tip(box: Floats, pivot: Floats, whole: Floats) -> Floats:
    """Return where the line from the pivot through the middle of a piece leaves its box."""
    centre, height = box.mean(axis=0), box[1, 2] - box[0, 2]
    if box[0, 2] - whole[0, 2] < 0.05 * height and height > 0.7 * longest_side(box) and pivot[2] > centre[2]:
        return np.append(pivot[:2], box[0, 2])  # A leg and its foot in one piece end at the heel.
    along = centre - pivot
    reach = np.abs(along) / np.maximum((box[1] - box[0]) / 2, 1e-6 * longest_side(box))
    return centre + along / max(float(reach.max()), 1e-9)


def _axes(along: Floats) -> Floats:
    """Return a bone's (3, 3) axes as columns, with Y along it."""
    size = np.linalg.norm(along)
    y = along / size if size else np.array([0.0, 0.0, 1.0])
    x = np.cross(y, (0, -1, 0) if abs(y[1]) < 0.9 else (0, 0, 1))
    x /= np.linalg.norm(x)
    return np.stack([x, y, np.cross(x, y)], axis=1)
