"""Records of simulations that never ran, and what their feet did once baked."""

import numpy as np

from genetic_addon.life.record import Agent, Record, Tracks

STEP = 0.05


def flat(points):
    return np.zeros(points.shape[:-1])


def slope(points):
    """One in four, uphill toward -Y, and leaning a little to the side."""
    return -0.25 * points[..., 1] + 0.05 * points[..., 0]


def scripted(people, seconds, moves, *, height=flat, acts=(), feelings=(), speed=1.2, apart=2.0):
    """Each of `moves` takes the times, and gives the speeds ahead, to the left, and of turning."""
    times = np.arange(round(seconds / STEP) + 1) * STEP
    positions, headings = np.zeros((len(times), len(people), 3)), np.zeros((len(times), len(people)))
    for agent, move in enumerate(moves):
        ahead, left, turning = (np.broadcast_to(speeds, times.shape) for speeds in move(times))
        angle = headings[:, agent] = np.cumsum(turning) * STEP
        velocity = ahead * np.array([np.sin(angle), -np.cos(angle)]) + left * np.array(
            [np.cos(angle), np.sin(angle)]
        )
        positions[:, agent, :2] = np.cumsum(velocity.T, axis=0) * STEP + (apart * agent, 0)
    positions[..., 2] = height(positions[..., :2])
    agents = tuple(Agent(one.id, one.name, one.sex, one.age, one.genes, 0.25, 0.9, speed) for one in people)
    tracks, nothing = Tracks(times, positions, headings), ((),) * len(people)
    return Record(
        agents,
        tracks,
        tracks,
        nothing,
        (*acts, *nothing)[: len(people)],
        (*feelings, *nothing)[: len(people)],
        height,
    )


def steady(ahead=0.0, left=0.0, turning=0.0):
    return lambda times: (ahead, left, turning)


def stays(balls, rest, height, leg):
    """The (frames, 3) stretches in which a ball is on the ground. Only its height says when that is."""
    down = np.abs(balls[:, 2] - height(balls[:, :2]) - rest) < 0.004 * leg
    edges = np.flatnonzero(np.diff(np.concatenate([[False], down, [False]])))
    return [balls[first:end] for first, end in edges.reshape(-1, 2) if end - first > 3]


def drift(stretches, leg):
    return max(np.linalg.norm(stay[:, None] - stay, axis=2).max() for stay in stretches) / leg
