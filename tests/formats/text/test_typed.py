"""Files as people type them: the clean file's result, a warning, or a message with the cause."""

import json
import tomllib
from pathlib import Path

import pytest

from genetic_addon.cli import main
from genetic_addon.diagnostics import GeneticError, GeneticWarning
from genetic_addon.formats.genomes.genome_files import read_genomes
from genetic_addon.formats.recipe import read_recipe
from genetic_addon.formats.recipe.genetics import breeding_from_data
from genetic_addon.formats.text.toml_text import LONGEST_TOML, from_setting, from_toml
from genetic_addon.genetics import Gene, GeneSet, Option, breed_population, founder
from genetic_addon.wording import is_slip
from support.fuzz import FIXTURES

pytestmark = pytest.mark.filterwarnings("error::genetic_addon.GeneticWarning")
RECIPE = 'out = "new/town"\npreview = true\n[mutation]\nlevel = 0.5\nlocked = ["nose"] # "a\\b" = True\n'
DNA = '# individual {"name": "Ann", "sex": "female"}\n"nose" = { active_item=0.5 }\n'
DNA += '"hair" = { active_item={ 0.5 0.25 0 } }\n"cut" = { active_item="bob" }\n'
TABLE = "name,sex,nose,notes\nAnn,f,0.5,\nBo,m,0,\n"
JSON = '{"format": 1, "founders": [{"name": "Ann", "sex": "female", "genes": {"nose": 0.5}}]}'


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("true", "True"),
        ("true", "TRUE  # yes"),
        ("0.5", "0,5"),
        ("0.5", ".5"),
        ("0.5", "50 %"),
        ("level = ", "  Level\xa0=\xa0"),
        ("[mutation]", "[ Mutation ]"),
        ('"nose"', "“nose”"),
        ('"nose"', "‘nose’"),
        ("new/town", "new\\town"),
        ("new/town", "new\\\\town"),
        ("new/town", ".\\new\\town\\"),
        ("\n", "\r\n\r\n"),
    ],
)
def test_a_recipe_reads_the_same_however_it_was_typed(saved, clean, typed):
    path = saved("a.toml", RECIPE.replace(clean, typed), "utf-16")
    recipe = read_recipe(path)
    mutation = breeding_from_data(recipe.tables).mutation
    assert (recipe.out, recipe.preview) == (path.parent / Path("new/town"), True)
    assert (mutation.level, mutation.locked) == (0.5, ("nose",))


@pytest.mark.parametrize("value", ["True", "0,5", ".5", "50 %", "“a”", "[1, 2]", r'"C:\temp"'])
def test_a_setting_reads_as_the_same_line_of_a_recipe(value):
    assert from_setting(f"a.b={value}") == from_toml(f"a.b = {value}", "it")


@pytest.mark.parametrize("text", ["fuzzy", "1/4", "0.5,0.25", "#c68642", "a–b", r"C:\temp", r"\\nas\takes"])
def test_a_setting_that_is_no_other_value_is_text(text):
    assert from_setting(f"a={text}") == {"a": text}


@pytest.mark.parametrize("path", [r"C:\temp\new", r"C:\Users\Ann", r"\\nas\takes"])
def test_a_windows_path_keeps_its_backslashes(path):
    assert from_toml(f'a = "{path}"\nb = {json.dumps(path)}', "it") == {"a": path, "b": path}


