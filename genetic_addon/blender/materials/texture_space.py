"""Chooses one set of UVs for all of a material's textures, since an engine's material reads only one.

The nodes may read any UV map, through Mapping nodes, and from UDIM tiles. Where all images are read alike,
the faces take those coordinates and the images stay as they are. Otherwise the images are baked.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Node, NodeSocket
from mathutils import Euler, Matrix

from ...body.appearance.materials import UvLayout
from ...body.mesh.parts import Part, row_labels
from ...body.mesh.surface import triangle_grid
from ...diagnostics import Diagnostic, report
from ...math3d.arrays import Floats
from . import shaders

_SLACK = 0.01
"""UVs may reach this far past a tile's edge without counting as lying in the next."""
_CELLS = 256
_APART = 0.05
"""Points this far apart in one map need different pixels."""
_MOST_SHARED = 0.1


@dataclass(frozen=True, eq=False)
class Faces:
    """The faces of some parts that have one material."""

    material: str
    parts: Sequence[Part]

    def uvs(self, layout: UvLayout) -> Floats:
        """Return their (triangles, 3, 2) UVs in a layout."""
        own = [_uv_map(p, layout.uv_map)[p.triangles[p.triangles_with(self.material)]] for p in self.parts]
        return layout.placed(np.nan_to_num(np.concatenate([np.empty((0, 3, 2)), *own])))

    def shows_as_it_is(self, node: Node, layout: UvLayout) -> bool:
        """Return whether the node's image, repeating over the layout, is what the node shows."""
        read = coordinates(node)
        if read is None or node.image.source == "TILED":
            return False
        same = read.uv_map == layout.uv_map and (read.matrix == layout.matrix).all()
        if not (same or np.allclose(self.uvs(read), self.uvs(layout), atol=1e-5)):
            return False
        return node.extension == "REPEAT" or bool((np.abs(self.uvs(read) - 0.5) <= 0.5 + _SLACK).all())


def coordinates(node: Node) -> UvLayout | None:
    """Return where an Image Texture node reads, if that is a UV map through constant Mapping nodes."""
    matrix, source = np.eye(4), shaders.origin(node.inputs[0])
    while source.is_output and source.node.type == "MAPPING":
        if not source.node.mute:
            if any(shaders.origin(put).is_output for put in source.node.inputs[1:]):
                return None
            matrix = matrix @ _mapping(source.node)
        source = shaders.origin(source.node.inputs[0])
        if not source.is_output:
            return None
    if source.is_output and source.identifier != "UV" and source.node.type != "ATTRIBUTE":
        return None
    if source.is_output and source.node.type.startswith("GROUP"):
        return None
    name = getattr(source.node, "uv_map", "") or getattr(source.node, "attribute_name", "")
    return UvLayout(name, matrix[:2, [0, 1, 3]])


