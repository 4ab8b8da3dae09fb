"""A recipe's corrections to a face, and what is said of a head that has none."""

import tomllib

import pytest

from genetic_addon.body.face.landmarks.corrections import describe_face, with_face
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe.anatomy import hints_from_data, hints_to_data
from genetic_addon.formats.text.toml_text import to_toml
from support.heads import CENTRE, RADII, ball, part_of, wearing, with_a_face


def corrected(template, **anatomy):
    return with_face(template, hints_from_data(anatomy), template)


@pytest.fixture(scope="module")
def blank():
    return wearing([part_of("Head", [ball(CENTRE, RADII, 24, 32)], "Skin")])


def test_a_correction_is_mirrored_and_moves_nothing_else():
    before = describe_face(corrected(with_a_face()))
    after = describe_face(corrected(with_a_face(), landmarks={"brow_l": [0.03, -0.08, 0.09]}))
    assert after["landmarks"] == before["landmarks"] | {
        "brow_l": [0.03, -0.08, 0.09],
        "brow_r": [-0.03, -0.08, 0.09],
    }
    assert before["guessed"] == after["corrected"] == ["brow_l", "brow_r"]
    assert not after["guessed"]


def test_a_head_with_no_face_is_told_so_and_how_to_mend_that(blank):
    template = corrected(blank)
    assert template.face is None
    assert "no face was found" in template.notes[-1].reason
    assert "Edit Markers" in template.notes[-1].reason


def test_eyes_placed_by_hand_give_a_blank_head_a_face_around_them(blank):
    placed = {"eye_outer_l": [0.045, -0.075, 0.04], "eye_inner_l": [0.02, -0.09, 0.04]}
    face = describe_face(corrected(blank, landmarks=placed))
    assert face["landmarks"]["eyelid_upper_r"][::2] == pytest.approx([-0.0325, 0.04], abs=0.003)
    assert "nose_tip" in face["guessed"]
    assert "eyelid_upper_r" not in face["guessed"]


def test_a_face_can_be_switched_off_and_then_nothing_is_said():
    template = corrected(with_a_face(), face=False)
    assert template.face is None
    assert not template.notes


def test_a_landmark_far_from_the_head_is_ignored_with_a_warning():
    template = corrected(with_a_face(), landmarks={"chin": [0, -9, -4]})
    assert not template.face.corrected
    assert [(note.grade, note.subject) for note in template.notes] == [("warning", "chin")]


def test_corrections_survive_a_recipe_file():
    hints = hints_from_data(
        {"face": False, "landmarks": {"nose_tip": [0, -0.1, 0.03], "chin": [0, -0.08, -0.04]}}
    )
    assert hints_from_data(tomllib.loads(to_toml({"anatomy": hints_to_data(hints)}))["anatomy"]) == hints
    assert hints_to_data(hints_from_data({})) == {}


@pytest.mark.parametrize(
    ("landmarks", "said"),
    [
        ({"nose_tp": [0, 0, 0]}, "nose_tip"),
        ({"chin": [0, 1]}, "X, Y and Z"),
        ({"chin": [0, 0, float("nan")]}, "X, Y and Z"),
    ],
)
def test_a_wrong_correction_is_refused(landmarks, said):
    with pytest.raises(GeneticError, match=said):
        hints_from_data({"landmarks": landmarks})
