"""Genetic Characters: breed families and crowds from a few Blender characters.

The public API is what `__all__` lists here, in `genetic_addon.genetics` and in `genetic_addon.life`.
All else may change.
"""

from .api import breed, crowd, hybrid, inspect, verify
from .api_life import simulate
from .doubts import GeneticWarning
from .errors import GeneticError
from .formats.crowd_check import Fault
from .formats.genomes import read_genomes, write_genomes
from .jobs.crowd import Crowd
from .jobs.hybrid import Hybrid
from .jobs.progress import Progress
from .jobs.simulate import Life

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
