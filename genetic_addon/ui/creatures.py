"""The Creatures panel: two rigs, how their segments match, and their hybrids."""

from typing import Any

from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Event, Object, PropertyGroup, UILayout

from ..blender.read_clips import clip_names
from ..creatures.design import PARENTS
from ..errors import GeneticError
from ..jobs.hybrid_litter import Crossing, match_steps, shortfalls
from ..jobs.hybrid_parents import Source, sample_source, source_of
from ..jobs.hybrid_scene import Brood, brood_steps, reblended
from ..jobs.progress import Steps
from ..notes import listing
from .operators import Action, Job
from .panels import Rows, Tab, big, fact, paragraph
from .state import active_row, as_text, completions, names_in, selected

_SAMPLES = {"a": "horse", "b": "pterodactyl"}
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
_broods: dict[int, Brood] = {}
"""Each scene's last cross, for as long as the file is open."""


def _settings(context: Context) -> Any:
    return context.scene.genetic.creatures


def _is_rig(_: Any, item: Object) -> bool:
    return item.type == "ARMATURE"


def _actions(self: Any, context: Context, text: str) -> list[str]:
    return completions(text, clip_names(self.rig) if self.rig else ())


def _forget(self: Any, context: Context) -> None:
    self.actions = self.marks = ""
    _settings(context).segments.clear()


class GeneticCreature(PropertyGroup):
    rig: PointerProperty(
        type=Object,
        name="Rig",
        description="The parent. Empty uses the selection, or a sample",
        poll=_is_rig,
        update=_forget,
    )
    actions: StringProperty(
        name="Actions",
        description="With semicolons between, for several takes. Empty picks a cycle",
        search=_actions,
    )
    marks: StringProperty(name="Marks", description="Corrections to the match, such as head=Bone.009")


class GeneticSegment(PropertyGroup):
    choice: EnumProperty(
        name="From",
        description="Which parent gives this segment",
        items=[
            ("AUTO", "Automatic", "As the motion analysis finds best"),
            ("a", "A", "Take it from the first parent"),
            ("b", "B", "Take it from the second parent"),
            ("DROP", "Drop", "Leave it out"),
        ],
    )
    weight_a: FloatProperty(name="Weight A", description="How much its motion counts in A", default=1, min=0)
    weight_b: FloatProperty(name="Weight B", description="How much its motion counts in B", default=1, min=0)
    bones_a: StringProperty(options={"HIDDEN"})
    bones_b: StringProperty(options={"HIDDEN"})
    outcome: StringProperty(options={"HIDDEN"})


