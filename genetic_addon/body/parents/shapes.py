"""Turns the differences between parents' shapes into a key for each region."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Bools, Floats
from ..mesh.parts import Part
from ..mesh.surface import squared_distances, vertex_areas
from ..template import Template
from .matching import shape_keys
from .regions import Region, divide, find_regions

SEX_KEY = "Sex of the parents"
_BLUR = 0.008
"""The width of the blur on the face's share of the sex offset, as a share of the character's size."""


@dataclass(frozen=True)
class ParentFit:
    """The sex, scale and key values at which the species comes nearest to a parent."""

    sex: float
    """From -1 to 1."""
    scale: float = 1.0
    keys: Mapping[str, float] = field(default_factory=dict)


def key_name(parent: str, feature: str) -> str:
    return f"{parent}: {feature}"


@dataclass(frozen=True, eq=False)
class SharedPoints:
    """The points that all parents have: the vertices of their common parts, then bones' heads and tails."""

    template: Template
    parts: tuple[Part, ...]

    @cached_property
    def spans(self) -> dict[str, slice]:
        bounds = np.cumsum([0, *(len(part.positions) for part in self.parts)]).tolist()
        return {part.name: slice(*span) for part, span in zip(self.parts, pairwise(bounds), strict=True)}

    @property
    def joints(self) -> slice:
        return slice(-2 * len(self.template.skeleton), None)

    def of(self, character: Template, parts: Mapping[str, Part], keys: Mapping[str, float]) -> Floats:
        """Return a character's (points, 3), given its parts by our names. A bone that it lacks stays put."""
        ours, theirs = self.template.skeleton, character.skeleton
        ends = np.array([ours.heads, ours.tails])
        for joint, name in enumerate(ours.names):
            if (own := theirs.index.get(name)) is not None:
                ends[:, joint] = theirs.heads[own], theirs.tails[own]
        return np.concatenate([*(parts[part.name].shaped(keys) for part in self.parts), *ends])

    def on_body(self, values: Floats | Bools) -> Floats:
        """Return (points,), with the body's (vertices,) values and 0 for the rest."""
        spread = np.zeros(sum(len(part.positions) for part in self.parts) - self.joints.start)
        spread[self.spans[self.template.body.name]] = values
        return spread

    @cached_property
    def areas(self) -> Floats:
        """(points,): of the body's skin. Helper geometry that is always masked has none."""
        body = self.template.body
        areas = vertex_areas(body.positions, body.corners[body.triangles])
        return self.on_body(areas * body.without_helpers(body.enabled_masks))

    def regions(self, rest: Floats, painted: Mapping[str, Floats]) -> Region:
        skeleton = self.template.skeleton
        own = np.eye(len(skeleton))
        # A joint lies where the skin of its bone and of its parent meet.
        heads = (own + own[skeleton.parents.clip(0)]) / 2
        weights = np.concatenate([*(part.dense_weights(len(skeleton)) for part in self.parts), heads, own])
        shaped = {part.name: replace(part, positions=rest[self.spans[part.name]]) for part in self.parts}
        template = replace(self.template, parts={**self.template.parts, **shaped})
        return find_regions(template, rest, weights, self.areas > 0, self._spread(painted, rest))

    def _spread(self, painted: Mapping[str, Floats], rest: Floats) -> dict[str, Floats]:
        """Extend the groups painted on the body to the eyes, brows and joints that lie nearest to them."""
        if not painted:
            return {}
        skin, others = np.flatnonzero(self.areas), np.flatnonzero(self.areas == 0)
        nearest = np.arange(len(rest))
        for rows in np.array_split(others, len(others) // 256 + 1):
            nearest[rows] = skin[squared_distances(rest[rows], rest[skin]).argmin(axis=1)]
        return {name: self.on_body(weights)[nearest] for name, weights in painted.items()}


@dataclass(frozen=True, eq=False)
class Differences:
    rest: Floats
    """(points, 3)"""
    offsets: Mapping[str, Floats]
    """(points, 3), by key."""
    keys: Mapping[str, Mapping[str, float]]
    """For each parent, the key values that reproduce it."""
    lifts: Mapping[str, float]
    """For each parent, how far it was raised, once scaled, to stand on the same floor as the rest."""


def differences(
    shared: SharedPoints, parents: Sequence[tuple[Template, Mapping[str, Part], ParentFit]], averaged: bool
) -> Differences:
    """Measure the parents, each of which is given with its own parts under the template's names."""
    base, skin = shared.template, shared.areas > 0
    shapes, explained, lifts = [], [], {}
    for parent, parts, fit in parents:
        shapes.append(shared.of(parent, parts, shape_keys(parent)) / fit.scale)
        explained.append(shared.of(base, base.parts, fit.keys))
        lifts[parent.name] = float(explained[-1][skin, 2].min() - shapes[-1][skin, 2].min())
        shapes[-1][:, 2] += lifts[parent.name]
    rest = np.mean(shapes, axis=0) if averaged else shared.of(base, base.parts, {})
    painted = {
        name: weights for _, parts, _ in parents for name, weights in parts[base.body.name].regions.items()
    }
    regions = shared.regions(rest, {**painted, **base.body.regions})

    offsets = {}
    if averaged:
        sexes = np.array([fit.sex for _, _, fit in parents])
        offset = np.zeros_like(rest)
        if sexes.min() < 0 < sexes.max():
            offset = offsets[SEX_KEY] = _sex_offset(shared, np.array(shapes), sexes, regions, rest)
        rest = rest - sexes.mean() * offset
        explained = [rest + sex * offset for sex in sexes]
    keys = {}
    for (parent, _, fit), shape, known in zip(parents, shapes, explained, strict=True):
        shares = divide(regions, shape - known, rest, shared.areas)
        own = {key_name(parent.name, feature): share for feature, share in shares.items()}
        offsets |= own
        keys[parent.name] = {**fit.keys, SEX_KEY: fit.sex, **dict.fromkeys(own, 1.0)}
    return Differences(rest, offsets, keys, lifts)


def _sex_offset(shared: SharedPoints, shapes: Floats, sexes: Floats, regions: Region, rest: Floats) -> Floats:
    """Return (points, 3): half the way from the women's mean to the men's.

    Few parents cannot tell what is a man's nose from what is this man's, so the head's share is blurred
    and shrunk; with one couple it is nothing, or every daughter would have her mother's face.
    """
    half = (shapes[sexes > 0].mean(axis=0) - shapes[sexes < 0].mean(axis=0)) / 2
    head = next((region for region in regions.inside if region.feature == "head"), None)
    if head is None:
        return half
    shares = divide(regions, half, rest, shared.areas)
    face = np.sum([shares[name] for name in {"head", *(inner.feature for inner in head.inside)}], axis=0)
    fewest = min((sexes > 0).sum(), (sexes < 0).sum())
    rows = np.flatnonzero(head.share > 0)
    sources = rows[shared.areas[rows] > 0]
    sources = sources[:: len(sources) // 3000 + 1]
    blurred = np.zeros_like(face)
    for batch in np.array_split(rows, len(rows) // 512 + 1):
        squares = squared_distances(rest[batch], rest[sources])
        pull = np.exp((squares.min(axis=1, keepdims=True) - squares) / (_BLUR * shared.template.size) ** 2)
        pull *= shared.areas[sources]
        blurred[batch] = pull @ face[sources] / pull.sum(axis=1, keepdims=True) * head.share[batch, None]
    return half - face + blurred * (fewest - 1) / (fewest - 0.5)
