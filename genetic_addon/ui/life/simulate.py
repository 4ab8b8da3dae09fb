"""The Direct panel: laying out a shot, and baking a crowd's life into it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Scene, UILayout

from ...diagnostics import GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import MOST_AGENTS, MOST_MINUTES, Settings
from ...jobs.arguments import as_path, with_arguments
from ...jobs.progress import Steps
from ...jobs.simulate.minds import with_mind
from ...scene.simulation import directing, simulating
from ...scene.state import SpeciesState
from ...wording import counted
from ..common import viewport
from ..common.operators import PATH_OPTIONS, Action, Job, needs_object_mode, progress_text
from ..common.options import option_property
from ..common.panels import SpeciesTab, big, paragraph
from ..common.state import selected_characters, species_block_in, tidy, transient

_MANY = 300
_PRESETS: tuple[tuple[str, str, str, Any], ...] = (
    ("street", "Street", "People pass up and down, and some stop to talk", "TRACKING_FORWARDS"),
    ("square", "Square", "A market: people talk, browse, queue, sit and stroll", "COMMUNITY"),
    ("audience", "Audience", "People watch from a stand, applaud and cheer", "HIDE_OFF"),
    ("procession", "Procession", "People march past in ranks, between onlookers", "CURVE_PATH"),
)
_SHOT = {"count": 60, "minutes": 0.25}
"""What a preset sets, where the artist has not."""


class _Options:
    scope: EnumProperty(
        name="Who",
        description="Whom to simulate",
        items=[
            (
                "SCENE",
                "Spawned, or New",
                "The crowd that is spawned in this scene, or else a new one. Rows and family trees stay",
            ),
            ("SELECTED", "Selected", "The selected characters"),
            ("NEW", "A New Crowd", "Breed a crowd from the parents"),
        ],
    )
    count: IntProperty(
        name="Count",
        description="How many in a new crowd",
        default=Recipe.count,
        min=1,
        soft_max=500,
        max=MOST_AGENTS,
    )
    generations: IntProperty(
        name="Generations", description="With more than 1, parents walk with their children", default=1, min=1
    )
    seed: IntProperty(name="Seed", description="Another number gives another run", default=1, min=0)
    minutes: FloatProperty(
        name="Minutes",
        description="How long they live; a day is 1440",
        default=Settings.minutes,
        min=0.02,
        max=MOST_MINUTES,
    )
    bake_from: FloatProperty(name="Bake From", description="The minute at which the animation begins", min=0)
    bake_minutes: FloatProperty(
        name="Bake Minutes", description="How long the animation is; 0 for all of a short run", min=0
    )
    speed: FloatProperty(
        name="Speed", description="A factor on every walking speed", default=1, min=0.25, max=4
    )
    mind: EnumProperty(
        name="Mind",
        description="What decides where they go",
        items=[
            ("auto", "Automatic", "Village if the scene has an institution, and Walk otherwise"),
            ("walk", "Walk", "From goal to goal and along the paths, in families"),
            ("village", "Village", "By their needs, roles and plans"),
            ("script", "Script", "Run a Python file that defines mind(agent, scenery)"),
        ],
    )
    script: StringProperty(
        name="Script", description="The Python file to run", subtype="FILE_PATH", options=PATH_OPTIONS
    )
    under_way: BoolProperty(
        name="Already Under Way",
        description="People are in the middle of things on the first frame, not setting off",
        default=Settings.under_way,
    )
    in_place: BoolProperty(
        name="Start in Place",
        description="Spawned characters begin where they stand, not at the starts",
    )
    directory: StringProperty(
        name="Export To",
        description="If given, also write life.json, scene.fbx and the crowd into this folder",
        subtype="DIR_PATH",
        options=PATH_OPTIONS,
    )
    overwrite: BoolProperty(name="Overwrite", description="Replace another run that is in the folder")
    engine: option_property("engine")
    instanced: option_property("instanced")


class GeneticSimulate(_Options, PropertyGroup):
    pass


class GENETIC_OT_use_preset(Action):
    """Lay out a usual shot"""

    bl_idname = "genetic.use_preset"
    bl_label = "Lay Out Shot"

    preset: EnumProperty(name="Shot", description="The kind of shot", items=[entry[:3] for entry in _PRESETS])

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        about = next(entry[2] for entry in _PRESETS if entry[0] == properties.preset)
        return f"{about}. Lays out zones and a camera on your own ground, or brings a set if there is none"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return super().why_disabled(context) or needs_object_mode(context)

    def run(self, context: Context) -> None:
        species_block, scene = species_block_in(context), context.scene
        options = scene.genetic.simulate
        usual = {name: value for name, value in _SHOT.items() if not options.is_property_set(name)}
        people = len(simulating.own_crowd(species_block, scene)) or int(usual.get("count", options.count))
        directing.lay_out_preset(self.preset, species_block, scene, people)
        for name, value in usual.items():
            setattr(options, name, value)
        look_through_camera(context)
        viewport.show_colours(context)
        self.say(f"Laid out the {self.preset}. Now press Simulate")


def look_through_camera(context: Context) -> None:
    if view := getattr(context.space_data, "region_3d", None):
        context.space_data.camera, view.view_perspective = context.scene.camera, "CAMERA"


@contextmanager
def keeping_camera_view(context: Context) -> Iterator[None]:
    """Return to the camera's view afterwards. Blender leaves it while the set is read in another scene."""
    view = getattr(context.space_data, "region_3d", None)
    looking = view is not None and view.view_perspective == "CAMERA"
    try:
        yield
    finally:
        if looking:
            look_through_camera(context)


