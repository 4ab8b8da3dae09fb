"""Puts the added items on every body of a template, and takes them off again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...bodies.joining import joined_template
from ...mapping.wardrobe import prop_slot
from ...mesh.parts import ADDED, UNDER, Key, Mask, Part
from ...mesh.surface import Nearest, Rays
from ...template import Template
from ..roles import part_role
from .items import GARMENTS, Item
from .room import hidden_under, pressed_under
from .transfer import Wearer, moved, with_keys

_Value = TypeVar("_Value")


def with_items(template: Template, items: Sequence[Item], nearest: Nearest, rays: Rays) -> Template:
    """Return a template that has no items yet with a fitted copy of each on each body."""
    if not items:
        return template
    wearers = {body.name: Wearer(body, nearest, rays) for body in template.each_body}
    bodies = []
    for number, wearer in enumerate(wearers.values()):
        copies = []
        for item in items:
            own = wearers.get(item.body) or next(iter(wearers.values()))
            part = _as_made(item, own.template)
            if wearer is not own:
                part = replace(part, positions=moved(part, item.kind, own, wearer).astype(np.float32))
            name = f"{part.name} on {wearer.template.name}" if number else part.name
            part = replace(part, name=name, replaces=_replaced(part, item, wearer))
            copies.append(with_keys(part, item.kind, wearer))
        bodies.append(_wearing(wearer, items, copies))
    return joined_template(bodies) if template.bodies else bodies[0]


def without_items(template: Template) -> Template:
    if not any(part.is_added for part in template.parts.values()):
        return template
    if template.bodies:
        return joined_template([without_items(body) for body in template.each_body])
    parts = {
        name: replace(part, keys=_own(part.keys), masks=_own(part.masks))
        for name, part in template.parts.items()
        if not part.is_added
    }
    materials = {name: one for name, one in template.materials.items() if ADDED not in name}
    return replace(template, parts=parts, materials=materials, joint_keys=_own(template.joint_keys))


def _own(named: Mapping[str, _Value]) -> dict[str, _Value]:
    return {name: value for name, value in named.items() if not name.startswith(UNDER)}


def _as_made(item: Item, body: Template) -> Part:
    """Return the item's part on the skeleton of the body that it was made on, as that is now."""
    part, skeleton = item.part, body.skeleton
    joints = np.array([skeleton.index.get(name, 0) for name in item.bones], np.int32)
    known = np.array([name in skeleton.index for name in item.bones])[:, None]
    shifts = np.einsum(
        "nk,nka->na", part.weights, (known * (skeleton.heads[joints] - item.heads))[part.joints]
    )
    return replace(
        part,
        positions=(part.positions + shifts).astype(np.float32),
        joints=joints[part.joints],
        visible=False,
        hints=(item.kind,),
        owner=ADDED,
        bind_keys={},
        label=part.name.removesuffix(ADDED),
        original=part.name,
    )


def _replaced(part: Part, item: Item, wearer: Wearer) -> frozenset[str]:
    """Return the body's own parts that are taken off for an item. Clothes with no body under them stay."""
    template = wearer.template
    others = [one for one in template.parts.values() if one not in wearer.parts]
    if item.kind == "prop":
        hand = template.skeleton.subtree(int(part.joints[0, 0]))
        is_hand = any(limb.end == hand[0] for limb in template.anatomy.limbs)
        return frozenset(
            o.name for o in others if is_hand and prop_slot(o, template) and o.joints[0, 0] in hand
        )
    roles = GARMENTS if item.kind == "outfit" else {item.kind}
    return frozenset(one.name for one in others if part_role(one) in roles)


def _wearing(wearer: Wearer, items: Sequence[Item], copies: Sequence[Part]) -> Template:
    """Return the body with the copies, and with the keys and masks that make room for each."""
    body = wearer.template
    materials = {**body.materials, **{name: one for item in items for name, one in item.materials.items()}}
    parts, joint_keys = {**body.parts, **{copy.name: copy for copy in copies}}, dict(body.joint_keys)
    dressed = Wearer(replace(body, parts=dict(parts), materials=materials), wearer.nearest, wearer.rays)
    nothing = Key(*Key.sparse(np.zeros((0, 3))), generated=True)
    for item, copy in zip(items, copies, strict=True):
        label = f"{UNDER}{copy.original}"
        if item.kind == "outfit":
            for name in (part.name for part in wearer.parts):
                mask = Mask(hidden_under(copy, body.parts[name], wearer), enabled=False)
                if mask.hidden.any() or name == wearer.parts[0].name:
                    parts[name] = replace(parts[name], masks={**parts[name].masks, label: mask})
        elif item.kind == "hat" or (item.kind == "hair" and not copy.replaces):
            gone = copy.replaces | {one.name for one in copies if one.hints == copy.hints}
            keys = pressed_under(copy, dressed, gone, deep=item.kind == "hair")
            # Every part has the key, or those that follow the skin would follow it under the hat.
            for name, part in parts.items() if keys else ():
                parts[name] = replace(part, keys={**part.keys, label: keys.get(name, nothing)})
            joint_keys |= {label: np.zeros((2 * len(body.skeleton), 3), np.float32)} if keys else {}
    used = np.concatenate([copy.joints[copy.weights > 0] for copy in copies])
    skeleton = replace(
        body.skeleton, deforms=body.skeleton.deforms | np.isin(range(len(body.skeleton)), used)
    )
    return replace(body, skeleton=skeleton, parts=parts, materials=materials, joint_keys=joint_keys)
