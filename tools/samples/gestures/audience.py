"""Watching, clapping and cheering, on foot and on a seat. The loops differ in length, so a crowd drifts."""

from dataclasses import replace

import numpy as np

from samples.uruk.acting import Act, Foot, Hand, eased, phases
from samples.uruk.measures import SEAT_BEHIND
from samples.uruk.stances import SEATED
from samples.villagers import rig
from samples.villagers.maths import Array
from samples.villagers.posing import RATE, wave

from .hands import clap_gaps, clapping, punching
from .standing import standing_hips
from .timing import accents, along, drift, late

_ANKLE = rig.ANKLE[2]
_ON_SEAT = (0, -SEAT_BEHIND, SEATED)


def _seated_feet(left: float, right: float) -> tuple[Foot, Foot]:
    """Return feet that are so far ahead of the hips, and near enough for a row of a stand."""
    return Foot((0.105, left - SEAT_BEHIND, _ANKLE), 8), Foot((0.095, right - SEAT_BEHIND, _ANKLE), 4)


def _applause(lengths: list[int], strengths: list[float]) -> tuple[float, Array, Array, Array]:
    """Return the seconds, the phases, the hands' gap, and the jolt that each clap gives the body."""
    seconds, gap = sum(lengths) / RATE, clap_gaps(lengths, strengths)
    phase = phases(seconds)
    return seconds, phase, gap, accents(phase, dict.fromkeys(phase[:-1][gap[:-1] == 0] + 0.008, 1), 0.012)


def clap() -> Act:
    """Applaud, lifting the hands as the applause swells, and look to a neighbour."""
    lengths = [8, 8, 8, 7, 7, 7, 7, 7, 8, 8, 8, 9, 8, 8, 8]
    strengths = [0.75, 0.8, 0.9, 0.95, 1, 1.05, 0.95, 1, 0.85, 0.8, 0.7, 0.75, 0.65, 0.7, 0.8]
    seconds, phase, gap, jolt = _applause(lengths, strengths)
    weight, swell = {0.05: -0.03, 0.35: -0.036, 0.58: 0.03, 0.85: 0.034}, {0.02: 0, 0.3: 1, 0.45: 1, 0.75: 0}
    middle = np.array([0.005, 0.31, 1.235]) + along(late(swell, phase, 0.03), (0.01, 0.015, 0.1))
    look = {0: 0, 0.3: -6, 0.6: -2, 0.69: 28, 0.8: 25, 0.9: 2}
    return Act(
        seconds,
        *clapping(middle + along(drift(phase, 2), (0.012, 0.004, 0.006)), gap),
        (Foot((0.115, 0.02, _ANKLE), 13), Foot((0.11, -0.03, _ANKLE), 9)),
        standing_hips(phase, eased(weight, phase), 0.002 * jolt),
        bow=2 - 4 * eased(swell, phase) + 0.7 * jolt,
        nod=1 - 6 * eased(swell, phase) + 1.2 * jolt + accents(phase, {0.76: 6}, 0.03),
        twist=0.3 * late(look, phase, 0.04),
        look=look,
        lean=42 * late(weight, phase, 0.04),
        cock=3 * drift(phase, 5),
        shrug=2 * eased(swell, phase) + 1.2 * gap,
    )


def sit_clap() -> Act:
    """Applaud from a seat, coming forward and settling back."""
    lengths = [9, 8, 8, 8, 7, 8, 7, 8, 8, 8, 9, 9, 8, 9, 9, 9]
    strengths = [0.7, 0.75, 0.85, 0.9, 1, 0.95, 1, 0.9, 0.9, 0.8, 0.7, 0.7, 0.6, 0.65, 0.6, 0.7]
    seconds, phase, gap, jolt = _applause(lengths, strengths)
    keen = {0.02: 0, 0.26: 1, 0.5: 0.9, 0.78: 0.1}
    middle = np.array([-0.005, 0.3, 1.24]) + along(late(keen, phase, 0.04), (0.01, 0.01, 0.11))
    look = {0: 3, 0.25: 8, 0.5: -3, 0.7: -2, 0.78: -26, 0.88: -22}
    return Act(
        seconds,
        *clapping(middle + along(drift(phase, 4), (0.012, 0.004, 0.006)), gap),
        _seated_feet(0.45, 0.38),
        _ON_SEAT,
        tilt=-7 + 6 * eased(keen, phase),
        bow=4 + 8 * late(keen, phase, 0.02) + 0.7 * jolt,
        nod=3 - 5 * eased(keen, phase) + 1.2 * jolt,
        twist=0.3 * late(look, phase, 0.04),
        look=look,
        lean=2 * drift(phase, 7),
        cock=3.5 * drift(phase, 2),
        shrug=2 * eased(keen, phase) + 1.2 * gap,
    )


