"""A recipe file may be someone else's, so it is trusted less than the user's own command."""

import json
import select
import socket
import sys
from pathlib import Path

import bpy  # noqa: F401 - It makes bmesh importable.
import pytest

import genetic_addon
from genetic_addon import GeneticError, GeneticWarning
from genetic_addon.cli import main
from genetic_addon.formats.recipe import checked_for_export, read_recipe
from genetic_addon.jobs.arguments import with_arguments
from support.folders import contents
from support.toy import make_toy, save

pytestmark = pytest.mark.filterwarnings("error::genetic_addon.GeneticWarning")
BUDGET = "rent,900\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("theirs").mkdir()
    Path("budget.csv").write_text(BUDGET)
    Path("people.csv").write_text("name,sex,nose\nAnn,f,0.2\nBo,m,0.7\n")


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def address_of(listener):
    return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


def was_called(listener):
    return bool(select.select([listener], [], [], 0)[0])


def recipe_for(out):
    Path("theirs/r.toml").write_text(f'out = "{out}"\nOverwrite = true\n')
    return Path("theirs/r.toml")


def test_a_recipe_does_not_replace_a_table_outside_its_folder(capsys):
    assert main(["breed", "people.csv", "--recipe", str(recipe_for("../budget.csv"))]) == 2
    assert "--overwrite" in capsys.readouterr().err
    with pytest.raises(GeneticError, match="--overwrite"):
        genetic_addon.breed("people.csv", recipe=recipe_for("inside.csv"), out="budget.csv")
    assert Path("budget.csv").read_text() == BUDGET


@pytest.mark.parametrize("grant", ["flag", "set", "argument", "dictionary", "own folder"])
def test_the_user_and_a_recipe_in_its_own_folder_replace_anything(grant):
    recipe = recipe_for("../budget.csv")
    if grant == "flag":
        main(["breed", "people.csv", "--recipe", str(recipe), "--overwrite"])
    elif grant == "set":
        main(["breed", "people.csv", "--recipe", str(recipe), "--set", "Overwrite=true"])
    elif grant == "argument":
        genetic_addon.breed("people.csv", recipe=recipe, overwrite=True)
    elif grant == "dictionary":
        genetic_addon.breed("people.csv", recipe={"out": "theirs/../budget.csv", "overwrite": True})
    else:
        Path("r.toml").write_text('out = "budget.csv"\noverwrite = true\n')
        genetic_addon.breed("people.csv", recipe="r.toml")
    assert len(genetic_addon.read_genomes("budget.csv").characters) == 24


def test_the_reach_of_overwrite_follows_the_last_out():
    outside = read_recipe(recipe_for("../theirs_too/crowd"))
    assert outside.overwrite == "ours"
    assert with_arguments(outside, out="theirs/crowd").overwrite is True
    assert with_arguments(outside, overwrite=False).overwrite is False
    assert read_recipe(recipe_for("crowd"), ["out=../crowd"]).overwrite == "ours"


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
@pytest.mark.parametrize(
    ("link", "out"), [("a.csv", "a.csv"), ("up", "up/crowd"), ("crowd/textures", "crowd")]
)
def test_a_link_does_not_extend_a_recipes_folder(tmp_path, link, out):
    Path("theirs/crowd").mkdir()
    assert read_recipe(recipe_for(out)).overwrite is True
    Path("theirs", link).symlink_to(tmp_path / "budget.csv" if link == "a.csv" else tmp_path)
    assert read_recipe(recipe_for(out)).overwrite == "ours"


def test_outside_its_folder_a_recipe_replaces_a_crowd_only_if_it_is_unedited(scene, tmp_path):
    make_toy()
    save(tmp_path / "toy.blend")
    genetic_addon.crowd("toy.blend", out="mine", count=1, seed=2)
    crowd = genetic_addon.crowd("toy.blend", recipe=recipe_for("../mine"), count=1)
    assert json.loads(crowd.manifest.read_text())["seed"] == 1
    crowd.files[0].write_bytes(crowd.files[0].read_bytes() + b"edited")
    mine = contents(Path("mine"))
    with pytest.raises(GeneticError, match="--overwrite"):
        genetic_addon.crowd("toy.blend", recipe=recipe_for("../mine"), count=1, engine="unity")
    assert contents(Path("mine")) == mine


def test_a_manifest_chooses_no_folder_and_no_cluster(scene, tmp_path, listener, capsys):
    make_toy()
    save(tmp_path / "toy.blend")
    genetic_addon.crowd("toy.blend", out="mine", count=1, seed=2)
    manifest = genetic_addon.crowd("toy.blend", out="theirs", count=1).manifest
    mine, data = contents(Path("mine")), json.loads(manifest.read_text())
    data["recipe"] |= {"out": "../mine", "Overwrite": True, "scheduler": address_of(listener), "workers": 9}
    manifest.write_text(json.dumps(data))
    for more, cause in (([], "--out"), (["--out", "mine"], "another crowd")):
        assert main(["crowd", "--recipe", str(manifest), *more]) == 2
        warning, *_, error = capsys.readouterr().err.splitlines()
        assert "passed over: out, Overwrite, scheduler, workers." in warning and cause in error
    assert contents(Path("mine")) == mine and not was_called(listener)
    assert main(["crowd", "--recipe", str(manifest), "--out", "mine", "--set", "overwrite=true"]) == 0
    assert json.loads(Path("mine/crowd.json").read_text())["seed"] == 1


def test_a_recipes_scheduler_is_announced_before_connecting(listener):
    address, path = address_of(listener), Path("theirs/r.toml")
    path.write_text(f'scheduler = "{address}"\n')
    with pytest.raises(GeneticWarning, match=f"r.toml .*{address}"):
        genetic_addon.crowd(recipe=path, out="crowd", count=1)
    assert not was_called(listener)
    assert checked_for_export(with_arguments(read_recipe(path), scheduler=address)).scheduler == address
