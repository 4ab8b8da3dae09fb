"""Plain scenery for the presets: paving, houses, stalls, benches and trees.

Each piece is in metres, stands on its origin and faces -Y. Its colours are a colour attribute.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import bpy
import numpy as np

from ...life.navigation.journeys import chance
from ...math3d.arrays import Floats
from .. import bulk
from ..materials import shaders

_MATERIAL, _ATTRIBUTE = "Genetic Scenery", "Colour"
_BOX = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_WOOD, _DARK, _STONE, _LINEN = (0.2, 0.11, 0.05), (0.015, 0.02, 0.03), (0.33, 0.3, 0.26), (0.8, 0.76, 0.66)
_PLASTER = ((0.68, 0.52, 0.33), (0.6, 0.3, 0.2), (0.72, 0.68, 0.58), (0.36, 0.43, 0.44), (0.7, 0.5, 0.2))
_PAINT = ((0.45, 0.04, 0.03), (0.04, 0.2, 0.1), (0.04, 0.12, 0.3), (0.7, 0.35, 0.03))
_FRUIT = ((0.8, 0.25, 0.02), (0.5, 0.02, 0.02), (0.2, 0.4, 0.04), (0.8, 0.6, 0.05), (0.15, 0.03, 0.15))
_Span = tuple[float, float]


class _Shape:
    """Gathers coloured quads."""

    def __init__(self, key: str) -> None:
        self._key, self._draws = key, itertools.count()
        self.quads: list[Floats] = []
        self.colours: list[Floats] = []

    def draw(self) -> float:
        return chance(self._key, next(self._draws))

    def pick(self, colours: Sequence[Sequence[float]]) -> Sequence[float]:
        return colours[int(self.draw() * len(colours))]

    def add(self, quads: Floats, colour: Sequence[float] | Floats, mottle: float = 0.1) -> None:
        self.quads.append(quads)
        self.colours.append(np.tile(np.array(colour) * (1 + mottle * (2 * self.draw() - 1)), (len(quads), 1)))

    def box(self, x: _Span, y: _Span, z: _Span, colour: Sequence[float], rise: float = 0.0) -> None:
        """Add a box, whose back is higher than its front by `rise`."""
        corners = np.array(list(itertools.product(x, y, z)), float)
        corners[corners[:, 1] == y[1], 2] += rise
        self.add(corners[_BOX], colour)

    def ball(self, centre: Sequence[float], radius: float, colour: Sequence[float], sides: int = 6) -> None:
        around, up = np.meshgrid(np.linspace(0, 2 * np.pi, sides + 1), np.linspace(-1.45, 1.45, sides - 1))
        grid = np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], axis=-1)
        quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
        self.add(quads.reshape(-1, 4, 3) * radius + centre, colour, 0.3)


def _paving(shape: _Shape, width: float, depth: float) -> None:
    for row, y in enumerate(np.arange(-depth / 2, depth / 2, 0.7).tolist()):
        joints = np.clip(
            np.arange(-width / 2 - 0.55 * (row % 2), width / 2 + 1.1, 1.1), -width / 2, width / 2
        )
        for left, right in itertools.pairwise(np.unique(joints).tolist()):
            flag = np.array([[(left, y, 0), (right, y, 0), (right, y + 0.7, 0), (left, y + 0.7, 0)]])
            shape.add(flag, (0.27, 0.245, 0.21), 0.16)


def _houses(shape: _Shape, width: float, depth: float) -> None:
    """Add a terrace of houses, whose fronts are at y = 0."""
    count = max(round(width / 6.5), 1)
    for left, right in itertools.pairwise(np.linspace(-width / 2, width / 2, count + 1).tolist()):
        floors, front, paint = 2 + (shape.draw() < 0.55), 0.35 * shape.draw(), shape.pick(_PAINT)
        top = 3.0 * floors + 0.3 + 0.6 * shape.draw()
        shape.box((left, right), (front, depth), (0, top), shape.pick(_PLASTER))
        shape.box((left, right), (front - 0.05, front), (0, 0.6), _STONE)
        shape.box((left, right), (front - 0.08, front), (3.0, 3.15), _LINEN)
        shape.box((left, right), (front - 0.45, depth), (top - 0.1, top + 0.1), (0.3, 0.09, 0.05), 2.2)
        door = int(3 * shape.draw())
        for floor, bay in itertools.product(range(floors), range(3)):
            x, z = left + (bay + 0.5) * (right - left) / 3, 3.0 * floor + 1.0
            low = 0 if (floor, bay) == (0, door) else z
            shape.box((x - 0.52, x + 0.52), (front - 0.07, front), (max(low - 0.1, 0), z + 1.5), _LINEN)
            shape.box((x - 0.43, x + 0.43), (front - 0.09, front), (low, z + 1.4), _DARK if low else _WOOD)
            if low:
                shape.box((x - 0.02, x + 0.02), (front - 0.1, front), (z, z + 1.4), _LINEN)
                shape.box((x - 0.43, x + 0.43), (front - 0.1, front), (z + 0.9, z + 0.94), _LINEN)
            for side in (x - 0.92, x + 0.54) if floor else ():
                shape.box((side, side + 0.38), (front - 0.06, front), (z, z + 1.4), paint)


def _stall(shape: _Shape, width: float, depth: float) -> None:
    """Add a counter with fruit, under an awning that also covers the stallholder behind it."""
    half, paint = width / 2, shape.pick(_PAINT)
    shape.box((-half, half), (-depth / 2, depth / 2), (0.78, 0.85), _WOOD)
    for left, right in itertools.pairwise(np.linspace(-half, half, 9).tolist()):
        shape.box((left, right - 0.015), (0.04 - depth / 2, depth / 2 - 0.04), (0, 0.78), _WOOD)
    for x in (-half, half - 0.06):
        shape.box((x, x + 0.06), (depth / 2 - 0.06, depth / 2), (0, 2.48), _WOOD)
    for stripe, (left, right) in enumerate(
        itertools.pairwise(np.linspace(-half - 0.2, half + 0.2, 12).tolist())
    ):
        colour = _LINEN if stripe % 2 else paint
        shape.box((left, right), (-depth / 2 - 0.5, depth / 2 + 1.0), (2.25, 2.27), colour, 0.42)
        shape.box((left, right), (-depth / 2 - 0.51, -depth / 2 - 0.5), (2.07, 2.26), colour)
    for left, right in itertools.pairwise(np.linspace(0.08 - half, half - 0.08, 5).tolist()):
        shape.box((left + 0.02, right - 0.02), (-0.34, 0.28), (0.85, 0.94), (0.4, 0.26, 0.12), 0.06)
        fruit = shape.pick(_FRUIT)
        for x, y in itertools.product(np.linspace(left + 0.09, right - 0.09, 5), np.linspace(-0.27, 0.21, 5)):
            shape.ball((x, y, 0.98 + 0.1 * y + 0.04 * shape.draw()), 0.055, fruit, 5)


def _bench(shape: _Shape, width: float, depth: float) -> None:
    shape.box((-width / 2, width / 2), (-depth / 2, depth / 2), (0.37, 0.42), _WOOD)
    for x in (0.1 - width / 2, width / 2 - 0.16):
        shape.box((x, x + 0.06), (0.03 - depth / 2, depth / 2), (0, 0.36), _DARK)
        shape.box((x, x + 0.06), (depth / 2 + 0.04, depth / 2 + 0.08), (0, 0.88), _DARK)
    shape.box((-width / 2, width / 2), (depth / 2, depth / 2 + 0.04), (0.55, 0.88), _WOOD)


def _tree(shape: _Shape, width: float, depth: float) -> None:
    shape.box((-0.14, 0.14), (-0.14, 0.14), (0, 3.6), (0.08, 0.055, 0.035))
    for _ in range(90):
        way = np.array([shape.draw(), shape.draw(), shape.draw()]) - 0.5
        centre = way / np.linalg.norm(way) * (0.6 + shape.draw()) * (1, 1, 0.8) + (0, 0, 4.4)
        shape.ball(centre.tolist(), 0.25 + 0.3 * shape.draw(), (0.08, 0.17, 0.035), 5)


_PIECES: dict[str, Callable[[_Shape, float, float], None]] = {
    "Paving": _paving,
    "Houses": _houses,
    "Stall": _stall,
    "Bench": _bench,
    "Tree": _tree,
}


def new_piece(kind: str, width: float, depth: float, number: int) -> bpy.types.Object:
    """Return an object that is in no collection yet. Each `number` gives other colours."""
    _PIECES[kind](shape := _Shape(f"{kind} {number}"), width, depth)
    points, colours = np.concatenate(shape.quads).reshape(-1, 3), np.concatenate(shape.colours)
    mesh = bulk.new_mesh(kind, points, np.arange(len(points)), np.full(len(colours), 4))
    mesh.shade_flat()
    layer = mesh.color_attributes.new(_ATTRIBUTE, "FLOAT_COLOR", "POINT")
    bulk.write(layer.data, "color", np.pad(colours.repeat(4, axis=0), ((0, 0), (0, 1)), constant_values=1))
    mesh.color_attributes.active_color, mesh.color_attributes.render_color_index = layer, 0
    mesh.materials.append(_material())
    return bpy.data.objects.new(kind, mesh)


def _material() -> bpy.types.Material:
    material: bpy.types.Material | None = bpy.data.materials.get((_MATERIAL, None))
    if material is None:
        material = shaders.new_material(_MATERIAL)
        shader, colours = shaders.main_shader(material), material.node_tree.nodes.new("ShaderNodeVertexColor")
        colours.layer_name, material.diffuse_color = _ATTRIBUTE, (*_STONE, 1)
        material.node_tree.links.new(colours.outputs[0], shaders.colour_input(shader))
        if shader and (roughness := shaders.named_input(shader, "Roughness")):
            roughness.default_value = 0.85
    return material
