"""The settings that control breeding."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from ..diagnostics import GeneticError
from ..wording import suggestion
from .genes import Colour, Value, is_number
from .individual import OLDEST
from .population import MOST_PARENTS

MOST_VARIETY = 3.0
MutationKind: TypeAlias = Literal["step", "random", "outside"]
Limit: TypeAlias = Value | tuple[float, float] | tuple[str, ...] | tuple[Colour, ...]
"""In a group's profile: one value, a real gene's range, some options, or a palette."""


@dataclass(frozen=True)
class Dominance:
    """Of a child's two alleles, the one nearer to `value` is `weight` times as likely to show."""

    gene: str
    value: Value
    """A value; or 'low', 'high' or an end label of a real gene, or 'dark' or 'light' for a colour."""
    weight: float = math.inf

    def __post_init__(self) -> None:
        if not self.weight > 0:
            raise GeneticError(
                f"The dominance of '{self.gene}' has the weight {self.weight}. Give more than 0."
            )


@dataclass(frozen=True)
class Mutation:
    level: float = 0.05
    """The share of genes that mutate."""
    kind: MutationKind = "step"
    """The new value is within `step` of the old, anywhere in the range, or outside the parents' interval."""
    step: float = 0.1
    """The largest change that a step makes, as a share of the range."""
    levels: Mapping[str, float] = field(default_factory=dict)
    """Levels for single chromosomes, features or genes."""
    locked: tuple[str, ...] = ()
    """Chromosomes, features or genes that never mutate."""

    def __post_init__(self) -> None:
        _check_range("The mutation level", self.level, 0, 1)
        _check_range("The mutation step", self.step, 0, 1)
        for name, level in self.levels.items():
            _check_range(f"The mutation level of '{name}'", level, 0, 1)
        _check_word("kind of mutation", self.kind, get_args(MutationKind))


@dataclass(frozen=True)
class Names:
    """Lists of names. An empty one falls back on the population's, and then on the built-in names."""

    female: tuple[str, ...] = ()
    male: tuple[str, ...] = ()
    family: tuple[str, ...] = ()


@dataclass(frozen=True)
class Group:
    name: str
    share: float | None = None
    """Its share of the crowd. Groups without one divide what is left, by their numbers of founders."""
    traits: tuple[str, ...] | None = None
    """Genes or features kept free of mutation. None finds those that the founders share."""
    profile: Mapping[str, Limit] = field(default_factory=dict)
    """By gene, the limits within which its founders are drawn."""
    founders: int | None = None
    """How many founders it has at least; the missing ones are drawn."""
    names: Names = Names()
    adults_only: bool | None = None
    """Whether a crowd has no member of it under 18, as with guards."""

    def __post_init__(self) -> None:
        if self.share is not None:
            _check_range(f"The share of the group '{self.name}'", self.share, 0, 1e6)
        if self.founders is not None:
            _check_range(f"The number of founders of the group '{self.name}'", self.founders, 0, 10_000)


@dataclass(frozen=True)
class Breeding:
    model: str = "feature2"
    father_share: float = 0.5
    passive_rate: float = 0.25
    """How often a parent passes on its passive allele."""
    parents: int = 2
    """How many parents each child in a population has."""
    dominance: tuple[Dominance, ...] = ()
    skipping: bool = False
    """Whether genes may come straight from grandparents and earlier ancestors."""
    mutation: Mutation = field(default_factory=Mutation)
    rules: tuple[str, ...] = ()
    """Lines of the rule language."""
    groups: tuple[Group, ...] = ()
    mixing: float = 0.1
    """The share of children whose parents are of different groups."""
    founders: int | None = None
    """How many founders there are at least. None draws 12 if none is registered, else only missing mates."""
    breed_from: Literal["founders", "characters"] = "founders"
    """Who in a given population become the parents."""
    ancestry_depth: int = 1
    """Mates share no ancestor this many generations back: 1 keeps siblings apart, 2 cousins too."""
    generation_size: int = 500
    """How many of one generation choose their mates among each other."""
    male_share: float = 0.5
    ages: tuple[float, float] = (3.0, 90.0)
    child_share: float = 0.2
    """The share of children in a crowd of one generation. With more, ages follow from the parents'."""
    parent_ages: tuple[float, float] = (18.0, 40.0)
    """How old the younger parent is at a birth."""
    names: Names = Names()
    min_difference: float = 0.0
    """Above 0, a child is bred again if it is nearer than this to another of its sex and generation."""
    variety: float = 1.0
    """Scales how far the looks that founders pass on lie from their mean: 0.4 siblings, 2 caricatures."""
    leans: bool = False
    """Whether `father_share` also moves numbers that blend, such as height. Only one litter asks for that."""

    def __post_init__(self) -> None:
        for name in ("father_share", "passive_rate", "mixing", "male_share", "child_share", "min_difference"):
            _check_range(f"The setting {name}", getattr(self, name), 0, 1)
        _check_range("The setting variety", self.variety, 0, MOST_VARIETY)
        _check_range("The setting parents", self.parents, 2, MOST_PARENTS)
        _check_range("The setting ancestry_depth", self.ancestry_depth, 0, 8)
        _check_range("The setting generation_size", self.generation_size, 4, 100_000)
        if self.founders is not None:
            _check_range("The setting founders", self.founders, 0, 10_000)
        _check_range("The youngest of ages", self.ages[0], 0, OLDEST)
        _check_range("The oldest of ages", self.ages[1], self.ages[0], OLDEST)
        _check_range("The youngest of parent_ages", self.parent_ages[0], 1, OLDEST)
        _check_range("The oldest of parent_ages", self.parent_ages[1], self.parent_ages[0], OLDEST)
        _check_word("breed_from", self.breed_from, ("founders", "characters"))
        names = [group.name for group in self.groups]
        if len(set(names)) < len(names):
            raise GeneticError("Two groups have the same name. Rename one.")

    def group(self, name: str) -> Group:
        return next((group for group in self.groups if group.name == name), Group(name))


def _check_range(what: str, value: float, low: float, high: float) -> None:
    if not (is_number(value) and low <= value <= high):
        raise GeneticError(f"{what} is {value!r}. Give a number from {low:g} to {high:,.0f}.")


def _check_word(what: str, word: str, known: tuple[str, ...]) -> None:
    if word not in known:
        raise GeneticError(f"There is no {what} '{word}'. {suggestion(word, known)}")
