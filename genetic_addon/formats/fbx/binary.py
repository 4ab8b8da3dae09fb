"""The binary encoding. A file is encoded once, with slots that each character's numbers are written into."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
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
_DTYPES = {name: np.dtype(name).newbyteorder("<") for name in _ARRAY_CODES}
_PLACE, _COUNTS, _HEAD = struct.Struct("<I"), struct.Struct("<IIB"), struct.Struct("<IIIB")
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


@dataclass(slots=True)
class FbxRecord:
    """One node of the FBX tree."""

    name: str
    values: Sequence[Value] = ()
    children: list[FbxRecord] = field(default_factory=list)
    encoded: bytes = b""
    """For a record that `fixed` built: all its bytes after the place where it ends."""


def record(name: str, *items: Value | FbxRecord | None) -> FbxRecord:
    """Build a record from its values and its children, given in one list. None is skipped."""
    values, children = [], []
    for item in items:
        if isinstance(item, FbxRecord):
            children.append(item)
        elif item is not None:
            values.append(item)
    return FbxRecord(name, values, children)


def fixed(name: str, *values: bool | int | float | str | Encoded) -> FbxRecord:
    """Build a record of these values, encoded now. Do this once for what a file has hundreds of times."""
    data, label = b"".join(map(_encoded, values)), name.encode()
    return FbxRecord(name, values, encoded=_COUNTS.pack(len(values), len(data), len(label)) + label + data)


def array(values: NDArray[Any]) -> Encoded:
    """Encode an array, compressed if that is worth it. Do this once for what many files share."""
    raw = np.ascontiguousarray(values, values.dtype.newbyteorder("<")).tobytes()
    packed = len(raw) > 128
    data = zlib.compress(raw, 1) if packed else raw
    return Encoded(
        _ARRAY_CODES[values.dtype.name] + struct.pack("<III", values.size, packed, len(data)) + data
    )


@lru_cache(maxsize=4096)
def _text(value: str) -> bytes:
    text = value.encode()
    return b"S" + _PLACE.pack(len(text)) + text


def _encoded(value: bool | int | float | str | bytes | NDArray[Any]) -> bytes:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Long):
        return struct.pack("<cq", b"L", value)
    if isinstance(value, bytes):
        return value if isinstance(value, Encoded) else b"R" + _PLACE.pack(len(value)) + value
    if isinstance(value, bool):
        return b"CT" if value else b"CF"
    if isinstance(value, int):
        return struct.pack("<ci", b"I", value)
    return array(value) if isinstance(value, np.ndarray) else struct.pack("<cd", b"D", value)


class FileLayout:
    """An encoded file with slots."""

    def __init__(self, records: Iterable[FbxRecord]) -> None:
        self._bytes = bytearray(_HEADER)
        self._spans: dict[Hashable, list[slice]] = {}
        self._dtypes: dict[Hashable, np.dtype[Any]] = {}
        self._rows: dict[Hashable, list[tuple[int, int]]] = {}
        self._steps: dict[Hashable, range] = {}
        self._encode_all(list(records))
        self._bytes += _FOOTER_ID + bytes(4)
        self._bytes += bytes(16 - len(self._bytes) % 16) + _TRAILER
        self._scattered = {}
        for key, places in self._rows.items():
            rows, starts = np.array(places).T
            self._scattered[key] = rows, starts[:, None] + self._steps[key]

    def fill(self, values: Mapping[Hashable, Any]) -> bytearray:
        """Return the whole file with every slot filled. The buffer is reused by the next call."""
        with memoryview(self._bytes) as file:
            for key, spans in self._spans.items():
                value = values[key]
                data: bytes | memoryview
                if isinstance(value, str):
                    data = value.encode()
                else:
                    data = np.ascontiguousarray(value, self._dtypes[key]).ravel().data.cast("B")
                for span in spans:
                    file[span] = data
        # This view has a double at every byte, since records are not aligned.
        doubles: NDArray[np.float64] = np.ndarray(len(self._bytes) - 7, "<f8", self._bytes, strides=(1,))
        for key, (rows, places) in self._scattered.items():
            doubles[places] = np.asarray(values[key]).reshape(-1, places.shape[1])[rows]
        return self._bytes

    def _encode_all(self, records: Sequence[FbxRecord]) -> None:
        out = self._bytes
        for item in records:
            if item.encoded:
                out += _PLACE.pack(len(out) + _PLACE.size + len(item.encoded))
                out += item.encoded
            else:
                self._encode(item, item is records[-1])
        out += _END

    def _encode(self, item: FbxRecord, last: bool) -> None:
        out, name, count = self._bytes, item.name.encode(), 0
        start = len(out)
        out += bytes(_HEAD.size) + name
        first = len(out)
        for value in item.values:
            if isinstance(value, Slot):
                count += self._slot(value)
            else:
                out += _encoded(value)
                count += 1
        length = len(out) - first
        if item.children:
            self._encode_all(item.children)
        elif (not item.values and not last) or item.name in _ALWAYS_CLOSED:
            out += _END
        _HEAD.pack_into(out, start, len(out), count, length, len(name))

    def _slot(self, slot: Slot) -> int:
        """Append a slot, and say how many values the format counts it as."""
        out = self._bytes
        if slot.form == "numbers":
            self._rows.setdefault(slot.key, []).append((slot.row or 0, len(out)))
            self._steps[slot.key] = range(1, 9 * slot.size, 9)
            out += (b"D" + bytes(8)) * slot.size
            return slot.size
        self._dtypes[slot.key] = dtype = _DTYPES[slot.dtype]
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
            self._rows.setdefault(slot.key, []).append((slot.row, len(out)))
            self._steps[slot.key] = range(0, 8 * slot.size, 8)
        out += bytes(size) + slot.suffix
        return 1
