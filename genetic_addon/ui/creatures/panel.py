"""The Creatures panel: two rigs, how their segments match, and their hybrids."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, UILayout

from ...creatures.coat.genes import COAT_GENES
from ...creatures.skeleton.design import PARENTS
from ...diagnostics import GeneticError
from ...jobs.hybrid.litter import match_steps
from ...jobs.hybrid.parents import ParentSource
from ...jobs.hybrid.sheet import gifts
from ...jobs.progress import Steps
from ...scene.hybrids import SceneLitter, keep_only, reblended, scene_litter_steps
from ...wording import listing
from ..common import viewport
from ..common.operators import Action, Job, needs_object_mode
from ..common.panels import Rows, Tab, big, fact, paragraph
from ..common.state import active_row, as_text, names_in
from . import thumbnails
from .settings import (
    CrossOptions,
    GeneticCreature,
    GeneticCreatures,
    GeneticSegment,
    crossing_of,
    list_segments,
    parents_in,
    settings_in,
)

_ROLES = {
    "hips": "The bone that the spine starts from",
    "head": "The head's bone",
    "tail": "The tail's first bone",
    "leg": "The first bone of a leg",
    "arm": "The first bone of an arm",
    "wing": "The first bone of a wing",
    "fin": "The first bone of a fin",
    "ignore": "A bone that is no part of the body",
}
_litters: dict[int, SceneLitter] = {}
"""Each scene's last cross, for as long as the file is open."""


class _CreatureJob(Job):
    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_object_mode(context)


class GENETIC_OT_match_creatures(_CreatureJob):
    """List the two parents' segments, and which of them a hybrid would keep"""

    bl_idname = "genetic.match_creatures"
    bl_label = "Match"

    def steps(self, context: Context) -> Steps[None]:
        match = yield from match_steps(crossing_of(context, {}))
        list_segments(context, match.rows())


class GENETIC_OT_cross_creatures(CrossOptions, _CreatureJob):
    """Make a skinned hybrid of the two parents, which moves like both"""

    bl_idname = "genetic.cross_creatures"
    bl_label = "Cross Creatures"
    bl_options = {"UNDO"}

    a: StringProperty(description="A rig, a file or a sample, in place of the panel's", options={"SKIP_SAVE"})
    b: StringProperty(description="The other parent, given in the same way", options={"SKIP_SAVE"})

    def steps(self, context: Context) -> Steps[None]:
        settings = settings_in(context)
        for name in CrossOptions.__annotations__:
            if self.properties.is_property_set(name, ghost=False):
                setattr(settings, name, getattr(self, name))
        crossing = crossing_of(context, {"a": self.a, "b": self.b})
        in_scene = yield from scene_litter_steps(crossing, pictures=not bpy.app.background)
        thumbnails.show(context.scene.session_uid, in_scene.cards)
        _litters[context.scene.session_uid] = in_scene
        list_segments(context, in_scene.match.rows(in_scene.litter[0].cross.design))
        viewport.show_rigs(context, in_scene.rigs)
        self.say(f"Made {listing(in_scene.rigs)} of {_parent_names((crossing.a, crossing.b))}")


def _parent_names(sources: Iterable[ParentSource]) -> str:
    return " and ".join(source.character or str(source) for source in sources)


def _last_litter(context: Context) -> SceneLitter | None:
    in_scene = _litters.get(context.scene.session_uid)
    return in_scene if in_scene and any(name in context.scene.objects for name in in_scene.rigs) else None


class GENETIC_OT_blend_creatures(Action):
    """Replace the last hybrids' actions with ones for this Blend, without crossing again"""

    bl_idname = "genetic.blend_creatures"
    bl_label = "Blend Again"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if _last_litter(context) else "Cross two creatures first"

    def run(self, context: Context) -> None:
        key = context.scene.session_uid
        _litters[key] = reblended(_litters[key], settings_in(context).blend)


class GENETIC_OT_keep_hybrid(Action):
    """Keep this hybrid, and delete the rest of its litter"""

    bl_idname = "genetic.keep_hybrid"
    bl_label = "Keep Hybrid"

    rig: StringProperty(name="Rig", description="The name of a hybrid of the last litter", options={"HIDDEN"})

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_object_mode(context) if _last_litter(context) else "Cross two creatures first"

    def run(self, context: Context) -> None:
        in_scene = _litters[context.scene.session_uid]
        left = [rig for rig in in_scene.rigs if rig in context.scene.objects]
        if self.rig not in left:
            raise GeneticError(f"'{self.rig}' is no hybrid of the last litter. Choose from {listing(left)}.")
        _litters[context.scene.session_uid] = keep_only(in_scene, self.rig)
        viewport.show_rigs(context, [self.rig])
        self.say(f"Kept {self.rig}")


