"""The village's flat colours."""

import bpy
import numpy as np
from mathutils import Color

from samples.villagers.materials import material

_COLOURS = {
    "Sand": "D2AC72",
    "Dune": "D2A96E",
    "Earth": "BE9560",
    "Paving": "E3C998",
    "Paving_Dark": "D3B482",
    "Grass": "93A552",
    "Barley": "CDB54F",
    "Mud": "94714A",
    "Water": "3E97A0",
    "Shallows": "6DB7AC",
    "Brick": "C08A57",
    "Brick_Dark": "A16C43",
    "Plaster": "DDB384",
    "Plaster_Rose": "D29A73",
    "Whitewash": "F1E4C8",
    "Shadow": "3B2A20",
    "Lapis": "27589E",
    "Gold": "E2AE3C",
    "Madder": "B5412F",
    "Teal": "2F8483",
    "Wood": "7C5433",
    "Plank": "A67C4E",
    "Reed": "D6B765",
    "Reed_Dark": "AE8C45",
    "Frond": "4E8238",
    "Frond_Light": "76A043",
    "Terracotta": "B85F38",
    "Clay": "8E6B58",
    "Stone": "ABA08C",
    "Flint": "55565E",
    "Crust": "D79A4C",
    "Scales": "9DB4BD",
    "Flame": "FF7A1A",
    "Flame_Core": "FFD04A",
}
"""As sRGB."""


def paint(name: str) -> bpy.types.Material:
    """The material of that name, made on first use from the villagers' matt linen."""
    if name not in bpy.data.materials:
        colour = Color([byte / 255 for byte in bytes.fromhex(_COLOURS[name])]).from_srgb_to_scene_linear()
        made = material("Linen")
        made.name = name
        inputs = made.node_tree.nodes["Principled BSDF"].inputs
        inputs["Base Color"].default_value = made.diffuse_color = (*colour, 1)
        if name in ("Water", "Shallows", "Gold", "Scales"):
            inputs["Roughness"].default_value = made.roughness = 0.3
        if name.startswith("Flame"):
            inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (
                (*colour, 1),
                1,
            )
    return bpy.data.materials[name]


def show_in_solid_mode() -> None:
    """A viewport that shows the characters' colours reads an attribute, and would leave the village white."""
    for mesh in (mesh for mesh in bpy.data.meshes if mesh.materials):
        colours = np.array([each.diffuse_color for each in mesh.materials])
        slots = [face.material_index for face in mesh.polygons for _ in face.loop_indices]
        attribute = mesh.color_attributes.new("Colour", "BYTE_COLOR", "CORNER")
        attribute.data.foreach_set("color", colours[slots].ravel())
        mesh.color_attributes.active_color = attribute
