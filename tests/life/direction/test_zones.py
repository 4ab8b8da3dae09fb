"""People do what a zone says, keep their distance, and are in the middle of it from the first moment."""

from dataclasses import replace
from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest

from genetic_addon.formats.instanced.binary import Y_UP
from genetic_addon.formats.instanced.tracks import Playback, agent_states
from genetic_addon.jobs.simulate.parts import with_part_clips
from genetic_addon.life.direction.zones import Activity, Part, Zone
from genetic_addon.life.locomotion.rules import Rules
from genetic_addon.life.navigation.plane import ahead, as_points
from genetic_addon.life.simulation import run
from genetic_addon.life.walkers import repeating, walkers
from genetic_addon.life.world import World
from support.sets import box, floor, people, place, scenery, worst_overlap

YARD = scenery(floor(-11, -11, 11, 11))


def zone(kind, share=1.0, area=(-6, -6, 6, 6), focus=None, **settings):
    return Zone(Activity(kind, share, **settings), floor(*area), focus=focus and np.array([(*focus, 0.0)]))


def played(count, seconds, base=YARD, parts=None, **zones):
    world, agents = World(replace(base, zones=zones, parts=parts or {})), people(count)
    pinned = {id: part.recording for id, part in (parts or {}).items() if part.recording}
    own = zip(*walkers(world, [one for one in agents if one.id not in pinned], 1), strict=True)
    pairs = [(repeating(pinned[one.id]), None) if one.id in pinned else next(own) for one in agents]
    minds, starts = zip(*pairs, strict=True)
    return run(world, agents, minds, seconds, (0, seconds), starts=starts)


def points(record):
    return as_points(record.window.positions)


def gaps(record):
    """(samples, agents) metres from each one's shoulder to the nearest other's."""
    at, radii = points(record), np.array([agent.radius for agent in record.agents])
    return (np.abs(at[:, :, None] - at[:, None]) - radii - radii[:, None] + 99 * np.eye(len(radii))).min(
        axis=2
    )


def clips_at(record, time):
    return [
        next((a.clip for a in acts if a.start <= time < a.end and not a.upper), "") for acts in record.acts
    ]


def askew(record, target):
    """The angle between each one's heading and the way to the target, at the start."""
    return np.abs(np.angle((target - points(record)[0]) / ahead(record.window.headings[0])))


def test_the_plain_mind_is_under_way_keeps_its_distance_at_small_goals_and_talks():
    goals = [place(name, x, 0, 0.5, goal=True) for name, x in (("West", -8), ("East", 8))]
    record = played(30, 25, scenery(floor(-14, -9, 14, 9), places=goals))
    speeds = np.abs(np.diff(points(record), axis=0)) * 10
    assert 0.5 < (speeds[0] > 0.5).mean() < 0.95 and np.ptp(points(record)[0].imag) > 6
    assert np.percentile(gaps(record)[1:][speeds < 0.01], 10) > 0.2
    assert all("Talk2" in clips_at(record, time) or "Talk" in clips_at(record, time) for time in (0, 20))


def test_shares_and_capacities_say_how_many_are_where():
    left, right = (
        zone("stand", 0.5, (-9, -9, -1, 9)),
        zone("clip", 0.5, (1, -9, 9, 9), clip="Pray", capacity=3),
    )
    record = played(20, 2, Left=left, Right=right, Rest=zone("stroll", 0, (-10, -10, 10, 10)))
    still = np.ptp(record.window.positions, axis=0).max(axis=1) == 0
    assert (still & (points(record)[0].real < 0)).sum() == 10 and clips_at(record, 0).count("Pray") == 3
    assert still.sum() == 13 and np.ptp(points(record)[0][still].imag) > 12 and not record.notes


def test_a_zone_that_is_too_small_or_off_the_ground_says_so():
    record = played(12, 0.2, Nook=zone("watch", 0.5, (0, 0, 1, 1)), Lost=zone("talk", 0.5, (40, 40, 45, 45)))
    assert {note.subject: note.grade for note in record.notes} == {"Nook": "note", "Lost": "warning"}


def test_in_a_talking_group_one_speaks_at_a_time_and_the_others_look_at_them():
    record = played(12, 40, Talk=zone("talk"))
    at = points(record)[0]
    groups = {tuple(np.flatnonzero(np.abs(at - point) < 1.9)) for point in at}
    assert sum(map(len, groups)) == 12 and all(2 <= len(group) <= 5 for group in groups)
    assert gaps(record).min() > 0.3
    for group in groups:
        speakers = [
            [n for n in group if "Talk" in clips_at(record, time)[n]] for time in np.arange(0, 40, 0.5)
        ]
        assert np.mean([len(now) == 1 for now in speakers]) > 0.85 and len(set().union(*speakers)) > 1
        looks = [complex(*record.glances[n][0].point) for n in group if n not in speakers[0]]
        assert looks == pytest.approx([at[speakers[0][0]]] * (len(group) - 1))


@pytest.mark.parametrize("kind", ["watch", "cheer"])
def test_spectators_gather_toward_what_they_face_and_applaud(kind):
    record = played(20, 15, Crowd=zone(kind, focus=(0, 8)))
    assert askew(record, 8j).max() < 0.25 and points(record)[0].imag.min() > 0 and gaps(record).min() > 0.2
    loud = np.mean([[clip in ("Clap", "Cheer") for clip in clips_at(record, t)] for t in range(15)])
    assert loud > 0.7 if kind == "cheer" else 0.1 < loud < 0.5


