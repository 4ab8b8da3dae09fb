"""A recipe's [anatomy] table."""

import pytest

from genetic_addon.body.anatomy.hints import NO_HINTS, AnatomyHints, LimbHint
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe.anatomy import hints_from_data, hints_to_data


def test_hints_survive_a_recipe():
    hints = AnatomyHints("+X", "a", "b", "c", (LimbHint("d", "fin", "centre"), LimbHint("e", "leg")), ("f",))
    assert hints_from_data(hints_to_data(hints)) == hints
    assert hints_to_data(NO_HINTS) == {}


def test_keys_and_values_are_read_as_in_the_rest_of_a_recipe():
    data = {"Hips": "a", "ignore": "Neck", "limbs": [{"Bone": "d", "kind": "Wing", "side": "LEFT"}]}
    limbs = (LimbHint("d", "wing", "left"),)
    assert hints_from_data(data) == AnatomyHints(hips="a", limbs=limbs, ignore=("Neck",))


def test_a_facing_without_a_sign_is_positive():
    assert [hints_from_data({"facing": word}).facing for word in ("x", "-x", "+Y")] == ["+X", "-X", "+Y"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"hipz": "Hips"}, "Did you mean 'hips'"),
        ({"facing": "north"}, r"\+X, -X"),
        ({"ignore": 3}, "a list of texts"),
        ({"limbs": [{"bone": "LeftArm"}]}, "needs a bone and a kind"),
        ({"limbs": [{"bone": "LeftArm", "kind": "claw"}]}, "arm, leg, wing, fin"),
    ],
)
def test_a_mistaken_hint_is_explained(data, message):
    with pytest.raises(GeneticError, match=message):
        hints_from_data(data)
