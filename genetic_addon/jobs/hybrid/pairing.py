"""Chooses and analyses the pair of actions that each take of a hybrid is made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...creatures.motion.actions import ParentAction, analyse_action, hurried, pick_actions, standing_still
from ...creatures.motion.kinds import KINDS, ONE_OFF, kind_of, pair_by_kind
from ...creatures.skeleton.design import Design
from ...creatures.skeleton.mutation import are_twins
from ...creatures.skeleton.selection import Plans
from ...diagnostics import Diagnostic
from ...wording import listing
from .parents import Parent

_Pair = dict[str, ParentAction]


class ActionPairs:
    """Pairs two parents' actions, and analyses each action only once. `given` are those asked for by name."""

    def __init__(
        self, parents: Mapping[str, Parent], plans: Plans, given: Mapping[str, Sequence[str]]
    ) -> None:
        self.parents, self.plans, self.given = parents, plans, given
        self.offered = {name: list(parent.clips) for name, parent in parents.items()}
        self._twins = are_twins(plans)
        self._analysed: dict[tuple[str, str, bool], ParentAction] = {}

    def action(self, parent: str, name: str, by_kind: bool = False) -> ParentAction:
        kind, own = kind_of(name), self.parents[parent]
        once = by_kind and kind in ONE_OFF
        if (parent, name, once) not in self._analysed:
            # An action of no known kind is taken for a cycle only where it stands in for one.
            cyclic = (
                kind not in ONE_OFF and (bool(kind) or name not in self.given[parent]) and not self._twins
            )
            found = analyse_action(own.clips[name], own.template, self.plans[parent], cyclic, once)
            self._analysed[parent, name, once] = found
        return self._analysed[parent, name, once]

    def picks(self, design: Design) -> list[dict[str, str]]:
        """The names of each take's actions: those that were given, with a cycle where none was."""
        takes = range(max(1, *map(len, self.given.values())))
        asked = [{p: names[at % len(names)] for p, names in self.given.items() if names} for at in takes]
        return [pick_actions(self.plans, design, self.offered, names) for names in asked]

    def named(self, design: Design) -> dict[str, _Pair]:
        """The takes of `picks`, each named after its actions."""
        pairs = {}
        for pick in filter(None, self.picks(design)):
            pair = {parent: self.action(parent, name) for parent, name in pick.items()}
            name = "+".join(dict.fromkeys(action.clip.name for action in pair.values()))[:60]
            pairs[name] = self._carried(pair, design.host) if not next(iter(pair.values())).stands else pair
        return pairs

    def of_every_kind(self, design: Design) -> tuple[dict[str, _Pair], list[Diagnostic]]:
        """A take of each kind that the parents' actions allow, named by its kind, and a note of the rest."""
        pairs, carrier = {}, design.owners.get("hind_legs", design.host)
        for kind, pick in pair_by_kind(self.plans, design, self.offered).items():
            pair = {parent: self.action(parent, name, by_kind=True) for parent, name in pick.items()}
            if kind == "Run" and kind_of(pick.get(carrier, "")) == "Walk":
                pair[carrier] = hurried(pair[carrier])
            if kind == "Fly":
                pair = {
                    parent: replace(one, clip=replace(one.clip, contacts=())) for parent, one in pair.items()
                }
            pairs[kind] = pair if kind == "Fly" else self._carried(pair, carrier)
        lacking = [kind for kind in KINDS if kind not in (*pairs, "Fly", "Swim")]
        name = self.parents[carrier].template.name
        reason = (
            f"it has no take for {listing(lacking, len(KINDS))}, since '{name}' has "
            "no action whose name says so. Rename one, or pair actions by name."
        )
        return pairs, [Diagnostic("note", "The hybrid", reason)] if lacking else []

    def _carried(self, pair: _Pair, walker: str) -> _Pair:
        """The pair, with a walker that has no action in it standing still."""
        if walker in pair or not self.plans[walker].legs:
            return pair
        return pair | {walker: standing_still(self.plans[walker], next(iter(pair.values())).clip)}
