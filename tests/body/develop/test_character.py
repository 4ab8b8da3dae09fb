"""Joints, clothes and eyes follow the body, and bone genes work in the rest pose."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.develop.character import expression_keys
from genetic_addon.body.develop.skin_binding import solids
from genetic_addon.body.mesh.normals import Normals
from support.export import grown, shown
from support.sdk import farthest
from support.toy import (
    add_key,
    bump,
    evaluated,
    flat,
    longer_legs,
    make_toy,
    positions,
    species_of_scene,
    tubes,
)


def head(character, bone):
    return character.skeleton.heads[character.skeleton.index[bone]]


def test_joints_follow_a_key_and_the_feet_stay_on_the_ground(scene):
    make_toy()
    loaded = species_of_scene()
    plain, leggy = grown(loaded), grown(loaded, leg_length=1)
    for bone, rise in (("Foot.L", 0), ("LowerLeg.L", 0.02), ("Hips", 0.04), ("Hand.R", 0.04)):
        np.testing.assert_allclose(head(leggy, bone) - head(plain, bone), (0, 0, rise), atol=0.002)
    assert min(shape[:, 2].min() for shape in leggy.shapes.values()) == pytest.approx(0, abs=1e-6)
    np.testing.assert_array_equal(leggy.skeleton.rotations, plain.skeleton.rotations)


def test_clothes_without_keys_keep_their_distance_from_the_skin(scene):
    make_toy()
    loaded = species_of_scene()
    body = loaded.template.parts["Body"]

    def gaps(character):
        cloth = character.shapes["Outfit_full"]
        places = nearest_on_surface(character.shapes["Body"], body.corners[body.triangles], cloth)[1]
        return np.linalg.norm(cloth - places, axis=1)

    heavy = grown(loaded, "male", outfit="full", body_weight=1, leg_length=1)
    assert np.ptp(heavy.shapes["Outfit_full"][:, 1]) > 0.39
    assert np.median(np.abs(gaps(heavy) - gaps(grown(loaded, outfit="full")))) < 0.002


def test_clothes_and_rig_made_for_the_keys_as_set_are_not_fitted_twice(scene):
    toy = make_toy(keys=False)
    stretch = longer_legs(0.2)
    wanted = positions(toy.body)
    toy.body.data.vertices.foreach_set("co", (wanted - stretch(wanted)).astype(np.float32).ravel())
    add_key(toy.body, "leg_length", lambda _: stretch(wanted)).value = 1
    loaded = species_of_scene()
    character = grown(loaded)
    lift = np.array([0, 0, character.lift])
    np.testing.assert_allclose(
        character.shapes["Outfit_short"], positions(toy.parts["Outfit_short"]) + lift, atol=1e-4
    )
    np.testing.assert_allclose(head(character, "LowerLeg.L"), np.add((0.1, -0.02, 0.5), lift), atol=1e-4)


@pytest.mark.parametrize("name", ["Eyes", "Sphere"])
def test_eyeballs_stay_round_and_in_their_sockets(scene, name):
    toy = make_toy()
    toy.parts["Eyes"].name = name
    toy.parts["Eyes"].data.materials[0].name = "Material"
    add_key(toy.body, "head_width", lambda p: p * (0.3, 0, 0) * (p[:, 2:] > 1.49))
    loaded = species_of_scene()
    eyes = grown(loaded, head_width=1).shapes[name]
    for ball in solids(loaded.template.parts[name]):
        centre = eyes[ball].mean(axis=0)
        assert np.ptp(np.linalg.norm(eyes[ball] - centre, axis=1)) < 1e-5
        assert abs(centre[0]) == pytest.approx(0.035 * 1.3, abs=0.003)


@pytest.mark.parametrize("name", ["Eyes", "Hair_crop", "Teeth"])
def test_a_part_that_is_parented_to_a_bone_follows_as_a_skinned_one_does(scene, name):
    toy = make_toy()
    teeth = tubes("Teeth", toy.rig, ["Head"], flat("Ivory", (0.9, 0.9, 0.8)), -0.03)
    add_key(toy.body, "head_width", lambda p: p * (0.3, 0, 0) * (p[:, 2:] > 1.49))
    item, bone = (toy.parts | {"Teeth": teeth})[name], toy.rig.data.bones["Head"]
    item.vertex_groups.clear()
    item.vertex_groups.new(name="Head").add(range(len(item.data.vertices)), 1, "REPLACE")
    genes = {"head_width": 1, "leg_length": 1, "head_size": 1}
    skinned = grown(species_of_scene(), **genes).shapes[name]
    item.modifiers.clear()
    item.parent_type, item.parent_bone = "BONE", "Head"
    item.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
    loaded = species_of_scene()
    assert loaded.template.parts[name].rigid and np.ptp(skinned[:, 0]) > 1.15 * np.ptp(positions(item)[:, 0])
    np.testing.assert_allclose(grown(loaded, **genes).shapes[name], skinned, atol=1e-4)


def test_an_expression_moves_the_new_face_as_it_did_the_old_and_takes_the_beard_along(scene):
    toy = make_toy(wardrobe=False)
    tubes("Beard", toy.rig, ["Head"], flat("Hair", (0.1, 0.1, 0.1)), 0.002)
    loaded = species_of_scene()
    own = loaded.template.parts["Body"].keys["Smile"].offsets
    np.testing.assert_allclose(
        expression_keys(loaded.compiled, grown(loaded, nose_length=1), "Body")["Smile"].offsets,
        own,
        atol=1e-7,
    )
    np.testing.assert_allclose(
        expression_keys(loaded.compiled, grown(loaded, height=1), "Body")["Smile"].offsets,
        own * 1.12,
        atol=1e-6,
    )
    beard = expression_keys(loaded.compiled, grown(loaded), "Beard")["Smile"]
    assert beard.offsets[:, 2].max() == pytest.approx(own[:, 2].max(), rel=0.1)


def test_bone_genes_are_mirrored_and_equal_blenders_own_scaling_of_those_bones(scene):
    toy = make_toy(keys=False, wardrobe=False)
    bindings = [
        {
            "kind": "bones",
            "gene": "brawn",
            "bones": ["UpperArm.L"],
            "axis": "girth",
            "curve": [[0, 1], [1, 1.5]],
        },
        {
            "kind": "bones",
            "gene": "brawn",
            "bones": ["UpperArm.L", "LowerLeg.R"],
            "curve": [[0, 1], [1, 1.2]],
        },
    ]
    loaded = species_of_scene({"genes": {"brawn": {"range": [0, 1]}}, "bindings": bindings})
    character = grown(loaded, brawn=1)
    for bone in toy.rig.pose.bones:
        bone.bone.inherit_scale = "NONE"
        bone.scale = {"UpperArm": (1.5, 1.2, 1.5), "LowerLeg": (1, 1.2, 1)}.get(bone.name[:-2], (1, 1, 1))
    lift = np.array([0, 0, character.lift])
    assert farthest(shown(loaded, character, "Body"), evaluated(toy.body) + lift) < 1e-5
    for bone in toy.rig.pose.bones[1:]:
        np.testing.assert_allclose(head(character, bone.name), np.array(bone.head) + lift, atol=1e-5)


def test_a_child_is_small_with_a_large_head_even_with_no_keys(scene):
    make_toy(keys=False)
    loaded = species_of_scene()
    adult, child = (grown(loaded, age=age) for age in (30, 6))
    heights = [character.shapes["Body"][:, 2].max() for character in (adult, child)]
    heads = [
        height - head(character, "Head")[2] for height, character in zip(heights, (adult, child), strict=True)
    ]
    assert heights[1] / heights[0] == pytest.approx(0.68, abs=0.03)
    assert heads[1] / heights[1] > 1.15 * heads[0] / heights[0]


@pytest.mark.parametrize("shading", ["smooth", "flat", "sharp edges"])
def test_normals_of_a_new_shape_are_blenders(scene, shading):
    body = make_toy(keys=False, wardrobe=False).body
    if shading == "flat":
        body.data.shade_flat()
    elif shading == "sharp edges":
        body.data.set_sharp_from_angle(angle=1.0)
    part = species_of_scene().template.parts["Body"]
    shape = (part.positions + bump((0.1, -0.1, 1.1), 0.6, (0.05, -0.15, 0.1))(part.positions)).astype(
        np.float32
    )
    body.data.vertices.foreach_set("co", shape.ravel())
    body.data.update()
    bpy.context.view_layer.update()
    normals = Normals.of(part, np.ones(len(part.face_sizes), bool))
    theirs = np.array([normal.vector[:] for normal in body.data.corner_normals])
    cosines = (normals(shape)[normals.fans] * theirs).sum(axis=1)
    assert np.degrees(np.arccos(cosines.clip(-1, 1))).max() < 1
