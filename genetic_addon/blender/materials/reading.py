"""Reads a material into the values and pictures that an engine can take."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import bpy
import numpy as np
from bpy.types import Image, NodeSocket

from ...body.appearance.materials import Material, Picture, Response, UvLayout
from ...body.appearance.outlines import is_hull
from ...body.bindings import InputBinding
from ...body.mesh.parts import Part
from ...body.pausing import finished
from ...body.template import MissingTexture
from ...diagnostics import Diagnostic, report
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import as_colour, encode
from ..geometry import cast_rays, nearest_on_surface
from ..read.parts import NO_MATERIAL
from . import shaders
from .bake import bake, bake_normals, bake_size
from .texture_space import Faces, choose_layout, laid_out

_NUMBER_SAMPLES = 9
_UNLIT_ROUGHNESS = 0.9
_FAINTEST_GLOW = 0.01
_BAND = 16
"""So many rows of an image are converted at a time, which keeps them in the processor's cache."""
_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}


def read_materials(
    sources: Mapping[str, bpy.types.Material], parts: list[Part]
) -> tuple[list[Part], dict[str, Material]]:
    """Return the parts, with first UVs that fit the pictures, and the materials that they use, by name."""
    return finished(material_steps(sources, parts))


def material_steps(
    sources: Mapping[str, bpy.types.Material], parts: list[Part]
) -> Generator[None, None, tuple[list[Part], dict[str, Material]]]:
    """Do what `read_materials` does, with a pause before each material."""
    materials = {}
    for name in dict.fromkeys(name for part in parts for name in part.materials):
        yield
        if name not in sources:
            materials[name] = Material(NO_MATERIAL)
            continue
        faces = Faces(name, [part for part in parts if name in part.materials])
        materials[name] = _read_material(sources[name], faces)
        if shaders.hides_back_faces(sources[name]) and is_hull(name, parts, nearest_on_surface, cast_rays):
            materials[name] = replace(materials[name], one_sided=True)
            reason = "it is an outline, so it is one-sided and keeps its colour. An atlas leaves it out."
            report([Diagnostic("note", name, reason)])
    return [laid_out(part, [materials[name].layout for name in part.materials]) for part in parts], materials


def _read_material(material: bpy.types.Material, faces: Faces) -> Material:
    shader = shaders.main_shader(material)
    if shader is None:
        viewport = as_colour(np.array(material.diffuse_color))
        return Material(faces.material, viewport, roughness=material.roughness, metallic=material.metallic)
    colour, alpha, bumps = shaders.colour_input(shader), _alpha_input(material), _normal_input(shader)
    glow = _emission_texture_input(shader)
    exported = [socket for socket in (colour, alpha, bumps, glow) if socket]
    for image in dict.fromkeys(_missing(shaders.surface(material))):
        path = image.filepath or image.name
        reason = f"texture {path} is missing. Restore it, or use Find Missing Files."
        if any(image in _missing(socket) for socket in exported):
            texture = f"{PureWindowsPath(path.lstrip('/')).name} of {faces.material}"
            report([MissingTexture("warning", material.name, reason, texture=texture)])
        else:
            report([Diagnostic("warning", material.name, reason)])

    inputs = [socket for socket in exported if not _missing(socket)]
    flat = as_colour(np.array(colour.default_value))
    result = Material(faces.material, flat, shader=shader.name, layout=choose_layout(faces, inputs))
    result = replace(result, missing=colour not in inputs)
    if colour in inputs:
        result = _with_base_colour(result, material, faces)
    if alpha in inputs:
        result = _with_alpha(result, material, faces)
    if glow in inputs:
        result = _with_emission_painted_in(result, material, glow)
    if bumps in inputs:
        result = replace(result, normal_map=_normal_map(result, material, bumps, faces))
    if shader.type == "EMISSION":
        return replace(result, roughness=_UNLIT_ROUGHNESS)
    if shader.type != "BSDF_PRINCIPLED":
        return result

    def value(label: str) -> Floats:
        return _value(shaders.named_input(shader, label))

    glows = not shaders.origin(shaders.named_input(shader, "Emission Color")).is_output
    unlit = colour.identifier == "Emission Color"
    return replace(
        result,
        roughness=_UNLIT_ROUGHNESS if unlit else float(value("Roughness")),
        metallic=0.0 if unlit else float(value("Metallic")),
        emission=as_colour(value("Emission Color") * value("Emission Strength") * glows),
    )


