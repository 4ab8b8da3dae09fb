"""Corrects the sets of parts of a species in the open file."""

from __future__ import annotations

from ...blender.spawn import character_objects
from ...blender.storage.species_store import Text
from ...body.wardrobe.corrections import joined, switched
from ..characters import redevelop
from ..genes import remove_gene
from ..state import cache_of, state_of


def switch_set(species_block: Text, gene: str, option: str, on: bool) -> None:
    """Let a set be drawn, or not. Those who were bred already keep what they wear."""
    cache_of(species_block).save_settings(species=switched(state_of(species_block).species, gene, option, on))


def join_sets(species_block: Text, first: str, second: str) -> None:
    """Make the first gene choose the second one's parts too, on everyone."""
    species = joined(state_of(species_block).species, first, second)
    remove_gene(species_block, second)
    cache_of(species_block).save_settings(species=species)
    redevelop(species_block, character_objects.spawned(species_block))
