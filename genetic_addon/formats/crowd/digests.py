"""Digests of values, equal in every process, which tell whether a file would come out as it did before."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...body.appearance.materials import Picture
from ...body.mesh.parts import Part

LARGE = (Part, Picture)
"""These take long to hash, and never change once they are read."""
known_digests: WeakKeyDictionary[Part | Picture, str] = WeakKeyDictionary()
"""The digest of each such value that has been hashed."""
_PLAIN = frozenset({type(None), bool, str, int, float, slice})


def digest_of(*values: object, without: tuple[type, ...] = ()) -> str:
    """Hash numbers, text, arrays, dataclasses and collections, ignoring the content of types in `without`."""
    result = hashlib.sha256()
    _feed(values, without, result.update)
    return result.hexdigest()[:32]


def _feed(value: Any, without: tuple[type, ...], add: Callable[[Any], None]) -> None:
    kind: Any = type(value)
    if kind in _PLAIN:
        add(f"{value!a},".encode())
    elif isinstance(value, without):
        add(b"?")
    elif isinstance(value, np.ndarray):
        add(f"{value.dtype.str}{value.shape}".encode())
        add(np.ascontiguousarray(value).ravel().data)
    elif isinstance(value, LARGE):
        if value not in known_digests:
            known_digests[value] = digest_of([getattr(value, name) for name in _fields(kind) or ()])
        add(known_digests[value].encode())
    elif (names := _fields(kind)) is not None:
        add(kind.__name__.encode())
        _feed([getattr(value, name) for name in names], without, add)
    elif isinstance(value, np.generic):
        _feed(value.item(), without, add)
    elif isinstance(value, str | int | float):
        add(f"{value!a},".encode())
    elif isinstance(value, bytes):
        add(b"%d:" % len(value))
        add(value)
    elif isinstance(value, Iterable):
        items = value.items() if isinstance(value, Mapping) else value
        add(b"(")
        for item in sorted(items) if isinstance(value, set | frozenset) else items:
            _feed(item, without, add)
        add(b")")
    else:
        raise TypeError(f"A {type(value).__name__} has no digest.")


@cache
def _fields(kind: Any) -> tuple[str, ...] | None:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else None
