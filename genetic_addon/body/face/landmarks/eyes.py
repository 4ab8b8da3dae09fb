"""Finds the eyes: as eyeballs behind lids, as pieces or paint on the skin, or else closed beside a nose."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from .portrait import Patch, Portrait
from .view import blurred, peaks, widened

_LIKELY = -2.0
"""A pair of patches with a lower score is not taken for eyes."""
_ROUND = 0.08
"""A ball's vertices lie within this share of its radius of one sphere, on average."""


@dataclass(frozen=True, eq=False)
class Ball:
    pieces: Bools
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


def find_eyes(portrait: Portrait, clues: Floats) -> tuple[Eye, Eye] | None:
    """Return the left and the right eye. (n, 3) `clues` are where bones and blinks put them."""
    at = portrait.view.pixel(clues)
    for patches in (portrait.pieces, None):
        patches = _halved(portrait, portrait.paint if patches is None else patches)
        scored = [(_score(portrait, patch, patches, at), patch) for patch in patches]
        scored = [(score, patch) for score, patch in scored if score > 2 * _LIKELY]
        pairs = [
            ((a + b) / 2, left, right)
            for a, left in scored
            for b, right in scored
            if left.centre[0] > portrait.middle > right.centre[0] and are_mirrored(portrait, left, right)
        ]
        if pairs and (best := max(pairs, key=lambda pair: pair[0]))[0] > _LIKELY:
            return _whole(portrait, best[1], patches), _whole(portrait, best[2], patches)
    return None


def are_mirrored(portrait: Portrait, left: Patch, right: Patch) -> bool:
    apart = np.hypot(left.centre[0] + right.centre[0] - 2 * portrait.middle, left.centre[1] - right.centre[1])
    return bool(apart < 0.15 * portrait.half_width and 0.5 < len(left.pixels) / len(right.pixels) < 2)


def _halved(portrait: Portrait, patches: list[Patch]) -> list[Patch]:
    """Split those that show on both sides but not in the middle, as one mesh for both eyes does."""
    found = []
    for patch in patches:
        across = patch.pixels[:, 0] - portrait.middle
        sides = [across > 0, across < 0] if np.abs(across).min() > 2 else []
        found += [
            Patch(patch.pixels[side], patch.piece, patch.contrast, patch.gap) for side in sides if side.any()
        ]
    return found


def _score(portrait: Portrait, patch: Patch, patches: list[Patch], clues: Floats) -> float:
    """Return something like the logarithm of the odds that a patch is an eye."""
    (width, height), half = patch.size / portrait.half_width, portrait.half_width
    across, up = abs(patch.centre[0] - portrait.middle) / half, patch.centre[1] / len(portrait.hits)
    if not (0.05 < width < 0.95 and 0.1 < across < 0.85 and len(patch.pixels) > 5):
        return -np.inf
    score = -0.5 * ((across - 0.45) / 0.17) ** 2 - 0.5 * ((up - 0.52) / 0.15) ** 2
    score += min(np.log(height / width / 0.5), 0) + min(np.log(width / height / 0.4), 0)
    score += min(np.log(width / 0.2), 0) + np.log(min(patch.contrast / 0.2 + 0.1, 1))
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
        role = portrait.head.pieces[patch.piece].role
        score += {"eyes": 2, "brows": -3, "lashes": -2, "cards": -2}.get(role, 0)
        score += 2 * (_ball(portrait, patch) is not None)
    return float(score)


def _ball(portrait: Portrait, patch: Patch) -> Ball | None:
    """Return the sphere that a patch's piece lies on, if it is one or the front of one."""
    if patch.piece is None:
        return None
    pieces = portrait.head.only(patch.piece)
    points = np.unique(portrait.head.positions[portrait.head.vertices(pieces)], axis=0).astype(np.float64)
    if len(points) < 12:
        return None
    arms = points - points.mean(axis=0)
    fit = np.linalg.lstsq(np.column_stack([2 * arms, np.ones(len(arms))]), (arms**2).sum(axis=1), rcond=None)[
        0
    ]
    radii = np.linalg.norm(arms - fit[:3], axis=1)
    radius, size = float(radii.mean()), np.ptp(points, axis=0)
    is_round = (
        radii.std() < _ROUND * radius and min(size[0], size[2]) > 1.3 * radius and size[1] > 0.4 * radius
    )
    return (
        Ball(pieces, points.mean(axis=0) + fit[:3], radius) if is_round and fit[1] > -0.2 * radius else None
    )


