"""Building the skeleton that a file holds, and carrying a character's joints and clips over to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.rig.bone_geometry import ancestors
from ...body.rig.bone_names import is_leaf_marker, says, words
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import rotate
from ...math3d.vectors import extent
from ...motion.clip import Clip, from_world, with_translations
from ..engines import ANY_ENGINE, Engine
from .naming import standard_names

SWAY = "Sway"
"""The name of the bone between the root and the body that carries the hips' motion in shared clips."""
_SOCKETS = ("socket", "slot", "weapon", "prop", "attach", "attachment", "gun")
_COINCIDES = 0.01
"""The share of the rig's size within which a bone is taken to sit on a joint."""


@dataclass(frozen=True, eq=False)
class ExportRig:
    """The skeleton in a file. Each joint is one of the game rig's, or is added and moves with one of them."""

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

    def scaled_to(self, game: Skeleton) -> Skeleton:
        """Return the file's skeleton in the proportions of a character who has this game rig."""
        if len(game) == len(self.skeleton):
            return replace(game, names=self.skeleton.names)
        rest, anchors = self.skeleton, self.anchors
        growth = (_lengths(game) / np.maximum(_lengths(self.game), 1e-9)).clip(0.1, 10)[anchors, None]
        heads = game.heads[anchors] + growth * (rest.heads - self.game.heads[anchors])
        return replace(rest, heads=heads, tails=heads + growth * (rest.tails - rest.heads))

    def posed(self, clip: Clip) -> Clip:
        """Return the clip on the file's skeleton. It is only for writing: it keeps the game rig's anatomy."""
        skeleton, anchors = self.scaled_to(clip.skeleton), self.anchors
        if len(skeleton) == len(clip.skeleton):
            return replace(clip, skeleton=skeleton)
        rotations, offsets = clip.world_rotations[:, anchors], skeleton.heads - clip.skeleton.heads[anchors]
        positions = clip.positions[:, anchors] + rotate(rotations, offsets)
        if self.has_sway:
            level = with_translations(clip, clip.translations * (np.arange(len(clip.skeleton)) == 0)[:, None])
            positions[:, 1] += clip.positions[:, clip.base] - level.positions[:, clip.base]
        posed = from_world(clip.name, skeleton, clip.anatomy, clip.rate, rotations, positions)
        return replace(posed, loops=clip.loops, treadmill=clip.treadmill)


def export_rig(
    template: Template,
    engine: Engine = ANY_ENGINE,
    *,
    keep_bones: bool = False,
    bone_names: str = "",
    sway: bool = False,
) -> ExportRig:
    """Build the rig for an engine. `keep_bones` adds the artist's unweighted bones, and `sway` the SWAY bone.

    `bone_names` is one of BONE_NAMES, or empty for the artist's own.
    """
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
    for bone, hangs_from, anchor in _unweighted_bones(full, game) if keep_bones else ():
        known[full.names[bone]] = len(rows)
        rows.append((full.names[bone], known[hangs_from], anchor, full, bone))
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


def _unweighted_bones(full: Skeleton, game: Skeleton) -> Iterator[tuple[int, str, int]]:
    """Yield (bone, parent's name, anchor) for bones that only `full` has, such as IK targets, parents first.

    One that hangs from the body moves with its parent. One that hangs from the root moves with the joint
    that it sits on, as `ik_foot_l` does with the foot, or with the nearest if it is off the ground, as a
    pole target does with the knee.
    """
    generated = any(words(name)[:1] == ("mch",) for name in full.names)
    above_root = ancestors(full, full.index[game.names[0]]) if game.names[0] in full.index else []
    size, anchors = extent(game.heads), dict(game.index)
    for bone, name in enumerate(full.names):
        if name in game.index or bone in above_root or is_leaf_marker(name):
            continue
        # Rigify and its like add hundreds of controls, which mean nothing outside Blender.
        if generated and not (full.deforms[bone] or says(name, *_SOCKETS) or words(name)[0] == "ik"):
            continue
        lineage = [full.names[above] for above in ancestors(full, bone)[1:]]
        parent = next((above for above in lineage if above in anchors), game.names[0])
        anchors[name] = anchors[parent]
        if not any(game.index.get(above) for above in lineage):
            anchors[name] = _anchor_of_free_bone(full, game, bone, anchors[parent], size)
        yield bone, parent, anchors[name]


def _anchor_of_free_bone(full: Skeleton, game: Skeleton, bone: int, inherited: int, size: float) -> int:
    distances = np.linalg.norm(game.heads - full.heads[bone], axis=1)
    on = np.flatnonzero(distances < _COINCIDES * size)
    if len(on):
        # A hand and the twist bone or the palm bone beside it may start at one point.
        own = set(words(full.names[bone]))
        return int(max(on, key=lambda joint: len(own & set(words(game.names[joint])))))
    return inherited or int(distances.argmin())


def _renamed(names: Sequence[str], wanted: Mapping[int, str]) -> tuple[str, ...]:
    """Apply the `wanted` names. A bone that already has one of them, in any letter case, gets a suffix."""
    taken = {name.lower() for name in wanted.values()}
    return tuple(
        wanted.get(joint, f"{name}_own" if name.lower() in taken else name)
        for joint, name in enumerate(names)
    )


def _lengths(skeleton: Skeleton) -> Floats:
    return np.linalg.norm(skeleton.tails - skeleton.heads, axis=1)
