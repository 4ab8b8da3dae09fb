"""Reading a marked scene as the arrays that a crowd walks in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...diagnostics import Diagnostic, GeneticError
from ...life.scenery import Place, Scenery
from ...math3d.arrays import Floats, transformed
from .. import bulk
from ..discovery.attachment import rest_matrix
from ..discovery.characters import heading_in, metres_per_unit
from ..scratch import scratch_scene
from ..spawn.grounds import read_path
from .baked_actions import is_performing
from .marks import STOOD, Marked, marked
from .smart_objects import OFFERS, institution_of

_REMEDY = "Mark a mesh as ground, or put it in a collection called Ground."
_NOTHING = np.zeros((0, 3, 3))


def standing_place(rig: Object, scene: Scene) -> tuple[float, float, float]:
    """Return a rig's x and y in metres, and its heading. While a bake moves it, these are from before."""
    if STOOD in rig and is_performing(rig):
        x, y, heading = rig[STOOD]
        return x, y, heading
    matrix = rest_matrix(rig)
    x, y = (matrix[:2, 3] * metres_per_unit(scene)).tolist()
    return x, y, heading_in(matrix)


def read_set(scene: Scene) -> tuple[Scenery, list[Diagnostic]]:
    """Read the set as it is on the scene's first frame, with modifiers and instances, and any warnings."""
    everything, notes = marked(scene), []
    children: dict[Object, list[Object]] = {}
    for item in sorted(bpy.data.objects, key=lambda item: item.name):
        children.setdefault(item.parent, []).append(item)
    places = [each for each in everything if each.is_place]
    solid = [each for each in everything if each.mark in ("ground", "obstacle")]
    curves = [each for each in everything if each.mark == "path"]
    needed = [item for each in (*places, *solid, *curves) for item in (each.item, *each.instancers)]
    needed += [child for each in places for child in children.get(each.item, ())]
    with scratch_scene() as scratch:
        scratch.frame_current = scene.frame_start
        shown = _Shown(scratch, needed, metres_per_unit(scene))
        paths: dict[str, Floats] = {}
        for each in curves:
            lines = shown.lines(each) if each.item.type == "CURVE" else []
            for number, line in enumerate(lines, 1):
                paths[f"{each.name} {number}" if len(lines) > 1 else each.name] = line
            if not lines:
                reason = "it is marked as a path, but is no curve of two points."
                notes.append(Diagnostic("warning", each.name, reason))
        ground, obstacles = (
            np.concatenate([_NOTHING, *(shown.triangles(each) for each in solid if each.mark == mark)])
            for mark in ("ground", "obstacle")
        )
        found = {each.name: _place(each, children, shown) for each in places}
    if not len(ground):
        ground = _floor(scene, [obstacles, *paths.values(), *(place.centre for place in found.values())])
        reason = f"it has no ground, so they walk on a level floor. {_REMEDY}"
        notes.append(Diagnostic("warning", f"The set '{scene.name}'", reason))
    props = tuple(each.name for each in everything if each.mark == "prop")
    text = institution_of(scene)
    return Scenery(ground, obstacles, found, paths, props, text.as_string() if text else ""), notes


def _floor(scene: Scene, things: Sequence[Floats]) -> Floats:
    """Return two level triangles that lie under all that is marked, and reach well beyond."""
    points = np.concatenate([thing.reshape(-1, 3) for thing in things])
    if not len(points):
        raise GeneticError(f"The set '{scene.name}' has no ground, and nothing else is marked. {_REMEDY}")
    (x0, y0, z), (x1, y1, _) = points.min(axis=0) - (10, 10, 0), points.max(axis=0) + 10
    return np.array([[(x0, y0, z), (x1, y0, z), (x1, y1, z)], [(x0, y0, z), (x1, y1, z), (x0, y1, z)]])


def visible_copies(scratch: Scene, items: Iterable[Object]) -> dict[Object, Object]:
    """Link a visible copy of each object into `scratch`, since Blender evaluates only what is visible."""
    copies = {item: item.copy() for item in dict.fromkeys(items)}
    for copy in copies.values():
        copy.hide_viewport = False
        for modifier in copy.modifiers:
            modifier.show_viewport = modifier.show_render
        scratch.collection.objects.link(copy)
    return copies


class _Shown:
    """The evaluated shapes and places of marked objects."""

    def __init__(self, scratch: Scene, items: Iterable[Object], metres: float) -> None:
        self._metres = metres
        self._copies = visible_copies(scratch, items)
        for copy in self._copies.values():
            if copy.instance_type == "COLLECTION":
                copy.instance_type = "NONE"
        self._graph = bpy.context.evaluated_depsgraph_get()
        self._triangles: dict[Object, list[Floats]] = {}
        for instance in self._graph.object_instances:
            # A curve or a text that has a surface comes as an instance of that mesh.
            if instance.object.type == "MESH":
                owner = (instance.parent if instance.is_instance else instance.object).original
                corners = transformed(_corners(instance.object), np.array(instance.matrix_world))
                self._triangles.setdefault(owner, []).append(corners)

    def _own_matrix(self, item: Object) -> Floats:
        return np.array(self._copies[item].evaluated_get(self._graph).matrix_world)

    def _outer(self, each: Marked) -> Floats:
        """Return the matrix from the space of the object's collection to the world, in metres."""
        matrix = np.diag([self._metres] * 3 + [1.0])
        for instancer in each.instancers:
            shift = np.eye(4)
            shift[:3, 3] = -np.array(instancer.instance_collection.instance_offset)
            matrix = matrix @ self._own_matrix(instancer) @ shift
        return matrix

    def matrix(self, each: Marked) -> Floats:
        return self._outer(each) @ self._own_matrix(each.item)

    def triangles(self, each: Marked) -> Floats:
        corners = np.concatenate([_NOTHING, *self._triangles.get(self._copies[each.item], ())])
        return transformed(corners[np.isfinite(corners).all(axis=(1, 2))], self._outer(each))

    def lines(self, each: Marked) -> list[Floats]:
        return [transformed(line, self._outer(each)) for line in read_path(self._copies[each.item])]


def _corners(shown: Object) -> Floats:
    mesh = shown.to_mesh()
    try:
        mesh.calc_loop_triangles()
        return bulk.read(mesh.vertices, "co", 3)[bulk.read(mesh.loop_triangles, "vertices", 3, np.int32)]
    finally:
        shown.to_mesh_clear()


def _place(each: Marked, children: Mapping[Object, Sequence[Object]], shown: _Shown) -> Place:
    """Read a place, which is as large as its mesh and its children's, or else as its empty is drawn."""
    item, matrix = each.item, shown.matrix(each)
    parts = [Marked(child, "", each.instancers) for child in children.get(item, ())]
    points = np.concatenate([shown.triangles(part) for part in (each, *parts)]).reshape(-1, 3)
    if len(points):
        low, high = points.min(axis=0), points.max(axis=0)
        centre, radius = np.append((low + high)[:2] / 2, low[2]), (high - low)[:2].max() / 2
    else:
        centre, radius = matrix[:3, 3], item.empty_display_size * np.linalg.norm(matrix[:3, :2], axis=0).max()
    empties = [part for part in parts if part.item.type == "EMPTY" and not part.item.instance_collection]
    stands = np.array([(*m[:3, 3], heading_in(m)) for m in map(shown.matrix, empties)]).reshape(-1, 4)
    goal, start, annotation = each.mark == "goal", each.mark == "start", str(item.get(OFFERS, ""))
    return Place(each.name, centre, float(radius), stands, goal, start, annotation)
