"""Reading BVH motion capture.

Blender's importer is not used: it moves zero-length bones, accepts a cut-off file, and needs bpy.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..body.anatomy.detection import find_anatomy
from ..body.anatomy.hints import NO_HINTS, AnatomyHints, check_hints
from ..body.rig.skeleton import Skeleton
from ..diagnostics import GeneticError, about, warn
from ..math3d.arrays import Floats
from ..math3d.rotations import IDENTITY, from_vectors
from ..math3d.vectors import norms
from ..motion.clip import Clip
from ..motion.retargeting.capture import normalised_capture, without_calibration_pose
from ..motion.retargeting.reference_pose import joint_skeleton
from .text.decoding import read_text

MOST_JOINTS, LONGEST_CHAIN = 2000, 200
MOST_POSES = 50_000_000
"""The limit on frames times joints."""
_LARGEST = 1e12
_FRAME_TIMES = (1e-5, 60.0)
_MOTION = re.compile(r"^[^\S\n]*MOTION\s+Frames\s*:\s*(\d{1,12})\s+Frame\s+Time\s*:\s*(\S+)", re.I | re.M)
_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_CHANNELS = {
    f"{axis}{kind}": (kind, index) for kind in ("position", "rotation") for index, axis in enumerate("xyz")
}


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    end: Floats = field(default_factory=lambda: np.zeros(3))
    channels: list[tuple[str, int]] = field(default_factory=list)


def read_bvh(path: Path, hints: AnatomyHints = NO_HINTS) -> Clip:
    """Return the file's motion in its own units, Z up, under a new root, on the ground at the origin."""
    parts = _MOTION.split(read_text(path, strict=False).rstrip("\0"), maxsplit=1)
    try:
        if len(parts) == 1:
            raise ValueError("it lacks the lines MOTION, Frames and Frame Time")
        header, count, step, numbers = parts
        with about(path.name):
            joints = _hierarchy(header, path.name)
            values = _frames(numbers, int(count), joints, path.name)
        seconds = _numbers([step]).item()
        if not _FRAME_TIMES[0] <= seconds <= _FRAME_TIMES[1]:
            raise ValueError(f"its frames last {step[:20]} seconds")
    except ValueError as error:
        raise GeneticError(
            f"{path.name} is cut off, damaged or not a BVH file: {error}. Export or copy it again."
        ) from error
    rate = 1 / seconds
    if len(values) < 2:
        raise GeneticError(
            f"{path.name} has {len(values)} frame, which is a pose. A clip needs at least two."
        )
    check_hints(hints, [joint.name for joint in joints])
    rate = round(rate) if abs(rate - round(rate)) < 0.005 * rate and abs(rate - 29.97) > 0.01 else rate

    rotations, translations = _motion(joints, values)
    readings = []
    for axes in (_Y_UP, IDENTITY):  # The format does not say which way is up.
        skeleton = _skeleton(joints, axes)
        turned = axes @ rotations @ axes.T, translations @ axes.T
        clip = Clip(path.stem, skeleton, find_anatomy(skeleton, hints), rate, *turned)
        readings.append(without_calibration_pose(clip))
    return normalised_capture(readings, hints)


def _numbers(words: list[str]) -> Floats:
    """Parse numbers, also with the decimal commas of exporters that follow the computer's language."""
    try:
        values = np.array(words, dtype=np.float64)
    except ValueError:
        values = np.array([word.replace(",", ".") for word in words], dtype=np.float64)
    if not (np.abs(values) < _LARGEST).all():
        raise ValueError("a value is huge or not a number")
    return values


