"""Dealing the roles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...genetics import keyed_random
from ..record import Agent
from .institution import Role


def fits(role: Role, agent: Agent) -> bool:
    return role.sex in ("", agent.sex) and role.ages[0] <= int(agent.age) <= role.ages[1]


def deal(roles: Mapping[str, Role], agents: Sequence[Agent], seed: int) -> list[Role]:
    """In a keyed order, each takes a role that lacks its least, or else the one furthest below its share.

    One whom no role fits gets the first, which is as a rule the root of the others.
    """
    draws = keyed_random.uniform(
        keyed_random.labels("agent", (agent.id for agent in agents)), keyed_random.label(seed, "role")
    )
    counts: Counter[str] = Counter()
    dealt = [next(iter(roles.values()))] * len(agents)
    for index in np.argsort(draws, kind="stable").tolist():
        vacant = [
            role for role in roles.values() if counts[role.name] < role.most and fits(role, agents[index])
        ]
        owed = [role for role in vacant if counts[role.name] < role.least]
        shared = sorted(
            (r for r in vacant if r.share), key=lambda role: (counts[role.name] + 0.5) / role.share
        )
        dealt[index] = (*owed, *shared, dealt[index])[0]
        counts[dealt[index].name] += 1
    return dealt
