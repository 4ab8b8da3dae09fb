"""A recipe's [[bindings]]."""

import pytest

from genetic_addon.body.species import Species
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe.species import species_from_data
from genetic_addon.genetics import Gene, GeneSet


def test_an_unknown_kind_of_binding_is_refused():
    base = Species(GeneSet([Gene("nose", "nose")]), ())
    with pytest.raises(GeneticError, match=r"binding 1, kind is 'prats'.*'parts'"):
        species_from_data({"bindings": [{"kind": "prats", "gene": "nose", "parts": ["Hat"]}]}, lambda: base)
