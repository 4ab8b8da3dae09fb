"""Finds the line of joints from the tail's tip to the head, and divides it into tail, spine and neck."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import UP, extent, length, unit
from ..rig.bone_geometry import ancestors, distance_to_segments, path_between, step_lengths
from ..rig.bone_names import is_accessory, says, words
from ..rig.skeleton import Skeleton
from .branches import Branch
from .hints import AnatomyHints
from .limbs import longest_chain


@dataclass(frozen=True)
class Axis:
    joints: list[int]
    """From the tail's tip, or else the hips, to the head. It may run up the hierarchy and down again."""
    has_head: bool


def find_axis(
    skeleton: Skeleton,
    branches: list[Branch],
    trunk: list[int],
    forward: Floats,
    vertical: bool,
    hints: AnatomyHints,
) -> Axis:
    heads, size = skeleton.heads, extent(skeleton.heads)
    mounts = {branch.mount for branch in branches}
    body = [j for j in trunk if j in mounts or not _is_root(skeleton, j)] or trunk
    body = [j for j in body if not is_accessory(skeleton.names[j]) or j in mounts] or body
    if not body:
        return Axis([], False)
    legs = [branch for branch in branches if branch.kind == "leg" and branch.mount >= 0]
    hips = min(legs, key=lambda leg: heads[leg.chain[0]] @ forward).mount if legs else body[0]
    hips = skeleton.index.get(hints.hips, hips)
    head = skeleton.index.get(hints.head)
    if head is None:
        head = _find_head(skeleton, branches, body, hips, UP if vertical else forward + 0.3 * UP, vertical)
    if head == hips and not branches and not hints.hips and len(body) > 4:
        # A snake's rig often grows backwards from its head.
        hips = path_between(skeleton, head, max(body, key=lambda j: len(path_between(skeleton, head, j))))[1]
    front = path_between(skeleton, hips, head)

    if hints.tail in skeleton.index:
        tip = longest_chain(skeleton, skeleton.index[hints.tail])[-1]
    else:
        ahead = set(front[2 if vertical else 1 :])
        behind = [j for j in body if ahead.isdisjoint(path_between(skeleton, j, hips))]
        if legs:
            behind = [j for j in behind if j not in front and j not in ancestors(skeleton, hips)]
        backwards = -UP if vertical and not legs else -forward
        far = [j for j in behind if (heads[j] - heads[hips]) @ backwards > 0.08 * size]
        named = [j for j in behind if says(skeleton.names[j], "tail")]
        tip = max(named or far, key=lambda j: len(path_between(skeleton, j, hips)), default=hips)
    back = [joint for joint in path_between(skeleton, tip, hips) if joint not in front]
    return Axis([joint for joint in back + front if joint in body or joint in (hips, head)], head != hips)


def _is_root(skeleton: Skeleton, joint: int) -> bool:
    """Return whether the bone only carries the body."""
    if skeleton.parents[joint] >= 0 or not skeleton.children[joint]:
        return False
    if not skeleton.deforms[joint] or says(skeleton.names[joint], "root"):
        return True
    heights = skeleton.heads[:, 2]
    lowest = np.delete(heights, joint).min() >= heights[joint] - 0.02 * np.ptp(heights)
    return bool(lowest and np.ptp(heights) > 0 and len(skeleton) > 8)


