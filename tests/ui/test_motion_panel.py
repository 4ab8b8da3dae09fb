"""The Motion panel's operators and fields, as a script would work them."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Vector

from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.animation.curves import action_curves
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.blender.storage import take_store
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.formats.recipe import recipe_from_data
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.motion.retargeting.retarget import retarget
from genetic_addon.scene.animation.playing import pipeline_of
from genetic_addon.scene.characters import set_age
from genetic_addon.scene.state import cache_of
from genetic_addon.ui.common.state import transient
from support.bvh import bone_axes_along, bvh_text
from support.data import real
from support.motion import run, standing, walk
from support.spawned import choose, spawned_characters, species_block, state
from support.toy import make_toy


@pytest.fixture
def motion(addon, scene):
    """The panel's settings, with Stand, Run and Walk as takes, and two characters selected."""
    rig = make_toy(keys=False, wardrobe=False).rig
    scene.render.fps, skeleton = 30, read_skeleton(rig)
    addon.make_species()
    for clip in (standing(1), run(), walk()):
        write_action(retarget(clip, skeleton, find_anatomy(skeleton)), rig, 30)
        addon.add_action(action=clip.name)
    addon.spawn_crowd(count=2)
    choose(*(one.rig for one in spawned_characters()))
    return scene.genetic.motion


def track(rig, bone, frames):
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append(np.array(rig.pose.bones[bone].head))
    return np.array(places)


def longest_stay(rig):
    """In frames, in the fourth lap: how long the left ankle keeps within 3 mm of one place."""
    places = track(rig, "Foot.L", range(90, 135))
    return (np.linalg.norm(places[:, None] - places, axis=2) < 0.003).sum(axis=1).max()


def test_characters_walk_on_out_of_step_and_are_refitted_until_the_keys_are_the_artists(addon, motion):
    addon.play_take()
    first, second = spawned_characters()
    assert longest_stay(first.rig) > 12 and longest_stay(second.rig) > 12
    assert len({one.rig.animation_data.action.frame_start for one in (first, second)}) == 2
    assert np.abs(track(second.rig, "Hips", [1])[0, :2]).max() < 0.1

    count, far = len(bpy.data.actions), track(first.rig, "Hips", [100])[0, 1]
    set_age(first, 4)
    addon.refresh()
    assert longest_stay(first.rig) > 12 and 0.8 * far < track(first.rig, "Hips", [100])[0, 1] < 0
    assert len(bpy.data.actions) == count

    theirs = first.rig.animation_data.action
    action_curves(theirs)[0].keyframe_points[0].co.y += 0.1
    set_age(first, 30)
    assert first.rig.animation_data.action == theirs
    addon.stop_take()
    assert theirs.use_fake_user and len(bpy.data.actions) == count - 1


def test_timing_contacts_and_blends_are_edited_and_the_chosen_takes_exported(addon, motion, tmp_path):
    assert motion.loop and motion.period == pytest.approx(1) and not motion.in_place
    motion.in_place, motion.period = True, 1.2
    motion.contacts[0].last = 8
    assert motion.contacts[0].last == 8 and addon.find_contacts() and motion.contacts[0].last > 15
    addon.blend_takes(first="Walk", second="Run", x=0.25)
    addon.blend_part(part="arms")
    motion.parts[0].x, motion.takes[3].title = 1.0, "Jog"
    assert 0.6 < motion.period < 1.2 and take_store.load(species_block())[3].parts == {"arms": 1.0}
    motion.takes[0].export = motion.takes[1].export = False
    addon.export_crowd(directory=str(tmp_path))
    for entry in json.loads((tmp_path / "crowd.json").read_text())["characters"]:
        assert [(take["name"], take["in_place"]) for take in entry["takes"]] == [
            ("Walk", True),
            ("Jog", True),
        ]
    motion.take_index = 2
    with pytest.raises(RuntimeError, match="'Jog' is a blend of 'Walk'"):
        addon.remove_take()


