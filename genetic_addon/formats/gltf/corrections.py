"""Corrections to a glb that Blender has written."""

from __future__ import annotations

import struct
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ...math3d.arrays import Floats
from .chunks import join_glb, split_glb

_LEAST_X = 0.004
_CHUNK = struct.Struct("<I4s")
"""A chunk's length and type."""


def corrected_glb(
    data: bytes, names: Mapping[str, Mapping[str, str]], cutouts: Collection[str], rates: Mapping[str, float]
) -> bytes:
    """Replace `names` in each list, such as "nodes", mask the materials in `cutouts`, and retime the takes.

    Blender numbers a name that the open file has already, and blended hair sorts wrongly in engines.
    Takes are timed in frames, and `rates` has the frames a second of each.
    """
    gltf, rest = split_glb(data)
    buffer = bytearray(rest[_CHUNK.size :])
    for kind, wanted in names.items():
        for entry in gltf.get(kind, ()):
            entry["name"] = wanted.get(entry["name"], entry["name"])
    for material in gltf.get("materials", ()):
        if material["name"] in cutouts:
            material["alphaMode"] = "MASK"
    for primitive in (primitive for mesh in gltf.get("meshes", ()) for primitive in mesh["primitives"]):
        if "TANGENT" in primitive["attributes"]:
            _tilt(_floats(gltf, buffer, primitive["attributes"]["TANGENT"], 4)[:, :3])
    for take in gltf.get("animations", ()):
        inputs = sorted({sampler["input"] for sampler in take["samplers"]})
        timed = {old: _in_seconds(gltf, buffer, old, rates[take["name"]]) for old in inputs}
        for sampler in take["samplers"]:
            sampler["input"] = timed[sampler["input"]]
    return join_glb(gltf, _CHUNK.pack(len(buffer), b"BIN") + buffer)


def _floats(gltf: dict[str, Any], buffer: bytearray, index: int, width: int) -> Floats:
    """Return an accessor's (count, width) numbers, as a view of the buffer."""
    accessor = gltf["accessors"][index]
    start = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
    return np.frombuffer(buffer, "<f4", accessor["count"] * width, start).reshape(-1, width)


def _tilt(tangents: Floats) -> None:
    """Give each tangent some X, without which Godot's Compatibility renderer draws a blend shape dark."""
    tangents[np.abs(tangents[:, 0]) < _LEAST_X, 0] = _LEAST_X
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)


def _in_seconds(gltf: dict[str, Any], buffer: bytearray, index: int, rate: float) -> int:
    """Add an accessor with the times in seconds. Takes of different rates may share the one in frames."""
    accessors, views = gltf["accessors"], gltf["bufferViews"]
    old = accessors[index]
    times = (_floats(gltf, buffer, index, 1)[:, 0] / np.float64(rate)).astype("<f4")
    views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": times.nbytes})
    span = {"min": [float(times[0])], "max": [float(times[-1])]}
    accessors.append(old | span | {"bufferView": len(views) - 1, "byteOffset": 0})
    buffer += times.tobytes()
    gltf["buffers"][0]["byteLength"] = len(buffer)
    return len(accessors) - 1
