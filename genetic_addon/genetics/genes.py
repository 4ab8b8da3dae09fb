"""What a gene is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["real", "boolean", "colour", "choice"]
Chromosome: TypeAlias = Literal["appearance", "physiology", "personality"]
Sex: TypeAlias = Literal["female", "male"]
Colour: TypeAlias = tuple[float, float, float]
"""Linear RGB, each 0 to 1."""
Value: TypeAlias = float | bool | str | Colour


@dataclass(frozen=True)
class Option:
    """One value of a choice gene, and who may draw it. An empty limit admits everyone."""

    name: str
    weight: float = 1.0
    sexes: tuple[Sex, ...] = ()
    ages: tuple[float, float] | None = None
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Gene:
    """A named quantity with a range and end labels."""

    name: str
    feature: str
    """Genes of one feature are inherited together."""
    kind: Kind = "real"
    chromosome: Chromosome = "appearance"
    default: Value = 0.0
    range: tuple[float, float] = (-1.0, 1.0)
    child_range: tuple[float, float] | None = None
    """What a child may show, where that differs from an adult's range."""
    labels: tuple[str, str] = ("less", "more")
    spread: float = 0.2
    """Standard deviation among drawn founders, as a share of the range (or of the palette's length)."""
    blends: bool = False
    """Shows the mean of its two alleles, as skin colour and overall size do."""
    inherited: bool = True
    """False for what is drawn anew for each individual, as outfits are."""
    palette: tuple[Colour, ...] = ()
    """The natural values of a colour gene, as a ramp. Without one, colours vary around the default."""
    options: tuple[Option, ...] = ()
    exclusive: str = ""
    """Real genes with the same label exclude each other: their values never add up to more than 1."""
    build: float = 0.0
    """How strongly a drawn founder's value follows its overall build (-1 to 1), so that girths agree."""
