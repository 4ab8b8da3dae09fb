"""A portrait is a head seen from the front without what it wears, as images to measure."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from .head import WORN, Head
from .skin import SAME_TONE, skin_pieces, unlike
from .view import View, blobs, closed, draw, grouped

_ROWS = 220
"""This makes a pixel about a millimetre on a real head."""
_GREY = 0.01
_PAINTED = 0.07
"""What differs from the skin's tone by more than this, in Oklab, is painted on it."""


@dataclass(frozen=True, eq=False)
class Patch:
    """Something that shows on a face: a small piece, or a spot of paint."""

    pixels: Ints
    """(n, 2) columns and rows."""
    piece: int | None
    contrast: float
    """How much its most striking part differs from the skin's tone."""

    @cached_property
    def box(self) -> Floats:
        return np.array([self.pixels.min(axis=0) - 0.5, self.pixels.max(axis=0) + 0.5])

    @cached_property
    def centre(self) -> Floats:
        return self.box.mean(axis=0)

    @cached_property
    def size(self) -> Floats:
        return self.box[1] - self.box[0]

    @property
    def fill(self) -> float:
        """The share of its box that it covers."""
        return len(self.pixels) / float(self.size.prod())


@dataclass(frozen=True, eq=False)
class Portrait:
    view: View
    skin: Bools
    """(pieces,)"""
    tones: Floats
    """(pieces, 3) in Oklab."""
    small: Bools
    """(pieces,): those that may be features."""
    box: Floats
    """(2, 3) around the skin above the neck."""

    @property
    def head(self) -> Head:
        return self.view.head

    @cached_property
    def hits(self) -> Ints:
        return self.view.nearest(self.skin)

    @cached_property
    def inside(self) -> Bools:
        """(rows, columns): the skin's outline, with the holes for eyes and mouth filled."""
        seen = self.hits >= 0
        return np.maximum.accumulate(seen, axis=1) & np.maximum.accumulate(seen[:, ::-1], axis=1)[:, ::-1]

    @cached_property
    def depth(self) -> Floats:
        """(rows, columns) of the skin, in pixels behind the box's front, and no deeper than its back."""
        return self.in_pixels(self.view.depth(self.hits))

    def in_pixels(self, depths: Floats) -> Floats:
        return ((np.minimum(depths, self.box[1, 1]) - self.box[0, 1]) / self.view.step).astype(np.float32)

    @cached_property
    def colour(self) -> Floats:
        return self.view.colour(self.hits)

    @cached_property
    def middle(self) -> float:
        """The column that the outline is symmetric about."""
        rows = self.inside[self.inside.any(axis=1)]
        return float(np.median(rows @ np.arange(rows.shape[1]) / rows.sum(axis=1)))

    @cached_property
    def half_width(self) -> float:
        """In pixels, and hardly counting the ears."""
        return float(np.percentile(self.inside.sum(axis=1), 65)) / 2

    @cached_property
    def tone(self) -> Floats:
        rows, columns = np.nonzero(self.hits >= 0)
        central = (np.abs(columns - self.middle) < 0.7 * self.half_width + 1) & (rows < 0.7 * len(self.hits))
        return np.median(self.colour[rows, columns][central if central.any() else ~central][::7], axis=0)

    @cached_property
    def is_plain(self) -> bool:
        """Whether all has one colour, as when a texture is missing."""
        return bool(unlike(self.tones[self.small], self.tone).max(initial=0) < _GREY)

    @cached_property
    def fleshy(self) -> Bools:
        """(pieces,): the small ones that look like skin. Where all is grey, their material must be its."""
        materials = {self.head.pieces[piece].material for piece in np.flatnonzero(self.skin)}
        same = np.array([piece.material in materials for piece in self.head.pieces])
        alike = (unlike(self.tones, self.tone) < SAME_TONE) & (same | (np.hypot(*self.tone[1:]) > _GREY))
        return self.small & alike & ~self.head.with_role("eyes", "hair", "brows", "lashes", "cards")

    @cached_property
    def pieces(self) -> list[Patch]:
        """What shows of each small piece in front of the skin, or through a hole in it."""
        view, found = self.view, []
        hits = np.flatnonzero(self.small[view.pieces])
        gaps = self.depth.ravel()[view.pixels[hits]] - self.in_pixels(view.depths[hits])
        hits = hits[gaps > -0.01]
        contrasts = unlike(view.colour(hits), self.tone)
        rows, columns = np.divmod(view.pixels[hits], view.shape[1])
        for own in grouped(np.arange(len(hits)), view.pieces[hits]):
            own = own[np.unique(view.pixels[hits[own]], return_index=True)[1]]
            if self.inside[rows[own], columns[own]].mean() > 0.9:
                pixels, piece = np.column_stack([columns[own], rows[own]]), int(view.pieces[hits[own[0]]])
                found.append(Patch(pixels, piece, float(np.percentile(contrasts[own], 90))))
        return found

    @cached_property
    def paint(self) -> list[Patch]:
        """The spots on the skin that have another colour."""
        contrast = unlike(self.colour, self.tone) * (self.hits >= 0)
        return [
            Patch(pixels, None, float(np.percentile(contrast[pixels[:, 1], pixels[:, 0]], 90)))
            for pixels in blobs(closed(contrast > _PAINTED))
            if len(pixels) > 5
        ]

    def row(self, row: float) -> int:
        """Return the nearest row that the images have."""
        return int(np.clip(round(row), 0, len(self.hits) - 1))

    def point(self, column: float, row: float, depth: Floats | None = None, reach: int = 0) -> Floats:
        """Return the place on the skin at a pixel: the foremost within reach, or the nearest if it is off."""
        depth = self.depth if depth is None else depth
        at = np.clip(np.round([row, column]).astype(int), 0, np.array(depth.shape) - 1)
        first = np.maximum(at - reach, 0)
        deep = depth[first[0] : at[0] + reach + 1, first[1] : at[1] + reach + 1].min()
        if deep >= self.in_pixels(np.array(np.inf)):
            seen = np.argwhere(self.hits >= 0)
            row, column = seen[((seen - at) ** 2).sum(axis=1).argmin()]
            deep = depth[int(row), int(column)]
        return self.view.point(column, row, self.box[0, 1] + deep * self.view.step)


def portrait_of(head: Head, face: int, tones: Floats) -> Portrait | None:
    """Draw the head that has this piece as its face, or return None if that has no extent."""
    if (box := head.box_above_neck(head.only(face))) is None:
        return None
    skin = skin_pieces(head, face, tones, box)
    box = cast(Floats, head.box_above_neck(skin))
    size = box[1] - box[0]
    if size.min() <= 0.05 * size.max():
        return None
    sizes = np.ptp(head.boxes, axis=1)
    small = ~skin & ~head.with_role(*WORN - {head.pieces[face].role}, "teeth")
    small &= (sizes[:, 0] < 0.9 * size[0]) & (sizes[:, 2] < 0.5 * size[2])
    # Brows often have the hair's material.
    small |= head.with_role("hair") & (sizes[:, 0] < 0.4 * size[0]) & (sizes[:, 2] < 0.5 * sizes[:, 0])
    frame = box + np.array([[-0.02, -0.5, -0.1], [0.02, -0.3, 0.01]]) * size
    view = draw(head, np.flatnonzero((skin | small)[head.piece_of]), frame, _ROWS)
    if skin[view.pieces].sum() < _ROWS:
        return None
    return Portrait(view, skin, tones, small, box)
