"""Genomes as JSON, CSV, DNA and stored bytes read back as they were written."""

import json
import struct
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.genomes.binary import population_from_bytes, population_to_bytes
from genetic_addon.formats.genomes.csv_format import population_from_csv, population_to_csv
from genetic_addon.formats.genomes.dna_format import population_from_dna, population_to_dna
from genetic_addon.formats.genomes.genome_files import read_genomes, write_genomes
from genetic_addon.formats.genomes.json_format import (
    from_json,
    population_from_data,
    population_to_data,
    to_json,
)
from genetic_addon.genetics import Breeding, Gene, GeneSet, Population, breed_population, founder
from support.fuzz import seeded
from support.genes import people_genes, plain_genes

GENES = people_genes()
CROWD = breed_population(GENES, [], Breeding(generation_size=10, founders=8), count=12, seed=1, generations=4)
SMALL = breed_population(GENES, [], Breeding(founders=2), count=1, seed=1)


def without_origins(population):
    return [replace(one, origins={}) for one in population]


def read(tmp_path, name, text, genes=GENES, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_genomes(tmp_path / name, genes)


def test_json_and_bytes_round_trip_exactly_with_their_genes(tmp_path):
    write_genomes(tmp_path / "a.json", CROWD, seed=1)
    for back in (read_genomes(tmp_path / "a.json"), population_from_bytes(population_to_bytes(CROWD))):
        assert back == CROWD and back.genes.species == "people"


@pytest.mark.parametrize("suffix", [".csv", ".DNA"])
def test_tables_and_dna_keep_every_allele_and_the_pedigree(tmp_path, suffix):
    write_genomes(tmp_path / f"a{suffix}", CROWD, seed=1)
    assert list(read_genomes(tmp_path / f"a{suffix}", GENES)) == without_origins(CROWD)
    alone = read_genomes(tmp_path / f"a{suffix}")
    assert [gene.kind for gene in alone.genes] == [gene.kind for gene in GENES]
    assert len(breed_population(alone.genes, alone, Breeding(), count=5, seed=1).characters) == 5


def test_crowd_json_lists_every_parent_and_none_younger_than_its_child():
    data = population_to_data(CROWD, seed=7)
    everyone = {entry["id"]: entry for entry in data["founders"] + data["characters"]}
    assert (data["format"], data["seed"], len(data["characters"])) == (1, 7, 12)
    for entry in data["characters"]:
        assert all(everyone[id].get("age", 999) > entry["age"] for id in entry["parents"])
        entry["file"] = "a.fbx"
    assert population_from_data(data | {"engine": "unity"}) == CROWD


def test_a_value_edited_in_a_file_shows(tmp_path):
    data = population_to_data(CROWD, seed=1)
    data["characters"][0]["genes"] |= {"height": 0.77, "hair_colour": "#ffffff"}
    edited = population_from_data(data)[CROWD.characters[0]]
    assert (edited.genes["height"], edited.genes["hair_colour"]) == (0.77, (1, 1, 1))


TABLE = "name,sex,age,height,iris,freckles\nÅsa,female,31.5,0.25,blue,true\nBo,male,40,-0.5,,false\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE, "utf-8-sig"),
        (TABLE.replace("freckles", "freckles,Notes").replace("true", "true,the baker"), "utf-8"),
        (TABLE, "utf-16"),
        (TABLE, "utf-16-be"),
        (TABLE, "cp1252"),
        (TABLE.replace("\n", "\r\n"), "utf-8"),
        (TABLE.replace("\n", "\r"), "utf-8"),
        (TABLE.replace(",", ";").replace(".", ","), "utf-8"),
        (TABLE.replace(",", "\t"), "utf-8"),
        ("sep=,\nMy parents,,\n\n" + TABLE.replace("\n", ",,\n,,,\n"), "utf-8"),
        (
            TABLE.replace(",", " , ")
            .replace("height", "Height")
            .replace("female", "F")
            .replace("blue", "BLUE"),
            "utf-8",
        ),
        (TABLE.replace("0.25", "25%").replace("true", "Yes").replace("sex", "Gender"), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    expected = [
        founder(
            GENES, "Åsa", "female", {"height": 0.25, "iris": "blue", "freckles": True}, age=31.5, id="Åsa"
        ),
        founder(GENES, "Bo", "male", {"height": -0.5}, age=40, id="Bo"),
    ]
    assert list(read(tmp_path, "a.csv", text, encoding=encoding)) == expected
    assert list(read(tmp_path, "a.txt", text, encoding=encoding)) == expected


def test_a_parent_can_be_given_by_name(tmp_path):
    table = "id,name,sex,mother,father\n1,Ann,f\n2,Bo,m\n3,Cy,m,ann,2"
    assert read(tmp_path, "a.csv", table).parents("3") == ("1", "2")


def test_a_dna_file_of_the_thesiss_kind_is_one_man(tmp_path):
    text = '"nose_hook" = { active_item=0.250 passive_item=0.000 } s'
    text += ' "Blend 0" ={ act-\nive_item=1.000\npassive_item=0.730\n}'
    (one,) = population = read(tmp_path, "Olaf.dna", text, None)
    assert (one.name, one.genes, one.passive) == (
        "Olaf",
        {"nose_hook": 0.25, "Blend 0": 1},
        {"nose_hook": 0, "Blend 0": 0.73},
    )
    assert population.genes.features == ("nose", "Blend 0")
    assert '\n"nose_hook" = { active_item=0.250 passive_item=0.000 }\n' in population_to_dna(population)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", TABLE.replace("height", "hieght"), "Did you mean 'height'"),
        ("a.csv", TABLE.replace("0.25", "tall"), "Line 2: 'height' is 'tall'"),
        ("a.csv", TABLE.replace("0.25", '"1,250"'), "decimals or thousands"),
        ("a.csv", TABLE.replace("31.5", "31,5"), "Line 2 has 'true' in column 7"),
        ("a.csv", TABLE.replace("Bo", "Åsa"), "both have the id"),
        ("a.csv", "name,height\nAnn,1", "column 'sex'"),
        ("a.csv", "id,sex,mother\na,f,b\nb,f,a", "cycle"),
        ("a.csv", "id,sex,wing,beak\na,f,1,1", "another species"),
        ("a.csv", "id,sex,format\na,f,2", "Update"),
        ("a.json", '{"format": 2}', "Update"),
        ("a.json", '{"format": 1,\n "seed": }', "Line 2, column 10"),
        ("a.json", '{"format": 1, "charcters": []}', "Did you mean 'characters'"),
        ("a.json", "[" * 100_000, "too deeply"),
        (
            "a.json",
            json.dumps(
                population_to_data(Population.of(g := plain_genes(3), [founder(g, "W", "male", {})]), seed=1)
            ),
            "two species",
        ),
        ("a.dna", '"height" = { active_item=0 }\n"hips" = { active=1 }', "Line 2: Expected active_item"),
        ("a.dna", "", "no genes"),
        ("a.doc", "", "not a genome file"),
        ("a.xlsx", "", "Save its sheet as CSV"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_file_gets_one_line_with_its_name(tmp_path, name, text, message):
    with pytest.raises(GeneticError, match=f"^[^\n]*{name}[^\n]*{message}[^\n]*$"):
        read(tmp_path, name, text)


def test_stored_bytes_that_are_newer_or_damaged_are_refused():
    data = population_to_bytes(SMALL)
    with pytest.raises(GeneticError, match="Update"):
        population_from_bytes(data[:4] + struct.pack("<I", 2) + data[8:])
    for damaged in (b"", data[:-5], data[:40] + b"x" + data[41:], data[:8] + b"\1\0\0\0" + data[12:]):
        with pytest.raises(GeneticError, match="damaged"):
            population_from_bytes(damaged)


def test_names_never_become_formulas():
    text = population_to_csv(SMALL.replaced(replace(SMALL[0], name="=1+1")))
    assert ",'=1+1," in text and population_from_csv(text, GENES)[0].name == "=1+1"


names = st.text("aZé名1_-+=@#,;|.'\"\\/(){}", min_size=1, max_size=6)


@seeded
@given(names | st.sampled_from(["name", "x (passive)", "Blend 0"]), names, st.floats(-1, 1), st.booleans())
def test_any_name_and_value_survives_every_format(gene, name, value, blends):
    genes = GeneSet([Gene(gene, "feature", blends=blends)] if gene not in ("sex", "age") else [])
    population = Population.of(genes, [founder(genes, name, "male", {g.name: value for g in genes}, id=name)])
    assert population_from_data(from_json(to_json(population_to_data(population, seed=1)))) == population
    assert population_from_csv(population_to_csv(population), genes) == population
    assert population_from_dna(population_to_dna(population), genes, "x") == population
    assert population_from_bytes(population_to_bytes(population)) == population


READERS = {
    "json": (
        to_json(population_to_data(SMALL, seed=1)),
        lambda text, genes: population_from_data(from_json(text), genes),
    ),
    "csv": (population_to_csv(SMALL), population_from_csv),
    "dna": (population_to_dna(SMALL), lambda text, genes: population_from_dna(text, genes, "x")),
}


@pytest.mark.filterwarnings("ignore::genetic_addon.GeneticWarning")
@pytest.mark.parametrize("kind", READERS)
@seeded
@given(
    st.randoms(use_true_random=True),
    st.text('01e9-.,;"{}[] \nxn', max_size=3),
    st.sampled_from([GENES, None]),
)
def test_a_damaged_file_is_read_or_refused_in_one_line(kind, random, insert, genes):
    text, reader = READERS[kind]
    start = random.randrange(len(text))
    try:
        assert len(reader(text[:start] + insert + text[start + random.randrange(4) :], genes)) > 0
    except GeneticError as error:
        assert "\n" not in str(error)
