"""The shader nodes that give a shared material each character's colours, from properties of its objects.

On an object without those properties they change nothing. They compute what `Look.base_colour` does.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import bpy
import numpy as np
from bpy.types import Material, Node, NodeSocket, NodeTree

from ...body.appearance import materials as looks
from ...body.appearance.materials import BRIGHTNESS_WEIGHT, DARKEST, Look
from ...body.bindings import InputBinding, MixBinding, TintBinding
from ...body.species import Species
from ...body.template import Template
from ...diagnostics import Diagnostic
from ...genetics.genes import Colour
from ...math3d.colour import LUMINANCE
from ..spawn.node_graph import Graph
from ..storage.species_store import short_key
from . import shaders
from .layer_nodes import LAYER, texture, with_paint, with_region

PREFIX = "genetic:"
_MIXES_IN_A_PROPERTY = 3
"""EEVEE lets a material read only eight properties."""
_RECIPE = "genetic_recipe"
_FLOOR = (DARKEST,) * 3


def look_properties(key: str, look: Look) -> dict[str, Colour]:
    """Return the custom properties that an object needs to show a look. `key` identifies the species."""
    values = {_name(key, binding): value for binding, value in look.tints}
    values |= {_name(key, binding): value for binding, value, _ in look.paints}
    for start in range(0, len(look.paints), 3):
        first, second, third = (*(opacity for _, _, opacity in look.paints[start : start + 3]), 0.0, 0.0)[:3]
        values[_opacities_name(key, look.paints[start][0])] = (first, second, third)
    for binding, given in look.inputs:
        values[_name(key, binding)] = given if isinstance(given, tuple) else (given, given, given)
    if look.material.zero_alpha:
        values[_name(key, _opacity(look.material.name))] = (1.0, 1.0, 1.0)
    for start in range(0, len(look.mixes), _MIXES_IN_A_PROPERTY):
        shares = [share for _, _, share in look.mixes[start : start + _MIXES_IN_A_PROPERTY]]
        first, second, third = (*shares, 0.0, 0.0)[:3]
        values[_name(key, look.mixes[start][0])] = (first, second, third)
    return values


def wire(
    key: str, species: Species, template: Template, materials: Mapping[str, Material]
) -> list[Diagnostic]:
    """Bring the materials' nodes in line with the species. Those that already are stay untouched."""
    notes = []
    for name, material in materials.items():
        inputs, mixes, tints = species.on_material(name)
        if name in template.materials and template.materials[name].zero_alpha and _has_alpha(material):
            inputs.insert(0, _opacity(name))
        read = template.materials.get(name)
        tints = [tint for tint in tints if not tint.region or (read and tint.region in read.regions)]
        recipe = short_key(repr([*inputs, *mixes, *tints]) + (read.layers_key if read else ""))
        present = [node for node in _our_nodes(material) if node[shaders.OURS] == f"{key} {short_key(name)}"]
        expected = len(inputs) + bool(mixes or tints)
        if [node.get(_RECIPE) for node in present if node.outputs[0].is_linked] == [recipe] * expected:
            continue
        if material.library:
            reason = "it is linked from a library, so everyone has its colour. Make it local, then Refresh."
            notes.append(Diagnostic("warning", material.name, reason))
            continue
        for node in present:
            _take_out(node)
        _with_nodes(material)
        added = [_wire_input(key, material, binding) for binding in inputs]
        if (mixes or tints) and (shader := shaders.main_shader(material)):
            others = [(b, materials.get(b.other), template.materials[b.other]) for b in mixes]
            socket = _outermost(material, shaders.colour_input(shader))
            added.append(_put_before(socket, _colour_group(key, template.materials[name], others, tints)))
        for node in added:
            node[shaders.OURS], node[_RECIPE] = f"{key} {short_key(name)}", recipe
    return notes


def unwire(material: Material) -> None:
    """Take a copied material's own gene nodes out. Those in node groups are shared, and stay."""
    for node in [node for node in _our_nodes(material) if node.id_data == shaders.node_tree(material)]:
        _take_out(node)


def settled_material(key: str, material: Material, look: Look) -> Material:
    """Copy a material for one character. A flat colour is written into it, so that exporters find it."""
    copy = material.copy()
    shader = shaders.main_shader(copy)
    ours = [node for node in _our_nodes(copy) if node[shaders.OURS].startswith(key)]
    if look.material.zero_alpha and _has_alpha(copy):
        shaders.origin(shaders.named_input(shader, "Alpha")).default_value = 1.0
    if shader and look.material.picture is None and not look.inputs:
        socket = shaders.colour_input(shader)
        if not shaders.origin(socket).is_output and socket.id_data == copy.node_tree:
            for node in ours:
                _take_out(node)
            socket.default_value = (*look.base_colour()[0, 0], 1.0)
    return copy


