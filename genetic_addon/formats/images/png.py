"""Writing PNG, so that export needs neither Blender nor an imaging library."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Ints

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_UP = 2
"""The filter that stores each row as its difference from the row above."""
_SUB = 1
"""The filter that stores each pixel as its difference from the one to its left, and needs no other row."""
_ADLER_BASE = 65521


def encode_png(pixels: Ints) -> bytes:
    """Encode (rows, columns, 3 or 4) bytes, bottom row first."""
    rows, columns, channels = pixels.shape
    lines = np.empty((rows, 1 + columns * channels), np.uint8)
    lines[:, 0], lines[:, 1:] = _UP, pixels[::-1].reshape(rows, -1)
    lines[1:, 1:] = lines[1:, 1:] - lines[:-1, 1:]
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return _png_file(pixels.shape, [_chunk(b"IDAT", packer.compress(lines.tobytes()) + packer.flush())])


@dataclass(frozen=True)
class Strip:
    """Rows of an image that are compressed once, so that stacking them into a new PNG costs only a copy."""

    shape: tuple[int, ...]
    chunk: bytes
    checksum: int
    """The Adler-32 of its filtered rows."""

    @classmethod
    def of(cls, pixels: Ints) -> Strip:
        """Compress (rows, columns, 3 or 4) bytes, bottom row first."""
        steps = np.diff(pixels[::-1], axis=1, prepend=np.uint8(0)).reshape(len(pixels), -1)
        lines = np.insert(steps, 0, _SUB, axis=1).tobytes()
        packer = zlib.compressobj(6, wbits=-15, strategy=zlib.Z_RLE)
        data = packer.compress(lines) + packer.flush(zlib.Z_FULL_FLUSH)
        return cls(pixels.shape, _chunk(b"IDAT", data), zlib.adler32(lines))


def stacked_png(strips: Sequence[Strip]) -> bytes:
    """Join strips of one width, the lowest first, into a PNG."""
    _, columns, channels = strips[0].shape
    low, high = 1, 0
    for strip in reversed(strips):
        high += (strip.checksum >> 16) + strip.shape[0] * (1 + columns * channels) * (low - 1)
        low += (strip.checksum & 0xFFFF) - 1
    rows = sum(strip.shape[0] for strip in strips)
    # An empty last block, and the checksum of the whole.
    end = b"\x03\x00" + struct.pack(">HH", high % _ADLER_BASE, low % _ADLER_BASE)
    chunks = [
        _chunk(b"IDAT", b"\x78\x01"),
        *(strip.chunk for strip in reversed(strips)),
        _chunk(b"IDAT", end),
    ]
    return _png_file((rows, columns, channels), chunks)


def _png_file(shape: tuple[int, ...], chunks: Iterable[bytes]) -> bytes:
    """Put the header and the end around the chunks that hold (rows, columns, 3 or 4) pixels."""
    rows, columns, channels = shape
    header = struct.pack(">IIBBBBB", columns, rows, 8, 6 if channels == 4 else 2, 0, 0, 0)
    return b"".join([_SIGNATURE, _chunk(b"IHDR", header), *chunks, _chunk(b"IEND", b"")])


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
