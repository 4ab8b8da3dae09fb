"""Paths as users give them."""

from __future__ import annotations

import os
from pathlib import Path


def as_path(path: str | os.PathLike[str] | None) -> Path | None:
    """As in Blender, a path that starts with `//` lies beside the open .blend."""
    if path is None:
        return None
    if isinstance(path, str) and path.startswith("//"):
        from ..blender.sources import resolve

        return resolve(path)
    return Path(path).expanduser()
