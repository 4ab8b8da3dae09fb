"""The body: a cage of quads laid ring by ring, subdivided once, and given its head."""

from dataclasses import dataclass

import numpy as np

from . import rig, skull
from .head import add_head
from .maths import Array, X, Y, Z, blob, fold, length, ramp, unit
from .mesh import Mesh, borders, compacted, smoothed, subdivided, used_vertices
from .objects import facing_outwards

_TORSO = (
    (0.845, 0.160, -0.072, 0.094),
    (0.900, 0.160, -0.086, 0.112),
    (0.960, 0.148, -0.090, 0.098),
    (1.015, 0.131, -0.090, 0.078),
    (1.065, 0.124, -0.090, 0.072),
    (1.120, 0.130, -0.095, 0.078),
    (1.175, 0.139, -0.103, 0.088),
    (1.235, 0.147, -0.106, 0.096),
    (1.290, 0.150, -0.099, 0.099),
    (1.336, 0.153, -0.080, 0.094),
    (1.369, 0.146, -0.054, 0.082),
    (1.402, 0.090, -0.037, 0.071),
    (1.417, 0.053, -0.031, 0.065),
    (1.430, 0.045, -0.028, 0.061),
)
"""Rings of 16 from the hips to the neck: height, half width, front and back."""
_ARMPIT = 7

_LEG = (
    (0.775, 0.078, 0.084, 0.004),
    (0.700, 0.075, 0.080, 0.000),
    (0.620, 0.067, 0.071, 0.000),
    (0.545, 0.056, 0.059, 0.000),
    (0.490, 0.051, 0.054, 0.000),
    (0.440, 0.049, 0.052, 0.004),
    (0.370, 0.054, 0.059, 0.011),
    (0.290, 0.047, 0.051, 0.009),
    (0.200, 0.036, 0.039, 0.003),
    (0.125, 0.031, 0.035, 0.000),
)
"""Rings of 10: height, half width, half depth, and how far behind the bone the middle is."""

_FOOT = (
    (0.034, (-0.022, 0.092), (0.066, 0.060)),
    (0.037, (-0.034, 0.080), (0.074, -0.006)),
    (0.040, (-0.048, 0.070), (-0.005, 0.002)),
    (0.046, (-0.082, 0.053), (-0.070, 0.002)),
    (0.045, (-0.125, 0.042), (-0.122, 0.002)),
    (0.030, (-0.158, 0.034), (-0.158, 0.006)),
)
"""Rings that turn the corner at the heel: half width, then (y, z) of the instep and of the sole."""

_TURN = np.radians(np.arange(10) * 36.0)


@dataclass(frozen=True)
class Body:
    mesh: Mesh
    marks: dict[str, Array]
    """See `face.Marks`."""


def _oval(centre: Array, first: Array, second: Array) -> Array:
    return centre + np.outer(np.cos(_TURN), first) + np.outer(np.sin(_TURN), second)


def _torso_ring(z: float, half_width: float, front: float, back: float) -> Array:
    turn = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    square = 0.86 if half_width > 0.1 else 1
    x, y = (np.sign(v) * np.abs(np.round(v, 9)) ** square for v in (np.sin(turn), -np.cos(turn)))
    slope = 0.010 * ramp(z, 1.43, 1.40) * ramp(z, 1.34, 1.38) * np.minimum(y, 0)
    return np.stack([half_width * x, (front + back + y * (back - front)) / 2, z + slope], axis=1)


def _add_leg(mesh: Mesh, loop: list[int], flip: Array) -> None:
    """`loop` starts at the outside of the hip and runs backwards."""
    joints = np.array([rig.ANKLE, rig.KNEE, rig.HIP])
    for z, width, depth, behind in _LEG:
        centre = np.array([np.interp(z, joints[:, 2], axis) for axis in joints.T]) + behind * Y
        loop = mesh.extend(loop, _oval(centre, width * X + 0.016 * (z > 0.75) * Z, depth * Y) * flip)
    for width, instep, sole in _FOOT:
        top, bottom = (np.array([rig.ANKLE[0] - 0.05 * y, y, z]) for y, z in (instep, sole))
        loop = mesh.extend(loop, _oval((top + bottom) / 2, width * X, (bottom - top) / 1.9) * flip)
    mesh.cap(loop, np.array([0.12, -0.165, 0.02]) * flip)


def _add_digit(mesh: Mesh, loop: list[int], joints: Array, up: Array, radius: float, flip: Array) -> None:
    base, middle, last, tip = joints
    stops = [(0.6 * base + 0.4 * middle, 1.04), (middle, 1.02), (last, 0.95), (tip, 0.84)]
    for centre, size in stops:
        along = unit(tip - base)
        across = unit(np.cross(along, up))
        square = np.array([across + up, up - across, -across - up, across - up])
        loop = mesh.extend(loop, (centre + radius * size * square) * flip)
    mesh.face(loop)


