"""Breeding genomes, with no bodies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..body.cast.limits import BARE
from ..body.species import Species
from ..diagnostics import GeneticError, warn
from ..formats.checksums import edit_state, in_the_way, keep_possible_edits
from ..formats.crowd.listing import read_manifest
from ..formats.files import make_folder, write_atomic, writing
from ..formats.genomes.genome_files import GENOME_SUFFIXES, encode_genomes, read_genomes
from ..formats.genomes.json_format import FORMAT
from ..formats.recipe import Recipe
from ..formats.recipe.genetics import breeding_from_data
from ..formats.recipe.species import species_from_data
from ..formats.text.tables import composed
from ..genetics import Breeding, Population, breed_litter, breed_population, make_parents, make_sibling
from ..genetics.bodies import suits
from ..genetics.breeding.crowds import MOST_CHARACTERS, MOST_GENERATIONS, check_count
from ..genetics.genes import BODY, OF_AGE
from ..wording import listing, suggestion
from .loaded_species import LoadedSpecies, load_species

_ENCODING_BYTES = 180
"""The memory that writing a genome file takes, for each individual and each column of its genome."""


def check_numbers(recipe: Recipe) -> None:
    """Refuse an impossible count or number of generations, before any slow work."""
    check_count("count", recipe.count, MOST_CHARACTERS)
    check_count("number of generations", recipe.generations, MOST_GENERATIONS)


def is_genome_file(recipe: Recipe) -> bool:
    return recipe.source is not None and recipe.source.suffix.lower() in GENOME_SUFFIXES


def population_for(loaded: LoadedSpecies, recipe: Recipe) -> Population:
    """The population that a recipe asks for: that of its genome file, or else a newly bred one."""
    if recipe.genomes:
        return _castable(read_genomes(recipe.genomes, loaded.species.genes), recipe.genomes)
    parents = read_genomes(recipe.founders, loaded.species.genes) if recipe.founders else loaded.population
    return _descendants(parents, loaded.breeding, recipe)


def _castable(population: Population, path: Path) -> Population:
    """Leave out the children whom only a bare body could show, and warn of others whom no body suits."""
    gene, columns = population.genes.body, population.columns
    if gene is None:
        return population
    rows = np.array(population.characters or population.founders, np.intp)
    shown = population.layout.at_age(columns.shown(population.layout, rows), columns.ages[rows])
    worn, minor = shown[:, population.layout.columns[BODY].start], columns.ages[rows] < OF_AGE
    reasons = np.array([body.adults_only for body in gene.options])[worn]
    bare = minor & (reasons == BARE)
    unsuited = ~bare & ((minor & (reasons != "")) | ~suits(gene)[columns.male[rows].astype(np.intp), worn])
    if bare.all():
        raise GeneticError(f"{path} holds only children, and the source shows much bare skin. Clothe it.")
    if bare.any():
        names = listing(columns.names[rows[bare]].tolist())
        warn(f"The source shows much bare skin, so the children of {path} were left out: {names}.")
    if unsuited.any():
        names = listing(columns.names[rows[unsuited]].tolist())
        warn(f"The source has no body for the sex or age of {names}. They wear the one that there is.")
    return population.without(columns.ids[rows[bare]]) if bare.any() else population


def _descendants(parents: Population, breeding: Breeding, recipe: Recipe, spare: int = 0) -> Population:
    return breed_population(
        parents.genes,
        parents,
        _with_variety(breeding, recipe),
        count=recipe.count,
        seed=recipe.seed,
        generations=recipe.generations,
        spare=spare,
    )


def _with_variety(breeding: Breeding, recipe: Recipe) -> Breeding:
    return breeding if recipe.variety is None else replace(breeding, variety=recipe.variety)


def breed_genomes(
    recipe: Recipe,
    *,
    sibling_of: str | None = None,
    parents_of: str | None = None,
    children_of: Sequence[str] = (),
) -> Population:
    """Breed, and write `recipe.out` if it is set. A genome file as the source needs no Blender."""
    check_numbers(recipe)
    if recipe.out:
        if recipe.out.suffix.lower() not in GENOME_SUFFIXES:
            raise GeneticError(
                f"{recipe.out} is not a genome file. End its name in {' or '.join(GENOME_SUFFIXES)}."
            )
        make_folder(recipe.out.parent, keep=False)
    if recipe.source and is_genome_file(recipe):
        parents = read_genomes(recipe.source)
        unbound = Species(parents.genes, ())
        with recipe.blamed():
            genes = species_from_data(recipe.tables, lambda: unbound, lambda *_: (1, 1, 1)).genes
            parents, breeding = parents.conformed(genes, recipe.seed), breeding_from_data(recipe.tables)
    else:
        loaded = load_species(recipe)
        parents, breeding = loaded.population, loaded.breeding
    breeding = _with_variety(breeding, recipe)
    if given := recipe.genomes or recipe.founders:
        parents = read_genomes(given, parents.genes)

    if sibling_of:
        population = make_sibling(parents, _id(parents, sibling_of), breeding, seed=recipe.seed)
    elif parents_of:
        population = make_parents(parents, _id(parents, parents_of), breeding, seed=recipe.seed)
    elif children_of:
        ids = [_id(parents, who) for who in children_of]
        population = breed_litter(parents, ids, breeding, count=recipe.count, seed=recipe.seed)
    else:
        spare = _ENCODING_BYTES * parents.layout.width if recipe.out else 0
        population = parents if recipe.genomes else _descendants(parents, breeding, recipe, spare)
    if recipe.out:
        _write(recipe.out, encode_genomes(recipe.out, population, seed=recipe.seed), recipe)
    return population


def _write(path: Path, data: bytes, recipe: Recipe) -> None:
    """Write the file. Only bred JSON has a checksum, so a table or DNA is replaced unasked only by itself."""
    with writing(path):
        old = path.read_bytes() if path.is_file() else data
    if recipe.overwrite is not True and old != data:
        state, inputs = edit_state(path), (recipe.source, recipe.genomes, recipe.founders)
        is_bred = old.replace(b"\r", b"").startswith(b'{\n "format": %d,\n "seed"' % FORMAT)
        is_input = path.resolve() in [given.resolve() for given in inputs if given]
        doubtful = state == "unknown" and (is_input or recipe.overwrite == "ours")
        if not is_bred or state == "edited" or doubtful or read_manifest(path).identity:
            raise in_the_way(path)
        keep_possible_edits(path, data)
    make_folder(path.parent)
    write_atomic(path, data)


def _id(population: Population, who: str) -> str:
    """The id of the individual with this id, or of the only one with this name."""
    people = list(population)
    found = [person.id for person in people if who == person.id]
    found = found or [person.id for person in people if composed(who) == composed(person.name)]
    if len(found) > 1:
        raise GeneticError(f"{len(found)} characters are called {who}. Give an id: {', '.join(found)}.")
    if not found:
        raise GeneticError(f"Nobody is called '{who}'. {suggestion(who, (person.name for person in people))}")
    return found[0]
