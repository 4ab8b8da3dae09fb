"""Spacetime constraints, after Gleicher: one smooth displacement over the whole clip, as small as can be.

The displacement is a cubic B-spline. Its cost is its size and acceleration; constraints are stiff penalties.
Gauss-Newton steps solve for all control points at once, on banded normal equations.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import norms
from .kinematic_chain import KinematicChain, Pose
from .obstacles import Obstacles
from .spline import Spline, solve_banded

FIRM = 4e4
"""The weight of a constraint, per squared leg length. Changing a leg's joint by a radian costs 1."""
_SOLID = 1e4
"""The weight of an obstacle."""
_LIMIT = 5e3
_HIPS_STIFFNESS = (40.0, 40.0, 25.0)
_HIPS_EASE = 0.1
_HIPS_RANGE = ((-0.5, -0.5, -0.8), (0.5, 0.5, 0.8))
_SETTLED = 1.5e-3
"""Iteration stops when a step would move no point further than this share of a leg."""
_MET = 3.5e-3
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Goals:
    """What the chain's points must do, in leg lengths."""

    targets: Floats
    """(frames, points, 3)"""
    weights: Floats
    """(frames, points, 3): 0 where a point is free."""
    floors: Floats
    """(frames, points): the height that each must stay above."""
    patience: Floats
    """(points,): the miss beyond which a point pulls no harder, so that it cannot drag the feet along."""
    obstacles: Obstacles | None = None
    """What the points must stay out of."""


@dataclass(frozen=True, eq=False)
class _State:
    controls: Floats
    pose: Pose
    misses: Floats
    """(frames, points, 3)"""
    weights: Floats
    depths: Floats
    """(frames, points): 0, or how far below its floor a point is, negative."""
    gaps: Floats
    """(frames, points): how far each point is clear of the obstacles; negative inside one."""
    exits: Floats
    """(frames, points, 3): the way out of the nearest obstacle. Without any, it is empty, as is `gaps`."""
    excess: Floats
    """(frames, channels): how far each channel is beyond its limits."""
    room: Floats
    """(frames, channels): how far each is within them."""
    resistance: Floats
    """(controls, channels): half the gradient of the displacement's own cost."""
    cost: float


def _nearness(gaps: Floats, scale: float) -> Floats:
    return (scale / (np.maximum(gaps, 0) + scale)) ** 2


def _is_met(state: _State) -> bool:
    """Each step is the smallest that meets the constraints, so one that does meet them needs no successor."""
    missed = max(norms(state.misses * (state.weights > 0)).max(), -state.depths.min())
    missed = max(missed, -state.gaps.min(initial=0))
    return bool(missed < _MET and np.abs(state.excess).max() < 0.02)


