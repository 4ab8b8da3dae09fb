"""Gives planned children their genomes, in batches: crossover, skipping, mutation and then rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Bools, Ints
from ..breeding.draws import Cohort, draw_values, option_weights, palette_reach
from ..breeding.groups import GroupConstraints, group_constraints, group_traits, profiled
from ..columns import NOBODY, Columns
from ..diversity import LookAlikeFilter
from ..genes import BODY, Gene
from ..keyed_random import Keys, label, labels, mix, pick, uniform
from ..palettes import position_of, with_natural_hue
from ..pedigree import Kin
from ..population import Population
from ..rules.checker import compile_rules
from ..rules.interpreter import apply_rules
from ..settings import Breeding
from .body_choice import inherited_bodies
from .crossover import Mating, Offspring, model_named
from .dominance import dominant_value
from .mutation import mutated, mutation_levels
from .variety import FounderAlleles

SKIPPING = 0.1
"""The chance of skipping to any ancestor: 5% for grandparents, and half that for each generation before."""
_ALLELES_AT_A_TIME = 100_000
_ATTEMPTS = 200


class Reproduction:
    """Fills in the genomes of rows whose parents, sex, age and group are set."""

    def __init__(self, population: Population, settings: Breeding) -> None:
        self._settings = settings
        self._layout = layout = population.layout
        self._model = model_named(settings.model)
        self._levels = mutation_levels(population.genes, settings.mutation)
        groups = [*population.columns.groups.tolist(), *(group.name for group in settings.groups)]
        self._rules = compile_rules(settings.rules, population.genes, set(groups))
        traits = group_traits(population)
        self._constraints = cache(lambda name: group_constraints(population, settings.group(name), traits))
        for group in settings.groups:
            self._constraints(group.name)
        for entry in settings.dominance:
            dominant_value(layout, entry)
        self._founders = FounderAlleles(population, settings.variety)
        self._profiled = cache(lambda name: profiled(population.genes, settings.group(name)))
        inherited = [gene for gene in layout.genes if gene.inherited and gene is not layout.body]
        dominated = {entry.gene for entry in settings.dominance}
        self._darkening = [gene for gene in inherited if gene.darkens_with and gene.name not in dominated]
        self._limited = [g for g in inherited if any(o.sexes or o.ages or o.groups for o in g.options)]

    def breed(self, columns: Columns, start: int, keys: Keys, elders: Keys | None = None) -> None:
        """Breed one child for each key, in the rows from `start` on. Rules see the earlier ones as born.

        `elders` is as in `Mating`, for children whose elder siblings may not be among these.
        """
        kin = Kin(columns.parents) if self._rules.steps else None
        limit = self._settings.min_difference
        seen = LookAlikeFilter(self._layout, len(keys), limit) if limit else None
        if elders is None:
            elders = keys[_elder_siblings(columns.parents[start : start + len(keys)])]
        for rows in self._batches(columns, start, start + len(keys)):
            planned = columns.male[rows]
            self._conceive(columns, rows, keys[rows - start], elders[rows - start], kin)
            if seen is None:
                continue
            for row, male in zip(rows.tolist(), planned, strict=True):
                attempt = 0
                while not seen.admit(columns.shown(self._layout, [row]), bool(columns.male[row])):
                    attempt += 1
                    if attempt == _ATTEMPTS:
                        raise GeneticError(
                            f"After {row - start} children, no other differs from them all by {limit:g}. "
                            "Lower min_difference or generation_size, mutate more, or add parents."
                        )
                    columns.male[row] = male
                    again = mix(keys[[row - start]], label("attempt", attempt))
                    self._conceive(columns, np.array([row]), again, again, kin)

    def _batches(self, columns: Columns, start: int, stop: int) -> Iterator[Ints]:
        """Runs of rows that fit the processor's cache, cut where a rule would look from one at another."""
        size = max(_ALLELES_AT_A_TIME // max(self._layout.width, 1), 1)
        steps = self._rules.steps
        if steps & {"sibling", "child"}:
            busy: set[object] = set()
            for row, parents in enumerate(columns.parents[start:stop].tolist(), start):
                family = set(parents) - {NOBODY} if "child" in steps else {tuple(parents)}
                if busy & family or row - start == size:
                    yield np.arange(start, row)
                    start, busy = row, set()
                busy |= family
        for first in range(start, stop, size):
            yield np.arange(first, min(first + size, stop))

    def _conceive(self, columns: Columns, rows: Ints, keys: Keys, elders: Keys, kin: Kin | None) -> None:
        layout, settings = self._layout, self._settings
        parents = columns.parents[rows]
        parents = parents[:, parents[0] != NOBODY]
        cohort = columns.cohort(rows, keys)
        theirs = self._founders.of(columns, parents.T, cohort)
        mating = Mating(layout, settings, keys, *theirs, elders, columns.generations[parents.T] == 0)
        child = self._crossed(mating)
        active, passive = child.active, child.passive
        sources = np.full((len(rows), len(layout.genes)), NOBODY, np.int32)
        if child.sources is not None:
            sources[:] = np.where(child.sources < 0, NOBODY, np.take_along_axis(parents, child.sources, 1))
        if settings.skipping:
            self._skip(columns, rows, keys, child, sources)

        for gene in layout.genes:
            if gene.blends and gene.kind == "colour":
                where = layout.columns[gene.name]
                pair = np.array([active[:, where], passive[:, where]])
                pair = with_natural_hue(gene, pair, mating.shown[:, :, where], layout.scale[where])
                active[:, where], passive[:, where] = pair

        for gene in self._darkening:
            self._show_the_darker(gene, child, parents, sources)

        traits, locked, low, high = self._constraints_of(cohort)
        values = layout.shown(active, passive)
        held = traits[:, layout.gene_of] & layout.blends
        if held.any():
            # Hidden alleles would spread out a blended trait that the whole group shares.
            mean = mating.shown.sum(axis=0, dtype=np.int64) // len(mating.shown)
            values = np.where(held, mean, values).astype(np.int32)
            active, passive = np.where(held, values, active), np.where(held, values, passive)
        bounded = np.flatnonzero(layout.blends)
        values[:, bounded] = _within(values, low, high, mating.shown, bounded)
        before = values
        values = mutated(layout, settings.mutation, self._levels * ~locked, cohort, values, mating.shown)
        bounded = np.flatnonzero(layout.real & ((low != layout.low) | (high != layout.high)).any(axis=0))
        within = _within(values, low, high, mating.shown, bounded)
        values[:, bounded] = np.where(values[:, bounded] == before[:, bounded], values[:, bounded], within)
        values = layout.without_excess(self._with_drawn_genes(cohort, values))

        values = self._with_bodies(columns, rows, mating, values, sources)
        columns.origins[rows] = self._origins(sources)
        if self._rules.rules:
            values = apply_rules(self._rules, layout, columns, rows, keys, values, kin)
            if (columns.male[rows] != cohort.male).any():
                values = self._with_drawn_genes(columns.cohort(rows, keys), values)
                values = self._with_bodies(columns, rows, mating, values, sources)
                values = apply_rules(self._rules, layout, columns, rows, keys, values, kin)
        if layout.body:
            passive[:, layout.columns[BODY]] = columns.passive[rows, layout.columns[BODY]]
        active, passive = layout.show(active, passive, values)
        columns.active[rows] = active
        columns.passive[rows] = np.where(layout.feature_of[layout.gene_of] < 0, active, passive)

    def _crossed(self, mating: Mating) -> Offspring:
        layout = self._layout
        if not layout.features:
            return Offspring(mating.active[0].copy(), mating.passive[0].copy())
        child = self._model(mating)
        pair = [np.asarray(alleles) for alleles in (child.active, child.passive)]
        for alleles in pair:
            if alleles.shape != mating.active.shape[1:] or not np.isfinite(alleles).all():
                raise GeneticError(
                    f"The model '{self._settings.model}' returned unusable alleles. "
                    f"Return numbers in the shape {mating.active.shape[1:]}."
                )
        active, passive = (np.array(alleles, np.int32) for alleles in pair)
        indices = np.flatnonzero(~layout.real)
        for alleles in (active, passive):
            alleles[:, indices] = np.clip(alleles[:, indices], 0, layout.high[indices])
        return Offspring(active, passive, child.sources, child.by_feature)

    def _skip(self, columns: Columns, rows: Ints, keys: Keys, child: Offspring, sources: Ints) -> None:
        """Let genes, or whole features, show as they do in an ancestor found by a random walk upwards."""
        layout = self._layout
        units = layout.features if child.by_feature else layout.names
        draws = uniform(keys[:, None], labels("skip", units))
        children, chosen = np.nonzero(draws < SKIPPING)
        draws, walks = draws[children, chosen], mix(keys[children], labels("ancestor", units)[chosen])
        ancestors, climbing = rows[children], np.arange(len(children))
        level = 0
        while len(climbing):
            level += 1
            parents = columns.parents[ancestors[climbing]]
            slots = uniform(walks[climbing], label("level", level)) * (parents != NOBODY).sum(axis=1)
            ancestors[climbing] = parents[np.arange(len(parents)), slots.astype(np.intp)]
            further = draws[climbing] < SKIPPING / (1 << (level - 1))
            climbing = climbing[further & (ancestors[climbing] != NOBODY)]
        donors = np.full((len(rows), len(units)), NOBODY, np.int32)
        donors[children, chosen] = ancestors
        if child.by_feature:
            donors = donors[:, layout.feature_of]
        np.copyto(sources, donors, where=donors != NOBODY)
        children, where = np.nonzero(donors[:, layout.gene_of] != NOBODY)
        ancestors = donors[children, layout.gene_of[where]]
        child.active[children, where] = columns.active[ancestors, where]
        both = layout.blends[where]
        child.passive[children[both], where[both]] = columns.passive[ancestors[both], where[both]]

    def _with_drawn_genes(self, cohort: Cohort, values: Ints) -> Ints:
        """Draw the genes that are not inherited, and redraw inherited options that exclude the child."""
        layout = self._layout
        for members, genes in self._by_profile(cohort):
            if drawn := [gene for gene in genes if not gene.inherited]:
                values[members] = draw_values(layout, cohort.only(members), drawn, values[members])
        for gene in self._limited:
            column, weights = layout.columns[gene.name].start, option_weights(gene, cohort)
            barred = weights[np.arange(len(values)), values[:, column]] == 0
            values[barred, column] = pick(weights, uniform(cohort.keys, label("draw", gene.name)))[barred]
        return values

    def _with_bodies(self, columns: Columns, rows: Ints, mating: Mating, values: Ints, sources: Ints) -> Ints:
        """Give each child its body, note whose it was, and store the one that it carries."""
        layout = self._layout
        if layout.body is None:
            return values
        column, number = layout.columns[BODY].start, layout.names.index(BODY)
        cohort, parents = columns.cohort(rows, mating.keys), columns.parents[rows, : len(mating.active)].T
        for members, genes in self._by_profile(cohort):
            worn, carried = inherited_bodies(genes[number], mating, cohort, columns.male[parents])
            values[members, column], columns.passive[rows[members], column] = worn[members], carried[members]
        wears_it = (mating.active[:, :, column] == values[:, column]) & (columns.male[parents] == cohort.male)
        sources[:, number] = np.where(wears_it, parents, NOBODY).max(axis=0)
        return values

    def _by_profile(self, cohort: Cohort) -> Iterator[tuple[Bools, list[Gene]]]:
        """The members of each group, with the genes as its profile narrows them."""
        for group in dict.fromkeys(cohort.groups.tolist()):
            yield cohort.groups == group, self._profiled(group)

    def _show_the_darker(self, gene: Gene, child: Offspring, parents: Ints, sources: Ints) -> None:
        """Where hair or eyes would be too fair for the skin, let the other allele show if it is darker."""
        layout, where = self._layout, self._layout.columns[gene.name]
        pair = np.array([child.active[:, where], child.passive[:, where]])
        shown, hidden = position_of(gene, pair / layout.scale[where])
        reach = palette_reach(layout, gene, layout.shown(child.active, child.passive))
        swap = (shown > reach) & (hidden < shown)
        child.active[swap, where], child.passive[swap, where] = pair[1, swap], pair[0, swap]
        givers = sources[:, layout.names.index(gene.name)]
        givers[swap] = np.where(givers == parents[:, 0], parents[:, 1], parents[:, 0])[swap]

    def _origins(self, sources: Ints) -> Ints:
        """(children, features): the one source of a feature's genes, blended ones aside, or NOBODY."""
        layout = self._layout
        genes = np.flatnonzero(layout.feature_of >= 0)
        if not len(genes):
            return sources[:, :0]
        plain = ~layout.blends[layout.first[genes]]
        genes = genes[plain | ~np.isin(layout.feature_of[genes], layout.feature_of[genes[plain]])]
        genes = genes[np.argsort(layout.feature_of[genes], kind="stable")]
        starts = np.searchsorted(layout.feature_of[genes], np.arange(len(layout.features)))
        ordered = sources[:, genes]
        least, most = np.minimum.reduceat(ordered, starts, 1), np.maximum.reduceat(ordered, starts, 1)
        return np.where(least == most, least, NOBODY)

    def _constraints_of(self, cohort: Cohort) -> GroupConstraints:
        """Their groups' constraints, with a row for each child, or one row if all are of one group."""
        index: dict[str, int] = {}
        which = [index.setdefault(group, len(index)) for group in cohort.groups.tolist()]
        fields = zip(*map(self._constraints, index), strict=True)
        return GroupConstraints._make(np.array(field)[which if len(index) > 1 else [0]] for field in fields)


def _elder_siblings(parents: Ints) -> Ints:
    """(children,): for every second child of the same parents, the one before, and else itself."""
    order = np.lexsort(parents.T)
    places = np.arange(len(order))
    first = np.concatenate([[True], (parents[order[1:]] != parents[order[:-1]]).any(axis=1)])[: len(order)]
    rank = places - np.maximum.accumulate(places * first)
    elders = np.empty_like(order)
    elders[order] = order[places - rank % 2]
    return elders


def _within(values: Ints, low: Ints, high: Ints, parents: Ints, columns: Ints) -> Ints:
    """Clip these columns of the values to limits, which widen to include whatever a parent shows."""
    theirs = parents[:, :, columns]
    least = np.minimum(low[:, columns], theirs.min(axis=0))
    most = np.maximum(high[:, columns], theirs.max(axis=0))
    return np.clip(values[:, columns], least, most)
