"""Hints are the artist's corrections to the anatomy that is found automatically."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...diagnostics import GeneticError
from ...wording import suggestion
from ..rig.bone_names import Side

LimbKind: TypeAlias = Literal["arm", "leg", "wing", "fin"]
Point: TypeAlias = tuple[float, float, float]

FACINGS = {"+X": (1.0, 0.0, 0.0), "-X": (-1.0, 0.0, 0.0), "+Y": (0.0, 1.0, 0.0), "-Y": (0.0, -1.0, 0.0)}


@dataclass(frozen=True)
class LimbHint:
    bone: str
    """The limb's first bone."""
    kind: LimbKind
    side: Side | None = None
    """None leaves it to the bone's position."""


@dataclass(frozen=True)
class AnatomyHints:
    """Corrections by bone name, and to the face. What is left empty is found automatically."""

    facing: str = ""
    """One of FACINGS."""
    hips: str = ""
    head: str = ""
    tail: str = ""
    """The tail's first bone."""
    limbs: tuple[LimbHint, ...] = ()
    ignore: tuple[str, ...] = ()
    """Bones that, with all below them, are no part of the anatomy. They still move their vertices."""
    face: bool = True
    """False says that the head has no face, whatever it looks like."""
    landmarks: tuple[tuple[str, Point], ...] = ()
    """The landmarks that were placed by hand, in metres from the head's bone."""

    def marked(self) -> tuple[str, ...]:
        """Return the names of the bones that the hints give a role."""
        named = (self.hips, self.head, self.tail, *(limb.bone for limb in self.limbs))
        return tuple(name for name in named if name)


NO_HINTS = AnatomyHints()


def check_hints(hints: AnatomyHints, bones: Collection[str]) -> None:
    """Refuse hints that name a bone which the rig lacks."""
    for name in (*hints.marked(), *hints.ignore):
        if name not in bones:
            raise GeneticError(
                f"The anatomy names a bone '{name}' that the rig lacks. {suggestion(name, bones)}"
            )
