"""The Genes panel lists, adds, removes and edits a species' genes."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...genetics import Gene, GeneSet, Option
from ...scene import genes
from ...scene.state import SpeciesState, state_of
from .. import upkeep
from ..common.operators import Action, DialogAction
from ..common.panels import Rows, SpeciesTab, listed
from ..common.state import SHARE, active_row, as_text, names_in, peek_in, species_block_in, stored

_KIND_ICONS: dict[str, Any] = {
    "real": "ARROW_LEFTRIGHT",
    "boolean": "CHECKBOX_HLT",
    "colour": "COLOR",
    "choice": "PRESET",
}


def _features(self: Any, context: Context, text: str) -> list[str]:
    return list(state.species.genes.features) if (state := peek_in(context)) else []


def _field(
    kind: Callable[..., Any],
    read: Callable[[Gene], Any],
    changes: Callable[[Gene, Any], dict[str, Any]],
    **options: Any,
) -> Any:
    def write(row: Any, species_block: Text, value: Any) -> None:
        gene = state_of(species_block).species.genes[row.name]
        genes.change_gene(species_block, row.name, **changes(gene, value))

    return stored(kind, "genes", lambda row, state: read(state.species.genes[row.name]), write, **options)


def _plain(kind: Callable[..., Any], field: str, **options: Any) -> Any:
    return _field(kind, lambda gene: getattr(gene, field), lambda _, value: {field: value}, **options)


def _label(end: int, **options: Any) -> Any:
    def changes(gene: Gene, text: str) -> dict[str, Any]:
        return {"labels": (*gene.labels[:end], text, *gene.labels[end + 1 :])}

    return _field(StringProperty, lambda gene: gene.labels[end], changes, **options)


def _with_options(gene: Gene, text: str) -> dict[str, Any]:
    known, names = {option.name: option for option in gene.options}, names_in(text)
    default = gene.default if gene.default in names else 0.0
    return {"options": tuple(known.get(name, Option(name)) for name in names), "default": default}


class GeneticGene(PropertyGroup):
    feature: StringProperty(options={"HIDDEN"})
    own_feature: _plain(
        StringProperty,
        "feature",
        name="Feature",
        description="Genes of one feature are inherited together",
        search=_features,
    )
    low: _field(
        FloatProperty,
        lambda gene: gene.range[0],
        lambda gene, value: {"range": (min(value, gene.range[1]), gene.range[1])},
        name="Range Min",
        description="The lowest value that breeding gives",
    )
    high: _field(
        FloatProperty,
        lambda gene: gene.range[1],
        lambda gene, value: {"range": (gene.range[0], max(value, gene.range[0]))},
        name="Max",
        description="The highest value that breeding gives",
    )
    low_label: _label(0, name="Low End", description="What a low value looks like, such as narrow")
    high_label: _label(1, name="High End", description="What a high value looks like, such as wide")
    usual: _field(
        FloatProperty,
        lambda gene: gene.default if gene.kind == "real" else None,
        lambda _, value: {"default": value},
        name="Usual",
        description="The value around which made-up parents vary",
    )
    usual_colour: _field(
        FloatVectorProperty,
        lambda gene: gene.default if gene.kind == "colour" else None,
        lambda _, value: {"default": value},
        name="Usual",
        description="The colour around which made-up parents vary, if the gene has no palette",
        subtype="COLOR",
        min=0,
        max=1,
    )
    choices: _field(
        StringProperty,
        lambda gene: as_text(option.name for option in gene.options),
        _with_options,
        name="Options",
        description="What there is to choose from, with semicolons between",
    )
    spread: _plain(
        FloatProperty,
        "spread",
        name="Spread",
        description="How much made-up parents differ, as a share of the range",
        **SHARE,
    )
    blends: _plain(
        BoolProperty,
        "blends",
        name="Blends",
        description="Children lie between their parents, as with skin colour, instead of taking after one",
    )
    inherited: _plain(
        BoolProperty,
        "inherited",
        name="Inherited",
        description="Pass it from parents to children. Otherwise it is drawn anew for each, as outfits are",
    )


def active_gene(context: Context) -> Any:
    settings = context.scene.genetic
    return active_row(settings.genes, settings.gene_index) if species_block_in(context) else None


class GENETIC_OT_add_gene(DialogAction):
    """Add a gene. Everyone gets a value for it, inherited down the pedigree"""

    bl_idname = "genetic.add_gene"
    bl_label = "Add Gene"

    name: StringProperty(
        name="Name",
        description="What the gene is called in sliders and rules, such as nose_width",
        default="new_gene",
    )
    feature: StringProperty(
        name="Feature",
        description="Genes of one feature are inherited together. Empty for one of its own",
        search=_features,
    )
    kind: EnumProperty(
        name="Kind",
        description="What sort of value it has",
        items=[
            ("real", "Number", "Drives shape keys, bones or a material's input"),
            ("colour", "Colour", "Tints a material"),
            ("boolean", "Yes or No", "Switches a part or a key on"),
            ("choice", "Choice", "Picks one of several parts"),
        ],
    )
    choices: StringProperty(
        name="Options",
        description="What there is to choose from, with semicolons between",
        default="one; two",
    )

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("name", "feature", "kind", *["choices"] * (self.kind == "choice")):
            self.layout.prop(self, name)

    def run(self, context: Context) -> None:
        name = self.name.strip()
        options = tuple(map(Option, names_in(self.choices))) if self.kind == "choice" else ()
        gene = Gene(name, self.feature.strip() or name, self.kind, options=options)
        genes.add_gene(species_block_in(context), gene)
        upkeep.sync()
        context.scene.genetic.gene_index = context.scene.genetic.genes.find(name)


class GENETIC_OT_remove_gene(Action):
    """Remove the gene and its bindings from the species, and from everyone"""

    bl_idname = "genetic.remove_gene"
    bl_label = "Remove Gene"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if active_gene(context) else "Choose a gene in the list first"

    def run(self, context: Context) -> None:
        genes.remove_gene(species_block_in(context), active_gene(context).name)


class GENETIC_UL_genes(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        state, split = peek_in(context), layout.split(factor=0.72)
        known = state.species.genes if state else GeneSet([])
        icon = _KIND_ICONS[known[row.name].kind] if row.name in known else "NONE"
        split.label(text=row.name, icon=icon, translate=False)
        feature = split.row()
        feature.active = False
        feature.label(text=row.feature if row.feature != row.name else "", translate=False)

    def filter_items(self, context: Context, data: Any, name: str) -> tuple[list[int], list[int]]:
        """Search the features as well as the genes' names."""
        rows, wanted = getattr(data, name), self.filter_name.casefold().strip("*")
        flag = self.bitflag_filter_item
        shown = [flag * (wanted in f"{row.name} {row.feature}".casefold()) for row in rows]
        return shown, bpy.types.UI_UL_list.sort_items_by_name(rows) if self.use_filter_sort_alpha else []


class GENETIC_PT_genes(SpeciesTab):
    bl_label = "Genes"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "genes"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        listed(layout, context, "gene", "genetic.add_gene", "genetic.remove_gene", rows=6)
        if not (row := active_gene(context)):
            return
        gene = state.species.genes[row.name]
        layout.prop(row, "own_feature")
        heredity = ("blends", "inherited")
        groups: dict[str, list[tuple[str, ...]]] = {
            "real": [("low", "high", "usual", "spread"), ("low_label", "high_label"), heredity],
            "colour": [("spread",) if gene.palette else ("usual_colour", "spread"), heredity],
            "boolean": [("spread",), ("inherited",)],
            "choice": [("choices",), ("inherited",)],
        }
        for names in groups[gene.kind]:
            column = layout.column(align=True)
            for name in names:
                column.prop(row, name)


CLASSES = (GeneticGene, GENETIC_OT_add_gene, GENETIC_OT_remove_gene, GENETIC_UL_genes, GENETIC_PT_genes)
