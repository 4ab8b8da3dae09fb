"""The Wardrobe panel adds items, says who wears them, and dresses characters."""

from __future__ import annotations

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, Event, Object, PropertyGroup, UILayout

from ...blender.spawn import character_objects
from ...blender.storage import wardrobe_store
from ...body.bindings import PartBinding, TintBinding
from ...body.wardrobe.added.genes import item_of
from ...diagnostics import GeneticError
from ...genetics import Option
from ...genetics.breeding.groups import group_names
from ...genetics.genes import OF_AGE
from ...jobs.progress import Steps
from ...scene import dressing, wardrobe
from ...scene.state import SpeciesState, cache_of
from .. import upkeep
from ..common.operators import Action, DialogAction, Job
from ..common.panels import SpeciesTab, big, paragraph
from ..common.state import peek_in, selected, selected_characters, species_block_in, state_in
from .items import ANY_AGE, KIND_ICONS, PERCENT, GeneticItem, active_item, option_of
from .lists import dyes_of
from .palettes import GENETIC_PT_palettes, GeneticPalette, draw_palette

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
_NO_ITEM = "Choose an item in the list first"


class GeneticWardrobe(PropertyGroup):
    items_worn: CollectionProperty(type=GeneticItem)
    item_index: IntProperty(name="Item", description="The item to edit", min=0)
    palettes: CollectionProperty(type=GeneticPalette)
    palette_index: IntProperty(name="Palette", description="The colours to edit", min=0)


def _groups(self: Any, context: Context, text: str) -> list[str]:
    state = peek_in(context)
    return list(filter(None, group_names(state.base, state.breeding))) if state else []


def _chosen_object(context: Context) -> Object | None:
    """Return the selected object that could be worn, the active one first. A character's parts come last."""
    shapes = [item for item in selected(context) if item.type in _SHAPES]
    return min(shapes, key=character_objects.is_spawned, default=None)


def _was_added(context: Context, item: Object | None) -> bool:
    copies = wardrobe_store.copies_in(species_block_in(context))
    return item is not None and item in map(wardrobe_store.original_of, copies)


def _count(context: Context, gene: str, option: str) -> str:
    wearers, spawned = dressing.count_wearers(species_block_in(context), gene, option)
    return (
        f"{wearers:,} of {spawned:,} wear it"
        if wearers
        else "Nobody in the scene wears it. Spawn a crowd, or dress some"
    )


class _AskingJob(Job):
    """A job that first asks for its properties in a dialog."""

    _asked = False

    def invoke(self, context: Context, event: Event) -> Any:
        self._asked = True
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Context) -> Any:
        return self.start(context) if self._asked else super().execute(context)


class GENETIC_OT_add_item(_AskingJob):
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
        search=_groups,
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
        missing = "" if _chosen_object(context) else "Place an object on a character, and select it"
        return super().why_disabled(context) or missing

    def invoke(self, context: Context, event: Event) -> Any:
        return (
            self.start(context)
            if _was_added(context, _chosen_object(context))
            else super().invoke(context, event)
        )

    def draw(self, context: Context) -> None:
        layout, item = self.layout, _chosen_object(context)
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
        item, group = _chosen_object(context), self.group.strip()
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
        count = _count(context, added.gene, added.option)
        self.say(f"{item.name} is hidden, and its copy is in the wardrobe. {count}")


class _OnItem(Job):
    bl_options = {"UNDO"}

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return super().why_disabled(context) or ("" if active_item(context) else _NO_ITEM)


class GENETIC_OT_remove_item(_OnItem):
    """Take the item out of the wardrobe, and off everyone. Your own object is shown again"""

    bl_idname = "genetic.remove_item"
    bl_label = "Remove Item"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        row, state = active_item(context), peek_in(context)
        bindings = state.species.bound(PartBinding) if row and state else ()
        own = any((b.gene, b.option) == (row.gene, row.option) and not item_of(b) for b in bindings)
        return super().why_disabled(context) or "It came with the character. Set its share to 0 instead" * own

    def steps(self, context: Context) -> Steps[None]:
        row = active_item(context)
        yield from wardrobe.remove_item_steps(species_block_in(context), row.gene, row.option)


class GENETIC_OT_share_out(_OnItem):
    """Give the item to its share of the characters that exist, and take it from those who may not wear it.
    New characters follow the settings by themselves"""

    bl_idname = "genetic.share_out"
    bl_label = "Apply to Everyone"

    def steps(self, context: Context) -> Steps[None]:
        species_block, row = species_block_in(context), active_item(context)
        yield from cache_of(species_block).compile_steps()
        dressing.share_out(species_block, row.gene, row.option)
        self.say(_count(context, row.gene, row.option))


