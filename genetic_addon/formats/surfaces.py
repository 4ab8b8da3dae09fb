"""The meshes that a file holds, in any format: parts without their masked faces, apart or joined in one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..body.appearance.outlines import outline_faces
from ..body.develop.character import Character, expression_keys
from ..body.develop.compiled_species import CompiledSpecies
from ..body.mesh.normals import Normals
from ..body.mesh.parts import Key, Part
from ..body.mesh.submesh import LodChains, SubMesh, Worn
from ..math3d.arrays import Bools, Floats, Ints
from .images.atlas import ATLAS, Atlas
from .images.atlas_layout import box_uvs

JOINED = "Body"
"""The name of a character's only mesh."""
_CONCATENATED = ("positions", "face_sizes", "smooth", "normals", "joints", "weights")


@dataclass(frozen=True, eq=False)
class Form:
    """One character's shape, normals and shape keys on one part, from which each level of detail is taken."""

    shape: Floats
    """(vertices, 3)"""
    normals: Floats
    """(fans, 3)"""
    keys: Mapping[str, Key]


@dataclass(frozen=True, eq=False)
class _SurfacePart:
    """One part's share of a surface."""

    part: Part
    cut: SubMesh
    fans: Ints
    """(corners,)"""
    fan_rows: Ints | slice
    """The rows of the part's normals that this surface uses."""
    keys: Mapping[str, tuple[Ints, Ints]]
    """For each shape key, the rows of it that this surface uses, and their vertices."""


@dataclass(frozen=True, eq=False)
class Surface:
    part: Part
    """The mesh, with the template's positions and normals. Its keys list their vertices, but no offsets."""
    level: int
    fans: Ints
    """(corners,): indices into `normals`."""
    members: tuple[_SurfacePart, ...]

    def positions(self, forms: Mapping[str, Form]) -> Floats:
        return _stacked([m.cut.positions(forms[m.part.name].shape) for m in self.members])

    def normals(self, forms: Mapping[str, Form]) -> Floats:
        return _stacked([forms[m.part.name].normals[m.fan_rows] for m in self.members])

    def offsets(self, forms: Mapping[str, Form], key: str) -> Floats:
        moved = (member for member in self.members if key in member.keys)
        return _stacked([forms[m.part.name].keys[key].offsets[m.keys[key][0]] for m in moved])

    def developed(self, forms: Mapping[str, Form]) -> Part:
        keys = {name: replace(key, offsets=self.offsets(forms, name)) for name, key in self.part.keys.items()}
        return replace(
            self.part, positions=self.positions(forms), normals=self.normals(forms)[self.fans], keys=keys
        )


class SurfaceBuilder:
    """Makes the surfaces of one species."""

    def __init__(
        self,
        compiled: CompiledSpecies,
        *,
        shape_keys: bool = True,
        details: LodChains | None = None,
        atlas: Atlas | None = None,
    ) -> None:
        self.compiled, self.atlas = compiled, atlas
        self._shape_keys, self._details = shape_keys, details or {}
        self._shading: dict[Worn, tuple[SubMesh, Normals]] = {}
        self._hidden: set[Worn] = set()
        self._members: dict[tuple[Worn, int], _SurfacePart] = {}
        self._surfaces: dict[_SurfacePart, Surface] = {}

    def forms(self, character: Character) -> dict[str, Form]:
        forms = {}
        for (name, _), normals in self._shown(character):
            keys = expression_keys(self.compiled, character, name) if self._shape_keys else {}
            forms[name] = Form(character.shapes[name], normals(character.shapes[name]), keys)
        return forms

    def surfaces(self, character: Character, levels: Sequence[int] = (0,)) -> list[Surface]:
        """Return each worn part at every level of detail, or with an atlas one joined mesh for each level."""
        rows = [[self._member(worn, level) for level in levels] for worn, _ in self._shown(character)]
        if self.atlas and rows:
            sheet = self.atlas.sheet(character.masks)
            uvs = [sheet.uvs(row[0].part) for row in rows]
            return [_joined(members, level, uvs) for level, *members in zip(levels, *rows, strict=True)]
        for row in rows:
            for level, member in zip(levels, row, strict=True):
                if member not in self._surfaces:
                    self._surfaces[member] = _apart(member, level)
        return [self._surfaces[member] for row in rows for member in row]

    def _shown(self, character: Character) -> Iterator[tuple[Worn, Normals]]:
        """Yield the worn parts that the masks do not hide completely, with their normals."""
        for worn in character.masks.items():
            if worn not in self._shading and worn not in self._hidden:
                part = self.compiled.parts[worn[0]].part
                faces = part.faces_without(part.hidden_by(worn[1]))
                if (faces & self._drawn(part)).any():
                    self._shading[worn] = SubMesh.of(part, worn[1]), Normals.of(part, faces)
                else:
                    self._hidden.add(worn)
            if worn in self._shading:
                yield worn, self._shading[worn][1]

    def _drawn(self, part: Part) -> Bools:
        """Return which (faces,) are written. An atlas is two-sided, so an outline would be a black shell."""
        return ~(outline_faces(part, self.compiled.template.materials) & bool(self.atlas))

    def _member(self, worn: Worn, level: int) -> _SurfacePart:
        if (worn, level) not in self._members:
            compiled, (cut, normals) = self.compiled.parts[worn[0]], self._shading[worn]
            fans = normals.fans
            fan_rows: Ints | slice = slice(None)
            full, cut = cut, self._details[worn][level - 1] if level else cut
            if not (drawn := self._drawn(compiled.part)[cut.faces(compiled.part)]).all():
                cut = cut.only(drawn)
            if cut is not full:
                used = fans[np.searchsorted(full.sources, cut.shading)]
                fan_rows, fans = np.unique(used, return_inverse=True)
            keys = {}
            for name, key in compiled.expressions.items() if self._shape_keys else ():
                if len(rows := np.flatnonzero(np.isin(key.vertices, cut.vertices))):
                    keys[name] = rows, np.searchsorted(cut.vertices, key.vertices[rows])
            self._members[worn, level] = _SurfacePart(compiled.part, cut, fans, fan_rows, keys)
        return self._members[worn, level]


