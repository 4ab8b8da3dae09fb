"""Corrections to a glb that Blender has written."""

from __future__ import annotations

import json
import struct
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

_HEADER = 20
"""Bytes before the JSON: the file's header, and its first chunk's."""


def corrected(
    data: bytes, names: Mapping[str, Mapping[str, str]], cutouts: Collection[str], rates: Mapping[str, float]
) -> bytes:
    """With `names` replaced in each list, such as "nodes", and the `cutouts` among materials unblended.

    Blender numbers a name that the open file has already, and blended hair sorts wrongly in engines.
    Takes are timed in frames, and `rates` has the frames a second of each.
    """
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, buffer = json.loads(data[_HEADER : _HEADER + length]), bytearray(data[_HEADER + length + 8 :])
    for kind, wanted in names.items():
        for entry in gltf.get(kind, ()):
            entry["name"] = wanted.get(entry["name"], entry["name"])
    for material in gltf.get("materials", ()):
        if material["name"] in cutouts:
            material["alphaMode"] = "MASK"
    for take in gltf.get("animations", ()):
        inputs = sorted({sampler["input"] for sampler in take["samplers"]})
        timed = {old: _in_seconds(gltf, buffer, old, rates[take["name"]]) for old in inputs}
        for sampler in take["samplers"]:
            sampler["input"] = timed[sampler["input"]]
    rest = struct.pack("<I4s", len(buffer), b"BIN") + buffer
    text = json.dumps(gltf, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    return (
        struct.pack("<4sIII4s", b"glTF", 2, _HEADER + len(text) + len(rest), len(text), b"JSON") + text + rest
    )


def _in_seconds(gltf: dict[str, Any], buffer: bytearray, index: int, rate: float) -> int:
    """A new accessor, because takes of different rates may share their frame numbers."""
    accessors, views = gltf["accessors"], gltf["bufferViews"]
    old = accessors[index]
    start = views[old["bufferView"]].get("byteOffset", 0) + old.get("byteOffset", 0)
    times = (np.frombuffer(buffer, "<f4", old["count"], start) / np.float64(rate)).astype("<f4")
    views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": times.nbytes})
    span = {"min": [float(times[0])], "max": [float(times[-1])]}
    accessors.append(old | span | {"bufferView": len(views) - 1, "byteOffset": 0})
    buffer += times.tobytes()
    gltf["buffers"][0]["byteLength"] = len(buffer)
    return len(accessors) - 1
