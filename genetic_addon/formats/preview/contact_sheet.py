"""Draws a labelled picture of a crowd: each character whole, at one scale, beside its portrait."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ...body.appearance.materials import Look, Picture
from ...body.develop.character import Character
from ...body.develop.compiled_species import CompiledSpecies
from ...body.face.shaping.portrait import portrait_frame
from ...body.mesh.normals import Normals
from ...body.pausing import Work
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.colour import Colour, encode, from_hex
from ..images.png import encode_png
from ..images.textures import Finish
from .raster import rasterized
from .shading import Patch, draw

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
_SHRUNK = 0.72
"""Bodies shrink to this share, if all hands then end before the portraits. An A-pose does, a T-pose not."""
_LENS = 4.0
"""A portrait is seen from so many times its width away. Without perspective, every face looks broad."""
_BODY_SAMPLES, _PORTRAIT_SAMPLES, _TEXT_SAMPLES = 3, 2, 5
"""Along each side of a pixel. A whole body has many texels to a pixel, and stripes would shimmer."""

Lettering: TypeAlias = Callable[[Sequence[str]], Sequence[Floats]]
"""Gives the (triangles, 3, 2) of each text at a size of 1, starting at the origin."""


@dataclass(frozen=True, eq=False)
class SheetEntry:
    character: Character
    finishes: Mapping[str, Finish]
    textures: Mapping[str, Picture | Look]
    """What the finishes' images are made of, by their paths."""
    title: str
    lines: tuple[str, ...]
    is_founder: bool = False


def draw_contact_sheet(
    compiled: CompiledSpecies,
    entries: Sequence[SheetEntry],
    lettering: Lettering,
    columns: int = 0,
    turn: float = TURN,
    pixels: int = 0,
) -> Work[bytes]:
    """Return the sheet as a PNG. Without `columns`, it is about square.

    People are turned by `turn` degrees. `pixels` is the height of a card, which otherwise suits their number.
    """
    columns = columns or min(len(entries), max(math.ceil(math.sqrt(len(entries) * 0.9)), 4))
    pixels = pixels or int(np.clip(2600 / (columns * _WIDTH), 220, 420))
    person = compiled.template.anatomy.upright or len(compiled.template.skeleton) == 1
    # An animal is long or has wings, so it takes the whole card, seen from the side and a little above.
    view, frame = (_view(0, -turn), _PERSON) if person else (_view(22, -58), _ANIMAL)
    bodies = [view @ np.concatenate([*entry.character.shapes.values()]).T for entry in entries]
    bodies = [body - body.min(axis=1, keepdims=True) for body in bodies]
    widest, _, tallest = np.max([body.max(axis=1) for body in bodies], axis=0)
    scale = min(frame[3] / tallest, frame[2] / widest)
    if person:  # What stands as low as the labels must end before them.
        reach = max(body[0, body[2] * scale < _PORTRAIT[1] - frame[1]].max() for body in bodies)
        room = _PORTRAIT[0] - frame[0]
        scale = min(scale, room / max(reach, 1e-9))
        if (whole := 0.98 * room / widest) > _SHRUNK * scale:
            scale = min(scale, whole)

    cards = _Cards(compiled, view, float(scale), pixels, portraits=person)
    return _sheet([(cards, entry) for entry in entries], lettering, columns, pixels)


def draw_creature_sheet(
    creatures: Sequence[tuple[CompiledSpecies, SheetEntry]], lettering: Lettering, columns: int, pixels: int
) -> Work[bytes]:
    """Return a PNG of creatures that are each of a species of their own, at one scale."""
    view = _view(16, -58)
    bodies = [view @ np.concatenate([*entry.character.shapes.values()]).T for _, entry in creatures]
    widest, _, tallest = np.max([np.ptp(body, axis=1) for body in bodies], axis=0)
    scale = float(min(_ANIMAL[3] / tallest, _ANIMAL[2] / widest))
    cards = [(_Cards(compiled, view, scale, pixels, portraits=False), entry) for compiled, entry in creatures]
    return _sheet(cards, lettering, columns, pixels)


