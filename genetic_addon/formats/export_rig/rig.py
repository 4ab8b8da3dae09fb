"""Carrying a character's joints and clips from the game rig over to the skeleton in its file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import rotate
from ...motion.clip import Clip, from_world, with_translations
from ..engines import ANY_ENGINE, Engine
from .naming import standard_names
from .unweighted import unweighted_bones

SWAY = "Sway"
"""The name of the bone between the root and the body that carries the hips' motion in shared clips."""


@dataclass(frozen=True, eq=False)
class ExportRig:
    """Each of its joints is one of the game rig's, or is added and moves with one of them."""

    game: Skeleton
    """The template's game rig."""
    skeleton: Skeleton
    """The template's skeleton in a file."""
    anchors: Ints
    """(joints,): the game joint that each is, or moves with."""
    places: Ints
    """(game joints,): where each game joint is in `skeleton`."""
    has_sway: bool = False
    """Whether joint 1 is the SWAY bone."""

    def fitted(self, game: Skeleton) -> Skeleton:
        """The skeleton in the file of a character who has this game rig."""
        if len(game) == len(self.skeleton):
            return replace(game, names=self.skeleton.names)
        rest, anchors = self.skeleton, self.anchors
        growth = (_lengths(game) / np.maximum(_lengths(self.game), 1e-9)).clip(0.1, 10)[anchors, None]
        heads = game.heads[anchors] + growth * (rest.heads - self.game.heads[anchors])
        return replace(rest, heads=heads, tails=heads + growth * (rest.tails - rest.heads))

    def posed(self, clip: Clip) -> Clip:
        """The clip on the skeleton in the file. It is only for writing: it keeps the game rig's anatomy."""
        skeleton, anchors = self.fitted(clip.skeleton), self.anchors
        if len(skeleton) == len(clip.skeleton):
            return replace(clip, skeleton=skeleton)
        turns, offsets = clip.world_rotations[:, anchors], skeleton.heads - clip.skeleton.heads[anchors]
        positions = clip.positions[:, anchors] + rotate(turns, offsets)
        if self.has_sway:
            level = with_translations(clip, clip.translations * (np.arange(len(clip.skeleton)) == 0)[:, None])
            positions[:, 1] += clip.positions[:, clip.base] - level.positions[:, clip.base]
        posed = from_world(clip.name, skeleton, clip.anatomy, clip.rate, turns, positions)
        return replace(posed, loops=clip.loops, treadmill=clip.treadmill)


def export_rig(
    template: Template,
    engine: Engine = ANY_ENGINE,
    *,
    keep_bones: bool = False,
    bone_names: str = "",
    sway: bool = False,
) -> ExportRig:
    """`keep_bones` adds the artist's unweighted bones, `bone_names` is one of BONE_NAMES or empty for the
    artist's own, and `sway` adds the SWAY bone."""
    game, full = template.skeleton, template.full_rig or template.skeleton
    places = np.arange(len(game)) + sway * (np.arange(len(game)) > 0)
    # For each joint: its name, its parent's place, its anchor, and the skeleton and joint that it is from.
    rows = [
        (name, max(places[parent], sway) if joint else -1, joint, game, joint)
        for joint, (name, parent) in enumerate(zip(game.names, game.parents.tolist(), strict=True))
    ]
    if sway:
        rows.insert(1, (SWAY, 0, 0, game, 0))
    known = dict(zip(game.names, places.tolist(), strict=True))
    for one in unweighted_bones(full, game) if keep_bones else ():
        known[full.names[one.bone]] = len(rows)
        rows.append((full.names[one.bone], known[one.parent], one.anchor, full, one.bone))
    names, parents, anchors, owners, joints = zip(*rows, strict=True)

    def gathered(field: str) -> Floats:
        return np.array([getattr(owner, field)[joint] for owner, joint in zip(owners, joints, strict=True)])

    wanted = standard_names(game, template.anatomy, bone_names) if bone_names else {}
    if engine.root and (bone_names or engine.root not in (name.lower() for name in game.names[1:])):
        wanted[0] = engine.root
    renames = {int(places[joint]): name for joint, name in wanted.items()} | ({1: SWAY} if sway else {})
    skeleton = Skeleton(
        _renamed(names, renames),
        np.array(parents),
        gathered("heads"),
        gathered("tails"),
        gathered("rotations"),
        np.isin(np.arange(len(rows)), places[game.deforms]),
    )
    return ExportRig(game, skeleton, np.array(anchors), places, sway)


def _renamed(names: Sequence[str], wanted: Mapping[int, str]) -> tuple[str, ...]:
    """A bone that has another's `wanted` name, in any case, makes way."""
    taken = {name.lower() for name in wanted.values()}
    return tuple(
        wanted.get(joint, f"{name}_own" if name.lower() in taken else name)
        for joint, name in enumerate(names)
    )


def _lengths(skeleton: Skeleton) -> Floats:
    return np.linalg.norm(skeleton.tails - skeleton.heads, axis=1)
