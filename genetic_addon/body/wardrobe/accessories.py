"""Finds the hats, glasses, capes and props that a body can go without."""

from __future__ import annotations

from ...genetics.genes import Option
from ..mapping.wardrobe import PROP_AGES, prop_slot
from ..mesh.parts import Part
from ..mesh.surface import Rays
from ..template import Template
from ..words import identifier, stems, vocabulary, words
from .choices import Choice, PartSet
from .enclosure import Enclosure
from .roles import part_role

_CAPES = vocabulary("cape cloak")
"""Any other coat may be all that covers the chest."""
_WITHOUT = 1.5
"""How much likelier it is to go without an accessory than to wear one."""


def accessory_place(template: Template, part: Part) -> str:
    """Return where an accessory is worn, or "" if the part is none."""
    if (role := part_role(part)) == "coat":
        return role if stems(part.title) & _CAPES else ""
    return role if role in ("hat", "glasses") else "" if role else prop_slot(part, template)


def optional_accessories(template: Template, rays: Rays) -> list[Choice]:
    """Return a choice between each accessory and none. One with nothing under it stays, as a visor may."""
    places: dict[str, list[Part]] = {}
    for part in template.visible_parts:
        places.setdefault(accessory_place(template, part), []).append(part)
    body, enclosure, choices = places.pop("", []), Enclosure(template, rays), []
    for place, parts in places.items():
        is_prop = bool(prop_slot(parts[0], template))
        if is_prop or place == "glasses" or not _is_needed(enclosure, body, parts):
            none = PartSet(Option("none", _WITHOUT * (len(parts) if is_prop else 1)))
            option = Option(identifier(words(parts[0].title)), ages=PROP_AGES if is_prop else None)
            own = PartSet(option, tuple(part.name for part in parts))
            choices.append(Choice(place, (own, none)))
    return choices


def _is_needed(enclosure: Enclosure, body: list[Part], parts: list[Part]) -> bool:
    """Return whether the body has a hole under the parts. Near an open hem they stop a few rays too."""
    behind = enclosure.enclosed([*body, *parts]) & enclosure.stopped(parts)
    return bool((behind & ~enclosure.stopped(body)).sum() > 0.03 * behind.sum())
