"""The genes of the mouth."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats
from .genes import face_gene
from .head import Field, Head, ramp


@face_gene("mouth", "narrow", "wide", needs="lip_seam", breadth=0.4, fullness=0.3)
def mouth_width(head: Head) -> Field:
    return head.moved(_mouth(head), out=0.18 * head.out)


@face_gene("mouth", "low", "high", needs="lip_seam", length=-0.3)
def mouth_height(head: Head) -> Field:
    return head.moved(_mouth(head), up=0.15 * min(head.rise("lip_seam", "nose_base", 8), 24))


@face_gene("mouth", "receding", "protruding", needs="lip_seam", fullness=0.5, relief=-0.2, cartoon=0.7)
def mouth_depth(head: Head) -> Field:
    seam = head["lip_seam"]
    weights = head.around((0, seam.forward - 15, seam.up), (2.4 * _width(head), 80, 45), 0.3)
    return head.moved(weights, forward=3.2)


@face_gene("mouth", "thin", "full", "skin", needs="lip_seam", least=-0.65, fullness=0.75, cartoon=0.8)
def upper_lip(head: Head) -> Field:
    return _lip(head, 1, head.rise("lip_seam", "lip_upper", 3), head.rise("lip_upper", "nose_base", 6) + 4)


@face_gene("mouth", "thin", "full", "skin", needs="lip_seam", least=-0.65, fullness=0.75, cartoon=0.8)
def lower_lip(head: Head) -> Field:
    return _lip(head, -1, head.rise("lip_lower", "lip_seam", 3), head.rise("chin", "lip_lower", 10))


@face_gene("mouth", "down", "up", "skin", needs="lip_seam", least=-0.35)
def mouth_corners(head: Head) -> Field:
    width = _width(head)
    weights = head.around(head["mouth"], (1.05 * width, 45, 24), 0.1)
    return head.moved(weights, up=0.085 * width)


@face_gene("mouth", "flat", "peaked", "skin", needs="lip_seam", cartoon=0.3)
def cupids_bow(head: Head) -> Field:
    lip, width = head["lip_upper"], _width(head)
    weights = head.around((0, lip.forward, lip.up), (width, 25, head.rise("lip_seam", "lip_upper", 3) + 4))
    return head.moved(weights, up=0.8 * np.exp(-((head.out / (0.17 * width) - 1.5) ** 2)) - 0.3)


def _width(head: Head) -> float:
    """Half the width between the corners."""
    return max(head["mouth"].out, 8.0)


def _mouth(head: Head) -> Floats:
    seam, width = head["lip_seam"], _width(head)
    upper = ramp(head.up, head["nose_base"].up + 14, head["lip_upper"].up)
    lower = ramp(head.up, head["chin_bottom"].up - 5, head["lip_lower"].up)
    depth = ramp(head.forward, seam.forward - 85, seam.forward - 35)
    return upper * lower * depth * ramp(head.out, width + 42, 0.8 * width)


def _lip(head: Head, way: int, height: float, room: float) -> Field:
    """Thicken the lip above (1) or below (-1) the seam, which stays shut. The skin yields within `room`."""
    seam, corner, width = head["lip_seam"], head["mouth"], _width(head)
    line = seam.up + (corner.up - seam.up) * np.minimum(head.out / width, 1) ** 2
    away = np.maximum(way * (head.up - line), 0)
    across = ramp(head.out, 1.35 * width, 0.35 * width)
    weights = across * ramp(head.forward, corner.forward - 25, corner.forward - 5)
    weights *= np.minimum(away / height, 1) * ramp(away, height + room, height)
    share = min(0.38, 0.33 * room / height)
    return head.moved(weights, forward=0.16 * height, up=way * share * height)


GENES = (mouth_width, mouth_height, mouth_depth, upper_lip, lower_lip, mouth_corners, cupids_bow)
