"""What the Motion panels share: the chosen take, properties that are stored in it, and base classes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import bpy
from bpy.props import IntProperty
from bpy.types import Context, UILayout

from ...blender.animation.curves import scene_rate
from ...blender.storage import take_store
from ...blender.storage.take_store import StoredTake
from ...diagnostics import GeneticError
from ...scene.animation.takes import change_take
from ...scene.state import SpeciesState
from .. import upkeep
from ..common.operators import Action
from ..common.panels import SpeciesTab
from ..common.state import species_block_in, stored


def takes_in(context: Context) -> list[StoredTake]:
    species_block = species_block_in(context)
    return take_store.load(species_block) if species_block else []


def chosen_take(context: Context) -> Any:
    """The take that is selected in the list, or None if there are no takes."""
    takes = takes_in(context)
    return takes[min(context.scene.genetic.motion.take_index, len(takes) - 1)] if takes else None


def contacts_of(take: StoredTake) -> Sequence[Sequence[Any]]:
    return take.found["contacts"] if take.contacts is None else take.contacts


def _to_frame(seconds: float) -> int:
    """The timeline's frame, so long after a take has started."""
    scene = bpy.context.scene
    return scene.frame_start + round(seconds * scene_rate(scene))


def to_seconds(frame: int, longest: float) -> float:
    scene = bpy.context.scene
    return min(max((frame - scene.frame_start) / scene_rate(scene), 0.0), longest)


def of_take(
    kind: Callable[..., Any],
    panel: str,
    read: Callable[[Any, StoredTake], Any],
    changes: Callable[[Any, StoredTake, Any], dict[str, Any]],
    **options: Any,
) -> Any:
    """A property of the chosen take. `read` and `changes` first get the property's owner."""

    def get(owner: Any, _: SpeciesState) -> Any:
        take = chosen_take(bpy.context)
        try:
            return take and read(owner, take)
        except LookupError:  # A row that is about to go.
            return None

    def put(owner: Any, species_block: Any, value: Any) -> None:
        if take := chosen_take(bpy.context):
            change_take(species_block, take, **changes(owner, take, value))
            fill_rows(bpy.context)

    return stored(kind, panel, get, put, **options)


def span_end(
    end: int, panel: str, read: Callable[..., Any], changes: Callable[..., Any], limit: str, **options: Any
) -> Any:
    """A property that shows the start (0) or stop (1) of a span of seconds as a frame of the timeline.

    `read` and `changes` are as for `of_take`, with the whole span. It ends by `take.found[limit]`.
    """

    def moved(owner: Any, take: StoredTake, frame: int) -> dict[str, Any]:
        (start, stop), time = read(owner, take), to_seconds(frame, take.found[limit])
        # An end that passes the other takes it along.
        return changes(owner, take, (min(start, time), time) if end else (time, max(stop, time)))

    return of_take(IntProperty, panel, lambda row, take: _to_frame(read(row, take)[end]), moved, **options)


def _wanted_rows(context: Context) -> dict[str, list[str]]:
    take = chosen_take(context)
    return {
        "take": [one.name for one in takes_in(context)],
        "contact": [f"{foot} {part}" for foot, part, *_ in contacts_of(take)] if take else [],
        "pin": [pin.bone for pin in take.pins] if take else [],
        "part": list(take.parts) if take else [],
        "bone": list(take.found.get("map", ())) if take else [],
    }


def fill_rows(context: Context) -> None:
    motion = context.scene.genetic.motion
    for kind, names in _wanted_rows(context).items():
        rows = [{"name": name, "place": place} for place, name in enumerate(names)]
        upkeep.fill(getattr(motion, f"{kind}s"), rows)
        if getattr(motion, f"{kind}_index") > (last := max(len(rows) - 1, 0)):
            setattr(motion, f"{kind}_index", last)


def rows_are_current(context: Context) -> bool:
    """Whether the lists match the takes. If not, a timer fills them, as a panel cannot write in drawing."""
    motion = context.scene.genetic.motion
    if all(getattr(motion, f"{kind}s").keys() == names for kind, names in _wanted_rows(context).items()):
        return True
    if not bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.register(_catch_up)
    return False


def _catch_up() -> None:
    if hasattr(bpy.context.scene, "genetic"):
        fill_rows(bpy.context)
        upkeep.redraw()


def draw_list(layout: UILayout, context: Context, kind: str, rows: int) -> UILayout:
    """Draws one of the lists, and returns the column beside it, for buttons."""
    motion, row = context.scene.genetic.motion, layout.row()
    row.template_list(
        f"GENETIC_UL_motion_{kind}s", "", motion, f"{kind}s", motion, f"{kind}_index", rows=rows
    )
    return row.column(align=True)


def needs_take(context: Context) -> str:
    try:
        return "" if takes_in(context) else "There are no takes. Add an action or a file"
    except GeneticError as error:
        return str(error)


class MotionAction(Action):
    """An operator on the chosen take, which refreshes the lists when it is done."""

    needs: ClassVar[tuple[Callable[[StoredTake], object], str]] = (lambda take: True), ""
    """What must be true of the chosen take, and what to say if it is not."""

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_take(context) or ("" if cls.needs[0](chosen_take(context)) else cls.needs[1])

    def change(self, context: Context, **changes: Any) -> None:
        change_take(species_block_in(context), chosen_take(context), **changes)

    def done(self) -> set[str]:
        fill_rows(bpy.context)
        return super().done()


class TakeTab(SpeciesTab):
    """A sub-panel of Motion. Subclasses give `draw_take`, and `suits` if they are not for every take."""

    bl_parent_id = "GENETIC_PT_motion"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not needs_take(context) and cls.suits(chosen_take(context))

    @classmethod
    def suits(cls, take: StoredTake) -> bool:
        return True

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if rows_are_current(context):
            self.draw_take(layout, context, chosen_take(context))

    def draw_take(self, layout: UILayout, context: Context, take: StoredTake) -> None:
        raise NotImplementedError


def spliced(items: Sequence[Any], place: int, *new: Any) -> list[Any]:
    return [*items[:place], *new, *items[place + 1 :]]
