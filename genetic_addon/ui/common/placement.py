"""The fields that say where a crowd stands."""

from __future__ import annotations

from functools import partial
from typing import Any

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Object, UILayout

from ...blender.spawn import grounds
from ...blender.spawn.character_objects import is_spawned, owning_character
from ...diagnostics import GeneticError
from ...jobs import layouts
from ...scene import spawning
from ...wording import suggestion

_GROUND_TYPES = {"CURVE": "CURVE", "SURFACE": "MESH"}


def _grounds(self: Any, context: Context, text: str) -> list[str]:
    kind = _GROUND_TYPES.get(self.arrangement)
    return [item.name for item in context.scene.objects if item.type == kind and not is_spawned(item)]


def _vertex_groups(self: Any, context: Context, text: str) -> list[str]:
    ground: Object | None = context.scene.objects.get(self.ground)
    return list(ground.vertex_groups.keys()) if ground else []


class PlacementOptions:
    arrangement: EnumProperty(
        name="Place",
        description="How the crowd is laid out in the scene",
        items=[
            ("GRID", "On a Grid", "In rows, at the 3D cursor or beside what is there", "MESH_GRID", 0),
            ("CURVE", "Along a Curve", "Evenly spread, and facing along it", "CURVE_DATA", 1),
            ("SURFACE", "On a Surface", "Scattered over a mesh's level faces", "STICKY_UVS_DISABLE", 2),
        ],
    )
    ground: StringProperty(
        name="Object", description="The curve or the mesh. Empty for the active object", search=_grounds
    )
    density: StringProperty(
        name="Density",
        description="A vertex group: the more weight, the more characters. Empty for everywhere",
        search=_vertex_groups,
    )
    gap: FloatProperty(
        name="Gap",
        description="The least room between two characters",
        default=0.1,
        min=0,
        subtype="DISTANCE",
    )


def draw_placement(layout: UILayout, options: Any, *before: str) -> None:
    column = layout.column()
    names = {"GRID": (), "CURVE": ("ground",), "SURFACE": ("ground", "density")}[options.arrangement]
    for name in (*before, "arrangement", *names, "gap"):
        column.prop(options, name)


def object_named(context: Context, name: str, suggested: list[str]) -> Object:
    if name not in context.scene.objects:
        raise GeneticError(f"The scene has no object '{name}'. {suggestion(name, suggested)}")
    return context.scene.objects[name]


def chosen_layout(options: Any, context: Context) -> spawning.Layout | None:
    if options.arrangement == "GRID":
        return None
    ground = context.view_layer.objects.active
    if options.ground:
        ground = object_named(context, options.ground, _grounds(options, context, ""))
    if ground is None or owning_character(ground):
        raise GeneticError("There is nothing to stand on. Choose a curve or a mesh under Object.")
    if options.arrangement == "CURVE":
        return partial(layouts.along_path, splines=grounds.read_path(ground))
    triangles, weights = grounds.read_surface(ground, options.density)
    return partial(layouts.on_surface, triangles=triangles, weights=weights, seed=options.seed)
