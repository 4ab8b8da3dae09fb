"""The village's clothes."""

from dataclasses import dataclass, field

import numpy as np

from .maths import Array, X, Y, Z, bell, fold, ramp, spline, unit
from .mesh import Mesh, bead, clipped, joined, lofted, mirrored, tube
from .skull import direction
from .tailoring import Dummy, band, below_neckline, down_arm, piped, shell, skirt, skirt_rings

_WAIST = 1.045
_BOOT_TOP = 0.25


@dataclass(frozen=True)
class Garment:
    fitted: Mesh
    covered: Array
    """Whether each vertex of the body is hidden."""
    hanging: Mesh = field(default_factory=Mesh)
    """What swings from the hips."""


def _top(body: Mesh, material: str, sleeve: float, puff: Array, dip: float, cuff: str) -> tuple[Mesh, Mesh]:
    """A shirt down to the waist, and its cuffs. `sleeve` is how far down the arm it reaches."""
    arm, z = down_arm(body.points), body.points[:, 2]
    whole = shell(body, 0.005 + 0.004 * ramp(z, 1.40, 1.33) + puff, material)
    reach = np.where(arm > 0, 0.5 * (sleeve - arm), z - _WAIST + 0.012)
    shirt = clipped(whole, np.minimum(reach, below_neckline(body.points, dip)))
    return shirt, band(whole, arm, sleeve - 0.075, sleeve + 0.005, 0.004, cuff)


def _under_top(body: Mesh, sleeve: float, dip: float) -> Array:
    return (down_arm(body.points) < sleeve - 0.02) & (below_neckline(body.points, dip) > 0.004)


def _trousers(body: Mesh, top: float) -> Mesh:
    """Loose at the knee, and tucked into the boots."""
    x, _, z = fold(body.points).T
    ease = (
        0.003
        + 0.004 * ramp(z, 0.25, 0.3)
        + 0.011 * ramp(z, 0.24, 0.32) * ramp(z, 0.8, 0.5) * ramp(x, 0, 0.06)
    )
    level = np.where(down_arm(body.points) > 0, -1, np.minimum(top - z, z - _BOOT_TOP + 0.03))
    return clipped(shell(body, ease, "Cloth_Trousers"), level)


def _buckled_belt(dummy: Dummy, lift: float) -> Mesh:
    centre = dummy.front(0, _WAIST, lift)
    square = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])
    square = np.repeat(square, 2, axis=0) * np.tile(
        [(1, 1, 0.75), (0.75, 1, 1), (0.75, 1, 1), (1, 1, 0.75)], (2, 1)
    )
    frame = [
        centre + size * square - out * Y
        for size, out in ((0.025, -0.003), (0.024, 0.005), (0.016, 0.005), (0.015, -0.003))
    ]
    return joined(dummy.belt(_WAIST, 0.02, lift, "Leather"), lofted(frame, "Brass"))


def _trunk(body: Mesh, ease: float) -> Dummy:
    return Dummy(clipped(shell(body, ease, "Skin"), 0.3 - down_arm(body.points)))


def _collar(material: str) -> Mesh:
    """A turned-down collar, open at the throat."""
    azimuth = np.linspace(11, 349, 26)
    out = direction(azimuth, 0)
    base = 0.016 * Y + np.outer(1.412 + 0.015 * out[:, 1], Z)
    point = bell(np.abs(azimuth - 180), 163, 30)
    reach = 0.024 * np.abs(out[:, 0]) ** 2
    profile = (
        (0.052, -0.006, 0),
        (0.053, 0.017, 0.5),
        (0.059, 0.019, 0.5),
        (0.077, -0.006, 1),
        (0.072, -0.009, 1),
    )
    rings = [
        base
        + out * (radius + (flap == 1) * (0.3 * reach + 0.008 * point))[:, None]
        + np.outer(up - 0.024 * flap * point, Z)
        for radius, up, flap in profile
    ]
    sections = np.stack([*rings, (rings[0] + rings[-1]) / 2], axis=1)
    return lofted(sections, material, closed=True)


