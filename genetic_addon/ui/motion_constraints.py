"""What a take must keep to: its contacts with the ground, and the artist's pins."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ..blender import cast, templates
from ..blender.take_store import Hold, Take
from ..errors import GeneticError, suggestion
from ..jobs.scene.takes import change_take
from .motion_state import (
    MotionAction,
    TakeTab,
    chosen_row,
    chosen_take,
    contacts_of,
    draw_list,
    needs_take,
    of_take,
    to_frame,
    to_seconds,
)
from .panels import Rows, paragraph
from .state import active_actor, holder_in, selected

_ENDS = (("From", "The first frame"), ("To", "The last frame"))


def _spliced(items: Sequence[Any], place: int, *new: Any) -> list[Any]:
    return [*items[:place], *new, *items[place + 1 :]]


def moved_end(span: Sequence[float], end: int, value: float) -> tuple[float, float]:
    """An end that passes the other takes it along."""
    return (min(span[0], value), value) if end else (value, max(span[1], value))


def _contact_end(end: int) -> Any:
    def read(row: Any, take: Take) -> int:
        return to_frame(contacts_of(take)[row.place][2 + end] * take.found["seconds"])

    def changes(row: Any, take: Take, frame: int) -> dict[str, Any]:
        (foot, part, *span), seconds = contacts_of(take)[row.place], take.found["seconds"]
        contact = (foot, part, *moved_end(span, end, to_seconds(frame, seconds) / seconds))
        return {"contacts": _spliced(contacts_of(take), row.place, contact)}

    name, about = _ENDS[end]
    return of_take(IntProperty, "contacts", read, changes, name=name, description=f"{about} on the ground")


class GeneticContact(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    first: _contact_end(0)
    last: _contact_end(1)


def _feet(self: Any, context: Context, text: str) -> list[str]:
    return list(chosen_take(context).found["feet"])


class GENETIC_OT_add_contact(MotionAction):
    """Plant a foot for a few frames, from the current one"""

    bl_idname = "genetic.add_contact"
    bl_label = "Add Contact"

    foot: StringProperty(name="Foot", description="The foot's bone", search=_feet, options={"SKIP_SAVE"})
    part: EnumProperty(
        name="Part",
        description="What stays still",
        items=[("heel", "Heel", "The ankle"), ("toe", "Toe", "The ball of the foot")],
    )

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or ("" if chosen_take(context).found["feet"] else "This body has no feet")

    def invoke(self, context: Context, event: Any) -> Any:
        self.foot = self.foot or _feet(self, context, "")[0]
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        take, now = chosen_take(context), context.scene.frame_current
        seconds, foot = take.found["seconds"], self.foot or _feet(self, context, "")[0]
        span = [to_seconds(frame, seconds) / seconds for frame in (now, now + 3)]
        change_take(holder_in(context), take, contacts=[*contacts_of(take), (foot, self.part, *span)])
        context.scene.genetic.motion.contact_index = len(contacts_of(take))


class GENETIC_OT_remove_contact(MotionAction):
    """Let the foot move freely in these frames"""

    bl_idname = "genetic.remove_contact"
    bl_label = "Remove Contact"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or ("" if contacts_of(chosen_take(context)) else "There are no contacts")

    def run(self, context: Context) -> None:
        take, place = chosen_take(context), context.scene.genetic.motion.contact_index
        change_take(holder_in(context), take, contacts=_spliced(contacts_of(take), place))


class GENETIC_OT_find_contacts(MotionAction):
    """Go back to the contacts that are found in the motion"""

    bl_idname = "genetic.find_contacts"
    bl_label = "Find Contacts"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or "The contacts are as found" * (chosen_take(context).contacts is None)

    def run(self, context: Context) -> None:
        change_take(holder_in(context), chosen_take(context), contacts=None)


class GENETIC_UL_motion_contacts(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        split = layout.split(factor=0.5)
        split.label(text=row.name, translate=False)
        ends = split.row(align=True)
        ends.prop(row, "first", text="")
        ends.prop(row, "last", text="")


class GENETIC_PT_contacts(TakeTab):
    bl_label = "Contacts"
    topic = "contacts"

    def draw_take(self, layout: UILayout, context: Context, take: Take) -> None:
        buttons = draw_list(layout, context, "contact", 4)
        buttons.operator("genetic.add_contact", text="", icon="ADD")
        buttons.operator("genetic.remove_contact", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("genetic.find_contacts", text="", icon="FILE_REFRESH")
        if not contacts_of(take):
            paragraph(layout, "No foot is planted, so the ground is ignored.", "INFO")


def _with_pin(row: Any, take: Take, **changes: Any) -> dict[str, Any]:
    return {"pins": _spliced(take.pins, row.place, replace(take.pins[row.place], **changes))}


def _pin_end(end: int) -> Any:
    def span(row: Any, take: Take) -> tuple[float, float]:
        return take.pins[row.place].start, take.pins[row.place].stop

    def changes(row: Any, take: Take, frame: int) -> dict[str, Any]:
        start, stop = moved_end(span(row, take), end, to_seconds(frame, take.found["seconds"]))
        return _with_pin(row, take, start=start, stop=stop)

    name, about = _ENDS[end]
    return of_take(
        IntProperty,
        "pins",
        lambda row, take: to_frame(span(row, take)[end]),
        changes,
        name=name,
        description=f"{about} in which the bone is held",
    )


def _object(name: str) -> Any:
    objects = bpy.context.scene.objects
    if name and name not in objects:
        raise GeneticError(f"There is no object '{name}' in the scene. {suggestion(name, objects.keys())}")
    return objects.get(name)


def _bones(self: Any, context: Context, text: str) -> list[str]:
    return templates.bone_names(holder_in(context))


def _props(self: Any, context: Context, text: str) -> list[str]:
    return [item.name for item in context.scene.objects if not cast.is_spawned(item)]


def _characters(self: Any, context: Context, text: str) -> list[str]:
    return [actor.rig.name for actor in cast.spawned(holder_in(context))]


def _pin_object(field: str, **options: Any) -> Any:
    return of_take(
        StringProperty,
        "pins",
        lambda row, take: getattr(getattr(take.pins[row.place], field), "name", ""),
        lambda row, take, name: _with_pin(row, take, **{field: _object(name)}),
        **options,
    )


def _with_bone(row: Any, take: Take, bone: str) -> dict[str, Any]:
    return _with_pin(row, take, bone=bone)


class GeneticPin(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    bone: of_take(
        StringProperty,
        "pins",
        lambda row, take: take.pins[row.place].bone,
        _with_bone,
        name="Bone",
        description="The bone whose head is held",
        search=_bones,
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
    first: _pin_end(0)
    last: _pin_end(1)


class GENETIC_OT_add_pin(MotionAction):
    """Hold a hand at the selected empty for some frames. With none selected, one is made at the hand"""

    bl_idname = "genetic.add_pin"
    bl_label = "Add Pin"

    bone: StringProperty(name="Bone", description="Empty for a hand", search=_bones, options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        holder, take, scene = holder_in(context), chosen_take(context), context.scene
        actor = active_actor(context) or next(iter(cast.actors_among(selected(context))), None)
        rig = actor.rig if actor else next(iter(templates.anchors(holder)), None)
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
        pin = Hold(bone, start, start + seconds / 4, target, actor.rig if actor else None)
        try:
            change_take(holder, take, pins=[*take.pins, pin])
        except GeneticError:
            bpy.data.batch_remove([] if empty else [target])
            raise
        scene.genetic.motion.pin_index = len(take.pins)


class GENETIC_OT_remove_pin(MotionAction):
    """Let the bone go. The object stays"""

    bl_idname = "genetic.remove_pin"
    bl_label = "Remove Pin"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or ("" if chosen_take(context).pins else "There are no pins")

    def run(self, context: Context) -> None:
        take, place = chosen_take(context), context.scene.genetic.motion.pin_index
        change_take(holder_in(context), take, pins=_spliced(take.pins, place))


class GENETIC_UL_motion_pins(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        text = f"{row.name}, {row.first} to {row.last}"
        layout.label(text=text, icon="PINNED" if row.target else "ERROR", translate=False)


class GENETIC_PT_pins(TakeTab):
    bl_label = "Pins"
    topic = "pins"

    def draw_take(self, layout: UILayout, context: Context, take: Take) -> None:
        buttons = draw_list(layout, context, "pin", 2)
        buttons.operator("genetic.add_pin", text="", icon="ADD")
        buttons.operator("genetic.remove_pin", text="", icon="REMOVE")
        if row := chosen_row(context, "pin"):
            column = layout.column()
            for name, icon in (("bone", "BONE_DATA"), ("target", "EMPTY_AXIS"), ("beside", "USER")):
                column.prop(row, name, icon=icon)  # type: ignore[arg-type]
            ends = column.column(align=True)
            ends.prop(row, "first")
            ends.prop(row, "last")
            paragraph(layout, "After moving the object, Solve.")


CLASSES = (
    GeneticContact,
    GeneticPin,
    GENETIC_OT_add_contact,
    GENETIC_OT_remove_contact,
    GENETIC_OT_find_contacts,
    GENETIC_OT_add_pin,
    GENETIC_OT_remove_pin,
    GENETIC_UL_motion_contacts,
    GENETIC_UL_motion_pins,
)
PANELS = (GENETIC_PT_contacts, GENETIC_PT_pins)
