"""One individual, as plain values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Ints
from ..wording import suggestion
from .bodies import in_own_body, suits
from .genes import BODY, SEXES, GeneSet, Sex, Value, is_number
from .layout import GenomeLayout, layout_of

OLDEST = 100_000
"""The greatest age in years, which is high enough for elves."""


@dataclass(frozen=True)
class Individual:
    id: str
    name: str
    sex: Sex
    age: float = 30.0
    """The age in years. A founder's is the age that its model shows, and does not limit its children's."""
    generation: int = 0
    """Founders are generation 0."""
    parents: tuple[str, ...] = ()
    """The ids of the mother, the father, and any other parents."""
    group: str = ""
    genes: dict[str, Value] = field(default_factory=dict)
    """The values that show, to six decimals."""
    active: dict[str, Value] = field(default_factory=dict)
    passive: dict[str, Value] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """The id of whoever each feature came from. A feature that is a mixture is left out."""
    absent: bool = False
    """Whether it is kept only for the pedigree, being deleted or of a generation before the crowd's."""


def with_genes(individual: Individual, genes: GeneSet, values: Mapping[str, Value]) -> Individual:
    """Change an individual to show these values. With none, bring it up to date with its sex and age."""
    layout = layout_of(genes)
    active, passive = alleles_of(individual, layout)
    active, passive = showing(layout, active, passive, values, individual.age)
    if genes.body and BODY in values:
        own = suits(genes.body)[SEXES.index(individual.sex)]
        if own.any() and not own[active[layout.columns[BODY].start]]:
            raise GeneticError(
                f"'{values[BODY]}' is not a {individual.sex} body. Choose another, or change the sex first."
            )
    changed = {genes[name].feature for name, value in values.items() if value != individual.genes.get(name)}
    origins = {feature: source for feature, source in individual.origins.items() if feature not in changed}
    return with_alleles(replace(individual, origins=origins), layout, active, passive)


def with_alleles(individual: Individual, layout: GenomeLayout, active: Ints, passive: Ints) -> Individual:
    active, passive = in_own_body(layout, individual.sex, active, passive)
    shown = layout.at_age(layout.shown(active, passive)[None], np.array([individual.age]))[0]
    genes, active_values, passive_values = layout.decode(np.array([shown, active, passive]))
    return replace(individual, genes=genes, active=active_values, passive=passive_values)


def showing(
    layout: GenomeLayout, active: Ints, passive: Ints, values: Mapping[str, Value], age: float
) -> tuple[Ints, Ints]:
    """One individual's alleles, changed so that it shows these values at this age."""
    ages = np.array([age])
    adult = layout.shown(active, passive)
    now = layout.at_age(adult[None], ages)[0]
    wanted = layout.encode(values, now)
    as_adult = layout.at_age(wanted[None], ages, inverse=True)[0]
    return layout.show(active, passive, np.where(wanted == now, adult, as_adult))


def alleles_of(individual: Individual, layout: GenomeLayout) -> tuple[Ints, Ints]:
    """The active and passive (columns,) alleles. Where only `genes` has been edited, `genes` counts."""
    check_person(individual)
    given = individual.genes.keys() | individual.active.keys()
    if given != layout.columns.keys():
        raise _of_another_species(individual.name, given, layout)
    try:
        shown = layout.encode(individual.genes, layout.default)
        active = layout.encode(individual.active, shown)
        passive = layout.encode(individual.passive, active)
    except GeneticError as error:
        raise GeneticError(f"{individual.name}: {error}") from error
    adult = layout.shown(active, passive)
    # What a child would show is no edit either: the age may have changed since.
    edited = (shown != adult) & (shown != layout.at_age(adult[None], np.zeros(1))[0])
    if not edited.any():
        return active, passive
    names = {layout.names[gene] for gene in layout.gene_of[edited]} & individual.genes.keys()
    return showing(layout, active, passive, {name: individual.genes[name] for name in names}, individual.age)


def check_person(individual: Individual) -> None:
    if individual.sex not in SEXES:
        raise GeneticError(f"{individual.name} has the sex {individual.sex!r}. Give female or male.")
    if not (is_number(individual.age) and 0 <= individual.age <= OLDEST):
        raise GeneticError(f"{individual.name} has the age {individual.age!r}. Give years, 0 or more.")
    if not individual.id:
        raise GeneticError(f"{individual.name} has no id. Give one.")
    if not 0 <= individual.generation <= 1_000_000:
        raise GeneticError(f"{individual.name} has the generation {individual.generation}. Give 0 or more.")


def _of_another_species(name: str, given: set[str], layout: GenomeLayout) -> GeneticError:
    strange = sorted(given - layout.columns.keys())
    if strange:
        detail = f"this species has no gene '{strange[0]}'. {suggestion(strange[0], layout.names)}"
    else:
        detail = f"the gene '{next(gene for gene in layout.names if gene not in given)}' is missing."
    return GeneticError(f"{name} seems to be of another species: {detail} Breed parents of one species.")
