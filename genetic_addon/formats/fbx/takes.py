"""Animation takes. Only the keys' times and values differ between characters, so the rest is encoded once."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...motion.clip import Clip, offsets
from ...motion.rotations import euler_curves
from .binary import Long, Record, Slot, array, record
from .document import Document, prop, properties
from .rig import TO_FILE, FileRig

_TICKS = 46_186_158_000
"""The format's units of time in a second."""
_CHANNELS = {"T": "Lcl Translation", "R": "Lcl Rotation"}
_LINEAR = 0x4 | 0x100 | 0x2000 | 0x4000
"""A key's flags: linear interpolation, with the tangent modes that readers expect beside it."""
_TANGENTS = np.array([0, 0, 0x0D050D05, 0], np.int32).view(np.float32)
"""No slopes, and the default weights of a third, packed as two 16-bit numbers."""


@dataclass(frozen=True)
class FileTake:
    """The shape of a take's records, which most characters share."""

    name: str
    frames: int
    curves: tuple[tuple[int, str, bool], ...]
    """For each group of three curves: its joint, its key in `_CHANNELS`, and whether it changes."""


def file_takes(rig: FileRig, clips: Sequence[Clip]) -> tuple[tuple[FileTake, ...], dict[Hashable, Any]]:
    """The takes of one character, and what fills their slots.

    Every bone is keyed in every take, or an engine would leave it as the take before had it.
    """
    takes, values = [], dict[Hashable, Any]()
    if not clips:
        return (), values
    into_parent = rig.rotations[np.maximum(rig.skeleton.parents, 0)].swapaxes(1, 2) @ TO_FILE
    from_bone = TO_FILE.T @ rig.rotations
    shifted = np.flatnonzero(
        np.any([np.abs(clip.shifts).max(axis=(0, 2)) * rig.scale > 1e-3 for clip in clips], axis=0)
    )
    for number, clip in enumerate(clips):
        angles = np.degrees(euler_curves(into_parent @ clip.rotations @ from_bone))
        places = offsets(clip.skeleton)[shifted] + clip.shifts[:, shifted]
        places = rig.scale * np.einsum("jab,fjb->fja", into_parent[shifted], places)
        curves = []
        for channel, joints, keys in (
            ("T", shifted.tolist(), places),
            ("R", range(len(clip.skeleton)), angles),
        ):
            rows = np.ascontiguousarray(keys.transpose(1, 2, 0), np.float32)
            changing = (np.ptp(rows, axis=2).max(axis=1, initial=0) > 1e-3).tolist()
            for joint, row, changes in zip(joints, rows, changing, strict=True):
                curves.append((joint, channel, changes))
                for axis in range(3):
                    values[number, joint, channel, axis] = row[axis] if changes else row[axis, :2]
        times = np.round(clip.times * _TICKS).astype(np.int64)
        values |= {(number, "times"): times, (number, "ends"): times[[0, -1]], (number, "stop"): times[-1:]}
        takes.append(FileTake(clip.name, len(clip), tuple(curves)))
    return tuple(takes), values


def add_takes(document: Document, takes: Sequence[FileTake], bones: Sequence[Long]) -> None:
    for number, take in enumerate(takes):
        stop = Slot((number, "stop"), 1, "scalar", dtype="int64")
        span = properties(prop("LocalStop", "time", stop), prop("ReferenceStop", "time", stop))
        stack = document.add("AnimationStack", take.name, "AnimStack", "", span)
        layer = document.add("AnimationLayer", take.name, "AnimLayer", "")
        document.connect(layer, stack)
        for joint, channel, changes in take.curves:
            defaults = properties(*(prop(f"d|{axis}", "number", 0.0) for axis in "XYZ"))
            node = document.add("AnimationCurveNode", channel, "AnimCurveNode", "", defaults)
            document.connect(node, layer)
            document.connect(node, bones[joint], _CHANNELS[channel])
            count = take.frames if changes else 2
            times = Slot((number, "times" if changes else "ends"), count, dtype="int64")
            for axis, label in enumerate("XYZ"):
                keys = Slot((number, joint, channel, axis), count, dtype="float32")
                curve = document.add("AnimationCurve", "", "AnimCurve", "", *_curve(times, keys))
                document.connect(curve, node, f"d|{label}")
        spans = (record(name, Long(0), stop) for name in ("LocalTime", "ReferenceTime"))
        document.takes.append(record("Take", take.name, record("FileName", f"{take.name}.tak"), *spans))


def _curve(times: Slot, keys: Slot) -> Iterator[Record]:
    yield record("Default", 0.0)
    yield record("KeyVer", 4008)
    yield record("KeyTime", times)
    yield record("KeyValueFloat", keys)
    yield record("KeyAttrFlags", array(np.array([_LINEAR], np.int32)))
    yield record("KeyAttrDataFloat", array(_TANGENTS))
    yield record("KeyAttrRefCount", array(np.array([keys.size], np.int32)))