def follow_instances(materials: Iterable[Material]) -> None:
    """Let an instance's attributes stand in for the properties. Other objects still show their own."""
    for material in materials:
        for group in _our_nodes(material):
            for node in group.node_tree.nodes:
                if node.type == "ATTRIBUTE" and not node.id_data.library:
                    node.attribute_type = "INSTANCER"


def _opacity(material: str) -> InputBinding:
    """Return a binding, fed by no gene, that makes characters opaque whose material has an alpha of 0."""
    return InputBinding("opacity", material, "Alpha")


def _has_alpha(material: Material) -> bool:
    shader = shaders.main_shader(material)
    return bool(shader and shaders.named_input(shader, "Alpha"))


def _name(key: str, binding: TintBinding | MixBinding | InputBinding) -> str:
    """Return a binding's property name. It depends on the species, since several may share a material."""
    value: object = binding
    if isinstance(binding, TintBinding):
        value = (binding.gene, binding.greying, *binding.fading)
    tag = short_key(f"{key} {value}")[:6]
    return f"{PREFIX}{re.sub(r'[^A-Za-z0-9]+', '_', binding.gene)[:40]}_{tag}"


def _opacities_name(key: str, first: TintBinding) -> str:
    """Return the name of the property that holds the opacities of three paints."""
    return f"{PREFIX}paints_{short_key(f'{key} {first}')[:6]}"


def _property(graph: Graph, name: str) -> tuple[NodeSocket, NodeSocket]:
    """Return the sockets of a custom property's value, and of 1 or 0 for whether the object has it."""
    node = graph.node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=name)
    return node.outputs["Vector"], node.outputs["Alpha"]


def _colour_group(
    key: str,
    own_material: looks.Material,
    mixes: Sequence[tuple[MixBinding, Material | None, looks.Material]],
    tints: Sequence[TintBinding],
) -> NodeTree:
    graph = Graph(f"Genetic {own_material.name}", "ShaderNodeTree")
    own = graph.input("Colour", "NodeSocketColor", "The template's own colour")
    if own_material.missing and own_material.picture and any(tint.region for tint in tints):
        own = graph.mix(
            _property(graph, _name(key, tints[0]))[1], own, _base_colour(graph, None, own_material)
        )
    colours = own
    for start in range(0, len(mixes), _MIXES_IN_A_PROPERTY):
        shares = graph.node("ShaderNodeSeparateXYZ", _property(graph, _name(key, mixes[start][0]))[0]).outputs
        for share, (binding, material, read) in zip(shares, mixes[start:], strict=False):
            theirs = graph.vectors("MULTIPLY", _base_colour(graph, material, read), binding.gain)
            colours = graph.vectors("MULTIPLY_ADD", graph.vectors("SUBTRACT", theirs, own), share, colours)
    result = colours
    for tint in (tint for tint in tints if not tint.region):
        target, share = _property(graph, _name(key, tint))
        if tint.tolerance:
            distance = _distance(graph, colours, tint.reference)
            near = graph.maths("MULTIPLY_ADD", distance, -2 / tint.tolerance, 2.0, clamp=True)
            share = graph.maths("MULTIPLY", share, near)
        result = graph.mix(share, result, _tinted(graph, colours, tint, target))
    for tint in (tint for tint in tints if tint.region and tint.mode != "paint"):
        target, present = _property(graph, _name(key, tint))
        result = with_region(
            graph, result, colours, own_material, tint, graph.mix(present, tint.reference, target)
        )
    paints = [tint for tint in tints if tint.mode == "paint"]
    for start in range(0, len(paints), 3):
        opacities = graph.node(
            "ShaderNodeSeparateXYZ", _property(graph, _opacities_name(key, paints[start]))[0]
        )
        for opacity, paint in zip(opacities.outputs, paints[start:], strict=False):
            result = with_paint(
                graph, result, own_material, paint, _property(graph, _name(key, paint))[0], opacity
            )
    return graph.finish("Result", "NodeSocketColor", result)


def _tinted(graph: Graph, colours: NodeSocket, tint: TintBinding, target: NodeSocket) -> NodeSocket:
    reference = np.array(tint.reference)
    if tint.mode == "multiply":
        gain = graph.vectors("DIVIDE", target, tuple(reference + DARKEST))
        return graph.vectors("MULTIPLY", graph.vectors("ADD", colours, _FLOOR), gain)
    light = graph.maths("ADD", graph.vectors("DOT_PRODUCT", colours, tuple(LUMINANCE)), DARKEST)
    shade = graph.maths("DIVIDE", light, float(reference @ LUMINANCE) + DARKEST)
    return graph.vectors("SCALE", target, graph.maths("POWER", shade, tint.contrast))


