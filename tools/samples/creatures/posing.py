"""Pose a skeleton by turning its bones, and put its feet on the ground.

Angles are in degrees about the axes of the rest pose. A positive pitch lowers the nose and swings a leg
back; a positive roll lowers the left side; a positive yaw turns to the left.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mathutils import Euler, Quaternion, Vector

from samples.villagers.maths import ramp
from samples.villagers.rig import Bone


def rotation(pitch: float = 0, roll: float = 0, yaw: float = 0) -> Quaternion:
    return Euler([math.radians(angle) for angle in (pitch, roll, yaw)]).to_quaternion()


def wave(phase: float, peak: float = 0) -> float:
    """From -1 to 1 and back once a cycle, highest at `peak`."""
    return math.cos(math.tau * (phase - peak))


def hump(time: float, peak: float = 0.5) -> float:
    """0 and level at times 0 and 1, and 1 at `peak`."""
    return float(ramp(time, 0, peak) * ramp(time, 1, peak))


class Pose:
    """One frame, in the space of the root, which carries the creature's travel."""

    def __init__(self, bones: Sequence[Bone]) -> None:
        self.bones = {bone.name: bone for bone in bones}
        self.world_rotations = {bone.name: Quaternion() for bone in bones}
        """Each bone's rotation against its parent."""
        self.shift = Vector()
        """How far the hips are from their rest."""

    def turn(self, names: str, pitch: float = 0, roll: float = 0, yaw: float = 0) -> None:
        for name in names.split():
            self.world_rotations[name] = rotation(pitch, roll, yaw) @ self.world_rotations[name]

    def turn_both(self, name: str, pitch: float = 0, roll: float = 0, yaw: float = 0) -> None:
        """Turn the left bone of a pair, and the right as its mirror image."""
        self.turn(f"{name}.L", pitch, roll, yaw)
        self.turn(f"{name}.R", pitch, -roll, -yaw)

    def placed(self, name: str) -> tuple[Vector, Quaternion]:
        """Where the bone's head is, and how the bone has turned in all."""
        bone = self.bones[name]
        if bone.parent is None:
            return Vector(bone.head) + self.shift, self.world_rotations[name]
        head, turn = self.placed(bone.parent)
        return head + turn @ Vector(bone.head - self.bones[bone.parent].head), turn @ self.world_rotations[
            name
        ]

    def orient(self, name: str, turn: Quaternion) -> None:
        """Turn a bone so, whatever its parents do."""
        self.world_rotations[name] = self.placed(str(self.bones[name].parent))[1].inverted() @ turn

    def reach(
        self, top: str, bends: Mapping[str, float], slack: float, end: str, target: Vector, swing: float
    ) -> None:
        """Bring the head of `end` to the target, or as near as the limb is long.

        The joints in `bends` fold together in those ratios, or open by up to `slack`; then `top` aims.
        In the air (see `Gait.swing`) the limb eases towards its full length, so that it never snaps straight.
        """
        start = self.placed(top)[0]

        def folded(angle: float) -> Vector:
            self.world_rotations.update({name: rotation(angle * ratio) for name, ratio in bends.items()})
            return self.placed(end)[0] - start

        wanted, longest = (target - start).length, folded(-slack).length
        give = 0.02 * longest * math.sin(math.pi * swing)
        if give > 0 and wanted > longest - 2 * give:
            wanted = longest - give * (1 + math.exp((longest - 2 * give - wanted) / give))
        low, high = -slack, 110.0
        for _ in range(20):
            fold = (low + high) / 2
            span = folded(fold)
            low, high = (fold, high) if span.length > wanted else (low, fold)
        self.orient(top, span.rotation_difference(target - start) @ self.placed(top)[1])


@dataclass(frozen=True)
class Gait:
    stride: float
    """Metres a cycle."""
    duty: float
    """The share of a cycle for which a foot is down."""
    lift: float
    """Metres."""
    push: float
    """The pitch of a foot as it leaves the ground."""
    strike: float = 0
    """How far its toe is raised as it lands."""

    def swing(self, phase: float) -> float:
        """How far through the air a foot is that landed at phase 0: from 0 to 1, and 0 while it is down."""
        return max(phase % 1 - self.duty, 0) / (1 - self.duty)

    def foot(self, phase: float, ankle: Vector, heel: Vector, toe: Vector) -> tuple[Vector, float]:
        """The ankle's place and the foot's pitch. The three points are those of the foot in mid-stance."""
        phase, swing = phase % 1, self.swing(phase)
        pitch = self.push * ramp(phase, 0.62 * self.duty, self.duty + 0.08) * ramp(swing, 0.8, 0.15)
        pitch -= self.strike * (ramp(phase, 0.2 * self.duty, 0) + ramp(swing, 0.5, 1))
        pivot = toe if pitch > 0 else heel
        back = self.stride * (phase - self.duty / 2 - ramp(swing, 0, 1))
        rise = self.lift * math.sin(math.pi * swing) ** 1.5
        return pivot + rotation(pitch) @ (ankle - pivot) + Vector((0, back, rise)), float(pitch)


@dataclass(frozen=True)
class Cycle:
    """An action whose last frame repeats its first, further on."""

    name: str
    frames: int
    repeats: int
    stride: float
    """Metres travelled in each repeat."""
    animate: Callable[[Pose, float], None]
    """Poses a skeleton at rest for a phase from 0 to 1."""
