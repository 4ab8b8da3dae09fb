"""Finds the eyes: as eyeballs behind lids, as pieces or paint on the skin, or else closed beside a nose."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from .portrait import Patch, Portrait
from .view import blurred, peaks, widened

_LIKELY, _CERTAIN = -2.0, 1.0
"""Below the first score, two patches are no eyes. Above the second, paint need not be looked at."""
_ROLES = {"eyes": 2, "hair": -3, "brows": -3, "lashes": -2, "cards": -2}
_ROUND = 0.07
"""Most of a ball's vertices lie within this share of its radius of one sphere."""
_BALL_VERTICES = 16
"""The corners of a box lie on a sphere too."""
_OPEN = 0.27
"""Paint that is thinner than this share of its width is a line: a brow, or a closed eye."""


@dataclass(frozen=True, eq=False)
class Ball:
    centre: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Eye:
    opening: Ints
    """(n, 2) columns and rows of what shows between the lids."""
    pieces: tuple[int, ...] = ()
    ball: Ball | None = None

    @property
    def centre(self) -> Floats:
        return (self.opening.min(axis=0) + self.opening.max(axis=0)) / 2

    @property
    def is_line(self) -> bool:
        columns = np.unique(self.opening[:, 0], return_counts=True)[1]
        return not self.pieces and bool(np.percentile(columns, 75) < _OPEN * len(columns))


def find_eyes(portrait: Portrait, clues: Floats) -> tuple[Eye, Eye] | None:
    """Return the left and the right eye. (n, 3) `clues` are where bones and blinks put them."""
    best, found = _LIKELY, None
    for painted in (False, True):
        patches = _halved(portrait, portrait.paint if painted else portrait.pieces)
        scores = [_score(portrait, patch, patches, portrait.view.pixel(clues)) for patch in patches]
        scored = [(score, patch) for score, patch in zip(scores, patches, strict=True) if score > 2 * _LIKELY]
        for a, left in scored:
            for b, right in scored:
                if (a + b) / 2 - painted > best and _are_mirrored(portrait, left, right):
                    best, found = (a + b) / 2 - painted, (left, right, patches)
        if best > _CERTAIN:
            break
    return found and (_whole(portrait, found[0], found[2]), _whole(portrait, found[1], found[2]))


def _are_mirrored(portrait: Portrait, left: Patch, right: Patch) -> bool:
    # A scan may look a little aside, which shifts both eyes within the outline.
    aside, uneven = left.centre[0] + right.centre[0] - 2 * portrait.middle, left.centre[1] - right.centre[1]
    alike = (
        np.hypot(aside / 3, uneven) < 0.13 * portrait.half_width
        and 0.5 < len(left.pixels) / len(right.pixels) < 2
    )
    return bool(alike and left.centre[0] > portrait.middle > right.centre[0])


def _halved(portrait: Portrait, patches: list[Patch]) -> list[Patch]:
    """Drop those that cross the middle, and split any that shows on both sides of it."""
    found = []
    for patch in patches:
        across = patch.pixels[:, 0] - portrait.middle
        sides = [across > 0, across < 0] if np.abs(across).min() > 2 else []
        found += [replace(patch, pixels=patch.pixels[side]) for side in sides if side.sum() > 5]
    return found


def _score(portrait: Portrait, patch: Patch, patches: list[Patch], clues: Floats) -> float:
    """Return something like the logarithm of the odds that a patch is an eye."""
    (width, height), half = patch.size / portrait.half_width, portrait.half_width
    across, up = abs(patch.centre[0] - portrait.middle) / half, patch.centre[1] / len(portrait.hits)
    if not (0.05 < width < 0.95 and 0.1 < across < 0.85):
        return -np.inf
    score = -0.5 * ((across - 0.45) / 0.17) ** 2 - 0.5 * ((up - 0.52) / 0.15) ** 2
    if patch.piece is not None and not _is_seated(portrait, patch):
        return -np.inf
    # It is neither flat, tall, tiny, hollow nor faint.
    shares = height / width / 0.5, width / height / 0.4, width / 0.2, patch.fill / 0.6
    score += np.log(np.minimum([*shares, 1 if portrait.is_plain else patch.contrast / 0.2 + 0.1], 1)).sum()
    score += 2 * (np.abs(clues - patch.centre) < np.maximum(patch.size / 2, 0.1 * half)).all(axis=1).any()
    # A brow has an eye just below it.
    score -= any(
        abs(other.centre[0] - patch.centre[0]) < patch.size[0] / 2
        and 0 < patch.centre[1] - other.box[1, 1] < 0.4 * half
        and other.contrast > 0.5 * patch.contrast
        and len(other.pixels) > 0.3 * len(patch.pixels)
        for other in patches
    )
    if patch.piece is not None:
        score += _ROLES.get(portrait.head.pieces[patch.piece].role, 0) + 2 * (
            _ball(portrait, patch) is not None
        )
    return float(score)


