from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.motion.clip import Contact, at_rate, in_place, moved, sampled, travelling
from genetic_addon.motion.contacts import with_edited_contacts
from genetic_addon.motion.cycles import analysed, as_loop, at_distance, find_period, gait_phase
from support.motion import RIG, standing, walk


def heels(clip):
    return np.array([(c.first, c.last) for c in clip.contacts if (c.foot, c.part) == ("LeftFoot", "heel")])


def test_contacts_period_and_phase_of_a_walk_are_found():
    clip = analysed(walk(2.8, period=1.2))
    assert not clip.loops and not clip.treadmill.any()
    assert np.abs(heels(clip) - [(0, 21.6), (36, 57.6), (72, 93.6)]).max() < 1.5
    assert find_period(clip) == pytest.approx(1.2, abs=0.01)
    assert np.ptp(gait_phase(clip) - clip.times / 1.2) < 0.05


def test_a_walk_in_place_is_recognised_and_can_be_made_to_travel():
    source = walk()
    on_the_spot = analysed(replace(in_place(source), treadmill=np.zeros(3)))
    assert on_the_spot.loops
    assert np.allclose(on_the_spot.treadmill, (0, -1, 0), atol=0.03)
    assert np.allclose(travelling(on_the_spot).positions[:, 1:], source.positions[:, 1:], atol=0.03)
    assert np.allclose(in_place(travelling(on_the_spot)).positions, on_the_spot.positions)


def test_a_cycle_that_stops_a_frame_short_is_completed():
    whole = replace(in_place(walk()), treadmill=np.zeros(3))
    clip = analysed(replace(whole, rotations=whole.rotations[:-1], translations=whole.translations[:-1]))
    assert clip.loops and len(clip) == len(whole)


def test_one_cycle_can_be_cut_from_a_long_walk():
    loop = as_loop(analysed(walk(2.8)))
    assert loop.loops and loop.duration == pytest.approx(1)
    assert np.allclose(loop.rotations[0], loop.rotations[-1])
    assert np.allclose(loop.velocity, (0, -1, 0), atol=0.01)


def test_feet_held_still_in_the_air_are_no_contacts():
    assert len(analysed(standing()).contacts) == 4
    assert not analysed(moved(standing(), np.array([0, 0, 0.5]))).contacts


def test_another_frame_rate_keeps_the_duration_and_the_motion():
    clip = at_rate(analysed(walk(2, rate=120)), 30)
    assert (len(clip), clip.duration) == (61, 2)
    assert np.abs(clip.positions - walk(2).positions)[:, 1:].max() < 0.01


def test_the_artist_can_replace_a_foots_contacts():
    clip = analysed(walk())
    edited = with_edited_contacts(clip, [Contact("LeftFoot", "heel", 3, 9)])
    assert heels(edited).tolist() == [[3, 9]]
    assert [c for c in edited.contacts if c.foot == "RightFoot"] == [
        c for c in clip.contacts if c.foot == "RightFoot"
    ]
    with pytest.raises(GeneticError, match="Did you mean 'LeftFoot'"):
        with_edited_contacts(clip, [Contact("LeftFot", "heel", 3, 9)])


def test_a_walker_that_slows_down_advances_its_gait_by_distance():
    clip = analysed(walk())
    distances = 3 * np.sin(np.linspace(0, np.pi / 2, 200))
    slowing = at_distance(clip, distances)
    assert np.allclose(slowing.positions[:, 1, :2], 0, atol=1e-6)
    ankle = slowing.positions[:, RIG.index["LeftFoot"], 1] - distances
    assert np.ptp(ankle[(distances > 2.02) & (distances < 2.58)]) < 0.002
    assert np.allclose(slowing.rotations[-1], sampled(clip, np.zeros(1)).rotations[0], atol=1e-6)
