"""The sample creatures, read once, and what every hybrid must satisfy."""

from functools import cache

import numpy as np

from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.jobs.hybrid.litter import HybridSettings, matched
from genetic_addon.jobs.hybrid.parents import read_parent, sample_source


@cache
def parent(name):
    return read_parent(sample_source(name), (), NO_HINTS)


@cache
def match(a, b, **settings):
    parents = {"a": parent(a), "b": parent(b)}
    return matched(parents, HybridSettings(parents["a"].source, parents["b"].source, **settings))


def assert_valid(template, clips, opened):
    """One root, no NaN, every vertex weighted, and whole in Autodesk's SDK."""
    skeleton = template.skeleton
    assert skeleton.parents[0] == -1 and (skeleton.parents[1:] >= 0).all(), "not one root"
    assert (skeleton.parents < np.arange(len(skeleton))).all(), "a child precedes its parent"
    assert len(set(skeleton.names)) == len(skeleton), "two bones have one name"
    for values in (skeleton.heads, skeleton.rotations, *(clip.positions for clip in clips)):
        assert np.isfinite(values).all(), "NaN in the rig or its motion"
    for part in template.parts.values():
        assert np.isfinite(part.positions).all(), "NaN in the skin"
        assert np.allclose(part.weights.sum(axis=1), 1, atol=1e-4), "a vertex has no weight"
    assert set(skeleton.names) <= opened.nodes.keys(), "the SDK lost a bone"
    assert len(opened.gltf.get("animations", ())) == len(clips), "the SDK lost a take"
    assert all(np.isfinite(points).all() for points in opened.vertices().values()), "NaN in the SDK"
