"""A clip's constraints: planted feet, the ground, joint limits, its loop, and the artist's pins."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.rotations import inverse, rotate
from ...math3d.vectors import norms, unit
from ...wording import suggestion
from ..clip import Clip, travelling
from ..contacts import NEAR_GROUND, check_frames, planted_frames, runs
from ..feet import Foot, Point, find_feet, ground_level, guessed_soles, leg_length
from .dofs import find_dofs
from .floor import SkinFloor, is_grounded
from .hull import Hull
from .kinematic_chain import KinematicChain
from .rolling import footprint, is_footless, sole_corners
from .spacetime import FIRM, Goals, SpacetimeProblem
from .spline import make_spline

TOLERANCE = 0.005
"""The share of a leg's length by which a constraint may be missed. A foot can then drift twice that."""
_PIN_PATIENCE = 0.001
_HOPELESS = 10 * TOLERANCE
_ROUNDS = 4
"""Raising some skin can lower other skin, which is then held in another round."""


@dataclass(frozen=True, eq=False)
class Pin:
    """Holds a bone's head at a place from one frame to another, counted from 0."""

    bone: str
    first: int
    last: int
    target: Floats
    """(3,), or (last - first + 1, 3) for a place that moves; in the space in which the clip plays."""


@dataclass(frozen=True)
class Unmet:
    """A constraint that the solver could not meet, with the frames in which it is missed."""

    kind: Literal["contact", "ground", "pin", "limit", "still", "hover", "clearance"]
    bone: str
    first: int
    last: int
    miss: float
    """The worst miss, as a share of a leg's length; for a limit, in radians."""

    def __str__(self) -> str:
        frames, share = f"in frames {self.first} to {self.last}", f"{self.miss:.1%} of a leg's length"
        return {
            "contact": f"'{self.bone}' slips by {share} {frames}. Shorten that contact.",
            "ground": f"'{self.bone}' is under the ground by {share} {frames}. Raise it in the clip.",
            "pin": f"'{self.bone}' misses its pin by {share} {frames}. Move the pin within reach.",
            "limit": f"'{self.bone}' is {np.degrees(self.miss):.0f}° past its limit {frames}. Ease its pins.",
            "clearance": f"'{self.bone}' may be in the body by {self.miss:.1%} of its length {frames}. "
            "Choose another action for it.",
            "still": "the legs stay still, although the clip's legs move. Check with `genetic inspect` that "
            "both are found and have weights, and name them under [anatomy] or in the take's map if not.",
            "hover": f"the body stays {share} above the ground, although the clip stands on it. Check with "
            "`genetic inspect` that each leg is found down to its foot, and correct [anatomy] if not.",
        }[self.kind]


@dataclass(frozen=True, eq=False)
class Solution:
    clip: Clip
    unmet: tuple[Unmet, ...] = ()


def solve(
    clip: Clip,
    pins: Sequence[Pin] = (),
    soles: Sequence[Point] | None = None,
    quick: bool = False,
    hull: Hull | None = None,
) -> Solution:
    """The nearest smooth motion that keeps the clip's contacts and these pins, with the ground at height 0.

    `soles` are points of the feet that must stay above the ground; by default they are guessed from the rig.
    `quick` takes the first answer that is good enough, which suits a clip that is nearly right already.
    `hull` is a person's skin, to be kept above the ground; without it the flesh is guessed from the rig.
    """
    for pin in pins:
        check_pin(clip, pin)
    soles = guessed_soles(clip.skeleton, clip.anatomy) if soles is None else soles
    if not is_grounded(clip):
        return _solved(clip, pins, (), (), {}, quick)
    feet = find_feet(clip.skeleton, clip.anatomy)
    if hull is None or not clip.anatomy.upright:
        return _solved(clip, pins, feet, soles, dict(_near_the_ground(clip)), quick)
    floor, solution = SkinFloor(clip, hull), Solution(clip)
    floor.watch(clip)
    for _ in range(_ROUNDS):
        low = floor.points(solution.clip)
        solution = _solved(solution.clip, pins, feet, soles, low, quick or bool(low))
        if not floor.watch(solution.clip):
            break
    return solution


