"""Thickens the legs of a many-legged creature, which will carry a heavier body than their own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...body.rig.bone_geometry import chain_points, step_lengths
from ...body.template import Template
from ...math3d.vectors import norms

MANY_LEGS = 6
_STOUTNESS = 0.036
"""The mean radius at which a leg looks strong enough, as a share of its length."""
_MOST = 2.0


def with_stout_legs(template: Template) -> Template:
    """Move each leg's skin away from its bones. The root, where the weight passes to the body, stays."""
    skeleton, parts = template.skeleton, dict(template.parts)
    for leg in template.anatomy.limbs_of("leg"):
        line = chain_points(skeleton, list(leg.chain[len(leg.girdle) :]))
        starts, ways = line[:-1], np.diff(line, axis=0)
        for name, part in parts.items():
            shares = np.sum(
                part.weights * np.isin(part.joints, [j for j in leg.members if j not in leg.girdle]), axis=1
            )
            if not (own := shares > 0.5).any():
                continue
            offsets = part.positions[own, None] - starts
            along = np.sum(offsets * ways, axis=2) / np.maximum(np.sum(ways**2, axis=1), 1e-30)
            nearest = norms(offsets - np.clip(along, 0, 1)[..., None] * ways).argmin(axis=1)
            radii = (offsets - along[..., None] * ways)[np.arange(len(nearest)), nearest]
            factor = np.clip(
                _STOUTNESS * step_lengths(line[:-1]).sum() / (norms(radii).mean() + 1e-12), 1, _MOST
            )
            positions = part.positions.copy()
            positions[own] += (factor - 1) * (2 * shares[own, None] - 1) * radii
            parts[name] = replace(part, positions=positions)
    return replace(template, parts=parts)
