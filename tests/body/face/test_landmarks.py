"""Landmarks, skin, eyeballs and teeth are found on heads of every make, and on nothing else."""

import json
from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.geometry import cast_rays, nearest_on_surface
from genetic_addon.blender.read import sources
from genetic_addon.blender.read.template import read_template
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.body.appearance.materials import Material, Picture
from genetic_addon.body.completion import completed
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.face.model import LANDMARKS, opposite
from genetic_addon.body.mesh.parts import Key
from genetic_addon.jobs.progress import finish
from genetic_addon.math3d.arrays import transformed
from support import heads
from support.data import real
from support.heads import CENTRE, RADII, ball, head_parts, part_of, wearing, with_a_face


def errors(face, names=heads.MODELLED, scale=1.0):
    """How far landmarks lie from where they were built, in X and Z, in millimetres."""
    found = {name: (face.landmarks[name] / scale - CENTRE)[::2] for name in names}
    return {name: 1000 * np.linalg.norm(found[name] - heads.MODELLED[name]) for name in names}


def assert_as_built(face, names=heads.MODELLED, scale=1.0):
    off = errors(face, names, scale)
    assert not {name: error for name, error in off.items() if error > (9 if "ear" in name else 4)}


def nameless(template):
    """Every part and material is called by a number."""
    names = {name: f"m{number}" for number, name in enumerate(template.materials)}
    parts = [
        replace(part, name=f"p{number}", materials=tuple(names[name] for name in part.materials))
        for number, part in enumerate(template.parts.values())
    ]
    materials = {names[name]: replace(one, name=names[name]) for name, one in template.materials.items()}
    return replace(template, parts={part.name: part for part in parts}, materials=materials)


def egg(*spots):
    """A smooth head whose texture has dark ellipses: each an X and a Z from its centre, and two radii."""
    head = part_of("Head", [ball(CENTRE, RADII, 24, 32)], "Skin")
    uvs = (head.positions - CENTRE)[head.corners, ::2] / 0.256 + 0.5
    z, x = (np.indices((256, 256)) - 127.5) / 1000
    pixels = np.tile(np.uint8([220, 170, 140, 255]), (256, 256, 1))
    for across, up, wide, high in spots:
        pixels[np.hypot((np.abs(x) - across) / wide, (z - up) / high) < 1, :3] = 30
    template = wearing([replace(head, uvs={"": uvs})])
    return replace(
        template, materials={**template.materials, "Skin": Material("Skin", picture=Picture("", pixels))}
    )


def test_landmarks_lie_on_the_features_and_mirror_each_other():
    face = find_face(with_a_face())
    assert tuple(face.landmarks) == LANDMARKS
    assert_as_built(face)
    assert face.guessed == {"brow_l", "brow_r"}
    for name, point in face.landmarks.items():
        assert point * (-1, 1, 1) == pytest.approx(face.landmarks[opposite(name)], abs=1e-5)


def test_skin_eyeballs_and_teeth_are_told_apart_with_no_help_from_names():
    named = with_a_face()
    face, own = find_face(nameless(named)), {name: f"p{number}" for number, name in enumerate(named.parts)}
    assert set(face.skin) == {own["Head"], own["Neck"]}
    assert set(face.teeth) == {own["Teeth"]}
    for eyeball, side in zip(face.eyeballs, (1, -1), strict=True):
        assert eyeball.centre == pytest.approx(CENTRE + heads.EYE * (side, 1, 1), abs=5e-4)
        assert eyeball.radius == pytest.approx(heads.EYE_RADIUS, rel=0.03)
        positions = named.parts["Eyes"].positions
        assert eyeball.vertices[own["Eyes"]].tolist() == np.flatnonzero(side * positions[:, 0] > 0).tolist()


def test_unnamed_hair_hat_beard_and_glasses_do_not_move_the_landmarks():
    points, quads = ball(CENTRE - (0, 0, 0.03), (0.1, 0.125, 0.18), 24, 32)
    middles = points[quads].mean(axis=1) - CENTRE
    framing = (np.abs(middles[:, 0]) > 0.05) | (middles[:, 1] > 0) | (middles[:, 2] > 0.01)
    lenses = [ball(CENTRE + np.array([x, -0.108, 0]), (0.02, 0.001, 0.017)) for x in (0.032, -0.032)]
    worn = [
        part_of("Wig", [(points, quads[framing])], "Hair"),
        part_of("Hat", [ball(CENTRE + np.array([0, 0, 0.11]), (0.2, 0.2, 0.04))], "Felt"),
        part_of("Beard", [ball(CENTRE + np.array([0, -0.07, -0.11]), (0.05, 0.04, 0.06))], "Hair"),
        part_of("Glasses", lenses, "Glass"),
    ]
    face = find_face(nameless(wearing([*head_parts().values(), *worn])))
    assert_as_built(face)
    assert len(face.skin) == len(face.eyeballs) == 2


@pytest.mark.parametrize("scale", [0.01, 100])
def test_a_head_that_is_split_at_every_face_is_read_in_any_unit(scale):
    def split(part):
        each = {name: getattr(part, name)[part.corners] for name in ("positions", "joints", "weights")}
        return replace(part, corners=np.arange(len(part.corners)), keys={}, **each)

    template, matrix = with_a_face(), np.diag([scale, scale, scale, 1])
    parts = {name: split(part).transformed(matrix) for name, part in template.parts.items()}
    assert_as_built(find_face(replace(template, parts=parts)), scale=scale)


