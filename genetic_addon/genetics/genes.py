"""Genes, the set of them that a species has, and the checks on both."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.colour import Colour
from ..wording import suggestion

Kind: TypeAlias = Literal["real", "boolean", "colour", "choice"]
Chromosome: TypeAlias = Literal["appearance", "physiology", "personality"]
Sex: TypeAlias = Literal["female", "male"]
Value: TypeAlias = float | bool | str | Colour

SEXES: tuple[Sex, Sex] = ("female", "male")
ADULT_AGE = 16.0
"""The age in years below which an individual is a child."""
OF_AGE = 18.0
"""The age in years from which an option that is for adults only is worn."""
BODY = "base_body"
"""The choice gene whose options are a species' bodies. Their limits say which sexes and ages it can show."""
MOST_GENES = 10_000
_RESERVED = ("sex", "age")
_LARGEST = 1e8


@dataclass(frozen=True)
class Option:
    """One value of a choice gene, and who may draw it. An empty limit admits everyone."""

    name: str
    weight: float = 1.0
    sexes: tuple[Sex, ...] = ()
    ages: tuple[float, float] | None = None
    groups: tuple[str, ...] = ()
    adults_only: str = ""
    """The reason, such as "beard", if nobody under `OF_AGE` shows it. They show another option until then."""
    share: float | None = field(default=None, repr=False)
    """The share of those whom it admits who draw it. Options without one divide the rest by their weights."""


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
    """The standard deviation among drawn founders, as a share of the range or of the palette's length."""
    blends: bool = False
    """Whether it shows the mean of its two alleles, as skin colour and overall size do."""
    inherited: bool = True
    """It is False for what is drawn anew for each individual, as outfits are."""
    palette: tuple[Colour, ...] = ()
    """The natural values of a colour gene, as a ramp. Without one, colours vary around the default."""
    options: tuple[Option, ...] = ()
    exclusive: str = ""
    """Real genes with the same label exclude each other: their values never add up to more than 1."""
    build: float = 0.0
    """How strongly a drawn founder's value follows its overall build (-1 to 1), so that girths agree."""
    factors: tuple[tuple[str, float], ...] = ()
    """Further causes like `build`, each a name and a loading. Genes that name one factor vary together."""
    darkens_with: str = ""
    """A colour gene, such as the skin's. The further along its palette that is, the less far this one is."""
    stepped: bool = field(default=False, repr=False)
    """Whether only the palette's own colours are drawn, as dyes are, and none between them."""

    @property
    def loadings(self) -> tuple[tuple[str, float], ...]:
        """Its correlation with each factor among drawn founders. The squares add up to 1 at most."""
        return (("build", self.build), *self.factors) if self.build else self.factors


class GeneSet:
    """The genes of one species, checked, in their genomic order."""

    def __init__(self, genes: Iterable[Gene], species: str = "") -> None:
        self.species = species
        self._genes: dict[str, Gene] = {}
        for gene in genes:
            if gene.name in self._genes:
                raise GeneticError(f"Two genes are called '{gene.name}'. Rename one.")
            if len(self._genes) == MOST_GENES:
                raise GeneticError(f"A species can have at most {MOST_GENES:,} genes. Remove some.")
            self._genes[gene.name] = _checked(gene)
        self._hash = hash(tuple(self._genes))

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(gene.feature for gene in self))

    @property
    def body(self) -> Gene | None:
        """The gene that chooses the body. A species without one shows both sexes at every age."""
        gene = self._genes.get(BODY)
        return gene if gene and gene.kind == "choice" else None

    def named(self, name: str) -> tuple[Gene, ...]:
        """The genes of the feature with this name, or else the gene, or else the chromosome."""
        found = (
            tuple(gene for gene in self if gene.feature == name)
            or tuple(gene for gene in self if gene.name == name)
            or tuple(gene for gene in self if gene.chromosome == name)
        )
        if not found:
            known = [*self.features, *self._genes]
            raise GeneticError(f"There is no feature or gene '{name}'. {suggestion(name, known)}")
        return found

    def __getitem__(self, name: str) -> Gene:
        if name not in self._genes:
            raise GeneticError(f"There is no gene '{name}'. {suggestion(name, self._genes)}")
        return self._genes[name]

    def __contains__(self, name: object) -> bool:
        return (name.name if isinstance(name, Gene) else name) in self._genes

    def __iter__(self) -> Iterator[Gene]:
        return iter(self._genes.values())

    def __len__(self) -> int:
        return len(self._genes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GeneSet) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"<GeneSet of {len(self)} genes>"


def temperament_genes() -> tuple[Gene, ...]:
    """How fast each need grows, as a multiple of the usual rate, and the five OCEAN traits."""
    needs = tuple(
        Gene(name, name, "real", "physiology", 1.0, (0.5, 1.5), labels=("slow", "fast"))
        for name in ("hunger_rate", "thirst_rate", "fatigue_rate", "comfort_rate")
    )
    traits = {
        "openness": ("conventional", "curious"),
        "conscientiousness": ("careless", "dutiful"),
        "extraversion": ("reserved", "outgoing"),
        "agreeableness": ("hostile", "kind"),
        "neuroticism": ("calm", "anxious"),
    }
    return *needs, *(Gene(name, name, "real", "personality", labels=ends) for name, ends in traits.items())


