"""Meshes that do not deform, such as a set and its props, as arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...math3d.arrays import Floats
from ..appearance.materials import Material
from .parts import Part


@dataclass(frozen=True, eq=False)
class Instance:
    """One place at which a mesh shows."""

    name: str
    mesh: int
    matrix: Floats
    """(4, 4): from the mesh's own space to metres, with Z up."""


@dataclass(frozen=True, eq=False)
class StaticMeshes:
    meshes: tuple[Part, ...] = ()
    materials: Mapping[str, Material] = field(default_factory=dict)
    scenery: tuple[Instance, ...] = ()
    """The instances that stand in the world."""
    props: Mapping[str, tuple[Instance, ...]] = field(default_factory=dict)
    """The pieces of each prop, about the point at which it is held."""
