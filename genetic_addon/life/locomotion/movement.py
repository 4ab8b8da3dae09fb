"""Computing an agent's pose in every frame, from where it goes and what it does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...body.anatomy.model import Anatomy
from ...body.rig.skeleton import Skeleton
from ...genetics import keyed_random
from ...math3d.arrays import Bools, Floats, smoothstep
from ...math3d.rotations import about_z, between, from_vectors, rotate
from ...math3d.vectors import UP, norms
from ...motion.clip import Clip
from ...motion.feet import find_feet, leg_length
from ..record import Act, Glance, Record
from .easing import smoothed
from .footsteps import Trajectory, footwork, pace_of
from .legs import FootTarget, planted
from .loops import LEVEL, Loop, at_phase, mixed, on_seat, perch, rotations_of
from .rules import Rules

_MARGIN = 2.0
"""The seconds that are computed beyond each end, for the steps that cross it."""
_PROMPT = 0.25
"""The seconds within which an act counts as reaching the start or the end of the run."""
_FEET_APART = 0.14
"""The least distance between passing feet, in leg lengths."""
_BOW = 1.0
"""The radians by which the spine bends, halfway down to the ground."""
_UPRIGHT = 0.15
"""An act that moves the hips by fewer leg lengths is done on foot."""
_GLANCE = 0.35
"""The seconds by which the head turns before the body."""


@dataclass(frozen=True, eq=False)
class Repertoire:
    """One character's clips, adapted to its body."""

    skeleton: Skeleton
    anatomy: Anatomy
    idle: Loop
    gaits: Sequence[tuple[float, Loop]]
    """Each loop comes after the `above` of its rule. With none, the character glides."""
    acts: Mapping[str, Loop]


@dataclass(frozen=True, eq=False)
class Movement:
    clip: Clip
    """The poses are on the spot, facing -Y."""
    places: Floats
    """(frames, 3): where that spot is, in the character's units."""
    headings: Floats
    """(frames,)"""

    def travelling(self) -> Clip:
        """Return the clip with the travel on its root bone."""
        facing = about_z(self.headings)
        rotations, translations = self.clip.rotations.copy(), self.clip.translations.copy()
        rotations[:, 0] = facing @ rotations[:, 0]
        translations[:, 0] = self.places + rotate(facing, translations[:, 0])
        return replace(self.clip, rotations=rotations, translations=translations)


def frame_times(record: Record, rate: float, margin: int = 0) -> Floats:
    """Return the seconds of the simulation at which the window's frames fall."""
    first, last = (record.window or record.tracks).times[[0, -1]]
    return first + np.arange(-margin, max(int((last - first) * rate + 1e-6), 1) + 1 + margin) / rate


