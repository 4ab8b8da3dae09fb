"""Clip files with no skin: joints that are plain nodes, and armatures whose rest pose means nothing."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

from genetic_addon.blender.scratch import quiet
from genetic_addon.diagnostics import GeneticError
from genetic_addon.jobs.takes.clip_files import read_clip_file
from genetic_addon.math3d.rotations import about_z, to_vectors
from genetic_addon.math3d.vectors import norms
from genetic_addon.motion.clip import from_world
from genetic_addon.motion.retargeting.retarget import retarget
from support.bvh import bone_axes_along, bvh_text
from support.motion import RIG, run, walk
from support.toy import make_toy


def animate_empties(scene, clip, bone_axes):
    """An empty for each joint, in centimetres under a scaled parent, as exporters leave them."""
    scene.render.fps, scene.frame_start, scene.frame_end = 30, 1, len(clip)
    worlds = np.tile(np.eye(4), (len(clip), len(RIG), 1, 1))
    worlds[..., :3, :3], worlds[..., :3, 3] = 0.01 * clip.world_rotations @ bone_axes, clip.positions
    items = [bpy.data.objects.get(name) or bpy.data.objects.new(name, None) for name in RIG.names]
    for joint, (item, parent) in enumerate(zip(items, RIG.parents, strict=True)):
        if not item.users_scene:
            scene.collection.objects.link(item)
        item.parent, item.rotation_mode = items[parent] if joint else None, "QUATERNION"
        local = np.linalg.inv(worlds[:, parent]) @ worlds[:, joint] if joint else worlds[:1, 0]
        for frame, matrix in enumerate(local, 1):
            item.matrix_basis = Matrix(matrix)
            for path in ("location", "rotation_quaternion") if joint else ():
                item.keyframe_insert(path, frame=frame)
    return items


def save(path, **options):
    with quiet():
        if path.suffix == ".fbx":
            options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, **options}
            bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_simplify_factor=0, **options)
        elif path.suffix == ".blend":
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
        else:
            kind = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
            options = {"export_animation_mode": "ACTIVE_ACTIONS", **options}
            bpy.ops.export_scene.gltf(filepath=str(path), export_format=kind, **options)
    return path


def error(clip, source):
    """The furthest that a joint is from where it should be, in metres."""
    played = retarget(clip, RIG, source.anatomy)
    assert played.duration == pytest.approx(source.duration)
    return np.abs(played.positions[:, 1:] - source.positions[:, 1:]).max()


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".blend"])
def test_animated_nodes_are_read_as_a_clip_and_leave_no_trace(scene, tmp_path, suffix):
    animate_empties(scene, walk(), bone_axes_along("any"))
    (tmp_path / "my clips 100%").mkdir()
    path = save(tmp_path / "my clips 100%" / f"stroll{suffix}")
    before = bpy.data.objects.keys(), bpy.data.actions.keys(), bpy.data.scenes.keys()
    clips, present = read_clip_file(path, [], {})
    assert list(clips) == ["stroll"] and len(present) == 1
    assert error(clips["stroll"], walk()) < 0.03
    assert set(RIG.names[1:]) <= set(clips["stroll"].skeleton.names)
    assert (bpy.data.objects.keys(), bpy.data.actions.keys(), bpy.data.scenes.keys()) == before


def test_each_animation_of_the_nodes_is_a_clip(scene, tmp_path):
    for source in (walk(), run()):
        for item in animate_empties(scene, source, bone_axes_along("Y"))[1:]:
            track = item.animation_data.nla_tracks.new()
            track.name = source.name
            track.strips.new(source.name, 1, item.animation_data.action)
            item.animation_data.action = None
    path = save(tmp_path / "library.glb", export_animation_mode="NLA_TRACKS")
    bpy.ops.wm.read_homefile(use_empty=True)
    clips, present = read_clip_file(path, ["Run"], {})
    assert (list(clips), sorted(present)) == (["Run"], ["Run", "Walk"])
    assert error(clips["Run"], run()) < 0.03


def test_a_take_whose_name_blender_cuts_short_still_moves_every_joint(scene, tmp_path):
    animate_empties(scene, walk(), bone_axes_along("Y"))
    scene.name = "A take with a name so long that no action has room for it"
    path = save(tmp_path / "a.fbx")
    bpy.ops.wm.read_homefile(use_empty=True)
    assert error(read_clip_file(path, [], {})[0]["a"], walk()) < 0.03


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_an_armature_made_from_a_capture_needs_no_rest_pose(scene, tmp_path, suffix):
    source = walk(0.5, rate=120)
    (tmp_path / "a.bvh").write_text(bvh_text(source=source, bone_axes=bone_axes_along("X"), hip_joints=False))
    scene.render.fps, scene.frame_end = 120, len(source)
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "a.bvh"), global_scale=0.01)
    path = save(tmp_path / f"a{suffix}")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    clip = read_clip_file(path, [], {})[0]["a"]
    played = retarget(clip, RIG, source.anatomy)
    assert np.abs(played.positions[[0, -1], 1:] - source.positions[[0, -1], 1:]).max() < 0.08


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_moving_prop_is_no_clip(scene, tmp_path, suffix):
    bpy.ops.mesh.primitive_cube_add()
    for frame in (1, 10):
        bpy.context.object.location.x = scene.frame_end = frame
        bpy.context.object.keyframe_insert("location", frame=frame)
    with pytest.raises(GeneticError, match="has no action that moves a rig"):
        read_clip_file(save(tmp_path / f"box{suffix}"), [], {})


def test_a_joint_that_no_animation_keys_stays_as_its_node_is_and_not_as_it_was_bound(scene, tmp_path):
    rig = make_toy(keys=False, wardrobe=False).rig
    thigh = rig.pose.bones["UpperLeg.L"]
    for frame in (1, 10):
        thigh.rotation_quaternion = (1, frame / 20, 0, 0)
        thigh.keyframe_insert("rotation_quaternion", frame=frame)
    path = save(tmp_path / "a.gltf", export_force_sampling=False)
    document = json.loads(path.read_text())
    shin = next(node for node in document["nodes"] if node["name"] == "LowerLeg.R")
    x, y, z, w = shin.get("rotation", (0, 0, 0, 1))
    w, x, y, z = Quaternion((w, x, y, z)) @ Quaternion((1, 0, 0), 0.8)
    shin["rotation"] = x, y, z, w
    path.write_text(json.dumps(document))
    bpy.ops.wm.read_homefile(use_empty=True)
    clip = read_clip_file(path, [], {})[0]["a"]
    assert norms(to_vectors(clip.rotations[:, clip.skeleton.index["LowerLeg.R"]])) == pytest.approx(
        0.8, abs=1e-3
    )


def test_a_sidestep_keeps_its_direction_and_its_turned_head(scene, tmp_path):
    turn, forward = about_z(1.2), walk()
    turns, places = turn @ forward.world_rotations, forward.positions @ turn.T
    turns[:, [0, *RIG.subtree(RIG.index["Head"])]] = np.eye(3)
    source = from_world("Sidestep", RIG, forward.anatomy, 30, turns, places)
    animate_empties(scene, source, np.eye(3))
    clip = read_clip_file(save(tmp_path / "a.fbx"), [], {})[0]["a"]
    assert np.allclose(clip.velocity, source.velocity, atol=0.01)
    assert np.allclose(
        retarget(clip, RIG, source.anatomy).world_rotations[:, RIG.index["Head"]], np.eye(3), atol=0.05
    )
