"""The hair styles: sculpted locks laid over a cap that hides the scalp.

A place on the head is (azimuth, elevation, lift): degrees from the front and above the ears' tips,
and metres off the scalp. Below elevation 0, hair that hangs goes straight down.
"""

from collections.abc import Sequence

import numpy as np

from . import skull
from .maths import Array, Z, ramp, spline, unit
from .mesh import Mesh, joined, lofted, tube

_CROWN = np.array([0, 0.008, 1.60])
_HAIRLINE = (
    (0, 35),
    (25, 35),
    (45, 29),
    (58, 12),
    (69, -6),
    (76, -22),
    (83, -20),
    (90, -9),
    (104, -12),
    (120, -34),
    (150, -47),
    (180, -50),
)

Place = tuple[float, float, float]


def _on_scalp(directions: Array, lift: Array | float) -> Array:
    return skull.cast(skull.bare_head, _CROWN, directions) + directions * np.asarray(lift)[..., None]


def _hairline(azimuth: Array) -> Array:
    return np.interp(np.abs((azimuth + 180) % 360 - 180), *np.transpose(_HAIRLINE))


def _cap(lift: float) -> Mesh:
    azimuth = np.arange(0, 360, 6.0)
    edge = _hairline(azimuth)
    rings = [
        _on_scalp(skull.direction(azimuth, edge + (90 - edge) * t), height)
        for t, height in (
            (0, -0.002),
            (0.01, 0.003),
            (0.1, 0.7 * lift),
            (0.25, lift),
            (0.42, lift),
            (0.6, lift),
            (0.8, lift),
        )
    ]
    return lofted(rings, "Hair", closed=True)


def _lock(places: Sequence[Place], width: float, depth: float, hangs: bool = False, steps: int = 12) -> Mesh:
    """A lock through the places, full in the middle and pointed at the tip."""
    azimuth, elevation, lift = np.transpose(places)
    drop = np.minimum(elevation, 0) * hangs
    curve = spline(np.column_stack([skull.direction(azimuth, elevation - drop), lift, drop]), steps)
    out = unit(curve[:, :3])
    path = _on_scalp(out, curve[:, 3]) + np.outer(curve[:, 4] * 0.0018, Z)
    t = np.linspace(0, 1, steps)
    size = (0.3 + 0.7 * np.sqrt(np.minimum(t / 0.3, 1))) * (
        1 - 0.94 * np.clip((t - 0.5) / 0.5, 0, 1) ** (4 if hangs else 2.2)
    )
    return tube(path, out, width * size, depth * size, "Hair")


def swept() -> Mesh:
    """Short at the back and sides, with a quiff swept over from a parting."""
    locks = [
        _lock(places, width, 0.010, steps=15)
        for *places, width in (
            ((36, 33, -0.002), (22, 41, 0.019), (-4, 42, 0.025), (-30, 35, 0.020), (-50, 25, 0.016), 0.018),
            ((14, 33, -0.002), (0, 35, 0.012), (-20, 30, 0.014), (-36, 20, 0.008), 0.014),
            ((42, 40, 0.0), (26, 52, 0.024), (-12, 55, 0.032), (-44, 44, 0.026), (-62, 34, 0.026), 0.021),
            ((54, 47, 0.0), (42, 64, 0.021), (-24, 70, 0.028), (-62, 52, 0.022), (-78, 34, 0.018), 0.022),
            ((76, 52, 0.0), (78, 72, 0.018), (-70, 80, 0.024), (-88, 56, 0.019), (-98, 36, 0.018), 0.022),
            (
                (104, 54, 0.0),
                (126, 70, 0.015),
                (-140, 70, 0.020),
                (-120, 50, 0.016),
                (-120, 30, 0.014),
                0.022,
            ),
            ((130, 52, 0.0), (160, 58, 0.014), (-160, 50, 0.016), (-146, 28, 0.014), 0.022),
        )
    ]
    for side in (1, -1):
        for start, end in (
            ((44, 35), (108, 10)),
            ((52, 45), (124, 22)),
            ((56, 20), (98, -3)),
            ((84, 52), (142, 22)),
        ):
            middle = np.mean([start, end], axis=0)
            places = [(*start, -0.001), (middle[0] - 2, middle[1] + 4, 0.009), (*end, 0.011)]
            locks.append(_lock([(side * a, e, lift) for a, e, lift in places], 0.019, 0.006, steps=10))
        locks.append(
            _lock(
                [(side * 68, 16, 0.002), (side * 76, -4, 0.004), (side * 78, -26, 0.001)],
                0.010,
                0.004,
                steps=7,
            )
        )
    for top, reach, turns in (
        (48, 52, range(140, 221, 20)),
        (20, 48, range(114, 247, 19)),
        (-8, 44, range(130, 231, 20)),
    ):
        for a in turns:
            inwards = (180 - a) * 0.1
            places = [
                (a, top, 0.003),
                (a + inwards, top - reach / 2, 0.009),
                (a + 2 * inwards, top - reach, 0.007),
            ]
            locks.append(_lock(places, 0.021, 0.0055, steps=9))
    return joined(_cap(0.008), *locks)


