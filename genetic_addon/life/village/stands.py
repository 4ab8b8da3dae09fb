"""Who stands where: no stand is taken twice, and no object serves more than its capacity."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from ..scenery import Place
from .repertoire import Site, Step


@dataclass(frozen=True)
class Claim:
    place: str
    stand: int
    action: str


def _all_fit(options: Sequence[set[int]]) -> bool:
    """Return whether each part can have its own stand: any few must have as many to choose from."""
    groups = (group for size in range(len(options)) for group in combinations(options, size + 1))
    return all(len(set().union(*group)) >= len(group) for group in groups)


class Stands:
    def __init__(self, places: Mapping[str, Place], travel: Callable[[str, str], float]) -> None:
        self._places = places
        self._free = {name: set(range(len(place.stands))) for name, place in places.items()}
        self._users: Counter[tuple[str, str]] = Counter()
        self._full: set[Step] = set()
        """The steps with no room at any object. In a crowded set, most who ask would search in vain."""
        self._wanted: defaultdict[str, set[Step]] = defaultdict(set)
        """For each object, the full steps that a stand there may open again."""
        self.metres = cache(lambda origin, target: 0.0 if origin == target else travel(origin, target))
        self._nearest = cache(self._sites)

    def _sites(self, step: Step, origin: str) -> list[Site]:
        """Return the step's sites that can be reached, the nearest first."""
        near = (site for site in step.sites if math.isfinite(self.metres(origin, site.place)))
        return sorted(near, key=lambda site: self.metres(origin, site.place))

    def vacancy(
        self,
        step: Step,
        origin: str,
        shunned: Collection[str] = (),
        draw: float = 0,
        held: Claim | None = None,
    ) -> list[Claim] | None:
        """Find a stand for each part, at the nearest object with room. A stand already `held` comes first."""
        if step in self._full and not (held and step in self._wanted[held.place]):
            return None
        for site in (sites := self._nearest(step, origin)):
            own = held if held and held.place == site.place else None
            roomy = (own or self._free[site.place]) and site.place not in shunned
            if roomy and (claims := self._seated(site, draw, own)):
                return claims
        if not shunned and len(sites) == len(step.sites):
            self._full.add(step)
            for site in sites:
                self._wanted[site.place].add(step)
        return None

    def _seated(self, site: Site, draw: float, own: Claim | None) -> list[Claim]:
        free = self._free[site.place] | ({own.stand} if own else set())
        actions = [offer.action if offer else "" for offer in site.offers]
        options = []
        for offer, action in zip(site.offers, actions, strict=True):
            users = self._users[site.place, action] - bool(own and own.action == action)
            if offer and 0 < offer.capacity < users + actions.count(action):
                return []
            options.append(free.intersection(offer.stands) if offer and offer.stands else free)
        claims: list[Claim] = []
        for action in actions:
            allowed, options = sorted(options[0]), options[1:]
            if options:
                allowed = [stand for stand in allowed if _all_fit([each - {stand} for each in options])]
            if not allowed:
                return []
            if claims:
                stand = self._facing(claims[0], allowed)
            else:
                stand = own.stand if own and own.stand in allowed else allowed[int(draw * len(allowed))]
            options = [each - {stand} for each in options]
            claims.append(Claim(site.place, stand, action))
        return claims

    def _facing(self, first: Claim, allowed: list[int]) -> int:
        stands = self._places[first.place].stands
        x, y, _, heading = stands[first.stand]
        ahead = (x + math.sin(heading), y - math.cos(heading))
        return allowed[int(np.linalg.norm(stands[allowed, :2] - ahead, axis=1).argmin())]

    def take(self, claim: Claim) -> None:
        self._free[claim.place].remove(claim.stand)
        self._users[claim.place, claim.action] += 1

    def release(self, claim: Claim) -> None:
        self._free[claim.place].add(claim.stand)
        self._users[claim.place, claim.action] -= 1
        self._full -= self._wanted[claim.place]
