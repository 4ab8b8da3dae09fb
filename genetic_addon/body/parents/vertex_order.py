"""Recognises one mesh that was saved in two vertex orders, as exporters and optimisers leave it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...math3d.arrays import Ints
from ..mesh.parts import Part

_UV_STEPS = 4096
_MOST_ROUNDS = 200
"""A label spreads by one ring of faces in a round, and no body is more rings across than this."""


def in_order_of(model: Part, part: Part) -> Part | None:
    """Return the part with the model's vertex numbers and faces, if it is surely the same mesh."""
    if (len(part.positions), len(part.corners)) != (len(model.positions), len(model.corners)):
        return None
    for ours, theirs in zip(_first_labels(model), _first_labels(part), strict=True):
        ours, theirs = _refined(model, ours), _refined(part, theirs)
        order = np.empty(len(ours), np.int64)
        order[np.argsort(ours)] = np.argsort(theirs)
        if len(np.unique(ours)) == len(ours) and np.array_equal(ours, theirs[order]):
            return _renumbered(model, part, order)
    return None


def _first_labels(part: Part) -> Iterator[Ints]:
    """Yield (vertices,) labels that reshaping keeps: by UVs, and then also by the side of the body."""
    cells = np.round(np.nan_to_num(part.shown_uvs) * _UV_STEPS).astype(np.int64).view(np.uint64)
    by_uvs = _sums(part.corners, _mixed(_mixed(cells[:, 0]) + cells[:, 1]), len(part.positions))
    yield by_uvs
    # Mirrored halves may have the same UVs, or none. The outermost vertices tell left from right.
    left = part.positions[:, 0] > np.mean([part.positions[:, 0].min(), part.positions[:, 0].max()])
    middle = np.abs(part.positions[:, 0] - part.positions[:, 0].mean()) < 1e-3 * np.ptp(part.positions[:, 0])
    sides = (left & ~middle).astype(np.uint64)
    yield by_uvs + sides
    yield sides


def _refined(part: Part, labels: Ints) -> Ints:
    """Mix each vertex's label with those of its faces, until no more vertices are told apart."""
    count = 0
    for _ in range(_MOST_ROUNDS):
        faces = _sums(part.corner_faces, _mixed(labels)[part.corners], len(part.face_sizes))
        labels = _mixed(labels) + _sums(part.corners, _mixed(faces)[part.corner_faces], len(labels))
        if count == (count := len(np.unique(labels))):
            break
    return labels


def _mixed(values: Ints) -> Ints:
    """Scatter 64-bit numbers, so that unlike sets of them have unlike sums."""
    values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (values ^ (values >> np.uint64(31))) * np.uint64(0xD6E8FEB86659FD93)


def _sums(places: Ints, values: Ints, count: int) -> Ints:
    sums = np.zeros(count, np.uint64)
    np.add.at(sums, places, values)
    return sums


def _renumbered(model: Part, part: Part, order: Ints) -> Part:
    """`order` gives the part's vertex for each of the model's."""
    places = np.argsort(order).astype(np.int32)

    def corner_order(mesh: Part, corners: Ints) -> Ints:
        faces = _sums(mesh.corner_faces, _mixed(corners.astype(np.uint64)), len(mesh.face_sizes))
        return np.lexsort((corners, faces[mesh.corner_faces]))

    corners = np.empty(len(part.corners), np.int64)
    corners[corner_order(model, model.corners)] = corner_order(part, places[part.corners])
    faces = part.corner_faces[corners[np.cumsum(model.face_sizes) - 1]]
    keys = {}
    for name, key in part.keys.items():
        rows = np.argsort(places[key.vertices])
        keys[name] = replace(key, vertices=places[key.vertices][rows], offsets=key.offsets[rows])
    return replace(
        part,
        positions=part.positions[order],
        corners=model.corners,
        face_sizes=model.face_sizes,
        triangles=model.triangles,
        face_materials=part.face_materials[faces],
        smooth=part.smooth[faces],
        normals=part.normals[corners],
        joints=part.joints[order],
        weights=part.weights[order],
        uvs={name: uvs[corners] for name, uvs in part.uvs.items()},
        colours=None if part.colours is None else part.colours[corners],
        keys=keys,
        masks={name: replace(mask, hidden=mask.hidden[order]) for name, mask in part.masks.items()},
        regions={name: region[order] for name, region in part.regions.items()},
    )
