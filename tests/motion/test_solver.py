import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.motion.clip import in_place, moved
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.feet import Point
from genetic_addon.motion.solver.constraints import Pin, solve
from genetic_addon.motion.solver.dofs import find_dofs
from genetic_addon.motion.solver.kinematic_chain import KinematicChain
from genetic_addon.motion.solver.spacetime import Goals, SpacetimeProblem
from genetic_addon.motion.solver.spline import make_spline, solve_banded
from support.motion import RIG, measures, peak_acceleration, standing, walk

RANDOM = np.random.default_rng(1)
HAND = RIG.index["LeftHand"]


def small_problem(periodic):
    clip = walk(0.4)
    points = [Point(RIG.index[name], RANDOM.normal(size=3) / 10) for name in ("LeftToeBase", "RightHand")]
    dofs = find_dofs(clip, [points[0].joint], [points[1].joint])
    shape = (len(clip), 2, 3)
    goals = Goals(
        RANDOM.normal(size=shape),
        np.broadcast_to(RANDOM.random((*shape[:2], 1)), shape),
        np.array([0.1, 0]),
        np.array([1e9, 0.1]),
    )
    return SpacetimeProblem(
        KinematicChain(clip, dofs, points, 0.84), goals, make_spline(len(clip), 2.0, periodic)
    ), len(dofs) + 3


def test_the_jacobian_agrees_with_finite_differences():
    problem, channels = small_problem(False)
    chain = problem.chain
    displacement = RANDOM.normal(size=(len(chain.clip), channels)) / 3
    differences = [
        (chain.pose(displacement + nudge).points - chain.pose(displacement - nudge).points) / 2e-6
        for nudge in 1e-6 * np.eye(channels)
    ]
    assert np.allclose(
        chain.jacobian(chain.pose(displacement)),
        np.stack(differences, axis=-1),
        atol=1e-7,
    )


@pytest.mark.parametrize("periodic", [False, True])
def test_the_gradient_of_the_whole_cost_agrees_with_finite_differences(periodic):
    problem, channels = small_problem(periodic)
    controls, direction = RANDOM.normal(size=(2, problem.spline.count, channels)) / 2
    state = problem.state(controls)
    assert state.depths.any() and state.excess.any()
    slope = 2 * np.sum(problem.gradient(state, problem.chain.jacobian(state.pose)) * direction)
    higher, lower = (problem.state(controls + step * direction).cost for step in (1e-6, -1e-6))
    assert slope == pytest.approx((higher - lower) / 2e-6, rel=1e-5)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("frames", [2, 5, 9, 14, 41])
def test_the_banded_solve_equals_a_dense_one(frames, periodic):
    spline = make_spline(frames, 2.0, periodic)
    roots = RANDOM.normal(size=(frames, 3, 3))
    matrices, right = roots @ roots.swapaxes(1, 2), RANDOM.normal(size=(spline.count, 3))
    basis = spline.evaluate(np.eye(spline.count))
    dense = np.einsum("fi,fab,fj->iajb", basis, matrices, basis).reshape(right.size, -1) + np.eye(right.size)
    band = spline.band(matrices)
    band[:, 0] += np.eye(3)
    assert np.allclose(solve_banded(band, right, periodic).ravel(), np.linalg.solve(dense, right.ravel()))


def skating(clip):
    """The hips go too far for the legs, and too low."""
    return moved(clip, clip.times[:, None] * 0.12 * clip.velocity - (0, 0, 0.03))


@pytest.mark.parametrize("strides", [1, 2.5])
def test_feet_are_planted_smoothly_and_knees_keep_their_way(strides):
    source = analysed(walk(strides))
    clip = skating(source)
    solution = solve(clip)
    drift, sink, bend = measures(solution.clip)
    assert measures(clip)[0] > 0.05 and measures(clip)[1] > 0.03
    assert drift < 0.005 and sink < 0.002 and bend > 0 and not solution.unmet
    assert peak_acceleration(solution.clip) < 1.5 * peak_acceleration(source)
    assert not solution.clip.translations[:, 2:].any()


def test_a_clip_that_is_right_already_is_left_alone():
    clip = analysed(walk(2.5))
    assert np.abs(solve(clip).clip.positions - clip.positions).max() < 0.004


@pytest.mark.parametrize("shape", [lambda clip: clip, in_place])
def test_a_loop_still_closes_and_plays_where_it_did(shape):
    clip = shape(skating(analysed(walk())))
    solved = solve(clip).clip
    assert np.allclose(solved.rotations[0], solved.rotations[-1])
    assert np.allclose(
        solved.positions[-1] - solved.positions[0], clip.positions[-1, 1] - clip.positions[0, 1]
    )
    assert measures(solved)[0] < 0.005


def test_a_pinned_hand_arrives_gradually_while_the_feet_stay():
    clip = analysed(standing())
    target = np.array([0.3, -0.4, 1.2])
    solution = solve(clip, [Pin("LeftHand", 25, 35, target)])
    away = np.linalg.norm(solution.clip.positions[:, HAND] - target, axis=1)
    assert away[25:36].max() < 0.004 and not solution.unmet and measures(solution.clip)[0] < 0.005
    # Frames outside the pin move too, which no frame-by-frame method would do.
    assert away[22] < away[18] < away[0]
    assert np.abs(np.diff(away)).max() < 0.2 * away[0]


def test_a_pin_out_of_reach_is_reported_and_does_not_drag_the_feet():
    solution = solve(analysed(standing(1)), [Pin("LeftHand", 10, 20, np.array([0.0, -4, 1.4]))])
    (unmet,) = solution.unmet
    assert (unmet.kind, unmet.bone, unmet.first, unmet.last) == ("pin", "LeftHand", 10, 20)
    assert "within reach" in str(unmet)
    drift, _, bend = measures(solution.clip)
    assert drift < 0.01 and bend > 0


@pytest.mark.parametrize(
    ("pin", "message"),
    [
        (Pin("LeftHnad", 0, 1, np.zeros(3)), "Did you mean 'LeftHand'"),
        (Pin("LeftHand", 0, 99, np.zeros(3)), "has frames 0 to 30"),
        (Pin("LeftHand", 0, 1, np.zeros(2)), "x, y, z"),
    ],
)
def test_a_mistaken_pin_is_explained(pin, message):
    with pytest.raises(GeneticError, match=message):
        solve(standing(1), [pin])
