"""Clips read from actions, and written back as actions."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from genetic_addon.blender.animation.actions import play_action, write_action
from genetic_addon.blender.animation.curves import action_curves
from genetic_addon.blender.read.clips import clip_names, read_clip
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.blender.read.sources import opened
from genetic_addon.diagnostics import GeneticError
from support.data import real
from support.motion import RIG, run, walk


def make_rig(scene, parents=()):
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    scene.render.fps = 30
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for joint, name in enumerate(RIG.names):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = RIG.heads[joint], RIG.tails[joint], joint
        bone.parent = (
            rig.data.edit_bones[dict(parents).get(name, RIG.names[RIG.parents[joint]])] if joint else None
        )
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def keyed(rig, clip):
    skeleton = read_skeleton(rig, world=np.eye(4))
    axes = skeleton.rotations[[skeleton.index[name] for name in RIG.names]]
    return write_action(replace(clip, skeleton=replace(RIG, rotations=axes)), rig, 30)


def heads(clip):
    return clip.positions[:, [clip.skeleton.index[name] for name in RIG.names]]


def shown(scene, rig, frame):
    scene.frame_set(int(frame), subframe=frame % 1)
    return np.array([rig.matrix_world @ rig.pose.bones[name].head for name in RIG.names])


@pytest.mark.parametrize("parents", [{}, {"LeftFoot": "Root", "RightFoot": "Root"}])
def test_a_written_action_plays_the_clip_in_each_bones_own_rotation_mode(scene, parents):
    rig, clip = make_rig(scene, parents), walk()
    modes = [("QUATERNION", "XYZ", "ZXY", "AXIS_ANGLE")[place % 4] for place in range(len(RIG))]
    for bone, mode in zip(rig.pose.bones, modes, strict=True):
        bone.rotation_mode = mode
    play_action(rig, keyed(rig, clip))
    assert np.allclose(shown(scene, rig, 12), clip.positions[11], atol=1e-4)
    assert np.allclose(shown(scene, rig, 12.5), clip.positions[11:13].mean(axis=0), atol=0.005)
    read = read_clip(rig, "Walk", scene)
    assert np.allclose(heads(read), clip.positions, atol=1e-4) and read.rate == 30
    assert read.skeleton.names[read.skeleton.parents[read.skeleton.index["LeftFoot"]]] == "LeftLeg"
    assert [bone.rotation_mode for bone in rig.pose.bones] == modes


@pytest.mark.parametrize("scale", [(0.01, 0.01, 0.01), (-2, 2, 2)])
def test_a_clip_goes_back_onto_a_scaled_or_mirrored_rig(scene, scale):
    rig = make_rig(scene)
    keyed(rig, walk())
    rig.scale, rig.rotation_euler = scale, (0, 0, 1)
    clip = read_clip(rig, "Walk", scene)
    play_action(rig, write_action(clip, rig, 30))
    assert np.allclose(shown(scene, rig, 9), heads(clip)[8], atol=1e-4 * scale[1])


def test_reading_changes_nothing_and_depends_on_no_state(scene):
    rig = make_rig(scene)
    keyed(rig, walk())
    play_action(rig, keyed(rig, run()))
    scene.frame_set(7)
    rig.data.pose_position, rig.hide_viewport = "REST", True
    before = len(bpy.data.objects), len(bpy.data.armatures), len(bpy.data.scenes)
    assert np.allclose(heads(read_clip(rig, "Walk", scene)), walk().positions, atol=1e-4)
    assert (rig.animation_data.action.name, scene.frame_current, rig.data.pose_position) == ("Run", 7, "REST")
    assert (len(bpy.data.objects), len(bpy.data.armatures), len(bpy.data.scenes)) == before


def test_what_ik_shows_is_what_is_read(scene):
    rig = make_rig(scene)
    handle = bpy.data.objects.new("Handle", None)
    scene.collection.objects.link(handle)
    for frame, height in ((1, 1.1), (31, 1.5)):
        handle.location = (0.3, -0.3 - frame / 31, height)
        handle.keyframe_insert("location", frame=frame)
    constraint = rig.pose.bones["LeftForeArm"].constraints.new("IK")
    constraint.target, constraint.chain_count = handle, 2
    play_action(rig, keyed(rig, walk()))
    read = heads(read_clip(rig, "Walk", scene))
    assert np.allclose(read[20], shown(scene, rig, 21), atol=1e-4)
    assert not np.allclose(read[20], walk().positions[20], atol=0.1)


def test_actions_in_the_nla_are_read_alone_by_track_or_all_together(scene):
    rig = make_rig(scene)
    tracks = rig.animation_data_create().nla_tracks
    for clip, start in ((walk(), 1), (run(), 41)):
        track = tracks.new()
        track.name = f"{clip.name} track"
        strip = track.strips.new(clip.name, start, keyed(rig, clip))
        strip.extrapolation = "NOTHING"
    strip.scale = 2
    assert np.allclose(heads(read_clip(rig, "Walk", scene)), walk().positions, atol=1e-4)
    assert np.allclose(heads(read_clip(rig, "Run track", scene))[::2], run().positions, atol=1e-4)
    assert np.allclose(
        heads(read_clip(rig, "NLA", scene))[[10, 50]], [walk().positions[10], run().positions[5]], atol=1e-4
    )


def test_keys_of_opposite_sign_and_travel_on_the_object_are_read_as_played(scene):
    rig = make_rig(scene)
    head = rig.pose.bones["Head"]
    for frame in range(1, 6):
        head.rotation_quaternion, rig.location.y = ((-1) ** frame, 0, 0, 0), -frame
        head.keyframe_insert("rotation_quaternion", frame=frame)
        rig.keyframe_insert("location", frame=frame)
    scene.frame_set(4)
    clip = read_clip(rig, rig.animation_data.action.name, scene)
    assert np.allclose(clip.rotations, np.eye(3), atol=1e-5)
    assert np.allclose(
        clip.positions[:, 1] - clip.skeleton.heads[1], np.arange(5)[:, None] * (0, -1, 0), atol=1e-5
    )


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_two_full_turns_are_read_and_written_back_without_a_jump_between_frames(scene, mode):
    rig = make_rig(scene)
    hips = rig.pose.bones["Hips"]
    hips.rotation_mode = "XYZ"
    for frame in range(1, 26):
        hips.rotation_euler = (0, np.radians(30) * (frame - 1), 0)
        hips.keyframe_insert("rotation_euler", frame=frame)
    for curve in action_curves(rig.animation_data.action):
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
    halves = np.arange(1.5, 25)
    wanted = [shown(scene, rig, frame) for frame in halves]
    clip = read_clip(rig, rig.animation_data.action.name, scene)
    assert hips.rotation_mode == "XYZ"
    hips.rotation_mode = mode
    play_action(rig, write_action(clip, rig, 30))
    np.testing.assert_allclose([shown(scene, rig, frame) for frame in halves], wanted, atol=2e-3)


def test_bad_actions_are_explained(scene):
    rig, clip = make_rig(scene), walk()
    keyed(rig, clip)
    keyed(
        rig, replace(clip, name="Pose", rotations=clip.rotations[:1], translations=clip.translations[:1])
    ).use_frame_range = False
    other = bpy.data.objects.new("Door", None)
    other.keyframe_insert("location", frame=1)
    for name, message in (
        ("Wakl", "Did you mean 'Walk'.*Choose from: Pose, Walk"),
        ("Pose", "only one frame"),
        ("DoorAction", "moves none of the bones"),
    ):
        with pytest.raises(GeneticError, match=message):
            read_clip(rig, name, scene)
    assert len(bpy.data.scenes) == 1


@pytest.mark.parametrize(
    ("file", "names"),
    [("quaternius_dolphin.fbx", ["Swim"]), ("khronos_fox/Fox.gltf", ["Run", "Survey", "Walk"])],
)
def test_an_imported_files_actions_have_their_own_short_names(scene, file, names):
    keyed(make_rig(scene), walk())
    with opened(real(f"creatures/{file}")) as source:
        rig = next(item for item in source.objects if item.type == "ARMATURE")
        assert clip_names(rig) == names
        assert np.ptp(read_clip(rig, names[-1], source).positions, axis=0).max() > 0.1
