"""The artist's set as arrays, in metres with Z up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..math3d.arrays import Floats
from .direction.zones import Part, Zone


@dataclass(frozen=True, eq=False)
class Place:
    """Somewhere to go: a goal, a start, or an object that offers actions."""

    name: str
    centre: Floats
    """(3,)"""
    radius: float
    stands: Floats
    """(stands, 4): where one agent stands, and its heading. Heading 0 faces -Y, and grows anticlockwise."""
    goal: bool = False
    start: bool = False
    annotation: str = ""
    """The actions that it offers, as stored on the object."""


@dataclass(frozen=True, eq=False)
class Scenery:
    ground: Floats
    """(triangles, 3, 3)"""
    obstacles: Floats
    """(triangles, 3, 3)"""
    places: Mapping[str, Place] = field(default_factory=dict)
    paths: Mapping[str, Floats] = field(default_factory=dict)
    """(points, 3) for each curve."""
    props: tuple[str, ...] = ()
    institution: str = ""
    """The text of the institution that is stored with the set, if any."""
    zones: Mapping[str, Zone] = field(default_factory=dict)
    """The objects that have an activity."""
    parts: Mapping[str, Part] = field(default_factory=dict)
    """By id, the agents that the artist has directed one by one."""
