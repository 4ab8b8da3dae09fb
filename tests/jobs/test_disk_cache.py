"""The cache saves work, notices every change, and changes no byte and no warning."""

import math
from functools import partial
from pathlib import Path

import bpy
import pytest
from PIL import Image

import genetic_addon
from genetic_addon import GeneticError, ui
from genetic_addon.body.develop import body_compiler
from genetic_addon.body.parents import adoption
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs import loaded_species
from genetic_addon.jobs.cache import disk_cache
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.scene.state import cache_of
from support.data import ROOT
from support.export import paint, plain
from support.folders import contents
from support.spawned import species_block
from support.toy import make_toy, save, species_of_scene
from support.unlike import make_stranger


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv(disk_cache.FOLDER_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(disk_cache, "_LOADED_AT", math.inf)  # Someone may edit the code while tests run.
    disk_cache._programs.cache_clear()
    return tmp_path / "cache"


@pytest.fixture
def work(monkeypatch):
    """The dear steps that have run."""
    done = []

    def noted(name, step, *arguments):
        done.append(name)
        return step(*arguments)

    for module, name in (
        (loaded_species, "_load"),
        (adoption, "completed"),
        (body_compiler, "follow_surface"),
    ):
        monkeypatch.setattr(module, name, partial(noted, name, getattr(module, name)))
    return done


@pytest.fixture
def source(scene, tmp_path):
    paint(make_toy().body.data.materials[0], plain(200, 150, 120), tmp_path / "skin.png")
    save(tmp_path / "toy.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    return tmp_path / "toy.blend"


def exported(source, out, **options):
    crowd = genetic_addon.crowd(source, out=out, **{"count": 2, **options})
    return contents(out), [str(one).replace(str(out), "") for one in crowd.warnings]


def skin(source, **tables):
    picture = load_species(Recipe(source=source, tables=tables)).template.materials["Skin"].picture
    return picture and picture.pixels[0, 0, :3].tolist()


def test_a_second_run_does_no_work_and_gives_the_same_files_and_warnings(source, tmp_path, work, monkeypatch):
    (tmp_path / "skin.png").unlink()
    first = exported(source, tmp_path / "a")
    assert any("missing" in one for one in first[1]) and len(set(work)) == 3
    work.clear()
    assert exported(source, tmp_path / "b") == first and not work
    monkeypatch.setenv(disk_cache.FOLDER_VARIABLE, "off")
    assert exported(source, tmp_path / "c") == first and work


@pytest.mark.slow
def test_a_damaged_cache_mends_itself(source, tmp_path, cache, work):
    first = exported(source, tmp_path / "a")
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert exported(source, tmp_path / "b") == first
    work.clear()
    assert exported(source, tmp_path / "c") == first and not work


def test_a_texture_that_is_repainted_lost_or_restored_is_noticed(source, tmp_path):
    assert skin(source) == [200, 150, 120]
    Image.new("RGB", (8, 8), (1, 2, 3)).save(tmp_path / "skin.png")
    assert skin(source) == [1, 2, 3]
    (tmp_path / "skin.png").rename(tmp_path / "aside.png")
    assert skin(source) != [1, 2, 3]
    (tmp_path / "aside.png").rename(tmp_path / "skin.png")
    assert skin(source) == [1, 2, 3]


def test_a_texture_beside_a_gltf_is_noticed(source, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(source))
    (folder := tmp_path / "gltf").mkdir()
    bpy.ops.export_scene.gltf(filepath=str(folder / "toy.gltf"), export_format="GLTF_SEPARATE")
    bpy.ops.wm.read_homefile(use_empty=True)
    assert skin(folder / "toy.gltf") == [200, 150, 120]
    Image.new("RGB", (8, 8), (1, 2, 3)).save(next(folder.glob("*.png")))
    assert skin(folder / "toy.gltf") == [1, 2, 3]


@pytest.mark.slow
def test_a_folder_of_unlike_parents_is_not_read_again_until_it_gains_one(scene, tmp_path, work):
    def add(name, make):
        make(name)
        save(folder / f"{name}.blend")
        bpy.ops.wm.read_homefile(use_empty=True)

    (folder := tmp_path / "parents").mkdir()
    add("Ann", partial(make_toy, wardrobe=False))
    add("Bob", make_stranger)
    first = exported(folder, tmp_path / "a")
    work.clear()
    assert exported(folder, tmp_path / "b") == first and not work
    add("Cy", make_stranger)
    assert sorted(load_species(Recipe(source=folder)).template.bodies) == ["Ann", "Bob", "Cy"]


def test_another_recipe_or_other_code_is_worked_out_again(source, work, monkeypatch):
    skin(source)
    work.clear()
    skin(source, mutation={"level": 0.3})
    assert work == ["_load"]
    monkeypatch.setattr(disk_cache, "_programs", lambda: "a later release")
    skin(source)
    assert work == ["_load", "_load", "completed"]


def test_a_reopened_species_is_ready_without_fitting_and_an_edit_is_noticed(source, work):
    ui.register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(source))
        bpy.ops.genetic.make_species()
        finish(cache_of(species_block()).compile_steps())
        save(kept := source.with_stem("species"))
        for edited in (False, True):
            work.clear()
            bpy.ops.wm.open_mainfile(filepath=str(kept))
            next(item for item in bpy.data.objects if item.type == "MESH").location.x += 0.01 * edited
            bpy.context.view_layer.update()
            finish(cache_of(species_block()).compile_steps())
            assert set(work) == ({"completed", "follow_surface"} if edited else set())
    finally:
        ui.unregister()


@pytest.mark.slow
def test_only_what_is_worn_is_fitted_and_that_changes_no_file(source, tmp_path, work, monkeypatch):
    monkeypatch.setenv(disk_cache.FOLDER_VARIABLE, "off")
    genomes = exported(source, tmp_path / "a", count=1)[0]
    worn = work.count("follow_surface")
    work.clear()
    monkeypatch.setattr(loaded_species.LoadedSpecies, "compiled", property(fitted_whole))
    assert exported(source, tmp_path / "b", count=1)[0] == genomes
    assert 0 < worn < work.count("follow_surface")


def fitted_whole(loaded, compiled=loaded_species.LoadedSpecies.compiled):
    compiled.fget(loaded).fit()
    return compiled.fget(loaded)


def test_the_cache_is_in_the_users_folder_unless_it_is_moved_or_off(scene, tmp_path, monkeypatch):
    monkeypatch.setenv(disk_cache.LIMIT_VARIABLE, "0")
    make_toy()
    assert species_of_scene().compiled.joints and not (tmp_path / "cache").exists()
    monkeypatch.setenv(disk_cache.LIMIT_VARIABLE, "2 GB")
    with pytest.raises(GeneticError, match="whole number of megabytes"):
        disk_cache.cache_folder()
    monkeypatch.delenv(disk_cache.LIMIT_VARIABLE)
    monkeypatch.delenv(disk_cache.FOLDER_VARIABLE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for system, folder in (("linux", tmp_path), ("darwin", Path.home() / "Library/Caches")):
        monkeypatch.setattr(disk_cache.sys, "platform", system)
        assert disk_cache.cache_folder().path == folder / "genetic-characters/species"


@pytest.mark.slow
@pytest.mark.thorough
def test_all_of_the_sample_can_be_cached(scene, tmp_path, work):
    first = exported(ROOT / "sample_blend/villagers.blend", tmp_path / "a", preview=True)
    work.clear()
    assert exported(ROOT / "sample_blend/villagers.blend", tmp_path / "b", preview=True) == first and not work
