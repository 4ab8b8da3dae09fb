"""Converts an animator's rig into the skeleton that is developed, spawned and exported."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from ...math3d.arrays import Bools, Floats
from ...math3d.vectors import extent, length, unit
from ..anatomy.hints import NO_HINTS, AnatomyHints, check_hints
from .bone_geometry import ancestors, distance_to_segments, reordered
from .bone_names import is_control, is_helper, is_leaf_marker, says, words
from .one_bone_limbs import aimed_by_names, named_limbs, standing_legs
from .skeleton import Skeleton
from .twin_chains import twin_bones


def game_rig(skeleton: Skeleton, hints: AnatomyHints = NO_HINTS) -> Skeleton:
    """Return a rig of one root (joint 0), every deforming bone, and only the other bones that link them.

    Each bone hangs from the one that it continues, whatever controls the animator put in between.
    A limb of one bone is laid along that limb, and of two chains in the same place only one is kept.
    """
    check_hints(hints, skeleton.names)
    skeleton, twins = aimed_by_names(skeleton), twin_bones(skeleton)
    wanted = skeleton.deforms.copy()
    wanted[list(twins)] = False
    if not wanted.any():
        wanted[:] = [not is_helper(name) for name in skeleton.names]
    wanted[[skeleton.index[name] for name in hints.marked()]] = True
    if not wanted.any():
        return reordered(_with_root(skeleton, np.zeros(3)), {len(skeleton): -1})

    ignored = {skeleton.index[name] for name in hints.ignore}
    parents = _linked_parents(skeleton, wanted, ignored, _doubles(skeleton, wanted) | twins)
    root = _own_root(skeleton, wanted, parents, skeleton.index.get(hints.hips))
    _drop_idle_links(skeleton, wanted, parents, root)
    body = _largest_branch(parents, wanted, root)
    if root is None:
        root = len(skeleton)
        place = np.append(skeleton.heads[body, :2], _ground(_body_points(skeleton, wanted)))
        skeleton = _with_root(skeleton, place)
    parents = {joint: root if parent < 0 else parent for joint, parent in parents.items()} | {root: -1}
    if body is not None:
        _reparent_strays(skeleton, parents, root, body, ignored)
    return reordered(skeleton, parents)


def _linked_parents(
    skeleton: Skeleton, wanted: Bools, ignored: set[int], doubles: dict[int, int]
) -> dict[int, int]:
    """Return each wanted bone's parent, keeping the unweighted links of its chain but skipping controls."""
    parents: dict[int, int] = {}
    for joint in np.flatnonzero(wanted).tolist():
        chain, top = [joint], -1
        for above in ancestors(skeleton, joint)[1:]:
            stand_in = above if wanted[above] else doubles.get(above)
            if stand_in is None:
                if above not in ignored and not is_control(skeleton.names[above]):
                    chain.append(above)
            elif joint not in _ancestors_in(parents, stand_in) and (
                stand_in == above or joint not in ancestors(skeleton, stand_in)
            ):
                top = stand_in
                if stand_in != above:  # All that hangs between a double and a bone only serves the controls.
                    chain = [joint]
                break
        parents.update(zip(chain, [*chain[1:], top], strict=True))
    return parents


def _doubles(skeleton: Skeleton, wanted: Bools) -> dict[int, int]:
    """Map unweighted bones to the deforming ones that they stand for, as Rigify's ORG-spine to DEF-spine."""
    real = np.flatnonzero(wanted)
    by_stem = {words(skeleton.names[j])[1:]: int(j) for j in real if words(skeleton.names[j])[:1] == ("def",)}
    doubles = {}
    for joint in np.flatnonzero(~wanted).tolist():
        name = words(skeleton.names[joint])
        apart = np.linalg.norm(skeleton.heads[real] - skeleton.heads[joint], axis=1)
        apart += np.linalg.norm(skeleton.tails[real] - skeleton.tails[joint], axis=1)
        if name[:1] == ("org",) and name[1:] in by_stem:
            doubles[joint] = by_stem[name[1:]]
        elif apart.min() < 1e-3 * length(skeleton.tails[joint] - skeleton.heads[joint]):
            doubles[joint] = int(real[apart.argmin()])
    return doubles


