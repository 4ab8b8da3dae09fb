"""Skin weights, as arrays (vertices, bones) in the order of `rig.bones()`."""

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from . import rig
from .maths import MIRROR, Array, ramp
from .mesh import Mesh, smoothed
from .objects import add_mesh, select

NAMES = [bone.name for bone in rig.bones()]


def _tree(points: Array) -> KDTree:
    tree = KDTree(len(points))
    for index, point in enumerate(points):
        tree.insert(point, index)
    tree.balance()
    return tree


def nearest(points: Array, queries: Array) -> list[int]:
    tree = _tree(points)
    return [tree.find(query)[1] for query in queries]


def only(name: str) -> Array:
    return np.eye(len(NAMES))[NAMES.index(name)]


def share(weights: Array, *words: str) -> Array:
    """How much of each vertex belongs to bones with any of these words in their names."""
    return weights[:, [any(word in name for word in words) for name in NAMES]].sum(axis=1)


def body_weights(mesh: Mesh, armature: bpy.types.Object) -> Array:
    """Blender's automatic weights, made symmetric, with a rigid head."""
    probe = add_mesh("Probe", mesh, armature)
    select(probe, armature)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    weights = np.zeros((len(mesh.points), len(NAMES)))
    for vertex in probe.data.vertices:
        for member in vertex.groups:
            weights[vertex.index, NAMES.index(probe.vertex_groups[member.group].name)] = member.weight
    bpy.data.meshes.remove(probe.data)

    other = [NAMES.index(name[:-1] + {"L": "R", "R": "L"}.get(name[-1], name[-1])) for name in NAMES]
    weights = smoothed(mesh, weights + weights[nearest(mesh.points, mesh.points * MIRROR)][:, other], 1)
    _, y, z = mesh.points.T
    weights[:, NAMES.index("Neck")] += weights[:, NAMES.index("Head")] + (z > 1.45)
    weights[:, NAMES.index("Head")] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    head = (ramp(z - 0.55 * y, 1.455, 1.497) * ramp(z, 1.436, 1.452))[:, None]
    return weights * (1 - head) + head * only("Head")


def fitted_weights(cloth: Mesh, body: Mesh, weights: Array) -> Array:
    """Those of the skin beneath, weighted by nearness so that layers of cloth move as one."""
    tree = _tree(body.points)
    found = np.array([[hit[1:] for hit in tree.find_n(point, 6)] for point in cloth.points])
    closeness = (found[..., 1] + 1e-3) ** -4
    closeness /= closeness.sum(axis=1, keepdims=True)
    return np.einsum("vn,vnb->vb", closeness, weights[found[..., 0].astype(int)])


def hanging_weights(cloth: Mesh, body: Mesh, weights: Array) -> Array:
    """For a skirt: the skin's at the waist, and below it a blend of the two thighs.

    A long hem goes with the shins: in front so that it falls over bent knees, and behind so that no heel
    kicks through it.
    """
    x, y, z = cloth.points.T
    left = ramp(x, -0.07, 0.07)[:, None]
    thighs = left * only("UpperLeg.L") + (1 - left) * only("UpperLeg.R")
    shins = left * only("LowerLeg.L") + (1 - left) * only("LowerLeg.R")
    behind = ramp(y, -0.08, 0.16)
    bend = ((1 - behind) * ramp(z, 0.68, 0.36) + 0.8 * behind * ramp(z, 0.66, 0.3))[:, None]
    swing = ramp(z, 0.98, 0.78)[:, None]
    return (1 - swing) * fitted_weights(cloth, body, weights) + swing * (thighs + bend * (shins - thighs))


def assign(target: bpy.types.Object, weights: Array) -> None:
    """Store the four largest weights of each vertex, as 256ths that add up to one."""
    fifth = np.sort(weights, axis=1)[:, -5:-4]
    kept = np.maximum(weights - fifth, 0)
    kept = np.round(256 * kept / kept.sum(axis=1, keepdims=True))
    kept[np.arange(len(kept)), kept.argmax(axis=1)] += 256 - kept.sum(axis=1)
    for name, column in zip(NAMES, kept.T, strict=True):
        if column.any():
            group = target.vertex_groups.new(name=name)
            for value in np.unique(column[column > 0]):
                group.add(np.flatnonzero(column == value).tolist(), value / 256, "REPLACE")