def _frames(text: str, count: int, joints: list[_Joint], name: str) -> Floats:
    """Return the (frames, channels) values of the MOTION section."""
    if count * len(joints) > MOST_POSES:
        raise GeneticError(
            f"{name} has {count:,} frames of {len(joints) - 1} joints, over {MOST_POSES:,} in all. "
            "Export a shorter stretch."
        )
    words, width = text.split(), sum(len(joint.channels) for joint in joints)
    if not width:
        raise ValueError("no joint has channels")
    rows = text.strip().count("\n") + 1
    if rows == count > 1 and len(words) % count == 0 and len(words) != count * width:
        raise ValueError(f"its joints have {width} channels, but its frames {len(words) // count} values")
    if len(words) < count * width:
        raise GeneticError(
            f"{name} is cut off: it has {len(words) // width} of its {count} frames. Export or copy it again."
        )
    if len(words) >= (count + 1) * width:
        warn(f"Only the {count} frames that it announces were read. Correct 'Frames:' to get the rest.")
    return _numbers(words[: count * width]).reshape(count, width)


def _hierarchy(text: str, name: str) -> list[_Joint]:
    joints = [_Joint("", -1)]
    open_joints, in_end = [0], False
    for line in text.replace("{", "\n{\n").replace("}", "\n}\n").split("\n"):
        word, *rest = line.split() or [""]
        word, joint = word.upper(), joints[open_joints[-1]]
        if word in ("ROOT", "JOINT"):
            if len(joints) > MOST_JOINTS or len(open_joints) > LONGEST_CHAIN:
                limit = f"{MOST_JOINTS:,} joints"
                limit = limit if len(joints) > MOST_JOINTS else f"{LONGEST_CHAIN} joints in one chain"
                raise GeneticError(f"{name} has over {limit}, which is the limit. Export fewer bones.")
            joints.append(_Joint(" ".join(rest), open_joints[-1]))
            open_joints.append(len(joints) - 1)
        elif word == "END":
            in_end = True
        elif word == "OFFSET" and len(rest) == 3:
            setattr(joint, "end" if in_end else "offset", _numbers(rest))
        elif word == "CHANNELS" and all(channel.lower() in _CHANNELS for channel in rest[1:]):
            joint.channels = [_CHANNELS[channel.lower()] for channel in rest[1:]]
        elif word == "}" and in_end:
            in_end = False
        elif word == "}" and len(open_joints) > 1:
            open_joints.pop()
        elif word in ("OFFSET", "CHANNELS", "}"):
            raise ValueError(f"the line '{line.strip()[:60]}' is wrong")
        elif word not in ("", "{") and len(open_joints) > 1:
            warn(f"The line '{line.strip()[:40]}' was passed over. Correct or remove it.")
    if open_joints != [0] or len(joints) < 2:
        raise ValueError("it has no joints, or their braces do not match")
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
    ends = np.array([axes @ joint.end for joint in joints])
    return joint_skeleton([j.name for j in joints], np.array([j.parent for j in joints]), heads, ends)


def _motion(joints: list[_Joint], values: Floats) -> tuple[Floats, Floats]:
    """Return rotations and translations. A joint with no offset gets one from its position channels."""
    offsets = np.array([joint.offset for joint in joints])
    rotations = np.tile(IDENTITY, (len(values), len(joints), 1, 1))
    places, given = np.zeros((len(values), len(joints), 3)), np.zeros(offsets.shape, dtype=bool)
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        for kind, axis in joint.channels:
            if kind == "position":
                places[:, index, axis], given[index, axis] = next(columns), True
            else:
                step = from_vectors(np.radians(next(columns))[:, None] * IDENTITY[axis])
                rotations[:, index] = rotations[:, index] @ step
    # Most exporters write a joint's place on its parent, but some its move from the offset, or just zeros.
    usual, bones = np.median(places, axis=0), np.array([joint.parent > 0 for joint in joints])
    moves = norms(usual)[bones].sum() < 0.5 * norms(usual - given * offsets)[bones].sum()
    whole = given & (places.any(axis=(0, 2)) & ~(bones & moves))[:, None]
    for index in np.flatnonzero(bones & ~offsets.any(axis=1)).tolist():
        joints[index].offset = offsets[index] = usual[index] * whole[index]
    return rotations, places - whole * offsets