def move(record: Record, agent: int, own: Repertoire, rules: Rules, rate: float, metres: float) -> Movement:
    """Animate one agent through the window. `metres` is the length of one of the character's units."""
    margin, who = round(_MARGIN * rate), record.agents[agent]
    route = route_of(record, agent, frame_times(record, rate, margin), rate, metres)
    keys = keyed_random.labels("phase", ("step", "breath", "tempo"))
    step, breath, tempo = keyed_random.uniform(keys, keyed_random.label(who.id))
    clock = (route.times + 60 * breath) * (0.92 + 0.16 * tempo)
    leg, feet = leg_length(own.skeleton, own.anatomy), find_feet(own.skeleton, own.anatomy)

    poses = at_phase(own.idle.poses, clock / own.idle.seconds)
    if own.gaits:
        poses, holds, climb = _walking(route, own, rules, poses, who.speed / metres, step)
    else:
        standing, climb = at_phase(own.idle.feet, clock / own.idle.seconds).swapaxes(0, 1), 0 * clock
        holds = [FootTarget(foot[:, :3].copy(), rotations_of(foot), 0 * clock) for foot in standing]
    bow = np.maximum(0.6 * climb, 0.15 * climb)
    acts = acts_of(record, agent)
    for loop, frames, share, follows in _acting(route, own, acts, rules, metres):
        phases = clock[frames] / loop.seconds
        poses[frames], sunk = _settling(own, poses[frames], at_phase(loop.poses, phases), share)
        bow[frames] += _BOW * _depth(own, loop) * np.sin(np.pi * share) ** 2 * ~follows
        for number, foot in enumerate(at_phase(loop.feet, phases).swapaxes(0, 1)):
            _step_into(route, holds[number], frames, foot, sunk, number % 2, leg)
    _gesture(poses, own, [act for act in acts if act.upper], route.times, clock, rules)

    rotations = rotations_of(poses)
    for joint in own.anatomy.spine[1:3] if own.anatomy.upright else ():
        rotations[:, joint] = from_vectors(bow[:, None] / 2 * own.anatomy.left) @ rotations[:, joint]
    if own.anatomy.head is not None:
        ahead = np.interp(route.times + _GLANCE, route.times, route.headings) - route.headings
        aside = smoothed(_looking(route, record.glances.get(agent, ()), metres), 0.7 * rate)
        for joint in own.anatomy.spine[1:3] if own.anatomy.upright else ():
            rotations[:, joint] = about_z(0.1 * aside) @ rotations[:, joint]
        glance = about_z(0.6 * np.tanh(smoothed(ahead, 0.5 * rate) + 1.2 * aside))
        rotations[:, own.anatomy.head] = glance @ rotations[:, own.anatomy.head]
    clip = Clip(who.name, own.skeleton, own.anatomy, rate, rotations, poses[..., :3])
    clip, shown = planted(clip, holds) if feet else clip, slice(margin, -margin)
    clip = replace(clip, rotations=clip.rotations[shown], translations=clip.translations[shown])
    return Movement(clip, route.places[shown], route.headings[shown])


def _gesture(
    poses: Floats, own: Repertoire, acts: Sequence[Act], times: Floats, clock: Floats, rules: Rules
) -> None:
    """Lay the acts over the arms and the head of the poses."""
    joints = [joint for arm in own.anatomy.limbs_of("arm") for joint in (*arm.girdle, *arm.members)]
    joints = sorted({*joints, *([] if own.anatomy.head is None else [own.anatomy.head])})
    for act in joined(acts):
        frames = slice(*np.searchsorted(times, (act.start, act.end)))
        if (loop := own.acts.get(act.clip)) and frames.stop > frames.start:
            share = smoothstep(presence(act, times[frames], 1.5 * rules.blend))[:, None]
            played = at_phase(loop.poses[:, joints], clock[frames] / loop.seconds)
            poses[frames, joints] = mixed(poses[frames, joints], played, share)


def _looking(route: Trajectory, glances: Sequence[Glance], metres: float) -> Floats:
    """Return the (frames,) radians from straight ahead to what is looked at. Nobody looks behind."""
    points = np.array([(np.nan, np.nan), *(one.point or (np.nan, np.nan) for one in glances)]) / metres
    shown = np.searchsorted([one.time for one in glances], np.maximum(route.times, 0), side="right")
    x, y = (points[shown] - route.places[:, :2]).T
    angles = np.nan_to_num((np.arctan2(x, -y) - route.headings + np.pi) % (2 * np.pi) - np.pi)
    return np.asarray(np.clip(angles, -1.2, 1.2) * (np.abs(angles) < 2))


def route_of(record: Record, agent: int, times: Floats, rate: float, metres: float) -> Trajectory:
    """Smooth the corners and the jitter out of the track. Beyond its ends, the agent goes straight on."""
    tracks = record.window or record.tracks
    known = np.column_stack([tracks.positions[:, agent] / metres, tracks.headings[:, agent]])
    values = np.column_stack([np.interp(times, tracks.times, column) for column in known.T])
    gap = float(np.ptp(tracks.times)) / max(len(known) - 1, 1)
    if gap:
        beyond = (times - np.clip(times, *tracks.times[[0, -1]]))[:, None] / gap
        values[:, :3] += beyond * np.where(beyond < 0, known[1] - known[0], known[-1] - known[-2])[:, :3]
    values = smoothed(values, max(0.4, 2 * gap) * rate)
    values[:, 2:] = smoothed(values[:, 2:], 0.4 * rate)
    places, headings = values[:, :3], values[:, 3]
    return Trajectory(rate, times, places, headings, lambda at: record.height(at * metres) / metres)


