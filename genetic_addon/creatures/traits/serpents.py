"""Recognises a long, legless body, and lays it out straight with a neck, a trunk and a long tail."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...body.mesh.parts import Part
from ...body.rig.bone_geometry import ancestors, path_between, step_lengths
from ...body.rig.bone_names import says
from ...body.template import Template
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, about_z, heading, rotate, swing
from ...math3d.vectors import UP, length, norms, units
from ..skeleton.surface import SkinSurface, surface_of
from .rerigging import Rerig, bone_axes, rerigged

_SLENDER = 6.0
"""A serpent is at least this many times as long as it is thick. A body with fins must be twice as slender."""
_FLAT = 0.66
"""A line of bones whose skin is flatter than this runs from one wing's tip to the other's."""
_NECK, _TRUNK = 0.12, 0.4
"""The shares of its length at which the neck and the trunk end."""
_TIP = 0.45
"""The greatest width of its tail's last quarter, as a share of the first's."""
_BACK = np.array([0.0, 1.0, 0.0])


def laid_out(template: Template, surface: SkinSurface) -> list[Rerig]:
    """The steps that lay a serpent out straight, or none for any other creature."""
    if len(template.anatomy.limbs_of("leg")) > 1:
        return []
    steps = _linked(template, surface)
    if steps:
        template, surface = steps[0].template, surface_of(steps[0].template)
    line = _serpent_line(template, surface)
    return [*steps, _straightened(template, surface, line)] if line else []


def _linked(template: Template, surface: SkinSurface) -> list[Rerig]:
    """The step, if one is needed, that hangs each loose chain from the bone whose skin its own continues.

    A serpent's head, front and tail often hang from the root side by side, each to be moved by itself.
    """
    skeleton, count = template.skeleton, len(template.skeleton)
    owners = surface.joints[surface.triangles, 0]
    borders = np.zeros((count, count))
    np.add.at(borders, (owners, np.roll(owners, 1, axis=1)), surface.areas[surface.triangles])
    borders += borders.T
    for top in template.skeleton.children[0]:
        beside = borders[top] * [
            joint > 0 and top not in ancestors(skeleton, joint) for joint in range(count)
        ]
        if beside.any():
            skeleton = replace(
                skeleton, parents=np.where(np.arange(count) == top, beside.argmax(), skeleton.parents)
            )
    if skeleton is template.skeleton:
        return []
    still = np.tile(IDENTITY, (count, 1, 1)), np.zeros((count, 3))
    return [rerigged(replace(template, skeleton=skeleton), np.arange(count), *still)]


def _serpent_line(template: Template, surface: SkinSurface) -> list[int]:
    """A serpent's joints from its head to the tip of its tail, or none for any other creature.

    It goes by the skin and the longest chain, since a coiled body misleads the search for an anatomy.
    """
    skeleton = template.skeleton
    owned = np.bincount(surface.joints[:, 0], surface.areas, len(skeleton))
    ends = [joint for joint in np.flatnonzero(owned).tolist() if joint]
    if len(ends) < 4:
        return []
    line = ends[:1]
    for _ in range(2):
        ways = ([joint for joint in path_between(skeleton, line[-1], end) if joint] for end in ends)
        line = max(ways, key=lambda way: step_lengths(skeleton.heads[way]).sum())
    line = _from_the_head(template, surface, line) if len(line) >= 4 else []
    if len(line) < 4:
        return []
    long = float(step_lengths(_pivots(template, surface, line)).sum())
    tube = owned[line[1:]].sum()
    # What is off the line may be a jaw and eyes, or small fins, but no wings.
    on_head = [j for j in skeleton.subtree(line[0]) if line[1] not in path_between(skeleton, line[0], j)]
    aside = owned.sum() - tube - owned[on_head].sum()
    is_round = surface.flatness(np.isin(surface.joints[:, 0], line[1:])) < _FLAT
    has_fins = any(set(line).isdisjoint(limb.members) for limb in template.anatomy.limbs)
    is_slender = np.pi * long**2 > _SLENDER * (2 if has_fins else 1) * tube
    return line if aside < 0.25 * tube and is_round and is_slender else []


def _from_the_head(template: Template, surface: SkinSurface, line: list[int]) -> list[int]:
    """The line from the head on, without the snout or the tongue that it may start with."""
    skeleton = template.skeleton
    named = [joint for joint in line if says(skeleton.names[joint], "head", "skull")]
    if named:
        # By length and not by count, since a tongue may have as many bones as the body.
        along = np.append(0, np.cumsum(step_lengths(skeleton.heads[line])))
        if along[line.index(named[0])] > along[-1] / 2:
            line, along = line[::-1], along[-1] - along[::-1]
        place = max(place for place in map(line.index, named) if along[place] <= along[-1] / 2)
        # The bone that is called the head may only be the nape, and the skull be on the next.
        owned = np.bincount(surface.joints[:, 0], surface.areas, len(skeleton))[line]
        is_nape = place and len(skeleton.children[line[place - 1]]) > 1 and owned[place - 1] > owned[place]
        return line[place - bool(is_nape) :]

    def likeness(joints: list[int]) -> float:
        """A head is higher, thicker and further forward than a tail, and has more bones."""
        points = np.vstack([surface.points(joints), skeleton.heads[joints]])
        girth = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[1] / np.sqrt(len(points))
        forks = any(len(skeleton.children[joint]) > 1 for joint in joints)
        tailish = says(skeleton.names[joints[0]], "tail")
        return float(points.mean(axis=0) @ (0, -0.1, 1) + 5 * girth + 0.1 * template.size * (forks - tailish))

    count = max(len(line) // 5, 2)
    line = line if likeness(line[:count]) >= likeness(line[::-1][:count]) else line[::-1]
    forks = [place for place in range(1, count + 1) if len(skeleton.children[line[place]]) > 1]
    growing = [place for place in forks if skeleton.parents[line[place]] == line[place + 1]]
    return line[max(growing, default=0) :]


def _pivots(template: Template, surface: SkinSurface, line: list[int]) -> Floats:
    """(len(line), 3): where each bone meets the next, whichever is the parent, and then the tail's tip."""
    skeleton = template.skeleton
    pivots = skeleton.heads[[a if skeleton.parents[a] == b else b for a, b in pairwise(line)]]
    skin = np.vstack([surface.points(line[-1:]), skeleton.heads[line[-1]], pivots[-1]])
    tip = skin[norms(skin - pivots[-1]).argmax()]
    return np.vstack([pivots, tip if length(tip - pivots[-1]) else tip + 0.1 * (tip - pivots[-2])])


