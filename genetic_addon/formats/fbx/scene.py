"""Many characters in one FBX scene, with one take that they share."""

from __future__ import annotations

import math
import struct
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...body.develop.character import Character
from ...body.mesh.static_meshes import StaticMeshes
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import from_vectors
from ...motion.clip import Clip
from ..files import FileNames
from ..images.textures import Finish
from .binary import FbxRecord, FileLayout, Long
from .document import Document, prop
from .rig import FileRig, add_null
from .static import StaticWriter, local_transform
from .takes import CHANNELS, add_curves, add_stack, bone_keys, ticks
from .writer import Added, FbxWriter

MOST_BYTES = 2**31 - 2**24
"""The format's offsets have 32 bits, and readers take them as signed."""
_FILE_HEADER, _RECORD_HEADER = 27, 13
_HIDDEN_SCALE = 1e-3
"""The scale of a prop that nobody holds. At 0, engines could not invert its matrix."""


@dataclass(frozen=True, eq=False)
class HeldProp:
    """A prop in a character's hand."""

    name: str
    joint: int
    """The joint of the game rig that carries it."""
    matrix: Floats
    """(4, 4): where the prop is held in the rest pose, in the character's space."""
    sizes: Floats
    """(frames,) at the clip's times: 1 while it is held, and 0 while it is not."""


@dataclass(frozen=True, eq=False)
class SceneCharacter:
    name: str
    character: Character
    finishes: Mapping[str, Finish]
    place: Sequence[float] = (0.0, 0.0, 0.0)
    """Its position in Blender units, with Z up."""
    heading: float = 0.0
    """Radians about Z; at 0 it faces -Y."""
    clip: Clip | None = None
    """Its motion, on its own skeleton and relative to its place and heading, starting at time 0."""
    weights: Mapping[str, Floats] = field(default_factory=dict)
    """(frames,) at the clip's times, by shape key."""
    props: Sequence[HeldProp] = ()


def encode_scene(
    writer: FbxWriter,
    characters: Iterable[SceneCharacter],
    take: str = "Scene",
    statics: StaticMeshes | None = None,
    finishes: Mapping[str, Finish] | None = None,
    count: int = 0,
) -> bytearray:
    """Encode the characters one at a time, so that memory stays under twice the file's size.

    `statics` has the meshes of the characters' props, and `finishes` their materials. Given the `count` of
    the characters, a scene that is too large is refused as soon as the first few show it.
    """
    scene = _Scene(writer, count, statics or StaticMeshes(), finishes or {})
    for member in characters:
        scene.add(member)
    if scene.layer:
        add_stack(scene.document, take, Long(scene.stop), scene.layer)
    return _Spliced(scene.document.records([scene.objects], [scene.connections])).fill({})


def check_scene_size(writer: FbxWriter, characters: Iterable[SceneCharacter], count: int) -> None:
    """Refuse a scene that is too large. It measures as few characters as it can, so shuffle them."""
    scene = _Scene(writer, count, StaticMeshes(), {})
    for member in characters:
        scene.add(member)
        scene.objects.runs.clear()
        if sum(scene.estimate()) <= MOST_BYTES:
            return


