"""Takes a parent's head out of its template, as points on the skin that can be seen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints, transformed
from ....math3d.vectors import norms, units
from ...mesh.surface import Nearest, Rays, area_normals, barycentric, triangle_grid
from ...template import Template
from ..model import LANDMARKS, Face
from ..shaping.keys import MALE_KEY
from .smoothing import cell_labels, closest

FINE, COARSE = 0.024, 0.046
"""The spacing of points on the eyes, nose and mouth, and elsewhere, in eye spans (about 2 and 4 mm)."""
_FINE_AROUND = ("eyelid_upper_l", "eyelid_upper_r", "nose_tip", "nostril_l", "nostril_r", "lip_seam")
_ALIGNING = 1.0 * np.array(
    [not name.startswith(("crown", "skull", "throat", "forehead", "ear")) for name in LANDMARKS]
)
"""Heads are aligned by the face alone, since hair and collars make the other landmarks uncertain."""
_CLOSED = 0.12
"""An eye whose height is a smaller share of its width is closed."""
_ROUNDING = 0.4
"""How far a flat triangle is bent towards its corners' normals, so that its facets are not passed on."""


@dataclass(frozen=True, eq=False)
class Head:
    """A parent's head in its own shape, in a space whose unit is about the span of its eyes."""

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
        weights = np.where(self.seen & other.seen, 1, 0.2) * _ALIGNING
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


def head_of(template: Template, face: Face, rays: Rays) -> Head:
    skin, triangles = _skin(template, face)
    landmarks = np.array([face.landmarks[name] for name in LANDMARKS], float)
    middle = (face.landmarks["eye_outer_l"] + face.landmarks["eye_outer_r"]) / 2
    to_head = np.eye(4)
    to_head[:3] = np.column_stack([np.eye(3), -middle]) / face.eye_span
    none = np.zeros((0, 3))
    head = Head(template, face, to_head, transformed(landmarks, to_head), none, none, none[:, 0])

    skin = transformed(skin, to_head)
    points, normals = _samples(skin, triangles[_on_the_face(head, skin, 0.1)[triangles].any(axis=1)])
    centres = np.array([head[name] for name in _FINE_AROUND])
    spacing = np.where(closest(points, centres, 1)[1] < 0.27, FINE, COARSE)
    kept = np.unique(cell_labels(points, spacing[:, None]) * 2 + (spacing == FINE), return_index=True)[1]
    kept = kept[_on_the_face(head, points[kept])]
    # The inside of the mouth, the sockets and the nostrils differ with the artist, not with the person.
    balls = [transformed(ball.centre, to_head) for ball in face.eyeballs]
    starts = np.stack([points[kept] + 0.01 * normals[kept], normals[kept]], axis=1)
    free = np.isinf(
        rays(skin, triangles, np.zeros(len(triangles), int), starts, np.ones(len(kept), int), 2.0)
    )
    for centre in balls:
        inward = centre - points[kept]
        free &= (norms(inward) > 0.3) | ((units(inward) * normals[kept]).sum(axis=1) < 0.3)
    kept = kept[free]
    return replace(head, points=points[kept], normals=normals[kept], spacing=spacing[kept])


def below_jaw(head: Head, points: Floats) -> Floats:
    """Return (n,): how far (n, 3) points lie below the jaw, whose line rises from the chin to the ears."""
    chin, corner = head["chin_bottom"], (head["jaw_l"] + head["jaw_r"]) / 2
    back = np.clip((points[:, 1] - chin[1]) / max(corner[1] - chin[1], 0.3), 0, 1.5)
    return chin[2] + back * max(corner[2] - chin[2], 0) * 0.7 - points[:, 2]


def _on_the_face(head: Head, points: Floats, margin: float = 0.0) -> Bools:
    """Return (n,): the points short of the scalp, where short hair is often modelled into the skin."""
    ear, lobe = ((head[f"{name}_l"] + head[f"{name}_r"]) / 2 for name in ("ear_top", "ear_bottom"))
    brow = (head["brow_l"] + head["brow_r"]) / 2
    back = np.clip((points[:, 1] - brow[1]) / max(ear[1] - brow[1], 0.3) / 0.6, 0, 1)
    hairline = (1 - back) * max(head["forehead"][2], brow[2] + 0.3) + back * (ear[2] + 0.03)
    behind = points[:, 1] - max(ear[1], lobe[1]) - 0.2
    return np.maximum.reduce([points[:, 2] - hairline, behind, below_jaw(head, points) - 0.15]) < margin


def maleness(head: Head, points: Floats, nearest: Nearest) -> Floats:
    """Return (n, 3): how points on the skin move as the face turns from a woman's into her brother's."""
    template, face = head.template, head.face
    skin, triangles = _skin(template, face)
    skin = transformed(skin, head.to_head)
    moves = transformed(_skin(template, face, {MALE_KEY: 1.0})[0], head.to_head) - skin
    count, points = len(points), np.concatenate([points, head.landmarks])
    found, places = nearest(skin, triangles, points)
    corners = triangles[found]
    male = points + np.einsum("nc,nca->na", barycentric(skin[corners], places), moves[corners])
    return (transformed(male, similarity(male[count:], head.landmarks, _ALIGNING)) - points)[:count]


def _skin(template: Template, face: Face, keys: Mapping[str, float] | None = None) -> tuple[Floats, Ints]:
    """Return the head's skin as one welded mesh: (vertices, 3) positions and (n, 3) triangles."""
    positions, triangles, start = [], [], 0
    for name, skin in face.skin.items():
        part = template.parts[name]
        corners = part.corners[part.triangles]
        corners = corners[skin[corners].all(axis=1)]
        _, first, welded = np.unique(part.welded[corners.ravel()], return_index=True, return_inverse=True)
        positions.append(part.shaped(keys or {})[corners.ravel()[first]])
        triangles.append(welded.reshape(-1, 3) + start)
        start += len(first)
    return np.concatenate(positions).astype(float), np.concatenate(triangles)


def _samples(positions: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """Return (n, 3) points on a rounded surface, more finely spaced than `FINE`, and their normals."""
    corners = positions[triangles]
    facing = np.zeros_like(positions)
    np.add.at(facing, triangles, area_normals(corners)[:, None])
    bent = units(facing)[triangles]
    longest = norms(corners - np.roll(corners, 1, axis=1)).max(axis=1)
    sides = np.clip(np.ceil(longest / FINE * 1.2), 1, 100).astype(int)
    points, normals = [], []
    for side in np.unique(sides):
        grid, own, ways = triangle_grid(side), corners[sides == side], bent[sides == side]
        flat = grid @ own
        heights = flat @ ways.transpose(0, 2, 1) - (own * ways).sum(axis=2)[:, None]
        # Large facets are a style, and are left flat.
        rounding = _ROUNDING * min(1, (12 / side) ** 2)
        points.append((flat - rounding * (grid * heights) @ ways).reshape(-1, 3))
        normals.append(units(grid @ ways).reshape(-1, 3))
    return np.concatenate(points), np.concatenate(normals)
