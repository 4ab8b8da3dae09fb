"""Tells which Blender this is, and starts another like it."""

from __future__ import annotations

import bpy


def blender_build() -> str:
    return f"{bpy.app.version} {bpy.app.build_hash!r} {bpy.app.build_date!r} {bool(bpy.app.binary_path)}"


def blender_command(script: str) -> list[str] | None:
    """Return the command that runs a line of Python in a new Blender, or None if bpy is a Python module."""
    if not bpy.app.binary_path:
        return None
    options = ["--background", "--factory-startup", "--threads", "1", "--python-use-system-env"]
    return [bpy.app.binary_path, *options, "--python-expr", script]
