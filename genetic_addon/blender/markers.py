"""A bare copy of a head, with a marker on each landmark for the artist to drag."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Object, Scene, Text

from ..body.face.model import MIDLINE, Face, opposite
from ..body.template import Template
from ..math3d.arrays import Floats, transformed

_SPECIES, _BODY, _LANDMARK, _START = "genetic_markers", "genetic_body", "genetic_landmark", "genetic_start"
_MARKER_SIZE = 0.022
"""A marker's radius, as a share of the eye span."""
_MOVED = 0.05
"""A marker that is further from its start than this share of its radius was dragged."""


def show_markers(
    species_block: Text,
    scene: Scene,
    body: Template,
    face: Face,
    material_named: Callable[[str], Material | None],
    *,
    mirror: bool,
) -> Object:
    """Put the head above its character, facing -Y, and return it. Its markers slide on its surface."""
    remove_markers(species_block)
    collection = bpy.data.collections.new(f"{body.name} Landmarks")
    collection[_SPECIES], collection[_BODY], collection.hide_render = species_block, body.name, True
    scene.collection.children.link(collection)
    crown, chin = face.landmarks["crown"], face.landmarks["chin_bottom"]
    middle = np.array([face.landmarks["nose_root"][0], *(crown + chin)[1:] / 2])
    head = bpy.data.objects.new(f"{body.name} Head", _head_mesh(body, face, middle, material_named))
    # A body that was resized on reading stands in the scene at about its new size.
    place = middle / np.cbrt(np.linalg.det(body.to_world))
    head.location = transformed(place, body.to_world) + np.array([0, 0, 2 * (crown - chin)[2]])
    head[_START], head.hide_select = middle.tolist(), True
    collection.objects.link(head)
    markers = {name: bpy.data.objects.new(name, None) for name in face.landmarks}
    for name, marker in markers.items():
        marker.parent, marker.location = head, face.landmarks[name] - middle
        marker.empty_display_type, marker.empty_display_size = "SPHERE", _MARKER_SIZE * face.eye_span
        marker.show_in_front = name.startswith("brow")  # A modelled brow would cover it.
        marker.lock_location[0] = mirror and name in MIDLINE
        marker.lock_rotation = marker.lock_scale = (True, True, True)
        if mirror and name.endswith("_r"):
            _follow(marker, markers[opposite(name)], face.landmarks[opposite(name)] - middle)
        marker.constraints.new("SHRINKWRAP").target = head
        marker[_LANDMARK] = name
        collection.objects.link(marker)
    bpy.context.view_layer.update()
    for marker in markers.values():
        marker[_START] = _place(marker).tolist()
    return head


def _follow(marker: Object, leader: Object, start: Floats) -> None:
    """Make a marker mirror the moves of another, which starts here. An uneven face stays uneven."""
    marker.hide_select = True
    for axis, sign in enumerate((-1, 1, 1)):
        driver = marker.driver_add("location", axis).driver
        variable = driver.variables.new()
        variable.targets[0].id, variable.targets[0].data_path = leader, f"location[{axis}]"
        # Blender evaluates so simple an expression without Python, so it needs no leave to run scripts.
        driver.expression = f"{sign} * {variable.name} + {marker.location[axis] - sign * start[axis]:.9f}"


def _head_mesh(body: Template, face: Face, middle: Floats, material_named: Callable[[str], Any]) -> Any:
    corners, uvs, names = [], [], []
    for part in body.parts.values():
        shown = [own[part.name] for own in (face.skin, face.eyes, face.decals) if part.name in own]
        if shown:
            chosen = part.triangles[np.any(shown, axis=0)[part.corners[part.triangles]].all(axis=1)]
            corners.append(part.positions[part.corners[chosen.ravel()]] - middle)
            uvs.append(part.shown_uvs[chosen.ravel()])
            names += [part.materials[slot] for slot in part.face_materials[part.corner_faces[chosen[:, 0]]]]
    points, vertices = np.unique(np.concatenate(corners), axis=0, return_inverse=True)
    materials, slots = np.unique(names, return_inverse=True)
    mesh = bpy.data.meshes.new(f"{body.name} Head")
    mesh.from_pydata(points.tolist(), [], vertices.reshape(-1, 3).tolist(), shade_flat=False)
    mesh.uv_layers.new().uv.foreach_set("vector", np.concatenate(uvs).astype(np.float32).ravel())
    for name in materials.tolist():
        mesh.materials.append(material_named(name))
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    mesh.validate()
    return mesh


def _collection(species_block: Text) -> Collection | None:
    return next((one for one in bpy.data.collections if one.get(_SPECIES) == species_block), None)


def marked_body(species_block: Text) -> str:
    """Return the name of the body whose markers are shown, or an empty string."""
    collection = _collection(species_block)
    return collection[_BODY] if collection else ""


def landmark_of(item: Object | None) -> str:
    """Return the landmark that an object marks, or an empty string."""
    return item.get(_LANDMARK, "") if item else ""


def _place(marker: Object) -> Floats:
    """Return where a marker shows, in the template's space."""
    head = marker.parent
    return np.array(head.matrix_world.inverted_safe() @ marker.matrix_world.translation) + head[_START]


def dragged_markers(species_block: Text) -> Mapping[str, Floats]:
    """Return the place of each marker that was moved, in the template's space."""
    bpy.context.view_layer.update()
    collection, moved = _collection(species_block), {}
    for marker in collection.objects if collection else ():
        if _LANDMARK in marker and marker.parent and _START in marker.parent:
            place = _place(marker)
            if np.linalg.norm(place - marker[_START]) > _MOVED * marker.empty_display_size:
                moved[marker[_LANDMARK]] = place
    return moved


def remove_markers(species_block: Text) -> None:
    """Remove the head and its markers. Anything that the artist put beside them stays in the scene."""
    if collection := _collection(species_block):
        ours = [item for item in collection.objects if _START in item]
        for item in {*collection.objects} - {*ours}:
            if len(item.users_collection) == 1:
                bpy.context.scene.collection.objects.link(item)
        for child in collection.children:
            bpy.context.scene.collection.children.link(child)
        meshes = [item.data for item in ours if item.data and item.data.users == 1]
        bpy.data.batch_remove([*ours, *meshes, collection])
