"""`genetic simulate`: what it writes, what it refuses, and minds from scripts."""

import json
import re
import shlex

import bpy
import numpy as np
import pytest

from genetic_addon.api import simulate
from genetic_addon.cli import main
from genetic_addon.formats.recipe import read_recipe
from genetic_addon.formats.recipe.simulation import settings_of, with_whole_paths
from genetic_addon.genetics import Individual
from genetic_addon.life import Log
from genetic_addon.life.agents import households
from support.data import ROOT, real
from support.sets import Script
from support.toy import make_toy, save

QUICK = "simulate yard.blend --count 4 --minutes 0.1 --no-bake --out out"


@pytest.fixture
def here(scene, tmp_path, monkeypatch):
    """A working folder with yard.blend: a toy, a ground and two goals."""
    monkeypatch.chdir(tmp_path)
    make_toy(keys=False, wardrobe=False)
    bpy.ops.mesh.primitive_plane_add(size=16)
    bpy.context.object["genetic_mark"] = "ground"
    for name, x in (("West goal", -5), ("East goal", 5)):
        bpy.ops.object.empty_add(location=(x, 0, 0))
        bpy.context.object.name, bpy.context.object["genetic_mark"] = name, "goal"
    save(tmp_path / "yard.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    return tmp_path


def genetic(line):
    return main(shlex.split(line))


def stop_at_the_folder(progress):
    if progress.task == "Checking the folder":
        raise KeyboardInterrupt


def log(path):
    return json.loads(path.read_text("utf-8"))


def test_without_baking_only_the_log_is_written_and_an_edited_one_is_kept(here, capsys):
    assert genetic(QUICK) == 0
    (path,) = (here / "out").iterdir()
    life, first = log(path), path.read_bytes()
    tracks = np.array([agent["track"] for agent in life["agents"]])
    assert (path.name, life["format"], life["seed"], life["mind"]) == ("life.json", 1, 1, "walk") and life[
        "version"
    ]
    assert tracks.shape == (4, 31, 4) and (tracks[:, :, 0] == tracks[0, :, 0]).all() and tracks[0, -1, 0] == 6
    for agent in life["agents"]:
        assert (
            0.1 <= agent["radius"] < 0.35
            and 0.5 < agent["speed"] < 1.6
            and agent["events"][0]["action"] == "go"
        )
    assert genetic(QUICK) == 0 and path.read_bytes() == first
    path.write_bytes(edited := first.replace(b'"go"', b'"went"'))
    assert genetic(QUICK) == 2 and path.read_bytes() == edited and "--overwrite" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--minutes 0", "minutes is 0"),
        ("--minutes nan", "minutes is nan"),
        ("--count 30000", "at most 20,000"),
        ("--bake-from 5", "the run ends at 1"),
        ("--count 5000 --minutes 9 --bake-minutes 9", "Bake a shorter stretch"),
        ("--set simulation.minuts=2", "Did you mean 'minutes'"),
        ("--set simulation.mind=theirs.py", "cannot name a script"),
        ("--scene gone.blend", "no file"),
        ("--mind walks", "no mind 'walks'"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(
    scene, tmp_path, monkeypatch, capsys, flags, cause
):
    monkeypatch.chdir(tmp_path)
    assert genetic(f"simulate --out out {flags}") == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_the_manuals_script_runs_and_a_fault_in_one_is_told_by_its_line(here, capsys):
    script = re.search(r"```python\n(.*?)```", (ROOT / "docs/simulation.md").read_text("utf-8"), re.DOTALL)[1]
    (here / "guard.py").write_text(script, "utf-8")
    assert genetic(f"{QUICK} --mind guard.py --minutes 0.5") == 0
    assert "turned" in {
        e["action"] for agent in log(here / "out/life.json")["agents"] for e in agent["events"]
    }
    (here / "faulty.py").write_text("def mind(agent, scenery):\n    return 1 / 0\n", "utf-8")
    assert genetic(f"{QUICK} --mind faulty.py") == 2
    assert "faulty.py, line 2: ZeroDivisionError" in capsys.readouterr().err


def test_a_function_can_supply_minds_and_leave_others_to_walk(here):
    minds = iter([Script(Log("waved", {"times": np.int64(2)})), None])
    life = simulate("yard.blend", count=2, minutes=0.05, bake=False, out="out", mind=lambda *_: next(minds))
    first, second = (agent["events"] for agent in log(life.log)["agents"])
    assert first == [{"time": 0, "action": "waved", "times": 2}] and second[0]["action"] == "go"


def test_children_walk_with_their_parents_or_else_an_elder_sibling():
    ages = {"mum": 40, "dad": 41, "kid": 8, "grown": 20, "big": 25, "small": 6, "single": 30}
    parents = dict.fromkeys(("kid", "grown"), ("mum", "dad")) | dict.fromkeys(("big", "small"), ("x", "y"))
    people = [Individual(id, id, "female", age, parents=parents.get(id, ())) for id, age in ages.items()]
    at_home = dict.fromkeys(("mum", "dad", "kid", "grown"), "mum")
    assert households(people) == at_home | {"big": "big", "small": "big"}


def test_grown_children_walk_with_their_parents_until_they_have_their_own_or_there_is_no_room():
    parents = dict.fromkeys("abcde", ("gran", "grandad")) | {"grandchild": ("a", "in-law")}
    ages = {"gran": 70, "grandad": 70, "in-law": 45, "a": 45, "b": 44, "c": 43, "d": 42, "e": 41}
    people = [
        Individual(id, id, "female", age, parents=parents.get(id, ()))
        for id, age in (ages | {"grandchild": 20}).items()
    ]
    assert households(people) == dict.fromkeys(("a", "in-law", "grandchild"), "a") | dict.fromkeys(
        ("gran", "grandad", "c", "d", "e"), "gran"
    )


def test_parents_whose_children_all_have_families_walk_as_a_couple():
    parents = {"gran": (), "grandad": (), "mum": ("gran", "grandad"), "kid": ("mum", "absent")}
    people = [Individual(id, id, "female", 70 - 20 * n, parents=parents[id]) for n, id in enumerate(parents)]
    assert households(people) == {"gran": "gran", "grandad": "gran", "mum": "mum", "kid": "mum"}


def test_a_recipes_paths_may_be_typed_as_on_windows_and_are_recorded_whole(tmp_path):
    (tmp_path / "run.toml").write_text(
        '[simulation]\nscene = "sets\\town.blend"\n[village]\ninstitution = "town.toml"\n', "utf-8"
    )
    recipe = read_recipe(tmp_path / "run.toml")
    assert settings_of(recipe).scene == tmp_path / "sets" / "town.blend"
    assert with_whole_paths(recipe).tables["village"]["institution"] == (tmp_path / "town.toml").as_posix()


@pytest.mark.slow
def test_baking_follows_a_trial_run_into_its_folder_and_changes_no_track(here, capsys):
    assert genetic(QUICK) == 0
    trial = log(here / "out/life.json")["agents"]
    (here / "out/scene.blend").write_text("the artist's own")
    assert genetic(baking := QUICK.replace("--no-bake", "")) == 2 and "scene.blend" in capsys.readouterr().err
    (here / "out/scene.blend").unlink()
    with pytest.raises(KeyboardInterrupt):
        simulate("yard.blend", count=4, minutes=0.1, out="out", progress=stop_at_the_folder)
    assert log(here / "out/life.json")["agents"] == trial
    assert genetic(baking) == 0 and genetic("verify out") == 0 and genetic(QUICK) == 2
    assert log(here / "out/life.json")["agents"] == trial
    bpy.ops.wm.open_mainfile(filepath=str(here / "out/scene.blend"))
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    for agent in trial:
        assert bpy.data.objects[agent["name"]].location[:] == pytest.approx(agent["track"][-1][1:], abs=0.1)


@pytest.mark.slow
def test_a_giant_is_fitted_into_the_sample_village(scene, tmp_path):
    life = simulate(real("characters/RobotExpressive.glb"), count=3, minutes=0.2, bake=False, out=tmp_path)
    assert any("scaled by" in note.reason for note in life.warnings) and log(life.log)["mind"] == "village"
    assert all(agent["radius"] < 0.35 for agent in log(life.log)["agents"])
