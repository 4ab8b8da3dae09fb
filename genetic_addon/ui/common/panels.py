"""What every panel shares."""

from __future__ import annotations

import textwrap
from typing import Any

import bpy
from bpy.types import Context, Panel, UILayout, UIList

from ...diagnostics import GeneticError
from ...scene.state import SpeciesState, peek
from .. import upkeep
from .state import passing, species_block_in

_LETTER = 6.4
"""Pixels, on average, at an interface scale of 1."""
_MARGINS = 62


class Tab(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Genetics"


class SpeciesTab(Tab):
    """Subclasses give `body`, which is called only with a species that is decoded and listed."""

    topic = ""
    """Which refused values are shown here."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return species_block_in(context) is not None

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        raise NotImplementedError

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if self.topic and passing.problem[0] == self.topic:
            paragraph(layout.box(), passing.problem[1], "ERROR", alert=True)
        try:
            state = peek(species_block_in(context))
            if state and upkeep.lists_are_current(context, state):
                self.body(layout, context, state)
            else:
                upkeep.soon()
        except GeneticError as error:
            paragraph(layout.box(), str(error), "ERROR", alert=True)


class Rows(UIList):
    """Subclasses give `draw_row`."""

    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, data: Any, row: Any, icon: int, owner: Any, index: str
    ) -> None:
        self.draw_row(context, layout, row)

    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        raise NotImplementedError


def paragraph(layout: UILayout, text: str, icon: Any = "NONE", *, alert: bool = False) -> None:
    """Labels do not wrap by themselves."""
    region, scale = bpy.context.region, bpy.context.preferences.system.ui_scale or 1
    pixels = (region.width / scale if region else 280) - _MARGINS - 22 * (icon != "NONE")
    column = layout.column(align=True)
    column.scale_y, column.alert = 0.8, alert
    for number, line in enumerate(textwrap.wrap(text, max(int(pixels / _LETTER), 12))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def big(layout: UILayout) -> UILayout:
    """For a panel's main button."""
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def listed(
    layout: UILayout, context: Context, name: str, add: str = "", remove: str = "", rows: int = 4
) -> UILayout:
    """The list of the settings' genes, parents, groups or the like, with its + and - in a column beside it.

    Returns that column, for more buttons.
    """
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
