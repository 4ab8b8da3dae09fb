"""Genetic Characters: breed families and crowds from a few Blender characters.

The public API is what `__all__` lists here, in `genetic_addon.genetics` and in `genetic_addon.life`.
All else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .diagnostics import GeneticError, GeneticWarning

if TYPE_CHECKING:
    from .api import breed, crowd, hybrid, inspect, simulate, verify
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

_MODULES = {
    **dict.fromkeys(("breed", "crowd", "hybrid", "inspect", "simulate", "verify"), ".api"),
    **dict.fromkeys(("read_genomes", "write_genomes"), ".formats.genomes.genome_files"),
    "Crowd": ".jobs.export.crowd",
    "Fault": ".formats.crowd.verification",
    "Hybrid": ".jobs.hybrid.folder",
    "Life": ".jobs.simulate.folder",
    "Progress": ".jobs.progress",
}
"""Each name is imported when it is first used, so that a command or a worker loads only what it runs."""
_PACKAGES = ("genetics", "life")

if not TYPE_CHECKING:  # A type checker would take every misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name in _PACKAGES:
            return import_module(f".{name}", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_PACKAGES})
