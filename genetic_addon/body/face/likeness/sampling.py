"""Spreads points evenly over the skin of a face that can be seen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints, transformed
from ....math3d.vectors import norms, units
from ...mesh.parts import Part
from ...mesh.surface import Rays, area_normals, triangle_grid
from .heads import Head, below_jaw
from .smoothing import cell_labels, closest

FINE, COARSE = 0.024, 0.046
"""The spacing of points on the eyes, nose and mouth, and elsewhere, in eye spans (about 2 and 4 mm)."""
_FINE_AROUND = ("eyelid_upper_l", "eyelid_upper_r", "nose_tip", "nostril_l", "nostril_r", "lip_seam")
_FINE_REACH = 0.27
_BESIDE_BEARD = 0.65
"""Nearer to the midline than this, in eye spans, what has the hair's colour is a brow or a beard."""


def sampled(head: Head, rays: Rays) -> Head:
    """Return the head with its points, of which there are none if its landmarks lie off its skin."""
    skin, triangles = skin_mesh(head)
    hair = np.concatenate([is_hair(head, head.template.parts[name]) for name in head.face.skin])
    wanted = _on_the_face(head, skin, 0.1)[triangles].any(axis=1) & ~hair
    if not wanted.any():
        return head
    points, normals = _samples(skin, triangles[wanted])
    if ((points - points.mean(axis=0)) * normals).sum() < 0:
        normals = -normals
    centres = np.array([head[name] for name in _FINE_AROUND])
    spacing = np.where(closest(points, centres, 1)[1] < _FINE_REACH, FINE, COARSE)
    kept = np.unique(cell_labels(points, spacing[:, None]) * 2 + (spacing == FINE), return_index=True)[1]
    kept = kept[_on_the_face(head, points[kept])]
    # The inside of the mouth, the sockets and the nostrils differ with the artist, not with the person.
    starts = np.stack([points[kept] + 0.01 * normals[kept], normals[kept]], axis=1)
    free = np.isinf(rays(skin, triangles, np.zeros(len(triangles), int), starts, np.ones(len(kept), int), 2))
    for ball in head.face.eyeballs:
        inward = transformed(ball.centre, head.to_head) - points[kept]
        free &= (norms(inward) > 0.3) | ((units(inward) * normals[kept]).sum(axis=1) < 0.3)
    kept = kept[free]
    return replace(head, points=points[kept], normals=normals[kept], spacing=spacing[kept])


def skin_mesh(head: Head, keys: Mapping[str, float] | None = None) -> tuple[Floats, Ints]:
    """Return the (vertices, 3) positions and (n, 3) triangles of the skin, welded, in the head's space."""
    positions, triangles, start = [], [], 0
    for name in head.face.skin:
        part = head.template.parts[name]
        corners = part.corners[_skin_triangles(head, part)].ravel()
        _, first, welded = np.unique(part.welded[corners], return_index=True, return_inverse=True)
        positions.append(part.shaped(keys or {})[corners[first]])
        triangles.append(welded.reshape(-1, 3) + start)
        start += len(first)
    return transformed(np.concatenate(positions), head.to_head), np.concatenate(triangles)


def _skin_triangles(head: Head, part: Part) -> Ints:
    return part.triangles[head.face.skin[part.name][part.corners[part.triangles]].all(axis=1)]


def is_hair(head: Head, part: Part) -> Bools:
    """Return (n,): which of a part's triangles of skin are a fringe or a lock that is modelled with it."""
    triangles = _skin_triangles(head, part)
    slots, found = part.face_materials[part.corner_faces[triangles[:, 0]]], np.zeros(len(triangles), bool)
    for slot, name in enumerate(part.materials):
        material = head.template.materials[name]
        tones = {region.kind: np.sqrt(region.colour) for region in material.regions.values()}
        if {"skin", "hair"} <= tones.keys():
            colours = np.sqrt(material.colours_at(part.shown_uvs[triangles[slots == slot]].mean(axis=1)))
            found[slots == slot] = 2 * norms(colours - tones["hair"]) < norms(colours - tones["skin"])
    middles = transformed(part.positions[part.corners[triangles]].mean(axis=1), head.to_head)
    return found & ((np.abs(middles[:, 0]) > _BESIDE_BEARD) | (middles[:, 2] > head["brow_l"][2] + 0.08))


def _on_the_face(head: Head, points: Floats, margin: float = 0.0) -> Bools:
    """Return (n,): the points short of the scalp, where short hair is often modelled into the skin."""
    ear, lobe, brow = (
        (head[f"{name}_l"] + head[f"{name}_r"]) / 2 for name in ("ear_top", "ear_bottom", "brow")
    )
    back = np.clip((points[:, 1] - brow[1]) / max(ear[1] - brow[1], 0.3) / 0.6, 0, 1)
    hairline = (1 - back) * max(head["forehead"][2], brow[2] + 0.3) + back * (ear[2] + 0.03)
    behind = points[:, 1] - max(ear[1], lobe[1]) - 0.2
    return np.maximum.reduce([points[:, 2] - hairline, behind, below_jaw(head, points) - 0.15]) < margin


def _samples(positions: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """Return (n, 3) points on a surface, more finely spaced than `FINE`, and their smooth normals."""
    corners = positions[triangles]
    facing = np.zeros_like(positions)
    np.add.at(facing, triangles, area_normals(corners)[:, None])
    ends = np.concatenate([corners, units(facing)[triangles]], axis=2)
    longest = norms(corners - np.roll(corners, 1, axis=1)).max(axis=1)
    sides = np.clip(np.ceil(longest / FINE * 1.2), 1, 100).astype(int)
    found = np.concatenate([(triangle_grid(n) @ ends[sides == n]).reshape(-1, 6) for n in np.unique(sides)])
    return found[:, :3], units(found[:, 3:])
