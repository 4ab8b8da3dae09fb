"""Changing characters that stand in the scene. The genome changes first, and the objects follow it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..blender.spawn import character_objects, editable, expressions, linked
from ..blender.spawn.character_objects import CharacterObject
from ..blender.storage import species_store
from ..blender.storage.species_store import Text
from ..body.develop.character import Character, develop
from ..body.develop.compiled_species import CompiledSpecies
from ..diagnostics import GeneticError
from ..genetics import Individual, randomise, with_genes
from ..genetics.genes import Value
from ..jobs.progress import Steps
from ..wording import suggestion
from .playing import follow
from .state import SpeciesState, at_age, cache_of, state_of


def shown_person(actor: CharacterObject, state: SpeciesState) -> Individual | None:
    """The individual, at the age at which this actor shows it."""
    return state.person(actor.id, actor.age)


def person_of(actor: CharacterObject) -> Individual:
    person = shown_person(actor, state_of(actor.species_block))
    if person is None:
        raise GeneticError(f"'{actor.rig.name}' has no genome any more. Undo, or delete the character.")
    return person


def character_of(actor: CharacterObject, compiled: CompiledSpecies) -> Character:
    person = person_of(actor)
    return develop(compiled, person.genes, person.sex, person.age)


def redevelop(species_block: Text, actors: Sequence[CharacterObject], *, rebuild: bool = False) -> None:
    state = state_of(species_block)
    actors = [actor for actor in actors if actor.id in state.base]
    if actors:
        compiled, wardrobe = cache_of(species_block).compiled(), cache_of(species_block).shared_meshes()
        for start in range(0, len(actors), 100):
            pairs = [(actor, character_of(actor, compiled)) for actor in actors[start : start + 100]]
            linked.embody(wardrobe, compiled, pairs, rebuild=rebuild)
            follow(species_block, pairs)


def set_genes(actor: CharacterObject, values: Mapping[str, Value]) -> None:
    state = state_of(actor.species_block)
    _become(actor, with_genes(person_of(actor), state.species.genes, values))


def randomise_genes(actor: CharacterObject, seed: int, locked: Iterable[str]) -> None:
    """Locks that belong to another species are ignored."""
    genes = state_of(actor.species_block).species.genes
    known = {name for gene in genes for name in (gene.feature, gene.chromosome)}
    _become(actor, randomise(person_of(actor), genes, seed, known.intersection(locked)))


def set_age(actor: CharacterObject, age: float) -> None:
    if actor.age is None:
        set_details(actor.species_block, actor.id, age=age)
    else:
        cache_of(actor.species_block).compiled()
        redevelop(
            actor.species_block,
            [character_objects.cast_as(actor.rig, actor.species_block, actor.id, age=age)],
        )


def set_details(species_block: Text, id: str, **details: Any) -> None:
    """Change a member's name, sex, age or group."""
    state, actors = state_of(species_block), character_objects.spawned(species_block, [id])
    person = replace(state.person(id) or state.base.by_id(id), **details)
    if not person.name.strip():
        raise GeneticError("The name is empty. Give one.")
    shows = bool(actors and details.keys() & {"sex", "age"})
    if shows:
        cache_of(species_block).compiled()  # If it cannot be made, nothing must have changed.
    cache_of(species_block).save_person(with_genes(person, state.species.genes, {}))
    if shows:
        redevelop(species_block, actors)
    if "name" in details:
        for actor, children in character_objects.children_of(actors).items():
            character_objects.rename(actor, person.name, children)


def _become(actor: CharacterObject, person: Individual) -> None:
    species_block, state = actor.species_block, state_of(actor.species_block)
    cache_of(species_block).compiled()
    if actor.age is not None and (own := state.person(person.id)):
        person = at_age(person, state.species.genes, own.age)
    cache_of(species_block).save_person(person)
    redevelop(species_block, character_objects.spawned(species_block, [person.id]))


def set_expression(actor: CharacterObject, name: str, value: float | None) -> None:
    """Give a character one of its species' expressions, as a property of its rig. None takes it away."""
    compiled = cache_of(actor.species_block).compiled()
    known = dict.fromkeys(key for piece in compiled.parts.values() for key in piece.expressions)
    if value is None:
        expressions.remove(actor.rig, name)
    elif name in known:
        expressions.add(actor.rig, name, value, compiled.template.keys[name].range)
    else:
        raise GeneticError(f"There is no expression '{name}'. {suggestion(name, known)}")
    redevelop(actor.species_block, [actor])


def editable_steps(actor: CharacterObject) -> Steps[CharacterObject]:
    species_block = actor.species_block
    compiled = yield from cache_of(species_block).compile_steps()
    cache_of(species_block).colour_materials()
    return editable.make_editable(
        cache_of(species_block).shared_meshes(), compiled, actor, character_of(actor, compiled)
    )


def settle_copies() -> None:
    """Make each duplicated character an individual of its own: a twin, with the same genes and parents."""
    found = character_objects.copies()
    copies = [actor for actor in found if actor.linked and not actor.species_block.library]
    for actor in [actor for actor in found if not actor.linked]:
        del actor.rig[character_objects.CHARACTER]
    if not copies:
        return
    children = character_objects.children_of(copies)
    for species_block in {actor.species_block for actor in copies}:
        state, twins = state_of(species_block), []
        for actor in [actor for actor in copies if actor.species_block == species_block]:
            id = species_store.new_token()
            if person := shown_person(actor, state):
                # A copy of a registered parent is not one more parent.
                twins.append(replace(person, id=id, generation=max(person.generation, 1)))
            linked.detach(character_objects.cast_as(actor.rig, species_block, id), children[actor])
        cache_of(species_block).save_population(state.population.extended(twins))
