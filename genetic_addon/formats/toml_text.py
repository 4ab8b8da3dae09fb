"""Writing plain data as TOML, which the standard library can only read."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any


def to_toml(data: Mapping[str, Any]) -> str:
    return "\n".join(_table(data, "")).lstrip() + "\n"


def _table(data: Mapping[str, Any], path: str) -> Iterator[str]:
    """Values come first: a key belongs to whichever table was opened last."""
    nested = {key: value for key, value in data.items() if _has_a_header(value, path)}
    for key, value in data.items():
        if key not in nested:
            yield f"{_key(key)} = {_value(value)}"
    for key, value in nested.items():
        inner = f"{path}.{_key(key)}" if path else _key(key)
        for member in [value] if isinstance(value, Mapping) else value:
            yield f"\n[{inner}]" if member is value else f"\n[[{inner}]]"
            yield from _table(member, inner)


def _has_a_header(value: Any, path: str) -> bool:
    if isinstance(value, list):
        return not path and bool(value) and all(isinstance(member, Mapping) for member in value)
    return isinstance(value, Mapping) and bool(value)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(key)} = {_value(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, float):
        return repr(float(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
