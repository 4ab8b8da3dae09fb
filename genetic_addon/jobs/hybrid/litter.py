"""Makes a litter of skinned hybrids from two parents, for both the command and the panel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ...body.template import Template
from ...creatures.coat.features import is_person
from ...creatures.coat.genes import COAT_GENES, coat_genes
from ...creatures.evolution import HybridCandidate, Pairs, animated, kept_clear, litter_design
from ...creatures.motion.liveliness import analyse
from ...creatures.skeleton.crossover import crossed
from ...creatures.skeleton.design import PARENTS, Design
from ...creatures.skeleton.mutation import Analysis, choose, plans_of
from ...creatures.skeleton.overrides import joint_weights
from ...creatures.skeleton.selection import Plans
from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.hybrid_json import match_data
from ..progress import Progress, Steps, computed
from .pairing import ActionPairs
from .parents import Parent, ParentSource, marked_hints, read_parent

_LARGEST_LITTER = 100
_USUAL_MUTATIONS = 2
_SHORTEST, _LONGEST = 0.05, 8.0
"""Metres. A creature outside these may have been saved in other units."""


@dataclass(frozen=True)
class HybridSettings:
    """Every setting of a cross."""

    a: ParentSource
    b: ParentSource
    actions_a: tuple[str, ...] = ()
    actions_b: tuple[str, ...] = ()
    """The two lists are paired in order. A lone action is paired with each of the other parent's."""
    blend: float = 0.5
    proportions: float = Design.proportions
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    seed: int | None = None
    mutations: int | None = None
    """None gives a few if there is a seed, and in any case to all but the first of a litter."""
    litter: int = 1
    shape: float = 0.5
    coat: str = "mix"
    coat_shares: Mapping[str, float] = field(default_factory=dict)
    """Parent b's share in some of the coat's genes, in place of what `coat` gives them."""
    all_actions: bool = False
    """Whether to make a take of every kind: idle, walk, run, jump, attack, death, and flight or swimming."""
    traits: bool = True
    """Whether a serpent gives its length, a spider its legs, and a head its horns, ears and crest."""
    clearance: bool = True
    """Whether wings, fins and tails are kept out of the body and legs."""

    @property
    def actions(self) -> dict[str, tuple[str, ...]]:
        return {"a": self.actions_a, "b": self.actions_b}


@dataclass(frozen=True, eq=False)
class Match:
    """Two parents, read and analysed. It serves every blend and candidate, and holds no Blender data."""

    parents: Mapping[str, Parent]
    plans: Plans
    pairs: Pairs
    analysis: Analysis
    design: Design
    notes: tuple[Diagnostic, ...]

    def rows(self, design: Design | None = None) -> list[dict[str, Any]]:
        return match_data(self.plans, self.analysis, design or self.design)


def match_steps(crossing: HybridSettings) -> Steps[Match]:
    """Read and match both parents, and report the notes on them."""
    _check(crossing)
    hints, parents = marked_hints(crossing.marks), {}
    for name, source in zip(PARENTS, (crossing.a, crossing.b), strict=True):
        yield Progress(f"Reading {source}")
        parents[name] = read_parent(source, crossing.actions[name], hints[name], crossing.all_actions)
    yield Progress("Matching the skeletons")
    match = matched(parents, crossing)
    report(match.notes)
    return match


def _check(crossing: HybridSettings) -> None:
    for name, share in (
        ("blend", crossing.blend),
        ("proportions", crossing.proportions),
        ("shape", crossing.shape),
    ):
        if not 0 <= share <= 1:
            raise GeneticError(f"The {name} cannot be {share}. Give a number from 0 to 1.")
    coat_genes(crossing.coat, crossing.coat_shares)
    if not 1 <= crossing.litter <= _LARGEST_LITTER:
        raise GeneticError(f"A litter cannot have {crossing.litter} young. Give 1 to {_LARGEST_LITTER}.")
    if (crossing.mutations or 0) < 0:
        raise GeneticError(f"There cannot be {crossing.mutations} mutations. Give 0 or more.")
    counts = len(crossing.actions_a), len(crossing.actions_b)
    if min(counts) > 1 and counts[0] != counts[1]:
        raise GeneticError(
            f"{counts[0]} actions of a cannot pair with {counts[1]} of b. Give as many of each, or one."
        )


