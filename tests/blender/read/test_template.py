"""What is read is what Blender shows, whatever state the file is in, and the file stays as it was."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon import GeneticError, inspect
from genetic_addon.body.develop.character import expression_keys
from support.export import grown, shown
from support.sdk import farthest
from support.toy import add_key, bump, evaluated, make_toy, positions, save, species_of_scene

SWELL = bump((0, -0.1, 1.2), 0.3, (0, -0.04, 0))


def assert_as_blender(item, loaded, character):
    lifted = evaluated(item) + np.array([0, 0, character.lift])
    assert farthest(shown(loaded, character, item.name), lifted) < 2e-5


@pytest.mark.parametrize(("rest", "pose", "expected"), [(100, 0.01, 1), (100, 1, 100), (1, 0.01, 1)])
def test_a_rest_pose_in_centimetres_is_read_at_the_size_that_the_pose_shows(scene, rest, pose, expected):
    toy = make_toy(keys=False, wardrobe=False)
    plain = species_of_scene().template.size
    toy.rig.scale = (rest,) * 3
    toy.rig.pose.bones[0].scale = (pose,) * 3
    template = species_of_scene().template
    assert template.size == pytest.approx(plain * expected, rel=1e-4)
    np.testing.assert_allclose(np.linalg.det(template.skeleton.rotations), 1, atol=1e-4)


def drive(block, expression, **sources):
    driver = block.driver_add("value").driver
    for name, source in sources.items():
        variable = driver.variables.new()
        variable.name, target = name, variable.targets[0]
        target.id_type, target.id, target.data_path = "KEY", source.id_data, source.path_from_id("value")
    driver.expression = expression


@pytest.mark.parametrize("oddity", ["relative", "group", "muted", "driven", "combination", "wide range"])
def test_odd_keys_develop_as_blender_evaluates_them(scene, oddity):
    body = make_toy(keys=False, wardrobe=False).body
    belly = add_key(body, "belly", SWELL)
    chest = add_key(body, "chest", bump((0, -0.1, 1.3), 0.3, (0, -0.02, 0.01)))
    genes = {"belly": 0.7, "chest": 0.4}
    if oddity == "relative":
        chest.relative_key = belly
    elif oddity == "group":
        chest.vertex_group = "Chest"
    elif oddity == "muted":
        chest.mute = True
    elif oddity == "driven":
        drive(chest, "a * 0.5 + 0.1", a=belly)
    elif oddity == "combination":
        drive(add_key(body, "both", bump((0, 0.1, 1.2), 0.3, (0, 0.05, 0))), "a * b", a=belly, b=chest)
    else:
        chest.slider_min, chest.slider_max, genes["chest"] = -1, 2, -0.8
    loaded = species_of_scene()
    assert ("chest" in loaded.species.genes) == (oddity not in ("muted", "driven"))
    belly.value, chest.value = genes.values()
    assert_as_blender(body, loaded, grown(loaded, **genes))


@pytest.mark.parametrize("kind", ["SUBSURF", "MIRROR", "MASK"])
def test_modifiers_and_keys_both_arrive(scene, kind):
    body = make_toy(wardrobe=False).body
    modifier = body.modifiers.new("Shaping", kind)
    if kind == "MASK":
        modifier.vertex_group, modifier.invert_vertex_group = "Hand.L", True
    elif kind == "MIRROR":
        modifier.use_axis, modifier.use_mirror_merge = (False, True, False), False
    loaded = species_of_scene()
    keys = body.data.shape_keys.key_blocks
    keys["body-weight-incr"].value = 0.8
    character = grown(loaded, body_weight=0.8)
    assert len(shown(loaded, character, "Body")) != len(body.data.vertices)
    assert_as_blender(body, loaded, character)

    before, keys["Smile"].value = evaluated(body), 1
    smile = expression_keys(loaded.compiled, character, "Body")["Smile"]
    assert np.abs(smile.offsets).sum() == pytest.approx(np.abs(evaluated(body) - before).sum(), rel=1e-3)


def test_a_modifier_without_its_target_is_a_warning(scene):
    body = make_toy().body
    body.modifiers.new("Cage", "LATTICE")
    notes = [str(note) for note in species_of_scene().notes if note.grade == "warning"]
    assert len(notes) == 1 and "Body" in notes[0] and "'Cage'" in notes[0]
    assert "Cage" in body.modifiers


@pytest.mark.parametrize(
    "state", ["posed", "other frame", "hidden", "EDIT", "POSE", "rig in EDIT", "nothing active"]
)
def test_the_state_of_the_scene_changes_nothing(scene, state):
    toy = make_toy()
    smile = toy.body.data.shape_keys.key_blocks["Smile"]
    bone = toy.rig.pose.bones["Head"]
    hair = toy.parts["Hair_crop"]
    hair.modifiers.clear()
    hair.parent_type, hair.parent_bone = "BONE", "Head"
    hair.matrix_parent_inverse = (bone.bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
    expected = grown(species_of_scene(), "male", leg_length=0.5)
    assert farthest(species_of_scene().template.parts["Hair_crop"].positions, positions(hair)) < 1e-6

    layer = bpy.context.view_layer
    if state in ("posed", "other frame"):
        for frame in (1, 10):
            bone.rotation_quaternion, smile.value = (1, frame / 10, 0, 0), frame / 10
            if state == "other frame":
                bone.keyframe_insert("rotation_quaternion", frame=frame)
                smile.keyframe_insert("value", frame=frame)
        scene.frame_set(7)
    elif state == "hidden":
        toy.body.hide_set(True)
        toy.rig.hide_viewport = True
    elif state == "nothing active":
        layer.objects.active = None
    else:
        layer.objects.active = toy.body if state == "EDIT" else toy.rig
        bpy.ops.object.mode_set(mode=state.split()[-1])
    mode = bpy.context.mode
    character = grown(species_of_scene(), "male", leg_length=0.5)
    assert bpy.context.mode == mode
    assert character.shapes.keys() == expected.shapes.keys()
    for name, shape in expected.shapes.items():
        np.testing.assert_allclose(character.shapes[name], shape, atol=1e-5)


@pytest.mark.parametrize(
    "matrix",
    [
        Matrix.Scale(0.01, 4),
        Matrix.Scale(100, 4),
        Matrix.Rotation(math.pi / 2, 4, "X"),
        Matrix.Scale(-1, 4, (1, 0, 0)),
    ],
    ids=["0.01", "100", "turned", "mirrored"],
)
def test_unapplied_transforms_give_what_applied_ones_do(scene, matrix):
    toy = make_toy()
    applied = species_of_scene()
    for item in (toy.body, *toy.parts.values()):
        item.data.transform(matrix.inverted(), shape_keys=True)
        if matrix.determinant() < 0:
            item.data.flip_normals()
    toy.rig.data.transform(matrix.inverted())
    toy.rig.matrix_basis = Matrix.Translation((3, -2, 0)) @ matrix
    loaded = species_of_scene()
    expected, character = (grown(s, "female", 9, body_weight=0.6, head_size=1) for s in (applied, loaded))
    np.testing.assert_allclose(character.skeleton.heads, expected.skeleton.heads, atol=2e-4)
    for name, shape in expected.shapes.items():
        np.testing.assert_allclose(character.shapes[name], shape, atol=2e-3 if name != "Body" else 2e-5)
    a, b, c = (
        loaded.template.parts["Body"]
        .positions[loaded.template.parts["Body"].corners[loaded.template.parts["Body"].triangles]]
        .transpose(1, 0, 2)
    )
    assert np.einsum("na,na->", a, np.cross(b, c)) > 0, "faces look inward"


def test_crowded_and_missing_weights_are_mended_and_reported(scene):
    body = make_toy(wardrobe=False).body
    for bone in ("Chest", "Neck", "Head", "Hand.L", "Hand.R"):
        body.vertex_groups[bone].add([20], 0.1, "REPLACE")
    loose = max(body.data.vertices, key=lambda vertex: vertex.co.x).index
    for group in body.vertex_groups:
        group.remove([loose])
    loaded = species_of_scene()
    part = loaded.template.parts["Body"]
    np.testing.assert_allclose(part.weights.sum(axis=1), 1, atol=1e-6)
    assert loaded.template.skeleton.names[part.joints[loose, 0]] == "Hand.L"
    text = " ".join(map(str, loaded.notes))
    assert "more than 4 bone weights" in text and "no bone weights" in text


def test_reading_another_file_leaves_no_trace_and_keeps_its_names(scene, tmp_path):
    make_toy().body.modifiers.new("Smooth", "SUBSURF")
    save(tmp_path / "toy.blend")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "toy.glb"))

    def everything():
        kinds = (
            "objects",
            "meshes",
            "materials",
            "scenes",
            "libraries",
            "armatures",
            "shape_keys",
            "collections",
        )
        return {kind: getattr(bpy.data, kind).keys() for kind in kinds}

    before = everything()
    assert "Body" in [part["name"] for part in inspect(tmp_path / "toy.blend")["parts"]]
    assert inspect(tmp_path / "toy.glb")["genes"]
    assert everything() == before and bpy.context.scene == scene


def test_a_character_linked_from_a_library_is_read(scene, tmp_path):
    make_toy().body.modifiers.new("Smooth", "SUBSURF")
    expected = grown(species_of_scene(), leg_length=1)
    save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (inside, wanted):
        wanted.objects = inside.objects
    for item in wanted.objects:
        bpy.context.scene.collection.objects.link(item)
    np.testing.assert_allclose(
        grown(species_of_scene(), leg_length=1).shapes["Body"], expected.shapes["Body"], atol=1e-6
    )


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx", ".txt"])
def test_a_damaged_file_is_refused_in_one_line(scene, tmp_path, suffix):
    path = tmp_path / f"broken{suffix}"
    path.write_bytes(b"not a character")
    with pytest.raises(GeneticError, match="broken") as error:
        inspect(path)
    assert "\n" not in str(error.value)
