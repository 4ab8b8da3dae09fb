"""Finding a pose in which a skeleton with no skin can be recognised.

Only a skin makes a rest pose mean anything. Without one it may be a frame of the motion, or no figure at
all, with every bone along one axis. The poses of the motion itself are always real.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...body.anatomy.detection import find_anatomy
from ...body.anatomy.hints import AnatomyHints
from ...body.anatomy.model import Anatomy
from ...body.anatomy.symmetry import find_symmetry
from ...body.rig.bone_geometry import ancestors, step_lengths
from ...body.rig.bone_names import says
from ...body.rig.skeleton import Skeleton
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import IDENTITY, mean_rotation, swing, to_vectors
from ...math3d.vectors import UP, extent, norms, units
from ..clip import Clip, from_world, with_rest

LEG_WORDS = ("leg", "thigh", "shin", "calf", "knee", "femur", "tibia")
_MOST_LOPSIDED = 0.05
"""How far a limb's joint may be from its opposite's mirror image, as a share of the skeleton's size."""


def joint_skeleton(names: Sequence[str], parents: Ints, heads: Floats, ends: Floats) -> Skeleton:
    """A skeleton of joints that have no bones drawn between them. Joint 0 is a root, and is put underneath.

    `ends` (joints, 3) lead from each head to its tail. Where one is zero, the tail is amid the children.
    """
    heads, tails = heads.copy(), heads + ends
    for joint in np.unique(parents[1:]):
        if not ends[joint].any():
            tails[joint] = heads[parents == joint].mean(axis=0)
    # Under the figure, the root cannot be taken for a part of it.
    heads[0] = tails[0] = np.append(heads[1, :2], heads[1:, 2].min())
    rotations = swing(np.broadcast_to(IDENTITY[1], heads.shape), tails - heads)
    return Skeleton(tuple(names), parents, heads, tails, rotations, parents >= 0)


def is_person(anatomy: Anatomy) -> bool:
    """Whether the figure is upright, with a head and two feet."""
    legs = anatomy.limbs_of("leg")
    return anatomy.upright and anatomy.head is not None and all(leg.end is not None for leg in legs)


def rests_as_figure(clip: Clip) -> bool:
    """Whether the rest pose has legs, is alike on both sides, and is put together as the motion is."""
    skeleton, anatomy = clip.skeleton, clip.anatomy
    legs, symmetry = anatomy.limbs_of("leg"), find_symmetry(skeleton)
    if len(legs) < 2 or not symmetry.posed:
        return False
    joints = [joint for limb in anatomy.limbs for joint in limb.chain if anatomy.mirror[joint] != joint]
    heads = skeleton.heads[joints]
    images = heads - 2 * (heads @ symmetry.across - symmetry.middle)[:, None] * symmetry.across
    lopsided = norms(images - skeleton.heads[anatomy.mirror[joints]]) / extent(skeleton.heads[1:])
    trunk = list({*anatomy.spine, *anatomy.neck, anatomy.head or clip.base} - {clip.base})
    # A joint that is always further from rest than a body can bend was not at rest there.
    usual = np.degrees(norms(to_vectors(mean_rotation(clip.rotations))))
    bones = [joint for leg in legs for joint in leg.chain]
    return not ((lopsided > _MOST_LOPSIDED).any() or (usual[trunk] > 75).any() or (usual[bones] > 150).any())


def rests_neutrally(clip: Clip) -> bool:
    """Whether the rest pose is a figure which, if it is a person, stands straight."""
    if not rests_as_figure(clip):
        return False
    heads, anatomy = clip.skeleton.heads, clip.anatomy
    if not is_person(anatomy):
        return True
    legs = [heads[[*leg.joints, leg.end or 0]] for leg in anatomy.limbs_of("leg")]
    straight = all(norms(leg[-1] - leg[0]) > 0.95 * step_lengths(leg).sum() for leg in legs)
    return straight and bool(units(heads[anatomy.head] - (legs[0][0] + legs[1][0]) / 2)[2] > 0.95)


