"""The keys for sex and age: blends of the genes, with what no gene supplies."""

import numpy as np

from .maths import Array, X, Y, Z, bell, length, nearest_on_segment, pitched, ramp
from .sculpt import Clay, scaled


def _blend(genes: dict[str, Array], **amounts: float) -> Array:
    return np.sum([genes[name] * amount for name, amount in amounts.items()], axis=0)


def _female(clay: Clay, genes: dict[str, Array]) -> Array:
    face = _blend(genes, nose_width=-0.2, nose_depth=-0.15, nose_tip=-0.1, nose_angle=0.15, nose_bridge=-0.1)
    face += _blend(
        genes, jaw_width=-0.2, jaw_angle=-0.2, chin_width=-0.1, head_length=-0.3, cheek_fullness=0.2
    )
    face += _blend(genes, eye_size=0.2, eye_angle=0.2, brow_thickness=-0.25, brow_arch=0.3, brow_ridge=-0.3)
    face += _blend(genes, mouth_upper_lip=0.4, mouth_lower_lip=0.35, mouth_width=-0.1, ear_size=-0.3)
    lash = clay.mark("lash")
    face += scaled(lash, (0, -0.0012, 0.0008)) + scaled(
        lash * ramp(clay.points[:, 0], 0.04, 0.055), (0.003, 0, 0.0016)
    )
    build = _blend(genes, body_height=-0.55, torso_shoulders=-0.5, torso_waist=-0.6, torso_hips=0.65)
    build += _blend(genes, neck_width=-0.6, arm_thickness=-0.4, arm_hand_size=-0.6, leg_foot_size=-0.6)
    bust = clay.push((0.055, -0.10, 1.245), (0.065, 0.06, 0.055), (0.004, -0.032, -0.004))
    return face + build + bust - 0.3 * genes["torso_chest"]


def _male(clay: Clay, genes: dict[str, Array]) -> Array:
    face = _blend(genes, nose_width=0.3, nose_depth=0.3, nose_tip=0.15, nose_bridge=0.5, nose_length=0.15)
    face += _blend(genes, jaw_width=0.25, jaw_angle=0.7, chin_width=0.6, chin_depth=0.35, head_length=0.2)
    face += _blend(
        genes, eye_size=-0.3, brow_thickness=0.6, brow_arch=-0.4, brow_ridge=0.55, brow_height=-0.35
    )
    face += _blend(genes, mouth_upper_lip=-0.4, mouth_lower_lip=-0.2, mouth_width=0.25, eye_lower_lid=0.3)
    face += _blend(genes, mouth_corners=0.3, brow_angle=0.3)
    face += scaled(clay.mark("lash"), (0, 0.0011, -0.0007))
    build = _blend(genes, body_height=0.6, torso_shoulders=0.45, torso_waist=0.45, torso_hips=-0.3)
    build += _blend(genes, body_muscle=0.45, neck_width=0.55, arm_hand_size=0.5, leg_foot_size=0.4)
    return face + build + 0.3 * genes["head_size"]


def _child(clay: Clay, genes: dict[str, Array]) -> Array:
    p = clay.points + _blend(genes, nose_width=-0.2, nose_depth=-0.5, nose_length=-0.3, nose_angle=0.35)
    p += _blend(genes, nose_bridge=-0.5, cheek_fullness=0.5, chin_depth=-0.2, chin_width=0.3, ear_angle=0.3)
    p += _blend(
        genes, eye_size=0.55, eye_height=-0.5, brow_ridge=-0.5, brow_thickness=-0.3, mouth_width=-0.35
    )
    p += _blend(
        genes, forehead_slope=-0.4, torso_waist=0.8, torso_belly=0.4, torso_hips=-0.4, neck_length=-0.6
    )
    p += _blend(
        genes, torso_shoulders=-0.5, arm_thickness=0.5, leg_thickness=0.3, leg_length=-1.2, neck_width=0.3
    )
    lower_face = clay.head * ramp(clay.points[:, 2], 1.57, 1.45)
    p += clay.round_eyed(scaled(lower_face, 0.014 * Z))
    neck = np.array([0, 0.01, 1.41])
    body, head = p * (0.68, 0.72, 0.682), neck * 0.682 + (p - neck) * 0.88 - 0.006 * Z
    return body + scaled(clay.head, head - body) - clay.points


def _crease(clay: Clay, start: tuple[float, ...], end: tuple[float, ...], width: float) -> Array:
    """A furrow 1 m deep along a line on the face, as seen from the front."""
    flat = clay.points[:, [0, 2]]
    nearest, _ = nearest_on_segment(flat, start, end)
    outside = (clay.points[:, 1] < -0.04) * (1 - clay.mark("inside_mouth"))
    return scaled(bell(length(flat - nearest), 0, width) * outside, Y)


def _old(clay: Clay, genes: dict[str, Array]) -> Array:
    x, _, z = clay.points.T
    face = clay.push((0.048, -0.06, 1.485), (0.022, 0.03, 0.024), (0.004, -0.003, -0.008))
    face += clay.push((0.056, -0.06, 1.523), (0.016, 0.03, 0.014), (-0.0055, 0.004, -0.002))
    face += clay.swell((0.036, -0.08, 1.553), (0.015, 0.02, 0.005), 0.0036)
    face += 0.005 * _crease(clay, (0.022, 1.528), (0.037, 1.498), 0.0045)
    face += 0.0022 * _crease(clay, (0.030, 1.494), (0.031, 1.476), 0.0034)
    face += 0.003 * _crease(clay, (0.020, 1.551), (0.046, 1.543), 0.0034)
    for height in (1.618, 1.632):
        face += 0.0022 * _crease(clay, (0, height), (0.04, height + 0.002), 0.004)
    face = clay.round_eyed(face)
    face += _blend(genes, nose_length=0.4, nose_tip=0.4, nose_angle=-0.3, ear_size=0.45, ear_lobe=0.6)
    face += _blend(genes, mouth_upper_lip=-0.6, mouth_lower_lip=-0.6, mouth_depth=-0.4, chin_fat=0.7)
    face += _blend(genes, eye_upper_lid=0.9, eye_angle=-0.5, eye_depth=0.4, brow_angle=-0.6, eye_size=-0.2)
    build = _blend(
        genes, body_height=-0.35, body_muscle=-0.5, torso_belly=0.6, torso_waist=0.4, neck_length=-0.6
    )
    stoop = pitched(clay.points, (0, 0.03, 1.15), 0.16 * ramp(z, 1.1, 1.42)) - clay.points
    stoop += scaled(clay.head, (0, -0.052, -0.012) - stoop) + scaled(clay.arm, (0, -0.024, -0.004) - stoop)
    return (
        face
        + build
        + stoop
        - scaled(ramp(x, 0.05, 0.17) * np.maximum(clay.arm, ramp(z, 1.2, 1.35)), 0.004 * X)
    )


def life_keys(clay: Clay, genes: dict[str, Array]) -> dict[str, Array]:
    return {
        "sex_female": _female(clay, genes),
        "sex_male": _male(clay, genes),
        "age_child": _child(clay, genes),
        "age_old": _old(clay, genes),
    }
