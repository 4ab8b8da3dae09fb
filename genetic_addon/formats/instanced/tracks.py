"""A simulation's tracks and acts as a list of states, in the order of their times."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...genetics import keyed_random
from ...life.locomotion.loops import perch
from ...life.locomotion.movement import acts_of, frame_times, joined, presence, route_of
from ...life.locomotion.rules import Rules
from ...life.record import Act, Record
from ...math3d.arrays import Floats, Ints, smoothstep
from ...math3d.rotations import about_z, rotate
from ...math3d.vectors import norms
from ...motion.key_reduction import needed_keys
from .binary import Y_UP
from .clips import BakedClip
from .states import new_states

_RATE = 10.0
"""The samples a second among which an agent's states are chosen."""
_TOLERANCE = 0.02
"""The metres by which a straight line between two states may miss the track."""
_TURN_RADIUS = 0.3
"""A miss in heading counts as one of a point that is this many metres from the agent's middle."""
_STANDING = 0.15
"""Below this share of its own walking speed, an agent stands."""
_SHORTEST = 3
"""A gait that would last for fewer samples is not begun."""
_THIGH = 0.11
"""The distance from the hip joint down to the seat, in leg lengths."""


@dataclass(frozen=True, eq=False)
class Playback:
    """What a simulation's crowd does. Its characters are the record's agents, in their order."""

    record: Record
    rules: Rules
    clips: Sequence[str]
    """The names by which the rules know the crowd's clips."""
    props: Sequence[str]
    seats: Mapping[str, tuple[Floats, float]]
    """For each seated clip: where the template's hips are in it, and its leg's length, in metres."""
    own_rules: Sequence[Rules] = ()
    """The rules of each agent, which may have another idle and walk."""

    @property
    def seconds(self) -> float:
        return float(np.ptp(frame_times(self.record, _RATE)))


def agent_states(
    playback: Playback, agent: int, clips: Sequence[BakedClip], strides: Floats, leg: float
) -> np.ndarray:
    """Return one agent's states. `strides` (clips,) are the metres that a lap of each takes it."""
    record = playback.record
    playback = replace(playback, rules=playback.own_rules[agent]) if playback.own_rules else playback
    times = frame_times(record, _RATE)
    route = route_of(record, agent, frame_times(record, _RATE, round(_RATE)), _RATE, 1.0)
    places, headings = (
        values[round(_RATE) : -round(_RATE)].copy() for values in (route.places, route.headings)
    )
    steps = norms(np.diff(places[:, :2], axis=0, append=2 * places[-1:, :2] - places[-2:-1, :2]))
    played, props = _gaits(playback, steps * _RATE / record.agents[agent].speed), np.full(len(times), -1)
    for act in joined([act for act in acts_of(record, agent) if not act.upper]):
        during, name = (act.start <= times) & (times < act.end), playback.rules.acts.get(act.clip, act.clip)
        if act.prop in playback.props:
            props[during] = playback.props.index(act.prop)
        if name in playback.clips:
            played[during] = playback.clips.index(name)
        if act.seat and name in playback.seats:
            hips, usual = playback.seats[name]
            under = (hips - (0, 0, _THIGH * usual)) * leg / usual - perch(leg)
            there = np.array(act.seat) - rotate(about_z(headings), under)
            share = smoothstep(presence(_whole_sitting(record, agent, act), times, 2 * playback.rules.blend))
            places += (share * during)[:, None] * (there - places)
        elif act.clip in playback.rules.seated and name in playback.seats:
            hips, usual = playback.seats[name]
            way = hips * (1 - leg / usual) - (0, 0, _THIGH * (usual - leg))
            share = smoothstep(presence(act, times, 2 * playback.rules.blend))
            places += share[:, None] * rotate(about_z(headings), way)

    # A gait advances by distance, so that feet stay planted at any speed. Other clips advance by time.
    who = keyed_random.label(record.agents[agent].id)
    start, tempo = keyed_random.uniform(keyed_random.labels("phase", ("step", "tempo")), who)
    seconds, is_gait = np.array([[clip.seconds for clip in clips], [clip.is_gait for clip in clips]])
    by_distance = is_gait[played].astype(bool) & np.isin(played, _gait_clips(playback))
    laps = np.where(
        by_distance,
        steps / np.maximum(strides[played], 1e-9),
        (0.92 + 0.16 * tempo) / seconds[played] / _RATE,
    )
    phases = start + np.cumsum(laps) - laps

    keys = needed_keys(np.vstack([places.T, headings * _TURN_RADIUS]), _TOLERANCE).max(axis=0)
    keys[1:] |= (np.diff(played) != 0) | (np.diff(props) != 0)
    keys[-1] = True
    at, following = np.flatnonzero(keys)[:-1], np.flatnonzero(keys)[1:]
    spans = (following - at) / _RATE
    states = new_states(np.full(len(at), agent), places[at], headings[at])
    states["velocity"] = (places[following] - places[at]) @ Y_UP.T / spans[:, None]
    states["turning"], states["since"] = (headings[following] - headings[at]) / spans, at / _RATE
    states["clip"], states["prop"] = played[at], props[at]
    states["phase"], states["rate"] = phases[at] % 1, (phases[following] - phases[at]) / spans
    _fade(states, playback.rules.blend, np.isin(played[at], [_idle(playback), *_gait_clips(playback)]))
    return states


def _whole_sitting(record: Record, agent: int, act: Act) -> Act:
    """Return the act, lengthened by all that are played on its seat before and after without a break."""
    sittings = joined([replace(one, clip="") for one in acts_of(record, agent) if one.seat == act.seat])
    return next(one for one in sittings if one.start <= act.start and act.end <= one.end)


def _idle(playback: Playback) -> int:
    return playback.clips.index(playback.rules.idle) if playback.rules.idle in playback.clips else 0


def _gait_clips(playback: Playback) -> list[int]:
    return [playback.clips.index(gait.clip) for gait in playback.rules.gaits if gait.clip in playback.clips]


def _gaits(playback: Playback, speeds: Floats) -> Ints:
    """Return the clip for each of the (samples,) speeds, which are shares of the agent's own."""
    played = np.full(len(speeds), _idle(playback))
    for gait in playback.rules.gaits:
        if gait.clip in playback.clips:
            played[speeds > max(gait.above, _STANDING)] = playback.clips.index(gait.clip)
    changes = np.flatnonzero(np.diff(played)) + 1
    for start, stop in pairwise(changes):
        if stop - start < _SHORTEST:
            played[start:stop] = played[start - 1]
    return played


def _fade(states: np.ndarray, blend: float, afoot: np.ndarray) -> None:
    """Let each clip fade out over the states that follow it. An act takes twice as long as a gait."""
    for change in (np.flatnonzero(np.diff(states["clip"])) + 1).tolist():
        before, seconds = (
            states[change - 1],
            max(blend, 1 / _RATE) * (1 if afoot[change - 1 : change + 1].all() else 2),
        )
        stop = np.searchsorted(states["since"], states["since"][change] + seconds)
        fading = states[change:stop]
        fading["old_clip"], fading["old_rate"], fading["fading"] = before["clip"], before["rate"], 1 / seconds
        fading["old_phase"] = before["phase"] + before["rate"] * (fading["since"] - before["since"])
        fading["old_share"] = 1 - (fading["since"] - fading["since"][0]) / seconds
