"""A PNG stacked from strips that are compressed once each, so that a new combination costs only a copy."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Ints
from .png import chunk, png_file

_ADLER_BASE = 65521
_SUB = 1
"""The filter that stores each pixel as its difference from the one to its left, and needs no other row."""


@dataclass(frozen=True)
class Strip:
    shape: tuple[int, ...]
    chunk: bytes
    checksum: int
    """The Adler-32 of its filtered rows."""

    @classmethod
    def of(cls, pixels: Ints) -> Strip:
        """From (rows, columns, 3 or 4) bytes, bottom row first."""
        steps = np.diff(pixels[::-1], axis=1, prepend=np.uint8(0)).reshape(len(pixels), -1)
        lines = np.insert(steps, 0, _SUB, axis=1).tobytes()
        packer = zlib.compressobj(6, wbits=-15, strategy=zlib.Z_RLE)
        data = packer.compress(lines) + packer.flush(zlib.Z_FULL_FLUSH)
        return cls(pixels.shape, chunk(b"IDAT", data), zlib.adler32(lines))


def stacked_png(strips: Sequence[Strip]) -> bytes:
    """From strips of one width, the lowest first."""
    _, columns, channels = strips[0].shape
    low, high = 1, 0
    for strip in reversed(strips):
        high += (strip.checksum >> 16) + strip.shape[0] * (1 + columns * channels) * (low - 1)
        low += (strip.checksum & 0xFFFF) - 1
    rows = sum(strip.shape[0] for strip in strips)
    # An empty last block, and the checksum of the whole.
    end = b"\x03\x00" + struct.pack(">HH", high % _ADLER_BASE, low % _ADLER_BASE)
    chunks = [chunk(b"IDAT", b"\x78\x01"), *(strip.chunk for strip in reversed(strips)), chunk(b"IDAT", end)]
    return png_file((rows, columns, channels), chunks)
