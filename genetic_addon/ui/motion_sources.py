"""Where takes come from: actions, files and blends, and the bone map that carries a clip to the template."""

import contextlib
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Menu, PropertyGroup, UILayout

from ..blender import cast, templates
from ..blender.curves import FITTED
from ..blender.read_clips import has_clip
from ..blender.take_store import Take
from ..errors import GeneticError, suggestion
from ..jobs.progress import Steps
from ..jobs.scene.takes import add_action_steps, add_blend_steps, add_file_steps, change_take
from .motion_state import MotionAction, TakeTab, chosen_take, draw_list, needs_take, of_take, takes_in
from .operators import Job
from .panels import Rows, fact
from .state import holder_in, names_in, title

SHARE: dict[str, Any] = {"min": 0.0, "max": 1.0, "subtype": "FACTOR"}


class _Adding(MotionAction, Job):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return Job.obstacle(context)

    def show(self, context: Context, added: Sequence[Take]) -> None:
        context.scene.genetic.motion.take_index = len(takes_in(context)) - len(added)
        self.say(f"Added {added[0].name}" if len(added) == 1 else f"Added {len(added)} takes")


def _actions(self: Any, context: Context, text: str) -> list[str]:
    return [action.name for action in bpy.data.actions if FITTED not in action]


def _rigs(self: Any, context: Context, text: str) -> list[str]:
    return [
        item.name for item in context.scene.objects if item.type == "ARMATURE" and not cast.is_spawned(item)
    ]


def _player(context: Context, action: Any) -> Any:
    """The rig that has this action now; or else the template's, if it can play it; or else any that can."""
    own = [item for item in templates.anchors(holder_in(context))[:1] if item.type == "ARMATURE"]
    rigs = [*own, *(context.scene.objects[name] for name in _rigs(None, context, ""))]
    playing = [rig for rig in rigs if rig.animation_data and rig.animation_data.action == action]
    return next((rig for rig in (*playing, *rigs) if has_clip(rig, action.name)), None)


