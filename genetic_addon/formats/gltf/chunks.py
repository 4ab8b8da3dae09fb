"""Taking the JSON out of a .glb, and putting it back."""

from __future__ import annotations

import json
import struct
from typing import Any

_HEADER = struct.Struct("<4sIII4s")
"""The magic word, the version and the file's length, then the first chunk's length and type."""


def split_glb(data: bytes) -> tuple[dict[str, Any], bytes]:
    """Return the JSON document, and the chunks that follow it with their headers."""
    end = _HEADER.size + _HEADER.unpack_from(data)[3]
    return json.loads(data[_HEADER.size : end]), data[end:]


def join_glb(document: dict[str, Any], rest: bytes) -> bytes:
    """Join what `split_glb` returned into a .glb again."""
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    return _HEADER.pack(b"glTF", 2, _HEADER.size + len(text) + len(rest), len(text), b"JSON") + text + rest
