"""The Parents panel lists the characters that families and crowds are bred from."""

from collections.abc import Callable
from typing import Any

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.spawn import character_objects, placement
from ...blender.storage import templates
from ...diagnostics import GeneticError
from ...formats.recipe import Recipe
from ...genetics.genes import SEXES
from ...genetics.individual import OLDEST
from ...jobs.progress import Steps
from ...scene import characters, parents, spawning, species
from ...scene.state import SpeciesState, state_of
from ...wording import listing
from ..common import viewport
from ..common.operators import Action, Job
from ..common.panels import Rows, SpeciesTab, listed, paragraph
from ..common.state import active_row, peek_in, selected, selected_characters, species_block_in, stored
from .groups import groups_or_new

SEX_ITEMS = [("female", "Female", "A woman or a girl"), ("male", "Male", "A man or a boy")]
AGE_LIMITS = {"min": 0, "max": OLDEST, "soft_max": 90, "step": 100, "precision": 0}


def _detail(kind: Callable[..., Any], field: str, **options: Any) -> Any:
    def read(row: Any, state: SpeciesState) -> Any:
        value = getattr(state.person(row.id), field, None)
        return value and SEXES.index(value) if field == "sex" else value

    def write(row: Any, species_block: Any, value: Any) -> None:
        details = {field: SEXES[value] if field == "sex" else value}
        parents.set_parent_details(species_block, templates.scene(), row.id, **details)

    return stored(kind, "parents", read, write, **options)


class GeneticParent(PropertyGroup):
    id: StringProperty(options={"HIDDEN"})
    label: _detail(StringProperty, "name", name="Name", description="Children take the father's last name")
    sex: _detail(
        EnumProperty,
        "sex",
        name="Sex",
        description="Whether this parent is a mother or a father. It was guessed, so check it",
        items=SEX_ITEMS,
    )
    age: _detail(FloatProperty, "age", name="Age", description="How old this parent looks", **AGE_LIMITS)
    group: _detail(
        StringProperty,
        "group",
        name="Group",
        description="The group that it belongs to",
        search=groups_or_new,
    )


def _active_parent(context: Context) -> Any:
    settings = context.scene.genetic
    return active_row(settings.parents, settings.parent_index) if species_block_in(context) else None


class GENETIC_OT_register_parent(Job):
    """Make parents of the selected characters, reading genomes from their shape keys, bones and materials.
    One that is registered already is updated"""

    bl_idname = "genetic.register_parent"
    bl_label = "Register Selected"

    name: StringProperty(name="Name", description="Empty keeps the object's name", options={"SKIP_SAVE"})
    sex: EnumProperty(
        name="Sex",
        description="The sex that all the selected characters are registered with",
        items=[("auto", "Automatic", "Guess it from the body, or keep what was set"), *SEX_ITEMS],
        options={"SKIP_SAVE"},
    )
    age: FloatProperty(
        name="Age",
        description="How old they look, in years. With 0, it is found automatically",
        options={"SKIP_SAVE"},
        **AGE_LIMITS,
    )
    group: StringProperty(
        name="Group", description="The group that they belong to", search=groups_or_new, options={"SKIP_SAVE"}
    )

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if context.view_layer.objects.selected[:1] else "Select one or more characters first"

    def steps(self, context: Context) -> Steps[None]:
        given = {"name": self.name.strip(), "sex": self.sex, "age": self.age, "group": self.group}
        details = {name: value for name, value in given.items() if value not in ("", "auto", 0)}
        scene, species_block, ids = context.scene, species_block_in(context), []
        sources = templates.chosen_characters(selected(context))
        spawned = selected_characters(context, species_block)
        if not sources and not spawned:
            raise GeneticError("Nothing selected is a character of this species. Select its mesh or its rig.")
        if species_block is None:
            species_block = yield from species.make_species_steps(sources, scene, Recipe())
            scene.genetic.species = species_block
        if sources:
            ids += yield from parents.register_steps(species_block, scene, sources, details)
        for character in spawned:
            characters.set_details(species_block, character.id, **details)
            ids.append(parents.promote(character))
        state = state_of(species_block)
        scene.genetic.parent_index = state.base.founders.index(state.base.row(ids[-1]))
        people = filter(None, map(state.person, ids))
        self.say("Registered " + listing(f"{one.name} ({one.sex})" for one in people))


class _OnParent(Action):
    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if _active_parent(context) else "Choose a parent in the list first"


class GENETIC_OT_remove_parent(_OnParent):
    """Breed no more from this parent, and delete its spawned copies. Its children keep their pedigree,
    and a character that you modelled stays"""

    bl_idname = "genetic.remove_parent"
    bl_label = "Remove Parent"

    def run(self, context: Context) -> None:
        parents.unregister(species_block_in(context), _active_parent(context).id)


class GENETIC_OT_update_parent(_OnParent, Job):
    """Read this parent again from the character that it was registered from"""

    bl_idname = "genetic.update_parent"
    bl_label = "Update Parent"

    def steps(self, context: Context) -> Steps[None]:
        species_block, row = species_block_in(context), _active_parent(context)
        own = (one for one in character_objects.all_characters() if not one.linked)
        models = [one.rig for one in own if (one.species_block, one.id) == (species_block, row.id)]
        if not (sources := templates.chosen_characters(models[:1]) if models else []):
            raise GeneticError(
                f"{row.name} has no model in this scene. Change it in the Fitting Room instead."
            )
        yield from parents.register_steps(species_block, context.scene, sources, {})


class GENETIC_OT_show_parent(_OnParent, Job):
    """Select this parent in the scene, spawning it if it is not there"""

    bl_idname = "genetic.show_parent"
    bl_label = "Show Parent"

    def steps(self, context: Context) -> Steps[None]:
        species_block, row = species_block_in(context), _active_parent(context)
        if found := character_objects.spawned(species_block, [row.id]):
            placement.select(found, whole=True)
        else:
            spawned = yield from spawning.row_steps(species_block, context.scene, [row.id], row.name)
            viewport.present(context, spawned.characters)


class GENETIC_UL_parents(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        state = peek_in(context)
        if person := state and state.person(row.id):
            split = layout.split(factor=0.6)
            split.prop(row, "label", text="", emboss=False, icon="USER")
            facts = split.row()
            facts.active, facts.alignment = False, "RIGHT"
            facts.label(text=f"{person.sex}, {person.age:.0f}")


class GENETIC_PT_parents(SpeciesTab):
    bl_label = "Parents"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "parents"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        buttons = listed(layout, context, "parent", "genetic.register_parent", "genetic.remove_parent")
        buttons.separator()
        buttons.operator("genetic.update_parent", text="", icon="FILE_REFRESH")
        buttons.operator("genetic.show_parent", text="", icon="RESTRICT_SELECT_OFF")
        if row := _active_parent(context):
            column = layout.column()
            column.prop(row, "label")
            column.row().prop(row, "sex", expand=True)
            column.prop(row, "age")
            column.prop(row, "group")
        else:
            paragraph(layout, "With no parents, some are made up as variations of the template.")
        layout.operator("genetic.register_parent", icon="USER")


CLASSES = (
    GeneticParent,
    GENETIC_OT_register_parent,
    GENETIC_OT_remove_parent,
    GENETIC_OT_update_parent,
    GENETIC_OT_show_parent,
    GENETIC_UL_parents,
    GENETIC_PT_parents,
)
