"""Spawned characters share the template's data, and show their own genomes."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon import ui
from genetic_addon.blender import bulk
from genetic_addon.blender.read.sources import opened
from genetic_addon.blender.spawn import character_objects, linked
from genetic_addon.blender.spawn.shape_nodes import SOLID_COLOUR
from genetic_addon.math3d.colour import decode
from genetic_addon.scene import characters
from genetic_addon.scene.state import cache_of
from support.data import real
from support.rendering import rendered
from support.rigify import generated_rig
from support.spawned import (
    assert_as_developed,
    choose,
    developed,
    parts,
    shown,
    spawned_characters,
    species_block,
    state,
)
from support.toy import flat, make_toy, shader, tubes


def outward(item):
    """The volume that its faces enclose, as Blender shades them: negative if they look inward."""
    seen = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = bmesh.new()
    mesh.from_mesh(seen.data)
    return mesh.calc_volume(signed=True)


def test_a_family_shares_the_templates_meshes_and_stands_as_developed(toy, addon):
    addon.spawn_family()
    assert len(spawned_characters()) == 10
    for character in spawned_characters():
        assert parts(character)["Body"].data == toy.body.data
        assert_as_developed(character)
    assert len({character.rig.data for character in spawned_characters()}) == 10


def test_a_limb_bends_at_the_characters_own_joint(toy, addon):
    addon.breed(count=1)
    (character,) = spawned_characters()
    bpy.context.scene.genetic_sliders.leg_length = 1
    skeleton = characters.developed_body(character, cache_of(species_block()).compiled()).skeleton
    rests = [character.rig.data.bones[name].matrix_local for name in skeleton.names]
    np.testing.assert_allclose(rests, skeleton.matrices(), atol=1e-5)
    body, knee = parts(character)["Body"], skeleton.heads[skeleton.index["LowerLeg.L"]]
    before = shown(body, character.rig)
    character.rig.pose.bones["LowerLeg.L"].rotation_quaternion = (0.7071, 0.7071, 0, 0)
    after = shown(body, character.rig)
    foot = (before[:, 2] < 0.1) & (before[:, 0] > 0)
    assert np.linalg.norm(after - before, axis=1)[foot].min() > 0.3
    distances = [np.linalg.norm(points[foot] - knee, axis=1) for points in (before, after)]
    np.testing.assert_allclose(*distances, atol=1e-3)


def _mirrored(toy):
    toy.rig.matrix_basis = Matrix.Translation((3, 1, 0)) @ Matrix.Diagonal((-100, 100, 100, 1))


def _with_modifiers(toy):
    toy.body.modifiers.new("Subdivision", "SUBSURF").render_levels = 3
    toy.parts["Eyes"].modifiers.new("Mirror", "MIRROR").mirror_object = toy.rig
    toy.parts["Hair_crop"].modifiers.new("Puff", "DISPLACE").strength = 0.01


def _with_a_prop(toy):
    prop = tubes("Sword", toy.rig, ["Hand.R"], flat("Steel", (0.5, 0.5, 0.5)), 0.02)
    prop.modifiers.clear()
    prop.vertex_groups.clear()
    prop.parent_type, prop.parent_bone, prop.location = "BONE", "Hand.R", (0.8, 0, -1)


def _unweighted(toy):
    toy.body.vertex_groups.remove(toy.body.vertex_groups["Hand.L"])
    toy.parts["Eyes"].vertex_groups.clear()


def _unrigged(toy):
    bpy.data.objects.remove(toy.rig)


@pytest.mark.parametrize("change", [_mirrored, _with_modifiers, _with_a_prop, _unweighted, _unrigged])
def test_odd_templates_spawn_as_developed_and_leave_no_vertex_behind(addon, change):
    toy = make_toy()
    change(toy)
    addon.make_species()
    addon.breed(count=1)
    (character,) = spawned_characters()
    size = cache_of(species_block()).compiled().template.size
    assert_as_developed(character, 1e-4 * size)
    assert outward(parts(character)["Eyes"]) * outward(toy.parts["Eyes"]) > 0
    subdivisions = [m for i in bpy.data.objects for m in i.modifiers if m.type == "SUBSURF" and i != toy.body]
    assert all(modifier.render_levels == modifier.levels for modifier in subdivisions)
    character.rig.pose.bones[0].location = (size, 0, 0)
    for name, item in parts(character).items():
        moved = np.linalg.norm(shown(item, character.rig) - developed(character)[name], axis=1)
        np.testing.assert_allclose(moved, size, rtol=1e-3, err_msg=name)
    wanted = {name: shown(item) for name, item in parts(character).items()}
    addon.make_editable()
    for name, points in wanted.items():
        np.testing.assert_allclose(
            shown(bpy.data.objects[f"{character.rig.name} {name}"]), points, atol=1e-4 * size
        )
    bpy.ops.wm.save_as_mainfile(filepath=f"{bpy.app.tempdir}odd.blend", copy=True)


@pytest.mark.parametrize("name", ["RobotExpressive.glb", "CesiumMan.glb"])
def test_real_characters_spawn_as_developed(addon, name):
    bpy.ops.import_scene.gltf(filepath=str(real(f"characters/{name}")))
    addon.make_species()
    addon.breed(count=2)
    for character in spawned_characters():
        assert_as_developed(character, 1e-4 * cache_of(species_block()).compiled().template.size)


def test_an_edit_to_the_templates_uvs_reaches_everyone_at_once(toy, addon):
    addon.breed(count=2)
    uvs = toy.body.data.uv_layers[0].uv
    bulk.write(uvs, "vector", np.full((len(uvs), 2), 0.25))
    toy.body.data.update()
    for character in spawned_characters():
        seen = parts(character)["Body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        assert (bulk.read(seen.data.uv_layers[0].uv, "vector", 2) == 0.25).all()


def test_refresh_takes_up_a_new_shape_and_keeps_place_animation_and_edits(toy, addon):
    addon.breed(count=2)
    character = spawned_characters()[0]
    bpy.context.scene.genetic_sliders.nose_length = 0.3
    character.rig.location = (5, 6, 7)
    character.rig.keyframe_insert("location")
    before = shown(parts(character)["Body"], character.rig)
    for block in toy.body.data.shape_keys.key_blocks:
        bulk.write(block.data, "co", bulk.read(block.data, "co", 3) * (1, 1.5, 1))
    tubes("Gloves", toy.rig, ["Hand.L"], flat("Leather", (0.1, 0.1, 0.1)), 0.01)
    addon.refresh()
    assert np.ptp(shown(parts(character)["Body"], character.rig)[:, 1]) > 1.3 * np.ptp(before[:, 1])
    assert_as_developed(character)
    assert "Gloves" in parts(character)
    assert character.rig.location[:] == (5, 6, 7)
    assert character.rig.animation_data.action
    assert state().person(character.id).genes["nose_length"] == 0.3


def test_new_vertices_on_the_template_pass_through_until_refresh(toy, addon):
    addon.breed(count=1)
    (character,) = spawned_characters()
    eyes, mesh = parts(character)["Eyes"], bmesh.new()
    mesh.from_mesh(eyes.data)
    bmesh.ops.poke(mesh, faces=mesh.faces[:3])
    mesh.to_mesh(eyes.data)
    assert linked.is_outgrown(eyes)
    np.testing.assert_allclose(shown(eyes, character.rig), shown(toy.parts["Eyes"]), atol=1e-5)
    addon.refresh()
    assert not linked.is_outgrown(eyes)
    assert_as_developed(character)


def test_one_sibling_smiles_while_the_other_does_not(toy, addon):
    addon.breed(count=2)
    smiler, other = spawned_characters()
    addon.set_expression(name="Smile")
    bpy.context.scene.genetic_sliders.leg_length = 0.5
    lift = shown(parts(smiler)["Body"], smiler.rig) - developed(smiler)["Body"]
    assert 0.003 < lift[:, 2].max() < 0.012
    assert_as_developed(other)
    assert character_objects.positions_of(parts(other)["Body"]).data.shape_keys is None
    addon.remove_expression(name="Smile")
    assert_as_developed(smiler)
    bpy.ops.wm.save_as_mainfile(filepath=f"{bpy.app.tempdir}smile.blend", copy=True)


def test_a_spawned_character_and_its_fbx_have_the_same_vertices(toy, addon, tmp_path):
    addon.spawn_family(generations=2, children=1)
    grandmother = spawned_characters()[0]
    assert grandmother.age is not None
    wanted = {name: shown(item, grandmother.rig) for name, item in parts(grandmother).items()}
    addon.export_crowd(scope="SELECTED", directory=str(tmp_path))
    (file,) = tmp_path.glob("*.fbx")
    with opened(file) as scene:
        found = {item.name.split(".")[0]: shown(item) for item in scene.objects if item.type == "MESH"}
    assert found.keys() == wanted.keys()
    for name, points in found.items():
        np.testing.assert_allclose(points, wanted[name], atol=1e-4)


def test_solid_mode_gets_each_characters_colours(toy, addon):
    addon.breed(count=1)
    bpy.context.scene.genetic_sliders.skin_colour = (0.2, 0.1, 0.05)
    seen = parts(spawned_characters()[0])["Body"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert seen.color_attributes.active_color_name == SOLID_COLOUR
    colours = bulk.read(seen.color_attributes[SOLID_COLOUR].data, "color", 4)[:, :3]
    np.testing.assert_allclose(colours - (0.2, 0.1, 0.05), 0, atol=0.005)


def test_making_editable_gives_live_keys_that_the_clothes_follow(toy, addon):
    addon.breed(count=2)
    hero, other = spawned_characters()
    name, outfit = hero.rig.name, next(name for name in parts(hero) if name.startswith("Outfit"))
    addon.make_editable()
    body, clothes = (bpy.data.objects[f"{name} {part}"] for part in ("Body", outfit))
    assert body.data != toy.body.data
    assert spawned_characters() == [other]
    depth = np.ptp(shown(clothes)[:, 1])
    body.data.shape_keys.key_blocks["body-weight-incr"].value = 1
    assert np.ptp(shown(clothes)[:, 1]) > 1.05 * depth
    skin = (
        characters.developed_body(hero, cache_of(species_block()).compiled())
        .looks["Skin"]
        .base_colour()[0, 0]
    )
    np.testing.assert_allclose(shader(body.active_material).inputs[0].default_value[:3], skin, atol=1e-6)


def test_an_editable_hero_gets_the_control_rig_refitted(addon):
    toy = make_toy()
    bpy.ops.object.mode_set(mode="EDIT")
    control = toy.rig.data.edit_bones.new("IK_foot.L")
    control.head, control.tail, control.use_deform = (0.1, 0, 0.08), (0.1, 0.1, 0.08), False
    bpy.ops.object.mode_set(mode="OBJECT")
    reach = toy.rig.pose.bones["LowerLeg.L"].constraints.new("IK")
    reach.target, reach.subtarget, reach.chain_count = toy.rig, "IK_foot.L", 2
    toy.rig.location, toy.rig.scale = (4, 0, 0), (2, 2, 2)
    addon.make_species()
    addon.breed(count=1)
    bpy.context.scene.genetic.character.age = 8
    (character,) = spawned_characters()
    name, wanted = character.rig.name, shown(parts(character)["Body"])
    addon.make_editable()
    rig, body = bpy.data.objects[name], bpy.data.objects[f"{name} Body"]
    assert rig.pose.bones["LowerLeg.L"].constraints[0].target == rig
    np.testing.assert_allclose(shown(body), wanted, atol=2e-3)
    rig.pose.bones["IK_foot.L"].location = (0, 0, 0.1)
    assert np.linalg.norm(shown(body) - wanted, axis=1).max() > 0.15


def test_an_editable_heros_eye_still_looks_straight_at_its_target(addon):
    toy = make_toy()
    bpy.ops.object.mode_set(mode="EDIT")
    for name, ahead in (("MCH-eye.L", -0.08), ("eye_target.L", -0.5)):
        bone = toy.rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.use_deform = (0.035, ahead, 1.63), (0.035, ahead - 0.02, 1.63), False
    bpy.ops.object.mode_set(mode="OBJECT")
    aim = toy.rig.pose.bones["MCH-eye.L"].constraints.new("DAMPED_TRACK")
    aim.target, aim.subtarget = toy.rig, "eye_target.L"
    addon.make_species()
    addon.breed(count=1)
    bpy.context.scene.genetic.character.age = 4
    name = spawned_characters()[0].rig.name
    addon.make_editable()
    bpy.context.view_layer.update()
    eye = bpy.data.objects[name].pose.bones["MCH-eye.L"]
    np.testing.assert_allclose(eye.matrix, eye.bone.matrix_local, atol=1e-3)


@pytest.mark.parametrize("age", [9, 30])
def test_an_editable_hero_of_a_rigify_rig_rests_as_it_stood_and_its_controls_work(addon, age):
    source = generated_rig()
    bones = [bone for bone in source.data.bones if bone.use_deform and "breast" not in bone.name]
    layout = {bone.name: ("Root", bone.head_local, bone.tail_local, 0.04) for bone in bones}
    template = tubes("Body", source, layout, flat("Skin", (0.6, 0.35, 0.22)), layout=layout)
    choose(template)
    addon.make_species()
    addon.breed(count=1)
    bpy.context.scene.genetic_sliders.leg_length = bpy.context.scene.genetic_sliders.height = 1
    bpy.context.scene.genetic.character.age = age
    (character,) = spawned_characters()
    name, wanted, untouched = character.rig.name, shown(parts(character)["Body"]), shown(template)
    addon.make_editable()
    rig, body = bpy.data.objects[name], bpy.data.objects[f"{name} Body"]
    np.testing.assert_allclose(shown(body), wanted, atol=5e-4)
    rig.pose.bones["thigh_parent.R"]["IK_Stretch"] = 0.0
    rig.update_tag()
    np.testing.assert_allclose(shown(body), wanted, atol=5e-4)
    rig.pose.bones["foot_ik.L"].location.z = 0.1
    assert np.linalg.norm(shown(body) - wanted, axis=1).max() > 0.09
    rig.pose.bones["thigh_parent.L"]["IK_FK"] = 1.0
    rig.update_tag()
    np.testing.assert_allclose(shown(body), wanted, atol=5e-4)
    assert np.array_equal(shown(template), untouched)


def textured(material, seed):
    pixels = np.random.default_rng(seed).integers(40, 200, (8, 8, 4)) | (0, 0, 0, 255)
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image, node.interpolation = bpy.data.images.new("Pattern", 8, 8), "Closest"
    node.image.pixels = (pixels / 255).ravel().tolist()
    node.image.pack()
    node.name = "Renamed"
    material.node_tree.links.new(node.outputs[0], shader(material).inputs[0])
    return decode(pixels[..., :3])


def test_the_file_renders_each_characters_colours_with_the_add_on_disabled(addon, tmp_path):
    make_toy()
    own = textured(bpy.data.materials["Skin"], 1)
    textured(bpy.data.materials["Iris"], 2)
    addon.make_species()
    for gene, kind in (("freckles", "real"), ("paint", "colour"), ("dye", "colour")):
        addon.add_gene(name=gene, kind=kind)
    addon.edit_binding(gene="freckles", kind="mix", material="Skin", other="Iris")
    addon.edit_binding(gene="paint", kind="tint", material="Skin", tolerance=0.6, contrast=0.7)
    addon.edit_binding(gene="dye", kind="input", material="Hair", input="Base Color")
    addon.breed(count=1)
    sliders = bpy.context.scene.genetic_sliders
    sliders.freckles, sliders.paint, sliders.dye = 0.4, (0.1, 0.2, 0.9), (0.9, 0.1, 0.3)
    (character,) = spawned_characters()
    looks = characters.developed_body(character, cache_of(species_block()).compiled()).looks
    names = {item.active_material.name: item.name for item in parts(character).values()}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "family.blend"))
    shape = shown(parts(character)["Body"])
    ui.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "family.blend"))
        np.testing.assert_allclose(shown(bpy.data.objects[names["Skin"]]), shape, atol=1e-6)
        for material in ("Skin", "Hair"):
            wanted = np.broadcast_to(looks[material].base_colour(), (8, 8, 3))
            np.testing.assert_allclose(rendered(bpy.data.objects[names[material]]), wanted, atol=0.015)
        np.testing.assert_allclose(rendered(bpy.data.objects["Body"]), own, atol=0.005)
    finally:
        ui.register()


def test_the_reader_sees_through_the_colour_nodes_and_removing_a_gene_takes_them_out(toy, addon):
    addon.breed(count=1)
    skin = bpy.data.materials["Skin"]
    addon.refresh()
    assert cache_of(species_block()).compiled().template.materials["Skin"].colour == pytest.approx(
        (0.6, 0.35, 0.22)
    )
    assert sum(node.type == "GROUP" for node in skin.node_tree.nodes) == 1
    settings = bpy.context.scene.genetic
    settings.gene_index = settings.genes.find("skin_colour")
    addon.remove_gene()
    addon.refresh()
    assert not shader(skin).inputs[0].is_linked
    assert shader(skin).inputs[0].default_value[:3] == pytest.approx((0.6, 0.35, 0.22))


def test_a_slider_works_in_pose_mode_and_changes_nobody_else(toy, addon):
    addon.spawn_family(generations=2)
    *others, child = spawned_characters()
    before = [shown(parts(character)["Body"]) for character in others]
    choose(child.rig)
    bpy.ops.object.mode_set(mode="POSE")
    bpy.context.scene.genetic_sliders.leg_length = -1
    bpy.context.scene.genetic_sliders.outfit = "full"
    assert child.rig.mode == "POSE"
    assert "Outfit_full" in parts(child)
    assert_as_developed(child)
    for character, points in zip(others, before, strict=True):
        assert np.array_equal(shown(parts(character)["Body"]), points)
