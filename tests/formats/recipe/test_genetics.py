"""The genetics tables of a recipe."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from genetic_addon.body.cast.limits import BARE, with_bodies
from genetic_addon.body.species import Species
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.genomes.gene_definitions import gene_from_data, gene_to_data
from genetic_addon.formats.recipe.cast import cast_from_data
from genetic_addon.formats.recipe.genetics import BREEDING_TABLES, breeding_from_data, breeding_to_data
from genetic_addon.genetics import Breeding, Gene, Mutation, Option
from support.genes import people_genes

GENES = people_genes()
MANUAL = (Path(__file__).parents[3] / "docs" / "genetics.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
(CAST,) = [text for text in RECIPES if text.startswith("[cast]")]


def test_the_manuals_cast_lets_a_bare_woman_play_everyone():
    woman = Option("Ann", sexes=("female",), adults_only=BARE)
    species = with_bodies(Species(GENES, ()), [woman])
    assert species.genes.body and cast_from_data(tomllib.loads(CAST), species).genes.body is None


@pytest.mark.parametrize("text", [text for text in RECIPES if text != CAST], ids=lambda text: text[:12])
def test_the_manuals_recipes_are_read_and_round_trip(text):
    data = tomllib.loads(text)
    genes = {name: gene_from_data(name, table) for name, table in data.pop("genes", {}).items()}
    settings = breeding_from_data(data)
    assert set(data) <= set(BREEDING_TABLES) and (genes or settings != Breeding())
    assert breeding_from_data(json.loads(json.dumps(breeding_to_data(settings), allow_nan=False))) == settings


def test_a_recipe_changes_only_what_it_names_in_any_letter_case():
    base = Breeding(skipping=True, mutation=Mutation(step=0.3))
    data = {"breeding": {"Father-Share": "30%", "model": "Feature 1"}, "mutation": {"level": 0}}
    assert breeding_from_data(data, base) == Breeding(
        "feature1", 0.3, skipping=True, mutation=Mutation(0, step=0.3)
    )


def test_a_gene_table_overrides_or_defines():
    assert all(gene_from_data(gene.name, gene_to_data(gene)) == gene for gene in GENES)
    assert gene_from_data("hips", {"range": [0.5, 1]}, GENES["hips"]) == Gene(
        "hips", "body", default=0.5, range=(0.5, 1), build=0.8
    )
    outfit = gene_from_data("outfit", {"options": [{"name": "dress", "weight": 2}]}, GENES["outfit"])
    assert (outfit.options, outfit.default) == ((Option("dress", 2, ("female",)),), "dress")
    assert gene_from_data("ear_tint", {"palette": ["#000000", "#ffffff"]}).palette == ((0, 0, 0), (1, 1, 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[mutation]\nlevle = 0.1", "Did you mean 'level'"),
        ("[mutation]\nlevel = 10", "from 0 to 1"),
        ("[mutation]\nlevel = 'high'", "Give a number"),
        ("mutation = 0.1", "Give a table"),
        ("[breeding]\nmodel = 'fuzy'", "Did you mean 'fuzzy'"),
        ("[breeding]\nskipping = 1", "true or false"),
        ("[population]\nages = [80, 3]", "the lower first"),
        ("[population]\nfounders = 2.5", "whole number"),
        ("[groups.elf.names]\nfamilly = []", "Did you mean 'family'"),
        ("[dominance]\niris = { weight = 2 }", "lacks the key 'value'"),
        ("rules = [1]", "list of texts"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(GeneticError, match=message):
        breeding_from_data(tomllib.loads(text))
