"""Setting aside the coarser levels of detail that a file holds beside its finest."""

from __future__ import annotations

from collections.abc import Sequence

from bpy.types import Object

from ...body.mesh.lod_names import numbered_level, without_level, worded_level
from ...body.wardrobe.roles import material_role
from ...math3d.boxes import lies_within
from .attachment import ancestors, rest_bounds


def _level_of(item: Object) -> int | None:
    """The level that its name gives, or else that of an object above it or of its collection."""
    names = (block.name for block in (item, *ancestors(item), *item.users_collection))
    return next((level for level in map(numbered_level, names) if level is not None), None)


def coarser_levels(meshes: Sequence[Object]) -> set[Object]:
    """Those of one character's meshes that only repeat others with fewer faces."""
    numbered = {mesh: level for mesh in meshes if (level := _level_of(mesh)) is not None}
    levels = {mesh: numbered.get(mesh, worded_level(mesh.name) or 0) for mesh in meshes}
    finest: dict[tuple[str, ...], int] = {}
    for mesh, level in levels.items():
        name = without_level(mesh.name)
        finest[name] = min(level, finest.get(name, level))
    coarser = {mesh for mesh, level in levels.items() if level > finest[without_level(mesh.name)]}
    # A far level often joins all parts into one mesh, while some parts have no finest level at all.
    first = min(numbered.values(), default=0)
    roles = {"", *(material_role(mesh.name) for mesh, level in levels.items() if level <= first)}
    return coarser | {m for m, level in numbered.items() if level > first and material_role(m.name) in roles}


def repeated_meshes(meshes: Sequence[Object]) -> set[Object]:
    """The coarser levels among several characters' meshes: those with a finer one's name or place."""
    coarser = coarser_levels(meshes)
    finer = [mesh for mesh in meshes if mesh not in coarser]
    names = {without_level(mesh.name) for mesh in finer}
    return {
        mesh
        for mesh in coarser
        if without_level(mesh.name) in names or lies_within(rest_bounds([mesh]), rest_bounds(finer))
    }
