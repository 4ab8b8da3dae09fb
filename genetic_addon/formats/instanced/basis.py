"""A shape basis: the mean and the principal components of some parts, over the characters who wear them.

Only a few hundred characters are developed in full. The others' coefficients follow from their sketches by
a linear map, since development is nearly linear. Characters that took no part in this measure its error.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.develop.character import Character
from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import norms, units
from .binary import GOLDEN
from .meshes import MeanShape, Points

_MOST_COMPONENTS = 192
_EXAMPLES = 60, 120, 240, 480
"""A basis learns from more and more characters, until it is exact enough and has three for each component."""
_TESTED = 24
"""So many further characters measure the error. Half of them are the most unusual that are left."""
_WORST_SHARE = 0.25
"""The worst vertex counts by this share beside the 99th percentile, and so may be four times as far off."""
_NOISE = 4e-5
"""The share of a character's size below which a sketch's differences are not trusted."""
_LEVERAGE_AXES = 160


@dataclass(frozen=True, eq=False)
class Basis:
    means: tuple[MeanShape, ...]
    positions: Floats
    """(components, points, 3), the largest first. Coefficients have a standard deviation of about 1."""
    normals: Floats
    """(components, points, 3)"""
    counts: tuple[int, ...]
    """How many components each level of detail uses: a multiple of 4."""
    error: tuple[float, float]
    """The 99th percentile and the greatest of the vertices' errors, each on the worst tested character."""
    sketch_mean: Floats
    from_sketch: Floats
    """(numbers of a sketch, components)"""

    def coefficients(self, sketches: Floats) -> Floats:
        return (sketches - self.sketch_mean) @ self.from_sketch


