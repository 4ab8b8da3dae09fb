"""Any input gives a result or a GeneticError, and whatever is written reads back the same."""

import json
import struct
import tomllib
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genetic_addon.body.species import Species
from genetic_addon.formats.genomes.binary import population_from_bytes, population_to_bytes
from genetic_addon.formats.genomes.csv_format import population_from_csv
from genetic_addon.formats.genomes.dna_format import population_from_dna
from genetic_addon.formats.genomes.genome_files import read_genomes
from genetic_addon.formats.genomes.json_format import from_json, population_from_data
from genetic_addon.formats.recipe import checked_for_export, read_recipe, recipe_from_data
from genetic_addon.formats.recipe.anatomy import hints_from_data
from genetic_addon.formats.recipe.animation import expressions_from_data, rules_from_data
from genetic_addon.formats.recipe.genetics import breeding_from_data, breeding_to_data
from genetic_addon.formats.recipe.parents import details_from_data
from genetic_addon.formats.recipe.simulation import settings_of as simulation_of
from genetic_addon.formats.recipe.species import species_from_data, species_to_data
from genetic_addon.formats.simulation.institution import read_institution
from genetic_addon.formats.simulation.smart_objects import read_annotations
from genetic_addon.formats.text.decoding import read_text
from genetic_addon.formats.text.toml_source import TomlSource
from genetic_addon.formats.text.toml_text import from_toml, to_toml
from genetic_addon.genetics import breed_population
from support.fuzz import FIXTURES, damaged_data, damaged_text, read_or_refused, seeded

RECIPE = read_text(FIXTURES / "characters/recipe.toml")
GENOMES = json.loads(read_text(FIXTURES / "characters/genomes.json"))
PEOPLE = read_genomes(FIXTURES / "characters/genomes.json")
PACKED = population_to_bytes(PEOPLE)
LENGTH, BODY = struct.unpack("<I", PACKED[8:12])[0], zlib.decompress(PACKED[12:])


def settings_of(tables):
    species = species_from_data(tables, lambda: Species(PEOPLE.genes, ()), lambda *_: (1, 1, 1))
    return species, breeding_from_data(tables)


def follow(data):
    tables = checked_for_export(recipe_from_data(data)).tables
    hints_from_data(tables.get("anatomy", {}))
    details_from_data(tables, ["Ann"])
    species, breeding = settings_of(tables)
    return breed_population(species.genes, PEOPLE.conformed(species.genes), breeding, count=2, seed=1)


def unpack(header, arrays):
    text = json.dumps(header).encode()
    return population_from_bytes(PACKED[:8] + struct.pack("<I", len(text)) + zlib.compress(text + arrays))


def test_the_samples_that_get_damaged_here_are_sound():
    assert len(follow(tomllib.loads(RECIPE)).characters) == 2
    assert unpack(json.loads(BODY[:LENGTH]), BODY[LENGTH:]) == population_from_data(GENOMES) == PEOPLE


@seeded
@given(damaged_text(RECIPE))
def test_a_mistyped_recipe_is_followed_or_refused(text):
    with read_or_refused():
        assert follow(from_toml(text, "it")).characters


@seeded
@given(damaged_data(tomllib.loads(RECIPE)))
def test_a_recipe_with_any_value_is_followed_or_refused_and_is_saved_as_it_was_read(data):
    with read_or_refused():
        assert follow(data).characters
        species, breeding = settings_of(data)
        text = to_toml(species_to_data(species) | breeding_to_data(breeding))
        if "\ud800" not in text:
            assert settings_of(tomllib.loads(text)) == (species, breeding)


@seeded
@given(damaged_data(GENOMES))
def test_genomes_with_any_value_are_refused_or_can_be_stored(data):
    with read_or_refused():
        people = population_from_data(data)
        assert population_from_bytes(population_to_bytes(people)) == people


@seeded
@given(damaged_data(json.loads(BODY[:LENGTH])), st.integers(LENGTH, len(BODY) - 1), st.binary(max_size=4))
def test_stored_bytes_with_any_change_are_read_or_refused(header, at, new):
    with read_or_refused():
        assert len(list(unpack(header, BODY[LENGTH:]))) == len(PEOPLE)
    with read_or_refused():
        arrays = BODY[LENGTH:at] + new + BODY[at + len(new) :]
        assert len(list(unpack(json.loads(BODY[:LENGTH]), arrays))) == len(PEOPLE)


@pytest.mark.parametrize("suffix", [".toml", ".json", ".csv", ".dna"])
@seeded
@given(
    start=st.sampled_from([b"", b"\xff\xfe", b"sex,a\n", b'"a" = {', b"GENO"]), rest=st.binary(max_size=12)
)
def test_any_bytes_are_read_or_refused(tmp_path_factory, suffix, start, rest):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_bytes(start + rest)
    with read_or_refused():
        assert (read_recipe if suffix == ".toml" else read_genomes)(path)
    with read_or_refused():
        assert population_from_bytes(start + rest)


@seeded
@given(st.text('asex,;=1."“{}[]#\\ \n', max_size=20))
def test_any_text_is_read_or_refused(text):
    for read in (
        lambda: from_json(text),
        lambda: read_recipe(None, [text]),
        lambda: population_from_csv(f"sex,a\nf,{text}", None),
        lambda: population_from_dna(f"a = {{ active_item={text} }}", None, "x"),
    ):
        with read_or_refused():
            read()


def follow_life(text):
    recipe = checked_for_export(recipe_from_data(from_toml(text, "it")))
    rules_from_data(recipe.tables.get("locomotion", {}))
    expressions_from_data(recipe.tables.get("expressions", {}))
    return simulation_of(recipe)


LIFE_READERS = {
    "recipe": follow_life,
    "institution": lambda text: read_institution(TomlSource(text, "it")),
    "annotations": lambda text: read_annotations(text, "it"),
}


@pytest.mark.parametrize("name", LIFE_READERS)
def test_a_simulations_files_with_any_change_are_read_or_refused(name):
    sound = read_text(FIXTURES / f"life/{name}.toml")
    assert LIFE_READERS[name](sound)

    @seeded
    @given(damaged_text(sound) | damaged_data(tomllib.loads(sound)).map(to_toml))
    def check(text):
        with read_or_refused():
            assert LIFE_READERS[name](text)

    check()


texts = st.text("aZé名1 ,.=#\"'“”\\\n\t\x7f\xa0%", max_size=6)
plain = st.recursive(
    texts | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@seeded
@given(st.dictionaries(texts, plain, max_size=4))
def test_any_data_survives_toml(data):
    assert from_toml(to_toml(data), "it") == tomllib.loads(to_toml(data)) == data
