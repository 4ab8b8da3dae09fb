"""Sorts meshes that have no armature into characters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from bpy.types import Object

from ...body.rig.jointed import Hinge
from ...body.wardrobe.roles import body_section
from ...math3d.arrays import Floats
from ...math3d.boxes import box_around, gap, lies_within, longest_side
from .attachment import ancestors, rest_bounds, rest_matrix

_PLAIN_SHAPE = 8
"""A lone mesh with no keys and no more vertices than a box is scenery."""
_FEWEST_PIECES = 3
_LOOSE_JOINT = 0.25
"""Two pieces of one character may be this share of the larger one's size apart."""


def unrigged_groups(meshes: Sequence[Object]) -> list[list[Object]]:
    """Group each elaborate mesh with the pieces jointed to it and the meshes that hang or lie on it.

    The meshes are given most elaborate first.
    """
    boxes = {mesh: rest_bounds([mesh]) for mesh in meshes}
    groups, left = [], list(meshes)
    while left:
        body, *others = left
        pieces = _jointed_to(body, others, boxes)
        count = len(body.data.vertices)
        if len(pieces) == 1 and count <= _PLAIN_SHAPE and not (body.modifiers or body.data.shape_keys):
            left = others
            continue
        whole = box_around(np.concatenate([boxes[piece] for piece in pieces]))
        on_it = {o for o in others if not pieces.isdisjoint(ancestors(o)) or lies_within(boxes[o], whole)}
        worn = [o for o in others if o in pieces or (o in on_it and len(o.data.vertices) != count)]
        groups.append([body, *worn])
        left = [other for other in others if other not in worn]
    return groups


def _jointed_to(body: Object, others: Sequence[Object], boxes: Mapping[Object, Floats]) -> set[Object]:
    """Return the body, and the chain of touching pieces that share its hierarchy or are named as limbs."""
    top, named = [body, *ancestors(body)][-1], body_section(body.name)
    kin = [o for o in others if [o, *ancestors(o)][-1] == top or (named and body_section(o.name))]
    kin = [other for other in kin if not _is_floor(boxes[other], boxes[body])]
    if all(_is_floor(boxes[body], boxes[other]) for other in kin):
        return {body}
    pieces = [body]
    for piece in pieces:
        near = [other for other in kin if _touch(boxes[piece], boxes[other])]
        pieces += near
        kin = [other for other in kin if other not in near]
    # Relatives who stand in a row under one empty touch too, but each is about as tall as the row.
    height = np.ptp([boxes[piece][:, 2] for piece in pieces])
    alike = [piece for piece in pieces if len(piece.data.vertices) == len(body.data.vertices)]
    in_a_row = sum(np.ptp(boxes[piece][:, 2]) > 0.7 * height for piece in alike) > 1
    return {body} if in_a_row or len(pieces) < _FEWEST_PIECES else set(pieces)


def _touch(one: Floats, other: Floats) -> bool:
    return gap(one, other) < _LOOSE_JOINT * max(longest_side(one), longest_side(other))


def _is_floor(box: Floats, body: Floats) -> bool:
    width, depth, height = box[1] - box[0]
    return bool(min(width, depth) > max(2 * longest_side(body), 5 * height))


def hinges(objects: Mapping[str, Object]) -> dict[str, Hinge]:
    """Return how each of a character's named objects hangs from the others."""
    names = {item: name for name, item in objects.items()}
    # An empty that holds just one piece is that piece's joint, as in a character built for stop motion.
    held: dict[Object, list[Object]] = {}
    for item in names:
        if item.parent and item.parent not in names:
            held.setdefault(item.parent, []).append(item)
    joints = {own[0]: empty for empty, own in held.items() if len(own) == 1 and empty.parent}
    names |= {empty: names[item] for item, empty in joints.items()}
    return {
        name: Hinge(
            parent=next((names[above] for above in ancestors(joints.get(item, item)) if above in names), ""),
            origins=np.array([rest_matrix(each)[:3, 3] for each in (joints.get(item, item), item)]),
        )
        for name, item in objects.items()
    }
