"""Tells which objects in the file are characters, and which individual each one shows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
from bpy.types import Collection, Object, Text

from ..discovery.attachment import ancestors
from ..storage import species_store
from .shape_nodes import POSITIONS, get_input, shape_modifier

CHARACTER = "genetic_character"
PART = "genetic_part"
LABEL = "genetic_label"


@dataclass(frozen=True)
class CharacterObject:
    """An object that stands for an individual. One individual may have several."""

    rig: Object

    @property
    def species_block(self) -> Text:
        return self.rig[CHARACTER]["species"]

    @property
    def id(self) -> str:
        return self.rig[CHARACTER]["id"]

    @property
    def token(self) -> str:
        """A token that only this object has, until Shift-D copies it."""
        return self.rig[CHARACTER]["token"]

    @property
    def linked(self) -> bool:
        """Whether it was spawned and follows its genome. If not, it is the artist's own character."""
        return bool(self.rig[CHARACTER]["linked"])

    @property
    def age(self) -> float | None:
        """The age at which it is shown if that is not its own, as for a founder shown as a grandmother."""
        return self.rig[CHARACTER].get("age")


def assign_individual(
    rig: Object, species_block: Text, id: str, *, linked: bool = True, age: float | None = None
) -> CharacterObject:
    """Mark a rig as showing the individual with this id."""
    rig.pop(CHARACTER, None)
    token = species_store.new_token()
    rig[CHARACTER] = {"species": species_block, "id": id, "token": token, "linked": linked}
    if age is not None:
        rig[CHARACTER]["age"] = float(age)
    return CharacterObject(rig)


def owning_character(item: Object | None) -> CharacterObject | None:
    """Return the character that an object is, or is parented to."""
    line = (item, *ancestors(item)) if item else ()
    return next((CharacterObject(member) for member in line if _is_character(member)), None)


def characters_among(items: Iterable[Object]) -> list[CharacterObject]:
    """Return the spawned characters that the objects belong to, each once, in the order given."""
    return [
        character
        for character in dict.fromkeys(map(owning_character, items))
        if character and character.linked
    ]


def all_characters() -> list[CharacterObject]:
    local = (item for item in bpy.data.objects if _is_character(item) and item.users and not item.library)
    return [CharacterObject(item) for item in local]


def spawned(species_block: Text, ids: Iterable[str] | None = None) -> list[CharacterObject]:
    """Return the spawned characters of a species, or only those with these ids."""
    found = [one for one in all_characters() if one.linked and one.species_block == species_block]
    wanted = None if ids is None else set(ids)
    return [one for one in found if wanted is None or one.id in wanted]


def nearest_of_each(
    characters: Sequence[CharacterObject], collections: Iterable[Collection]
) -> list[CharacterObject]:
    """Where an individual stands in the scene twice, keep only the one in these collections, if any."""
    members = {item for collection in collections for item in collection.objects}
    inside = {character.id for character in characters if character.rig in members}
    return [character for character in characters if character.rig in members or character.id not in inside]


def is_spawned(item: Object) -> bool:
    return PART in item or (CHARACTER in item and bool(item[CHARACTER]["linked"]))


def children_of(characters: Sequence[CharacterObject]) -> dict[CharacterObject, list[Object]]:
    """Return each character's children in one pass. `Object.children` scans the whole file each time."""
    found: dict[Object, list[Object]] = {character.rig: [] for character in characters}
    for item in bpy.data.objects:
        if (parent := item.parent) in found:
            found[parent].append(item)
    return {character: found[character.rig] for character in characters}


def duplicates() -> list[CharacterObject]:
    """Return the characters that were duplicated and still have their originals' tokens."""
    seen, found = set(), []
    # Later objects have higher numbers; in a file just opened, 'Ada' comes before 'Ada.001'.
    for character in sorted(all_characters(), key=lambda character: character.rig.session_uid):
        if (claim := (character.species_block, character.token)) in seen:
            found.append(character)
        seen.add(claim)
    return found


def positions_of(part: Object) -> Object | None:
    """Return the object that holds a part's own vertex positions."""
    modifier = shape_modifier(part)
    return get_input(modifier, POSITIONS) if modifier else None


def rename(character: CharacterObject, name: str, children: Iterable[Object]) -> None:
    character.rig.name = name
    for item in children:
        if LABEL in item:
            item.data.body = "\n".join([name, *item.data.body.split("\n")[1:]])
            item.name = f"{name} label"
        elif PART in item:
            item.name = part_name(name, item[PART])


def part_name(character: str, part: str) -> str:
    return f"{character[:32]} {part}"


def remove_objects(items: Iterable[Object]) -> None:
    """Delete the objects, and the data that only they used."""
    items = set(items)
    items |= {own for item in items if PART in item and (own := positions_of(item)) and own.users == 1}
    data = {item.data for item in items if PART not in item and item.data and item.data.users == 1}
    if items:
        bpy.data.batch_remove([*items, *data])


def remove_characters(characters: Sequence[CharacterObject]) -> None:
    """Delete the characters with their parts and labels. Props that the artist parented to them stay."""
    children = [item for items in children_of(characters).values() for item in items]
    remove_objects([*(one.rig for one in characters), *(i for i in children if PART in i or LABEL in i)])


def _is_character(item: Object) -> bool:
    return CHARACTER in item and species_store.is_species_block(item[CHARACTER].get("species"))
