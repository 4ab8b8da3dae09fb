"""Encoding one character as a glb, through Blender's glTF exporter."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...body.template import Template
from ...diagnostics import GeneticError
from ...formats.gltf.corrections import corrected_glb
from ...motion.clip import Clip
from ..animation.actions import write_action
from ..scratch import quiet, scratch_scene
from ..spawn.shape_nodes import SOLID_COLOUR
from .template import build_template


def encode_glb(template: Template, clips: Sequence[Clip]) -> bytes:
    """The glb of a template that is in metres, with these clips as its takes."""
    with scratch_scene() as scene, tempfile.TemporaryDirectory() as folder:
        # Objects and materials are built under numbers, which neither clash with a bone nor get cut short.
        parts = {f"part {number:03}": part for number, part in enumerate(template.parts.values())}
        numbered = {name: replace(part, name=name) for name, part in parts.items()}
        built: Any = build_template(replace(template, name="rig 0", parts=numbered), scene.collection)
        pairs = list(zip(built.meshes, parts.values(), strict=True))
        for item, _ in pairs:
            item.data.color_attributes.remove(item.data.color_attributes[SOLID_COLOUR])
        names = {
            "nodes": {item.name: part.title for item, part in pairs} | {built.rig.name: template.name},
            "meshes": {item.data.name: part.title for item, part in pairs},
            "skins": {built.rig.name: template.name},
            "scenes": {scene.name: "Scene"},
            "materials": {
                material.name: template.materials[name].name
                for item, part in pairs
                for material, name in zip(item.data.materials, part.materials, strict=True)
            },
            "animations": _add_takes(scene, built.rig, clips),
        }
        path = Path(folder) / "character.glb"
        _export(path, tangents=any(material.normal_map for material in template.materials.values()))
        cutouts = {material.name for material in template.materials.values() if material.cutout}
        return corrected_glb(path.read_bytes(), names, cutouts, {clip.name: clip.rate for clip in clips})


def _add_takes(scene: bpy.types.Scene, rig: Any, clips: Sequence[Clip]) -> dict[str, str]:
    """Put each clip on an NLA track of its own, at a frame a second. Returns their names by track."""
    # Each adapted take has its own rate, seldom whole. The exporter knows one, and misreads fractions.
    scene.render.fps, scene.render.fps_base = 1, 1
    names = {}
    for number, clip in enumerate(clips):
        track = rig.animation_data_create().nla_tracks.new()
        track.name = f"take {number}"
        track.strips.new(track.name, 0, write_action(clip, rig, clip.rate, start=0))
        names[track.name] = clip.name
    return names


def _export(path: Path, *, tangents: bool) -> None:
    logging.disable(logging.CRITICAL)
    try:
        with quiet():
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                export_animation_mode="NLA_TRACKS",
                export_vertex_color="ACTIVE",
                export_tangents=tangents,
                export_morph_normal=False,
                export_morph_animation=False,
                export_optimize_animation_size=False,
            )
    except AttributeError as error:
        raise GeneticError(
            "Blender's glTF exporter is turned off. Enable 'glTF 2.0 format' in Preferences, under Add-ons."
        ) from error
    finally:
        logging.disable(logging.NOTSET)