def test_a_queue_is_served_in_order_and_others_join_it():
    line = zone("queue", 0.5, (-1, -7, 1, 0), focus=(0, 1), stay=4)
    record = played(8, 40, Queue=line, Rest=zone("stroll", 0, (3, -9, 9, 9)))
    at = points(record)
    first = sorted(np.flatnonzero(at[0].real < 1), key=lambda n: -at[0, n].imag)
    at_head = np.abs(at - at[0, first[0]]) < 0.1
    served = [agent for agent, _ in groupby(at_head.argmax(axis=1)[at_head.any(axis=1)].tolist())]
    assert len(first) == 4 and served[:4] == first and len(served) > 4
    assert askew(record, 1j)[first].max() < 0.5 and worst_overlap(record.window, record.agents) <= 0.1


def test_browsers_face_the_counter_and_move_along_it():
    counter = (-4, 0, 4, 1, 0.9)
    stall = Zone(Activity("browse", 1, stay=3), box(*counter), solid=True)
    record = played(3, 20, scenery(floor(-11, -11, 11, 11), [counter]), Stall=stall)
    reached = points(record)[0] + 0.7 * ahead(record.window.headings[0])
    assert (np.abs(reached.real) < 4.1).all() and (np.abs(reached.imag - 0.5) < 0.6).all()
    assert sum(event.action == "arrived" for events in record.events for event in events) > 5


def test_each_sitter_has_a_seat_of_its_own_even_where_nobody_could_walk():
    seats = np.array([(0.7 * n, 30, 2.4, 0, 2) for n in range(6)])
    record = played(5, 3, Stand=Zone(Activity("sit", 1), seats=seats))
    assert len({acts[0].seat for acts in record.acts}) == 5 and clips_at(record, 0) == ["Sit2"] * 5
    assert (record.window.positions[..., 2] == 2).all() and not record.notes


def test_marchers_keep_their_ranks_round_a_closed_path():
    circle = [(7 * np.cos(a), 7 * np.sin(a)) for a in np.linspace(0, 2 * np.pi, 30)]
    base = scenery(floor(-11, -11, 11, 11), paths={"Round": circle})
    record = played(4, 55, base, Round=Zone(Activity("march", 1, abreast=2), line=base.paths["Round"]))
    at = points(record)
    assert np.abs(np.abs(at) - 7).max() < 0.8 and np.ptp(np.unwrap(np.angle(at), axis=0), axis=0).min() > 6.5
    assert np.abs(at[:, 0] - at[:, 1]).max() < 2


def test_those_sent_along_a_path_take_it_and_stay_at_its_end():
    base = scenery(floor(-11, -11, 11, 11), paths={"Way": [(-8, -8), (0, -8), (0, 0)]})
    parts = {id: Part("Way") for id in ("a0", "a3")}
    record = played(
        5, 30, base, parts, Way=Zone(Activity("march", 0), line=base.paths["Way"]), All=zone("stand")
    )
    at = points(record)[:, [0, 3]]
    assert (np.abs(at[:, :, None] - [-8 - 8j, -8j]).min(axis=0) < 1.6).all() and np.abs(at[-1]).max() < 4
    assert (at[-1] == at[-20]).all() and np.abs(points(record)[0, [1, 2, 4]].imag).max() < 6.1


def test_a_pinned_agent_repeats_itself_and_the_others_make_way():
    before = played(4, 15, Walk=zone("stroll"))
    record = played(16, 15, parts={"a0": Part(recording=before.recording(0))}, Talk=zone("talk", 0.5))
    assert np.array_equal(record.window.positions[:, 0], before.window.positions[:, 0])
    assert record.acts[0] == before.acts[0] and gaps(record)[:, 0].min() > -0.03 and not record.notes


def test_a_parts_clip_replaces_the_acts_and_goes_along_on_the_arms():
    seat = Zone(Activity("sit", 0), seats=np.array([(9, 9, 0.4, 0, 0.0)]))
    parts = {"a0": Part("Talk", "Cheer"), "a1": Part("Walk", "Cheer"), "a2": Part("Seat", "Cheer")}
    zones = {"Talk": zone("talk", area=(-9, -9, -3, -3)), "Walk": zone("stroll", 0), "Seat": seat}
    before = played(5, 4, parts=parts, **zones)
    record = with_part_clips(before, parts)
    assert clips_at(record, 2)[:3] == ["Cheer", "", "Sit2"] and record.acts[3:] == before.acts[3:]
    assert all(any(act.upper and act.clip == "Cheer" for act in acts) for acts in record.acts[:3])


def test_an_instanced_spectator_keeps_to_its_seat_from_clip_to_clip():
    record = played(
        1, 16, Stand=Zone(Activity("cheer", 1, seated=True), seats=np.array([(3, 4, 2.6, 0, 2.0)]))
    )
    names, hips = ["Idle", "Sit2", "SitClap", "SitCheer"], np.array([0, 0.3, 0.45])
    playback = Playback(record, Rules(), names, (), dict.fromkeys(names[1:], (hips, 0.85)))
    clips = [SimpleNamespace(seconds=4.0, is_gait=False)] * 4
    states = agent_states(playback, 0, clips, np.zeros(4), 0.85)
    assert len(set(states["clip"])) > 1 and states["clip"].min() > 0
    assert np.abs(states["position"] @ Y_UP + hips - (3, 4, 2.6 + 0.11 * 0.85)).max() < 0.01
