"""The formats that a crowd's characters can be written in. jobs/export/writers.py has a writer for each."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class FileFormat:
    label: str
    tooltip: str
    needs_blender: bool = False
    """Whether the process that encodes a file must have bpy."""
    self_contained: bool = False
    """Whether a file holds its own images, takes and levels of detail, and can share none with others."""


FILE_FORMATS = {
    "fbx": FileFormat("FBX", "The fastest to write"),
    "glb": FileFormat("glTF Binary", "Through Blender's exporter", needs_blender=True, self_contained=True),
}
"""By the suffix of their files."""
