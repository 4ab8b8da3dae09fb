"""Encoding developed characters, and clips, as FBX files."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from ...body.develop.character import Character
from ...body.develop.compiled_species import CompiledSpecies
from ...body.mesh.submesh import LodChains
from ...math3d.arrays import Floats
from ...motion.clip import Clip
from ..engines import ANY_ENGINE, Engine
from ..export_rig import ExportRig, export_rig
from ..images.atlas import Atlas
from ..images.textures import Finish
from ..surfaces import Surface, SurfaceBuilder
from .binary import FileLayout, Long
from .document import SCENE, Document
from .materials import add_material, material_values, record_shape
from .meshes import FileMesh, add_lod_group, add_mesh
from .rig import FileRig, add_bind_pose, add_null, add_rig
from .takes import add_takes, file_takes

_MOST_LAYOUTS = 32
_ORIGIN = np.eye(4)
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Added:
    """The ids of what can be animated on a character."""

    bones: Sequence[Long]
    channels: Sequence[tuple[str, Long]]
    """Each blend shape of each mesh, with its key's name."""


class FbxWriter:
    """Writes the characters of one species. What they have in common is encoded only once."""

    def __init__(
        self,
        compiled: CompiledSpecies,
        *,
        shape_keys: bool = True,
        rate: float = 30.0,
        engine: Engine = ANY_ENGINE,
        levels: Sequence[int] = (0,),
        details: LodChains | None = None,
        atlas: Atlas | None = None,
        rig: ExportRig | None = None,
    ) -> None:
        """Each file has the `levels` of detail, unless it is asked for others."""
        self.surface_builder = SurfaceBuilder(compiled, shape_keys=shape_keys, details=details, atlas=atlas)
        self._rate, self._engine, self._levels = rate, engine, tuple(levels)
        self.rig = FileRig.of(compiled.template, rig or export_rig(compiled.template, engine), engine)
        self._part_meshes: dict[Surface, FileMesh] = {}
        self._outfits: dict[Hashable, list[FileMesh]] = {}
        self._layouts: dict[Hashable, FileLayout] = {}

    def encode(
        self,
        character: Character,
        finishes: Mapping[str, Finish],
        clips: Sequence[Clip] = (),
        levels: tuple[int, ...] = (),
    ) -> bytearray:
        """The file's bytes, valid until the next call. `finishes` has an entry for each of its materials.

        `clips`, adapted to the character, become its takes.
        """
        meshes = self.meshes(character, levels)
        takes, keyed = file_takes(self.rig, clips)

        def lay_out() -> FileLayout:
            document = self.document()
            top = add_null(document, self._engine.top_node) if self._engine.top_node else SCENE
            add_takes(document, takes, self.add_character(document, meshes, finishes, top, {}).bones)
            return FileLayout(document.records())

        shapes = tuple(map(record_shape, finishes.values()))
        layout = _recent(self._layouts, (tuple(character.masks.items()), levels, takes, shapes), lay_out)
        moving = {joint for take in takes for joint, channel, _ in take.curves if channel == "T"}
        return layout.fill(self.values(character, meshes, finishes, moving=moving) | keyed)

    def encode_clip(self, clip: Clip) -> bytearray:
        """A file of the clip's skeleton and one take, with no mesh."""
        takes, keyed = file_takes(self.rig, [clip])
        document, top = self.document(), SCENE
        if self._engine.top_node:
            top = add_null(document, self._engine.top_node)
            # Unity drops a file's only top node, and the bones' paths would then not be those of a character.
            add_null(document, "Clip")
        bones = add_rig(document, self.rig, top)
        add_bind_pose(document, [top] if top else [], bones, _ORIGIN)
        add_takes(document, takes, bones)
        return FileLayout(document.records()).fill(self.rig.values(clip.skeleton) | keyed)

    def document(self) -> Document:
        return Document(self._rate, self._engine)

    def meshes(self, character: Character, levels: tuple[int, ...] = ()) -> list[FileMesh]:
        def encoded() -> list[FileMesh]:
            surfaces = self.surface_builder.surfaces(character, levels or self._levels)
            if self.surface_builder.atlas:
                return [FileMesh.of(surface, self.rig) for surface in surfaces]
            for surface in surfaces:
                if surface not in self._part_meshes:
                    self._part_meshes[surface] = FileMesh.of(surface, self.rig)
            return [self._part_meshes[surface] for surface in surfaces]

        return _recent(self._outfits, (tuple(character.masks.items()), levels), encoded)

    def values(
        self,
        character: Character,
        meshes: Sequence[FileMesh],
        finishes: Mapping[str, Finish],
        world: Floats | None = None,
        moving: Iterable[int] = (),
    ) -> dict[Hashable, Any]:
        """The values that fill the slots which `add_character` leaves in a document."""
        forms = self.surface_builder.forms(character)
        values: dict[Hashable, Any] = dict(self.rig.values(character.skeleton, world, moving))
        for mesh in meshes:
            values |= mesh.values(self.rig, forms)
        for name, finish in finishes.items():
            values |= material_values(name, finish)
        return values

    def add_character(
        self,
        document: Document,
        meshes: Sequence[FileMesh],
        finishes: Mapping[str, Finish],
        top: Long,
        materials: dict[str, Long],
        *,
        prefix: str = "",
        world: Floats = _ORIGIN,
    ) -> Added:
        """Add a character's bones below the node `top`, and its meshes and materials.

        `materials` are those that the document has, by their names in it; new ones are entered.
        In a scene, the meshes' names have a `prefix`, and they hang from `top`, whose matrix is `world`.
        """
        bones = add_rig(document, self.rig, top)
        for name in dict.fromkeys(name for mesh in meshes for name in mesh.surface.part.materials):
            if finishes[name].name not in materials:
                materials[finishes[name].name] = add_material(document, name, finishes[name])
        nodes, worn, channels = [top] if top else [], [], list[tuple[str, Long]]()
        for _, group in groupby(meshes, lambda mesh: mesh.surface.part.name):
            levels, parent = list(group), top if prefix else SCENE
            title = self.rig.safe_node_name(prefix + levels[0].surface.part.title)
            if len(levels) > 1 and self._engine.lods == "groups":
                parent = add_lod_group(document, title, parent, len(levels))
                nodes.append(parent)
            for mesh in levels:
                name = f"{title}_LOD{mesh.surface.level}" if len(levels) > 1 or mesh.surface.level else title
                model, own = add_mesh(document, mesh, name, parent, self.rig, bones, world)
                nodes.append(model)
                worn += [(materials[finishes[m].name], model) for m in mesh.surface.part.materials]
                channels += own.items()
        for material, model in worn:
            document.connect(material, model)
        add_bind_pose(document, nodes, bones, world)
        return Added(bones, channels)


def _recent(cache: dict[Hashable, _Value], key: Hashable, make: Callable[[], _Value]) -> _Value:
    """The value from a cache of the most recently used ones, made if it is not there."""
    cache[key] = value = cache.pop(key) if key in cache else make()
    if len(cache) > _MOST_LAYOUTS:
        del cache[next(iter(cache))]
    return value
