"""The top-level panels that only gather others, each for one stage of the artist's work."""

from __future__ import annotations

from bpy.types import Context

from ..blender.simulation import smart_objects
from .common.panels import Tab
from .common.state import species_block_in


class _Stage(Tab):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return species_block_in(context) is not None

    def draw(self, context: Context) -> None:
        """Draw nothing, since the panels inside hold all the controls."""


class GENETIC_PT_breed(_Stage):
    bl_label = "Breed"


class GENETIC_PT_animate(_Stage):
    bl_label = "Animate"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) or smart_objects.institution_of(context.scene) is not None
