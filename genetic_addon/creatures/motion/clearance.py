"""Keeps a hybrid's wings, fins and tail out of its body and legs, by one spacetime solve for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.template import Template
from ...math3d.arrays import Floats, Ints, smoothstep
from ...math3d.rotations import IDENTITY, inverse, rotate
from ...math3d.vectors import UP
from ...motion.clip import Clip, moved
from ...motion.contacts import planted_frames
from ...motion.feet import Point
from ...motion.solver.constraints import Unmet
from ...motion.solver.kinematic_chain import Dof, KinematicChain
from ...motion.solver.obstacles import Obstacles, hull_planes
from ...motion.solver.spacetime import Goals, SpacetimeProblem
from ...motion.solver.spline import make_spline
from ..skeleton.crossover import Cross, Segment
from ..skeleton.surface import SkinSurface, surface_of
from .timing import walks

APPENDAGES = ("tail", "wing", "fin")
_MARGIN = 0.012
"""The gap that is kept, in lengths of the appendage."""
_SLACK = 0.008
"""How much of that gap may be lost before a solve is spent on it."""
_ROOT = 0.04
"""Skin that is this near to a hull at rest may go into it."""
_ROUNDS, _NEW_POINTS = 4, 14
"""Each round holds the few points that went deepest, besides those of earlier rounds."""
_SAMPLES, _HULL_POINTS = 160, 160
_HOLD = 250.0
"""The weight that holds the skin where the action has it, so that a folded wing is not flung open."""
_SHIFT = 0.05
"""How far the root may slide, which lets a folded wing lie on a wider body."""
_JOINTS = 4
"""The most joints of one appendage that are turned."""
_REACHES = np.radians((100, 55))
"""How far its first joint and the others may be turned."""


@dataclass(frozen=True, eq=False)
class _Skin:
    """Some points of the skin, which can be posed."""

    rest: Floats
    """(points, 3)"""
    weights: Floats
    """(points, joints)"""

    def posed(self, clip: Clip) -> Floats:
        """(frames, points, 3)"""
        used = np.flatnonzero(self.weights.any(axis=0))
        turns = clip.world_rotations[:, used]
        shifts = clip.positions[:, used] - rotate(turns, clip.skeleton.heads[used])
        maps = np.concatenate([turns, shifts[..., None]], axis=3).swapaxes(2, 3).reshape(len(clip), -1, 3)
        places = np.column_stack([self.rest, np.ones(len(self.rest))])
        return (self.weights[:, used, None] * places[:, None]).reshape(len(places), -1) @ maps

    def some(self, chosen: Ints) -> _Skin:
        return _Skin(self.rest[chosen], self.weights[chosen])


class Clearance:
    """What of a skinned hybrid can collide. It serves all the hybrid's takes."""

    def __init__(self, cross: Cross, template: Template) -> None:
        surface, self._cross = surface_of(template), cross
        weights = np.zeros((len(surface.positions), len(cross.skeleton)))
        for joints, own in zip(surface.joints.T, surface.weights.T, strict=True):
            weights[np.arange(len(weights)), joints] += own
        skin = _Skin(surface.positions, weights)
        movers = [segment for segment in cross.segments if segment.kind in APPENDAGES]
        self._movers = [(one, points) for one in movers if len((points := _samples(surface, skin, one)).rest)]
        loose = surface.share([joint for segment in movers for joint in segment.joints]) > 0.5
        self._solids, kinds = [], []
        for kind, joints in _solid_groups(cross):
            own = np.isin(surface.joints[:, 0], joints) & ~loose
            # Each hull reaches to its neighbours' vertices, so that the faces between them are inside too.
            vertices = np.unique(surface.triangles[own[surface.triangles].any(axis=1)])
            if len(vertices := vertices[~loose[vertices]]) > 3:
                solid = skin.some(vertices[_spread_out(skin.rest[vertices], _HULL_POINTS)])
                self._solids.append((int(solid.weights.sum(axis=0).argmax()), solid))
                kinds.append(kind)

        self._kinds = np.array(kinds)

    def cleared(self, clip: Clip) -> tuple[Clip, tuple[Unmet, ...]]:
        """The nearest smooth motion in which no appendage is in the body, a leg or the ground."""
        if not self._solids:
            return clip, ()
        # A fall has no contacts once the body is down, but the ground is still there.
        falls = not clip.loops and walks(self._cross)
        clip = _above_the_ground(clip, self._solids[0][1]) if falls else clip
        moving = self._obstacles(
            [(s.rest, s.posed(clip), clip.world_rotations[:, j]) for j, s in self._solids]
        )
        at_rest = self._obstacles([(s.rest, s.rest[None], IDENTITY[None]) for _, s in self._solids])
        unmet: list[Unmet] = []
        for segment, skin in self._movers:
            hulls, resting = moving, at_rest
            if segment.side != "centre":  # A wing that has gone through a leg must come back the same way.
                inwards = clip.anatomy.left * (-1 if segment.side == "left" else 1)
                hulls = moving.open_towards(clip.world_rotations[:, clip.base] @ inwards)
                resting = at_rest.open_towards(inwards[None])
            if segment.kind == "wing":  # It beats above a spider's knees, and not between them.
                hulls = hulls.open_towards(clip.world_rotations[:, clip.base] @ -UP, self._kinds == "leg")
            clip, misses = self._solved(clip, segment, skin, hulls, resting)
            unmet += misses
        return clip, tuple(unmet)

    @staticmethod
    def _obstacles(solids: Sequence[tuple[Floats, Floats, Floats]]) -> Obstacles:
        normals, heights = zip(*(hull_planes(*solid) for solid in solids), strict=True)
        return Obstacles(np.stack(normals, axis=1), np.stack(heights, axis=1))

    def _solved(
        self, clip: Clip, segment: Segment, skin: _Skin, hulls: Obstacles, resting: Obstacles
    ) -> tuple[Clip, list[Unmet]]:
        item = self._cross.placed[segment.name]
        root = item.carried(item.piece.socket.centre)
        reaches = np.linalg.norm(skin.rest - root, axis=1)
        size, frames = float(reaches.max()), len(clip) - clip.loops
        # A root sinks into the body as it turns. Keeping it out too would stop the whole beat.
        apart = resting.distances(skin.rest[None])[0] / size
        margins = np.minimum(apart - _SLACK, _MARGIN) - 4 * np.maximum(_ROOT - apart, 0)
        margins[np.ix_(reaches > 0.3 * size, np.isin(self._kinds, ("leg", "arm")))] = _MARGIN
        margins[:, self._kinds == "trunk"] -= _MARGIN * (margins[:, self._kinds == "trunk"] > 0)
        hulls = Obstacles(hulls.normals, hulls.heights / size, margins)
        floors = (
            np.minimum(skin.rest[:, 2] / size, _MARGIN) if clip.contacts else np.full(len(reaches), -np.inf)
        )
        chain = [segment.joints[item.piece.members.index(joint)] for joint in item.piece.chain]
        dofs = list(_dofs(chain, skin, len(clip)))
        owners = np.array(segment.joints)[skin.weights[:, list(segment.joints)].argmax(axis=1)]
        spline = make_spline(frames, max(clip.rate / 15, 1), clip.loops)
        held, near = np.zeros(len(reaches), bool), np.zeros(len(self._solids), bool)
        held[_spread_out(skin.rest, 5)] = True
        wanted = posed = skin.posed(clip)
        for attempt in range(_ROUNDS + 1):
            gaps = hulls.distances(posed[:frames] / size) - margins
            depths = np.maximum(-gaps.min(axis=2), floors - posed[:frames, :, 2] / size)
            if depths.max() < _SLACK or attempt == _ROUNDS:
                break
            fresh = (depths.max(axis=0) > 0) & ~held
            worst = np.flatnonzero(fresh)[np.argsort(-depths.max(axis=0)[fresh])]
            held[worst[_spread_out(skin.rest[worst], _NEW_POINTS)]] = True
            near |= gaps.min(axis=(0, 1)) < max(0.05, gaps.min() + 1e-6)
            on = owners[held]
            offsets = rotate(inverse(clip.world_rotations[:, on]), posed[:, held] - clip.positions[:, on])
            points = [Point(int(joint), offsets[:, place]) for place, joint in enumerate(on)]
            stays = wanted[:frames, held] / size
            holds = np.full(stays.shape, _HOLD / len(points))
            obstacles = replace(hulls, margins=margins[held]).only(near)
            goals = Goals(stays, holds, np.tile(floors[held], (frames, 1)), np.ones(len(points)), obstacles)
            carrying = clip.skeleton.lineage[on].any(axis=0)
            links = KinematicChain(clip, [dof for dof in dofs if carrying[dof.joint]], points, size, chain[0])
            displacement = SpacetimeProblem(links, goals, spline, _SHIFT / (1 + attempt) ** 2).solve()
            clip = links.displaced(displacement[np.arange(len(clip)) % frames])
            posed = skin.posed(clip)
        failing = np.flatnonzero(depths.max(axis=1) > 4 * _MARGIN)
        if not len(failing):
            return clip, []
        miss = float(depths.max()) - _MARGIN
        return clip, [
            Unmet("clearance", clip.skeleton.names[chain[0]], int(failing[0]), int(failing[-1]), miss)
        ]


