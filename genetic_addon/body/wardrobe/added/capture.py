"""Takes an object off the character that it was modelled on, whatever that one's shape, pose and place.

The character's vertices are known both as the artist sees them and in the template. What takes the one to
the other, around each bone, takes the object along.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....diagnostics import GeneticError
from ....math3d.arrays import Floats
from ....math3d.vectors import extent, norms
from ...mesh.parts import Part
from ...mesh.surface import Nearest, barycentric
from ...template import Template
from .items import Kind, blurred, dense_weights, without_helpers

_FURTHEST = 0.12
"""An object is on a character if it comes within this share of the character's size."""
_CLOSE = 0.015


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


def distance_to(mannequin: Mannequin, points: Floats, nearest: Nearest) -> tuple[float, float]:
    """Return the least and the mean distance of points from the body, as shares of its size."""
    points = points[:: len(points) // 300 + 1]
    places = nearest(mannequin.shown, without_helpers(mannequin.parts)[1], points)[1]
    gaps = norms(points - places) / extent(mannequin.shown)
    return float(gaps.min()), float(gaps.mean())


def guessed_kind(mannequin: Mannequin, points: Floats, nearest: Nearest) -> Kind:
    """Tell a hat, an outfit and a prop apart by how they lie on the body."""
    body, points = mannequin.body, points[:: len(points) // 300 + 1]
    weights, gaps = _weights_under(mannequin, points, nearest)
    on_head = weights[:, body.head_joints].sum(axis=1)
    if on_head.mean() > 0.6:
        return "hat"
    trunk = weights[:, list(body.anatomy.spine)].sum(axis=1)
    large = extent(points) > 0.25 * extent(mannequin.shown)
    return "outfit" if large and trunk.mean() > 0.15 and np.median(gaps) < 0.035 else "prop"


def taken_off(
    mannequin: Mannequin, name: str, points: Floats, painted: Floats, kind: Kind, nearest: Nearest
) -> tuple[Floats, Floats]:
    """Return (vertices, 3) positions in the template, and (vertices, joints) weights on its skeleton.

    `painted` are the object's own (vertices, bones) weights on the mannequin's rig, with zeros for none.
    """
    body, count = mannequin.body, len(mannequin.body.skeleton)
    if distance_to(mannequin, points, nearest)[0] > _FURTHEST:
        raise GeneticError(
            f"'{name}' is not on a character. Move it to where it is worn on one, such as {mannequin.name}."
        )
    skin = dense_weights(mannequin.parts, count)
    under, gaps = _weights_under(mannequin, points, nearest)
    weights = under if kind in ("outfit", "coat") else _carried(mannequin, name, kind, under, gaps)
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
        on = skin[:, body.head_joints].sum(axis=1) > 0.5 if kind in ("hat", "hair") else slice(None)
        if kind in ("hat", "hair"):
            positions = _stretched(positions, near[on], rest[on])
        else:
            positions += blurred(positions, near, rest - near, np.maximum(gaps, _CLOSE) * body.size)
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


def _carried(mannequin: Mannequin, name: str, kind: Kind, under: Floats, gaps: Floats) -> Floats:
    """Return weights that put all on one joint: the head, or the one whose skin a prop touches."""
    body = mannequin.body
    touching = under[gaps < gaps.min() + _CLOSE].sum(axis=0)
    joint = int(touching.argmax())
    if kind == "prop":
        for end in filter(None, (body.anatomy.head, *(limb.end for limb in body.anatomy.limbs))):
            inside = body.skeleton.subtree(end)
            joint = end if touching[inside].sum() > 0.25 * touching.sum() else joint
    elif body.anatomy.head:
        if under[:, body.head_joints].sum(axis=1).max() < 0.3:
            raise GeneticError(
                f"'{name}' is not on the head of {mannequin.name}. Move it, or add it as a prop."
            )
        joint = body.anatomy.head
    weights = np.zeros_like(under)
    weights[:, joint] = 1
    return weights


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
