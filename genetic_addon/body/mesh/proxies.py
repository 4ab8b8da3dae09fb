"""A proxy stands for a part in the far distance: one closed skin around it, of a few dozen triangles.

Decimating the part itself that far leaves its buttons and hems, which cannot collapse, and loses its body.
So the part is filled with voxels, and their surface is decimated. Each vertex is then tied to one of the
part's, whose keys and weights it follows, and has the colour that is seen around it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import norms, units
from ..appearance.materials import Material
from ..wardrobe.roles import part_role
from .lods import Decimate
from .parts import Part
from .submesh import SubMesh
from .surface import Nearest, area_normals, connected, triangle_grid

_VOXELS = 88
"""So many voxels span the character's size. Finer ones would part the fingers, and coarser join the legs."""
_SMALLEST_PIECE = 0.03
"""A loose piece with less than this share of the surface is dropped."""
_MIDDLE = 0.25
"""A surface that crosses the character's middle has samples within this share of a voxel of it."""
_LAYERS = {"": -0.1, "hair": 0.6}
"""By how many voxels a part is swollen, so that it stays over the skin. Any other role has `_CLOTH`."""
_CLOTH = 0.2
_CONTRAST = 0.16
"""Colours whose square roots are further apart than this meet in an edge, and do not blend."""
_SMALLEST_PATCH = 12
"""The fewest points of one such colour that are kept."""
_RELIEF = 4.0
"""Decimate sees only shape. So while it works, a patch is raised by so many voxels times its contrast."""


