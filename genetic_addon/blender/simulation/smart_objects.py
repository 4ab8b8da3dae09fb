"""Storing the actions that objects offer on those objects, and the institution with its scene."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence

import bpy
from bpy.types import Object, Scene, Text
from mathutils import Vector

from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.simulation.smart_objects import offers_text, read_offers
from ...life.village.institution import Offer
from ...wording import suggestion

OFFERS = "genetic_offers"
INSTITUTION = "genetic_institution"


def offers_of(thing: Object) -> tuple[Offer, ...]:
    return read_offers(str(thing.get(OFFERS, "")), thing.name)


def set_offers(thing: Object, offers: Sequence[Offer]) -> None:
    _check_local(thing)
    if offers:
        text = offers_text(offers)
        read_offers(text, thing.name)
        thing[OFFERS] = text
    elif OFFERS in thing:
        del thing[OFFERS]


def add_stand(thing: Object, location: Vector) -> Object:
    """Add a stand: a child empty whose -Y points at the object."""
    _check_local(thing)
    toward = thing.matrix_world.translation - location
    stand = bpy.data.objects.new(f"Stand at {thing.name}", None)
    stand.empty_display_type, stand.empty_display_size = "ARROWS", 0.3
    for collection in thing.users_collection:
        collection.objects.link(stand)
    stand.parent, stand.matrix_parent_inverse = thing, thing.matrix_world.inverted_safe()
    stand.location, stand.rotation_euler.z = location, math.atan2(toward.x, -toward.y)
    return stand


def annotate(scene: Scene, annotations: Mapping[str, Sequence[Offer]]) -> int:
    """Add offers to objects, and return how many got some. A name covers its copies, such as Well.001."""
    changes, used = {}, set()
    for thing in scene.objects:
        names = [name for name in dict.fromkeys((_stem(thing.name), thing.name)) if name in annotations]
        if names:
            _check_local(thing)
            offers = (*offers_of(thing), *(offer for name in names for offer in annotations[name]))
            changes[thing] = list({offer.action: offer for offer in offers}.values())
            used.update(names)
    for thing, merged in changes.items():
        set_offers(thing, merged)
    stems = sorted({_stem(thing.name) for thing in scene.objects})
    missing = (name for name in annotations if name not in used)
    report(Diagnostic("left out", n, f"No object has this name. {suggestion(n, stems)}") for n in missing)
    return len(changes)


def institution_of(scene: Scene) -> Text | None:
    stored = scene.get(INSTITUTION)
    text: object = bpy.data.texts.get(stored) if isinstance(stored, str) else stored
    return text if isinstance(text, Text) else None


def store_institution(scene: Scene, name: str, content: str) -> Text:
    """Store the institution as a new text, so that one which the artist has edited is not lost."""
    text = next((text for text in bpy.data.texts if text.as_string() == content), None)
    if text is None:
        text = bpy.data.texts.new(name)
        text.from_string(content)
    scene[INSTITUTION] = text
    return text


def _stem(name: str) -> str:
    return re.sub(r"\.[0-9]{3,}$", "", name)


def _check_local(thing: Object) -> None:
    if thing.library:
        raise GeneticError(f"'{thing.name}' is linked from a library. Annotate it there, or make it local.")