def _solved(
    clip: Clip,
    pins: Sequence[Pin],
    feet: Sequence[Foot],
    soles: Sequence[Point],
    low: Mapping[Point, Floats | float],
    quick: bool,
) -> Solution:
    """`low` gives the points other than feet that have a floor, with its height or its (frames,) heights."""
    moving, size = travelling(clip), leg_length(clip.skeleton, clip.anatomy)
    footless = [foot for foot in feet if is_footless(foot.leg, clip.anatomy)]
    held = [
        sole_corners(clip, foot, soles) if foot in footless else list(foot.parts.values()) for foot in feet
    ]
    marks = [point for own in held for point in own]
    underfoot = [*marks, *soles]
    pinned = [Point(clip.skeleton.index[pin.bone], np.zeros(3)) for pin in pins]
    points = [*underfoot, *low, *pinned]
    if not points:
        return Solution(clip)

    frames = len(clip) - clip.loops
    shape = (frames, len(points), 3)
    goals = Goals(np.zeros(shape), np.zeros(shape), np.full(shape[:2], -np.inf), np.full(len(points), 1e9))
    for place, floor in enumerate([*_floors(clip, marks, underfoot), *low.values()]):
        goals.floors[:, place] = np.broadcast_to(floor, len(clip))[:frames] / size
    for foot, own in zip(feet, held, strict=True):
        places = [marks.index(point) for point in own]
        if foot in footless:
            _plant_footless(moving, own, planted_frames(clip)[foot.name, "heel"], places, goals)
        else:
            _plant(moving, foot, places, goals, [*soles, *low])
    for place, pin in enumerate(pins, len(points) - len(pins)):
        span = np.arange(pin.first, pin.last + 1)
        target = pin.target + (span / clip.rate)[:, None] * clip.treadmill
        goals.targets[span % frames, place] = (target - (span // frames)[:, None] * _lap(moving)) / size
        goals.weights[span % frames, place], goals.patience[place] = FIRM, _PIN_PATIENCE

    # A body with no ankles lifts a foot by leaning, and one with a large head lies down at a slant.
    tilts = [clip.anatomy.forward, clip.anatomy.up] if footless else []
    if clip.anatomy.upright and any(point.joint == clip.anatomy.head for point in low):
        tilts = list(np.eye(3))
    dofs = find_dofs(moving, (p.joint for p in underfoot), (p.joint for p in (*low, *pinned)), tilts)
    chain = KinematicChain(moving, dofs, points, size)
    displacement, unmet = _best_displacement(chain, goals, quick)
    result = chain.displaced(displacement[np.arange(len(clip)) % frames])
    translations = result.translations + (clip.translations - moving.translations)
    return Solution(replace(result, translations=translations, treadmill=clip.treadmill), unmet)


def _best_displacement(chain: KinematicChain, goals: Goals, quick: bool) -> tuple[Floats, tuple[Unmet, ...]]:
    clip, aims = chain.clip, goals
    usual = max(clip.rate / (10 if quick else 15), 1)
    # Close knots and a firmer grip can follow a sharp landing, but are less smooth, so they come second.
    for spacing in (usual, 1.0):
        spline = make_spline(len(goals.targets), spacing, clip.loops)
        displacement = SpacetimeProblem(chain, aims, spline).solve(quick)
        reached = chain.pose(displacement).points
        hopeless = (norms(reached - aims.targets) > _HOPELESS) & (aims.patience == _PIN_PATIENCE)
        if aims is goals and (hopeless & aims.weights.any(axis=2)).any():
            # Straining for ever would wrench every joint, so reach most of the way that the body can.
            start = chain.pose(0 * displacement).points
            nearer = start + 0.85 * (reached - start)
            aims = replace(goals, targets=np.where(hopeless[..., None], nearer, goals.targets))
            displacement = SpacetimeProblem(chain, aims, spline).solve(quick)
        unmet = tuple(_unmet(chain, goals, displacement))
        if all(miss.kind == "pin" and miss.miss > _HOPELESS for miss in unmet):
            break
        aims = replace(aims, weights=np.where(aims.patience[:, None] == _PIN_PATIENCE, 1, 5) * aims.weights)
    return displacement, unmet


def check_pin(clip: Clip, pin: Pin) -> None:
    if pin.bone not in clip.skeleton.index:
        advice = suggestion(pin.bone, clip.skeleton.names)
        raise GeneticError(f"A pin holds '{pin.bone}', which is no bone. {advice}")
    check_frames(clip, pin.first, pin.last, f"The pin of '{pin.bone}'")
    if np.shape(pin.target) not in ((3,), (pin.last - pin.first + 1, 3)) or not np.isfinite(pin.target).all():
        raise GeneticError(
            f"The pin of '{pin.bone}' needs one place as x, y, z, or one for each of its frames."
        )


def _lap(clip: Clip) -> Floats:
    """How far a travelling loop goes each time round."""
    return clip.positions[-1, clip.base] - clip.positions[0, clip.base]


def _floors(clip: Clip, marks: list[Point], underfoot: list[Point]) -> Iterator[float]:
    """The lowest height of each point: the ground for a sole, and its standing height for a foot's joint."""
    ground = ground_level(clip.skeleton, clip.anatomy)
    upright = clip.world_rotations[:, clip.base, 2, 2].min() > 0.3
    slack = 0.2 * TOLERANCE * leg_length(clip.skeleton, clip.anatomy)
    for point in underfoot:
        height = float(point.rest(clip.skeleton)[2]) - ground
        # Joints may come lower when the body lies down.
        # The slack keeps the corners of a flat sole from contending with the joints that plant it.
        yield (height if upright else height / 2) if point in marks else min(height, 0.0) - slack


def _near_the_ground(clip: Clip) -> Iterator[tuple[Point, float]]:
    """The joints, other than feet, that come near the ground, each with about the thickness of its flesh."""
    anatomy, ground = clip.anatomy, ground_level(clip.skeleton, clip.anatomy)
    size = leg_length(clip.skeleton, anatomy)
    flesh = dict.fromkeys((*anatomy.spine, *([] if anatomy.head is None else [anatomy.head])), 0.1)
    for limb in anatomy.limbs:
        flesh |= {} if limb.bend is None else {limb.bend: 0.05}
        flesh |= {} if limb.end is None or limb.kind == "leg" else {limb.end: 0.03}
    for joint, share in flesh.items():
        floor = min(share * size, 0.8 * (clip.skeleton.heads[joint, 2] - ground))
        if clip.positions[:, joint, 2].min() < floor + 0.05 * size:
            yield Point(joint, np.zeros(3)), floor
    for arm in anatomy.limbs_of("arm"):
        for tip in (joint for joint in arm.digits if not clip.skeleton.children[joint]):
            if arm.end is not None and clip.positions[:, tip, 2].min() < 0.06 * size:
                # The hand is moved as a whole, with the finger where it mostly is.
                into_hand = inverse(clip.world_rotations[:, arm.end])
                reach = rotate(into_hand, clip.positions[:, tip] - clip.positions[:, arm.end])
                yield Point(arm.end, 1.15 * np.median(reach, axis=0)), 0.01 * size


def _plant(clip: Clip, foot: Foot, places: list[int], goals: Goals, soles: Sequence[Point]) -> None:
    """Sets the goals that hold a foot, for each contact, at the mean of where the clip has it then."""
    count, lap, size = len(goals.targets), _lap(clip), leg_length(clip.skeleton, clip.anatomy)
    ground = ground_level(clip.skeleton, clip.anatomy)
    points = list(foot.parts.values())
    tracks = [point.track(clip) for point in points]
    span, own = foot.span(clip.skeleton), [s for s in soles if s.joint in (points[0].joint, *foot.leg.digits)]
    downs = [planted_frames(clip)[foot.name, name] for name in foot.parts]
    stays = [(part, frames) for part, down in enumerate(downs) for frames in _stays(clip, down)]
    for part, frames in sorted(stays, key=lambda stay: -len(stay[1])):
        at, carried = frames % count, (frames // count)[:, None] * lap
        anchor = (tracks[part][at] + carried).mean(axis=0)
        standing = points[part].rest(clip.skeleton)[2] - ground
        level = clip.world_rotations[at, points[part].joint, 2, 2].max()
        if (
            level > (0.6 if part == len(points) - 1 else 0.9)
            and abs(anchor[2] - standing) < NEAR_GROUND * size
        ):
            anchor[2] = standing
        else:  # On a step, or lying on its heel or side.
            depths = [(tracks[part][at, 2] - sole.track(clip)[at, 2]).max() for sole in own]
            anchor[2] = max(anchor[2], goals.floors[0, places[part]] * size, *depths)
        shared = np.flatnonzero(goals.weights[at, places[-1 - part], 0])
        if len(points) == 2 and len(shared):
            # Heel and toe are both down, so the one that comes second must be a foot's length from the other.
            other = goals.targets[at[shared[0]], places[-1 - part]] * size + carried[shared[0]]
            way = unit((tracks[part] - tracks[-1 - part])[at[shared]].mean(axis=0) * (1, 1, 0))
            anchor[:2] = (other + way * np.sqrt(max(span**2 - (anchor[2] - other[2]) ** 2, 0)))[:2]
        goals.targets[at, places[part]] = (anchor - carried) / size
        goals.weights[at, places[part]] = FIRM


def _plant_footless(
    clip: Clip, corners: Sequence[Point], down: Bools, places: list[int], goals: Goals
) -> None:
    """Sets the goals that hold, in each frame of a contact, the edge of the sole that bears the weight."""
    count, size = len(goals.targets), leg_length(clip.skeleton, clip.anatomy)
    for frames in _stays(clip, down):
        at, carried = frames % count, (frames // count)[:, None] * _lap(clip)
        bearing, anchors = footprint(clip, corners, at, carried)
        goals.targets[at[:, None], np.take(places, bearing)] = (anchors[bearing] - carried[:, None]) / size
        goals.weights[at[:, None], np.take(places, bearing)] = FIRM


def _stays(clip: Clip, down: Bools) -> list[Ints]:
    """The frames of each contact. One that crosses a loop's seam counts on into the next lap."""
    found = runs(down[:-1] if clip.loops else down)
    count = len(clip) - 1
    if clip.loops and len(found) > 1 and found[0][0] == 0 and found[-1][1] == count - 1:
        found = [*found[1:-1], (found[-1][0], found[0][1] + count)]
    return [np.arange(first, last + 1) for first, last in found]


def _unmet(chain: KinematicChain, goals: Goals, displacement: Floats) -> Iterator[Unmet]:
    names, frames = chain.clip.skeleton.names, len(displacement)
    reached = chain.pose(displacement).points
    misses = norms((reached - goals.targets) * (goals.weights > 0))
    depths = goals.floors - reached[..., 2]
    worst: dict[tuple, Floats] = {}
    for place, point in enumerate(chain.points):
        held = "pin" if goals.patience[place] == _PIN_PATIENCE else "contact"
        for kind, values in ((held, misses[:, place]), ("ground", depths[:, place])):
            worst[kind, point.joint] = np.maximum(worst.get((kind, point.joint), 0), values)
    for dof, values in zip(chain.dofs, displacement.T[3:], strict=True):
        beyond = np.maximum(dof.lowest[:frames] - values, values - dof.highest[:frames])
        worst["limit", dof.joint] = np.maximum(worst.get(("limit", dof.joint), 0), beyond)
    for (kind, joint), values in worst.items():
        failing = np.flatnonzero(values > (np.radians(3) if kind == "limit" else TOLERANCE))
        if len(failing):
            yield Unmet(kind, names[joint], int(failing[0]), int(failing[-1]), float(values.max()))
