"""The expression keys, composed from the actions of single muscles."""

import numpy as np

from .face_genes import brow_mask
from .maths import Array, Y, Z, blob, pitched, ramp
from .sculpt import Clay, scaled
from .skull import MOUTH, MOUTH_HALF_WIDTH


def expressions(clay: Clay) -> dict[str, Array]:
    p = clay.points
    x = p[:, 0]
    skin = 1 - clay.mark("inside_mouth")
    brow = brow_mask(clay)

    def corners(out: float, up: float) -> Array:
        near = blob(p, (0.026, -0.088, 1.503), (0.024, 0.036, 0.019)) * (0.3 + 0.7 * skin)
        across = np.minimum(x / MOUTH_HALF_WIDTH, 1.1)
        return scaled(near * across, (out, 0.5 * out, 0)) + scaled(near * across**2, up * Z)

    def brows(inner: float, outer: float, together: float = 0) -> Array:
        middle = ramp(x, 0.052, 0.010)
        knit = scaled(middle * ramp(x, 0, 0.014) * together, (-1, -0.4, 0))
        return scaled(brow, scaled(outer + (inner - outer) * middle, Z) + knit)

    jaw = scaled(clay.jaw, pitched(p, (0, 0.0, 1.54), 0.1) - p)
    lips = blob(p, MOUTH, (0.028, 0.03, 0.018)) * skin
    upper_lip = scaled(lips * (1 - clay.jaw), 0.005 * Z)
    lower_lip = scaled(lips * clay.jaw, -0.005 * Z - 0.001 * Y)
    cheeks = clay.round_eyed(clay.push((0.044, -0.08, 1.532), (0.02, 0.03, 0.016), (0.002, -0.003, 0.004)))
    sneer = clay.round_eyed(scaled(skin, clay.push((0.016, -0.097, 1.528), (0.015, 0.02, 0.017), 0.005 * Z)))
    slant = ramp(x, 0.052, 0.02)
    return {
        "expr_joy": corners(0.008, 0.009)
        + 0.55 * jaw
        + 0.55 * upper_lip
        + cheeks
        + clay.lids(0.02, 0.2)
        + brows(0.003, 0.002),
        "expr_sadness": corners(0.001, -0.009)
        - 0.25 * lower_lip
        + 0.25 * upper_lip
        + brows(0.009, -0.005, 0.003)
        + clay.lids(0.34 - 0.26 * slant, 0.04),
        "expr_anger": corners(0.002, -0.005)
        + 0.7 * upper_lip
        + 0.8 * lower_lip
        + 0.4 * sneer
        + brows(-0.009, 0.003, 0.004)
        + clay.lids(0.36 * slant, 0.14),
        "expr_fear": corners(0.007, -0.006)
        + 0.7 * jaw
        + 0.3 * lower_lip
        + brows(0.012, 0.001, 0.004)
        + clay.lids(-0.22, -0.04),
        "expr_surprise": corners(-0.005, 0.001)
        + 1.6 * jaw
        + 0.3 * upper_lip
        + brows(0.011, 0.010)
        + clay.lids(-0.22, -0.1),
        "expr_disgust": corners(0, -0.006)
        + 1.15 * upper_lip
        - 0.3 * lower_lip
        + 1.2 * sneer
        + 0.7 * cheeks
        + brows(-0.006, -0.002, 0.003)
        + clay.lids(0.2, 0.3),
        "expr_blink": clay.lids(0.80, 0.22),
    }