def _find_head(
    skeleton: Skeleton, branches: list[Branch], body: list[int], hips: int, ahead: Floats, vertical: bool
) -> int:
    for joint in body:
        name = skeleton.names[joint]
        if says(name, "head", "skull") and {"top", "neck"}.isdisjoint(words(name)):
            return joint
    heads = skeleton.heads
    way = path_between(skeleton, hips, max(body, key=lambda j: (3 * heads[j] + skeleton.tails[j]) @ ahead))
    # Hair and antlers can be as long as arms, but they hang from the head, further along.
    major = [b for b in branches if b.mount in way and (b.kind or length(b.span) > 0.17 * extent(heads))]
    places = sorted({way.index(branch.mount) for branch in major if not (vertical and branch.kind == "leg")})
    if vertical:
        places = [place for place in places if place > 0][:1]
    beyond = way[max(places, default=0) + 1 :]
    forks = [joint for joint in beyond if len(skeleton.children[joint]) > 1]
    if forks and (places or not vertical):
        # Eyes and ears come in pairs; a fork with one spare bone may only carry a lock of mane.
        head = next((joint for joint in forks if len(skeleton.children[joint]) > 2), forks[-1])
        above = int(skeleton.parents[head])
        return above if above in beyond and np.allclose(heads[above], heads[head], atol=0) else head
    while vertical and len(beyond) > 2 and unit(heads[beyond[-1]] - heads[beyond[-2]])[2] < 0.5:
        beyond.pop()  # A jaw or a nose.
    return (beyond or way)[-1]


def divide_axis(
    skeleton: Skeleton, axis: Axis, limbs: list[Branch], vertical: bool, hints: AnatomyHints
) -> tuple[tuple[int, ...], tuple[int, ...], int | None, tuple[int, ...]]:
    """Return the spine, neck, head and tail."""
    line = axis.joints[:-1] if axis.has_head else axis.joints
    head = axis.joints[-1] if axis.has_head else None
    if not line:
        return (), (), head, ()
    hips = _hips_place(skeleton, line, limbs, hints)
    chest = max(_chest_place(skeleton, axis.joints, len(line), hips, limbs, vertical), hips)
    return tuple(line[hips : chest + 1]), tuple(line[chest + 1 :]), head, tuple(line[:hips][::-1])


def _hips_place(skeleton: Skeleton, line: list[int], limbs: list[Branch], hints: AnatomyHints) -> int:
    if skeleton.index.get(hints.hips) in line:
        return line.index(skeleton.index[hints.hips])
    if skeleton.index.get(hints.tail) in line[:-1]:
        return line.index(skeleton.index[hints.tail]) + 1
    legs = [line.index(limb.mount) for limb in limbs if limb.kind == "leg" and limb.mount in line]
    mounts = {line.index(limb.mount) for limb in limbs if limb.mount in line}
    if legs or len(mounts) > 1:
        return min(legs or mounts)
    # With no hind limbs, the tail is what is named so, or else the last third of the body.
    named = [place for place, joint in enumerate(line) if says(skeleton.names[joint], "tail")]
    if named and max(named) + 1 < min(mounts, default=len(line)):
        return max(named) + 1
    if line[0] == min(line):
        return 0
    along = np.append(0, np.cumsum(step_lengths(skeleton.heads[line])))
    return min([int(np.searchsorted(along, along[-1] / 3)), *mounts])


def _chest_place(
    skeleton: Skeleton, axis: list[int], count: int, hips: int, limbs: list[Branch], vertical: bool
) -> int:
    """Return the place in the axis of the spine's last joint; `count` joints come before the head."""
    heads = skeleton.heads
    necks = [place for place in range(hips + 1, count) if says(skeleton.names[axis[place]], "neck")]
    last = min(necks, default=count) - 1
    fore = [limb for limb in limbs if limb.mount in axis[:count]]
    if sum(limb.kind == "leg" for limb in limbs) <= 2:
        fore = [limb for limb in fore if limb.kind != "leg"]
    mount = max((axis.index(limb.mount) for limb in fore), default=None)
    if mount is None or all(limb.kind == "fin" for limb in fore):
        return last
    if mount > hips or len(axis) < hips + 2:
        return last if necks and vertical else min(mount, last)
    # Every limb hangs from one central bone, so only their places tell where the chest is.
    starts, ends = heads[axis[hips:-1]], heads[axis[hips + 1 :]]
    nearest = [int(distance_to_segments(heads[limb.chain[0]], starts, ends).argmin()) for limb in fore]
    return min(hips + max(nearest), last)
