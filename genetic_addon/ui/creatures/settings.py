"""The settings that the Creatures panel stores on a scene, and their conversion for the job."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from ...blender.read.clips import clip_names
from ...blender.spawn.character_objects import is_spawned
from ...creatures.coat.genes import COAT_GENES
from ...creatures.skeleton.design import PARENTS
from ...jobs.hybrid.litter import HybridSettings
from ...jobs.hybrid.parents import ParentSource, sample_source, source_of
from ...wording import listing
from ..common.state import completions, names_in, selected

_SAMPLES = {"a": "horse", "b": "pterodactyl"}


def settings_in(context: Context) -> Any:
    return context.scene.genetic.creatures


def _is_rig(_: Any, item: Object) -> bool:
    return item.type == "ARMATURE"


def _actions(self: Any, context: Context, text: str) -> list[str]:
    return completions(text, clip_names(self.rig) if self.rig else ())


def _forget(self: Any, context: Context) -> None:
    self.actions = self.marks = ""
    settings_in(context).segments.clear()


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


def _factor(name: str, description: str, default: float) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR")


class CrossOptions:
    blend: _factor("Blend", "B's share in the motion", HybridSettings.blend)
    proportions: _factor(
        "Proportions",
        "How far a segment takes the proportions of the other parent's",
        HybridSettings.proportions,
    )
    shape: _factor(
        "Shape",
        "How far a trunk, neck, head, tail or leg takes the girth and cross-section of the other parent's",
        HybridSettings.shape,
    )
    coat: EnumProperty(
        name="Coat",
        description="Whose colours, markings and finish cover the hybrid",
        items=[
            ("mix", "Mix", "One coat that takes after both parents, and differs within a litter"),
            ("a", "A", "The first parent's coat, over the whole body"),
            ("b", "B", "The second parent's coat, over the whole body"),
            ("parts", "Each Part's Own", "Every part keeps the materials of the parent that gives it"),
            ("custom", "Custom", "One coat, with each parent's share in it set by sliders"),
        ],
    )
    palette: _factor("Colours", "Whose colours the coat has: A's at 0, both at 0.5, and B's at 1", 0.5)
    pattern: _factor("Markings", "Whose stripes, patches and socks show: A's at 0, and B's at 1", 0.5)
    countershading: _factor("Belly", "Whose belly and throat patch shows: A's at 0, and B's at 1", 0.5)
    finish: _factor("Finish", "How glossy and how faceted the coat is: as A at 0, and as B at 1", 0.5)
    all_actions: BoolProperty(
        name="All Actions",
        description="Make a take of each kind that the parents have: idle, walk, run, jump, attack, death, "
        "and flight or swimming",
    )
    traits: BoolProperty(
        name="Inherit Traits",
        description="Hand on what marks a parent out: a serpent's length, a spider's legs, "
        "and horns, ears and crests",
        default=True,
    )
    clearance: BoolProperty(
        name="Avoid Collisions",
        description="Keep wings, fins and tails out of the body and legs",
        default=True,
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


class GeneticCreatures(CrossOptions, PropertyGroup):
    a: PointerProperty(type=GeneticCreature)
    b: PointerProperty(type=GeneticCreature)
    segments: CollectionProperty(type=GeneticSegment)
    segment_index: IntProperty(name="Segment", description="A part of either parent", min=0)


def parents_in(context: Context, given: dict[str, str]) -> dict[str, ParentSource]:
    """Each parent as a script named it, or as the panel does; or else a selected rig, or a sample."""
    settings = settings_in(context)
    chosen = {name: getattr(settings, name).rig for name in PARENTS}
    spare = list(dict.fromkeys(item.find_armature() or item for item in selected(context)))
    spare = [item for item in spare if item.type == "ARMATURE" and item not in chosen.values()]
    if len(spare) == 1 and is_spawned(spare[0]):  # Spawning leaves one selected, which nobody chose.
        spare = []
    sources = {}
    for name, rig in chosen.items():
        if given.get(name):
            sources[name] = source_of(given[name])
        elif rig or spare:
            sources[name] = ParentSource(None, (rig or spare.pop(0)).name)
        else:
            sources[name] = sample_source(_SAMPLES[name])
    return sources


def crossing_of(context: Context, given: dict[str, str]) -> HybridSettings:
    settings = settings_in(context)
    rows = [] if any(given.values()) else list(settings.segments)
    weights = {f"{p}:{row.name}": getattr(row, f"weight_{p}") for row in rows for p in PARENTS}
    sources = parents_in(context, given)
    return HybridSettings(
        a=sources["a"],
        b=sources["b"],
        actions_a=names_in(settings.a.actions),
        actions_b=names_in(settings.b.actions),
        blend=settings.blend,
        proportions=settings.proportions,
        shape=settings.shape,
        coat="mix" if settings.coat == "custom" else settings.coat,
        coat_shares={gene: getattr(settings, gene) for gene in COAT_GENES if settings.coat == "custom"},
        keep=tuple(f"{row.choice}:{row.name}" for row in rows if row.choice in PARENTS),
        drop=tuple(row.name for row in rows if row.choice == "DROP"),
        weights={name: weight for name, weight in weights.items() if weight != 1},
        marks=tuple(f"{p}:{mark}" for p in PARENTS for mark in names_in(getattr(settings, p).marks)),
        seed=settings.seed if settings.mutations else None,
        mutations=settings.mutations or None,
        litter=settings.litter,
        all_actions=settings.all_actions,
        traits=settings.traits,
        clearance=settings.clearance,
    )


def list_segments(context: Context, found: list[dict[str, Any]]) -> None:
    """Fill the list of segments. The artist's choices stay with the segments that are still there."""
    rows = settings_in(context).segments
    before = {row.name: (row.choice, row.weight_a, row.weight_b) for row in rows}
    rows.clear()
    for segment in found:
        row = rows.add()
        row.name, row.outcome = segment["name"], f"{(segment['kept'] or 'none').title()}: {segment['why']}"
        row.choice, row.weight_a, row.weight_b = before.get(row.name, ("AUTO", 1, 1))
        row.bones_a, row.bones_b = (listing(segment.get(p, {}).get("bones", ()), 2) for p in PARENTS)