class GENETIC_OT_add_action(_Adding):
    """Make a take of an action in this file, made for the template or for any other rig in the scene"""

    bl_idname = "genetic.add_action"
    bl_label = "Add Action"

    action: StringProperty(name="Action", description="It is read as Blender plays it", search=_actions)
    rig: StringProperty(
        name="Made For",
        description="The armature that the action moves. Empty finds it",
        search=_rigs,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return Job.obstacle(context) or ("" if bpy.data.actions else "This file has no actions")

    def invoke(self, context: Context, event: Event) -> Any:
        used = {take.action.name for take in takes_in(context) if take.action}
        self.action = next((name for name in _actions(self, context, "") if name not in used), "")
        return context.window_manager.invoke_props_dialog(self)

    def steps(self, context: Context) -> Steps[None]:
        holder, actions, rigs = holder_in(context), _actions(self, context, ""), _rigs(self, context, "")
        if self.action not in actions:
            raise GeneticError(f"There is no action '{self.action}'. {suggestion(self.action, actions)}")
        if self.rig and self.rig not in rigs:
            raise GeneticError(f"There is no armature '{self.rig}'. {suggestion(self.rig, rigs)}")
        action = bpy.data.actions[self.action]
        rig = context.scene.objects[self.rig] if self.rig else _player(context, action)
        other = None if rig in templates.anchors(holder)[:1] else rig
        self.show(context, (yield from add_action_steps(holder, action, other)))


class GENETIC_OT_add_clip_file(_Adding):
    """Make takes of the motion in a BVH, FBX, glTF or .blend file, made for any rig"""

    bl_idname = "genetic.add_clip_file"
    bl_label = "Add Clip File"

    filepath: StringProperty(name="File", description="The file's path", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf;*.blend", options={"HIDDEN"})
    only: StringProperty(
        name="Only",
        description="The clips to take, with semicolons between. Empty takes them all",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: Context) -> Steps[None]:
        if not (file := self.filepath):
            raise GeneticError("No file is given. Choose a .bvh, .fbx, .glb, .gltf or .blend.")
        if bpy.data.filepath and context.preferences.filepaths.use_relative_paths:
            with contextlib.suppress(ValueError):  # On another drive.
                file = bpy.path.relpath(file)
        self.show(context, (yield from add_file_steps(holder_in(context), file, names_in(self.only))))


def _takes(self: Any, context: Context, text: str) -> list[str]:
    return [take.name for take in takes_in(context)]


class GENETIC_OT_blend_takes(_Adding):
    """Make a take that lies between two others, aligned step by step"""

    bl_idname = "genetic.blend_takes"
    bl_label = "Blend Two Takes"

    first: StringProperty(name="First", description="The take at 0", search=_takes, options={"SKIP_SAVE"})
    second: StringProperty(name="Second", description="The take at 1", search=_takes, options={"SKIP_SAVE"})
    x: FloatProperty(name="Blend", description="The second take's share", default=0.5, **SHARE)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or ("" if len(takes_in(context)) > 1 else "Add a second take first")

    def _complete(self, context: Context) -> None:
        self.first = self.first or chosen_take(context).name
        self.second = self.second or next(n for n in _takes(self, context, "")[::-1] if n != self.first)

    def invoke(self, context: Context, event: Event) -> Any:
        self._complete(context)
        return context.window_manager.invoke_props_dialog(self)

    def steps(self, context: Context) -> Steps[None]:
        self._complete(context)
        self.show(context, (yield from add_blend_steps(holder_in(context), self.first, self.second, self.x)))


class GENETIC_MT_add_take(Menu):
    """Add a take from an action, from a file, or by blending two others"""

    bl_label = "Add Take"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("genetic.add_action", text="Action…", icon="ACTION")
        self.layout.operator("genetic.add_clip_file", text="File…", icon="FILEBROWSER")
        self.layout.operator("genetic.blend_takes", text="Blend of Two Takes…", icon="IPO_EASE_IN_OUT")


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
    return [*chosen_take(context).found["parts"], *templates.bone_names(holder_in(context))]


class _OfBlend(MotionAction):
    part: StringProperty(
        name="Part",
        description="A part of the body, or a bone with all below it",
        search=_parts,
        search_options=set(),
    )

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or ("" if chosen_take(context).blend else "Choose a take that is a blend")


class GENETIC_OT_blend_part(_OfBlend):
    """Give a part of the body a share of its own: a runner's legs under a waving arm"""

    bl_idname = "genetic.blend_part"
    bl_label = "Blend a Part Separately"

    def invoke(self, context: Context, event: Event) -> Any:
        self.part = next((p for p in _parts(self, context, "") if p not in chosen_take(context).parts), "")
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        take = chosen_take(context)
        change_take(holder_in(context), take, parts={self.part: take.x, **take.parts})


class GENETIC_OT_unblend_part(_OfBlend):
    """Let this part follow the whole body again"""

    bl_idname = "genetic.unblend_part"
    bl_label = "Remove Part"

    def run(self, context: Context) -> None:
        take = chosen_take(context)
        change_take(holder_in(context), take, parts={p: x for p, x in take.parts.items() if p != self.part})


class GENETIC_PT_blend(TakeTab):
    bl_label = "Blend"
    bl_options = set()
    topic = "blend"

    @classmethod
    def suits(cls, take: Take) -> bool:
        return bool(take.blend)

    def draw_take(self, layout: UILayout, context: Context, take: Take) -> None:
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

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_take(context) or ("" if chosen_take(context).bone_map else "The bone map is as found")

    def run(self, context: Context) -> None:
        change_take(holder_in(context), chosen_take(context), bone_map={})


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
    def suits(cls, take: Take) -> bool:
        return not take.blend

    def draw_take(self, layout: UILayout, context: Context, take: Take) -> None:
        draw_list(layout, context, "bone", 7)
        layout.operator("genetic.find_bone_map", icon="FILE_REFRESH")


CLASSES = (
    GeneticPart,
    GeneticBone,
    GENETIC_OT_add_action,
    GENETIC_OT_add_clip_file,
    GENETIC_OT_blend_takes,
    GENETIC_OT_blend_part,
    GENETIC_OT_unblend_part,
    GENETIC_OT_find_bone_map,
    GENETIC_MT_add_take,
    GENETIC_UL_motion_bones,
)
