"""The colours that a gene draws from, as swatches: an item's dyes, and the Palettes panel."""

import colorsys
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...genetics import Gene
from ...genetics.genes import Colour
from ...jobs.progress import Steps
from ...scene import genes
from ...scene.clothes import dressing
from ...scene.state import SpeciesState, cache_of, state_of
from ..common.operators import Action, Job
from ..common.panels import Rows, SpeciesTab, paragraph
from ..common.state import active_row, selected_characters, species_block_in, stored, title

_COLUMNS = 8


def colours_of(gene: Gene) -> tuple[Any, ...]:
    """Return a colour gene's palette or, if it has none, the one colour that it varies around."""
    return gene.palette or (gene.default,)


def _colour(row: Any, state: SpeciesState) -> Colour | None:
    return next(iter(colours_of(state.species.genes[row.gene])[row.index :]), None)


def _set_colour(row: Any, species_block: Text, colour: Colour) -> None:
    old = colours_of(state_of(species_block).species.genes[row.gene])
    dressing.set_palette(species_block, row.gene, (*old[: row.index], colour, *old[row.index + 1 :]))


def _set_mixing(row: Any, species_block: Text, mixes: bool) -> None:
    gene = state_of(species_block).species.genes[row.name]
    genes.change_gene(species_block, row.name, stepped=not mixes, palette=colours_of(gene))


class GeneticSwatch(PropertyGroup):
    gene: StringProperty(options={"HIDDEN"})
    index: IntProperty(options={"HIDDEN"})
    colour: stored(
        FloatVectorProperty,
        "wardrobe",
        _colour,
        _set_colour,
        name="Colour",
        description="One of the colours that new characters draw. Recolour gives them to those who exist",
        subtype="COLOR",
        min=0,
        max=1,
    )


class GeneticPalette(PropertyGroup):
    swatches: CollectionProperty(type=GeneticSwatch)
    mixes: stored(
        BoolProperty,
        "wardrobe",
        lambda row, state: not state.species.genes[row.name].stepped,
        _set_mixing,
        name="Colours Between",
        description="Also draw the colours that lie between neighbouring swatches, as skin tones do",
    )


class _OnPalette:
    gene: StringProperty(description="The colour gene", options={"HIDDEN"})


class GENETIC_OT_add_colour(_OnPalette, Action):
    """Add a swatch. Click on it to choose its colour"""

    bl_idname = "genetic.add_colour"
    bl_label = "Add Colour"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        species_block = species_block_in(context)
        old = colours_of(state_of(species_block).species.genes[self.gene])
        hue, saturation, value = colorsys.rgb_to_hsv(*old[-1])
        red, green, blue = (round(x, 5) for x in colorsys.hsv_to_rgb((hue + 0.15) % 1, saturation, value))
        dressing.set_palette(species_block, self.gene, (*old, (red, green, blue)))


class GENETIC_OT_remove_colour(_OnPalette, Action):
    """Remove the last swatch"""

    bl_idname = "genetic.remove_colour"
    bl_label = "Remove Colour"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        species_block = species_block_in(context)
        old = colours_of(state_of(species_block).species.genes[self.gene])
        dressing.set_palette(species_block, self.gene, old[:-1])


class GENETIC_OT_keep_one_colour(_OnPalette, Action):
    """Keep only the first swatch, so that new characters all get that colour. Click on it to change it"""

    bl_idname = "genetic.keep_one_colour"
    bl_label = "One Colour"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        species_block = species_block_in(context)
        old = colours_of(state_of(species_block).species.genes[self.gene])
        dressing.set_palette(species_block, self.gene, old[:1])


class GENETIC_OT_recolour(_OnPalette, Job):
    """Give these colours to the selected characters or, with none selected, to everyone"""

    bl_idname = "genetic.recolour"
    bl_label = "Recolour"
    bl_options = {"UNDO", "INTERNAL"}

    def steps(self, context: Context) -> Steps[None]:
        species_block = species_block_in(context)
        yield from cache_of(species_block).compile_steps()
        chosen = selected_characters(context, species_block)
        dressing.recolour(species_block, self.gene, chosen)
        self.say(f"Recoloured the {len(chosen)} selected" if chosen else "Recoloured everyone")


def draw_palette(layout: UILayout, context: Context, gene: str) -> None:
    """Draw a gene's name, its swatches and their buttons."""
    if (row := context.scene.genetic.wardrobe.palettes.get(gene)) is None:
        return
    column = layout.column(align=True)
    column.use_property_split = False
    line = column.row(align=True)
    line.label(text=title(gene.removesuffix("_colour")), translate=False)
    buttons = line.row(align=True)
    buttons.alignment = "RIGHT"
    buttons.operator("genetic.add_colour", text="", icon="ADD").gene = gene
    buttons.operator("genetic.remove_colour", text="", icon="REMOVE").gene = gene
    swatches = list(row.swatches)
    width = -(-len(swatches) // max(-(-len(swatches) // _COLUMNS), 1))
    for start in range(0, len(swatches), max(width, 1)):
        line = column.row(align=True)
        for swatch in swatches[start : start + width]:
            line.prop(swatch, "colour", text="")
    line = column.row(align=True)
    line.operator("genetic.keep_one_colour").gene = gene
    line.operator("genetic.recolour").gene = gene


class GENETIC_UL_palettes(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        layout.label(text=title(row.name.removesuffix("_colour")), icon="COLOR", translate=False)


class GENETIC_PT_palettes(SpeciesTab):
    bl_label = "Palettes"
    bl_parent_id = "GENETIC_PT_wardrobe"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        wardrobe = context.scene.genetic.wardrobe
        if not wardrobe.palettes:
            paragraph(layout, "No colour varies yet. Press Add Dye on an item above.", "INFO")
        elif row := active_row(wardrobe.palettes, wardrobe.palette_index):
            layout.template_list(
                "GENETIC_UL_palettes", "", wardrobe, "palettes", wardrobe, "palette_index", rows=4
            )
            draw_palette(layout, context, row.name)
            if len(row.swatches) > 1:
                layout.prop(row, "mixes")
            if state.species.genes[row.name].inherited:
                paragraph(
                    layout, "Children inherit this from their parents. Recolour the parents first.", "INFO"
                )


CLASSES = (
    GeneticSwatch,
    GeneticPalette,
    GENETIC_OT_add_colour,
    GENETIC_OT_remove_colour,
    GENETIC_OT_keep_one_colour,
    GENETIC_OT_recolour,
    GENETIC_UL_palettes,
)