def _is_seated(portrait: Portrait, patch: Patch) -> bool:
    """Tell whether skin lies close around a piece. Hair or a helmet, if taken for skin, does not."""
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = patch.centre + (patch.size / 2 + 0.1 * portrait.half_width) * np.column_stack(
        [np.cos(turns), np.sin(turns)]
    )
    columns, rows = np.clip(np.round(ring).astype(int), 0, np.array(portrait.depth.shape[::-1]) - 1).T
    front = portrait.in_pixels(portrait.head.boxes[patch.piece, 0, 1])
    return bool((np.abs(portrait.depth[rows, columns] - front) < 0.45 * portrait.half_width).mean() > 0.7)


def _ball(portrait: Portrait, patch: Patch) -> Ball | None:
    """Return the sphere that a patch's piece lies on, if it is one or the front of one."""
    if patch.piece is None:
        return None
    points = np.unique(portrait.head.points(patch.piece), axis=0).astype(np.float64)
    if len(points) < _BALL_VERTICES:
        return None
    arms, size = points - points.mean(axis=0), np.ptp(points, axis=0)
    fitting = np.ones(len(arms), bool)
    for _ in range(2):  # The second fit leaves out a sunken iris or a bulging cornea.
        rows = np.column_stack([2 * arms, np.ones(len(arms))])[fitting]
        centre = np.linalg.lstsq(rows, (arms[fitting] ** 2).sum(axis=1), rcond=None)[0][:3]
        radii = np.linalg.norm(arms - centre, axis=1)
        radius = float(np.median(radii))
        errors = np.abs(radii - radius)
        fitting = errors <= np.percentile(errors, 70)
    is_round = errors[fitting].max() < _ROUND * radius and size[::2].max() < 1.2 * size[::2].min()
    is_deep = size[::2].min() > 1.3 * radius and size[1] > 0.4 * radius and centre[1] > -0.2 * radius
    return Ball(points.mean(axis=0) + centre, radius) if is_round and is_deep else None


def _whole(portrait: Portrait, seed: Patch, patches: list[Patch]) -> Eye:
    """Join the white, the iris and whatever else lies in one eye."""

    def holds(outer: Patch, inner: Patch) -> bool:
        return bool((np.abs(inner.pixels - outer.centre) < 0.55 * outer.size + 1).all(axis=1).mean() > 0.85)

    head = portrait.head
    cards = head.with_role("lashes", "brows", "hair", "cards")
    patches = [patch for patch in patches if patch is seed or patch.piece is None or not cards[patch.piece]]

    def is_white(patch: Patch) -> bool:
        """Tell whether a patch lies behind the seed and around it. A lens lies in front."""
        pieces = [patch.piece or 0, seed.piece or 0]
        behind = np.subtract(*head.boxes[pieces, 0, 1]) > -0.1 * seed.size[0] * portrait.view.step
        larger = 1.5 < len(patch.pixels) / len(seed.pixels) < 12
        return bool(behind and larger and patch.fill > 0.5 and patch.contrast > 0.04 and holds(patch, seed))

    seed = max([seed, *filter(is_white, patches)], key=lambda patch: len(patch.pixels))
    if ball := _ball(portrait, seed):
        pieces = [seed.piece, *_layers(portrait, ball, portrait.small & ~cards)]
        own = [patch for patch in patches if patch.piece in pieces]
    else:
        own = [patch for patch in patches if holds(seed, patch)]
        pieces = [patch.piece for patch in own]
    opening = np.concatenate([patch.pixels for patch in own])
    return Eye(opening, tuple(sorted({piece for piece in pieces if piece is not None})), ball)


def _layers(portrait: Portrait, ball: Ball, chosen: Bools) -> list[int]:
    """Return the chosen pieces that turn with a ball: its iris, pupil and cornea, but no lid or tear line."""
    head, found = portrait.head, []
    boxes = (head.boxes - ball.centre) / ball.radius
    near = (np.abs(boxes) < 1.35).all(axis=(1, 2)) & (np.abs(boxes.mean(axis=1)[:, ::2]) < 0.4).all(axis=1)
    for piece in np.flatnonzero(chosen & near).tolist():
        width, _, height = np.ptp(boxes[piece], axis=0)
        if (
            width < 1.3 * height
            and np.linalg.norm(head.points(piece) - ball.centre, axis=1).max() < 1.3 * ball.radius
        ):
            found.append(piece)
    return found


def closed_eyes(portrait: Portrait, root: Floats) -> tuple[Eye, Eye]:
    """Return the creases beside the nose's root, which is at this column and row."""
    half = portrait.half_width
    reach = max(round(0.05 * half), 1)
    lines = peaks(portrait.depth, reach) / reach + 4 * peaks(-portrait.colour[..., 0], reach)
    crease = blurred(widened(np.minimum(lines, 1), 1), 0.1 * half, 1)
    likely = np.exp(-0.5 * ((np.arange(len(crease)) - root[1] + 0.13 * half) / (0.08 * half)) ** 2)
    columns = np.clip(root[0] + np.array([0.42, -0.42]) * half, 0, crease.shape[1] - 1).astype(int)
    left, right = (
        slit(column, int(np.argmax((crease[:, column] + 0.02) * likely)), 0.18 * half) for column in columns
    )
    return left, right


def slit(column: float, row: float, reach: float) -> Eye:
    """Return a closed eye, which sags a little in its middle at this pixel."""
    steps = np.arange(-round(reach), round(reach) + 1)
    return Eye(np.round([column + steps, row + 0.15 * steps**2 / max(reach, 1)]).T.astype(int))
