"""Gives a template what its artist did not prepare: landmarks, generated shape keys and colour regions."""

from __future__ import annotations

from dataclasses import replace

from .anatomy.hints import AnatomyHints
from .appearance.regions.finding import with_regions
from .face.fitted import carried, fitted_shape, on_basis
from .face.landmarks.corrections import with_face
from .face.shaping.keys import with_face_keys
from .figure.keys import with_figure
from .mesh.surface import Nearest, Rays
from .pausing import Work
from .template import Template


def completed(template: Template, hints: AnatomyHints, nearest: Nearest, rays: Rays) -> Work[Template]:
    """Return one body's template, ready to be mapped. Each step leaves alone what it is unsure of."""
    fitted = fitted_shape(template, nearest)
    basis = with_face(template, hints, fitted)
    yield
    if fitted is template:
        return (yield from _generated(basis, nearest))
    face = carried(basis.face, template, fitted)
    return on_basis((yield from _generated(replace(fitted, face=face, notes=basis.notes), nearest)), basis)


def surveyed(template: Template, hints: AnatomyHints) -> Template:
    """Do the first half of `completed` for a body without shape keys: find its face and its regions."""
    return with_regions(with_face(template, hints, template))


def with_generated_keys(template: Template, nearest: Nearest) -> Template:
    """Do the second half of `completed`."""
    return with_figure(with_face_keys(template, nearest))


def _generated(template: Template, nearest: Nearest) -> Work[Template]:
    template = with_regions(template)
    yield
    return with_generated_keys(template, nearest)
