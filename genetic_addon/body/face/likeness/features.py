"""Divides the space around a head among the features that are inherited."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, smoothstep
from ..model import MIDLINE
from .heads import Head, below_jaw
from .smoothing import closest, squares_between


@dataclass(frozen=True)
class Feature:
    detail: tuple[float, ...]
    """How much it takes of each level of a warp, from the broadest, and then of the fit of its facets.

    On plain skin, fine detail is wrinkles or error. Hair hides the skull, whose form is only inferred.
    """
    landmarks: tuple[str, ...] = ()
    """Those that tell whether a head has it. Every head has a feature with none."""


FEATURES = {
    "head": Feature((0.7, 0.7, 0.7, 0.3, 0, 0, 0)),
    "forehead": Feature((1, 1, 1, 0.3, 0, 0, 0)),
    "brows": Feature((1, 1, 1, 0.9, 0.3, 0, 0)),
    "eyes": Feature((1, 1, 1, 1, 1, 0.7, 0), ("eye_inner_l", "eyelid_upper_l", "eyelid_lower_l")),
    "nose": Feature((1, 1, 1, 1, 1, 1, 1), ("nose_tip", "nose_base", "nostril_l")),
    "cheeks": Feature((1, 1, 1, 0.8, 0.2, 0, 0)),
    "mouth": Feature((1, 1, 1, 1, 1, 1, 1), ("lip_seam", "mouth_l", "lip_upper", "lip_lower")),
    "jaw": Feature((1, 1, 1, 1, 0.8, 0, 1)),
    "ears": Feature((0.7, 0.7, 1, 0.7, 0, 0, 0), ("ear_top_l", "ear_bottom_l")),
}
DETAIL = np.array([feature.detail for feature in FEATURES.values()]).T
"""(levels, features)"""
_NECK = 0.55
"""How far below the jaw a likeness has faded away, in eye spans."""
_UNCLAIMED = 40.0
"""It gives the head what lies more than about half an eye span from every core."""
_SLIGHT = 0.02
"""A smaller share is dropped, which keeps each key local."""


def shown_features(head: Head) -> Bools:
    """Return (features,): false for each of which most landmarks were guessed."""
    guessed = [[name in head.guessed for name in feature.landmarks] for feature in FEATURES.values()]
    return np.array([2 * sum(each) <= len(each) for each in guessed])


def feature_shares(head: Head, points: Floats) -> Floats:
    """Return (n, features) shares that add up to 1. A feature has all of its core, and fades from there."""
    pulls = []
    for sides in zip(_cores(head, "l"), _cores(head, "r"), strict=True):
        squares = squares_between(points, np.concatenate(sides)) + np.float32(0.045**2)
        near = 1 / (squares * squares)
        pulls.append((near * near).sum(axis=1, dtype=float) ** 0.55)
    shares = np.column_stack(pulls)
    shares[:, list(FEATURES).index("head")] += _UNCLAIMED
    shares = np.maximum(shares / shares.sum(axis=1, keepdims=True) - _SLIGHT, 0)
    return shares / shares.sum(axis=1, keepdims=True)


def above_neck(head: Head, points: Floats) -> Floats:
    """Return (n,): 1 on the head, falling to 0 down the neck."""
    return smoothstep(1 - (below_jaw(head, points) - 0.05) / _NECK)


def _cores(head: Head, side: str) -> list[Floats]:
    """Return, for each of `FEATURES`, (n, 3) points that are wholly its own on one side of the face."""

    def at(name: str, out: float = 0, back: float = 0, up: float = 0) -> Floats:
        place = head[name if name in MIDLINE else f"{name}_{side}"]
        return place + np.array([out if side == "l" else -out, back, up])

    def line(*corners: Floats) -> Floats:
        steps = np.linspace(0, len(corners) - 1, 4 * len(corners) - 3)
        return np.column_stack([np.interp(steps, range(len(corners)), axis) for axis in np.array(corners).T])

    def on_skin(*corners: Floats) -> Floats:
        points = line(*corners)
        found, gaps = closest(points, head.points, 0.3)
        return np.where(gaps[:, None] < 0.29, head.points[found], points)

    bridge = 0.75 * at("nose_root") + 0.25 * at("nose_tip")
    apple = (at("cheek") + at("nostril") + at("eyelid_lower", back=-0.2, up=-0.25)) / 3
    hollow = (at("cheek") + at("mouth") + at("jaw")) / 3
    angle = (at("jaw") + at("ear_bottom", up=-0.4)) / 2
    cores = {
        "head": line(
            at("cheek", back=0.15, up=0.4), at("ear_top", up=0.45), at("crown"), at("skull_back"),
            at("ear_bottom", out=-0.3, back=0.5),
        ),
        "forehead": on_skin(at("forehead"), at("forehead", out=0.4, back=0.1)),
        "brows": on_skin(at("nose_root", up=0.12), at("brow"), at("brow", out=0.2, back=0.1)),
        "eyes": line(*map(at, ("eye_inner", "eyelid_upper", "eye_outer", "eyelid_lower", "eye_inner"))),
        "nose": line(bridge, at("nose_tip"), at("nostril"), (bridge + at("nostril")) / 2, at("nose_base")),
        "cheeks": on_skin(at("cheek"), apple, hollow),
        "mouth": line(at("lip_upper"), at("mouth"), at("lip_lower"), at("lip_seam")),
        "jaw": on_skin(at("chin"), at("chin_bottom"), (at("chin") + at("jaw")) / 2, at("jaw"), angle),
        "ears": line(at("ear_top"), at("ear_top", back=0.12, up=-0.2), at("ear_bottom")),
    }  # fmt: skip
    return [cores[feature] for feature in FEATURES]
