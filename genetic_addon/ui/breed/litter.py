"""The Litter panel breeds one litter from one couple."""

from __future__ import annotations

from typing import Any

from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Collection, Context, Event, PropertyGroup, UILayout

from ...blender.spawn import character_objects, placement
from ...diagnostics import GeneticError
from ...genetics.genes import SEXES
from ...genetics.individual import OLDEST
from ...jobs.progress import Steps
from ...scene import spawning
from ...scene.state import SpeciesState, state_of
from ..common import viewport
from ..common.operators import Action, Job
from ..common.panels import SpeciesTab, big
from ..common.state import selected_characters, species_block_in, state_in
from . import inheritance

_ROLES = ("mother", "father")
_CAST = ("count", "sex", "age", "takes_after", "seed")
_MOST_OFFERED = 2000
_offered: list[tuple[str, str, str]] = []
"""This keeps the latest menu's texts alive, which Blender does not do for a menu made on the fly."""


class _LitterOptions:
    mother: StringProperty(name="Mother", description="An id. Empty for the first female parent")
    father: StringProperty(name="Father", description="An id. Empty for the first male parent")
    count: IntProperty(
        name="Children",
        description="How many children stand side by side, for you to choose among",
        default=5,
        min=1,
        soft_max=12,
        max=1000,
    )
    seed: IntProperty(name="Seed", description="Another number gives other children", default=1, min=0)
    sex: EnumProperty(
        name="Sex",
        description="Whether to breed daughters, sons or both",
        items=[
            ("ANY", "Both", "Daughters and sons"),
            ("FEMALE", "Daughters", "Only daughters"),
            ("MALE", "Sons", "Only sons"),
        ],
    )
    age: FloatProperty(
        name="Age",
        description="In years. They stay younger than a parent who was bred too",
        default=25,
        min=0,
        soft_min=3,
        soft_max=90,
        max=OLDEST,
        precision=0,
        step=100,
    )
    takes_after: FloatProperty(
        name="Takes After",
        description="Whose features, height and skin these children get: -1 the mother's, 1 the father's",
        min=-1,
        max=1,
        subtype="FACTOR",
    )


class GeneticLitter(_LitterOptions, PropertyGroup):
    latest: PointerProperty(type=Collection, description="The litter that can be rolled again")


def chosen_couple(litter: Any, state: SpeciesState) -> list[str]:
    """Return the ids of the chosen mother and father, leaving out one who is no longer there."""
    return [id for id in (litter.mother, litter.father) if id in state.base]


class GENETIC_OT_breed(_LitterOptions, inheritance.Adjustable, Job):
    """Breed children of the mother and father, and stand them side by side"""

    bl_idname = "genetic.breed"
    bl_label = "Breed"

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in (*_CAST, *inheritance.ADJUSTABLE):
            self.layout.prop(self, name)

    def steps(self, context: Context) -> Steps[None]:
        species_block, litter = species_block_in(context), context.scene.genetic.litter
        state = state_of(species_block)
        for role in _ROLES:
            if self.properties.is_property_set(role) and getattr(self, role):
                state.base.row(getattr(self, role))
            elif getattr(litter, role) not in state.base:
                setattr(litter, role, "")
        self.share(litter)
        self.share(context.scene.genetic.inheritance)
        couple = chosen_couple(self, state)
        cast = {name: getattr(self, name) for name in _CAST}
        cast["sex"] = None if self.sex == "ANY" else self.sex.lower()
        made = yield from spawning.litter_steps(species_block, context.scene, couple, **cast)
        viewport.present(context, made.characters)
        placement.select([], whole=False)  # None is chosen yet.
        self.say(f"{made.collection.name}: select those you like, and roll the rest again")
        litter.latest = made.collection


