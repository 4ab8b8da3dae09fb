"""What the Fitting Room's operators and panels share."""

from bpy.types import Context

from ..blender.cast import Actor
from ..genetics import Individual
from ..jobs.scene import fitting
from ..jobs.scene.ledger import Ledger, peek
from . import sliders, upkeep
from .operators import Action, needs_character
from .panels import SpeciesTab
from .state import active_actor


class OnCharacter(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_character(context)


class FittingTab(SpeciesTab):
    def fitted(self, context: Context) -> tuple[Actor, Ledger, Individual] | None:
        """The active character, if its species is decoded and has its sliders."""
        actor = active_actor(context)
        ledger = peek(actor.holder) if actor else None
        if actor and not (ledger and sliders.are_for(ledger.species.genes)):
            upkeep.soon()
            return None
        person = fitting.shown_person(actor, ledger) if actor else None
        return (actor, ledger, person) if person else None


class InFittingRoom(FittingTab):
    bl_parent_id = "GENETIC_PT_fitting"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_actor(context) is not None
