"""Takes, from the command line to the file as Autodesk's SDK plays it."""

import json

import bpy
import numpy as np
import pytest

import genetic_addon
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.cli import main
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe import recipe_from_data
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.motion.retargeting.retarget import retarget
from support.motion import played_in_sdk, run, standing, walk
from support.sdk import open_in_sdk
from support.toy import make_toy, save, species_of_scene


@pytest.fixture
def source(scene, tmp_path):
    """A character with three actions, one of them in the NLA, and an empty to reach for."""
    rig = make_toy(keys=False, wardrobe=False).rig
    scene.render.fps, skeleton = 30, read_skeleton(rig)
    for clip in (standing(1), run(), walk()):
        action = write_action(retarget(clip, skeleton, find_anatomy(skeleton)), rig, 30)
        action.use_fake_user = True
    rig.animation_data_create().nla_tracks.new().strips.new("Walk", 1, action)
    scene.collection.objects.link(bpy.data.objects.new("Latch", None))
    scene.objects["Latch"].location = (0.3, -0.35, 1.2)
    return save(tmp_path / "toy.blend")


def test_a_file_has_exactly_the_takes_asked_for_each_with_its_own_motion(source, tmp_path):
    out = tmp_path / "out"
    assert (
        main(["crowd", str(source), "--count", "1", "--out", str(out), "--action", "Walk", "--action", "Run"])
        == 0
    )
    (entry,) = json.loads((out / "crowd.json").read_text())["characters"]
    opened = open_in_sdk(out / entry["file"])
    assert [take["name"] for take in opened.gltf["animations"]] == ["Walk", "Run"]
    for take in entry["takes"]:
        times, poses = played_in_sdk(opened, take["name"], ["Hips"])
        assert take["loops"] and times[-1] == pytest.approx(take["seconds"], abs=1 / 24)
        assert poses[0, 0, 1, 3] - poses[-2, 0, 1, 3] == pytest.approx(take["speed"] * times[-2], rel=0.05)
    assert entry["takes"][1]["speed"] > 1.5 * entry["takes"][0]["speed"]


def test_a_recipe_blends_pins_and_takes_the_travel_out(source):
    tables = {
        "Jog": {"blend": ["Walk", "Run"], "x": 0.5, "travel": False},
        "Stand": {"pins": [{"bone": "Hand.L", "frames": [10, 20], "at": "Latch"}]},
    }
    loaded = species_of_scene()
    takes = load_takes(
        loaded, recipe_from_data({"source": str(source), "actions": ["Stand"], "takes": tables})
    )
    stand, jog = (solution.clip for solution in takes.adapted(loaded.template.skeleton, {}))
    assert (stand.name, jog.name) == ("Stand", "Jog")
    assert np.allclose(stand.positions[15, stand.skeleton.index["Hand.L"]], (0.3, -0.35, 1.2), atol=0.005)
    assert np.allclose(jog.positions[0], jog.positions[-1]) and jog.treadmill[1] < -1


def test_a_pin_out_of_reach_is_one_warning_for_the_whole_crowd(source, tmp_path):
    pins = [{"bone": "Hand.L", "frames": [10, 12], "at": [0, -5, 1]}]
    recipe = {"actions": ["Stand"], "takes": {"Stand": {"pins": pins}}}
    crowd = genetic_addon.crowd(source, count=2, out=tmp_path / "out", recipe=recipe)
    (warning,) = (str(note) for note in crowd.warnings if "misses its pin" in note.reason)
    assert "and 1 more" in warning and len(crowd.files) == 2


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"actions": ["Dance"]}, "no action 'Dance'.*Choose from: Run, Stand, Walk"),
        ({"clips": ["nowhere.bvh"]}, "nowhere.bvh does not exist"),
        ({"clips": ["notes.txt"]}, "not a clip file"),
        ({"actions": ["Walk"], "takes": {"Wlak": {"loop": True}}}, "Did you mean 'Walk'"),
        ({"takes": {"Jog": {"blend": ["Walk"]}}}, "two clips to mix"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(source, tmp_path, recipe, message):
    with pytest.raises(GeneticError, match=message):
        genetic_addon.crowd(source, count=1, out=tmp_path / "out", recipe=recipe)
    assert not list((tmp_path / "out").glob("*"))


def test_a_take_is_trimmed_or_retimed_and_the_api_takes_actions_by_name(source, tmp_path):
    takes = {"Walk": {"period": 1.5}, "Stand": {"frames": [5, 20]}}
    recipe = {"takes": takes, "species": {"without": ["gait_pace"]}}
    crowd = genetic_addon.crowd(
        source, count=1, out=tmp_path / "out", actions=["Walk", "Stand"], recipe=recipe
    )
    (entry,) = json.loads(crowd.manifest.read_text())["characters"]
    assert [take["seconds"] for take in entry["takes"]] == [1.5, 0.5]


@pytest.mark.slow
def test_the_sample_villagers_walk_each_at_a_pace_of_their_own(scene, tmp_path):
    crowd = genetic_addon.crowd(count=4, out=tmp_path, actions="Walk", shape_keys=False)
    takes = [entry["takes"][0] for entry in json.loads(crowd.manifest.read_text())["characters"]]
    assert not crowd.warnings and all(take["loops"] and take["speed"] > 0.4 for take in takes)
    assert len({take["seconds"] for take in takes}) > 1
