"""Keeps the inside of a mouth, and the teeth, behind the face.

Genes can thin a cheek, and an expression can thin it too. Neither alone goes through, but their sum may.
On such a face the expression also draws the hidden vertices back. The face itself moves as it was made to.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.vectors import units
from ..mesh.parts import Key, Part
from ..mesh.surface import Nearest, Rays, squared_distances
from ..wardrobe.layers import Gaps, Layer

_REACH = 0.008
"""What lies further behind the face than this share of the character's size is safe."""
_MARGIN = 0.0015
_DEEPER = 0.002
_THINNED = 0.0003
"""An expression that brings the layers no closer than this cannot be what makes them cross."""
_ANCHORS = 8
_VIEWS = np.array([way for way in product((-1, 0, 1), repeat=3) if any(way)]) + np.array([0.03, 0.05, 0.07])
"""The views are askew, since a ray along a plane of symmetry can slip between two faces."""
_MOST_OPEN_VIEWS = 1


@dataclass(frozen=True, eq=False)
class Lining:
    """The vertices of one part that one expression must keep behind the skin."""

    skin: str
    """The part that has the face."""
    inner: Ints
    outer: Ints
    """The vertices of the part and of the skin that matter here."""
    pairs: Ints
    """(pairs, 4) among `inner` and then `outer`: a point, and the triangle across from it."""
    gauges: Floats
    """(pairs, 4, 3), whose product with those vertices is the depth."""
    least: Floats
    """(pairs,)"""
    anchors: Ints
    """(inner, anchors) among `inner` and then `outer`: the skin around each."""
    shares: Floats
    """(inner, 1, anchors)"""
    arms: Floats
    """(inner, 3): where each lies from its anchors' mean, when the template has the expression."""
    mobility: Floats
    """(inner, 1), falling to 0 deep in the mouth."""

    def corrected(self, key: Key, shape: Floats, skin_key: Key | None, skin: Floats) -> Key:
        """Return the part's key on one character, whose part and skin have these (vertices, 3)."""
        rows, face = np.searchsorted(key.vertices, self.inner), skin[self.outer]
        if skin_key:
            at = np.searchsorted(skin_key.vertices[:-1], self.outer)
            face += skin_key.offsets[at] * (skin_key.vertices[at] == self.outer)[:, None]
        positions = np.concatenate([shape[self.inner] + key.offsets[rows], face])
        lack = self.least - self._depths(positions)
        if lack.max() <= 0:
            return key
        # All go back together, towards where they lie on the template. Single vertices would make spikes.
        moves = np.zeros_like(positions)
        wanted = (self.shares @ positions.take(self.anchors, axis=0))[:, 0] + self.arms
        moves[: len(rows)] = (wanted - positions[: len(rows)]) * self.mobility
        needed = (lack / np.maximum(self._depths(moves), self.least)).max()
        offsets = key.offsets.copy()
        offsets[rows] += min(needed, 1) * moves[: len(rows)]
        return replace(key, offsets=offsets)

    def _depths(self, positions: Floats) -> Floats:
        return np.einsum("nca,nca->n", self.gauges, positions.take(self.pairs, axis=0))


def find_linings(
    parts: Sequence[Part], face: Layer, size: float, nearest: Nearest, rays: Rays
) -> dict[str, dict[str, tuple[Key, Lining]]]:
    """Return the linings by part and expression, each with a key that lists every vertex it may move.

    `parts` are the skin and then the teeth, at rest, with their expressions as keys. `face` is the skin's.
    """
    skin, reach = parts[0], _REACH * size
    moved = np.zeros(len(skin.positions), bool)
    for key in skin.keys.values():
        moved[key.vertices[np.abs(key.offsets).max(axis=1) > _THINNED * size]] = True
    whole, face = face, face.near(Layer(skin.positions, np.flatnonzero(moved)[:, None]), 2 * reach)
    if not len(face.triangles):
        return {}
    hidden = _hidden(whole, np.unique(face.triangles), size, rays)[face.triangles]
    outer = face.triangles[~hidden.any(axis=1)]
    found: dict[str, dict[str, tuple[Key, Lining]]] = {part.name: {} for part in parts}
    for part in parts:
        inner = face.triangles[hidden.all(axis=1)] if part is skin else part.corners[part.triangles]
        close = Layer(skin.positions, outer).near(Layer(part.positions, inner), reach).triangles
        rest = np.concatenate([part.positions, skin.positions])
        for name in dict.fromkeys([*skin.keys, *part.keys]):
            own, theirs = part.shaped({name: 1}), skin.shaped({name: 1})
            moving = np.concatenate([own, theirs])
            moving = moving[np.abs(moving - rest).max(axis=1) > _THINNED * size / 2]
            around = Layer(moving, np.arange(len(moving))[:, None])
            under, over = Layer(own, inner), Layer(theirs, close)
            nearby = under.near(around, reach), over.near(around, reach)
            gaps = Gaps.between(*nearby, reach, nearest, any_side=True)
            thinned = gaps.measured(rest)[0] - gaps.depths
            risky = (gaps.depths > 0) & (thinned > _THINNED * size)
            if (thinned[risky] > np.maximum(gaps.depths[risky] / 2, _MARGIN * size)).any():
                gaps = gaps[risky]
                lining = _lining(skin.name, under, over, gaps, size)
                found[part.name][name] = _including(part.keys.get(name), lining.inner, len(own)), lining
    return found


