"""The Inheritance and Mutation panels. Their settings belong to the species, so crowds follow them too."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...genetics import Breeding, Mutation
from ...genetics.settings import MOST_VARIETY
from ...scene.genes import change_breeding, change_mutation
from ...scene.state import SpeciesState, state_of
from ..common.operators import Action
from ..common.panels import Rows, SpeciesTab, listed
from ..common.state import SHARE, species_block_in, stored, title

_MODELS = [
    (
        "feature2",
        "Features, with Surprises",
        "Her nose and his ears, and now and then a feature that neither parent shows",
    ),
    ("feature1", "Parents' Features Only", "Whole features, exactly as one parent or the other shows them"),
    (
        "exchange",
        "Fine Mix",
        "Each gene from one parent or the other, such as her nose's width with its length from him",
    ),
    ("split", "Half from Each", "The genes up to a point from one parent, and the rest from the other"),
    (
        "fuzzy",
        "Soft Blend",
        "Each value between one parent's and the midpoint. Variety fades over generations",
    ),
    ("average", "Average", "The parents' mean. Variety fades fastest"),
    ("clone", "Copy of One Parent", "Everything from one parent"),
    ("random", "Random", "Any value in the range, whatever the parents'"),
]
_MAIN = ("model", "father_share", "passive_rate", "skipping")
_MODEL = {
    "name": "Children Get",
    "description": "How a child's genes come from its parents'",
    "items": _MODELS,
}
_RATIO = {"name": "Father's Share", "description": "How much a child takes after its father", **SHARE}
_SKIPPING = {
    "name": "Skip Generations",
    "description": "Let genes come straight from grandparents and beyond",
}
_MUTATION = {"name": "Mutation", "description": "The share of a child's genes that mutate", **SHARE}
VARIETY: dict[str, Any] = {
    "name": "Variety",
    "description": "How unlike each other they look: 0.4 for siblings, 1 as usual, 2 for caricatures",
    "default": Breeding.variety,
    "min": 0.0,
    "soft_min": 0.3,
    "soft_max": 2.2,
    "max": MOST_VARIETY,
}
_PRESETS = {
    "LIKENESS": ("Family Likeness", "Her nose, his ears, and a little that is new", Breeding()),
    "FAITHFUL": (
        "True to the Parents",
        "Only what the parents show, with no mutation",
        Breeding(model="feature1", mutation=Mutation(level=0)),
    ),
    "THROWBACKS": (
        "Throwbacks",
        "Hidden and ancestral features come out often",
        Breeding(passive_rate=0.5, skipping=True),
    ),
    "BLEND": ("Soft Blend", "Children lie between their parents", Breeding(model="fuzzy")),
    "WILD": ("Wild", "Many large mutations", Breeding(mutation=Mutation(level=0.4, step=0.4))),
}


class Adjustable:
    """Gives an operator the main settings as its own, so that they can be changed in the redo panel."""

    model: EnumProperty(**_MODEL)
    father_share: FloatProperty(default=0.5, **_RATIO)
    skipping: BoolProperty(**_SKIPPING)
    mutation: FloatProperty(default=Mutation.level, **_MUTATION)


ADJUSTABLE = tuple(Adjustable.__annotations__)


def _setting(kind: Callable[..., Any], field: str, *, of_mutation: bool = False, **options: Any) -> Any:
    """Return a property for a field of the species' Breeding or Mutation. Blender numbers an enum's items."""
    names = [item[0] for item in options.get("items", ())]

    def read(_: Any, state: SpeciesState) -> Any:
        value = getattr(state.breeding.mutation if of_mutation else state.breeding, field)
        return (names.index(value) if value in names else 0) if names else value

    def write(_: Any, species_block: Text, value: Any) -> None:
        change = change_mutation if of_mutation else change_breeding
        change(species_block, **{field: names[value] if names else value})

    return stored(kind, "inheritance", read, write, **options)


_mutation = partial(_setting, of_mutation=True)


class GeneticInheritance(PropertyGroup):
    model: _setting(EnumProperty, "model", **_MODEL)
    father_share: _setting(FloatProperty, "father_share", **_RATIO)
    skipping: _setting(BoolProperty, "skipping", **_SKIPPING)
    passive_rate: _setting(
        FloatProperty,
        "passive_rate",
        name="Hidden Traits",
        description="How often a parent passes on a trait that it carries unseen",
        **SHARE,
    )
    variety: _setting(FloatProperty, "variety", **VARIETY)
    mixing: _setting(
        FloatProperty,
        "mixing",
        name="Mixed Couples",
        description="The share of children whose parents are of different groups",
        **SHARE,
    )
    mutation: _mutation(FloatProperty, "level", **_MUTATION)
    step: _mutation(
        FloatProperty,
        "step",
        name="Size",
        description="How far a gene mutates, as a share of its range",
        **SHARE,
    )
    kind: _mutation(
        EnumProperty,
        "kind",
        name="New Value",
        description="Where a mutated gene lands",
        items=[
            ("step", "Near the Old", "Near its old value"),
            ("random", "Anything", "Anywhere in its range"),
            ("outside", "Beyond the Parents", "Beyond both parents' values"),
        ],
    )


def _set_level(row: Any, species_block: Text, value: float) -> None:
    mutation = state_of(species_block).breeding.mutation
    levels = {name: level for name, level in mutation.levels.items() if name != row.name}
    change_mutation(species_block, levels=levels if value == mutation.level else {**levels, row.name: value})


def _set_locked(row: Any, species_block: Text, value: bool) -> None:
    others = [name for name in state_of(species_block).breeding.mutation.locked if name != row.name]
    change_mutation(species_block, locked=(*others, *[row.name] * value))


class GeneticFeature(PropertyGroup):
    level: stored(
        FloatProperty,
        "inheritance",
        lambda row, state: state.breeding.mutation.levels.get(row.name, state.breeding.mutation.level),
        _set_level,
        name="Mutation",
        description="The share of this feature's genes that mutate",
        **SHARE,
    )
    locked: stored(
        BoolProperty,
        "inheritance",
        lambda row, state: row.name in state.breeding.mutation.locked,
        _set_locked,
        name="Locked",
        description="This feature never mutates",
    )


class GENETIC_OT_inheritance_preset(Action):
    """Choose how closely children follow their parents, in one step"""

    bl_idname = "genetic.inheritance_preset"
    bl_label = "Inheritance Preset"

    preset: EnumProperty(
        name="Preset",
        description="How children take after their parents",
        items=[(key, name, about) for key, (name, about, _) in _PRESETS.items()],
    )

    def run(self, context: Context) -> None:
        species_block, preset = species_block_in(context), _PRESETS[self.preset][2]
        own = state_of(species_block).breeding.mutation
        mutation = replace(preset.mutation, levels=own.levels, locked=own.locked)
        change_breeding(species_block, mutation=mutation, **{name: getattr(preset, name) for name in _MAIN})


class GENETIC_UL_features(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        line = layout.row(align=True)
        line.use_property_split = False
        level = line.row(align=True)
        level.active = not row.locked
        level.prop(row, "level", text=title(row.name), translate=False)
        line.prop(row, "locked", text="", icon="LOCKED" if row.locked else "UNLOCKED", emboss=False)


class GENETIC_PT_inheritance(SpeciesTab):
    bl_label = "Inheritance"
    bl_parent_id = "GENETIC_PT_breed"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "inheritance"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.emboss = "NONE"
        self.layout.operator_menu_enum("genetic.inheritance_preset", "preset", text="", icon="PRESET")

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        for name in _MAIN:
            layout.prop(context.scene.genetic.inheritance, name)
        layout.prop(context.scene.genetic.inheritance, "variety", slider=True)


class GENETIC_PT_mutation(SpeciesTab):
    bl_label = "Mutation"
    bl_parent_id = "GENETIC_PT_breed"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic.inheritance
        layout.prop(settings, "mutation", text="Rate")
        layout.prop(settings, "kind")
        row = layout.row()
        row.active = settings.kind == "step"
        row.prop(settings, "step")
        listed(layout, context, "feature", rows=5)


CLASSES = (
    GeneticInheritance,
    GeneticFeature,
    GENETIC_OT_inheritance_preset,
    GENETIC_UL_features,
    GENETIC_PT_inheritance,
    GENETIC_PT_mutation,
)
