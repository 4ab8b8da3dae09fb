"""The add-on, registered, in an empty file."""

import bpy
import pytest

from genetic_addon import ui
from support.toy import make_toy


@pytest.fixture
def addon(scene):
    ui.register()
    yield bpy.ops.genetic
    ui.unregister()


@pytest.fixture
def toy(addon):
    """A species made of the toy."""
    made = make_toy()
    addon.make_species()
    return made
