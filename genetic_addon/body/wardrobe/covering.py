"""Keeps clothes over the skin, and over the clothes that they cover.

Cloth follows the skin at its own vertices. Between them, what lies under it can still bulge through, and
garments that were made apart often cut through each other a little. The outer layer is raised there.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ..mesh.parts import Part
from ..mesh.surface import Nearest, connected, face_normals
from .layers import Gaps, Layer, spread

_REACH = 0.015
"""What lies further under the cloth than this share of the character's size is safe."""
_TIGHT = 0.003
"""The cloth's own vertices can sink into the layer below only if they are this near to it."""
_SHALLOW = 0.006
"""What stands further out of the cloth is meant to, as ears out of a hood are."""
_MARGINS = 0.001, 0.0012
"""The depth that is kept is half of what it was, within these bounds."""
_GARMENT_MARGINS = 0.0012, 0.0015
"""The same between two garments, which are both coarse, so that their edges cross sooner."""


@dataclass(frozen=True, eq=False)
class Cover:
    """A garment over the body, or over another garment."""

    inner: str
    outer: str
    gaps: Gaps
    welded: Ints
    """(outer vertices,)"""

    @cached_property
    def _shown(self) -> dict[frozenset[str], Gaps]:
        return {}

    def lifted(self, cloth: Floats, under: Floats, inner: Part, masks: frozenset[str]) -> Floats:
        """Raise the cloth's (vertices, 3) wherever the unmasked inner part would come through."""
        if masks not in self._shown:
            self._shown[masks] = self.gaps[np.asarray(inner.shown(masks)[self.gaps.inner].all(axis=1))]
        gaps = self._shown[masks]
        rows, steps = gaps.shortfalls(np.concatenate([under, cloth]))
        return cloth + spread(gaps.outer[rows] - len(under), steps, self.welded) if len(rows) else cloth


def outside_of(cloth: Part, skin: Layer, nearest: Nearest) -> Layer:
    """Return a garment without its linings and the turned edges of its hems, which face the skin."""
    triangles = cloth.corners[cloth.triangles]
    corners = cloth.positions[triangles]
    found = nearest(skin.positions, skin.triangles, corners.mean(axis=1))[0]
    facing = (face_normals(corners) * face_normals(skin.positions[skin.triangles[found]])).sum(axis=1)
    return Layer(cloth.positions, triangles[facing > 0])


def skin_cover(body: Part, skin: Layer, cloth: Part, outside: Layer, size: float, nearest: Nearest) -> Cover:
    gaps = _mendable(Gaps.between(skin, outside, _REACH * size, nearest), body, size)
    return Cover(body.name, cloth.name, _to_keep(gaps, _MARGINS, size), cloth.welded)


def garment_covers(
    first: tuple[Part, Layer], second: tuple[Part, Layer], size: float, nearest: Nearest
) -> list[Cover]:
    """Put each loose piece over those that it mostly covers: leggings over a sock, and a shoe over them."""
    covers = []
    for (inner, under), (outer, over) in ((first, second), (second, first)):
        gaps = Gaps.between(under, over, _REACH * size, nearest)
        theirs = outer.islands[gaps.outer[:, 0] - len(inner.positions)]
        pieces = inner.islands[gaps.inner[:, 0]] * (outer.islands.max() + 1) + theirs
        votes = np.bincount(pieces, np.sign(gaps.depths))[pieces]
        if len(gaps := _mendable(gaps, inner, size, votes > 0)):
            covers.append(Cover(inner.name, outer.name, _to_keep(gaps, _GARMENT_MARGINS, size), outer.welded))
    return covers


def _mendable(gaps: Gaps, inner: Part, size: float, wanted: Bools | bool = True) -> Gaps:
    """Drop the pairs that are safe, and those in patches of the inner layer that stand far out on purpose."""
    welded, count = inner.welded[gaps.inner], int(inner.welded.max()) + 1
    out = np.zeros(count, bool)
    out[welded[gaps.under & (gaps.depths < 0)]] = True
    starts = inner.welded[inner.corners[inner.triangles]]
    ends = np.roll(starts, 1, axis=1)
    joined = out[starts] & out[ends]
    patches = connected(starts[joined], ends[joined], count)[welded]
    meant = np.isin(patches, patches[gaps.depths < -_SHALLOW * size]).any(axis=1) & (gaps.depths < 0)
    return gaps[wanted & ~meant & (gaps.under | (gaps.depths < _TIGHT * size))]


def _to_keep(gaps: Gaps, margins: tuple[float, float], size: float) -> Gaps:
    return replace(gaps, depths=np.clip(gaps.depths / 2, margins[0] * size, margins[1] * size))
