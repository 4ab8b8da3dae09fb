"""The Blend sub-panel: how much of each take a blend has, part by part."""

from typing import Any

from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, PropertyGroup, UILayout

from ...blender.storage import templates
from ...blender.storage.take_store import StoredTake
from ..common.panels import fact
from ..common.state import SHARE, species_block_in, title
from .state import MotionAction, TakeTab, chosen_take, of_take, takes_in


class GeneticPart(PropertyGroup):
    place: IntProperty(options={"HIDDEN"})
    x: of_take(
        FloatProperty,
        "blend",
        lambda row, take: take.parts[row.name],
        lambda row, take, x: {"parts": {**take.parts, row.name: x}},
        name="Blend",
        description="The second take's share in this part of the body",
        **SHARE,
    )


def _parts(self: Any, context: Context, text: str) -> list[str]:
    return [*chosen_take(context).found["parts"], *templates.bone_names(species_block_in(context))]


class _OfBlend(MotionAction):
    part: StringProperty(
        name="Part",
        description="A part of the body, or a bone with all below it",
        search=_parts,
        search_options=set(),
    )

    needs = (lambda take: take.blend), "Choose a take that is a blend"


class GENETIC_OT_blend_part(_OfBlend):
    """Give a part of the body a share of its own: a runner's legs under a waving arm"""

    bl_idname = "genetic.blend_part"
    bl_label = "Blend a Part Separately"

    def invoke(self, context: Context, event: Event) -> Any:
        self.part = next((p for p in _parts(self, context, "") if p not in chosen_take(context).parts), "")
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        take = chosen_take(context)
        self.change(context, parts={self.part: take.x, **take.parts})


class GENETIC_OT_unblend_part(_OfBlend):
    """Let this part follow the whole body again"""

    bl_idname = "genetic.unblend_part"
    bl_label = "Remove Part"

    def run(self, context: Context) -> None:
        take = chosen_take(context)
        self.change(context, parts={p: x for p, x in take.parts.items() if p != self.part})


class GENETIC_PT_blend(TakeTab):
    bl_label = "Blend"
    bl_options = set()
    topic = "blend"

    @classmethod
    def suits(cls, take: StoredTake) -> bool:
        return bool(take.blend)

    def draw_take(self, layout: UILayout, context: Context, take: StoredTake) -> None:
        motion, column = context.scene.genetic.motion, layout.column()
        names = {one.key: one.name for one in takes_in(context)}
        fact(column, "0 to 1", " to ".join(names[key] for key in take.blend))
        column.prop(motion, "x")
        for part in motion.parts:
            row = column.row(align=True)
            row.prop(part, "x", text=title(part.name))
            button = row.row(align=True)
            button.operator_context = "EXEC_DEFAULT"
            button.operator("genetic.unblend_part", text="", icon="X").part = part.name
        layout.operator("genetic.blend_part", icon="ADD")


CLASSES = (GeneticPart, GENETIC_OT_blend_part, GENETIC_OT_unblend_part)
