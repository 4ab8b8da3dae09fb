"""The genes of the skull, the forehead and the ears."""

from __future__ import annotations

from ....math3d.arrays import Floats
from .genes import face_gene
from .head import Field, Head, beyond, ramp


@face_gene("head", "narrow", "wide", breadth=0.6)
def skull_width(head: Head) -> Field:
    return head.moved(ramp(head.up, head["lip_seam"].up, head["forehead"].up), out=0.065 * _outside(head))


@face_gene("head", "low", "high", length=-0.2)
def skull_height(head: Head) -> Field:
    return head.moved(beyond(head.up, head["brow"].up + 25, 20), up=0.09)


@face_gene("head", "short", "long", breadth=-0.3)
def skull_depth(head: Head) -> Field:
    return head.moved(beyond(-head.forward, -head.ear.forward, 25), forward=-0.11)


@face_gene("head", "narrow", "wide", breadth=0.6, cartoon=1.1)
def face_width(head: Head) -> Field:
    return head.moved(1 - 0.6 * ramp(head.up, 0, head["crown"].up), out=0.07 * head.out)


@face_gene("head", "short", "long", length=0.75)
def face_length(head: Head) -> Field:
    below = head["chin_bottom"].up
    return head.moved(head.front * (beyond(-head.up, 0, 12) - beyond(-head.up, -below, 12)), up=-0.08)


@face_gene("forehead", "low", "high")
def forehead_height(head: Head) -> Field:
    brow, height = head["brow"].up, head.rise("brow", "crown", 40)
    band = ramp(head.up, brow, brow + 0.5 * height) - 0.6 * ramp(
        head.up, brow + 0.5 * height, brow + 1.2 * height
    )
    return head.moved(band * head.front, up=0.085 * height)


@face_gene("forehead", "sloping", "upright", relief=-0.3, cartoon=0.8)
def forehead_slope(head: Head) -> Field:
    brow, height = head["brow"].up, head.rise("brow", "crown", 40)
    return head.moved(ramp(head.up, brow - 5, brow + 0.7 * height) * head.front, forward=5.5)


@face_gene("forehead", "narrow", "wide", breadth=0.4, cartoon=0.7)
def temple_width(head: Head) -> Field:
    temple = (head.cheekbone.out, head.eye.forward - 0.4 * head.depth, head["brow"].up + 12)
    return head.moved(head.around(temple, (45, 0.9 * head.depth, 50), 0.2) * head.aside, out=2.6)


@face_gene("ears", "small", "large", needs="ear_top_l", length=0.3, cartoon=1.2)
def ear_size(head: Head) -> Field:
    root = (_ear_root(head), head.ear.forward + 10, head.ear.up)
    return head.scaled(_ear(head), root, (0.16, 0.17, 0.17))


@face_gene("ears", "flat", "protruding", needs="ear_top_l")
def ear_angle(head: Head) -> Field:
    return head.moved(_ear(head) * beyond(head.out, _ear_root(head), 4), out=0.26, forward=0.12)


@face_gene("ears", "short", "long", needs="ear_top_l")
def ear_lobe(head: Head) -> Field:
    lobe, height = head["ear_bottom"], head.rise("ear_bottom", "ear_top", 20)
    weights = head.around(lobe, (30, 0.5 * height, 0.55 * height), 0.2)
    return head.moved(weights * ramp(head.out, lobe.out - 20, lobe.out + 2), up=-0.07 * height)


def _outside(head: Head) -> Floats:
    """How far each point lies from the midline, discounting the eyes, which have a gene of their own."""
    return head.out * ramp(head.out, -head.eye.out, 2 * head.eye.out)


def _ear_root(head: Head) -> float:
    return min(head["ear_top"].out, head["ear_bottom"].out) - 2


def _ear(head: Head) -> Floats:
    height, root = head.rise("ear_bottom", "ear_top", 20), _ear_root(head)
    weights = head.around(head.ear, (1.2 * height, 0.75 * height, height), 0.5)
    return weights * ramp(head.out, root - 20, root + 4)


GENES = (
    skull_width, skull_height, skull_depth, face_width, face_length, forehead_height, forehead_slope,
    temple_width, ear_size, ear_angle, ear_lobe,
)  # fmt: skip