class SpacetimeProblem:
    def __init__(
        self, chain: KinematicChain, goals: Goals, spline: Spline, slack: float | None = None
    ) -> None:
        """`slack` is how far the chain's base may move along each axis, if less than hips may."""
        self.chain, self.goals, self.spline = chain, goals, spline
        frames, dofs = len(goals.targets), chain.dofs
        ranges = _HIPS_RANGE if slack is None else ((-slack,) * 3, (slack,) * 3)
        self._lowest, self._highest = (
            np.column_stack([np.tile(hips, (frames, 1)), *(getattr(f, side)[:frames] for f in dofs)])
            for hips, side in zip(ranges, ("lowest", "highest"), strict=True)
        )
        self._stiffness = spline.spacing * np.array([*_HIPS_STIFFNESS, *(f.stiffness for f in dofs)])
        ease = np.array([_HIPS_EASE] * 3 + [dof.ease for dof in dofs])
        self._smoothness = self._stiffness * (ease * chain.clip.rate / spline.spacing) ** 4
        self._bends = spline.bends()
        self._own_band = np.zeros((spline.count, 4, len(ease)))
        self._own_band[:, 0] = self._stiffness
        for corner, products in enumerate(((1, -2, 1), (4, -2), (1,))):
            self._own_band[self._bends[:, corner], : 3 - corner] += np.outer(products, self._smoothness)

    def solve(self, quick: bool = False) -> Floats:
        """The best displacement, (frames, channels). With `quick`, the first that meets the goals."""
        state = self.state(np.zeros((self.spline.count, len(self._stiffness))))
        for _ in range(_MOST_STEPS):
            step, share = self._step(state), 1.0
            trial = self.state(state.controls + step)
            while trial.cost > state.cost and share > 0.01:
                share /= 3
                trial = self.state(state.controls + share * step)
            if trial.cost > state.cost:
                break
            moved = np.abs(trial.pose.points - state.pose.points).max() / share
            state, gain = trial, 1 - trial.cost / max(state.cost, 1e-12)
            if moved < _SETTLED or gain < 0.02 * share or (quick and _is_met(state)):
                break
        return self.spline.evaluate(state.controls)

    def state(self, controls: Floats) -> _State:
        goals = self.goals
        displacement = self.spline.evaluate(controls)
        pose = self.chain.pose(displacement)
        misses = pose.points - goals.targets
        # Huber's loss: square up to a point's `patience`, and straight beyond.
        yielding = np.minimum(goals.patience / np.maximum(norms(misses), 1e-12), 1)[..., None]
        weights = goals.weights * yielding
        depths = np.minimum(pose.points[..., 2] - goals.floors, 0)
        excess = displacement - np.clip(displacement, self._lowest, self._highest)
        room = np.minimum(displacement - self._lowest, self._highest - displacement)
        bending = self._smoothness * np.einsum("nkc,k->nc", controls[self._bends], (1.0, -2.0, 1.0))
        resistance = self._stiffness * controls
        for corner, factor in enumerate((1, -2, 1)):
            resistance[self._bends[:, corner]] += factor * bending
        cost = np.sum(weights * (2 - yielding) * misses**2) + FIRM * np.sum(depths**2)
        cost += _LIMIT * np.sum(excess**2) + np.sum(resistance * controls)
        gaps, exits = goals.obstacles.gaps(pose.points) if goals.obstacles else (np.empty(0), np.empty(0))
        cost += _SOLID * np.sum(np.minimum(gaps, 0) ** 2)
        return _State(
            controls, pose, misses, weights, depths, gaps, exits, excess, room, resistance, float(cost)
        )

    def gradient(self, state: _State, jacobian: Floats) -> Floats:
        """Half the cost's gradient, (controls, channels)."""
        pulls = state.weights * state.misses
        pulls[..., 2] += FIRM * state.depths
        if self.goals.obstacles:
            pulls += _SOLID * np.minimum(state.gaps, 0)[..., None] * state.exits
        frames = len(pulls)
        forces = (pulls.reshape(frames, 1, -1) @ jacobian.reshape(frames, -1, jacobian.shape[-1]))[:, 0]
        return self.spline.gather(forces + _LIMIT * state.excess) + state.resistance

    def _step(self, state: _State) -> Floats:
        jacobian = self.chain.jacobian(state.pose)
        weights = state.weights.copy()
        # A floor or a limit that is near stiffens the step too, or each step would plunge through it anew.
        weights[..., 2] += FIRM * _nearness(state.pose.points[..., 2] - self.goals.floors, 1e-3)
        frames, channels = state.excess.shape
        rows = jacobian.reshape(frames, -1, channels)
        matrices = (rows * weights.reshape(frames, -1, 1)).swapaxes(1, 2) @ rows
        if self.goals.obstacles:
            outwards = (state.exits[:, :, None] @ jacobian)[:, :, 0]
            matrices += (outwards * _SOLID * _nearness(state.gaps, 2e-3)[..., None]).swapaxes(1, 2) @ outwards
        diagonal = np.arange(channels)
        matrices[:, diagonal, diagonal] += _LIMIT * _nearness(state.room, 2e-3)
        band = self.spline.band(matrices)
        band[:, :, diagonal, diagonal] += self._own_band
        return solve_banded(band, -self.gradient(state, jacobian), self.spline.periodic)
