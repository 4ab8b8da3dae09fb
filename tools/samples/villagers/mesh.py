"""A polygon mesh under construction, and the operations on it that need no Blender."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .maths import MIRROR, Array, unit

Face = tuple[int, ...]


def sides(face: Sequence[int]) -> list[tuple[int, int]]:
    return list(pairwise([*face, face[0]]))


@dataclass
class Mesh:
    points: Array = field(default_factory=lambda: np.zeros((0, 3)))
    faces: list[Face] = field(default_factory=list)
    materials: list[str] = field(default_factory=list)
    """The name of each face's material."""

    def add(self, points: ArrayLike) -> list[int]:
        first = len(self.points)
        self.points = np.vstack([self.points, points])
        return list(range(first, len(self.points)))

    def face(self, corners: Sequence[int], material: str = "Skin") -> None:
        self.faces.append(tuple(int(corner) for corner in corners))
        self.materials.append(material)

    def bridge(self, a: Sequence[int], b: Sequence[int], material: str | Sequence[str] = "Skin") -> None:
        """Join two loops of equal length with quads of one material, or of one each."""
        names = [material] * len(a) if isinstance(material, str) else material
        for (a0, a1), (b0, b1), name in zip(sides(a), sides(b), names, strict=True):
            self.face((a0, a1, b1, b0), name)

    def extend(self, loop: Sequence[int], points: Array, material: str | Sequence[str] = "Skin") -> list[int]:
        """Bridge a loop to a new one at `points`, and return the new one."""
        new = self.add(points)
        self.bridge(loop, new, material)
        return new

    def cap(self, loop: Sequence[int], centre: ArrayLike, material: str = "Skin") -> None:
        """Close a loop of even length with a fan of quads."""
        (pole,) = self.add(centre)
        for i in range(0, len(loop), 2):
            self.face((loop[i], loop[i + 1], loop[(i + 2) % len(loop)], pole), material)

    def moved(self, points: Array) -> "Mesh":
        return replace(self, points=points)

    def painted(self, material: str) -> "Mesh":
        return replace(self, materials=[material] * len(self.faces))


def joined(*meshes: Mesh) -> Mesh:
    whole = Mesh()
    for mesh in meshes:
        first = len(whole.points)
        whole.add(mesh.points)
        whole.faces += [tuple(first + corner for corner in face) for face in mesh.faces]
        whole.materials += mesh.materials
    return whole


def mirrored(mesh: Mesh) -> Mesh:
    """The mesh together with its mirror image."""
    return joined(mesh, Mesh(mesh.points * MIRROR, [face[::-1] for face in mesh.faces], mesh.materials))


def used_vertices(mesh: Mesh) -> list[int]:
    return sorted({corner for face in mesh.faces for corner in face})


def compacted(mesh: Mesh) -> Mesh:
    """The mesh without the vertices that no face uses."""
    used = used_vertices(mesh)
    index = {old: new for new, old in enumerate(used)}
    return Mesh(mesh.points[used], [tuple(index[c] for c in face) for face in mesh.faces], mesh.materials)


def normals(mesh: Mesh) -> Array:
    corners = np.array([(f[i - 2], f[i - 1], f[i]) for f in mesh.faces for i in range(len(f))])
    before, at, after = mesh.points[corners.T]
    total = np.zeros_like(mesh.points)
    np.add.at(total, corners[:, 1], np.cross(after - at, before - at))
    return unit(total)


def smoothed(mesh: Mesh, values: Array, passes: int, strength: ArrayLike = 0.5) -> Array:
    """Per-vertex `values` (vertices, channels), each eased towards the mean of its neighbours."""
    edges = np.array([side for face in mesh.faces for side in sides(face)])
    start, end = np.vstack([edges, edges[:, ::-1]]).T
    count = np.maximum(np.bincount(start, minlength=len(values)), 1)[:, None]
    for _ in range(passes):
        total = np.stack([np.bincount(start, column[end], len(values)) for column in values.T], axis=1)
        values = values + np.reshape(strength, (-1, 1)) * (total / count - values)
    return values