def _ancestors_in(parents: dict[int, int], joint: int) -> list[int]:
    found = []
    while joint >= 0:
        found.append(joint)
        joint = parents.get(joint, -1)
    return found


def _largest_branch(parents: dict[int, int], wanted: Bools, root: int | None) -> int | None:
    """Return the top of the branch, below the root, that holds the most deforming bones."""
    tops = Counter(
        [above for above in _ancestors_in(parents, joint) if above != root][-1]
        for joint in parents
        if joint != root and wanted[joint]
    )
    return tops.most_common(1)[0][0] if tops else None


def _body_points(skeleton: Skeleton, wanted: Bools) -> Floats:
    """Return (points, 3): the wanted joints, and the feet of legs that have no joint there."""
    legs = standing_legs(replace(skeleton, deforms=wanted))
    return np.vstack([skeleton.heads[wanted], skeleton.tails[legs]])


def _ground(heads: Floats) -> float:
    """Return 0 if the character stands at that height, or else the height of its lowest joint."""
    lowest = float(heads[:, 2].min())
    return 0.0 if len(heads) == 1 or -0.05 < lowest / extent(heads) < 0.3 else lowest


def _own_root(skeleton: Skeleton, wanted: Bools, parents: dict[int, int], hips: int | None) -> int | None:
    """Return the bone on the ground that carries the body, if the rig has one."""
    heads = _body_points(skeleton, wanted)
    size, lowest, height = extent(heads), float(heads[:, 2].min()), float(np.ptp(heads[:, 2]))
    carried = np.zeros(len(skeleton))
    for joint in np.flatnonzero(wanted).tolist():
        line = _ancestors_in(parents, joint)
        carried[line + ancestors(skeleton, line[-1])[1:]] += 1
    found = []
    for joint in np.flatnonzero(carried > wanted.sum() / 2).tolist():
        name, level = skeleton.names[joint], float(skeleton.heads[joint, 2])
        at_origin = abs(level) < 0.02 * size
        # A snake's first bone is on the ground too, but is part of its body.
        below_body = level < lowest + 0.1 * height and (height > 0.25 * size or not wanted[joint])
        named = says(name, "root", "master") and (at_origin or level < lowest + 0.1 * size)
        marks_origin = at_origin and not wanted[joint] and lowest > -0.3 * size
        if joint != hips and (below_body or named or marks_origin):
            found.append(joint)
        elif joint in parents and wanted[joint]:
            break
    return min(found, key=lambda j: (not wanted[j], words(skeleton.names[j]) != ("root",)), default=None)


def _drop_idle_links(skeleton: Skeleton, wanted: Bools, parents: dict[int, int], root: int | None) -> None:
    """Drop the unweighted bones below the root that lead to the body or to a stray bone and join nothing."""
    if root is not None:
        parents[root] = -1
    heads = _body_points(skeleton, wanted)
    floor = heads[:, 2].min() + 0.1 * np.ptp(heads[:, 2])
    while True:
        body = _largest_branch(parents, wanted, root)
        branches = Counter(parents.values())
        idle = {
            joint
            for joint, parent in parents.items()
            if parent in (-1, root)
            and joint != root
            and not wanted[joint]
            and (joint != body or branches[joint] < 2 or skeleton.heads[joint, 2] < floor)
        }
        if not idle:
            return
        for joint in idle:
            del parents[joint]
        parents.update({joint: -1 for joint, parent in parents.items() if parent in idle})


