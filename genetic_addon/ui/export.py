"""The Export panel, and its entry under File > Export."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, PropertyGroup, UILayout

from ..blender.spawn import character_objects
from ..formats.engines import ENGINES, MOST_LODS
from ..formats.recipe import MOST_WORKERS, Recipe, lods_from
from ..jobs.paths import as_path
from ..jobs.progress import Steps
from ..scene.exporting import export_scene_steps
from ..scene.state import SpeciesState
from ..wording import counted
from .common.operators import PATH_OPTIONS, Job
from .common.panels import SpeciesTab, big
from .common.state import selected_characters, species_block_in
from .motion.panel import draw_exported_takes

# Options that a recipe has under the same names.
_BREEDING = ("count", "generations", "seed")
_FILES = ("engine", "file_format", "lods", "atlas", "shape_keys", "shared_clips", "keep_bones", "bone_names")
_RUN = ("scene", "preview", "overwrite", "workers")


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
    count: IntProperty(name="Count", description="How many", default=Recipe.count, min=1, soft_max=10_000)
    generations: IntProperty(
        name="Generations", description="With more than 1, the crowd is made of families", default=1, min=1
    )
    seed: IntProperty(name="Seed", description="Another number gives another crowd", default=1, min=0)
    engine: EnumProperty(
        name="Engine",
        description="Whose axes, units and names the files get",
        items=[
            ("ANY", "Any", "Files that suit most programs"),
            *((name.upper(), name.title(), f"Axes, units and names for {name.title()}") for name in ENGINES),
        ],
    )
    file_format: EnumProperty(
        name="Format",
        description="The kind of file for each character",
        items=[("FBX", "FBX", "The fastest to write"), ("GLB", "glTF Binary", "Through Blender's exporter")],
    )
    lods: IntProperty(
        name="LODs",
        description="Further levels of detail, each with half the triangles of the one before",
        min=0,
        max=MOST_LODS,
    )
    atlas: BoolProperty(name="Texture Atlas", description="Give each character one mesh and one material")
    shared_clips: BoolProperty(
        name="Shared Clips", description="Write the takes once for all, instead of fitted inside each file"
    )
    keep_bones: BoolProperty(
        name="Unweighted Bones",
        description="Also write IK targets, sockets and the like. Unreal always gets them",
    )
    bone_names: EnumProperty(
        name="Bone Names",
        description="What a humanoid's bones are called in the files",
        items=[
            ("OWN", "As They Are", "The rig's own names"),
            ("UNREAL", "Unreal", "The names of Unreal's mannequin"),
            ("HUMANOID", "Humanoid", "The names that Unity and Godot map by themselves"),
        ],
    )
    scene: BoolProperty(
        name="Placed Scene", description="Also write everyone, where they stand, into one FBX"
    )
    workers: IntProperty(
        name="Workers",
        description="Processes that write at once. The files are the same with any number",
        default=1,
        min=1,
        soft_max=os.cpu_count() or 1,
        max=MOST_WORKERS,
    )
    shape_keys: BoolProperty(
        name="Expressions", description="Write expressions as blend shapes", default=True
    )
    preview: BoolProperty(name="Contact Sheet", description="Also render everyone into preview.png")
    overwrite: BoolProperty(name="Overwrite", description="Replace another crowd that is in the folder")


def _draw_options(layout: UILayout, options: Any) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    for names in (("scope", *_BREEDING * (options.scope == "NEW")), _FILES, _RUN):
        column = layout.column()
        for name in names:
            column.prop(options, name)


class GeneticExport(_ExportOptions, PropertyGroup):
    directory: StringProperty(description="The folder of the last export", options={"HIDDEN"})


class GENETIC_OT_export_crowd(_ExportOptions, Job):
    """Write one file for each character, with textures and crowd.json, into a folder"""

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
    def obstacle(cls, context: Context) -> str:
        return super().obstacle(context) or (
            "" if context.scene.genetic.export.directory else "Export once first"
        )

    def steps(self, context: Context) -> Steps[None]:
        return _export(self, context)


def _export(job: Job, context: Context) -> Steps[None]:
    species_block, options = species_block_in(context), context.scene.genetic.export
    if options.scope == "SELECTED":
        actors = selected_characters(context, species_block)
    else:
        here = set(context.scene.objects) if options.scope == "SCENE" else set()
        actors = [actor for actor in character_objects.spawned(species_block) if actor.rig in here] or None
    if options.directory or bpy.data.filepath:
        out = as_path(options.directory or "//crowd")
    else:
        out = Path(tempfile.mkdtemp(prefix="genetic_crowd_"))
    settings = {name: getattr(options, name) for name in (*_BREEDING, *_FILES, *_RUN)}
    settings |= {
        "engine": "" if options.engine == "ANY" else options.engine,
        "lods": lods_from(options.lods),
        "keep_bones": options.keep_bones or None,
        "bone_names": "" if options.bone_names == "OWN" else options.bone_names,
    }
    recipe = Recipe(**settings)
    options.directory = options.directory or str(out)  # Now, so that a stopped export can go on.
    crowd = yield from export_scene_steps(species_block, actors, recipe, out)
    kept = f" ({crowd.kept:,} up to date already)" * bool(crowd.kept)
    job.say(f"Wrote {counted(len(crowd.files), 'character')}{kept} to {out}")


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
