"""MakeHuman's head, stripped of its shape keys, is given generated ones, which its own keys then judge."""

from dataclasses import replace

import bpy  # noqa: F401  (It provides mathutils.)
import numpy as np
import pytest

from genetic_addon.blender.geometry import cast_rays, nearest_on_surface
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.body.completion import completed
from genetic_addon.body.develop.character import develop, expression_keys
from genetic_addon.body.develop.compiled_species import compile_species
from genetic_addon.body.face.model import LANDMARKS
from genetic_addon.body.face.shaping.expressions import landmark_vertex
from genetic_addon.body.face.shaping.keys import FACE_GENES, key_name
from genetic_addon.body.mapping.species import map_species
from genetic_addon.body.mesh.surface import area_normals, vertex_areas
from genetic_addon.jobs.progress import finish
from genetic_addon.math3d.vectors import norms
from support.makehuman import base_stock

pytestmark = pytest.mark.slow

SAME_KEY = {
    "skull_width": "head-scale-horiz-incr",
    "skull_height": "forehead-scale-vert-incr",
    "skull_depth": "head-scale-depth-incr",
    "face_width": "head-scale-horiz-incr",
    "face_length": "head-scale-vert-incr",
    "forehead_height": "forehead-scale-vert-incr",
    "temple_width": "forehead-temple-incr",
    "ear_size": "l-ear-scale-incr",
    "ear_angle": "l-ear-wing-incr",
    "ear_lobe": "l-ear-lobe-incr",
    "brow_height": "eyebrows-trans-up",
    "brow_tilt": "eyebrows-angle-down",
    "eye_size": "l-eye-scale-incr",
    "eye_spacing": "l-eye-trans-out",
    "eye_tilt": "l-eye-corner1-up",
    "eye_opening": "l-eye-height2-incr",
    "eye_bags": "l-eye-bag-incr",
    "nose_length": "nose-trans-down",
    "nose_width": "nose-scale-horiz-incr",
    "nose_depth": "nose-scale-depth-incr",
    "nose_bridge": "nose-greek-incr",
    "nose_bridge_width": "nose-width1-incr",
    "nose_hump": "nose-curve-convex",
    "nose_tilt": "nose-point-up",
    "nose_tip_size": "nose-point-width-incr",
    "mouth_width": "mouth-scale-horiz-incr",
    "mouth_height": "mouth-trans-up",
    "upper_lip": "mouth-upperlip-height-incr",
    "lower_lip": "mouth-lowerlip-height-incr",
    "mouth_corners": "mouth-angles-up",
    "cupids_bow": "mouth-cupidsbow-incr",
    "cheekbone_width": "l-cheek-bones-incr",
    "cheekbone_height": "l-cheek-bones-incr",
    "cheek_fullness": "l-cheek-volume-incr",
    "jaw_width": "head-square",
    "jaw_angle": "chin-bones-incr",
    "jaw_depth": "chin-prognathism-incr",
    "chin_width": "chin-width-incr",
    "chin_height": "chin-height-incr",
    "chin_depth": "chin-prominent-incr",
    "double_chin": "neck-double-incr",
}
SAME_PLACE = {
    "forehead_slope": "forehead-scale-vert-incr",
    "brow_arch": "eyebrows-trans-up",
    "brow_thickness": "eyebrows-angle-down",
    "brow_spacing": "eyebrows-trans-up",
    "brow_ridge": "eyebrows-trans-up",
    "eye_height": "l-eye-trans-out",
    "eye_depth": "l-eye-trans-out",
    "eyelid_fold": "l-eye-scale-incr",
    "mouth_depth": "mouth-scale-depth-incr",
    "nostril_height": "nose-flaring-incr",
}
"""For these genes MakeHuman's file has only a key that moves the same region in another way."""