class _Options:
    blend: FloatProperty(
        name="Blend",
        description="B's share in the motion",
        default=Crossing.blend,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    proportions: FloatProperty(
        name="Proportions",
        description="How far a segment takes the proportions of the other parent's",
        default=Crossing.proportions,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    mutations: IntProperty(
        name="Mutations", description="Segments to lengthen, shrink or repeat", min=0, soft_max=6
    )
    litter: IntProperty(
        name="Litter",
        description="Candidates, the fittest on the left",
        default=1,
        min=1,
        max=100,
        soft_max=8,
    )
    seed: IntProperty(name="Seed", description="Another number gives other mutations", default=1, min=0)


class GeneticCreatures(_Options, PropertyGroup):
    a: PointerProperty(type=GeneticCreature)
    b: PointerProperty(type=GeneticCreature)
    segments: CollectionProperty(type=GeneticSegment)
    segment_index: IntProperty(name="Segment", description="A part of either parent", min=0)


def _sources(context: Context, given: dict[str, str]) -> dict[str, Source]:
    """Each parent as a script named it, or as the panel does; or else a selected rig, or a sample."""
    settings = _settings(context)
    chosen = {name: getattr(settings, name).rig for name in PARENTS}
    spare = list(dict.fromkeys(item.find_armature() or item for item in selected(context)))
    spare = [item for item in spare if item.type == "ARMATURE" and item not in chosen.values()]
    sources = {}
    for name, rig in chosen.items():
        if given.get(name):
            sources[name] = source_of(given[name])
        elif rig or spare:
            sources[name] = Source(None, (rig or spare.pop(0)).name)
        else:
            sources[name] = sample_source(_SAMPLES[name])
    return sources


def _crossing(context: Context, given: dict[str, str]) -> Crossing:
    settings = _settings(context)
    rows = [] if any(given.values()) else list(settings.segments)
    weights = {f"{p}:{row.name}": getattr(row, f"weight_{p}") for row in rows for p in PARENTS}
    sources = _sources(context, given)
    return Crossing(
        a=sources["a"],
        b=sources["b"],
        actions_a=names_in(settings.a.actions),
        actions_b=names_in(settings.b.actions),
        blend=settings.blend,
        proportions=settings.proportions,
        keep=tuple(f"{row.choice}:{row.name}" for row in rows if row.choice in PARENTS),
        drop=tuple(row.name for row in rows if row.choice == "DROP"),
        weights={name: weight for name, weight in weights.items() if weight != 1},
        marks=tuple(f"{p}:{mark}" for p in PARENTS for mark in names_in(getattr(settings, p).marks)),
        seed=settings.seed if settings.mutations else None,
        mutations=settings.mutations or None,
        litter=settings.litter,
    )


def _list_segments(context: Context, found: list[dict[str, Any]]) -> None:
    """The artist's choices stay with the segments that are still there."""
    rows = _settings(context).segments
    before = {row.name: (row.choice, row.weight_a, row.weight_b) for row in rows}
    rows.clear()
    for segment in found:
        row = rows.add()
        row.name, row.outcome = segment["name"], f"{(segment['kept'] or 'none').title()}: {segment['why']}"
        row.choice, row.weight_a, row.weight_b = before.get(row.name, ("AUTO", 1, 1))
        row.bones_a, row.bones_b = (listing(segment.get(p, {}).get("bones", ()), 2) for p in PARENTS)


class _Crossing(Job):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if context.mode == "OBJECT" else "Go to Object Mode first"


class GENETIC_OT_match_creatures(_Crossing):
    """List the two parents' segments, and which of them a hybrid would keep"""

    bl_idname = "genetic.match_creatures"
    bl_label = "Match"

    def steps(self, context: Context) -> Steps[None]:
        match = yield from match_steps(_crossing(context, {}))
        _list_segments(context, match.rows())


class GENETIC_OT_cross_creatures(_Options, _Crossing):
    """Make a skinned hybrid of the two parents, which moves like both"""

    bl_idname = "genetic.cross_creatures"
    bl_label = "Cross Creatures"
    bl_options = {"UNDO"}

    a: StringProperty(description="A rig, a file or a sample, in place of the panel's", options={"SKIP_SAVE"})
    b: StringProperty(description="The other parent, likewise", options={"SKIP_SAVE"})

    def steps(self, context: Context) -> Steps[None]:
        settings = _settings(context)
        for name in _Options.__annotations__:
            if self.properties.is_property_set(name, ghost=False):
                setattr(settings, name, getattr(self, name))
        brood = yield from brood_steps(_crossing(context, {"a": self.a, "b": self.b}))
        _broods[context.scene.session_uid] = brood
        best = brood.litter[0]
        _list_segments(context, brood.match.rows(best.cross.design))
        self.say(f"Made {listing(brood.rigs)}", [*brood.match.notes, *shortfalls(best)])


def _brood(context: Context) -> Brood | None:
    brood = _broods.get(context.scene.session_uid)
    return brood if brood and any(name in context.scene.objects for name in brood.rigs) else None


class GENETIC_OT_blend_creatures(Action):
    """Replace the last hybrids' actions with ones for this Blend, without crossing again"""

    bl_idname = "genetic.blend_creatures"
    bl_label = "Blend Again"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return "" if _brood(context) else "Cross two creatures first"

    def run(self, context: Context) -> None:
        _broods[context.scene.session_uid] = reblended(_brood(context), _settings(context).blend)


def _bones(self: Any, context: Context, text: str) -> list[str]:
    rig = getattr(_settings(context), self.parent).rig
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
    def obstacle(cls, context: Context) -> str:
        return ""

    def invoke(self, context: Context, event: Event) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        if not self.bone:
            raise GeneticError("No bone is given. Choose one of the parent's rig.")
        creature = getattr(_settings(context), self.parent)
        others = [mark for mark in names_in(creature.marks) if mark.partition("=")[2] != self.bone]
        creature.marks = as_text([*others, f"{self.role}={self.bone}"])
        _settings(context).segments.clear()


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
        settings = _settings(context)
        for name in PARENTS:
            creature, column = getattr(settings, name), layout.column(align=True)
            column.prop(creature, "rig", text=f"Parent {name.upper()}")
            if creature.rig:
                column.prop(creature, "actions")
                row = column.row(align=True)
                row.prop(creature, "marks")
                row.operator("genetic.mark_creature", text="", icon="BONE_DATA").parent = name
        if not (settings.a.rig and settings.b.rig):
            paragraph(layout, "An empty parent is a selected rig, or else the sample horse or pterodactyl.")
        layout.operator("genetic.match_creatures", icon="ARMATURE_DATA")
        if settings.segments:
            _draw_segments(layout, settings)
        row = layout.row(align=True)
        row.prop(settings, "blend")
        row.operator("genetic.blend_creatures", text="", icon="FILE_REFRESH")
        column = layout.column()
        for name in ("proportions", "mutations", "litter", "seed"):
            column.prop(settings, name)
        big(layout).operator("genetic.cross_creatures", icon="MONKEY")
        if brood := _brood(context):
            column = layout.box().column(align=True)
            for rig, young in zip(brood.rigs, brood.litter, strict=True):
                fact(column, rig, f"fitness {young.fitness.total:.2f}")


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
    GENETIC_OT_mark_creature,
    GENETIC_UL_segments,
    GENETIC_PT_creatures,
)
