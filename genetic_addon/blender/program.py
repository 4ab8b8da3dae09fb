"""Starting another Blender like this one."""

from __future__ import annotations

import bpy


def blender_command(script: str) -> list[str] | None:
    """The command that runs a line of Python in it. None where Blender is a module of Python."""
    if not bpy.app.binary_path:
        return None
    options = ["--background", "--factory-startup", "--threads", "1", "--python-use-system-env"]
    return [bpy.app.binary_path, *options, "--python-expr", script]