def _reparent_strays(
    skeleton: Skeleton, parents: dict[int, int], root: int, body: int, ignored: set[int]
) -> None:
    """Parent IK feet, a free head and the like to the part of the body that they continue."""
    size = extent(skeleton.heads[list(parents)])
    for joint in [j for j, parent in parents.items() if parent == root and j not in ignored | {body}]:
        if (shin := _shin_above(skeleton, parents, joint, body, size)) is not None:
            parents[joint] = shin
    strays = [
        joint
        for joint, parent in parents.items()
        if parent in (root, body) and joint not in ignored | {body} and not is_helper(skeleton.names[joint])
    ]
    whole = {*named_limbs(skeleton), *standing_legs(skeleton)} - {body}
    for limb in whole.intersection(strays):  # A whole limb continues no other, and none continues it.
        parents[limb] = body
        strays.remove(limb)
    while strays:
        hosts = [
            j for j in parents if body in _ancestors_in(parents, j) and not is_leaf_marker(skeleton.names[j])
        ]
        hosts = [host for host in hosts if host not in whole]
        candidates = [(*_best_host(skeleton, parents, hosts, j, body, size), j) for j in strays]
        gap, host, stray = min(candidates)
        if not np.isfinite(gap):
            return
        parents[stray] = host
        strays.remove(stray)


def _shin_above(skeleton: Skeleton, parents: dict[int, int], foot: int, body: int, size: float) -> int | None:
    """Return the end of a chain that points down at a foot, which may be skinned to its IK control itself.

    Importers can make a bone far too short, so only its direction is used.
    """
    heads, name = skeleton.heads, skeleton.names[foot]
    if not skeleton.deforms[foot] or is_leaf_marker(name) or says(name, "pole"):
        return None
    taken, aims = set(parents.values()), []
    for leaf in (j for j in parents if j not in taken and body in _ancestors_in(parents, j)[1:]):
        way = heads[foot] - heads[leaf]
        if length(way) < 0.4 * size and unit(way)[2] < -0.3 and not is_helper(skeleton.names[leaf]):
            aims.append((float(unit(way) @ skeleton.rotations[leaf, :, 1]), leaf))
    aim, shin = max(aims, default=(0.0, -1))
    return shin if aim > 0.97 else None


def _best_host(
    skeleton: Skeleton, parents: dict[int, int], hosts: list[int], stray: int, body: int, size: float
) -> tuple[float, int]:
    """Return a stray bone's distance from its best parent (infinite if it has none), and that parent."""
    heads, tails, head = skeleton.heads, skeleton.tails, skeleton.heads[stray]
    hosts = [host for host in hosts if stray not in _ancestors_in(parents, host)]
    taken = {parents[host] for host in hosts}
    leaves = [host for host in hosts if host not in taken and host != body]
    if parents[stray] == body:
        # It is on the body already, so it moves only if it plainly starts where another chain stops.
        from_body = distance_to_segments(head, heads[[body]], tails[[body]])[0]
        gaps = [(length(tails[leaf] - head), leaf) for leaf in leaves]
        near = [(gap, j) for gap, j in gaps if gap < 0.25 * min(length(tails[j] - heads[j]), from_body)]
        return min(near, default=(np.inf, body))
    continued = []
    for leaf in leaves:
        before = heads[leaf] - heads[parents[leaf]]
        reach = max(length(tails[leaf] - heads[leaf]), 1.6 * length(before))
        ends = heads[leaf] + reach * np.array([skeleton.rotations[leaf, :, 1], unit(before)])
        gap = float(distance_to_segments(head, heads[[leaf, leaf]], ends).min())
        if gap < 0.35 * reach:
            continued.append((gap, leaf))
    if continued:
        return min(continued)
    distances = distance_to_segments(head, heads[hosts], tails[hosts])
    # The size is added so that every true continuation is hung first.
    nearest = float(distances.min())
    return size + nearest if nearest < 0.25 * size else np.inf, hosts[int(distances.argmin())]


def _with_root(skeleton: Skeleton, place: Floats) -> Skeleton:
    """Add a root bone that lies along the world's axes, so that engines see no rotation on it."""
    taken = {name.casefold() for name in skeleton.names}
    names = ("Root", *(f"Root_{number}" for number in range(1, len(skeleton) + 1)))
    return Skeleton(
        names=(*skeleton.names, next(name for name in names if name.casefold() not in taken)),
        parents=np.append(skeleton.parents, -1),
        heads=np.vstack([skeleton.heads, place]),
        tails=np.vstack([skeleton.tails, place + np.array([0, 0.2, 0]) * max(extent(skeleton.heads), 1e-3)]),
        rotations=np.concatenate([skeleton.rotations, np.eye(3)[None]]),
        deforms=np.append(skeleton.deforms, False),
    )
