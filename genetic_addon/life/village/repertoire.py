"""The steps that a plan can be made of: the arcs of the protocols, joined with what the objects offer."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from .institution import Action, Arc, Institution, Offer, Scene
from .language import STORE, Condition, conditions, effects

Bounds: TypeAlias = dict[str, tuple[float, float]]
"""The fewest and the most of each good."""
Offers: TypeAlias = Mapping[str, Sequence[Offer]]
"""By the object's name."""
Deeds: TypeAlias = tuple[Action | None, ...]
"""What each part of a scene does."""
ANY = (0.0, math.inf)


@dataclass(frozen=True, eq=False)
class Site:
    place: str
    offers: tuple[Offer | None, ...]
    """For each part."""


@dataclass(frozen=True, eq=False)
class Step:
    """One arc, as one part sees it."""

    scene: Scene
    arc: Arc
    part: int
    deeds: Deeds
    sites: tuple[Site, ...]
    """None if it needs no object."""
    requires: Bounds
    changes: Mapping[str, int]
    """To its own goods."""
    circumstances: tuple[Condition, ...]
    """The conditions that no plan can bring about."""
    minutes: float
    better: tuple[Step, ...] = ()
    """For a step that is done on the spot, the same step at objects, which come first."""

    @cached_property
    def action(self) -> Action | None:
        return self.deeds[self.part]

    @cached_property
    def name(self) -> str:
        heard = next((name for name in self.arc.actions if name), "time-out")
        return self.arc.actions[self.part] or f"({heard})"


def with_offered(institution: Institution, offers: Offers) -> Institution:
    """With the actions that only objects know of, as single steps of the open scenes."""
    names = {offer.action for each in offers.values() for offer in each} - set(institution.actions)
    scenes = dict(institution.scenes)
    for scene in institution.scenes.values():
        if scene.open:
            arcs = (Arc(scene.start, scene.final[0], (name,)) for name in sorted(names))
            scenes[scene.name] = replace(scene, protocol=(*scene.protocol, *arcs))
    actions = {**institution.actions, **{name: Action(name) for name in sorted(names)}}
    return replace(institution, scenes=scenes, actions=actions)


def steps_of(institution: Institution, offers: Offers, *, imagined: bool = False) -> list[Step]:
    """`imagined` adds those that no object offers, to tell a flawed institution from a sparse set."""
    steps = []
    for scene in institution.scenes.values():
        for arc in scene.protocol:
            plain = tuple(institution.actions.get(name) for name in arc.actions)
            grouped: dict[Deeds, list[Site]] = {}
            for site in _sites(arc, offers):
                grouped.setdefault(tuple(map(_as_offered, plain, site.offers)), []).append(site)
            for part in range(len(plain)):
                sited = [
                    _step(institution, scene, arc, part, d, tuple(sites)) for d, sites in grouped.items()
                ]
                steps += sited
                if imagined or all(action is None or action.anywhere for action in plain):
                    steps.append(
                        replace(_step(institution, scene, arc, part, plain, ()), better=tuple(sited))
                    )
    return steps


def _sites(arc: Arc, offers: Offers) -> Iterator[Site]:
    for place, each in offers.items():
        by_action = {offer.action: offer for offer in each}
        if arc.after is None and all(name in by_action for name in arc.actions if name):
            yield Site(place, tuple(map(by_action.get, arc.actions)))


def _as_offered(action: Action | None, offer: Offer | None) -> Action | None:
    if action is None or offer is None:
        return action
    return replace(
        action,
        when=action.when + conditions(offer.when),
        then=action.then + effects(offer.then),
        clip=offer.clip or action.clip,
        prop=offer.prop or action.prop,
        minutes=offer.minutes or action.minutes,
    )


def flows(deeds: Deeds, goods: Mapping[str, float]) -> tuple[list[Counter[str]], list[Counter[str]]]:
    """What each part makes or uses up, and what it gets or hands over.

    Goods pass to and from the next part. With one part they pass to the store, which is then listed second.
    """
    made: list[Counter[str]] = [Counter() for _ in deeds]
    moved: list[Counter[str]] = [Counter() for _ in range(max(len(deeds), 2))]
    for part, action in enumerate(deeds):
        for effect in action.then if action else ():
            if effect.verb == "move":
                moved[part][effect.name] += int(effect.amount)
                moved[(part + 1) % len(moved)][effect.name] -= int(effect.amount)
            elif effect.name in goods:
                made[part][effect.name] += int(effect.amount)
    return made, moved


def _step(
    institution: Institution, scene: Scene, arc: Arc, part: int, deeds: Deeds, sites: tuple[Site, ...]
) -> Step:
    made, moved = flows(deeds, institution.goods)
    changes = {good: n for good in institution.goods if (n := made[part][good] + moved[part][good])}
    requires: Bounds = {good: (-count, math.inf) for good, count in changes.items() if count < 0}
    circumstances = [Condition(STORE + good, -n) for good, n in moved[1].items() if n < 0 and len(deeds) == 1]
    for condition in action.when if (action := deeds[part]) else ():
        if condition.name in institution.goods:
            low, high = requires.get(condition.name, ANY)
            # Goods are whole, and `> 1` must be `>= 2` before it is shifted by sums that round.
            most = condition.high if math.isinf(condition.high) else math.floor(condition.high)
            requires[condition.name] = math.ceil(max(low, condition.low)), min(high, most)
        else:
            circumstances.append(condition)
    minutes = arc.after or max(action.minutes for action in deeds if action)
    return Step(scene, arc, part, deeds, sites, requires, changes, tuple(circumstances), minutes)
