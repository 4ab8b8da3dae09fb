"""Genetic Characters: breed families and crowds from a few Blender characters.

The public API is what `__all__` lists here and in `genetic_addon.genetics`. All else may change.
"""

from .api import breed, crowd, hybrid, inspect
from .errors import GeneticError
from .formats.genomes import read_genomes, write_genomes
from .jobs.crowd import Crowd
from .jobs.hybrid import Hybrid
from .jobs.progress import Progress

__all__ = [
    "Crowd",
    "GeneticError",
    "Hybrid",
    "Progress",
    "breed",
    "crowd",
    "hybrid",
    "inspect",
    "read_genomes",
    "write_genomes",
]
