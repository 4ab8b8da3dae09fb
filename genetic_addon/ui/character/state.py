"""What the Fitting Room's operators and panels share."""

from bpy.types import Context

from ...blender.spawn.character_objects import CharacterObject
from ...genetics import Individual
from ...scene import characters
from ...scene.state import SpeciesState, peek
from .. import upkeep
from ..common.operators import Action, needs_character
from ..common.panels import SpeciesTab
from ..common.state import active_character
from . import sliders


class OnCharacter(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_character(context)


class FittingTab(SpeciesTab):
    def fitted(self, context: Context) -> tuple[CharacterObject, SpeciesState, Individual] | None:
        """The active character, if its species is decoded and has its sliders."""
        actor = active_character(context)
        state = peek(actor.species_block) if actor else None
        if actor and not (state and sliders.are_for(state.species.genes)):
            upkeep.soon()
            return None
        person = characters.shown_person(actor, state) if actor else None
        return (actor, state, person) if person else None


class InFittingRoom(FittingTab):
    bl_parent_id = "GENETIC_PT_fitting"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_character(context) is not None
