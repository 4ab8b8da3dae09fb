"""Registers and unregisters the parents of a species in the open file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..blender.discovery.characters import SourceCharacter
from ..blender.spawn import character_objects
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Scene
from ..blender.storage import species_store
from ..blender.storage.species_store import Text
from ..body.cast.limits import worn_by
from ..formats.recipe.parents import lineage_from_data
from ..jobs.parents import registration_steps
from ..jobs.progress import Steps, finish
from .characters import person_of, redevelop, set_details
from .species import edited_genes, mark_developed, mark_mapped, store_species
from .state import cache_of, colour_steps, state_of


def register_steps(
    species_block: Text, scene: Scene, sources: Sequence[SourceCharacter], details: Mapping[str, Any]
) -> Steps[list[str]]:
    """Read the artist's own characters as parents, and return their ids. A known parent is updated."""
    species_store.check_writable(species_block)
    yield from cache_of(species_block).read_steps()
    loaded, given = cache_of(species_block).loaded(), {}
    for source in sources:
        character = character_objects.owning_character(source.anchor)
        ours = character and character.species_block == species_block
        id = (
            character.id
            if character and ours
            else loaded.lineage.ids.get(source.aliases.get(source.anchor, ""))
        )
        known = state_of(species_block).person(id) if id else None
        kept = {name: getattr(known, name) for name in ("name", "sex", "age", "group")} if known else {}
        if known and not known.generation:
            kept["id"] = known.id
        given[source.anchor.name] = kept | dict(details)
    known_sources = species_store.load_sources(species_block)
    done = yield from registration_steps(loaded, known_sources, sources, scene, given)
    extended = done.loaded.template is not loaded.template or done.loaded.species != loaded.species
    registered = done.loaded if extended else done.loaded.with_compiled(loaded.compiled_if_ready)
    if character_objects.spawned(species_block, None if extended else done.ids):
        yield from registered.compile_steps()
        yield from colour_steps(registered)
    edited = edited_genes(species_block)
    store_species(species_block, registered, done.sources)
    mark_mapped(species_block, edited)
    for source, id in zip(sources, done.ids, strict=True):
        if not source.anchor.library:
            character_objects.assign_individual(source.anchor, species_block, id, linked=False)
    if characters := character_objects.spawned(species_block, None if extended else done.ids):
        redevelop(species_block, characters, rebuild=extended)
        cache_of(species_block).colour_materials()
    if extended:
        mark_developed(species_block)
    return list(done.ids)


def set_parent_details(species_block: Text, scene: Scene, id: str, **details: Any) -> None:
    """Change a parent's name, sex, age or group. A body of its own is read again for a new sex."""
    lineage = lineage_from_data(state_of(species_block).tables)
    names = [name for name in lineage.bodies if lineage.ids.get(name) == id]
    own = [one for one in species_store.load_sources(species_block) if one.name_of(one.anchor) in names]
    if own and "sex" in details:
        finish(register_steps(species_block, scene, own, details))
        return
    if "sex" in details:
        cache_of(species_block).save_settings(
            species=worn_by(state_of(species_block).species, [details["sex"]])
        )
    set_details(species_block, id, **details)


def promote(character: CharacterObject) -> str:
    """Make a spawned character one of the parents that crowds are bred from. It keeps its own parents."""
    state = state_of(character.species_block)
    person = replace(state.person(character.id) or person_of(character), generation=0, absent=False)
    cache_of(character.species_block).save_population(state.population.replaced(person))
    return person.id


def unregister(species_block: Text, id: str) -> None:
    """Stop breeding crowds from this parent. Its children keep it in their pedigree."""
    population = state_of(species_block).population
    person = population.by_id(id)
    if person.parents:
        generation = 1 + max(population.by_id(parent).generation for parent in person.parents)
        cache_of(species_block).save_population(population.replaced(replace(person, generation=generation)))
    else:
        cache_of(species_block).save_population(population.without([id]))
        character_objects.remove_characters(character_objects.spawned(species_block, [id]))
