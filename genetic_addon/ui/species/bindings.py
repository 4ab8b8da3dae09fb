"""The Bindings panel shows and edits what the active gene drives."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, UILayout

from ...body.bindings import AGE, BINDING_KINDS, SEX, Binding
from ...body.template import Template
from ...diagnostics import GeneticError
from ...formats.recipe.species import binding_to_data
from ...scene import genes
from ...scene.state import SpeciesState, cache_of
from ...wording import listing
from ..common.operators import Action
from ..common.panels import SpeciesTab, paragraph
from ..common.state import as_text, completions, names_in, species_block_in, state_in, tidy
from .genes import active_gene

_MOST_POINTS = 32
_LISTS = ("keys", "bones", "parts", "masks")
_KIND_LABELS = {
    "keys": ("Shape Keys", "Set shape keys, on every part that has them", "SHAPEKEY_DATA"),
    "bones": ("Bones", "Lengthen or thicken bones, and their mirror images", "BONE_DATA"),
    "tint": ("Tint", "Give a material the gene's colour", "COLOR"),
    "mix": ("Material Mix", "Mix another material's colour into a material", "NODE_MATERIAL"),
    "input": ("Node Input", "Set a colour or number input of a shader node", "NODE"),
    "parts": ("Parts", "Wear parts, and hide the skin under them", "MOD_CLOTH"),
}
"""Each binding kind's name, tooltip and icon. A kind that is missing here fails on import."""
_KINDS = [(kind, *_KIND_LABELS[kind], number) for number, kind in enumerate(BINDING_KINDS)]
_FIRST_KIND = {"real": "keys", "colour": "tint", "boolean": "parts", "choice": "parts"}


def _search(names: Callable[[Template], Iterable[str]], *, several: bool = True) -> Any:
    def search(self: Any, context: Context, text: str) -> list[str]:
        try:
            known = names(cache_of(species_block_in(context)).loaded().template)
        except GeneticError:
            return []
        return completions(text, known) if several else list(known)

    return search


_key_names = _search(lambda template: template.keys)
_bone_names = _search(lambda template: template.skeleton.names)
_part_names = _search(lambda template: template.parts)
_mask_names = _search(lambda template: [name for part in template.parts.values() for name in part.masks])
_material_names = _search(lambda template: template.materials, several=False)


def _option_names(self: Any, context: Context, text: str) -> list[str]:
    known = state_in(context).species.genes
    return [option.name for option in known[self.gene].options] if self.gene in known else []


def _region_names(self: Any, context: Context, text: str) -> list[str]:
    def regions(template: Template) -> Iterable[str]:
        return template.materials[self.material].regions if self.material in template.materials else ()

    return list(_search(regions, several=False)(self, context, text))


def _field(name: str) -> str:
    """Return the operator's property for a binding's field. It cannot be `keys`, which is a method."""
    return "shape_keys" if name == "keys" else name


