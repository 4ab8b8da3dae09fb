"""The commands: exit codes, what goes to which stream, and recipes."""

import json
import signal
import subprocess
import sys

import bpy
import pytest

from genetic_addon.cli import main
from genetic_addon.version import VERSION
from support.data import ROOT
from support.toy import make_toy, save


@pytest.fixture
def here(scene, tmp_path, monkeypatch):
    """A working folder with a character, and a file that has none."""
    monkeypatch.chdir(tmp_path)
    bpy.ops.mesh.primitive_cube_add()
    save(tmp_path / "cube.blend")
    make_toy()
    save(tmp_path / "toy.blend")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("crowd gone.blend --out crowd", "no file gone.blend"),
        ("crowd toy.blend cube.blend --out crowd", "cube.blend holds no character"),
        ("crowd cube.blend --out crowd", "holds no character"),
        ("crowd toy.blend --count 0 --out crowd", "count is 0"),
        ("crowd toy.blend --count many --out crowd", "--count"),
        ("crowd toy.blend --out toy.blend/crowd", "Cannot write"),
        ("crowd toy.blend --out cube.blend", "is a file"),
        ("crowd toy.blend", "--out"),
        ("crowd toy.blend --out crowd --recipe gone.toml", "gone.toml"),
        ("crowd toy.blend --out crowd --set mutaton.level=0.1", "mutation"),
        ("breed toy.blend --out family.txt", ".json"),
        ("inspect toy.blend --set species.character=Tox", "Toy"),
        ("crowd toy.blend --out crowd --engine cryengine", "godot"),
        ("crowd toy.blend --out crowd --set engine=unty", "unity"),
        ("crowd toy.blend --out crowd --set format=glb", "file_format"),
        ("crowd toy.blend --out crowd --lods 0.2,0.5", "0.2, 0.5"),
        ("crowd toy.blend --out crowd --lods half", "half"),
        ("crowd toy.blend --out crowd --lods 9", "levels up to 7"),
        ("crowd --out crowd --lods toy.blend", "source goes before"),
        ("crowd toy.blend --out crowd --workers 0", "from 1"),
        ("crowd toy.blend --out crowd --spacing nan", "spacing"),
        ("crowd toy.blend --out crowd --shard 0/4", "from 1 to N"),
        ("crowd toy.blend --out crowd --shard 5/4", "from 1 to N"),
        ("crowd toy.blend --out crowd --workers 2 --scheduler inproc://none", "either"),
        ("crowd toy.blend --out crowd --format glb --scene", "--format fbx"),
        ("verify crowd", "no crowd.json"),
        ("dance", "invalid choice"),
        ("crowd toy.blend --cuont 3 --out crowd", "nearest is --count. See 'genetic crowd --help'"),
        ("crowd toy.blend --out my crowd", "quotes"),
    ],
)
def test_bad_input_gets_one_line_and_code_2_and_changes_nothing(here, capfd, arguments, cause):
    before = {path: path.read_bytes() for path in here.rglob("*")}
    capfd.readouterr()
    assert main(arguments.split()) == 2
    out, err = capfd.readouterr()
    assert out == "" and err.startswith("error: ") and err.count("\n") == 1 and cause in err
    assert {path: path.read_bytes() for path in here.rglob("*")} == before


def test_it_gives_its_version_and_alone_lists_its_commands(capfd):
    assert main(["--version"]) == 0 and VERSION in capfd.readouterr().out
    assert main([]) == 2 and "hybrid" in capfd.readouterr().err


def test_inspect_prints_only_its_result(here, capfd):
    capfd.readouterr()
    assert main(["inspect", "toy.blend", "--json"]) == 0
    data = json.loads(capfd.readouterr().out)
    assert data["expressions"] == ["Smile"] and data["anatomy"]["head"] == "Head"
    assert main(["inspect", "toy.blend"]) == 0
    text = capfd.readouterr().out
    assert "nose_length" in text and "Smile: an expression" in text


def test_flags_override_a_recipe_whose_paths_start_from_its_folder(here):
    (here / "recipes").mkdir()
    recipe = (
        'source = "../toy.blend"\ncount = 9\nseed = 4\nout = "family.json"\nrules = ["nose_length = 0.25"]\n'
    )
    (here / "recipes/r.toml").write_text(recipe, encoding="utf-16")
    assert main(["breed", "--recipe", "recipes/r.toml", "--count", "3", "--set", "breeding.model=fuzzy"]) == 0
    data = json.loads((here / "recipes/family.json").read_text("utf-8"))
    assert data["seed"] == 4
    assert [person["genes"]["nose_length"] for person in data["characters"] if person["age"] >= 18] in (
        [0.25] * n for n in (1, 2, 3)
    )


def test_a_genome_file_breeds_on_without_blender(here, capfd):
    assert main(["breed", "toy.blend", "--count", "6", "--out", "first.json"]) == 0
    script = (
        "import sys; from genetic_addon.cli import main; sys.exit(main(sys.argv[1:]) or 'bpy' in sys.modules)"
    )
    arguments = ["breed", here / "first.json", "--count", "5", "--out", here / "second.csv", "--report"]
    result = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0 and "Wrote 5 characters" in result.stdout, result.stderr

    first = json.loads((here / "first.json").read_text("utf-8"))["characters"][0]
    assert main(["breed", "first.json", "--sibling-of", first["id"], "--out", "third.json"]) == 0
    people = json.loads((here / "third.json").read_text("utf-8"))["characters"]
    assert len(people) == 7 and people[-1]["parents"] == first["parents"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_gives_code_130_and_says_what_is_kept(here):
    arguments = ["crowd", here / "toy.blend", "--count", "3000", "--out", here / "crowd"]
    with subprocess.Popen(
        [sys.executable, "-m", "genetic_addon", *arguments], cwd=ROOT, stderr=subprocess.PIPE
    ) as run:
        next(line for line in run.stderr if line.startswith(b"Writing"))
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
        assert b"finished files are kept" in run.stderr.read()
    assert not (here / "crowd/crowd.json").exists()


def test_a_table_that_was_edited_is_not_bred_over(here):
    arguments = ["breed", "toy.blend", "--count", "2", "--out", "people.csv"]
    assert main(arguments) == main(arguments) == 0
    (here / "people.csv").write_text("my,notes")
    assert main(arguments) == 2 and (here / "people.csv").read_text() == "my,notes"
    assert main([*arguments, "--overwrite"]) == 0
