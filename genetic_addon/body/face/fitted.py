"""A body whose shape keys are set may wear eyes and hair that fit it only in that shape, as MPFB's do.

Its face is then found, and keys are generated, in that shape. The results are carried back to the basis.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..mesh.surface import Nearest, squared_distances
from ..parents.matching import shape_keys
from ..template import Template
from .model import Face

_SAMPLES = 100


def fitted_shape(template: Template, nearest: Nearest) -> Template:
    """Return the template with its keys' values baked in if its head's keyless parts fit that better."""
    values = {name: value for name, value in shape_keys(template).items() if value}
    worn = [
        part.positions[np.isin(part.joints[:, 0], template.head_joints)]
        for part in template.visible_parts
        if values and not values.keys() & part.keys.keys()
    ]
    samples = [points[:: len(points) // _SAMPLES + 1] for points in worn if len(points)]
    if not samples:
        return template
    body, points = template.body, np.concatenate(samples)
    basis, shaped = (
        np.linalg.norm(points - nearest(shape, body.corners[body.triangles], points)[1], axis=1).mean()
        for shape in (body.positions, body.shaped(values))
    )
    if basis <= shaped:
        return template
    parts = {name: replace(part, positions=part.shaped(values)) for name, part in template.parts.items()}
    return replace(template, parts=parts)


def carried(face: Face | None, source: Template, target: Template) -> Face | None:
    """Return a face of one shape of a body on another. Each landmark moves with the nearest skin."""
    if face is None or source is target:
        return face
    before, after = (
        np.concatenate([one.parts[name].positions[own] for name, own in face.skin.items()])
        for one in (source, target)
    )
    points = np.array(list(face.landmarks.values()))
    points = points + (after - before)[squared_distances(points, before).argmin(axis=1)]
    return replace(face, landmarks=dict(zip(face.landmarks, points, strict=True)))


def on_basis(fitted: Template, basis: Template) -> Template:
    """Return a template that was completed in its fitted shape with the positions and face of its basis."""
    parts = {
        name: replace(part, positions=basis.parts[name].positions) for name, part in fitted.parts.items()
    }
    return replace(fitted, parts=parts, face=basis.face)
