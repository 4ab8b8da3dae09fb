"""Time breeding beside the plain per-gene reference, and check that time grows linearly with the count.

python tools/benchmarks/breeding.py [--most 1000000]
"""

from __future__ import annotations

import argparse
import platform
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from benchmarks import breeding_reference as reference
from genetic_addon.genetics import Breeding, Gene, GeneSet, Mutation, Population, breed_population

T = TypeVar("T")
CHILDREN = 3000
MEASURES = ("bust", "waist", "hip")
RULES = (
    "bust = 3/8 * (bust + waist + hip)",
    "waist = 2/8 * (bust + waist + hip)",
    "hip = 3/8 * (bust + waist + hip)",
    'if sex == "female": part0_1 = mother.part0_1',
)


def plain_rules(
    values: reference.Values, mother: reference.Genome, father: reference.Genome, sex: str
) -> None:
    for name, share in zip(MEASURES, (3 / 8, 2 / 8, 3 / 8), strict=True):
        values[name] = share * (values["bust"] + values["waist"] + values["hip"])
    if sex == "female":
        values["part0_1"] = mother.active["part0_1"] / reference.UNIT


def species() -> GeneSet:
    """200 genes in 41 features, eight of them blended."""
    measures = [Gene(name, "figure", range=(0, 100), default=40, spread=0.05) for name in MEASURES]
    parts = [Gene(f"part{n // 5}_{n % 5}", f"part{n // 5}", blends=n % 25 == 0) for n in range(197)]
    return GeneSet(measures + parts)


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result, and the least processor time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def beside_the_reference(parents: Population, settings: Breeding) -> None:
    genes = parents.genes
    bred, fast = timed(lambda: breed_population(genes, parents, settings, count=CHILDREN, seed=2), 3)
    genomes, children = reference.genomes_of(bred), bred.individuals(bred.characters)
    elders = reference.elders(children)
    plain, slow = timed(
        lambda: [
            reference.breed(
                genes,
                settings,
                *(genomes[id] for id in one.parents),
                one.id,
                one.sex,
                [plain_rules],
                elders.get(one.id),
            )
            for one in children
        ]
    )
    same = sum(
        (genome.active, genome.passive) == reference.alleles_of(one, genes)
        for genome, one in zip(plain, children, strict=True)
    )
    print(
        f"{settings.model:9} {fast * 1000:5.0f} ms, reference {slow * 1000:5.0f} ms: "
        f"{slow / fast:.0f}x faster; {same:,} of {CHILDREN:,} children identical"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, default=1_000_000, help="the largest count to breed")
    most = parser.parse_args().most
    genes = species()
    print(f"Python {platform.python_version()}, numpy {np.__version__}; {len(genes)} genes, skipping, rules")
    # The parents are a third generation, so that there are ancestors to skip from.
    parents = breed_population(genes, [], Breeding(), count=60, seed=1, generations=3)
    settings = Breeding(skipping=True, mutation=Mutation(level=0.02), rules=RULES, breed_from="characters")
    for model in ("feature2", "fuzzy"):
        beside_the_reference(parents, replace(settings, model=model))
    count = 10_000
    while count <= most:
        seconds = timed(lambda n=count: len(breed_population(genes, parents, settings, count=n, seed=2)))[1]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{count:>9,} children: {seconds / count * 1e6:.0f} us each, peak {peak / 1e9:.2f} GB")
        count *= 10
    print(f"bpy imported: {'bpy' in sys.modules}")


if __name__ == "__main__":
    main()
