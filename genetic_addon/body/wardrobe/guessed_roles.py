"""What a part is when no name tells, judged by where it sits on a person."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..develop.skin_binding import is_ball, solids
from ..mesh.parts import Part
from ..template import Template
from .roles import body_section, part_role, without_section


def with_guessed_roles(template: Template) -> Template:
    """Only around a body that is whole, or the pieces of a robot would be taken for its clothes."""
    template = _with_sections(template)
    anatomy, skeleton, body = template.anatomy, template.skeleton, template.body
    feet = [joint for leg in anatomy.limbs_of("leg") if leg.end for joint in skeleton.subtree(leg.end)]
    head = skeleton.subtree(anatomy.head) if anatomy.head else []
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
        return (
            "outfit" if not part.rigid and _share(part, list(anatomy.spine)) > 0.1 and extent[2] > 0.4 else ""
        )

    parts = {
        name: part
        if part is body or part.is_section or part_role(part)
        else replace(part, hints=(*part.hints, guess(part)))
        for name, part in template.parts.items()
    }
    return replace(template, parts=parts)


def _with_sections(template: Template) -> Template:
    """`Suit_Head`, `Suit_Body` and `Suit_Legs` are a man in a suit, unless there is a body beneath them."""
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
    """Of a part's vertices, those that these joints move most."""
    return float(np.isin(part.joints[:, 0], joints).mean())
