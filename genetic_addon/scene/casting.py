"""Edits several characters at once, and corrects whom a species can play. A refused edit changes nobody."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from weakref import ReferenceType, ref

from ..blender.spawn import character_objects
from ..blender.spawn.character_objects import CharacterObject
from ..blender.storage.species_store import Text
from ..body.cast.limits import bodies_of, corrected, with_bodies
from ..body.cast.stature import height_gene, stature, value_for_stature
from ..body.develop.compiled_species import CompiledSpecies
from ..diagnostics import GeneticError
from ..genetics import with_genes
from ..genetics.balance import rebalanced
from ..genetics.bodies import check_shown
from ..genetics.genes import Sex, Value
from ..wording import listing, suggestion
from .characters import person_of, redevelop, set_age, set_details, set_genes
from .state import cache_of, state_of


def edit_genes(characters: Sequence[CharacterObject], values: Mapping[str, Value]) -> None:
    """Give all of them these values. Genes that exclude those make room."""
    edits = []
    for character in characters:
        population, person = state_of(character.species_block).base, person_of(character)
        edits.append(rebalanced(population, person, values))
        with_genes(person, population.genes, edits[-1])  # Refuses a value that does not suit this one.
    for character, own in zip(characters, edits, strict=True):
        set_genes(character, own)


def edit_sex(characters: Sequence[CharacterObject], sex: Sex) -> None:
    for character in characters:
        check_shown(state_of(character.species_block).species.genes, sex, person_of(character).age)
    for character in characters:
        set_details(character.species_block, character.id, sex=sex)


def edit_age(characters: Sequence[CharacterObject], age: float) -> None:
    for character in characters:
        check_shown(state_of(character.species_block).species.genes, person_of(character).sex, age)
    for character in characters:
        set_age(character, age)


def edit_height(characters: Sequence[CharacterObject], metres: float) -> None:
    """Bring each as near to this height as its age and the height gene's range allow.

    Any who fall short of it keep the nearest height, and are then named in an error.
    """
    missed = []
    for character in characters:
        compiled, person = cache_of(character.species_block).compiled(), person_of(character)
        if not (gene := height_gene(compiled.species)):
            raise GeneticError("No gene scales this species as a whole. Bind one to the size of all bones.")
        set_genes(
            character, {gene: value_for_stature(compiled, person.genes, person.sex, person.age, metres)}
        )
        if abs((reached := height_of(character)) - metres) > 0.01:
            missed.append(f"{person.name} at {100 * reached:.0f} cm")
    if missed:
        raise GeneticError(
            f"The height gene ends before {100 * metres:.0f} cm, which leaves {listing(missed, 3)}. "
            "To go further, change the age, or the length of the legs and torso under Genes."
        )


def height_of(character: CharacterObject) -> float:
    """Return a character's height in metres. Once the species is compiled, a panel may ask at will."""
    compiled, person = cache_of(character.species_block).compiled(), person_of(character)
    return _height(ref(compiled), tuple(person.genes.items()), person.sex, person.age)


@lru_cache(maxsize=1)
def _height(
    compiled: ReferenceType[CompiledSpecies], genes: tuple[tuple[str, Value], ...], sex: Sex, age: float
) -> float:
    alive = compiled()
    assert alive is not None
    return stature(alive, dict(genes), sex, age)


def correct_body(species_block: Text, name: str, **corrections: Any) -> None:
    """Change who may wear a body; see `corrected`. Those who were bred already keep their sex and age."""
    species = state_of(species_block).species
    bodies = {body.name: body for body in bodies_of(species)}
    if name not in bodies:
        raise GeneticError(f"There is no body '{name}'. {suggestion(name, bodies)}")
    bodies[name] = corrected(bodies[name], **corrections)
    cache_of(species_block).save_settings(species=with_bodies(species, bodies.values()))
    if len(bodies) > 1:  # A child may now wear its own body, or need another.
        redevelop(species_block, character_objects.spawned(species_block))