def tunic(body: Mesh) -> Garment:
    """A belted tunic with a laced neck and a purse, over trousers."""
    arm = down_arm(body.points)
    shirt, cuffs = _top(body, "Cloth_Tunic", 0.93, 0.006 * ramp(arm, 0.2, 0.7), 0.055, "Braid")
    dummy = _trunk(body, 0.009)
    laces = [
        dummy.cord([(s * w, z), (-s * (w - 0.008), z - 0.016)], 0.002, "Leather")
        for w, z in ((0.032, 1.376), (0.020, 1.358))
        for s in (1, -1)
    ]
    tails = skirt(skirt_rings(dummy.ring(_WAIST, 0.001), 0.72, 0.10, 0.004, 9), "Cloth_Tunic", "Braid")
    hip = np.array([0.162, -0.066, 0.975])
    t = np.linspace(0, 1, 8)
    size = np.array([0.012, 0.018, 0.010, 0.022, 0.032, 0.035, 0.029, 0.012])
    purse = tube(
        hip + np.outer(0.5 - t, (-0.058, 0.024, 0.105)), unit(2 * X - Y), size, 0.7 * size, "Leather", 10
    )
    fitted = joined(
        piped(shirt, 0.0055, "Braid"), cuffs, *laces, _buckled_belt(dummy, 0.011), _trousers(body, 0.86)
    )
    return Garment(
        fitted, _under_top(body, 0.93, 0.055) & (body.points[:, 2] > _BOOT_TOP), joined(tails, purse)
    )


def waistcoat(body: Mesh) -> Garment:
    """A buttoned waistcoat over a collared shirt with rolled sleeves, a neckerchief and breeches."""
    arm = down_arm(body.points)
    x, y, z = fold(body.points).T
    shirt, cuffs = _top(body, "Linen", 0.66, 0.010 * ramp(arm, 0.1, 0.45), 0.0, "Linen")
    neck = np.where(y < 0.01, 1.255 + 2.1 * x - z, 1) * 0.4
    armhole = np.hypot(np.minimum(x - 0.175, 0) / 0.050, (z - 1.315) / 0.125) - 1
    hem = z - 1.0 + 0.035 * bell(x, 0.035, 0.035) * (y < 0) - 0.03 * bell(x, 0, 0.014) * (y < 0)
    level = np.min([neck, 0.06 * armhole, hem, below_neckline(body.points) - 0.008, 0.2 - arm], axis=0)
    vest = clipped(shell(body, 0.011 + 0.005 * ramp(z, 1.40, 1.33), "Cloth_Waistcoat"), level)
    dummy = _trunk(body, 0.016)
    buttons = [
        bead(dummy.front(0.008, up, 0.002), Y, 0.0075, 0.004, "Brass") for up in np.linspace(1.04, 1.23, 5)
    ]
    seam = dummy.cord([(-0.005, 1.255), (-0.005, 1.17), (-0.005, 1.09), (-0.002, 1.01)], 0.003, "Leather")
    pocket = mirrored(dummy.cord([(0.05, 1.085), (0.10, 1.092)], 0.006, "Leather"))
    knot = dummy.front(0, 1.389, 0.003)
    width = np.array([0.005, 0.011, 0.015, 0.012, 0.002])
    end = np.array(
        [dummy.front(*at, -0.002) for at in spline([(0.002, 1.382), (0.012, 1.35), (0.016, 1.315)], 5)]
    )
    scarf = joined(
        bead(knot, Y, 0.012, 0.009, "Cloth_Scarf"), mirrored(tube(end, -Y, width, 0.004, "Cloth_Scarf"))
    )
    fitted = joined(
        shirt,
        cuffs,
        _collar("Linen"),
        piped(vest, 0.0035, "Leather"),
        *buttons,
        seam,
        pocket,
        scarf,
        _trousers(body, _WAIST),
    )
    return Garment(fitted, _under_top(body, 0.66, 0) & (z > _BOOT_TOP))