class GENETIC_OT_roll_again(Job):
    """Keep the selected children of the latest litter, and breed new ones in place of the rest"""

    bl_idname = "genetic.roll_again"
    bl_label = "Roll Unselected Again"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        latest = context.scene.genetic.litter.latest
        return "" if latest and latest.objects[:1] else "Breed a litter first"

    def steps(self, context: Context) -> Steps[None]:
        latest, kept = context.scene.genetic.litter.latest, selected_characters(context)
        discarded = [one for one in character_objects.characters_among(latest.objects) if one not in kept]
        if not discarded:
            raise GeneticError("The whole litter is selected. Deselect those that you want to replace.")
        yield from spawning.roll_again_steps(latest, discarded)
        self.say(f"Bred {len(discarded)} again")


class GENETIC_OT_use_selected(Action):
    """Make the selected woman the mother, and the selected man the father"""

    bl_idname = "genetic.use_selected"
    bl_label = "Use Selected as Parents"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        chosen = context.view_layer.objects.selected[:1]
        return super().why_disabled(context) or ("" if chosen else "Select one or two characters first")

    def run(self, context: Context) -> None:
        species_block, litter = species_block_in(context), context.scene.genetic.litter
        characters = filter(
            None, map(character_objects.owning_character, context.view_layer.objects.selected)
        )
        ids = {character.id for character in characters if character.species_block == species_block}
        people = sorted(filter(None, map(state_in(context).person, ids)), key=lambda one: (one.sex, one.id))
        if not 1 <= len(people) <= 2:
            raise GeneticError(f"{len(people)} characters of this species are selected. Select one or two.")
        roles = _ROLES if len(people) == 2 else [_ROLES[SEXES.index(people[0].sex)]]
        for role, person in zip(roles, people, strict=True):
            setattr(litter, role, person.id)


def _candidates(self: Any, context: Context) -> list[tuple[str, str, str]]:
    """List those who could fill the role: founders first, then the latest born."""
    population = state_in(context).population
    columns, male = population.columns, self.role == "father"
    rows = [row for row in (*population.founders, *population.characters[::-1]) if columns.male[row] == male]
    _offered[:] = [("FIRST", "Automatic", "The first parent of this sex")]
    _offered.extend((columns.ids[row], columns.names[row], "") for row in rows[:_MOST_OFFERED])
    return _offered


class GENETIC_OT_choose_parent(Action):
    """Choose among the registered parents and all who have been bred"""

    bl_idname = "genetic.choose_parent"
    bl_label = "Choose Parent"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "person"

    role: StringProperty(description="mother or father", default="mother")
    person: EnumProperty(name="Parent", description="Who to breed from", items=_candidates)

    def invoke(self, context: Context, event: Event) -> Any:
        context.window_manager.invoke_search_popup(self)
        return {"CANCELLED"}

    def run(self, context: Context) -> None:
        setattr(context.scene.genetic.litter, self.role, "" if self.person == "FIRST" else self.person)


class GENETIC_PT_litter(SpeciesTab):
    bl_label = "Litter of One Couple"
    bl_parent_id = "GENETIC_PT_breed"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        litter, column = context.scene.genetic.litter, layout.column()
        for role in _ROLES:
            split, person = column.split(factor=0.4), state.person(getattr(litter, role))
            label = split.row()
            label.alignment = "RIGHT"
            label.label(text=role.title())
            name = person.name if person else "Automatic"
            split.operator("genetic.choose_parent", text=name, icon="USER", translate=False).role = role
        column.operator("genetic.use_selected", icon="RESTRICT_SELECT_OFF")
        column = layout.column()
        leaning = "Mother" if litter.takes_after < 0 else "Father" if litter.takes_after > 0 else "Both"
        for name in _CAST:
            column.prop(litter, name, **({"text": f"Like {leaning}"} if name == "takes_after" else {}))
        big(layout).operator("genetic.breed", icon="RNA")
        layout.operator("genetic.roll_again", icon="FILE_REFRESH")


CLASSES = (
    GeneticLitter,
    GENETIC_OT_breed,
    GENETIC_OT_roll_again,
    GENETIC_OT_use_selected,
    GENETIC_OT_choose_parent,
    GENETIC_PT_litter,
)
