"""A binding of a kind that the code does not know is an error, and is never skipped."""

from dataclasses import dataclass
from typing import ClassVar

import pytest

from genetic_addon.body.bindings import AGE
from genetic_addon.body.species import Species, check_species
from genetic_addon.body.template import Template
from genetic_addon.genetics import GeneSet


@dataclass(frozen=True)
class GlowBinding:
    kind: ClassVar = "glow"
    gene_kinds: ClassVar = ("real",)

    gene: str
    material: str


SPECIES = Species(GeneSet([]), (GlowBinding(AGE, "Skin"),))


def test_the_check_refuses_an_unknown_kind():
    with pytest.raises(AssertionError, match="GlowBinding"):
        check_species(SPECIES, Template("Empty", None, None, {}, {}))


def test_a_material_is_not_coloured_without_it():
    with pytest.raises(AssertionError, match="GlowBinding"):
        SPECIES.on_material("Skin")
