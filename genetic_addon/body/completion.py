"""Gives a template what its artist did not prepare: landmarks, generated shape keys and colour regions."""

from __future__ import annotations

from .anatomy.hints import AnatomyHints
from .appearance.regions.finding import with_regions
from .face.landmarks.corrections import with_face
from .face.shaping.keys import with_face_keys
from .figure.keys import with_figure
from .mesh.surface import Nearest, Rays
from .template import Template


def completed(template: Template, hints: AnatomyHints, nearest: Nearest, rays: Rays) -> Template:
    """Return one body's template, ready to be mapped. Each step leaves alone what it is unsure of."""
    template = with_regions(with_face(template, hints))
    return with_figure(with_face_keys(template, nearest))
