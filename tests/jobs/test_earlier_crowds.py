"""A crowd of release 0.2.0 keeps its genes, and its adults their shape.

That release wrote the fixtures, from a figure without keys. shapes.json has every 60th vertex that it
developed for each character, at 30 and at 70.
"""

import json
import shutil

import numpy as np
import pytest

import genetic_addon
from genetic_addon.body.develop.character import develop
from genetic_addon.formats.recipe import Recipe, read_recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.earlier_crowds import load_keeping_earlier
from support.fuzz import FIXTURES

OLD = FIXTURES / "unstored"
CROWD = json.loads((OLD / "crowd.json").read_bytes())
SHAPES = json.loads((OLD / "shapes.json").read_bytes())


def developed(recipe):
    """The characters, and by age how far any of them lies from its shape in 0.2.0."""
    recipe, loaded = load_keeping_earlier(recipe)
    population = population_for(loaded, recipe)
    people = population.individuals(population.characters)

    def miss(person, age):
        shape = develop(loaded.compiled, person.genes, person.sex, age).shapes["Body"][::60]
        return np.abs(shape - SHAPES[person.id][str(age)]).max()

    return people, {age: max(miss(person, age) for person in people) for age in (30, 70)}


def assert_same_genes(characters):
    for now, then in zip(characters, CROWD["characters"], strict=True):
        assert (now["name"], now["sex"], now["age"]) == (then["name"], then["sex"], then["age"])
        assert json.loads(json.dumps(now["genes"])).items() >= then["genes"].items()


@pytest.mark.parametrize(
    ("source", "recipe", "genomes"),
    [
        ("woman.blend", None, "crowd.json"),
        ("woman.blend", None, "genomes.csv"),
        ("woman.blend", None, "genomes.dna"),
        ("woman.blend", "saved.toml", "crowd.json"),
        ("species.blend", None, "crowd.json"),
    ],
)
def test_adults_keep_their_genes_and_their_shape_at_30_and_at_70(scene, source, recipe, genomes):
    given = read_recipe(recipe and OLD / recipe).overridden(source=OLD / source, genomes=OLD / genomes)
    people, misses = developed(given)
    assert_same_genes([vars(person) for person in people])
    assert max(misses.values()) < 1e-4


def test_asked_for_the_new_genes_they_start_neutral_and_only_the_old_change(scene):
    tables = {"population": {"keep": False}}
    people, misses = developed(Recipe(OLD / "woman.blend", genomes=OLD / "crowd.json", tables=tables))
    for person in (one for one in people if one.age >= 18):
        new = [value for name, value in person.genes.items() if name not in CROWD["genes"]]
        numbers = [value for value in new if isinstance(value, float)]
        assert numbers and not any(numbers)
    assert misses[30] < 1e-3 and misses[70] > 0.005


def test_children_are_left_out_where_the_source_is_bare(scene):
    recipe = Recipe(OLD / "woman.blend", genomes=OLD / "crowd.json", tables={"cast": {"clothed": False}})
    with pytest.warns(genetic_addon.GeneticWarning, match="children .* were left out"):
        people = developed(recipe)[0]
    assert [one.name for one in people] == [one["name"] for one in CROWD["characters"] if one["age"] >= 18]


@pytest.mark.slow
def test_running_the_same_command_again_and_again_keeps_the_people(scene, tmp_path):
    source, manifest = shutil.copy(OLD / "woman.blend", tmp_path), tmp_path / "crowd" / "crowd.json"
    manifest.parent.mkdir()
    moved = CROWD | {"recipe": CROWD["recipe"] | {"source": (tmp_path / "woman.blend").as_posix()}}
    manifest.write_text(json.dumps(moved))
    copy = genetic_addon.crowd(recipe=manifest, out=tmp_path / "copy")
    assert_same_genes(json.loads(copy.manifest.read_bytes())["characters"])
    for _ in range(2):
        genetic_addon.crowd(source, count=3, shape_keys=False, out=manifest.parent, overwrite=True)
        assert_same_genes(json.loads(manifest.read_bytes())["characters"])
    anew = {"population": {"keep": False}}
    genetic_addon.crowd(source, count=3, recipe=anew, out=manifest.parent, overwrite=True)
    assert {one["sex"] for one in json.loads(manifest.read_bytes())["characters"]} == {"female"}
