"""When a take's feet are planted."""

from typing import Any

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.storage.take_store import Take
from ...scene.takes import change_take
from ..common.panels import Rows, paragraph
from ..common.state import species_block_in
from .state import (
    ENDS,
    MotionAction,
    TakeTab,
    chosen_take,
    contacts_of,
    draw_list,
    moved_end,
    needs_take,
    of_take,
    spliced,
    to_frame,
    to_seconds,
)


def _contact_end(end: int) -> Any:
    def read(row: Any, take: Take) -> int:
        return to_frame(contacts_of(take)[row.place][2 + end] * take.found["seconds"])

    def changes(row: Any, take: Take, frame: int) -> dict[str, Any]:
        (foot, part, *span), seconds = contacts_of(take)[row.place], take.found["seconds"]
        contact = (foot, part, *moved_end(span, end, to_seconds(frame, seconds) / seconds))
        return {"contacts": spliced(contacts_of(take), row.place, contact)}

    name, about = ENDS[end]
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
        change_take(species_block_in(context), take, contacts=[*contacts_of(take), (foot, self.part, *span)])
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
        change_take(species_block_in(context), take, contacts=spliced(contacts_of(take), place))


class GENETIC_OT_find_contacts(MotionAction):
    """Go back to the contacts that are found in the motion"""

    bl_idname = "genetic.find_contacts"
    bl_label = "Find Contacts"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or "The contacts are as found" * (chosen_take(context).contacts is None)

    def run(self, context: Context) -> None:
        change_take(species_block_in(context), chosen_take(context), contacts=None)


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


CLASSES = (
    GeneticContact,
    GENETIC_OT_add_contact,
    GENETIC_OT_remove_contact,
    GENETIC_OT_find_contacts,
    GENETIC_UL_motion_contacts,
)