def choose_layout(faces: Faces, inputs: Sequence[NodeSocket]) -> UvLayout:
    """Choose the layout for the textures that feed these inputs, of which the first matters most."""
    feeding = [node for socket in inputs for node in shaders.upstream(socket)]
    images = [node for socket in inputs for node in shaders.images(socket) if node.image.size[0]]
    if images and any(_reads_space(node) for node in feeding):
        reason = "it has a texture that is not placed by UVs, which will look different. Bake it to an image."
        report([Diagnostic("warning", faces.material, reason)])
    read = [layout for node in images if (layout := coordinates(node))]
    maps = [layout.uv_map for layout in read] + [node.uv_map for node in feeding if node.type == "UVMAP"]
    if not maps or not len(faces.uvs(UvLayout())):
        return UvLayout()

    if read and all(faces.shows_as_it_is(node, read[0]) for node in images):
        linear = read[0].matrix[:, :2]
        # A normal map's directions would turn with the UVs, and a procedural texture does not repeat.
        turned = linear[0, 1] or linear[1, 0] or (linear.diagonal() <= 0).any()
        bumpy = any(node.type == "NORMAL_MAP" for node in feeding)
        procedural = {n.type for n in feeding if n.type.startswith("TEX_")} - {"TEX_IMAGE", "TEX_COORD"}
        if not (turned and bumpy) and not procedural:
            return read[0]

    uvs = {name: faces.uvs(UvLayout(name)) for name in maps}
    if all(np.array_equal(own, uvs[maps[0]]) for own in uvs.values()):
        whole = all(faces.shows_as_it_is(node, UvLayout(maps[0])) for node in images)
        return UvLayout(maps[0]) if whole else _spanning(maps[0], uvs[maps[0]])
    shared = {name: _shared(own, list(uvs.values())) for name, own in uvs.items()}
    clean = (name for name in shared if shared[name] < _MOST_SHARED / 4)
    best = next(clean, min(shared, key=shared.__getitem__))
    if shared[best] > _MOST_SHARED:
        reason = (
            "its textures use several UV maps, and faces overlap in each, so they cannot be merged exactly. "
            "Unwrap one of the maps without overlaps."
        )
        report([Diagnostic("warning", faces.material, reason)])
    tangents = [node.uv_map for node in feeding if node.type == "NORMAL_MAP"]
    triangles = {name: faces.uvs(UvLayout(name)) for name in ("", *maps, *tangents)}
    return replace(_spanning(best, uvs[best]), triangles=triangles)


def laid_out(part: Part, layouts: Sequence[UvLayout]) -> Part:
    """Return the part with a first UV map that follows the layout of each of its materials."""
    first, slots = part.shown_uvs.copy(), part.face_materials[part.corner_faces]
    for slot, layout in enumerate(layouts):
        first[slots == slot] = layout.placed(_uv_map(part, layout.uv_map)[slots == slot])
    same = (name for name, uvs in part.uvs.items() if np.array_equal(uvs, first, equal_nan=True))
    name = next(same, next(iter(part.uvs), "UVMap"))
    if not part.uvs and not first.any():
        return part
    return replace(part, uvs={name: first} | {other: uvs for other, uvs in part.uvs.items() if other != name})


def _uv_map(part: Part, name: str) -> Floats:
    return part.uvs.get(name, part.shown_uvs)


def _mapping(node: Node) -> Floats:
    """Return the (4, 4) matrix of a Mapping node."""
    location, rotation, scale = (put.default_value for put in node.inputs[1:])
    moves = node.vector_type in {"POINT", "TEXTURE"}
    matrix = np.array(Matrix.LocRotScale(location if moves else None, Euler(rotation), scale))
    return np.linalg.pinv(matrix) if node.vector_type == "TEXTURE" else matrix


def _reads_space(node: Node) -> bool:
    return node.type == "TEX_COORD" and any(put.is_linked and put.identifier != "UV" for put in node.outputs)


def _spanning(name: str, uvs: Floats) -> UvLayout:
    """Return the layout that fits all the tiles that (..., 2) UVs lie in into one picture."""
    points = uvs.reshape(-1, 2)
    low = np.floor(points.min(axis=0) + _SLACK)
    span = np.maximum(np.ceil(points.max(axis=0) - _SLACK) - low, 1)
    return UvLayout(name, np.column_stack([np.diag(1 / span), -low / span]))


def _shared(target: Floats, maps: Sequence[Floats]) -> float:
    """Return the share of points that overlap in the `target` map but lie apart in another."""
    grid = triangle_grid(int(np.clip(_CELLS / np.sqrt(len(target)), 2, 64)))
    own, *others = ((grid @ uvs).reshape(-1, 2) for uvs in (target, *maps))
    cells = row_labels(np.floor(own * _CELLS).astype(np.int64))
    points, first = np.hstack(others), np.unique(cells, return_index=True)[1]
    return float((np.abs(points - points[first[cells]]).max(axis=1) > _APART).mean())
