"""Skipping and mutation."""

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import Breeding, Individual, Mutation, Population, breed_population
from support.genes import couple, litter, people_genes, plain_genes, shown

GENES = plain_genes(10, each=2)


def ancestry(levels):
    """A full tree above 'mum' and 'dad', in which each shows a tenth of its level."""

    def tree(id, level):
        parents = (f"{id}m", f"{id}f") if level < levels else ()
        for parent in parents:
            yield from tree(parent, level + 1)
        values = {gene.name: level / 10 for gene in GENES}
        sex = "female" if id.endswith("m") else "male"
        yield Individual(id, id, sex, 30, levels - level, parents, genes=values)

    return Population.of(GENES, [*tree("mum", 1), *tree("dad", 1)])


@pytest.mark.parametrize("model", ["exchange", "feature2"])
def test_genes_skip_from_ancestors_at_halving_rates(model):
    bred = litter(ancestry(5), 20_000, model=model, skipping=True)
    levels = np.rint(shown(bred, range(62, len(bred))) * 10).astype(int)
    assert np.bincount(levels.ravel())[2:] / levels.size == pytest.approx(
        [0.05, 0.025, 0.0125, 0.00625], rel=0.06
    )
    assert (levels[:, 0] == levels[:, 1]).all() == (model == "feature2")


def test_a_skipped_feature_names_the_ancestor():
    bred = litter(ancestry(3), 100, skipping=True)
    children = bred.individuals(range(14, len(bred)))
    sources = [(one.origins["f0"], one.genes["f0_0"]) for one in children]
    assert all(bred.by_id(source).genes["f0_0"] == value for source, value in sources)
    assert any(source not in ("mum", "dad") for source, _ in sources)


def mutated(**settings):
    return shown(litter(couple(GENES, (0.2,), (0.2,)), 3000, mutation=Mutation(**settings)))


def test_the_level_is_the_share_of_genes_and_steps_are_bounded():
    steps = mutated(level=0.1, step=0.2) - 0.2
    assert np.mean(steps != 0) == pytest.approx(0.1, abs=0.005)
    assert (steps.min(), steps.max()) == pytest.approx((-0.4, 0.4), abs=0.002)


def test_random_mutation_fills_the_range():
    counts = np.histogram(mutated(level=1, kind="random"), bins=4, range=(-1, 1))[0]
    assert counts / 60_000 == pytest.approx([0.25] * 4, abs=0.01)


def test_mutation_can_leave_the_parents_interval():
    values = shown(litter(couple(GENES, (-0.5,), (0.75,)), 1000, mutation=Mutation(1, "outside")))
    assert ((values < -0.5) | (values > 0.75)).all()
    assert np.mean(values < 0) == pytest.approx(2 / 3, abs=0.01)


def test_features_have_levels_and_locks_of_their_own():
    changed = mutated(level=0.1, levels={"f1_0": 0.9, "f1": 0.5, "f0": 1}, locked=("f0",)) != 0.2
    assert changed.mean(axis=0)[:5] == pytest.approx([0, 0, 0.9, 0.5, 0.1], abs=0.025)
    with pytest.raises(GeneticError, match="Did you mean 'f1_0'"):
        mutated(locked=("f1_00",))


@pytest.mark.parametrize("kind", ["step", "random", "outside"])
@pytest.mark.parametrize("model", ["feature2", "fuzzy", "random"])
def test_whatever_mutates_stays_a_possible_value(kind, model):
    genes, settings = people_genes(), Breeding(model, mutation=Mutation(0.5, kind, 0.5), generation_size=30)
    bred = breed_population(genes, [], settings, count=60, seed=1, generations=5)
    for one in bred:
        assert sum(value for name, value in one.genes.items() if name.startswith("head")) <= 1
        assert all(
            gene.range[0] <= one.genes[gene.name] <= gene.range[1] for gene in genes if gene.kind == "real"
        )
    assert Population.of(genes, bred) == bred
