"""Operators that add takes: from the library, from actions, from files, and as blends of other takes."""

import contextlib
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Menu

from ...blender.animation.curves import ADAPTED
from ...blender.read.clips import has_clip
from ...blender.spawn import character_objects
from ...blender.storage import templates
from ...blender.storage.take_store import StoredTake
from ...diagnostics import GeneticError
from ...jobs.progress import Steps
from ...jobs.takes.library import LIBRARY, in_library
from ...scene.animation.playing import play_steps
from ...scene.animation.takes import (
    add_action_steps,
    add_blend_steps,
    add_file_steps,
    library_steps,
    takes_kept_on_failure,
)
from ...wording import suggestion
from ..common.operators import PATH_OPTIONS, Job
from ..common.state import SHARE, names_in, selected_characters, species_block_in
from .state import MotionAction, chosen_take, needs_take, takes_in


class _Adding(MotionAction, Job):
    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return Job.why_disabled(context)

    def show(self, context: Context, added: Sequence[StoredTake]) -> None:
        context.scene.genetic.motion.take_index = len(takes_in(context)) - len(added)
        self.say(f"Added {added[0].name}" if len(added) == 1 else f"Added {len(added)} takes")


def _library(self: Any, context: Context, text: str) -> list[str]:
    return list(LIBRARY)


class GENETIC_OT_add_library_clip(_Adding):
    """Add a clip of the add-on's library as a take, and play it on the selected characters"""

    bl_idname = "genetic.add_library_clip"
    bl_label = "Add Library Clip"

    clip: StringProperty(name="Clip", description="The clip's name in the library", search=_library)
    play: BoolProperty(
        name="Play on Selected", description="Also give it to the selected characters", default=True
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        entry = in_library(properties.clip)
        return f"{entry.description}. Adds the take, and plays it on the selected characters" if entry else ""

    def steps(self, context: Context) -> Steps[None]:
        species_block = species_block_in(context)
        characters = selected_characters(context, species_block) if self.play else []
        with takes_kept_on_failure(species_block):
            (take,) = yield from library_steps(species_block, [self.clip])
            if characters:
                yield from play_steps(species_block, take, characters)
        context.scene.genetic.motion.take_index = [one.key for one in takes_in(context)].index(take.key)
        if characters:
            self.say(f"Fitted {take.name} to {len(characters):,}. Space plays the timeline")
        else:
            self.say(f"Added {take.name}. Select characters, and press Play on Selected")


class GENETIC_MT_clip_library(Menu):
    """Choose one of the clips that come with the add-on. Any humanoid can play them"""

    bl_label = "Clip Library"

    def draw(self, context: Context) -> None:
        row = self.layout.row()
        for group, entries in groupby(LIBRARY.values(), lambda entry: entry.group):
            column = row.column()
            column.label(text=group)
            column.separator()
            for entry in entries:
                label = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", entry.name)
                column.operator("genetic.add_library_clip", text=label).clip = entry.name


def _actions(self: Any, context: Context, text: str) -> list[str]:
    return [action.name for action in bpy.data.actions if ADAPTED not in action]


def _rigs(self: Any, context: Context, text: str) -> list[str]:
    rigs = (item for item in context.scene.objects if item.type == "ARMATURE")
    return [rig.name for rig in rigs if not character_objects.is_spawned(rig)]


def _player(context: Context, action: Any) -> Any:
    """The rig that has this action now; or else the template's, if it can play it; or else any that can."""
    own = [item for item in templates.anchors(species_block_in(context))[:1] if item.type == "ARMATURE"]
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
    def why_disabled(cls, context: Context) -> str:
        return Job.why_disabled(context) or ("" if bpy.data.actions else "This file has no actions")

    def invoke(self, context: Context, event: Event) -> Any:
        used = {take.action.name for take in takes_in(context) if take.action}
        self.action = next((name for name in _actions(self, context, "") if name not in used), "")
        return context.window_manager.invoke_props_dialog(self)

    def steps(self, context: Context) -> Steps[None]:
        species_block = species_block_in(context)
        actions, rigs = _actions(self, context, ""), _rigs(self, context, "")
        if self.action not in actions:
            raise GeneticError(f"There is no action '{self.action}'. {suggestion(self.action, actions)}")
        if self.rig and self.rig not in rigs:
            raise GeneticError(f"There is no armature '{self.rig}'. {suggestion(self.rig, rigs)}")
        action = bpy.data.actions[self.action]
        rig = context.scene.objects[self.rig] if self.rig else _player(context, action)
        other = None if rig in templates.anchors(species_block)[:1] else rig
        self.show(context, (yield from add_action_steps(species_block, action, other)))


class GENETIC_OT_add_clip_file(_Adding):
    """Make takes of the motion in a BVH, FBX, glTF or .blend file, made for any rig"""

    bl_idname = "genetic.add_clip_file"
    bl_label = "Add Clip File"

    filepath: StringProperty(
        name="File", description="The file's path", subtype="FILE_PATH", options=PATH_OPTIONS
    )
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf;*.vrm;*.blend", options={"HIDDEN"})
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
            raise GeneticError("No file is given. Choose a .bvh, .fbx, .glb, .gltf, .vrm or .blend.")
        if bpy.data.filepath and context.preferences.filepaths.use_relative_paths:
            with contextlib.suppress(ValueError):  # On another drive.
                file = bpy.path.relpath(file)
        self.show(context, (yield from add_file_steps(species_block_in(context), file, names_in(self.only))))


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
    def why_disabled(cls, context: Context) -> str:
        return needs_take(context) or ("" if len(takes_in(context)) > 1 else "Add a second take first")

    def _complete(self, context: Context) -> None:
        self.first = self.first or chosen_take(context).name
        self.second = self.second or next(n for n in _takes(self, context, "")[::-1] if n != self.first)

    def invoke(self, context: Context, event: Event) -> Any:
        self._complete(context)
        return context.window_manager.invoke_props_dialog(self)

    def steps(self, context: Context) -> Steps[None]:
        self._complete(context)
        added = yield from add_blend_steps(species_block_in(context), self.first, self.second, self.x)
        self.show(context, added)


class GENETIC_MT_add_take(Menu):
    """Add a take from the library, from an action, from a file, or by blending two others"""

    bl_label = "Add Take"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.menu("GENETIC_MT_clip_library", icon="ASSET_MANAGER")
        self.layout.operator("genetic.add_action", text="Action…", icon="ACTION")
        self.layout.operator("genetic.add_clip_file", text="File…", icon="FILEBROWSER")
        self.layout.operator("genetic.blend_takes", text="Blend of Two Takes…", icon="IPO_EASE_IN_OUT")


CLASSES = (
    GENETIC_OT_add_library_clip,
    GENETIC_MT_clip_library,
    GENETIC_OT_add_action,
    GENETIC_OT_add_clip_file,
    GENETIC_OT_blend_takes,
    GENETIC_MT_add_take,
)
