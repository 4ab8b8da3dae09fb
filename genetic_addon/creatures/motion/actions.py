"""Chooses which of the parents' actions to blend, and prepares each for blending."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...body.template import Template
from ...body.words import words
from ...math3d.rotations import IDENTITY, about_z, heading
from ...math3d.vectors import extent
from ...motion.clip import Clip, in_place
from ...motion.contacts import contacts_from, planted_frames, runs, with_contacts
from ...motion.cycles import analysed, as_loop, find_period, goes_somewhere
from ...motion.feet import find_feet, ground_level, leg_length
from ...motion.retargeting.retarget import retarget
from ..skeleton.design import PARENTS, Design
from ..skeleton.selection import Plans

_RUNS, _WALKS = ("gallop", "run", "canter", "jog", "sprint", "trot"), ("walk", "crawl")
_FLIGHTS, _SWIMS = ("flap", "fly", "flight", "glide", "soar"), ("swim", "slither")


@dataclass(frozen=True, eq=False)
class ParentAction:
    """One action of one parent, analysed once and then reused for any blend."""

    clip: Clip
    """The action on the parent's template, playing in place."""
    travels: bool
    """Whether the source moved over the ground."""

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
        _says(given[p], *_WALKS)
        if given.get(p)
        else _plainest(offered[p], _WALKS) and not _plainest(offered[p], _RUNS)
        for p in PARENTS
        if given.get(p) or not _flies(plans, design, p)
    )
    on_foot = (*_WALKS, *_RUNS) if slow else (*_RUNS, *_WALKS)
    picked = {}
    for parent in PARENTS:
        stems = (*_FLIGHTS, *on_foot) if _flies(plans, design, parent) else (*on_foot, *_SWIMS, *_FLIGHTS)
        names = offered[parent]
        if name := given.get(parent) or _plainest(names, stems) or next(iter(names), ""):
            picked[parent] = name
    return picked


def likely_cycles(names: Sequence[str]) -> list[str]:
    """The few actions that `pick_actions` may want: the plainest run, walk, flight and swim."""
    found = [name for stems in (_RUNS, _WALKS, _FLIGHTS, _SWIMS) if (name := _plainest(names, stems))]
    others = sorted(names, key=lambda n: _says(n, "pose", "rest", "dea") - _says(n, "cycle", "loop", "idle"))
    return list(dict.fromkeys(found)) or others[:3]


def _plainest(names: Sequence[str], stems: Sequence[str]) -> str:
    plain_first = sorted(names, key=lambda name: len(words(name)))
    return next((name for stem in stems for name in plain_first if _says(name, stem)), "")


def _says(name: str, *stems: str) -> bool:
    return any(word.startswith(stem) for word in words(name) for stem in stems)


def _flies(plans: Plans, design: Design, parent: str) -> bool:
    """Whether a parent gives the wings, and is not needed to carry the hybrid on its legs."""
    given = {plans[parent].groups[group][0].kind for group, owner in design.owners.items() if owner == parent}
    return "wing" in given and not (parent == design.host and "leg" in given)


def analyse_action(clip: Clip, template: Template) -> ParentAction:
    """Put a clip on the parent's template, find its loop and contacts, and make it play in place."""
    clip = analysed(_on_template(clip, template))
    if not clip.loops and goes_somewhere(clip) and find_period(clip):
        clip = as_loop(clip)
    travels = goes_somewhere(clip) and not clip.treadmill.any()
    return ParentAction(_with_whole_stances(in_place(clip) if travels else clip), travels)


def standing_still(template: Template, like: Clip) -> ParentAction:
    """A rest pose as long as `like`, for a walker with no action whose grafted parts move."""
    shape = len(like), len(template.skeleton)
    rotations, translations = np.tile(IDENTITY, (*shape, 1, 1)), np.zeros((*shape, 3))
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
