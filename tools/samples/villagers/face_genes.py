"""The shape genes of the head, each as its offset at +1."""

import numpy as np

from .eyes import BROW
from .face import mouth_line
from .maths import Array, X, Y, Z, bell, length, pitched, ramp
from .sculpt import Clay, scaled
from .skull import CHIN, EAR, EYE, MOUTH, NOSE_TIP


def _nose(clay: Clay) -> dict[str, Array]:
    x, y, z = clay.points.T
    nose = ramp(x, 0.034, 0.012) * ramp(z, 1.508, 1.524) * ramp(z, 1.585, 1.535) * ramp(y, -0.078, -0.100)
    nose *= 1 - clay.mark("inside_mouth")
    tilted = pitched(clay.points, (0, -0.092, 1.532), -0.28) - clay.points
    return {
        "nose_width": clay.grow((0, -0.098, 1.531), (0.022, 0.022, 0.015), (0.62, 0, 0)),
        "nose_length": scaled(nose, -0.0062 * Z),
        "nose_depth": scaled(nose * ramp(y, -0.080, -0.118), -0.0115 * Y),
        "nose_angle": scaled(nose, tilted),
        "nose_hump": clay.push((0, -0.103, 1.555), (0.011, 0.016, 0.012), (0, -0.0062, 0.002)),
        "nose_bridge": clay.push((0, -0.092, 1.574), (0.010, 0.016, 0.015), -0.006 * Y),
        "nose_tip": clay.grow(NOSE_TIP + 0.008 * Y, (0.016, 0.02, 0.015), (0.55, 0.3, 0.45)),
        "nose_nostrils": clay.push((0.017, -0.097, 1.529), (0.008, 0.012, 0.009), (0.002, 0, 0.0032)),
    }


def _mouth(clay: Clay) -> dict[str, Array]:
    x, _, z = clay.points.T
    rise = z - mouth_line(x)
    lip, side = clay.mark("lip"), clay.mark("lip_side")
    fuller = scaled(np.clip(rise, -0.008, 0.0065) * np.sqrt(lip) * 0.55, Z) - scaled(lip, 0.0018 * Y)
    fuller *= ramp(lip, 0, 0.3)[:, None]
    return {
        "mouth_width": clay.grow(MOUTH, (0.045, 0.04, 0.022), (0.36, 0, 0))
        + clay.push((0.028, -0.088, 1.5), 0.016, 0.002 * Y),
        "mouth_upper_lip": scaled(side > 0, fuller),
        "mouth_lower_lip": scaled(side < 0, fuller),
        "mouth_bow": scaled(lip * (side > 0) * (bell(x, 0.0065, 0.004) - bell(x, 0, 0.003)), 0.0014 * Z),
        "mouth_corners": clay.push((0.027, -0.088, 1.5), (0.013, 0.03, 0.014), 0.003 * Z),
        "mouth_height": clay.push(MOUTH, (0.04, 0.04, 0.019), 0.004 * Z),
        "mouth_depth": clay.push(MOUTH, (0.032, 0.04, 0.02), -0.0055 * Y),
    }


def _eyes(clay: Clay) -> dict[str, Array]:
    around = clay.points - EYE
    near = ramp(length(around), 0.052, 0.025)
    off_nose = ramp(clay.points[:, 0], 0, 0.015)
    rolled = np.stack([-around[:, 2], 0 * near, around[:, 0]], axis=1)
    return {
        "eye_size": clay.round_eyed(scaled(near * off_nose, 0.15 * around + 0.002 * Y)),
        "eye_distance": clay.round_eyed(scaled(near * off_nose, (0.0042, 0.0012, 0))),
        "eye_height": clay.round_eyed(scaled(ramp(length(around), 0.065, 0.025), 0.005 * Z)),
        "eye_depth": clay.round_eyed(scaled(near * off_nose, 0.003 * Y)),
        "eye_angle": scaled(ramp(length(around), 0.038, 0.024), 0.17 * rolled),
        "eye_upper_lid": clay.lids(0.15, 0),
        "eye_lower_lid": clay.lids(0, 0.13),
    }


