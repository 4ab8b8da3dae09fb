"""Measuring a developed character as an agent: how wide it is, how fast it walks, and whom it walks with."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ..body.develop.character import Character
from ..body.template import Template
from ..genetics import Individual
from ..genetics.genes import ADULT_AGE
from ..math3d.arrays import Floats
from ..motion.clip import Clip
from ..motion.feet import leg_length
from ..motion.gait import gait_of, stride_scale, with_pace
from .record import Agent

_AGES, _VIGOUR = (0, 4, 12, 45, 70, 95), (0.85, 1.0, 1.03, 1.0, 0.88, 0.72)
_FROUDE = (0.25, 0.4, 0.6)
"""The slowest, the usual and the fastest walk, as speed over the root of gravity times leg length."""
_SHORT_LEGS = 0.7
"""The power of leg length that speed follows: short legs step more often."""
_ARMS = 1.12
"""How much wider a body is with its arms hanging."""
_LARGEST_HOUSEHOLD = 5


def girth(template: Template, shapes: Mapping[str, Floats]) -> float:
    """Return the radius of the circle that stands for a body, in its own units. Spread limbs do not count."""
    spread = [j for limb in template.anatomy.limbs if limb.kind != "leg" for j in limb.members]
    girdles = {joint for limb in template.anatomy.limbs for joint in limb.girdle}
    spread = [joint for joint in (*spread, *template.anatomy.tail) if joint not in girdles]
    trunk = ~np.isin(np.arange(len(template.skeleton)), spread)
    points = np.concatenate([s[trunk[template.parts[name].joints[:, 0]]] for name, s in shapes.items()])
    if not len(points):
        return template.size / 8
    if template.anatomy.upright:  # A skirt gives way.
        points = points[points[:, 2] >= points[:, 2].max() / 2]
    wide, long = np.abs(points[:, 0]).max(), np.ptp(points[:, 1]) / 2
    if not template.anatomy.limbs:  # With no rig to tell the arms by, they may be held out.
        wide = min(wide, max(np.ptp(points[:, 2]) / 8, long))
    return float(max(_ARMS * wide, 0.7 * long))


def agent_of(person: Individual, body: Character, template: Template, walk: Clip, family: str) -> Agent:
    """Measure a person as an agent. `walk` is the template's walking cycle, which sets the usual pace."""
    metres, gait = template.metres_per_unit, gait_of(person.genes)
    usual, leg = (leg_length(each, template.anatomy) * metres for each in (template.skeleton, body.skeleton))
    if not template.anatomy.limbs_of("leg"):
        usual = template.size * metres / 2
        leg = float(np.ptp(np.concatenate(list(body.shapes.values())), axis=0).max()) * metres / 2
    slowest, plain, fastest = (number * math.sqrt(9.81 * usual) for number in _FROUDE)
    natural = float(np.linalg.norm(walk.velocity)) * metres
    speed = min(max(natural, slowest), fastest) if natural > slowest / 4 else plain
    speed *= stride_scale(walk, gait) * with_pace(walk, gait).rate / walk.rate
    speed *= (leg / usual) ** _SHORT_LEGS * float(np.interp(person.age, _AGES, _VIGOUR))
    radius = max(girth(template, body.shapes) * metres, 0.1)
    radius, leg, speed = (round(value, 3) for value in (radius, leg, speed))
    return Agent(person.id, person.name, person.sex, person.age, person.genes, radius, leg, speed, family)


def households(people: Sequence[Individual]) -> dict[str, str]:
    """Return the id of the household's head for each person who walks with others.

    Children go with their parents or, if neither is in the crowd, with an elder brother or sister.
    So do grown children who have none of their own, while the household has room. Parents who are left
    alone go as a couple.
    """
    here = {person.id for person in people}
    heads: dict[str, str] = {}
    eldest_first = sorted(people, key=lambda person: (-person.age, person.id))
    for child in eldest_first:
        if child.age < ADULT_AGE and (guardians := [id for id in child.parents if id in here]):
            head = next((heads[id] for id in guardians if id in heads), guardians[0])
            heads |= {id: heads.get(id, head) for id in (*guardians, child.id)}
    sizes = Counter(heads.values())
    for child in reversed(eldest_first):
        if child.id not in heads and (guardians := [id for id in child.parents if id in here]):
            head = next((heads[id] for id in guardians if id in heads), guardians[0])
            joining = [id for id in (*guardians, child.id) if id not in heads]
            if sizes[head] + len(joining) <= _LARGEST_HOUSEHOLD:
                heads |= dict.fromkeys(joining, head)
                sizes[head] += len(joining)
    for child in eldest_first:
        if len(couple := [id for id in child.parents if id in here and id not in heads]) == 2:
            heads |= dict.fromkeys(couple, couple[0])
    by_father: dict[str, list[Individual]] = {}
    for person in eldest_first:
        if person.parents and person.id not in heads:
            by_father.setdefault(person.parents[-1], []).append(person)
    for brood in by_father.values():
        elders = [person.id for person in brood if person.age >= ADULT_AGE]
        children = [person.id for person in brood if person.age < ADULT_AGE]
        size = min(max(math.ceil(len(children) / max(len(elders), 1)), 2), _LARGEST_HOUSEHOLD - 1)
        for first in range(0, len(children), size):
            members = [*elders[first // size :][:1], *children[first : first + size]]
            heads |= dict.fromkeys(members, members[0]) if len(members) > 1 else {}
    return heads
