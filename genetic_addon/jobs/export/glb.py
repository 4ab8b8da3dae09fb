"""A crowd's characters as glb files. Each holds its own images."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary, proxy

import numpy as np

from ...body.appearance.materials import Material, Picture
from ...formats.images.textures import Finish
from .exporter import CrowdExporter, EncodedFile

_KEPT_IMAGES = 64
_NO_PIXELS = np.full((1, 1, 4), 255, np.uint8)
_pictures: WeakKeyDictionary[CrowdExporter, Callable[[str], Picture]] = WeakKeyDictionary()


def glb_character(exporter: CrowdExporter, index: int) -> EncodedFile:
    from ...blender.write.glb import encode_glb

    one, template, cutter = exporter.developed(index), exporter.compiled.template, exporter.writer.cutter
    forms, unit, parts = cutter.forms(one.character), template.metres_per_unit, {}
    for surface in cutter.surfaces(one.character, exporter.levels):
        part = surface.developed(forms)
        name = exporter.writer.rig.unlike_bones(part.title)
        name += f"_LOD{surface.level}" * (len(exporter.levels) > 1)
        keys = {label: replace(key, offsets=key.offsets * unit) for label, key in part.keys.items()}
        parts[f"{part.name} {surface.level}"] = replace(
            part, label=name, positions=part.positions * unit, keys=keys
        )
    rest = exporter.rig.fitted(one.character.skeleton)
    character = replace(
        template,
        name="Armature",
        skeleton=replace(rest, heads=rest.heads * unit, tails=rest.tails * unit),
        parts=parts,
        materials={name: _material(finish, _pictures_of(exporter)) for name, finish in one.finishes.items()},
    )
    clips = [exporter.rig.posed(solution.clip) for solution in one.solutions]
    clips = [replace(clip, name=exporter.engine.take_name_in_file(clip.name, clip.loops)) for clip in clips]
    return EncodedFile(encode_glb(character, clips), one.entry, one.solutions)


def _material(finish: Finish, picture: Callable[[str], Picture]) -> Material:
    base, bumps = (picture(path) if path else None for path in (finish.texture, finish.normal_map))
    return replace(finish.material, name=finish.name, picture=base, normal_map=bumps)


def _pictures_of(exporter: CrowdExporter) -> Callable[[str], Picture]:
    """Many characters share an image, and encoding one takes as long as all the rest."""
    if exporter not in _pictures:
        source = proxy(exporter)

        @lru_cache(_KEPT_IMAGES)
        def picture(path: str) -> Picture:
            name = PurePosixPath(path)
            return Picture(name.stem, _NO_PIXELS, (name.suffix, source.shared_file(path)))

        _pictures[exporter] = picture
    return _pictures[exporter]