def test_a_bust_with_no_rig_and_closed_eyes_has_a_face():
    shoulders = part_of("Shoulders", [ball((0, 0, 1.4), (0.22, 0.1, 0.07))], "Skin", "Spine2")
    template = wearing([part_of("Head", [heads.skull(open_eyes=False)], "Skin"), shoulders])
    parts = {name: part for name, part in template.parts.items() if name != "Shirt"}
    anatomy = replace(template.anatomy, head=None, neck=(), limbs=(), upright=False)
    face = find_face(replace(template, parts=parts, anatomy=anatomy))
    assert_as_built(face, [name for name in heads.MODELLED if "eye" not in name])
    assert max(errors(face, ["eye_outer_l", "eye_inner_l"]).values()) < 6
    assert not face.eyeballs


def test_what_a_head_lacks_is_guessed():
    face = find_face(with_a_face(lips=0, ears=0))
    assert {name.partition("_")[0] for name in face.guessed} == {"lip", "mouth", "ear", "brow"}
    assert face.landmarks["chin"][2] < face.landmarks["lip_seam"][2] < face.landmarks["nose_base"][2]


def test_a_key_that_opens_the_jaw_shows_a_mouth_that_is_not_modelled():
    parts = head_parts(lips=0)
    jaw = (parts["Head"].positions[:, 2:] < CENTRE[2] - 0.072) * np.array([0, 0, -0.01])
    parts["Head"] = replace(parts["Head"], keys={"jawOpen": Key(*Key.sparse(jaw))})
    face = find_face(wearing(parts.values()))
    assert "lip_seam" not in face.guessed
    assert face.landmarks["lip_seam"][2] - CENTRE[2] == pytest.approx(-0.073, abs=0.002)


def test_painted_eyes_are_told_from_painted_brows():
    face = find_face(egg((0.03, 0, 0.012, 0.009), (0.03, 0.024, 0.017, 0.004), (0, -0.06, 0.02, 0.004)))
    painted = {
        "eye_outer_l": (0.042, 0),
        "eyelid_upper_r": (-0.03, 0.009),
        "brow_l": (0.03, 0.024),
        "mouth_l": (0.02, -0.06),
    }
    for name, place in painted.items():
        assert (face.landmarks[name] - CENTRE)[::2] == pytest.approx(place, abs=0.002)
    assert "nose_tip" in face.guessed


def test_a_ball_or_two_lamps_on_one_are_no_face():
    assert find_face(egg()) is None
    lamps = [ball(CENTRE + np.array([x, -0.085, 0]), 0.015) for x in (0.03, -0.03)]
    assert (
        find_face(
            wearing([part_of("Head", [ball(CENTRE, RADII, 24, 32)], "Steel"), part_of("Eyes", lamps, "Eye")])
        )
        is None
    )


def test_eyes_that_fit_the_head_only_as_its_keys_shape_it_are_found():
    template = with_a_face()
    head, lift = template.parts["Head"], np.float32([0, 0, 0.05])
    key = Key(*Key.sparse(np.tile(lift, (len(head.positions), 1))), value=1)
    parts = {**template.parts, "Head": replace(head, positions=head.positions - lift, keys={"Tall": key})}
    done = finish(completed(replace(template, parts=parts), NO_HINTS, nearest_on_surface, cast_rays))
    assert len(done.face.eyeballs) == 2
    assert done.parts["Head"].positions is parts["Head"].positions
    assert done.face.landmarks["nose_tip"] + lift == pytest.approx(
        find_face(template).landmarks["nose_tip"], abs=1e-3
    )


def read(name):
    with sources.opened(real(name)) as scene:
        return read_template(find_characters(scene.objects)[0], scene)


def error_from_labels(name):
    """The mean distance in X and Z from the model-labelled points, as a share of the outer eye distance."""
    labels, template = json.loads(real("people/landmarks.json").read_text())[name], read(f"people/{name}")
    found = find_face(template).landmarks
    off = [(transformed(found[name], template.to_world) - point)[::2] for name, point in labels.items()]
    return np.linalg.norm(off, axis=1).mean() / (labels["eye_outer_l"][0] - labels["eye_outer_r"][0])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["LeePerrySmith.glb", "rocketbox/Male_Adult_08.fbx"])
def test_landmarks_of_real_people_are_near_the_labelled_ones(name):
    assert error_from_labels(name) < 0.08


@pytest.mark.slow
@pytest.mark.thorough
def test_every_labelled_head_is_within_eight_percent():
    assert max(map(error_from_labels, json.loads(real("people/landmarks.json").read_text()))) < 0.08


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "lacking"),
    [
        ("people/vrm/Witch.vrm", {"nose", "nostril"}),
        ("people/vrm/Godette.vrm", set()),
        ("people/kenney/soldier.glb", {"nose", "nostril"}),
        pytest.param("people/quaternius_modular/men_Suit.glb", {"lip", "mouth"}, marks=pytest.mark.thorough),
        pytest.param("characters/kaykit_knight.glb", set(), marks=pytest.mark.thorough),
    ],
)
def test_cartoons_have_faces_with_their_features_in_order(name, lacking):
    face = find_face(read(name))
    assert {name.partition("_")[0] for name in face.guessed} - {"brow"} == lacking
    down = ("crown", "brow_l", "eye_outer_l", "nose_base", "lip_seam", "chin_bottom")
    assert (np.diff([face.landmarks[name][2] for name in down]) < 0).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["characters/RobotExpressive.glb", "characters/CesiumMan.glb", "creatures/khronos_fox/Fox.gltf"]
)
def test_a_robot_a_ball_and_an_animal_have_no_face(name):
    assert find_face(read(name)) is None
