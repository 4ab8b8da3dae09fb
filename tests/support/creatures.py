"""The sample creatures, read once, and what every hybrid must satisfy."""

from functools import cache

import numpy as np

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.creatures.skeleton.surface import surface_of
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


def _depths(positions, triangles, points):
    """How deep each point is inside a mesh, which may be open. Its winding number says whether it is."""
    corners, depths = positions[triangles].astype(np.float32), np.zeros(len(points))
    boxed = ((points > corners.min(axis=(0, 1))) & (points < corners.max(axis=(0, 1)))).all(axis=1)
    inside = []
    for place in np.flatnonzero(boxed):
        a, b, c = arms = (corners - points[place].astype(np.float32)).transpose(1, 2, 0).copy()
        x, y, z = np.sqrt((arms**2).sum(axis=1))
        below = x * y * z + (a * b).sum(0) * z + (b * c).sum(0) * x + (c * a).sum(0) * y
        volume = (a * (b[[1, 2, 0]] * c[[2, 0, 1]] - b[[2, 0, 1]] * c[[1, 2, 0]])).sum(0)
        if np.arctan2(volume, below).sum() > np.pi:
            inside.append(place)
    if inside:
        nearest = nearest_on_surface(positions, triangles, points[inside])[1]
        depths[inside] = np.linalg.norm(nearest - points[inside], axis=1)
    return depths


def deepest(cross, template, clip, kind="wing", every=1, most=400):
    """How deep the skin of any wing, fin or tail goes into the rest of the body, as a share of its length.

    Its root is left out: the skin that also follows the body, or lies within 5% of its length of it at rest.
    It shares nothing with the solver's hulls.
    """
    surface, worst = surface_of(template), 0.0
    loose = [j for one in cross.segments if one.kind in ("wing", "fin", "tail") for j in one.joints]
    body = surface.triangles[(surface.share(loose) < 0.5)[surface.triangles].all(axis=1)]
    own, lengths = [], []
    for segment in (one for one in cross.segments if one.kind == kind):
        vertices = np.flatnonzero(surface.share(segment.joints) > 0.9)
        if len(vertices):
            item, points = cross.placed[segment.name], surface.positions[vertices]
            length = np.linalg.norm(points - item.carried(item.piece.socket.centre), axis=1).max()
            gaps = np.linalg.norm(nearest_on_surface(surface.positions, body, points)[1] - points, axis=1)
            free = vertices[gaps > 0.05 * length][:: len(vertices) // most + 1]
            own += free.tolist()
            lengths += [length] * len(free)
    offsets = surface.positions[:, None] - clip.skeleton.heads[surface.joints]
    for frame in range(0, len(clip), every) if own else ():
        moved = np.einsum("vkab,vkb->vka", clip.world_rotations[frame][surface.joints], offsets)
        posed = np.sum((moved + clip.positions[frame][surface.joints]) * surface.weights[..., None], axis=1)
        worst = max(worst, float((_depths(posed, body, posed[own]) / lengths).max()))
    return worst