def _value(socket: NodeSocket) -> Floats:
    source = shaders.origin(socket)
    plain = not source.is_output or source.node.type in {"VALUE", "RGB"}
    return np.array((source if plain else socket).default_value)


def _missing(socket: NodeSocket) -> list[Image]:
    return [node.image for node in shaders.images(socket) if not node.image.size[0]]


def _plain_image(socket: NodeSocket, output: str, faces: Faces, layout: UvLayout) -> Image | None:
    """Return the image that feeds an input directly, and needs no baking."""
    source = shaders.origin(socket)
    if not source.is_output or source.node.type != "TEX_IMAGE" or source.identifier != output:
        return None
    return source.node.image if source.node.image and faces.shows_as_it_is(source.node, layout) else None


def _base_colour_input(material: bpy.types.Material) -> NodeSocket:
    return shaders.colour_input(shaders.main_shader(material))


def _alpha_input(material: bpy.types.Material) -> NodeSocket:
    return shaders.alpha_input(material)[0]


def _normal_input(shader: bpy.types.Node) -> NodeSocket | None:
    """Return the shader's Normal, if an image feeds it through a Normal Map node."""
    socket = shaders.named_input(shader, "Normal")
    return socket if socket and shaders.images(_normal_colours(socket)) else None


def _normal_colours(socket: NodeSocket) -> NodeSocket | None:
    maps = (node for node in shaders.upstream(socket) if node.type == "NORMAL_MAP")
    return next((shaders.named_input(node, "Color") for node in maps), None)


def _normal_map(result: Material, material: bpy.types.Material, socket: NodeSocket, faces: Faces) -> Picture:
    if image := _plain_image(_normal_colours(socket), "Color", faces, result.layout):
        return _picture(image)
    normals = bake_normals(material, bake_size(socket, result.layout), result.layout)
    return _opaque(f"{result.name} normals", _bytes(normals))


def _with_base_colour(result: Material, material: bpy.types.Material, faces: Faces) -> Material:
    socket = _before_vertex_colours(_base_colour_input(material))
    source = shaders.origin(socket)
    if not source.is_output or source.node.type == "RGB":
        return replace(result, colour=as_colour(np.array(source.default_value)))
    if image := _plain_image(socket, "Color", faces, result.layout):
        return replace(result, picture=_picture(image))
    colours = bake(material, _base_colour_input, bake_size(socket, result.layout), result.layout)
    if colours.shape[:2] == (1, 1):
        return replace(result, colour=as_colour(colours[0, 0]))
    return replace(result, picture=_opaque(result.name, encode(colours)))


def _emission_texture_input(shader: bpy.types.Node) -> NodeSocket | None:
    """Return the shader's Emission Color, if an image feeds it and it is not already the base colour."""
    if shader.type != "BSDF_PRINCIPLED" or not _value(shaders.named_input(shader, "Emission Strength")):
        return None
    socket = shaders.named_input(shader, "Emission Color")
    return socket if shaders.images(socket) and socket != shaders.colour_input(shader) else None


def _with_emission_painted_in(result: Material, material: bpy.types.Material, socket: NodeSocket) -> Material:
    """A face on a screen, or glowing eyes, must still show in a file that has no emission texture."""
    size = np.maximum(bake_size(socket, result.layout), result.base_colour().shape[1::-1]).tolist()
    glow = bake(
        material, lambda copy: _emission_texture_input(shaders.main_shader(copy)), size, result.layout
    )
    glow *= _value(shaders.named_input(socket.node, "Emission Strength"))
    if glow.max() < _FAINTEST_GLOW:
        return result
    reason = "its emission texture is painted into the base colour, so it shows but does not glow."
    report([Diagnostic("warning", material.name, reason)])
    picture = _opaque(result.name, encode(result.base_colour(glow.shape[:2]) + glow))
    if result.picture and result.cutout:
        middles = (np.indices(glow.shape[:2]).reshape(2, -1).T[:, ::-1] + 0.5) / size
        picture.pixels[..., 3] = result.picture.at(middles)[:, 3].reshape(glow.shape[:2])
    return replace(result, picture=picture)


