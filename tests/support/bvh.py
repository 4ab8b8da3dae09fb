"""One walk, written as BVH in the manners of many exporters."""

import numpy as np

from genetic_addon.math3d.rotations import euler_curves, from_vectors, inverse, swing
from genetic_addon.motion.clip import offsets
from support.motion import RIG, walk

Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
SOURCE = walk(1.5, rate=120)
_PLACE = "Xposition Yposition Zposition"


def bone_axes_along(axis):
    """(joints, 3, 3): frames in which each bone lies along a file's axis, such as "-Y" or "mirrored X"."""
    if axis == "any":
        return from_vectors(np.random.default_rng(1).normal(size=(len(RIG), 3)) * 2)
    signs = [-1 if axis[0] == "-" or (axis[0] == "m" and "Right" in name) else 1 for name in RIG.names]
    # The slight lean keeps a bone from being exactly opposite its axis, where no swing is the smallest.
    return swing(np.outer(signs, Y_UP["XYZ".index(axis[-1])]), RIG.tails - RIG.heads + (1e-7, 2e-7, 3e-7))


def bvh_text(
    order="ZXY", axes=Y_UP, t_pose=False, *, source=SOURCE, bone_axes=None, positions="", hip_joints=True,
    reference=False,
):  # fmt: skip
    """In centimetres. `positions` says what the position channels below the hips hold, if there are any.

    `hip_joints` are bones of no length above the legs, and a `reference` is a still joint above the hips.
    """
    lines, columns = ["HIERARCHY"], []
    channels = " ".join(f"{axis}rotation" for axis in order)
    own = np.tile(np.eye(3), (len(RIG), 1, 1)) if bone_axes is None else bone_axes
    above = np.where((RIG.parents > 0)[:, None, None], inverse(own[RIG.parents]), np.eye(3))
    rotations = np.concatenate([source.world_rotations[:, :2], source.rotations[:, 2:]], axis=1)
    places = 100 * source.positions[:, 1] @ axes.T
    if t_pose:
        rotations = np.concatenate([np.tile(np.eye(3), (1, len(RIG), 1, 1)), rotations])
        places = np.vstack([0 * places[:1], places])

    def add(joint):
        name, padded = source.skeleton.names[joint], hip_joints and RIG.names[joint].endswith("UpLeg")
        if padded:
            lines.append(f"JOINT {name[0]}HipJoint\n{{\nOFFSET 0 0 0\nCHANNELS 0")
        offset = 100 * axes @ above[joint] @ offsets(RIG)[joint] * (joint > 1 or reference)
        if joint == 1:
            columns.append(places)
        elif positions:
            moves = 0.01 * np.sin(np.arange(places.size)).reshape(-1, 3)
            columns.append({"zeros": 0 * moves, "moves": moves}.get(positions, offset + 0 * moves))
        lines.append(f"{'ROOT' if joint == 1 and not reference else 'JOINT'} {name}\n{{")
        lines.append("OFFSET " + " ".join(map(str, offset * (positions != "places alone"))))
        lines.append(
            f"CHANNELS 6 {_PLACE} {channels}" if joint == 1 or positions else f"CHANNELS 3 {channels}"
        )
        turned = axes @ above[joint] @ rotations[:, joint] @ own[joint] @ axes.T
        columns.append(
            np.degrees(euler_curves(turned, order[::-1]))[:, ["XYZ".index(axis) for axis in order]]
        )
        for child in RIG.children[joint]:
            add(child)
        lines.append(("" if RIG.children[joint] else "End Site\n{\nOFFSET 0 0 0\n}\n") + "}" + "\n}" * padded)

    lines += ["ROOT Reference\n{\nOFFSET 0 0 0\nCHANNELS 0"] * reference
    add(1)
    lines += ["}"] * reference
    rows = [" ".join(f"{value:.4f}" for value in row) for row in np.hstack(columns)]
    return "\n".join([*lines, "MOTION", f"Frames: {len(rows)}", "Frame Time: .0083333", *rows])
