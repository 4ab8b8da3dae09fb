"""The Expressions panel adds, sets and removes the active character's expressions."""

from bpy.props import FloatProperty, StringProperty
from bpy.types import Context, Menu, UILayout

from ...blender.spawn import expressions
from ...blender.spawn.character_objects import CharacterObject
from ...scene import characters
from ...scene.species import summary_of
from ...scene.state import SpeciesState
from ..common.panels import paragraph
from ..common.state import required_character
from .bases import InFittingRoom, OnCharacter


class GENETIC_OT_set_expression(OnCharacter):
    """Give this character an expression, with a slider of its own that can be keyframed"""

    bl_idname = "genetic.set_expression"
    bl_label = "Add Expression"

    name: StringProperty(name="Expression", description="The shape key's name", options={"HIDDEN"})
    value: FloatProperty(name="Value", description="How much of it shows", default=1, soft_min=0, soft_max=1)

    def run(self, context: Context) -> None:
        characters.set_expression(required_character(context), self.name, self.value)


class GENETIC_OT_remove_expression(OnCharacter):
    """Take this expression off the character, and free its memory"""

    bl_idname = "genetic.remove_expression"
    bl_label = "Remove Expression"

    name: StringProperty(description="The shape key's name", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        characters.set_expression(required_character(context), self.name, None)


def _expression_names(character: CharacterObject) -> list[str]:
    return summary_of(character.species_block).get("expressions", [])


class GENETIC_MT_expressions(Menu):
    bl_label = "Add Expression"
    bl_description = "Give this character one of the template's expressions"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        for name in _expression_names(required_character(context)):
            self.layout.operator("genetic.set_expression", text=name, translate=False).name = name


class GENETIC_PT_expressions(InFittingRoom):
    bl_label = "Expressions"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        character, column = required_character(context), layout.column(align=True)
        column.use_property_split = False
        for name in expressions.in_use(character.rig):
            if expressions.property_name(name) in character.rig:
                row = column.row(align=True)
                row.prop(character.rig, expressions.path_of(name), text=name, slider=True, translate=False)
                row.operator("genetic.remove_expression", text="", icon="X").name = name
        if _expression_names(character):
            layout.menu("GENETIC_MT_expressions")
        else:
            paragraph(layout, "The template has no expression keys.")


CLASSES = (
    GENETIC_OT_set_expression,
    GENETIC_OT_remove_expression,
    GENETIC_MT_expressions,
    GENETIC_PT_expressions,
)