def _stacked(arrays: Sequence[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _apart(member: _SurfacePart, level: int) -> Surface:
    part, cut = member.part, member.cut
    faces = cut.faces(part)
    used = part.face_materials[faces]
    materials = tuple(dict.fromkeys(part.materials[slot] for slot in used.tolist()))
    slots = np.array([materials.index(name) if name in materials else 0 for name in part.materials], np.int32)
    # An engine works out tangents for blend shapes, and cannot do so without UVs.
    maps = part.uvs or ({"UVMap": box_uvs(part)} if member.keys else {})
    own = Part(
        name=part.name,
        label=part.label,
        positions=cut.positions(part.positions),
        corners=cut.corners,
        face_sizes=cut.face_sizes,
        triangles=cut.triangles,
        face_materials=slots[used],
        materials=materials,
        smooth=part.smooth[faces],
        normals=part.normals[cut.shading],
        joints=part.joints[cut.vertices],
        weights=part.weights[cut.vertices],
        uvs={name: uvs[cut.sources] for name, uvs in maps.items()},
        colours=None if part.colours is None else part.colours[cut.sources],
        keys={name: Key(moved, np.zeros((0, 3))) for name, (_, moved) in member.keys.items()},
    )
    return Surface(own, level, member.fans, (member,))


def _joined(members: Sequence[_SurfacePart], level: int, uvs: Sequence[Floats]) -> Surface:
    """Join the parts into one surface. `uvs` has each part's atlas coordinates, for all its corners."""
    parts = [_apart(member, level).part for member in members]

    def whole(name: str) -> Any:
        return np.concatenate([getattr(part, name) for part in parts])

    def renumbered(indices: Sequence[Ints], counts: Sequence[int]) -> Ints:
        starts = np.cumsum([0, *counts])
        return np.concatenate([own + start for own, start in zip(indices, starts, strict=False)])

    sizes, none = [len(part.positions) for part in parts], Key(np.zeros(0, np.int64), np.zeros((0, 3)))
    colours = [np.ones((len(p.corners), 4), np.float32) if p.colours is None else p.colours for p in parts]
    joined = Part(
        name=JOINED,
        corners=renumbered([part.corners for part in parts], sizes),
        triangles=renumbered([part.triangles for part in parts], [len(part.corners) for part in parts]),
        face_materials=np.zeros_like(whole("face_materials")),
        materials=(ATLAS,),
        uvs={"UVMap": np.concatenate([own[m.cut.sources] for own, m in zip(uvs, members, strict=True)])},
        colours=np.concatenate(colours) if any(part.colours is not None for part in parts) else None,
        keys={
            name: Key(renumbered([part.keys.get(name, none).vertices for part in parts], sizes), none.offsets)
            for name in dict.fromkeys(name for part in parts for name in part.keys)
        },
        **{name: whole(name) for name in _CONCATENATED},
    )
    fans = renumbered([member.fans for member in members], [int(member.fans.max()) + 1 for member in members])
    return Surface(joined, level, fans, tuple(members))
