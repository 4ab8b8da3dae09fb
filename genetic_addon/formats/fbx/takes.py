"""Animation takes. Only the keys' times and values differ between characters, so the rest is encoded once."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import euler_curves
from ...motion.clip import Clip, offsets
from .binary import FbxRecord, Long, Slot, array, fixed, record
from .document import Document, prop, properties
from .rig import FileRig

_TICKS = 46_186_158_000
"""The format's units of time in a second."""
CHANNELS = {"T": "Lcl Translation", "R": "Lcl Rotation"}
_LINEAR = 0x4 | 0x100 | 0x2000 | 0x4000
"""A key's flags: linear interpolation, with the tangent modes that readers expect beside it."""
_TANGENTS = np.array([0, 0, 0x0D050D05, 0], np.int32).view(np.float32)
"""No slopes, and the default weights of a third, packed as two 16-bit numbers."""
_CURVE_HEAD = fixed("Default", 0.0), fixed("KeyVer", 4008)


@dataclass(frozen=True)
class FileTake:
    """The shape of a take's records, which most characters share."""

    name: str
    frames: int
    curves: tuple[tuple[int, str, bool], ...]
    """For each group of three curves: its joint, its key in `CHANNELS`, and whether it changes."""


def ticks(clip: Clip) -> Ints:
    return np.round(clip.times * _TICKS).astype(np.int64)


def bone_keys(rig: FileRig, clips: Sequence[Clip]) -> Iterator[list[tuple[int, str, Floats, bool]]]:
    """Yield each clip's curves as (joint, key in `CHANNELS`, (3, frames) values, whether they change).

    Every bone is keyed in every take, or an engine would leave it as the take before had it.
    """
    if not clips:
        return
    clips = [rig.export.posed(clip) for clip in clips]
    into_parent = rig.rotations[np.maximum(rig.skeleton.parents, 0)].swapaxes(1, 2) @ rig.axes
    from_bone = rig.axes.T @ rig.rotations
    # One product turns all a joint's frames into its bone's axes, far more quickly than two a frame.
    turning = np.einsum("jab,jcd->jadbc", into_parent, from_bone).reshape(-1, 9, 9)
    reach = np.max([np.abs(clip.translations).max(axis=0).max(axis=1) for clip in clips], axis=0)
    moving = np.flatnonzero(reach * rig.scale > 1e-3).tolist()
    for clip in clips:
        local = turning @ clip.rotations.reshape(len(clip), -1, 9).transpose(1, 2, 0)
        angles = np.degrees(euler_curves(local.reshape(-1, 3, 3, len(clip)).transpose(3, 0, 1, 2)))
        places = offsets(clip.skeleton)[moving] + clip.translations[:, moving]
        places = rig.scale * np.einsum("jab,fjb->fja", into_parent[moving], places)
        groups: list[tuple[int, str, Floats, bool]] = []
        for channel, joints, keys in (("T", moving, places), ("R", range(len(clip.skeleton)), angles)):
            rows = np.ascontiguousarray(keys.transpose(1, 2, 0), np.float32)
            changing = (np.ptp(rows, axis=2).max(axis=1, initial=0) > 1e-3).tolist()
            groups += zip(joints, repeat(channel), rows, changing)
        yield groups


def file_takes(rig: FileRig, clips: Sequence[Clip]) -> tuple[tuple[FileTake, ...], dict[Hashable, Any]]:
    """Return the takes of one character, and the values for their slots."""
    takes, values = [], dict[Hashable, Any]()
    for number, (clip, groups) in enumerate(zip(clips, bone_keys(rig, clips), strict=True)):
        for joint, channel, rows, changes in groups:
            for axis, row in zip("XYZ", rows, strict=True):
                values[number, joint, channel, axis] = row if changes else row[:2]
        times = ticks(clip)
        values |= {(number, "times"): times, (number, "ends"): times[[0, -1]], (number, "stop"): times[-1:]}
        curves = tuple((joint, channel, changes) for joint, channel, _, changes in groups)
        takes.append(FileTake(rig.engine.take_name_in_file(clip.name, clip.loops), len(clip), curves))
    return tuple(takes), values


def add_takes(document: Document, takes: Sequence[FileTake], bones: Sequence[Long]) -> None:
    for number, take in enumerate(takes):
        layer = add_stack(document, take.name, Slot((number, "stop"), 1, "scalar", dtype="int64"))
        for joint, channel, changes in take.curves:
            count = take.frames if changes else 2
            times = Slot((number, "times" if changes else "ends"), count, dtype="int64")
            curves = {
                axis: (times, Slot((number, joint, channel, axis), count, dtype="float32")) for axis in "XYZ"
            }
            add_curves(document, layer, channel, bones[joint], CHANNELS[channel], curves)


def add_stack(document: Document, name: str, stop: Slot | Long, reserved: Long | None = None) -> Long:
    """Add an empty take; return the id of its layer, which may have been reserved."""
    # Godot takes a stack without both its starts to be a millisecond long.
    ends = {"LocalStart": Long(0), "LocalStop": stop, "ReferenceStart": Long(0), "ReferenceStop": stop}
    span = properties(*(prop(label, "time", time) for label, time in ends.items()))
    stack = document.add("AnimationStack", name, "AnimStack", "", span)
    layer = document.add("AnimationLayer", name, "AnimLayer", "", reserved=reserved)
    document.connect(layer, stack)
    spans = (record(label, Long(0), stop) for label in ("LocalTime", "ReferenceTime"))
    document.takes.append(record("Take", name, record("FileName", f"{name}.tak"), *spans))
    return layer


def add_curves(
    document: Document,
    layer: Long,
    name: str,
    target: Long,
    to_property: str,
    curves: Mapping[str, tuple[Slot | Ints, Slot | Floats]],
) -> None:
    """Animate one property, with the times and values of each of its components."""
    defaults = properties(*(prop(f"d|{label}", "number", 0.0) for label in curves))
    node = document.add("AnimationCurveNode", name, "AnimCurveNode", "", defaults)
    document.connect(node, layer)
    document.connect(node, target, to_property)
    for label, (times, keys) in curves.items():
        curve = document.add("AnimationCurve", "", "AnimCurve", "", *_curve(times, keys))
        document.connect(curve, node, f"d|{label}")


def _curve(times: Slot | Ints, keys: Slot | Floats) -> tuple[FbxRecord, ...]:
    own = FbxRecord("KeyTime", [times]), FbxRecord("KeyValueFloat", [keys])
    return *_CURVE_HEAD, *own, *_key_attributes(keys.size)


@lru_cache(maxsize=256)
def _key_attributes(count: int) -> tuple[FbxRecord, ...]:
    return (
        fixed("KeyAttrFlags", array(np.array([_LINEAR], np.int32))),
        fixed("KeyAttrDataFloat", array(_TANGENTS)),
        fixed("KeyAttrRefCount", array(np.array([count], np.int32))),
    )
