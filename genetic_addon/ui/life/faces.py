"""The Mix Expressions panel: mix expressions on the active character, and save the mix as a new one."""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...blender.storage import species_store
from ...diagnostics import report
from ...jobs.progress import Steps
from ...scene.animation import faces
from ...scene.state import SpeciesState, cache_of
from ..character.bases import InFittingRoom, OnCharacter
from ..common.operators import Job
from ..common.panels import big, paragraph
from ..common.state import active_character, errors_shown_in, required_character, title, transient


def _mix(context: Context) -> dict[str, float]:
    return {row.name: round(row.amount, 4) for row in context.scene.genetic.faces.rows if row.amount}


def _is_listed(context: Context) -> bool:
    character, settings = active_character(context), context.scene.genetic.faces
    return character is not None and settings.species == species_store.key_of(character.species_block)


def _preview(_: Any, context: Context) -> None:
    transient.problem = ("", "")
    with errors_shown_in("faces"):
        if _is_listed(context):
            faces.show(required_character(context), _mix(context))


def _list(context: Context, species_block: Text, showing: str = "") -> None:
    """Fill the sliders from the library. All are at 0, but for the one named `showing`."""
    settings, saved = context.scene.genetic.faces, faces.saved(species_block)
    library, notes = faces.library(species_block)
    settings.species = ""  # No preview while they are set.
    settings.rows.clear()
    for name in library:
        row = settings.rows.add()
        row.name, row.saved, row.amount = name, name in saved, float(name == showing)
    settings.species = species_store.key_of(species_block)
    report(notes)


class GeneticFace(PropertyGroup):
    amount: FloatProperty(
        name="Intensity",
        description="How much of this expression the active character shows",
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=_preview,
    )
    saved: BoolProperty(description="Whether it was saved, and not found on the character")


class GeneticFaces(PropertyGroup):
    rows: CollectionProperty(type=GeneticFace)
    species: StringProperty(description="The species whose expressions are listed", options={"HIDDEN"})
    new_name: StringProperty(
        name="Name", description="The name under which simulations can use the new expression"
    )


class GENETIC_OT_mix_faces(OnCharacter, Job):
    bl_idname = "genetic.mix_faces"
    bl_label = "Mix Expressions"
    bl_description = "List the expressions that this character has, each with a slider, and relax its face"

    def steps(self, context: Context) -> Steps[None]:
        character = required_character(context)
        yield from cache_of(character.species_block).compile_steps()
        _list(context, character.species_block)
        faces.show(character, {})
        self.say(f"{len(context.scene.genetic.faces.rows)} expressions")


class GENETIC_OT_save_face(OnCharacter):
    bl_idname = "genetic.save_face"
    bl_label = "Save Expression"
    bl_description = "Keep what the face shows, with any keys and face bones that you have set by hand"

    name: StringProperty(name="Name", description="In place of the panel's", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        character = required_character(context)
        name = (self.name or context.scene.genetic.faces.new_name).strip()
        faces.save(character, name, _mix(context) if _is_listed(context) else {})
        _list(context, character.species_block, name)
        self.say(f"Saved '{name}'")


class GENETIC_OT_remove_face(OnCharacter):
    bl_idname = "genetic.remove_face"
    bl_label = "Remove Expression"
    bl_description = "Take this saved expression out of the library"

    name: StringProperty(name="Name", description="The saved expression to remove")

    def run(self, context: Context) -> None:
        character = required_character(context)
        faces.remove(character, self.name)
        _list(context, character.species_block)


class GENETIC_PT_faces(InFittingRoom):
    bl_label = "Mix Expressions"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "faces"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic.faces
        if not _is_listed(context):
            big(layout).operator("genetic.mix_faces", icon="SHAPEKEY_DATA")
            return
        if not settings.rows:
            hint = "No expression was found. Pose the face's keys or bones, and save that."
            paragraph(layout, hint, "INFO")
        column = layout.column(align=True)
        column.use_property_split = False
        for face in settings.rows:
            row = column.row(align=True)
            row.prop(face, "amount", text=title(face.name), translate=False)
            if face.saved:
                row.operator("genetic.remove_face", text="", icon="X").name = face.name
        layout.operator("genetic.mix_faces", text="Relax", icon="LOOP_BACK")
        layout.prop(settings, "new_name")
        layout.operator("genetic.save_face", icon="ADD")


CLASSES = (
    GeneticFace,
    GeneticFaces,
    GENETIC_OT_mix_faces,
    GENETIC_OT_save_face,
    GENETIC_OT_remove_face,
    GENETIC_PT_faces,
)
