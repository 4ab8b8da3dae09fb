"""Chooses which of the parents' actions to blend, and prepares each for blending."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...body.template import Template
from ...math3d.rotations import about_z, heading
from ...math3d.vectors import extent
from ...motion.clip import Clip, in_place
from ...motion.contacts import contacts_from, planted_frames, runs, with_contacts
from ...motion.cycles import analysed, as_loop, find_period, goes_somewhere
from ...motion.feet import find_feet, ground_level, leg_length
from ...motion.retargeting.retarget import retarget
from ..skeleton.design import PARENTS, Design
from ..skeleton.selection import BodyPlan, Plans
from .kinds import KINDS, plainest, says
from .relaxed import relaxed_pose

_RUNS, _WALKS, _FLIGHTS, _SWIMS = (KINDS[kind] for kind in ("Run", "Walk", "Fly", "Swim"))


@dataclass(frozen=True, eq=False)
class ParentAction:
    """One action of one parent, analysed once and then reused for any blend."""

    clip: Clip
    """The action on the parent's template, playing in place."""
    travels: bool
    """Whether the source moved over the ground."""
    solo: bool = False
    """Whether it moves the trunk and legs its own way, as a jump or a fall does. Two such do not average."""

    @cached_property
    def cycles(self) -> int:
        period = find_period(self.clip) if self.clip.loops else None
        return max(round(self.clip.duration / period), 1) if period else 1

    @property
    def stands(self) -> bool:
        return bool(self.clip.contacts)

    @property
    def steps(self) -> bool:
        return self.stands and goes_somewhere(self.clip)


def pick_actions(
    plans: Plans, design: Design, offered: Mapping[str, Sequence[str]], given: Mapping[str, str]
) -> dict[str, str]:
    """For each parent that has one, the cycle that best shows the parts that it gives."""

    # Two walks blend better than a walk and a run.
    slow = any(
        says(given[p], *_WALKS)
        if given.get(p)
        else plainest(offered[p], _WALKS) and not plainest(offered[p], _RUNS)
        for p in PARENTS
        if given.get(p) or not _flies(plans, design, p)
    )
    on_foot = (*_WALKS, *_RUNS) if slow else (*_RUNS, *_WALKS)
    picked = {}
    for parent in PARENTS:
        stems = (*_FLIGHTS, *on_foot) if _flies(plans, design, parent) else (*on_foot, *_SWIMS, *_FLIGHTS)
        names = offered[parent]
        if name := given.get(parent) or plainest(names, stems) or next(iter(names), ""):
            picked[parent] = name
    return picked


def likely_cycles(names: Sequence[str]) -> list[str]:
    """The few actions that `pick_actions` may want: the plainest run, walk, flight and swim."""
    found = [name for stems in (_RUNS, _WALKS, _FLIGHTS, _SWIMS) if (name := plainest(names, stems))]
    others = sorted(names, key=lambda n: says(n, "pose", "rest", "dea") - says(n, "cycle", "loop", "idle"))
    return list(dict.fromkeys(found)) or others[:3]


def _flies(plans: Plans, design: Design, parent: str) -> bool:
    """Whether a parent gives the wings, and is not needed to carry the hybrid on its legs."""
    given = {plans[parent].groups[group][0].kind for group, owner in design.owners.items() if owner == parent}
    return "wing" in given and not (parent == design.host and "leg" in given)


def analyse_action(
    clip: Clip, template: Template, plan: BodyPlan, cyclic: bool = False, once: bool = False
) -> ParentAction:
    """Put a clip on the parent's plan, find its loop and contacts, and make it play in place.

    `template` is the parent as it was read. A `cyclic` clip is made to loop, even if its ends do not meet.
    One that plays `once` is kept whole, and does not loop even if they do.
    """
    clip = _on_template(clip, template)
    for rerig in plan.rerigs:
        clip = rerig.carried(clip)
    clip = analysed(clip)
    if once:
        clip = with_contacts(replace(clip, loops=False, treadmill=np.zeros(3))) if clip.loops else clip
    elif not clip.loops and goes_somewhere(clip) and find_period(clip):
        clip = as_loop(clip)
    elif not clip.loops and cyclic and len(clip) > 3:
        clip = with_contacts(as_loop(clip))
    travels = goes_somewhere(clip) and not clip.treadmill.any()
    return ParentAction(_with_whole_stances(in_place(clip) if travels else clip), travels, once)


def hurried(walk: ParentAction) -> ParentAction:
    """A walk at twice its pace, for a creature that has no run."""
    clip = walk.clip
    return replace(walk, clip=replace(clip, rate=2 * clip.rate, treadmill=2 * clip.treadmill))


def standing_still(plan: BodyPlan, like: Clip) -> ParentAction:
    """A relaxed pose as long as `like`, for a walker with no action whose grafted parts move."""
    template = plan.template
    rotations = np.tile(relaxed_pose(plan), (len(like), 1, 1, 1))
    translations = np.zeros((len(like), len(template.skeleton), 3))
    clip = Clip("Stand", template.skeleton, template.anatomy, like.rate, rotations, translations, True)
    return ParentAction(with_contacts(clip), travels=False)


def _on_template(clip: Clip, template: Template) -> Clip:
    """Turn and scale a clip to the template. Unlike retargeting, this keeps bones that slide."""
    skeleton, anatomy = template.skeleton, template.anatomy
    if clip.skeleton.names != skeleton.names or (clip.skeleton.parents != skeleton.parents).any():
        return retarget(clip, skeleton, anatomy)
    ours, theirs = (s.heads - s.heads.mean(axis=0) for s in (skeleton, clip.skeleton))
    turns = np.exp(1j * (heading(ours) - heading(theirs)))
    turn = np.sum(turns * np.hypot(*ours.T[:2]) * np.hypot(*theirs.T[:2]))
    facing = about_z(float(np.angle(turn)))
    scale = extent(ours) / extent(theirs @ facing.T)
    rotations, translations = facing @ clip.rotations @ facing.T, scale * clip.translations @ facing.T
    return replace(clip, skeleton=skeleton, anatomy=anatomy, rotations=rotations, translations=translations)


def _with_whole_stances(clip: Clip) -> Clip:
    """Extend contacts to wherever a foot is low and moving backwards, as animals' feet often skate."""
    if not (clip.contacts and clip.loops and clip.treadmill.any()):
        return clip
    size, ground = leg_length(clip.skeleton, clip.anatomy), ground_level(clip.skeleton, clip.anatomy)
    planted, count = planted_frames(clip), len(clip) - 1
    for foot in find_feet(clip.skeleton, clip.anatomy):
        part, point = list(foot.parts.items())[-1]
        track = point.track(clip)[:-1]
        lift = (track[:, 2] - point.rest(clip.skeleton)[2] + ground) / size
        steps = track - np.roll(track, -1, axis=0)
        back = steps @ clip.treadmill * clip.rate / (clip.treadmill @ clip.treadmill)
        down = (lift < max(lift.min(), 0) + 0.02) & (np.maximum(back, np.roll(back, 1)) > 0.5) & (lift < 0.1)
        down = np.tile(down | planted[foot.name, part][:-1], 3)
        for first, last in runs(~down):
            gap = slice(first, last + 1)
            down[gap] = last - first < 0.1 * count and np.tile(lift, 3)[gap].max() < 0.05
        planted[foot.name, part] = down[count : 2 * count + 1]
    return replace(clip, contacts=contacts_from(planted))
