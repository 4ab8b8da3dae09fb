"""From two parents to skinned hybrids. The command and the panel both use this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...body.template import Template
from ...creatures.evolution import Pairs, Young, litter_design, moving
from ...creatures.motion.actions import performance, pick_actions, standing_still
from ...creatures.motion.liveliness import analyse
from ...creatures.skeleton.crossover import crossed
from ...creatures.skeleton.design import PARENTS, Design
from ...creatures.skeleton.mutation import Analysis, choose, plans_of
from ...creatures.skeleton.overrides import joint_weights
from ...creatures.skeleton.selection import Plan
from ...diagnostics import Diagnostic, GeneticError
from ...formats.hybrid_json import match_data
from ..progress import Progress, Steps
from .parents import Parent, Source, marked_hints, read_parent

_MOST_YOUNG = 100
_USUAL_MUTATIONS = 2
_SHORTEST, _LONGEST = 0.05, 8.0
"""Metres. A creature outside these may have been saved in other units."""


@dataclass(frozen=True)
class Crossing:
    """Every setting of a cross."""

    a: Source
    b: Source
    actions_a: tuple[str, ...] = ()
    actions_b: tuple[str, ...] = ()
    """Paired in order. A lone action is paired with each of the other's."""
    blend: float = 0.5
    proportions: float = Design.proportions
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    seed: int | None = None
    mutations: int | None = None
    """None gives a few where there is a seed, and to all but the first of a litter."""
    litter: int = 1


@dataclass(frozen=True, eq=False)
class Match:
    """A pair, read and analysed. It serves every x and every young, and holds no Blender data."""

    parents: Mapping[str, Parent]
    plans: Mapping[str, Plan]
    pairs: Pairs
    analysis: Analysis
    design: Design
    notes: tuple[Diagnostic, ...]

    def rows(self, design: Design | None = None) -> list[dict[str, Any]]:
        return match_data(self.plans, self.analysis, design or self.design)


def match_steps(crossing: Crossing) -> Steps[Match]:
    _check(crossing)
    hints, parents = marked_hints(crossing.marks), {}
    for name, source, actions in zip(
        PARENTS, (crossing.a, crossing.b), (crossing.actions_a, crossing.actions_b), strict=True
    ):
        yield Progress(f"Reading {source}")
        parents[name] = read_parent(source, actions, hints[name])
    yield Progress("Matching the skeletons")
    return matched(parents, crossing)


def _check(crossing: Crossing) -> None:
    for name, share in (("blend", crossing.blend), ("proportions", crossing.proportions)):
        if not 0 <= share <= 1:
            raise GeneticError(f"The {name} cannot be {share}. Give a number from 0 to 1.")
    if not 1 <= crossing.litter <= _MOST_YOUNG:
        raise GeneticError(f"A litter cannot have {crossing.litter} young. Give 1 to {_MOST_YOUNG}.")
    if (crossing.mutations or 0) < 0:
        raise GeneticError(f"There cannot be {crossing.mutations} mutations. Give 0 or more.")
    counts = len(crossing.actions_a), len(crossing.actions_b)
    if min(counts) > 1 and counts[0] != counts[1]:
        raise GeneticError(
            f"{counts[0]} actions of a cannot pair with {counts[1]} of b. Give as many of each, or one."
        )


