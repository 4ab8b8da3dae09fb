"""Builds a node group from nested calls, as a formula is written."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Node, NodeSocket

_COLUMN, _ROW = 220, 240


class Graph:
    """A node group being built. Wherever a node takes an input, give a socket to link or a value to set."""

    def __init__(self, name: str, kind: Any) -> None:
        self.tree = bpy.data.node_groups.new(name, kind)
        self._start = self.tree.nodes.new("NodeGroupInput")
        self._depths: dict[str, int] = {self._start.name: 0}

    def input(self, name: str, kind: str, about: str = "") -> NodeSocket:
        self.tree.interface.new_socket(name, description=about, in_out="INPUT", socket_type=kind)
        return self._start.outputs[name]

    def finish(self, name: str, kind: str, result: NodeSocket) -> bpy.types.NodeTree:
        self.tree.interface.new_socket(name, in_out="OUTPUT", socket_type=kind)
        self.node("NodeGroupOutput", result)
        return self.tree

    def node(self, kind: str, *inputs: Any, **settings: Any) -> Node:
        """Add a node. `inputs` go in order to the sockets that the settings leave in use; None skips one."""
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        depth = 1
        for socket, value in zip([s for s in node.inputs if s.enabled], inputs, strict=False):
            if isinstance(value, NodeSocket):
                self.tree.links.new(value, socket)
                depth = max(depth, self._depths[value.node.name] + 1)
            elif value is not None:
                socket.default_value = value
        node.location = (depth * _COLUMN, -_ROW * list(self._depths.values()).count(depth))
        self._depths[node.name] = depth
        return node

    def __call__(self, kind: str, *inputs: Any, **settings: Any) -> NodeSocket:
        """Add a node, and return its first output."""
        return next(socket for socket in self.node(kind, *inputs, **settings).outputs if socket.enabled)

    def maths(self, operation: str, *inputs: Any, clamp: bool = False) -> NodeSocket:
        return self("ShaderNodeMath", *inputs, operation=operation, use_clamp=clamp)

    def vectors(self, operation: str, *inputs: Any) -> NodeSocket:
        return self("ShaderNodeVectorMath", *inputs, operation=operation)

    def mix(self, share: Any, first: Any, second: Any, data_type: str = "VECTOR") -> NodeSocket:
        return self("ShaderNodeMix", share, first, second, data_type=data_type)