def _whole(portrait: Portrait, seed: Patch, patches: list[Patch]) -> Eye:
    """Join the white, the iris and whatever else lies in one eye."""

    def holds(outer: Patch, inner: Patch) -> bool:
        return bool((np.abs(inner.pixels - outer.centre) < 0.6 * outer.size + 1).all(axis=1).mean() > 0.6)

    head = portrait.head
    cards = head.with_role("lashes", "brows", "cards")
    patches = [patch for patch in patches if patch is seed or patch.piece is None or not cards[patch.piece]]
    if not (ball := _ball(portrait, seed)):
        around = [p for p in patches if holds(p, seed) and p.size[0] < 3 * seed.size[0] and p.contrast > 0.04]
        seed = max([seed, *around], key=lambda patch: len(patch.pixels))
        ball = _ball(portrait, seed)
    if not ball:
        own = [patch for patch in patches if holds(seed, patch)]
        pieces = tuple(patch.piece for patch in own if patch.piece is not None)
        return Eye(np.concatenate([patch.pixels for patch in own]), pieces)
    within = np.zeros(len(head.pieces), bool)
    near = portrait.small & ~cards & (np.abs(head.boxes - ball.centre) < 1.35 * ball.radius).all(axis=(1, 2))
    for piece in np.flatnonzero(near):
        points = head.positions[head.vertices(head.only(piece))]
        centred = np.abs((points.mean(axis=0) - ball.centre)[[0, 2]]).max() < 0.4 * ball.radius
        within[piece] = centred and np.linalg.norm(points - ball.centre, axis=1).max() < 1.3 * ball.radius
    within |= ball.pieces
    own = [patch for patch in patches if patch.piece is not None and within[patch.piece]]
    ball = Ball(within, ball.centre, ball.radius)
    return Eye(np.concatenate([patch.pixels for patch in own]), tuple(np.flatnonzero(within).tolist()), ball)


def closed_eyes(portrait: Portrait, root: Floats) -> tuple[Eye, Eye]:
    """Return the dark creases beside the nose's root, which is at this column and row."""
    half = portrait.half_width
    reach, length = max(round(0.05 * half), 1), round(0.18 * half)
    crease = peaks(portrait.depth, reach) / reach + 4 * peaks(-portrait.colour[..., 0], reach)
    crease = blurred(widened(np.minimum(crease, 1), 1), 0.1 * half, 1)
    rows, eyes = np.arange(len(crease)), []
    likely = np.exp(-0.5 * ((rows - root[1] + 0.1 * half) / (0.1 * half)) ** 2)
    for sign in (1, -1):
        column = int(np.clip(root[0] + sign * 0.44 * half, 0, crease.shape[1] - 1))
        row = int(np.argmax((crease[:, column] + 0.02) * likely))
        steps = np.arange(-length, length + 1)
        eyes.append(
            Eye(
                np.column_stack([column + steps, row + np.round(0.1 * steps**2 / max(length, 1))]).astype(int)
            )
        )
    return eyes[0], eyes[1]


def eye_landmarks(portrait: Portrait, eye: Eye, side: str) -> dict[str, Floats]:
    """Place the corners and the middles of the lids, on the rim of the opening."""
    columns, rows = eye.opening.T
    depth = portrait.depth
    if eye.pieces:
        front = portrait.in_pixels(
            portrait.view.depth(portrait.view.nearest(portrait.head.only(*eye.pieces)))
        )
        depth = np.minimum(depth, front)
    sign, found = 1 if side == "l" else -1, {}
    for name, way in (("eye_outer", sign), ("eye_inner", -sign)):
        end = (columns * way).max()
        found[name] = (way * (end + 0.5), rows[columns * way >= end - 1].mean())
    middle = np.abs(columns - eye.centre[0]) <= np.abs(columns - eye.centre[0]).min() + 1
    found["eyelid_upper"] = (eye.centre[0], rows[middle].max() + 0.5)
    found["eyelid_lower"] = (eye.centre[0], rows[middle].min() - 0.5)
    return {f"{name}_{side}": portrait.point(*at, depth, reach=1) for name, at in found.items()}
