"""Letting a village's minds live without bodies: a walk only takes its time, in a straight line."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection

import numpy as np

from genetic_addon.jobs.simulate.village import Village
from genetic_addon.life.messages import GoTo, Log, Percept, Stop, Wander
from genetic_addon.life.record import Event
from genetic_addon.life.scenery import Scenery


def live(
    made: Village, where: Scenery, minutes: float, blocked: Collection[str] = (), commands: list | None = None
) -> list[list[Event]]:
    """Each agent's events. A walk to one of the `blocked` places gets stuck."""
    spots = [where.places[start[0]].centre if start else np.zeros(3) for start in made.starts]
    events, walks = [[] for _ in spots], [None] * len(spots)
    queue = [(0.0, index) for index in range(len(spots))]
    while queue[0][0] < minutes * 60:
        time, index = heapq.heappop(queue)
        mind, percepts = made.minds[index], []
        if (walk := walks[index]) and walk[0] <= time:
            percepts, walks[index] = [Percept("stuck" if walk[1] in blocked else "arrived", walk[1])], None
        for command in mind.think(time, percepts):
            if commands is not None:
                commands.append((time, index, command))
            if isinstance(command, Log):
                events[index].append(Event(time, command.action, command.details))
            elif isinstance(command, GoTo):
                target = (
                    where.places[command.target].centre if command.target in where.places else spots[index]
                )
                walks[index] = time + 1 + math.dist(spots[index], target) / 1.3, command.target
                spots[index] = target
            elif isinstance(command, Stop | Wander):
                walks[index] = None
        wake = min(mind.wake, walks[index][0] if walks[index] else math.inf)
        assert time < wake < math.inf
        heapq.heappush(queue, (wake, index))
    return events