def _straightened(template: Template, surface: SkinSurface, line: list[int]) -> Rerig:
    """The serpent lying straight, on a rig that grows from its hips as other creatures' do."""
    old, pivots = template.skeleton, _pivots(template, surface, line)
    steps, count = step_lengths(pivots), len(old)
    along = np.append(0, np.cumsum(steps))
    is_straight = (pivots[-1] - pivots[0]) @ _BACK > 0.97 * along[-1]
    goals = pivots if is_straight else (0, pivots[0, 1], pivots[:, 2].min()) + along[:, None] * _BACK
    turns, shifts = np.tile(IDENTITY, (count, 1, 1)), np.zeros((count, 3))
    if not is_straight:  # The head stays level, and turns to face forwards.
        snout = np.vstack([surface.points(line[:1]), old.tails[line[0]]]).mean(axis=0) - pivots[0]
        turns[line[0]] = about_z(
            heading(-_BACK) - heading(snout if length(snout[:2]) > 0.3 * length(snout) else -_BACK)
        )
    shifts[line[0]] = goals[0] - turns[line[0]] @ pivots[0]
    for place, (before, joint) in enumerate(pairwise(line)):
        if not is_straight:  # Each turn goes on from the last, so that the belly stays underneath.
            turns[joint] = swing(turns[before] @ (pivots[place + 1] - pivots[place]), _BACK) @ turns[before]
        shifts[joint] = goals[place] - turns[joint] @ pivots[place]
    parents = old.parents.copy()
    # A snout or an eye that hung from the root, or that the head hung from, goes with the head.
    parents[[j for j in range(1, count) if j not in line and parents[j] == 0 and old.deforms[j]]] = line[0]
    for joint, parent in enumerate(parents.tolist()):
        if parent >= 0 and joint not in line:
            turns[joint], shifts[joint] = turns[parent], shifts[parent]

    moved = rotate(turns, old.heads) + shifts
    heads, tails, axes = moved.copy(), rotate(turns, old.tails) + shifts, turns @ old.rotations
    nape = int(np.clip(np.searchsorted(along, _NECK * along[-1]), 0, max(len(line) - 5, 0)))
    hips = int(np.clip(np.searchsorted(along, _TRUNK * along[-1]), nape + 2, len(line) - 2))
    for place, joint in enumerate(line):
        parents[joint] = 0 if place == hips else line[place + 1 if place < hips else place - 1]
        if place:
            ends = goals[[place, place - 1] if place <= hips else [place - 1, place]]
            heads[joint], tails[joint] = ends[0], ends[1]
            axes[joint] = bone_axes(ends[1] - ends[0] - 1e-9 * _BACK)
    anatomy = replace(
        template.anatomy,
        spine=tuple(line[hips:nape:-1]),
        neck=tuple(line[nape:0:-1]),
        tail=tuple(line[hips + 1 :]),
        head=line[0],
        limbs=tuple(
            limb
            for limb in template.anatomy.limbs
            if limb.kind == "fin" and set(line).isdisjoint(limb.members)
        ),
        mirror=np.where(np.isin(np.arange(count), line), np.arange(count), template.anatomy.mirror),
        up=UP.copy(),
        upright=False,
    )
    skeleton = replace(old, parents=parents, heads=heads, tails=tails, rotations=axes)
    parts = {name: _posed(part, turns, shifts) for name, part in template.parts.items()}
    parts = _tapered(parts, line[hips:], goals[hips:])
    straight = replace(template, skeleton=skeleton, anatomy=anatomy, parts=parts)
    return rerigged(straight, np.arange(count), turns, heads - moved)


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
