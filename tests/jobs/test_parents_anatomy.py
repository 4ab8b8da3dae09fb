"""One parent's corrections to the anatomy are refused where they would do nothing."""

import bpy  # noqa: F401 (It provides bmesh.)
import pytest

from genetic_addon.diagnostics import GeneticError
from support.toy import make_toy, species_of_scene


@pytest.mark.parametrize(
    ("names", "anatomy"), [(["Ann"], {"head": "Head"}), (["Ann", "Eve"], {"face": False})]
)
def test_a_species_of_one_body_is_pointed_to_the_common_table(scene, names, anatomy):
    for name in names:
        make_toy(name, wardrobe=False)
    with pytest.raises(GeneticError, match=r"a body of its own. Use \[anatomy\]"):
        species_of_scene({"parents": {"Ann": {"anatomy": anatomy}}})
