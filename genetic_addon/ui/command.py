"""Registers the `genetic` command for `blender --background --command genetic`."""

from __future__ import annotations

import sys
from typing import Any

import bpy

_handles: list[Any] = []


def _run(arguments: list[str]) -> int:
    from .. import cli

    # Blender goes on with its start-up file when it cannot open the one that it was given.
    named = [word for word in sys.argv[: -len(arguments) or None] if word.lower().endswith(".blend")]
    if named and not bpy.data.filepath:
        print(f"error: Blender could not open {named[0]}. Check the path.", file=sys.stderr)
        return cli.BAD_INPUT
    return cli.main(arguments)


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("genetic", _run))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
