"""Changes characters that stand in the scene. The genome changes first, and the objects follow it."""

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
from .animation.playing import follow
from .state import at_age, cache_of, state_of


def person_of(character: CharacterObject) -> Individual:
    """Return the individual that a character shows, at the age at which it shows it."""
    person = state_of(character.species_block).person(character.id, character.age)
    if person is None:
        raise GeneticError(f"'{character.rig.name}' has no genome any more. Undo, or delete the character.")
    return person


def developed_body(character: CharacterObject, compiled: CompiledSpecies) -> Character:
    person = person_of(character)
    return develop(compiled, person.genes, person.sex, person.age)


def redevelop(species_block: Text, characters: Sequence[CharacterObject], *, rebuild: bool = False) -> None:
    """Bring the characters' objects up to date with their genomes and, with `rebuild`, with the template."""
    state = state_of(species_block)
    characters = [character for character in characters if character.id in state.base]
    if characters:
        compiled, meshes = cache_of(species_block).compiled(), cache_of(species_block).shared_meshes()
        for start in range(0, len(characters), 100):
            pairs = [(one, developed_body(one, compiled)) for one in characters[start : start + 100]]
            linked.update_objects(meshes, compiled, pairs, rebuild=rebuild)
            follow(species_block, pairs)


def set_genes(character: CharacterObject, values: Mapping[str, Value]) -> None:
    state = state_of(character.species_block)
    _set_genome(character, with_genes(person_of(character), state.species.genes, values))


def randomise_genes(character: CharacterObject, seed: int, locked: Iterable[str]) -> None:
    """Draw new genes outside the `locked` features. Locks of another species are ignored."""
    genes = state_of(character.species_block).species.genes
    known = {name for gene in genes for name in (gene.feature, gene.chromosome)}
    _set_genome(character, randomise(person_of(character), genes, seed, known.intersection(locked)))


def set_age(character: CharacterObject, age: float) -> None:
    """Change the individual's age or, if the character shows it at another, only the age that is shown."""
    species_block = character.species_block
    if character.age is None:
        set_details(species_block, character.id, age=age)
    else:
        cache_of(species_block).compiled()  # If this fails, nothing must have changed.
        character_objects.assign_individual(character.rig, species_block, character.id, age=age)
        redevelop(species_block, [character])


def set_details(species_block: Text, id: str, **details: Any) -> None:
    """Change a member's name, sex, age or group."""
    state, characters = state_of(species_block), character_objects.spawned(species_block, [id])
    person = replace(state.person(id) or state.base.by_id(id), **details)
    if not person.name.strip():
        raise GeneticError("The name is empty. Give one.")
    shows = bool(characters and details.keys() & {"sex", "age"})
    if shows:
        cache_of(species_block).compiled()  # If this fails, nothing must have changed.
    cache_of(species_block).save_person(with_genes(person, state.species.genes, {}))
    if shows:
        redevelop(species_block, characters)
    if "name" in details:
        for character, children in character_objects.children_of(characters).items():
            character_objects.rename(character, person.name, children)


def _set_genome(character: CharacterObject, person: Individual) -> None:
    species_block, state = character.species_block, state_of(character.species_block)
    cache_of(species_block).compiled()  # If this fails, nothing must have changed.
    if character.age is not None and (own := state.person(person.id)):
        person = at_age(person, state.species.genes, own.age)
    cache_of(species_block).save_person(person)
    redevelop(species_block, character_objects.spawned(species_block, [person.id]))


def set_expression(character: CharacterObject, name: str, value: float | None) -> None:
    """Give a character one of its species' expressions, as a property of its rig. None takes it away."""
    compiled = cache_of(character.species_block).compiled()
    known = dict.fromkeys(key for piece in compiled.parts.values() for key in piece.expressions)
    if value is None:
        expressions.remove(character.rig, name)
    elif name in known:
        expressions.add(character.rig, name, value, compiled.template.keys[name].range)
    else:
        raise GeneticError(f"There is no expression '{name}'. {suggestion(name, known)}")
    redevelop(character.species_block, [character])


def editable_steps(character: CharacterObject) -> Steps[CharacterObject]:
    cache = cache_of(character.species_block)
    compiled = yield from cache.compile_steps()
    cache.colour_materials()
    developed = developed_body(character, compiled)
    return editable.make_editable(cache.shared_meshes(), compiled, character, developed)


def separate_duplicates() -> None:
    """Make each duplicated character an individual of its own: a twin, with the same genes and parents."""
    found = character_objects.duplicates()
    copies = [character for character in found if character.linked and not character.species_block.library]
    for character in [character for character in found if not character.linked]:
        del character.rig[character_objects.CHARACTER]
    if not copies:
        return
    children = character_objects.children_of(copies)
    for species_block in {character.species_block for character in copies}:
        state, twins = state_of(species_block), []
        for character in [character for character in copies if character.species_block == species_block]:
            id = species_store.new_token()
            if person := state.person(character.id, character.age):
                # A copy of a registered parent is not one more parent.
                twins.append(replace(person, id=id, generation=max(person.generation, 1)))
            linked.detach(
                character_objects.assign_individual(character.rig, species_block, id), children[character]
            )
        cache_of(species_block).save_population(state.population.extended(twins))
