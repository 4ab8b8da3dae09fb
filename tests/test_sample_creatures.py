"""The committed creatures keep the conventions that crossing them relies on."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
import zstandard

from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.model import describe

SAMPLE = Path(__file__).parents[1] / "sample_blend" / "creatures.blend"
LIMBS = {
    "Horse": ["leg", "leg"],
    "Pterodactyl": ["wing", "leg"],
    "Human": ["arm", "leg"],
    "Dolphin": ["fin"],
}
HOOVES = ("FrontHoof.L", "FrontHoof.R", "HindHoof.L", "HindHoof.R")
FEET = {"Horse_Gallop": HOOVES, "Horse_Walk": HOOVES, "Human_Walk": ("Toes.L", "Toes.R")}


@pytest.fixture(scope="module")
def objects():
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLE), load_ui=False)
    for item in bpy.data.objects:
        item.hide_viewport = item.type == "MESH"  # Frames change faster with no skin to deform.
    return bpy.data.objects


def play(rig, action, frames):
    """The bones' matrices (frames, bones, 4, 4), in the order of `rig.pose.bones`."""
    before, rig.animation_data.action = rig.animation_data.action, bpy.data.actions[action]
    matrices = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        matrices.append([np.array(bone.matrix) for bone in rig.pose.bones])
    rig.animation_data.action = before
    return np.array(matrices)


def test_the_file_is_small_and_names_no_folder():
    packed = SAMPLE.read_bytes()
    assert len(packed) < 1.5e6
    assert not re.search(rb"/(tmp|home|root|work|opt|Users)\b", zstandard.decompress(packed))


@pytest.mark.parametrize(
    ("action", "joints", "frames"),
    [("Horse_Gallop", 48, 151), ("Pterodactyl_Flap", 36, 121), ("Human_Walk", 31, 111)],
)
def test_joints_and_frames_are_those_of_the_paper(objects, action, joints, frames):
    rig = objects[action.partition("_")[0]]
    assert len(rig.data.bones) == joints
    assert rig.animation_data.action.name == action
    assert tuple(rig.animation_data.action.frame_range) == (1, frames)


@pytest.mark.parametrize("name", LIMBS)
def test_the_anatomy_is_understood(objects, name):
    skeleton = read_skeleton(objects[name])
    found = describe(find_anatomy(skeleton), skeleton)
    assert list(skeleton.parents).count(-1) == 1
    assert (found["facing"], found["head"], found["upright"]) == ("-Y", "Head", name == "Human")
    assert (found["spine"][0], found["spine"][-1]) == ("Hips", "Chest")
    for part in ("neck", "tail"):
        assert found[part] == [bone for bone in skeleton.names if bone.startswith(part.title())]
    pairs = [(kind, side) for kind in LIMBS[name] for side in ("left", "right")]
    assert [(limb["kind"], limb["side"]) for limb in found["limbs"]] == pairs


@pytest.mark.parametrize("name", LIMBS)
def test_the_body_is_closed_and_unwrapped_and_every_bone_has_a_share_of_it(objects, name):
    (body,) = objects[name].children
    assert 1500 <= len(body.data.vertices) <= 4000
    assert len(body.data.uv_layers) == 1
    assert len(body.data.loops) == 2 * len(body.data.edges)
    weights = [{member.group: member.weight for member in vertex.groups} for vertex in body.data.vertices]
    assert max(map(len, weights)) <= 4
    assert max(abs(sum(vertex.values()) - 1) for vertex in weights) < 1e-5
    used = {body.vertex_groups[group].name for group in set().union(*weights)}
    assert used == set(objects[name].data.bones.keys()) - {"Root"}


@pytest.mark.parametrize("name", [*FEET, "Pterodactyl_Flap", "Dolphin_Swim"])
def test_a_cycle_ends_as_it_began_but_further_on(objects, name):
    action = bpy.data.actions[name]
    first, last = play(objects[name.partition("_")[0]], name, map(int, action.frame_range))
    assert action.use_fake_user
    assert last[0, 1, 3] < -2
    last[:, 1, 3] -= last[0, 1, 3]
    assert np.abs(last - first).max() < 1e-4


@pytest.mark.parametrize("name", FEET)
def test_a_foot_on_the_ground_neither_slides_nor_sinks(objects, name):
    rig = objects[name.partition("_")[0]]
    matrices = play(rig, name, range(1, 77))
    for foot in FEET[name]:
        bone = rig.data.bones[foot]
        tip = matrices[:, rig.pose.bones.find(foot), :3] @ (0, bone.length, 0, 1)
        height = tip[:, 2] - bone.tail_local.z
        down = (height[1:] < 2e-4) & (height[:-1] < 2e-4)
        assert down.mean() > 0.15, foot
        assert height.min() > -0.002, foot
        assert np.linalg.norm(np.diff(tip, axis=0)[down], axis=1).sum() < 0.001, foot
