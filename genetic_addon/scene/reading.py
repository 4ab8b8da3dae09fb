"""Shorthands for the methods of SpeciesCache."""

from ..blender.spawn.shared_meshes import SharedMeshes
from ..blender.storage.species_store import Text
from ..body.develop.compiled_species import CompiledSpecies
from ..jobs.loaded_species import LoadedSpecies
from ..jobs.progress import Steps
from .state import cache_of


def loaded_of(species_block: Text) -> LoadedSpecies:
    return cache_of(species_block).loaded()


def compiled_of(species_block: Text) -> CompiledSpecies:
    return cache_of(species_block).compiled()


def shared_meshes_of(species_block: Text) -> SharedMeshes:
    return cache_of(species_block).shared_meshes()


def preparing(species_block: Text) -> Steps[CompiledSpecies]:
    return cache_of(species_block).compile_steps()


def colour_materials(species_block: Text) -> None:
    cache_of(species_block).colour_materials()