def dress(body: Mesh) -> Garment:
    """A blouse with puffed sleeves under a laced bodice, and a full skirt with an apron."""
    arm = down_arm(body.points)
    x, y, z = fold(body.points).T
    blouse, cuffs = _top(body, "Linen", 0.44, 0.014 * bell(arm, 0.27, 0.11), 0.022, "Cloth_Dress")
    top = 1.275 - 0.055 * ramp(x, 0.09, 0.15) - 0.02 * bell(x, 0, 0.03) * (y < 0)
    bodice = clipped(shell(body, 0.0125, "Cloth_Bodice"), np.min([top - z, z - _WAIST, 0.1 - arm], axis=0))
    dummy = _trunk(body, 0.0125)
    rungs = np.linspace(1.075, 1.235, 5)
    laces = [
        dummy.cord([(s * 0.02, up), (-s * 0.02, up + 0.04)], 0.0025, "Braid")
        for up in rungs[:-1]
        for s in (1, -1)
    ]
    eyelets = [mirrored(bead(dummy.front(0.022, up, 0.002), Y, 0.005, 0.003, "Brass")) for up in rungs]
    rings = skirt_rings(dummy.ring(_WAIST, 0, 72), 0.28, 0.14, 0.010, 16)
    # Fullness in front would stand up from the lap of one who sits or lies.
    rings[..., 1] *= 1 - 0.4 * ramp(rings[..., 2], 0.95, 0.28) * ramp(rings[..., 1], 0, -0.1)
    panel = np.roll(rings[:-2], 9, axis=1)[:, :19] * (1.02, 1.02, 1) - 0.003 * Y
    apron = Mesh()
    grid = np.reshape(apron.add(panel.reshape(-1, 3)), panel.shape[:2])
    for r, c in np.ndindex(len(grid) - 1, 18):
        apron.face(grid[[r, r + 1, r + 1, r], [c, c, c + 1, c + 1]], "Linen")
    fitted = joined(
        piped(blouse, 0.004, "Cloth_Dress"),
        cuffs,
        piped(bodice, 0.004, "Braid"),
        *laces,
        *eyelets,
        dummy.belt(_WAIST, 0.016, 0.009, "Linen"),
    )
    hanging = joined(skirt(rings, "Cloth_Dress", "Braid"), piped(apron, 0.002, "Linen"))
    return Garment(fitted, _under_top(body, 0.44, 0.022) & (z > 0.60), hanging)


def boots(body: Mesh) -> Garment:
    """Soft boots with turned-down tops."""
    z = body.points[:, 2]
    whole = shell(body, 0.007 + 0.004 * ramp(z, 0.1, 0.22), "Leather")
    whole.points[:, 2] = np.maximum(whole.points[:, 2], 0.004)
    upper = clipped(whole, _BOOT_TOP - z)
    cuff = band(whole, z, _BOOT_TOP - 0.045, _BOOT_TOP + 0.008, 0.006, "Leather")
    foot = upper.points[(upper.points[:, 0] > 0) & (upper.points[:, 2] < 0.04)]
    out = direction(np.arange(0, 360, 12), 0)
    outline = foot[np.argmax(foot @ out.T, axis=0)]
    outline = (np.roll(outline, 1, axis=0) + 2 * outline + np.roll(outline, -1, axis=0)) / 4 * (1, 1, 0)
    sole = lofted(
        [
            outline + out * grow + up * Z
            for grow, up in ((0.003, 0), (0.005, 0.002), (0.005, 0.014), (0.002, 0.017))
        ],
        "Leather_Dark",
        closed=True,
    )
    return Garment(joined(upper, cuff, mirrored(sole)), z < _BOOT_TOP)
