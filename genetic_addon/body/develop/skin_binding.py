"""Binds joints, clothes and eyes to the skin, so that they follow its shape keys.

Each follower is a fixed linear function of the skin's vertices, so following a key is worked out once,
and from then on is a key like any other.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.vectors import norms
from ..mesh.parts import Part, row_labels
from ..mesh.surface import Nearest, barycentric, squared_distances, vertex_areas
from ..rig.skeleton import Skeleton

_PATCH = 1 / 50
"""Width of the patches of skin that loose cloth follows, as a share of the character's size."""
_LOOSE = 1 / 40
"""From this far off the skin, a vertex follows only patches and no longer the nearest face."""
_AFFINITY = 0.25
"""The factor by which skin's pull on a vertex falls with each bone that lies between them."""
_SURROUNDED = 0.5
"""The squared Mahalanobis distance from the middle of the skin within which a point counts as inside."""
_FELT = 5.0
"""How many times its reach a blur is followed. Its weight has then fallen to 1e-11."""
_FAINTEST = -11.5
"""A patch is left out where the logarithm of its weight is this far below the heaviest's: at 1e-5."""
_CLUSTER = 384
_RUN = 128
"""The offsets of so many vertices are gathered at a time, which keeps them in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Skin:
    """The surface that others follow, in the shape in which they are bound to it."""

    positions: Floats
    """(vertices, 3)"""
    triangles: Ints
    """(triangles, 3) vertex indices."""
    weights: Floats
    """(vertices, joints)"""
    offsets: Floats
    """(vertices, keys, 3)"""
    skeleton: Skeleton
    size: float

    @cached_property
    def used(self) -> Ints:
        return np.unique(self.triangles)

    @cached_property
    def moving(self) -> Bools:
        """(keys,): whether each moves the skin at all."""
        return np.asarray(self.moved.any(axis=0))

    @cached_property
    def moved(self) -> Bools:
        """(vertices, keys)"""
        return _moved(self.offsets)

    @cached_property
    def moved_patches(self) -> Bools:
        """(patches, keys)"""
        return _moved(self.patches[3])

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner (triangles, 3) of the box around each triangle."""
        corners = self.positions[self.triangles.T]
        return corners.min(axis=0), corners.max(axis=0)

    @cached_property
    def areas(self) -> Floats:
        """(vertices,): the weight of each, so that a finely meshed nose counts for no more than its area."""
        return vertex_areas(self.positions, self.triangles) + 1e-12 * self.size**2

    @cached_property
    def bone_affinity(self) -> Floats:
        """(joints, joints): 1 for a bone and its neighbours, falling with each further bone between."""
        count = len(self.skeleton)
        steps = np.zeros((count, count))
        for joint, parent in enumerate(self.skeleton.parents):
            steps[joint, :joint] = steps[:joint, joint] = steps[parent, :joint] + 1
        return (_AFFINITY ** np.maximum(steps - 1, 0)).astype(np.float32)

    @cached_property
    def patches(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Small patches of skin: their areas, and their mean positions, weights and offsets."""
        cells = np.floor(self.positions[self.used] / (self.size * _PATCH)).astype(np.int64)
        labels = row_labels(np.column_stack([cells, self.weights[self.used].argmax(axis=1)]))
        order = np.argsort(labels, kind="stable")
        members, starts = self.used[order], np.flatnonzero(np.diff(labels[order], prepend=-1))
        areas = np.add.reduceat(self.areas[members], starts)
        shares = (self.areas[members] / areas[labels[order]]).astype(np.float32)
        means = []
        for values in (self.positions, self.weights, self.offsets):
            flat = values.reshape(len(values), -1)
            mean = [shares[a:b] @ flat[members[a:b]] for a, b in pairwise([*starts, len(members)])]
            means.append(np.array(mean, np.float32).reshape(-1, *values.shape[1:]))
        return areas.astype(np.float32), means[0], means[1], means[2]


def _moved(offsets: Floats) -> Bools:
    moves = offsets != 0
    return np.asarray(moves[..., 0] | moves[..., 1] | moves[..., 2])


def follow_joints(skin: Skin, points: Floats, joints: Ints) -> Floats:
    """Return the (n, keys, 3) offsets of (n, 3) points in the body, each on the bone that `joints` gives.

    A point is the affine combination of the skin around it that has the smallest coefficients, which
    reproduces any local scaling, turning or shearing exactly.
    """
    positions, areas = skin.positions[skin.used].astype(np.float64), skin.areas[skin.used]
    related = np.ascontiguousarray((skin.weights[skin.used] @ skin.bone_affinity**4 + 1e-9).T)
    axes, priors = np.ascontiguousarray(positions.T, np.float32), np.log(related * areas.astype(np.float32))
    flat = skin.offsets.reshape(len(skin.offsets), -1)
    offsets = np.zeros((len(points), *skin.offsets.shape[1:]), np.float32)
    for row, (point, joint) in enumerate(zip(points, joints, strict=True)):
        squares = np.square(axes - point[:, None].astype(np.float32)).sum(axis=0)
        own = related[joint] > min(0.5, related[joint].max() / 2)
        radius = max(float(squares[own].min()) ** 0.5, skin.size * 0.004)
        # Widen until the skin surrounds the point: near one wall only, the fit would extrapolate.
        for _ in range(12):
            radius *= 1.25
            scores = priors[joint] - squares * np.float32(radius**-2)
            near = np.flatnonzero(scores > scores.max() + np.float32(np.log(1e-4)))
            pull = np.exp((scores[near] - scores[near].max()).astype(np.float64))
            pull /= pull.sum()
            arms = positions.take(near, axis=0)
            centre = pull @ arms
            arms -= centre
            spread = arms.T @ (arms * pull[:, None])
            lean = np.linalg.solve(spread + np.eye(3) * (np.trace(spread) * 1e-6 + 1e-18), point - centre)
            if lean @ (point - centre) < _SURROUNDED:
                break
        coefficients = (pull * (1 + arms @ lean)).astype(np.float32)
        for start in range(0, len(near), _RUN):
            run = slice(start, start + _RUN)
            offsets[row] += (coefficients[run] @ flat.take(skin.used[near[run]], axis=0)).reshape(-1, 3)
    return offsets


def follow_surface(
    skin: Skin, part: Part, nearest: Nearest, wanted: Bools | bool = True
) -> tuple[Floats, Floats]:
    """Return the (vertices, keys, 3) offsets of a part on the skin, and its (vertices,) distance from it.

    Tight cloth follows the nearest face. Loose cloth follows a blur of the skin, or a skirt would tear
    between the legs. The gap between them grows and shrinks with the skin around it. Keys that are
    not among the (keys,) `wanted` get zeros.
    """
    corners, places = _nearest_faces(skin, part.positions, nearest)
    shares = barycentric(skin.positions[corners], places).astype(np.float32)
    gaps = np.linalg.norm(part.positions - places, axis=1)
    related = part.dense_weights(len(skin.skeleton)) @ skin.bone_affinity
    loose = smoothstep(gaps / (skin.size * _LOOSE))
    # A hand that hangs beside a hip is nearest to the coat there, but is no guide to it.
    loose[(related * skin.weights[corners[:, 0]]).sum(axis=1) < _AFFINITY**2.5] = 1

    offsets = np.zeros((len(gaps), *skin.offsets.shape[1:]), np.float32)
    reaches = np.maximum(gaps, skin.size * _PATCH * 0.7)[:, None].astype(np.float32)
    areas, centres, weights, moves = skin.patches
    for rows in _clusters(part.positions) if np.any(wanted & skin.moving) else ():
        points, blur, reach = part.positions[rows], loose[rows, None], reaches[rows]
        distances = norms(centres - np.clip(centres, points.min(axis=0), points.max(axis=0)))
        around = np.flatnonzero(distances < _FELT * 4 * reach.max())
        # Lengths are taken from the cluster's middle, which keeps single precision exact enough.
        origin = points.mean(axis=0)
        here, there = (points - origin).astype(np.float32), (centres[around] - origin).astype(np.float32)
        squares = ((there**2).sum(axis=1) - 2 * here @ there.T) / reach**2
        prior = np.log((related[rows] @ weights[around].T + np.float32(1e-9)) * areas[around])
        (near, close), (far, wide) = _softmax(prior - squares), _softmax(prior - squares / 16)
        keys = np.flatnonzero(wanted & skin.moved_patches[around[np.union1d(near, far)]].any(axis=0))
        keys = np.union1d(keys, np.flatnonzero(wanted & skin.moved[corners[rows].ravel()].any(axis=0)))

        middle, felt = wide @ there[far], moves[around[far]].take(keys, axis=1)
        flat = felt.reshape(len(far), -1)
        growth = wide @ (felt @ there[far, :, None])[..., 0]
        growth -= ((wide @ flat).reshape(len(rows), -1, 3) @ middle[:, :, None])[..., 0]
        spread = wide @ (there[far] ** 2).sum(axis=1) - (middle**2).sum(axis=1)
        growth /= np.maximum(spread, (reach[:, 0] / 4) ** 2)[:, None]
        gap = here - (1 - blur) * (places[rows] - origin) - blur * (close @ there[near])

        # The nearest faces and the blur are one product, of the vertices and the patches that they use.
        used, columns = np.unique(corners[rows].ravel(), return_inverse=True)
        tight = np.zeros((len(rows), len(used)), np.float32)
        np.add.at(tight, (np.arange(len(rows))[:, None], columns.reshape(-1, 3)), shares[rows] * (1 - blur))
        guides = np.concatenate([skin.offsets[used], moves[around[near]]]).take(keys, axis=1)
        mix = np.concatenate([tight, close * blur], axis=1, dtype=np.float32)
        followed = (mix @ guides.reshape(len(guides), -1)).reshape(len(rows), -1, 3)
        for axis in range(3):
            followed[..., axis] += growth * gap[:, axis, None].astype(np.float32)
        offsets[rows[:, None], keys] = followed
    return offsets, gaps


def _clusters(points: Floats) -> Iterator[Ints]:
    """Split the points into groups that lie close together, and so feel few patches and few keys."""
    groups = [np.arange(len(points))]
    while groups:
        if len(rows := groups.pop()) <= _CLUSTER:
            yield rows
        else:
            along = points[rows, np.ptp(points[rows], axis=0).argmax()]
            groups += np.array_split(rows[np.argsort(along, kind="stable")], 2)


def _nearest_faces(skin: Skin, points: Floats, nearest: Nearest) -> tuple[Ints, Floats]:
    """Return the corners (n, 3) and places (n, 3) nearest the points, searching only skin that can be."""
    sample = skin.positions[skin.used[:: len(skin.used) // 300 + 1]]
    reach = 1.01 * np.sqrt(squared_distances(points, sample).min(axis=1).max())
    low, high = skin.boxes
    faces = skin.triangles[
        ((high >= points.min(axis=0) - reach) & (low <= points.max(axis=0) + reach)).all(1)
    ]
    used, local = np.unique(faces.ravel(), return_inverse=True)
    found, places = nearest(skin.positions[used], local.reshape(-1, 3), points)
    return faces[found], places


def _softmax(scores: Floats) -> tuple[Ints, Floats]:
    """Return the columns (m,) of (n, columns) scores that count in any row, and their (n, m) shares."""
    scores = scores - scores.max(axis=1, keepdims=True)
    columns = np.flatnonzero(scores.max(axis=0) > _FAINTEST)
    # The floor keeps denormal numbers, which are a hundred times slower, out of the products.
    shares = np.exp(np.maximum(scores.take(columns, axis=1), -30))
    return columns, (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32, copy=False)


def kept_rigid(part: Part, offsets: Floats, gaps: Floats) -> Floats:
    """Reduce offsets to a translation and a uniform scale of each solid, judged where it meets the skin."""
    result = np.zeros_like(offsets)
    for solid in solids(part):
        points = part.positions[solid]
        radius = max(float(np.ptp(points, axis=0).max()) / 2, 1e-9)
        trust = np.exp(-(((gaps[solid] - gaps[solid].min()) / (0.3 * radius)) ** 2))
        trust /= trust.sum()
        arms = points - trust @ points
        spread = trust @ (arms**2).sum(axis=1) + (0.01 * radius) ** 2
        growth = np.einsum("n,na,nka->k", trust, arms, offsets[solid]) / spread
        result[solid] = np.tensordot(trust, offsets[solid], 1) + growth[:, None] * arms[:, None]
    return result


def solids(part: Part) -> list[Ints]:
    """Return the vertices of each solid. Islands that overlap, as iris and eyeball do, are one solid."""
    islands = part.islands
    low, high = np.full((2, islands.max() + 1, 3), np.inf) * np.array([1, -1])[:, None, None]
    np.minimum.at(low, islands, part.positions)
    np.maximum.at(high, islands, part.positions)
    margin = (high - low).max(axis=1, keepdims=True) * 0.1
    low, high = low - margin, high + margin
    labels = np.arange(len(low))
    for island in range(len(low)):
        touching = (low <= high[island]).all(axis=1) & (high >= low[island]).all(axis=1)
        labels[np.isin(labels, labels[touching])] = labels[island]
    return [np.flatnonzero(labels[islands] == label) for label in np.unique(labels)]


def is_ball(points: Floats) -> bool:
    """Return whether (n, 3) points lie on a sphere, or on a good part of one."""
    points = points.astype(np.float64) - points.mean(axis=0)
    terms = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(terms, (points**2).sum(1), rcond=None)[0][:3]
    radii = np.linalg.norm(points - centre, axis=1)
    return bool(len(points) > 12 and radii.std() < 0.08 * radii.mean() < 0.08 * np.ptp(points, axis=0).max())
