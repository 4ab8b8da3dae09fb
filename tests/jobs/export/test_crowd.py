"""The main job: what it writes, and what it leaves when it cannot finish."""

import hashlib
import itertools
import json
import math

import bpy
import numpy as np
import pytest
from PIL import Image

import genetic_addon
from genetic_addon import GeneticError
from genetic_addon.formats.files import FileNames
from genetic_addon.jobs.blas import set_threads
from genetic_addon.math3d.colour import LUMINANCE
from support.folders import contents
from support.sdk import open_in_sdk
from support.toy import make_toy, save


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy()
    return save(tmp_path_factory.mktemp("toy") / "toy.blend")


def test_a_crowd_is_listed_with_its_pedigree_and_every_file_opens(source, tmp_path):
    crowd = genetic_addon.crowd(source, count=8, seed=3, generations=2, out=tmp_path)
    data = json.loads(crowd.manifest.read_text("utf-8"))
    people = {person["id"]: person for person in data["founders"] + data["characters"]}
    assert (data["format"], data["seed"], len(data["characters"])) == (1, 3, 8)
    assert set(contents(tmp_path)) == {"crowd.json", *data["checksums"]}
    for person, path in zip(data["characters"], crowd.files, strict=True):
        assert [people[parent]["sex"] for parent in person["parents"]] == ["female", "male"]
        assert path == tmp_path / person["file"]
        assert hashlib.sha256(path.read_bytes()).hexdigest() == data["checksums"][person["file"]]
        opened = open_in_sdk(path)
        assert f"Outfit_{person['genes']['outfit']}" in opened.meshes
        colour = opened.material("Skin")["pbrMetallicRoughness"]["baseColorFactor"][:3]
        skin, faded = np.array(person["genes"]["skin_colour"]), np.interp(person["age"], (45, 85), (0, 0.25))
        sallow = skin @ LUMINANCE * np.array([1.1, 0.99, 0.82])
        assert colour == pytest.approx((skin + faded * (sallow - skin)).tolist(), abs=1e-4)


def test_sharing_clips_without_any_is_pointed_out(source, tmp_path):
    crowd = genetic_addon.crowd(source, count=1, out=tmp_path, shared_clips=True)
    assert any("no take to share" in note.reason for note in crowd.warnings)


def test_the_preview_is_a_picture(source, tmp_path):
    crowd = genetic_addon.crowd(source, count=1, out=tmp_path, preview=True)
    picture = Image.open(crowd.preview)
    assert len(picture.getcolors(1 << 24)) > 500 and not picture.text  # A date would change its bytes.


def test_one_seed_gives_the_same_bytes_and_a_larger_count_only_adds(source, tmp_path):
    for name, count, seed in (("a", 4, 1), ("b", 4, 1), ("more", 7, 1), ("other", 4, 2)):
        genetic_addon.crowd(source, count=count, seed=seed, out=tmp_path / name)
    first = contents(tmp_path / "a")
    assert first == contents(tmp_path / "b")
    del first["crowd.json"]
    assert first.items() < contents(tmp_path / "more").items()
    assert not set(first.values()) & set(contents(tmp_path / "other").values())


def test_an_export_sums_on_one_thread_however_many_cores_there_are(source, tmp_path):
    usual, seen = set_threads(2), set()
    genetic_addon.crowd(source, count=1, out=tmp_path, progress=lambda _: seen.add(set_threads(1)))
    assert (seen, set_threads(usual)) == ({1}, 2)


def test_genomes_bred_earlier_export_as_they_are(source, tmp_path):
    genetic_addon.breed(source, count=3, seed=5, out=tmp_path / "three.json")
    later = genetic_addon.crowd(source, genomes=tmp_path / "three.json", out=tmp_path / "later")
    direct = genetic_addon.crowd(source, count=3, seed=5, out=tmp_path / "direct")
    assert [path.read_bytes() for path in later.files] == [path.read_bytes() for path in direct.files]


def test_another_crowd_or_a_changed_file_is_never_overwritten_silently(source, tmp_path):
    first = genetic_addon.crowd(source, count=3, seed=1, out=tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    first.files[0].write_bytes(b"touched up by hand")
    before = contents(tmp_path)
    for seed in (1, 2):
        with pytest.raises(GeneticError, match="--overwrite"):
            genetic_addon.crowd(source, count=3, seed=seed, out=tmp_path)
        assert contents(tmp_path) == before
    second = genetic_addon.crowd(source, count=2, seed=2, out=tmp_path, overwrite=True)
    assert set(contents(tmp_path)) == {
        "crowd.json",
        "notes.txt",
        first.files[0].name,
        *(p.name for p in second.files),
    }


def test_any_names_give_safe_distinct_files_and_stay_true_in_the_manifest(source, tmp_path):
    given = ["../../up", "CON", "Zoë", "zoe", "李明", "x" * 200]
    recipe = {"names": {"female": given, "male": given, "family": ["a/b"]}}
    crowd = genetic_addon.crowd(source, count=20, out=tmp_path / "crowd", recipe=recipe)
    names = [path.name for path in crowd.files]
    assert all(path.parent == tmp_path / "crowd" and path.exists() for path in crowd.files)
    assert len({name.lower() for name in names}) == 20 and all(n.isascii() and len(n) < 60 for n in names)
    assert "李明 a/b" in crowd.manifest.read_text("utf-8")
    stems = FileNames()
    assert [stems.take(name) for name in ("CON", "Ann", "ann", "Ann_2", "李")] == [
        "CON_",
        "Ann",
        "ann_2",
        "Ann_2_2",
        "unnamed",
    ]


def test_the_recipe_in_the_manifest_writes_the_same_folder_from_anywhere(source, tmp_path, monkeypatch):
    monkeypatch.chdir(source.parent)
    recipe = {"mutation": {"level": 0.2}, "rules": ["nose_length = 0.25"]}
    first = genetic_addon.crowd(
        source.name, count=3, seed=9, engine="Unreal", recipe=recipe, out=tmp_path / "a"
    )
    monkeypatch.chdir(tmp_path)
    genetic_addon.crowd(recipe=first.manifest, out="b")
    assert contents(tmp_path / "b") == contents(tmp_path / "a")
    first.manifest.write_text(first.manifest.read_text("utf-8"), "utf-16")
    genetic_addon.crowd(recipe=first.manifest, out="c")
    assert contents(tmp_path / "c") == contents(tmp_path / "b")


def test_the_scene_holds_everyone_at_their_placement_clear_of_each_other(source, tmp_path):
    crowd = genetic_addon.crowd(source, count=4, scene=True, out=tmp_path)
    people = json.loads(crowd.manifest.read_text("utf-8"))["characters"]
    worlds, reach = open_in_sdk(crowd.scene).worlds(), []
    for person, path in zip(people, crowd.files, strict=True):
        assert worlds[path.stem][:3, 3] == pytest.approx(person["placement"]["position"], abs=1e-4)
        reach.append(np.hypot(*open_in_sdk(path).vertices()["Body"][:, :2].T).max())
    places = [person["placement"]["position"] for person in people]
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 2 * max(reach)


def test_a_path_from_the_blend_needs_a_saved_file(scene, source, tmp_path):
    with pytest.raises(GeneticError, match="not saved"):
        genetic_addon.crowd(source, count=1, out="//out")
    make_toy("Mine")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mine.blend"))
    crowd = genetic_addon.crowd(count=1, out="//out")
    assert crowd.manifest == tmp_path / "out/crowd.json"
    assert json.loads(crowd.manifest.read_text("utf-8"))["species"] == "Mine"
