"""The messages between body and mind: a body sends percepts, and its mind answers with commands."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from .behaviours import Behaviour
from .bodies import Bodies
from .navigation.journeys import Journey
from .record import Recording, Seat


@dataclass(frozen=True)
class Percept:
    """Something that a body tells its mind. It holds only symbols, and never a coordinate."""

    kind: Literal["agent", "place", "arrived", "unreachable", "stuck"]
    """Someone or something is seen, or the last `GoTo` has ended."""
    subject: str
    """An agent's id, or a place's name."""
    distance: Literal["close", "near", "far", ""] = ""
    side: Literal["left", "ahead", "right", ""] = ""


@dataclass(frozen=True)
class GoTo:
    """Walk to a place, along a path, or up to another agent. It ends the `Perform` before it."""

    target: str
    """A place's or a path's name, or an agent's id."""
    stand: int | None = None
    """Which of the place's stands to take, facing as it does. Without one, anywhere at the place will do."""
    hurry: float = 1.0
    """A factor on the agent's own walking speed; from about 2 it runs."""


@dataclass(frozen=True)
class Wander:
    """Stroll with no aim, together with any of the family who wander nearby."""

    hurry: float = 0.7


@dataclass(frozen=True)
class Face:
    """Turn toward a place or an agent."""

    target: str


@dataclass(frozen=True)
class Stop:
    """Stand idle."""


@dataclass(frozen=True)
class Perform:
    """Stay, and loop a clip until the next `GoTo`, `Wander`, `Stop` or `Perform`."""

    clip: str
    prop: str = ""
    """An object of the set, held in the right hand meanwhile."""


@dataclass(frozen=True)
class Express:
    """Let an expression grow on the face while the one before it fades. With no name, the face relaxes."""

    expression: str = ""
    intensity: float = 1.0


@dataclass(frozen=True)
class Log:
    """Add an event to the agent's record."""

    action: str
    details: Mapping[str, Any] = field(default_factory=dict)
    """The details must be plain JSON values."""


@dataclass(frozen=True)
class Plug:
    """Add a steering behaviour to whatever else moves the body, until `Unplug`, `Stop` or `Perform`."""

    behaviour: Behaviour
    weight: float = 1.0


@dataclass(frozen=True)
class Unplug:
    """Take a steering behaviour out again; with none named, all of them."""

    behaviour: Behaviour | None = None


@dataclass(frozen=True)
class Travel:
    """Set out on a journey that an `EmbodiedMind` has planned itself."""

    journey: Journey


@dataclass(frozen=True)
class Hold:
    """Keep the spot, and loop a clip there, perhaps on a seat. With no clip, stand idle."""

    clip: str = ""
    seat: Seat | None = None


@dataclass(frozen=True)
class Gesture:
    """Play a clip with the upper body for so many seconds, while the legs walk on."""

    clip: str
    seconds: float


@dataclass(frozen=True)
class LookAt:
    """Turn the head toward a point on the ground or, with None, straight ahead."""

    point: complex | None = None


Command: TypeAlias = (
    GoTo | Wander | Face | Stop | Perform | Express | Log | Plug | Unplug | Travel | Hold | Gesture | LookAt
)


class Mind(Protocol):
    """One agent's mind. It sleeps until `wake`, or until a `GoTo` ends."""

    wake: float
    """The time in seconds at which it next wants to think. It is read after each `think`."""
    watching: bool
    """Whether the body should look around for it. Seeing is the costly sense."""

    def think(self, time: float, percepts: Sequence[Percept]) -> Iterable[Command]:
        """Return the commands to carry out. `percepts` are all that were buffered since the last call."""
        ...


class EmbodiedMind:
    """A built-in mind, which knows where its body is."""

    wake, watching = 0.0, False
    bodies: Bodies
    row: int
    under_way = False
    """Whether its body is at full pace in the first moment, if it sets out then."""
    recording: Recording | None = None
    """The track that its body keeps to, whatever is in the way."""

    def embody(self, bodies: Bodies, row: int) -> None:
        """Learn which body it has. The simulation calls this once, before any mind thinks."""
        self.bodies, self.row = bodies, row

    def think(self, time: float, percepts: Sequence[Percept]) -> Iterable[Command]:
        self.wake = math.inf
        return ()
