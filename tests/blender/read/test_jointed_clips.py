"""A figure of rigid pieces plays the actions of its objects."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon.blender.read.jointed_clips import read_jointed_clip
from genetic_addon.diagnostics import GeneticError
from support.toy import species_of_scene

# The middle of each box, its size, and its origin.
PIECES = {"torso": ((0, 0, 1.1), (0.4, 0.25, 0.6), (0, 0, 0.8))} | {
    f"{name}.{side}": ((sign * middle[0], 0, middle[1]), size, (sign * joint[0], 0, joint[1]))
    for side, sign in (("L", 1), ("R", -1))
    for name, middle, size, joint in (
        ("arm", (0.5, 1.3), (0.6, 0.1, 0.1), (0.2, 1.3)),
        ("leg", (0.1, 0.4), (0.15, 0.15, 0.8), (0.1, 0.8)),
    )
}


def test_each_bone_turns_as_its_piece_does(scene):
    for name, (middle, size, joint) in PIECES.items():
        bpy.ops.mesh.primitive_cube_add(size=1, location=joint)
        piece = bpy.context.object
        piece.name = name
        piece.data.transform(Matrix.LocRotScale(np.subtract(middle, joint), None, size))
        if name != "torso":
            piece.parent, piece.matrix_parent_inverse = (
                scene.objects["torso"],
                Matrix.Translation((0, 0, -0.8)),
            )
    scene.objects["torso"].shape_key_add(name="Basis")  # Bare boxes would be taken for scenery.
    leg = scene.objects["leg.L"]
    for frame, angle in ((11, 0.5), (1, 0.0)):
        leg.rotation_euler.x = angle
        leg.keyframe_insert("rotation_euler", frame=frame)
    leg.animation_data.nla_tracks.new().strips.new("Kick", 1, leg.animation_data.action)
    leg.animation_data.nla_tracks[0].name = "Kick"
    loaded = species_of_scene()
    clip, joints = read_jointed_clip(loaded.template, "Kick", scene), loaded.template.skeleton.index
    assert loaded.clips == ("Kick",) and len(clip) == 11
    np.testing.assert_allclose(
        clip.world_rotations[-1, joints["leg.L"]], Matrix.Rotation(0.5, 3, "X"), atol=1e-5
    )
    np.testing.assert_allclose(clip.world_rotations[-1, joints["leg.R"]], np.eye(3), atol=1e-5)
    with pytest.raises(GeneticError, match="Did you mean 'Kick'"):
        read_jointed_clip(loaded.template, "Kik", scene)