def test_takes_set_up_in_the_panel_and_in_a_recipe_are_the_same_clips(addon, motion, scene):
    """The timeline counts frames from 1, and a recipe from 0."""
    motion.in_place, motion.period, motion.bones["Head"].source = True, 1.2, ""
    motion.contacts[0].last = 9
    contacts = [
        {"foot": row.name.split()[0], "part": row.name.split()[1], "frames": [row.first - 1, row.last - 1]}
        for row in motion.contacts
    ]
    addon.blend_takes(first="Walk", second="Run", x=0.25)
    addon.blend_part(part="arms")
    motion.parts[0].x, motion.takes[3].title, motion.takes[1].export = 1.0, "Jog", False
    motion.take_index, motion.first, motion.last = 0, 4, 25
    choose()
    addon.add_pin(bone="Hand.L")
    pin = motion.pins[0]
    pin.last, pin.first, scene.objects[pin.target].location = 15, 8, (0.3, -0.35, 1.2)
    tables = {
        "Stand": {"frames": [3, 24], "pins": [{"bone": "Hand.L", "frames": [7, 14], "at": pin.target}]},
        "Walk": {"travel": False, "period": 1.2, "map": {"Head": ""}, "contacts": contacts},
        "Jog": {"blend": ["Walk", "Run"], "x": 0.25, "parts": {"arms": 1.0}},
    }
    loaded, pipeline = cache_of(species_block()).loaded(), pipeline_of(species_block())
    written = load_takes(loaded, recipe_from_data({"actions": ["Stand", "Walk"], "takes": tables}))
    assert [take.clip.name for take in written.prepared] == ["Stand", "Walk", "Jog"]
    for stored in (
        pipeline.exported(pipeline.takes),
        load_takes(loaded, recipe_from_data({"panel_takes": True})),
    ):
        assert stored.rate == written.rate
        solutions = (takes.adapted(loaded.template.skeleton, {}) for takes in (stored, written))
        for ours, theirs in ((a.clip, b.clip) for a, b in zip(*solutions, strict=True)):
            assert (ours.name, ours.loops, ours.contacts) == (theirs.name, theirs.loops, theirs.contacts)
            for field in ("rotations", "translations", "treadmill"):
                np.testing.assert_allclose(getattr(ours, field), getattr(theirs, field), atol=1e-6)


def test_an_edit_repeats_only_the_steps_after_it(motion):
    key = take_store.load(species_block())[2].key
    retargeted, clip = pipeline_of(species_block()).unadjusted(key), pipeline_of(species_block()).clip(key)
    assert pipeline_of(species_block()).clip(key) is clip
    motion.period = 1.2
    assert pipeline_of(species_block()).unadjusted(key) is retargeted
    assert pipeline_of(species_block()).clip(key) is not clip


def test_a_pin_holds_the_hand_at_its_empty_and_one_out_of_reach_is_reported(addon, motion, scene):
    motion.take_index, rig = 0, spawned_characters()[0].rig
    choose(rig)
    addon.play_take()
    scene.frame_set(10)
    addon.add_pin(bone="Hand.L")
    empty = scene.objects[motion.pins[0].target]
    empty.location = rig.matrix_world @ (rig.pose.bones["Hand.L"].head + Vector((0, -0.2, 0.2)))
    addon.solve_take()
    wanted = rig.matrix_world.inverted() @ empty.location
    assert np.allclose(track(rig, "Hand.L", [motion.pins[0].first, motion.pins[0].last]), wanted, atol=0.005)
    assert take_store.load(species_block())[0].found["unmet"] == []
    empty.location.z += 5
    addon.solve_take()
    assert "'Hand.L' misses its pin" in take_store.load(species_block())[0].found["unmet"][0]
    motion.pins[0].bone = "Hnad.L"
    assert "Did you mean 'Hand.L'" in transient.problem[1] and motion.pins[0].bone == "Hand.L"


def test_a_capture_is_mapped_corrected_and_outlives_its_file(addon, motion, tmp_path):
    path = tmp_path / "stroll.bvh"
    path.write_bytes(real("mocap/cmu_02_01_walk.bvh").read_bytes())
    addon.add_clip_file(filepath=str(path))
    assert motion.bones["Foot.L"].source == "LeftFoot" and not motion.loop
    motion.loop, motion.bones["Head"].source = True, "Neck"
    assert motion.bones["Head"].source == "Neck" and motion.period == pytest.approx(1.1, abs=0.1)
    addon.play_take()
    path.unlink()
    set_age(spawned_characters()[0], 9)
    assert spawned_characters()[0].rig.animation_data.action
    with pytest.raises(RuntimeError, match=r"stroll\.bvh"):
        addon.solve_take()


def test_a_capture_whose_bones_all_lie_along_one_axis_moves_the_legs(motion, addon, tmp_path):
    (tmp_path / "stride.bvh").write_text(bvh_text(bone_axes=bone_axes_along("X"), positions="zeros"))
    addon.add_clip_file(filepath=str(tmp_path / "stride.bvh"))
    addon.play_take()
    left, right = (track(spawned_characters()[0].rig, f"Foot.{side}", range(1, 31, 2)) for side in "LR")
    assert np.ptp((left - right)[:, 1]) > 0.7


def test_the_sample_brings_its_takes_and_parents_who_walk_differently(addon):
    addon.load_sample()
    assert [take.action.name for take in take_store.load(species_block())] == ["Idle", "Walk", "Run"]
    assert len({person.genes["gait_stride"] for person in state().population}) == 6
