"""The Faces panel's sliders and operators, as a script would work them."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.spawn import expressions
from genetic_addon.diagnostics import GeneticError
from genetic_addon.scene.animation import faces
from support.spawned import choose, parts, shown, spawned_characters, species_block


@pytest.fixture
def character(addon, toy):
    addon.spawn_crowd(count=1)
    choose(spawned_characters()[0].rig)
    addon.mix_faces()
    return spawned_characters()[0]


def test_a_mix_shows_at_once_and_can_be_saved_and_removed(addon, character, scene):
    rows, body = scene.genetic.faces.rows, parts(character)["Body"]
    rest = shown(body)
    rows["happy"].amount = 1
    smile = shown(body) - rest
    assert smile.max() > 1e-3
    rows["happy"].amount = 0.5
    np.testing.assert_allclose(shown(body) - rest, smile / 2, atol=1e-5)

    addon.save_face(name="wry")
    assert faces.saved(species_block())["wry"].mix == {"happy": 0.5}
    addon.mix_faces()
    np.testing.assert_allclose(shown(body), rest, atol=1e-6)
    with pytest.raises(RuntimeError, match="nothing to save"):
        addon.save_face(name="blank")
    rows["wry"].amount = 1
    np.testing.assert_allclose(shown(body) - rest, smile / 2, atol=1e-5)

    addon.save_face(name="wrier")
    with pytest.raises(RuntimeError, match="'wrier' is mixed from 'wry'"):
        addon.remove_face(name="wry")
    addon.save_face(name="happy")
    assert faces.saved(species_block())["happy"].keys == {"Smile": 0.5}
    addon.remove_face(name="wrier")
    assert set(faces.saved(species_block())) == {"wry", "happy"}


def test_bones_are_posed_and_a_newer_library_is_left_alone(character):
    expressions.save_library(species_block(), {"nod": {"bones": {"Head": {"rotation": [20, 0, 0]}}}})
    faces.show(character, {"nod": 0.5})
    assert np.degrees(character.rig.pose.bones["Head"].matrix_basis.to_euler().x) == pytest.approx(
        10, abs=1e-3
    )
    faces.save(character, "nod", {})
    assert faces.saved(species_block())["nod"].bones["Head"].rotation == pytest.approx((10, 0, 0), abs=1e-3)

    bpy.data.texts[species_block().name]["genetic_faces"]["format"] = 99
    with pytest.raises(GeneticError, match="Update"):
        faces.save(character, "other", {})
    assert species_block()["genetic_faces"]["format"] == 99
