"""Refines a picture's labelled cells to its texels, and makes a layer of each region."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.colour import LUMINANCE, Colour, as_colour, decode, encode
from ..layers import PLAIN, Layer
from ..materials import Picture
from .cells import Cells, box_mean, neighbours
from .labels import HAIR, IRIS, OPEN, SKIN
from .samples import grid_of
from .shading import Shading

_STEPS = tuple(product((-1, 0, 1), repeat=2))
_CHUNK = 1 << 15


def region_layers(picture: Picture, cells: Cells, shadings: Mapping[int, Shading]) -> dict[int, Layer]:
    """Return the layer of each label that has a shading."""
    grid, (size, cell, _) = cells.labels, grid_of(picture)
    packed = np.ascontiguousarray(picture.pixels).view("<u4").reshape(-1)
    every = np.arange(grid.size)
    around = np.array([grid.reshape(-1)[neighbours(every, grid.shape, step)] for step in _STEPS])
    hairline = _Hairline.of(cells, shadings)
    mixed = (around != around[0]).any(axis=0) | (box_mean(cells.lips, 2).reshape(-1) > 0)
    mixed |= hairline.cells if hairline else False
    lips = box_mean(cells.lips, 1)
    down, across = (steps.reshape(-1) for steps in np.indices(tuple(cell)))
    found: dict[int, list[tuple[Ints, Ints]]] = {label: [] for label in shadings}

    def blocks(chosen: Ints) -> list[tuple[Ints, Ints, Ints]]:
        """Split cells into runs, each with (cells, texels in a cell) indices and their sRGB bytes."""
        runs = []
        for run in np.array_split(chosen, len(chosen) * len(down) // _CHUNK + 1):
            row, column = np.divmod(run[:, None], grid.shape[1])
            rows = np.minimum(row * cell[0] + down, size[0] - 1)
            texels = rows * size[1] + np.minimum(column * cell[1] + across, size[1] - 1)
            runs.append((run, texels.astype(np.int32), packed.take(texels)[..., None].view(np.uint8)))
        return runs

    # Brows and roots are darker than a head of fair hair.
    thick = box_mean(np.where(cells.beard, 0.5, grid != SKIN), 3).reshape(-1, 1)
    levels = {label: 0.4 + 0.6 * thick**2 if label == HAIR else np.ones_like(thick) for label in shadings}
    for label, shading in shadings.items():
        for run, texels, pixels in blocks(np.flatnonzero(~mixed & (around[0] == label))):
            values = _bytes(shading.at(pixels) * levels[label][run], 1.0)
            found[label].append((texels.reshape(-1), values.reshape(4, -1)))
    offsets = (down + 0.5) / cell[0] - 0.5, (across + 0.5) / cell[1] - 0.5
    examples = encode(cells.colours).reshape(-1, 3).astype(np.float32)
    for run, texels, pixels in blocks(np.flatnonzero(mixed)):
        covers, shares = _border_shares(run, pixels, offsets, cells, examples, list(shadings))
        if SKIN in shadings:
            _claim_blends(run, pixels, cells, shares)
        if hairline:
            hairline.unmix(run, pixels, offsets, covers, shares)
        on_lips = _interpolated(lips, run, offsets)
        for label, shading in shadings.items():
            inside = shares[label] + covers[label] > 0.01
            cover, own = covers[label][inside], shading.at(pixels[inside], on_lips[inside])
            # A texel that is partly another region's says little about this one's shading.
            own = (1 + (own - 1) * cover**3) * levels[label][run[inside.nonzero()[0]], 0]
            found[label].append((texels[inside], _bytes(own * cover, shares[label][inside])))
    return {
        label: Layer(
            (int(size[0]), int(size[1])), *(np.concatenate(one, axis=-1) for one in zip(*runs, strict=True))
        )
        for label, runs in found.items()
    }


def _bytes(shading: Floats, share: Floats | float) -> Ints:
    values = np.empty((4, *shading.shape[1:]), np.uint8)
    values[:3], values[3] = np.minimum(shading * PLAIN + 0.5, 255), share * 255 + 0.5
    return values


def _interpolated(values: Floats, run: Ints, offsets: tuple[Floats, Floats]) -> Floats:
    """Return (cells, texels in a cell): a grid's values between the centres of its cells."""
    around = np.column_stack([values.reshape(-1)[neighbours(run, values.shape, step)] for step in _STEPS])
    return around @ _nearness(offsets, 1.0)


def _nearness(offsets: tuple[Floats, Floats], reach: float) -> Floats:
    """Return (9, texels in a cell): each neighbouring cell's weight, which falls to 0 at `reach` cells."""
    down, across = (np.maximum(reach - np.abs(at - np.array([[-1], [0], [1]])), 0) for at in offsets)
    return (down[:, None] * across).reshape(9, -1).astype(np.float32)


