"""Building a preset's pieces in the scene, in a collection that the next preset replaces."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Sequence

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...life.direction.presets import Piece
from .. import bulk
from ..discovery.attachment import ancestors, rest_matrix
from ..discovery.characters import metres_per_unit
from ..spawn.character_objects import is_spawned
from ..spawn.stands import add_stand, own_triangles
from . import zones
from .furniture import new_piece
from .marks import MARK, SHOT, marked, rendered
from .seats import SEAT_WIDTH

_EYE_LEVEL, _LENS = 1.6, 35.0
_CLEAR = np.array([(-0.6, -0.5), (0.6, -0.5), (0.9, 1.5), (-0.9, 1.5)])
"""The ground round the camera, in metres, that people keep off."""


def earlier_pieces(scene: Scene) -> list[Object]:
    return [item for item in scene.objects if SHOT in item]


def unmarked_set(scene: Scene, without: Collection[Object]) -> dict[Object, str]:
    """Return the marks that suit the meshes which render and have none: wide level ones are ground."""
    known = {each.item for each in marked(scene)} | {*without}
    items = [
        item for item in dict.fromkeys(rendered(scene)) if item.type == "MESH" or item.instance_collection
    ]
    items = [one for one in items if known.isdisjoint((one, *ancestors(one))) and not is_spawned(one)]
    operands = {
        getattr(one, "object", None) for item in items for one in item.modifiers if one.type == "BOOLEAN"
    }
    metres, marks = metres_per_unit(scene), {}
    for item in (item for item in items if not (item.library or item in operands or item.find_armature())):
        marks[item] = "obstacle"
        if item.type == "MESH" and len(corners := own_triangles(item.data)):
            corners = corners @ rest_matrix(item)[:3, :3].T * metres
            normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
            areas = np.linalg.norm(normals, axis=1)
            level = areas[np.abs(normals[:, 2]) > 0.8 * areas].sum()
            marks[item] = "ground" if level > max(0.8 * areas.sum(), 20) else "obstacle"
    return marks


def build(
    name: str, pieces: Sequence[Piece], scene: Scene, height: Callable[[complex], float]
) -> tuple[bpy.types.Collection, Object]:
    """Make the pieces in a collection that is in no scene yet. Return it, and the camera."""
    collection, unit, made = bpy.data.collections.new(name), 1 / metres_per_unit(scene), {}
    for number, piece in enumerate(pieces):
        place = [value * unit for value in (piece.at.real, piece.at.imag, height(piece.at))]
        if piece.kind == "Zone":
            item = zones.new_zone(
                piece.name, collection, place, [side * unit for side in piece.size], piece.heading
            )
        elif piece.kind == "Path":
            item = zones.new_path(
                piece.name, collection, [(p.real * unit, p.imag * unit, height(p) * unit) for p in piece.line]
            )
        elif piece.kind == "Camera":
            item = _camera(collection, place, piece.heading, unit)
        else:
            item = _thing(piece, number, collection)
            item.location, item.rotation_euler.z, item.scale = place, piece.heading, (unit,) * 3
        if not item.users_collection:
            collection.objects.link(item)
        if piece.activity:
            zones.set_activity([item], 1 / unit, **vars(piece.activity))
        made[piece.name or piece.kind] = item
    for piece in (piece for piece in pieces if piece.focus):
        zones.set_focus(item := made[piece.name or piece.kind], made[piece.focus])
        if piece.parent:
            item.parent, item.matrix_parent_inverse = (
                made[piece.parent],
                made[piece.parent].matrix_basis.inverted(),
            )
            item.show_name = False
    for block in (collection, *collection.objects):
        block[SHOT] = True
    return collection, made["Camera"]


def _thing(piece: Piece, number: int, collection: bpy.types.Collection) -> Object:
    if piece.kind == "Focus":
        item = bpy.data.objects.new(piece.name, None)
        item.show_name = True
        return item
    if piece.kind == "Stand":
        item = add_stand(collection, int(piece.size[0]), width=SEAT_WIDTH)
    else:
        item = new_piece(piece.kind, *piece.size, number)
    item.name, item[MARK] = piece.name or item.name, "ground" if piece.kind == "Paving" else "obstacle"
    return item


def _camera(collection: bpy.types.Collection, place: Sequence[float], heading: float, unit: float) -> Object:
    """Add a camera at eye level, with an unseen obstacle round it so that nobody walks into the lens."""
    camera = bpy.data.objects.new("Shot Camera", bpy.data.cameras.new("Shot Camera"))
    camera.data.lens, camera.data.clip_start, camera.data.clip_end = _LENS, 0.1 * unit, 500 * unit
    camera.location = (*place[:2], place[2] + _EYE_LEVEL * unit)
    camera.rotation_euler = (math.radians(88), 0, heading)
    points = np.array([(*corner, z) for z in (0, 2) for corner in _CLEAR]) * unit
    sides = np.array([(n, (n + 1) % 4, (n + 1) % 4 + 4, n + 4) for n in range(4)] + [(4, 5, 6, 7)])
    fence = bpy.data.objects.new(
        "Keep Clear", bulk.new_mesh("Keep Clear", points, sides.ravel(), np.full(5, 4))
    )
    fence.matrix_basis = Matrix.Translation(place) @ Matrix.Rotation(heading, 4, "Z")
    fence.parent, fence.matrix_parent_inverse = camera, camera.matrix_basis.inverted()
    fence[MARK], fence.hide_render, fence.hide_viewport = "obstacle", True, True
    collection.objects.link(fence)
    return camera


def add_daylight(scene: Scene, collection: bpy.types.Collection, heading: float) -> None:
    """Add a sun behind the camera's shoulder and a sky, where the scene has none of its own."""
    if not any(item.type == "LIGHT" and item.data.type == "SUN" for item in rendered(scene)):
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.data.color, sun.data.angle = 4.0, (1.0, 0.93, 0.82), math.radians(3)
        sun.rotation_euler, sun[SHOT] = (math.radians(48), 0, heading - 0.45), True
        collection.objects.link(sun)
    if scene.world is None or _is_blank(scene.world):
        if (sky := bpy.data.worlds.get(("Genetic Sky", None))) is None:
            sky = bpy.data.worlds.new("Genetic Sky")
            sky.color = (0.5, 0.68, 1.0)
            if bpy.app.version < (5, 0, 0):
                sky.use_nodes = True
            background = next(node for node in sky.node_tree.nodes if node.type == "BACKGROUND")
            background.inputs[0].default_value, background.inputs[1].default_value = (*sky.color, 1), 0.9
        scene.world = sky


