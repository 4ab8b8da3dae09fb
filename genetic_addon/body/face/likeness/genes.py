"""Gives parents whose meshes differ their likeness genes, which say how much of each feature is whose."""

from __future__ import annotations

from collections.abc import Mapping

from ....diagnostics import warn
from ...bindings import KeyBinding
from ...mapping.draft import NO_PARENTS, Derived
from ...mesh.surface import Nearest, Rays
from ...parents.genes import likeness
from ...pausing import Work
from ...template import Template
from .chart import matched
from .features import FEATURES
from .heads import Head
from .keys import key_name, with_keys
from .sampling import sampled

_FEWEST_POINTS = 200
"""A face has thousands. With fewer than this, its landmarks do not lie on its skin."""


def with_likeness(
    bodies: Mapping[str, Template], nearest: Nearest, rays: Rays
) -> Work[dict[str, tuple[Template, Derived]]]:
    """Return each parent's completed body with keys for the others' features, and what binds them.

    All bodies get the same genes. A parent's own genes are not bound on its own body, so its genome changes
    nothing there. A parent with no face has no genes, and takes no keys.
    """
    heads = {}
    for name, body in bodies.items():
        if body.face:
            yield
            heads[name] = sampled(Head.of(body, body.face), rays)
    for name in [name for name, head in heads.items() if len(head.points) < _FEWEST_POINTS]:
        warn(f"'{name}' passes on no features, since its landmarks lie off its skin. Correct them.")
        del heads[name]
    if len(heads) < 2:
        return {name: (body, NO_PARENTS) for name, body in bodies.items()}
    matches = dict(zip(heads, (yield from matched(list(heads.values()), nearest)), strict=True))
    genes = {key_name(parent, feature): likeness(parent, feature) for feature in FEATURES for parent in heads}
    found = {}
    for name, body in bodies.items():
        if name in matches:
            yield
            others = {other: match for other, match in matches.items() if other != name}
            body = with_keys(matches[name], others, nearest)
        bound = {key: KeyBinding(gene.name, (key,)) for key, gene in genes.items() if key in body.keys}
        found[name] = body, Derived((), frozenset(bound), tuple(genes.values()), tuple(bound.values()))
    return found
