"""A small rigged person built in code, with keys, a wardrobe and materials, for tests to alter."""

from dataclasses import dataclass

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.materials.shaders import new_material
from genetic_addon.formats.recipe import recipe_from_data
from genetic_addon.jobs.loaded_species import read_species

_CENTRE = {
    "Root": (None, (0, 0, 0), (0, 0.2, 0), 0),
    "Hips": ("Root", (0, 0, 0.9), (0, 0, 1.1), 0.14),
    "Chest": ("Hips", (0, 0, 1.1), (0, 0, 1.42), 0.15),
    "Neck": ("Chest", (0, 0, 1.42), (0, 0, 1.5), 0.05),
    "Head": ("Neck", (0, 0, 1.5), (0, 0, 1.72), 0.09),
}
_LEFT = {
    "UpperArm": ("Chest", (0.18, 0, 1.38), (0.44, 0.01, 1.3), 0.045),
    "LowerArm": ("UpperArm", (0.44, 0.01, 1.3), (0.68, -0.02, 1.22), 0.04),
    "Hand": ("LowerArm", (0.68, -0.02, 1.22), (0.82, -0.03, 1.18), 0.03),
    "UpperLeg": ("Hips", (0.09, 0, 0.9), (0.1, -0.02, 0.5), 0.07),
    "LowerLeg": ("UpperLeg", (0.1, -0.02, 0.5), (0.1, 0, 0.08), 0.05),
    "Foot": ("LowerLeg", (0.1, 0, 0.08), (0.1, -0.17, 0.04), 0.04),
}
BONES = _CENTRE | {
    f"{name}.{side}": (
        f"{parent}.{side}" if parent in _LEFT else parent,
        (sign * head[0], *head[1:]),
        (sign * tail[0], *tail[1:]),
        radius,
    )
    for side, sign in (("L", 1), ("R", -1))
    for name, (parent, head, tail, radius) in _LEFT.items()
}
TORSO = ["Hips", "Chest", "UpperLeg.L", "UpperLeg.R"]


@dataclass
class Toy:
    rig: bpy.types.Object
    body: bpy.types.Object
    parts: dict


def flat(name, colour):
    material = bpy.data.materials.get(name) or new_material(name)
    shader(material).inputs["Base Color"].default_value = (*colour, 1)
    return material


def shader(material):
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def positions(item):
    return np.array([vertex.co[:] for vertex in item.data.vertices])


def evaluated(item):
    """World positions of the vertices that have faces, as Blender shows the object."""
    bpy.context.view_layer.update()
    shown = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    used = sorted({loop.vertex_index for loop in shown.data.loops})
    return np.array([(shown.matrix_world @ shown.data.vertices[index].co)[:] for index in used])


def add_key(item, name, move):
    """`move` takes (n, 3) positions and returns their offsets."""
    if not item.data.shape_keys:
        item.shape_key_add(name="Basis")
    block = item.shape_key_add(name=name, from_mix=False)
    points = positions(item)
    block.data.foreach_set("co", (points + move(points)).astype(np.float32).ravel())
    block.value = 0
    return block


def bump(centre, radius, push):
    return lambda p: np.clip(1 - np.linalg.norm(p - centre, axis=1, keepdims=True) / radius, 0, 1) * push


def longer_legs(amount):
    """The feet go down, as with a sculpted key; the hips stay."""
    return lambda p: np.clip((0.9 - p[:, 2:]) / 0.8, 0, 1) * (0, 0, -amount)


def tubes(name, rig, bones, material, grow=0.0, sides=10, rings=5, layout=BONES):
    """A closed tube around each bone, weighted to it and, near its head, to its parent."""
    points, faces, weights = [], [], []
    for bone in bones:
        parent, head, tail, radius = layout[bone]
        head, tail, start = Vector(head), Vector(tail), len(points)
        axis = (tail - head).normalized()
        across = Vector((0, 0, 1) if bone.startswith("Foot") else (0, 1, 0)).cross(axis).normalized()
        for ring in range(rings):
            share = 0.5 if ring == 0 and parent != "Root" else 0
            for side in range(sides):
                out = Matrix.Rotation(2 * np.pi * side / sides, 3, axis) @ across
                points.append(head.lerp(tail, ring / (rings - 1)) + out * (radius + grow))
                weights.append({bone: 1 - share, parent: share})
        grid = start + np.arange(rings * sides).reshape(rings, sides)
        turned = np.roll(grid, -1, axis=1)
        faces += np.stack([grid[:-1], turned[:-1], turned[1:], grid[1:]], axis=-1).reshape(-1, 4).tolist()
        faces += [grid[0, ::-1].tolist(), grid[-1].tolist()]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    return _skinned(name, mesh, rig, material, weights)


