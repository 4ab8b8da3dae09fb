"""A population that would not fit in memory is refused before it is bred."""

import os
import subprocess
import sys
import tracemalloc

import pytest

from genetic_addon import GeneticError
from genetic_addon.genetics import Breeding, GeneSet, breed_population
from genetic_addon.genetics.breeding import crowds
from genetic_addon.motion.gait import gait_genes
from support.data import ROOT

GENES = GeneSet(gait_genes(), "walkers")
CAPPED = """
import resource
from genetic_addon.genetics.memory import available_memory
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
print(available_memory())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_the_memory_that_is_available_is_what_ulimit_leaves():
    variables = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    assert 5e8 < float(subprocess.check_output([sys.executable, "-c", CAPPED], env=variables)) < 1e9


def test_the_estimate_is_near_what_breeding_takes_and_counts_what_the_caller_needs(monkeypatch):
    def breed(available, spare=0):
        monkeypatch.setattr(crowds, "available_memory", lambda: available)
        return breed_population(GENES, [], Breeding(), count=20_000, seed=1, spare=spare)

    tracemalloc.start()
    try:
        breed(1e12)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(breed(1.1 * peak).characters) == 20_000
    for available, spare in ((peak / 2, 0), (1.1 * peak, 1000)):
        with pytest.raises(GeneticError, match=r"20,000 genomes.* GB of memory.*Lower the count"):
            breed(available, spare)
