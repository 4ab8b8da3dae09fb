"""Signs of life that offer nothing to do: stores, racks and bunting."""

from itertools import pairwise

import numpy as np

from samples.villagers.maths import X, Z
from samples.villagers.mesh import Mesh, joined, tube

from .furniture import Piece
from .props import fish, jar, pot, spear
from .shapes import block, box, lathe, lump, pole, put, sheet


def _rack(height: float) -> Mesh:
    posts = [pole((x, 0, 0), (x, 0, height + 0.12), 0.04) for x in (-1.2, 1.2)]
    return joined(*posts, pole((-1.35, 0, height), (1.35, 0, height), 0.03))


def fish_rack() -> Piece:
    catch = [put(fish(), (x, 0, 1.42), 90 + 40 * x, 90, 1.3) for x in np.linspace(-0.9, 0.9, 7)]
    return Piece("Catch", joined(_rack(1.5), pole((-1.2, 0, 0.6), (1.2, 0, 0.6), 0.025), *catch))


def spear_rack() -> Piece:
    spears = [put(spear(), (x, -0.24, 0.44), pitch=-102) for x in np.linspace(-0.95, 0.95, 8)]
    return Piece("Armoury", joined(_rack(1.3), *spears))


def shelves() -> Piece:
    """Pots set out to dry."""
    parts = [block((x, 0, 0), (0.2, 0.42, 1.05), "Plaster") for x in (-1.2, 1.2)]
    for z, colour in ((0.35, "Clay"), (1.05, "Terracotta")):
        parts.append(box(z * Z, (2.7, 0.42, 0.05), "Plank"))
        for n, x in enumerate(np.linspace(-0.9, 0.9, 6)):
            parts.append(put((pot, jar)[n % 2](colour), (x, 0, z + 0.05), size=1.25))
    return Piece("Shelves", joined(*parts))


def stores() -> Piece:
    basket = joined(
        lathe([(0.22, 0), (0.32, 0.4), (0.27, 0.4)], "Reed_Dark", 10), lump(0.38 * Z, 0.26, 0.14, "Barley")
    )
    sacks = [lump((x, y, 0), 0.27, 0.5, "Whitewash") for x, y in ((-0.7, 0.1), (-0.35, -0.22))]
    return Piece("Stores", joined(put(jar(band="Lapis"), (0, 0.2, 0), size=3), put(basket, 0.62 * X), *sacks))


def bunting(span: float) -> Piece:
    """A line of pennants along X, between two masts."""
    along = np.linspace(-1, 1, 2 * round(span) + 1)
    line = np.column_stack([along * span / 2, 0 * along, 3.5 + 0.6 * along**2])
    flags = [
        sheet(
            [start, 0.2 * start + 0.8 * end, 0.6 * start + 0.4 * end - 0.45 * Z],
            ("Madder", "Gold", "Teal", "Whitewash")[n % 4],
        )
        for n, (start, end) in enumerate(pairwise(line))
    ]
    masts = [pole((x, 0, 0), (x, 0, 4.25), 0.05) for x in (-span / 2, span / 2)]
    return Piece(
        "Masts",
        joined(*masts),
        parts=[Piece("Bunting", joined(tube(line, Z, 0.01, 0.01, "Wood", 4), *flags), "none")],
    )
