"""The panels' base classes, and the layouts that several panels use."""

from __future__ import annotations

import textwrap
from typing import Any

import bpy
from bpy.types import Context, Panel, UILayout, UIList

from ...diagnostics import GeneticError
from ...scene.state import SpeciesState
from .. import upkeep
from .state import peek_in, species_block_in, transient

_LETTER = 6.4
"""A letter's mean width in pixels, at an interface scale of 1."""
_MARGINS = 62


class Tab(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Genetics"


class SpeciesTab(Tab):
    """A panel about the chosen species. Subclasses give `body`, which is drawn once the lists are current."""

    topic = ""
    """The panel shows the values that fields with this topic have refused."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return species_block_in(context) is not None

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if self.topic and transient.problem[0] == self.topic:
            paragraph(layout.box(), transient.problem[1], "ERROR", alert=True)
        try:
            state = peek_in(context)
            if state and upkeep.lists_are_current(context, state):
                self.body(layout, context, state)
            else:
                upkeep.settle_later()
        except GeneticError as error:
            paragraph(layout.box(), str(error), "ERROR", alert=True)


class Rows(UIList):
    """A list whose subclasses give only `draw_row`."""

    def draw_item(
        self, context: Context, layout: UILayout, data: Any, row: Any, icon: int, owner: Any, index: str
    ) -> None:
        self.draw_row(context, layout, row)

    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        raise NotImplementedError


def paragraph(layout: UILayout, text: str, icon: Any = "NONE", *, alert: bool = False) -> None:
    """Draw text wrapped to the sidebar's width, which a label does not do by itself."""
    region, scale = bpy.context.region, bpy.context.preferences.system.ui_scale or 1
    pixels = (region.width / scale if region else 280) - _MARGINS - 22 * (icon != "NONE")
    column = layout.column(align=True)
    column.scale_y, column.alert = 0.8, alert
    for number, line in enumerate(textwrap.wrap(text, max(int(pixels / _LETTER), 12))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def big(layout: UILayout) -> UILayout:
    """Return a taller row, for a panel's main button."""
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def listed(
    layout: UILayout, context: Context, name: str, add: str = "", remove: str = "", rows: int = 4
) -> UILayout:
    """Draw the list of genes, parents or the like, and return the column of + and - buttons beside it."""
    settings, row = context.scene.genetic, layout.row()
    row.template_list(f"GENETIC_UL_{name}s", "", settings, f"{name}s", settings, f"{name}_index", rows=rows)
    buttons = row.column(align=True)
    if add:
        buttons.operator(add, text="", icon="ADD")
        buttons.operator(remove, text="", icon="REMOVE")
    return buttons


def fact(layout: UILayout, name: str, value: str) -> None:
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=name)
    split.label(text=value, translate=False)