def _skinned(name, mesh, rig, material, weights):
    mesh.shade_smooth()
    mesh.materials.append(material)
    uvs = mesh.uv_layers.new(name="UVMap")
    for loop in mesh.loops:
        x, _, z = mesh.vertices[loop.vertex_index].co
        uvs.uv[loop.index].vector = (x / 1.8 + 0.5, z / 1.8)
    item = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(item)
    for vertex, shares in enumerate(weights):
        for bone, share in shares.items():
            if share:
                (item.vertex_groups.get(bone) or item.vertex_groups.new(name=bone)).add(
                    [vertex], share, "ADD"
                )
    item.parent = rig
    item.modifiers.new("Armature", "ARMATURE").object = rig
    return item


def eyeballs(name, rig):
    mesh, balls = bpy.data.meshes.new(name), bmesh.new()
    for x in (-0.035, 0.035):
        bmesh.ops.create_icosphere(
            balls, subdivisions=2, radius=0.015, matrix=Matrix.Translation((x, -0.08, 1.63))
        )
    balls.to_mesh(mesh)
    return _skinned(name, mesh, rig, flat("Iris", (0.05, 0.2, 0.4)), [{"Head": 1}] * len(mesh.vertices))


def make_rig(name):
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone, (parent, head, tail, _) in BONES.items():
        made = rig.data.edit_bones.new(bone)
        made.head, made.tail, made.parent = head, tail, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def make_toy(name="Toy", *, keys=True, wardrobe=True):
    """In the open scene, 1.72 m tall, facing -Y."""
    rig = make_rig(name)
    body = tubes("Body", rig, list(BONES)[1:], flat("Skin", (0.6, 0.35, 0.22)))
    if keys:
        for end, sign in (("decr", -1), ("incr", 1)):
            add_key(body, f"nose-length-{end}", bump((0, -0.09, 1.61), 0.05, (0, -0.008 * sign, 0)))
            add_key(body, f"leg-length-{end}", longer_legs(0.04 * sign))
            add_key(body, f"body-weight-{end}", lambda p, s=sign: p * (0, 0.25 * s, 0) * (p[:, 2:] < 1.43))
        add_key(body, "Female", lambda p: p * -0.04)
        add_key(body, "Male", lambda p: p * 0.04)
        add_key(body, "Smile", bump((0, -0.09, 1.55), 0.06, (0, 0, 0.01)))
    parts = {}
    if wardrobe:
        parts["Eyes"] = eyeballs("Eyes", rig)
        for style, grow in (("crop", 0.01), ("mop", 0.025)):
            parts[f"Hair_{style}"] = tubes(
                f"Hair_{style}", rig, ["Head"], flat("Hair", (0.1, 0.05, 0.02)), grow
            )
        for style, bones in (("short", TORSO), ("full", [*TORSO, "LowerLeg.L", "LowerLeg.R"])):
            part = f"Outfit_{style}"
            parts[part] = tubes(part, rig, bones, flat(f"Cloth_{style}", (0.1, 0.3, 0.1)), 0.01, sides=12)
            covered = {body.vertex_groups[bone].index for bone in bones}
            hidden = [v.index for v in body.data.vertices if all(g.group in covered for g in v.groups)]
            body.vertex_groups.new(name=f"Mask.{part}").add(hidden, 1, "REPLACE")
            mask = body.modifiers.new(f"Mask.{part}", "MASK")
            mask.vertex_group, mask.invert_vertex_group = f"Mask.{part}", True
            mask.show_viewport = mask.show_render = style == "short"
        parts["Hair_mop"].hide_render = parts["Outfit_full"].hide_render = True
    return Toy(rig, body, parts)


def species_of_scene(recipe=None):
    """The open scene's characters, read and mapped."""
    scene = bpy.context.scene
    return read_species(find_characters(scene.objects), scene, recipe_from_data(recipe or {}))


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path
