"""The Bone Map sub-panel: which bone of a clip drives each of the template's."""

from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.storage.take_store import StoredTake
from ..common.panels import Rows
from .state import MotionAction, TakeTab, chosen_take, draw_list, of_take


def _clip_bones(self: Any, context: Context, text: str) -> list[str]:
    return chosen_take(context).found.get("bones", [])


class GeneticBone(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    source: of_take(
        StringProperty,
        "bone_map",
        lambda row, take: take.found["map"][row.name],
        lambda row, take, bone: {"bone_map": {**take.bone_map, row.name: bone}},
        name="Driven By",
        description="The clip's bone that this one copies. With none, it follows its parent",
        search=_clip_bones,
    )


class GENETIC_OT_find_bone_map(MotionAction):
    """Forget the corrections, and match the bones by anatomy"""

    bl_idname = "genetic.find_bone_map"
    bl_label = "Match by Anatomy"
    needs = (lambda take: take.bone_map), "The bone map is as found"

    def run(self, context: Context) -> None:
        self.change(context, bone_map={})


class GENETIC_UL_motion_bones(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        corrected = row.name in chosen_take(context).bone_map
        split = layout.split(factor=0.45)
        split.label(text=row.name, icon="GREASEPENCIL" if corrected else "NONE", translate=False)
        split.prop(row, "source", text="")


class GENETIC_PT_bone_map(TakeTab):
    bl_label = "Bone Map"
    topic = "bone_map"

    @classmethod
    def suits(cls, take: StoredTake) -> bool:
        return not take.blend

    def draw_take(self, layout: UILayout, context: Context, take: StoredTake) -> None:
        draw_list(layout, context, "bone", 7)
        layout.operator("genetic.find_bone_map", icon="FILE_REFRESH")


CLASSES = (GeneticBone, GENETIC_OT_find_bone_map, GENETIC_UL_motion_bones)
