"""Renders a labelled picture of a crowd: each character whole, at one scale, beside its portrait."""

from __future__ import annotations

import contextlib
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler

from ...body.develop.character import Character
from ...body.develop.compiled_species import CompiledSpecies
from ...body.face.shaping.portrait import portrait_frame
from ...body.mesh.normals import Normals
from ...formats.images.textures import Finish
from ...genetics.genes import Colour
from ...math3d.arrays import Bools, Floats
from ...math3d.colour import from_hex
from ...math3d.vectors import unit
from .. import bulk
from ..materials.shaders import new_material, seen_from_front
from ..scratch import quiet, scratch_scene

_PAPER, _CARD, _PARENT_CARD, _INK, _FAINT_INK = from_hex("F4F2EE", "CDD5DB", "E3D3B4", "1E2226", "596168")
_BACKDROP = from_hex("AEB8C0")[0]
"""Behind a portrait. It is a middle grey, against which both dark and pale skin stand out."""
TURN = 14.0
"""The degrees by which people are turned, which shows the nose and the jaw better than a front view."""
_WIDTH = 1.25
"""The width of a card whose height is 1."""
_PERSON = (0.02, 0.04, 0.75, 0.92)
_ANIMAL = (0.04, 0.3, 1.17, 0.66)
_PORTRAIT = (0.51, 0.25, 0.72, 0.72)
"""Left, bottom, width and height on a card. Outstretched arms may reach behind the portrait."""
_FILL = unit(np.array([0.7, -0.7, 0.15]))
"""The direction to the soft light that opens the shadows of the sun."""
_LENS = 4.0
"""A portrait is seen from so many times its width away. Without perspective, every face looks broad."""
_RAYS = 20e6
"""The camera rays of a whole sheet, which take one core about half a minute."""
_FAR = 60.0
"""Whole characters stand this far behind the portraits, whose shadows then fall beside the sheet."""


@dataclass(frozen=True, eq=False)
class SheetEntry:
    character: Character
    finishes: Mapping[str, Finish]
    folder: Path
    """Where the finishes' textures are."""
    title: str
    lines: tuple[str, ...]
    is_founder: bool = False


