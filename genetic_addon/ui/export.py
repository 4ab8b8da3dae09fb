"""The Export panel, and its entry under File > Export."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, PropertyGroup, UILayout

from ..blender.spawn import character_objects
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.instances import backgrounds_among
from ..diagnostics import warn
from ..formats.recipe.options import BREEDING, OPTIONS, Recipe
from ..jobs.arguments import as_path, with_arguments
from ..jobs.progress import Steps
from ..scene.exporting import export_scene_steps
from ..scene.state import SpeciesState
from ..wording import counted
from .common.operators import PATH_OPTIONS, Job
from .common.options import option_property
from .common.panels import SpeciesTab, big
from .common.state import selected, selected_characters, species_block_in
from .motion.panel import draw_exported_takes

_SHOWN = {name: option for name, option in OPTIONS.items() if option.control}
_ONLY_FOR_FILES = ("file_format", "atlas", "shared_clips", "keep_bones", "scene", "workers")
"""An instanced crowd does not use these. They are greyed out, and keep their values for the next export."""


def _recipe_of(settings: Any) -> Recipe:
    """The recipe that the panel's properties stand for."""
    values = {name: getattr(settings, name) for name in _SHOWN}
    for name, option in _SHOWN.items():
        unticked = values[name] is False and getattr(Recipe, name) is None
        unused = settings.instanced and name in _ONLY_FOR_FILES
        if unticked or unused or (option.unset and values[name] == option.unset[0]):
            values[name] = None
    return with_arguments(Recipe(), **values)


class _ExportOptions:
    scope: EnumProperty(
        name="Export",
        description="Whom to write",
        items=[
            (
                "SCENE",
                "All Spawned",
                "Every spawned character of this species; if there are none, a new crowd",
            ),
            ("SELECTED", "Selected", "The selected characters"),
            ("NEW", "A New Crowd", "Breed from the parents straight to files, as the crowd command does"),
        ],
    )


# Blender registers the properties that it finds among a class's annotations.
_ExportOptions.__annotations__ |= {name: option_property(name) for name in _SHOWN}


def _draw_options(layout: UILayout, options: Any) -> None:
    """Draw three columns: whom to write, what is in each file, and the rest. Tick boxes go last in each."""
    layout.use_property_split, layout.use_property_decorate = True, False
    whom, files, rest = layout.column(), layout.column(), layout.column()
    whom.prop(options, "scope")
    for name, option in sorted(_SHOWN.items(), key=lambda item: item[1].kind == "boolean"):
        if option.group is not BREEDING:
            row = (files if option.group.changes == "every file" else rest).row()
            row.active = not (options.instanced and name in _ONLY_FOR_FILES)
            row.prop(options, name)
        elif options.scope == "NEW":
            whom.prop(options, name)


class GeneticExport(_ExportOptions, PropertyGroup):
    directory: StringProperty(description="The folder of the last export", options={"HIDDEN"})


class GENETIC_OT_export_crowd(_ExportOptions, Job):
    """Write one file for each character, or an instanced crowd, with crowd.json into a folder"""

    bl_idname = "genetic.export_crowd"
    bl_label = "Export Characters"
    bl_options = {"PRESET"}

    directory: StringProperty(
        name="Folder",
        description="Empty for 'crowd' beside the .blend or, if that is unsaved, a new temporary folder",
        subtype="DIR_PATH",
        options=PATH_OPTIONS,
    )
    filename: StringProperty(
        description="In the file browser, a folder inside the one shown", options={"HIDDEN", "SKIP_SAVE"}
    )
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    browsing: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Any:
        self.share(context.scene.genetic.export)
        self.browsing = True
        # The browser opens on the .blend's own folder, or the user's, which a crowd would litter.
        self.filename = "" if self.directory else "crowd"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        _draw_options(self.layout, self)

    def execute(self, context: Context) -> Any:
        if self.filename:
            self.directory = os.path.join(self.directory, self.filename)  # noqa: PTH118 - it may start with //
            self.filename = ""
        if not self.browsing:
            return super().execute(context)
        # The file browser ends this operator as it closes, so another has to show the progress.
        self.share(context.scene.genetic.export)
        bpy.ops.genetic.export_as_set("INVOKE_DEFAULT")
        return {"FINISHED"}

    def steps(self, context: Context) -> Steps[None]:
        self.share(context.scene.genetic.export)
        return _export(self, context)


class GENETIC_OT_export_as_set(Job):
    """Export again, with the same settings and to the same folder"""

    bl_idname = "genetic.export_as_set"
    bl_label = "Export Again"
    bl_options = set()
    stopped = "Stopped. Any finished files are kept, and Export Again goes on from there"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return super().why_disabled(context) or (
            "" if context.scene.genetic.export.directory else "Export once first"
        )

    def steps(self, context: Context) -> Steps[None]:
        return _export(self, context)


def _export(job: Job, context: Context) -> Steps[None]:
    species_block, options = species_block_in(context), context.scene.genetic.export
    characters: list[CharacterObject] | None
    if options.scope == "SELECTED":
        objects, characters = selected(context), selected_characters(context, species_block)
    else:
        objects = list(context.scene.objects) if options.scope == "SCENE" else []
        here = set(objects)
        characters = [one for one in character_objects.spawned(species_block) if one.rig in here]
    backgrounds = backgrounds_among(sorted(objects, key=lambda item: item.name), species_block)
    if backgrounds and not options.instanced:
        warn(f"{next(iter(backgrounds)).name} is left out. To export a background crowd, tick Instanced.")
        backgrounds = {}
    if not (characters or backgrounds or options.scope == "SELECTED"):
        characters = None
    if options.directory or bpy.data.filepath:
        out = as_path(options.directory or "//crowd")
    else:
        out = Path(tempfile.mkdtemp(prefix="genetic_crowd_"))
    options.directory = options.directory or str(out)  # Now, so that a stopped export can go on.
    crowd = yield from export_scene_steps(species_block, characters, _recipe_of(options), out, backgrounds)
    kept = f" ({crowd.kept:,} up to date already)" * bool(crowd.kept)
    job.say(f"Wrote {counted(crowd.count, 'character')}{kept} to {out}")


def menu_entry(self: Any, context: Context) -> None:
    self.layout.operator("genetic.export_crowd", text="Genetic Characters (.fbx/.glb)")


class GENETIC_PT_export(SpeciesTab):
    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        _draw_options(layout, context.scene.genetic.export)
        draw_exported_takes(layout, context)
        row = big(layout)
        row.operator("genetic.export_crowd", text="Export Characters…", icon="EXPORT")
        row.operator("genetic.export_as_set", text="", icon="FILE_REFRESH")
        layout.operator("genetic.export_pedigree", text="Export Pedigree…", icon="OUTLINER")


CLASSES = (GeneticExport, GENETIC_OT_export_crowd, GENETIC_OT_export_as_set, GENETIC_PT_export)
