"""Finds what the panels are looking at, and makes properties that live in the stored species."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Text

from ...blender.spawn import character_objects
from ...blender.spawn.character_objects import CharacterObject
from ...blender.storage import species_store, templates
from ...diagnostics import GeneticError
from ...genetics.breeding.groups import group_names
from ...jobs.progress import Progress
from ...scene.state import SpeciesState, peek, state_of

SEPARATOR = ";"
"""This stands between the names in a field. Commas are too common in names."""
SHARE: dict[str, Any] = {"min": 0.0, "max": 1.0, "subtype": "FACTOR"}
"""The options of a property from 0 to 1."""


@dataclass
class TransientState:
    """What the panels show for the moment, which is saved in no file."""

    progress: Progress | None = None
    problem: tuple[str, str] = ("", "")
    """The topic of the panel whose field refused a value, and the reason."""
    after_edit: Callable[[], None] | None = None


transient = TransientState()


@contextlib.contextmanager
def errors_shown_in(topic: str) -> Iterator[None]:
    """Show a GeneticError in the panel with this topic, for code that has no operator to report it."""
    try:
        yield
    except GeneticError as error:
        transient.problem = (topic, str(error))


def species_block_in(context: Context) -> Text | None:
    """Return the species that the panels work on: the chosen one, or else the file's first."""
    if species_store.is_species_block(chosen := context.scene.genetic.species):
        return chosen
    return next(iter(species_store.species_blocks()), None)


def state_in(context: Context) -> SpeciesState:
    return state_of(species_block_in(context))


def peek_in(context: Context) -> SpeciesState | None:
    """Return the chosen species' state if it is already decoded. This is safe while a panel draws."""
    return peek(species_block) if (species_block := species_block_in(context)) else None


def active_character(context: Context) -> CharacterObject | None:
    character = character_objects.owning_character(context.view_layer.objects.active)
    return character if character and character.linked else None


def required_character(context: Context) -> CharacterObject:
    """Return the active character, in code whose poll has made sure that there is one."""
    character = active_character(context)
    assert character is not None
    return character


def selected(context: Context) -> list[bpy.types.Object]:
    """Return the selected objects, the active one first. A script's context may lack `selected_objects`."""
    objects = context.view_layer.objects
    return sorted(objects.selected, key=lambda item: item != objects.active)


def selected_characters(context: Context, species_block: Text | None = None) -> list[CharacterObject]:
    found = character_objects.characters_among(selected(context))
    return [one for one in found if species_block in (None, one.species_block)]


def template_bones(self: Any, context: Context, text: str) -> list[str]:
    """List the template's bones, as a field's `search` callback."""
    return templates.bone_names(species_block_in(context))


def species_groups(self: Any, context: Context, text: str) -> list[str]:
    """List the species' groups, as a field's `search` callback."""
    state = peek_in(context)
    return list(filter(None, group_names(state.base, state.breeding))) if state else []


def active_row(rows: Any, index: int) -> Any:
    return rows[index] if 0 <= index < len(rows) else None


def names_in(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(SEPARATOR) if name.strip())


def as_text(names: Iterable[str]) -> str:
    return f"{SEPARATOR} ".join(names)


def completions(text: str, names: Iterable[str]) -> list[str]:
    """Return the text of a field that lists names, with each way of completing the last one."""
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
    """Return a property whose value lives in the species. `read` and `write` get the property's owner first.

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
        transient.problem = ("", "")
        with errors_shown_in(panel):
            if species_block := source(bpy.context):
                write(self, species_block, tidy(value))
        if transient.after_edit:
            transient.after_edit()

    return kind(get=get, set=put, options=set(), **options)


def tidy(value: Any) -> Any:
    """Round away the noise of Blender's 32-bit floats, whose 0.1 would be stored as 0.10000000149."""
    if isinstance(value, float):
        return round(value, 6)
    return value if isinstance(value, str | int) else tuple(map(tidy, value))