def render_contact_sheet(
    compiled: CompiledSpecies,
    entries: Sequence[SheetEntry],
    path: Path,
    columns: int = 0,
    turn: float = TURN,
    pixels: int = 0,
) -> None:
    """Render the sheet with Cycles, which needs no display. Without `columns`, it is about square.

    People are turned by `turn` degrees. `pixels` is the height of a card, which otherwise suits their number.
    """
    columns = columns or min(len(entries), max(math.ceil(math.sqrt(len(entries) * 0.9)), 4))
    rows = math.ceil(len(entries) / columns)
    person = compiled.template.anatomy.upright or len(compiled.template.skeleton) == 1
    # An animal is long or has wings, so it takes the whole card, seen from the side and a little above.
    angles, frame = ((0, 0, -turn), _PERSON) if person else ((22, 0, -58), _ANIMAL)
    view = np.array(Euler(np.radians(angles).tolist(), "ZYX").to_matrix(), np.float32)
    bodies = [np.concatenate([*entry.character.shapes.values()]) @ view.T for entry in entries]
    bodies = [body - body.min(axis=0) for body in bodies]
    widest, _, tallest = np.max([body.max(axis=0) for body in bodies], axis=0)
    scale = min(frame[3] / tallest, frame[2] / widest)
    if person:  # What stands as low as the labels must end before them.
        reach = max(body[body[:, 2] * scale < _PORTRAIT[1] - frame[1], 0].max() for body in bodies)
        scale = min(scale, (_PORTRAIT[0] - frame[0]) / max(reach, 1e-9))
    with scratch_scene() as scene:
        sheet = _SheetScene(scene, compiled, view, portraits=person)
        sheet.panel(np.array([0, _FAR + 4, 0]), columns * _WIDTH, rows, _PAPER)
        for number, entry in enumerate(entries):
            sheet.card(entry, np.array([number % columns * _WIDTH, 0, rows - 1 - number // columns]), scale)
        pixels = pixels or int(np.clip(2600 / (columns * _WIDTH), 220, 420))
        _render(scene, columns * _WIDTH, rows, pixels, path)


def render_creature_sheet(
    cards: Sequence[tuple[CompiledSpecies, SheetEntry]], path: Path, columns: int, pixels: int
) -> None:
    """Render creatures that are each of a species of their own, at one scale. A card is `pixels` high."""
    rows = math.ceil(len(cards) / columns)
    view = np.array(Euler(np.radians((16, 0, -58)).tolist(), "ZYX").to_matrix(), np.float32)
    sizes = [
        np.ptp(np.concatenate([*entry.character.shapes.values()]) @ view.T, axis=0) for _, entry in cards
    ]
    widest, _, tallest = np.max(sizes, axis=0)
    scale = min(_ANIMAL[3] / tallest, _ANIMAL[2] / widest)
    with scratch_scene() as scene:
        for number, (compiled, entry) in enumerate(cards):
            sheet = _SheetScene(scene, compiled, view, portraits=False)
            sheet.card(entry, np.array([number % columns * _WIDTH, 0, rows - 1 - number // columns]), scale)
        sheet.panel(np.array([0, _FAR + 4, 0]), columns * _WIDTH, rows, _PAPER)
        _render(scene, columns * _WIDTH, rows, pixels, path)


def portrait_box(number: int, columns: int, width: int) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom pixel of an entry's portrait, on a sheet of this width."""
    left, top = number % columns * _WIDTH + _PORTRAIT[0], number // columns + 1 - _PORTRAIT[1] - _PORTRAIT[3]
    x, y, side = (round(at * width / (columns * _WIDTH)) for at in (left, top, _PORTRAIT[2]))
    return x, y, x + side, y + side


class _SheetScene:
    def __init__(
        self, scene: bpy.types.Scene, compiled: CompiledSpecies, view: Floats, portraits: bool
    ) -> None:
        self.scene, self.compiled, self.view = scene, compiled, view
        self.portraits = portraits
        self.materials: dict[object, bpy.types.Material] = {}
        self.normals: dict[str, Normals] = {}

    def panel(self, corner: Floats, width: float, height: float, colour: Colour) -> None:
        corners = corner + np.array([(0, 0, 0), (width, 0, 0), (width, 0, height), (0, 0, height)])
        mesh = bulk.new_mesh("Panel", corners, np.arange(4), np.array([4]))
        mesh.materials.append(self._ink(colour))
        self._place(mesh)

    def card(self, entry: SheetEntry, corner: Floats, scale: float) -> None:
        background = _PARENT_CARD if entry.is_founder else _CARD
        self.panel(corner + np.array([0.01, _FAR + 3, 0.01]), _WIDTH - 0.02, 0.98, background)
        left = corner + np.array([_PORTRAIT[0], -2, 0])
        self._text(entry.title, left + np.array([0, 0, 0.175]), 0.07, _INK)
        for number, line in enumerate(entry.lines):
            self._text(line, left + np.array([0, 0, 0.108 - 0.062 * number]), 0.056, _FAINT_INK)

        shapes = {name: shape @ self.view.T for name, shape in entry.character.shapes.items()}
        points = np.concatenate([*shapes.values()]) * scale
        low, width = points.min(axis=0), float(np.ptp(points[:, 0]))
        frame = _PERSON if self.portraits else _ANIMAL
        room = _PORTRAIT[0] - frame[0] if self.portraits else frame[2]
        foot = corner + np.array([frame[0] + max(room - width, 0) / 2 - low[0], _FAR, frame[1] - low[2]])
        centre, size = portrait_frame(self.compiled.body(entry.character.body).template, shapes)
        if self.portraits:
            self.panel(corner + np.array([_PORTRAIT[0], 3, _PORTRAIT[1]]), *_PORTRAIT[2:], _BACKDROP)
        window = corner + np.array([_PORTRAIT[0] + _PORTRAIT[2] / 2, 0, _PORTRAIT[1] + _PORTRAIT[3] / 2])
        for name, shape in shapes.items():
            part = self.compiled.parts[name].part
            if name not in self.normals:
                self.normals[name] = Normals.of(part, np.ones(len(part.face_sizes), bool))
            by_fan = self.normals[name](entry.character.shapes[name]) @ self.view.T
            normals = by_fan[self.normals[name].fans]
            faces = part.faces_without(part.hidden_by(entry.character.masks[name]))
            self._part(entry, name, foot + shape * scale, normals, faces)
            if not self.portraits:
                continue
            close = (shape - centre) / size
            close[:, ::2] /= np.maximum(1 + close[:, 1:2] / _LENS, 0.5)
            outside = np.max(np.abs(close) - (0.5, 1.5, 0.5), axis=1) > 0
            seen = faces & ~part.faces_without(~outside)
            cropped = close.clip((-0.5, -2, -0.5), (0.5, 2, 0.5))
            self._part(entry, name, window + cropped * _PORTRAIT[2], normals, seen)

    def _part(self, entry: SheetEntry, name: str, positions: Floats, normals: Floats, faces: Bools) -> None:
        part = self.compiled.parts[name].part
        kept = faces[part.corner_faces]
        if not kept.any():
            return
        used, corners = np.unique(part.corners[kept], return_inverse=True)
        mesh = bulk.new_mesh(name, positions[used], corners, part.face_sizes[faces])
        mesh.shade_smooth()
        bulk.write(mesh.polygons, "material_index", part.face_materials[faces], np.int32)
        bulk.write(mesh.attributes.new("facing", "FLOAT_VECTOR", "CORNER").data, "vector", normals[kept])
        bulk.write(mesh.attributes.new("ambient", "FLOAT", "CORNER").data, "value", _ambient(normals[kept]))
        if part.uvs:
            bulk.write(mesh.uv_layers.new().uv, "vector", part.shown_uvs[kept])
        for material in part.materials:
            mesh.materials.append(self._surface(entry.finishes[material], entry.folder))
        self._place(mesh)

    def _place(self, data: bpy.types.ID) -> bpy.types.Object:
        item = bpy.data.objects.new(data.name, data)
        self.scene.collection.objects.link(item)
        return item

    def _text(self, words: str, place: Floats, size: float, colour: Colour) -> None:
        text = bpy.data.curves.new("Label", "FONT")
        text.body, text.size = words, min(size, 2.15 * _PORTRAIT[2] / max(len(words), 1))
        text.resolution_u = 3
        text.materials.append(self._ink(colour))
        item = self._place(text)
        item.location, item.rotation_euler = place.tolist(), (math.pi / 2, 0, 0)
        item.visible_shadow = False

    def _new_material(self, key: object, shader: str) -> tuple[bpy.types.NodeTree, bpy.types.Node]:
        self.materials[key] = material = new_material("Contact sheet")
        material.cycles.emission_sampling = "NONE"
        tree = material.node_tree
        tree.nodes.clear()
        node = tree.nodes.new(shader)
        tree.links.new(node.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs[0])
        return tree, node

    def _ink(self, colour: Colour) -> bpy.types.Material:
        if colour not in self.materials:
            self._new_material(colour, "ShaderNodeEmission")[1].inputs[0].default_value = (*colour, 1)
        return self.materials[colour]

    def _surface(self, finish: Finish, folder: Path) -> bpy.types.Material:
        """Return a material that fakes soft light by glowing in its own colour, which adds no noise."""
        key = (folder, finish.name, finish.normal_map)
        if key in self.materials:
            return self.materials[key]
        tree, shader = self._new_material(key, "ShaderNodeBsdfPrincipled")

        def attribute(name: str) -> bpy.types.Node:
            node = tree.nodes.new("ShaderNodeAttribute")
            node.attribute_name = name
            return node

        def texture(path: str) -> bpy.types.Node:
            node = tree.nodes.new("ShaderNodeTexImage")
            node.image = bpy.data.images.load(str((folder / path).resolve()), check_existing=True)
            return node

        inputs, normal = shader.inputs, attribute("facing").outputs["Vector"]
        if finish.normal_map:
            normal = _tilted(tree, normal, texture(finish.normal_map))
        tree.links.new(normal, inputs["Normal"])
        tree.links.new(attribute("ambient").outputs["Fac"], inputs["Emission Strength"])
        inputs["Roughness"].default_value = float(np.clip(finish.material.roughness, 0.45, 0.6))
        inputs["Specular IOR Level"].default_value = 0.15  # Highlights are what shows the form of dark skin.
        inputs["Alpha"].default_value = finish.material.alpha
        colour = (*finish.material.colour, 1)
        inputs["Base Color"].default_value = inputs["Emission Color"].default_value = colour
        if finish.texture:
            image = texture(finish.texture)
            tree.links.new(image.outputs[0], inputs["Base Color"])
            tree.links.new(image.outputs[0], inputs["Emission Color"])
            if finish.material.cutout:
                tree.links.new(image.outputs[1], inputs["Alpha"])
        if finish.material.one_sided:
            output = shader.outputs[0].links[0].to_socket
            tree.links.new(seen_from_front(tree, shader.outputs[0]), output)
        return self.materials[key]


def _ambient(normals: Floats) -> Floats:
    """Return (n,): the soft light on surfaces with these normals, from the fill, the sky and all around."""
    return 0.15 + 0.24 * np.maximum(normals @ _FILL, 0) + 0.06 * (1 + normals[:, 2])


def _tilted(
    tree: bpy.types.NodeTree, normal: bpy.types.NodeSocket, image: bpy.types.Node
) -> bpy.types.NodeSocket:
    """Return the normal, tilted as a normal map tilts the mesh's own."""
    bumps, flat = tree.nodes.new("ShaderNodeNormalMap"), tree.nodes.new("ShaderNodeNewGeometry")
    image.image.colorspace_settings.is_data = True
    tree.links.new(image.outputs[0], bumps.inputs["Color"])
    for operation, other in (("ADD", bumps.outputs[0]), ("SUBTRACT", flat.outputs["Normal"])):
        step = tree.nodes.new("ShaderNodeVectorMath")
        step.operation = operation
        tree.links.new(normal, step.inputs[0])
        tree.links.new(other, step.inputs[1])
        normal = step.outputs[0]
    return normal


def _render(scene: bpy.types.Scene, width: float, height: float, pixels: int, path: Path) -> None:
    """Render a wall of this size from the front, at so many pixels to a unit."""
    lens = bpy.data.cameras.new("Contact sheet")
    lens.type, lens.ortho_scale = "ORTHO", max(width, height)
    scene.camera = bpy.data.objects.new(lens.name, lens)
    scene.camera.location, scene.camera.rotation_euler = (width / 2, -10, height / 2), (math.pi / 2, 0, 0)
    light = bpy.data.lights.new("Contact sheet", "SUN")
    light.energy, light.angle = 1.85, math.radians(6)
    sun = bpy.data.objects.new(light.name, light)
    sun.rotation_euler = (math.radians(62), 0, math.radians(-30))
    for item in (scene.camera, sun):
        scene.collection.objects.link(item)

    render, cycles = scene.render, scene.cycles
    cycles.samples = int(np.clip(_RAYS / (width * height * pixels**2), 3, 8))
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y = round(width * pixels), round(height * pixels)
    render.resolution_percentage, render.dither_intensity = 100, 0
    render.image_settings.color_mode = "RGB"
    scene.view_settings.view_transform = "Standard"
    cycles.device, cycles.use_denoising, cycles.use_adaptive_sampling = "CPU", False, False
    cycles.max_bounces, cycles.transparent_max_bounces, cycles.filter_width = 0, 32, 1.2
    with quiet(), contextlib.redirect_stderr(io.StringIO()):  # Cycles prints a traceback for Ctrl+C.
        bpy.ops.render.render(scene=scene.name)
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        result.save_render(str(path.resolve()), scene=scene)
