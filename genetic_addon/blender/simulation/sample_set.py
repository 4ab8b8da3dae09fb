"""Appending the sample village to the artist's scene."""

from __future__ import annotations

from pathlib import Path

import bpy
from bpy.types import Scene

from ...diagnostics import GeneticError
from ..discovery.characters import metres_per_unit
from ..read.untrusted import without_python
from ..scratch import all_or_nothing, quiet
from .marks import layers
from .smart_objects import INSTITUTION

SAMPLE = "genetic_sample_village"


def append_set(path: Path, scene: Scene) -> None:
    """Append a file's set, with its institution, in a collection of its own."""
    if any(SAMPLE in collection for collection in scene.collection.children_recursive):
        raise GeneticError("The sample village is in this scene already. Press Simulate.")
    with all_or_nothing():
        try:
            with without_python(), quiet(), bpy.data.libraries.load(str(path)) as (inside, wanted):
                wanted.scenes = inside.scenes[:1]
        except (OSError, ValueError) as error:
            reason = "it is missing, or it is the open file"
            raise GeneticError(f"Cannot append from {path}: {reason}.") from error
    source, village = wanted.scenes[0], bpy.data.collections.new("Village")
    village[SAMPLE] = True
    for collection in source.collection.children:
        village.children.link(collection)
    for item in source.collection.objects:
        village.objects.link(item)
    scene.collection.children.link(village)
    hidden = {one.collection for one in layers(source.view_layers[0].layer_collection) if one.hide_viewport}
    for layer in layers(bpy.context.view_layer.layer_collection):
        layer.hide_viewport |= layer.collection in hidden
    if (size := metres_per_unit(source) / metres_per_unit(scene)) != 1:
        for item in [item for item in village.all_objects if item.parent is None]:
            item.location, item.scale = item.location * size, item.scale * size
    if INSTITUTION in source and INSTITUTION not in scene:
        scene[INSTITUTION] = source[INSTITUTION]
    scene.camera, scene.world = scene.camera or source.camera, scene.world or source.world
    bpy.data.scenes.remove(source)
