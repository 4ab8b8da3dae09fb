"""A person built in code whose head has a nose, lips, lids over eyeballs, ears, teeth and a blink."""

from functools import cache

import numpy as np

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.mesh.parts import Key, Part
from genetic_addon.body.mesh.surface import area_normals
from genetic_addon.body.rig.rigging import skinned
from genetic_addon.body.template import Template
from genetic_addon.math3d.vectors import units

from .box_figures import around, boxed
from .skeletons import person

CENTRE = np.array([0, -0.01, 1.64])
"""The middle of the head, level with the eyes."""
RADII = np.array([0.075, 0.095, 0.115])
EYE = np.array([0.032, -0.074, 0])
EYE_RADIUS = 0.013
_OPENING = np.array([0.012, 0.005])
MODELLED = {
    "eye_outer_l": (0.044, 0),
    "eye_inner_l": (0.02, 0),
    "eyelid_upper_l": (0.032, 0.005),
    "eyelid_lower_l": (0.032, -0.005),
    "nose_tip": (0, -0.033),
    "nose_base": (0, -0.046),
    "nostril_l": (0.017, -0.036),
    "lip_upper": (0, -0.059),
    "lip_seam": (0, -0.066),
    "lip_lower": (0, -0.076),
    "mouth_l": (0.024, -0.066),
    "chin_bottom": (0, -0.106),
    "crown": (0, 0.115),
    "ear_top_l": (0.078, 0.016),
    "ear_bottom_l": (0.075, -0.04),
}
"""The X and Z, from CENTRE, at which features are built."""
COLOURS = {
    "Skin": (0.6, 0.35, 0.22),
    "Eye": (0.8, 0.8, 0.8),
    "Iris": (0.03, 0.08, 0.15),
    "Teeth": (0.8, 0.78, 0.7),
    "Hair": (0.08, 0.04, 0.02),
    "Shirt": (0.1, 0.2, 0.4),
}
RIG = person()


def ball(centre, radii, rings=9, sides=12):
    """The points and quads of an ellipsoid with its poles above and below."""
    points, quads = _globe(
        np.linspace(-np.pi / 2, np.pi / 2, rings), np.linspace(-np.pi, np.pi, sides + 1)[:-1]
    )
    return points * radii + centre, quads


def _globe(heights, turns):
    up, turn = np.meshgrid(heights, turns, indexing="ij")
    points = np.stack([np.cos(up) * np.sin(turn), -np.cos(up) * np.cos(turn), np.sin(up)], axis=-1)
    grid = np.arange(up.size).reshape(up.shape)
    beside = np.roll(grid, -1, axis=1)
    return points.reshape(-1, 3), np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(
        -1, 4
    )


