"""The genes of a hybrid's coat."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...diagnostics import GeneticError
from ...wording import suggestion

COATS = ("mix", "a", "b", "parts")
"""A mix of both parents' coats, one parent's, or each part's own."""
COAT_GENES = ("palette", "pattern", "countershading", "finish")


@dataclass(frozen=True)
class CoatGenes:
    """Each gene is parent b's share, from 0 to 1. At 0.5, both parents show in full."""

    palette: float = 0.5
    """The colours."""
    pattern: float = 0.5
    """The markings, such as stripes, socks or a tail's tip."""
    countershading: float = 0.5
    """Where the belly's colour lies."""
    finish: float = 0.5
    """Roughness, metal, and how faceted the shading is."""


def coat_genes(coat: str, shares: Mapping[str, float]) -> CoatGenes | None:
    """The genes of one of COATS, with some shares set apart. None leaves each part its own coat."""
    if coat not in COATS:
        raise GeneticError(f"There is no coat '{coat}'. Give one of {', '.join(COATS)}.")
    for name, share in shares.items():
        if name not in COAT_GENES:
            raise GeneticError(f"A coat has no gene '{name}'. {suggestion(name, COAT_GENES)}")
        if not isinstance(share, int | float) or not 0 <= share <= 1:
            raise GeneticError(f"The coat's {name} cannot be {share}. Give a number from 0 to 1.")
        if coat == "parts":
            raise GeneticError(
                f"The {name} has no effect if each part keeps its own coat. Use the coat 'mix'."
            )
    if coat == "parts":
        return None
    return replace(CoatGenes(*[{"a": 0.0, "mix": 0.5, "b": 1.0}[coat]] * len(COAT_GENES)), **shares)


def share_of(parent: str, gene: float) -> float:
    return gene if parent == "b" else 1 - gene
