"""Adds the selected object to the wardrobe, or updates the item that was made of it."""

from __future__ import annotations

from typing import Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    StringProperty,
)
from bpy.types import Context, Event, Object

from ...blender.spawn import character_objects
from ...blender.storage import wardrobe_store
from ...genetics import Option
from ...genetics.genes import OF_AGE
from ...jobs.progress import Steps
from ...scene.clothes import wardrobe
from .. import upkeep
from ..common.operators import AskingJob
from ..common.state import selected, species_block_in
from ..species.groups import groups_or_new
from .items import ANY_AGE, KIND_ICONS, PERCENT
from .wearing import wearer_count

_ADULT, _CHILD = (OF_AGE, ANY_AGE[1]), (0.0, OF_AGE - 0.01)
_WEARERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "ALL": ("Everyone", "Both sexes, at any age", {}),
    "MEN": ("Men", "Males of 18 and over", {"sexes": ("male",), "ages": _ADULT}),
    "WOMEN": ("Women", "Females of 18 and over", {"sexes": ("female",), "ages": _ADULT}),
    "ADULTS": ("Adults", "Both sexes, from 18 on", {"ages": _ADULT}),
    "CHILDREN": ("Children", "Both sexes, under 18", {"ages": _CHILD}),
}
_KINDS = [
    ("AUTO", "Automatic", "Tell from its name, and from where it sits on the character", "SHADERFX", 0),
    (
        "OUTFIT",
        "Outfit",
        "It is worn instead of the other clothes, and hides the skin under it",
        "MOD_CLOTH",
        1,
    ),
    ("COAT", "Coat", "It is worn over the outfit, as a cloak, an apron or armour is", "MOD_CLOTH", 2),
    ("HAT", "Hat", "It sits on the head, and the hair is pressed under it", KIND_ICONS["hat"], 3),
    ("HAIR", "Hair", "It is worn instead of the other hair styles", KIND_ICONS["hair"], 4),
    (
        "PROP",
        "Prop",
        "It keeps its shape, and moves with the hand or bone that it touches",
        KIND_ICONS["prop"],
        5,
    ),
]
_SHAPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def chosen_object(context: Context) -> Object | None:
    """Return the selected object that could be worn, the active one first. A character's parts come last."""
    shapes = [item for item in selected(context) if item.type in _SHAPES]
    return min(shapes, key=character_objects.is_spawned, default=None)


def was_added(context: Context, item: Object | None) -> bool:
    copies = wardrobe_store.copies_in(species_block_in(context))
    return item is not None and item in map(wardrobe_store.original_of, copies)


class GENETIC_OT_add_item(AskingJob):
    """Add the selected object to the wardrobe. First place it on any character, where it is to be worn.
    It is fitted to every body, and your object is only hidden"""

    bl_idname = "genetic.add_item"
    bl_label = "Add Selected Object"
    bl_options = {"UNDO"}

    kind: EnumProperty(name="Worn As", description="What the object is", items=_KINDS, options={"SKIP_SAVE"})
    wearers: EnumProperty(
        name="Worn By",
        description="Who may wear it. The panel has exact ages",
        items=[(key, label, about) for key, (label, about, _) in _WEARERS.items()],
        options={"SKIP_SAVE"},
    )
    group: StringProperty(
        name="Group",
        description="Only this group wears it. A new name, such as Guards, makes the group. Empty for any",
        search=groups_or_new,
        options={"SKIP_SAVE"},
    )
    percent: FloatProperty(
        name="Share",
        description="How many of those who may wear it do",
        default=33,
        options={"SKIP_SAVE"},
        **PERCENT,
    )
    uniform: BoolProperty(
        name="Whole Group",
        description="Everyone in the group who may wear it does, as a uniform",
        default=True,
        options={"SKIP_SAVE"},
    )
    dyed: BoolProperty(
        name="Vary Its Colour",
        description="Give its main material a few dyes, which you can change in the panel",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        missing = "" if chosen_object(context) else "Place an object on a character, and select it"
        return super().why_disabled(context) or missing

    def invoke(self, context: Context, event: Event) -> Any:
        return (
            self.start(context)
            if was_added(context, chosen_object(context))
            else super().invoke(context, event)
        )

    def draw(self, context: Context) -> None:
        layout, item = self.layout, chosen_object(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.label(text=item.name if item else "", icon="OBJECT_DATA", translate=False)
        if (
            sum(one.type in _SHAPES and not character_objects.is_spawned(one) for one in selected(context))
            > 1
        ):
            layout.label(text="Only this one. Ctrl+J joins pieces.", icon="INFO")
        for name in ("kind", "wearers", "group", *["uniform"] * bool(self.group)):
            layout.prop(self, name)
        if not (self.group and self.uniform):
            layout.prop(self, "percent", slider=True)
        layout.prop(self, "dyed")

    def steps(self, context: Context) -> Steps[None]:
        item, group = chosen_object(context), self.group.strip()
        assert item
        share = 1.0 if group and self.uniform else round(self.percent / 100, 4)
        wearers = Option("", share=share, groups=(group,) * bool(group), **_WEARERS[self.wearers][2])
        kind = None if self.kind == "AUTO" else self.kind.lower()
        added = yield from wardrobe.add_item_steps(
            species_block_in(context), item, kind, wearers, dyed=self.dyed
        )
        upkeep.sync()
        settings = context.scene.genetic.wardrobe
        rows = [(row.gene, row.option) for row in settings.items_worn]
        settings.item_index = rows.index((added.gene, added.option))
        count = wearer_count(context, added.gene, added.option)
        self.say(f"{item.name} is hidden, and its copy is in the wardrobe. {count}")
