"""The Species panel, where an artist starts, makes, refreshes, saves and loads a species."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Menu, UILayout

from ...blender.spawn import placement
from ...blender.storage import templates
from ...formats.recipe import Recipe, read_recipe
from ...jobs.progress import Steps, finish
from ...scene import species
from ...scene.state import SpeciesState, state_of
from ...wording import counted, listing
from ..common import viewport
from ..common.operators import Action, FileAction, Job, needs_object_mode, progress_text
from ..common.panels import SpeciesTab, big, fact, paragraph
from ..common.state import selected, species_block_in, transient

_MOST_NOTES = 12


class GENETIC_OT_load_sample(Action):
    """Bring in the sample villagers: a species and six parents, ready to breed"""

    bl_idname = "genetic.load_sample"
    bl_label = "Load Sample"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_object_mode(context)

    def run(self, context: Context) -> None:
        context.scene.genetic.species, characters = species.load_sample(context.scene)
        viewport.show_colours(context)
        viewport.present(context, characters)
        self.say(f"Loaded {len(characters)} parents. Now try Spawn Family")


class GENETIC_OT_make_species(Job):
    """Find genes in the selected character's shape keys, bones, materials and clothes.
    Several characters, whatever their meshes, become its first parents"""

    bl_idname = "genetic.make_species"
    bl_label = "Make Species"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if bpy.data.meshes else "There is no character in this file. Import one, or load the sample"

    def steps(self, context: Context) -> Steps[None]:
        sources = templates.chosen_characters(selected(context))
        species_block = yield from species.make_species_steps(sources, context.scene, Recipe())
        context.scene.genetic.species = species_block
        state = state_of(species_block)
        genes, parents = len(state.species.genes), len(state.base.founders)
        found = counted(genes, "gene") + f" and {counted(parents, 'parent')}" * bool(parents)
        self.say(f"{state.species.name} has {found}. Now try Spawn Family")


class GENETIC_OT_refresh(Job):
    """Read the template again and redevelop every spawned character.
    Their places, animation and slider edits stay"""

    bl_idname = "genetic.refresh"
    bl_label = "Refresh"

    def steps(self, context: Context) -> Steps[None]:
        yield from species.refresh_steps(species_block_in(context), context.scene)
        self.say("Refreshed")


class GENETIC_OT_map_again(Job):
    """Find the genes and bindings anew, as after correcting the anatomy or adding shape keys.
    Those that you have changed, added or removed stay so"""

    bl_idname = "genetic.map_again"
    bl_label = "Map Again"

    keep_edits: BoolProperty(
        name="Keep Edits",
        description="Keep your own changes to genes and bindings. Without this, all are found anew",
        default=True,
        options={"SKIP_SAVE"},
    )

    def steps(self, context: Context) -> Steps[None]:
        yield from species.map_again_steps(
            species_block_in(context), context.scene, keep_edits=self.keep_edits
        )
        self.say("Mapped again")


class GENETIC_OT_show_template(Action):
    """Show or hide the character that the species was made from. Edit it to change everyone"""

    bl_idname = "genetic.show_template"
    bl_label = "Show Template"

    shown: BoolProperty(name="Shown", description="Show it in viewports and renders", default=True)

    def run(self, context: Context) -> None:
        placement.show_template(species_block_in(context), context.scene, self.shown)


class GENETIC_OT_save_recipe(FileAction, Action):
    """Write the genes, bindings, groups, rules and breeding settings to a file that the commands can read"""

    bl_idname = "genetic.save_recipe"
    bl_label = "Save Recipe"
    bl_options = set()
    suffix = ".toml"

    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def run(self, context: Context) -> None:
        species.save_recipe(species_block_in(context), self.path())
        self.say(f"Saved {self.path()}")


class GENETIC_OT_load_recipe(FileAction, Action):
    """Lay a recipe's genes and settings over the species, or make a species of the selection with them"""

    bl_idname = "genetic.load_recipe"
    bl_label = "Load Recipe"
    suffix = ".toml"

    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return GENETIC_OT_make_species.why_disabled(context)

    def run(self, context: Context) -> None:
        recipe, scene = read_recipe(self.path()), context.scene
        if species_block := species_block_in(context):
            finish(species.refresh_steps(species_block, scene, recipe))
        else:
            sources = templates.chosen_characters(selected(context))
            scene.genetic.species = finish(species.make_species_steps(sources, scene, recipe))
        self.say(f"Loaded {self.path().name}")


