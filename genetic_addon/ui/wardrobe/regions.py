"""The Colour Regions panel shows which gene colours what."""

from __future__ import annotations

from bpy.types import Context, UILayout

from ...body.bindings import TintBinding
from ...scene.state import SpeciesState
from ..common.panels import SpeciesTab, paragraph


class GENETIC_PT_colour_regions(SpeciesTab):
    bl_label = "Colour Regions"
    bl_parent_id = "GENETIC_PT_wardrobe"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        column = layout.column(align=True)
        for index, binding in enumerate(state.species.bindings):
            if isinstance(binding, TintBinding):
                row, text = column.row(align=True), f"{binding.region or 'all'} of {binding.material}"
                row.label(text=binding.gene, translate=False)
                edit = row.operator("genetic.edit_binding", text=text, translate=False)
                edit.index, edit.gene = index, binding.gene
                row.operator("genetic.remove_binding", text="", icon="X").index = index
        paragraph(
            layout,
            "To correct a region, put its vertices in a group named 'colour: skin', 'colour: hair', "
            "'colour: iris', 'colour: top' or 'colour: keep', and press Map Again.",
        )


CLASSES = (GENETIC_PT_colour_regions,)