def _border_shares(
    run: Ints, pixels: Ints, offsets: tuple[Floats, Floats], cells: Cells, examples: Floats, wanted: list[int]
) -> tuple[dict[int, Floats], dict[int, Floats]]:
    """Return how much of each texel's area, and of its light, is each label's.

    A texel takes after the cells around it whose colours it has, which is joint bilateral upsampling.
    """
    channels = [pixels[..., n].astype(np.float32) for n in range(3)]
    weights, labels, lights = [], [], []
    for step, near in zip(_STEPS, _nearness(offsets, 1.5), strict=True):
        other = neighbours(run, cells.labels.shape, step)
        unlike = sum((own - examples[other, n, None]) ** 2 for n, own in enumerate(channels)) + np.float32(
            150
        )
        weights.append(near / (unlike * unlike))
        labels.append(cells.labels.reshape(-1)[other])
        lights.append(cells.colours.reshape(-1, 3)[other] @ LUMINANCE + 0.01)
    members = (np.transpose(labels)[:, None] == np.array(wanted)[:, None]).astype(np.float32)
    by_area = np.stack(weights, axis=1)
    results = []
    for by in (by_area, by_area * np.transpose(lights)[..., None].astype(np.float32)):
        parts = members @ by / by.sum(axis=1, keepdims=True)
        results.append({label: parts[:, number] for number, label in enumerate(wanted)})
    return results[0], results[1]


def _claim_blends(run: Ints, pixels: Ints, cells: Cells, shares: dict[int, Floats]) -> None:
    """Give the skin, in place, its light in texels that blend it with a hem. A pale line would stay there."""
    around = np.column_stack([neighbours(run, cells.labels.shape, step) for step in _STEPS])
    labels = cells.labels.reshape(-1)[around]
    on_hem = (labels == SKIN).any(axis=1) & ((labels == OPEN) | (labels > IRIS)).any(axis=1)
    colours, is_skin = cells.colours.reshape(-1, 3)[around[on_hem]], labels[on_hem] == SKIN
    skin = (colours * is_skin[..., None]).sum(axis=1) / is_skin.sum(axis=1, keepdims=True)
    furthest = (np.linalg.norm(colours - skin[:, None], axis=2) * ~is_skin).argmax(axis=1)
    hem = colours[np.arange(len(skin)), furthest][:, None]
    way, shown = skin[:, None] - hem, decode(pixels[on_hem][..., :3])
    length = np.maximum((way * way).sum(axis=2), 1e-9)
    along = np.clip(((shown - hem) * way).sum(axis=2) / length, 0, 1)
    between = ((shown - hem - along[..., None] * way) ** 2).sum(axis=2) < 0.02 * length
    claimed = np.minimum(along * (skin @ LUMINANCE)[:, None] / (shown @ LUMINANCE + 1e-4), 1)
    own = shares[SKIN][on_hem]
    claimed = np.maximum(claimed * (between & (along > 0.04)), own)
    for label, share in shares.items():
        share[on_hem] = (
            claimed if label == SKIN else share[on_hem] * (1 - claimed) / np.maximum(1 - own, 1e-6)
        )


@dataclass(frozen=True, eq=False)
class _Hairline:
    """Painted hair and brows thin out over skin, so each texel near both is split between them."""

    hairiness: Floats
    """(rows, columns): the hair's share of the skin and hair around each cell."""
    cells: Bools
    skin: Colour
    hair: Colour

    @classmethod
    def of(cls, cells: Cells, shadings: Mapping[int, Shading]) -> _Hairline | None:
        if SKIN not in shadings or HAIR not in shadings:
            return None
        shares = (
            np.where(cells.beard, 0.5, (cells.labels == one) & (cells.areas > 0)) for one in (SKIN, HAIR)
        )
        skin, hair = (box_mean(box_mean(share, 1), 1) for share in shares)
        both = (skin > 0) & (hair > 0) & (skin + hair > 0.3)
        if not both.any():
            return None
        hairiness = np.where(both, hair / np.maximum(skin + hair, 1e-6), cells.labels == HAIR).astype(
            np.float32
        )
        beside = both & (cells.labels == SKIN)
        tone = np.median(cells.colours[beside], axis=0) if beside.any() else np.array(shadings[SKIN].colour)
        return cls(hairiness, both.reshape(-1), as_colour(tone), shadings[HAIR].colour)

    def unmix(
        self,
        run: Ints,
        pixels: Ints,
        offsets: tuple[Floats, Floats],
        covers: dict[int, Floats],
        shares: dict[int, Floats],
    ) -> None:
        """Divide again, in place, what the skin and the hair have between them."""
        near = self.cells[run]
        pixels, around = pixels[near], _interpolated(self.hairiness, run[near], offsets)
        skin, hair = encode(np.array([self.skin, self.hair])).astype(np.float32)
        along = (pixels[..., :3] - skin) @ (hair - skin) / max(float((hair - skin) @ (hair - skin)), 1)
        hairy = np.clip((along - 0.12) / 0.76, np.maximum(5 * around - 4, 0), np.minimum(10 * around, 1))
        light_skin, light_hair = (float(np.dot(one, LUMINANCE)) + 0.004 for one in (self.skin, self.hair))
        of_light = hairy * light_hair / (hairy * light_hair + (1 - hairy) * light_skin)
        for parts, fraction in ((covers, hairy), (shares, of_light)):
            both = parts[SKIN][near] + parts[HAIR][near]
            parts[HAIR][near], parts[SKIN][near] = both * fraction, both * (1 - fraction)
