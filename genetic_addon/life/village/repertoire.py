"""The steps that a plan can be made of: the arcs of the protocols, joined with what the objects offer."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeAlias

from .institution import Arc, Institution, Offer, Scene, VillageAction
from .language import STORE, Condition, conditions, effects

Bounds: TypeAlias = dict[str, tuple[float, float]]
"""The fewest and the most of each good."""
Offers: TypeAlias = Mapping[str, Sequence[Offer]]
"""What each object offers, by its name."""
Deeds: TypeAlias = tuple[VillageAction | None, ...]
"""What each part of a scene does."""
ANY = (0.0, math.inf)


@dataclass(frozen=True, eq=False)
class Site:
    place: str
    offers: tuple[Offer | None, ...]
    """The offer that each part takes up."""


@dataclass(frozen=True, eq=False)
class Step:
    """One arc of a protocol, as one part of the scene sees it."""

    scene: Scene
    arc: Arc
    part: int
    deeds: Deeds
    sites: tuple[Site, ...]
    """Where it can be done. This is empty if it needs no object."""
    requires: Bounds
    changes: Mapping[str, int]
    """How it changes the agent's own goods."""
    circumstances: tuple[Condition, ...]
    """The conditions that no plan can bring about."""
    minutes: float
    better: tuple[Step, ...] = ()
    """For a step that is done on the spot, the same step at objects, which come first."""

    @cached_property
    def action(self) -> VillageAction | None:
        return self.deeds[self.part]

    @cached_property
    def name(self) -> str:
        heard = next((name for name in self.arc.actions if name), "time-out")
        return self.arc.actions[self.part] or f"({heard})"


def with_offered(institution: Institution, offers: Offers) -> Institution:
    """Add the actions that only objects know of, as single steps of the open scenes."""
    names = {offer.action for each in offers.values() for offer in each} - set(institution.actions)
    scenes = dict(institution.scenes)
    for scene in institution.scenes.values():
        if scene.open:
            arcs = (Arc(scene.start, scene.final[0], (name,)) for name in sorted(names))
            scenes[scene.name] = replace(scene, protocol=(*scene.protocol, *arcs))
    actions = {**institution.actions, **{name: VillageAction(name) for name in sorted(names)}}
    return replace(institution, scenes=scenes, actions=actions)


def steps_of(institution: Institution, offers: Offers, *, imagined: bool = False) -> list[Step]:
    """List all steps. `imagined` adds those that no object offers, to tell a mistake from a sparse set."""
    steps = []
    for scene in institution.scenes.values():
        for arc in scene.protocol:
            plain = tuple(institution.actions.get(name) for name in arc.actions)
            grouped: dict[Deeds, list[Site]] = {}
            for site in _sites(arc, offers):
                grouped.setdefault(tuple(map(_as_offered, plain, site.offers)), []).append(site)
            for part in range(len(plain)):
                make = partial(_step, institution, scene, arc, part)
                sited = [make(deeds, tuple(sites)) for deeds, sites in grouped.items()]
                steps += sited
                if imagined or all(action is None or action.anywhere for action in plain):
                    steps.append(replace(make(plain, ()), better=tuple(sited)))
    return steps


def _sites(arc: Arc, offers: Offers) -> Iterator[Site]:
    for place, each in offers.items():
        by_action = {offer.action: offer for offer in each}
        if arc.after is None and all(name in by_action for name in arc.actions if name):
            yield Site(place, tuple(map(by_action.get, arc.actions)))


def _as_offered(action: VillageAction | None, offer: Offer | None) -> VillageAction | None:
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
    """Return what each part makes or uses up, and what it gets or hands over.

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
