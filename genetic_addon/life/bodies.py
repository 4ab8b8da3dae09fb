"""The crowd's bodies, as arrays with one entry for each agent."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..math3d.arrays import Floats
from .navigation.plane import Points
from .record import Agent


class Bodies:
    """The bodies are point masses, each with a heading of its own, in metres, seconds and radians."""

    def __init__(self, agents: Sequence[Agent], positions: Points, headings: Floats) -> None:
        count = len(agents)
        self.position, self.heading = positions.astype(complex), headings.astype(float)
        self.radius = np.array([agent.radius for agent in agents], float)
        self.speed = np.array([agent.speed for agent in agents], float)
        self.velocity = np.zeros(count, complex)
        self.spin = np.zeros(count)
        self.desired = np.zeros(count, complex)
        """The velocity that it would have if it were alone."""
        self.gaze = np.zeros(count, complex)
        """The unit direction that it is to face; 0 to face the way it goes."""
        self.mass = np.ones(count)
        """The heavier body gives way less. Mass grows while one is held up, to break ties in a jam."""
        self.space = np.zeros(count)
        """The metres of personal space that it leaves to strangers, on top of the usual berth."""
        self.party = np.full(count, -1)
        """Bodies with the same number, from 0, walk together."""
        self.backing = np.zeros(count, bool)
        """Whether it is stepping back to let others by, and so does not turn round."""
        self.awake = np.zeros(count, bool)
        """Only these are stepped. The others stand still and cost nothing."""
