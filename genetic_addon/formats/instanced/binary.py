"""The format's binary files, its axes, and the records in which each character has its numbers."""

from __future__ import annotations

import struct
from typing import Any, BinaryIO, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...math3d.arrays import Bools, Floats, Ints

FORMAT = 1
MAGIC = b"GCIC"
HEADER = struct.Struct("<4sIQ")
"""The magic, the format's version, and the file's length."""
MOST_TEXELS = 4096 * 16384
"""The most that a table can have, as a texture that graphics cards accept."""
Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
"""Turns a vector from Blender's axes into the format's, in which Y is up and a character faces +Z."""
GOLDEN = (5**0.5 - 1) / 2
"""Multiples of this number spread evenly from 0 to 1, however many there are."""
Element: TypeAlias = Literal["float16", "float32", "int32", "uint8"]
View: TypeAlias = dict[str, Any]
"""Where an array lies, as the index says it: its file, offset, length in bytes, type and shape."""
_ALIGNMENT = 16


class BinaryFile:
    """A file of little-endian arrays, to which more can be added."""

    def __init__(self, name: str) -> None:
        self.name, self._chunks, self._length = name, list[bytes](), HEADER.size

    def add(self, array: NDArray[Any], element: Element = "float32") -> View:
        data = np.ascontiguousarray(array, np.dtype(element).newbyteorder("<")).tobytes()
        view = {"file": self.name, "offset": self._length, "bytes": len(data)}
        padding = bytes(-len(data) % _ALIGNMENT)
        self._chunks += data, padding
        self._length += len(data) + len(padding)
        return view | {"type": element, "shape": list(array.shape)}

    def add_bytes(self, data: bytes) -> View:
        return self.add(np.frombuffer(data, np.uint8), "uint8")

    def encode(self) -> bytes:
        return b"".join([HEADER.pack(MAGIC, FORMAT, self._length), *self._chunks])


def stated_length(file: BinaryIO) -> int:
    """Return the length that a file's header gives it, which is at least the header's own."""
    return max(int(HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size, b"\0"))[2]), HEADER.size)


class Records:
    """One row of texels for each character. Blocks that nobody needs both of share their place."""

    def __init__(self, count: int) -> None:
        self.count, self.size = count, 0
        self._blocks: list[tuple[range, Bools, Ints, Floats]] = []

    def add(self, owners: Ints, values: Floats) -> int:
        """Give each of the `owners` its row of (owners, texels, 4) values, and return the first texel."""
        owned, size, start = np.zeros(self.count, bool), values.shape[1], 0
        owned[owners] = True
        taken = [span for span, theirs, _, _ in self._blocks if (theirs & owned).any()]
        for span in sorted(taken, key=lambda span: span.start):
            if span.start < start + size:
                start = max(start, span.stop)
        self._blocks.append((range(start, start + size), owned, owners, values.astype(np.float16)))
        self.size = max(self.size, start + size)
        return start

    def table(self) -> Floats:
        """Return (characters, texels, 4)."""
        table = np.zeros((self.count, self.size, 4), np.float16)
        for span, _, owners, values in self._blocks:
            table[owners, span.start : span.stop] = values
        return table


def texels(values: Floats) -> Floats:
    """Return (..., n) numbers as (..., texels, 4), filled up with zeros."""
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % 4)])
    return padded.reshape(*values.shape[:-1], padded.shape[-1] // 4, 4)
