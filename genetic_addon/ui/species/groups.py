"""The Groups panel edits the peoples within a species, each with its share of a crowd and its own ranges."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...diagnostics import GeneticError
from ...genetics import Group
from ...jobs.progress import Steps
from ...scene import genes
from ...scene.clothes import dressing
from ...scene.state import SpeciesState, cache_of, state_of
from ..common.operators import Action, DialogAction, Job
from ..common.panels import Rows, SpeciesTab, listed, paragraph
from ..common.state import (
    SHARE,
    active_row,
    as_text,
    completions,
    names_in,
    peek_in,
    selected_characters,
    species_block_in,
    species_groups,
    state_in,
    stored,
    tidy,
)


def _field(kind: Any, field: str, take: Callable[[Any], Any], **options: Any) -> Any:
    """Return a property for a field of the row's group. `take` turns what was entered into its value."""

    def read(row: Any, state: SpeciesState) -> Any:
        value = getattr(state.breeding.group(row.name), field)
        return as_text(value) if isinstance(value, tuple) else value

    def write(row: Any, species_block: Text, value: Any) -> None:
        group = state_of(species_block).breeding.group(row.name)
        genes.set_group(species_block, row.name, replace(group, **{field: take(value)}))

    return stored(kind, "groups", read, write, **options)


def _gene_names(self: Any, context: Context, text: str) -> list[str]:
    return [gene.name for gene in state.species.genes] if (state := peek_in(context)) else []


def _trait_names(self: Any, context: Context, text: str) -> list[str]:
    return completions(text, _gene_names(self, context, text))


def groups_or_new(self: Any, context: Context, text: str) -> list[Any]:
    """List the groups for a field that may also make one, so that a new name does not look like a mistake."""
    known = species_groups(self, context, text)
    return [*known, *[(text, "New group")] * (text.strip() not in ("", *known))]


class GeneticGroup(PropertyGroup):
    label: _field(StringProperty, "name", str.strip, name="Name", description="Double-click to rename")
    share: _field(
        FloatProperty,
        "share",
        lambda share: share or None,
        name="Share",
        description="Its share of a crowd. With 0, it follows from the number of its parents",
        **SHARE,
    )
    founders: _field(
        IntProperty,
        "founders",
        lambda count: count or None,
        name="Parents",
        description="At least this many; the missing ones are drawn. With 0, as many as are needed",
        min=0,
        max=10_000,
    )
    traits: _field(
        StringProperty,
        "traits",
        lambda text: names_in(text) or None,
        name="Traits",
        description="Genes or features that never mutate in it. Empty finds those that its parents share",
        search=_trait_names,
    )
    adults_only: _field(
        BoolProperty,
        "adults_only",
        lambda only: only or None,
        name="Adults Only",
        description="In a new crowd, nobody under 18 belongs to it",
    )


def _active_group(context: Context) -> Group:
    settings = context.scene.genetic
    if not (row := active_row(settings.groups, settings.group_index)):
        raise GeneticError("No group is chosen. Choose one in the list.")
    return state_in(context).breeding.group(row.name)


class _OnGroup(Action):
    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if species_block_in(context) and context.scene.genetic.groups else "Add a group first"


class GENETIC_OT_add_group(Action):
    """Add a group, such as a village or a clan, whose members mostly marry among themselves"""

    bl_idname = "genetic.add_group"
    bl_label = "Add Group"

    name: StringProperty(name="Name", description="The group's name", default="Group")

    def run(self, context: Context) -> None:
        species_block = species_block_in(context)
        taken = [group.name for group in state_of(species_block).breeding.groups if group.name]
        names = (self.name, *(f"{self.name} {number}" for number in range(2, len(taken) + 3)))
        name = next(name for name in names if name not in taken)
        genes.set_group(species_block, name, Group(name))
        context.scene.genetic.group_index = len(taken)


class GENETIC_OT_remove_group(_OnGroup):
    """Remove the group. Its members stay, in no group"""

    bl_idname = "genetic.remove_group"
    bl_label = "Remove Group"

    def run(self, context: Context) -> None:
        genes.set_group(species_block_in(context), _active_group(context).name, None)
        if not species_groups(self, context, ""):
            dressing.fill_crowds_with_groups(species_block_in(context), False)


