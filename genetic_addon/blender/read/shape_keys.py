"""Reads shape keys as Blender evaluates them."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Mapping, Sequence

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...body.mesh.parts import Driver, Key
from ...formats.gltf.vrm import EXPRESSIONS
from ...math3d.arrays import Floats
from .. import bulk
from ..animation.curves import action_curves
from ..scratch import layer_with, temporary_data

_VALUE_PATH = re.compile(r'key_blocks\["(.*)"\]\.value$')
_SAMPLES = {1: 41, 2: 11, 3: 5}
"""The samples along each axis of a driver's table, by the number of keys that it reads."""


def basis_positions(mesh: bpy.types.Mesh) -> Floats:
    keys = mesh.shape_keys
    return bulk.read(keys.reference_key.points if keys else mesh.vertices, "co", 3)


def read_keys(item: Object, groups: Mapping[str, Floats]) -> dict[str, Key]:
    """Read the relative keys of a mesh object, in its own space. `groups` has the vertex groups' weights."""
    keys = item.data.shape_keys
    if keys is None or not keys.use_relative:
        return {}
    basis = basis_positions(item.data)
    drivers = {_key_name(curve.data_path): curve for curve in _drivers(keys)}
    keyframed = _keyframed(keys)
    expressions = json.loads(item.data.get(EXPRESSIONS, "{}"))
    found = {}
    for block in keys.key_blocks[1:]:
        relative = block.relative_key
        start = basis if relative == keys.reference_key else bulk.read(relative.points, "co", 3)
        offsets = bulk.read(block.points, "co", 3) - start
        if block.vertex_group in groups:
            offsets *= groups[block.vertex_group][:, None]
        curve = drivers.get(block.name)
        driver = _sample(curve, (block.slider_min, block.slider_max)) if curve else None
        animated = block.name in keyframed or bool(curve and not driver and _reads_pose(curve))
        found[block.name] = Key(
            *Key.sparse(offsets),
            value=0.0 if animated or driver else round(block.value, 6),
            range=(round(block.slider_min, 6), round(block.slider_max, 6)),
            muted=block.mute,
            animated=animated,
            driver=driver,
            expressions=expressions.get(block.name, {}),
        )
    return found


def _key_name(path: str) -> str:
    match = _VALUE_PATH.search(path)
    return bpy.utils.unescape_identifier(match[1]) if match else ""


def _drivers(keys: bpy.types.Key) -> list[FCurve]:
    return [curve for curve in keys.animation_data.drivers if not curve.mute] if keys.animation_data else []


def _keyframed(keys: bpy.types.Key) -> set[str]:
    """Return the keys whose value changes in the playing action. Exporters also write constant curves."""
    action = keys.animation_data.action if keys.animation_data else None
    curves = action_curves(action) if action else []
    moving = [curve for curve in curves if len({point.co.y for point in curve.keyframe_points}) > 1]
    return {_key_name(curve.data_path) for curve in moving}


def _reads_pose(curve: FCurve) -> bool:
    return "frame" in curve.driver.expression or any(
        variable.type != "SINGLE_PROP"
        or re.search(r"\.(rotation|location|scale)", variable.targets[0].data_path)
        for variable in curve.driver.variables
    )


def _sample(curve: FCurve, limits: tuple[float, float]) -> Driver | None:
    """Sample a driver that reads only other keys into a table, using a copy of it that reads stand-ins."""
    sources = [_source_key(variable) for variable in curve.driver.variables]
    blocks = {block.name: block for block in sources if block}
    if not all(sources) or len(blocks) not in _SAMPLES:
        return None
    ranges = tuple((block.slider_min, block.slider_max) for block in blocks.values())
    axes = [np.linspace(low, high, _SAMPLES[len(blocks)]) for low, high in ranges]
    slots = [list(blocks).index(block.name) for block in sources if block]
    table = np.clip(_evaluate(curve, slots, list(itertools.product(*axes))), *limits)
    return Driver(tuple(blocks), ranges, table.reshape([len(axis) for axis in axes]))


def _source_key(variable: bpy.types.DriverVariable) -> bpy.types.ShapeKey | None:
    target = variable.targets[0]
    if variable.type != "SINGLE_PROP" or target.id is None or not _key_name(target.data_path):
        return None
    try:
        return target.id.path_resolve(target.data_path.removesuffix(".value"))
    except ValueError:
        return None


def _evaluate(curve: FCurve, slots: Sequence[int], points: Sequence[Sequence[float]]) -> list[float]:
    with temporary_data():
        inputs, output = (bpy.data.objects.new(name, None) for name in ("Inputs", "Output"))
        layer = layer_with([inputs, output])
        copy = output.animation_data_create().drivers.from_existing(src_driver=curve)
        copy.data_path, copy.array_index = "location", 0
        for variable, slot in zip(copy.driver.variables, slots, strict=True):
            target = variable.targets[0]
            target.id_type = "OBJECT"
            target.id, target.data_path = inputs, f"location[{slot}]"
        values = []
        for point in points:
            inputs.location = (*point, 0.0, 0.0)[:3]
            layer.update()
            values.append(output.evaluated_get(layer.depsgraph).location.x)
        return values