@pytest.fixture(scope="module")
def stripped():
    raw = base_stock().sources[0]
    body = replace(
        raw.body, keys={name: key for name, key in raw.body.keys.items() if name.startswith("expr")}
    )
    bare = replace(raw, parts={"Body": body, "Eyes": raw.parts["Eyes"], "Eyebrows": raw.parts["Eyebrows"]})
    template = finish(completed(bare, NO_HINTS, nearest_on_surface, cast_rays))
    return compile_species(template, map_species(template, nearest_on_surface)[0], nearest_on_surface)


def agreement(stripped, gene, key):
    """The cosines, over the left half's surface, between how far two keys move it, and between the moves."""
    body = stripped.template.parts["Body"]
    weights = np.sqrt(vertex_areas(body.positions, body.corners[body.triangles])) * (
        body.positions[:, 0] >= 0
    )
    ours, theirs = (
        one.dense(len(weights)) * weights[:, None]
        for one in (body.keys[key_name(gene)], base_stock().template.parts["Body"].keys[key])
    )
    sizes = np.linalg.norm(ours) * np.linalg.norm(theirs)
    return norms(ours) @ norms(theirs) / sizes, (ours * theirs).sum() / sizes


def test_each_gene_moves_the_region_that_makehumans_key_moves(stripped):
    assert SAME_KEY.keys() | SAME_PLACE.keys() == {gene.name for gene in FACE_GENES}
    found = {gene: agreement(stripped, gene, key) for gene, key in (SAME_KEY | SAME_PLACE).items()}
    assert {gene: region for gene, (region, _) in found.items() if region < 0.3} == {}
    assert {gene: found[gene][1] for gene in SAME_KEY if found[gene][1] < 0.2} == {}


def proportions(compiled, vertices, age):
    points = develop(compiled, {}, "", age).shapes["Body"][vertices]
    points = points - points.mean(axis=0)
    return points.ravel() / np.linalg.norm(points)


def test_a_child_of_eight_goes_most_of_the_way_to_makehumans_own(stripped):
    template, own = stripped.template, base_stock().compiled
    vertices = [landmark_vertex(template, template.face, name)[1] for name in LANDMARKS]
    adult = proportions(own, vertices, 25)
    theirs, ours = (proportions(one, vertices, 8) - adult for one in (own, stripped))
    assert 0.7 < ours @ theirs / (theirs @ theirs) < 1.3
    assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.7


@pytest.mark.parametrize(("value", "age"), [(1, 4), (1, 30), (-1, 30), (-1, 85)])
def test_a_blink_closes_an_eye_of_any_size(stripped, value, age):
    template = stripped.template
    lids = [landmark_vertex(template, template.face, f"eyelid_{lid}_l")[1] for lid in ("upper", "lower")]

    def left_open(genes, age):
        character = develop(stripped, genes, "female", age)
        shape = character.shapes["Body"]
        shut = shape + expression_keys(stripped, character, "Body")["expr-eye-left-closure"].dense(len(shape))
        return np.diff(shut[lids, 2]).item() / np.diff(shape[lids, 2]).item()

    changed = left_open({"eye_size": value, "eye_opening": value, "eye_tilt": value}, age)
    assert changed == pytest.approx(left_open({}, 30), abs=0.06)


@pytest.mark.parametrize("age", [3, 30, 90])
def test_no_gene_at_either_end_flips_a_face(stripped, age):
    body = stripped.template.parts["Body"]
    triangles = body.corners[body.triangles]
    triangles = triangles[stripped.template.face.skin["Body"][triangles].all(axis=1)]
    before = area_normals(develop(stripped, {}, "female", 30).shapes["Body"][triangles])
    for gene in FACE_GENES:
        for value in (-1, 1):
            after = area_normals(
                develop(stripped, {gene.name: value}, "female", age).shapes["Body"][triangles]
            )
            assert ((before * after).sum(axis=1) > 0).all(), (gene.name, value)


def test_with_its_own_keys_it_gets_no_generated_face():
    bound = {name for binding in base_stock().species.bindings for name in getattr(binding, "keys", ())}
    assert not {name for name in bound if name.endswith(" face")} and not bound & {
        key_name(g.name) for g in FACE_GENES
    }
