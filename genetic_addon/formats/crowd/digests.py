"""Digests of values, equal in every process, which tell whether a file would come out as it did before."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass

import numpy as np


def digest_of(*values: object, without: tuple[type, ...] = ()) -> str:
    """Hash numbers, text, arrays, dataclasses and collections, ignoring the content of types in `without`."""
    result = hashlib.sha256()
    for chunk in _chunks(values, without):
        result.update(chunk)
    return result.hexdigest()[:32]


def _chunks(value: object, without: tuple[type, ...]) -> Iterator[bytes | memoryview]:
    if isinstance(value, without):
        yield b"?"
    elif isinstance(value, np.generic):
        yield from _chunks(value.item(), without)
    elif value is None or isinstance(value, str | int | float | slice):
        yield f"{value!a},".encode()
    elif isinstance(value, bytes):
        yield from (b"%d:" % len(value), value)
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype.str}{value.shape}".encode(), np.ascontiguousarray(value).ravel().data)
    elif is_dataclass(value):
        yield type(value).__name__.encode()
        yield from _chunks([getattr(value, field.name) for field in fields(value)], without)
    elif isinstance(value, Iterable):
        items = value.items() if isinstance(value, Mapping) else value
        yield b"("
        for item in sorted(items) if isinstance(value, set | frozenset) else items:
            yield from _chunks(item, without)
        yield b")"
    else:
        raise TypeError(f"A {type(value).__name__} has no digest.")
