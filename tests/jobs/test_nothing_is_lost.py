"""No command loses an edit or an earlier result, whether it is repeated, stopped or killed."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import pytest

import genetic_addon
from genetic_addon import GeneticError, GeneticWarning
from genetic_addon.cli import main
from genetic_addon.formats.checksums import edit_state
from genetic_addon.formats.recipe import Recipe
from genetic_addon.formats.temporary import temporary_folder, temporary_variables
from genetic_addon.jobs.breed import breed_genomes
from genetic_addon.jobs.export.crowd import crowd_steps
from genetic_addon.jobs.progress import finish
from support.data import ROOT
from support.folders import contents
from support.toy import make_toy, save

SAVED = ROOT / "tests/fixtures/characters"
GENOMES = shlex.quote(str(SAVED / "genomes.json"))
LIVE = f"simulate --recipe {shlex.quote(str(SAVED.parent / 'life/recipe.toml'))} --out out"
UNBAKED = f"{LIVE} --no-bake --set simulation.chart=true"
COMMANDS = {
    "breed": (f"breed {GENOMES} --out out/a.json --count 2", f"breed {GENOMES} --out out/a.json --count 3"),
    "crowd": ("crowd toy.blend --out out --count 2", "crowd toy.blend --out out --count 3 --no-shape-keys"),
    "hybrid": ("hybrid toy.blend toy.blend --out out", "hybrid toy.blend toy.blend --out out --seed 1"),
    "unbaked": (UNBAKED, f"{UNBAKED} --minutes 0.1"),
    "baked": (UNBAKED, f"{LIVE} --minutes 0.1"),
}
"""For each way of writing, a command and another that replaces its result."""
KILLED = """
import os, sys
from genetic_addon.cli import run
left, out = int(sys.argv.pop(1)), os.path.abspath("out")
def count(event, details):
    global left
    changes = event in ("os.rename", "os.remove") or (event == "open" and details[1] in ("w", "a"))
    if changes and os.path.abspath(str(details[0])).startswith(out + os.sep):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