def matched(parents: Mapping[str, Parent], crossing: Crossing) -> Match:
    plans = plans_of(parents["a"].template, parents["b"].template)
    weights = joint_weights(plans, crossing.weights)
    given = dict(zip(PARENTS, (crossing.actions_a, crossing.actions_b), strict=True))
    offered = {name: list(parent.clips) for name, parent in parents.items()}
    # Which actions suit depends on who gives what, and that is settled by the actions: so guess first.
    guess = choose(plans, None, crossing.keep, crossing.drop)
    picks = [
        pick_actions(
            plans, guess, offered, {p: names[at % len(names)] for p, names in given.items() if names}
        )
        for at in range(max(1, *map(len, given.values())))
    ]
    used = dict.fromkeys(item for pick in picks for item in pick.items())
    acts = {(p, name): performance(parents[p].clips[name], parents[p].template) for p, name in used}
    pairs = {}
    for pick in filter(None, picks):
        pair = {parent: acts[parent, name] for parent, name in pick.items()}
        name = "+".join(dict.fromkeys(act.clip.name for act in pair.values()))[:60]
        mover = next(iter(pair.values()))
        if guess.host not in pair and plans[guess.host].legs and not mover.stands:
            pair[guess.host] = standing_still(parents[guess.host].template, mover.clip)
        pairs[name] = pair
    first = {p: acts[p, name].clip for p, name in picks[0].items()}
    analysis = {p: analyse(plans[p], first.get(p), weights[p]) for p in PARENTS}
    design = replace(choose(plans, analysis, crossing.keep, crossing.drop), proportions=crossing.proportions)

    notes = [note for parent in parents.values() for note in parent.template.notes if note.grade == "warning"]
    for p, parent in parents.items():
        if not parent.clips:
            outcome = (
                "only the other parent moves the hybrid"
                if pairs
                else "only the skeletons and skins are crossed"
            )
            notes.append(Diagnostic("warning", parent.template.name, f"it has no action, so {outcome}."))
        elif not given[p]:
            notes.append(Diagnostic("note", parent.template.name, f"using its action '{picks[0][p]}'."))
    return Match(parents, plans, pairs, analysis, design, tuple(dict.fromkeys(notes)))


def litter_steps(match: Match, crossing: Crossing) -> Steps[list[Young]]:
    """The fittest first."""
    litter = []
    for number in range(1, crossing.litter + 1):
        yield Progress("Crossing", number - 1, crossing.litter)
        usual = _USUAL_MUTATIONS * (number > 1 or crossing.seed is not None)
        count = usual if crossing.mutations is None else crossing.mutations
        seed, fixed = 1 if crossing.seed is None else crossing.seed, (*crossing.keep, *crossing.drop)
        design = litter_design(match.plans, match.design, seed, number, count, fixed)
        litter.append(moving(crossed(match.plans, design), match.pairs, crossing.blend, number))
    return sorted(litter, key=lambda young: -young.fitness.total)


def skinned(young: Young, name: str = "Hybrid") -> Template:
    from ...blender.geometry import nearest_on_surface
    from ...creatures.skin import graft

    cross = young.cross
    parts, materials = graft(cross, cross.plans["a"].template, cross.plans["b"].template, nearest_on_surface)
    unit = cross.plans[cross.design.host].template.metres_per_unit
    return Template(name, cross.skeleton, cross.anatomy, parts, materials, metres_per_unit=unit)


def shortfalls(young: Young) -> list[Diagnostic]:
    """What an artist should know of one hybrid."""
    notes = [
        Diagnostic(
            "warning", take.clip.name, f"{str(unmet).partition('. ')[0]}. Try a blend nearer to 0 or 1."
        )
        for take in young.takes
        for unmet in take.unmet
        if unmet.kind != "limit" and unmet.miss > 0.01
    ]
    if young.cross.is_parent and young.fitness.constraints < 0.8:
        notes.append(
            Diagnostic(
                "note", "The hybrid", "it is its parent unchanged, and its feet slide as that one's do."
            )
        )
    host = young.cross.plans[young.cross.design.host].template
    if not _SHORTEST <= (metres := host.size * host.metres_per_unit) <= _LONGEST:
        reason = f"it takes its size from '{host.name}', which measures {metres:,.3g} m"
        notes.append(
            Diagnostic("warning", "The hybrid", f"{reason}. If that is a slip of units, scale that parent.")
        )
    if young.fitness.balance < 0.4:
        reason = "its weight is not over its feet. Keep more legs, or a lighter head or tail."
        notes.append(Diagnostic("warning", "The hybrid", reason))
    return notes
