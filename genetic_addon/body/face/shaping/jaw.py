"""The genes of the cheeks, the jaw and the chin."""

from __future__ import annotations

from ....math3d.arrays import Floats
from .genes import face_gene
from .head import Field, Head, Place, ramp


@face_gene("cheeks", "narrow", "wide", breadth=0.5, cartoon=0.8)
def cheekbone_width(head: Head) -> Field:
    cheek = head.cheekbone
    centre = cheek._replace(up=cheek.up - 4)
    return head.moved(head.around(centre, (0.75 * cheek.out, 0.9 * head.depth, 52), 0.15), out=3.4)


@face_gene("cheeks", "flat", "high", relief=-0.2, slant=0.3, cartoon=0.5)
def cheekbone_height(head: Head) -> Field:
    centre = (head["eye_outer"].out + 5, head.eye.forward - 8, head["eyelid_lower"].up - 23)
    return head.moved(head.around(centre, (36, 50, 32), 0.1), out=1.3, forward=2.4, up=1.8)


@face_gene("cheeks", "hollow", "full", "skin", least=-0.7, build=0.25, breadth=0.3, cartoon=0.9)
def cheek_fullness(head: Head) -> Field:
    centre = mid_cheek(head)
    weights = head.around(
        centre._replace(up=centre.up - 5), (0.75 * head.cheekbone.out, 0.85 * head.depth, 58), 0.1
    )
    return head.moved(weights * head.aside, out=4.8, forward=2.6)


@face_gene("jaw", "narrow", "wide", build=0.15, breadth=0.2, strength=0.55, cartoon=0.65)
def jaw_width(head: Head) -> Field:
    lower = ramp(head.up, head.cheekbone.up + 5, head.gonion.up)
    return head.moved(lower * _before_nape(head) * ramp(head.out, -15, head.gonion.out), out=0.11 * head.out)


@face_gene("jaw", "tapering", "square", strength=0.6, cartoon=0.4)
def jaw_angle(head: Head) -> Field:
    jaw = head.gonion
    weights = head.around((jaw.out, jaw.forward + 10, jaw.up - 10), (jaw.out, 65, 50), 0.15)
    return head.moved(weights * head.aside, out=1.5, up=-5)


@face_gene("jaw", "receding", "jutting", strength=0.4, cartoon=0.7)
def jaw_depth(head: Head) -> Field:
    return head.moved(ramp(head.up, head["nose_base"].up + 5, head["chin"].up) * head.front, forward=3.8)


@face_gene("jaw", "pointed", "broad", strength=0.55, breadth=0.25, cartoon=0.45)
def chin_width(head: Head) -> Field:
    return head.moved(_chin(head, 58), out=0.24 * head.out)


@face_gene("jaw", "short", "long", length=0.15, strength=0.3, cartoon=1.0)
def chin_height(head: Head) -> Field:
    lip, height = head["lip_lower"].up, head.rise("chin_bottom", "lip_lower", 12)
    weights = ramp(head.up, lip + 4, lip - height) * ramp(head.out, 1.4 * head.gonion.out, 10)
    return head.moved(weights * head.front, up=-0.19 * height)


@face_gene("jaw", "receding", "prominent", strength=0.4, relief=0.3, cartoon=0.7)
def chin_depth(head: Head) -> Field:
    return head.moved(_chin(head, 45), forward=3.5)


@face_gene("jaw", "lean", "full", "skin", build=0.3, cartoon=0.6)
def double_chin(head: Head) -> Field:
    chin, throat = head["chin_bottom"], head["throat"]
    centre = (0, 0.35 * chin.forward + 0.65 * throat.forward, (chin.up + throat.up) / 2 - 3)
    return head.moved(head.around(centre, (62, 42, 32), 0.1), out=0.07 * head.out, forward=2.5, up=-5)


def mid_cheek(head: Head) -> Place:
    """The soft part of the cheek, between the cheekbone and the jaw."""
    out = 0.42 * (head.cheekbone.out + head.gonion.out)
    return Place(out, head.eye.forward - 0.18 * head.depth, (head["nose_base"].up + head["lip_seam"].up) / 2)


def _before_nape(head: Head) -> Floats:
    return ramp(head.forward, head.eye.forward - 1.7 * head.depth, head.eye.forward - 0.8 * head.depth)


def _chin(head: Head, width: float) -> Floats:
    chin, height = head["chin"], head.rise("chin_bottom", "lip_lower", 12)
    weights = head.around((0, chin.forward - 5, chin.up - 0.2 * height), (width, 60, 1.3 * height), 0.2)
    return weights * ramp(head.up, head["lip_seam"].up, chin.up)


GENES = (
    cheekbone_width, cheekbone_height, cheek_fullness, jaw_width, jaw_angle, jaw_depth, chin_width,
    chin_height, chin_depth, double_chin,
)  # fmt: skip
