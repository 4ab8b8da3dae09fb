"""Paths as users give them."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def as_path(path: str | os.PathLike[str] | None) -> Path | None:
    """As in Blender, a path that starts with `//` lies beside the open .blend."""
    if path is None:
        return None
    if isinstance(path, str) and sys.platform == "win32":
        path = path.strip('"')  # Left by Copy as Path, and by PowerShell after a last backslash.
    if isinstance(path, str) and path.startswith("//"):
        from ..blender.read.sources import resolve

        return resolve(path.replace("\\", "/"))  # A .blend saved on Windows keeps its backslashes.
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for a name such as ~old.blend.
