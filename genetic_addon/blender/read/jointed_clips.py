"""Reading the actions of a figure of rigid pieces, which has no armature and animates its objects."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, Scene

from ...body.template import Template
from ...diagnostics import GeneticError
from ...math3d.rotations import IDENTITY, inverse, rotate
from ...motion.clip import Clip, from_world
from ...wording import suggestion
from ..discovery.attachment import ancestors, rest_matrix
from .node_clips import node_takes, played_matrices
from .rigs import bone_axes


def jointed_clip_names(pieces: Sequence[Object]) -> list[str]:
    return [name for name, take in node_takes(_with_ancestors(pieces)).items() if take and len(pieces) > 2]


def read_jointed_clip(template: Template, name: str, scene: Scene) -> Clip:
    """Reads one action onto the bones that the template gave the pieces. Each moves as its piece does."""
    skeleton = template.skeleton
    pieces = [item for item in scene.objects if item.name in template.parts and item.name in skeleton.index]
    if name not in (names := jointed_clip_names(pieces)):
        raise GeneticError(f"'{template.name}' has no action '{name}'. {suggestion(name, names)}")
    objects, joints = _with_ancestors(pieces), [skeleton.index[item.name] for item in pieces]
    matrices, rate = played_matrices(objects, node_takes(objects), scene, name)
    to_template = np.linalg.inv(template.to_world)
    posed = to_template @ matrices[:, [objects.index(item) for item in pieces]]
    rest = to_template @ np.array([rest_matrix(item) for item in pieces])
    moves = posed @ np.linalg.inv(rest)
    rotations = np.tile(IDENTITY, (len(matrices), len(skeleton), 1, 1))
    positions = np.tile(skeleton.heads, (len(matrices), 1, 1))
    rotations[:, joints] = bone_axes(posed[..., :3, :3]) @ inverse(bone_axes(rest[:, :3, :3]))
    positions[:, joints] = rotate(moves[..., :3, :3], skeleton.heads[joints]) + moves[..., :3, 3]
    return from_world(name, skeleton, template.anatomy, rate, rotations, positions)


def _with_ancestors(pieces: Sequence[Object]) -> list[Object]:
    return list(dict.fromkeys(one for item in pieces for one in (item, *ancestors(item))))
