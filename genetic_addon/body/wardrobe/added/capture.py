"""Takes an object off the character that it was modelled on, whatever that one's shape, pose and place.

The character's vertices are known both as the artist sees them and in the template. What takes the one to
the other, around each bone, takes the object along.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....diagnostics import GeneticError
from ....math3d.arrays import Floats, Ints
from ....math3d.vectors import extent, norms
from ...mesh.parts import Part
from ...mesh.surface import Nearest, area_normals, barycentric
from ...template import Template
from .items import Kind, blurred, dense_weights, without_helpers

_FURTHEST = 0.12
"""An object is on a character if it comes within this share of the character's size."""
_CLOSE = 0.015
_PROBES = 400


@dataclass(frozen=True, eq=False)
class Mannequin:
    """The character that an object was modelled on."""

    name: str
    body: Template
    parts: Sequence[Part]
    """Those that make its body, in the template, with every key at 0."""
    shown: Floats
    """(vertices, 3): the same vertices, one part after another, where the artist sees them."""
    bones: Sequence[str]
    """The bones of its own rig."""
    weights: Floats
    """(vertices, bones) on that rig."""


def surface_points(positions: Floats, triangles: Ints) -> Floats:
    """Return points spread evenly over a surface. The vertices of a staff may all be at its ends."""
    corners = positions[triangles]
    areas, steps = np.cumsum(norms(area_normals(corners))), np.arange(_PROBES) + 0.5
    chosen = np.searchsorted(areas, steps / _PROBES * areas[-1])
    root, along = np.sqrt(steps * 0.7548776662 % 1), steps * 0.5698402910 % 1
    shares = np.column_stack([1 - root, root * (1 - along), root * along])
    return np.asarray(np.einsum("nc,nca->na", shares, corners[chosen]))


def distance_to(mannequin: Mannequin, points: Floats, nearest: Nearest) -> tuple[float, float]:
    """Return the least and the mean distance of points from the body, as shares of its size."""
    places = nearest(mannequin.shown, without_helpers(mannequin.parts)[1], points)[1]
    gaps = norms(points - places) / extent(mannequin.shown)
    return float(gaps.min()), float(gaps.mean())


def guessed_kind(mannequin: Mannequin, points: Floats, nearest: Nearest) -> Kind:
    """Tell a hat, an outfit and a prop apart by how they lie on the body."""
    body = mannequin.body
    weights, gaps = _weights_under(mannequin, points, nearest)
    on_head = weights[:, body.head_joints].sum(axis=1)
    if on_head.mean() > 0.6:
        return "hat"
    trunk = weights[:, list(body.anatomy.spine)].sum(axis=1)
    large = extent(points) > 0.25 * extent(mannequin.shown)
    return "outfit" if large and trunk.mean() > 0.15 and np.median(gaps) < 0.035 else "prop"


def taken_off(
    mannequin: Mannequin,
    name: str,
    surface: tuple[Floats, Ints],
    painted: Floats,
    kind: Kind,
    nearest: Nearest,
) -> tuple[Floats, Floats]:
    """Return (vertices, 3) positions in the template, and (vertices, joints) weights on its skeleton.

    `painted` are the object's own (vertices, bones) weights on the mannequin's rig, with zeros for none.
    """
    body, count = mannequin.body, len(mannequin.body.skeleton)
    points, probes = surface[0], surface_points(*surface)
    if distance_to(mannequin, probes, nearest)[0] > _FURTHEST:
        raise GeneticError(
            f"'{name}' is not on a character. Move it to where it is worn on one, such as {mannequin.name}."
        )
    skin = dense_weights(mannequin.parts, count)
    if is_cloth := kind in ("outfit", "coat"):
        weights, gaps = _weights_under(mannequin, points, nearest)
    else:
        weights = np.tile(
            np.arange(count) == _carrier(mannequin, name, kind, probes, nearest), (len(points), 1)
        )
    # A bone of the mannequin's own rig stands for the joint that moves the same skin, or has its name.
    votes = mannequin.weights.T @ skin
    heirs = np.where(votes.any(axis=1), votes.argmax(axis=1), -1)
    heirs = np.array(
        [body.skeleton.index.get(b, heir) for b, heir in zip(mannequin.bones, heirs, strict=True)]
    )
    own = painted @ (heirs[:, None] == np.arange(count))
    total = own.sum(axis=1, keepdims=True)
    weights = np.where(total > 0, own / np.maximum(total, 1e-30), weights)

    rest, triangles = without_helpers(mannequin.parts)
    used = np.unique(triangles)
    rest, shown, skin = rest[used].astype(np.float64), mannequin.shown[used], skin[used]
    back = np.array([_similarity(rest, shown, _skin_of(body, skin, joint)) for joint in range(count)])
    positions = _unskinned(points, weights, back)
    if kind != "prop":  # What is left is how the mannequin's build differs from the template's.
        near = _unskinned(shown, skin, back)
        if is_cloth:
            positions += blurred(positions, near, rest - near, np.maximum(gaps, _CLOSE) * body.size)
        else:
            on_head = skin[:, body.head_joints].sum(axis=1) > 0.5
            positions = _stretched(positions, near[on_head], rest[on_head])
    return positions, weights