run()
"""
"""The program, which is killed just before its nth change to the folder, so that a seed gives the moment."""


@pytest.fixture
def out(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_toy(wardrobe=False)
    save(tmp_path / "toy.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    return tmp_path / "out"


def genetic(line):
    return main(shlex.split(line))


def program(line, temporary, killed_at=0):
    variables = {**os.environ, **temporary_variables(temporary), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", KILLED, str(killed_at), *shlex.split(line)]
    return subprocess.run(command, env=variables, capture_output=True, check=False).returncode


def edit(path, old=b"a", new=b"e"):
    before = path.read_bytes()
    path.write_bytes(before.replace(old, new, 1))
    assert path.read_bytes() != before
    return path.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes"), [("breed", 2), ("crowd", 13), ("hybrid", 13), ("unbaked", 6), ("baked", 24)]
)
def test_killing_a_command_and_editing_its_files_loses_nothing(out, tmp_path, capsys, name, changes):
    (first, second), chance = COMMANDS[name], random.Random(f"17 {name}")
    (temporary := tmp_path / "temporary").mkdir()
    assert genetic(first) == 0
    earlier = contents(out)
    for moment in sorted(chance.sample(range(1, changes + 1), 2)):
        assert program(second, temporary, killed_at=moment) not in (0, 1, 2)
        assert earlier.keys() <= contents(out).keys()
        path = out / chance.choice(sorted(earlier))
        whole, edited = path.read_bytes(), edit(path)
        assert genetic(second) == 2 and "--overwrite" in capsys.readouterr().err
        assert path.read_bytes() == edited
        path.write_bytes(whole)
    assert list(temporary.iterdir())
    assert program(second, temporary) == 0
    assert not list(temporary.iterdir())
    assert not [path for path in out.rglob("*") if path.suffix in (".partial", ".unfinished")]
    assert all(edit_state(path) == "unedited" for path in out.glob("*.json"))
    assert not (out / "crowd.json").exists() or genetic_addon.verify(out) == ()


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.dna"])
def test_an_edited_name_is_not_bred_over(tmp_path, name):
    path = tmp_path / name
    people = list(genetic_addon.breed(SAVED / "genomes.json", count=2, out=path))
    edited = edit(path, people[0].name.encode(), b"Mine")
    for source in (SAVED / "genomes.json", path):
        for overwrite in (False, "ours"):
            with pytest.raises(GeneticError, match="--overwrite"):
                breed_genomes(Recipe(source=source, count=2, out=path, overwrite=overwrite))
    assert contents(tmp_path) == {name: edited}


def test_unedited_genomes_are_replaced_even_with_other_line_ends(tmp_path):
    path = tmp_path / "a.json"
    genetic_addon.breed(SAVED / "genomes.json", count=2, out=path)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    genetic_addon.breed(path, count=3, out=path)
    assert len(json.loads(path.read_bytes())["characters"]) == 3 and list(tmp_path.iterdir()) == [path]


def test_genomes_without_a_checksum_are_kept_as_a_copy(tmp_path):
    path = Path(shutil.copy(SAVED / "genomes.json", tmp_path))
    with pytest.raises(GeneticError, match="--overwrite"):
        genetic_addon.breed(path, count=1, out=path)
    with pytest.warns(GeneticWarning, match="is kept as genomes"):
        genetic_addon.breed(SAVED / "genomes.json", count=1, out=path)
    assert [copy.read_bytes() for copy in tmp_path.glob("genomes.*.json")] == [
        (SAVED / "genomes.json").read_bytes()
    ]


def test_an_edited_placement_is_refused_or_taken_up(out, capsys):
    command, path = COMMANDS["crowd"][0], out / "crowd.json"
    assert genetic(command) == 0
    data = json.loads(path.read_bytes())
    data["characters"][0]["placement"]["heading"] = 45.0
    path.write_text(json.dumps(data))
    before = contents(out)
    assert genetic(command) == 2 and "was edited" in capsys.readouterr().err and contents(out) == before
    assert genetic(f"{command} --genomes out/crowd.json") == 0
    assert json.loads(path.read_bytes())["characters"][0]["placement"]["heading"] == 45


def test_leave_to_replace_our_own_files_covers_another_crowd_but_no_edit(out):
    def export(seed):
        return finish(
            crowd_steps(Recipe(source=Path("toy.blend"), count=1, seed=seed, out=out, overwrite="ours"))
        )

    export(1)
    crowd = export(2)
    for path in (crowd.files[0], crowd.manifest):
        whole, edited = path.read_bytes(), edit(path)
        with pytest.raises(GeneticError, match="--overwrite"):
            export(2)
        assert path.read_bytes() == edited
        path.write_bytes(whole)


@pytest.mark.slow
def test_a_hybrids_texture_and_an_earlier_litter_are_guarded(out, capsys):
    command = "hybrid toy.blend toy.blend --out out --seed 1"
    assert genetic(f"{command} --litter 2") == 0
    blend = edit(out / "hybrid_2.blend")
    assert genetic(command) == 0 and (out / "hybrid_2.fbx").exists()
    assert genetic(f"{command} --litter 2") == 2 and (out / "hybrid_2.blend").read_bytes() == blend
    command = "hybrid horse dolphin --out out"
    assert genetic(command) == 0
    edit(out / "textures/Hide.png")
    before = contents(out)
    assert genetic(command) == 2 and "Hide.png" in capsys.readouterr().err and contents(out) == before


def test_a_temporary_folder_is_swept_only_once_it_is_abandoned(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "genetic_run_0/blender_a").mkdir(parents=True)
    (tmp_path / "genetic_run_0.lock").touch()
    with temporary_folder() as first, temporary_folder() as second:
        assert {path for path in tmp_path.iterdir() if path.is_dir()} == {first, second}
    assert not list(tmp_path.iterdir())
