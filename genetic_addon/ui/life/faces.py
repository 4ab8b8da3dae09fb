"""The Faces panel: mix expressions on the active character, and save the mix as a new one."""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...blender.storage import species_store
from ...diagnostics import Diagnostic, GeneticError
from ...jobs.progress import Steps
from ...scene import faces
from ...scene.reading import preparing
from ...scene.state import SpeciesState
from ..character.state import OnCharacter
from ..common.operators import Job, needs_character
from ..common.panels import SpeciesTab, big, paragraph
from ..common.state import active_character, passing, title


def _mix(context: Context) -> dict[str, float]:
    return {row.name: round(row.amount, 4) for row in context.scene.genetic.faces.rows if row.amount}


def _is_listed(context: Context) -> bool:
    actor = active_character(context)
    return bool(actor) and context.scene.genetic.faces.species == species_store.key_of(actor.species_block)


def _preview(_: Any, context: Context) -> None:
    passing.problem = ("", "")
    try:
        if _is_listed(context):
            faces.show(active_character(context), _mix(context))
    except GeneticError as error:
        passing.problem = ("faces", str(error))


def _list(context: Context, species_block: Text, showing: str = "") -> list[Diagnostic]:
    """Fill the sliders from the library, all at 0 but one."""
    settings, (library, notes), saved = (
        context.scene.genetic.faces,
        faces.library(species_block),
        faces.saved(species_block),
    )
    settings.species = ""  # No preview while they are set.
    settings.rows.clear()
    for name in library:
        row = settings.rows.add()
        row.name, row.saved, row.amount = name, name in saved, float(name == showing)
    settings.species = species_store.key_of(species_block)
    return notes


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
    new_name: StringProperty(name="Name", description="What a mind calls the new expression by")


class GENETIC_OT_mix_faces(OnCharacter, Job):
    bl_idname = "genetic.mix_faces"
    bl_label = "Mix Expressions"
    bl_description = "List the expressions that this character has, each with a slider, and relax its face"

    def steps(self, context: Context) -> Steps[None]:
        actor = active_character(context)
        yield from preparing(actor.species_block)
        notes = _list(context, actor.species_block)
        faces.show(actor, {})
        self.say(f"{len(context.scene.genetic.faces.rows)} expressions", notes)


class GENETIC_OT_save_face(OnCharacter):
    bl_idname = "genetic.save_face"
    bl_label = "Save Expression"
    bl_description = "Keep what the face shows, with any keys and face bones that you have set by hand"

    name: StringProperty(name="Name", description="In place of the panel's", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        actor, name = active_character(context), (self.name or context.scene.genetic.faces.new_name).strip()
        faces.save(actor, name, _mix(context) if _is_listed(context) else {})
        self.say(f"Saved '{name}'", _list(context, actor.species_block, name))


class GENETIC_OT_remove_face(OnCharacter):
    bl_idname = "genetic.remove_face"
    bl_label = "Remove Expression"
    bl_description = "Take this saved expression out of the library"

    name: StringProperty(name="Name", description="The expression")

    def run(self, context: Context) -> None:
        actor = active_character(context)
        faces.remove(actor, self.name)
        _list(context, actor.species_block)


class GENETIC_PT_faces(SpeciesTab):
    bl_label = "Faces"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "faces"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic.faces
        if obstacle := needs_character(context):
            paragraph(layout, f"{obstacle}.", "INFO")
            return
        if not _is_listed(context):
            big(layout).operator("genetic.mix_faces", icon="SHAPEKEY_DATA")
            return
        if not settings.rows:
            paragraph(
                layout, "No expression was found. Pose the face's keys or bones, and save that.", "INFO"
            )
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