def with_rest_from_motion(clip: Clip, hints: AnatomyHints) -> Clip:
    """The same motion, resting in that pose of its own in which the most of a body is made out."""
    hips, hints = _hips(clip.skeleton), replace(hints, facing="")
    tried = []
    for turns in _likely_poses(clip, hips):
        posed = _with_roots_below(with_rest(clip, turns), hips)
        anatomy = find_anatomy(posed.skeleton, hints)
        tried.append(replace(posed, anatomy=anatomy))
        if is_person(anatomy) and len(anatomy.limbs_of("leg")) == len(anatomy.limbs_of("arm")) == 2:
            return tried[-1]
    return max(tried, key=lambda one: len(one.anatomy.limbs_of("leg")))


def stood_up(clip: Clip) -> Clip:
    """Turns a motion that was saved with the other axis up, so that the figure does not walk on a wall."""
    hips = _hips(clip.skeleton)
    body = clip.positions[:, clip.skeleton.subtree(hips)]
    size, rise = extent(body[0]), np.median(_trunk_directions(clip, hips), axis=0)
    up = np.array([0.0, np.sign(rise[1]), 0.0])
    wall, floor = (np.abs((body @ axis).min(axis=1)) / size for axis in (up, UP))
    # One who lies with the feet at the origin touches that wall too, but also the floor.
    if rise @ up < 0.85 or np.quantile(wall, 0.75) > 0.1 or np.median(floor) < 0.06:
        return clip
    turn = swing(up, UP)
    turns, positions = turn @ clip.world_rotations, clip.positions @ turn.T
    return from_world(clip.name, clip.skeleton, clip.anatomy, clip.rate, turns, positions)


def _hips(skeleton: Skeleton) -> int:
    """The first joint at which the body forks, below any joints that only carry it about."""
    joint, sizes = 0, skeleton.lineage.sum(axis=0)
    while below := [child for child in skeleton.children[joint] if sizes[child] > 2]:
        largest = max(below, key=lambda child: sizes[child])
        if len(below) > 1 and joint:
            return joint
        joint = largest
    return min(1, len(skeleton) - 1)


def _trunk_directions(clip: Clip, hips: int) -> Floats:
    """(frames, 3): from the hips towards the joints named as the neck and head, or the largest branch."""
    skeleton = clip.skeleton
    named = [joint for joint in skeleton.subtree(hips) if says(skeleton.names[joint], "neck", "head")]
    upper = named or max(map(skeleton.subtree, skeleton.children[hips]), key=len, default=[hips])
    return units(clip.positions[:, upper].mean(axis=1) - clip.positions[:, hips])


def _likely_poses(clip: Clip, hips: int) -> Iterator[Floats]:
    """Yields (joints, 3, 3) world rotations: the mean pose, the tallest, and the mean pose stood up."""
    skeleton, rises = clip.skeleton, clip.world_rotations[:, hips, 2]
    usual = int((rises @ rises.mean(axis=0)).argmax())
    local = mean_rotation(clip.rotations)
    local[ancestors(skeleton, hips)] = clip.rotations[usual, ancestors(skeleton, hips)]
    mean = replace(clip, rotations=local[None], translations=np.zeros((1, len(skeleton), 3)))
    yield mean.world_rotations[0]
    yield clip.world_rotations[np.ptp(clip.positions[:, skeleton.subtree(hips), 2], axis=1).argmax()]

    # Only names tell a person who crawls, sits or lies throughout from an animal.
    has_arms, has_tail = (any(says(name, word) for name in skeleton.names) for word in ("arm", "tail"))
    if has_arms and not has_tail:
        turns = swing(_trunk_directions(mean, hips)[0], UP) @ mean.world_rotations[0]
        for joint, name in enumerate(skeleton.names):
            if says(name, *LEG_WORDS):
                below, bone = skeleton.subtree(joint), skeleton.tails[joint] - skeleton.heads[joint]
                turns[below] = swing(turns[joint] @ bone, -UP) @ turns[below]
        yield turns


def _with_roots_below(clip: Clip, hips: int) -> Clip:
    """Puts the joints that carry the body from afar on the ground under it."""
    skeleton = clip.skeleton
    heads, tails, body = skeleton.heads.copy(), skeleton.tails.copy(), skeleton.heads[skeleton.subtree(hips)]
    near = 0.25 * extent(body)
    far = [j for j in ancestors(skeleton, hips) if j == 0 or norms(heads[j] - heads[hips]) > near]
    heads[far] = tails[far] = np.append(heads[hips, :2], body[:, 2].min())
    grounded = replace(skeleton, heads=heads, tails=tails)
    return from_world(clip.name, grounded, clip.anatomy, clip.rate, clip.world_rotations, clip.positions)
