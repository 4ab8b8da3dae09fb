"""Genetic Characters: breed families and crowds from a few Blender characters.

The public API is what `__all__` lists here, in `genetic_addon.genetics` and in `genetic_addon.life`.
All else may change.
"""

from .api import breed, crowd, hybrid, inspect, simulate, verify
from .diagnostics import GeneticError, GeneticWarning
from .formats.crowd.verification import Fault
from .formats.genomes.genome_files import read_genomes, write_genomes
from .jobs.export.crowd import Crowd
from .jobs.hybrid.folder import Hybrid
from .jobs.progress import Progress
from .jobs.simulate.folder import Life

__all__ = [
    "Crowd",
    "Fault",
    "GeneticError",
    "GeneticWarning",
    "Hybrid",
    "Life",
    "Progress",
    "breed",
    "crowd",
    "hybrid",
    "inspect",
    "read_genomes",
    "simulate",
    "verify",
    "write_genomes",
]
