"""Unwrap the body."""

import bpy
import numpy as np

from . import rig
from .body import Body
from .maths import Array, fold
from .mesh import normals, sides
from .objects import editing
from .tailoring import down_arm


def _island(body: Body, face: tuple[int, ...], arm: Array, facing: Array) -> str:
    """The name of the piece that a face is cut out with."""
    corners = list(face)
    x, y, z = body.mesh.points[corners].mean(axis=0)
    for mark in ("socket", "inside_mouth", "ear"):
        if body.marks[mark][corners].max() > 0.5:
            return mark
    if z > 1.43:
        return "face" if y < 0.02 else f"scalp {x > 0}"
    if arm[corners].mean() > 0.97:
        return f"hand {facing[corners].mean(axis=0) @ rig.BACK_OF_HAND > 0}"
    if z < 0.09:
        return f"foot {facing[corners, 2].mean() > -0.5}"
    return f"body {arm[corners].mean() > 0.1} {facing[corners, 1].mean() > 0}"


def unwrap(target: bpy.types.Object, body: Body) -> None:
    mesh = body.mesh
    arm, facing = down_arm(mesh.points), normals(mesh.moved(fold(mesh.points)))
    facing *= np.where(mesh.points[:, :1] < 0, -1, 1)
    beside: dict[frozenset[int], set[str]] = {}
    for face in mesh.faces:
        island = _island(body, face, arm, facing)
        for side in sides(face):
            beside.setdefault(frozenset(side), set()).add(island)
    for edge in target.data.edges:
        edge.use_seam = len(beside[frozenset(edge.vertices)]) > 1
    with editing(target):
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.uv.unwrap(method="ANGLE_BASED", margin=0.01)