def bob() -> Mesh:
    """A full bob to the jaw, with a fringe swept aside."""
    locks = []
    for i, a in enumerate(np.linspace(72, 288, 15)):
        root = (a + 0.25 * (a - 180) * (abs(a - 180) > 60), 84, 0.004)
        wave = 0.003 * (-1) ** i
        places = [
            root,
            (a, 58, 0.014),
            (a, 28, 0.016 + wave / 2),
            (a, 0, 0.018 + wave),
            (a, -30, 0.023 + wave),
            (a, -56, 0.018),
            (a + 0.05 * (a - 180), -76 + 900 * wave, 0.0),
        ]
        locks.append(_lock(places, 0.023, 0.011, hangs=True, steps=19))
    for *places, width in (
        ((24, 42, 0.002), (10, 34, 0.010), (-10, 24, 0.010), (-34, 16, 0.006), 0.014),
        ((24, 50, 0.002), (2, 42, 0.016), (-24, 29, 0.015), (-48, 15, 0.011), (-66, -6, 0.008), 0.019),
        (
            (24, 58, 0.002),
            (-8, 54, 0.019),
            (-40, 36, 0.020),
            (-60, 10, 0.017),
            (-66, -28, 0.013),
            (-60, -62, -0.002),
            0.021,
        ),
        (
            (26, 70, 0.002),
            (-24, 66, 0.019),
            (-54, 42, 0.021),
            (-70, 10, 0.023),
            (-74, -28, 0.024),
            (-68, -70, 0.004),
            0.022,
        ),
        (
            (18, 42, 0.002),
            (35, 34, 0.012),
            (54, 20, 0.013),
            (64, -4, 0.012),
            (66, -32, 0.010),
            (60, -60, -0.002),
            0.016,
        ),
        (
            (20, 60, 0.002),
            (46, 50, 0.017),
            (62, 28, 0.020),
            (70, 0, 0.022),
            (72, -32, 0.022),
            (68, -70, 0.004),
            0.020,
        ),
    ):
        locks.append(_lock(places, width, 0.010, hangs=True, steps=19))
    for side in (1, -1):
        for a in (88, 122):
            places = [(20, 86, 0.008), (side * a, 68, 0.018), (side * a, 40, 0.020), (side * a, 8, 0.018)]
            locks.append(_lock(places, 0.022, 0.009))
    return joined(_cap(0.010), *locks)


def curls() -> Mesh:
    """A round crop of curls."""
    index = np.arange(215)
    azimuth = index * 137.508 % 360
    elevation = np.degrees(np.arcsin(1 - 2 * (index + 0.5) / len(index)))
    above = elevation - _hairline(azimuth) > 9
    # One more row follows the hairline, and tumbles over it.
    half = np.array([7, 21, 34, 46, 55, 63, 72, 78, 90, 104, 114, 124, 138, 154, 171])
    edge = np.concatenate([half, -half])
    azimuth = np.concatenate([azimuth[above], edge])
    elevation = np.concatenate([elevation[above], _hairline(edge) + 3 + 2 * np.sin(edge * 0.9)])
    t = np.linspace(0, 1, 11)
    locks = []
    for i, out in enumerate(skull.direction(azimuth, elevation)):
        volume = ramp(elevation[i], -25, 45)
        inside = ramp(elevation[i] - _hairline(azimuth[i]), 0, 30)
        size = (0.0075 + 0.003 * inside + 0.0035 * volume) * (1 + 0.1 * np.sin(i * 1.3))
        centre = _on_scalp(out, 0.004 + 0.003 * inside + (0.003 + 0.012 * inside) * volume)
        east = unit(np.cross(Z, out))
        turn = i * 2.4 + (-1) ** i * t * 6.4
        coil = np.outer(np.cos(turn), east) + np.outer(np.sin(turn), np.cross(out, east))
        path = centre + size * (coil * (1.1 - 0.7 * t)[:, None] + np.outer(0.9 * np.sin(2 * t) - 0.55, out))
        radii = size * 0.72 * np.sin(0.7 + 2.15 * t) ** 0.6
        locks.append(tube(path, out, radii, 0.85 * radii, "Hair"))
    return joined(_cap(0.008), *locks)
