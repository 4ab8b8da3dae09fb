"""Storing an activity on the object that is its zone, as custom properties."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import bpy
from bpy.types import Collection, Object

from ...diagnostics import GeneticError
from ...life.direction.zones import ACTIVITIES, ON_CURVES, Activity
from ...wording import suggestion
from .marks import ACTIVITY, MARK, shown_mark

FOCUS = "genetic_focus"
"""On a zone: the object that its people face."""
RANGES = {"share": (0, 1), "capacity": (0, 20_000), "stay": (0, 86_400), "abreast": (1, 20)}
_KEYS = {
    entry.name: ACTIVITY if entry.name == "kind" else f"genetic_{entry.name}" for entry in fields(Activity)
}
_FLAT = 0.25
"""A mesh that is lower than this many metres is an area to stand in, and a higher one a thing to be at."""


def activity_of(item: Object) -> Activity | None:
    """Return the object's activity, or None if it is no zone. A value that makes no sense is refused."""
    if ACTIVITY not in item:
        return None
    usual = asdict(Activity())
    given = {name: item.get(key, usual[name]) for name, key in _KEYS.items()}
    for name, value in given.items():
        if name in RANGES:
            low, high = RANGES[name]
            good, wanted = isinstance(value, int | float) and low <= value <= high, f"{low} to {high}"
            if isinstance(usual[name], int):
                good, wanted = good and value == int(value), f"a whole number from {wanted}"
        elif name == "seated":
            good, wanted = isinstance(value, int) and value in (0, 1), "true or false"
        else:
            good, wanted = isinstance(value, str), "a name"
        if not good:
            raise GeneticError(f"'{item.name}' has a {_KEYS[name]} that cannot be used. Give {wanted}.")
    given["kind"] = given["kind"].strip().lower()
    if given["kind"] not in ACTIVITIES:
        problem = f"'{item.name}' has the activity '{given['kind']}', which this version does not know."
        raise GeneticError(f"{problem} {suggestion(given['kind'], ACTIVITIES)}")
    typed: dict[str, Any] = {name: type(usual[name])(value) for name, value in given.items()}
    return Activity(**typed)


def check_suits(item: Object, kind: str) -> None:
    if item.type == "CURVE" and not is_solid(item) and kind not in ON_CURVES:
        problem = f"'{item.name}' is a curve, along which people can only march or queue."
        raise GeneticError(f"{problem} Choose one of those, or use an empty or a mesh.")
    if kind == "march" and item.type != "CURVE":
        raise GeneticError(f"'{item.name}' is not a curve, so nobody can march along it. Choose a curve.")


def is_solid(item: Object) -> bool:
    return shown_mark(item) == "obstacle"


def set_activity(items: Sequence[Object], metres: float, **changes: Any) -> None:
    """Make zones of the objects, or change their activity. One with no mark gets a suitable one."""
    for item in items:
        if item.library:
            raise GeneticError(f"'{item.name}' is linked from a library. Direct it there, or make it local.")
        if "kind" in changes:
            check_suits(item, changes["kind"])
    for item in items:
        if shown_mark(item) in ("", "none"):
            tall = item.type not in ("EMPTY", "CURVE") and item.dimensions.z * metres > _FLAT
            solid = tall or item.instance_collection or any(one.type == "MESH" for one in item.children)
            item[MARK] = "path" if item.type == "CURVE" else "obstacle" if solid else "goal"
        item[ACTIVITY] = item.get(ACTIVITY, "march" if item.type == "CURVE" else Activity.kind)
        for name, value in changes.items():
            item[_KEYS[name]] = value


def clear_activity(item: Object) -> None:
    for key in (*_KEYS.values(), FOCUS):
        item.pop(key, None)


def focus_of(item: Object) -> Object | None:
    focus = item.get(FOCUS)
    if isinstance(focus, str) and focus:
        library = item.library and item.library.filepath
        if not (found := bpy.data.objects.get((focus, library))):
            raise GeneticError(f"'{item.name}' faces '{focus}', which is no object. Choose another.")
        return found
    return focus if isinstance(focus, Object) else None


def set_focus(item: Object, focus: Object | None) -> None:
    item.pop(FOCUS, None)
    if focus and focus != item:
        item[FOCUS] = focus


def new_zone(
    name: str, collection: Collection, place: Sequence[float], size: Sequence[float], heading: float = 0.0
) -> Object:
    """Add a flat box that does not render, `size` wide and deep. Its front is its -Y."""
    zone = bpy.data.objects.new(name, None)
    zone.empty_display_type, zone.show_name = "CUBE", True
    zone.location, zone.rotation_euler.z = place, math.remainder(heading, math.tau)
    zone.scale = size[0] / 2, size[1] / 2, min(size) / 50
    zone[MARK] = "goal"
    collection.objects.link(zone)
    return zone


def new_path(name: str, collection: Collection, points: Sequence[Sequence[float]]) -> Object:
    """Add a smooth curve through the points, with its origin at the first."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new("BEZIER")
    spline.bezier_points.add(len(points) - 1)
    for knot, point in zip(spline.bezier_points, points, strict=True):
        knot.co = [value - first for value, first in zip(point, points[0], strict=True)]
        knot.handle_left_type = knot.handle_right_type = "AUTO"
    item = bpy.data.objects.new(name, curve)
    item.location, item.show_name = points[0], True
    collection.objects.link(item)
    return item
