"""Recognises the coarser levels of detail that a file holds beside its finest, so that they are left out."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bpy.types import Object

from ...body.wardrobe.roles import material_role
from ...body.words import words
from ...math3d.boxes import lies_within
from .attachment import ancestors, rest_bounds

_NUMBERED = re.compile(r"(?:(?<![A-Za-z])[Ll]od|(?<![A-Z])LOD|(?<=[a-z])Lod)[ _.-]?(\d{1,2})(?!\d)")
_WORDED = re.compile(r"(?<![a-z])(hi|high|mid|medium|low|ultralow)[ _-]?poly", re.IGNORECASE)
_WORD_LEVELS = {"hi": 0, "high": 0, "mid": 1, "medium": 1, "low": 2, "ultralow": 3}


def _numbered_level(item: Object) -> int | None:
    """Return 2 for `man_LOD2`, `lod_2` or `BodyLod2`, as the name of it, an ancestor or its collection."""
    matches = (_NUMBERED.search(block.name) for block in (item, *ancestors(item), *item.users_collection))
    return next((int(found[1]) for found in matches if found), None)


def _worded_level(name: str) -> int:
    """Return 2 for `man_lowpoly`. Only a finer namesake shows that this means a level and not a style."""
    found = _WORDED.search(name)
    return _WORD_LEVELS[found[1].lower()] if found else 0


def _without_level(name: str) -> tuple[str, ...]:
    """Return the words that all levels of one mesh share."""
    return words(_WORDED.sub(" ", _NUMBERED.sub(" ", re.sub(r"\.\d{3}$", "", name))))


def coarser_levels(meshes: Sequence[Object]) -> set[Object]:
    """Return those of one character's meshes that only repeat others with fewer faces."""
    numbered = {mesh: level for mesh in meshes if (level := _numbered_level(mesh)) is not None}
    levels = {mesh: numbered.get(mesh, _worded_level(mesh.name)) for mesh in meshes}
    finest: dict[tuple[str, ...], int] = {}
    for mesh, level in levels.items():
        name = _without_level(mesh.name)
        finest[name] = min(level, finest.get(name, level))
    coarser = {mesh for mesh, level in levels.items() if level > finest[_without_level(mesh.name)]}
    # A far level often joins all parts into one mesh, while some parts have no finest level at all.
    first = min(numbered.values(), default=0)
    roles = {"", *(material_role(mesh.name) for mesh, level in levels.items() if level <= first)}
    return coarser | {m for m, level in numbered.items() if level > first and material_role(m.name) in roles}


def repeated_meshes(meshes: Sequence[Object]) -> set[Object]:
    """Return the coarser levels among several characters' meshes: those with a finer one's name or place."""
    coarser = coarser_levels(meshes)
    finer = [mesh for mesh in meshes if mesh not in coarser]
    names = {_without_level(mesh.name) for mesh in finer}
    return {
        mesh
        for mesh in coarser
        if _without_level(mesh.name) in names or lies_within(rest_bounds([mesh]), rest_bounds(finer))
    }