def _bones(self: Any, context: Context, text: str) -> list[str]:
    rig = getattr(settings_in(context), self.parent).rig
    return [bone.name for bone in rig.data.bones] if rig else []


class GENETIC_OT_mark_creature(Action):
    """Correct the match, by saying what one of this parent's bones is"""

    bl_idname = "genetic.mark_creature"
    bl_label = "Mark Bone"

    parent: EnumProperty(items=[(name, name.upper(), "") for name in PARENTS], options={"HIDDEN"})
    bone: StringProperty(name="Bone", description="A bone of the parent's rig", search=_bones)
    role: EnumProperty(
        name="Is",
        description="What the bone is",
        items=[(role, role.title(), about) for role, about in _ROLES.items()],
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return ""

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        if not self.bone:
            raise GeneticError("No bone is given. Choose one of the parent's rig.")
        creature = getattr(settings_in(context), self.parent)
        others = [mark for mark in names_in(creature.marks) if mark.partition("=")[2] != self.bone]
        creature.marks = as_text([*others, f"{self.role}={self.bone}"])
        settings_in(context).segments.clear()


class GENETIC_UL_segments(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        split = layout.split(factor=0.55)
        icon: Any = "BLANK1" if row.outcome.startswith("None") else f"EVENT_{row.outcome[:1]}"
        split.label(text=row.name.replace("_", " ").title(), icon=icon)
        split.prop(row, "choice", text="")


class GENETIC_PT_creatures(Tab):
    bl_label = "Creatures"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.body(self.layout, context)

    def body(self, layout: UILayout, context: Context) -> None:
        settings = settings_in(context)
        for name in PARENTS:
            creature, column = getattr(settings, name), layout.column(align=True)
            column.prop(creature, "rig", text=f"Parent {name.upper()}")
            if creature.rig:
                column.prop(creature, "actions")
                row = column.row(align=True)
                row.prop(creature, "marks")
                row.operator("genetic.mark_creature", text="", icon="BONE_DATA").parent = name
        if not (settings.a.rig and settings.b.rig):
            paragraph(
                layout, f"Crosses {_parent_names(parents_in(context, {}).values())}, unless you pick others."
            )
        layout.operator("genetic.match_creatures", icon="ARMATURE_DATA")
        if settings.segments:
            _draw_segments(layout, settings)
        row = layout.row(align=True)
        row.prop(settings, "blend")
        row.operator("genetic.blend_creatures", text="", icon="FILE_REFRESH")
        column = layout.column()
        shares = COAT_GENES if settings.coat == "custom" else ()
        for name in ("proportions", "shape", "coat", *shares, "traits", "all_actions", "clearance"):
            column.prop(settings, name)
        for name in ("mutations", "litter", "seed"):
            column.prop(settings, name)
        big(layout).operator("genetic.cross_creatures", icon="MONKEY")
        if in_scene := _last_litter(context):
            _draw_litter(layout.box(), context, in_scene)


def _draw_litter(layout: UILayout, context: Context, in_scene: SceneLitter) -> None:
    left = [place for place, rig in enumerate(in_scene.rigs) if rig in context.scene.objects]
    for place in left:
        rig, candidate, column = in_scene.rigs[place], in_scene.litter[place], layout.column(align=True)
        if icon := thumbnails.icon(context.scene.session_uid, place):
            column.template_icon(icon_value=icon, scale=10)
        else:
            fact(column, rig, f"fitness {candidate.fitness.total:.2f}")
            paragraph(column, f"It has {gifts(candidate)}.")
        if len(left) > 1:
            column.operator("genetic.keep_hybrid", text=f"Keep {rig}", icon="CHECKMARK").rig = rig


def _draw_segments(layout: UILayout, settings: Any) -> None:
    layout.template_list("GENETIC_UL_segments", "", settings, "segments", settings, "segment_index", rows=6)
    if row := active_row(settings.segments, settings.segment_index):
        column = layout.box().column(align=True)
        for name in PARENTS:
            if bones := getattr(row, f"bones_{name}"):
                fact(column, f"Bones {name.upper()}", bones)
                column.prop(row, f"weight_{name}")
        paragraph(column, f"{row.outcome}.")


CLASSES = (
    GeneticCreature,
    GeneticSegment,
    GeneticCreatures,
    GENETIC_OT_match_creatures,
    GENETIC_OT_cross_creatures,
    GENETIC_OT_blend_creatures,
    GENETIC_OT_keep_hybrid,
    GENETIC_OT_mark_creature,
    GENETIC_UL_segments,
    GENETIC_PT_creatures,
)
