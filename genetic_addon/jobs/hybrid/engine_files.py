"""The files that a game engine reads for a hybrid: its FBX and, for Godot, a scene that plays it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...body.appearance.materials import Look
from ...body.develop.character import Character, develop
from ...body.develop.compiled_species import CompiledSpecies, compile_species
from ...body.species import Species
from ...body.template import Template
from ...formats.engines import ANY_ENGINE, Engine
from ...formats.export_rig import export_rig
from ...formats.fbx.writer import FbxWriter
from ...formats.godot.scene import PlacedCharacter, characters_scene, scripts, skip_import_file
from ...formats.images.textures import TextureLibrary, finish_of
from ...genetics.genes import GeneSet
from ...motion.clip import Clip
from ..takes.pipeline import take_data


def scene_name(stem: str, engine: Engine) -> str:
    """The file name of the scene that plays a hybrid, or "" for an engine that gets no scene."""
    return f"{stem}.tscn" if engine.name == "godot" else ""


def helper_files(stem: str, engine: Engine) -> dict[str, bytes]:
    """The files that a hybrid's scene needs beside it, which are the same for any hybrid."""
    return scripts() | skip_import_file(f"{stem}.blend") if scene_name(stem, engine) else {}


def named_for(engine: Engine, clips: Sequence[Clip]) -> list[Clip]:
    """The clips under the names that their takes have in the engine."""
    names = engine.take_names(clip.name for clip in clips)
    return [replace(clip, name=name) for clip, name in zip(clips, names, strict=True)]


def engine_files(
    stem: str, template: Template, clips: Sequence[Clip], textures: TextureLibrary, engine: Engine
) -> dict[str, bytes]:
    """One hybrid's FBX and scene, by file name."""
    clips = named_for(engine, clips)
    files = {f"{stem}.fbx": hybrid_fbx(template, clips, textures, engine)}
    if scene := scene_name(stem, engine):
        unit = template.metres_per_unit
        speeds = {clip.name: take_data(clip, unit)["speed"] for clip in clips if clip.treadmill.any()}
        placed = PlacedCharacter(template.name, f"{stem}.fbx", speeds=speeds)
        finishes = [finish_of(Look(template.materials[name]), "", "") for name in _shown_materials(template)]
        files[scene] = characters_scene([placed], finishes, clips, template, export_rig(template, engine))
    return files


def _shown_materials(template: Template) -> list[str]:
    """The materials of the visible faces, which leaves out the spare coats."""
    slots = ((part, slot) for part in template.visible_parts for slot in np.unique(part.face_materials))
    return list(dict.fromkeys(part.materials[slot] for part, slot in slots))


def hybrid_fbx(
    template: Template, clips: Sequence[Clip], textures: TextureLibrary, engine: Engine = ANY_ENGINE
) -> bytes:
    """Encode a hybrid as FBX, by writing it as the only member of a species with no genes."""
    compiled, character = developed(template)
    finishes = {name: textures.finish(character.looks[name]) for name in _shown_materials(template)}
    rate = min(max((clip.rate for clip in clips), default=30.0), 60.0)
    return bytes(FbxWriter(compiled, rate=rate, engine=engine).encode(character, finishes, clips))


def developed(template: Template) -> tuple[CompiledSpecies, Character]:
    """A hybrid as a species with no genes, and its only member."""
    from ...blender.geometry import nearest_on_surface

    hidden = tuple(name for name, part in template.parts.items() if not part.visible)
    compiled = compile_species(template, Species(GeneSet((), template.name), (), hidden), nearest_on_surface)
    character = develop(compiled, {}, "", 30.0)
    # Development stands a body on the ground, but the takes were solved for this one where it is.
    shapes = {name: shape - (0, 0, character.lift) for name, shape in character.shapes.items()}
    return compiled, replace(character, skeleton=template.skeleton, shapes=shapes, lift=0.0)