def make_proxies(
    part: Part,
    full: SubMesh,
    counts: Sequence[int],
    materials: Mapping[str, Material],
    size: float,
    decimate: Decimate,
    nearest: Nearest,
) -> list[SubMesh | None]:
    """Return a proxy of about each of these numbers of triangles, or None if the part shows nothing."""
    own, voxel = [materials[name] for name in part.materials], size / _VOXELS
    slots = part.face_materials[part.corner_faces]
    samples, corners = _samples(part, full, own, voxel)
    if not len(samples):
        return [None] * len(counts)
    points, triangles = _surface(_solid(samples, voxel))
    points = (points + np.floor(samples.min(axis=0) / voxel) - 1) * voxel
    found, places = nearest(part.positions, part.corners[corners], points)
    apart = norms(part.positions[part.corners[corners[found]]] - places[:, None])
    sources = corners[found, apart.argmin(axis=1)]
    # Where the voxels close an opening, there is no surface to go to.
    points = np.where(norms(places - points)[:, None] < 2 * voxel, places, points)
    points = _smoothed(points, triangles)
    points += _LAYERS.get(part_role(part), _CLOTH) * voxel * vertex_normals(points, triangles)
    points[:, 2] = np.maximum(points[:, 2], samples[:, 2].min())
    colours = _colours(part, sources, own)
    opaque = ~np.isnan(colours[:, :1])
    filled = np.where(opaque, colours, np.nansum(colours, axis=0) / max(opaque.sum(), 1)).clip(0)
    patches = _patches(filled, slots[sources], triangles)
    relief = _RELIEF * voxel * _contrasts(filled, patches)[:, None] * vertex_normals(points, triangles)
    points = points + relief

    proxies: list[SubMesh | None] = []
    for count in counts:
        share = min(count / len(triangles), 1.0)
        coarse, faces, _ = decimate(points / size, triangles, np.ones(len(points)), share, 0.0)
        coarse = coarse * size
        ties = np.array([norms(points - one).argmin() for one in coarse], np.int64)
        typical = _typical(nearest(coarse, faces, points)[0], faces, ties, patches, colours)
        painted = sources[typical]
        # The corners of one patch at a vertex share a colour, so that an engine has few vertices.
        kinds = patches[typical] * len(own) + slots[painted]
        _, first, shared = np.unique((kinds[:, None] * len(coarse) + faces).ravel(), True, True)
        vertices, numbers = part.corners[sources[ties]], np.arange(faces.size).reshape(-1, 3)
        pushes = (coarse - relief[ties] - part.positions[vertices]).astype(np.float32)
        tints, shading = painted[first // 3][shared], sources[ties][faces.ravel()]
        proxy = SubMesh(vertices, faces.ravel(), np.full(len(faces), 3), numbers, tints, shading, pushes)
        proxies.append(proxy if len(faces) else None)
    return proxies


def shown_triangles(part: Part, full: SubMesh, materials: Mapping[str, Material], size: float) -> Ints:
    """Return the (n, 3) vertices of the triangles that a part's proxy stands for."""
    return part.corners[_samples(part, full, [materials[name] for name in part.materials], size / _VOXELS)[1]]


def vertex_normals(points: Floats, triangles: Ints) -> Floats:
    sums = np.zeros(points.shape)
    np.add.at(sums, triangles, area_normals(points[triangles])[:, None])
    return units(sums)


def _samples(part: Part, full: SubMesh, materials: Sequence[Material], voxel: float) -> tuple[Floats, Ints]:
    """Return points that lie closer than a voxel all over what is not cut out, and the triangles with any."""
    corners, one_sided = full.sources[full.triangles], np.array([one.one_sided for one in materials])
    corners = corners[~one_sided[part.face_materials[part.corner_faces[corners[:, 0]]]]]
    triangles = part.positions[part.corners[corners]]
    steps = np.ceil(1.5 * norms(triangles - np.roll(triangles, 1, axis=1)).max(axis=1, initial=0) / voxel)
    points, uvs, owners = [np.zeros((0, 3))], [np.zeros((0, 2))], [np.zeros(0, np.int64)]
    for count in np.unique(steps).astype(int).tolist():
        chosen, grid = np.flatnonzero(steps == count), triangle_grid(max(count, 1))
        points.append((grid @ triangles[chosen]).reshape(-1, 3))
        uvs.append((grid @ part.shown_uvs[corners[chosen]]).reshape(-1, 2))
        owners.append(np.repeat(chosen, len(grid)))
    owner, uv = np.concatenate(owners), np.concatenate(uvs)
    slots, shown = part.face_materials[part.corner_faces[corners[owner, 0]]], np.ones(len(owner), bool)
    for slot, material in enumerate(materials):
        shown[slots == slot] = _is_opaque(material, uv[slots == slot])
    return np.concatenate(points)[shown], corners[np.unique(owner[shown])]


def _is_opaque(material: Material, uvs: Floats) -> Bools:
    cut = material.cutout and material.picture
    return (cut.at(uvs)[:, 3] / 255 if cut else np.ones(len(uvs))) * material.alpha > 0.5


def _solid(samples: Floats, voxel: float) -> Bools:
    """Return the voxels that hold samples, or lie between them from front to back and along another axis."""
    cells = (np.floor(samples / voxel) - np.floor(samples.min(axis=0) / voxel)).astype(np.int64) + 1
    shell = np.zeros(cells.max(axis=0) + 2, bool)
    shell[tuple(cells.T)] = True
    across, deep, high = (
        np.logical_or.accumulate(shell, axis)
        & np.flip(np.logical_or.accumulate(np.flip(shell, axis), axis), axis)
        for axis in range(3)
    )
    solid = shell | (deep & (across | high))
    # Voxels that touch only along an edge would make a surface that cannot be collapsed there.
    for _ in range(3):
        for first, second in ((0, 1), (1, 2), (2, 0)):
            right, up = np.roll(solid, -1, first), np.roll(solid, -1, second)
            both = np.roll(right, -1, second)
            solid |= (right & up & ~both) | np.roll(solid & both & ~right & ~up, 1, first)
    # Legs that are less than a voxel apart must still part, so the middle is cut where nothing crosses it.
    middle, joined = 1 - int(np.floor(samples[:, 0].min() / voxel)), np.zeros(solid.shape[2], bool)
    joined[cells[np.abs(samples[:, 0]) < _MIDDLE * voxel, 2]] = True
    if 0 < middle < len(solid):
        solid[middle - 1 : middle + 1, :, ~joined] = False
    return solid


def _surface(solid: Bools) -> tuple[Floats, Ints]:
    """Return the corners (n, 3), in voxels, and the triangles of the faces between solid and empty voxels."""
    quads, axes = [], np.eye(3, dtype=np.int64)
    for axis in range(3):
        u, v = axes[(axis + 1) % 3], axes[(axis + 2) % 3]
        for way, ring in ((1, [0 * u, u, u + v, v]), (-1, [0 * u, v, u + v, u])):
            cells = np.argwhere(solid & ~np.roll(solid, -way, axis))
            quads.append(cells[:, None] + np.array(ring) + axes[axis] * (way > 0))
    shape = np.add(solid.shape, 1)
    codes = np.concatenate(quads) @ (shape[1] * shape[2], shape[2], 1)
    triangles = np.unique(codes.ravel(), return_inverse=True)[1].reshape(-1, 4)
    pieces = connected(triangles[:, :3].ravel(), triangles[:, 1:].ravel(), int(triangles.max()) + 1)[
        triangles[:, 0]
    ]
    sizes = np.bincount(pieces)
    kept = codes[sizes[pieces] >= min(_SMALLEST_PIECE * len(pieces), sizes.max())]
    used, triangles = np.unique(kept[:, [0, 1, 2, 0, 2, 3]].ravel(), return_inverse=True)
    return np.column_stack(np.unravel_index(used, shape)).astype(float), triangles.reshape(-1, 3)


def _smoothed(points: Floats, triangles: Ints) -> Floats:
    """Move each point halfway to the middle of its triangles, which unfolds those that have flipped."""
    sums = np.zeros(points.shape)
    np.add.at(sums, triangles, points[triangles].mean(axis=1, keepdims=True))
    return (points + sums / np.bincount(triangles.ravel())[:, None]) / 2


def _colours(part: Part, corners: Ints, materials: Sequence[Material]) -> Floats:
    """Return (n, 3) colours, which are not numbers where the material is cut out."""
    slots, colours = part.face_materials[part.corner_faces[corners]], np.zeros((len(corners), 3))
    for slot, material in enumerate(materials):
        uvs = part.shown_uvs[corners[slots == slot]]
        colours[slots == slot] = np.where(
            _is_opaque(material, uvs)[:, None], material.colours_at(uvs), np.nan
        )
    return colours if part.colours is None else colours * part.colours[corners, :3]


def _patches(colours: Floats, slots: Ints, triangles: Ints) -> Ints:
    """Label the points alike that have one material and about one colour, such as a shirt or its cuffs."""
    tones = np.column_stack([np.sqrt(colours), slots])
    labels, left = np.zeros(len(tones), np.int64), np.ones(len(tones), bool)
    while left.any():
        _, cells, counts = np.unique(np.round(2 * tones[left] / _CONTRAST), False, True, True, axis=0)
        commonest = tones[left][cells.ravel() == counts.argmax()].mean(axis=0)
        alike = left & (norms(tones - commonest) < _CONTRAST)
        labels[alike], left = labels.max() + 1, left & ~alike
    # Lips, buttons and stripes are finer than any proxy, so they take the commonest label around them.
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    says: Floats = np.ones(len(labels))
    for _ in range(3):
        votes = np.zeros((len(labels), labels.max() + 1))
        np.add.at(votes, (triangles[:, :, None], labels[triangles][:, None]), says[triangles][:, None])
        labels = votes.argmax(axis=1)
        same = labels[starts] == labels[ends]
        pieces = connected(starts[same], ends[same], len(labels))
        says = np.where(np.bincount(pieces)[pieces] < _SMALLEST_PATCH, 0.01, 1.0)
    return labels


def _contrasts(colours: Floats, patches: Ints) -> Floats:
    """Return (n,): how far the colour of each point's patch is from that of the largest, within limits."""
    counts = np.bincount(patches)
    sums = np.column_stack([np.bincount(patches, tone) for tone in np.sqrt(colours).T])
    tones = sums / np.maximum(counts, 1)[:, None]
    apart = norms(tones - tones[counts.argmax()])
    return np.where(apart < _CONTRAST, apart, np.clip(apart, 0.4, 0.5))[patches]


def _typical(covering: Ints, faces: Ints, ties: Ints, patches: Ints, colours: Floats) -> Ints:
    """Return, for each face, the point of its commonest patch and median colour among those it covers."""
    chosen, opaque = ties[faces[:, 0]], ~np.isnan(colours[:, 0])
    for face in range(len(faces)):
        if len(own := np.flatnonzero((covering == face) & opaque)):
            own = own[patches[own] == np.bincount(patches[own]).argmax()]
            chosen[face] = own[norms(colours[own] - np.median(colours[own], axis=0)).argmin()]
        elif opaque.any() and not opaque[chosen[face]]:
            chosen[face] = opaque.argmax()
    return chosen
