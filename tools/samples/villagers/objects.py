"""Turn meshes and bones into Blender objects."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from . import rig
from .materials import material
from .maths import Array
from .mesh import Mesh


def rounded(points: Array) -> Array:
    """Snapped to 0.06 mm, which cannot be seen and lets the file compress far better."""
    return np.round(points * 2**14) / 2**14 + 0.0


def facing_outwards(mesh: Mesh) -> Mesh:
    import bmesh  # Exists only once bpy has been imported.

    edit = bmesh.new()
    vertices = [edit.verts.new(point) for point in mesh.points]
    edit.verts.index_update()
    faces = [edit.faces.new([vertices[corner] for corner in face]) for face in mesh.faces]
    bmesh.ops.recalc_face_normals(edit, faces=faces)
    turned = [tuple(vertex.index for vertex in face.verts) for face in faces]
    edit.free()
    return Mesh(mesh.points, turned, mesh.materials)


def select(*objects: bpy.types.Object) -> None:
    """Select only these, and make the last active."""
    for other in bpy.context.scene.objects:
        other.select_set(other in objects)
    bpy.context.view_layer.objects.active = objects[-1]


@contextmanager
def editing(target: bpy.types.Object) -> Iterator[None]:
    select(target)
    bpy.ops.object.mode_set(mode="EDIT")
    yield
    bpy.ops.object.mode_set(mode="OBJECT")


def add_armature() -> bpy.types.Object:
    armature = bpy.data.objects.new("Villager", bpy.data.armatures.new("Villager"))
    bpy.context.scene.collection.objects.link(armature)
    armature.data.display_type = "STICK"
    with editing(armature):
        for bone in rig.bones():
            made = armature.data.edit_bones.new(bone.name)
            made.head, made.tail = bone.head, bone.tail
            made.align_roll(bone.facing)
            made.use_deform = bone.parent is not None
            if bone.parent:
                made.parent = armature.data.edit_bones[bone.parent]
    return armature


def add_mesh(name: str, mesh: Mesh, armature: bpy.types.Object) -> bpy.types.Object:
    data = bpy.data.meshes.new(name)
    data.from_pydata(rounded(mesh.points).tolist(), [], mesh.faces)
    names = list(dict.fromkeys(mesh.materials))
    for used in names:
        data.materials.append(material(used))
    data.polygons.foreach_set("material_index", [names.index(used) for used in mesh.materials])
    data.shade_smooth()
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    made.parent = armature
    made.modifiers.new("Armature", "ARMATURE").object = armature
    return made


def add_keys(target: bpy.types.Object, basis: Array, offsets: dict[str, Array]) -> None:
    target.shape_key_add(name="Basis")
    for name, offset in offsets.items():
        key = target.shape_key_add(name=name, from_mix=False)
        key.data.foreach_set("co", (rounded(basis) + rounded(offset)).ravel())
        key.value = 0


def add_mask(body: bpy.types.Object, part: bpy.types.Object, covered: np.ndarray) -> None:
    """Hide the skin that a part covers, while the part is shown."""
    name = f"Mask.{part.name}"
    body.vertex_groups.new(name=name).add(np.flatnonzero(covered).tolist(), 1, "REPLACE")
    mask = body.modifiers.new(name, "MASK")
    mask.vertex_group = name
    mask.invert_vertex_group = True
    mask.show_viewport = mask.show_render = not part.hide_render
