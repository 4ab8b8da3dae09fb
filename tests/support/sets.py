"""Small sets and crowds made of arrays, and measures of a run that share no code with the steering."""

import math

import numpy as np

from genetic_addon.life.messages import GoTo, Log
from genetic_addon.life.record import Agent
from genetic_addon.life.scenery import Place, Scenery


def quad(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], float)


def floor(x0, y0, x1, y1, z0=0.0, z1=0.0):
    """It rises from z0 to z1 along X."""
    return quad((x0, y0, z0), (x1, y0, z1), (x1, y1, z1), (x0, y1, z0))


def box(x0, y0, x1, y1, height=3.0):
    ring = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    sides = [
        quad((*a, 0), (*b, 0), (*b, height), (*a, height))
        for a, b in zip(ring, ring[1:] + ring[:1], strict=True)
    ]
    return np.concatenate([*sides, floor(x0, y0, x1, y1, height, height)])


def place(name, x, y, radius=1.0, stands=(), **marks):
    """Stands are (x, y, heading)."""
    rows = np.array([(sx, sy, 0, heading) for sx, sy, heading in stands], float).reshape(-1, 4)
    return Place(name, np.array([x, y, 0.0]), radius, rows, **marks)


def scenery(ground, walls=(), places=(), paths=None):
    obstacles = np.concatenate([box(*wall) for wall in walls]) if walls else np.zeros((0, 3, 3))
    lines = {
        name: np.array([(*point, 0) for point in points], float) for name, points in (paths or {}).items()
    }
    return Scenery(ground, obstacles, {each.name: each for each in places}, lines)


def gate_walls(width=3.0):
    return [(-0.5, -15, 0.5, -width / 2), (-0.5, width / 2, 0.5, 15), (-12, 4, -8, 8), (7, -7, 11, -3)]


def gate_set(width=3.0):
    ends = [place(name, x, 0, 5, goal=True, start=True) for name, x in (("West", -20), ("East", 20))]
    return scenery(floor(-28, -15, 28, 15), gate_walls(width), ends)


def people(count, family=0):
    """Of many sizes and speeds, in families of `family` if that is given."""
    return [
        Agent(
            f"a{n}",
            f"Agent {n}",
            "female",
            30,
            {},
            0.18 + 0.1 * (n * 0.618 % 1),
            0.85,
            1.0 + 0.5 * (n * 0.414 % 1),
            f"f{n // family}" if family else "",
        )
        for n in range(count)
    ]


class Script:
    """A mind that gives commands at set times, and keeps and logs what it is told."""

    def __init__(self, *commands, later=None, watching=False):
        self.plan, self.watching, self.wake, self.told = {0.0: commands, **(later or {})}, watching, 0.0, []

    def think(self, time, percepts):
        self.told += [(time, percept) for percept in percepts]
        yield from (Log("arrived") for percept in percepts if percept.kind == "arrived")
        for due in sorted(due for due in self.plan if due <= time + 1e-6):
            yield from self.plan.pop(due)
        self.wake = min(self.plan, default=math.inf)

    def ends(self):
        return [percept.kind for _, percept in self.told if percept.kind not in ("agent", "place")]


def streams(count):
    """Minds and starts for two opposing streams in `gate_set`."""
    ends = ("West", "East")
    return [Script(GoTo(ends[1 - n % 2])) for n in range(count)], [(ends[n % 2], None) for n in range(count)]


def worst_overlap(tracks, agents):
    """As a share of the smaller radius."""
    radii, worst = np.array([agent.radius for agent in agents]), 0.0
    one, other = np.triu_indices(len(agents), 1)
    touch, smaller = radii[one] + radii[other], np.minimum(radii[one], radii[other])
    for points in tracks.positions[..., 0] + 1j * tracks.positions[..., 1]:
        worst = max(worst, ((touch - np.abs(points[one] - points[other])) / smaller).max())
    return worst


def wall_distances(tracks, walls):
    """(samples, agents) metres to the nearest box."""
    x, y = tracks.positions[..., 0], tracks.positions[..., 1]
    gaps = [np.hypot(x - np.clip(x, x0, x1), y - np.clip(y, y0, y1)) for x0, y0, x1, y1, *_ in walls]
    return np.min(gaps, axis=0)
