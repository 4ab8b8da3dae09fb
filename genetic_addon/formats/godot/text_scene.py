"""Godot's text format for scenes (.tscn), as far as a crowd needs it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any


class RawValue(str):
    """A value that is already written as Godot writes it."""


def constructed(kind: str, *numbers: float) -> RawValue:
    """Write a constructor call, such as `Vector3(0, 1, 0)`."""
    return RawValue(f"{kind}({', '.join(f'{round(number, 6) + 0:.7g}' for number in numbers)})")


class TextScene:
    """A .tscn being built. Its paths are relative and it has no unique ids, so its folder can be copied."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[str, int]] = {}
        self._resources: list[str] = []
        self._nodes: list[str] = []

    def file(self, path: str) -> RawValue:
        """Return a reference to a script or a model."""
        kind = "Script" if path.endswith(".gd") else "PackedScene"
        _, number = self._files.setdefault(path, (kind, len(self._files) + 1))
        return RawValue(f'ExtResource("{number}")')

    def resource(self, name: str, properties: Mapping[str, Any]) -> RawValue:
        self._resources.append(_section(f'sub_resource type="Resource" id="{name}"', properties))
        return RawValue(f'SubResource("{name}")')

    def node(self, name: str, properties: Mapping[str, Any], model: str = "") -> None:
        """Add a node, as an instance of any `model`. The first is the root, and the others its children."""
        parent = ' parent="."' if self._nodes else ""
        kind = f'parent="." instance={self.file(model)}' if model else f'type="Node3D"{parent}'
        self._nodes.append(_section(f"node name={_written(name)} {kind}", properties))

    def encode(self) -> bytes:
        files = "".join(
            f'[ext_resource type="{kind}" path={_written(path)} id="{number}"]\n'
            for path, (kind, number) in self._files.items()
        )
        sections = ["[gd_scene format=3]\n", files, *self._resources, *self._nodes]
        return "\n".join(sections).encode(errors="replace")


def _section(heading: str, properties: Mapping[str, Any]) -> str:
    return f"[{heading}]\n" + "".join(f"{name} = {_written(value)}\n" for name, value in properties.items())


def _written(value: Any) -> str:
    if isinstance(value, RawValue):
        return value
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_written(key)}: {_written(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, list):  # Only models come in lists, and an exported property must have their type.
        return f"Array[PackedScene]([{', '.join(map(_written, value))}])"
    return json.dumps(round(value, 6) if isinstance(value, float) else value, ensure_ascii=False)