class _Scene:
    """A scene that is being encoded, and that will have `count` characters."""

    def __init__(
        self, writer: FbxWriter, count: int, statics: StaticMeshes, finishes: Mapping[str, Finish]
    ) -> None:
        self.document, self.objects = writer.document(), _Packed("Objects")
        self.connections = _Packed("Connections")
        self.layer: Long | None = None
        self.stop = 0
        self._writer, self._count, self._sizes = writer, count, list[int]()
        self._names, self._materials = FileNames(), dict[str, Long]()
        self._props = StaticWriter(self.document, writer.rig, statics, finishes)

    def estimate(self) -> tuple[float, float]:
        """Return the bytes that the whole scene is likely to have, and how far that may be off."""
        sizes = np.array(self._sizes)
        rest = max(self._count - len(sizes), 0)
        # Three standard errors, and more while there are too few characters to show how much they vary.
        error = 3 * sizes.std() / math.sqrt(len(sizes)) + 2 * sizes.mean() / len(sizes)
        return float(sizes.sum() + rest * sizes.mean()), float(rest * error)

    def add(self, member: SceneCharacter) -> None:
        writer, document, props = self._writer, self.document, self._props
        world = _world(writer.rig, member)
        name, meshes = self._names.take(member.name, "character"), writer.meshes(member.character)
        # The angles turn about the file's up axis alone, which is what an artist expects to read.
        angles = np.degrees(member.heading) * writer.rig.axes[:, 2] + 0.0
        top = add_null(
            document,
            writer.rig.safe_node_name(name, "_Rig"),
            prop("Lcl Translation", "Lcl Translation", *world[:3, 3].tolist()),
            prop("Lcl Rotation", "Lcl Rotation", *angles.tolist()),
        )
        added = writer.add_character(
            document, meshes, member.finishes, top, self._materials, prefix=f"{name}_", world=world
        )
        if member.clip is not None:
            self.layer = layer = self.layer or document.reserve()
            self.stop = max(self.stop, int(ticks(member.clip)[-1]))
            _add_motion(document, layer, writer.rig, member.clip, member.weights, added)
            for held in member.props:
                _add_prop(document, layer, props, member, held, ticks(member.clip), added)
        values = writer.values(member.character, meshes, member.finishes, world) | props.values
        sections = zip((self.objects, self.connections), document.pop_records(), strict=True)
        self._sizes.append(sum(packed.add(FileLayout(records).fill(values)) for packed, records in sections))
        size, error = self.estimate()
        if size - error > MOST_BYTES:
            raise GeneticError(
                f"The scene would take about {size / 1e9:,.1f} GB, and one FBX holds 2 GB. Put fewer "
                "characters in it, or leave out shape keys, levels of detail or some of the animation."
            )


def _world(rig: FileRig, member: SceneCharacter) -> Floats:
    world = np.eye(4)
    world[:3, :3] = from_vectors(member.heading * rig.axes[:, 2])
    world[:3, 3] = rig.vectors(np.array([member.place], float))[0]
    return world


def _add_motion(
    document: Document, layer: Long, rig: FileRig, clip: Clip, weights: Mapping[str, Floats], added: Added
) -> None:
    times = ticks(clip)
    for joint, channel, rows, _ in next(bone_keys(rig, [clip])):
        curves = {axis: _reduced_keys(times, row) for axis, row in zip("XYZ", rows, strict=True)}
        add_curves(document, layer, channel, added.bones[joint], CHANNELS[channel], curves)
    for key, target in added.channels:
        if key in weights:
            curves = {"DeformPercent": _reduced_keys(times, 100 * np.asarray(weights[key], np.float32))}
            add_curves(document, layer, "DeformPercent", target, "DeformPercent", curves)


def _add_prop(
    document: Document,
    layer: Long,
    props: StaticWriter,
    member: SceneCharacter,
    held: HeldProp,
    times: Ints,
    added: Added,
) -> None:
    rig, joint = props.rig, props.rig.export.places[held.joint]
    into_bone, head = rig.rotations[joint].T, member.character.skeleton.heads[held.joint]
    place = into_bone @ rig.vectors(held.matrix[None, :3, 3] - head)[0]
    rotation = into_bone @ rig.axes @ held.matrix[:3, :3] @ rig.axes.T
    sizes = np.maximum(held.sizes, _HIDDEN_SCALE).astype(np.float32)
    transform = local_transform(place, rotation, np.full(3, sizes[0], float))
    node = props.node(f"{member.name} {held.name} Grip", "Null", added.bones[joint], *transform)
    props.add(props.statics.props[held.name], node)
    curve = _reduced_keys(times, sizes)
    add_curves(document, layer, "S", node, "Lcl Scaling", dict.fromkeys("XYZ", curve))


def _reduced_keys(times: Ints, keys: Floats) -> tuple[Ints, Floats]:
    """Drop the keys inside each stretch in which the value does not change."""
    moves = np.diff(np.round(keys, 3)) != 0
    kept = np.ones(len(keys), bool)
    kept[1:-1] = moves[1:] | moves[:-1]
    return times[kept], keys[kept]


class _Packed(FbxRecord):
    """Encoded records. Each holds its end offset, which must be shifted when it is placed."""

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


class _Spliced(FileLayout):
    def _encode(self, item: FbxRecord, last: bool) -> None:
        if not isinstance(item, _Packed):
            super()._encode(item, last)
            return
        while item.runs:
            run, starts = item.runs.popleft()
            view, places = np.frombuffer(run, np.uint8), starts[:, None] + np.arange(4)
            ends = view[places].view("<u4") + np.uint32(len(self._bytes) - _FILE_HEADER)
            view[places] = ends.astype("<u4").view(np.uint8)
            self._bytes += run
