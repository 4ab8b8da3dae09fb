"""Expressions: finding them, mixing them, and passing between them."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe.animation import expressions_from_data
from genetic_addon.life.faces.expressions import Activity, State, blinks, features, intensities, with_face
from genetic_addon.life.faces.library import found_expressions, library_of
from genetic_addon.life.faces.speech import mouth_shapes
from genetic_addon.life.record import Act, Feeling
from support.motion import RIG, standing

TIMES = np.arange(241) / 24


def test_an_expression_passes_through_the_five_states():
    activity, seen = Activity(), []
    for frame in range(60):
        if frame == 2:
            activity.activate(0.8)
        if frame == 30:
            activity.deactivate()
        activity.update(1 / 24)
        seen += [activity.state] if seen[-1:] != [activity.state] else []
    assert seen == [*State, State.INACTIVE]


def test_nothing_jumps_however_fast_feelings_change():
    names = ["happy", "sad", "", "happy", "happy", "angry"]
    feelings = [Feeling(0.21 * n, names[n % 6], 1 - 0.3 * (n % 3)) for n in range(30)]
    curves = intensities([*feelings, Feeling(7, "sad", 0.6)], TIMES, 24)
    assert max(np.abs(np.diff(curve)).max() for curve in curves.values()) < 0.1
    assert {name: round(curve[-1], 6) for name, curve in curves.items()} == {
        "happy": 0,
        "sad": 0.6,
        "angry": 0,
    }


def test_what_was_felt_before_the_window_is_already_held():
    curves = intensities(
        [Feeling(1, "sad", 1), Feeling(5, "happy", 0.5), Feeling(999, "sad", 1)], TIMES + 60, 24
    )
    assert list(curves) == ["happy"]
    assert curves["happy"] == pytest.approx(0.5)


def test_everyone_blinks_fully_at_their_own_moments():
    one, other = (blinks(who, TIMES) for who in "ab")
    assert one.max() == other.max() == 1
    assert 0.01 < one.mean() < 0.12
    assert (one * other).sum() < 0.5 * (one * one).sum()


@pytest.mark.parametrize(
    ("keys", "name", "expected"),
    [
        (["expr_joy", "expr_anger"], "happy", {"expr_joy"}),
        (["Angry", "Surprised", "Sad"], "frustrated", {"Angry", "Sad"}),
        (["mouthSmileLeft", "mouthSmileRight", "jawOpen"], "happy", {"mouthSmileLeft", "mouthSmileRight"}),
        (["face1.eyeBlink_L", "face1.eyeBlink_R"], "blink", {"face1.eyeBlink_L", "face1.eyeBlink_R"}),
        (["expr-eye-left-closure", "expr-mouth-open"], "blink", {"expr-eye-left-closure"}),
        (["Fcl_ALL_Sorrow", "Blink.L"], "tired", {"Fcl_ALL_Sorrow", "Blink.L"}),
        (["h_expressions.ReyeClose_h", "h_teeth.t_Shout_h"], "blink", {"h_expressions.ReyeClose_h"}),
        (["expr_surprise"], "speak", {"expr_surprise"}),
        (["jawOpen", "Fcl_MTH_A"], "speak", {"Fcl_MTH_A"}),
    ],
)
def test_basics_are_found_in_each_naming_habit(keys, name, expected):
    assert features(found_expressions(keys, RIG), {name: np.ones(1)}).keys.keys() == expected


def test_a_mouth_opens_and_shuts_a_few_times_a_second_only_while_its_owner_talks():
    opened = mouth_shapes("a", [Act(2, 8, "Talk2"), Act(8, 10, "Listen")], TIMES)["speak"]
    syllables = np.count_nonzero((opened[1:-1] > opened[:-2]) & (opened[1:-1] > opened[2:]))
    assert 3 * 6 <= syllables <= 6 * 6 and not opened[(TIMES < 2) | (TIMES > 8)].any()
    assert not np.array_equal(opened, mouth_shapes("b", [Act(2, 8, "Talk2")], TIMES)["speak"])


def test_a_face_with_only_a_jaw_bone_drops_it_in_surprise():
    clip = standing()
    head = clip.anatomy.head
    rig = replace(RIG, names=tuple("Jaw" if joint == head else name for joint, name in enumerate(RIG.names)))
    face = features(found_expressions([], rig), {"surprised": np.ones(len(clip))})
    chin = with_face(replace(clip, skeleton=rig), face.bones).world_rotations[0, head] @ (0, -1, 0)
    assert chin[2] < -0.15


def test_the_artists_own_are_mixed_in_and_what_is_missing_is_named():
    own = {
        "smug": {"mix": {"happy": 0.5, "proud": 1}, "keys": {"Wink": 0.8, "Leer": 1}, "bones": {"Ear": {}}}
    }
    library, notes = library_of(["Smile", "Wink"], RIG, expressions_from_data(own))
    assert {note.subject for note in notes} == {"proud", "Leer", "Ear"}
    assert features(library, {"smug": np.array([0.5])}).keys == {"Smile": 0.25, "Wink": 0.4}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"a": {"mix": {"b": 1}}, "b": {"mix": {"a": 1}}}, "mixed from itself"),
        ({"a": {"key": {}}}, "Did you mean 'keys'"),
        ({"a": {"bones": {"Jaw": {"rotation": [1, 2]}}}}, "three numbers"),
    ],
)
def test_bad_expressions_are_refused(table, message):
    with pytest.raises(GeneticError, match=message):
        library_of([], RIG, expressions_from_data(table))
