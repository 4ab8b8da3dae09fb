"""The Pins sub-panel, which holds a take's bones at the artist's objects."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.spawn import character_objects
from ...blender.storage import templates
from ...blender.storage.take_store import StoredPin, StoredTake
from ...diagnostics import GeneticError
from ...wording import suggestion
from ..common.panels import Rows, paragraph
from ..common.state import active_character, active_row, selected, species_block_in, template_bones
from .state import MotionAction, TakeTab, chosen_take, draw_list, of_take, span_end, spliced, to_seconds


def _with_pin(row: Any, take: StoredTake, **changes: Any) -> dict[str, Any]:
    return {"pins": spliced(take.pins, row.place, replace(take.pins[row.place], **changes))}


def _pin_end(end: int, **options: Any) -> Any:
    def read(row: Any, take: StoredTake) -> tuple[float, float]:
        return take.pins[row.place].start, take.pins[row.place].stop

    def changes(row: Any, take: StoredTake, span: tuple[float, float]) -> dict[str, Any]:
        return _with_pin(row, take, start=span[0], stop=span[1])

    return span_end(end, "pins", read, changes, "seconds", **options)


def _object(name: str) -> Any:
    objects = bpy.context.scene.objects
    if name and name not in objects:
        raise GeneticError(f"There is no object '{name}' in the scene. {suggestion(name, objects.keys())}")
    return objects.get(name)


def _props(self: Any, context: Context, text: str) -> list[str]:
    return [item.name for item in context.scene.objects if not character_objects.is_spawned(item)]


def _characters(self: Any, context: Context, text: str) -> list[str]:
    return [character.rig.name for character in character_objects.spawned(species_block_in(context))]


def _pin_object(field: str, **options: Any) -> Any:
    return of_take(
        StringProperty,
        "pins",
        lambda row, take: getattr(getattr(take.pins[row.place], field), "name", ""),
        lambda row, take, name: _with_pin(row, take, **{field: _object(name)}),
        **options,
    )


class GeneticPin(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    bone: of_take(
        StringProperty,
        "pins",
        lambda row, take: take.pins[row.place].bone,
        lambda row, take, bone: _with_pin(row, take, bone=bone),
        name="Bone",
        description="The bone whose head is held",
        search=template_bones,
    )
    target: _pin_object(
        "target", name="At", description="The object to hold it at, which may move", search=_props
    )
    beside: _pin_object(
        "beside",
        name="Beside",
        description="The character that the object is placed for; the others reach for the same place "
        "beside themselves. Empty for the template",
        search=_characters,
    )
    first: _pin_end(0, name="From", description="The first frame in which the bone is held")
    last: _pin_end(1, name="To", description="The last frame in which the bone is held")


class GENETIC_OT_add_pin(MotionAction):
    """Hold a hand at the selected empty for some frames. With none selected, one is made at the hand"""

    bl_idname = "genetic.add_pin"
    bl_label = "Add Pin"

    bone: StringProperty(
        name="Bone", description="Empty for a hand", search=template_bones, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        species_block, take, scene = species_block_in(context), chosen_take(context), context.scene
        others = iter(character_objects.characters_among(selected(context)))
        character = active_character(context) or next(others, None)
        rig = character.rig if character else next(iter(templates.anchors(species_block)), None)
        bones = rig.pose.bones.keys() if rig and rig.pose else []
        bone = self.bone or next(iter(take.found["hands"][::-1] or bones[-1:]), "")
        if rig is None or bone not in bones:
            raise GeneticError(f"There is no bone '{bone}' to pin. {suggestion(bone, bones)}")
        empty = next((item for item in selected(context) if item.type == "EMPTY"), None)
        target = empty or bpy.data.objects.new(f"{take.name} {bone}", None)
        if empty is None:
            target.location = rig.matrix_world @ rig.pose.bones[bone].head
            target.empty_display_size = rig.pose.bones[bone].length * rig.matrix_world.median_scale
            scene.collection.objects.link(target)
        seconds = take.found["seconds"]
        start = min(to_seconds(scene.frame_current, seconds), 0.75 * seconds)
        pin = StoredPin(bone, start, start + seconds / 4, target, character.rig if character else None)
        try:
            self.change(context, pins=[*take.pins, pin])
        except GeneticError:
            bpy.data.batch_remove([] if empty else [target])
            raise
        scene.genetic.motion.pin_index = len(take.pins)


class GENETIC_OT_remove_pin(MotionAction):
    """Let the bone go. The object stays"""

    bl_idname = "genetic.remove_pin"
    bl_label = "Remove Pin"
    needs = (lambda take: take.pins), "There are no pins"

    def run(self, context: Context) -> None:
        take, place = chosen_take(context), context.scene.genetic.motion.pin_index
        self.change(context, pins=spliced(take.pins, place))


class GENETIC_UL_motion_pins(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        text = f"{row.name}, {row.first} to {row.last}"
        layout.label(text=text, icon="PINNED" if row.target else "ERROR", translate=False)


class GENETIC_PT_pins(TakeTab):
    bl_label = "Pins"
    topic = "pins"

    def draw_take(self, layout: UILayout, context: Context, take: StoredTake) -> None:
        buttons = draw_list(layout, context, "pin", 2)
        buttons.operator("genetic.add_pin", text="", icon="ADD")
        buttons.operator("genetic.remove_pin", text="", icon="REMOVE")
        motion = context.scene.genetic.motion
        if row := active_row(motion.pins, motion.pin_index):
            column = layout.column()
            for name, icon in (("bone", "BONE_DATA"), ("target", "EMPTY_AXIS"), ("beside", "USER")):
                column.prop(row, name, icon=icon)
            ends = column.column(align=True)
            ends.prop(row, "first")
            ends.prop(row, "last")
            paragraph(layout, "After moving the object, Solve.")


CLASSES = (GeneticPin, GENETIC_OT_add_pin, GENETIC_OT_remove_pin, GENETIC_UL_motion_pins)