class GENETIC_OT_show_colours(Action):
    """Set this viewport's Solid colour to Attribute, so that each character shows its own colours.
    Material Preview and renders always do"""

    bl_idname = "genetic.show_colours"
    bl_label = "Show Colours in Solid Mode"
    bl_options = set()

    def run(self, context: Context) -> None:
        viewport.show_colours(context)


class GENETIC_MT_species(Menu):
    bl_label = "Species"
    bl_description = "More ways to make, save and load a species"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("genetic.make_species", icon="RNA")
        layout.operator("genetic.load_sample", icon="COMMUNITY")
        layout.separator()
        layout.operator("genetic.load_recipe", text="Load Recipe…", icon="FILEBROWSER")
        layout.operator("genetic.save_recipe", text="Save Recipe…", icon="FILE_TICK")
        layout.separator()
        layout.operator("genetic.map_again", icon="RECOVER_LAST")
        layout.operator(
            "genetic.map_again", text="Map Again, Discarding Edits", icon="TRASH"
        ).keep_edits = False


class GENETIC_PT_species(SpeciesTab):
    bl_label = "Species"
    topic = "species"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return True

    def draw(self, context: Context) -> None:
        layout = self.layout
        if progress := transient.progress:
            layout.progress(text=progress_text(progress), factor=progress.done / max(progress.total, 1))
        elif species_block_in(context):  # In the bar's place, so that no panel jumps.
            row = layout.row(align=True)
            row.prop(context.scene.genetic, "species", text="", icon="RNA")
            row.menu("GENETIC_MT_species", text="", icon="DOWNARROW_HLT")
        if species_block_in(context):
            super().draw(context)
            return
        paragraph(layout, "New here? Start with six villagers.")
        big(layout).operator("genetic.load_sample", icon="COMMUNITY")
        layout.separator()
        paragraph(layout, "Or select your own characters, one or several.")
        big(layout).operator("genetic.make_species", icon="RNA")

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        species_block = species_block_in(context)
        if species.needs_refresh(species_block, state):
            paragraph(layout, "The species has changed. Refresh brings everyone up to date.", "INFO")
        collection, row = placement.template_collection(species_block), layout.row(align=True)
        hidden = bool(collection and collection.hide_viewport)
        row.operator("genetic.refresh", icon="FILE_REFRESH")
        icon: Any = "HIDE_ON" if hidden else "HIDE_OFF"
        row.operator("genetic.show_template", text="Template", icon=icon, depress=not hidden).shown = hidden
        if viewport.lacks_colours(context):
            layout.operator("genetic.show_colours", icon="SHADING_SOLID")


class GENETIC_PT_understood(SpeciesTab):
    bl_label = "What Was Found"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        found, column = species.summary_of(species_block_in(context)), layout.column(align=True)
        if not found:
            paragraph(layout, "Press Refresh to see this.", "INFO")
            return
        fact(column, "Size", f"{found['size']} m")
        fact(column, "Genes", f"{len(state.species.genes)} in {len(state.species.genes.features)} features")
        fact(column, "Bones", str(len(found["bones"])))
        fact(column, "Expressions", str(len(found["expressions"])))
        column = layout.box().column(align=True)
        row = column.split(factor=0.6)
        row.active = False
        row.label(text="Part")
        row.label(text="Chosen By")
        for part in found["parts"]:
            row = column.split(factor=0.6)
            row.label(text=part["name"], icon="MESH_DATA", translate=False)
            row.label(text=part["chosen_by"] or "always worn", translate=False)
        for heading, key in (("Warnings", "warnings"), ("Left Out", "left_out")):
            reasons: dict[str, list[str]] = {}
            for note in found[key]:
                reasons.setdefault(note["reason"], []).append(note["subject"])
            if reasons:
                box = layout.box()
                box.label(text=heading, icon="ERROR" if key == "warnings" else "INFO")
                for reason, subjects in list(reasons.items())[:_MOST_NOTES]:
                    paragraph(box, f"{listing(subjects, 3)}: {reason}")
                if len(reasons) > _MOST_NOTES:
                    paragraph(box, f"{len(reasons) - _MOST_NOTES} more: 'genetic inspect' lists them all.")


CLASSES = (
    GENETIC_OT_load_sample,
    GENETIC_OT_make_species,
    GENETIC_OT_refresh,
    GENETIC_OT_map_again,
    GENETIC_OT_show_template,
    GENETIC_OT_save_recipe,
    GENETIC_OT_load_recipe,
    GENETIC_OT_show_colours,
    GENETIC_MT_species,
    GENETIC_PT_species,
    GENETIC_PT_understood,
)
