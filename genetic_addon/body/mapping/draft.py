"""A draft is a species while it is being mapped."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...diagnostics import Diagnostic
from ...genetics.genes import Gene
from ..bindings import Binding
from ..template import Template


@dataclass(frozen=True)
class Derived:
    """Genes and bindings that come from the differences between parents."""

    parents: tuple[str, ...]
    keys: frozenset[str]
    """The shape keys that were derived from the parents, and have their genes already."""
    genes: tuple[Gene, ...]
    bindings: tuple[Binding, ...]


NO_PARENTS = Derived((), frozenset(), (), ())


@dataclass
class Draft:
    template: Template
    genes: dict[str, Gene] = field(default_factory=dict)
    bindings: list[Binding] = field(default_factory=list)
    unworn: list[str] = field(default_factory=list)
    notes: list[Diagnostic] = field(default_factory=list)
    child_height: float = 1.0
    """The share of adult height down to which the character's own keys can make it young."""

    def add(self, gene: Gene, *bindings: Binding) -> None:
        self.genes[gene.name] = gene
        self.bindings.extend(bindings)
