"""The genes of the nose."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats
from .genes import face_gene
from .head import Field, Head, beyond, ramp


@face_gene("nose", "short", "long", needs="nose_tip", length=0.15, relief=0.3)
def nose_length(head: Head) -> Field:
    root, base = head["nose_root"].up, head["nose_base"].up
    # The mouth goes part of the way, so that the upper lip is not crushed.
    down = ramp(head.up, root + 5, base + 6) * (1 - 0.25 * ramp(head.up, base + 4, head["lip_upper"].up))
    down *= ramp(head.up, head["chin_bottom"].up - 10, head["lip_upper"].up)
    across = ramp(head.out, _width(head) + 38, 0.8 * _width(head))
    depth = ramp(head.forward, head["nostril"].forward - 75, head["nostril"].forward - 20)
    return head.moved(down * across * depth, up=-0.12 * _length(head))


@face_gene("nose", "narrow", "wide", needs="nose_tip", least=-0.75, breadth=0.4, fullness=0.5)
def nose_width(head: Head) -> Field:
    wing, width = head["nostril"], _width(head)
    weights = head.around((0, wing.forward + 5, wing.up + 3), (2.7 * width, 60, 0.85 * _length(head)), 0.3)
    return head.moved(weights * _above_lip(head), out=0.23 * head.out)


@face_gene("nose", "flat", "projecting", needs="nose_tip", relief=0.65)
def nose_depth(head: Head) -> Field:
    tip, wing = head["nose_tip"], head["nostril"]
    weights = head.around((0, tip.forward, tip.up + 4), (2 * _width(head), 70, 0.95 * _length(head)), 0.4)
    return head.moved(weights * _above_lip(head) * beyond(head.forward, wing.forward, 6), forward=0.2)


@face_gene("nose", "low", "high", needs="nose_tip", least=-0.8, relief=0.7, cartoon=0.8)
def nose_bridge(head: Head) -> Field:
    return head.moved(
        _ridge(head, 0.08, 1.5, 0.8) * beyond(head.forward, head["eye_inner"].forward, 4), forward=0.24
    )


@face_gene("nose", "narrow", "wide", needs="nose_tip", least=-0.7, breadth=0.3, fullness=0.3)
def nose_bridge_width(head: Head) -> Field:
    return head.moved(_ridge(head, 0.25, 1.5, 0.75), out=0.26 * head.out)


@face_gene("nose", "concave", "convex", needs="nose_tip", relief=0.4, cartoon=0.6)
def nose_hump(head: Head) -> Field:
    return head.moved(_ridge(head, 0.52, 1.0, 0.48), forward=2.0)


@face_gene("nose", "drooping", "upturned", needs="nose_tip", relief=-0.3, length=-0.3)
def nose_tilt(head: Head) -> Field:
    tip = head["nose_tip"]
    weights = head.around(tip, (1.7 * _width(head), 45, 0.6 * _length(head)), 0.3) * _above_lip(head)
    return head.moved(weights * beyond(head.forward, head["nostril"].forward, 6), up=0.16)


@face_gene("nose", "pointed", "bulbous", needs="nose_tip", least=-0.7, fullness=0.5, breadth=0.3)
def nose_tip_size(head: Head) -> Field:
    tip, width = head["nose_tip"], _width(head)
    centre = (0, tip.forward - 0.45 * width, tip.up)
    return head.scaled(head.around(centre, (1.3 * width,) * 3, 0.2), centre, (0.24, 0.08, 0.16))


@face_gene("nose", "low", "raised", needs="nose_tip", cartoon=0.5)
def nostril_height(head: Head) -> Field:
    width = _width(head)
    weights = head.around(head["nostril"], (1.1 * width, 30, width), 0.2)
    return head.moved(weights * np.minimum(head.out / (0.7 * width), 1), up=0.07 * width)


def _length(head: Head) -> float:
    return head.rise("nose_base", "nose_root", 20)


def _width(head: Head) -> float:
    """Half the width across the wings."""
    return max(head["nostril"].out, 8.0)


def _above_lip(head: Head) -> Floats:
    base = head["nose_base"].up
    return ramp(head.up, base - head.rise("lip_seam", "nose_base", 10), base + 2)


def _ridge(head: Head, down: float, width: float, length: float) -> Floats:
    """Weights around a place on the ridge, which lies the share `down` of the way from root to tip."""
    centre = tuple(a + down * (b - a) for a, b in zip(head["nose_root"], head["nose_tip"], strict=True))
    return head.around(centre, (width * _width(head), 40, length * _length(head)), 0.1)


GENES = (
    nose_length, nose_width, nose_depth, nose_bridge, nose_bridge_width, nose_hump, nose_tilt, nose_tip_size,
    nostril_height,
)  # fmt: skip
