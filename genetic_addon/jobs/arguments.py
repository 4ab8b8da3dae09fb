"""The values that a flag, a Python argument or a panel gives, turned into paths and a recipe's options."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, overload

from ..formats.recipe import OPTIONS, Recipe, lods_from


@overload
def as_path(path: str | os.PathLike[str]) -> Path: ...
@overload
def as_path(path: None) -> None: ...
def as_path(path: str | os.PathLike[str] | None) -> Path | None:
    """A path as the user means it. As in Blender, one that starts with `//` lies beside the open .blend."""
    if path is None:
        return None
    if isinstance(path, str) and sys.platform == "win32":
        path = path.strip('"')  # Left by Copy as Path, and by PowerShell after a last backslash.
    if isinstance(path, str) and path.startswith("//"):
        from ..blender.read.sources import resolve

        return resolve(path.replace("\\", "/"))  # A .blend saved on Windows keeps its backslashes.
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for a name such as ~old.blend.


def as_tuple(given: Any) -> tuple[Any, ...]:
    """A sequence as a tuple. A lone name or path becomes its one member, and is not split into letters."""
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "path": as_path,
    "paths": lambda given: tuple(map(as_path, as_tuple(given))),
    "texts": as_tuple,
    "lods": lods_from,
}


def with_arguments(recipe: Recipe, **arguments: Any) -> Recipe:
    """The recipe, overridden by each argument that is not None. `source` may be one path or several."""
    for name, value in arguments.items():
        if value is not None and (
            convert := _CONVERSIONS.get("paths" if name == "source" else OPTIONS[name].kind)
        ):
            arguments[name] = convert(value)
    return recipe.overridden(**arguments)