def recipe_of(scene: Scene) -> Recipe:
    """Return the panel's settings as a recipe, but for the mind."""
    options = scene.genetic.simulate
    numbers = ("minutes", "bake_from", "bake_minutes", "speed")
    table = {name: tidy(getattr(options, name)) or None for name in numbers} | {
        "under_way": options.under_way
    }
    return Recipe(
        **{name: getattr(options, name) for name in ("count", "generations", "seed", "overwrite")},
        out=as_path(options.directory or None),
        tables={"simulation": table, "village": {"start_hour": tidy(scene.genetic.village.start_hour)}},
        origin="The Direct panel",
    )


class GENETIC_OT_load_village(Action):
    """Bring in the sample village, marked and ready to simulate in"""

    bl_idname = "genetic.load_village"
    bl_label = "Load Sample Village"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_object_mode(context)

    def run(self, context: Context) -> None:
        viewport.look_at(context, *simulating.load_village(context.scene, species_block_in(context)), tilt=35)
        self.say("Loaded the village. Now press Simulate")


class GENETIC_OT_simulate(_Options, Job):
    """Let a crowd live in this scene's set, and bake what it does as ordinary animation"""

    bl_idname = "genetic.simulate"
    bl_label = "Simulate"
    bl_options = {"UNDO"}

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return super().why_disabled(context) or needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        species_block, scene = species_block_in(context), context.scene
        self.share(options := scene.genetic.simulate)
        characters = None
        if options.scope == "SELECTED":
            characters = selected_characters(context, species_block)
        elif options.scope == "SCENE":
            characters = simulating.own_crowd(species_block, scene) or None
        scripted = options.mind == "script"
        if scripted and not options.script:
            raise GeneticError("No script is given. Choose a Python file, or another mind.")
        recipe, script = with_mind(recipe_of(scene), options.script if scripted else options.mind)
        if recipe.out and (options.engine != "ANY" or options.instanced):
            engine = None if options.engine == "ANY" else options.engine
            recipe = with_arguments(recipe, engine=engine, instanced=options.instanced)
        with keeping_camera_view(context):
            baked = yield from simulating.simulate_scene_steps(
                species_block, scene, characters, recipe, script, in_place=options.in_place
            )
        viewport.show_colours(context)
        scene.frame_set(scene.frame_current)
        if options.scope != "SELECTED":
            viewport.present(context, baked, tilt=45)
        who = counted(len(baked), "character")
        self.say(f"Baked {who} up to frame {scene.frame_end}. Press Space to play")


class GENETIC_PT_simulate(SpeciesTab):
    bl_label = "Direct"
    bl_parent_id = "GENETIC_PT_animate"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        options, shots = context.scene.genetic.simulate, layout.column(align=True)
        grid = shots.grid_flow(columns=2, row_major=True, even_columns=True, align=True)
        for preset, label, _, icon in _PRESETS:
            grid.operator("genetic.use_preset", text=label, icon=icon).preset = preset
        shots.operator("genetic.load_village", icon="HOME")
        column = layout.column()
        for name in ("scope", *["count"] * (options.scope != "SELECTED"), "seed", "minutes"):
            column.prop(options, name)
        if options.scope != "SELECTED" and options.count > _MANY:
            hint = "So many are slow to bake. Breed > Background Crowd seats thousands at once."
            paragraph(layout, hint, "INFO")
        if progress := transient.progress:
            big(layout).progress(text=progress_text(progress), factor=progress.done / max(progress.total, 1))
        else:
            big(layout).operator("genetic.simulate", icon="PLAY")


class GENETIC_PT_simulate_more(SpeciesTab):
    bl_label = "Bake and Export"
    bl_parent_id = "GENETIC_PT_simulate"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        options, column = context.scene.genetic.simulate, layout.column()
        names = [
            "mind",
            *["script"] * (options.mind == "script"),
            *["generations"] * (options.scope != "SELECTED"),
        ]
        names += ["speed", "under_way", "in_place", "bake_from", "bake_minutes", "directory"]
        for name in (*names, *("engine", "instanced", "overwrite") * bool(options.directory)):
            column.prop(options, name)
        if options.directory:
            big(layout).operator("genetic.simulate", text="Simulate and Export", icon="EXPORT")


CLASSES = (
    GeneticSimulate,
    GENETIC_OT_use_preset,
    GENETIC_OT_load_village,
    GENETIC_OT_simulate,
    GENETIC_PT_simulate,
)
