"""Which objects of a scene are ground, obstacles, goals, starts, paths and props."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import bpy
from bpy.types import ID, Collection, LayerCollection, Object, Scene

from ...diagnostics import GeneticError
from ...wording import suggestion
from ..discovery.attachment import ancestors
from ..discovery.characters import find_characters
from ..spawn.character_objects import is_spawned
from ..storage import species_store
from .smart_objects import OFFERS

MARK = "genetic_mark"
SHOT = "genetic_shot"
"""This custom property marks a preset's collection, and each object that the preset made."""
MARKS = ("ground", "obstacle", "goal", "start", "path", "prop", "none")
ACTIVITY = "genetic_activity"
"""On an object that is a zone: what people do there."""
STOOD = "genetic_stood"
"""On a rig: x, y and heading of where the artist had put it before it was baked."""
_PASSED_TO_CHILDREN = ("ground", "obstacle", "none")


@dataclass(frozen=True)
class Marked:
    item: Object
    mark: str
    instancers: tuple[Object, ...] = ()
    """The empties whose instanced collections show the object, the outermost first."""

    @property
    def name(self) -> str:
        return "/".join(item.name for item in (*self.instancers, self.item))

    @property
    def is_place(self) -> bool:
        return self.mark in ("goal", "start") or OFFERS in self.item

    @property
    def is_zone(self) -> bool:
        return ACTIVITY in self.item and self.mark not in ("none", "prop")


def marked(scene: Scene) -> list[Marked]:
    """List the marked objects by name. Hidden ones count, since a stand-in for a wall usually is hidden."""
    excluded = {layer.collection for layer in layers(scene.view_layers[0].layer_collection) if layer.exclude}
    return sorted(_within(scene.collection, "", (), excluded), key=lambda each: each.name)


def is_set(scene: Scene) -> bool:
    """Return whether anything is marked, so that the artist means this scene to be walked in."""
    return any(each.mark in ("ground", "obstacle", "goal", "start") or each.is_zone for each in marked(scene))


def has_character(scene: Scene) -> bool:
    """Return whether a set also holds a character. Only a stored species or a rigged mesh counts."""
    stored = species_store.species_blocks(scene.library)
    return bool(stored) or any(character.rig for character in find_characters(scene.objects))


def shown_mark(item: Object) -> str:
    """Return the mark that a panel shows: the object's own, or that of a collection that it lies in."""
    try:
        return next(filter(None, map(_own, (item, *item.users_collection))), "")
    except GeneticError:
        return "unknown"


def set_mark(items: Sequence[Object], mark: str) -> None:
    for item in items:
        if item.library:
            raise GeneticError(f"'{item.name}' is linked from a library. Mark it there, or make it local.")
        if mark == "path" and item.type != "CURVE":
            raise GeneticError(f"'{item.name}' is not a curve. Choose a curve as a path.")
    for item in items:
        item[MARK] = mark


def layers(layer: LayerCollection) -> Iterator[LayerCollection]:
    yield layer
    for child in layer.children:
        yield from layers(child)


def rendered(scene: Scene) -> Iterator[Object]:
    """Yield the objects that render, once for each collection that they are in."""

    def within(layer: LayerCollection) -> Iterator[Object]:
        if not (layer.exclude or layer.collection.hide_render):
            yield from (item for item in layer.collection.objects if not item.hide_render)
            for child in layer.children:
                yield from within(child)

    return within(scene.view_layers[0].layer_collection)


def _word(text: str) -> str:
    return re.sub(r"s?(\.\d+)?$", "", text.strip().lower(), count=1)


def _own(block: ID) -> str:
    if MARK not in block:
        return _word(block.name) if isinstance(block, Collection) and _word(block.name) in MARKS else ""
    written = block[MARK]
    if isinstance(written, str) and (not written or _word(written) in MARKS):
        return _word(written)
    word = written if isinstance(written, str) else ""
    which = f"the {MARK} '{word}'" if word else f"a {MARK} that is no word"
    raise GeneticError(
        f"'{block.name}' has {which}, which this version does not know. If a newer version marked it, "
        f"update the add-on; else mark it again. {suggestion(word, MARKS)}"
    )


def _by_collection(
    collection: Collection, mark: str, excluded: set[Collection], found: dict[Object, str]
) -> None:
    """Collect the marks that objects inherit. An unticked collection counts only if it is marked itself."""
    mark = _own(collection) or ("" if collection in excluded else mark)
    for item in collection.objects:
        if mark or collection not in excluded:
            found[item] = mark or found.get(item, "")
    for child in collection.children:
        _by_collection(child, mark, excluded, found)


def _within(
    collection: Collection, mark: str, instancers: tuple[Object, ...], excluded: set[Collection]
) -> Iterator[Marked]:
    found: dict[Object, str] = {}
    _by_collection(collection, mark, excluded, found)
    operands = {operand for item in found for operand in _boolean_operands(item)}
    for item, inherited in found.items():
        if is_spawned(item):
            continue
        above = [_own(parent) or found.get(parent, "") for parent in ancestors(item)]
        if inherited in ("goal", "start", "prop") and inherited in above:
            inherited = ""  # A part of a goal or a prop is not another one.
        parents = (_own(parent) for parent in ancestors(item))
        inherited = next((each for each in parents if each in _PASSED_TO_CHILDREN), inherited)
        one = Marked(item, _own(item) or ("" if item in operands else inherited), instancers)
        if one.mark or one.is_place or one.is_zone:
            yield one
        instanced = item.instance_type == "COLLECTION" and item.instance_collection
        if instanced and one.mark not in ("none", "prop"):
            passed = one.mark if one.mark in _PASSED_TO_CHILDREN else ""
            yield from _within(item.instance_collection, passed, (*instancers, item), set())


def _boolean_operands(item: Object) -> Iterator[Object]:
    """Yield the objects that cut this one. What cuts a doorway must not block it."""
    for modifier in item.modifiers:
        if isinstance(modifier, bpy.types.BooleanModifier):
            by_collection = modifier.operand_type == "COLLECTION" and modifier.collection
            yield from modifier.collection.all_objects if by_collection else [modifier.object]
