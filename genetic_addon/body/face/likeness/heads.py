"""A parent's head, in a space in which heads of any size and unit can be compared."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....math3d.arrays import Bools, Floats, transformed
from ....math3d.vectors import units
from ...template import Template
from ..model import LANDMARKS, Face

_OFF_THE_FACE = ("crown", "skull_back", "throat", "forehead", "ear")
ALIGNING: Floats = np.array([float(not name.startswith(_OFF_THE_FACE)) for name in LANDMARKS])
"""Heads are aligned by the face alone, since hair and collars make the other landmarks uncertain."""
_CLOSED = 0.12
"""An eye whose height is a smaller share of its width is closed."""


@dataclass(frozen=True, eq=False)
class Head:
    """The unit of its space is about the span of its eyes."""

    template: Template
    face: Face
    to_head: Floats
    """(4, 4): a similarity, from the template's space."""
    landmarks: Floats
    """(landmarks, 3), in the order of `LANDMARKS`."""
    points: Floats
    """(n, 3), spread evenly over the face, the ears and the top of the neck."""
    normals: Floats
    """(n, 3)"""
    spacing: Floats
    """(n,)"""

    @classmethod
    def of(cls, template: Template, face: Face) -> Head:
        """Return it with no points yet."""
        middle = (face.landmarks["eye_outer_l"] + face.landmarks["eye_outer_r"]) / 2
        to_head = np.eye(4)
        to_head[:3] = np.column_stack([np.eye(3), -middle]) / face.eye_span
        landmarks = transformed(np.array([face.landmarks[name] for name in LANDMARKS]), to_head)
        return cls(template, face, to_head, landmarks, np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))

    def __getitem__(self, landmark: str) -> Floats:
        return self.landmarks[LANDMARKS.index(landmark)]

    @cached_property
    def guessed(self) -> frozenset[str]:
        """The landmarks that say nothing of the person: those placed by proportion, and closed lids."""
        height, width = (
            self["eyelid_upper_l"] - self["eyelid_lower_l"],
            self["eye_outer_l"] - self["eye_inner_l"],
        )
        lids = [name for name in LANDMARKS if name.startswith("eyelid")]
        return self.face.guessed.union(lids if height[2] < _CLOSED * width[0] else ())

    @cached_property
    def seen(self) -> Bools:
        """(landmarks,): the others."""
        return np.array([name not in self.guessed for name in LANDMARKS])

    def moved(self, matrix: Floats) -> Head:
        """Return it under a (4, 4) similarity."""
        return replace(
            self,
            to_head=matrix @ self.to_head,
            landmarks=transformed(self.landmarks, matrix),
            points=transformed(self.points, matrix),
            normals=units(self.normals @ matrix[:3, :3].T),
        )

    def laid_over(self, other: Head) -> Head:
        """Return it turned, scaled and moved so that its landmarks lie nearest to another's."""
        weights = np.where(self.seen & other.seen, 1, 0.2) * ALIGNING
        return self.moved(similarity(self.landmarks, other.landmarks, weights))


def similarity(points: Floats, targets: Floats, weights: Floats) -> Floats:
    """Return the (4, 4) turn, scale and shift that gives (n, 3) points the size and place of the targets."""
    weights = weights / weights.sum()
    ours, theirs = points - weights @ points, targets - weights @ targets
    left, _, right = np.linalg.svd(theirs.T @ (ours * weights[:, None]))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    matrix = np.eye(4)
    matrix[:3, :3] = left @ right * np.sqrt((weights @ theirs**2).sum() / (weights @ ours**2).sum())
    matrix[:3, 3] = weights @ targets - matrix[:3, :3] @ (weights @ points)
    return matrix


def below_jaw(head: Head, points: Floats) -> Floats:
    """Return (n,): how far (n, 3) points lie below the jaw, whose line rises from the chin to the ears."""
    chin, corner = head["chin_bottom"], (head["jaw_l"] + head["jaw_r"]) / 2
    back = np.clip((points[:, 1] - chin[1]) / max(corner[1] - chin[1], 0.3), 0, 1.5)
    return chin[2] + back * max(corner[2] - chin[2], 0) * 0.7 - points[:, 2]
