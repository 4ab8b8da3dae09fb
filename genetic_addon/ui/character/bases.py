"""The base classes of the Fitting Room's operators and panels."""

from bpy.types import Context

from ...blender.spawn.character_objects import CharacterObject
from ...genetics import Individual
from ...scene.state import SpeciesState, peek
from .. import upkeep
from ..common.operators import Action, needs_character
from ..common.panels import SpeciesTab
from ..common.state import active_character
from . import sliders


class OnCharacter(Action):
    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_character(context)


class FittingTab(SpeciesTab):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_character(context) is not None

    def active_genome(self, context: Context) -> tuple[CharacterObject, SpeciesState, Individual] | None:
        """Return the active character, its species and its genome, once they are decoded and have sliders."""
        if not (character := active_character(context)):
            return None
        state = peek(character.species_block)
        if not (state and sliders.are_for(state.species.genes)):
            upkeep.settle_later()
            return None
        person = state.person(character.id, character.age)
        return (character, state, person) if person else None


class InFittingRoom(FittingTab):
    bl_parent_id = "GENETIC_PT_fitting"