class GENETIC_OT_join_group(_OnGroup, Job):
    """Move the selected characters into this group, and dress them as it dresses"""

    bl_idname = "genetic.join_group"
    bl_label = "Assign Selected"

    def steps(self, context: Context) -> Steps[None]:
        species_block, group = species_block_in(context), _active_group(context)
        if not (chosen := selected_characters(context, species_block)):
            raise GeneticError("No spawned character is selected. Select those who are to join.")
        yield from cache_of(species_block).compile_steps()
        dressing.join_group(chosen, group.name)
        self.say(f"{len(chosen):,} joined {group.name}")


class GENETIC_OT_limit_group(_OnGroup, DialogAction):
    """Keep one gene of this group within limits of its own"""

    bl_idname = "genetic.limit_group"
    bl_label = "Limit a Gene"

    gene: StringProperty(name="Gene", description="The gene to limit", search=_gene_names)
    low: FloatProperty(name="Min", description="The group's lowest value")
    high: FloatProperty(name="Max", description="The group's highest value")
    first: FloatVectorProperty(
        name="From", description="One end of its colours", subtype="COLOR", min=0, max=1
    )
    last: FloatVectorProperty(name="To", description="The other end", subtype="COLOR", min=0, max=1)
    choices: StringProperty(name="Options", description="Those that it may have, with semicolons between")
    always: BoolProperty(name="Has It", description="Whether all of the group have it, or none")

    def draw(self, context: Context) -> None:
        known = state_in(context).species.genes
        names = {
            "real": ("low", "high"),
            "colour": ("first", "last"),
            "choice": ("choices",),
            "boolean": ("always",),
        }
        self.layout.use_property_split = True
        for name in ("gene", *(names[known[self.gene].kind] if self.gene in known else ())):
            self.layout.prop(self, name)

    def run(self, context: Context) -> None:
        species_block, group = species_block_in(context), _active_group(context)
        limit = {
            "real": tidy((self.low, self.high)),
            "colour": tidy((self.first, self.last)),
            "choice": names_in(self.choices),
            "boolean": self.always,
        }[state_of(species_block).species.genes[self.gene].kind]
        profile = {**group.profile, self.gene: limit}
        genes.set_group(species_block, group.name, replace(group, profile=profile))


class GENETIC_OT_remove_limit(_OnGroup):
    """Give the group this gene's whole range again"""

    bl_idname = "genetic.remove_limit"
    bl_label = "Remove Limit"

    gene: StringProperty(description="The gene to set free", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        group = _active_group(context)
        profile = {name: limit for name, limit in group.profile.items() if name != self.gene}
        genes.set_group(species_block_in(context), group.name, replace(group, profile=profile))


class GENETIC_UL_groups(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        layout.prop(row, "label", text="", emboss=False, icon="GROUP")


class GENETIC_PT_groups(SpeciesTab):
    bl_label = "Groups"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "groups"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic
        listed(layout, context, "group", "genetic.add_group", "genetic.remove_group", rows=2)
        if not (row := active_row(settings.groups, settings.group_index)):
            paragraph(layout, "A group keeps its own looks in a mixed crowd.")
            return
        for name in ("share", "founders", "traits", "adults_only"):
            layout.prop(row, name)
        column = layout.column(align=True)
        for gene, limit in state.breeding.group(row.name).profile.items():
            ends = limit if isinstance(limit, tuple) else (limit,)
            real = gene in state.species.genes and state.species.genes[gene].kind == "real"
            line = column.row(align=True)
            line.label(text=f"{gene}: {' to '.join(map(str, ends))}" if real else gene, translate=False)
            line.operator("genetic.remove_limit", text="", icon="X", emboss=False).gene = gene
        layout.operator("genetic.limit_group", icon="ADD")
        layout.operator("genetic.join_group", icon="GROUP")
        layout.prop(settings.inheritance, "mixing")
        layout.prop(settings.wardrobe, "groups_only")


CLASSES = (
    GeneticGroup,
    GENETIC_OT_add_group,
    GENETIC_OT_remove_group,
    GENETIC_OT_join_group,
    GENETIC_OT_limit_group,
    GENETIC_OT_remove_limit,
    GENETIC_UL_groups,
    GENETIC_PT_groups,
)
