"""What a hybrid is made of: which parent gives each part, and how it has mutated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..coat.genes import CoatGenes

PARENTS = ("a", "b")


def other(parent: str) -> str:
    return "b" if parent == "a" else "a"


@dataclass(frozen=True)
class Design:
    """The choices that define a hybrid. Parts are named by group, so both of a pair are treated alike."""

    owners: Mapping[str, str]
    """The parent that gives each kept part. The one that gives the root is the host, and sets the size."""
    proportions: float = 0.3
    """How far a part that both parents have goes from its owner's proportions towards the other's."""
    lengths: Mapping[str, float] = field(default_factory=dict)
    """The length factor of each part that has been lengthened or shrunk."""
    repeated: tuple[str, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each part is as it is, those that were dropped included."""
    shape: float = 0.0
    """How far a part that both parents have goes from its own girth and cross-section towards the other's."""
    shapes: Mapping[str, float] = field(default_factory=dict)
    """The share in place of `shape`, for any of trunk, neck, head, tail and leg."""
    coat: CoatGenes | None = None
    """None leaves each part the coat of its own parent."""

    @property
    def host(self) -> str:
        return self.owners["root"]
