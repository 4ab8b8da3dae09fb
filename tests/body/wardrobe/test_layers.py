"""Clothes stay over skin and over each other, and a mouth's inside stays behind the face."""

import bpy
import numpy as np
import pytest

from genetic_addon.body.develop.character import develop, expression_keys
from genetic_addon.formats.crowd.digests import digest_of
from support.export import grown
from support.toy import add_key, flat, make_toy, positions, species_of_scene, tubes

SHIN = np.array([(0.1, -0.02, 0.5), (0.1, 0, 0.08)])


def off_shin(points):
    """How far from the left shin's axis."""
    axis = (SHIN[1] - SHIN[0]) / np.linalg.norm(SHIN[1] - SHIN[0])
    return np.linalg.norm(np.cross(points - SHIN[0], axis), axis=1)


def sleeve(toy, name, grow, dent=0.0):
    """A tube around the left shin, whose middle ring lies further out by `dent`."""
    item = tubes(name, toy.rig, ["LowerLeg.L"], flat(name, (0.2, 0.2, 0.4)), grow)
    points = positions(item)
    ring = points[20:30]
    ring += (ring - ring.mean(axis=0)) * dent / (0.05 + grow)
    item.data.vertices.foreach_set("co", points.ravel())


def radii(name):
    """Of each ring of a sleeve, on a character with the template's shape."""
    loaded = species_of_scene()
    character = grown(loaded)
    return off_shin(character.shapes[name] - (0, 0, character.lift)).reshape(5, 10).mean(axis=1)


@pytest.fixture
def toy(scene):
    return make_toy(wardrobe=False)


def test_cloth_that_was_made_a_little_under_the_skin_is_raised_there_only(toy):
    sleeve(toy, "Leggings", 0.006, dent=-0.008)
    found = radii("Leggings")
    assert 0.051 < found[2] < 0.054
    np.testing.assert_allclose(found[0], 0.056, atol=1e-4)


def test_a_garment_goes_over_one_that_it_mostly_covers(toy):
    sleeve(toy, "Leggings", 0.008)
    sleeve(toy, "Shoes", 0.004, dent=0.007)
    np.testing.assert_allclose(radii("Shoes")[:3], [0.054, 0.054, 0.061], atol=1e-4)
    assert 0.062 < radii("Leggings")[2] < 0.066


def test_what_stands_far_out_of_a_garment_stays_out(toy):
    sleeve(toy, "Leggings", 0.008)
    sleeve(toy, "Shoes", 0.004, dent=0.022)
    np.testing.assert_allclose(radii("Leggings")[:3], 0.058, atol=1e-4)


def test_developing_leaves_the_compiled_species_as_it_was(toy):
    sleeve(toy, "Leggings", 0.006)
    loaded = species_of_scene()
    shared = loaded.template, loaded.compiled.joints, loaded.compiled.parts, list(loaded.compiled.covers)
    before = digest_of(shared)
    grown(loaded)
    assert shared[-1]
    assert digest_of(shared) == before


@pytest.mark.parametrize("apart", [False, True])
def test_an_expression_on_a_thin_face_keeps_the_mouths_inside_behind_it(toy, apart):
    """The inside lies 8 mm behind the face. A gene and an expression each take 5 mm of that."""
    toy.body.shape_key_clear()
    inside = tubes("Teeth", toy.rig, ["Head"], flat("Skin", (0.6, 0.35, 0.22)), -0.008)
    points = positions(inside)
    points[:, 2] = 1.61 + (points[:, 2] - 1.61) * 0.9
    inside.data.vertices.foreach_set("co", points.ravel())
    if not apart:
        with bpy.context.temp_override(active_object=toy.body, selected_editable_objects=[toy.body, inside]):
            bpy.ops.object.join()

    def hollow(p):
        radius = np.linalg.norm(p[:, :2], axis=1, keepdims=True)
        return (
            p * (-1, -1, 0) / 0.09 * 0.005 * (np.abs(radius - 0.09) < 1e-3) * (np.abs(p[:, 2:] - 1.61) < 0.06)
        )

    for name in ("cheek-hollow", "MouthOpen"):
        add_key(toy.body, name, hollow)
    if apart:
        add_key(inside, "cheek-hollow", lambda p: 0 * p)
    loaded, part = species_of_scene(), "Teeth" if apart else "Body"

    def opened(thin):
        character = develop(loaded.compiled, {"cheek_hollow": thin}, "", 30)
        shape, key = character.shapes[part], expression_keys(loaded.compiled, character, part)["MouthOpen"]
        face = expression_keys(loaded.compiled, character, "Body")["MouthOpen"].dense(
            len(loaded.template.body.positions)
        )
        np.testing.assert_allclose(face[:800], hollow(loaded.template.body.positions)[:800], atol=1e-6)
        return np.linalg.norm((shape + key.dense(len(shape)))[-50:, :2], axis=1)[20:30]

    plain = opened(0.0)
    assert (plain < 0.085).all()
    if not apart:
        np.testing.assert_allclose(plain, 0.082, atol=1e-5)
    assert (opened(1.0) < 0.0795).all()


def test_teeth_that_have_expressions_do_not_also_follow_the_lips(toy):
    upper, lower = (tubes(f"Teeth_{n}", toy.rig, ["Head"], flat("Enamel", (1, 1, 1)), -0.008) for n in "ab")
    assert "Smile" in species_of_scene().compiled.parts[upper.name].expressions
    add_key(lower, "JawOpen", lambda p: 0 * p + (0, 0, -0.01))
    pieces = species_of_scene().compiled.parts
    assert (list(pieces[upper.name].expressions), list(pieces[lower.name].expressions)) == ([], ["JawOpen"])


def test_nobody_stands_on_a_cape(toy):
    cape = tubes("Cape", toy.rig, ["Hips"], flat("Wool", (0.3, 0, 0)), 0.05)
    cape.data.vertices.foreach_set("co", (positions(cape) - (0, -0.3, 1)).ravel())
    shapes = grown(species_of_scene()).shapes
    assert shapes["Body"][:, 2].min() == pytest.approx(0, abs=1e-6)
    assert shapes["Cape"][:, 2].min() < -0.05
