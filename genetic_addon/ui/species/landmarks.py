"""The Landmarks panel shows what was found of each face, and lets the artist drag its markers."""

from typing import Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, UILayout
from mathutils import Euler

from ...blender import markers
from ...jobs.inspect import face_facts
from ...jobs.progress import Steps
from ...scene import landmarks
from ...scene.species import summary_of
from ...scene.state import SpeciesState
from ...wording import counted
from ..common.operators import Action, Job, needs_object_mode
from ..common.panels import SpeciesTab, big, paragraph
from ..common.state import species_block_in

_FROM_THE_FRONT = Euler((1.5707964, 0, 0)).to_quaternion()


def _whose_face() -> Any:
    about = "The parent whose face it is, if the species has several bodies"
    return StringProperty(name="Body", description=about, options={"HIDDEN", "SKIP_SAVE"})


def _needs_markers(context: Context) -> str:
    species_block = species_block_in(context)
    return "" if species_block and markers.marked_body(species_block) else "Press Edit Markers first"


class GENETIC_OT_edit_markers(Job):
    """Show a bare copy of the head above the character, with a marker on each landmark for you to drag"""

    bl_idname = "genetic.edit_markers"
    bl_label = "Edit Markers"

    body: _whose_face()
    mirror: BoolProperty(
        name="Mirror",
        description="Let the right side's markers follow the left's. Without this, each moves alone",
        default=True,
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return super().why_disabled(context) or needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        view = context.space_data.region_3d if context.area and context.area.type == "VIEW_3D" else None
        head = yield from landmarks.show_markers_steps(
            species_block_in(context), context.scene, self.body, mirror=self.mirror
        )
        for item in context.selected_objects:
            item.select_set(False)
        if view:
            view.view_perspective, view.view_rotation = "ORTHO", _FROM_THE_FRONT
            view.view_location, view.view_distance = head.location, 1.5 * head.dimensions.z


class GENETIC_OT_apply_markers(Job):
    """Keep the markers that you have moved, and make the face genes anew"""

    bl_idname = "genetic.apply_markers"
    bl_label = "Apply"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return _needs_markers(context) or needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        count = yield from landmarks.apply_markers_steps(species_block_in(context), context.scene)
        self.say(f"Corrected {counted(count, 'landmark')}" if count else "No marker was moved")


class GENETIC_OT_discard_markers(Action):
    """Take the markers away, and leave the landmarks as they were"""

    bl_idname = "genetic.discard_markers"
    bl_label = "Discard"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return _needs_markers(context)

    def run(self, context: Context) -> None:
        markers.remove_markers(species_block_in(context))


class GENETIC_OT_reset_landmarks(Job):
    """Drop your corrections, and find the face automatically"""

    bl_idname = "genetic.reset_landmarks"
    bl_label = "Reset"

    body: _whose_face()

    def steps(self, context: Context) -> Steps[None]:
        yield from landmarks.reset_steps(species_block_in(context), context.scene, self.body)


class GENETIC_OT_mark_faceless(Job):
    """Say that this head has no face, as a mask or a robot has none, so that no face genes are made for it"""

    bl_idname = "genetic.mark_faceless"
    bl_label = "No Face"

    body: _whose_face()

    def steps(self, context: Context) -> Steps[None]:
        yield from landmarks.reset_steps(species_block_in(context), context.scene, self.body, face=False)


class GENETIC_PT_landmarks(SpeciesTab):
    bl_label = "Landmarks"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        species_block = species_block_in(context)
        if markers.marked_body(species_block):
            self._editing(layout, context)
            return
        faces = summary_of(species_block).get("faces", [])
        if not faces:
            paragraph(layout, "Press Refresh to find the face.")
        for face in faces:
            box = layout.box()
            paragraph(
                box, f"{face['body']}: {face_facts(face)}.", "USER" if face["landmarks"] else "QUESTION"
            )
            box.operator("genetic.edit_markers", icon="EMPTY_DATA").body = face["body"]
            row = box.row(align=True)
            hints = landmarks.hints_of(state, face["body"], is_first=face is faces[0])
            for operator, is_useful in (
                ("genetic.reset_landmarks", bool(hints.landmarks) or not hints.face),
                ("genetic.mark_faceless", bool(face["landmarks"])),
            ):
                button = row.row(align=True)
                button.enabled = is_useful
                button.operator(operator).body = face["body"]

    def _editing(self, layout: UILayout, context: Context) -> None:
        paragraph(layout, "Click a marker and press G to slide it. The face's right side mirrors its left.")
        if name := markers.landmark_of(context.active_object):
            layout.label(text=name, icon="EMPTY_DATA", translate=False)
        row = big(layout)
        row.operator("genetic.apply_markers", icon="CHECKMARK")
        row.operator("genetic.discard_markers", icon="X")


CLASSES = (
    GENETIC_OT_edit_markers,
    GENETIC_OT_apply_markers,
    GENETIC_OT_discard_markers,
    GENETIC_OT_reset_landmarks,
    GENETIC_OT_mark_faceless,
    GENETIC_PT_landmarks,
)
