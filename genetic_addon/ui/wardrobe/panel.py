"""The Wardrobe panel adds items, says who wears them, and dresses characters."""

from __future__ import annotations

from typing import Any

from bpy.props import (
    CollectionProperty,
    IntProperty,
)
from bpy.types import Context, PropertyGroup, UILayout

from ...genetics.breeding.groups import group_names
from ...scene.state import SpeciesState
from ..common.panels import SpeciesTab, big, paragraph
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
            _draw_wearers(layout, row, state)
            column = layout.column(align=True)
            column.operator("genetic.share_out", icon="COMMUNITY")
            line = column.row(align=True)
            line.operator("genetic.dress")
            line.operator("genetic.dress", text="Take Off").off = True
            for gene in dyes_of(row, state.species):
                draw_palette(layout, context, gene)
            if undyed(self, context, ""):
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
