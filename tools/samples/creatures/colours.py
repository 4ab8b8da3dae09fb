"""The animals' flat colours. The human wears the villagers'."""

from samples.villagers.materials import material

_COLOURS = {
    "Horse_Coat": (0.42, 0.15, 0.045),
    "Horse_Hair": (0.055, 0.025, 0.015),
    "Horse_White": (0.85, 0.8, 0.7),
    "Horse_Muzzle": (0.2, 0.11, 0.08),
    "Horse_Hoof": (0.06, 0.05, 0.045),
    "Horse_Iris": (0.07, 0.025, 0.008),
    "Pterodactyl_Hide": (0.06, 0.25, 0.22),
    "Pterodactyl_Belly": (0.68, 0.64, 0.4),
    "Pterodactyl_Membrane": (0.75, 0.32, 0.11),
    "Pterodactyl_Beak": (0.82, 0.56, 0.14),
    "Pterodactyl_Crest": (0.62, 0.06, 0.035),
    "Pterodactyl_Iris": (0.8, 0.4, 0.02),
    "Dolphin_Back": (0.11, 0.23, 0.4),
    "Dolphin_Flank": (0.27, 0.42, 0.58),
    "Dolphin_Belly": (0.78, 0.82, 0.85),
    "Dolphin_Iris": (0.015, 0.03, 0.06),
}
"""Linear."""


def add_materials() -> None:
    for name, colour in _COLOURS.items():
        made = material("Skin").copy()
        made.name = name
        shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = made.diffuse_color = (*colour, 1)
