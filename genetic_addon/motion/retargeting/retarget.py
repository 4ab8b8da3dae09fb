"""Carrying a clip to another rig: the same pose in the world, whatever the names, rolls and rest poses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...body.anatomy.limbs import Limb, fingers, long_bones
from ...body.anatomy.model import Anatomy
from ...body.rig.bone_geometry import ancestors
from ...body.rig.skeleton import Skeleton
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, about_z, between, frame_of, heading, inverse, rotate, swing
from ...math3d.vectors import UP, units
from ..clip import Clip, Contact, local_rotations, moved, with_translations
from ..contacts import without_double_support
from ..feet import find_feet, ground_level, leg_length, limb_reach, wrist_or_ankle
from ..solver.rolling import is_footless
from .bone_map import find_drives, has_two_long_bones, is_same_rig, paired_limbs
from .hinges import bones_at, moving_hinge, rest_hinge


def retarget(
    clip: Clip, skeleton: Skeleton, anatomy: Anatomy, corrections: Mapping[str, str] | None = None
) -> Clip:
    """The clip on a game rig, scaled to its legs. Feet may still slide: adaptation mends that.

    `corrections` overrules the bone map: for a bone of `skeleton`, a bone of the clip, or "" for none.
    """
    drives = find_drives(clip, skeleton, anatomy, corrections or {})
    if not drives.keys() - {0}:
        raise GeneticError(
            f"No bone of '{clip.name}' matches one of the character's. Rig it, or give a bone map."
        )
    same = is_same_rig(clip.skeleton, skeleton)
    facing = about_z(heading(anatomy.forward) - heading(clip.anatomy.forward))
    into_source = np.tile(facing.T, (len(skeleton), 1, 1))
    aims: dict[int, tuple[Floats, Floats]] = {}
    for giver, taker in () if same else paired_limbs(clip.anatomy, anatomy):
        if has_two_long_bones(giver, clip.anatomy) and has_two_long_bones(taker, anatomy):
            for joint, turn in _limb_alignment(clip, giver, skeleton, anatomy, taker).items():
                into_source[joint] = turn
        elif anatomy.upright and clip.anatomy.upright and 1 in (len(giver.joints), len(taker.joints)):
            ours, theirs = _reach(skeleton, taker), _reach(clip.skeleton, giver)
            into_source[list(taker.joints)] = swing(facing.T @ ours, theirs) @ facing.T
            if taker.kind == "arm" and taker.end is not None:
                into_source[[taker.end, *taker.digits]] = into_source[taker.joints[-1]]
            if len(taker.joints) == 1 and skeleton.names[taker.joints[0]] not in (corrections or {}):
                aims[taker.joints[0]] = ours, limb_reach(clip, giver) @ facing.T

    turns = np.tile(IDENTITY, (len(clip), len(skeleton), 1, 1))
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if drive := drives.get(joint):
            turn = clip.world_rotations[:, drive.start]
            if drive.share:
                turn = between(turn, clip.world_rotations[:, drive.stop], drive.share)
            turns[:, joint] = facing @ turn @ into_source[joint]
            if joint in aims:  # A limb of one bone points at the source's hand or foot.
                turns[:, joint] = swing(turns[:, joint] @ aims[joint][0], aims[joint][1]) @ turns[:, joint]
        elif parent >= 0:
            turns[:, joint] = turns[:, parent]

    scale = leg_length(skeleton, anatomy) / leg_length(clip.skeleton, clip.anatomy)
    translations = np.zeros((len(clip), len(skeleton), 3))
    if same:
        # Jaws, props and the like may slide; the body's own bones keep their lengths.
        body = {*anatomy.spine, *anatomy.neck, anatomy.head, *anatomy.tail}
        body.update(joint for limb in anatomy.limbs for joint in (*limb.chain, *limb.digits))
        for joint in drives.keys() - body:
            translations[:, joint] = scale * clip.translations[:, drives[joint].start] @ facing.T
    result = Clip(
        clip.name, skeleton, anatomy, clip.rate, local_rotations(turns, skeleton), translations,
        clip.loops, _carried_contacts(clip, skeleton, anatomy), scale * facing @ clip.treadmill,
        claps=clip.claps,
    )  # fmt: skip
    result = without_double_support(result)
    path = carried_path(clip, skeleton, anatomy, facing)
    if not translations[:, 0].any():  # Engines look for a clip's travel on its root.
        result = moved(result, np.linspace(0, 1, len(clip))[:, None] * (path[-1] - path[0]) * (1, 1, 0))
    return along_path(result, path)


def hip_joints(anatomy: Anatomy) -> list[int]:
    """The joints whose middle stands for the body: the tops of the legs, or else the hips."""
    return [leg.joints[0] for leg in anatomy.limbs_of("leg")] or [anatomy.base or 0]


def _stance(skeleton: Skeleton, anatomy: Anatomy) -> Floats:
    """(3,): the place under the body at rest, at the height of the ankles."""
    middle = skeleton.heads[hip_joints(anatomy)].mean(axis=0)
    ankles = [foot.parts["heel"].rest(skeleton)[2] for foot in find_feet(skeleton, anatomy)]
    return np.append(middle[:2], np.mean(ankles) if ankles else middle[2])


def carried_path(clip: Clip, skeleton: Skeleton, anatomy: Anatomy, facing: Floats = IDENTITY) -> Floats:
    """(frames, 3): where another body's `hip_joints` go, its steps and crouches in proportion to its legs."""
    scale = leg_length(skeleton, anatomy) / leg_length(clip.skeleton, clip.anatomy)
    path = clip.positions[:, hip_joints(clip.anatomy)].mean(axis=1)
    if anatomy.upright and clip.anatomy.upright:
        start, goal = _stance(clip.skeleton, clip.anatomy), _stance(skeleton, anatomy)
    else:
        # Animals stand with their legs bent, each in its own way, so only the change from rest carries over.
        start = clip.skeleton.heads[hip_joints(clip.anatomy)].mean(axis=0)
        goal = skeleton.heads[hip_joints(anatomy)].mean(axis=0)
    start = start - ground_level(clip.skeleton, clip.anatomy) * UP
    goal = goal - ground_level(skeleton, anatomy) * UP
    return goal + scale * (path - start) @ facing.T