def matched(parents: Mapping[str, Parent], crossing: HybridSettings) -> Match:
    plans = plans_of(parents["a"].template, parents["b"].template, crossing.traits)
    weights, given = joint_weights(plans, crossing.weights), crossing.actions
    pairing = ActionPairs(parents, plans, given)
    # Which actions suit depends on who gives what, and that is settled by the actions: so guess first.
    guess = choose(plans, None, crossing.keep, crossing.drop)
    picks, pairs = pairing.picks(guess), pairing.named(guess)
    first = {p: pairing.action(p, name).clip for p, name in picks[0].items()}
    analysis = {p: analyse(plans[p], first.get(p), weights[p]) for p in PARENTS}
    design = replace(choose(plans, analysis, crossing.keep, crossing.drop), proportions=crossing.proportions)
    design = replace(design, shape=crossing.shape, coat=coat_genes(crossing.coat, crossing.coat_shares))

    notes = [note for parent in parents.values() for note in parent.template.notes if note.grade == "warning"]
    by_kind, lacking = pairing.of_every_kind(design) if crossing.all_actions else ({}, [])
    notes += lacking
    if by_kind:
        pairs = by_kind | pairs if any(given.values()) else by_kind
    outcome = "the other parent moves the hybrid" if pairs else "the skeletons and skins are crossed"
    for p, parent in parents.items():
        if not parent.clips:
            notes.append(Diagnostic("warning", parent.template.name, f"it has no action, so only {outcome}."))
        elif not (given[p] or by_kind):
            notes.append(Diagnostic("note", parent.template.name, f"using its action '{picks[0][p]}'."))
    if crossing.coat in PARENTS or crossing.coat_shares:
        reason = "it is a person, whose skin and clothes are no coat, so each part keeps its own colours."
        notes += [
            Diagnostic("warning", one.template.name, reason) for one in plans.values() if is_person(one)
        ]
    return Match(parents, plans, pairs, analysis, design, tuple(dict.fromkeys(notes)))


def litter_steps(match: Match, crossing: HybridSettings) -> Steps[list[HybridCandidate]]:
    """Cross and animate the candidates, the fittest first, and report the notes on the fittest."""
    litter = []
    free = [gene for gene in COAT_GENES if crossing.coat == "mix" and gene not in crossing.coat_shares]
    for number in range(1, crossing.litter + 1):
        usual = _USUAL_MUTATIONS * (number > 1 or crossing.seed is not None)
        count = usual if crossing.mutations is None else crossing.mutations
        seed, fixed = 1 if crossing.seed is None else crossing.seed, (*crossing.keep, *crossing.drop)
        design = litter_design(match.plans, match.design, seed, number, count, fixed, free)
        work = partial(animated, crossed(match.plans, design), match.pairs, crossing.blend, number)
        litter.append((yield from computed(Progress("Crossing", number - 1, crossing.litter), work)))
    litter.sort(key=lambda candidate: -candidate.fitness.total)
    report(hybrid_notes(litter[0]))
    report([note for rank, one in enumerate(litter[1:], 2) for note in _bound_notes(one, f"Hybrid {rank}")])
    return litter


def skinned(candidate: HybridCandidate) -> Template:
    from ...blender.geometry import nearest_on_surface
    from ...creatures.skin.grafting import graft

    cross = candidate.cross
    parts, materials = graft(cross, nearest_on_surface)
    unit = cross.plans[cross.design.host].template.metres_per_unit
    return Template("Hybrid", cross.skeleton, cross.anatomy, parts, materials, metres_per_unit=unit)


def finished(candidate: HybridCandidate, skin: Template, clearance: bool = True) -> HybridCandidate:
    """The hybrid with its takes suited to its skin. Any part that could not be kept clear is reported."""
    candidate = kept_clear(candidate, skin) if clearance else candidate
    report(list(clearance_notes(candidate)))
    return candidate


def clearance_notes(candidate: HybridCandidate) -> Iterator[Diagnostic]:
    for take in candidate.takes:
        for unmet in (unmet for unmet in take.unmet if unmet.kind == "clearance"):
            yield Diagnostic("warning", take.clip.name, str(unmet))


def _bound_notes(candidate: HybridCandidate, subject: str) -> Iterator[Diagnostic]:
    for group in candidate.cross.bounded:
        giver = candidate.cross.plans[candidate.cross.design.owners[group]].template.name
        reason = f"the size of '{group}' from '{giver}' was limited, so that it does not swamp the body"
        remedy = "If it looks wrong, a bone may have been misread: look at the match, and mark that bone."
        yield Diagnostic("warning", subject, f"{reason}. {remedy}")


def hybrid_notes(candidate: HybridCandidate) -> Iterator[Diagnostic]:
    """What an artist should know about one hybrid: missed constraints, odd sizes, or poor balance."""
    for take in candidate.takes:
        for unmet in take.unmet:
            if unmet.kind not in ("limit", "clearance") and unmet.miss > 0.01:
                reason = str(unmet).partition(". ")[0]
                yield Diagnostic("warning", take.clip.name, f"{reason}. Try a blend nearer to 0 or 1.")
    yield from _bound_notes(candidate, "The hybrid")
    if candidate.cross.is_parent and candidate.fitness.constraints < 0.8:
        yield Diagnostic("note", "The hybrid", "it is its parent unchanged, and its feet slide as before.")
    host = candidate.cross.plans[candidate.cross.design.host].template
    if not _SHORTEST <= (metres := host.size * host.metres_per_unit) <= _LONGEST:
        reason = f"it takes its size from '{host.name}', which measures {metres:,.3g} m"
        yield Diagnostic("warning", "The hybrid", f"{reason}. If the units are wrong, scale that parent.")
    if candidate.fitness.balance < 0.4:
        reason = "its weight is not over its feet. Keep more legs, or a lighter head or tail."
        yield Diagnostic("warning", "The hybrid", reason)
