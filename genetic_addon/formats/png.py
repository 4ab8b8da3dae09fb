"""Writing PNG, so that export needs neither Blender nor an imaging library."""

from __future__ import annotations

import struct
import zlib

import numpy as np

from ..arrays import Ints

_UP = 2
"""The filter that stores each row as its difference from the row above."""


def encode_png(pixels: Ints) -> bytes:
    """From (rows, columns, 3 or 4) bytes, bottom row first."""
    rows, columns, channels = pixels.shape
    lines = np.empty((rows, 1 + columns * channels), np.uint8)
    lines[:, 0], lines[:, 1:] = _UP, pixels[::-1].reshape(rows, -1)
    lines[1:, 1:] = lines[1:, 1:] - lines[:-1, 1:]
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", columns, rows, 8, 6 if channels == 4 else 2, 0, 0, 0),
        b"IDAT": packer.compress(lines.tobytes()) + packer.flush(),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
