"""Says how build and age change a figure. Levels are 0 at the hip joints and 1 at the shoulder joints.

On a person the crotch is near -0.2, the navel at 0.25, the waist at 0.4 and the nipples at 0.72, and the
unit is half a metre, so 0.02 is a centimetre.
"""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats
from ..bindings import Curve
from .frame import LEVELS, Frame
from .warp import Change

WEIGHT, FEMALE_FAT, MALE_FAT = "generated: weight", "generated: female fat", "generated: male fat"
MUSCLE, SHOULDERS = "generated: muscle", "generated: shoulders"
WAIST, HIPS = "generated: waist", "generated: hips"
CHILD, TODDLER, OLD = "generated: child's figure", "generated: toddler's figure", "generated: old figure"
STOOP = "generated: stoop"

BUILD = {
    # At 1, with the fat of either sex, a slim person has gained about 35 kg.
    WEIGHT: Change(
        side=((-0.5, 0), (-0.02, 0.055), (0.3, 0.085), (0.7, 0.06), (1, 0.035), (1.25, 0)),
        front=((-0.3, 0), (-0.1, 0.035), (0.15, 0.12), (0.35, 0.125), (0.65, 0.07), (0.95, 0.035), (1.2, 0)),
        back=((-0.4, 0), (-0.05, 0.055), (0.35, 0.04), (0.75, 0.04), (1.05, 0.035), (1.3, 0)),
        sag=((-0.15, 0), (0.15, 0.025), (0.6, 0)),
        arm=(0.12, 0.36, 0.24, 0.22, 0.06),
        leg=(0.2, 0.27, 0.2, 0.2, 0.06),
        neck=0.24,
    ),
    FEMALE_FAT: Change(
        side=((-0.6, 0), (-0.08, 0.027), (0.1, 0.032), (0.6, 0)),
        front=((0.1, 0), (0.45, -0.015), (0.68, 0.04), (1, 0)),
        back=((-0.4, 0), (-0.05, 0.045), (0.35, 0)),
        arm=(0, 0.08, 0.02, 0, 0),
        leg=(0.07, 0.07, 0.07, 0.03, 0),
    ),
    MALE_FAT: Change(
        side=((-0.3, 0), (-0.05, -0.01), (0.3, 0.015), (0.7, 0)),
        front=((-0.1, 0), (0.15, 0.045), (0.35, 0.07), (0.7, 0)),
        leg=(-0.05, -0.06, -0.04, 0, 0),
        neck=0.06,
    ),
    MUSCLE: Change(
        side=((0.2, 0), (0.72, 0.035), (1, 0.025), (1.25, 0)),
        front=((0.3, 0), (0.55, 0.008), (0.8, 0.035), (1.15, 0)),
        back=((-0.3, 0), (-0.05, 0.015), (0.3, 0), (0.8, 0.025), (1.1, 0.02), (1.3, 0)),
        arm=(0.2, 0.3, 0.1, 0.2, 0.02),
        leg=(0.06, 0.15, 0.04, 0.16, 0),
        neck=0.14,
    ),
    SHOULDERS: Change(shoulders=(0.04, 0, 0)),
    WAIST: Change(
        side=((-0.05, 0), (0.35, 0.045), (0.75, 0)),
        front=((-0.1, 0), (0.3, 0.035), (0.7, 0)),
        back=((0.05, 0), (0.35, 0.012), (0.7, 0)),
    ),
    HIPS: Change(
        side=((-0.7, 0), (-0.05, 0.04), (0.08, 0.038), (0.5, 0)),
        back=((-0.4, 0), (-0.05, 0.03), (0.35, 0)),
        leg=(0.03, 0.05, 0.01, 0, 0),
    ),
}
_TODDLER = Change(
    side=((-0.4, 0), (0, 0.03), (0.35, 0.045), (0.75, 0.03), (1, 0.015), (1.2, 0)),
    front=((-0.2, 0), (0.3, 0.075), (0.7, 0.035), (1.1, 0)),
    back=((-0.3, 0), (0, 0.025), (0.35, 0), (0.8, 0.015), (1.2, 0)),
    arm=(0.1, 0.22, 0.24, 0.24, 0.2),
    leg=(0.1, 0.16, 0.2, 0.17, 0.16),
    neck=0.1,
)
_OLD = Change(
    side=((-0.3, 0), (0.3, 0.035), (0.7, 0), (1, -0.01), (1.2, 0)),
    front=((-0.2, 0), (0.2, 0.05), (0.5, 0.025), (0.8, -0.02), (1.1, 0)),
    back=((-0.4, 0), (-0.05, -0.025), (0.35, 0.015), (0.7, 0.015), (0.95, 0.025), (1.25, 0)),
    sag=((0.3, 0), (0.72, 0.04), (1.1, 0)),
    shoulders=(-0.015, -0.02, -0.02),
    arm=(-0.14, -0.13, -0.04, -0.12, 0),
    leg=(-0.05, -0.13, -0.02, -0.13, 0),
    neck=-0.05,
)

