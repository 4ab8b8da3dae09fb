"""A simulation's record: tracks and events for life.json, and motion at every step for the bake."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..diagnostics import Diagnostic
from ..math3d.arrays import Floats


@dataclass(frozen=True, eq=False)
class Agent:
    id: str
    name: str
    sex: str
    age: float
    genes: Mapping[str, Any]
    radius: float
    leg: float
    """The metres from hip to ground."""
    speed: float
    """Its own walking speed, in metres a second."""
    family: str = ""


@dataclass(frozen=True)
class Event:
    time: float
    action: str
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Act:
    """A clip looped on the spot. Its times may reach outside the window."""

    start: float
    end: float
    clip: str
    prop: str = ""


@dataclass(frozen=True)
class Feeling:
    """From this time on, the face moves toward the expression; with no name, toward rest."""

    time: float
    expression: str
    intensity: float


@dataclass(frozen=True, eq=False)
class Tracks:
    times: Floats
    """(samples,) evenly spaced seconds from the start of the simulation."""
    positions: Floats
    """(samples, agents, 3) metres, on the ground."""
    headings: Floats
    """(samples, agents) radians, unwrapped. 0 faces -Y, and it grows anticlockwise."""


@dataclass(frozen=True, eq=False)
class Record:
    agents: tuple[Agent, ...]
    tracks: Tracks
    """The whole run, sampled more coarsely the longer it is."""
    window: Tracks | None
    """The stretch to bake, at every step of the steering."""
    events: tuple[tuple[Event, ...], ...]
    acts: tuple[tuple[Act, ...], ...]
    feelings: tuple[tuple[Feeling, ...], ...]
    """`events`, `acts` and `feelings` have an entry for each agent, in order of time."""
    height: Callable[[Floats], Floats]
    """The ground's (...,) heights at (..., 2) points."""
    notes: tuple[Diagnostic, ...] = ()
    """The problems that some agents met while the others carried on."""
