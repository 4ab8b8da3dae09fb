"""Putting a simulation's scene together beside the artist's own."""

from __future__ import annotations

import math
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene, Text
from mathutils import Vector

from ...diagnostics import Diagnostic, report
from ...math3d.arrays import Floats
from ...wording import listing
from ..discovery.characters import metres_per_unit
from ..spawn import placement
from ..spawn.character_objects import LABEL, owning_character
from ..storage import species_store
from .baked_actions import BAKED
from .marks import MARK, rendered

_PITCH = math.radians(35)


def beside_open_scene(without: Sequence[str]) -> Scene:
    """Return a new scene that shares the open one's set, but for earlier bakes and the objects named."""
    unwanted = {item for item in bpy.context.scene.objects if item.name in without}

    def prune(collection: Collection) -> None:
        for item in unwanted.intersection(collection.objects):
            collection.objects.unlink(item)
        for child in list(collection.children):
            if BAKED in child:
                collection.children.unlink(child)
            elif unwanted & set(child.all_objects) or any(BAKED in one for one in child.children_recursive):
                collection.children.unlink(child)
                collection.children.link(copy := child.copy())
                prune(copy)

    scene = bpy.context.scene.copy()
    prune(scene.collection)
    return scene


def hide_sources(species_block: Text, scene: Scene) -> None:
    """Put the characters that a species is made of into the scene, hidden. It need not be the open scene."""
    objects = [item for source in species_store.load_sources(species_block) for item in source.objects]
    name = f"{objects[0].name} template"
    hidden = placement.template_collection(species_block) or placement.new_collection(name)
    for item in objects:
        for other in item.users_collection:
            other.objects.unlink(item)
        hidden.objects.link(item)
    species_block["genetic_template"], hidden[MARK] = hidden, "none"
    hidden.hide_viewport = hidden.hide_render = True
    if hidden not in scene.collection.children_recursive:
        scene.collection.children.link(hidden)


def clear_stage(species_block: Text, scene: Scene) -> None:
    """Hide the parents' models, and the collections of rows and family trees, who would stand in a shot."""
    here, hidden = set(rendered(scene)), []
    models = [item for source in species_store.load_sources(species_block) for item in source.objects]
    if here.intersection(models) and not any(item.library for item in models):
        hide_sources(species_block, scene)
        hidden.append(placement.template_collection(species_block))
    labelled = {item.parent for item in scene.objects if LABEL in item and item.parent in here}
    for collection in {collection for rig in labelled for collection in rig.users_collection}:
        foreign = [
            one for one in collection.all_objects if not (owning_character(one) or one.type == "CURVE")
        ]
        if collection != scene.collection and not (foreign or collection.library or BAKED in collection):
            collection.hide_viewport = collection.hide_render = True
            hidden.append(collection)
    if hidden:
        names = listing(sorted(collection.name for collection in hidden if collection))
        report([Diagnostic("note", names, "hidden, so that nobody stands about in the shot.")])


def furnish(scene: Scene, places: Floats) -> None:
    """Add a camera on the (points, 3) places, a sun and a sky, if the scene lacks them."""
    kinds = {item.type: item for item in scene.objects if not item.hide_render}
    scene.camera = scene.camera or kinds.get("CAMERA") or _camera(scene, places)
    if "LIGHT" not in kinds:
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 3.0, (0.8, 0, 0.6)
        scene.collection.objects.link(sun)
    if scene.world is None:
        scene.world = bpy.data.worlds.new("Sky")
        scene.world.color = (0.35, 0.42, 0.5)


def _camera(scene: Scene, places: Floats) -> Object:
    low, high = np.percentile(places, (3, 97), axis=0)
    distance = 1.6 * float(np.linalg.norm(high - low)) + 6 / metres_per_unit(scene)
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.lens, camera.data.clip_end = 40, 20 * distance
    camera.location = Vector((low + high) / 2) + distance * Vector((0, -math.cos(_PITCH), math.sin(_PITCH)))
    camera.rotation_euler = (math.pi / 2 - _PITCH, 0, 0)
    scene.collection.objects.link(camera)
    return camera