def borders(mesh: Mesh) -> list[list[int]]:
    """The loops of vertices round each opening of a mesh whose faces all wind the same way."""
    edges = [side for face in mesh.faces for side in sides(face)]
    uses = Counter(frozenset(edge) for edge in edges)
    following = {a: b for a, b in edges if uses[frozenset((a, b))] == 1}
    loops = []
    while following:
        loop, vertex = [], min(following)
        while vertex in following:
            loop.append(vertex)
            vertex = following.pop(vertex)
        loops.append(loop)
    return loops


def subdivided(mesh: Mesh) -> Mesh:
    """One level of Catmull-Clark. Old vertices keep their indices, and open borders stay in place."""
    result = Mesh(mesh.points.copy())
    centres = result.add([mesh.points[list(face)].mean(axis=0) for face in mesh.faces])
    beside = defaultdict(list)
    for face, centre in zip(mesh.faces, centres, strict=True):
        for side in sides(face):
            beside[frozenset(side)].append(centre)
    stencils = [[*edge, *faces] if len(faces) == 2 else [*edge] for edge, faces in beside.items()]
    middles = dict(zip(beside, result.add([result.points[s].mean(axis=0) for s in stencils]), strict=True))
    around = defaultdict(list)
    for edge in beside:
        for vertex in edge:
            around[vertex].append(edge)
    for vertex, edges in around.items():
        if all(len(beside[edge]) == 2 for edge in edges):
            faces = result.points[[centre for edge in edges for centre in beside[edge]]].mean(axis=0)
            ends = mesh.points[[end for edge in edges for end in edge]].mean(axis=0)
            result.points[vertex] = (faces + 2 * ends + (len(edges) - 3) * mesh.points[vertex]) / len(edges)
    for face, centre, material in zip(mesh.faces, centres, mesh.materials, strict=True):
        for before, after in zip(sides(face)[-1:] + sides(face)[:-1], sides(face), strict=True):
            result.face((after[0], middles[frozenset(after)], centre, middles[frozenset(before)]), material)
    return result


def clipped(mesh: Mesh, level: Array) -> Mesh:
    """The part of the mesh where `level` (one value a vertex) is positive, cut cleanly along its zero."""
    result = Mesh(mesh.points.copy())
    cuts: dict[frozenset[int], int] = {}
    for face, material in zip(mesh.faces, mesh.materials, strict=True):
        corners = []
        for a, b in sides(face):
            if level[a] > 0:
                corners.append(a)
            if (level[a] > 0) != (level[b] > 0):
                edge = frozenset((a, b))
                if edge not in cuts:
                    # Kept off the ends, where a cut would leave a sliver.
                    t = np.clip(level[a] / (level[a] - level[b]), 0.03, 0.97)
                    (cuts[edge],) = result.add((1 - t) * mesh.points[a] + t * mesh.points[b])
                corners.append(cuts[edge])
        if corners:
            result.face(corners, material)
    return compacted(result)


def lofted(rings: Sequence[Array] | Array, material: str, closed: bool = False) -> Mesh:
    """A skin over rings of equal length; `closed` caps both ends."""
    mesh = Mesh()
    first = loop = mesh.add(rings[0])
    for ring in rings[1:]:
        loop = mesh.extend(loop, ring, material)
    if closed:
        mesh.cap(first[::-1], rings[0].mean(axis=0), material)
        mesh.cap(loop, rings[-1].mean(axis=0), material)
    return mesh


def tube(path: Array, up: Array, width: ArrayLike, depth: ArrayLike, material: str, around: int = 6) -> Mesh:
    """A capped oval tube along `path`, with radii `depth` towards `up` and `width` across it."""
    tangent = unit(np.gradient(path, axis=0))
    across = unit(np.cross(up, tangent))
    out = np.cross(tangent, across) * np.reshape(depth, (-1, 1))
    across = across * np.reshape(width, (-1, 1))
    turn = np.linspace(0, 2 * np.pi, around, endpoint=False)[None, :, None]
    return lofted(
        path[:, None] + across[:, None] * np.cos(turn) + out[:, None] * np.sin(turn), material, True
    )


def bead(centre: Array, facing: Array, radius: float, depth: float, material: str) -> Mesh:
    """A ball flattened to `depth` along `facing`: a button, a knot or a curl."""
    angle = np.linspace(-1.15, 1.15, 5)
    path = centre + np.outer(np.sin(angle) * depth, unit(facing))
    radii = radius * np.cos(angle)
    return tube(path, unit([0.3, 0.2, 1.0]), radii, radii, material, around=8)