def _sheet(
    cards: Sequence[tuple[_Cards, SheetEntry]], lettering: Lettering, columns: int, pixels: int
) -> Work[bytes]:
    rows = math.ceil(len(cards) / columns)
    sheet = np.empty((rows * pixels, round(columns * _WIDTH * pixels), 3), np.uint8)
    sheet[:] = encode(np.array(_PAPER))
    for number, (maker, entry) in enumerate(cards):
        yield
        left, right = (round((number % columns + side) * _WIDTH * pixels) for side in (0, 1))
        bottom, labels = (rows - 1 - number // columns) * pixels, lettering([entry.title, *entry.lines])
        sheet[bottom : bottom + pixels, left:right] = encode(maker.card(entry, labels, right - left))
    return encode_png(sheet)


def portrait_box(number: int, columns: int, width: int) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom pixel of an entry's portrait, on a sheet of this width."""
    left, top = number % columns * _WIDTH + _PORTRAIT[0], number // columns + 1 - _PORTRAIT[1] - _PORTRAIT[3]
    x, y, side = (round(at * width / (columns * _WIDTH)) for at in (left, top, _PORTRAIT[2]))
    return x, y, x + side, y + side


def _view(tilt: float, turn: float) -> Floats:
    """Return the (3, 3) rotation that turns a body about the vertical, and then tilts it to the viewer."""
    (a, b), (c, d) = ((math.cos(angle), math.sin(angle)) for angle in np.radians([tilt, turn]))
    tilted, turned = (
        np.array([[1, 0, 0], [0, a, -b], [0, b, a]]),
        np.array([[c, -d, 0], [d, c, 0], [0, 0, 1]]),
    )
    return (tilted @ turned).astype(np.float32)


class _Cards:
    def __init__(
        self, compiled: CompiledSpecies, view: Floats, scale: float, pixels: int, portraits: bool
    ) -> None:
        self._compiled, self._view, self._scale = compiled, view, scale
        self._pixels, self._portraits = pixels, portraits
        self._normals: dict[str, Normals] = {}
        self._triangles: dict[tuple[str, frozenset[str]], list[tuple[str, Ints]]] = {}

    def card(self, entry: SheetEntry, labels: Sequence[Floats], width: int) -> Floats:
        """Return the (rows, width, 3) linear colours of one character's card."""
        pixels, margin = self._pixels, round(0.01 * self._pixels)
        card = np.tile(np.array(_PAPER, np.float32), (pixels, width, 1))
        card[margin : pixels - margin, margin : width - margin] = _PARENT_CARD if entry.is_founder else _CARD
        shapes = {name: shape @ self._view.T for name, shape in entry.character.shapes.items()}
        normals = {name: self._corner_normals(name, shape) for name, shape in entry.character.shapes.items()}

        points = np.concatenate([shape.T for shape in shapes.values()], axis=1) * self._scale
        low, high = np.array([(axis.min(), axis.max()) for axis in points]).T
        frame = _PERSON if self._portraits else _ANIMAL
        room = _PORTRAIT[0] - frame[0] if self._portraits else frame[2]
        foot = np.array([frame[0] + max(room - (high - low)[0], 0) / 2, 0, frame[1]]) - low
        right, _, top = np.ceil((foot + high) * pixels).astype(int) + 1
        whole = {name: (foot + shape * self._scale) * pixels for name, shape in shapes.items()}
        draw(card[:top, :right], self._patches(entry, whole, normals), _BODY_SAMPLES)

        left, bottom, side = (round(at * pixels) for at in _PORTRAIT[:3])
        if self._portraits:
            centre, size = portrait_frame(self._compiled.body(entry.character.body).template, shapes)
            close = {name: (shape - centre) / size for name, shape in shapes.items()}
            inside = {
                name: np.asarray((np.abs(at) < (0.6, 1.5, 0.6)).all(axis=1)) for name, at in close.items()
            }
            for at in close.values():
                at[:, ::2] /= np.maximum(1 + at[:, 1:2] / _LENS, 0.5)
            close = {name: (at.clip(-2, 2) + 0.5) * side for name, at in close.items()}
            window = card[bottom : bottom + side, left : left + side]
            window[:] = _BACKDROP
            draw(window, self._patches(entry, close, normals, inside), _PORTRAIT_SAMPLES)

        texts = [(entry.title, 0.175, 0.07, _INK)]
        texts += [(line, 0.108 - 0.062 * n, 0.056, _FAINT_INK) for n, line in enumerate(entry.lines)]
        for label, (words, height, size, ink) in zip(labels, texts, strict=True):
            fitting = min(size, 2.15 * _PORTRAIT[2] / max(len(words), 1))
            _write(card[:bottom, left:], (label * fitting + (0, height)) * pixels, ink)
        return card

    def _corner_normals(self, name: str, shape: Floats) -> Floats:
        """Return the part's (3, corners) normals, as the viewer sees them."""
        if name not in self._normals:
            part = self._compiled.template.parts[name]
            self._normals[name] = Normals.of(part, np.ones(len(part.face_sizes), bool))
        return (self._view @ self._normals[name](shape).T).take(self._normals[name].fans, axis=1)

    def _patches(
        self,
        entry: SheetEntry,
        positions: Mapping[str, Floats],
        normals: Mapping[str, Floats],
        inside: Mapping[str, Bools] | None = None,
    ) -> list[Patch]:
        """Return the shown triangles, or those of them that have a vertex `inside`."""
        patches = []
        for name in positions:
            masks = entry.character.masks[name]
            part, axes = self._compiled.template.parts[name], positions[name].T.astype(np.float32)
            if (name, masks) not in self._triangles:
                shown = part.faces_without(part.hidden_by(masks))[part.corner_faces[part.triangles[:, 0]]]
                self._triangles[name, masks] = [
                    (one, np.ascontiguousarray(part.triangles[shown & part.triangles_with(one)].T))
                    for one in dict.fromkeys(part.materials)
                ]
            for material, every in self._triangles[name, masks]:
                corners = every[:, inside[name][part.corners[every]].any(axis=0)] if inside else every
                finish, uvs = entry.finishes[material], np.nan_to_num(part.shown_uvs.T.take(corners, axis=1))
                if corners.size:
                    shape = axes.take(part.corners[corners], axis=1), normals[name].take(corners, axis=1)
                    patches.append(Patch(*shape, uvs, finish.material, entry.textures.get(finish.texture)))
        return patches


def _write(canvas: Floats, triangles: Floats, ink: Colour) -> None:
    """Fill (n, 3, 2) triangles, in pixels, on (rows, columns, 3) colours."""
    rows, columns = canvas.shape[:2]
    x, y = (triangles.T * _TEXT_SAMPLES).astype(np.float32)
    found = rasterized(x, y, rows * _TEXT_SAMPLES, columns * _TEXT_SAMPLES).pixels
    row, column = (at // _TEXT_SAMPLES for at in np.divmod(found, columns * _TEXT_SAMPLES))
    counts = np.bincount(row * columns + column, minlength=rows * columns).reshape(rows, columns, 1)
    canvas += (np.array(ink, np.float32) - canvas) * np.minimum(counts / _TEXT_SAMPLES**2, 1)
