"""Parents of unlike bodies are measured into genes that mean the same on all of them."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.develop.character import develop
from genetic_addon.body.figure.sharing import measured_figures
from support.figures import compiled, figure, species_of


def measured(**templates):
    return measured_figures({name: (one, species_of(one)) for name, one in templates.items()})


def differences(first, second):
    (_, ours), (_, theirs) = measured(first=first, second=second).values()
    return {gene: theirs[gene] - ours[gene] for gene in ours}


def test_unit_rest_pose_bone_names_and_mesh_change_no_value():
    found = differences(figure(), figure(unit=0.01, arm_drop=0.8, named=False, sides=24))
    assert len(found) == 13 and np.abs(list(found.values())).max() < 0.1


def test_a_mothers_mesh_takes_the_fathers_legs_and_height():
    mother, father = figure(), figure(legs=1.12)
    child = develop(compiled(mother), differences(mother, father), "", 30)
    hip = mother.skeleton.index["LeftUpLeg"]
    assert father.skeleton.heads[hip, 2] - mother.skeleton.heads[hip, 2] > 0.1
    assert child.skeleton.heads[hip, 2] == pytest.approx(father.skeleton.heads[hip, 2], abs=0.02)
    assert child.shapes["Head"][:, 2].max() == pytest.approx(
        father.parts["Head"].positions[:, 2].max(), abs=0.02
    )


def test_a_stout_parent_passes_on_its_girth():
    slim, stout = figure(), figure(stout=1.15)
    found = differences(slim, stout)
    child = develop(compiled(slim, measured(slim=slim, stout=stout)["slim"][0]), found, "", 30)
    width = [
        np.ptp(top[: 16 * 14, :2], axis=0) for top in (child.shapes["Top"], stout.parts["Top"].positions)
    ]
    assert found["weight"] > 0.3 and abs(found["leg_length"]) < 0.01
    assert width[0] == pytest.approx(width[1], rel=0.06)


def test_a_woman_as_tall_as_a_man_is_the_taller_for_her_sex():
    found = differences(figure(sex="male"), figure(sex="female"))
    assert found["height"] == pytest.approx(0.075 / 0.12, abs=0.03) and found["hip_width"] < 0


def test_a_cartoon_pushes_a_person_only_a_little():
    found = differences(figure(), figure(legs=0.4, head=3, stout=1.8))
    assert 0.3 < found["head_size"] < 0.8 and -0.8 < found["leg_length"] < -0.3 and abs(found["weight"]) < 0.2


def test_a_height_that_no_person_has_counts_as_average():
    giant = replace(figure(), metres_per_unit=3.0)
    assert differences(figure(), giant)["height"] == 0


def test_an_animal_is_left_alone():
    person = figure()
    animal = replace(person, anatomy=replace(person.anatomy, upright=False))
    found = measured(person=person, animal=animal)
    assert found["animal"][1] == {} and set(found["person"][1].values()) == {0}
