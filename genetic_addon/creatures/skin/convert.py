"""Converts a parent's parts into one mesh that can be cut, and the grafted mesh back into a part."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...body.appearance.materials import Material
from ...body.mesh.parts import INFLUENCES, Key, Part, row_labels
from ...body.template import Template
from ...body.wardrobe.roles import performance_keys
from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units
from .mesh import COLOUR, CORNER_COLUMNS, PLACE, TILT, UNCUT, UV, GraftMesh, joined, sums
from .paint import PATCHES, Palette

_FACETED = 0.9995
"""A face whose corners' normals all agree with their mean this well is shaded flat, whatever it says."""


def expressions(template: Template) -> dict[str, Key]:
    """The shape keys that the hybrid keeps. The others are baked in at their present values."""
    return {name: template.keys[name] for name in performance_keys(template.keys)}


def welded_mesh(template: Template, keys: Sequence[str], palette: Palette) -> GraftMesh:
    """Weld all the visible parts of a parent into one mesh, and add their materials to the palette."""
    numbers = palette.adopt(template.materials)
    meshes = [_welded(part, len(template.skeleton), keys, numbers) for part in template.visible_parts]
    return joined(meshes).compact()


def _welded(part: Part, joint_count: int, keys: Sequence[str], numbers: Mapping[str, int]) -> GraftMesh:
    count = len(part.positions)
    baked = {name: key.value for name, key in part.keys.items() if name not in keys and not key.muted}
    offsets = [part.keys[name].dense(count) if name in part.keys else np.zeros((count, 3)) for name in keys]
    points = np.column_stack([part.shaped(baked), part.dense_weights(joint_count), *offsets])
    # Rigid pieces that only touch stay apart, as they move apart.
    pulls = np.round(100 * points[:, 3 : 3 + joint_count] @ np.sqrt(np.arange(joint_count) + 2))
    labels = row_labels(np.column_stack([part.welded, pulls.astype(np.int64)]))
    firsts = np.unique(labels, return_index=True)[1]

    corners = np.zeros((len(part.corners), CORNER_COLUMNS), np.float32)
    corners[:, UV] = next(iter(part.uvs.values()), 0)
    corners[:, COLOUR] = 1 if part.colours is None else part.colours
    face_starts = np.cumsum(part.face_sizes) - part.face_sizes
    corners[:, PLACE] = np.arange(len(corners)) - face_starts[part.corner_faces]
    agreement = np.linalg.norm(sums(part.corner_faces, part.normals, len(part.smooth)), axis=1)
    faceted = agreement > _FACETED * part.face_sizes
    # A smooth mesh has flat stretches too, so most of the mesh must be faceted.
    smooth = part.smooth & ~(faceted & (faceted.mean() > 0.8) & _has_creases(part))
    faces = part.corner_faces[part.triangles[:, 0]]
    mesh = GraftMesh(
        points=points[firsts].astype(np.float32),
        joint_count=joint_count,
        beyond=np.full(len(firsts), UNCUT),
        triangles=labels[part.corners[part.triangles]],
        corners=corners[part.triangles],
        materials=np.array([numbers[name] for name in part.materials])[part.face_materials[faces]],
        smooth=smooth[faces],
        polygons=faces,
        pieces=np.zeros(len(faces), np.int64),
    )
    mesh.corners[:, :, TILT] = part.normals[part.triangles] - mesh.normals[mesh.triangles]
    collapsed = (mesh.triangles == np.roll(mesh.triangles, 1, axis=1)).any(axis=1)
    mesh = replace(mesh, polygons=np.where(np.isin(faces, faces[collapsed]), -1, faces))
    return mesh.only(~collapsed & part.faces_without(part.hidden_by(part.enabled_masks))[faces])


def _has_creases(part: Part) -> bool:
    """Whether most vertices have more than one normal."""
    vertices = part.welded[part.corners]
    agreement = np.linalg.norm(sums(vertices, part.normals, vertices.max() + 1), axis=1)
    return bool((agreement < 0.9999 * np.bincount(vertices)).mean() > 0.5)


def as_part(
    mesh: GraftMesh, name: str, keys: Mapping[str, Key], palette: Palette
) -> tuple[Part, list[Material]]:
    """Convert a mesh to a part and its materials. Polygons that no cut crossed are whole again."""
    mesh = mesh.compact()
    faces = mesh.faces
    leaders = np.unique(faces, return_index=True)[1]
    places = np.where(mesh.polygons[:, None] < 0, np.arange(3), np.round(mesh.corners[:, :, PLACE]))
    triangles = row_labels(np.column_stack([places.ravel().astype(np.int64), np.repeat(faces, 3)]))
    firsts = np.unique(triangles, return_index=True)[1]
    vertices, corners = mesh.triangles.ravel()[firsts], mesh.corners.reshape(-1, CORNER_COLUMNS)[firsts]
    owners = firsts // 3

    flat = units(sums(faces, mesh.facings, len(leaders)))[faces[owners]]
    normals = np.where(mesh.smooth[owners, None], units(mesh.normals[vertices] + corners[:, TILT]), flat)
    normals[~normals.any(axis=1)] = (0, 0, 1)
    uvs = corners[:, UV].copy()
    uvs[mesh.materials[owners] == PATCHES, 1] /= max(len(palette.tiles), 1)
    used, slots = np.unique(mesh.materials[leaders], return_inverse=True)
    cover = np.bincount(mesh.materials, np.linalg.norm(mesh.facings, axis=1) * (mesh.pieces == 0))
    materials = palette.finished(used, int(cover.argmax()))
    joints, weights = heaviest(mesh.weights)
    moves = [Key.sparse(offsets, 1e-7) for offsets in mesh.offsets.transpose(1, 0, 2)]
    part = Part(
        name=name,
        positions=mesh.positions.astype(np.float32),
        corners=vertices.astype(np.int32),
        face_sizes=np.bincount(faces[owners]).astype(np.int32),
        triangles=triangles.reshape(-1, 3).astype(np.int32),
        face_materials=slots.astype(np.int32),
        materials=tuple(material.name for material in materials),
        smooth=mesh.smooth[leaders],
        normals=normals.astype(np.float32),
        joints=joints,
        weights=weights,
        uvs={"UVMap": uvs.astype(np.float32)},
        colours=None if (corners[:, COLOUR] > 0.999).all() else corners[:, COLOUR].astype(np.float32),
        keys={
            label: replace(key, vertices=moved, offsets=offsets, driver=None)
            for (label, key), (moved, offsets) in zip(keys.items(), moves, strict=True)
            if len(moved)
        },
    )
    return part, materials


def heaviest(weights: Floats) -> tuple[Ints, Floats]:
    """Reduce (vertices, joints) weights to a part's few strongest joints and their weights."""
    weights = np.pad(np.maximum(weights, 0), ((0, 0), (0, max(INFLUENCES - weights.shape[1], 0))))
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :INFLUENCES]
    kept = np.take_along_axis(weights, joints, axis=1)
    kept = np.where(kept > 1e-6, kept, 0)
    kept /= kept.sum(axis=1, keepdims=True)
    return np.where(kept > 0, joints, 0).astype(np.int32), kept.astype(np.float32)
