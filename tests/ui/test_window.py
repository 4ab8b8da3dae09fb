"""The installed zip, in Blender's real window."""

from pathlib import Path

import pytest

from support.window import run_in_window

pytestmark = pytest.mark.installed


@pytest.fixture(scope="module")
def seen(real_blender):
    """Fails on any error that Blender prints, in an empty scene or a full one. Counts are of characters in
    the scene, then of genomes."""
    return run_in_window(real_blender, Path(__file__).with_name("five_clicks.py"))[0]


def test_five_clicks_lead_from_the_start_up_file_to_three_generations(seen):
    assert seen["gestures"] <= 5
    assert seen["generations"] == [0, 1, 2]
    assert seen["family"] == [16, 12]


def test_undo_takes_the_family_and_its_genomes_away_and_redo_brings_them_back(seen):
    assert seen["undone"] == [6, 6]
    assert seen["redone"] == seen["family"]


def test_escape_stops_a_crowd_and_leaves_nothing(seen):
    assert seen["stopped"] == seen["family"]


def test_the_rig_follows_a_slider_as_it_is_dragged_and_one_undo_takes_it_back(seen):
    before, *dragged, undone = seen["hips"]
    assert before < dragged[-2] < dragged[-1]  # Blender ignores the first few pixels of a drag.
    assert undone == pytest.approx(before)


def test_shift_d_makes_a_twin_with_a_genome_of_its_own(seen):
    assert seen["duplicated"] == [17, 13]