def cheer() -> Act:
    """Crouch, throw both arms up, wave them with bouncing knees, and then punch the air with one fist."""
    phase = phases(4.5)
    up = {0.02: 0, 0.13: 1, 0.5: 0.95, 0.6: 0.35, 0.68: 0.8, 0.86: 0.8}
    left_up = {0.04: 0, 0.155: 1, 0.5: 0.95, 0.64: 0.05, 0.9: 0.1}
    punches = {0.14: 1, 0.27: 0.8, 0.39: 0.9, 0.69: 1.3, 0.81: 1.2}
    punch, second, third = (accents(phase - delay, punches, 0.026) for delay in (0, 0.014, 0.028))
    dips = accents(phase, {0.03: 1.7, 0.2: 0.7, 0.325: 0.8, 0.46: 0.5, 0.61: 1.2, 0.745: 0.9}, 0.03)
    high = eased({0.04: 0, 0.16: 1, 0.48: 1, 0.62: 0}, phase)
    weight = {0: 0, 0.2: 0.03, 0.36: -0.03, 0.5: 0.02, 0.68: -0.035, 0.86: -0.03}
    waving = 1.6 * high * late(weight, phase, 0.04)
    opened = {0.06: 0.9, 0.17: 0.08, 0.48: 0.12, 0.6: 0.95}
    return Act(
        4.5,
        punching(eased(left_up, phase), second * (0.3 + 0.6 * high), third, eased(opened, phase), waving),
        punching(eased(up, phase), punch, second, 0.98, -waving),
        (Foot((0.14, 0.03, _ANKLE), 13), Foot((0.135, -0.04, _ANKLE), 15)),
        standing_hips(phase, eased(weight, phase), 0.006 + 0.036 * dips) - along(dips, (0, 0.014, 0)),
        tilt=5 * dips,
        bow=2 - 7 * high + 6 * dips - 2 * second,
        nod=-4 - 9 * high + 6 * np.interp(phase - 0.02, phase, dips, period=1),
        twist=eased({0: 0, 0.25: -6, 0.45: 4, 0.6: -3, 0.72: 13, 0.86: 10}, phase),
        look={0: 0, 0.22: -10, 0.42: 12, 0.6: 0, 0.8: 4},
        lean=90 * late(weight, phase, 0.03) + 6 * (1 - high) * eased(up, phase),
        cock=3 * drift(phase, 4),
        shrug=2 + 13 * high + 5 * punch,
    )


def sit_cheer() -> Act:
    """Lean in with clenched fists, fling the arms up, sway with them, and pump one."""
    phase = phases(5.25)
    up = {0.1: 0, 0.2: 1, 0.6: 0.92, 0.74: 0.05, 0.95: 0.08}
    left_up = {0.085: 0, 0.18: 1, 0.6: 0.95, 0.68: 0.5, 0.75: 0.8, 0.88: 0.75, 0.99: 0.05}
    punches = {0.195: 1, 0.3: 0.6, 0.42: 0.7, 0.54: 0.6, 0.76: 1.2, 0.86: 1.1}
    punch, second, third = (accents(phase - delay, punches, 0.023) for delay in (0, 0.012, 0.024))
    high = eased({0.1: 0, 0.21: 1, 0.58: 1, 0.72: 0.1, 0.9: 0.1}, phase)
    swaying = eased({0.2: 0, 0.3: 1, 0.56: 1, 0.68: 0}, phase)
    waving, crouch = 0.07 * swaying * wave(phase, 0.33, 4), accents(phase, {0.075: 1}, 0.045)
    opened = {0.12: 0.95, 0.22: 0.08, 0.58: 0.12, 0.7: 0.9}
    return Act(
        5.25,
        punching(eased(left_up, phase), punch, second, 0.98, waving),
        punching(eased(up, phase), second * (0.3 + 0.6 * high), third, eased(opened, phase), -waving),
        _seated_feet(0.37, 0.44),
        _ON_SEAT,
        tilt=-2 + 7 * crouch - 3 * high,
        bow=9 + 10 * crouch - 13 * high - 3 * second,
        nod=-1 - 12 * high + 4 * third,
        twist=eased({0: 0, 0.3: 4, 0.55: -3, 0.68: 2, 0.8: -11, 0.9: -9}, phase),
        look={0: 0, 0.25: 3, 0.45: -12, 0.62: 4},
        lean=5 * swaying * wave(phase, 0.31, 4) - 5 * (1 - high) * eased(left_up, phase),
        cock=3 * drift(phase, 6),
        shrug=2 + 13 * high + 4 * punch,
    )


def watch() -> Act:
    """Follow the play with the hands on the thighs, lean in as it gets close, and sit back."""
    phase = phases(9.5)
    keen = {0.24: 0, 0.38: 1, 0.6: 1.08, 0.74: -0.12, 0.86: 0}
    look = {0: -4, 0.1: -20, 0.2: -16, 0.33: 8, 0.46: 18, 0.56: 15, 0.66: 2, 0.8: 0, 0.85: 30, 0.93: 26}
    forward = late(keen, phase, 0.012)
    drumming = eased({0.02: 0, 0.06: 1, 0.18: 1, 0.22: 0}, phase) * (1 + wave(phase, 0, 24)) / 2
    thigh = np.array([0.11, 0.22 - SEAT_BEHIND, SEATED + 0.08])
    resting = Hand(thigh + along(forward, (0, 0.1, 0.005)), (-10, 16, -78), 0.22 + 0.1 * forward)
    return Act(
        9.5,
        replace(resting, elbow=(0.6, -0.6, -0.5)),
        Hand(
            thigh + along(late(keen, phase, 0.03), (-0.015, 0.13, 0.005)) + (-0.01, -0.03, 0.004),
            np.array([-10, 26, -72]) + along(drumming, (12, 0, 0)),
            0.28 - 0.14 * drumming,
            elbow=(0.6, -0.6, -0.5),
        ),
        _seated_feet(0.39, 0.47),
        _ON_SEAT,
        tilt=-9 + 14 * eased(keen, phase),
        bow=7 + 15 * forward + drift(phase, 3),
        nod=3 + 2 * drift(phase, 8) + accents(phase, {0.68: -7, 0.9: 6}, 0.02),
        twist=0.25 * late(look, phase, 0.02),
        look=eased(look, phase) + 1.5 * drift(phase, 5),
        lean=2 * drift(phase, 1),
        cock=3 * drift(phase, 7),
        shrug=3 * forward + accents(phase, {0.68: 4}, 0.03),
    )


ACTS = {"Clap": clap, "Cheer": cheer, "Sit2": watch, "SitClap": sit_clap, "SitCheer": sit_cheer}
