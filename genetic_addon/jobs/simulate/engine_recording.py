"""Exporting a simulation for an engine: all agents and their props in one take, and the set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...body.appearance.materials import Look
from ...body.mesh.static_meshes import StaticMeshes
from ...formats.fbx.scene import HeldProp, SceneCharacter, encode_scene
from ...formats.fbx.static import encode_props, encode_set
from ...formats.godot.scene import instanced_scene, recording_scene
from ...formats.images.textures import FOLDER, Finish, TextureLibrary
from ...formats.instanced.tracks import Playback
from ...life.locomotion.movement import acts_of, frame_times
from ...life.locomotion.props import grip, prop_sizes
from ...motion.feet import leg_length
from ..export.exporter import CrowdExporter, make_exporter
from ..export.extra_files import GODOT_SCENE
from ..takes.pipeline import Takes
from .performance import Performance

FBX, SET, PROPS = "scene.fbx", "set.fbx", "props.fbx"
_USUAL_RATE = 24.0
_GODOT_RATE = 30.0
"""Godot's importer samples every take at this rate."""


def read_statics(performance: Performance, scene: Any) -> StaticMeshes:
    """Read the set from a Blender scene, with the props that some agent holds."""
    from ...blender.simulation.read_scenery import read_static_meshes

    agents = range(len(performance.record.agents))
    props = {act.prop for agent in agents for act in acts_of(performance.record, agent) if act.prop}
    return read_static_meshes(scene, [template.name for template in performance.loaded.sources], props)


def recording_files(performance: Performance, statics: StaticMeshes) -> dict[str, bytes]:
    """Return, by path, scene.fbx and the files that it needs beyond the crowd's own."""
    godot = performance.recipe.engine == "godot"
    takes = Takes(rate=_GODOT_RATE if godot else _USUAL_RATE)
    exporter = make_exporter(performance.loaded, takes, performance.recipe, performance.people)
    files: dict[str, bytes] = {}
    finishes = _static_finishes(statics, files)
    characters = _characters(performance, exporter, statics)
    files[FBX] = bytes(
        encode_scene(exporter.writer, characters, "Life", statics, finishes, len(performance.people))
    )
    if exporter.file_format.self_contained:  # Then the crowd's folder has no images for scene.fbx.
        files |= {path: exporter.shared_file(path) for path in exporter.images}
    models = {"Life": FBX}
    if statics.scenery:
        files[SET] = encode_set(exporter.writer.document(), exporter.writer.rig, statics, finishes)
        models["Set"] = SET
    if godot:
        worn = [one for agent in range(len(performance.people)) for one in exporter.finishes(agent).values()]
        files[GODOT_SCENE] = recording_scene(models, [*worn, *finishes.values()], has_ground=SET in files)
    return files


def instanced_files(performance: Performance, statics: StaticMeshes) -> dict[str, bytes]:
    """Return, by path, what an instanced simulation needs beyond its crowd: the set and the props."""
    writer = CrowdExporter(performance.loaded.compiled, Takes(), performance.recipe, ()).writer
    files: dict[str, bytes] = {}
    finishes = _static_finishes(statics, files)
    if statics.scenery:
        files[SET] = encode_set(writer.document(), writer.rig, statics, finishes)
    if statics.props:
        files[PROPS] = encode_props(writer.document(), writer.rig, statics, finishes)
    if performance.recipe.engine == "godot":
        files[GODOT_SCENE] = instanced_scene(
            SET * (SET in files), PROPS * (PROPS in files), finishes.values()
        )
    return files


def playback_of(performance: Performance, props: Sequence[str]) -> tuple[Takes, Playback]:
    """Return the clips, under the names by which the rules know them, and what the agents do."""
    rules, unit, record = performance.rules, performance.loaded.template.metres_per_unit, performance.record
    clips = {name: replace(one, clip=replace(one.clip, name=name)) for name, one in performance.clips.items()}
    seats = {}
    on_seats = (act.clip for acts in record.acts for act in acts if act.seat)
    for name in {rules.acts.get(act, act) for act in (*rules.seated, *on_seats)} & clips.keys():
        clip = clips[name].clip
        seats[name] = (
            clip.positions[:, clip.base].mean(axis=0) * unit,
            leg_length(clip.skeleton, clip.anatomy) * unit,
        )
    playback = Playback(record, rules, list(clips), props, dict(sorted(seats.items())), performance.own_rules)
    return Takes(tuple(clips.values())), playback


def _static_finishes(statics: StaticMeshes, files: dict[str, bytes]) -> dict[str, Finish]:
    """Return the set's materials, named apart from the characters'. Their images are added to `files`."""

    def apart(path: str) -> str:
        return path.replace(f"{FOLDER}/", f"set_{FOLDER}/", 1)

    textures, finishes = TextureLibrary(lambda path, data: files.update({apart(path): data})), {}
    for name, material in statics.materials.items():
        own = textures.finish(Look(material))
        finishes[name] = Finish(f"Set_{own.name}", own.material, apart(own.texture), apart(own.normal_map))
    return finishes


def _characters(
    performance: Performance, exporter: CrowdExporter, statics: StaticMeshes
) -> Iterator[SceneCharacter]:
    times, anatomy = frame_times(performance.record, exporter.rate), performance.loaded.template.anatomy
    for agent in range(len(performance.people)):
        one = exporter.scene_character(agent)
        movement, keys = performance.movement(agent, one.character, exporter.rate)
        hand = grip(one.character.skeleton, anatomy)
        shown = prop_sizes(acts_of(performance.record, agent), times)
        held = [
            HeldProp(name, *hand, sizes) for name, sizes in shown.items() if hand and name in statics.props
        ]
        yield replace(one, clip=movement.travelling(), weights=keys, props=held)
