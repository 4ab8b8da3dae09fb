"""Gather the body's shape keys."""

from .body_genes import body_genes
from .expressions import expressions
from .face_genes import face_genes
from .life_keys import life_keys
from .maths import Array
from .sculpt import Clay

_GENTLER_DECREASE = {
    "body_weight": 0.5,
    "body_muscle": 0.55,
    "torso_belly": 0.45,
    "torso_waist": 0.65,
    "arm_thickness": 0.7,
    "leg_thickness": 0.7,
    "neck_width": 0.65,
    "chin_fat": 0.4,
    "cheek_fullness": 0.65,
    "jaw_width": 0.75,
    "nose_width": 0.65,
    "nose_tip": 0.6,
    "nose_depth": 0.7,
    "nose_hump": 0.65,
    "nose_bridge": 0.6,
    "ear_angle": 0.6,
    "ear_tip": 0.5,
    "brow_thickness": 0.7,
}
"""Flesh can grow further than it can shrink: the size of these genes' decrease, against their increase."""


def shape_keys(clay: Clay) -> dict[str, Array]:
    """Each key's offsets (vertices, 3), by name."""
    face = face_genes(clay)
    genes = face | body_genes(clay, face)
    keys = life_keys(clay, genes) | expressions(clay)
    # Grouped by feature, in the order of their first genes.
    features = list(dict.fromkeys(name.split("_")[0] for name in genes))
    for name in sorted(genes, key=lambda name: features.index(name.split("_")[0])):
        keys[f"{name}_decr"] = -_GENTLER_DECREASE.get(name, 1) * genes[name]
        keys[f"{name}_incr"] = genes[name]
    return {name: clay.finished(offset) for name, offset in keys.items()}
