"""A skin with a beard or make-up goes only to those whom it suits."""

import pytest

from genetic_addon.body.appearance.looks import look_of
from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.bindings import MixBinding, TintBinding

MATERIALS = {name: Material(name) for name in ("Aunt", "Mother", "Father")}
MIXES = [
    MixBinding("mother", "Aunt", "Mother", sex="female", own_sex="female"),
    MixBinding("father", "Aunt", "Father", sex="male", own_sex="female"),
]


def look(mixes, tints=(), **values):
    return look_of(MATERIALS, "Aunt", ((), mixes, tints), {"mother": 0.5, "father": 0.5, **values})


@pytest.mark.parametrize(("sex", "age", "shares"), [(-1, 30, [1, 0]), (1, 30, [0, 1]), (0.2, 8, [1, 0])])
def test_only_a_grown_son_has_his_fathers_skin(sex, age, shares):
    assert [share for _, _, share in look(MIXES, sex=sex, age=age).mixes] == shares


def test_a_man_shown_as_a_boy_has_the_womens_skins():
    assert [share for _, _, share in look(MIXES, sex=0.2, age=8, mother=0, father=1).mixes] == [0.5, 0]


def test_mixes_that_name_no_sex_are_the_same_for_everyone():
    stored = [MixBinding("father", "Aunt", "Father")]
    assert look(stored, sex=-1, age=8).mixes[0][2] == 0.5
    assert repr(MIXES[1]) == repr(stored[0])


def test_make_up_is_painted_out_on_a_man_unless_he_has_a_mans_skin():
    paint = TintBinding(
        "skin", "Aunt", (1, 1, 1), "paint", region="smooth", opacity=((12, 1), (19, 0)), hides="female"
    )
    opacities = [
        look(mixes, [paint], sex=sex, age=30, skin=(1, 1, 1)).paints[0][2]
        for mixes, sex in (([], -1), ([], 1), (MIXES, 1))
    ]
    assert opacities == [0, 1, 0]
