"""The Select panel selects a character's relatives, or all of its objects."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, UILayout

from ...blender.spawn import character_objects, placement
from ...scene.state import SpeciesState, state_of
from ..common.operators import Action, needs_character, needs_object_mode
from ..common.state import required_character, selected_characters
from .bases import InFittingRoom


class GENETIC_OT_select_relatives(Action):
    bl_idname = "genetic.select_relatives"
    bl_label = "Select Relatives"
    bl_description = "Select whole characters by how they are related to those selected"

    relation: EnumProperty(
        name="Relation",
        description="Whom to select",
        items=[
            ("parents", "Parents", "The mothers and fathers of the selected characters"),
            ("children", "Children", "The children of the selected characters"),
            ("siblings", "Siblings", "The brothers and sisters of the selected characters"),
            (
                "whole",
                "Whole Character",
                "The rig and every part, to move, duplicate or delete them together",
            ),
        ],
    )
    extend: BoolProperty(name="Extend", description="Keep what is selected already")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return properties.bl_rna.properties["relation"].enum_items[properties.relation].description

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_character(context) or needs_object_mode(context)

    def run(self, context: Context) -> None:
        species_block = required_character(context).species_block
        found = selected_characters(context, species_block) or [required_character(context)]
        if self.relation != "whole":
            population = state_of(species_block).base
            relatives = getattr(population, self.relation)
            ids = {id for character in found if character.id in population for id in relatives(character.id)}
            near = {collection for character in found[:20] for collection in character.rig.users_collection}
            found = character_objects.nearest_of_each(character_objects.spawned(species_block, ids), near)
        if found:
            placement.select(found, whole=True, extend=self.extend)
        else:
            self.say(f"No {self.relation} in the scene")


class GENETIC_PT_select(InFittingRoom):
    bl_label = "Select"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        column = layout.column(align=True)
        row = column.row(align=True)
        for relation in ("parents", "children", "siblings"):
            row.operator("genetic.select_relatives", text=relation.title()).relation = relation
        column.operator("genetic.select_relatives", text="Whole Character").relation = "whole"


CLASSES = (GENETIC_OT_select_relatives, GENETIC_PT_select)
