"""What is known of a humanoid's head: its landmarks, and which of its vertices are what."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints

MIDLINE = (
    "crown", "skull_back", "forehead", "nose_root", "nose_tip", "nose_base", "lip_upper", "lip_seam",
    "lip_lower", "chin", "chin_bottom", "throat",
)  # fmt: skip
PAIRED = (
    "brow", "eye_inner", "eye_outer", "eyelid_upper", "eyelid_lower", "nostril", "mouth", "cheek", "jaw",
    "ear_top", "ear_bottom",
)  # fmt: skip
LANDMARKS = (*MIDLINE, *(f"{name}_{side}" for name in PAIRED for side in "lr"))
"""The character's left is +X. `mouth` is the mouth's corner, and `cheek` the outside of the cheekbone."""


def feature_of(landmark: str) -> str:
    """Return what a landmark is part of: `nostril_l` gives "nose"."""
    word = landmark.partition("_")[0]
    return {"nostril": "nose", "lip": "mouth", "eyelid": "eye"}.get(word, word)


def opposite(landmark: str) -> str:
    """Return the same landmark on the other side. One on the midline is its own."""
    return landmark if landmark in MIDLINE else landmark[:-1] + ("r" if landmark.endswith("l") else "l")


@dataclass(frozen=True, eq=False)
class Eyeball:
    side: str
    """"l" or "r"."""
    vertices: Mapping[str, Ints]
    """By part. They include the cornea and the iris, where those are separate."""
    centre: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Face:
    """It is in the template's space, on the parts' positions with every key at 0."""

    landmarks: Mapping[str, Floats]
    """(3,) for every name in `LANDMARKS`."""
    skin: Mapping[str, Bools]
    """(vertices,) by part: the surface of the head and neck, with the inside of the mouth.

    It has no hair, hat or glasses, unless they are modelled as one surface and material with it.
    """
    guessed: frozenset[str] = frozenset()
    """The landmarks that were placed by proportion alone, because the head does not show the feature."""
    eyeballs: tuple[Eyeball, ...] = ()
    """Empty where the eyes are painted, flat or closed."""
    teeth: Mapping[str, Bools] = field(default_factory=dict)
    """(vertices,) by part: teeth, gums and tongue."""
    eyes: Mapping[str, Bools] = field(default_factory=dict)
    """(vertices,) by part: the eyes' own meshes, whether round or flat. Empty where they are painted."""
    decals: Mapping[str, Bools] = field(default_factory=dict)
    """(vertices,) by part: the small meshes that show on the face, such as brows, lashes or a flat mouth."""
    corrected: frozenset[str] = frozenset()
    """The landmarks that the artist placed."""

    @property
    def eye_span(self) -> float:
        """The distance between the eyes' outer corners, which is the unit of a face's measurements."""
        return float(np.linalg.norm(self.landmarks["eye_outer_l"] - self.landmarks["eye_outer_r"]))