class GENETIC_OT_dress(_OnItem):
    bl_idname = "genetic.dress"
    bl_label = "Dress Selected"
    bl_description = "Put the item on the selected characters, whoever it is meant for"

    off: BoolProperty(name="Take Off", description="Take it off them instead", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Take the item off the selected characters" if properties.off else cls.bl_description

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        owners = map(character_objects.owning_character, context.view_layer.objects.selected)
        chosen = any(one and one.linked and one.species_block == species_block_in(context) for one in owners)
        return super().why_disabled(context) or ("" if chosen else "Select spawned characters first")

    def steps(self, context: Context) -> Steps[None]:
        species_block, row = species_block_in(context), active_item(context)
        yield from cache_of(species_block).compile_steps()
        dressing.dress(selected_characters(context, species_block), row.gene, row.option, on=not self.off)
        self.say(_count(context, row.gene, row.option))


class GENETIC_OT_item_group(Action):
    """Keep the item for this group. With no group pressed, any may wear it"""

    bl_idname = "genetic.item_group"
    bl_label = "Group"
    bl_options = {"UNDO", "INTERNAL"}

    group: StringProperty(name="Group", description="The group's name", search=_groups)

    def run(self, context: Context) -> None:
        if not (row := active_item(context)) or not (name := self.group.strip()):
            raise GeneticError("No item or no group is given. Choose an item, and name a group.")
        groups = option_of(row, state_in(context))[1].groups
        groups = tuple(one for one in groups if one != name) if name in groups else (*groups, name)
        dressing.set_wearers(species_block_in(context), row.gene, row.option, groups=groups)


class GENETIC_OT_new_item_group(DialogAction):
    """Make a group, such as Guards, who all wear this item. Crowds then have members of it"""

    bl_idname = "genetic.new_item_group"
    bl_label = "Uniform of a Group"
    bl_options = {"UNDO", "INTERNAL"}

    group: StringProperty(
        name="Group", description="A group's name, new or not", search=_groups, options={"SKIP_SAVE"}
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if active_item(context) else _NO_ITEM

    def draw(self, context: Context) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, "group")

    def run(self, context: Context) -> None:
        if not (name := self.group.strip()):
            raise GeneticError("The group's name is empty. Give one.")
        row = active_item(context)
        groups = tuple(dict.fromkeys((*option_of(row, state_in(context))[1].groups, name)))
        dressing.set_wearers(species_block_in(context), row.gene, row.option, groups=groups, share=1.0)


def _undyed(self: Any, context: Context, text: str) -> list[str]:
    row, state = active_item(context), peek_in(context)
    dyed = {"", *(tint.material for tint in state.species.bound(TintBinding))} if state else {""}
    return [name for name in row.materials.split("\n") if name not in dyed] if row else []


class GENETIC_OT_add_dye(_AskingJob):
    """Let one of the item's materials come in several colours"""

    bl_idname = "genetic.add_dye"
    bl_label = "Add Dye"
    bl_options = {"UNDO"}

    material: StringProperty(
        name="Material", description="The material to dye", search=_undyed, options={"SKIP_SAVE"}
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        if not active_item(context):
            return _NO_ITEM
        return "" if _undyed(None, context, "") else "All of its materials have dyes"

    def invoke(self, context: Context, event: Event) -> Any:
        self.material, *others = _undyed(self, context, "")
        return super().invoke(context, event) if others else self.start(context)

    def steps(self, context: Context) -> Steps[None]:
        species_block = species_block_in(context)
        yield from cache_of(species_block).compile_steps()
        dressing.add_dye(species_block, self.material or _undyed(self, context, "")[0])


class GENETIC_PT_wardrobe(SpeciesTab):
    bl_label = "Wardrobe"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "wardrobe"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings, again = context.scene.genetic.wardrobe, _was_added(context, _chosen_object(context))
        text = "Update from Selected" if again else "Add Selected Object"
        big(layout).operator("genetic.add_item", text=text, icon="FILE_REFRESH" if again else "ADD")
        if not _chosen_object(context) or not settings.items_worn:
            paragraph(layout, "Place a hat, outfit, hair or prop on any character, and select it.")
        if not settings.items_worn:
            return
        line = layout.row()
        line.template_list("GENETIC_UL_wardrobe", "", settings, "items_worn", settings, "item_index", rows=4)
        line.operator("genetic.remove_item", text="", icon="REMOVE")
        if row := active_item(context):
            _draw_wearers(layout, row, state)
            column = layout.column(align=True)
            column.operator("genetic.share_out", icon="COMMUNITY")
            line = column.row(align=True)
            line.operator("genetic.dress")
            line.operator("genetic.dress", text="Take Off").off = True
            for gene in dyes_of(row, state.species):
                draw_palette(layout, context, gene)
            if _undyed(self, context, ""):
                layout.operator("genetic.add_dye", icon="COLOR")


def _draw_wearers(layout: UILayout, row: Any, state: SpeciesState) -> None:
    option = option_of(row, state)[1]
    layout.prop(row, "share", slider=True)
    layout.prop(row, "sex")
    column = layout.column(align=True)
    column.prop(row, "youngest")
    column.prop(row, "oldest")
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text="Only For")
    column = split.column(align=True)
    for name in filter(None, dict.fromkeys([*group_names(state.base, state.breeding), *option.groups])):
        pressed = name in option.groups
        column.operator("genetic.item_group", text=name, depress=pressed, translate=False).group = name
    column.operator("genetic.new_item_group", text="New Group", icon="ADD")
    if option.adults_only:
        paragraph(layout, f"No child wears it: {option.adults_only}.", "INFO")
    for group in state.breeding.groups:
        limit = group.profile.get(row.gene, row.option)
        if row.option not in (limit if isinstance(limit, tuple) else (limit,)):
            paragraph(layout, f"The limits of the group {group.name} rule it out there.", "INFO")


CLASSES = (
    GeneticWardrobe,
    GENETIC_OT_add_item,
    GENETIC_OT_remove_item,
    GENETIC_OT_share_out,
    GENETIC_OT_dress,
    GENETIC_OT_item_group,
    GENETIC_OT_new_item_group,
    GENETIC_OT_add_dye,
    GENETIC_PT_wardrobe,
    GENETIC_PT_palettes,
)
