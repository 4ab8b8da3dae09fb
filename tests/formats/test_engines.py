"""Each engine's preset, on a source that has every trouble that exporters are known for."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon.body.develop.character import develop
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.engines import ENGINES, Engine
from genetic_addon.formats.recipe import Recipe
from genetic_addon.formats.recipe.options import check_options
from genetic_addon.jobs.export.shared_clips import on_reference_body, shared_clips
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.jobs.takes.pipeline import Takes
from genetic_addon.motion.adaptation import prepare_clip
from genetic_addon.motion.cycles import analysed
from support.export import engine_colour, exporter_of, imported, paint, person, plain, shown
from support.motion import played_in_sdk, walk
from support.sdk import farthest, open_in_sdk, rotation_matrix
from support.toy import BONES, evaluated, make_toy, save, species_of_scene

SKINS = (0.2, 0.1, 0.05), (0.7, 0.45, 0.35)
PEOPLE = [
    person("Ada", skin_colour=SKINS[0], leg_length=-0.8),
    person("Bo", "male", skin_colour=SKINS[1], leg_length=0.9, height=0.6, outfit="full"),
]
SWUNG = {"Wave": "UpperArm.L", "Nod": "Head", "Unwanted": "Chest"}
presets = pytest.mark.parametrize("engine", ENGINES)


def troubled_toy(folder):
    toy = make_toy()
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent in (("IK_target", None), ("Head_end", "Head")):
        bone = toy.rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (
            (0, 0, 1.72),
            (0, 0, 1.8),
            toy.rig.data.edit_bones.get(parent or ""),
        )
    bpy.ops.object.mode_set(mode="OBJECT")
    hand = [v.index for v in toy.body.data.vertices if v.co.x > 0.81]
    for name in ("LowerArm.L", "UpperArm.L", "Chest", "Neck", "Hips"):
        toy.body.vertex_groups[name].add(hand[:1], 0.01, "REPLACE")
    toy.body.vertex_groups["Hand.L"].remove(hand[1:2])
    # Modelled in centimetres and lying down, with the object's transform making up for it.
    unapplied = Matrix.Rotation(np.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    toy.rig.data.transform(unapplied.inverted())
    for item in (toy.body, *toy.parts.values()):
        item.data.transform(unapplied.inverted(), shape_keys=True)
    toy.rig.matrix_world = unapplied
    paint(toy.body.data.materials[0], plain(230, 180, 150))
    paint(toy.parts["Outfit_short"].data.materials[0], plain(20, 90, 200), folder / "cloth.png")
    for name, bone in SWUNG.items():
        posed = toy.rig.pose.bones[bone]
        posed.rotation_mode = "XYZ"
        for frame, angle in ((1, 0), (5, 0.5), (9, 0)):
            posed.rotation_euler.x = angle
            posed.keyframe_insert("rotation_euler", frame=frame)
        played = toy.rig.animation_data
        played.action.name = name
        played.nla_tracks.new().strips.new(name, 1, played.action)
        played.action = None
    return save(folder / "toy.blend")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True)
    path = troubled_toy(tmp_path_factory.mktemp("source"))
    tables = {"takes": {"Wave": {"loop": True}, "Nod": {"loop": False}}}
    recipe = Recipe(source=path, actions=("Wave", "Nod"), tables=tables)
    bpy.ops.wm.read_homefile(use_empty=True)
    loaded = load_species(recipe)
    return loaded, load_takes(loaded, recipe)


@pytest.fixture(scope="module")
def crowds(source, tmp_path_factory):
    """By engine: the exporter, its folder after a move, and each character as the SDK reads it."""
    result = {}
    for engine in ENGINES:
        folder = tmp_path_factory.mktemp(engine)
        exporter = exporter_of(source[0], PEOPLE, folder / "first", source[1], engine=engine)
        moved = shutil.move(folder / "first", folder / "moved")
        result[engine] = exporter, moved, [open_in_sdk(moved / name) for name in exporter.files]
    return result


def bone_names(engine):
    return ["root", *list(BONES)[1:], "IK_target"] if engine == "unreal" else list(BONES)


def take_names(engine):
    return ["Wave-loop" if engine == "godot" else "Wave", "Nod"]


@presets
def test_the_sdk_finds_each_character_upright_at_its_height_with_the_same_clean_rig(source, crowds, engine):
    exporter, _, files = crowds[engine]
    for index, opened in enumerate(files):
        character = exporter.scene_character(index).character
        assert sorted(opened.bones) == sorted(bone_names(engine))
        assert ("Armature" in opened.nodes) == (engine != "unreal")
        for node in opened.nodes.values():
            np.testing.assert_allclose(node["scale"], 1, atol=1e-5)
        # At rest the skinned vertices are the modelled ones only if rest pose, bind pose and clusters agree.
        for name, points in opened.vertices().items():
            assert farthest(points, shown(source[0], character, name)) < 1e-5
        assert 1.5 < opened.vertices()["Body"][:, 2].max() < 2.1


@presets
def test_no_node_is_turned_for_a_reader_with_the_engines_axes(crowds, engine):
    exporter, folder, files = crowds[engine]
    if engine == "unreal":
        objects = imported(folder / exporter.files[0])
        turns = [item.matrix_world.to_quaternion().to_matrix() for item in objects.values()]
        turns.append(objects["Armature"].data.bones["root"].matrix_local.to_3x3())
    else:
        nodes = files[0].nodes
        turns = [rotation_matrix(nodes[name]["rotation"]) for name in nodes.keys() - list(BONES)[1:]]
    np.testing.assert_allclose(np.array(turns) - np.eye(3), 0, atol=1e-6)
    assert exporter.preset()["engine"]["up"] == ("Z" if engine == "unreal" else "Y")


@presets
def test_weights_are_limited_and_reported_and_no_vertex_stays_behind(source, crowds, engine):
    reasons = " ".join(note.reason for note in source[0].notes if note.subject == "Body")
    assert "no bone weights" in reasons and "more than" in reasons
    opened = crowds[engine][2][0]
    for primitive in opened.meshes["Body"]["primitives"]:
        assert "WEIGHTS_1" not in primitive["attributes"]
        np.testing.assert_allclose(
            opened.array(primitive["attributes"]["WEIGHTS_0"]).sum(axis=1), 1, atol=1e-5
        )
    raised = opened.worlds({"UpperArm.L": np.array(Matrix.Rotation(-np.pi / 2, 3, "Y"))})
    assert opened.vertices(raised)["Body"][:, 0].max() < 0.4


@presets
def test_each_characters_colour_and_textures_arrive_after_the_folder_moves(crowds, engine):
    files = crowds[engine][2]
    for opened, colour in zip(files, SKINS, strict=True):
        np.testing.assert_allclose(engine_colour(opened, "Skin").mean(axis=(0, 1)), colour, atol=0.008)
    assert engine_colour(files[0], "Cloth_short").shape == (8, 8, 3)


@presets
def test_exactly_the_takes_asked_for_arrive_each_with_its_own_motion(crowds, engine):
    exporter, _, files = crowds[engine]
    one, names = exporter.developed(1), take_names(engine)
    assert [take["name"] for take in files[1].gltf["animations"]] == names
    assert [take["name"] for take in one.entry["takes"]] == ["Wave", "Nod"]
    for name, solution in zip(names, one.solutions, strict=True):
        bones = list(exporter.writer.rig.names)[: len(BONES)]
        _, poses = played_in_sdk(files[1], name, bones)
        np.testing.assert_allclose(poses[..., :3, 3], solution.clip.positions, atol=1e-4)
        hand = np.ptp(poses[:, bones.index("Hand.L"), :3, 3], axis=0).max()
        assert (hand > 0.1) == (name != "Nod")


@presets
def test_ufbx_reads_the_same_rig_shape_shading_colour_and_takes(source, crowds, engine):
    exporter, folder, _ = crowds[engine]
    objects, one = imported(folder / exporter.files[1]), exporter.developed(1)
    rig, body = objects["Armature"], objects["Body"]
    assert sorted(rig.data.bones.keys()) == sorted(bone_names(engine))
    assert sorted(bpy.data.actions.keys()) == sorted(take_names(engine))
    assert all(image.size[0] == 8 for image in bpy.data.images) and bpy.data.images
    rig.data.pose_position = "REST"
    assert farthest(evaluated(body), shown(source[0], one.character, "Body")) < 1e-5
    heads = [
        rig.matrix_world @ rig.data.bones[name].head_local for name in exporter.writer.rig.names[: len(BONES)]
    ]
    np.testing.assert_allclose(heads, one.character.skeleton.heads, atol=1e-5)
    builder = exporter.writer.surface_builder
    wanted = next(s for s in builder.surfaces(one.character) if s.part.name == "Body")
    turn = body.matrix_world.to_quaternion()
    np.testing.assert_allclose(
        [turn @ normal.vector for normal in body.data.corner_normals],
        wanted.developed(builder.forms(one.character)).normals,
        atol=0.02,
    )


@presets
def test_shared_clips_are_written_once_and_key_no_bones_length(source, tmp_path, engine):
    exporter = exporter_of(source[0], PEOPLE, tmp_path, source[1], engine=engine, shared_clips=True)
    clips, names = exporter.preset()["clips"], take_names(engine)
    pattern = {"unity": "Toy@{}", "unreal": "AS_Toy_{}", "godot": "Toy_{}"}[engine]
    assert [clip["file"] for clip in clips] == [f"clips/{pattern.format(n)}.fbx" for n in ("Wave", "Nod")]
    assert not open_in_sdk(tmp_path / exporter.files[0]).gltf.get("animations")
    assert exporter.character(0).entry["clip_scale"] < 1 < exporter.character(1).entry["clip_scale"]
    wave = open_in_sdk(tmp_path / clips[0]["file"])
    assert not wave.meshes and [take["name"] for take in wave.gltf["animations"]] == names[:1]
    keyed = (tmp_path / clips[0]["file"]).read_bytes().count(b"T\x00\x01AnimCurveNode")
    assert keyed <= 2 + (engine == "unreal")  # The root, the hips or the sway bone, and the IK target.
    reference = open_in_sdk(tmp_path / exporter.preset()["reference"])
    assert exporter.preset()["reference"] == f"clips/{'SK_Toy' if engine == 'unreal' else 'Toy'}.fbx"
    assert "Body" in reference.meshes and reference.bones == open_in_sdk(tmp_path / exporter.files[0]).bones
    for bone, world in wave.worlds().items():
        np.testing.assert_allclose(reference.worlds().get(bone, world), world, atol=1e-6)
    _, poses = played_in_sdk(wave, names[0], ["Hand.L"])
    assert np.ptp(poses[:, 0, :3, 3], axis=0).max() > 0.1


def test_a_shared_walk_keeps_any_bodys_feet_on_the_ground(source):
    loaded = source[0]
    takes = Takes((prepare_clip(analysed(walk()), loaded.template),))
    (clip,) = shared_clips(loaded.compiled, on_reference_body(loaded.compiled, takes), Engine()).values()
    for one in PEOPLE:
        skeleton = develop(loaded.compiled, one.genes, one.sex, one.age).skeleton
        feet = [skeleton.index["Foot.L"], skeleton.index["Foot.R"]]
        lowest = replace(clip, skeleton=skeleton).positions[:, feet, 2].min(axis=1)
        np.testing.assert_allclose(lowest, skeleton.heads[feet[0], 2], atol=0.03)


def test_for_unreal_a_mesh_is_told_from_a_bone_whatever_the_case(scene, tmp_path):
    make_toy(wardrobe=False).body.name = "head"
    exporter_of(species_of_scene(), [person("Ada")], tmp_path, engine="unreal")
    assert list(open_in_sdk(tmp_path / "Ada.fbx").meshes) == ["head_Mesh"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"engine": "unrael"}, "unreal"),
        ({"lods": (0.2, 0.5)}, "falling shares"),
        ({"lods": (50.0,)}, "under 1"),
        ({"lods": (float("nan"),)}, "falling shares"),
        ({"lods": tuple(np.linspace(0.9, 0.1, 8))}, "at most 7"),
        ({"file_format": "glb", "shared_clips": True}, "only as FBX"),
        ({"file_format": "glb", "engine": "godot", "lods": (0.5,)}, "at once"),
    ],
)
def test_options_that_cannot_work_are_refused(settings, message):
    with pytest.raises(GeneticError, match=message):
        check_options(Recipe(**settings))
