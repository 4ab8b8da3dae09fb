"""Guesses what a part is from where it sits on a person, when no name tells."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Floats
from ..develop.skin_binding import is_ball, solids
from ..mesh.parts import Part
from ..template import Template
from .roles import CLOTHES, SKIN, body_section, material_role, part_role, without_section


def with_guessed_roles(template: Template) -> Template:
    """Add a guessed role to parts' hints. It takes a whole body, or a robot's pieces would be clothes."""
    template = _with_misnamed_skin(_with_sections(template))
    anatomy, skeleton, body = template.anatomy, template.skeleton, template.body
    feet = [joint for leg in anatomy.limbs_of("leg") if leg.end for joint in skeleton.subtree(leg.end)]
    head = template.head_joints
    if not (anatomy.upright and _share(body, head) and _share(body, feet)):
        return template

    def guess(part: Part) -> str:
        extent = np.ptp(part.positions, axis=0) / template.size
        if _share(part, head) > 0.3:
            cards = all(template.materials[name].cutout for name in part.materials)
            if extent.max() < 0.1 and not cards:
                return "eyes" if all(is_ball(part.positions[solid]) for solid in solids(part)) else ""
            return ("brows" if extent[2] < 0.02 else "hair" if extent[2] > 0.05 else "") if cards else ""
        if _share(part, feet) > 0.5:
            return "shoes"
        on_torso = not part.rigid and _share(part, list(anatomy.spine)) > 0.1
        return "outfit" if on_torso and extent[2] > 0.4 else ""

    unknown = [p for p in template.parts.values() if not (p is body or p.is_section or part_role(p))]
    guessed = {part.name: replace(part, hints=(*part.hints, guess(part))) for part in unknown}
    return replace(template, parts={**template.parts, **guessed})


def _with_misnamed_skin(template: Template) -> Template:
    """Mark the only part that has a head and hands as skin. Tools name it after the whole character."""
    skeleton, arms = template.skeleton, template.anatomy.limbs_of("arm")
    hands = [joint for arm in arms if arm.end for joint in skeleton.subtree(arm.end)]
    people = [
        p for p in template.visible_parts if _share(p, template.head_joints) > 0.05 and _share(p, hands)
    ]
    if len(people) != 1 or len((part := people[0]).materials) != 1:
        return template
    if not CLOTHES & {part_role(part), material_role(part.materials[0])}:
        return template
    if not _has_the_nose(template, part):  # A hooded suit with gloves has a head and hands too.
        return template
    skin = replace(part, is_section=True, hints=(SKIN,))
    return replace(template, parts={**template.parts, part.name: skin})


def _has_the_nose(template: Template, part: Part) -> bool:
    """Return whether no part without a role lies before this one, in the middle of its face."""

    def on_head(one: Part) -> Floats:
        return one.positions[np.isin(one.joints[:, 0], template.head_joints)]

    low, high = on_head(part).min(axis=0), on_head(part).max(axis=0)

    def front(one: Part) -> float:
        x, y, z = ((on_head(one) - low) / np.maximum(high - low, 1e-9)).T
        return float(y[(np.abs(x - 0.5) < 0.1) & (z > 0.25) & (z < 0.5)].min(initial=np.inf))

    others = [one for one in template.visible_parts if one is not part and not part_role(one)]
    return front(part) < min([0.5, *map(front, others)])


def _with_sections(template: Template) -> Template:
    """Mark `Suit_Head`, `Suit_Body` and `Suit_Legs` as sections of the body, unless one lies beneath."""
    sets: dict[tuple[str, ...], list[Part]] = {}
    for part in template.parts.values():
        if body_section(part.name):
            sets.setdefault(without_section(part.name), []).append(part)
    whole = [own for own in sets.values() if {body_section(p.name) for p in own} >= {"head", "torso", "leg"}]
    if len(whole) != 1:
        return template
    height = np.ptp(np.concatenate([part.positions[:, 2] for part in whole[0]]))
    others = [part for part in template.parts.values() if part not in whole[0]]
    if any(not (p.rigid or part_role(p)) and np.ptp(p.positions[:, 2]) > 0.7 * height for p in others):
        return template
    sections = {part.name: replace(part, is_section=True) for part in whole[0]}
    return replace(template, parts={**template.parts, **sections})


def _share(part: Part, joints: list[int]) -> float:
    """Return the share of a part's vertices whose heaviest weight is on one of these joints."""
    return float(np.isin(part.joints[:, 0], joints).mean())
