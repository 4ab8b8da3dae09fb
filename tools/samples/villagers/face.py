"""The edge loops of the eyelids, lips and ears.

Each grows inwards from the loop round an opening in the head. `angle` places the loop's vertices:
0 is the outer corner (the back, for an ear) and a quarter turn is the top.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .maths import Array, X, Y, Z, bell, length, ramp, unit
from .mesh import Mesh, sides
from .skull import EAR, EYE, EYE_RADIUS, MOUTH, MOUTH_HALF_WIDTH, on_face

LID_RADIUS = EYE_RADIUS + 0.0022


class Marks:
    """Named values on vertices, for what the keys cannot tell from position: which lip, which lid."""

    def __init__(self) -> None:
        self._values: dict[str, dict[int, float]] = defaultdict(dict)

    def set(self, name: str, vertices: Sequence[int], values: ArrayLike) -> None:
        self._values[name].update(zip(vertices, np.broadcast_to(values, len(vertices)), strict=True))

    def arrays(self, vertices: Sequence[int]) -> dict[str, Array]:
        return {name: np.array([on.get(v, 0.0) for v in vertices]) for name, on in self._values.items()}


def _by_face(angle: Array, upper: str, lower: str) -> list[str]:
    rise = np.sin(angle)
    return [upper if rise[a] + rise[b] > 0 else lower for a, b in sides(range(len(angle)))]


def _lid_margin(angle: Array) -> Array:
    """The edge of the lids, from the centre of the left eye."""
    cos, sin = np.cos(angle), np.sin(angle)
    x = 0.0176 * cos + 0.0004
    z = np.where(sin > 0, 0.0104 * (1 - 0.14 * cos), 0.0080 * (1 + 0.16 * cos)) * sin
    z = z * (0.72 + 0.28 * np.abs(sin)) + 0.0019 * cos - 0.0008
    return np.stack([x, -np.sqrt(LID_RADIUS**2 - x**2 - z**2), z], axis=1)


def add_eye(mesh: Mesh, marks: Marks, side: int, loop: list[int], angle: Array) -> None:
    flip = np.array([side, 1, 1])
    border = mesh.points[loop] * flip
    margin = _lid_margin(angle)
    opposite = _lid_margin(-angle)
    gap = np.abs(np.arctan2(margin[:, 2], -margin[:, 1]) - np.arctan2(opposite[:, 2], -opposite[:, 1]))
    upper = np.sin(angle) > 1e-6
    edge = EYE + margin
    sunk = edge - on_face(edge[:, 0], edge[:, 2])

    def grow(points: Array, follow: float, material: str | list[str] = "Skin") -> None:
        nonlocal loop
        loop = mesh.extend(loop, points * flip, material)
        marks.set("upper_lid", loop, gap * follow * upper)
        marks.set("lower_lid", loop, gap * follow * ~upper)

    def lid(share: ArrayLike, lift: ArrayLike) -> Array:
        """The loop that lies `share` of the way out to the border, and `lift` clear of the lids' sphere."""
        share = np.reshape(share, (-1, 1))
        flat = edge + share * (border - edge)
        out = on_face(flat[:, 0], flat[:, 2]) + sunk * ramp(share, 0.85, 0) - EYE
        return EYE + unit(out) * (np.maximum(length(out), LID_RADIUS) + lift)[:, None]

    arch = np.maximum(np.sin(angle), 0)
    grow(lid(0.78, 0), 0.03)
    grow(lid(0.58, 0.0003 * arch), 0.12)
    grow(lid(0.43, -0.0007 * arch), 0.35)
    grow(lid(0.30, 0.0005), 0.65)
    lash = ramp(np.sin(angle), -0.25, 0.25) * (0.5 + 0.42 * np.cos(angle))
    grow(lid(0.035 + 0.12 * lash, 0.0005), 0.92)
    grow(lid(0.02 + 0.10 * lash, 0.0004 + 0.0016 * lash), 0.96, _by_face(angle, "Lashes", "Skin"))
    marks.set("lash", loop, lash)
    grow(edge, 1, _by_face(angle, "Lashes", "Skin"))
    grow(EYE + unit(margin) * (EYE_RADIUS - 0.0004), 1, _by_face(angle, "Lashes", "Lips"))
    for back in (-0.2, 0.6):
        around = np.stack([np.cos(angle), np.full_like(angle, back), np.sin(angle)], axis=1)
        grow(EYE + unit(around) * EYE_RADIUS * 0.9, 0, "Lips")
        marks.set("socket", loop, 1)
    mesh.cap(loop, (EYE + Y * EYE_RADIUS * 0.9) * flip, "Lips")