def part_of(name, meshes, material, bone="Head", **more):
    """A part of several (points, quads), which one bone of RIG carries."""
    starts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    quads = np.concatenate([quads + start for (_, quads), start in zip(meshes, starts, strict=False)])
    used, corners = np.unique(quads.ravel(), return_inverse=True)
    points = np.concatenate([points for points, _ in meshes])[used].astype(np.float32)
    triangles = (4 * np.arange(len(quads))[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3)
    normals = np.zeros_like(points)
    np.add.at(normals, corners[triangles], area_normals(points[corners[triangles]])[:, None])
    fields = {
        "face_materials": np.zeros(len(quads), int),
        "materials": (material,),
        "joints": np.tile([RIG.index[bone], 0, 0, 0], (len(points), 1)),
        "weights": np.tile(np.float32([1, 0, 0, 0]), (len(points), 1)),
        "smooth": np.ones(len(quads), bool),
        "normals": units(normals)[corners],
    }
    return Part(name, points, corners, np.full(len(quads), 4), triangles, **(fields | more))


def _bump(values, middle, width):
    return np.exp(-(((values - middle) / width) ** 2))


def skull(*, nose=1.0, lips=1.0, ears=1.0, open_eyes=True):
    """The points and quads of the head's skin. A feature at 0 is left out."""
    low, middle, high = np.linspace(-1.57, -0.9, 6), np.linspace(-0.9, 0.15, 42), np.linspace(0.15, 1.57, 10)
    turns = np.concatenate([np.linspace(0, 0.75, 17), np.linspace(0.85, 1.9, 12), np.linspace(2.1, 2.9, 4)])
    points, quads = _globe(
        np.concatenate([low[:-1], middle, high[1:]]), np.concatenate([-turns[:0:-1], turns])
    )
    points *= RADII
    x, y, z = np.abs(points[:, 0]), points[:, 1].copy(), points[:, 2]
    front = np.clip(-y / np.maximum(np.hypot(x, y), 1e-9), 0, 1) ** 2
    jaw = np.interp(z, [-0.115, -0.11, -0.1, -0.08, -0.04, 0], [0, 0.04, 0.036, 0.018, 0.005, 0])
    ridge = np.interp(z, [-0.046, -0.033, 0.004 if open_eyes else 0.011], [0, 0.022, 0])
    ridge *= np.clip(1 - (x / np.interp(z, [-0.034, 0], [0.018, 0.009])) ** 2, 0, 1)
    pout = np.interp(z, [-0.082, -0.072, -0.066, -0.06, -0.048], [0, 0.005, -0.001, 0.005, 0])
    points[:, 1] -= front * (jaw + nose * ridge + lips * pout * np.clip(1 - (x / 0.026) ** 4, 0, 1))
    flap = np.clip(3 - 3 * np.hypot((y - 0.008) / 0.016, (z + 0.012) / 0.03), 0, 1)
    points[:, 0] += np.sign(points[:, 0]) * ears * 0.011 * flap
    _shape_lids(points)
    if open_eyes:
        within = (_from_eye(points[quads].mean(axis=1)) < 1) & (points[quads[:, 0], 1] < 0)
        rim, quads = np.unique(quads[within]), quads[~within]
        middles = np.sign(points[rim, :1]) * (EYE[0], 0)
        points[rim, ::2] = (
            middles + (points[rim, ::2] - middles) / np.maximum(_from_eye(points[rim]), 1e-6)[:, None]
        )
        _shape_lids(points)
    else:
        points[:, 1] += 0.003 * _bump(z, 0, 0.002) * (np.abs(x - EYE[0]) < _OPENING[0]) * (y < 0)
    return points + CENTRE, quads


def _from_eye(points):
    """1 on the rim of the nearer eye's opening, and 0 in its middle."""
    return np.hypot((np.abs(points[:, 0]) - EYE[0]) / _OPENING[0], points[:, 2] / _OPENING[1])


def _shape_lids(points):
    """Lay the skin just over the eyeballs."""
    apart = np.hypot(np.abs(points[:, 0]) - EYE[0], points[:, 2])
    over = EYE[1] - np.sqrt(np.maximum((EYE_RADIUS + 0.001) ** 2 - apart**2, 0))
    points[:, 1] += (over - points[:, 1]) * np.clip((0.022 - apart) / 0.009, 0, 1) * (points[:, 1] < 0)


def _blink(positions):
    points = positions - CENTRE
    edge = _OPENING[1] * np.sqrt(np.clip(1 - ((np.abs(points[:, 0]) - EYE[0]) / _OPENING[0]) ** 2, 0, 1))
    lid = (points[:, 1] < 0) & (points[:, 2] > 0) & (edge > 0) & (points[:, 2] < 0.015)
    shut = points[lid]
    shut[:, 2] -= 2 * edge[lid] * np.clip((0.015 - shut[:, 2]) / (0.015 - edge[lid]), 0, 1)
    _shape_lids(shut)
    offsets = np.zeros_like(points)
    offsets[lid] = shut - points[lid]
    return Key(*Key.sparse(offsets, 1e-6))


def head_parts(**features):
    """By name: Head, Eyes and Teeth. `features` are those of `skull`."""
    mesh = skull(**features)
    head = part_of("Head", [mesh], "Skin")
    eyes = [ball(CENTRE + EYE * (side, 1, 1), EYE_RADIUS, 13, 16) for side in (1, -1)]
    middles = np.concatenate([points[quads].mean(axis=1) for points, quads in eyes]) - CENTRE
    iris = middles[:, 1] < EYE[1] - 0.88 * EYE_RADIUS
    return {
        "Head": part_of("Head", [mesh], "Skin", keys={"Blink": _blink(head.positions)}),
        "Eyes": part_of("Eyes", eyes, "", materials=("Eye", "Iris"), face_materials=iris.astype(int)),
        "Teeth": part_of(
            "Teeth", [ball(CENTRE + np.array([0, -0.062, -0.066]), (0.02, 0.018, 0.008))], "Teeth"
        ),
    }


def hair(name="Hair", material="Hair"):
    """A cap with a fringe down to the eyes."""
    points, quads = ball(CENTRE, RADII + 0.008, 25, 24)
    middles = points[quads].mean(axis=1) - CENTRE
    return part_of(
        name, [(points, quads[middles[:, 2] > np.where(middles[:, 1] < 0.03, 0.015, -0.06)])], material
    )


def wearing(parts, name="Person"):
    """The template of a clothed body of boxes that carries these parts."""
    boxes = {bone: box for bone, box in around(RIG).items() if bone not in ("Head", "Neck")}
    body = boxed(RIG, boxes)
    mesh = body.body.positions, body.body.corners.reshape(-1, 4)
    joints = np.array([RIG.index.get(bone, 0) for bone in body.skeleton.names])[body.body.joints]
    neck = part_of("Neck", [ball((0, 0.005, 1.52), (0.045, 0.045, 0.09))], "Skin", "Neck")
    skeleton, parts = skinned(
        RIG, [part_of("Shirt", [mesh], "Shirt", joints=joints), neck, *parts], NO_HINTS, None
    )
    materials = {
        own: Material(own, COLOURS.get(own, (0.1, 0.1, 0.1))) for part in parts for own in part.materials
    }
    return Template(name, skeleton, find_anatomy(skeleton, NO_HINTS), {p.name: p for p in parts}, materials)


@cache
def with_a_face(**features):
    """The raw template of the whole person, 1.76 m tall. `features` are those of `skull`."""
    return wearing([*head_parts(**features).values(), hair()])
