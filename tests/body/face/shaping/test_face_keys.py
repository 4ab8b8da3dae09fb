"""Generated face genes and ages, on a head that is built in code."""

from dataclasses import replace
from functools import cache

import bpy  # noqa: F401  (It provides mathutils.)
import numpy as np
import pytest

from genetic_addon.blender.geometry import nearest_on_surface as nearest
from genetic_addon.body.bindings import AGE
from genetic_addon.body.develop.character import develop, expression_keys
from genetic_addon.body.develop.compiled_species import compile_species
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.face.shaping.expressions import landmark_vertex
from genetic_addon.body.face.shaping.keys import (
    CHILD_KEY,
    FACE_GENES,
    MALE_KEY,
    OLD_KEY,
    key_name,
    with_face_keys,
)
from genetic_addon.body.face.shaping.portrait import portrait_frame
from genetic_addon.body.mapping.species import map_species
from genetic_addon.body.mesh.parts import Key
from genetic_addon.math3d.vectors import norms
from support.heads import CENTRE, ball, hair, head_parts, part_of, wearing, with_a_face

NAMES = [gene.name for gene in FACE_GENES]


def keyed(template):
    return with_face_keys(replace(template, face=find_face(template)), nearest)


def with_part(part):
    """The plain head's own landmarks, with a part added or replaced."""
    template = plain().template
    raw = with_a_face()
    return with_face_keys(replace(raw, parts={**raw.parts, part.name: part}, face=template.face), nearest)


@cache
def plain():
    template = keyed(with_a_face())
    return compile_species(template, map_species(template, nearest)[0], nearest)


def extremes(count):
    return [
        dict(zip(NAMES, row, strict=True))
        for row in np.random.default_rng(0).choice([-1.0, 1.0], (count, len(NAMES)))
    ]


def measure(first, second, axis, age=30, **genes):
    template, shapes = plain().template, develop(plain(), genes, "female", age).shapes
    (one, a), (other, b) = (landmark_vertex(template, template.face, name) for name in (first, second))
    return abs(shapes[one.name][a, axis] - shapes[other.name][b, axis])


def test_a_head_without_keys_gets_over_thirty_genes_in_every_feature():
    genes = [gene for gene in plain().species.genes if gene.name in NAMES]
    assert len(genes) > 30
    assert {gene.feature for gene in genes} == {
        "head",
        "forehead",
        "brows",
        "eyes",
        "nose",
        "cheeks",
        "mouth",
        "jaw",
        "ears",
    }


@pytest.mark.parametrize(
    ("gene", "ends", "axis"),
    [
        ("eye_size", ("eye_outer_l", "eye_inner_l"), 0),
        ("eye_spacing", ("eye_inner_l", "eye_inner_r"), 0),
        ("eye_opening", ("eyelid_upper_l", "eyelid_lower_l"), 2),
        ("nose_width", ("nostril_l", "nostril_r"), 0),
        ("nose_length", ("nose_root", "nose_base"), 2),
        ("mouth_width", ("mouth_l", "mouth_r"), 0),
        ("lower_lip", ("lip_seam", "lip_lower"), 2),
        ("jaw_width", ("jaw_l", "jaw_r"), 0),
        ("chin_height", ("lip_lower", "chin_bottom"), 2),
        ("ear_size", ("ear_top_l", "ear_bottom_l"), 2),
    ],
)
def test_a_gene_changes_its_measurement_as_much_as_people_differ(gene, ends, axis):
    less, same, more = (measure(*ends, axis, **{gene: value}) for value in (-1, 0, 1))
    assert 0.55 < less / same < 0.94 and 1.06 < more / same < 1.45


def test_age_moves_the_eyes_and_the_nose_and_leaves_the_prime_of_life_alone():
    def share(*ends, age):
        return measure(*ends, 2, age) / measure("crown", "chin_bottom", 2, age)

    for ends in (("eye_outer_l", "chin_bottom"), ("nose_root", "nose_base")):
        assert share(*ends, age=3) < share(*ends, age=8) < share(*ends, age=14) < share(*ends, age=20)
        assert share(*ends, age=20) == pytest.approx(share(*ends, age=40), rel=1e-4)
    assert share("ear_top_l", "ear_bottom_l", age=85) > 1.08 * share("ear_top_l", "ear_bottom_l", age=30)
    assert share("lip_upper", "lip_lower", age=85) < 0.85 * share("lip_upper", "lip_lower", age=30)


def test_eyeballs_stay_round_and_behind_their_lids():
    template = plain().template
    left = template.parts["Eyes"].positions[:, 0] > 0
    lid = landmark_vertex(template, template.face, "eyelid_upper_l")[1]
    for genes in extremes(6):
        shapes = {
            name: part.shaped({key_name(g): v for g, v in genes.items()} | {OLD_KEY: 1})
            for name, part in template.parts.items()
        }
        eye = shapes["Eyes"][left]
        centre = (eye.min(axis=0) + eye.max(axis=0)) / 2
        radii = norms(eye - centre)
        assert np.ptp(radii) < 0.01 * radii.mean()
        assert 1 < np.linalg.norm(shapes["Head"][lid] - centre) / radii.mean() < 1.25


