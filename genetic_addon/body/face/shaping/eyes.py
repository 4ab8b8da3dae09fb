"""The genes of the brows and the eyes."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats
from .genes import face_gene
from .head import Field, Head, ramp


@face_gene("brows", "low", "high", "skin", least=-0.7, openness=0.4, relief=-0.3)
def brow_height(head: Head) -> Field:
    return head.moved(_brow(head), up=0.24 * _brow_gap(head))


@face_gene("brows", "falling", "rising", "skin", slant=0.5)
def brow_tilt(head: Head) -> Field:
    return head.moved(_brow(head), up=0.17 * _brow_gap(head) * np.tanh(_along_brow(head)))


@face_gene("brows", "straight", "arched", "skin")
def brow_arch(head: Head) -> Field:
    arch = np.exp(-1.5 * (_along_brow(head) - 0.3) ** 2) - 0.45
    return head.moved(_brow(head), up=0.22 * _brow_gap(head) * arch)


@face_gene("brows", "thin", "thick", "skin", strength=0.3)
def brow_thickness(head: Head) -> Field:
    above = (head.up - head["brow"].up) / 8
    return head.moved(_brow(head), up=3.2 * above * np.exp(-(above**2) / 2))


@face_gene("brows", "close", "far", "skin", breadth=0.2)
def brow_spacing(head: Head) -> Field:
    return head.moved(_brow(head) * head.aside * ramp(_along_brow(head), 2.0, -1.0), out=4)


@face_gene("brows", "flat", "heavy", "skin", relief=0.5, strength=0.3, cartoon=0.5)
def brow_ridge(head: Head) -> Field:
    ridge = head.around((0, head["brow"].forward, head["brow"].up), (2.6 * head.eye.out, 60, 38), 0.25)
    return head.moved(ridge * ramp(head.up, head.eye.up, head["brow"].up), forward=3)


@face_gene("eyes", "small", "large", openness=0.5)
def eye_size(head: Head) -> Field:
    # Large eyes have less room to grow.
    share = min(0.14, 2.1 / max(head.eye_width, head.eye_height))
    return head.scaled(head.near_eye, head.eye, (share, share, share))


@face_gene("eyes", "close", "far", breadth=0.45, cartoon=1.1)
def eye_spacing(head: Head) -> Field:
    inner = max(head["eye_inner"].out, 6.0)
    return head.moved(
        _orbit(head) * ramp(head.out, -inner, inner) * np.tanh(2 * head.out / inner),
        out=min(0.22 * inner, 3.6),
    )


@face_gene("eyes", "low", "high")
def eye_height(head: Head) -> Field:
    return head.moved(_orbit(head), up=3.2)


@face_gene("eyes", "deep-set", "prominent", relief=-0.5, cartoon=0.4)
def eye_depth(head: Head) -> Field:
    return head.moved(head.near_eye, forward=2.3)


@face_gene("eyes", "falling", "rising", "skin", slant=0.7, cartoon=1.0)
def eye_tilt(head: Head) -> Field:
    angle = 0.13
    turned = head.moved(
        _lids(head), out=-angle * (head.up - head.eye.up), up=angle * (head.out - head.eye.out)
    )
    return _over_eyeball(head, turned)


@face_gene("eyes", "narrow", "wide", "skin", least=-0.8, openness=0.7, cartoon=1.0)
def eye_opening(head: Head) -> Field:
    above = _above_corners(head)
    return _over_eyeball(head, head.moved(_lids(head), up=min(0.22, 2 / head.eye_height) * above))


@face_gene("eyes", "open", "hooded", "skin", openness=-0.4, cartoon=0.2)
def eyelid_fold(head: Head) -> Field:
    gap, lid = _brow_gap(head), head["eyelid_upper"]
    fold = (head.eye.out + 0.3 * head.eye_width, lid.forward, lid.up + 0.45 * gap)
    weights = head.around(fold, (1.7 * head.eye_width, 30, gap)) * ramp(head.up, lid.up - 3, fold[2])
    return head.moved(weights, forward=1.5, up=-0.1 * gap)


@face_gene("eyes", "flat", "full", "skin", build=0.2, cartoon=0.2)
def eye_bags(head: Head) -> Field:
    lid = head["eyelid_lower"]
    weights = head.around((head.eye.out + 3, lid.forward, lid.up - 8), (1.35 * head.eye_width, 25, 11))
    return head.moved(weights * ramp(head.up, lid.up, lid.up - 5), forward=1.3, up=-0.6)


def _brow_gap(head: Head) -> float:
    return min(head.rise("eyelid_upper", "brow", 6), 18)


def _along_brow(head: Head) -> Floats:
    """About -1 at the brow's inner end, and 1 at its outer end."""
    return (head.out - head.eye.out) / (head.eye_width + 5)


def _brow(head: Head) -> Floats:
    lid, gap = head["eyelid_upper"].up, _brow_gap(head)
    brow = max(head["brow"].up, lid + gap)
    band = ramp(head.up, lid - 1, lid + gap + 2) * ramp(head.up, brow + 62, brow + 8)
    outer = head["eye_outer"].out
    return band * ramp(head.out, outer + 32, outer + 8) * head.front


def _orbit(head: Head) -> Floats:
    """The eye with its brow."""
    centre = (head.eye.out, head.eye.forward, head.eye.up + 5)
    return head.around(centre, (head.eye_width + 38, 90, head.eye_height + 45), 0.4)


def _above_corners(head: Head) -> Floats:
    """How far each point lies above the line through the eye's corners."""
    inner, outer = head["eye_inner"], head["eye_outer"]
    slope = float(np.clip((outer.up - inner.up) / (2 * head.eye_width), -0.4, 0.4))
    return head.up - (inner.up + outer.up) / 2 - slope * (head.out - head.eye.out)


def _lids(head: Head) -> Floats:
    away = np.abs(head.up - head.eye.up)
    return head.near_eye * ramp(away, head.eye_height + 16, head.eye_height + 1)


def _over_eyeball(head: Head, field: Field) -> Field:
    """Add the depth that keeps the lids at their distance from the eyeball as they slide over it."""
    if head.eyeball:
        out, forward, up = (values - at for values, at in zip(head.points, head.eyeball, strict=True))
        on_ball = ramp(np.hypot(out, up), 1.4 * head.eye_radius, 0.7 * head.eye_radius)
        field[1] -= on_ball * (field[0] * out + field[2] * up) / np.maximum(forward, 0.7 * head.eye_radius)
    return field


GENES = (
    brow_height, brow_tilt, brow_arch, brow_thickness, brow_spacing, brow_ridge, eye_size, eye_spacing,
    eye_height, eye_depth, eye_tilt, eye_opening, eyelid_fold, eye_bags,
)  # fmt: skip