def _is_blank(world: bpy.types.World) -> bool:
    """Return whether a world is still the dark grey of a new file."""
    nodes = world.node_tree.nodes if world.node_tree else ()
    colours = [node.inputs[0].default_value[:3] for node in nodes if node.type == "BACKGROUND"]
    return len(nodes) <= 2 and bool(np.allclose(colours or [world.color[:]], 0.051, atol=0.002))


def remove_earlier(scene: Scene, into: bpy.types.Collection) -> None:
    """Remove what an earlier preset made. What the artist put into its collection moves `into` the new."""
    items = earlier_pieces(scene)
    data = [item.data for item in items if item.data and item.data.users == 1]
    for child in [child for item in items for child in item.children if SHOT not in child]:
        matrix, child.parent = Matrix(rest_matrix(child).tolist()), None
        child.matrix_basis = matrix
    bpy.data.batch_remove([*items, *data])
    for collection in [one for one in scene.collection.children_recursive if SHOT in one]:
        for item in collection.objects:
            into.objects.link(item)
        for inner in collection.children:
            into.children.link(inner)
        bpy.data.collections.remove(collection)


def name_plainly(collection: bpy.types.Collection) -> None:
    """Drop the numbers that a new preset's names got while the earlier one still had them."""
    for block in (collection, *(item for item in collection.objects if SHOT in item)):
        blocks = bpy.data.collections if block == collection else bpy.data.objects
        if (plain := re.sub(r"\.\d+$", "", block.name)) not in blocks:
            block.name = plain
