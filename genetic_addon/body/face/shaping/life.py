"""How a face differs in a child, in the old and in a man: mostly a mix of its genes' own deformations."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ....math3d.arrays import Floats
from .genes import Layer
from .head import Field, Head, beyond, ramp
from .jaw import mid_cheek


@dataclass(frozen=True)
class Stage:
    genes: Mapping[str, float]
    """The value of each face gene."""
    cartoon: Mapping[str, float] = field(default_factory=dict)
    """What a cartoon adds to those, since it has no fine forms to change."""
    fields: tuple[tuple[Callable[[Head], Field], Layer], ...] = ()
    """What no gene does."""

    def values(self, stylised: float) -> dict[str, float]:
        names = {**self.genes, **self.cartoon}
        return {name: self.genes.get(name, 0) + stylised * self.cartoon.get(name, 0) for name in names}


def _round_head(head: Head) -> Field:
    """A child's head is wide and deep for its height, and its face is tucked in under the forehead."""
    behind = head.forward - head.ear.forward
    moves = head.moved(np.ones_like(behind), out=0.02 * head.out, forward=0.035 * behind)
    return moves + 0.35 * _small_face(head) + head.moved(_lower_face(head), forward=-0.015 * behind)


def _small_face(head: Head) -> Field:
    """The face shrinks towards the eyes, under a cranium that does not. The head settles on the neck."""
    chin = head["chin_bottom"].up
    below = beyond(-head.up, 4, 12) - beyond(-head.up, -chin, 12)
    behind = head.forward - head.ear.forward
    moves = head.moved(_lower_face(head), out=-0.025 * head.out, forward=-0.015 * behind)
    moves[2] = 0.085 * below * head.front + 0.04 * chin
    return moves


def _lower_face(head: Head) -> Floats:
    return head.front * ramp(head.up, 10, 0.8 * head["chin_bottom"].up)


def _sagging(head: Head) -> Field:
    """The cheek slides down against the fold beside the mouth, and hangs over the jaw."""
    cheek, wing, corner, chin = mid_cheek(head), head["nostril"], head["mouth"], head["chin"]
    moves = head.moved(head.around(cheek, (42, 0.8 * head.depth, 52), 0.2) * _off_mouth(head), up=-3.5)
    hollow = (cheek.out + 4, cheek.forward - 5, cheek.up + 6)
    moves += head.moved(head.around(hollow, (28, 40, 22)), out=-2.2, forward=-1.5)
    jowl = (0.5 * (corner.out + head.gonion.out) + 7, corner.forward - 26, chin.up + 8)
    moves += head.moved(head.around(jowl, (26, 40, 30), 0.1), out=3.2, forward=1.8, up=-3.8)
    # The fold runs from the wing of the nose, round the corner of the mouth, to the jaw.
    drop = head.rise("mouth", "nostril", 10)
    down = (wing.up + 4 - head.up) / drop
    line = wing.out + 2 + (corner.out + 7 - wing.out) * np.tanh(1.1 * np.maximum(down, 0))
    across = (head.out - line) / 5
    along = (
        ramp(down, -0.3, 0.3)
        * ramp(down, 2.4, 1.0)
        * ramp(head.forward, corner.forward - 35, corner.forward - 15)
    )
    creases = head.moved(along, forward=2.0 * np.exp(-((across - 1.7) ** 2) / 2) - 1.5 * np.exp(-(across**2)))
    lid = head["eyelid_lower"]
    trough = head.around((head.eye.out - 2, lid.forward, lid.up - 16), (1.4 * head.eye_width, 25, 8))
    return moves + (1 - head.stylised) * (creases + head.moved(trough, forward=-1.6))


def _off_mouth(head: Head) -> Floats:
    """Weights that spare the mouth's corners, since a mouth that sags with the cheeks looks cross."""
    return ramp(head.out, 0.7 * head["mouth"].out, head["mouth"].out + 22)


