"""Running into a folder that is not empty, and checking one."""

import json
import shutil

import bpy
import pytest

from genetic_addon import GeneticError
from genetic_addon.api import verify
from genetic_addon.cli import main
from genetic_addon.diagnostics import listening
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.export.exporter import CrowdExporter
from genetic_addon.jobs.progress import finish
from support.folders import contents, stamps
from support.toy import make_toy, species_of_scene


@pytest.fixture(scope="module")
def steps():
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy(wardrobe=False)
    loaded = species_of_scene()

    def steps(out, count=6, entries=None, extras=None, **settings):
        recipe = Recipe(count=count, **settings)
        population = population_for(loaded, recipe)
        return export_steps(
            loaded, population, population.characters, recipe, out, entries=entries, extras=extras
        )

    return steps


@pytest.fixture(scope="module")
def whole(steps, tmp_path_factory):
    return finish(steps(tmp_path_factory.mktemp("whole")))


@pytest.fixture
def out(whole, tmp_path):
    """A finished crowd."""
    return shutil.copytree(whole.manifest.parent, tmp_path / "crowd")


@pytest.fixture
def encoded(monkeypatch):
    """The characters that are made from now on."""
    made, character = [], CrowdExporter.character
    monkeypatch.setattr(
        CrowdExporter, "character", lambda exporter, index: made.append(index) or character(exporter, index)
    )
    return made


def paused(running, done):
    next(progress for progress in running if progress.task == "Writing" and progress.done == done)
    return running


def test_a_stopped_run_goes_on_where_it_stopped(steps, whole, tmp_path, encoded):
    paused(steps(tmp_path), 4).close()
    assert [str(fault) for fault in verify(tmp_path)] == ["missing: crowd.json: the export has not finished"]
    with pytest.raises(GeneticError, match="another crowd"):
        finish(steps(tmp_path, seed=2))
    encoded.clear()
    assert finish(steps(tmp_path)).kept == 4 and len(encoded) == 2
    assert contents(tmp_path) == contents(whole.manifest.parent)


def test_only_what_is_missing_is_made(steps, whole, out, encoded):
    before = stamps(out)
    finish(steps(out))
    assert stamps(out) == before and not encoded
    gone, cut = (out / path.name for path in whole.files[:2])
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:1000])
    finish(steps(out, count=7))
    assert set(encoded) == {0, 1, 6} and verify(out) == ()
    assert len(before.items() & stamps(out).items()) == 4


def test_the_crowd_before_stays_whole_until_its_outdated_files_are_all_made(steps, whole, out, tmp_path):
    paused(steps(out, count=5, shape_keys=False), 4).close()
    assert contents(whole.manifest.parent).items() < contents(out).items() and verify(out) == ()
    heard = []
    with listening(heard.extend):
        crowd = finish(steps(out, count=5, shape_keys=False))
    assert crowd.kept == 4 and "5 earlier files were replaced, and 1 removed" in str(heard[-1])
    finish(steps(tmp_path / "fresh", count=5, shape_keys=False))
    assert contents(out) == contents(tmp_path / "fresh")


