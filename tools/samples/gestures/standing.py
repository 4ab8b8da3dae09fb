"""Standing about, talking, listening and strolling."""

import numpy as np

from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.motion.clip import Clip
from samples.uruk.acting import Act, Foot, Hand, eased, phases
from samples.villagers import rig
from samples.villagers.actions import Step, stepping
from samples.villagers.maths import Array
from samples.villagers.posing import Side, Trunk, posed, turned, wave

from .hands import HANGING_AIM, HANGING_ELBOW, hanging
from .timing import accents, along, drift, late

_ANKLE = rig.ANKLE[2]


def standing_hips(phase: Array, sway: Array, dip: Array | float = 0) -> Array:
    """Return the hips of one who stands with the weight `sway` metres to the left, and the knees soft."""
    return np.column_stack([sway, 0.008 * drift(phase, 3), 0.883 - 2.2 * sway**2 - dip])


def idle() -> Act:
    """Wait on the right leg, look far to one side, change legs with a sigh, and glance at the ground."""
    phase = phases(8)
    weight = {0: -0.05, 0.36: -0.056, 0.5: 0.04, 0.8: 0.046, 0.93: -0.042}
    sway, trailing = eased(weight, phase), late(weight, phase, 0.025)
    sigh = accents(phase, {0.44: 1}, 0.06)
    tapping = eased({0.56: 0, 0.6: 1, 0.74: 1, 0.78: 0}, phase) * (1 + wave(phase, 0, 20)) / 2
    look = {0.04: 4, 0.1: 44, 0.2: 48, 0.24: 34, 0.33: 36, 0.41: 0, 0.58: -8, 0.63: -34, 0.76: -30, 0.84: -6}
    return Act(
        8,
        Hand(
            hanging(phase, trailing, 1) + along(sigh, (0.005, 0, 0.02)),
            HANGING_AIM,
            0.24 + 0.08 * drift(phase, 2),
            elbow=HANGING_ELBOW,
        ),
        Hand(
            hanging(phase, -trailing, 4) + along(sigh, (0.005, 0, 0.02)) + along(tapping, (0.018, 0, 0.003)),
            HANGING_AIM + along(tapping, (0, -10, 0)),
            0.3 - 0.16 * tapping,
            elbow=HANGING_ELBOW,
        ),
        (Foot((0.125, 0.05, _ANKLE), 18), Foot((0.095, -0.04, _ANKLE), 7)),
        standing_hips(phase, sway),
        bow=2.5 - 5 * sigh + drift(phase, 5),
        nod=eased({0: 2, 0.15: -4, 0.34: -2, 0.45: -7, 0.54: 5, 0.7: 1, 0.85: 17, 0.93: 14}, phase),
        twist=0.3 * late(look, phase, 0.025),
        look=eased(look, phase) + 1.5 * drift(phase, 6),
        lean=45 * trailing,
        cock=-50 * late(weight, phase, 0.05) + 1.5 * drift(phase, 7),
        shrug=5 * sigh - 1,
    )


def talk() -> Act:
    """Tell a story: beat it out with the right hand, show how big it was, wave it away, and shrug."""
    phase = phases(9)
    weight = {0.02: 0.036, 0.3: 0.042, 0.42: -0.034, 0.74: -0.044, 0.88: 0.026}
    sway, trailing = eased(weight, phase), late(weight, phase, 0.02)
    stresses = {0.07: 0.8, 0.135: 0.55, 0.22: 1, 0.395: 0.7, 0.47: 0.9, 0.6: 0.4, 0.69: 0.6, 0.95: 0.45}
    beat, wrist, head = (accents(phase - delay, stresses, 0.014) for delay in (0, 0.006, -0.004))
    shrug = eased({0.75: 0, 0.81: 1, 0.85: 0.9, 0.92: 0}, phase)
    both = eased({0.3: 0.15, 0.37: 1, 0.52: 1, 0.58: 0.15}, phase)
    right = {
        0: ((0.17, 0.27, 1.07), (8, 24, 22), 0.3),
        0.11: ((0.18, 0.32, 1.15), (22, 14, 32), 0.12),
        0.19: ((0.14, 0.3, 1.22), (38, 22, 12), 0.34),
        0.27: ((0.2, 0.35, 1.13), (10, 0, 50), 0.08),
        0.35: ((0.13, 0.31, 1.16), (20, 18, 6), 0.16),
        0.45: ((0.29, 0.32, 1.19), (20, -14, 14), 0.04),
        0.52: ((0.28, 0.31, 1.17), (16, -10, 20), 0.1),
        0.59: ((0.1, 0.24, 1.21), (30, 55, 10), 0.3),
        0.67: ((0.36, 0.27, 1.2), (22, -36, 48), 0.04),
        0.74: ((0.24, 0.27, 1.07), (2, 0, 35), 0.22),
        0.82: ((0.31, 0.27, 1.12), (8, -28, 72), 0.06),
        0.87: ((0.3, 0.27, 1.1), (4, -24, 68), 0.1),
    }
    left = {
        0.06: ((0.235, 0.09, 0.785), (-70, 6, -14), 0.26),
        0.25: ((0.235, 0.11, 0.795), (-66, 8, -10), 0.3),
        0.36: ((0.13, 0.3, 1.12), (12, 20, 8), 0.2),
        0.46: ((0.28, 0.31, 1.16), (16, -12, 18), 0.06),
        0.53: ((0.27, 0.3, 1.14), (12, -8, 22), 0.12),
        0.64: ((0.17, 0.24, 1.01), (-14, 32, 18), 0.34),
        0.75: ((0.18, 0.24, 1.0), (-14, 28, 24), 0.32),
        0.83: ((0.29, 0.25, 1.07), (2, -22, 66), 0.1),
        0.88: ((0.28, 0.25, 1.05), (-2, -18, 62), 0.14),
    }

    def hand(keys: dict, share: Array | float, seed: int) -> Hand:
        at, aim, grip = (
            late({key: pose[part] for key, pose in keys.items()}, phase, 0.007 * part) for part in range(3)
        )
        at = at + along(share * beat, (0.008, 0.03, -0.055)) + along(drift(phase, seed), (0.006, 0.006, 0))
        aim = aim + along(share * wrist, (-20, -4, 8))
        return Hand(at, aim, grip - 0.08 * share * wrist, "Chest", elbow=(0.45, -0.6, -0.8))

    look = {0: 4, 0.14: -3, 0.28: 2, 0.32: 17, 0.38: 4, 0.56: 8, 0.64: -22, 0.7: -16, 0.76: 0}
    return Act(
        9,
        hand(left, both, 1),
        hand(right, 1, 2),
        (Foot((0.11, -0.03, _ANKLE), 9), Foot((0.12, 0.05, _ANKLE), 16)),
        standing_hips(phase, sway, 0.004 * beat),
        bow=eased({0: 1, 0.22: 5, 0.33: 0, 0.46: -2, 0.6: 3, 0.82: -3}, phase) + 2.2 * beat,
        nod=eased({0: 0, 0.26: 2, 0.32: -7, 0.42: -2, 0.6: 3, 0.82: -4}, phase) + 7 * head,
        twist=eased({0: 3, 0.22: 9, 0.42: 0, 0.58: 7, 0.68: -11, 0.82: 0}, phase),
        look=eased(look, phase) + 2 * drift(phase, 4),
        lean=42 * trailing,
        cock=9 * shrug - 40 * trailing + 3 * drift(phase, 9),
        shrug=10 * shrug + 1.5 * beat,
    )


