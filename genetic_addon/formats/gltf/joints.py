"""Marking the animated nodes of a glTF as joints, which only a skin does and a clip with no mesh lacks."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .chunks import join_glb, split_glb


def with_skins(path: Path) -> bytes:
    """Return a valid .glb or .gltf with a skin for each animated tree of nodes, and with absolute URIs."""
    data = path.read_bytes()
    document, rest = split_glb(data) if data.startswith(b"glTF") else (json.loads(data), None)
    document.setdefault("skins", []).extend({"joints": joints} for joints in _animated_trees(document))
    for item in (*document.get("buffers", ()), *document.get("images", ())):
        if not item.get("uri", "data:").startswith("data:"):
            item["uri"] = f"{quote(path.resolve().parent.as_posix())}/{item['uri']}"
    return json.dumps(document).encode() if rest is None else join_glb(document, rest)


def _animated_trees(document: dict[str, Any]) -> list[list[int]]:
    """Return the nodes of each skeleton, without those that only wrap it and the meshes that hang from it."""
    nodes = document.get("nodes", [])
    targets = [channel["target"] for one in document.get("animations", ()) for channel in one["channels"]]
    animated = {target.get("node") for target in targets if target["path"] != "weights"}
    leaves = (index for index, node in enumerate(nodes) if not node.get("children"))
    attached = {leaf for leaf in leaves if {"mesh", "camera"} & nodes[leaf].keys()} - animated

    def joints_below(node: int) -> list[int]:
        return [child for child in nodes[node].get("children", ()) if child not in attached]

    trees = []
    for top in sorted(set(range(len(nodes))) - {child for one in nodes for child in one.get("children", ())}):
        while top not in animated and len(forks := list(filter(joints_below, joints_below(top)))) == 1:
            top = forks[0]
        tree = [top]
        for node in tree:
            tree += joints_below(node)
        if len(animated.intersection(tree)) > 1:
            trees.append(tree)
    return trees