def _above_the_ground(clip: Clip, trunk: _Skin) -> Clip:
    """Lift a trunk that is thicker than its parent's out of the ground, while no foot is planted."""
    planted = np.flatnonzero(np.any([np.zeros(len(clip), bool), *planted_frames(clip).values()], axis=0))
    since = np.abs(np.arange(len(clip))[:, None] - planted).min(axis=1, initial=len(clip))
    depths = np.pad(np.maximum(-trunk.posed(clip)[..., 2].min(axis=1), 0), 2, mode="edge")
    lifts = np.convolve(depths, np.full(5, 0.2), "valid") * smoothstep(
        np.minimum(since / (0.1 * clip.rate), 1)
    )
    return moved(clip, lifts[:, None] * UP)


def _dofs(chain: Sequence[int], skin: _Skin, frames: int) -> Iterator[Dof]:
    """A few ball joints along a chain. The first turns most readily, which keeps the appendage's shape."""
    last = max((place for place, joint in enumerate(chain) if skin.weights[:, joint].any()), default=0)
    for place in np.unique(np.linspace(0, 0.75 * last + 0.25, _JOINTS).astype(int)).tolist():
        reach = np.full(frames, _REACHES[min(place, 1)])
        for axis in IDENTITY:
            yield Dof(chain[place], axis, 8.0 if place else 4.0, 0.06, -reach, reach)


