"""Write a skeleton as chains of bones. Lengths are in metres, with Z up and the creature facing -Y."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from samples.villagers.maths import MIRROR, X, Y, Z
from samples.villagers.rig import Bone

ROOT = Bone("Root", None, np.zeros(3), 0.3 * Y, Z)


def chain(parent: str, names: str, *joints: ArrayLike, hinge: ArrayLike = X) -> list[Bone]:
    """Bones from joint to joint, each rolled so that it bends about its X axis when turned about `hinge`."""
    points = np.array(joints, dtype=float)
    made = []
    for name, head, tail in zip(names.split(), points[:-1], points[1:], strict=True):
        made.append(Bone(name, parent, head, tail, np.cross(hinge, tail - head)))
        parent = name
    return made


def midline(parent: str, names: str, *joints: tuple[float, float]) -> list[Bone]:
    """A chain in the plane of symmetry, from (y, z)."""
    return chain(parent, names, *((0, y, z) for y, z in joints))


def opposite(name: str) -> str:
    return name[:-2] + {".L": ".R", ".R": ".L"}.get(name[-2:], name[-2:])


def paired(left: Sequence[Bone]) -> list[Bone]:
    """The bones of the left side, then those of the right."""
    right = [
        Bone(opposite(b.name), opposite(str(b.parent)), b.head * MIRROR, b.tail * MIRROR, b.facing * MIRROR)
        for b in left
    ]
    return [*left, *right]
