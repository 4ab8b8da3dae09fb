"""Parents whose meshes differ give each other their features."""

from dataclasses import replace

import bpy  # noqa: F401 (It provides mathutils.)
import numpy as np
import pytest

from benchmarks import likeness as benchmark
from genetic_addon.blender.geometry import cast_rays, nearest_on_surface
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.face.likeness.features import FEATURES
from genetic_addon.body.face.likeness.folds import Folds
from genetic_addon.body.face.likeness.genes import with_likeness
from genetic_addon.body.face.likeness.keys import key_name
from genetic_addon.body.face.shaping.keys import with_face_keys
from genetic_addon.body.mesh.surface import area_normals
from genetic_addon.jobs.progress import finish
from support.data import real
from support.heads import CENTRE, EYE, EYE_RADIUS, with_a_face


def parent(name, sex="female", scale=1.0, **features):
    raw, matrix = with_a_face(**features), np.diag([scale, scale, scale, 1.0])
    parts = {name: part.transformed(matrix) for name, part in raw.parts.items()}
    raw = replace(raw, name=name, sex=sex, parts=parts, skeleton=raw.skeleton.transformed(matrix))
    return with_face_keys(replace(raw, face=find_face(raw)), nearest_on_surface)


def family_of(*parents):
    return finish(with_likeness({one.name: one for one in parents}, nearest_on_surface, cast_rays))


@pytest.fixture(scope="module")
def family():
    """Bea is in centimetres, and Carl differs from her only in sex. Dot has no face."""
    long = {"nose": 1.3, "lips": 1.3}
    faceless = replace(with_a_face(), name="Dot")
    return family_of(
        parent("Ann"), parent("Bea", scale=100, **long), parent("Carl", "male", **long), faceless
    )


def given(body, whose, features=FEATURES):
    values = {key_name(whose, feature): 1.0 for feature in features}
    return {name: part.shaped(values) for name, part in body.parts.items()}


def test_a_nose_takes_the_other_parents_form_whatever_the_unit(family):
    ann, hers = family["Ann"][0], with_a_face(nose=1.3, lips=1.3).parts["Head"].positions
    own = ann.parts["Head"].positions
    nose = (np.abs(own[:, 0]) < 0.018) & (np.abs(own[:, 2] - CENTRE[2] + 0.028) < 0.014) & (own[:, 1] < 0)

    def depth(positions):
        return np.ptp(positions[nose, 1])

    assert depth(hers) - depth(own) > 0.005
    assert depth(given(ann, "Bea", ["nose"])["Head"]) == pytest.approx(depth(hers), abs=0.0015)


def test_a_feature_leaves_the_rest_of_the_body_alone(family):
    ann = family["Ann"][0]
    shapes, head = given(ann, "Bea", ["nose"]), ann.parts["Head"].positions
    far = np.linalg.norm(head - ann.face.landmarks["nose_tip"], axis=1) > 0.07
    assert np.abs(shapes["Head"] - head)[far].max() < 1e-5
    assert np.array_equal(given(ann, "Bea")["Shirt"], ann.parts["Shirt"].positions)


def test_a_daughter_gets_a_smaller_nose_from_a_man_than_from_a_woman_with_his_face(family):
    ann = family["Ann"][0]
    from_her, from_him = (given(ann, whose, ["nose"])["Head"][:, 1].min() for whose in ("Bea", "Carl"))
    assert from_him > from_her + 0.0005


def test_all_bodies_share_the_genes_and_none_is_changed_by_its_own(family):
    genes = family["Ann"][1].genes
    assert {gene.name for gene in genes if gene.exclusive == "jaw_likeness"} == {
        "jaw_like_ann", "jaw_like_bea", "jaw_like_carl"
    }  # fmt: skip
    for name, (_, derived) in family.items():
        assert derived.genes == genes
        others = {gene.name for gene in genes if not gene.name.endswith(name.lower())}
        assert {binding.gene for binding in derived.bindings} == (set() if name == "Dot" else others)


def test_eyeballs_stay_round_and_under_their_lids(family):
    ann = family["Ann"][0]
    shapes, left = given(ann, "Carl"), ann.parts["Eyes"].positions[:, 0] > 0
    centre = (shapes["Eyes"][left].min(axis=0) + shapes["Eyes"][left].max(axis=0)) / 2
    radii = np.linalg.norm(shapes["Eyes"][left] - centre, axis=1)
    assert np.ptp(radii) < 1e-5
    lids = np.linalg.norm(ann.parts["Head"].positions - CENTRE - EYE, axis=1) < EYE_RADIUS + 0.0012
    assert lids.sum() > 10
    assert np.linalg.norm(shapes["Head"][lids] - centre, axis=1) - radii.mean() == pytest.approx(
        1e-3, abs=3e-4
    )


def test_no_mix_of_features_flips_a_face(family):
    random = np.random.default_rng(0)
    for name, others in (("Ann", ["Bea", "Carl"]), ("Carl", ["Ann", "Bea"])):
        body = family[name][0]
        for _ in range(8):
            values = {key_name(random.choice([name, *others]), feature): 1.0 for feature in FEATURES}
            shapes = {name: part.shaped(values) for name, part in body.parts.items()}
            assert benchmark.flipped(body, given(body, name), shapes) == 0


def test_a_fold_that_only_one_feature_makes_is_evened_out():
    points = np.array([(x, y, 0.0) for x in range(5) for y in range(2)])
    triangles = np.array(
        [corners for a in range(0, 8, 2) for corners in ((a, a + 2, a + 1), (a + 1, a + 2, a + 3))]
    )
    offsets = np.zeros((10, 4, 3), np.float32)
    offsets[4:6, :2, 0] = 1.5, -0.8
    folds = Folds.of(points, triangles, np.full((4, 10), 0.25))
    folds.unfold(offsets, offsets.sum(axis=1), np.ones((10, 4), bool))
    assert (area_normals((points + offsets[:, 0])[triangles])[:, 2] > 0).all()
    assert offsets[:, 0, 0].max() > 0.5


@pytest.mark.slow
@pytest.mark.thorough
def test_the_order_of_the_parents_changes_nothing():
    parents = parent("Ann"), parent("Ben", "male", nose=1.3)
    first, second = (given(family_of(*order)["Ann"][0], "Ben")["Head"] for order in (parents, parents[::-1]))
    assert np.array_equal(first, second)


@pytest.mark.slow
def test_a_parent_without_lips_does_not_wipe_away_its_childs():
    ann = family_of(parent("Ann"), parent("Bea", lips=0))["Ann"][0]
    own = ann.parts["Head"].positions
    lips = (np.abs(own[:, 0]) < 1e-4) & (np.abs(own[:, 2] - CENTRE[2] + 0.066) < 0.007) & (own[:, 1] < 0)
    relief = [np.abs(np.diff(shape[lips, 1], 2)).sum() for shape in (own, given(ann, "Bea")["Head"])]
    assert relief[1] > 0.8 * relief[0]


@pytest.mark.slow
@pytest.mark.thorough
def test_a_real_mother_comes_most_of_the_way_to_a_father_from_another_library():
    files = [real("people/rocketbox/Female_Adult_01.fbx"), real("people/valid/Black_M_2_Busi.glb")]
    rows = list(benchmark.measured(benchmark.load(files)))
    assert [feature for _, feature, _, _ in rows] == ["nose", "mouth", "jaw"]
    for _, _, (before, after), flipped in rows:
        assert after[1] < 0.3 * before[1]
        assert flipped == 0
