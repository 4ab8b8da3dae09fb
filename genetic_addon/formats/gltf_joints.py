"""Marking the animated nodes of a glTF as joints, which only a skin does and a clip with no mesh lacks."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote

_HEADER = struct.Struct("<4sIII4s")
"""A .glb's magic word, version and length, then its first chunk's length and type."""


def with_skins(path: Path) -> bytes:
    """A sound .glb or .gltf again, with a skin for each animated tree of nodes. It can be saved anywhere."""
    text, rest = path.read_bytes(), None
    if text.startswith(b"glTF"):
        end = _HEADER.size + _HEADER.unpack_from(text)[3]
        text, rest = text[_HEADER.size : end], text[end:]
    document = json.loads(text)
    document.setdefault("skins", []).extend({"joints": joints} for joints in _animated_trees(document))
    for item in (*document.get("buffers", ()), *document.get("images", ())):
        if not item.get("uri", "data:").startswith("data:"):
            item["uri"] = f"{quote(path.resolve().parent.as_posix())}/{item['uri']}"
    text = json.dumps(document).encode()
    if rest is None:
        return text
    text += b" " * (-len(text) % 4)
    return _HEADER.pack(b"glTF", 2, _HEADER.size + len(text) + len(rest), len(text), b"JSON") + text + rest


def _animated_trees(document: dict[str, Any]) -> list[list[int]]:
    """The nodes of each figure, without the nodes that only wrap it and the meshes that hang from it."""
    nodes = document.get("nodes", [])
    targets = [channel["target"] for one in document.get("animations", ()) for channel in one["channels"]]
    animated = {target.get("node") for target in targets if target["path"] != "weights"}

    def joints_below(node: int) -> list[int]:
        return [
            child
            for child in nodes[node].get("children", ())
            if child in animated
            or nodes[child].get("children")
            or not {"mesh", "camera"} & nodes[child].keys()
        ]

    trees = []
    for top in sorted(set(range(len(nodes))) - {child for one in nodes for child in one.get("children", ())}):
        while (
            top not in animated and len(forks := [one for one in joints_below(top) if joints_below(one)]) == 1
        ):
            top = forks[0]
        tree = [top]
        for node in tree:
            tree += joints_below(node)
        if len(animated.intersection(tree)) > 1:
            trees.append(tree)
    return trees