def mouth_line(x: Array) -> Array:
    """The height at which the lips meet: a hint of a smile."""
    across = np.minimum(np.abs(x) / MOUTH_HALF_WIDTH, 1.3)
    return MOUTH[2] + 0.0028 * across**2.5 - 0.0006 * bell(across, 0, 0.22)


def add_mouth(mesh: Mesh, marks: Marks, loop: list[int], angle: Array) -> None:
    border = mesh.points[loop]
    cos, sin = np.cos(angle), np.round(np.sin(angle), 9)
    upper, full = sin > 0, np.abs(sin)
    bow = 1 - 0.22 * bell(cos, 0, 0.16)
    height = np.where(upper, 0.0060 * bow, -0.0080) * full**1.3 + 0.0004 * np.sign(sin)

    def grow(points: Array, material: str | list[str], lip: float, inside: float = 0) -> None:
        nonlocal loop
        loop = mesh.extend(loop, points, material)
        marks.set("lip_side", loop, np.sign(sin))
        marks.set("lip", loop, lip * full)
        marks.set("inside_mouth", loop, inside)

    def lips(share: float, forward: float) -> Array:
        x = MOUTH_HALF_WIDTH * cos * (1 + 0.05 * share)
        points = on_face(x, mouth_line(x) + height * share)
        return points - np.outer(forward * full - 0.0022 * (1 - full) * (1 - share / 2), Y)

    outline = lips(1, 0.0016)
    for share in (0.68, 0.38, 0.13):
        flat = outline + share * (border - outline)
        points = on_face(flat[:, 0], flat[:, 2])
        rise = outline[:, 1] - on_face(outline[:, 0], outline[:, 2])[:, 1]
        grow(points + np.outer(rise * (1 - share) ** 3, Y), "Skin", (1 - share) ** 2)
    grow(outline, "Skin", 1)
    for share, forward in ((0.76, 0.0030), (0.45, 0.0032), (0.17, 0.0015), (0.02, -0.0016)):
        grow(lips(share, forward), "Lips", share)
    # The lips overlap a little inside, so that no teeth show when they are closed.
    grow(lips(-0.1, -0.0036) + 0.0008 * Y, "Mouth", 0)

    def within(width: float, above: float, below: float, back: float) -> Array:
        x = width * cos
        z = MOUTH[2] + np.where(upper, above, below) * full**0.3
        return np.stack([x, MOUTH[1] + back + 24 * x**2, z], axis=1)

    grow(within(0.029, 0.011, -0.013, 0.0095), "Mouth", 0, 0.7)
    grow(within(0.027, 0.009, -0.011, 0.0105), "Mouth", 0, 1)
    grow(within(0.027, -0.0018, -0.0055, 0.0094), "Teeth", 0, 1)
    grow(within(0.027, -0.0026, -0.0047, 0.0096), "Teeth", 0, 1)
    grow(within(0.025, 0.006, -0.010, 0.0160), "Mouth", 0, 1)
    mesh.cap(loop, MOUTH + 0.05 * Y, "Mouth")


def add_ear(mesh: Mesh, marks: Marks, side: int, loop: list[int]) -> None:
    """The loop is two cells wide, and starts at its lower front corner."""
    angle = (np.arange(len(loop)) - 1) * 2 * np.pi / len(loop) - np.pi / 2
    back = unit(Y + 0.62 * X)
    out = np.cross(back, Z)
    cos, sin = np.cos(angle), np.sin(angle)
    outline = np.outer(0.0175 * cos * (1 + 0.22 * sin) + 0.004 * sin, back) + np.outer(0.0250 * sin, Z)
    # The front edge melts into the cheek, and only the rest stands free.
    free = ramp(cos, -1.1, -0.2)[:, None]
    centre = EAR + 0.010 * back + 0.003 * X

    def ring(scale: float, height: float, sink: float) -> Array:
        return centre + scale * outline + height * out * (0.4 + 0.6 * free) - sink * (back + 0.8 * Z)

    flip = np.array([side, 1, 1])
    root = (mesh.points[loop] * flip + ring(0.72, -0.007, 0.002)) / 2
    loop = mesh.extend(loop, root * flip)
    marks.set("ear", loop, 0.35)
    for scale, height, sink in (
        (0.92, -0.0035, 0),
        (1.02, 0.0005, 0),
        (0.98, 0.0048, 0),
        (0.84, 0.0058, 0),
        (0.75, 0.0005, 0),
        (0.62, -0.0008, 0.001),
        (0.50, 0.0016, 0.003),
        (0.36, -0.0035, 0.0045),
    ):
        loop = mesh.extend(loop, ring(scale, height, sink) * flip)
        marks.set("ear", loop, 1)
    mesh.cap(loop, (centre - 0.0048 * out - 0.005 * (back + 0.8 * Z)) * flip)
    marks.set("ear", [len(mesh.points) - 1], 1)