def listen() -> Act:
    """Attend with a hand on the hip and the head on one side, nod along, and chuckle."""
    phase = phases(10)
    weight = {0.04: 0.05, 0.46: 0.056, 0.6: -0.022, 0.8: -0.03, 0.94: 0.04}
    sway, trailing = eased(weight, phase), late(weight, phase, 0.02)
    nods = accents(phase, {0.12: 1, 0.165: 0.6, 0.36: 0.7, 0.84: 1, 0.885: 0.7, 0.925: 0.35}, 0.011)
    amused = eased({0.54: 0, 0.585: 1, 0.65: 0.7, 0.74: 0}, phase)
    chuckle = amused * wave(phase, 0, 40)
    return Act(
        10,
        Hand((0.18, 0.04, 0.975), (-42, 22, -22), 0.26, "Hips", elbow=(1, -0.6, 0)),
        Hand(
            hanging(phase, -trailing, 5) + along(amused, (-0.01, 0.07, 0.03)),
            HANGING_AIM + along(amused, (16, 4, 10)),
            0.26 + 0.08 * drift(phase, 3),
            elbow=HANGING_ELBOW,
        ),
        (Foot((0.1, -0.04, _ANKLE), 8), Foot((0.13, 0.06, _ANKLE), 20)),
        standing_hips(phase, sway),
        bow=2 + 1.2 * nods - 5 * amused + 0.7 * chuckle + drift(phase, 8),
        nod=2 + 10 * nods - 10 * amused + chuckle + accents(phase, {0.73: 9}, 0.025),
        twist=2.5 * drift(phase, 2),
        look=eased({0: 2, 0.4: -3, 0.68: 3, 0.72: -15, 0.77: -13, 0.81: 0}, phase) + drift(phase, 6),
        lean=42 * trailing,
        cock=eased({0: -4, 0.2: -5, 0.29: -10, 0.5: -8, 0.62: 4, 0.8: 2}, phase),
        shrug=2 * amused + 1.2 * chuckle,
    )


def stroll(skeleton: Skeleton) -> Clip:
    """An easy walk with shorter steps and a rolling gait. The left arm swings more than the right."""
    swing = {0.71: (-0.255, 0.18, 50), 0.82: (-0.02, 0.138, 16), 0.93: (0.205, 0.1, -8)}
    step = Step(1.04, 0.24, 0.086, strike=-16, push=43, flat=0.13, peels=0.36, leaves=0.63, swing=swing)
    time = np.linspace(0, 1, 30)

    def side(phase: Array, reach: float, bend: float) -> Side:
        return Side(
            *stepping(step, phase),
            shrug=-1 + 1.2 * wave(phase, 0.6),
            swing=-4 + reach * wave(phase, 0.54),
            spread=13.5 - 2.5 * wave(phase, 0.6),
            elbow=bend + 0.65 * reach * wave(phase, 0.62),
            wrist=-0.5 * reach * wave(phase, 0.72),
            grip=0.26 + 0.04 * wave(phase, 0.8),
            inward=12 + 5 * wave(phase, 0.6),
        )

    rise = -0.014 - 0.011 * wave(time, 0.04, 2)
    trunk = Trunk(
        shift=np.column_stack([0.028 * wave(time, 0.31), -0.006 * wave(time, 0.08, 2), rise]),
        hips=turned(0.8 * wave(time, 0.4, 2), -4.4 * wave(time, 0.19), -6.5 * wave(time, 0.02)),
        chest=turned(-0.5 + wave(time, 0.14, 2), 0.8 + 2.4 * wave(time, 0.25), 1 + 6.5 * wave(time, 0.05)),
        head=turned(-1 + wave(time, 0.24, 2), -1.5 + 0.9 * wave(time, 0.36), 1.6 * wave(time, 0.12)),
    )
    return posed("Walk2", skeleton, trunk, side(time, 17, 20), side(time + 0.5, 9, 25), step.stride)


ACTS = {"Idle2": idle, "Talk2": talk, "Listen": listen}
