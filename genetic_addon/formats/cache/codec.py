"""Turns our own values into JSON and raw arrays, and back.

Unlike a pickle, the result names no function to call. It can hold only numbers, text, paths, arrays, the
built-in collections and this package's own value classes. What was one object comes back as one object, and
an array keeps its layout in memory, on which the last digits of a product depend.
"""

from __future__ import annotations

import importlib
import json
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ...genetics import GeneSet, Population

_PACKAGE = __name__.rsplit(".", 3)[0] + "."
_LAYERS = ("diagnostics", "math3d", "genetics", "body", "motion", "formats", "jobs")
_ALIGNMENT = 64
_PLAIN = frozenset({type(None), bool, int, float, str})
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {one.__name__: one for one in (tuple, list, set, frozenset)}

Buffer = NDArray[np.uint8]


class UnstorableError(TypeError):
    """A value holds something that the cache has no form for."""


def encode(value: object, known: Sequence[object] = ()) -> list[Buffer]:
    """Return the bytes of a value, in pieces. Objects among `known` are only referred to, by their place."""
    encoder = _Encoder(known)
    root = encoder.reference(value)
    text = json.dumps([root, encoder.nodes], separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % _ALIGNMENT)
    return [np.frombuffer(len(text).to_bytes(8, "little") + text, np.uint8), *encoder.pieces]


def decode(data: Buffer, known: Sequence[object] = ()) -> Any:
    """Return the value whose pieces are joined in `data`. Its arrays are views of that."""
    end = 8 + int.from_bytes(data[:8].tobytes(), "little")
    root, nodes = json.loads(data[8:end].tobytes())
    made, arrays = list(known), data[end:]
    for kind, detail, *members in nodes:
        values = [made[one[0]] if type(one) is list else one for one in members]
        made.append(_built(kind, detail, values, arrays))
    return made[root[0]] if type(root) is list else root


class _Encoder:
    """Lists each object after its members, as a kind, a detail and the members. `[n]` refers to the nth."""

    def __init__(self, known: Sequence[object]) -> None:
        self.nodes: list[list[Any]] = []
        self.pieces: list[Buffer] = []
        self._objects = list(known)  # They are held, so that no other object gets the id of one.
        self._places = {id(one): place for place, one in enumerate(known)}
        self._size = 0

    def reference(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if id(value) not in self._places:
            kind, detail, members = self._described(value)
            self.nodes.append([kind, detail, *[self.reference(one) for one in members]])
            self._places[id(value)] = len(self._objects)
            self._objects.append(value)
        return [self._places[id(value)]]

    def _described(self, value: Any) -> tuple[str, Any, Any]:
        kind: Any = type(value)
        if kind is np.ndarray:
            return self._array(value)
        if kind in (tuple, list, set, frozenset):
            return kind.__name__, None, value
        if kind is dict:
            return "dict", None, [*value, *value.values()]
        if kind is slice:
            return "slice", None, (value.start, value.stop, value.step)
        if kind is bytes:
            return "bytes", None, [np.frombuffer(value, np.uint8)]
        if isinstance(value, np.generic):
            return "scalar", None, [np.asarray(value)]
        if isinstance(value, Path):
            return "path", None, [str(value)]
        if kind is GeneSet:
            return "genes", None, [value.species, *value]
        if kind is Population:
            return "population", None, [value.genes, value.columns]
        name, skipped = _stored_class(kind)
        if isinstance(value, Enum):
            return "member", name, [value.name]
        if isinstance(value, tuple):
            return "named tuple", name, value
        names = [one for one in getattr(value, "__dict__", ()) if one not in skipped]
        names = names or [field.name for field in fields(value)]
        return "dataclass", name, [*names, *(getattr(value, one) for one in names)]

    def _array(self, array: NDArray[Any]) -> tuple[str, Any, Any]:
        if array.dtype.kind == "O":
            return "objects", array.shape, array.ravel().tolist()
        if array.dtype.kind not in "biufUS":
            raise UnstorableError(f"An array of {array.dtype} cannot be stored.")
        start, span = self._size, _span(array)
        self._size += len(span) + (padding := -len(span) % _ALIGNMENT)
        self.pieces += [span, np.zeros(padding, np.uint8)] if padding else [span]
        before = sum((1 - n) * step for n, step in zip(array.shape, array.strides, strict=True) if step < 0)
        offset = start + before if array.size else 0
        return "array", [array.dtype.str, array.shape, array.strides, offset, array.flags.writeable], ()


def _span(array: NDArray[Any]) -> Buffer:
    """Return the memory from an array's lowest element to its highest, with any gaps."""
    if not array.size:
        return np.zeros(0, np.uint8)
    if array.flags.c_contiguous:
        return array.reshape(-1).view(np.uint8)
    lowest = array[tuple(slice(-1, None) if step < 0 else slice(1) for step in array.strides)]
    length = sum((n - 1) * abs(step) for n, step in zip(array.shape, array.strides, strict=True))
    return as_strided(lowest.reshape(1).view(np.uint8), (length + array.itemsize,), (1,))


def _built(kind: str, detail: Any, values: list[Any], arrays: Buffer) -> Any:
    half = len(values) // 2
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](values)
    match kind:
        case "array":
            dtype, shape, strides, offset, writeable = detail
            if np.dtype(dtype).kind not in "biufUS":
                raise UnstorableError(f"An array of {dtype} cannot be stored.")
            array: NDArray[Any] = np.ndarray(shape, dtype, arrays, offset, strides)
            array.flags.writeable = writeable
            return array
        case "dataclass":
            value = object.__new__(_class_named(detail))
            for name, member in zip(values[:half], values[half:], strict=True):
                object.__setattr__(value, name, member)
            return value
        case "dict":
            return dict(zip(values[:half], values[half:], strict=True))
        case "objects":
            return np.fromiter(values, object, len(values)).reshape(detail)
        case "slice":
            return slice(*values)
        case "bytes":
            return values[0].tobytes()
        case "scalar":
            return values[0][()]
        case "path":
            return Path(values[0])
        case "genes":
            return GeneSet(values[1:], values[0])
        case "population":
            return Population(*values)
        case "member":
            return _class_named(detail)[values[0]]
        case "named tuple":
            return tuple.__new__(_class_named(detail), values)
    raise UnstorableError(f"There is no kind of value called {kind}.")


@cache
def _stored_class(kind: type) -> tuple[str, frozenset[str]]:
    """Return the name under which a class is stored, and its attributes that are worked out on demand."""
    name = f"{kind.__module__.removeprefix(_PACKAGE)}:{kind.__qualname__}"
    if not kind.__module__.startswith(_PACKAGE) or _class_named(name) is not kind:
        raise UnstorableError(f"A {kind.__name__} cannot be stored.")
    attributes = (item for base in kind.__mro__ for item in vars(base).items())
    return name, frozenset(label for label, one in attributes if isinstance(one, cached_property))


@cache
def _class_named(name: str) -> Any:
    module, _, label = name.partition(":")
    ours = module.partition(".")[0] in _LAYERS
    kind = getattr(importlib.import_module(_PACKAGE + module), label, None) if ours else None
    is_class = isinstance(kind, type) and kind.__module__ == _PACKAGE + module
    if not (kind and is_class and (is_dataclass(kind) or issubclass(kind, Enum | tuple))):
        raise UnstorableError(f"{name} is no value class of this package.")
    return kind