# A schoolchild in ordinary clothes, in shares of `Frame.unit`.
_CHILD_WIDTH, _CHILD_DEPTH, _CHILD_SHOULDERS = 0.275, 0.205, 0.3
_CHILD_ARM, _CHILD_LEG, _CHILD_NECK = 0.072, 0.14, 0.095
_CHILD_WIDTHS = np.interp(LEVELS, (0, 0.35, 0.9), (1.07, 1.0, 1.0))
_CHILD_DEPTHS = np.interp(LEVELS, (0, 0.3, 0.9), (1.04, 1.06, 0.9))


def figure_changes(frame: Frame) -> dict[str, Change]:
    """Return every change, by the name of its key."""
    return {**BUILD, CHILD: _child(frame), TODDLER: _TODDLER, OLD: _OLD, STOOP: _stoop(frame)}


def _child(frame: Frame) -> Change:
    """Aim at a child's measurements, so that a broad man loses more than a slight woman.

    Each step is limited, so that a cartoon keeps its style.
    """
    unit = frame.unit

    def toward(target: float, own: float, most: float, least: float) -> float:
        return float(np.clip(target * unit / own - 1, -most, -least))

    def straightened(own: Floats, target: float, shape: Floats) -> Floats:
        waist = float(own[2:8].mean())
        return (
            np.clip(waist * (1 + toward(target, waist, 0.1, -0.05)) * shape - own, -0.2 * own, 0.25 * own)
            / unit
        )

    def curve(values: Floats, low: float) -> Curve:
        return (low, 0.0), (-0.15, values[0]), *zip(LEVELS, values, strict=True), (1.25, 0.0)

    side = straightened(frame.ovals[:, 1], _CHILD_WIDTH, _CHILD_WIDTHS)
    deep = straightened(frame.ovals[:, 2], _CHILD_DEPTH, _CHILD_DEPTHS)
    # The shoulders narrow the chest with them, and `flat_chest` takes its front.
    narrower = toward(_CHILD_SHOULDERS, frame.shoulders, 0.17, 0.05) * frame.shoulders / unit
    side -= narrower * np.interp(LEVELS, (0.35, 0.95), (0, 0.85))
    belly = np.interp(LEVELS, (0, 0.3, 0.6), (0, 0.012, 0))
    arm = toward(_CHILD_ARM, frame.arms[0].radii[0], 0.24, 0.06)
    leg = toward(_CHILD_LEG, frame.legs[0].radii[0], 0.18, 0.03)
    return Change(
        side=curve(side, -0.6),
        front=curve(deep * np.interp(LEVELS, (0.4, 0.7), (1, 0.4)) + belly, -0.4),
        back=curve(deep, -0.4),
        shoulders=(narrower, 0, -0.035),
        arm=(1.2 * arm, arm, 0.5 * arm, 0.75 * arm, 0.2 * arm),
        leg=(0.6 * leg, leg, 0.3 * leg, 0.8 * leg, 0),
        neck=toward(_CHILD_NECK, frame.neck[1], 0.24, 0.08),
        flat_chest=0.8,
    )


def _stoop(frame: Frame) -> Change:
    """The knees give, the upper back rounds, and the neck straightens again so that the head looks ahead."""
    _, knee, ankle = frame.level(np.minimum.accumulate(frame.legs[0].points[:, 2])).tolist()
    head = max(float(frame.level(frame.head)[2]), 1.25)
    shin, thigh = (ankle + knee) / 2, knee / 2
    legs = (ankle + 0.4 * (shin - ankle), 0), (shin, 5), (knee, 0), (thigh, -8)
    return Change(
        lean=(
            *(legs if ankle < knee < 0 else ()),
            (0, 0),
            (0.4, 10),
            (0.75, 26),
            (1.05, 37),
            (head + 0.08, 0),
        ),
        shrink=((-0.1, 0), (0.2, 0.05), (1, 0.05), (head, 0)),
    )
