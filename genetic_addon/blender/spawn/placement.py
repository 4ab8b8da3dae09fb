"""Puts spawned characters into the scene: collections, places, names and the lines of a family tree."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene, Text

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats
from ..materials import shaders
from ..read.untrusted import without_python
from ..scratch import all_or_nothing, quiet
from ..storage import species_store
from . import character_objects
from .character_objects import LABEL, CharacterObject

_RENDER_LABELS = "genetic_render_labels"
_INK = "Genetic Ink"
_INK_COLOUR = (1.0, 0.75, 0.35, 1.0)
"""This colour shows against a dark viewport and a bright sky."""


def new_collection(name: str) -> Collection:
    """Return a collection that is in no scene yet, so that filling it makes Blender evaluate nothing."""
    return bpy.data.collections.new(name)


def stand(character: CharacterObject, place: Floats, heading: float = 0.0) -> None:
    character.rig.location, character.rig.rotation_euler = tuple(place), (0, 0, heading)


def free_place(
    scene: Scene, width: float, depth: float, margin: float, ignored: Sequence[Object] = ()
) -> Floats:
    """Return the (3,) middle of a plot at the 3D cursor or, if that is taken, to the right of everything."""
    middle = np.array(scene.cursor.location)
    others = [item for item in scene.objects if item.parent is None and _is_in_the_way(item, margin)]
    taken = np.array([item.location for item in others if item not in ignored]).reshape(-1, 3)
    # What stands in front of a plot or behind it would hide it or clutter it.
    if (np.abs(taken - middle)[:, :2] < (width / 2 + margin, depth / 2 + 4 * margin)).all(axis=1).any():
        middle[0] = taken[:, 0].max() + 2 * margin + width / 2
    return middle


def _is_in_the_way(item: Object, size: float) -> bool:
    """Characters and furniture are in the way; the ground and the room are not."""
    if character_objects.CHARACTER in item or (item.type == "ARMATURE" and item.visible_get()):
        return not item.hide_viewport
    return item.type == "MESH" and item.dimensions.z > size / 4 and max(item.dimensions[:]) < 3 * size


def add_label(character: CharacterObject, text: str, size: float, collection: Collection) -> None:
    """Write a name upright under a character's feet."""
    curve = bpy.data.curves.new(f"{character.rig.name} label", "FONT")
    curve.body, curve.size, curve.resolution_u = text, size, 3
    curve.align_x, curve.align_y = "CENTER", "TOP"
    curve.offset_y = -0.6 * size
    item = _add_curve_object(curve, collection)
    item[LABEL] = True
    item.parent = character.rig
    item.rotation_euler = (np.pi / 2, 0, 0)


def add_lines(name: str, lines: Iterable[Floats], thickness: float, collection: Collection) -> None:
    """Draw lines, each (points, 3), as one curve object."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", thickness / 2, 1
    for line in lines:
        # Each straight piece is its own spline, since a bevel pinches at corners.
        for ends in pairwise(line):
            spline = curve.splines.new("POLY")
            spline.points.add(1)
            spline.points.foreach_set("co", np.pad(ends, ((0, 0), (0, 1)), constant_values=1).ravel())
    _add_curve_object(curve, collection)


def _add_curve_object(curve: bpy.types.Curve, collection: Collection) -> Object:
    material: bpy.types.Material | None = bpy.data.materials.get((_INK, None))
    if material is None:
        material = shaders.new_material(_INK)
        material.diffuse_color = _INK_COLOUR
        shaders.colour_input(shaders.main_shader(material)).default_value = _INK_COLOUR
    curve.materials.append(material)
    item = bpy.data.objects.new(curve.name, curve)
    item.color, item.hide_render = _INK_COLOUR, True
    collection.objects.link(item)
    return item


def renders_labels(scene: Scene) -> bool:
    return bool(scene.get(_RENDER_LABELS))


def render_labels(scene: Scene, shown: bool) -> None:
    """Say whether the scene's names and family lines show in renders, and those that are spawned later."""
    scene[_RENDER_LABELS] = shown
    update_labels(scene, scene.collection)


def update_labels(scene: Scene, collection: Collection) -> None:
    """Make the collection's names and family lines follow the scene's choice for renders."""
    for item in list(collection.all_objects):
        if LABEL in item or (item.type == "CURVE" and _INK in item.data.materials):
            item.hide_render = not renders_labels(scene)


def select(characters: Sequence[CharacterObject], *, whole: bool, extend: bool = False) -> None:
    """Select the characters' rigs and, if `whole`, their children. The first becomes active."""
    layer = bpy.context.view_layer
    layer.update()
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        return  # The artist is in the middle of something.
    for item in () if extend else list(layer.objects.selected):
        item.select_set(False)
    here = set(layer.objects)
    rigs = [character.rig for character in characters if character.rig in here]
    children = character_objects.children_of(characters).values() if whole else ()
    for item in (*rigs, *(child for items in children for child in items if child in here)):
        item.select_set(True)
    if rigs:
        layer.objects.active = rigs[0]


def show_template(species_block: Text, scene: Scene, shown: bool) -> None:
    """Show or hide the template. It moves to its own collection, so that each part keeps its visibility."""
    objects = species_store.load_sources(species_block)[0].objects
    collection = template_collection(species_block)
    if collection is None:
        collection = species_block["genetic_template"] = new_collection(f"{objects[0].name} template")
    if collection not in scene.collection.children_recursive:
        scene.collection.children.link(collection)
    layer = bpy.context.view_layer
    unseen = [item for item in objects if item.name in layer.objects and item.hide_get()]
    for item in objects:
        others = [other for other in item.users_collection if other != collection]
        if collection not in item.users_collection:
            collection.objects.link(item)
        for other in others:
            if not other.library:
                other.objects.unlink(item)
    layer.update()
    for item in objects:
        item.hide_set(item in unseen or item.hide_render)
    collection.hide_viewport = collection.hide_render = not shown


def template_collection(species_block: Text) -> Collection | None:
    return species_block.get("genetic_template")


def append_species(path: Path, scene: Scene) -> tuple[Text, list[CharacterObject]]:
    """Bring in a file's species and collections, and find room for its row of characters."""
    with all_or_nothing():
        try:
            with without_python(), quiet(), bpy.data.libraries.load(str(path)) as (inside, wanted):
                wanted.texts, wanted.collections = list(inside.texts), list(inside.collections)
        except (OSError, ValueError) as error:
            raise GeneticError(
                f"Cannot append from {path}: it is missing, damaged, or the open file. Start a new file."
            ) from error
        species_block = next(filter(species_store.is_species_block, wanted.texts), None)
        if species_block is None:
            raise GeneticError(f"{path} holds no species. Install the add-on again.")
    species_block.use_fake_user = True
    for collection in wanted.collections:
        scene.collection.children.link(collection)
        update_labels(scene, collection)
    characters = character_objects.spawned(species_block)
    rigs = [character.rig for character in characters]
    width = float(np.ptp([rig.location.x for rig in rigs]))
    column = width / (len(rigs) - 1)
    shift = free_place(scene, width + column, 0, column, rigs)
    for character in characters:
        stand(character, shift + character.rig.location)
    return species_block, characters