def _add_hand(mesh: Mesh, loop: list[int], flip: Array) -> None:
    """`loop` starts at the back of the wrist and runs towards the thumb."""
    across = np.array([0, 0.5, 1, 1, 0.5, 0, -0.5, -1, -1, -0.5])
    up = np.array([1, 0.95, 0.65, -0.65, -0.95, -1, -0.95, -0.65, 0.65, 0.95])
    palm = []
    for along, width, depth in ((0.020, 0.033, 0.018), (0.054, 0.041, 0.017), (0.088, 0.042, 0.013)):
        points = [rig.in_hand(along, a * width, u * depth) for a, u in zip(across, up, strict=True)]
        loop = mesh.extend(loop, np.array(points) * flip)
        palm.append(loop)
    root = [palm[0][2], palm[1][2], palm[1][3], palm[0][3]]
    opening = next(i for i, face in enumerate(mesh.faces) if set(face) == set(root))
    del mesh.faces[opening], mesh.materials[opening]
    thumb = rig.THUMB.copy()
    thumb[0] = (thumb[0] + 2 * thumb[1]) / 3 - 0.003 * rig.THUMB_SIDE
    thumb[1] = 0.75 * thumb[1] + 0.25 * thumb[2]
    _add_digit(mesh, root, thumb, rig.BACK_OF_HAND, 0.0112, flip)
    for i, joints in enumerate(rig.FINGERS.values()):
        root = [loop[2 - i], loop[1 - i], loop[4 + i], loop[3 + i]]
        _add_digit(mesh, root, joints, rig.BACK_OF_HAND, 0.0094 if i < 3 else 0.0086, flip)


def _add_arm(mesh: Mesh, loop: list[int], flip: Array) -> None:
    """`loop` starts at the top of the shoulder and runs forwards."""
    upper, lower = rig.ELBOW - rig.SHOULDER, rig.WRIST - rig.ELBOW
    for centre, axis, height, depth in (
        (rig.SHOULDER + 0.12 * upper - 0.008 * Z, unit(upper) + 0.7 * X, 0.050, 0.051),
        (rig.SHOULDER + 0.32 * upper, upper, 0.044, 0.046),
        (rig.SHOULDER + 0.58 * upper, upper, 0.041, 0.044),
        (rig.SHOULDER + 0.85 * upper, upper, 0.035, 0.037),
        (rig.ELBOW, upper + lower, 0.034, 0.035),
        (rig.ELBOW + 0.16 * lower, lower, 0.036, 0.038),
        (rig.ELBOW + 0.40 * lower, lower, 0.033, 0.037),
        (rig.ELBOW + 0.74 * lower, lower, 0.024, 0.029),
        (rig.ELBOW + 0.97 * lower, lower, 0.019, 0.025),
    ):
        up = unit(np.cross(axis, Y))
        loop = mesh.extend(loop, _oval(centre, height * up, depth * unit(np.cross(axis, up))) * flip)
    _add_hand(mesh, loop, flip)


def _cage() -> Mesh:
    mesh = Mesh()
    rings = np.array([mesh.add(_torso_ring(*ring)) for ring in _TORSO])
    mesh.points[rings[0], 2] += 0.16 * np.abs(mesh.points[rings[0], 0]) - 0.016
    (crotch,) = mesh.add((0, 0.008, 0.802))
    for side in (1, -1):
        half = rings[:, (side * np.arange(9)) % 16]
        flip = np.array([side, 1, 1])
        for r in range(len(rings) - 1):
            for c in range(8):
                if not (_ARMPIT <= r < _ARMPIT + 3 and c in (3, 4)):
                    mesh.face(half[[r, r, r + 1, r + 1], [c, c + 1, c + 1, c]])
        _add_leg(mesh, [*half[0, 4:], crotch, *half[0, :4]], flip)
        armhole = half[_ARMPIT + np.array([3, 3, 2, 1, 0, 0, 0, 1, 2, 3]), [4, 3, 3, 3, 3, 4, 5, 5, 5, 5]]
        mesh.points[armhole[0], 2] += 0.009
        _add_arm(mesh, list(armhole), flip)
    return facing_outwards(compacted(mesh))


def _polished(mesh: Mesh, marks: dict[str, Array]) -> Mesh:
    """Smooth the seams where the loops of the face meet the grid, and round the shoulders."""
    p = fold(mesh.points)
    seams = blob(p, skull.EAR, (0.02, 0.026, 0.034)) * (marks["ear"] < 1)
    seams += (
        ramp(length(p - skull.EYE), 0.0245, 0.029)
        * ramp(length(p - skull.EYE), 0.055, 0.04)
        * (1 - marks["lash"])
    )
    seams += 0.05 * blob(p, skull.NOSE_TIP, 0.025)
    seams += 0.5 * blob(p, (0.036, -0.072, 1.478), 0.012) * (marks["lip_side"] == 0)
    seams += 0.6 * blob(p, rig.SHOULDER + 0.035 * Z, (0.045, 0.07, 0.04))
    return mesh.moved(smoothed(mesh, mesh.points, 9, 0.5 * np.minimum(seams, 1)))


def make_body() -> Body:
    mesh = subdivided(_cage())
    (neck,) = borders(mesh)
    neck.sort(key=lambda v: (np.arctan2(mesh.points[v, 0], 0.016 - mesh.points[v, 1]) + 0.01) % (2 * np.pi))
    mesh.points[neck] = skull.cast(
        skull.head, mesh.points[neck] * Z + 0.016 * Y, skull.direction(np.arange(32) * 11.25, 0)
    )
    mesh.points[:, 2] = np.maximum(mesh.points[:, 2], 0.006)
    marks = add_head(mesh, neck).arrays(used_vertices(mesh))
    mesh = facing_outwards(compacted(mesh))
    return Body(_polished(mesh, marks), marks)
