"""The Motion panel: a species' takes, their timing, and playing them on spawned characters."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...blender.storage import take_store
from ...blender.storage.take_store import StoredTake
from ...formats.recipe.takes import LONGEST_PERIOD, SHORTEST_PERIOD
from ...jobs.progress import Steps
from ...scene.animation.playing import play_steps, players, solve_steps, stop
from ...scene.animation.takes import analyse_again, change_take, remove_take, take_named
from ...scene.state import SpeciesState, cache_of
from ..common.operators import Job
from ..common.panels import Rows, SpeciesTab, big, fact, paragraph
from ..common.state import SHARE, active_row, selected_characters, species_block_in, stored
from . import blends, bones, contacts, pins, sources
from .state import (
    MotionAction,
    TakeTab,
    chosen_take,
    draw_list,
    fill_rows,
    needs_take,
    of_take,
    rows_are_current,
    span_end,
    takes_in,
)

_MOST_SHOWN = 3
"""How many unmet constraints the panel lists. The Info editor has them all."""


def _of_row(kind: Any, field: str, **options: Any) -> Any:
    def read(row: Any, _: SpeciesState) -> Any:
        return getattr(active_row(takes_in(bpy.context), row.place), field, None)

    def write(row: Any, species_block: Text, value: Any) -> None:
        change_take(species_block, take_store.load(species_block)[row.place], **{field: value})
        fill_rows(bpy.context)

    return stored(kind, "motion", read, write, **options)


class GeneticTake(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    title: _of_row(StringProperty, "name", name="Name", description="The take's name in exported files")
    export: _of_row(
        BoolProperty, "export", name="Export", description="Write this take into each character's file"
    )


def _used_end(end: int, **options: Any) -> Any:
    def changes(_: Any, take: StoredTake, span: tuple[float, float]) -> dict[str, Any]:
        return {"span": None if span == (0.0, take.found["whole"]) else span}

    def read(_: Any, take: StoredTake) -> Any:
        return take.span or (0.0, take.found["whole"])

    return span_end(end, "timing", read, changes, "whole", **options)


class GeneticMotion(PropertyGroup):
    takes: CollectionProperty(type=GeneticTake)
    take_index: IntProperty(
        name="Take", description="The take to edit and play", min=0, update=lambda _, c: fill_rows(c)
    )
    contacts: CollectionProperty(type=contacts.GeneticContact)
    contact_index: IntProperty(name="Contact", description="Frames in which part of a foot is planted", min=0)
    pins: CollectionProperty(type=pins.GeneticPin)
    pin_index: IntProperty(name="Pin", description="The pin to edit", min=0)
    parts: CollectionProperty(type=blends.GeneticPart)
    part_index: IntProperty(options={"HIDDEN"})
    bones: CollectionProperty(type=bones.GeneticBone)
    bone_index: IntProperty(name="Bone", description="A bone of the template", min=0)

    first: _used_end(0, name="Use From", description="The first frame of the clip that is used")
    last: _used_end(1, name="To", description="The last frame of the clip that is used")
    loop: of_take(
        BoolProperty,
        "timing",
        lambda _, take: take.found["loops"],
        lambda _, take, loop: {"loop": loop},
        name="Loop",
        description="Cut the best cycle from the clip, close it, and repeat it",
    )
    period: of_take(
        FloatProperty,
        "timing",
        lambda _, take: take.period or take.found["period"],
        lambda _, take, period: {"period": period},
        name="Period",
        description="How long one cycle lasts, to the nearest frame. The pace gene varies it",
        min=SHORTEST_PERIOD,
        max=LONGEST_PERIOD,
        step=5,
        precision=3,
        unit="TIME_ABSOLUTE",
    )
    in_place: of_take(
        BoolProperty,
        "timing",
        lambda _, take: take.found["in_place"],
        lambda _, take, in_place: {"travel": not in_place},
        name="In Place",
        description="Play on the spot, as on a treadmill, instead of travelling over the ground",
    )
    x: of_take(
        FloatProperty,
        "blend",
        lambda _, take: take.x,
        lambda _, take, x: {"x": x},
        name="Whole Body",
        description="0 plays the first take, 1 the second, and a value between mixes them",
        **SHARE,
    )


def _needs_selection(context: Context) -> str:
    selected = selected_characters(context, species_block_in(context))
    return "" if selected else "Select some spawned characters first"


class GENETIC_OT_play_take(MotionAction, Job):
    """Give each selected character this take as an action, fitted to its own body and gait"""

    bl_idname = "genetic.play_take"
    bl_label = "Play on Selected"

    take: StringProperty(name="Take", description="Empty for the one that is chosen", options={"SKIP_SAVE"})
    in_step: BoolProperty(name="In Step", description="Start everyone at the same point of a loop")

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_take(context) or _needs_selection(context)

    def steps(self, context: Context) -> Steps[None]:
        species_block = species_block_in(context)
        take = take_named(species_block, self.take) if self.take else chosen_take(context)
        characters = selected_characters(context, species_block)
        yield from play_steps(species_block, take, characters, in_step=self.in_step)
        self.say(f"Fitted {take.name} to {len(characters):,}. Space plays the timeline")


class GENETIC_OT_stop_take(MotionAction):
    """Put the selected characters back at rest. An action whose keys you have changed stays in the file"""

    bl_idname = "genetic.stop_take"
    bl_label = "Back to Rest"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return _needs_selection(context)

    def run(self, context: Context) -> None:
        stop(selected_characters(context, species_block_in(context)))


class GENETIC_OT_solve_take(MotionAction, Job):
    """Read the clip and its pins again, fit it to all who play it, and list what could not be satisfied"""

    bl_idname = "genetic.solve_take"
    bl_label = "Solve"

    def steps(self, context: Context) -> Steps[None]:
        species_block, take = species_block_in(context), chosen_take(context)
        yield from cache_of(species_block).compile_steps()
        yield from solve_steps(species_block, take)
        analyse_again(species_block, take.key)
        count = len(players(species_block, take.key))
        self.say(f"Solved {take.name} for " + (f"{count:,} playing it" if count else "the template"))


class GENETIC_OT_remove_take(MotionAction):
    """Remove the take. Its action or file stays, and whoever plays it goes back to rest"""

    bl_idname = "genetic.remove_take"
    bl_label = "Remove Take"

    def run(self, context: Context) -> None:
        remove_take(species_block_in(context), chosen_take(context))


class GENETIC_UL_motion_takes(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        if take := active_row(takes_in(context), row.place):
            icon: Any = "IPO_EASE_IN_OUT" if take.blend else "FILE" if take.file else "ACTION"
            icon = "ASSET_MANAGER" if take.from_library else icon
            layout.prop(row, "title", text="", emboss=False, icon=icon)
            tick: Any = "CHECKBOX_HLT" if take.export else "CHECKBOX_DEHLT"
            layout.prop(row, "export", text="", emboss=False, icon=tick)


def draw_exported_takes(layout: UILayout, context: Context) -> None:
    if not needs_take(context) and rows_are_current(context):
        column = layout.column(heading="Takes", align=True)
        for row in context.scene.genetic.motion.takes:
            column.prop(row, "export", text=row.name, translate=False)


class GENETIC_PT_motion(SpeciesTab):
    bl_label = "Motion"
    bl_parent_id = "GENETIC_PT_animate"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "motion"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if not rows_are_current(context):
            return
        big(layout).menu("GENETIC_MT_clip_library", icon="ASSET_MANAGER")
        buttons = draw_list(layout, context, "take", 3)
        buttons.menu("GENETIC_MT_add_take", text="", icon="ADD")
        buttons.operator("genetic.remove_take", text="", icon="REMOVE")
        if not (take := chosen_take(context)):
            paragraph(layout, "Choose from the library, or press + for an action or a BVH, FBX or glTF file.")
            return
        row = big(layout)
        row.operator("genetic.play_take", icon="PLAY")
        row.operator("genetic.stop_take", text="", icon="ARMATURE_DATA")
        layout.operator("genetic.solve_take", icon="CONSTRAINT_BONE")
        if (unmet := take.found.get("unmet")) is None:
            paragraph(layout, "Changed since it was last solved.", "DOT")
        elif not unmet:
            paragraph(layout, "All constraints are met.", "CHECKMARK")
        else:
            box = layout.box()
            for text in unmet[:_MOST_SHOWN]:
                paragraph(box, text, "ERROR")
            if len(unmet) > _MOST_SHOWN:
                paragraph(box, f"Solve lists {len(unmet) - _MOST_SHOWN} more in the Info editor.")


class GENETIC_PT_timing(TakeTab):
    bl_label = "Timing"
    topic = "timing"

    def draw_take(self, layout: UILayout, context: Context, take: StoredTake) -> None:
        motion, found, column = context.scene.genetic.motion, take.found, layout.column()
        if not take.blend:
            source = bpy.path.basename(take.file) or getattr(take.action, "name", "deleted")
            fact(column, "Source", f"{take.clip}, from the library" if take.from_library else source)
        ends = column.column(align=True)
        ends.prop(motion, "first")
        ends.prop(motion, "last")
        column.prop(motion, "loop")
        if found["loops"]:
            column.prop(motion, "period")
        else:
            fact(column, "Period", f"{found['period']:.2f} s" if found["period"] else "does not repeat")
        if found["goes"]:
            column.prop(motion, "in_place")
            fact(column, "Speed", f"{found['speed']:.2f} m/s")


CLASSES = (
    *contacts.CLASSES,
    *pins.CLASSES,
    *blends.CLASSES,
    *bones.CLASSES,
    *sources.CLASSES,
    GeneticTake,
    GeneticMotion,
    GENETIC_OT_play_take,
    GENETIC_OT_stop_take,
    GENETIC_OT_solve_take,
    GENETIC_OT_remove_take,
    GENETIC_UL_motion_takes,
    GENETIC_PT_motion,
    blends.GENETIC_PT_blend,
    GENETIC_PT_timing,
    contacts.GENETIC_PT_contacts,
    pins.GENETIC_PT_pins,
    bones.GENETIC_PT_bone_map,
)
