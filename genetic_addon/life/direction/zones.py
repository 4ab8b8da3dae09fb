"""What the artist directs: the activity of a zone, and the part of one agent."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...math3d.arrays import Floats
from ..record import Recording

ACTIVITIES = ("stand", "talk", "browse", "queue", "sit", "watch", "cheer", "clip", "stroll", "march")
ON_CURVES = ("march", "queue")
"""The activities that a curve can have. Only a curve can be marched along."""
MAY_SIT = ("watch", "cheer", "clip")
"""The activities that are done on seats or on foot, as the zone says."""
SPEECH, LISTEN, CLAP, CHEER = ("Talk2", "Talk"), "Listen", "Clap", "Cheer"
"""The clips that the activities play. The first of `SPEECH` is the usual one."""
SEATED = {"": "Sit2", LISTEN: "Sit2", CLAP: "SitClap", CHEER: "SitCheer"}
"""The clips that take their place on a seat."""
HIPS_BEHIND = 0.3
"""The metres from a sitter's feet back to the hips."""


@dataclass(frozen=True)
class Activity:
    """What people do in a zone, and how many of them."""

    kind: str = "stand"
    share: float = 0.25
    """The share of the crowd that is here at any time, from 0 to 1."""
    capacity: int = 0
    """The most people at once, or 0 for as many as fit."""
    stay: float = 0.0
    """The seconds that one stays, or is served at the head of a queue. 0 is what suits the activity."""
    clip: str = ""
    seated: bool = False
    abreast: int = 3
    """How many march side by side."""

    @property
    def on_seats(self) -> bool:
        return self.kind == "sit" or (self.seated and self.kind in MAY_SIT)


@dataclass(frozen=True, eq=False)
class Zone:
    """An object with an activity, in metres."""

    activity: Activity
    shape: Floats = field(default_factory=lambda: np.zeros((0, 3, 3)))
    """(triangles, 3, 3): the ground that it covers or, if it is `solid`, the thing itself."""
    solid: bool = False
    """Whether it is a thing, such as a stall or a bench, which people are round or on."""
    line: Floats | None = None
    """(points, 3), if it is a curve."""
    heading: float = 0.0
    """Which way its front, the object's -Y, faces."""
    focus: Floats | None = None
    """(points, 3): what people face. Each faces the nearest of these points."""
    stands: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    """(stands, 4): spots that the artist has placed, with their headings. They replace the found ones."""
    seats: Floats = field(default_factory=lambda: np.zeros((0, 5)))
    """(seats, 5): the point under the hips, the heading, and the height of the floor under the feet."""


@dataclass(frozen=True, eq=False)
class Part:
    """What one agent does, whatever the zones' shares say."""

    place: str = ""
    """The zone, goal or path that it is sent to."""
    clip: str = ""
    """The clip that it plays in place of its acts, and with its upper body while it walks."""
    walk: str = ""
    """The clip that it walks with."""
    recording: Recording | None = None
    """If it is pinned, the earlier run that it repeats."""