def _samples(surface: SkinSurface, skin: _Skin, segment: Segment) -> _Skin:
    """Points all over an appendage. Some are amid faces, since a leg can pass between a wing's vertices."""
    own = surface.share(segment.joints) > 0.7
    faces = surface.triangles[own[surface.triangles].all(axis=1) & (own.sum() < 4 * _SAMPLES)]
    pairs = np.unique(
        np.sort(np.reshape([faces, np.roll(faces, 1, axis=-1)], (2, -1)).T, axis=1), axis=0
    ).astype(int)
    ends = np.vstack([np.flatnonzero(own).repeat(2).reshape(-1, 2), pairs])
    ends = ends[_spread_out(skin.rest[ends].mean(axis=1), _SAMPLES)]
    return _Skin(skin.rest[ends].mean(axis=1), skin.weights[ends].mean(axis=1))


def _spread_out(points: Floats, count: int) -> Ints:
    """The indices of up to `count` points, from the first on, each as far as can be from those before."""
    if len(points) <= count:
        return np.arange(len(points))
    chosen, gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        apart = points - points[chosen[-1]]
        gaps = np.minimum(gaps, np.einsum("na,na->n", apart, apart))
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def _solid_groups(cross: Cross) -> Iterator[tuple[str, list[int]]]:
    """The kind and joints of each nearly convex part: the trunk, each neck, the head, and each long bone."""
    yield (
        "trunk",
        [
            joint
            for segment in cross.segments
            if segment.kind in ("root", "spine")
            for joint in segment.joints
        ],
    )
    for segment in cross.segments:
        if segment.kind in ("neck", "head"):
            yield segment.kind, list(segment.joints)
    for limb in cross.anatomy.limbs:
        if limb.kind in ("leg", "arm"):
            yield limb.kind, [*limb.girdle, limb.joints[0], *limb.extras]
            yield from ((limb.kind, [joint]) for joint in limb.joints[1:])
            yield limb.kind, [*limb.chain[len(limb.girdle) + len(limb.joints) :], *limb.digits]
