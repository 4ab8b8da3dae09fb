"""A simulation for an engine: everyone in one take, with their props, and the set that they live in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...body.appearance.materials import Look
from ...body.mesh.static_meshes import StaticMeshes
from ...diagnostics import Diagnostic
from ...formats.fbx.scene import Held, SceneCharacter, encode_scene
from ...formats.fbx.static import encode_set
from ...formats.godot.scene import recording_scene
from ...formats.images.textures import FOLDER, Finish, TextureLibrary
from ...life.locomotion.movement import acts_of, frame_times
from ...life.locomotion.props import grip, prop_sizes
from ..export.engine_scene import GODOT_SCENE
from ..export.exporter import CrowdExporter, make_exporter
from ..takes.pipeline import Takes
from .performance import Performance

FBX, SET = "scene.fbx", "set.fbx"
_USUAL_RATE = 24.0
_GODOT_RATE = 30.0
"""Godot's importer samples every take at this rate."""


def read_statics(show: Performance, scene: Any, notes: list[Diagnostic]) -> StaticMeshes:
    """The set in a Blender scene, and the props that somebody holds."""
    from ...blender.simulation.read_scenery import read_static_meshes

    agents = range(len(show.record.agents))
    props = {act.prop for agent in agents for act in acts_of(show.record, agent) if act.prop}
    return read_static_meshes(scene, [template.name for template in show.loaded.sources], props, notes)


def recording_files(show: Performance, statics: StaticMeshes) -> dict[str, bytes]:
    """By path: scene.fbx, and whatever else it needs that the crowd's own files do not bring."""
    godot = show.recipe.engine == "godot"
    takes = Takes(rate=_GODOT_RATE if godot else _USUAL_RATE)
    exporter, files = make_exporter(show.loaded, takes, show.recipe, show.people), dict[str, bytes]()
    finishes = _static_finishes(statics, files)
    files[FBX] = bytes(
        encode_scene(exporter.writer, _actors(show, exporter, statics), "Life", statics, finishes)
    )
    if show.recipe.file_format != "fbx":  # A glb holds its own images.
        files |= {path: exporter.shared_file(path) for path in exporter.images}
    models = {"Life": FBX}
    if statics.scenery:
        files[SET] = encode_set(exporter.writer.document(), exporter.writer.rig, statics, finishes)
        models["Set"] = SET
    if godot:
        worn = [finish for agent in range(len(show.people)) for finish in exporter.finishes(agent).values()]
        files[GODOT_SCENE] = recording_scene(models, [*worn, *finishes.values()], has_ground=SET in files)
    return files


def _static_finishes(statics: StaticMeshes, files: dict[str, bytes]) -> dict[str, Finish]:
    """Their names and their images, which go into `files`, are kept apart from those of the characters."""

    def apart(path: str) -> str:
        return path.replace(f"{FOLDER}/", f"set_{FOLDER}/", 1)

    shelf, finishes = TextureLibrary(lambda path, data: files.update({apart(path): data})), {}
    for name, material in statics.materials.items():
        own = shelf.finish(Look(material))
        finishes[name] = Finish(f"Set_{own.name}", own.material, apart(own.texture), apart(own.normal_map))
    return finishes


def _actors(show: Performance, exporter: CrowdExporter, statics: StaticMeshes) -> Iterator[SceneCharacter]:
    times, anatomy = frame_times(show.record, exporter.rate), show.loaded.template.anatomy
    for agent in range(len(show.people)):
        actor = exporter.actor(agent)
        movement, keys = show.movement(agent, actor.character, exporter.rate)
        hand, shown = grip(actor.character.skeleton, anatomy), prop_sizes(acts_of(show.record, agent), times)
        held = [Held(name, *hand, sizes) for name, sizes in shown.items() if hand and name in statics.props]
        yield replace(actor, clip=movement.travelling(), weights=keys, props=held)
