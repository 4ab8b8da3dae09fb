"""The skeleton in a file: unweighted bones, standard names, root motion, and keys on whole frames."""

import bpy
import numpy as np
import pytest

from genetic_addon import api
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.export_rig.naming import standard_names
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.takes.pipeline import Takes
from genetic_addon.motion.adaptation import prepare_clip
from genetic_addon.motion.cycles import analysed
from support import skeletons
from support.data import real
from support.export import exporter_of, imported, paint, person, plain
from support.motion import played_in_sdk, run, walk
from support.rigify import rigified_body
from support.sdk import open_in_sdk
from support.toy import BONES, evaluated, make_toy, save, shader, species_of_scene

SPARE = {
    "ik_foot_root": ("Root", (0, 0, 0)),
    "ik_foot_l": ("ik_foot_root", BONES["Foot.L"][1]),
    "weapon_r": ("Hand.R", (-0.76, -0.05, 0.02 + 1.18)),
    "Head_end": ("Head", (0, 0, 1.72)),
}
PEOPLE = [person("Ada", age=6, gait_pace=1.0), person("Bo", "male", leg_length=0.9, gait_pace=-0.7)]


@pytest.fixture(scope="module")
def walking():
    """A toy with bones that have no weights, and a walk."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bones = make_toy(wardrobe=False).rig.data
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head) in SPARE.items():
        bone = bones.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, np.add(head, (0, 0.1, 0)), bones.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    loaded = species_of_scene()
    return loaded, Takes((prepare_clip(analysed(walk()), loaded.template),))


@pytest.mark.parametrize(
    ("settings", "kept"),
    [({}, False), ({"keep_bones": True}, True), ({"engine": "unreal", "keep_bones": False}, False)],
)
def test_unweighted_bones_are_written_only_when_wanted(walking, settings, kept):
    names = exporter_of(walking[0], PEOPLE, **settings).rig.skeleton.names
    assert set(names) & set(SPARE) == (set(SPARE) - {"Head_end"} if kept else set())


def test_an_ik_target_follows_its_foot_and_a_socket_its_hand_on_every_body(walking, tmp_path):
    exporter = exporter_of(walking[0], PEOPLE, tmp_path, walking[1], engine="unreal")
    reaches = []
    for file in exporter.files:
        opened = open_in_sdk(tmp_path / file)
        _, poses = played_in_sdk(
            opened, "Walk", ["ik_foot_l", "Foot.L", "weapon_r", "Hand.R", "ik_foot_root", "root"]
        )
        target, foot, socket, hand, base, root = poses.swapaxes(0, 1)
        assert np.ptp(foot[:, 2, 3]) > 0.03
        # The SDK samples between the keys, where the foot takes an arc and its target a straight line.
        np.testing.assert_allclose(target[:, :, 3], foot[:, :, 3], atol=2e-3)
        np.testing.assert_allclose(base[:, :, 3], root[:, :, 3], atol=1e-4)
        in_hand = np.linalg.inv(hand) @ socket
        assert np.ptp(in_hand, axis=0).max() < 1e-4
        reaches.append(np.linalg.norm(in_hand[0, :3, 3]))
    assert 0.04 < reaches[0] < 0.8 * reaches[1] < 0.1


def test_the_controls_of_a_rigify_rig_are_not_kept(scene):
    bones = rigified_body()
    names = exporter_of(species_of_scene(), [person("Ada")], engine="unreal").rig.skeleton.names
    assert not [name for name in set(names) - set(bones) - {"root"} if not name.startswith("DEF-")]


@pytest.mark.parametrize("engine", ["unity", "unreal", "godot"])
@pytest.mark.parametrize("shared", [False, True])
def test_the_root_carries_the_travel_and_none_of_the_bob(walking, tmp_path, engine, shared):
    exporter = exporter_of(walking[0], PEOPLE[:1], tmp_path, walking[1], engine=engine, shared_clips=shared)
    opened = open_in_sdk(tmp_path / (next(iter(exporter.clips)) if shared else exporter.files[0]))
    times, poses = played_in_sdk(
        opened, opened.gltf["animations"][0]["name"], [exporter.rig.skeleton.names[0], "Hips"]
    )
    root, hips = poses[:, :, :3, 3].swapaxes(0, 1)
    assert np.abs(root[:, 2]).max() < 1e-5 < 0.005 < np.ptp(hips[:, 2]) and root[-1, 1] < -0.5
    if shared:
        clip = exporter.shared_takes[0].clip
        wanted = [np.interp(times, clip.times, axis) for axis in clip.positions[:, clip.base].T]
        np.testing.assert_allclose(hips.T, wanted, atol=1e-4)


def test_every_key_lies_on_a_frame_that_the_file_declares(walking, tmp_path):
    loaded = walking[0]
    takes = Takes(tuple(prepare_clip(analysed(clip), loaded.template) for clip in (walk(), run())))
    exporter = exporter_of(loaded, PEOPLE, tmp_path, takes, engine="unity")
    lengths = set()
    for index, file in enumerate(exporter.files):
        imported(tmp_path / file, "python")
        rate = bpy.context.scene.render.fps / bpy.context.scene.render.fps_base
        for solution in exporter.developed(index).solutions:
            frames = solution.clip.times * rate
            np.testing.assert_allclose(frames, frames.round(), atol=1e-6)
            lengths.add(len(frames))
    assert len(lengths) == 4


@pytest.mark.parametrize("importer", ["python", "ufbx"])
def test_blender_does_not_freeze_hips_that_stand_right_above_the_root(walking, tmp_path, importer):
    exporter = exporter_of(walking[0], PEOPLE[1:], tmp_path, walking[1])
    objects, lowest = imported(tmp_path / exporter.files[0], importer), []
    assert not objects["Armature"].data.bones["Hips"].use_connect
    for frame in range(2, 30, 3):
        bpy.context.scene.frame_set(frame)
        lowest.append(evaluated(objects["Body"])[:, 2].min())
    assert np.abs(lowest).max() < 0.015


def test_for_unreal_a_cut_out_is_on_transparent_color_whose_value_is_zero(scene, tmp_path):
    from io_scene_fbx.parse_fbx import parse

    material, pixels = make_toy(wardrobe=False).body.data.materials[0], plain(90, 60, 30)
    pixels[::2, :, 3] = 0
    material.node_tree.links.new(paint(material, pixels).outputs["Alpha"], shader(material).inputs["Alpha"])
    exporter_of(species_of_scene(), [person("Ada")], tmp_path, engine="unreal")
    sections = {section.id: section.elems for section in parse(str(tmp_path / "Ada.fbx"))[0].elems}
    assert {link.props[3] for link in sections[b"Connections"] if link.props[0] == b"OP"} == {
        b"DiffuseColor",
        b"TransparentColor",
    }
    (written,) = (item for item in sections[b"Objects"] if item.id == b"Material")
    assert {entry.props[0]: entry.props[4:] for entry in written.elems[-1].elems}[b"TransparentColor"] == [
        0
    ] * 3


def test_unity_is_warned_of_levels_of_detail_in_a_glb(scene, tmp_path):
    make_toy(keys=False, wardrobe=False)
    source = save(tmp_path / "toy.blend")
    crowd = api.crowd(source, count=1, out=tmp_path / "out", engine="unity", file_format="glb", lods=1)
    assert [note for note in crowd.warnings if note.grade == "warning" and "LOD Group" in note.reason]


@pytest.mark.parametrize(
    ("scheme", "wanted"),
    [
        ("unreal", "root pelvis spine_01 spine_03 neck_01 head clavicle_r upperarm_l lowerarm_l hand_l "
         "thumb_01_l index_01_l middle_01_r thigh_r calf_l foot_l ball_r"),
        ("humanoid", "Root Hips Spine UpperChest Neck Head RightShoulder LeftUpperArm LeftLowerArm LeftHand "
         "LeftThumbMetacarpal LeftIndexProximal RightMiddleProximal RightUpperLeg LeftLowerLeg LeftFoot "
         "RightToes"),
    ],
)  # fmt: skip
def test_a_humanoids_bones_get_standard_names(scheme, wanted):
    own = (
        "Root Hips Spine Spine2 Neck Head RightShoulder LeftArm LeftForeArm LeftHand "
        "LeftHandThumb1 LeftHandIndex1 RightHandMiddle1 RightUpLeg LeftLeg LeftFoot RightToeBase"
    )
    rig = game_rig(skeletons.person())
    names = standard_names(rig, find_anatomy(rig), scheme)
    assert [names[rig.index[name]] for name in own.split()] == wanted.split()


def test_unreals_own_names_come_out_as_they_went_in():
    template = load_species(Recipe(source=real("makehuman/base.blend"))).template
    names = standard_names(template.skeleton, template.anatomy, "unreal")
    assert [names[joint] for joint in range(53)] == [name.lower() for name in template.skeleton.names]


@pytest.mark.parametrize("file_format", ["fbx", "glb"])
def test_renamed_bones_reach_the_file_with_their_motion(walking, tmp_path, file_format):
    exporter = exporter_of(
        walking[0],
        PEOPLE[:1],
        None,
        walking[1],
        bone_names="unreal",
        keep_bones=True,
        file_format=file_format,
    )
    path = tmp_path / exporter.files[0]
    path.write_bytes(exporter.character(0).data)
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.import_scene.fbx if file_format == "fbx" else bpy.ops.import_scene.gltf)(filepath=str(path))
    bones, heights = bpy.data.objects["Armature"].pose.bones, []
    assert {"pelvis", "calf_l", "hand_r", "weapon_r"} <= set(bones.keys())
    for frame in range(1, 20, 3):
        bpy.context.scene.frame_set(frame)
        heights.append((bones["foot_l"].head - bones["foot_r"].head).length / bones["calf_l"].length)
    assert np.ptp(heights) > 0.3


def test_a_creature_cannot_have_a_humanoids_names(scene, tmp_path):
    with pytest.raises(GeneticError, match=r"two arms and two legs.*--bone-names"):
        api.crowd(real("creatures/m2m_horse.glb"), count=1, out=tmp_path / "out", bone_names="humanoid")
    assert not (tmp_path / "out").exists()
