"""Writing PNG, so that export needs neither Blender nor an imaging library."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from ...math3d.arrays import Ints

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_UP = 2
"""The filter that stores each row as its difference from the row above."""


def encode_png(pixels: Ints) -> bytes:
    """From (rows, columns, 3 or 4) bytes, bottom row first."""
    rows, columns, channels = pixels.shape
    lines = np.empty((rows, 1 + columns * channels), np.uint8)
    lines[:, 0], lines[:, 1:] = _UP, pixels[::-1].reshape(rows, -1)
    lines[1:, 1:] = lines[1:, 1:] - lines[:-1, 1:]
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return png_file(pixels.shape, [chunk(b"IDAT", packer.compress(lines.tobytes()) + packer.flush())])


def png_file(shape: tuple[int, ...], chunks: Iterable[bytes]) -> bytes:
    """Around the chunks that hold (rows, columns, 3 or 4) pixels."""
    rows, columns, channels = shape
    header = struct.pack(">IIBBBBB", columns, rows, 8, 6 if channels == 4 else 2, 0, 0, 0)
    return b"".join([_SIGNATURE, chunk(b"IHDR", header), *chunks, chunk(b"IEND", b"")])


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def without_text(png: bytes) -> bytes:
    """Blender notes there the date, and how long the render took."""
    chunks, start = [_SIGNATURE], len(_SIGNATURE)
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        if png[start + 4 : start + 8] != b"tEXt":
            chunks.append(png[start:end])
        start = end
    return b"".join(chunks)
