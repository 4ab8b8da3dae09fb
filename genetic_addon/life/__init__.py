"""Crowds that move and live: bodies that steer and sense, and minds that decide.

`__all__` lists what a script needs to supply a mind, and to plug steering behaviours in and out.
"""

from .behaviours import Arrive, Behaviour, FollowPoints, Seek, Walk
from .messages import Express, Face, GoTo, Log, Mind, Percept, Perform, Plug, Stop, Unplug, Wander
from .record import Agent
from .scenery import Scenery

__all__ = [
    "Agent",
    "Arrive",
    "Behaviour",
    "Express",
    "Face",
    "FollowPoints",
    "GoTo",
    "Log",
    "Mind",
    "Percept",
    "Perform",
    "Plug",
    "Scenery",
    "Seek",
    "Stop",
    "Unplug",
    "Walk",
    "Wander",
]
