"""The clip library, on its own rig and on bodies of other proportions."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError, listening
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.source import sample_file
from genetic_addon.jobs.takes.clip_files import read_clip_file, read_library
from genetic_addon.jobs.takes.library import LIBRARY
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.motion.adaptation import PreparedClip, adapt
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.sitting import is_seated, on_seat, seat_point
from support.toy import make_toy, save, species_of_scene


@pytest.fixture(scope="module")
def applause():
    return analysed(read_library(["SitClap"])["SitClap"])


def palm_gaps(clip):
    index, at = clip.skeleton.index, clip.positions
    left, right = ((at[:, index[f"Hand.{side}"]] + at[:, index[f"Middle1.{side}"]]) / 2 for side in "LR")
    return np.linalg.norm(left - right, axis=1)


@pytest.mark.parametrize("wider", [-0.07, 0.07])
def test_the_palms_meet_in_every_clap_whatever_the_shoulders(applause, wider):
    skeleton, moves = applause.skeleton, np.zeros_like(applause.skeleton.heads)
    for side, sign in (("L", 1), ("R", -1)):
        moves[skeleton.subtree(skeleton.index[f"UpperArm.{side}"]), 0] = sign * wider
    body = replace(skeleton, heads=skeleton.heads + moves, tails=skeleton.tails + moves)
    own = palm_gaps(applause)[:-1]
    claps = np.flatnonzero((own < np.roll(own, 1)) & (own < np.roll(own, -1)))
    fitted, plain = (adapt(PreparedClip(replace(applause, claps=on)), body).clip for on in (True, False))
    assert len(claps) == 16 and palm_gaps(fitted)[claps].max() < 0.04 < palm_gaps(plain)[claps].min()
    assert palm_gaps(fitted).max() > 0.15
    np.testing.assert_allclose(fitted.positions[-1], fitted.positions[0], atol=0.002)


def test_a_sitter_takes_the_height_of_its_seat_and_keeps_its_feet_down(applause):
    feet = [applause.skeleton.index[name] for name in ("Foot.L", "Toes.R")]
    for height in (0.3, 0.46):
        clip = on_seat(applause, None, height)
        assert seat_point(clip, None)[2] == pytest.approx(height)
        np.testing.assert_allclose(clip.positions[:, feet], applause.positions[:, feet], atol=1e-6)


def test_an_action_that_the_character_lacks_comes_from_the_library(scene, tmp_path):
    make_toy(keys=False, wardrobe=False)
    source, loaded, notes = save(tmp_path / "toy.blend"), species_of_scene(), []
    with listening(notes.extend):
        (take,) = load_takes(loaded, Recipe(source=source, actions=("walk_2",))).prepared
    assert (take.clip.name, take.clip.loops) == ("walk_2", True)
    assert np.linalg.norm(take.clip.velocity) > 0.5 and "clip library" in str(notes[0])
    with pytest.raises(GeneticError, match="Did you mean 'SitCheer'"):
        load_takes(loaded, Recipe(source=source, actions=("SitCheers",)))


@pytest.mark.slow
def test_every_gesture_is_listed_and_loops_smoothly_on_planted_feet():
    path = sample_file().with_stem("gestures")
    clips, _ = read_clip_file(path, [], {})
    assert clips.keys() == {name for name, entry in LIBRARY.items() if entry.file == "gestures"}
    assert path.stat().st_size < 4e5
    for name, clip in clips.items():
        joints, index = clip.positions - clip.positions[:, :1], clip.skeleton.index
        steps = np.diff(joints, axis=0)
        jolts = np.abs(steps - np.roll(steps, 1, axis=0)).max(axis=(1, 2))
        assert analysed(clip).loops and np.abs(joints[-1] - joints[0]).max() < 0.001, name
        assert jolts[0] <= 1.1 * jolts[1:].max() or LIBRARY[name].claps, name
        assert is_seated(clip) == LIBRARY[name].seated, name
        if name != "Walk2":
            assert np.ptp(joints[:, [index["Toes.L"], index["Toes.R"]]], axis=0).max() < 0.005, name