def _walking(
    route: Trajectory, own: Repertoire, rules: Rules, idle: Floats, speed: float, start: float
) -> tuple[Floats, list[FootTarget], Floats]:
    """Return the poses, the feet's targets, and how steeply the way climbs."""
    gaits, leg = [loop for _, loop in own.gaits], leg_length(own.skeleton, own.anatomy)
    pace = pace_of(route, gaits, speed * np.array([above for above, _ in own.gaits]), rules, leg, start)
    poses = at_phase(gaits[0].poses, pace.phases)
    for number, gait in enumerate(gaits[1:], 1):
        used = pace.shares[:, number] > 0
        share = pace.shares[used, number] / pace.shares[used, : number + 1].sum(axis=1)
        poses[used] = mixed(poses[used], at_phase(gait.poses, pace.phases[used]), share[:, None])
    shares, back, holds = np.tile(pace.vigour[:, None], len(own.skeleton)), about_z(-route.headings), []
    for number, foot in enumerate(find_feet(own.skeleton, own.anatomy)):
        work = footwork(route, pace, own.idle, gaits, number, leg)
        shares[:, list(foot.leg.digits)] = work.roll[:, None]
        balls = rotate(back, work.balls - route.places)
        holds.append(FootTarget(balls, back @ work.world_rotations, smoothstep(1 - 2 * work.aloft)))
    if len(holds) == 2:
        _pass_clear(holds, np.sign(own.idle.treads[0].home[0] - own.idle.treads[1].home[0]), leg)
    return mixed(idle, poses, shares), holds, pace.climb


def _pass_clear(pair: Sequence[FootTarget], side: float, leg: float) -> None:
    """In a tight turn, swing a foot round the other and not through it. `side` is that of the first."""
    apart = (pair[0].balls - pair[1].balls) / leg
    push = np.clip(_FEET_APART - side * apart[:, 0], 0, 0.25) * smoothstep(1 - np.abs(apart[:, 1]) / 0.7)
    for hold, way in zip(pair, (side, -side), strict=True):
        hold.balls[:, 0] += way * leg * push * (1 - hold.bears) ** 4


def acts_of(record: Record, agent: int) -> list[Act]:
    """Return the acts that show in the window. The run's ends cut none short, or all would rise at once."""
    first, last = (record.window or record.tracks).times[[0, -1]]
    opens, closes = record.tracks.times[0] + _PROMPT, max(record.tracks.times[-1], last) - _PROMPT
    acts = (act for act in record.acts[agent] if act.start < last and act.end > first)
    acts = (act if act.start > opens else replace(act, start=-np.inf) for act in acts)
    return [act if act.end < closes else replace(act, end=np.inf) for act in acts]


def joined(acts: Sequence[Act]) -> list[Act]:
    """Merge each act with the next, if that is the same act and follows at once."""
    result: list[Act] = []
    for act in sorted(acts, key=lambda act: act.upper):
        last = result[-1] if result else None
        if last and replace(last, start=act.start, end=act.end) == act and act.start - last.end < 0.5:
            result[-1] = replace(last, end=act.end)
        else:
            result.append(act)
    return result


def presence(act: Act, times: Floats, seconds: float) -> Floats:
    """Return the act's weight, which rises and falls within its own time: at its end the agent walks off."""
    return np.clip(np.minimum(times - act.start, act.end - times) / seconds, 0, 1)


