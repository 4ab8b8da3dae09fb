"""Measures how much a trunk is shaped like a woman's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..figure.frame import Frame, figure_parts
from ..template import Template
from .sight import grid, look

_STOCKIEST = 0.36
"""A waist whose half width exceeds this share of the trunk's length is a cartoon's, and tells nothing."""


@dataclass(frozen=True)
class Build:
    hips: float
    """Their width, as a multiple of the waist's."""
    bust: float
    """How far it stands out before the collarbones, as a share of the trunk's length."""

    @property
    def femininity(self) -> float:
        """About 2 for a clothed woman, and -2 for a clothed man."""
        return (self.hips - 1.25) / 0.1 + (max(self.bust, 0.03) - 0.05) / 0.02

    @property
    def sex(self) -> str:
        """The sex, where the build leaves little doubt. Loose clothes make a woman's look like a man's."""
        return "female" if self.femininity > 1.0 else "male" if self.femininity < -1.4 else ""

    @property
    def is_exaggerated(self) -> bool:
        """Whether it would still be a grown woman's after the keys for childhood have flattened it."""
        # Wide hips alone may be a flared skirt.
        return (self.hips > 1.6 and self.bust > 0.04) or (self.hips > 1.25 and self.bust > 0.14)


def build_of(template: Template, frame: Frame) -> Build | None:
    """Return the build, or None for a figure that is too stylised to be measured."""
    widths = frame.ovals[:, 1]
    hips, waist = float(widths[:2].max()), float(widths[3:6].min())
    if not 0 < waist < _STOCKIEST * frame.trunk:
        return None
    rays = grid(np.array([-0.45, 0.45]) * widths[5], frame.hips + frame.trunk * np.linspace(0.6, 0.9, 4))
    fronts = look(template, figure_parts(template), rays).depths[0].reshape(-1, 2).mean(axis=1)
    bust = float(np.nan_to_num(fronts[-1] - fronts[:-1].min())) / frame.trunk
    return Build(hips / waist, bust)