def _before_vertex_colours(socket: NodeSocket) -> NodeSocket:
    """Return the input that a colour attribute simply multiplies, if any. The part keeps the attribute."""
    node = shaders.origin(socket).node
    if node.type == "MIX" and node.data_type == "RGBA" and node.blend_type == "MULTIPLY" and not node.mute:
        factor, *colours = (put for put in node.inputs if put.enabled)
        others = [put for put in colours if shaders.origin(put).node.type != "VERTEX_COLOR"]
        if not factor.is_linked and factor.default_value == 1 and len(others) == 1:
            return others[0]
    return socket


def _with_alpha(result: Material, material: bpy.types.Material, faces: Faces) -> Material:
    """Add the material's opacity. An alpha of 0 is read as 1, since some FBX files arrive so by mistake."""
    (socket, inverted), layout, picture = shaders.alpha_input(material), result.layout, result.picture

    def baked(size: tuple[int, int]) -> Floats:
        values = bake(material, _alpha_input, size, layout)[..., 0]
        return 1 - values if inverted else values

    size = bake_size(socket, layout)
    if size == (1, 1):
        linked = shaders.origin(socket).is_output
        alpha = float(baked(size)[0, 0] if linked else abs(inverted - _value(socket)))
        return replace(result, alpha=min(alpha, 1.0) if alpha > 0 else 1.0, zero_alpha=alpha <= 0)
    image = None if inverted else _plain_image(socket, "Alpha", faces, layout)
    colour = _before_vertex_colours(_base_colour_input(material))
    if not picture or not image or image != _plain_image(colour, "Color", faces, layout):
        rows, columns = np.maximum(size[::-1], picture.pixels.shape[:2] if picture else 1).tolist()
        pixels = np.empty((rows, columns, 4), np.uint8)
        pixels[..., :3] = encode(result.base_colour((rows, columns)))
        pixels[..., 3] = _bytes(baked((columns, rows)))
        picture = Picture(result.name, pixels)
    placed = (laid_out(part, [layout] * len(part.materials)) for part in faces.parts)
    alphas = picture.at(np.concatenate([part.surface_samples(result.name)[0] for part in placed]))[:, 3]
    return replace(result, picture=picture, cutout=True) if (alphas < 250).any() else result


def _bytes(values: Floats) -> Ints:
    return np.round(values.clip(0, 1) * 255).astype(np.uint8)


def _opaque(name: str, pixels: Ints) -> Picture:
    return Picture(name, np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=255))


def _picture(image: Image) -> Picture:
    columns, rows = image.size
    values = np.empty((rows, columns, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    pixels = np.full((rows, columns, 4), 255, np.uint8)
    for start in range(0, rows, _BAND):
        band = slice(start, start + _BAND)
        pixels[band, :, : max(image.channels, 3)] = values[band].clip(0, 1) * 255 + 0.5
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = encode(values[..., :3])
    return Picture(Path(image.name).stem, pixels, _file(image))


def _file(image: Image) -> tuple[str, bytes] | None:
    data = b""
    if image.packed_file and not image.is_dirty:
        data = image.packed_file.data
    elif image.source == "FILE" and not image.is_dirty:
        with contextlib.suppress(OSError):
            data = Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()
    return next(((suffix, data) for start, suffix in _SIGNATURES.items() if data.startswith(start)), None)


def measure_response(
    material: bpy.types.Material, binding: InputBinding, span: tuple[float, float], layout: UvLayout
) -> Response | None:
    """Bake how the base colour follows a bound input over a span. Return None if it does not feed it."""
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

    size = bake_size(base, layout)
    inputs = np.linspace(0, 1, 2) if socket.type == "RGBA" else np.linspace(*span, _NUMBER_SAMPLES)
    changes = np.array([bake(material, at(float(value)), size, layout) for value in inputs])
    return Response(inputs, changes - bake(material, _base_colour_input, size, layout))
