"""The writers of a crowd's characters: one for each format in formats/file_formats.py."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ...body.appearance.materials import Material, Picture
from ...body.develop.character import Character
from ...formats.images.textures import Finish
from ...motion.clip import Clip

if TYPE_CHECKING:
    from .exporter import CrowdExporter

_KEPT_IMAGES = 64
_NO_PIXELS = np.full((1, 1, 4), 255, np.uint8)


class CharacterWriter(Protocol):
    """Each process makes its own, so a writer may cache what characters share, and need not pickle."""

    def encode(
        self, character: Character, finishes: Mapping[str, Finish], clips: Sequence[Clip]
    ) -> bytes | bytearray:
        """The file of a character with these materials and takes. It is valid until the next call."""


class GlbWriter:
    """Writes glb files, each with its own images, through Blender's glTF exporter."""

    def __init__(self, exporter: CrowdExporter) -> None:
        self._template, self._engine = exporter.compiled.template, exporter.engine
        self._rig, self._levels = exporter.rig, exporter.levels
        self._builder, self._node_name = exporter.writer.surface_builder, exporter.writer.rig.safe_node_name
        # Many characters share an image, and encoding one takes as long as all the rest.
        self._image = lru_cache(_KEPT_IMAGES)(exporter.materials.image)

    def encode(self, character: Character, finishes: Mapping[str, Finish], clips: Sequence[Clip]) -> bytes:
        from ...blender.write.glb import encode_glb

        forms, unit, parts = self._builder.forms(character), self._template.metres_per_unit, {}
        for surface in self._builder.surfaces(character, self._levels):
            part = surface.developed(forms)
            name = self._node_name(part.title) + f"_LOD{surface.level}" * (len(self._levels) > 1)
            keys = {label: replace(key, offsets=key.offsets * unit) for label, key in part.keys.items()}
            parts[f"{part.name} {surface.level}"] = replace(
                part, label=name, positions=part.positions * unit, keys=keys
            )
        rest = self._rig.scaled_to(character.skeleton)
        in_metres = replace(
            self._template,
            name="Armature",
            skeleton=replace(rest, heads=rest.heads * unit, tails=rest.tails * unit),
            parts=parts,
            materials={name: self._material(finish) for name, finish in finishes.items()},
        )
        takes = [
            replace(clip, name=self._engine.take_name_in_file(clip.name, clip.loops))
            for clip in map(self._rig.posed, clips)
        ]
        return encode_glb(in_metres, takes)

    def _material(self, finish: Finish) -> Material:
        base, bumps = (self._picture(path) if path else None for path in (finish.texture, finish.normal_map))
        return replace(finish.material, name=finish.name, picture=base, normal_map=bumps)

    def _picture(self, path: str) -> Picture:
        return Picture(PurePosixPath(path).stem, _NO_PIXELS, (PurePosixPath(path).suffix, self._image(path)))


WRITERS: Mapping[str, Callable[[CrowdExporter], CharacterWriter]] = {
    "fbx": lambda exporter: exporter.writer,
    "glb": GlbWriter,
}
