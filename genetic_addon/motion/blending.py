"""Blending two clips by a share x, for the whole body or part by part."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..body.anatomy.model import Anatomy
from ..body.rig.skeleton import Skeleton
from ..diagnostics import GeneticError
from ..math3d.arrays import Bools, Floats
from ..math3d.rotations import between
from ..math3d.vectors import norms
from ..wording import suggestion
from .clip import Clip, in_place, sampled
from .contacts import contacts_from, runs
from .feet import find_feet, leg_length
from .retargeting.retarget import along_path, hip_joints
from .time_warping import Alignment, align, contact_margins

_MOST_SLIDE = 0.06


def blend(
    first: Clip,
    second: Clip,
    x: float,
    parts: Mapping[str, float] | None = None,
    alignment: Alignment | None = None,
) -> Clip:
    """Mixes two analysed clips on one skeleton: `first` at x = 0, `second` at x = 1. Feet may still slide.

    `parts` gives some of `body_parts`, or a bone with all below it, an x of its own. Timing, travel and
    contacts follow the legs. Pass the pair's `alignment` to try many values of x quickly.
    """
    shares = joint_shares(first.skeleton, first.anatomy, x, parts or {})
    if not shares.any() or (shares == 1).all():
        return second if shares.any() else first
    alignment = alignment or align(first, second)
    lead = float(shares[hip_joints(first.anatomy)].mean())
    sources, rate = (alignment.first, alignment.second), max(first.rate, second.rate)
    weights = np.array([1 - lead, lead])
    times = (alignment.frames - alignment.frames[0]) / [source.rate for source in sources] @ weights
    stops = [np.interp(end, own, times) for end, own in zip(alignment.ends, alignment.frames.T, strict=True)]
    stop = times[-1] if alignment.loops else weights @ stops
    wanted = np.linspace(0, stop, max(round(stop * rate), 3) + 1)
    laps = np.zeros(len(wanted))
    if alignment.loops:  # Start between where the two clips start, so that x = 1 is reached gradually.
        second_starts = np.interp(len(alignment.second) - 1, alignment.frames[:, 1], times) / times[-1]
        laps, wanted = np.divmod(wanted + lead * ((second_starts + 0.5) % 1 - 0.5) * times[-1], times[-1])
    frames = [np.interp(wanted, times, column) + laps * np.ptp(column) for column in alignment.frames.T]
    ours, theirs = (sampled(source, at) for source, at in zip(sources, frames, strict=True))

    margins = [contact_margins(source, at) for source, at in zip(sources, frames, strict=True)]
    planted = {key: (1 - lead) * margins[0][key] + lead * margins[1][key] > 0 for key in margins[0]}
    paths = [clip.positions[:, hip_joints(clip.anatomy)].mean(axis=1) for clip in (ours, theirs)]
    # A stretch from the middle of a clip starts where the whole clip does.
    paths = [
        path - (path[0] - s.positions[0, hip_joints(s.anatomy)].mean(axis=0)) * (1, 1, 0)
        for path, s in zip(paths, sources, strict=True)
    ]
    translations = ours.translations + shares[:, None] * (theirs.translations - ours.translations)
    roots = [clip.translations[:, 0] - clip.translations[0, 0] for clip in (ours, theirs)]
    translations[:, 0] = (1 - lead) * roots[0] + lead * roots[1]
    rotations, name = between(ours.rotations, theirs.rotations, shares), f"{first.name}+{second.name}"
    mixed = Clip(name, ours.skeleton, ours.anatomy, rate, rotations, translations, alignment.loops)
    mixed = along_path(mixed, (1 - lead) * paths[0] + lead * paths[1])
    mixed = replace(mixed, contacts=contacts_from(steady_contacts(mixed, planted, _MOST_SLIDE)))
    leader = second if lead > 0.5 else first
    on_the_spot = leader.treadmill.any() or not leader.velocity.any()
    return in_place(mixed) if on_the_spot and (first.treadmill.any() or second.treadmill.any()) else mixed


def steady_contacts(
    clip: Clip, planted: Mapping[tuple[str, str], Bools], slide: float
) -> dict[tuple[str, str], Bools]:
    """Each contact, cut to where the blended foot stays within `slide` leg lengths of one place.

    A walker's foot is down long after a runner's has left, and holding their blend that long makes a lunge.
    """
    size, lap = leg_length(clip.skeleton, clip.anatomy), len(clip) - 1 if clip.loops else 0
    every = np.arange(-lap, len(clip) + lap)
    laps, steady = sampled(clip, every.astype(float)), {}
    for foot in find_feet(clip.skeleton, clip.anatomy):
        for part, point in foot.parts.items():
            down, track = planted[foot.name, part][every % lap if lap else every], point.track(laps) / size
            for first, last in runs(down):
                stay = track[first : last + 1]
                near = norms(stay[:, None] - stay) < slide
                down[first : last + 1] = near[near.sum(axis=1).argmax()]
            steady[foot.name, part] = down[lap : lap + len(clip)]
    return steady


def body_parts(skeleton: Skeleton, anatomy: Anatomy) -> dict[str, list[int]]:
    """The names that `blend` knows for this body, with their joints; wider parts come first."""
    head = [*anatomy.neck, *([] if anatomy.head is None else skeleton.subtree(anatomy.head))]
    back = [joint for joint in anatomy.spine if joint != anatomy.base]
    legs = {joint for leg in anatomy.limbs_of("leg") for joint in leg.members}
    above = sorted({below for joint in back for below in skeleton.subtree(joint)} - legs)
    parts = {"upper body": above, "spine": back, "head": head, "tail": list(anatomy.tail)}
    for limb in anatomy.limbs:
        parts.setdefault(f"{limb.kind}s", []).extend(limb.members)
    for limb in anatomy.limbs:
        parts.setdefault(f"{limb.side} {limb.kind}", []).extend(limb.members)
    return {name: joints for name, joints in parts.items() if joints}


def joint_shares(skeleton: Skeleton, anatomy: Anatomy, x: float, parts: Mapping[str, float]) -> Floats:
    """(joints,): each joint's x. A narrow part overrules a wide one, and the hips go with the legs."""
    named = body_parts(skeleton, anatomy)
    others = parts.keys() - named.keys()
    for name, share in {"the blend": x, **parts}.items():
        if not 0 <= share <= 1:
            raise GeneticError(f"The share of {name} is {share}. Give a number from 0 to 1.")
    for name in others - skeleton.index.keys():
        raise GeneticError(
            f"The body has no part or bone '{name}' to blend. {suggestion(name, [*named, *skeleton.names])}"
        )
    shares = np.full(len(skeleton), float(x))
    bones = {name: skeleton.subtree(joint) for joint, name in enumerate(skeleton.names) if name in others}
    for name, joints in (named | bones).items():
        if name in parts:
            shares[joints] = parts[name]
    if anatomy.limbs_of("leg"):
        shares[[0, anatomy.base or 0]] = shares[hip_joints(anatomy)].mean()
    return shares
