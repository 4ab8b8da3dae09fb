"""What the jobs know of the sample village: its files, its square, and the size of its people."""

from __future__ import annotations

from pathlib import Path

from ...body.develop.character import develop
from ...diagnostics import Diagnostic
from ...life.agents import girth
from ..loaded_species import LoadedSpecies
from ..source import sample_file

SQUARE = ((-22, -16, 0), (22, 24, 4))
"""The corners of a box round its square, in metres."""
_HEIGHTS, _USUAL_HEIGHT, _WIDEST = (0.9, 2.3), 1.75, 0.27
"""The heights and the largest radius of the characters that it was made for, in metres."""


def sample_village(name: str = "village.blend") -> Path:
    """Return the path of the set, or of another of the sample's files."""
    return sample_file().with_name(name)


def scale_to_fit(loaded: LoadedSpecies, notes: list[Diagnostic]) -> float:
    """Return the factor that brings a character to a villager's size, which is 1 if it fits already."""
    template, shapes = loaded.template, develop(loaded.compiled, {}, "male", 30).shapes
    height = template.metres_per_unit * max(float(points[:, 2].max()) for points in shapes.values())
    radius = template.metres_per_unit * girth(template, shapes)
    if radius <= 1.15 * _WIDEST and _HEIGHTS[0] <= height <= _HEIGHTS[1]:
        return 1
    scale = float(f"{min(_USUAL_HEIGHT / max(height, 1e-6), _WIDEST / radius):.2g}")
    reason = f"it is {height:.2g} m tall and {2 * radius:.2g} m wide, and is scaled by {scale:g} to fit."
    notes.append(Diagnostic("note", template.name, f"{reason} To keep its size, use --scale 1."))
    return scale
