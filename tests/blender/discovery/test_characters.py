"""A character is read whole however its objects are arranged, and what cannot be read is named."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon import inspect
from genetic_addon.blender.discovery.characters import characters_of, find_characters
from genetic_addon.body.anatomy.model import describe
from genetic_addon.body.wardrobe.roles import part_role
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.progress import finish
from genetic_addon.scene.species import make_species_steps
from genetic_addon.scene.state import cache_of
from support.sdk import farthest
from support.toy import BONES, TORSO, evaluated, flat, make_rig, make_toy, save, species_of_scene, tubes

TAIL = {
    "Root": (None, (0, 0.1, 1.7), (0, 0.16, 1.55), 0.03),
    "Tip": ("Root", (0, 0.16, 1.55), (0, 0.2, 1.3), 0.02),
}


@pytest.fixture
def toy(scene):
    return make_toy(keys=False, wardrobe=False)


def new(name, data=None):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def hang(item, parent, bone=""):
    """Parent it, and leave it where it is."""
    bpy.context.view_layer.update()
    world = item.matrix_world.copy()
    item.parent = parent
    if bone:
        item.parent_type, item.parent_bone = "BONE", bone
    bpy.context.view_layer.update()
    item.matrix_world = world
    return item


def block(name, centre, size, origin=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=origin)
    item = bpy.context.object
    item.name = name
    item.data.transform(Matrix.Translation(np.subtract(centre, origin)) @ Matrix.Diagonal((*size, 1)))
    return item


def warnings(loaded):
    return {note.subject: note.reason for note in loaded.notes if note.grade == "warning"}


def bones_of(template, name):
    part = template.parts[name]
    return {template.skeleton.names[joint] for joint in part.joints[part.weights > 0]}


def assert_in_place(template, item):
    world = template.parts[item.name].transformed(template.to_world).positions
    assert farthest(world, evaluated(item)) < 1e-5


def ponytail():
    rig = new("Ponytail rig", bpy.data.armatures.new("Ponytail rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail, _) in TAIL.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    layout = {name: (parent or "Tip", *rest) for name, (parent, *rest) in TAIL.items()}
    return rig, tubes("Ponytail", rig, list(TAIL), flat("Hair", (0.1, 0.05, 0)), layout=layout)


@pytest.mark.parametrize("link", ["bone parent", "object parent", "child of", "bone constraint", "none"])
def test_hair_on_its_own_armature_follows_the_head(toy, link):
    rig, hair = ponytail()
    if link.endswith("parent"):
        hang(rig, toy.rig, "Head" if link == "bone parent" else "")
    elif link != "none":
        constraint = (rig if link == "child of" else rig.pose.bones["Root"]).constraints.new("CHILD_OF")
        constraint.target, constraint.subtarget = toy.rig, "Head"
        constraint.inverse_matrix = toy.rig.data.bones["Head"].matrix_local.inverted()
        constraint.set_inverse_pending = False
    if link in ("bone parent", "child of"):
        toy.rig.location = (2, 1, 0)
    loaded = species_of_scene()
    assert bones_of(loaded.template, "Ponytail") == {"Head"} and not warnings(loaded)
    assert_in_place(loaded.template, hair)


def test_an_outfit_on_a_copy_of_the_armature_keeps_its_weights(toy):
    tubes("Suit", hang(make_rig("Suit rig"), toy.rig), TORSO, flat("Cloth", (0, 0, 1)), 0.01, sides=12)
    assert bones_of(species_of_scene().template, "Suit") == set(TORSO)


def test_a_relative_carried_on_a_bone_stays_a_character(toy):
    hang(make_toy("Baby", keys=False, wardrobe=False).rig, toy.rig, "Chest").scale = (0.3, 0.3, 0.3)
    assert len(find_characters(bpy.context.scene.objects)) == 2


PIECES = {
    "torso": ("", (0, 0, 1.2), (0.4, 0.22, 0.6), (0, 0, 0.9)),
    "head": ("torso", (0, 0, 1.65), (0.25, 0.25, 0.28), (0, 0, 1.5)),
} | {
    f"{name}.{side}": (parent.format(side), (sign * centre[0], *centre[1:]), size, (sign * at[0], *at[1:]))
    for side, sign in (("L", 1), ("R", -1))
    for name, parent, centre, size, at in (
        ("arm", "torso", (0.36, 0, 1.42), (0.3, 0.1, 0.1), (0.21, 0, 1.42)),
        ("forearm", "arm.{}", (0.66, 0, 1.42), (0.3, 0.09, 0.09), (0.51, 0, 1.42)),
        ("thigh", "torso", (0.1, 0, 0.7), (0.15, 0.15, 0.4), (0.1, 0, 0.9)),
        ("shin", "thigh.{}", (0.1, 0, 0.29), (0.12, 0.12, 0.42), (0.1, 0, 0.5)),
        ("foot", "shin.{}", (0.1, -0.07, 0.04), (0.12, 0.28, 0.08), (0.1, 0, 0.08)),
    )
}


@pytest.mark.parametrize("hierarchy", ["nested", "joint empties", "flat", "none"])
def test_rigid_pieces_are_one_character_with_a_bone_at_each_joint(scene, hierarchy):
    root, species_blocks = new("Robot"), {}
    hang(block("Floor", (0, 0, -0.05), (9, 9, 0.1)), root)
    for name, (parent, centre, size, joint) in PIECES.items():
        species_blocks[name] = piece = block(
            name, centre, size, joint if hierarchy == "nested" else (0, 0, 0)
        )
        if hierarchy == "joint empties":
            species_blocks[name] = new(f"Joint of {name}")
            species_blocks[name].location = joint
            hang(piece, species_blocks[name])
        if hierarchy != "none":
            hang(species_blocks[name], root if hierarchy == "flat" else species_blocks.get(parent, root))
    loaded = species_of_scene()
    template, skeleton = loaded.template, loaded.template.skeleton
    assert template.parts.keys() == PIECES.keys() and not warnings(loaded)
    for name, (parent, _, _, joint) in PIECES.items():
        assert bones_of(template, name) == {name}
        assert skeleton.names[skeleton.parents[skeleton.index[name]]] == (parent or "Root")
        assert skeleton.heads[skeleton.index[name]] == pytest.approx(joint, abs=0.02)
    limbs = describe(template.anatomy, skeleton)["limbs"]
    assert [(limb["side"], limb["bend"]) for limb in limbs if limb["kind"] == "leg"] == [
        ("left", "shin.L"),
        ("right", "shin.R"),
    ]


def test_unrigged_relatives_in_a_row_under_one_empty_stay_apart(toy):
    root = new("Family")
    for number in range(3):
        hang(new(f"Relative {number}", toy.body.data.copy()), root).location.x = 1.5 * number
    assert [len(found.meshes) for found in find_characters(root.children)] == [1, 1, 1]


def test_a_body_in_sections_is_not_taken_for_the_suit_that_it_is_named_after(scene):
    rig = make_rig("Man")
    legs = [bone for bone in BONES if "Leg" in bone or "Foot" in bone]
    for name, bones in (("Head", ["Head"]), ("Body", ["Hips", "Chest", "Neck"]), ("Legs", legs)):
        tubes(f"Suit_{name}", rig, bones, flat("Skin", (0.6, 0.4, 0.3)))
    assert {part_role(part) for part in species_of_scene().template.parts.values()} == {""}


@pytest.mark.parametrize("override", [False, True])
def test_a_linked_character_is_read_with_its_hidden_parts_hidden(scene, tmp_path, override):
    make_toy(keys=False)
    collection = bpy.data.collections.new("Hero")
    for item in scene.objects:
        collection.objects.link(item)
    expected = inspect(save(tmp_path / "plain.blend"))
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {collection})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Hero"]
    if override:
        wanted.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    else:
        instance = new("Instance")
        instance.instance_type, instance.instance_collection = "COLLECTION", wanted.collections[0]
        assert characters_of([instance], bpy.context.scene.objects)[0].rig.name == "Toy"
    assert inspect(save(tmp_path / "shot.blend")) == expected
    if not override:
        instance.scale = (2, 2, 2)
        assert "scale" in warnings(species_of_scene())["Instance"]


@pytest.mark.parametrize(
    "names",
    [
        ("man_LOD0", "man_LOD1", "man_LOD2"),
        ("Body", "Body.lod1", "Body.lod2"),
        ("LOD1_Body", "LOD2_Body", "Merged_LOD3"),
        ("m_hipoly_bones", "m_midpoly_bones", "m_lowpoly_bones"),
    ],
)
@pytest.mark.parametrize("own_rigs", [False, True])
def test_only_the_finest_level_of_detail_is_read(toy, names, own_rigs):
    toy.body.name = names[0]
    for name, sides in zip(names[1:], (6, 4), strict=True):
        rig = make_rig(f"{name} rig") if own_rigs else toy.rig
        tubes(name, rig, list(BONES)[1:], flat("Skin", (0.6, 0.4, 0.3)), sides=sides)
    loaded = species_of_scene()
    assert list(loaded.template.parts) == [names[0]] and not warnings(loaded)
    assert {note.subject for note in loaded.notes if "level of detail" in note.reason} == set(names[1:])


def on_the_head(kind):
    """An object that is no mesh, and has faces."""
    if kind == "collection":
        item, brim = new("Thing"), block("Brim", (0, 0, 0), (0.3, 0.3, 0.02))
        item.instance_type, item.instance_collection = "COLLECTION", bpy.data.collections.new("Hat")
        item.instance_collection.objects.link(brim)
        bpy.context.scene.collection.objects.unlink(brim)
        data = brim.data
    elif kind == "metaball":
        item = new("Thing", data := bpy.data.metaballs.new("Thing"))
        data.elements.new()
        item.scale = (0.05, 0.05, 0.05)
    else:
        item = new("Thing", data := bpy.data.curves.new("Thing", kind))
        if kind == "FONT":
            data.body, data.size = "7", 0.1
        else:
            data.dimensions, data.bevel_depth = "3D", 0.02
            points = data.splines.new("POLY").points
            points.add(1)
            points[1].co = (0, 0.1, -0.2, 1)
    data.materials.append(flat("Red", (1, 0, 0)))
    item.location = (0, 0.05, 1.72)
    return item


@pytest.mark.parametrize("kind", ["CURVE", "FONT", "metaball", "collection"])
def test_what_blender_can_make_faces_of_arrives_as_a_part(toy, kind):
    hang(on_the_head(kind), toy.rig, "Head")
    drawn = [
        (shown.matrix_world @ vertex.co)[:]
        for shown in bpy.context.evaluated_depsgraph_get().object_instances
        if shown.is_instance
        for vertex in shown.object.data.vertices
    ]
    toy.rig.pose.bones["Neck"].location.x = 0.3
    scene = bpy.context.scene
    species_block = finish(make_species_steps(find_characters(scene.objects), scene, Recipe()))
    loaded = cache_of(species_block).loaded()
    part = loaded.template.parts["Thing"]
    assert farthest(part.positions, np.array(drawn)) < 1e-5
    assert {part.materials[slot] for slot in part.face_materials} == {"Red"}
    assert bones_of(loaded.template, "Thing") == {"Head"} and not warnings(loaded)
    shared = cache_of(species_block).shared_meshes()["Thing"].mesh
    assert (
        len(shared.vertices) == len(drawn)
        and shared.materials[shared.polygons[0].material_index].name == "Red"
    )


def test_whatever_renders_and_is_left_out_is_named(toy):
    toy.body.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    strands = bpy.data.hair_curves.new("Beard")
    strands.add_curves([2])
    hang(new("Beard", strands), toy.body)
    block("Badge", (0, -0.16, 1.3), (0.05, 0.01, 0.05))
    studs = hang(block("Studs", (0, 0, 1), (0.3, 0.3, 0.05)), toy.rig, "Hips")
    studs.instance_type = "VERTS"
    hang(block("Stud", (0, 0, 0), (0.01, 0.01, 0.01)), studs)
    cuff = hang(block("Cuff", (0.6, 0, 1.25), (0.1, 0.1, 0.1)), toy.rig, "LowerArm.L")
    cuff.modifiers.new("Other side", "MIRROR").show_viewport = False
    said = warnings(species_of_scene())
    assert said.keys() == {"Body", "Beard", "Badge", "Studs", "Cuff"}
    assert "'Fur'" in said["Body"] and "hair cards" in said["Beard"] and "Parent" in said["Badge"]
    assert "instances" in said["Studs"] and "'Other side'" in said["Cuff"]


def test_scenery_and_what_does_not_render_raise_no_alarm(toy):
    block("Floor", (0, 0, -0.05), (9, 9, 0.1))
    block("Pebble", (0.2, 0, 0.01), (0.02, 0.02, 0.02))
    block("Crate", (2, 0, 0.5), (1, 1, 1))
    block("Cutter", (0, 0, 1), (0.2, 0.2, 0.2)).hide_render = True
    toy.rig.pose.bones["Head"].custom_shape = block("Widget", (0, 0, 1), (0.2, 0.2, 0.2))
    hang(new("Path", bpy.data.curves.new("Path", "CURVE")), toy.rig)
    loaded = species_of_scene()
    assert list(loaded.template.parts) == ["Body"] and not warnings(loaded)


def test_a_part_that_the_reader_overlooks_is_named(toy):
    sources = find_characters(bpy.context.scene.objects)
    hang(block("Hat", (0, 0, 1.75), (0.2, 0.2, 0.1)), toy.rig, "Head")
    species_block = finish(make_species_steps(sources, bpy.context.scene, Recipe()))
    assert warnings(cache_of(species_block).loaded()).keys() == {"Hat"}


@pytest.mark.parametrize("node", ["", "ShaderNodeVertexColor", "ShaderNodeAttribute"])
def test_only_a_colour_attribute_that_a_material_shows_is_kept_and_only_on_its_faces(toy, node):
    mesh = toy.body.data
    for name, colour in (("Mask", (1, 0, 0, 1)), ("Paint", (0, 1, 0, 0.5))):
        mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set(
            "color", colour * len(mesh.vertices)
        )
    mesh.color_attributes.default_color_name = "Mask"
    mesh.materials.append(painted := flat("Painted", (1, 1, 1)))
    mesh.polygons[0].material_index = 1
    if node:
        source = painted.node_tree.nodes.new(node)
        setattr(source, "layer_name" if "Color" in node else "attribute_name", "Paint")
        shader = next(node for node in painted.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        painted.node_tree.links.new(source.outputs["Color"], shader.inputs["Base Color"])
    template = species_of_scene().template
    colours = template.body.colours
    if node:
        assert np.allclose(colours[:4], (0, 1, 0, 1), atol=1e-3) and (colours[4:] == 1).all()
        assert template.materials["Painted"].colour == pytest.approx((1, 1, 1), abs=1e-3)
    else:
        assert colours is None
