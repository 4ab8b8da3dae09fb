"""Many characters in one FBX scene, with one take that they share."""

from __future__ import annotations

import struct
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Floats, Ints
from ...body.develop import Character
from ...errors import GeneticError
from ...motion.clip import Clip
from ...motion.rotations import from_vectors
from ..files import FileNames
from ..textures import Finish
from .binary import Layout, Long, Record
from .document import Document, prop
from .rig import FileRig, add_null
from .takes import CHANNELS, add_curves, add_stack, bone_keys, ticks
from .writer import Added, FbxWriter

MOST_BYTES = 2**31 - 2**24
"""The format's offsets have 32 bits, and readers take them as signed."""
_FILE_HEADER, _RECORD_HEADER = 27, 13


@dataclass(frozen=True, eq=False)
class Actor:
    name: str
    character: Character
    finishes: Mapping[str, Finish]
    place: Sequence[float] = (0.0, 0.0, 0.0)
    """In Blender units, Z up."""
    heading: float = 0.0
    """Radians about Z; at 0 it faces -Y."""
    clip: Clip | None = None
    """On its own skeleton, from its place and heading, starting at time 0."""
    weights: Mapping[str, Floats] = field(default_factory=dict)
    """(frames,) at the clip's times, by shape key."""


def encode_scene(writer: FbxWriter, actors: Iterable[Actor], take: str = "Scene") -> bytearray:
    """Each actor is encoded before the next is asked for, so memory stays under twice the file's size."""
    document, names, materials = writer.document(), FileNames(), dict[str, Long]()
    layer, stop, size = None, 0, 0
    objects, connections = _Packed("Objects"), _Packed("Connections")
    for count, actor in enumerate(actors):
        world = _world(writer.rig, actor)
        name, meshes = names.take(actor.name, "character"), writer.meshes(actor.character)
        holder = add_null(
            document,
            writer.rig.unlike_bones(name, "_Rig"),
            prop("Lcl Translation", "Lcl Translation", *world[:3, 3].tolist()),
            prop("Lcl Rotation", "Lcl Rotation", *_angles(writer.rig, actor.heading).tolist()),
        )
        added = writer.add_character(
            document, meshes, actor.finishes, holder, materials, prefix=f"{name}_", world=world
        )
        if actor.clip is not None:
            layer = layer or document.reserve()
            stop = max(stop, int(ticks(actor.clip)[-1]))
            _add_motion(document, layer, writer.rig, actor.clip, actor.weights, added)
        values = writer.values(actor.character, meshes, actor.finishes, world)
        for packed, records in zip((objects, connections), document.hand_over(), strict=True):
            size += packed.add(Layout(records).fill(values))
        if size > MOST_BYTES:
            raise GeneticError(
                f"One FBX holds 2 GB, which the first {count} characters fill. Put fewer in the scene, or "
                "leave out shape keys, levels of detail or some of the animation."
            )
    if layer:
        add_stack(document, take, Long(stop), layer)
    return _Spliced(document.records([objects], [connections])).fill({})


def _angles(rig: FileRig, heading: float) -> Floats:
    """About the file's up axis alone, which is what an artist expects to read."""
    return np.degrees(heading) * rig.axes[:, 2] + 0.0


def _world(rig: FileRig, actor: Actor) -> Floats:
    world = np.eye(4)
    world[:3, :3] = from_vectors(actor.heading * rig.axes[:, 2])
    world[:3, 3] = rig.vectors(np.array([actor.place], float))[0]
    return world


def _add_motion(
    document: Document, layer: Long, rig: FileRig, clip: Clip, weights: Mapping[str, Floats], added: Added
) -> None:
    times = ticks(clip)
    for joint, channel, rows, _ in next(bone_keys(rig, [clip])):
        curves = {axis: _thinned(times, row) for axis, row in zip("XYZ", rows, strict=True)}
        add_curves(document, layer, channel, added.bones[joint], CHANNELS[channel], curves)
    for key, target in added.channels:
        if key in weights:
            curves = {"DeformPercent": _thinned(times, 100 * np.asarray(weights[key], np.float32))}
            add_curves(document, layer, "DeformPercent", target, "DeformPercent", curves)


def _thinned(times: Ints, keys: Floats) -> tuple[Ints, Floats]:
    """Without the keys inside a stretch that stands still."""
    moves = np.diff(np.round(keys, 3)) != 0
    kept = np.ones(len(keys), bool)
    kept[1:-1] = moves[1:] | moves[:-1]
    return times[kept], keys[kept]


class _Packed(Record):
    """Encoded records. Each says where in the file it ends, so it changes as it is placed."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.runs: deque[tuple[bytearray, Ints]] = deque()

    def add(self, file: bytearray) -> int:
        """Take all the records of an encoded file, and say how many bytes they have."""
        end = _FILE_HEADER
        while following := struct.unpack_from("<I", file, end)[0]:
            end = following
        at, starts = _FILE_HEADER, []
        while at < end:
            closes, _, values, name = struct.unpack_from("<IIIB", file, at)
            if closes:
                starts.append(at - _FILE_HEADER)
            at += _RECORD_HEADER + name + values
        self.runs.append((file[_FILE_HEADER:end], np.array(starts, np.int32)))
        return end - _FILE_HEADER


class _Spliced(Layout):
    def _encode(self, item: Record, last: bool) -> None:
        if not isinstance(item, _Packed):
            super()._encode(item, last)
            return
        while item.runs:
            run, starts = item.runs.popleft()
            view, places = np.frombuffer(run, np.uint8), starts[:, None] + np.arange(4)
            ends = view[places].view("<u4") + np.uint32(len(self._bytes) - _FILE_HEADER)
            view[places] = ends.astype("<u4").view(np.uint8)
            self._bytes += run
