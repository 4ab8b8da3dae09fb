"""Recognises a long, legless body, and lays it out straight with a neck, a trunk and a long tail."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...body.mesh.parts import Part
from ...body.rig.bone_geometry import path_between, step_lengths
from ...body.template import Template
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, rotate, swing
from ...math3d.vectors import UP, length, norms, units
from ..skeleton.surface import SkinSurface
from .rerigging import Rerig, bone_axes, rerigged

_SLENDER = 7.0
"""A serpent is at least this many times as long as it is thick. A body with fins must be twice as slender."""
_NECK, _TRUNK = 0.12, 0.4
"""The shares of its length at which the neck and the trunk end."""
_TIP = 0.45
"""The greatest width of its tail's last quarter, as a share of the first's."""
_BACK = np.array([0.0, 1.0, 0.0])


def serpent_line(template: Template, surface: SkinSurface) -> list[int]:
    """A serpent's joints from its head to the tip of its tail, or none for any other creature."""
    skeleton, anatomy = template.skeleton, template.anatomy
    if anatomy.head is None or any(limb.kind != "fin" for limb in anatomy.limbs):
        return []
    ways = [path_between(skeleton, anatomy.head, int(end)) for end in np.flatnonzero(skeleton.deforms)]
    ways = [[joint for joint in way if joint] for way in ways]
    line = max(ways, key=lambda way: step_lengths(skeleton.heads[way]).sum(), default=[])
    if len(line) < 5:
        return []
    long = float(step_lengths(_pivots(template, surface, line)).sum())
    thickness = surface.areas @ surface.share(line[1:]) / (np.pi * long + 1e-12)
    return line if long > _SLENDER * (2 if anatomy.limbs else 1) * thickness > 0 else []


def _pivots(template: Template, surface: SkinSurface, line: list[int]) -> Floats:
    """(len(line), 3): where each bone meets the next, whichever is the parent, and then the tail's tip."""
    skeleton = template.skeleton
    pivots = skeleton.heads[[a if skeleton.parents[a] == b else b for a, b in pairwise(line)]]
    skin = np.vstack([surface.points(line[-1:]), skeleton.heads[line[-1]], pivots[-1]])
    tip = skin[norms(skin - pivots[-1]).argmax()]
    return np.vstack([pivots, tip if length(tip - pivots[-1]) else tip + 0.1 * (tip - pivots[-2])])


def straightened(template: Template, surface: SkinSurface, line: list[int]) -> Rerig:
    """The serpent lying straight, on a rig that grows from its hips as other creatures' do."""
    old, pivots = template.skeleton, _pivots(template, surface, line)
    steps, count = step_lengths(pivots), len(old)
    along = np.append(0, np.cumsum(steps))
    is_straight = (pivots[-1] - pivots[0]) @ _BACK > 0.97 * along[-1]
    goals = pivots if is_straight else (0, pivots[0, 1], pivots[:, 2].min()) + along[:, None] * _BACK
    turns, shifts = np.tile(IDENTITY, (count, 1, 1)), np.zeros((count, 3))
    shifts[line[0]] = goals[0] - pivots[0]
    for place, (before, joint) in enumerate(pairwise(line)):
        if not is_straight:  # Each turn goes on from the last, so that the belly stays underneath.
            turns[joint] = swing(turns[before] @ (pivots[place + 1] - pivots[place]), _BACK) @ turns[before]
        shifts[joint] = goals[place] - turns[joint] @ pivots[place]
    for joint, parent in enumerate(old.parents.tolist()):
        if parent >= 0 and joint not in line:
            turns[joint], shifts[joint] = turns[parent], shifts[parent]

    moved = rotate(turns, old.heads) + shifts
    heads, tails, axes = moved.copy(), rotate(turns, old.tails) + shifts, turns @ old.rotations
    nape = int(np.clip(np.searchsorted(along, _NECK * along[-1]), 1, len(line) - 4))
    hips = int(np.clip(np.searchsorted(along, _TRUNK * along[-1]), nape + 2, len(line) - 2))
    parents = old.parents.copy()
    for place, joint in enumerate(line):
        parents[joint] = 0 if place == hips else line[place + 1 if place < hips else place - 1]
        if place:
            ends = goals[[place, place - 1] if place <= hips else [place - 1, place]]
            heads[joint], tails[joint], axes[joint] = *ends, bone_axes(ends[1] - ends[0] - 1e-9 * _BACK)
    anatomy = replace(
        template.anatomy,
        spine=tuple(line[hips:nape:-1]),
        neck=tuple(line[nape:0:-1]),
        tail=tuple(line[hips + 1 :]),
        up=UP.copy(),
        upright=False,
    )
    skeleton = replace(old, parents=parents, heads=heads, tails=tails, rotations=axes)
    parts = {name: _posed(part, turns, shifts) for name, part in template.parts.items()}
    parts = _tapered(parts, line[hips:], goals[hips:])
    laid_out = replace(template, skeleton=skeleton, anatomy=anatomy, parts=parts)
    return rerigged(laid_out, np.arange(count), turns, heads - moved)


def _tapered(parts: dict[str, Part], tail: list[int], axis: Floats) -> dict[str, Part]:
    """Narrow a tail that lies along (n, 3) points towards its tip. A thick tube would look like a hose."""
    start, long = axis[0, 1], axis[-1, 1] - axis[0, 1]
    skin = np.concatenate([part.positions[np.isin(part.joints[:, 0], tail)] for part in parts.values()])
    rows = np.clip((4 * (skin[:, 1] - start) / long).astype(int), 0, 3)
    if len(set(rows.tolist())) < 4:
        return parts
    quarters = [skin[rows == row] for row in range(4)]
    middles, widths = (
        np.array([(q.min(axis=0) + q.max(axis=0)) / 2 for q in quarters]),
        [np.ptp(q[:, 0]) for q in quarters],
    )
    tip = min(_TIP * widths[0] / max(widths[3], 1e-12), 1.0)
    result = {}
    for name, part in parts.items():
        along = part.positions[:, 1]
        centres = np.column_stack(
            [
                np.interp(along, middles[:, 1], middles[:, 0]),
                along,
                np.interp(along, middles[:, 1], middles[:, 2]),
            ]
        )
        girths = np.interp((along - start) / long, (0, 0.75, 1), (1, tip, 0.5 * tip + 0.5 * tip**3))[:, None]
        result[name] = replace(
            part, positions=(centres + girths * (part.positions - centres)).astype(np.float32)
        )
    return result


def _posed(part: Part, turns: Floats, shifts: Floats) -> Part:
    linear = np.einsum("vk,vkab->vab", part.weights, turns[part.joints])
    positions = rotate(linear, part.positions) + np.einsum("vk,vka->va", part.weights, shifts[part.joints])
    keys = {
        name: replace(key, offsets=rotate(linear[key.vertices], key.offsets).astype(np.float32))
        for name, key in part.keys.items()
    }
    normals = units(rotate(linear[part.corners], part.normals)).astype(np.float32)
    return replace(part, positions=positions.astype(np.float32), normals=normals, keys=keys)
