"""The shape genes of the neck, torso and limbs, each as its offset at +1."""

import numpy as np

from .maths import Array, X, Y, Z, bell, nearest_on_segment, ramp
from .rig import ANKLE, ELBOW, HIP, KNEE, SHOULDER, WRIST
from .sculpt import Clay, scaled
from .weights import share


def body_genes(clay: Clay, face: dict[str, Array]) -> dict[str, Array]:
    p = clay.points
    x, y, z = p.T
    trunk = (1 - clay.arm) * (1 - clay.head)
    leg = trunk * ramp(z, 0.92, 0.74)
    upper_arm = clay.thicken(share(clay.weights, "UpperArm"), SHOULDER, ELBOW)
    forearm = clay.thicken(share(clay.weights, "LowerArm") * (1 - clay.hand), ELBOW, WRIST)
    thigh = clay.thicken(leg * ramp(z, 0.42, 0.66), HIP, KNEE)
    thigh[:, 0] *= ramp(x, 0, 0.06)
    calf = clay.thicken(leg * ramp(z, 0.62, 0.42) * ramp(z, 0.10, 0.36), KNEE, ANKLE)
    down_arm = clay.arm * nearest_on_segment(p, SHOULDER, WRIST)[1]

    def girth(height: float, spread: float, width: float, depth: float) -> Array:
        return scaled(trunk * bell(z, height, spread), p * (width, depth, 0))

    genes = {
        "neck_length": scaled(np.maximum(ramp(z, 1.395, 1.46), clay.head), 0.014 * Z),
        "neck_width": scaled(
            ramp(z, 1.34, 1.41) * ramp(z - 0.3 * y, 1.54, 1.45) * (1 - 0.6 * clay.head) * ramp(x, 0.12, 0.06),
            (p - 0.016 * Y) * (0.15, 0.11, 0),
        ),
        "torso_shoulders": scaled(
            np.maximum(clay.arm, trunk * ramp(z, 1.08, 1.30)) * ramp(x, 0.02, 0.17), 0.021 * X
        ),
        "torso_chest": girth(1.25, 0.11, 0.06, 0.15),
        "torso_waist": girth(1.06, 0.10, 0.17, 0.12),
        "torso_belly": scaled(trunk * bell(z, 1.04, 0.105) * ramp(y, 0.02, -0.10), -0.028 * Y),
        "torso_hips": girth(0.88, 0.14, 0.13, 0.09),
        "torso_length": scaled(np.maximum(clay.arm, ramp(z, 0.92, 1.25)), 0.028 * Z),
        "arm_length": scaled(down_arm, 0.07 * (WRIST - SHOULDER)),
        "arm_thickness": 0.18 * (upper_arm + forearm),
        "arm_hand_size": scaled(clay.hand, 0.12 * (p - WRIST)),
        "leg_length": scaled(np.maximum(clay.arm, np.clip((z - 0.1) / 0.75, 0, 1)), 0.045 * Z),
        "leg_thickness": 0.15 * (thigh + calf),
        "leg_foot_size": scaled(ramp(z, 0.13, 0.06), (p - ANKLE) * (0.08, 0.11, 0)),
    }
    # Tall people have hardly larger heads.
    genes["body_height"] = (p - scaled(0.7 * clay.head, p - (0, 0, 1.47))) * (0.04, 0.04, 0.06)
    genes["body_weight"] = (
        girth(1.04, 0.24, 0.25, 0.29)
        + 0.8 * genes["torso_belly"]
        + 0.4 * genes["torso_shoulders"]
        + 0.8 * genes["neck_width"]
        + 0.30 * upper_arm
        + 0.18 * forearm
        + 0.20 * (thigh + calf)
        + 0.7 * face["cheek_fullness"]
        + 0.8 * face["chin_fat"]
        + 0.2 * face["jaw_width"]
    )
    genes["body_muscle"] = (
        girth(1.27, 0.10, 0.09, 0.11)
        + 0.4 * genes["torso_shoulders"]
        + 0.5 * genes["neck_width"]
        + clay.push((0.085, 0.025, 1.40), (0.045, 0.05, 0.03), 0.005 * Z)
        + scaled(0.1 + 0.2 * bell(down_arm, 0.2, 0.2), upper_arm)
        + 0.15 * forearm
        + 0.11 * (thigh + calf)
    )
    return genes
