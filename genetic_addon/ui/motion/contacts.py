"""The Contacts sub-panel: the frames in which a take's feet are planted."""

from typing import Any

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.storage.take_store import StoredTake
from ..common.panels import Rows, paragraph
from .state import MotionAction, TakeTab, chosen_take, contacts_of, draw_list, span_end, spliced, to_seconds


def _contact_end(end: int, **options: Any) -> Any:
    def read(row: Any, take: StoredTake) -> list[float]:
        return [share * take.found["seconds"] for share in contacts_of(take)[row.place][2:]]

    def changes(row: Any, take: StoredTake, span: tuple[float, float]) -> dict[str, Any]:
        contact = *contacts_of(take)[row.place][:2], *(time / take.found["seconds"] for time in span)
        return {"contacts": spliced(contacts_of(take), row.place, contact)}

    return span_end(end, "contacts", read, changes, "seconds", **options)


class GeneticContact(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    first: _contact_end(0, name="From", description="The first frame on the ground")
    last: _contact_end(1, name="To", description="The last frame on the ground")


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

    needs = (lambda take: take.found["feet"]), "This body has no feet"

    def invoke(self, context: Context, event: Any) -> Any:
        self.foot = self.foot or _feet(self, context, "")[0]
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        take, now = chosen_take(context), context.scene.frame_current
        seconds, foot = take.found["seconds"], self.foot or _feet(self, context, "")[0]
        span = [to_seconds(frame, seconds) / seconds for frame in (now, now + 3)]
        self.change(context, contacts=[*contacts_of(take), (foot, self.part, *span)])
        context.scene.genetic.motion.contact_index = len(contacts_of(take))


class GENETIC_OT_remove_contact(MotionAction):
    """Let the foot move freely in these frames"""

    bl_idname = "genetic.remove_contact"
    bl_label = "Remove Contact"
    needs = contacts_of, "There are no contacts"

    def run(self, context: Context) -> None:
        take, place = chosen_take(context), context.scene.genetic.motion.contact_index
        self.change(context, contacts=spliced(contacts_of(take), place))


class GENETIC_OT_find_contacts(MotionAction):
    """Go back to the contacts that are found in the motion"""

    bl_idname = "genetic.find_contacts"
    bl_label = "Find Contacts"
    needs = (lambda take: take.contacts is not None), "The contacts are as found"

    def run(self, context: Context) -> None:
        self.change(context, contacts=None)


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

    def draw_take(self, layout: UILayout, context: Context, take: StoredTake) -> None:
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
