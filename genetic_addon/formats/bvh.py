"""Reading BVH motion capture.

Blender's importer is not used: it moves zero-length bones, accepts a cut-off file, and needs bpy.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..body.anatomy import find_anatomy
from ..body.anatomy_hints import NO_HINTS, AnatomyHints, check_hints
from ..body.skeleton import Skeleton
from ..errors import GeneticError
from ..motion.capture import settled, without_calibration_pose
from ..motion.clip import Clip
from ..motion.rotations import IDENTITY, from_vectors, swing

_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_CHANNELS = {
    f"{axis}{kind}": (kind, index) for kind in ("position", "rotation") for index, axis in enumerate("xyz")
}


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    end: Floats | None = None
    channels: list[tuple[str, int]] = field(default_factory=list)


def read_bvh(path: Path, hints: AnatomyHints = NO_HINTS) -> Clip:
    """The file's motion in its own units, Z up, under a new root, standing on the ground at the origin."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise GeneticError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    parts = re.split(
        r"^\s*MOTION\s+Frames:\s*(\d+)\s+Frame\s+Time:\s*(\S+)", text, maxsplit=1, flags=re.I | re.M
    )
    try:
        header, count, step, numbers = parts
        joints = _hierarchy(iter(header.replace("{", "\n{\n").replace("}", "\n}\n").splitlines()))
        rate = 1 / float(step)
        words = numbers.split()
        width = sum(len(joint.channels) for joint in joints)
        if len(words) < int(count) * width:
            raise GeneticError(
                f"{path.name} is cut off: it has {len(words) // width} of its {count} frames. "
                "Export or copy it again."
            )
        values = np.array(words[: int(count) * width], dtype=np.float64).reshape(int(count), width)
        if not (np.isfinite(values).all() and 0 < rate < np.inf and width):
            raise ValueError
    except (ValueError, IndexError, KeyError, ZeroDivisionError) as error:
        raise GeneticError(
            f"{path.name} is cut off, damaged or not a BVH file. Export or copy it again."
        ) from error
    if len(values) < 2:
        raise GeneticError(
            f"{path.name} has {len(values)} frame, which is a pose. A clip needs at least two."
        )
    check_hints(hints, [joint.name for joint in joints])
    rate = round(rate) if abs(rate - round(rate)) < 0.005 * rate and abs(rate - 29.97) > 0.01 else rate

    # The format does not say which way is up. It is Y, unless the figure has legs only with Z up.
    skeletons = [(axes, _skeleton(joints, axes)) for axes in (_Y_UP, IDENTITY)]
    options = [(axes, skeleton, find_anatomy(skeleton, hints)) for axes, skeleton in skeletons]
    axes, skeleton, anatomy = max(
        options, key=lambda option: (option[2].upright, len(option[2].limbs_of("leg")))
    )
    rotations, shifts = _motion(joints, values)
    clip = Clip(path.stem, skeleton, anatomy, rate, axes @ rotations @ axes.T, shifts @ axes.T)
    return settled(without_calibration_pose(clip))


def _hierarchy(lines: Iterator[str]) -> list[_Joint]:
    joints = [_Joint("", -1)]
    open_joints, in_end = [0], False
    for line in lines:
        word, *rest = line.split() or [""]
        word, joint = word.upper(), joints[open_joints[-1]]
        if word in ("ROOT", "JOINT"):
            joints.append(_Joint(" ".join(rest), open_joints[-1]))
            open_joints.append(len(joints) - 1)
        elif word == "END":
            in_end = True
        elif word == "OFFSET":
            setattr(joint, "end" if in_end else "offset", np.array(rest, dtype=np.float64).reshape(3))
        elif word == "CHANNELS":
            joint.channels = [_CHANNELS[channel.lower()] for channel in rest[1:]]
        elif word == "}" and in_end:
            in_end = False
        elif word == "}":
            open_joints.pop()
    if open_joints != [0] or len(joints) < 2:
        raise ValueError
    seen: set[str] = set()
    for joint in (*joints[1:], joints[0]):
        joint.name = joint.name or "Root"
        while joint.name in seen:
            joint.name += "_"
        seen.add(joint.name)
    return joints


def _skeleton(joints: list[_Joint], axes: Floats) -> Skeleton:
    heads = np.zeros((len(joints), 3))
    for index, joint in enumerate(joints[1:], 1):
        heads[index] = heads[joint.parent] + axes @ joint.offset
    parents = np.array([joint.parent for joint in joints])
    tails = heads.copy()
    for index, joint in enumerate(joints[1:], 1):
        if joint.end is not None:
            tails[index] += axes @ joint.end
        elif (parents == index).any():
            tails[index] = heads[parents == index].mean(axis=0)
    # The root goes under the figure, where it cannot be taken for a part of it.
    heads[0] = tails[0] = np.append(heads[1, :2], heads[1:, 2].min())
    rotations = swing(np.broadcast_to(IDENTITY[1], heads.shape), tails - heads)
    return Skeleton(tuple(joint.name for joint in joints), parents, heads, tails, rotations, parents >= 0)


def _motion(joints: list[_Joint], values: Floats) -> tuple[Floats, Floats]:
    rotations = np.tile(IDENTITY, (len(values), len(joints), 1, 1))
    shifts = np.zeros((len(values), len(joints), 3))
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        for kind, axis in joint.channels:
            if kind == "position":
                shifts[:, index, axis] = next(columns) - joint.offset[axis]
            else:
                rotations[:, index] = rotations[:, index] @ from_vectors(
                    np.radians(next(columns))[:, None] * IDENTITY[axis]
                )
    return rotations, shifts
