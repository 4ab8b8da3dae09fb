"""Sets rest poses, whatever mode and selection the artist is in."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Armature, Object
from mathutils import Matrix

from ...body.rig.skeleton import Skeleton
from .. import bulk

_UNMOVED = 1e-5
"""A bone that is within this share of the skeleton's size of its place is left alone."""


@contextlib.contextmanager
def editing(armatures: Sequence[Armature], idle: Sequence[Object] = ()) -> Iterator[None]:
    """Open armatures' edit bones, all in one pass and in a scene of their own, where that costs least.

    `idle` are rigs of theirs that are in no scene. Each saves making an object and, in a large file, the
    far greater cost of removing it.
    """
    closed = [armature for armature in armatures if not armature.is_editmode]
    if not closed:
        yield
        return
    scene = bpy.data.scenes.new("Genetic bones")
    rigs = {rig.data: rig for rig in idle}
    made = {armature: bpy.data.objects.new("~", armature) for armature in closed if armature not in rigs}
    items = [made.get(armature) or rigs[armature] for armature in closed]
    try:
        for item in items:
            scene.collection.objects.link(item)
        layer = scene.view_layers[0]
        layer.update()
        for item in items:
            item.select_set(True, view_layer=layer)
        first = layer.objects.active = items[0]
        context = {"scene": scene, "view_layer": layer, "active_object": first, "object": first}
        # Without an area, so that Local View cannot keep any of them out.
        with bpy.context.temp_override(area=None, region=None, edit_object=None, **context):
            bpy.ops.object.editmode_toggle()
            try:
                yield
            finally:
                bpy.ops.object.editmode_toggle()
    finally:
        bpy.data.batch_remove([scene, *made.values()])


def set_rest_poses(pairs: Sequence[tuple[Armature, Skeleton]], idle: Sequence[Object] = ()) -> None:
    """Make or move each skeleton's bones. Bones that the artist has added stay."""
    pairs = [(armature, skeleton) for armature, skeleton in pairs if not _fits(armature, skeleton)]
    with editing([armature for armature, _ in pairs], idle):
        for armature, skeleton in pairs:
            known = dict(armature.edit_bones.items())
            bones = [known.get(name) or armature.edit_bones.new(name) for name in skeleton.names]
            lengths = np.linalg.norm(skeleton.tails - skeleton.heads, axis=1).tolist()
            rows = (skeleton.matrices().tolist(), skeleton.parents.tolist(), skeleton.deforms.tolist())
            for bone, length, matrix, parent, deforms in zip(bones, lengths, *rows, strict=True):
                bone.head, bone.tail = (0, 0, 0), (0, length, 0)
                bone.matrix = Matrix(matrix)
                bone.parent = bones[parent] if parent >= 0 else None
                bone.use_deform = deforms


def _fits(armature: Armature, skeleton: Skeleton) -> bool:
    bones = armature.bones
    order = {name: row for row, name in enumerate(bones.keys())}
    if armature.is_editmode or not order.keys() >= skeleton.index.keys():
        return False
    rows = [order[name] for name in skeleton.names]
    ends = np.array([bulk.read(bones, name, 3)[rows] for name in ("head_local", "tail_local")])
    wanted = np.array([skeleton.heads, skeleton.tails])
    same_deforms = (bulk.read(bones, "use_deform", dtype=bool)[rows] == skeleton.deforms).all()
    return bool(same_deforms and np.abs(ends - wanted).max() <= _UNMOVED * np.abs(wanted).max())
