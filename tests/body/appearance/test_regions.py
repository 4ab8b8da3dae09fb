"""Skin, hair, irises and garments are found by their place, and each takes its own gene's colour."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.appearance.regions.report import regions_report, regions_summary
from genetic_addon.body.bindings import TintBinding
from genetic_addon.body.mapping.palettes import SKIN
from genetic_addon.body.species import Species
from genetic_addon.math3d.colour import LUMINANCE, from_hex, oklab
from support.heads import COLOURS, with_a_face
from support.painted import (
    DARK,
    GREEN,
    NAME,
    PALE,
    PRINT,
    SIDE,
    WHITE,
    Coloured,
    coloured_person,
    painted_person,
)

BLOND, BLUE, NAVY, KHAKI = from_hex("BA9A66", "5478A0", "232F4B", "746A52")


def alike(first, second, within=0.02):
    return np.linalg.norm(oklab(np.array(first)) - oklab(np.array(second))) < within


def test_a_characters_own_colours_leave_its_texture_exactly_as_it_is():
    person = coloured_person()
    assert np.array_equal(person.look().base_colour(), person.template.materials[NAME].base_colour())


@pytest.mark.parametrize(
    ("made", "wanted", "way"),
    [(PALE, SKIN[-1], "atlas"), (DARK, SKIN[0], "atlas"), (PALE, SKIN[-1], "vertex")],
)
def test_face_and_hands_take_any_skin_tone_and_nothing_else_does(made, wanted, way):
    person = coloured_person(made, way)
    before, after = person.seen(), person.seen(skin_colour=wanted)
    assert alike(after["cheek"], wanted)
    assert alike(after["hand"], wanted)
    for place in ("scalp", "iris", "white", "teeth", "back", "leg"):
        assert alike(after[place], before[place], 0.005), place


def test_no_pale_rim_is_left_where_darkened_skin_meets_hair_or_a_gutter():
    head = coloured_person().look(skin_colour=SKIN[-1]).base_colour()[215:, :300]
    assert (head @ LUMINANCE).max() < 1.3 * np.dot(SKIN[-1], LUMINANCE)


def test_painted_hair_and_irises_take_their_genes_and_the_whites_stay_white():
    seen = coloured_person().seen(hair_colour=BLOND, eye_colour=BLUE)
    assert alike(seen["scalp"], BLOND)
    assert alike(seen["iris"], BLUE)
    assert alike(seen["white"], WHITE, 0.005)
    assert alike(seen["cheek"], PALE, 0.005)


def test_white_and_black_clothes_take_dyes_and_keep_their_print():
    person = coloured_person()
    seen = person.seen(top_colour=NAVY, bottom_colour=KHAKI)
    assert alike(seen["back"], NAVY)
    assert alike(seen["leg"], KHAKI)
    assert alike(seen["print"], PRINT)
    assert not person.species.genes["top_colour"].inherited


def test_green_skin_stays_green():
    palette = coloured_person(GREEN).species.genes["skin_colour"].palette
    assert all(green > 2 * max(red, blue) for red, green, blue in palette)


@pytest.mark.parametrize(("way", "least", "most"), [("grainy", 0.03, 0.5), ("atlas", 0.001, 0.02)])
def test_the_old_have_wrinkles_and_a_face_in_plain_colours_has_only_a_few(way, least, most):
    person, face = coloured_person(way=way), np.s_[300:420, 10:90]
    adult, old = (person.look(age).base_colour()[face] @ LUMINANCE for age in (30, 80))
    assert least < (old < 0.9 * adult).mean() < most


def test_only_the_old_have_grey_hair_and_a_child_has_no_stubble():
    person = coloured_person()
    child, adult, old = (person.seen(age=age) for age in (6, 30, 80))
    assert old["scalp"].min() > 0.3
    assert alike(child["scalp"], adult["scalp"], 0.001)
    assert not alike(adult["jaw"], PALE, 0.08)
    assert alike(child["jaw"], PALE, 0.03)


def test_flat_materials_keep_the_names_of_their_genes():
    person = Coloured(with_a_face())
    assert {gene.name for gene in person.species.genes} == {
        f"{one}_colour" for one in ("skin", "hair", "eye", "shirt")
    }
    assert alike(person.look(material="Skin", skin_colour=DARK).settled().colour, DARK, 0.005)
    assert person.look(material="Eye", eye_colour=BLUE).settled().colour == COLOURS["Eye"]


def test_a_vertex_group_corrects_a_region():
    raw = painted_person()
    mesh = raw.parts["Mesh"]
    groups = {
        "keep": (mesh.positions[:, 2] < 0.97) * 1.0,
        "gloves": (np.abs(mesh.positions[:, 0]) > 0.6) * 1.0,
    }
    person = Coloured(replace(raw, parts={**raw.parts, "Mesh": replace(mesh, colour_groups=groups)}))
    assert "bottom_colour" not in person.species.genes
    assert alike(person.seen(skin_colour=DARK, gloves_colour=NAVY)["hand"], NAVY)


@pytest.mark.slow
def test_a_person_whose_texture_is_missing_is_painted_and_dressed():
    person = coloured_person(way="missing")
    seen = person.seen(skin_colour=DARK, top_colour=NAVY, bottom_colour=KHAKI, hair_colour=BLOND)
    for place, wanted in {"cheek": DARK, "hand": DARK, "back": NAVY, "leg": KHAKI, "scalp": BLOND}.items():
        assert alike(seen[place], wanted), place
    assert any("missing texture" in str(note) for note in person.template.notes)


@pytest.mark.slow
def test_a_stored_tint_of_a_missing_texture_still_gives_its_flat_colour():
    person = copy(coloured_person(way="missing"))
    person.species = Species(person.species.genes, (TintBinding("top_colour", NAME, (0.0, 0.0, 0.0)),))
    assert np.allclose(person.look(top_colour=NAVY).base_colour(), NAVY)


def test_the_report_says_what_was_taken_for_what():
    summary = regions_summary(regions_report(coloured_person().template))
    assert {"skin", "hair", "iris", "top", "bottom", "wrinkles"} <= summary.keys()
    assert summary["skin"].startswith("Material (#e8b99c, ")


def test_a_shrunk_material_such_as_an_atlas_has_shows_no_halo():
    def halved(pixels):
        return pixels.reshape(SIDE // 2, 2, SIDE // 2, 2, -1).mean(axis=(1, 3))

    look = coloured_person().look(75, skin_colour=DARK, hair_colour=BLOND, top_colour=NAVY)
    small = replace(look, material=look.material.resampled(halved))
    blocks, shown = look.base_colour().reshape(SIDE // 2, 2, SIDE // 2, 2, 3), small.base_colour()
    beyond = np.maximum(shown - blocks.max(axis=(1, 3)), blocks.min(axis=(1, 3)) - shown)
    assert np.percentile(beyond, 99.9) < 0.02
