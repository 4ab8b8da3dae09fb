"""Reading a marked scene as the arrays that a crowd walks in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...diagnostics import Diagnostic, GeneticError
from ...life.direction.zones import Activity, Zone
from ...life.scenery import Place, Scenery
from ...math3d.arrays import Floats, transformed
from .. import bulk
from ..discovery.attachment import rest_matrix
from ..discovery.characters import heading_in, metres_per_unit
from ..scratch import scratch_scene
from ..spawn.grounds import read_path
from .baked_actions import is_performing
from .marks import ACTIVITY, STOOD, Marked, marked
from .parts import read_parts
from .seats import with_seats
from .smart_objects import OFFERS, institution_of
from .zones import activity_of, check_suits, focus_of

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


def read_set(scene: Scene, instead: Sequence[Marked] | None = None) -> tuple[Scenery, list[Diagnostic]]:
    """Read the set as it is on the scene's first frame, with modifiers and instances, and any warnings.

    `instead` replaces what the scene has marked.
    """
    everything, notes = marked(scene) if instead is None else instead, []
    children: dict[Object, list[Object]] = {}
    for item in sorted(bpy.data.objects, key=lambda item: item.name):
        children.setdefault(item.parent, []).append(item)
    places = [each for each in everything if each.is_place]
    solid = [each for each in everything if each.mark in ("ground", "obstacle")]
    zoned = [each for each in everything if each.is_zone]
    marched = [each for each in zoned if each.item.type == "CURVE" and each.mark != "obstacle"]
    curves = [each for each in everything if each.mark == "path" or each in marched]
    needed = [item for each in (*places, *solid, *curves) for item in (each.item, *each.instancers)]
    needed += [child for each in places for child in children.get(each.item, ())]
    needed += [
        item for each in zoned for item in (each.item, *each.instancers, *_family(each.item, children))
    ]
    needed += filter(None, (focus_of(each.item) for each in zoned))
    with scratch_scene() as scratch:
        scratch.frame_current = scene.frame_start
        shown = _Shown(scratch, needed, metres_per_unit(scene))
        paths: dict[str, Floats] = {}
        named = [(each.name, each) for each in zoned if each not in curves]
        for each in curves:
            lines = shown.lines(each) if each.item.type == "CURVE" else []
            for number, line in enumerate(lines, 1):
                paths[name := f"{each.name} {number}" if len(lines) > 1 else each.name] = line
                named += [(name, each)] * each.is_zone
            if not lines:
                reason = "it is marked as a path, but is no curve of two points."
                notes.append(Diagnostic("warning", each.name, reason))
        ground, obstacles = (
            np.concatenate([_NOTHING, *(shown.triangles(each) for each in solid if each.mark == mark)])
            for mark in ("ground", "obstacle")
        )
        found = {each.name: _place(each, children, shown) for each in places}
        zones = {name: _zone(each, everything, children, shown, paths.get(name)) for name, each in named}
    zones = {name: with_seats(zone, ground, obstacles) for name, zone in sorted(zones.items())}
    if not len(ground):
        areas = [*(place.centre for place in found.values()), *(zone.shape for zone in zones.values())]
        ground = _floor(scene, [obstacles, *paths.values(), *areas])
        reason = f"it has no ground, so they walk on a level floor. {_REMEDY}"
        notes.append(Diagnostic("warning", f"The set '{scene.name}'", reason))
    props = tuple(each.name for each in everything if each.mark == "prop")
    institution = text.as_string() if (text := institution_of(scene)) else ""
    return Scenery(ground, obstacles, found, paths, props, institution, zones, read_parts(scene)), notes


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
    stands = _stands(parts, shown)
    goal, start, annotation = each.mark == "goal", each.mark == "start", str(item.get(OFFERS, ""))
    return Place(each.name, centre, float(radius), stands, goal, start, annotation)


def _stands(children: Sequence[Marked], shown: _Shown) -> Floats:
    """Return (stands, 4) for the plain empties among an object's children."""
    empties = [one for one in children if one.item.type == "EMPTY" and not one.item.instance_collection]
    matrices = (shown.matrix(one) for one in empties if ACTIVITY not in one.item)
    return np.array([(*matrix[:3, 3], heading_in(matrix)) for matrix in matrices]).reshape(-1, 4)


def _family(item: Object, children: Mapping[Object, Sequence[Object]]) -> list[Object]:
    return [each for child in children.get(item, ()) for each in (child, *_family(child, children))]


def _zone(
    each: Marked,
    everything: Sequence[Marked],
    children: Mapping[Object, Sequence[Object]],
    shown: _Shown,
    line: Floats | None,
) -> Zone:
    """Read a zone. An obstacle includes its children, and an empty covers the box or disc that it shows."""
    item, matrix, activity = each.item, shown.matrix(each), activity_of(each.item) or Activity()
    check_suits(item, activity.kind)
    if activity.kind == "clip" and not activity.clip:
        raise GeneticError(f"'{each.name}' is to play a clip, but names none. Choose its clip.")
    solid, shape = each.mark == "obstacle", shown.triangles(each)
    if solid:
        family = [Marked(one, "", each.instancers) for one in _family(item, children)]
        family += [one for one in everything if item in one.instancers and one.mark == "obstacle"]
        shape = np.concatenate([shape, *map(shown.triangles, family)])
    if not len(shape):
        sides = 4 if item.empty_display_type == "CUBE" else 16
        rim = np.exp(2j * np.pi * (np.arange(sides + 1) + 0.5) / sides) / np.cos(np.pi / sides)
        fan = np.column_stack([0 * rim[1:], rim[:-1], rim[1:]]) * item.empty_display_size
        solid, shape = False, transformed(np.stack([fan.real, fan.imag, 0 * fan.real], axis=-1), matrix)
    focus = None
    if target := focus_of(item):
        looked_at = Marked(
            target, "", each.instancers if target.users_collection == item.users_collection else ()
        )
        lines = shown.lines(looked_at) if target.type == "CURVE" else []
        lines = [np.linspace(a, b, int(np.linalg.norm(b - a)) + 2) for one in lines for a, b in pairwise(one)]
        focus = np.concatenate(lines) if lines else shown.matrix(looked_at)[None, :3, 3]
    stands = _stands([Marked(child, "", each.instancers) for child in children.get(item, ())], shown)
    return Zone(activity, shape, solid, line, heading_in(matrix), focus, stands)