def brow_mask(clay: Clay) -> Array:
    """The skin that carries the eyebrows, clear of the lids."""
    x, y, z = clay.points.T
    clear = ramp(length(clay.points - EYE), 0.0238, 0.031)
    start = 1.578 - 0.02 * ramp(x, 0.018, 0.006)
    return ramp(z, start, 1.597) * ramp(z, 1.66, 1.61) * ramp(y, -0.03, -0.06) * ramp(x, 0.085, 0.06) * clear


def _brows(clay: Clay) -> dict[str, Array]:
    x, _, z = clay.points.T
    brow = brow_mask(clay)
    above = z - np.interp(x, *np.transpose(BROW)[:2]) + 0.002
    return {
        "brow_height": scaled(brow, 0.0048 * Z),
        "brow_angle": scaled(brow * (np.maximum(x, 0.01) - 0.034) * 0.14, Z),
        "brow_arch": scaled(brow * (bell(x, 0.037, 0.018) - 0.5), 0.0042 * Z),
        "brow_thickness": scaled(brow * above * bell(above, 0, 0.016), 0.62 * Z),
        "brow_ridge": scaled(brow * bell(z, 1.6, 0.018), -0.0052 * Y),
        "brow_distance": scaled(brow * ramp(x, -0.004, 0.012) * ramp(x, 0.05, 0.015), 0.0042 * X),
    }


def _ears(clay: Clay) -> dict[str, Array]:
    ear, around = clay.mark("ear"), clay.points - EAR
    back = np.maximum(around[:, 1] + 0.004, 0)
    return {
        "ear_size": scaled(ear, 0.30 * around),
        "ear_angle": scaled(ear * back, (0.42, -0.30, 0)),
        "ear_lobe": scaled(ear * ramp(around[:, 2], -0.005, -0.025), -0.006 * Z),
        "ear_tip": scaled(
            ear * ramp(around[:, 2], 0.008, 0.028) * ramp(back, 0.004, 0.02), (0.003, 0.002, 0.006)
        ),
    }


def _skull(clay: Clay) -> dict[str, Array]:
    x, y, z = clay.points.T
    lower_face = clay.head * ramp(y, 0.04, -0.03)
    no_ear = 1 - clay.mark("ear")
    return {
        "cheek_bones": clay.push((0.058, -0.06, 1.545), (0.026, 0.032, 0.022), (0.005, -0.003, 0.0015)),
        "cheek_fullness": clay.push((0.055, -0.056, 1.520), (0.030, 0.036, 0.034), (0.0068, -0.004, -0.001)),
        "chin_width": clay.grow(CHIN, (0.036, 0.035, 0.024), (0.42, 0, 0)),
        "chin_length": clay.push(CHIN - 0.004 * Z, (0.042, 0.036, 0.02), (0, -0.001, -0.010)),
        "chin_depth": clay.push(CHIN, (0.032, 0.036, 0.02), -0.010 * Y),
        "chin_fat": clay.push((0, -0.048, 1.452), (0.04, 0.024, 0.017), (0, -0.004, -0.008)),
        "jaw_width": scaled(lower_face * no_ear * bell(z, 1.485, 0.052) * x, 0.15 * X),
        "jaw_angle": clay.push((0.050, -0.012, 1.488), (0.028, 0.036, 0.028), (0.003, 0.002, -0.008)),
        "forehead_slope": scaled(ramp(z, 1.60, 1.68) * ramp(y, 0.03, -0.07), 0.010 * Y),
        "forehead_height": scaled(ramp(z, 1.605, 1.66), 0.011 * Z),
        "forehead_temples": scaled(
            no_ear, clay.push((0.074, -0.04, 1.615), (0.025, 0.035, 0.028), 0.0055 * X)
        ),
        "head_width": scaled(clay.head * np.minimum(x, 0.082), 0.085 * X),
        "head_length": scaled(lower_face * ramp(z, 1.565, 1.47), -0.011 * Z),
        "head_size": scaled(clay.head, 0.05 * (clay.points - (0, 0, 1.47))),
    }


def face_genes(clay: Clay) -> dict[str, Array]:
    around_eyes = _nose(clay) | _mouth(clay) | _ears(clay) | _skull(clay)
    return (
        {name: clay.round_eyed(offset) for name, offset in around_eyes.items()} | _eyes(clay) | _brows(clay)
    )