def test_someones_own_file_is_refused_before_anything_is_written(steps, whole, tmp_path):
    (tmp_path / whole.files[-1].name).write_text("mine")
    with pytest.raises(GeneticError, match="in the way"):
        finish(steps(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == [whole.files[-1].name]


def test_a_file_that_is_changed_during_the_run_is_not_replaced(steps, whole, out):
    running = paused(steps(out, shape_keys=False), 3)
    (out / whole.files[0].name).write_text("mine")
    with pytest.raises(GeneticError, match="in the way"):
        finish(running)
    assert (out / whole.files[0].name).read_text() == "mine"


def test_a_second_run_is_refused_unless_it_is_another_shard(steps, whole, tmp_path):
    first = paused(steps(tmp_path, shard="1/2"), 1)
    for settings in ({}, {"shard": "1/2"}, {"shard": "2/3"}, {"shard": "2/2", "shape_keys": False}):
        with pytest.raises(GeneticError, match="Another run"):
            finish(steps(tmp_path, overwrite=True, **settings))
    assert not finish(steps(tmp_path, shard="2/2")).complete
    assert finish(first).complete and contents(tmp_path) == contents(whole.manifest.parent)


@pytest.mark.parametrize("journals", [True, False])
def test_shards_that_are_copied_together_merge(steps, whole, tmp_path, journals, encoded):
    for number in range(1, 5):
        assert not finish(steps(tmp_path / str(number), shard=f"{number}/4")).complete
        ignored = shutil.ignore_patterns("" if journals else "crowd.unfinished")
        shutil.copytree(tmp_path / str(number), tmp_path / "all", dirs_exist_ok=True, ignore=ignored)
    assert sorted(encoded) == list(range(6))
    finish(steps(tmp_path / "all"))
    assert contents(tmp_path / "all") == contents(whole.manifest.parent) and (len(encoded) == 6) == journals


def test_too_little_room_is_refused_at_the_start(steps, whole, tmp_path, monkeypatch):
    size = sum(map(len, contents(whole.manifest.parent).values()))
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=size * 0.9))
    with pytest.raises(GeneticError, match="MB free"):
        finish(steps(tmp_path / "crowd"))
    assert not (tmp_path / "crowd").exists()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=size * 1.1))
    assert finish(steps(tmp_path / "crowd")).complete


def test_a_callers_entries_and_files_are_listed_and_protected(steps, out):
    id = json.loads((out / "crowd.json").read_bytes())["characters"][0]["id"]
    crowd = finish(steps(out, entries={id: {"role": "potter"}}, extras={"life.json": b"{}"}))
    data = json.loads(crowd.manifest.read_bytes())
    assert data["characters"][0]["role"] == "potter" and "life.json" in data["checksums"] and crowd.kept == 6
    with pytest.raises(GeneticError, match="another crowd"):
        finish(steps(out))


def test_a_folder_from_the_first_release_is_checked_and_continued(steps, whole, out):
    data = json.loads((out / "crowd.json").read_bytes())
    del data["recipe"], data["made_from"], data["checksum"]
    (out / "crowd.json").write_text(json.dumps(data))
    assert verify(out) == ()
    before = stamps(out)
    finish(steps(out))
    assert {name for name, _ in before.items() ^ stamps(out).items()} == {"crowd.json"}


def test_a_folder_from_a_newer_version_is_left_alone(steps, out):
    (out / "crowd.json").write_bytes((out / "crowd.json").read_bytes().replace(b": 1,", b": 2,", 1))
    before = contents(out)
    for job in (lambda: verify(out), lambda: finish(steps(out, overwrite=True))):
        with pytest.raises(GeneticError, match="Update"):
            job()
    assert contents(out) == before


def test_verify_names_each_file_that_is_wrong(whole, out, capfd):
    assert main(["verify", str(out)]) == 0
    gone, cut, changed = (out / path.name for path in whole.files[:3])
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:-1])
    changed.write_bytes(changed.read_bytes().replace(b"Hips", b"Hops"))
    capfd.readouterr()
    assert main(["verify", str(out)]) == 1
    *faults, summary = capfd.readouterr().out.splitlines()
    kinds = [["missing", gone.name], ["damaged", cut.name], ["altered", changed.name]]
    assert [line.split(": ")[:2] for line in faults] == kinds and "3 of 6" in summary


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": 1, "seed": 1, "species": "Toy", "checksums": {"../a": "0"}}']
)
def test_a_manifest_that_makes_no_sense_is_damaged(tmp_path, text):
    (tmp_path / "crowd.json").write_text(text)
    assert [(fault.file, fault.kind) for fault in verify(tmp_path)] == [("crowd.json", "damaged")]
