"""Reads the colour attributes that a mesh's materials show, and no others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, Node

from ...math3d.arrays import Floats, Ints
from .. import bulk
from ..materials import shaders


def read_colours(mesh: Mesh, materials: Sequence[Material | None], corner_slots: Ints) -> Floats | None:
    """Return (corners, 4) in sRGB, white where a material shows no attribute, or None if none does.

    Engines multiply vertex colours into every material, whether it asked for them or not.
    """
    colours = None
    for slot, material in enumerate(materials):
        layer, has_alpha = _shown_attribute(mesh, material) if material else (None, False)
        chosen = corner_slots == slot
        if layer is None or not chosen.any():
            continue
        values = bulk.read(layer.data, "color_srgb", 4)
        if layer.domain == "POINT":
            values = values[bulk.read(mesh.loops, "vertex_index", dtype=np.int32)]
        colours = np.ones_like(values) if colours is None else colours
        channels = 4 if has_alpha else 3
        colours[chosen, :channels] = values[chosen, :channels]
    return colours


def _shown_attribute(mesh: Mesh, material: Material) -> tuple[Any, bool]:
    """Return the attribute that feeds the base colour, or None, and whether its alpha is used too."""
    shader = shaders.main_shader(material)
    for node in shaders.upstream(shaders.colour_input(shader)) if shader else ():
        layer = mesh.color_attributes.get(_attribute_name(mesh, node))
        # As the factor of a mix it is a mask, whose own colour never shows.
        if layer and any(link.to_socket.type != "VALUE" for link in node.outputs["Color"].links):
            return layer, node.outputs["Alpha"].is_linked
    return None, False


def _attribute_name(mesh: Mesh, node: Node) -> str:
    if node.type == "VERTEX_COLOR":
        return node.layer_name or mesh.color_attributes.default_color_name
    return node.attribute_name if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY" else ""
