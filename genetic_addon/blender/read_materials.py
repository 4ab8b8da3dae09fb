"""Reading a material into the values and pictures that an engine can take."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Image, NodeSocket

from ..arrays import Floats
from ..body.bindings import InputBinding
from ..body.colour import as_colour, encode
from ..body.materials import Material, Picture, Response
from ..body.parts import Part
from ..notes import Note
from . import shaders
from .bake import bake, bake_size
from .read_parts import NO_MATERIAL

_NUMBER_SAMPLES = 9
_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}


def read_materials(
    sources: Mapping[str, bpy.types.Material], parts: list[Part], notes: list[Note]
) -> tuple[list[Part], dict[str, Material]]:
    """The parts, and the materials that they use, by name."""
    materials = {NO_MATERIAL: Material(NO_MATERIAL)}
    materials |= {name: read_material(name, source, parts, notes) for name, source in sources.items()}
    return parts, {name: materials[name] for part in parts for name in part.materials}


def read_material(
    name: str, material: bpy.types.Material, parts: Sequence[Part], notes: list[Note]
) -> Material:
    """`parts` tell which texels are in use, and so whether a texture's alpha matters."""
    shader = shaders.main_shader(material)
    if shader is None:
        return Material(
            name,
            as_colour(np.array(material.diffuse_color)),
            roughness=material.roughness,
            metallic=material.metallic,
        )
    missing = [image for image in _images(shaders.surface(material)) if not image.size[0]]
    for image in dict.fromkeys(missing):
        reason = f"texture {image.filepath or image.name} is missing. Restore it, or use Find Missing Files."
        notes.append(Note("warning", material.name, reason))

    socket = shaders.colour_input(shader)
    result = Material(name, as_colour(np.array(socket.default_value)), shader=shader.name)
    if not any(image in missing for image in _images(socket)):
        result = _with_base_colour(result, material, socket)
    if shader.type != "BSDF_PRINCIPLED":
        return result

    def value(label: str) -> Floats:
        source = shaders.origin(shaders.named_input(shader, label))
        plain = not source.is_output or source.node.type in {"VALUE", "RGB"}
        return np.array((source if plain else shaders.named_input(shader, label)).default_value)

    glows = not shaders.origin(shaders.named_input(shader, "Emission Color")).is_output
    normal_map = _normal_image(shaders.named_input(shader, "Normal"))
    result = replace(
        result,
        roughness=float(value("Roughness")),
        metallic=float(value("Metallic")),
        emission=as_colour(value("Emission Color") * value("Emission Strength") * glows),
        normal_map=_picture(normal_map) if normal_map and normal_map.size[0] else None,
    )
    alpha = shaders.named_input(shader, "Alpha")
    if shaders.origin(alpha).is_output and bake_size(alpha) != (1, 1):
        return (
            result
            if any(image in missing for image in _images(alpha))
            else _with_cutout(result, material, parts)
        )
    # Some FBX files arrive with every alpha at 0, though they are meant to be seen.
    return replace(result, alpha=float(value("Alpha")) or 1.0)


def _images(socket: NodeSocket) -> list[Image]:
    return [node.image for node in shaders.upstream(socket) if node.type == "TEX_IMAGE" and node.image]


def _plain_image(socket: NodeSocket, output: str) -> Image | None:
    """The image that feeds an input directly, through the mesh's own UVs."""
    source = shaders.origin(socket)
    if not source.is_output or source.node.type != "TEX_IMAGE" or source.identifier != output:
        return None
    vector = shaders.origin(source.node.inputs[0])
    return source.node.image if not vector.is_output or vector.identifier == "UV" else None


def _normal_image(socket: NodeSocket) -> Image | None:
    maps = [node for node in shaders.upstream(socket) if node.type == "NORMAL_MAP"]
    return _plain_image(shaders.named_input(maps[0], "Color"), "Color") if maps else None


def _base_colour_input(material: bpy.types.Material) -> NodeSocket:
    return shaders.colour_input(shaders.main_shader(material))


def _alpha_input(material: bpy.types.Material) -> NodeSocket:
    return shaders.named_input(shaders.main_shader(material), "Alpha")


def _with_base_colour(result: Material, material: bpy.types.Material, socket: NodeSocket) -> Material:
    source = shaders.origin(socket)
    if not source.is_output or source.node.type == "RGB":
        return replace(result, colour=as_colour(np.array(source.default_value)))
    if image := _plain_image(socket, "Color"):
        return replace(result, picture=_picture(image))
    colours = bake(material, _base_colour_input, bake_size(socket))
    if colours.shape[:2] == (1, 1):
        return replace(result, colour=as_colour(colours[0, 0]))
    pixels = np.pad(encode(colours), ((0, 0), (0, 0), (0, 1)), constant_values=255)
    return replace(result, picture=Picture(result.name, pixels))


def _with_cutout(result: Material, material: bpy.types.Material, parts: Sequence[Part]) -> Material:
    picture, socket = result.picture, _alpha_input(material)
    image = _plain_image(socket, "Alpha")
    if picture is None or image is None or image != _plain_image(_base_colour_input(material), "Color"):
        size = (picture.pixels.shape[1], picture.pixels.shape[0]) if picture else bake_size(socket)
        pixels = np.empty((size[1], size[0], 4), np.uint8)
        pixels[..., :3] = picture.pixels[..., :3] if picture else encode(np.array(result.colour))
        pixels[..., 3] = np.round(bake(material, _alpha_input, size)[..., 0].clip(0, 1) * 255)
        picture = Picture(result.name, pixels)
    uvs = np.concatenate([part.surface_samples(result.name)[0] for part in parts])
    return replace(result, picture=picture, cutout=True) if (picture.at(uvs)[:, 3] < 250).any() else result


def _picture(image: Image) -> Picture:
    columns, rows = image.size
    values = np.empty((rows, columns, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    pixels = np.full((rows, columns, 4), 255, np.uint8)
    pixels[..., : max(image.channels, 3)] = values.clip(0, 1) * 255 + 0.5
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = encode(values[..., :3])
    return Picture(Path(image.name).stem, pixels, _file(image))


def _file(image: Image) -> tuple[str, bytes] | None:
    data = b""
    if image.packed_file and not image.is_dirty:
        data = cast(bytes, image.packed_file.data)
    elif image.source == "FILE" and not image.is_dirty:
        with contextlib.suppress(OSError):
            data = Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()
    return next(((suffix, data) for start, suffix in _SIGNATURES.items() if data.startswith(start)), None)


def measure_response(
    material: bpy.types.Material, binding: InputBinding, span: tuple[float, float]
) -> Response | None:
    """How the base colour follows a bound input over a span of values; None if it does not feed it."""
    socket, shader = shaders.bound_socket(material, binding), shaders.main_shader(material)
    base = shaders.colour_input(shader) if shader else None
    if base is None or (socket != base and socket.node not in shaders.upstream(base)):
        return None

    def at(value: float) -> Callable[[bpy.types.Material], NodeSocket]:
        def pick(copy: bpy.types.Material) -> NodeSocket:
            bound = shaders.bound_socket(copy, binding)
            for link in () if bound.is_output else bound.links:
                bound.id_data.links.remove(link)
            bound.default_value = (value, value, value, 1.0) if bound.type == "RGBA" else value
            return _base_colour_input(copy)

        return pick

    size = bake_size(base)
    inputs = np.linspace(0, 1, 2) if socket.type == "RGBA" else np.linspace(*span, _NUMBER_SAMPLES)
    changes = np.array([bake(material, at(float(value)), size) for value in inputs])
    return Response(inputs, changes - bake(material, _base_colour_input, size))