def test_an_eye_bone_stays_in_the_middle_of_its_eye():
    raw, face = with_a_face(), plain().template.face
    eye, skeleton = next(ball for ball in face.eyeballs if ball.side == "l"), raw.skeleton
    grown = {
        field: np.concatenate([value, value[raw.anatomy.head : raw.anatomy.head + 1]])
        for field, value in vars(skeleton).items()
        if isinstance(value, np.ndarray) and field in skeleton.__dataclass_fields__
    }
    grown["parents"][-1], grown["heads"][-1], grown["tails"][-1] = (
        raw.anatomy.head,
        eye.centre,
        eye.centre - (0, 0.03, 0),
    )
    rigged = replace(raw, skeleton=replace(skeleton, names=(*skeleton.names, "Eye.L"), **grown), face=face)
    template = with_face_keys(rigged, nearest)
    for name in (key_name("eye_spacing"), key_name("eye_size"), key_name("eye_tilt"), CHILD_KEY):
        points = template.parts["Eyes"].shaped({name: 1})[eye.vertices["Eyes"]]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        assert eye.centre + template.joint_keys[name][len(skeleton)] == pytest.approx(middle, abs=1e-4)


def test_a_blink_still_closes_a_larger_and_wider_eye():
    template = plain().template
    lids = [landmark_vertex(template, template.face, f"eyelid_{lid}_l")[1] for lid in ("upper", "lower")]
    character = develop(plain(), {"eye_size": 1, "eye_opening": 1}, "female", 5)
    shape = character.shapes["Head"]
    shut = shape + expression_keys(plain(), character, "Head")["Blink"].dense(len(shape))
    assert abs(np.diff(shut[lids, 2]) / np.diff(shape[lids, 2])) < 0.05


def test_a_seam_between_two_parts_stays_shut():
    template = with_part(replace(with_a_face().parts["Head"], name="Copy", keys={}))
    values = {key_name(gene): value for gene, value in extremes(1)[0].items()} | {CHILD_KEY: 1}
    assert template.parts["Copy"].shaped(values) == pytest.approx(
        template.parts["Head"].shaped(values), abs=1e-6
    )


def test_nothing_below_the_neck_moves():
    assert not any(
        len(key.vertices) for key in plain().template.parts["Shirt"].keys.values() if key.generated
    )


@pytest.mark.parametrize("name", ["Glasses", "Object_7"])
def test_glasses_follow_the_head_without_bending(name):
    lenses = [ball(CENTRE + np.array([x, -0.108, 0]), (0.024, 0.001, 0.016)) for x in (-0.032, 0.032)]
    bridge = ball(CENTRE + np.array([0, -0.116, 0.004]), (0.009, 0.001, 0.001))
    glasses = with_part(part_of(name, [*lenses, bridge], "Metal")).parts[name]
    moved = glasses.shaped({key_name(gene): value for gene, value in extremes(1)[0].items()} | {OLD_KEY: 1})
    rest = np.column_stack([glasses.positions, np.ones(len(moved))])
    assert np.abs(rest @ np.linalg.lstsq(rest, moved, rcond=None)[0] - moved).max() < 1e-4
    assert np.ptp(glasses.shaped({key_name("face_width"): 1})[:, 0]) > 1.04 * np.ptp(glasses.positions[:, 0])


def test_a_feature_with_a_key_of_its_own_gets_no_generated_genes():
    template = plain().template
    head = template.parts["Head"]
    own = Key(head.keys[key_name("nose_depth")].vertices, head.keys[key_name("nose_depth")].offsets)
    parts = {**template.parts, "Head": replace(head, keys={**head.keys, "nose_big": own, "old": own})}
    species = map_species(replace(template, parts=parts), nearest)[0]
    assert [gene.name for gene in species.genes.named("nose")] == [
        "nose_big"
    ] and "mouth_width" in species.genes
    ages = {
        name for binding in species.bindings if binding.gene == AGE for name in getattr(binding, "keys", ())
    }
    assert CHILD_KEY in ages and OLD_KEY not in ages


def test_a_head_without_ears_gets_no_genes_for_them():
    template = keyed(wearing([*head_parts(ears=0).values(), hair()]))
    assert "ears" not in map_species(template, nearest)[0].genes.features


def test_only_a_mans_children_lose_a_mans_features():
    def youthful(sex):
        species = map_species(replace(plain().template, sex=sex), nearest)[0]
        return [binding for binding in species.bindings if MALE_KEY in getattr(binding, "keys", ())]

    assert not youthful("female")
    assert [
        (binding.gene, binding.curve[0][1] < 0, binding.curve[-1][1]) for binding in youthful("male")
    ] == [(AGE, True, 0)]


def test_long_hair_does_not_make_a_portrait_smaller():
    template = with_part(
        part_of("Extra", [ball(CENTRE + np.array([0, 0.12, -0.3]), (0.1, 0.02, 0.4))], "Hair")
    )
    middle, side = portrait_frame(template, {name: part.positions for name, part in template.parts.items()})
    assert middle[2] == pytest.approx(CENTRE[2], abs=0.015) and side == pytest.approx(0.29, abs=0.03)
