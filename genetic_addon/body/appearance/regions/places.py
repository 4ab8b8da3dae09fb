"""Says where points lie on a head: on its cheeks, scalp, brows, eyes or mouth."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats
from ...face.model import Face


@dataclass(frozen=True, eq=False)
class FaceChart:
    """Points as seen from the front, with both halves of the face folded onto the left.

    The unit is the distance between the eyes' outer corners.
    """

    x: Floats
    """(n,) from the midline."""
    z: Floats
    front: Bools
    """(n,): whether each is before the ears."""
    marks: Mapping[str, Floats]
    """(2,) for each landmark, without its side."""

    @classmethod
    def of(cls, landmarks: Mapping[str, Floats], positions: Floats) -> FaceChart:
        left, right = landmarks["eye_outer_l"], landmarks["eye_outer_r"]
        origin, span = (left + right) / 2, max(float(np.linalg.norm(left - right)), 1e-9)
        marks = {}
        for name in (name for name in landmarks if not name.endswith("_r")):
            pair = np.array([landmarks[name], landmarks[name[:-1] + "r" if name.endswith("_l") else name]])
            x, _, z = ((pair - origin) / span).T
            marks[name.removesuffix("_l")] = np.array([np.abs(x).mean(), z.mean()], np.float32)
        x, _, z = ((positions - origin.astype(np.float32)) / np.float32(span)).T
        return cls(np.abs(x), np.ascontiguousarray(z), positions[:, 1] < landmarks["ear_bottom_l"][1], marks)

    def level(self, name: str) -> float:
        return float(self.marks[name][1])

    def radius(self, centre: Floats | tuple[float, float], width: float, height: float) -> Floats:
        """Return (n,): 1 on the ellipse with these half-axes, and large behind the ears."""
        across, up = (self.x - centre[0]) / max(width, 1e-3), (self.z - centre[1]) / max(height, 1e-3)
        return np.where(self.front, np.sqrt(across * across + up * up), np.float32(99))

    @property
    def eye(self) -> tuple[Floats, float, float]:
        """The centre and half-axes of the eye's opening."""
        inner, outer = self.marks["eye_inner"], self.marks["eye_outer"]
        upper, lower = self.level("eyelid_upper"), self.level("eyelid_lower")
        centre = np.array([(inner[0] + outer[0]) / 2, (upper + lower) / 2], np.float32)
        return centre, float(outer[0] - inner[0]) / 2, max((upper - lower) / 2, 0.04)

    @property
    def lips(self) -> Floats:
        """(n,): 1 on the outline of the lips."""
        upper, lower = self.level("lip_upper"), self.level("lip_lower")
        width = float(self.marks["mouth"][0])
        return self.radius((0, (upper + lower) / 2), width, max((upper - lower) / 2, 0.05))

    @property
    def brows(self) -> Floats:
        """(n,): below 1 where a brow may be."""
        centre, width, _ = self.eye
        height = np.clip(0.8 * (self.level("brow") - self.level("eyelid_upper")), 0.1, 0.2)
        return self.radius((centre[0] + 0.02, self.level("brow")), 2.1 * width, float(height))


@dataclass(frozen=True, eq=False)
class Places:
    """Each is (n,), and true only on the head and neck."""

    cheeks: Bools
    """Where a face is surest to be bare."""
    face: Bools
    scalp: Bools
    back: Bools
    """The back of the skull, which hair covers and a hat seldom does."""
    nape: Bools
    low: Bools
    """Below where short hair ends."""
    brows: Bools
    eyes: Bools
    lips: Bools
    beard: Bools
    hairless: Bools
    """Around the eyes, nose and lips, whose shadows are no hair."""


def places_on(face: Face, positions: Floats, head: Bools, on_head: Bools) -> Places:
    """`head` has all points at the head and neck, and `on_head` those of their own surface."""
    chart = FaceChart.of(face.landmarks, positions)
    x, z, level = chart.x, chart.z, chart.level
    centre, width, height = chart.eye
    eye_x, eye_z = centre
    front, chin, lips = chart.front & head, level("chin_bottom"), chart.lips

    def depth(landmark: str) -> Floats:
        return (positions[:, 1] - face.landmarks[landmark][1]) / face.eye_span

    behind, deep = head & (depth("ear_top_l") > 0.25), depth("mouth_l")
    close = (depth("skull_back") < 0.45) & (x < chart.marks["ear_top"][0] + 0.3)  # A hat's brim is not.
    sockets = (chart.radius(centre, 1.5 * width, height + 0.08) < 1) | (chart.radius((0, 0), 0.14, 0.1) < 1)
    lids = (np.abs(x - eye_x) < 1.3 * width) & (np.abs(z - eye_z) < 0.68 * (level("brow") - eye_z))
    nose = (z < eye_z) & (z > level("nose_base") - 0.03) & (x < 0.55)
    in_mouth = (x < 0.42) & (deep > 0.08) & (z > chin + 0.15) & (z < eye_z)
    hairless = front & (sockets | lids | nose | in_mouth | (lips < 1.15))
    cheeks = front & on_head & (z < eye_z - height - 0.04) & (z > level("lip_upper")) & (x < 0.55)
    cheeks[cheeks] = _is_foremost(x[cheeks], eye_z - z[cheeks], deep[cheeks])
    return Places(
        cheeks=cheeks,
        face=front & (x < 0.62) & (z > chin) & (z < level("brow") + 0.2),
        scalp=head & ((z > level("brow") + 0.25) | (behind & (z > level("ear_bottom")))),
        back=behind & close & (z > level("ear_bottom")) & (z < level("brow") + 0.1),
        nape=head & (depth("ear_bottom_l") > -0.1) & (z > chin - 0.1),
        low=z < (level("ear_bottom") + chin) / 2,
        brows=front & (chart.brows < 1) & (z > level("eyelid_upper") + 0.03),
        eyes=front & (chart.radius(centre, 1.15 * width, 1.25 * height) < 1),
        lips=front & on_head & (lips < 0.8) & (deep < 0),
        beard=front & on_head & ~hairless & (z < level("nose_tip")) & (z > chin - 0.2),
        hairless=hairless,
    )


def _is_foremost(x: Floats, down: Floats, depths: Floats) -> Bools:
    """Return which points are seen from the front, and so are not inside the mouth."""
    columns = (x // 0.1 * 100 + down // 0.1).astype(np.intp)
    nearest = np.full(columns.max(initial=0) + 1, np.inf)
    np.minimum.at(nearest, columns, depths)
    return depths < nearest[columns] + 0.12


def places_by_bounds(positions: Floats, head: Bools, bare: Bools) -> Places:
    """Guess the places on a head without landmarks, from the box around its `bare` points."""
    low, high = positions[bare].min(axis=0), positions[bare].max(axis=0)
    x, y, z = ((positions - low) / np.maximum(high - low, 1e-9)).T
    nowhere, front = np.zeros(len(positions), bool), head & (y < 0.4)
    return Places(
        cheeks=front & (z > 0.2) & (z < 0.55) & (np.abs(x - 0.5) < 0.3),
        face=nowhere,
        scalp=head & ((z > 0.75) | ((y > 0.65) & (z > 0.4))),
        back=head & (y > 0.65) & (z > 0.4) & (z < 0.7),
        low=z < 0.25,
        brows=nowhere,
        eyes=nowhere,
        nape=nowhere,
        lips=nowhere,
        beard=nowhere,
        hairless=front & (z < 0.65),
    )
