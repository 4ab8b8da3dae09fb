"""A mesh with its weights, and the eyes, hair and markings that are set on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from mathutils.bvhtree import BVHTree
from numpy.typing import ArrayLike

from samples.villagers.maths import MIRROR, Array, X, Z, spline, unit
from samples.villagers.mesh import Mesh, joined, lofted, mirrored, tube
from samples.villagers.weights import fitted_weights

from .bones import opposite


def shares(names: Sequence[str], bones: str) -> Array:
    """Weights (bones,) shared equally among the names in `bones`."""
    return np.eye(len(names))[[names.index(name) for name in bones.split()]].mean(axis=0)


@dataclass(frozen=True)
class Skin:
    mesh: Mesh
    weights: Array
    """(vertices, bones)"""
    names: Sequence[str]

    @cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self.mesh.points.tolist(), self.mesh.faces)

    def nearest(self, *places: ArrayLike) -> Array:
        """The nearest points (places, 3) of the surface."""
        return np.array([self._tree.find_nearest(place)[0] for place in places])

    def line(self, places: Sequence[ArrayLike], radius: float, material: str) -> Mesh:
        """A stroke drawn on the surface, and its mirror image: a mouth or a brow."""
        path = self.nearest(*spline(places, 7))
        radii = radius * np.array([0.8, 1, 1, 1, 1, 0.9, 0.5])
        return mirrored(tube(path, unit([0.2, 0.1, 1]), radii, radii, material, around=4))

    def eyes(
        self, place: ArrayLike, gaze: ArrayLike, radius: float, iris: str, white: str = "Eye_White"
    ) -> Mesh:
        """Two shallow domes with a rim, a white, an iris, a pupil and a glint."""
        gaze = unit(gaze)
        across = unit(np.cross(Z, gaze))
        turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        circle = np.outer(np.cos(turn), across) + np.outer(np.sin(turn), np.cross(gaze, across))
        centre = self.nearest(place)[0]
        rings = ((1.12, -0.5), (1.08, 0.16), (0.96, 0.22), (0.8, 0.33), (0.52, 0.44))
        eye = lofted([centre + radius * (size * circle + rise * gaze) for size, rise in rings], "Pupil", True)
        eye.materials[:48] = np.repeat(["Lashes", "Lashes", white, iris], 12).tolist()
        glint = centre + radius * (0.44 * gaze + 0.36 * unit(circle[3] - circle[0]))
        return mirrored(
            joined(
                eye,
                tube(glint + np.outer([-0.04, 0.04], radius * gaze), Z, *[0.17 * radius] * 2, "Eye_White"),
            )
        )

    def wearing(self, mesh: Mesh, bones: str = "") -> "Skin":
        """With more islands, carried by `bones` or else by the skin beneath them."""
        if bones:
            return self.weighted(mesh, np.tile(shares(self.names, bones), (len(mesh.points), 1)))
        return self.weighted(mesh, fitted_weights(mesh, self.mesh, self.weights))

    def wearing_pair(self, left: Mesh, bone: str) -> "Skin":
        right = left.moved(left.points * MIRROR)
        return self.wearing(left, bone).wearing(right, opposite(bone))

    def weighted(self, mesh: Mesh, weights: Array) -> "Skin":
        return Skin(joined(self.mesh, mesh), np.vstack([self.weights, weights]), self.names)


def lock(path: Sequence[ArrayLike], width: float, depth: float, material: str, flat: Array = X) -> Mesh:
    """A pointed tuft or claw, whose `depth` lies along `flat`."""
    taper = np.array([0.7, 1, 0.9, 0.55, 0.06])
    return tube(spline(path, len(taper)), flat, width * taper, depth * taper, material)
