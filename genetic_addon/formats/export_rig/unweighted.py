"""The bones that move no vertex but that a game uses, such as IK targets and weapon sockets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...body.rig.bone_geometry import ancestors
from ...body.rig.bone_names import is_leaf_marker, says, words
from ...body.rig.skeleton import Skeleton
from ...math3d.vectors import extent

_SOCKETS = ("socket", "slot", "weapon", "prop", "attach", "attachment", "gun")
_COINCIDES = 0.01
"""The share of the rig's size within which a bone is taken to sit on a joint."""


@dataclass(frozen=True)
class Unweighted:
    bone: int
    """Its index in the artist's rig."""
    parent: str
    anchor: int
    """The joint of the game rig that it moves with."""


def unweighted_bones(full: Skeleton, game: Skeleton) -> list[Unweighted]:
    """The bones of the artist's `full` rig that the game rig lacks, parents first.

    One that hangs from the body moves with its parent. One that hangs from the root moves with the joint
    that it sits on, as `ik_foot_l` does with the foot, or with the nearest if it is off the ground, as a
    pole target does with the knee.
    """
    generated = any(words(name)[:1] == ("mch",) for name in full.names)
    above_root = ancestors(full, full.index[game.names[0]]) if game.names[0] in full.index else []
    size, kept = extent(game.heads), dict[str, Unweighted]()
    for bone, name in enumerate(full.names):
        if name in game.index or bone in above_root or is_leaf_marker(name):
            continue
        # Rigify and its like add hundreds of controls, which mean nothing outside Blender.
        if generated and not (full.deforms[bone] or says(name, *_SOCKETS) or words(name)[0] == "ik"):
            continue
        lineage = [full.names[above] for above in ancestors(full, bone)[1:]]
        parent = next((above for above in lineage if above in game.index or above in kept), game.names[0])
        anchor = kept[parent].anchor if parent in kept else game.index[parent]
        if not any(game.index.get(above) for above in lineage):
            anchor = _anchor_of_free_bone(full, game, bone, anchor, size)
        kept[name] = Unweighted(bone, parent, anchor)
    return list(kept.values())


def _anchor_of_free_bone(full: Skeleton, game: Skeleton, bone: int, inherited: int, size: float) -> int:
    distances = np.linalg.norm(game.heads - full.heads[bone], axis=1)
    on = np.flatnonzero(distances < _COINCIDES * size)
    if len(on):
        # A hand and the twist bone or the palm bone beside it may start at one point.
        own = set(words(full.names[bone]))
        return int(max(on, key=lambda joint: len(own & set(words(game.names[joint])))))
    return inherited or int(distances.argmin())