def _distance(graph: Graph, colours: NodeSocket, reference: Colour) -> NodeSocket:
    ours, theirs = graph.vectors("ADD", colours, _FLOOR), np.array(reference) + DARKEST
    length = float(np.linalg.norm(theirs))
    hue = graph.vectors("DISTANCE", graph.vectors("NORMALIZE", ours), tuple(theirs / length))
    brighter = graph.maths("SUBTRACT", graph.maths("SQRT", graph.vectors("LENGTH", ours)), length**0.5)
    return graph.maths("MULTIPLY_ADD", graph.maths("ABSOLUTE", brighter), BRIGHTNESS_WEIGHT, hue)


def _base_colour(graph: Graph, material: Material | None, read: looks.Material) -> NodeSocket | Colour:
    """Return another material's base colour, using its own image if nothing else feeds that."""
    if read.picture is None:
        return read.colour
    shader = shaders.main_shader(material) if material else None
    source = shaders.origin(shaders.colour_input(shader)).node if shader else None
    image = source.image if source and source.type == "TEX_IMAGE" and read.picture.file else None
    if image is None:
        rows, columns = read.picture.pixels.shape[:2]
        image = bpy.data.images.new(read.picture.name, columns, rows)
        image.pixels.foreach_set((read.picture.pixels / np.float32(255)).ravel())
        image.pack()
    return texture(graph, image, read.layout).outputs["Color"]


def _wire_input(key: str, material: Material, binding: InputBinding) -> Node:
    socket = shaders.bound_socket(material, binding)
    kind, data_type = ("NodeSocketColor", "VECTOR") if socket.type == "RGBA" else ("NodeSocketFloat", "FLOAT")
    graph = Graph(f"Genetic {binding.gene}", "ShaderNodeTree")
    own = graph.input("Value", kind, "The template's own value")
    value, present = _property(graph, _name(key, binding))
    group = graph.finish("Result", kind, graph.mix(present, own, value, data_type))
    if not socket.is_output:
        return _put_before(socket, group)
    tree, targets = socket.id_data, [link.to_socket for link in socket.links]
    node = _group_node(tree, group, socket.node)
    tree.links.new(socket, node.inputs[0])
    for target in targets:
        tree.links.new(node.outputs[0], target)
    return node


def _outermost(material: Material, socket: NodeSocket) -> NodeSocket:
    """Return where a colour enters the shader's node group, which other materials may also use."""
    while (source := shaders.origin(socket)).node.type == "GROUP_INPUT":
        nodes = shaders.upstream(shaders.surface(material))
        group = next(node for node in nodes if getattr(node, "node_tree", None) == source.id_data)
        socket = next(put for put in group.inputs if put.identifier == source.identifier)
    return socket


def _put_before(socket: NodeSocket, group: NodeTree) -> Node:
    tree = socket.id_data
    node = _group_node(tree, group, socket.node)
    node.inputs[0].default_value = socket.default_value
    if socket.is_linked:
        tree.links.new(socket.links[0].from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], socket)
    return node


def _group_node(tree: NodeTree, group: NodeTree, beside: Node) -> Node:
    active = tree.nodes.active
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree, node.select = group, False
    node.location = (beside.location.x - 190, beside.location.y + 130)
    tree.nodes.active = active
    return node


def _take_out(node: Node) -> None:
    tree, group, first = node.id_data, node.node_tree, node.inputs[0]
    for target in [link.to_socket for link in node.outputs[0].links]:
        if first.is_linked:
            tree.links.new(first.links[0].from_socket, target)
        elif target.type == first.type:
            target.default_value = first.default_value
    tree.nodes.remove(node)
    if not group.users:
        images = {one.image for one in group.nodes if getattr(one, "image", None) and LAYER in one.image}
        bpy.data.node_groups.remove(group)
        bpy.data.batch_remove([image for image in images if not image.users])


def _our_nodes(material: Material) -> Iterator[Node]:
    trees = [tree] if (tree := shaders.node_tree(material)) else []
    for tree in trees:
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree:
                if shaders.OURS in node:
                    yield node
                elif node.node_tree not in trees:
                    trees.append(node.node_tree)


def _with_nodes(material: Material) -> None:
    """Give a material that has only viewport settings the nodes that look the same."""
    if shaders.node_tree(material) is None:
        material.use_nodes = True
        if shader := shaders.main_shader(material):
            shaders.colour_input(shader).default_value = material.diffuse_color
            for name, value in (("Roughness", material.roughness), ("Metallic", material.metallic)):
                if socket := shaders.named_input(shader, name):
                    socket.default_value = value
