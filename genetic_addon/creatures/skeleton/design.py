"""What a hybrid is made of: which parent gives each part, and how it has mutated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

PARENTS = ("a", "b")


def other(parent: str) -> str:
    return "b" if parent == "a" else "a"


@dataclass(frozen=True)
class Design:
    """Parts are named by their groups, so that a pair cannot be treated unevenly."""

    owners: Mapping[str, str]
    """The parent that gives each part that is kept. The root's also gives the hybrid its size."""
    proportions: float = 0.3
    """How far a part that both parents have goes from its owner's proportions towards the other's."""
    lengths: Mapping[str, float] = field(default_factory=dict)
    """Factors, for the parts that have been lengthened or shrunk."""
    repeated: tuple[str, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each part is as it is, those that were dropped included."""

    @property
    def host(self) -> str:
        return self.owners["root"]
