"""Builds a plain stand of stepped rows, and reads the artist's own."""

from __future__ import annotations

import math

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...body.mesh.seats import SEAT_WIDTH
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, transformed
from .. import bulk
from ..materials import shaders
from .character_objects import owning_character
from .grounds import read_surface
from .instances import is_background
from .placement import free_place

RISE = 0.37
"""The height of a row, in metres, on which the library's seated clips have their feet on the floor."""
_TREAD, _AISLE, _WALL = 0.9, 1.1, 0.2
_BLOCK = 24
"""The most seats between two aisles."""
_CONCRETE, _GREY = "Genetic Concrete", (0.3, 0.29, 0.28, 1.0)
_BOX = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def add_stand(
    collection: Collection, seats: int, *, width: float = SEAT_WIDTH, scale: float = 1.0, rise: float = 0.0
) -> Object:
    """Add a stand that faces -Y, with its origin at the foot of its first row, and at least so many seats.

    `width` and `rise` are a seat's, and `scale` is the people's height over 1.75, all in the scene's units.
    """
    rows = max(round(math.sqrt(seats / 5)), 1)
    blocks = math.ceil(seats / rows / _BLOCK)
    span, aisle = math.ceil(seats / rows / blocks) * width, _AISLE * scale
    rise, tread = rise or RISE * scale, max(_TREAD * scale, 1.3 * width)
    half, back = (blocks * (span + aisle) - aisle) / 2, rows * tread
    boxes = [((-half, back, 0), (half, back + _WALL * scale, rows * rise + scale))]
    for block in range(blocks):
        left = block * (span + aisle) - half
        boxes += [((left, n * tread, 0), (left + span, (n + 1) * tread, (n + 1) * rise)) for n in range(rows)]
        # The stairs are never level with a row, so that its seats end at the aisle.
        steps = ((n * tread / 3, (n + 0.9) * rise / 3) for n in range(3 * rows if block else 0))
        boxes += [((left - aisle, y, 0), (left, y + tread / 3, z)) for y, z in steps]
    ends = np.array(boxes)
    points = np.stack([ends[:, [x, y, z], [0, 1, 2]] for x in (0, 1) for y in (0, 1) for z in (0, 1)], axis=1)
    faces = (_BOX + 8 * np.arange(len(boxes))[:, None, None]).reshape(-1, 4)
    mesh = bpy.data.meshes.new("Stand")
    mesh.from_pydata(points.reshape(-1, 3).tolist(), [], faces.tolist())
    mesh.materials.append(_concrete())
    item = bpy.data.objects.new("Stand", mesh)
    collection.objects.link(item)
    return item


def place(stand: Object, scene: Scene, scale: float, focus: Floats | None) -> Floats:
    """Move a new stand behind the `focus` or, without one, to where there is room. Return its matrix."""
    width, depth, _ = np.ptp(bulk.read(stand.data.vertices, "co", 3), axis=0)
    if focus is None:
        origin = free_place(scene, width, 2 * depth, 1.5 * scale)
    else:
        origin = np.array([focus[0], focus[1] + max(4 * scale, width / 4), scene.cursor.location.z])
    # Beside any earlier stand that is in the way.
    others = [one for one in scene.objects if one.type == "MESH" and _CONCRETE in one.data.materials]
    for other in sorted(others, key=lambda one: one.location.x):
        room = (width + other.dimensions.x) / 2 + _AISLE * scale
        if abs(other.location.x - origin[0]) < room and abs(other.location.y - origin[1]) < depth:
            origin[0] = other.location.x + room
    stand.location = tuple(origin)
    return np.array(stand.matrix_basis)


def _concrete() -> bpy.types.Material:
    material: bpy.types.Material | None = bpy.data.materials.get((_CONCRETE, None))
    if material is None:
        material = shaders.new_material(_CONCRETE)
        material.diffuse_color = shaders.colour_input(shaders.main_shader(material)).default_value = _GREY
    return material


def own_triangles(mesh: bpy.types.Mesh) -> Floats:
    """Return a mesh's (triangles, 3, 3) corners in its own space."""
    mesh.calc_loop_triangles()
    return bulk.read(mesh.vertices, "co", 3)[bulk.read(mesh.loop_triangles, "vertices", 3, np.int32)]


def read_stand(stand: Object, group: str = "") -> tuple[Floats, Floats]:
    """Return the (triangles, 3, 3) of an object, its children and their instances, and their weights.

    With a vertex `group`, only the object's own faces have any weight.
    """
    related = (stand, *stand.children_recursive)
    family = {item for item in related if not (owning_character(item) or is_background(item))}
    own = [item for item in family if item.type == "MESH" or (group and item == stand)]
    own.sort(key=lambda item: item.name)
    pieces = [read_surface(item, group if item == stand else "") for item in own]
    weights = [shares * (not group or item == stand) for item, (_, shares) in zip(own, pieces, strict=True)]
    triangles = [corners for corners, _ in pieces]
    for one in bpy.context.evaluated_depsgraph_get().object_instances:
        if one.is_instance and one.parent.original in family and one.object.type == "MESH":
            triangles.append(transformed(own_triangles(one.object.data), np.array(one.matrix_world)))
            weights.append(np.full(triangles[-1].shape[:2], float(not group)))
    if not sum(map(len, triangles)):
        raise GeneticError(f"'{stand.name}' has no faces to sit on. Choose a stand, a bench or their parent.")
    return np.concatenate(triangles).astype(float), np.concatenate(weights)
