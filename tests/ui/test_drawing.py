"""Only a real window draws the interface, and only it shows what a new Blender has removed."""

from pathlib import Path

import pytest

from support.window import run_in_window

pytestmark = [pytest.mark.installed, pytest.mark.slow]


@pytest.fixture(scope="module")
def tour(real_blender):
    """Fails on any error that Blender prints."""
    return run_in_window(real_blender, Path(__file__).with_name("every_panel.py"))[0]


def test_every_panel_list_and_menu_draws(tour):
    assert tour["undrawn"] == []


def test_every_dialog_opens(tour):
    assert tour["unopened"] == [] and tour["opened"] > 15
