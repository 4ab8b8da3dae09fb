"""The Wardrobe panel adds items, says who wears them, and dresses characters."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    IntProperty,
)
from bpy.types import Context, PropertyGroup, UILayout

from ...genetics.breeding.groups import group_names, groups_fill_crowds
from ...genetics.dressing import borrowers
from ...scene.clothes import dressing
from ...scene.state import SpeciesState
from ...wording import listing
from ..common.panels import SpeciesTab, big, paragraph
from ..common.state import stored
from .adding import GENETIC_OT_add_item, chosen_object, was_added
from .items import GeneticItem, active_item, option_of
from .lists import dyes_of
from .palettes import GENETIC_PT_palettes, GeneticPalette, draw_palette
from .wearing import (
    GENETIC_OT_add_dye,
    GENETIC_OT_dress,
    GENETIC_OT_item_group,
    GENETIC_OT_new_item_group,
    GENETIC_OT_remove_item,
    GENETIC_OT_share_out,
    undyed,
)


class GeneticWardrobe(PropertyGroup):
    items_worn: CollectionProperty(type=GeneticItem)
    item_index: IntProperty(name="Item", description="The item to edit", min=0)
    palettes: CollectionProperty(type=GeneticPalette)
    palette_index: IntProperty(name="Palette", description="The colours to edit", min=0)
    groups_only: stored(
        BoolProperty,
        "wardrobe",
        lambda _, state: groups_fill_crowds(state.breeding),
        lambda _, species_block, fill: dressing.fill_crowds_with_groups(species_block, fill),
        name="Groups Fill Crowds",
        description="Everyone in a new crowd is in a group. Otherwise it also has people in no group",
    )


class GENETIC_PT_wardrobe(SpeciesTab):
    bl_label = "Wardrobe"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "wardrobe"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings, again = context.scene.genetic.wardrobe, was_added(context, chosen_object(context))
        text = "Update from Selected" if again else "Add Selected Object"
        big(layout).operator("genetic.add_item", text=text, icon="FILE_REFRESH" if again else "ADD")
        if not chosen_object(context) or not settings.items_worn:
            paragraph(layout, "Place a hat, outfit, hair or prop on any character, and select it.")
        if not settings.items_worn:
            return
        line = layout.row()
        line.template_list("GENETIC_UL_wardrobe", "", settings, "items_worn", settings, "item_index", rows=4)
        line.operator("genetic.remove_item", text="", icon="REMOVE")
        if row := active_item(context):
            _draw_wearers(layout, settings, row, state)
            column = layout.column(align=True)
            column.operator("genetic.share_out", icon="COMMUNITY")
            line = column.row(align=True)
            line.operator("genetic.dress")
            line.operator("genetic.dress", text="Take Off").off = True
            for gene in dyes_of(row, state.species):
                draw_palette(layout, context, gene)
            if undyed(self, context, ""):
                layout.operator("genetic.add_dye", icon="COLOR")


def _draw_wearers(layout: UILayout, settings: Any, row: Any, state: SpeciesState) -> None:
    gene, option = option_of(row, state)
    names = group_names(state.base, state.breeding)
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
    for name in filter(None, dict.fromkeys([*names, *option.groups])):
        pressed = name in option.groups
        column.operator("genetic.item_group", text=name, depress=pressed, translate=False).group = name
    column.operator("genetic.new_item_group", text="New Group", icon="ADD")
    if any(names):
        line = layout.row()
        line.use_property_split = False
        line.prop(settings, "groups_only")
    if others := borrowers(gene, gene.options.index(option), names):
        who = listing([name or "those in no group" for name in others])
        paragraph(layout, f"Also worn by {who}, who have nothing else.", "INFO")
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
