"""The FBX records of a material and its textures."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from ..images.textures import Finish
from .binary import Long, Slot, record
from .document import Document, prop, properties


def material_values(key: str, finish: Finish) -> dict[Hashable, Any]:
    """Return the values for the slots of the template's material `key`, for one character."""
    material = finish.material
    values = {
        "name": finish.name,
        # Some importers multiply a texture by this colour and others ignore it; white is right for both.
        "DiffuseColor": (1.0, 1.0, 1.0) if finish.texture else material.colour,
        "EmissiveColor": material.emission,
        "TransparencyFactor": 1 - material.alpha,
        "Opacity": material.alpha,
        "Shininess": (10 * (1 - material.roughness)) ** 2,
        "ReflectionFactor": material.metallic,
    }
    for use, path in (("colour", finish.texture), ("normal", finish.normal_map)):
        values |= {f"{use} path": path, f"{use} name": path.rpartition("/")[2]}
    return {(key, name): value for name, value in values.items()}


def record_shape(finish: Finish) -> Hashable:
    """Return what two finishes must have in common for one's values to fit the other's slots."""
    texts = (finish.name, finish.texture, finish.normal_map)
    return finish.material.cutout, *(len(text.encode()) for text in texts)


def add_material(document: Document, key: str, finish: Finish) -> Long:
    """Add a material with slots. They fit any finish with the same `record_shape`."""
    values = material_values(key, finish)

    def text(name: str) -> Slot:
        return Slot((key, name), len(values[key, name].encode()), "text")

    def numbers(name: str, count: int = 1) -> Slot:
        return Slot((key, name), count, "numbers")

    clear = 0.0 if finish.material.cutout and document.engine.masks_alpha else 1.0
    material = document.add(
        "Material",
        text("name"),
        "Material",
        "",
        record("Version", 102),
        record("ShadingModel", "Phong"),
        record("MultiLayer", 0),
        properties(
            prop("DiffuseColor", "colour", numbers("DiffuseColor", 3)),
            prop("DiffuseFactor", "number", 1.0),
            prop("EmissiveColor", "colour", numbers("EmissiveColor", 3)),
            prop("EmissiveFactor", "number", 1.0),
            prop("AmbientColor", "colour", 0.0, 0.0, 0.0),
            prop("TransparentColor", "colour", clear, clear, clear),
            prop("TransparencyFactor", "number", numbers("TransparencyFactor")),
            prop("Opacity", "number", numbers("Opacity")),
            prop("SpecularColor", "colour", 0.2, 0.2, 0.2),
            prop("SpecularFactor", "number", 0.25),
            prop("Shininess", "number", numbers("Shininess")),
            prop("ShininessExponent", "number", numbers("Shininess")),
            prop("ReflectionFactor", "number", numbers("ReflectionFactor")),
        ),
    )
    colour_uses = ["DiffuseColor", "TransparentColor"] if finish.material.cutout else ["DiffuseColor"]
    for use, targets in (("colour", colour_uses), ("normal", ["NormalMap"])):
        if values[key, f"{use} path"]:
            texture = _add_texture(document, text(f"{use} name"), text(f"{use} path"))
            for target in targets:
                document.connect(texture, material, target)
    return material


def _add_texture(document: Document, name: Slot, path: Slot) -> Long:
    """Add a texture. Its paths are relative, so the folder can move and holds no trace of the machine."""
    clip = document.add(
        "Video",
        name,
        "Video",
        "Clip",
        record("Type", "Clip"),
        properties(prop("Path", "path", path)),
        record("UseMipMap", 0),
        record("Filename", path),
        record("RelativeFilename", path),
    )
    texture = document.add(
        "Texture",
        name,
        "Texture",
        "",
        record("Type", "TextureVideoClip"),
        record("Version", 202),
        record("TextureName", Slot(name.key, name.size, "text", suffix=b"\x00\x01Texture")),
        record("Media", Slot(name.key, name.size, "text", suffix=b"\x00\x01Video")),
        record("FileName", path),
        record("RelativeFilename", path),
        properties(prop("UseMaterial", "bool", 1)),
    )
    document.connect(clip, texture)
    return texture
