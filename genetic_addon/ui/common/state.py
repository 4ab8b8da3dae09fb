"""What the panels are looking at, and properties that live in the stored species instead of the scene."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Text

from ...blender.spawn import character_objects
from ...blender.spawn.character_objects import CharacterObject
from ...blender.storage import species_store, templates
from ...diagnostics import GeneticError
from ...jobs.progress import Progress
from ...scene.state import SpeciesState, peek, state_of

SEPARATOR = ";"
"""Between the names in a field. Commas are too common in names."""
SHARE: dict[str, Any] = {"min": 0.0, "max": 1.0, "subtype": "FACTOR"}
"""The options of a property from 0 to 1."""


@dataclass
class Passing:
    """What belongs to this moment, and to no file."""

    progress: Progress | None = None
    problem: tuple[str, str] = ("", "")
    """The panel whose field refused a value, and why."""
    after_edit: Callable[[], None] | None = None


passing = Passing()


def species_block_in(context: Context) -> Text | None:
    chosen = context.scene.genetic.species
    return chosen if species_store.is_holder(chosen) else next(iter(species_store.species_blocks()), None)


def active_character(context: Context) -> CharacterObject | None:
    actor = character_objects.actor_of(context.view_layer.objects.active)
    return actor if actor and actor.linked else None


def selected(context: Context) -> list[bpy.types.Object]:
    """The active object first. A script's context may have no `selected_objects`."""
    objects = context.view_layer.objects
    return sorted(objects.selected, key=lambda item: item != objects.active)


def selected_characters(context: Context, species_block: Text | None = None) -> list[CharacterObject]:
    return [
        actor
        for actor in character_objects.characters_among(selected(context))
        if species_block in (None, actor.species_block)
    ]


def template_bones(self: Any, context: Context, text: str) -> list[str]:
    """For a field's `search`."""
    return templates.bone_names(species_block_in(context))


def active_row(rows: Any, index: int) -> Any:
    return rows[index] if 0 <= index < len(rows) else None


def names_in(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(SEPARATOR) if name.strip())


def as_text(names: Iterable[str]) -> str:
    return f"{SEPARATOR} ".join(names)


def completions(text: str, names: Iterable[str]) -> list[str]:
    """For a field of several names: what has been typed, with each way of ending it."""
    done, separator, _ = text.rpartition(SEPARATOR)
    return [f"{done}{separator} {name}".lstrip() for name in names if name not in names_in(done)]


def title(name: str) -> str:
    words = name.replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def stored(
    kind: Callable[..., Any],
    panel: str,
    read: Callable[[Any, SpeciesState], Any],
    write: Callable[[Any, Text, Any], None],
    source: Callable[[Context], Text | None] = species_block_in,
    **options: Any,
) -> Any:
    """A property that reads from a species and writes to it. `read` and `write` first get its owner.

    A setter cannot report, so what `write` refuses is shown in the panel of this name. Do not
    postpone annotations in a module that uses this: a lambda in one would lose the module's globals.
    """
    empty = {bpy.props.StringProperty: "", bpy.props.FloatVectorProperty: (0.0,) * options.get("size", 3)}

    def get(self: Any) -> Any:
        species_block = source(bpy.context)
        try:
            # A script has no drawing to wait for, and no timer to decode for it.
            state = species_block and (state_of(species_block) if bpy.app.background else peek(species_block))
            value = read(self, state) if state else None
        except GeneticError:
            value = None
        return empty.get(kind, 0) if value is None else value

    def put(self: Any, value: Any) -> None:
        passing.problem = ("", "")
        try:
            if species_block := source(bpy.context):
                write(self, species_block, tidy(value))
        except GeneticError as error:
            passing.problem = (panel, str(error))
        if passing.after_edit:
            passing.after_edit()

    return kind(get=get, set=put, options=set(), **options)


def tidy(value: Any) -> Any:
    """Blender's floats have 32 bits, so its 0.1 would be stored as 0.10000000149."""
    if isinstance(value, float):
        return round(value, 6)
    return value if isinstance(value, str | int) else tuple(map(tidy, value))
