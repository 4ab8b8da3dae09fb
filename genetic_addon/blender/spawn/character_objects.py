"""Which objects in the file are characters, and who each one is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
from bpy.types import Collection, Object, Text

from ..discovery.characters import ancestors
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
        """Its own, until Shift-D copies it."""
        return self.rig[CHARACTER]["token"]

    @property
    def linked(self) -> bool:
        """Spawned, and following its genome. Otherwise an ordinary character, which is the artist's."""
        return bool(self.rig[CHARACTER]["linked"])

    @property
    def age(self) -> float | None:
        """The age at which it is shown, if not the individual's own: a founder as a grandmother."""
        return self.rig[CHARACTER].get("age")


def cast_as(
    rig: Object, species_block: Text, id: str, *, linked: bool = True, age: float | None = None
) -> CharacterObject:
    rig.pop(CHARACTER, None)
    rig[CHARACTER] = {
        "species": species_block,
        "id": id,
        "token": species_store.new_token(),
        "linked": linked,
    }
    if age is not None:
        rig[CHARACTER]["age"] = float(age)
    return CharacterObject(rig)


def actor_of(item: Object | None) -> CharacterObject | None:
    """The character that an object is, or hangs from."""
    line = (item, *ancestors(item)) if item else ()
    return next((CharacterObject(member) for member in line if _is_actor(member)), None)


def characters_among(items: Iterable[Object]) -> list[CharacterObject]:
    """Spawned characters, each once, in the order given."""
    return [actor for actor in dict.fromkeys(map(actor_of, items)) if actor and actor.linked]


def all_characters() -> list[CharacterObject]:
    return [
        CharacterObject(item)
        for item in bpy.data.objects
        if _is_actor(item) and item.users and not item.library
    ]


def spawned(species_block: Text, ids: Iterable[str] | None = None) -> list[CharacterObject]:
    """The spawned characters of a species, or of some of its members."""
    actors = [actor for actor in all_characters() if actor.linked and actor.species_block == species_block]
    wanted = None if ids is None else set(ids)
    return [actor for actor in actors if wanted is None or actor.id in wanted]


def nearest_of_each(
    actors: Sequence[CharacterObject], collections: Iterable[Collection]
) -> list[CharacterObject]:
    """Of someone who stands in the scene twice, only the one in these collections, if there is one."""
    members = {item for collection in collections for item in collection.objects}
    inside = {actor.id for actor in actors if actor.rig in members}
    return [actor for actor in actors if actor.rig in members or actor.id not in inside]


def is_spawned(item: Object) -> bool:
    return PART in item or (CHARACTER in item and bool(item[CHARACTER]["linked"]))


def children_of(actors: Sequence[CharacterObject]) -> dict[CharacterObject, list[Object]]:
    """In one pass: `Object.children` goes through every object in the file each time."""
    found: dict[Object, list[Object]] = {actor.rig: [] for actor in actors}
    for item in bpy.data.objects:
        if (parent := item.parent) in found:
            found[parent].append(item)
    return {actor: found[actor.rig] for actor in actors}


def copies() -> list[CharacterObject]:
    """Characters that were duplicated, and still claim to be their originals."""
    seen, found = set(), []
    # Later objects have higher numbers; in a file just opened, 'Ada' comes before 'Ada.001'.
    for actor in sorted(all_characters(), key=lambda actor: actor.rig.session_uid):
        if (claim := (actor.species_block, actor.token)) in seen:
            found.append(actor)
        seen.add(claim)
    return found


def positions_of(part: Object) -> Object | None:
    modifier = shape_modifier(part)
    return get_input(modifier, POSITIONS) if modifier else None


def rename(actor: CharacterObject, name: str, children: Iterable[Object]) -> None:
    actor.rig.name = name
    for item in children:
        if LABEL in item:
            item.data.body = "\n".join([name, *item.data.body.split("\n")[1:]])
            item.name = f"{name} label"
        elif PART in item:
            item.name = part_name(name, item[PART])


def part_name(character: str, part: str) -> str:
    return f"{character[:32]} {part}"


def remove_objects(items: Iterable[Object]) -> None:
    """With whatever data was theirs alone."""
    items = set(items)
    items |= {own for item in items if PART in item and (own := positions_of(item)) and own.users == 1}
    data = {item.data for item in items if PART not in item and item.data and item.data.users == 1}
    if items:
        bpy.data.batch_remove([*items, *data])


def remove_characters(actors: Sequence[CharacterObject]) -> None:
    """Props that the artist has parented to them stay."""
    children = [item for items in children_of(actors).values() for item in items]
    remove_objects([*(actor.rig for actor in actors), *(i for i in children if PART in i or LABEL in i)])


def _is_actor(item: Object) -> bool:
    return CHARACTER in item and species_store.is_holder(item[CHARACTER].get("species"))
