"""Keeps a crowd of release 0.2.0 as it was, which had no generated keys and was bred by other rules."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from ..body.bindings import AGE, SEX, KeyBinding
from ..body.bodies.adoption import mapped_again
from ..body.cast.limits import BARE, bodies_of, with_bodies
from ..body.mapping.colours import shown_colour
from ..body.species import check_species
from ..diagnostics import Diagnostic, report, warn
from ..formats.crowd.listing import MANIFEST, read_manifest
from ..formats.genomes.genome_files import read_genomes
from ..formats.genomes.json_format import WRITTEN_BY
from ..formats.recipe import TABLES, Recipe, recipe_to_data
from ..formats.recipe.genetics import keeps_earlier
from ..formats.recipe.species import species_from_data
from ..formats.text.decoding import read_text
from ..genetics import GeneSet
from ..genetics.genes import BODY
from .blas import one_thread
from .loaded_species import LoadedSpecies, load_species, tools_for
from .progress import finish

_DECIDE_WHO = ("source", "other_sources", "seed", "generations", "founders", "variety", *TABLES)
_HEAD = 200_000
"""Every format names all its genes within this many characters."""
_REMEDY = "For the new faces and ages, add --set population.keep=false."


def load_keeping_earlier(recipe: Recipe) -> tuple[Recipe, LoadedSpecies]:
    """Load the recipe's species, in the form that an earlier crowd or genome file was made with.

    If the recipe bred such a crowd, the one that is returned takes that crowd's genomes instead.
    """
    with recipe.blamed():
        keeps = keeps_earlier(recipe.tables)
    if keeps and not recipe.genomes:
        recipe = _with_earlier_genomes(recipe)
    loaded = load_species(recipe)
    if keeps and (given := recipe.genomes or recipe.founders) and _predates_generated_keys(given, loaded):
        reason = "it has none of the generated genes, so its characters keep the shapes that they had."
        report([Diagnostic("note", given.name, f"{reason} {_REMEDY}")])
        loaded = _as_it_was(loaded, recipe, read_genomes(given).genes)
    return recipe, loaded


def _with_earlier_genomes(recipe: Recipe) -> Recipe:
    folders = [recipe.out / MANIFEST] if recipe.out else []
    for path in (Path(recipe.origin), *folders):
        if path.suffix.lower() != ".json" or not path.is_file():
            continue
        with path.open("rb") as file:
            is_new = f'"{WRITTEN_BY}"'.encode() in (head := file.read(1000)) or b'"seed"' not in head
        then, now = read_manifest(path).recipe, recipe_to_data(recipe, path)
        if (is_new and not _population(then).get("keep")) or not then or _who(then) != _who(now):
            continue
        if then.get("count") != now.get("count"):
            warn(f"{path} was bred by release 0.2.0, and another count now gives other people.")
            continue
        population = {**_population(recipe.tables), "keep": True}
        return replace(recipe, genomes=path, tables={**recipe.tables, "population": population})
    return recipe


def _population(data: Mapping[str, Any]) -> Mapping[str, Any]:
    table = data.get("population")
    return table if isinstance(table, Mapping) else {}


def _who(data: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a recipe that decides who is bred."""
    population = {key: value for key, value in _population(data).items() if key != "keep"}
    who = {key: data.get(key) or None for key in _DECIDE_WHO if key != "takes"}
    # A folder that was moved has another path to its source.
    return who | {"population": population, "source": PurePath(data.get("source") or "").name}


def _predates_generated_keys(path: Path, loaded: LoadedSpecies) -> bool:
    """Whether we wrote the file for this character as its artist made it. A typed table has no needs."""
    keys, bindings = loaded.template.keys, loaded.species.bound(KeyBinding)
    generated = {b.gene for b in bindings if all(keys[name].generated for name in b.keys)}
    named = set(re.findall(r"\w+", read_text(path)[:_HEAD]))
    # A few of their names, such as girth, were bone genes before.
    few = 4 * len((generated - {SEX, AGE}) & named) <= len(generated - {SEX, AGE})
    return bool(generated) and few and "hunger_rate" in named and not loaded.lineage.bodies


@one_thread()
def _as_it_was(loaded: LoadedSpecies, recipe: Recipe, stored: GeneSet) -> LoadedSpecies:
    """Map the template as it was read. Genes of the file that are not found again stay, and drive nothing."""
    plain = loaded.lineage.template(loaded.sources)
    measured = {name: material.responses for name, material in loaded.template.materials.items()}
    materials = {
        name: replace(one, responses=measured.get(name, {})) for name, one in plain.materials.items()
    }
    template = replace(plain, materials=materials)
    unseen = GeneSet(
        (one for one in loaded.species.genes if one.chromosome != "appearance"), loaded.species.name
    )
    mapped = finish(
        mapped_again(replace(loaded.with_parents, template=template), tools_for(loaded.hints), unseen)
    )
    with recipe.blamed():
        species = species_from_data(recipe.tables, lambda: mapped.species, partial(shown_colour, template))
        check_species(species, template)
    genes = {gene.name: gene for gene in stored} | {
        gene.name: gene for gene in species.genes if gene.name != BODY
    }
    species = replace(species, genes=GeneSet(genes.values(), species.name))
    if (body := bodies_of(loaded.species)[0]).adults_only == BARE:
        species = with_bodies(species, [replace(body, sexes=())])
    population = loaded.population.conformed(species.genes, neutral=True)
    return replace(loaded, template=template, species=species, population=population)
