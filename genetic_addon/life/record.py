"""A simulation's record: tracks and events for life.json, and motion at every step for the bake."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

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


Seat: TypeAlias = tuple[float, float, float]
"""The point on a seat's top that lies under the hips, in metres."""


@dataclass(frozen=True)
class Act:
    """A clip looped on the spot. Its times may reach outside the window."""

    start: float
    end: float
    clip: str
    prop: str = ""
    seat: Seat | None = None
    upper: bool = False
    """Whether only the arms and the head play it, over whatever else the body does."""


@dataclass(frozen=True)
class Glance:
    """From this time on, the head turns toward (x, y) in metres; with None, straight ahead."""

    time: float
    point: tuple[float, float] | None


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
class Recording:
    """What one agent did in the baked stretch, which a later run can repeat."""

    track: Floats
    """(samples, 5): the time, x, y, z and the heading. Outside its times, the agent stands at its ends."""
    acts: tuple[Act, ...] = ()
    feelings: tuple[Feeling, ...] = ()
    glances: tuple[Glance, ...] = ()

    def at(self, times: Floats) -> Floats:
        """Return (times, 4): x, y, z and the heading."""
        return np.column_stack([np.interp(times, self.track[:, 0], column) for column in self.track.T[1:]])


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
    glances: Mapping[int, tuple[Glance, ...]] = field(default_factory=dict)
    """By agent, in order of time."""

    def recording(self, agent: int) -> Recording:
        tracks = self.window or self.tracks
        track = np.column_stack([tracks.times, tracks.positions[:, agent], tracks.headings[:, agent]])
        glances = self.glances.get(agent, ())
        return Recording(track, self.acts[agent], self.feelings[agent], glances)
