"""A spawned character's expressions are properties of its rig that drive keys on its own positions.

A key costs as much as the positions themselves, so only those in use exist.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, ShapeKey, Text
from mathutils import Matrix

from ...formats.text.tables import check_version
from ...math3d.arrays import Floats
from ...math3d.rotations import from_vectors, to_vectors
from .. import bulk
from ..storage import species_store

PREFIX = "face:"
FORMAT = 1
_LIBRARY = "genetic_faces"
"""The property of a species' data-block that holds the expressions that the artist has saved."""


def property_name(expression: str) -> str:
    return (PREFIX + expression).encode()[:63].decode(errors="ignore")


def path_of(expression: str) -> str:
    """Return the data path from the rig to an expression, for a driver or a keyframe."""
    return f'["{bpy.utils.escape_identifier(property_name(expression))}"]'


def in_use(rig: Object) -> list[str]:
    return list(rig.get("genetic_expressions", ()))


def value_of(rig: Any, expression: str) -> float:
    return rig.get(property_name(expression), 0.0)


def add(rig: Object, expression: str, value: float, limits: tuple[float, float]) -> None:
    """Add the expression's property to the rig. Its keys are made when the character is next redeveloped."""
    rig["genetic_expressions"] = dict.fromkeys([*in_use(rig), expression], True)
    name, (low, high) = property_name(expression), limits
    rig[name] = float(value)
    about = f"How much of {expression} this character shows"
    rig.id_properties_ui(name).update(min=low, max=high, soft_min=low, soft_max=high, description=about)
    rig.update_tag()


def remove(rig: Object, expression: str) -> None:
    rig.get("genetic_expressions", {}).pop(expression, None)
    rig.pop(property_name(expression), None)


def write_keys(own: Object, rig: Object, basis: Floats, offsets: Mapping[str, Floats]) -> None:
    """Leave a positions object with exactly these keys, each (vertices, 3)."""
    keys = own.data.shape_keys
    if keys and set(keys.key_blocks.keys()[1:]) != offsets.keys():
        remove_keys(own)
        bulk.write(own.data.vertices, "co", basis)
    if not offsets:
        return
    if own.data.shape_keys is None:
        own.shape_key_add(name="Basis", from_mix=False)
        for name in offsets:
            block = own.shape_key_add(name=name, from_mix=False)
            block.slider_min, block.slider_max = -10, 10
            drive(block, rig, path_of(name))
    first, *others = own.data.shape_keys.key_blocks
    bulk.write(first.data, "co", basis)
    for block in others:
        bulk.write(block.data, "co", basis + offsets[block.name])


def remove_keys(item: Object) -> None:
    """Remove the keys one by one: `shape_key_clear` leaves a data-block that makes the next save fail."""
    keys = item.data.shape_keys
    if keys:
        keys.animation_data_clear()
        for block in list(keys.key_blocks)[::-1]:
            item.shape_key_remove(block)


def drive(block: ShapeKey, source: ID, path: str) -> None:
    """Drive a key's value with a driver that needs no Python, and so runs in a file that is not trusted."""
    driver = block.driver_add("value").driver
    driver.type = "AVERAGE"
    target = driver.variables.new().targets[0]
    target.id_type = source.id_type
    target.id, target.data_path = source, path


def retarget(own: Object, rig: Object) -> None:
    keys = own.data.shape_keys
    for curve in keys.animation_data.drivers if keys and keys.animation_data else ():
        curve.driver.variables[0].targets[0].id = rig


def pose_of(rig: Object, bone: str) -> Floats:
    """Return a bone's (6,) pose: its rotation vector in degrees, then its location."""
    matrix = rig.pose.bones[bone].matrix_basis.normalized()
    return np.append(np.degrees(to_vectors(np.array(matrix.to_3x3()))), matrix.translation[:])


def set_pose(rig: Object, bone: str, pose: Floats) -> None:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = from_vectors(np.radians(pose[:3])), pose[3:]
    rig.pose.bones[bone].matrix_basis = Matrix(matrix.tolist())


def species_block_named(species: str, species_blocks: Iterable[Text]) -> Text | None:
    named = (one for one in species_blocks if species_store.load_tables(one)["species"]["name"] == species)
    return next(named, None)


def load_library(species_block: Text) -> dict[str, Any]:
    """Return the expressions that the artist has saved, as a recipe's [expressions] table."""
    stored = species_block.get(_LIBRARY)
    if not stored:
        return {}
    with species_store.undamaged(species_block):
        check_version(stored.to_dict(), FORMAT, f"The library of expressions on '{species_block.name}'")
        return json.loads(stored["expressions"])


def save_library(species_block: Text, table: Mapping[str, Any]) -> None:
    species_store.check_writable(species_block)
    load_library(species_block)  # Refuses a newer one.
    species_block[_LIBRARY] = {"format": FORMAT, "expressions": json.dumps(table)}