def _hidden(face: Layer, left: Ints, size: float, rays: Rays) -> Bools:
    """Return (vertices,): which of those `left` can hardly be seen. Closed lips may leave a slit."""
    labels = np.zeros(len(face.triangles), np.int64)
    views = units(_VIEWS)
    # The views that a vertex faces most come first, and settle nearly all of the skin.
    order = np.argsort(-face.normals @ views.T, axis=1, kind="stable")
    seen = np.zeros(len(face.positions), np.int64)
    for columns in np.split(order, [_MOST_OPEN_VIEWS + 1], axis=1):
        probes = np.stack(np.broadcast_arrays(face.positions[left, None], views[columns[left]]), axis=2)
        flat = probes.reshape(-1, 2, 3)
        distances = rays(face.positions, face.triangles, labels, flat, np.full(len(flat), -1), size)
        seen[left] += np.isinf(distances).reshape(probes.shape[:2]).sum(axis=1)
        left = left[seen[left] <= _MOST_OPEN_VIEWS]
    return np.isin(np.arange(len(face.positions)), left)


def _lining(skin: str, inner: Layer, outer: Layer, gaps: Gaps, size: float) -> Lining:
    """Build the lining of two layers that are given with the expression applied."""
    count, reach = len(inner.positions), _REACH * size
    positions = np.concatenate([inner.positions, outer.positions])
    own, theirs = np.unique(inner.triangles), np.unique(outer.triangles) + count
    apart = np.sqrt(squared_distances(positions[own], positions[np.unique(gaps.inner)]).min(axis=1))
    own, mobility = own[apart < reach], 1 - smoothstep(apart[apart < reach, None] / reach)
    squares = squared_distances(positions[own], positions[theirs])
    closest = _least(squares, _ANCHORS)
    shares = 1 / (np.take_along_axis(squares, closest, axis=1) + (0.01 * reach) ** 2) ** 2
    shares = (shares / shares.sum(axis=1, keepdims=True))[:, None]
    anchors, pairs = theirs[closest], np.column_stack([gaps.points, gaps.corners])
    arms = positions[own] - (shares @ positions[anchors])[:, 0]
    # A little deeper than on the template, since a hollower cheek dips between the vertices behind it.
    deeper = np.minimum(np.linalg.norm(arms, axis=1, keepdims=True), _DEEPER * size)
    arms -= deeper * (shares @ outer.normals[anchors - count])[:, 0]
    used = np.union1d(gaps.outer, anchors)
    numbers, signs = np.concatenate([own, used]), np.column_stack([-np.ones(len(gaps)), gaps.shares])
    return Lining(
        skin=skin,
        inner=own,
        outer=used - count,
        pairs=np.searchsorted(numbers, pairs),
        gauges=(signs[:, :, None] * gaps.measured(positions)[1].T[:, None]).astype(np.float32),
        least=np.minimum(gaps.depths / 2, _MARGIN * size),
        anchors=np.searchsorted(numbers, anchors),
        shares=shares.astype(np.float32),
        arms=arms.astype(np.float32),
        mobility=mobility.astype(np.float32),
    )


def _least(values: Floats, count: int) -> Ints:
    """Return the columns of the `count` least of each row, ascending. Of equal ones, the first is taken."""
    values, rows = values.copy(), np.arange(len(values))
    columns = np.empty((len(values), min(count, values.shape[1])), np.int64)
    for place in range(columns.shape[1]):
        columns[:, place] = values.argmin(axis=1)
        values[rows, columns[:, place]] = np.inf
    return columns


def _including(key: Key | None, vertices: Ints, count: int) -> Key:
    """Return the key with these vertices listed too, at zero offset. The part has `count` vertices."""
    key = key or Key(*Key.sparse(np.zeros((0, 3))))
    vertices = np.union1d(key.vertices, vertices).astype(np.int32)
    return replace(key, vertices=vertices, offsets=key.dense(count)[vertices])