def body_gene(bodies: Iterable[Option]) -> Gene:
    """The gene that says which of these bodies a character wears."""
    return Gene(BODY, BODY, "choice", options=tuple(bodies))


def checked_value(gene: Gene, value: Any) -> Value:
    """The value in the gene's own type. A real value may lie outside the range, as a parent's can."""
    if gene.kind == "choice":
        names = [option.name for option in gene.options]
        if not isinstance(value, str) or value not in names:
            raise GeneticError(
                f"The gene '{gene.name}' has no option {value!r}. {suggestion(str(value), names)}"
            )
        return value
    if gene.kind == "boolean":
        if not isinstance(value, bool | np.bool_ | int | float) or value not in (0, 1):
            raise GeneticError(f"The gene '{gene.name}' cannot be {value!r}. Give true or false.")
        return bool(value)
    if gene.kind == "colour":
        return _checked_colour(gene, value)
    if not is_number(value):
        raise GeneticError(f"The gene '{gene.name}' cannot be {value!r}. Give a number.")
    return float(value)


def is_number(value: Any) -> bool:
    """Whether this is a finite number, and not a truth value."""
    if isinstance(value, np.integer | np.floating):
        value = float(value)
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def _checked_colour(gene: Gene, value: Any) -> Colour:
    if not (
        isinstance(value, tuple | list | np.ndarray)
        and len(value) == 3
        and all(is_number(channel) and 0 <= channel <= 1 for channel in value)
    ):
        raise GeneticError(
            f"The gene '{gene.name}' cannot be {value!r}. Give a colour: red, green and blue, each 0 to 1."
        )
    return float(value[0]), float(value[1]), float(value[2])


def _checked(gene: Gene) -> Gene:
    """The gene with a default of its own kind, inside its range."""
    if problem := _problem(gene):
        raise GeneticError(f"The gene '{gene.name}' {problem}.")
    palette = tuple(_checked_colour(gene, colour) for colour in gene.palette)
    default = gene.default
    if is_number(default) and default == 0:
        if gene.kind == "choice":
            default = gene.options[0].name
        elif gene.kind == "colour":
            default = palette[len(palette) // 2] if palette else (0.5, 0.5, 0.5)
    default = checked_value(gene, default)
    if isinstance(default, float):
        default = float(min(max(default, gene.range[0]), gene.range[1]))
    # Each physiology and personality gene is inherited on its own.
    feature = gene.feature if gene.chromosome == "appearance" else gene.name
    return replace(
        gene, default=default, palette=palette, feature=feature, factors=tuple(sorted(gene.factors))
    )


def _problem(gene: Gene) -> str:
    names = [option.name for option in gene.options]
    ranges = [gene.range] if gene.child_range is None else [gene.range, gene.child_range]
    if not gene.name.strip() or not gene.feature.strip():
        return "needs a name and a feature. Give both"
    if gene.name in _RESERVED:
        return "has a reserved name: sex and age are not inherited. Rename it"
    for key, allowed in (("kind", get_args(Kind)), ("chromosome", get_args(Chromosome))):
        if getattr(gene, key) not in allowed:
            return f"has the {key} '{getattr(gene, key)}'. Choose from: {', '.join(allowed)}"
    if not all(-_LARGEST <= low <= high <= _LARGEST for low, high in ranges):
        return f"has an impossible range. Give the lower end first, and stay within {_LARGEST:,.0f} of 0"
    if not 0 <= gene.spread <= 1:
        return f"has a spread of {gene.spread}. Give a share of its range, from 0 to 1"
    if not -1 <= gene.build <= 1:
        return f"has a build of {gene.build}. Give a number from -1 to 1"
    if gene.darkens_with and gene.kind != "colour":
        return "is not a colour and cannot darken with another. Remove darkens_with"
    if len(dict(gene.loadings)) < len(gene.loadings):
        return "names one factor twice. Remove one"
    if not sum(loading * loading for _, loading in gene.loadings) <= 1 + 1e-9:
        return "follows its factors too strongly. Lower them until their squares add up to 1 at most"
    if gene.blends and gene.kind in ("boolean", "choice"):
        return f"is a {gene.kind} and cannot blend. Turn blending off"
    if gene.exclusive and gene.kind != "real":
        return "is not a real gene and cannot exclude others. Remove its exclusive label"
    if gene.kind == "choice" and not names:
        return "is a choice with no options. Add one"
    if len(set(names)) < len(names):
        return "has two options of one name. Rename one"
    if not all(0 <= option.weight < math.inf for option in gene.options):
        return "has an option with an impossible weight. Give 0 or more"
    if not all(0 <= (option.share or 0) <= 1 for option in gene.options):
        return "has an option with an impossible share. Give 0 to 1"
    if gene.stepped and not (gene.kind == "colour" and gene.palette):
        return "has no palette whose colours could be drawn. Give one, or remove stepped"
    if not all(sex in SEXES for option in gene.options for sex in option.sexes):
        return "has an option for an unknown sex. Give female or male"
    return ""
