"""Rigs as Blender holds them, and the anatomy of other people's."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.blender.read.sources import opened
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.model import describe
from genetic_addon.body.rig.game_rig import game_rig
from support.data import real
from support.rigify import generated_rig
from support.skeletons import nameless, turned

PERSON = "arm arm leg leg"
FOUR_LEGS = "leg leg leg leg"
# File: facing, hips, head, limbs from front to back, and the last one's end.
RIGS = {
    "characters/CesiumMan.glb": ("+X", "Node_2", "Node_20", PERSON, "Node_5"),
    "characters/RobotExpressive.glb": ("-Y", "Body", "Head", PERSON, "Foot.R"),
    "characters/quaternius_female_casual.fbx": ("-Y", "Body", "Head", PERSON, "Foot.R"),
    "makehuman/base.blend": ("-Y", "pelvis", "head", PERSON, "foot_r"),
    "creatures/khronos_fox/Fox.gltf": ("-Y", "b_Hip_01", "b_Head_05", FOUR_LEGS, "b_RightFoot02_022"),
    "creatures/m2m_bird.glb": ("-Y", "hips", "head", "wing wing leg leg", "Foot_R"),
    "creatures/m2m_dragon.glb": ("-Y", "hips", "head", "leg leg wing wing leg leg", "back_foot_r"),
    "creatures/m2m_shark.glb": ("-Y", "tail_4", "head", "fin fin fin fin", None),
    "creatures/quaternius_dolphin.fbx": ("-Y", "Spine4", "Head", "fin fin", None),
    "creatures/quaternius_eagle.fbx": ("+Y", "Bone", "Bone.003", "wing wing leg leg", "Bone.018"),
    "creatures/quaternius_horse.blend": ("-Y", "Body", "Head", FOUR_LEGS, "BackFoot.R"),
    "creatures/quaternius_trex.fbx": ("-Y", "Body", "Head", PERSON, "BackFoot.R"),
}


def weighted_skeleton(objects):
    armature = next(item for item in objects if item.type == "ARMATURE")
    weighted = {item.parent_bone for item in objects}
    for mesh in (item for item in objects if item.type == "MESH" and item.vertex_groups):
        used = {entry.group for vertex in mesh.data.vertices for entry in vertex.groups if entry.weight}
        weighted |= {mesh.vertex_groups[group].name for group in used}
    return read_skeleton(armature, weighted)


def assert_names_are_not_needed(skeleton):
    named = find_anatomy(game_rig(skeleton))
    bare = find_anatomy(game_rig(turned(nameless(skeleton), 2.2)))
    assert (bare.spine, bare.head, bare.limbs, bare.upright) == (named.spine, named.head, named.limbs, True)


@pytest.mark.parametrize("file", RIGS)
def test_other_peoples_rigs_are_understood(scene, file):
    with opened(real(file)) as source:
        skeleton = weighted_skeleton(list(source.objects))
    rig = game_rig(skeleton)
    found = describe(find_anatomy(rig), rig)
    kinds = " ".join(limb["kind"] for limb in found["limbs"])
    assert (found["facing"], found["spine"][0], found["head"], kinds, found["limbs"][-1]["end"]) == RIGS[file]
    assert found["upright"] != file.startswith("creatures")
    if found["upright"]:
        assert_names_are_not_needed(skeleton)


def test_a_generated_rigify_rig_becomes_one_chain_of_deforming_bones(scene):
    skeleton = read_skeleton(generated_rig())
    rig = game_rig(skeleton)
    assert rig.names[0] == "root" and all(name.startswith("DEF-") for name in rig.names[1:])
    assert len(rig.children[0]) == 1
    found = describe(find_anatomy(rig), rig)
    arm = found["limbs"][0]
    assert (found["spine"][-1], found["head"], arm["girdle"]) == (
        "DEF-spine.003",
        "DEF-spine.006",
        ["DEF-shoulder.L"],
    )
    assert (len(arm["joints"]), arm["bend"], arm["end"]) == (4, "DEF-forearm.L", "DEF-hand.L")
    assert_names_are_not_needed(skeleton)


@pytest.mark.parametrize("scale", [(0.01, 0.01, 0.01), (-2, 2, 2), (1, 2, 3)])
def test_the_rest_pose_is_read_in_the_world_whatever_the_mode_and_pose(scene, scale):
    bpy.ops.object.armature_add(location=(1, 2, 3), rotation=(0.3, 0.2, 1))
    armature = bpy.context.object
    armature.scale = scale
    armature.pose.bones[0].location = (5, 5, 5)
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones[0].tail = (1, 1, 1)
    skeleton = read_skeleton(armature)
    assert armature.mode == "EDIT"
    bpy.context.view_layer.update()
    assert np.allclose(skeleton.heads[0], (1, 2, 3))
    assert np.allclose(skeleton.tails[0], armature.matrix_world @ armature.data.edit_bones[0].tail, atol=1e-5)
    axes, along = skeleton.rotations[0], skeleton.tails[0] - skeleton.heads[0]
    assert np.allclose(axes.T @ axes, np.eye(3)) and np.linalg.det(axes) > 0
    assert np.allclose(axes[:, 1], along / np.linalg.norm(along), atol=1e-5)
