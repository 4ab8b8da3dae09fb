"""The Fitting Room's Genes panel shows the active character's sliders, and randomises unlocked genes."""

import json
from typing import Any

import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, UILayout

from ...genetics import Gene, Individual
from ...math3d.colour import linear_to_srgb
from ...scene import characters
from ...scene.state import SpeciesState, cache_of
from ..common.operators import Action
from ..common.state import required_character, selected_characters, title
from . import sliders
from .bases import InFittingRoom, OnCharacter

_LOCKS = "genetic_locks"
"""The scene's property that lists the features that Randomise leaves alone."""


def _locks(context: Context) -> list[str]:
    return json.loads(context.scene.get(_LOCKS, "[]"))


class GENETIC_OT_randomise(OnCharacter):
    """Give the selected characters new genes, but for the locked features"""

    bl_idname = "genetic.randomise"
    bl_label = "Randomise"

    seed: IntProperty(name="Seed", description="Another number gives another character", min=0)

    def invoke(self, context: Context, event: Event) -> Any:
        self.seed += 1
        return self.execute(context)

    def run(self, context: Context) -> None:
        for character in selected_characters(context) or [required_character(context)]:
            characters.randomise_genes(character, self.seed, _locks(context))


class GENETIC_OT_lock_feature(Action):
    """Keep this feature as it is when randomising"""

    bl_idname = "genetic.lock_feature"
    bl_label = "Lock Feature"
    bl_options = {"UNDO", "INTERNAL"}

    feature: StringProperty(description="The feature to lock, or to unlock")

    def run(self, context: Context) -> None:
        context.scene[_LOCKS] = json.dumps(sorted(set(_locks(context)) ^ {self.feature}))


class GENETIC_PT_sliders(InFittingRoom):
    bl_label = "Genes"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if not (shown := self.active_genome(context)):
            return
        character, state, person = shown
        own, locks, row = context.scene.genetic.character, _locks(context), layout.row(align=True)
        layout.use_property_split = row.use_property_split = False
        row.prop(own, "search", text="", icon="VIEWZOOM")
        row.prop(own, "passive", text="", icon="GHOST_ENABLED")
        sections: dict[str, list[Gene]] = {}
        for gene in state.species.genes:
            if gene is state.species.genes.body and len(gene.options) == 1:
                continue
            if own.search.casefold().replace(" ", "_") in f"{gene.name} {gene.feature}".casefold():
                section = gene.feature if gene.chromosome == "appearance" else gene.chromosome
                sections.setdefault(section, []).append(gene)
        ready = cache_of(character.species_block).is_ready()
        for name, genes in sections.items():
            searching = "search" * bool(own.search)
            header, body = layout.panel(f"genetic_{searching}_{name}"[:60], default_closed=not searching)
            header.label(text=title(name), translate=False)
            side = header.row(align=True)
            side.alignment = "RIGHT"
            if giver := state.person(person.origins.get(name, "")):
                origin = side.row()
                origin.active = False
                origin.label(text=f"from {giver.name.partition(' ')[0]}", translate=False)
            icon: Any = "LOCKED" if name in locks else "UNLOCKED"
            side.operator("genetic.lock_feature", text="", icon=icon, emboss=False).feature = name
            if body:
                column = body.column(align=True)
                column.enabled = ready
                for gene in genes:
                    _draw_gene(column, context, gene, person if own.passive else None)


def _draw_gene(layout: UILayout, context: Context, gene: Gene, carrier: Individual | None) -> None:
    row = layout.split(factor=0.76, align=True) if carrier else layout
    label = title(gene.name.removeprefix(gene.feature.removesuffix("s") + "_"))
    text = "" if gene.kind in ("colour", "choice") and gene.name == gene.feature else label
    name = sliders.property_of(gene.name)
    row.prop(context.scene.genetic_sliders, name, text=text, slider=True, translate=False)
    if carrier and not gene.inherited:
        row.label(text="")
    elif carrier and isinstance(value := carrier.passive[gene.name], tuple):
        row.template_node_socket(color=(*linear_to_srgb(np.array(value)), 1.0))
    elif carrier:
        row.label(text=f" {value:.2f}" if isinstance(value, float) else f" {value}", translate=False)


CLASSES = (GENETIC_OT_randomise, GENETIC_OT_lock_feature, GENETIC_PT_sliders)
