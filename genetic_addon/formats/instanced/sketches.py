"""A sketch of a species develops only a few vertices of each part, in a fraction of the time.

They are the vertices that tell most about the rest, and those that a character may stand on. Its joints,
outfit and looks are the whole character's.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...body.develop.compiled_species import CompiledPart, CompiledSpecies
from ...body.mesh.key_matrix import KeyMatrix
from ...math3d.arrays import Floats, Ints

_SPREAD = 32
"""So many vertices of a part are taken from all over it, and so many of those that its keys move most."""
_SOLE = 0.012
"""A vertex this near to a part's bottom, as a share of the character's size, may come to be its lowest."""
_SOLE_VERTICES = 64


def sketch_of(compiled: CompiledSpecies) -> CompiledSpecies:
    if compiled.bodies:
        return replace(compiled, bodies={name: sketch_of(body) for name, body in compiled.bodies.items()})
    ground = min(float(piece.shape.rest[:, 2].min(initial=np.inf)) for piece in compiled.parts.values())
    size, keys = compiled.template.size, len(compiled.keys)
    parts = {name: _sketched(piece, keys, ground, size) for name, piece in compiled.parts.items()}
    return replace(compiled, parts=parts, covers=None, parents_keys=())


def _sketched(piece: CompiledPart, keys: int, ground: float, size: float) -> CompiledPart:
    part, rest = piece.part, piece.shape.rest
    offsets = np.zeros((len(rest), keys, 3), np.float32)
    for run, columns, matrix in piece.shape.blocks:
        offsets[run.start // 3 : run.stop // 3, columns] = matrix.reshape(len(columns), -1, 3).swapaxes(0, 1)
    reach = np.einsum("vka,vka->vk", offsets, offsets)
    most_moved = reach.argmax(axis=0)[np.argsort(-reach.max(axis=0), kind="stable")]
    chosen = [most_moved[:_SPREAD], _farthest(rest, _SPREAD), rest[:, 2].argmin(axis=0, keepdims=True)]
    if rest[:, 2].min() < ground + 4 * _SOLE * size:
        sole = np.flatnonzero(rest[:, 2] < rest[:, 2].min() + _SOLE * size)
        lowest = sole[np.argsort(rest[sole, 2], kind="stable")[:_SOLE_VERTICES]]
        chosen += [lowest, sole[_farthest(rest[sole], _SOLE_VERTICES // 2)]]
    kept = np.unique(np.concatenate(chosen))
    # Each vertex is a face of its own, so that a mask hides just those that it hides on the whole part.
    masks = {
        name: replace(one, hidden=~part.shown(frozenset([name]))[kept]) for name, one in part.masks.items()
    }
    numbers = np.arange(len(kept))
    few = replace(part, positions=rest[kept], corners=numbers, face_sizes=0 * numbers + 1, masks=masks)
    skinning = replace(piece.skinning, weights=np.ascontiguousarray(piece.skinning.weights[:, kept]))
    return CompiledPart(few, KeyMatrix.of(rest[kept], offsets[kept]), {}, skinning)


def _farthest(points: Floats, count: int) -> Ints:
    """Return the indices of points that each lie as far as can be from those before."""
    chosen, distances = [0], np.full(len(points), np.inf)
    for _ in range(count - 1):
        distances = np.minimum(distances, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(int(distances.argmax()))
    return np.array(chosen)