def test_sound_toml_is_never_mended():
    text = 'a = """\nb = True “c”\xa00,5"""\nd = \'x = .5 \\q\'\ne = [1,5]\nf = {g = 1,2 = 3}\nh = "\\"\\n"'
    assert from_toml(text, "it") == tomllib.loads(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("My village\ncount = 1", "line 1 .*Begin a title or a remark with #"),
        ("\ncount = 1,000", "line 2 .*no thousands mark"),
        ("count: 1", "Write = between"),
        ("shape keys = true", "_ for spaces"),
        ("preview = yes", "true or false"),
        ("out = town", "Put quotes"),
        ("seed = 1\nseed = 2", "line 2 .*twice"),
        ("[mutation]\nseed = 2", "unknown key 'seed'.*above the first"),
        ("Format = 2\nlater = 1", "Update"),
        ("a = " + "[" * 40 + "]" * 40, "too deeply"),
        ("a = " + "[" * 5000, "too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_recipe_names_the_cause_and_the_remedy(saved, text, message):
    with pytest.raises(GeneticError, match=f"a.toml.*{message}"):
        read_recipe(saved("a.toml", text))


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(GeneticError, match="longer than"):
        from_toml("#" * (LONGEST_TOML + 1), "it")


@pytest.mark.parametrize(
    ("name", "text", "clean", "typed"),
    [
        ("a.dna", DNA, "individual", "Individual:"),
        ("a.dna", DNA, '"nose"', "“nose”"),
        ("a.dna", DNA, '"bob"', "“bob”"),
        ("a.dna", DNA, '"Ann"', "“Ann”"),
        ("a.dna", DNA, "0.5 0.25 0", "0.5, 0.25, 0"),
        ("a.dna", DNA, "0.", "0,"),
        ("a.csv", TABLE, ",f,", ",Ｆ,"),
        ("a.csv", TABLE, "nose", "nose（Gene）"),
        ("a.csv", TABLE, "name,", "Parents, as of May\nname,"),
    ],
    ids=lambda value: value[:10],
)
def test_genomes_read_the_same_however_they_were_typed(saved, name, text, clean, typed):
    assert read_genomes(saved(name, text.replace(clean, typed))) == read_genomes(saved(name, text))


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("}]", "},]", "comma after the last"),
        ('"Ann"', "“Ann”", "straight double quotes"),
        ("0.5", "0,5", "decimals with a point"),
        ("0.5", "True", "small letters"),
        ("1,", "1, // mine\n", "Remove remarks"),
        ("]}", "", "cut off"),
        ('"format": 1', '"format": 2, "foundres": 1', "Update"),
    ],
)
def test_wrong_json_names_the_remedy(saved, clean, typed, message):
    with pytest.raises(GeneticError, match=message):
        read_genomes(saved("a.json", JSON.replace(clean, typed)))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", JSON.replace('"sex"', '"years": 3, "sex"'), "'years' in entry 1 of 'founders'"),
        ("a.json", JSON.replace("1,", '1, "people": [],'), "'people' in the genome file"),
        ("a.json", JSON.replace('"sex"', '"origins": {"nsoe": "Ann"}, "sex"'), "unknown features.*nsoe"),
        ("a.csv", TABLE.replace("notes", "mohter"), "'mohter' is taken for a gene.*'mother'"),
        ("a.csv", TABLE.replace("notes", "nsoe (passive)"), "no column 'nsoe'"),
        ("a.csv", "Al,m,1,\n" + TABLE, "Line 1 is above the header"),
        ("a.csv", TABLE.replace("0.5,", '0.5,"tall'), "stray quote"),
        ("a.dna", "# individual Ann\n" + DNA.partition("\n")[2], "only a remark"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_passed_over_is_named_in_a_warning(saved, name, text, message):
    with pytest.warns(GeneticWarning, match=f"{name}: .*{message}"):
        assert len(read_genomes(saved(name, text))) > 0


def test_genes_that_the_species_lacks_are_named():
    genes = read_genomes(FIXTURES / "characters/genomes.json").genes
    with pytest.warns(GeneticWarning, match="left out: brawn"):
        read_genomes(FIXTURES / "characters/genomes.json", GeneSet(g for g in genes if g.name != "brawn"))


def test_a_warning_reaches_the_command_line_once(saved, capsys):
    path = saved("a.json", JSON.replace("1,", '1, "people": [],'))
    assert main(["breed", str(path), "--founders", str(path), "--count", "2", "--report"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("warning: ") and "'people'" in line


def bred(groups, *labels, genes=()):
    species = GeneSet([Gene("nose", "nose"), *genes])
    parents = [
        founder(species, f"P{n}", ("female", "male")[n % 2], {}, group=g) for n, g in enumerate(labels)
    ]
    return breed_population(species, parents, breeding_from_data({"groups": groups}), count=2, seed=1)


def test_a_mistyped_group_is_named_with_the_one_that_was_meant():
    with pytest.warns(GeneticWarning, match="No parent is in the group 'nort'.*Did you mean 'north'"):
        bred({"nort": {"share": 0.5, "profile": {"nose": 0.5}}}, "north", "north")
    with pytest.warns(GeneticWarning, match="'north' and 'North' are two groups"):
        bred({}, "north", "north", "North", "North")
    with pytest.warns(GeneticWarning, match=r"\[groups.nroth\] makes a new group.*'north'"):
        breeding_from_data({"groups": {"nroth": {}}}, breeding_from_data({"groups": {"north": {}}}))
    hat = Gene("hat", "hat", "choice", options=(Option("none"), Option("fur", groups=("nort",))))
    with pytest.warns(GeneticWarning, match="'hat' is for the group 'nort'"):
        bred({}, "north", "north", genes=[hat])


def test_groups_that_are_meant_give_no_warning():
    groups = {"south": {"profile": {"nose": 0.5}}, "forth": {"founders": 2}}
    assert {one.group for one in bred(groups, "north", "north")} == {"north", "south", "forth"}
    pairs = [("tribe_a", "tribe_b"), ("clan1", "clan2"), ("north_east", "north_west"), ("TeamA", "TeamB")]
    assert not any(is_slip(*pair) for pair in pairs)
