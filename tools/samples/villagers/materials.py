"""Flat-coloured materials, which reach a game engine as they are."""

import bpy

_LOOKS = {
    "Skin": ((0.66, 0.39, 0.26), 0.55),
    "Lips": ((0.52, 0.215, 0.15), 0.42),
    "Lashes": ((0.018, 0.010, 0.008), 0.8),
    "Mouth": ((0.07, 0.010, 0.012), 0.8),
    "Teeth": ((0.90, 0.87, 0.80), 0.35),
    "Eye_White": ((0.88, 0.86, 0.83), 0.15),
    "Iris": ((0.10, 0.20, 0.12), 0.15),
    "Pupil": ((0.006, 0.005, 0.005), 0.15),
    "Hair": ((0.11, 0.045, 0.018), 0.65),
    "Cloth_Tunic": ((0.10, 0.24, 0.13), 0.9),
    "Braid": ((0.62, 0.40, 0.12), 0.9),
    "Cloth_Trousers": ((0.13, 0.09, 0.06), 0.9),
    "Cloth_Waistcoat": ((0.06, 0.14, 0.28), 0.9),
    "Cloth_Scarf": ((0.32, 0.07, 0.05), 0.9),
    "Cloth_Dress": ((0.40, 0.07, 0.07), 0.9),
    "Cloth_Bodice": ((0.05, 0.09, 0.13), 0.9),
    "Linen": ((0.80, 0.74, 0.61), 0.9),
    "Leather": ((0.15, 0.065, 0.028), 0.6),
    "Leather_Dark": ((0.045, 0.024, 0.014), 0.7),
    "Brass": ((0.75, 0.52, 0.16), 0.35),
}
"""Linear colour and roughness."""


def material(name: str) -> bpy.types.Material:
    """The material of that name, made on first use."""
    if name not in bpy.data.materials:
        colour, roughness = _LOOKS[name]
        made = bpy.data.materials.new(name)
        made.use_nodes = True
        shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = made.diffuse_color = (*colour, 1)
        shader.inputs["Roughness"].default_value = made.roughness = roughness
        # Cloth and hair would otherwise look dusty.
        shader.inputs["Specular IOR Level"].default_value = 0.2 if roughness > 0.6 else 0.4
    return bpy.data.materials[name]
