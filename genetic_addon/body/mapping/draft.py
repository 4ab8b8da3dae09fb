"""A species while it is being mapped."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from ...diagnostics import Diagnostic
from ...genetics.genes import Gene
from ..bindings import Binding
from ..mesh.parts import Part
from ..template import Template


@dataclass(frozen=True)
class Derived:
    """Genes and bindings that come from the differences between parents."""

    parents: tuple[str, ...]
    keys: frozenset[str]
    genes: tuple[Gene, ...]
    bindings: tuple[Binding, ...]


@dataclass
class Draft:
    template: Template
    genes: dict[str, Gene] = field(default_factory=dict)
    bindings: list[Binding] = field(default_factory=list)
    unworn: list[str] = field(default_factory=list)
    notes: list[Diagnostic] = field(default_factory=list)
    inherited_keys: Collection[str] = ()
    """Keys that were derived from parents, and have their genes already."""
    parents: Collection[str] = ()
    """The names of those whose parts the template has gathered."""
    child_height: float = 1.0
    """The share of adult height down to which the character's own keys can make it young."""

    def add(self, gene: Gene, *bindings: Binding) -> None:
        self.genes[gene.name] = gene
        self.bindings.extend(bindings)

    @property
    def body(self) -> Part:
        return self.template.body
