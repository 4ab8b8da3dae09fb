"""A simulation for an engine: everyone in one take, with their props, and the set that they live in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..body.materials import Look
from ..body.static_meshes import StaticMeshes
from ..formats.fbx.scene import Actor, Held, encode_scene
from ..formats.fbx.static import encode_set
from ..formats.godot.scene import recording_scene
from ..formats.textures import FOLDER, Finish, TextureShelf
from ..life.locomotion import acts_of, frame_times
from ..life.props import grip, prop_sizes
from ..notes import Note
from .engine_scene import GODOT_SCENE
from .motion import Takes
from .performance import Performance
from .press import Press, make_press

FBX, SET = "scene.fbx", "set.fbx"
_USUAL_RATE = 24.0
_GODOT_RATE = 30.0
"""Godot's importer samples every take at this rate."""


def read_statics(show: Performance, scene: Any, notes: list[Note]) -> StaticMeshes:
    """The set in a Blender scene, and the props that somebody holds."""
    from ..blender.read_scenery import read_static_meshes

    agents = range(len(show.record.agents))
    props = {act.prop for agent in agents for act in acts_of(show.record, agent) if act.prop}
    return read_static_meshes(scene, [template.name for template in show.stock.sources], props, notes)


def recording_files(show: Performance, statics: StaticMeshes) -> dict[str, bytes]:
    """By path: scene.fbx, and whatever else it needs that the crowd's own files do not bring."""
    godot = show.recipe.engine == "godot"
    takes = Takes(rate=_GODOT_RATE if godot else _USUAL_RATE)
    press, files = make_press(show.stock, takes, show.recipe, show.people), dict[str, bytes]()
    finishes = _static_finishes(statics, files)
    files[FBX] = bytes(encode_scene(press.writer, _actors(show, press, statics), "Life", statics, finishes))
    if show.recipe.file_format != "fbx":  # A glb holds its own images.
        files |= {path: press.shared_file(path) for path in press.images}
    models = {"Life": FBX}
    if statics.scenery:
        files[SET] = encode_set(press.writer.document(), press.writer.rig, statics, finishes)
        models["Set"] = SET
    if godot:
        worn = [finish for agent in range(len(show.people)) for finish in press.finishes(agent).values()]
        files[GODOT_SCENE] = recording_scene(models, [*worn, *finishes.values()], has_ground=SET in files)
    return files


def _static_finishes(statics: StaticMeshes, files: dict[str, bytes]) -> dict[str, Finish]:
    """Their names and their images, which go into `files`, are kept apart from those of the characters."""

    def apart(path: str) -> str:
        return path.replace(f"{FOLDER}/", f"set_{FOLDER}/", 1)

    shelf, finishes = TextureShelf(lambda path, data: files.update({apart(path): data})), {}
    for name, material in statics.materials.items():
        own = shelf.finish(Look(material))
        finishes[name] = Finish(f"Set_{own.name}", own.material, apart(own.texture), apart(own.normal_map))
    return finishes


def _actors(show: Performance, press: Press, statics: StaticMeshes) -> Iterator[Actor]:
    times, anatomy = frame_times(show.record, press.rate), show.stock.template.anatomy
    for agent in range(len(show.people)):
        actor = press.actor(agent)
        movement, keys = show.movement(agent, actor.character, press.rate)
        hand, shown = grip(actor.character.skeleton, anatomy), prop_sizes(acts_of(show.record, agent), times)
        held = [Held(name, *hand, sizes) for name, sizes in shown.items() if hand and name in statics.props]
        yield replace(actor, clip=movement.travelling(), weights=keys, props=held)
