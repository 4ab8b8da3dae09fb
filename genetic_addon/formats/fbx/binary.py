"""The binary encoding. A file is encoded once, with slots that each character's numbers are written into."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

VERSION = 7400
# Autodesk's reader checks that these three agree; nobody else knows the rule, so all writers use a known set.
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
CREATION_TIME = "1970-01-01 10:00:00:000"
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_HEADER = b"Kaydara FBX Binary  \x00\x1a\x00" + struct.pack("<I", VERSION)
LAST_BYTES = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_TRAILER = struct.pack("<I", VERSION) + bytes(120) + LAST_BYTES
_END = bytes(13)
_ARRAY_CODES = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}
_ALWAYS_CLOSED = {"AnimationStack", "AnimationLayer"}


class Long(int):
    """A 64-bit integer: an object's id, or a time."""


class Encoded(bytes):
    """A value that is already encoded."""


@dataclass(frozen=True)
class Slot:
    """Room for a value that differs between characters."""

    key: Hashable
    size: int
    """The count of numbers, or for text of bytes."""
    form: str = "array"
    """`array`, `numbers` (each its own value), `scalar` (one 64-bit integer) or `text`."""
    row: int | None = None
    """Which row of the key's two-dimensional value goes here."""
    suffix: bytes = b""
    """The fixed bytes that follow a text."""
    dtype: str = "float64"
    """The type of an array's numbers."""


Value: TypeAlias = bool | int | float | str | bytes | Slot | NDArray[Any]


@dataclass
class FbxRecord:
    """One node of the FBX tree."""

    name: str
    values: Sequence[Value] = ()
    children: list[FbxRecord] = field(default_factory=list)


def record(name: str, *items: Value | FbxRecord | None) -> FbxRecord:
    """Build a record from its values and its children, given in one list. None is skipped."""
    values = [item for item in items if item is not None and not isinstance(item, FbxRecord)]
    return FbxRecord(name, values, [item for item in items if isinstance(item, FbxRecord)])


def array(values: NDArray[Any]) -> Encoded:
    """Encode an array, compressed if that is worth it. Do this once for what many files share."""
    raw = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).tobytes()
    packed = len(raw) > 128
    data = zlib.compress(raw, 1) if packed else raw
    return Encoded(
        _ARRAY_CODES[values.dtype.name] + struct.pack("<III", values.size, packed, len(data)) + data
    )


class FileLayout:
    """An encoded file with slots."""

    def __init__(self, records: Iterable[FbxRecord]) -> None:
        self._bytes = bytearray(_HEADER)
        self._spans: dict[Hashable, list[slice]] = {}
        self._dtypes: dict[Hashable, np.dtype[Any]] = {}
        self._rows: dict[Hashable, list[tuple[int, NDArray[np.int64]]]] = {}
        self._encode_all(list(records))
        self._bytes += _FOOTER_ID + bytes(4)
        self._bytes += bytes(16 - len(self._bytes) % 16) + _TRAILER
        self._scattered = {
            key: (np.array([row for row, _ in places]), np.array([starts for _, starts in places]))
            for key, places in self._rows.items()
        }

    def fill(self, values: Mapping[Hashable, Any]) -> bytearray:
        """Return the whole file with every slot filled. The buffer is reused by the next call."""
        for key, spans in self._spans.items():
            value = values[key]
            for span in spans:
                if isinstance(value, str):
                    memoryview(self._bytes)[span] = value.encode()
                else:
                    numbers = np.frombuffer(memoryview(self._bytes)[span], self._dtypes[key])
                    numbers.reshape(np.shape(value))[...] = value
        # This view has a double at every byte, since records are not aligned.
        doubles: NDArray[np.float64] = np.ndarray(len(self._bytes) - 7, "<f8", self._bytes, strides=(1,))
        for key, (rows, places) in self._scattered.items():
            doubles[places] = np.asarray(values[key]).reshape(-1, places.shape[1])[rows]
        return self._bytes

    def _encode_all(self, records: Sequence[FbxRecord]) -> None:
        for item in records:
            self._encode(item, item is records[-1])
        self._bytes += _END

    def _encode(self, item: FbxRecord, last: bool) -> None:
        out, name = self._bytes, item.name.encode()
        start = len(out)
        out += bytes(12) + bytes([len(name)]) + name
        first = len(out)
        count = sum(self._value(value) for value in item.values)
        length = len(out) - first
        if item.children:
            self._encode_all(item.children)
        elif (not item.values and not last) or item.name in _ALWAYS_CLOSED:
            out += _END
        struct.pack_into("<III", out, start, len(out), count, length)

    def _value(self, value: Value) -> int:
        """Append one value, and say how many the format counts it as."""
        out = self._bytes
        if isinstance(value, Slot):
            return self._slot(value)
        if isinstance(value, str):
            text = value.encode()
            out += b"S" + struct.pack("<I", len(text)) + text
        elif isinstance(value, Encoded):
            out += value
        elif isinstance(value, bytes):
            out += b"R" + struct.pack("<I", len(value)) + value
        elif isinstance(value, np.ndarray):
            out += array(value)
        elif isinstance(value, bool):
            out += b"CT" if value else b"CF"
        elif isinstance(value, Long):
            out += b"L" + struct.pack("<q", value)
        elif isinstance(value, int):
            out += b"I" + struct.pack("<i", value)
        else:
            out += b"D" + struct.pack("<d", value)
        return 1

    def _slot(self, slot: Slot) -> int:
        out = self._bytes
        if slot.form == "numbers":
            starts = len(out) + 1 + 9 * np.arange(slot.size)
            self._rows.setdefault(slot.key, []).append((slot.row or 0, starts))
            out += (b"D" + bytes(8)) * slot.size
            return slot.size
        self._dtypes[slot.key] = dtype = np.dtype(slot.dtype).newbyteorder("<")
        size = slot.size if slot.form == "text" else dtype.itemsize * slot.size
        if slot.form == "text":
            out += b"S" + struct.pack("<I", size + len(slot.suffix))
        elif slot.form == "scalar":
            out += b"L"
        else:
            out += _ARRAY_CODES[slot.dtype] + struct.pack("<III", slot.size, 0, size)
        if slot.row is None:
            self._spans.setdefault(slot.key, []).append(slice(len(out), len(out) + size))
        else:
            self._rows.setdefault(slot.key, []).append((slot.row, len(out) + 8 * np.arange(slot.size)))
        out += bytes(size) + slot.suffix
        return 1