def along_path(clip: Clip, path: Floats) -> Clip:
    """The clip with its hips moved so that its `hip_joints` follow a (frames, 3) path."""
    tops = hip_joints(clip.anatomy)
    above_all = set.intersection(*(set(ancestors(clip.skeleton, joint)) for joint in (*tops, clip.base)))
    mover = max(above_all, default=0)
    move = path - clip.positions[:, tops].mean(axis=1)
    parent = int(clip.skeleton.parents[mover])
    translations = clip.translations.copy()
    translations[:, mover] += rotate(inverse(clip.world_rotations[:, parent]), move) if parent >= 0 else move
    return with_translations(clip, translations)


def _reach(skeleton: Skeleton, limb: Limb) -> Floats:
    """(3,): from the shoulder or hip to the wrist or ankle, at rest."""
    return wrist_or_ankle(skeleton, limb).rest(skeleton) - skeleton.heads[limb.joints[0]]


def _limb_alignment(
    clip: Clip, giver: Limb, skeleton: Skeleton, anatomy: Anatomy, taker: Limb
) -> dict[int, Floats]:
    """For each bone, the turn that lays it, at rest, along the source's at rest: an A-pose onto a T-pose.

    Matching the hinges as well as the directions is what keeps arms from twisting.
    """
    assert giver.bend is not None and taker.bend is not None
    theirs, ours = bones_at(clip.skeleton, giver, giver.bend), bones_at(skeleton, taker, taker.bend)
    hinge = rest_hinge(skeleton, anatomy, taker, taker.bend)
    upper_hinge = moving_hinge(clip, giver, giver.bend)[0]
    # A forearm's own twist is motion to be kept, so its hinge is the upper arm's, carried over the elbow.
    hinges = upper_hinge, swing(*theirs) @ upper_hinge
    turns: dict[int, Floats] = {}
    for place, joints in enumerate(long_bones(taker)):
        turn = frame_of(theirs[place], hinges[place]) @ frame_of(ours[place], hinge).T
        turns |= dict.fromkeys(joints, turn)
    if taker.end is None or giver.end is None:
        return turns
    if taker.kind == "leg":
        # Both feet are flat at rest, and differ only in how far they are turned out.
        splay = _splay(clip.skeleton, clip.anatomy, giver) - _splay(skeleton, anatomy, taker)
        return turns | dict.fromkeys((taker.end, *taker.digits), about_z(splay))
    return turns | _hand_alignment(clip.skeleton, giver, skeleton, taker, turns[taker.bend])


def _splay(skeleton: Skeleton, anatomy: Anatomy, leg: Limb) -> Floats:
    parts = next(foot.parts for foot in find_feet(skeleton, anatomy) if foot.leg == leg)
    along = units((parts["toe"].rest(skeleton) - parts["heel"].rest(skeleton)) * (1, 1, 0))
    return heading(along if along @ anatomy.forward > 0.5 else anatomy.forward)


def _hand_alignment(
    source: Skeleton, giver: Limb, target: Skeleton, taker: Limb, forearm: Floats
) -> dict[int, Floats]:
    assert giver.end is not None and taker.end is not None
    theirs, ours = fingers(source, giver), fingers(target, taker)
    if not (theirs and ours):
        return dict.fromkeys((taker.end, *taker.digits), forearm)
    hand: Floats = _palm(source, giver.end, theirs) @ _palm(target, taker.end, ours).T
    turns = dict.fromkeys((taker.end, *taker.digits), hand)
    for given, taken in zip(theirs, ours, strict=False):
        turn = hand
        for place, joint in enumerate(taken):
            if place + 1 < min(len(given), len(taken)):
                wanted = source.heads[given[place + 1]] - source.heads[given[place]]
                has = target.heads[taken[place + 1]] - target.heads[joint]
                turn = swing(turn @ has, wanted) @ turn
            turns[joint] = turn
    return turns


def _palm(skeleton: Skeleton, hand: int, chains: list[list[int]]) -> Floats:
    knuckles = skeleton.heads[[chain[0] for chain in chains[1:]]]
    return frame_of(knuckles.mean(axis=0) - skeleton.heads[hand], knuckles[0] - knuckles[-1])


def _carried_contacts(clip: Clip, skeleton: Skeleton, anatomy: Anatomy) -> tuple[Contact, ...]:
    feet = {foot.leg: foot for foot in find_feet(skeleton, anatomy)}
    return tuple(
        replace(contact, foot=feet[taker].name, part="heel" if is_footless(taker, anatomy) else contact.part)
        for giver, taker in paired_limbs(clip.anatomy, anatomy)
        for contact in clip.contacts
        if taker in feet
        and contact.foot == clip.skeleton.names[giver.chain[-1]]
        and (contact.part in feet[taker].parts or is_footless(taker, anatomy))
    )