def learn_basis(
    parts: Sequence[Points],
    sketches: Floats,
    developed: Callable[[Ints], Iterator[Character]],
    tolerances: Sequence[float],
    size: float,
) -> tuple[Basis, Floats]:
    """Return the basis, and the coefficients of the characters who have these (characters, n) sketches.

    `developed` yields those of them whose indices it is given. `tolerances` has the error that each level
    of detail may have, in the template's units.
    """
    order, ends = _in_order(sketches), np.cumsum([0, *(len(one.vertices) for one in parts)])
    shapes, normals = np.empty((2, 0, ends[-1], 3), np.float32)
    for wanted in _EXAMPLES:
        count = wanted if wanted + _TESTED < len(order) else len(order)
        more = [_points(parts, one) for one in developed(order[len(shapes) : count + _TESTED])]
        shapes = np.concatenate([shapes, *(own[None] for own, _ in more)])
        normals = np.concatenate([normals, *(own[None] for _, own in more)])
        mean, sketch_mean = shapes[:count].mean(axis=0), sketches[order[:count]].mean(axis=0)
        scores, components = _principal(shapes[:count] - mean, size)
        from_sketch = _linear_map(sketches[order[:count]] - sketch_mean, scores, size)
        coefficients = (sketches - sketch_mean) @ from_sketch
        coefficients[order[:count]] = scores
        rows = np.r_[0 : count : -(-count // (_TESTED // 3)), count : len(shapes)]
        errors = _errors(shapes[rows] - mean, coefficients[order[rows]], components, tolerances[0])
        worst = (errors * (1, _WORST_SHARE)).max(axis=1)
        if count == len(order) or (worst[-1] <= tolerances[0] and 4 * len(worst) <= count / 3):
            break
    counts = tuple(4 * (1 + int(np.argmax(worst <= max(most, 1.1 * worst.min())))) for most in tolerances)
    kept, mean_normals = counts[0], normals[:count].mean(axis=0)
    means = tuple(
        MeanShape(one, int(start), mean[start:stop], units(mean_normals[start:stop]))
        for one, start, stop in zip(parts, ends, ends[1:], strict=False)
    )
    turns = _along(scores[:, :kept], normals[:count] - mean_normals)
    turns /= np.maximum(norms(mean_normals), 0.1)[:, None]
    usual, greatest = errors[kept // 4 - 1].tolist()
    basis = Basis(
        means, components[:kept], turns, counts, (usual, greatest), sketch_mean, from_sketch[:, :kept]
    )
    return basis, coefficients[:, :kept]


def _in_order(sketches: Floats) -> Ints:
    """Return the order in which to learn from the characters: the most unusual and any others, in turn."""
    some = sketches[:: -(-len(sketches) // _EXAMPLES[-1])]
    centred = (some - some.mean(axis=0)).astype(np.float64)
    variances, axes = np.linalg.eigh(centred @ centred.T)
    whitening = centred.T @ (axes / (np.abs(variances) + 1e-6 * variances[-1] + 1e-30))[:, -_LEVERAGE_AXES:]
    leverage = np.square((sketches - some.mean(axis=0)) @ whitening.astype(np.float32)).sum(axis=1)
    unusual = np.argsort(-leverage, kind="stable")
    spread = np.argsort(np.arange(len(sketches)) * GOLDEN % 1)
    both = np.column_stack([unusual, spread]).ravel()
    return both[np.sort(np.unique(both, return_index=True)[1])]


def _points(parts: Sequence[Points], character: Character) -> tuple[Floats, Floats]:
    """Return a character's (points, 3) positions and normals."""
    shapes = [(one, character.shapes[one.part.name]) for one in parts]
    positions = np.concatenate([shape.take(one.vertices, axis=0) for one, shape in shapes], dtype=np.float32)
    return positions, np.concatenate([one.normals(shape).take(one.fans, axis=0) for one, shape in shapes])


def _principal(shapes: Floats, size: float) -> tuple[Floats, Floats]:
    """Return the (characters, components) scores and the components of centred (characters, points, 3)."""
    count, flat = len(shapes), shapes.reshape(len(shapes), -1)
    variances, axes = np.linalg.eigh((flat @ flat.T).astype(np.float64))
    rank = min(int((variances > 1e-9 * max(variances[-1], size**2)).sum()), count - 1, _MOST_COMPONENTS)
    scores = np.zeros((count, max(-(-rank // 4) * 4, 4)), np.float32)
    scores[:, :rank] = axes[:, ::-1][:, :rank] * np.sqrt(count)
    return scores, _along(scores, shapes)


def _along(scores: Floats, values: Floats) -> Floats:
    """Return how centred (characters, points, 3) values change with each score."""
    return (scores.T @ values.reshape(len(values), -1) / len(values)).reshape(scores.shape[1], -1, 3)


def _linear_map(sketches: Floats, scores: Floats, size: float) -> Floats:
    """Fit the scores to centred sketches by ridge regression."""
    known = sketches.astype(np.float64)
    damping = (_NOISE * size) ** 2 * known.shape[1] * np.eye(len(known))
    return (known.T @ np.linalg.solve(known @ known.T + damping, scores)).astype(np.float32)


def _errors(shapes: Floats, coefficients: Floats, components: Floats, enough: float) -> Floats:
    """Return (steps, 2): `Basis.error` as components are added, four a step, until it is small enough."""
    # One axis after the other, since sums over a short last axis are slow.
    left, rows = np.ascontiguousarray(shapes.swapaxes(1, 2)), components.swapaxes(1, 2)
    errors, place = [], int(0.99 * (shapes.shape[1] - 1))
    for start in range(0, len(components), 4):
        left -= (coefficients[:, start : start + 4] @ rows[start : start + 4].reshape(4, -1)).reshape(
            left.shape
        )
        squares = np.einsum("cap,cap->cp", left, left)
        errors.append(np.sqrt([np.partition(squares, place, axis=1)[:, place].max(), squares.max()]))
        if max(errors[-1] * (1, _WORST_SHARE)) <= enough:
            break
    return np.array(errors)
