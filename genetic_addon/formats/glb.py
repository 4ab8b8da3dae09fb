"""Corrections to a glb that Blender has written."""

from __future__ import annotations

import json
import struct
from collections.abc import Collection, Mapping

_HEADER = 20
"""Bytes before the JSON: the file's header, and its first chunk's."""


def corrected(data: bytes, names: Mapping[str, Mapping[str, str]], cutouts: Collection[str]) -> bytes:
    """With `names` replaced in each list, such as "nodes", and the `cutouts` among materials unblended.

    Blender numbers a name that the open file has already, and blended hair sorts wrongly in engines.
    """
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, rest = json.loads(data[_HEADER : _HEADER + length]), data[_HEADER + length :]
    for kind, wanted in names.items():
        for entry in gltf.get(kind, ()):
            entry["name"] = wanted.get(entry["name"], entry["name"])
    for material in gltf.get("materials", ()):
        if material["name"] in cutouts:
            material["alphaMode"] = "MASK"
    text = json.dumps(gltf, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    return (
        struct.pack("<4sIII4s", b"glTF", 2, _HEADER + len(text) + len(rest), len(text), b"JSON") + text + rest
    )
