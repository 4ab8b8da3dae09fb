"""Turn pieces into marked Blender objects."""

import math
from functools import cache

import bpy
from numpy.typing import ArrayLike

from samples.villagers.objects import rounded

from .furniture import Piece
from .palette import paint

_COLLECTIONS = {
    "ground": "Ground",
    "obstacle": "Obstacles",
    "goal": "Goals",
    "start": "Starts",
    "path": "Paths",
    "prop": "Props",
    "none": "Dressing",
}


@cache
def collection(name: str, mark: str) -> bpy.types.Collection:
    made = bpy.data.collections.new(name)
    made["genetic_mark"] = mark
    bpy.context.scene.collection.children.link(made)
    return made


def add(
    name: str, data: bpy.types.ID | None, mark: str, at: ArrayLike = (0, 0, 0), yaw: float = 0
) -> bpy.types.Object:
    """A new object in the collection of its mark."""
    made = bpy.data.objects.new(name, data)
    made.location, made.rotation_euler.z = (*at, 0)[:3], math.radians(yaw)
    collection(_COLLECTIONS[mark], mark).objects.link(made)
    return made


@cache
def _mesh_of(piece: Piece) -> bpy.types.Mesh:
    """Shared by every copy of the piece."""
    data = bpy.data.meshes.new(piece.name)
    data.from_pydata(rounded(piece.mesh.points).tolist(), [], piece.mesh.faces)
    colours = list(dict.fromkeys(piece.mesh.materials))
    for colour in colours:
        data.materials.append(paint(colour))
    data.polygons.foreach_set("material_index", [colours.index(colour) for colour in piece.mesh.materials])
    data.shade_smooth()
    data.set_sharp_from_angle(angle=math.radians(38))
    return data


def place(piece: Piece, at: ArrayLike = (0, 0, 0), yaw: float = 0) -> bpy.types.Object:
    """The piece with its parts and its stands. `at` may leave out its height."""
    made = add(piece.name, _mesh_of(piece), piece.mark, at, yaw)
    for part in piece.parts:
        child = place(part)
        child.parent, child["genetic_mark"] = made, part.mark
    for number, (x, y, heading) in enumerate(piece.stands):
        stand = bpy.data.objects.new(f"Stand {number:02} of {made.name}", None)
        stand.parent, stand.location, stand.rotation_euler.z = made, (x, y, 0), math.radians(heading)
        stand.empty_display_type, stand.empty_display_size = "ARROWS", 0.2
        collection("Stands", "none").objects.link(stand)
    return made
