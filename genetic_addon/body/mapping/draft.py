"""A species while it is being mapped."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from ...genetics.genes import Gene
from ...notes import Note
from ..bindings import Binding
from ..parts import Part
from ..roles import part_role
from ..template import Template


@dataclass
class Draft:
    template: Template
    genes: dict[str, Gene] = field(default_factory=dict)
    bindings: list[Binding] = field(default_factory=list)
    unworn: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    child_height: float = 1.0
    """The share of adult height down to which the character's own keys can make it young."""

    def add(self, gene: Gene, *bindings: Binding) -> None:
        self.genes[gene.name] = gene
        self.bindings.extend(bindings)

    @cached_property
    def body(self) -> Part:
        """The part that is most like a body: not named as anything else, and with the most keys and skin."""
        return max(
            self.template.parts.values(),
            key=lambda part: (not part_role(part), (len(part.keys) + 1) * float(part.triangle_areas.sum())),
        )