def _acting(
    route: Trajectory, own: Repertoire, acts: Sequence[Act], rules: Rules, metres: float
) -> Iterator[tuple[Loop, slice, Floats, Bools]]:
    """Yield each act's loop, frames and weights, and in which frames it takes over from the act before.

    The further the hips go, the longer the blend takes. Between two acts on one seat, or two on foot,
    the body passes straight from one to the other.
    """
    acts = joined([replace(act, prop="") for act in acts if not act.upper and act.clip in own.acts])
    loops = [_placed(route, own, act, metres) for act in acts]
    overlaps = np.zeros(len(acts) + 1)
    for number, (before, act) in enumerate(pairwise(acts), 1):
        upright = max(_depth(own, loop) for loop in loops[number - 1 : number + 1]) < _UPRIGHT
        if act.start - before.end < _PROMPT and act.seat == before.seat and (act.seat or upright):
            overlaps[number] = min(1.5 * rules.blend, (act.end - act.start) / 2)
    for number, (act, loop) in enumerate(zip(acts, loops, strict=True)):
        fade_in, fade_out = overlaps[number : number + 2]
        end = acts[number + 1].start + fade_out if fade_out else act.end
        frames = slice(*np.searchsorted(route.times, (act.start, end)))
        if frames.stop > frames.start:
            times, seconds = route.times[frames], rules.blend * (1.5 + 3.5 * _depth(own, loop))
            rising = (times - act.start) / (fade_in or seconds)
            falling = (
                1
                if fade_out
                else (end - times) / min(seconds, end - act.start - fade_in if fade_in else np.inf)
            )
            yield loop, frames, np.clip(np.minimum(rising, falling), 0, 1), times - act.start < fade_in


def _placed(route: Trajectory, own: Repertoire, act: Act, metres: float) -> Loop:
    """Return an act's loop, moved onto its seat if it has one."""
    if act.seat is None:
        return own.acts[act.clip]
    frame = np.abs(route.times - np.clip([act.start, act.end], *route.times[[0, -1]]).mean()).argmin()
    seat = about_z(-route.headings[frame]) @ (np.array(act.seat) / metres - route.places[frame])
    leg = leg_length(own.skeleton, own.anatomy)
    return on_seat(own.acts[act.clip], seat + perch(leg * metres) / metres, own.skeleton.parents < 0, leg)


def _settling(own: Repertoire, poses: Floats, acted: Floats, share: Floats) -> tuple[Floats, Floats]:
    """Return the poses on the way into an act, and how far the hips have come. One sits, then lies back."""
    late = 0.45 * np.clip(1 - rotations_of(acted[:, own.anatomy.base or 0])[:, 2, 2].mean(), 0, 1)
    sunk = np.minimum(share / (1 - late), 1)
    shares = np.tile(smoothstep((share - late) / (1 - late))[:, None], len(own.skeleton))
    arms = [joint for arm in own.anatomy.limbs_of("arm") for joint in arm.members]
    shares[:, arms] = smoothstep(sunk)[:, None]
    result = mixed(poses, acted, shares)
    result[..., :3] = poses[..., :3] + smoothstep(sunk)[:, None, None] * (acted - poses)[..., :3]
    return result, sunk


def _depth(own: Repertoire, act: Loop) -> float:
    """Return how far an act takes the hips, in leg lengths and at most 1."""
    way = norms(act.poses[0, :, :3] - own.idle.poses[0, :, :3]).max()
    return min(float(way) / leg_length(own.skeleton, own.anatomy), 1.0)


def _step_into(
    route: Trajectory, hold: FootTarget, frames: slice, foot: Floats, share: Floats, turn: int, leg: float
) -> None:
    """Move a foot through the air to where an act has it, one foot a little after the other."""
    places, balls = route.places[frames], foot[:, :3].copy()
    under = places + rotate(about_z(route.headings[frames]), balls)
    balls[:, 2] += smoothed(route.ground(under, places[:, 2], 0.2 * leg) - places[:, 2], 0.3 * route.rate)
    way = balls - hold.balls[frames]
    far = norms(way * LEVEL)
    lag = 0.45 * np.clip(1.3 - far / leg, 0.2, 1)
    share = smoothstep((share - lag * turn) / (1 - lag))
    lift = 4 * share * (1 - share) * np.minimum(0.3 * far, 0.05 * leg)
    hold.balls[frames] += share[:, None] * way + lift[:, None] * UP
    hold.world_rotations[frames] = between(hold.world_rotations[frames], rotations_of(foot), share)
    hold.bears[frames] += share * (1 - hold.bears[frames])
