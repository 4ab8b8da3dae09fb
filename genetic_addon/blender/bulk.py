"""Moves arrays in and out of Blender's collections, in one call each."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..math3d.arrays import Floats, Ints


def read(collection: Any, name: str, columns: int = 0, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Return one property of every item, as (items,) or (items, columns)."""
    values = np.empty((len(collection), columns) if columns else len(collection), dtype)
    collection.foreach_get(name, values.ravel())
    return values


def write(collection: Any, name: str, values: NDArray[Any], dtype: DTypeLike = np.float32) -> None:
    collection.foreach_set(name, np.ascontiguousarray(values, dtype).ravel())


def new_mesh(name: str, positions: Floats, corners: Ints, face_sizes: Ints) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(positions))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(face_sizes))
    write(mesh.vertices, "co", positions)
    write(mesh.loops, "vertex_index", corners, np.int32)
    write(mesh.polygons, "loop_start", np.cumsum(face_sizes) - face_sizes, np.int32)
    mesh.update(calc_edges=True)
    return mesh
