"""What the panels are looking at, and properties that live in the stored species instead of the scene."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Text

from ..blender import cast, store, templates
from ..blender.cast import Actor
from ..errors import GeneticError
from ..jobs.progress import Progress
from ..jobs.scene.ledger import Ledger, ledger_of, peek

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


def holder_in(context: Context) -> Text | None:
    chosen = context.scene.genetic.species
    return chosen if store.is_holder(chosen) else next(iter(store.holders()), None)


def active_actor(context: Context) -> Actor | None:
    actor = cast.actor_of(context.view_layer.objects.active)
    return actor if actor and actor.linked else None


def selected(context: Context) -> list[bpy.types.Object]:
    """The active object first. A script's context may have no `selected_objects`."""
    objects = context.view_layer.objects
    return sorted(objects.selected, key=lambda item: item != objects.active)


def selected_actors(context: Context, holder: Text | None = None) -> list[Actor]:
    return [actor for actor in cast.actors_among(selected(context)) if holder in (None, actor.holder)]


def template_bones(self: Any, context: Context, text: str) -> list[str]:
    """For a field's `search`."""
    return templates.bone_names(holder_in(context))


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
    read: Callable[[Any, Ledger], Any],
    write: Callable[[Any, Text, Any], None],
    source: Callable[[Context], Text | None] = holder_in,
    **options: Any,
) -> Any:
    """A property that reads from a species and writes to it. `read` and `write` first get its owner.

    A setter cannot report, so what `write` refuses is shown in the panel of this name. Do not
    postpone annotations in a module that uses this: a lambda in one would lose the module's globals.
    """
    empty = {bpy.props.StringProperty: "", bpy.props.FloatVectorProperty: (0.0,) * options.get("size", 3)}

    def get(self: Any) -> Any:
        holder = source(bpy.context)
        try:
            # A script has no drawing to wait for, and no timer to decode for it.
            ledger = holder and (ledger_of(holder) if bpy.app.background else peek(holder))
            value = read(self, ledger) if ledger else None
        except GeneticError:
            value = None
        return empty.get(kind, 0) if value is None else value

    def put(self: Any, value: Any) -> None:
        passing.problem = ("", "")
        try:
            if holder := source(bpy.context):
                write(self, holder, tidy(value))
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