class GENETIC_OT_edit_binding(Action):
    """Say what the gene drives: shape keys, bones, a material, or the parts that are worn"""

    bl_idname = "genetic.edit_binding"
    bl_label = "What the Gene Changes"

    index: IntProperty(description="Among the species' bindings; -1 adds one", default=-1, options={"HIDDEN"})
    gene: StringProperty(description="Empty for the one chosen in the list", options={"HIDDEN"})
    kind: EnumProperty(name="Drives", description="What the gene changes", items=_KINDS)
    shape_keys: StringProperty(
        name="Keys", description="Shape keys, with semicolons between", search=_key_names
    )
    sex: EnumProperty(
        name="Shows On",
        description="Limit it to adults of one sex",
        items=[("all", "Everyone", "Anyone"), ("female", "Women", "Only women"), ("male", "Men", "Only men")],
    )
    bones: StringProperty(
        name="Bones", description="With semicolons between. Empty for all", search=_bone_names
    )
    axis: EnumProperty(
        name="Scale",
        description="Which way the bones grow",
        items=[
            ("length", "Length", "Along them"),
            ("girth", "Girth", "Across"),
            ("size", "Size", "Both ways"),
        ],
    )
    material: StringProperty(
        name="Material",
        description="The material of the template that the gene changes",
        search=_material_names,
    )
    other: StringProperty(name="Mix In", description="The material to mix in", search=_material_names)
    mode: EnumProperty(
        name="Mode",
        description="How the gene's colour is applied",
        items=[
            ("recolour", "Recolour", "Keep only the material's light and shade"),
            ("multiply", "Multiply", "Also keep differences of hue, such as lips on skin"),
            ("paint", "Paint", "Lay a region, such as wrinkles, over the other tints"),
        ],
    )
    region: StringProperty(
        name="Region",
        description="The stretch of the material that changes. Empty for all of it",
        search=_region_names,
    )
    contrast: FloatProperty(
        name="Contrast", description="Below 1, light and shade are flattened", default=1, min=0, soft_max=2
    )
    tolerance: FloatProperty(
        name="Tolerance",
        description="Above 0, only colours this near to the material's main one change",
        min=0,
        soft_max=2,
    )
    node: StringProperty(name="Node", description="The node's name or label. Empty for the main shader")
    input: StringProperty(
        name="Input",
        description="The name of the node's socket that the gene sets, such as Roughness",
        default="Roughness",
    )
    parts: StringProperty(name="Parts", description="Objects, with semicolons between", search=_part_names)
    option: StringProperty(name="Option", description="The choice that wears them", search=_option_names)
    masks: StringProperty(
        name="Masks", description="Mask modifiers that hide the skin under them", search=_mask_names
    )
    points: IntProperty(
        name="Curve Points",
        description="Points joined by straight lines. With 0, the usual curve of this kind of binding",
        min=0,
        max=_MOST_POINTS,
    )
    values: FloatVectorProperty(name="Gene", description="The gene's value", size=_MOST_POINTS)
    results: FloatVectorProperty(
        name="Result", description="The key's value, the bones' scale or the input there", size=_MOST_POINTS
    )

    def invoke(self, context: Context, event: Event) -> Any:
        species = state_in(context).species
        for name in self.properties.bl_rna.properties.keys():  # noqa: SIM118
            if name not in ("rna_type", "index", "gene"):
                self.properties.property_unset(name)
        if 0 <= self.index < len(species.bindings):
            self._show(species.bindings[self.index])
        elif self.gene in species.genes:
            self.kind = _FIRST_KIND[species.genes[self.gene].kind]
        return context.window_manager.invoke_props_dialog(self, width=380, title=f"Binding of {self.gene}")

    def _show(self, binding: Binding) -> None:
        self.kind, self.gene = binding.kind, binding.gene
        for name, value in vars(binding).items():
            if name == "curve":
                self.points = min(len(value), _MOST_POINTS)
                for point, (x, y) in enumerate(value[:_MOST_POINTS]):
                    self.values[point], self.results[point] = x, y
            elif name not in genes.KEPT_FIELDS and value != "":
                setattr(self, _field(name), as_text(value) if name in _LISTS else value)

    def _names(self) -> list[str]:
        hidden = ("gene", *genes.KEPT_FIELDS)
        return [field.name for field in fields(BINDING_KINDS[self.kind]) if field.name not in hidden]

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "kind")
        for name in self._names():
            if name != "curve":
                layout.prop(self, _field(name))
        if "curve" in self._names():
            layout.prop(self, "points")
            column = layout.column(align=True)
            column.use_property_split = False
            for point in range(self.points):
                row = column.row(align=True)
                row.prop(self, "values", index=point, text="Gene")
                row.prop(self, "results", index=point, text="Result")

    def run(self, context: Context) -> None:
        row = active_gene(context)
        data: dict[str, Any] = {"kind": self.kind, "gene": self.gene or (row.name if row else "")}
        for name in self._names():
            if name == "curve" and self.points:
                data[name] = sorted(tidy(list(zip(self.values, self.results, strict=True))[: self.points]))
            elif name != "curve" and (name, value := tidy(getattr(self, _field(name)))) != ("sex", "all"):
                data[name] = list(names_in(value)) if name in _LISTS else value
        genes.set_binding(species_block_in(context), self.index if self.index >= 0 else None, data)


class GENETIC_OT_remove_binding(Action):
    """Stop the gene from driving this"""

    bl_idname = "genetic.remove_binding"
    bl_label = "Remove Effect"

    index: IntProperty(description="Among the species' bindings", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        genes.remove_binding(species_block_in(context), self.index)


def _draw_bindings(layout: UILayout, state: SpeciesState, gene: str) -> None:
    column = layout.column(align=True)
    for index, binding in enumerate(state.species.bindings):
        if binding.gene == gene:
            data, row = binding_to_data(binding), column.row(align=True)
            label, _, icon = _KIND_LABELS[binding.kind]
            text = data.get("material") or listing(data.get(binding.kind, [label]), 2) or "All bones"
            text += f": {data['region']}" if "region" in data else ""
            edit = row.operator("genetic.edit_binding", text=text, icon=icon, translate=False)
            edit.index, edit.gene = index, gene
            row.operator("genetic.remove_binding", text="", icon="X").index = index
    add = layout.operator("genetic.edit_binding", text="Add an Effect", icon="ADD")
    add.index, add.gene = -1, gene


class GENETIC_PT_bindings(SpeciesTab):
    bl_label = "What It Changes"
    bl_parent_id = "GENETIC_PT_genes"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if row := active_gene(context):
            _draw_bindings(layout, state, row.name)


class GENETIC_PT_sex_and_age(SpeciesTab):
    bl_label = "Sex and Age"
    bl_parent_id = "GENETIC_PT_genes"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        for gene, about in ((SEX, "Sex: -1 is female, 1 is male"), (AGE, "Age, in years")):
            paragraph(layout, about)
            _draw_bindings(layout, state, gene)


CLASSES = (
    GENETIC_OT_edit_binding,
    GENETIC_OT_remove_binding,
    GENETIC_PT_bindings,
    GENETIC_PT_sex_and_age,
)
