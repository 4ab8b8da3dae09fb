"""Small skeletons built in code, in the habits of the rigs that artists bring."""

from dataclasses import replace

import numpy as np

from genetic_addon.body.rig.skeleton import Skeleton


def build(*bones, unweighted=()):
    """From (name, parent, head[, tail]). A name with '{}' is made as Left, and mirrored as Right."""
    rows = []
    for name, parent, *points in bones:
        for side, flip in (("Left", 1), ("Right", -1)) if "{}" in name else (("", 1),):
            placed = [np.array(point, float) * (flip, 1, 1) for point in points]
            rows.append((name.format(side), parent and parent.format(side), placed))
    names = tuple(row[0] for row in rows)
    parents = np.array([names.index(row[1]) if row[1] else -1 for row in rows])
    heads = np.array([row[2][0] for row in rows])
    tails = heads.copy()
    for joint, (_, _, points) in enumerate(rows):
        children = np.flatnonzero(parents == joint)
        if len(points) > 1:
            tails[joint] = points[1]
        elif len(children):
            tails[joint] = heads[children[0]]
        else:
            tails[joint] += (heads[joint] - heads[parents[joint]]) / 2 if parents[joint] >= 0 else (0, 0, 0.1)
    idle = {name.format(side) for name in unweighted for side in ("Left", "Right")}
    return Skeleton(
        names, parents, heads, tails, _axes(tails - heads), np.array([n not in idle for n in names])
    )


def _axes(directions):
    along = directions + np.array([0, 1e-9, 0])
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = np.cross(along, (0.31, 0.57, 0.76))  # Any roll will do.
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return np.stack([across, along, np.cross(across, along)], axis=-1)


def person(*extra, legs=1.0, arm_drop=0.0, unweighted=()):
    """A Mixamo-style character facing -Y. `arm_drop` is 0 for a T-pose, and about 0.8 for an A-pose."""
    hip = 0.08 + 0.84 * legs

    def arm(reach, ahead=0.0):
        return 0.18 + reach * np.cos(arm_drop), -ahead, hip + 0.5 - reach * np.sin(arm_drop)

    return build(
        ("Hips", None, (0, 0, hip + 0.05)),
        ("Spine", "Hips", (0, 0, hip + 0.15)),
        ("Spine1", "Spine", (0, 0, hip + 0.27)),
        ("Spine2", "Spine1", (0, 0, hip + 0.39)),
        ("Neck", "Spine2", (0, 0, hip + 0.56)),
        ("Head", "Neck", (0, -0.01, hip + 0.66)),
        ("HeadTop_End", "Head", (0, -0.01, hip + 0.86)),
        ("{}Shoulder", "Spine2", (0.05, 0, hip + 0.5)),
        ("{}Arm", "{}Shoulder", arm(0)),
        ("{}ForeArm", "{}Arm", arm(0.28)),
        ("{}Hand", "{}ForeArm", arm(0.54)),
        ("{}HandMiddle1", "{}Hand", arm(0.63)),
        ("{}HandIndex1", "{}Hand", arm(0.62, 0.025)),
        ("{}HandThumb1", "{}Hand", arm(0.57, 0.04)),
        ("{}UpLeg", "Hips", (0.09, 0, hip)),
        ("{}Leg", "{}UpLeg", (0.09, -0.01, 0.08 + 0.41 * legs)),
        ("{}Foot", "{}Leg", (0.09, 0, 0.08)),
        ("{}ToeBase", "{}Foot", (0.09, -0.13, 0.02), (0.09, -0.2, 0.02)),
        *extra,
        unweighted=("HeadTop_End", *unweighted),
    )


def turned(skeleton, angle):
    """Turned about Z, by radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    heads, tails = skeleton.heads @ turn.T, skeleton.tails @ turn.T
    return replace(skeleton, heads=heads, tails=tails, rotations=turn @ skeleton.rotations)


def nameless(skeleton):
    return replace(skeleton, names=tuple(f"Bone.{joint:03}" for joint in range(len(skeleton))))