def _weights_under(mannequin: Mannequin, points: Floats, nearest: Nearest) -> tuple[Floats, Floats]:
    """Return the skin's (points, joints) weights, and each point's distance as a share of the body's size.

    Loose cloth takes a blur of them, or a skirt would tear between the legs.
    """
    triangles, size = without_helpers(mannequin.parts)[1], extent(mannequin.shown)
    skin = dense_weights(mannequin.parts, len(mannequin.body.skeleton))
    found, places = nearest(mannequin.shown, triangles, points)
    corners, gaps = triangles[found], norms(points - places) / size
    tight = np.einsum("nc,ncj->nj", barycentric(mannequin.shown[corners], places), skin[corners])
    loose = np.clip(gaps / (2 * _CLOSE) - 0.3, 0, 1)[:, None]
    wide = blurred(points, points, tight, np.maximum(1.5 * gaps, _CLOSE) * size)
    return np.maximum(tight + loose * (wide - tight), 0), gaps


def _carrier(mannequin: Mannequin, name: str, kind: Kind, points: Floats, nearest: Nearest) -> int:
    """Return the joint that moves a thing whole: the head, a hand that touches it, or the nearest skin's."""
    body, (under, gaps) = mannequin.body, _weights_under(mannequin, points, nearest)
    touching, head = under[gaps < gaps.min() + _CLOSE].sum(axis=0), body.anatomy.head
    if kind != "prop" and head:
        if under[:, body.head_joints].sum(axis=1).max() < 0.3:
            raise GeneticError(
                f"'{name}' is not on the head of {mannequin.name}. Move it, or add it as a prop."
            )
        return head
    hands = {
        arm.end: touching[body.skeleton.subtree(arm.end)].sum()
        for arm in body.anatomy.limbs_of("arm")
        if arm.end
    }
    if max(hands.values(), default=0) > 0.1 * touching.sum():
        return max(hands, key=hands.__getitem__)
    return head if head and touching.argmax() in body.head_joints else int(touching.argmax())


def _skin_of(body: Template, skin: Floats, joint: int) -> Floats:
    """Return (vertices,): how far each moves with a joint or, if few do, with the nearest one above it."""
    while joint > 0 and (skin[:, joint] > 0.3).sum() < 4:
        joint = int(body.skeleton.parents[joint])
    return skin[:, joint].astype(np.float64) ** 4 + 1e-12


def _similarity(source: Floats, target: Floats, weights: Floats) -> Floats:
    """Return the (4, 4) turn, scale and shift that take weighted points nearest to others."""
    weights = weights / weights.sum()
    here, there = weights @ source, weights @ target
    left, sizes, right = np.linalg.svd(((target - there) * weights[:, None]).T @ (source - here))
    signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
    matrix = np.eye(4)
    matrix[:3, :3] = (left * signs) @ right * (sizes @ signs) / (weights @ ((source - here) ** 2).sum(axis=1))
    matrix[:3, 3] = there - matrix[:3, :3] @ here
    return matrix


def _unskinned(points: Floats, weights: Floats, matrices: Floats) -> Floats:
    """Return the points that (joints, 4, 4) matrices would skin into these."""
    blend = (weights @ matrices.reshape(len(matrices), 16)).reshape(-1, 4, 4)
    return np.einsum("nab,nb->na", np.linalg.pinv(blend[:, :3, :3]), points - blend[:, :3, 3])


def _stretched(points: Floats, source: Floats, target: Floats) -> Floats:
    """Return points under the affine map that takes one head nearest to another, which keeps a brim flat."""
    if len(source) < 12:
        return points
    upper = source[:, 2] >= np.percentile(source[:, 2], 40)
    # Each cell counts once, or the finely meshed eyes and lips would decide alone.
    cells = np.floor(source[upper] / (extent(source) / 10))
    chosen = np.flatnonzero(upper)[np.unique(cells, axis=0, return_index=True)[1]]
    middle = source[chosen].mean(axis=0)
    terms = np.column_stack([source[chosen] - middle, np.ones(len(chosen))])
    moves = np.linalg.lstsq(terms, (target - source)[chosen], rcond=1e-4)[0]
    return points + (points - middle) @ moves[:3] + moves[3]


def posed(part: Part, positions: Floats, matrices: Floats) -> Floats:
    """Return a part's (vertices, 3) positions as (joints, 4, 4) matrices skin them."""
    blend = np.einsum("nk,nkab->nab", part.weights, matrices[part.joints])
    return np.einsum("nab,nb->na", blend[:, :3, :3], positions) + blend[:, :3, 3]
