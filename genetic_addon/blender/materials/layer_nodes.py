"""The shader nodes for a material's colour regions. They compute what `Layer.apply` does."""

from __future__ import annotations

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from bpy.types import Image, Node, NodeSocket

from ...body.appearance.layers import PLAIN, TINY, Layer
from ...body.appearance.materials import Material, UvLayout
from ...body.appearance.vertex_palette import LEVELS, SIDE
from ...body.bindings import TintBinding
from ...body.pausing import Work
from ...formats.images.png import encode_png
from ...genetics.genes import Colour
from ..spawn.node_graph import Graph

LAYER = "genetic_layer"
"""The property that marks a layer's image, and says what it was made from."""
_encoded: WeakKeyDictionary[Layer, bytes] = WeakKeyDictionary()
"""The PNGs that were made ahead, until their images are."""


def with_region(
    graph: Graph,
    result: NodeSocket,
    own: NodeSocket,
    material: Material,
    tint: TintBinding,
    target: NodeSocket,
) -> NodeSocket:
    """Return `result` with a region turned to the target colour. `own` is the colour before any tint."""
    shading, share = _layer(graph, material, tint.region, own)
    floored = graph.vectors("ADD", target, (TINY,) * 3)
    ratios = graph.vectors("DIVIDE", floored, tuple(np.array(tint.reference) + TINY))
    red, green, blue = graph.node("ShaderNodeSeparateXYZ", ratios).outputs
    kept = graph.maths("MINIMUM", graph.maths("MINIMUM", red, green), blue, clamp=True)
    lacking = graph.vectors("SUBTRACT", target, graph.vectors("SCALE", tint.reference, kept))
    change = graph.maths("MULTIPLY", graph.maths("SUBTRACT", kept, 1.0), share)
    faded = graph.vectors("MULTIPLY_ADD", own, change, result)
    return graph.vectors("MULTIPLY_ADD", shading, graph.vectors("MAXIMUM", lacking, (0, 0, 0)), faded)


def with_paint(
    graph: Graph,
    result: NodeSocket,
    material: Material,
    paint: TintBinding,
    colour: NodeSocket,
    opacity: NodeSocket,
) -> NodeSocket:
    shading, share = _layer(graph, material, paint.region, result)
    under = graph.vectors(
        "SCALE", result, graph.maths("SUBTRACT", 1.0, graph.maths("MULTIPLY", share, opacity))
    )
    return graph.vectors("MULTIPLY_ADD", shading, graph.vectors("SCALE", colour, opacity), under)


def texture(graph: Graph, image: Image, layout: UvLayout) -> Node:
    """Return an Image Texture node that lies as a material's pictures do."""
    uvs = graph("ShaderNodeUVMap", uv_map=layout.uv_map)
    matrix = layout.matrix.tolist()
    axes = [graph.maths("ADD", graph.vectors("DOT_PRODUCT", uvs, (u, v, 0)), shift) for u, v, shift in matrix]
    return graph.node("ShaderNodeTexImage", graph("ShaderNodeCombineXYZ", *axes), image=image)


def _layer(
    graph: Graph, material: Material, region: str, own: NodeSocket
) -> tuple[NodeSocket | Colour, NodeSocket | float]:
    """Return a layer's shading and its share."""
    if material.picture is None:
        red, green, blue, share = material.layers[region].pixels()[0, 0].tolist()
        return (red / PLAIN, green / PLAIN, blue / PLAIN), share / 255
    if material.layout.by_colour:
        node = graph.node(
            "ShaderNodeTexImage", _swatch(graph, own), image=_image(material, region), interpolation="Closest"
        )
    else:
        node = texture(graph, _image(material, region), material.layout)
    return graph.vectors("SCALE", node.outputs["Color"], 255 / PLAIN), node.outputs["Alpha"]


def _swatch(graph: Graph, colour: NodeSocket) -> NodeSocket:
    """Return where a palette of vertex colours has this colour."""
    roots = [
        graph.maths("SQRT", one, clamp=True) for one in graph.node("ShaderNodeSeparateXYZ", colour).outputs
    ]
    scaled = graph.vectors(
        "MULTIPLY_ADD", graph("ShaderNodeCombineXYZ", *roots), (LEVELS - 1,) * 3, (0.5,) * 3
    )
    number = graph.vectors("DOT_PRODUCT", graph.vectors("FLOOR", scaled), (1, LEVELS, LEVELS**2))
    across = graph.maths("DIVIDE", graph.maths("ADD", number, 0.5), SIDE)
    up = graph.maths("DIVIDE", graph.maths("ADD", graph.maths("FLOOR", across), 0.5), SIDE)
    return graph("ShaderNodeCombineXYZ", graph.maths("FRACT", across), up)


def layer_work(materials: Iterable[Material]) -> Work[None]:
    """Do ahead the long part of showing these materials' layers, with a pause before each."""
    present = {image.get(LAYER) for image in bpy.data.images}
    for material in materials:
        for region in material.layers if material.picture else ():
            yield
            layer = material.layers[region]  # Solid mode's colours need it too.
            if layer not in _encoded and _key(material, region) not in present:
                _encoded[layer] = encode_png(layer.pixels())


def _key(material: Material, region: str) -> str:
    return f"{material.layers_key} {region}"


def _image(material: Material, region: str) -> Image:
    key = _key(material, region)
    image = next((image for image in bpy.data.images if image.get(LAYER) == key), None)
    if image is None:
        layer = material.layers[region]
        data = _encoded.pop(layer, None) or encode_png(layer.pixels())
        image = bpy.data.images.new(f"Genetic {material.name} {region}", 1, 1)
        image.pack(data=data, data_len=len(data))
        image.source, image.alpha_mode, image[LAYER] = "FILE", "CHANNEL_PACKED", key
        image.colorspace_settings.is_data = True
    return image