CHILD = Stage(
    {
        "skull_width": 0.55, "skull_height": 0.55, "skull_depth": -0.1, "forehead_slope": 0.15,
        "forehead_height": 0.3, "brow_ridge": -0.3, "brow_thickness": -0.35, "brow_tilt": -0.3,
        "brow_height": 0.2, "eye_size": 0.45, "eye_opening": 0.7, "eye_tilt": -0.2, "eye_bags": -0.3,
        "nose_length": -0.15, "nose_width": -0.15, "nose_depth": -0.7, "nose_bridge": -0.45,
        "nose_bridge_width": 0.15, "nose_hump": -0.45, "nose_tilt": 0.45, "mouth_width": -0.7,
        "mouth_depth": 0.15, "upper_lip": 0.1, "mouth_corners": 0.15, "cheek_fullness": 0.4,
        "cheekbone_height": -0.2, "jaw_width": -0.2, "jaw_angle": -0.5, "chin_width": 0.1,
        "chin_height": -0.55, "ear_size": -0.35, "ear_angle": -0.2,
    },
    {
        "face_length": -0.2, "brow_height": 0.2, "eye_size": 0.1, "eye_height": -0.3, "nose_tip_size": -0.4,
        "cheek_fullness": -0.25,
    },
    ((_round_head, "bone"),),
)  # fmt: skip
"""A child of eight."""
INFANT = Stage(
    {
        "skull_width": 0.2, "skull_height": 0.2, "forehead_slope": 0.4, "brow_ridge": -0.3,
        "brow_thickness": -0.35, "brow_arch": -0.3, "brow_height": 0.25, "eye_size": 0.28, "eye_opening": 0.1,
        "nose_length": -0.5, "nose_depth": -0.3, "nose_bridge": -0.6, "nose_bridge_width": 0.3,
        "nose_tilt": 0.2, "nose_tip_size": 0.25, "mouth_width": -0.1, "cheek_fullness": 0.9,
        "cheekbone_width": -0.7, "jaw_width": 0.2, "chin_width": 0.45, "chin_depth": -0.3,
        "double_chin": 0.45, "face_length": -0.35,
    },
    fields=((_small_face, "bone"),),
)  # fmt: skip
"""What a child of three has besides."""
OLD = Stage(
    {
        "forehead_height": 0.4, "temple_width": -0.5, "brow_tilt": -0.5,
        "brow_thickness": -0.2, "eye_size": -0.25, "eye_depth": -0.5, "eye_opening": -0.45, "eye_tilt": -0.55,
        "eyelid_fold": 0.85, "eye_bags": 1.4, "nose_length": 0.25, "nose_width": 0.35, "nose_depth": 0.3,
        "nose_tilt": -0.65, "nose_tip_size": 0.5, "upper_lip": -0.85, "lower_lip": -0.85,
        "mouth_corners": 0.1, "mouth_height": -0.4, "mouth_depth": -0.4, "cheekbone_height": -0.2,
        "jaw_depth": 0.2, "chin_height": -0.3, "double_chin": 1.1, "ear_size": 0.5, "ear_lobe": 0.7,
    },
    {
        "face_length": 0.5, "eye_size": -0.45, "eye_opening": -0.8, "eye_height": 0.3, "brow_tilt": -0.3,
        "brow_thickness": 0.6, "nose_length": 0.3, "nose_width": 0.3, "nose_depth": 0.4, "nose_tip_size": 0.3,
        "jaw_width": 0.5, "jaw_angle": 0.5, "ear_size": 0.3,
    },
    ((_sagging, "skin"),),
)  # fmt: skip
"""A person of eighty."""
MALE = Stage(
    {
        "face_length": 0.25, "forehead_slope": -0.6, "brow_ridge": 0.9, "brow_height": -0.55,
        "brow_arch": -0.5, "brow_thickness": 0.6, "eye_size": -0.35, "eye_opening": -0.3, "eye_depth": -0.4,
        "eye_tilt": -0.2, "nose_length": 0.2, "nose_width": 0.35, "nose_depth": 0.4, "nose_bridge": 0.4,
        "nose_hump": 0.3, "nose_tilt": -0.3, "cheekbone_height": -0.4, "cheek_fullness": -0.3,
        "mouth_width": 0.2, "upper_lip": -0.3, "lower_lip": -0.2, "jaw_width": 0.45, "jaw_angle": 0.6,
        "chin_width": 0.6, "chin_height": 0.5, "chin_depth": 0.4,
    }
)  # fmt: skip
"""The whole way from a woman's face to her brother's."""
