"""Characters to FBX files."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from ...body.develop import Character, expression_keys
from ...body.mould import Mould
from ...motion.clip import Clip
from ..textures import Finish
from .binary import Layout
from .document import Document
from .materials import add_material, material_values
from .meshes import FileMesh, add_mesh
from .rig import FileRig, add_bind_pose, add_rig
from .takes import FileTake, add_takes, file_takes

_MOST_LAYOUTS = 32


class FbxWriter:
    """Writes the characters of one species. What they have in common is encoded only once."""

    def __init__(self, mould: Mould, *, shape_keys: bool = True, rate: float = 30.0) -> None:
        self._mould, self._shape_keys, self._rate = mould, shape_keys, rate
        self._rig = FileRig.of(mould.template.skeleton, mould.template.metres_per_unit)
        self._meshes: dict[tuple[str, frozenset[str]], FileMesh | None] = {}
        self._layouts: dict[Hashable, Layout] = {}

    def encode(
        self, character: Character, finishes: Mapping[str, Finish], clips: Sequence[Clip] = ()
    ) -> bytearray:
        """The file's bytes, valid until the next call. `finishes` has an entry for each of its looks.

        `clips`, fitted to the character, become its takes.
        """
        meshes = [mesh for worn in character.masks.items() if (mesh := self._mesh(*worn))]
        values: dict[Hashable, Any] = dict(self._rig.values(character.skeleton))
        for mesh in meshes:
            keys = expression_keys(self._mould, character, mesh.name) if mesh.shapes else {}
            values |= mesh.values(self._rig, character.shapes[mesh.name], keys)
        for name, finish in finishes.items():
            values |= material_values(name, finish)
        takes, keyed = file_takes(self._rig, clips)
        values |= keyed

        attire = tuple(character.masks.items()), takes
        layout = self._layouts.pop(attire, None) or self._lay_out(meshes, finishes, takes)
        self._layouts[attire] = layout  # Now the most recently used.
        if len(self._layouts) > _MOST_LAYOUTS:
            del self._layouts[next(iter(self._layouts))]
        return layout.fill(values)

    def _mesh(self, part: str, masks: frozenset[str]) -> FileMesh | None:
        if (part, masks) not in self._meshes:
            piece = self._mould.pieces[part]
            self._meshes[part, masks] = FileMesh.of(
                piece.part, masks, piece.expressions if self._shape_keys else {}
            )
        return self._meshes[part, masks]

    def _lay_out(
        self, meshes: Sequence[FileMesh], finishes: Mapping[str, Finish], takes: Sequence[FileTake]
    ) -> Layout:
        document = Document(self._rate)
        holder, bones = add_rig(document, self._rig)
        used = dict.fromkeys(name for mesh in meshes for name in mesh.materials)
        materials = {name: add_material(document, name, finishes[name]) for name in used}
        models = [add_mesh(document, mesh, self._rig, bones) for mesh in meshes]
        for mesh, model in zip(meshes, models, strict=True):
            for name in mesh.materials:
                document.connect(materials[name], model)
        add_bind_pose(document, [holder, *models], bones)
        add_takes(document, takes, bones)
        return Layout(document.records())
