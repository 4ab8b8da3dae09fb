"""Godot's importer changes some names, and reads the endings of others as instructions."""

from __future__ import annotations

import re


def _ending(words: str) -> re.Pattern[str]:
    """Match a hint as Godot does: at the end, even before a number, or as `$word` anywhere."""
    return re.compile(rf"[-_]({words})([\d_\s]*)$|\$({words})", re.IGNORECASE)


_NODE_HINT = _ending("noimp|col|convcol|colonly|convcolonly|occ|occonly|rigid|navmesh|vehicle|wheel")
_MATERIAL_HINT = _ending("alpha|vcol")


def take_name(name: str) -> str:
    """Return the name with nothing in it that Godot would replace. Godot keeps RESET for the rest pose."""
    name = re.sub(r'[.:@/"%,\[$]', "_", name)
    return f"{name}_" if name == "RESET" else name


def take_name_in_file(name: str, loops: bool) -> str:
    """Mark a loop. Godot strips one `loop` and one `cycle` ending, so a name that has one gets a second."""
    if _ending("cycle").search(name):
        return f"{name}-cycle"
    return f"{name}-loop" if loops or _ending("loop|loop_mode").search(name) else name


def is_node_hint(name: str) -> bool:
    """Whether Godot would drop a node of this name or make something else of it, as of `Potters_wheel`."""
    return bool(_NODE_HINT.search(name))


def node_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)


def bone_name(name: str) -> str:
    return re.sub("[:/]", "_", name)


def material_name(name: str) -> str:
    return _MATERIAL_HINT.sub(r"\2", name)
