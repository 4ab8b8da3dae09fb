"""A template is the artist's character read into arrays. Every individual is developed from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..diagnostics import Diagnostic
from ..math3d.arrays import Floats
from .anatomy.model import Anatomy
from .appearance.materials import Material
from .face.model import Face
from .mesh.parts import Key, Part
from .rig.skeleton import Skeleton
from .wardrobe.roles import part_role


@dataclass(frozen=True)
class MissingTexture(Diagnostic):
    """The warning of a missing image that an export would have shown."""

    texture: str = field(default="", compare=False)
    """The names of its file and its material, which stay the same when the source is moved."""


@dataclass(frozen=True, eq=False)
class Template:
    """It is in Blender units, with Z up, facing -Y, and with the root bone over the origin."""

    name: str
    skeleton: Skeleton
    """The game rig: one root, first, and no control bones."""
    anatomy: Anatomy
    parts: Mapping[str, Part]
    materials: Mapping[str, Material]
    to_world: Floats = field(default_factory=lambda: np.eye(4))
    """(4, 4): where the character stands in its scene."""
    metres_per_unit: float = 1.0
    notes: tuple[Diagnostic, ...] = ()
    sex: str = ""
    """The sex that a custom property in the file states, or empty."""
    joint_keys: Mapping[str, Floats] = field(default_factory=dict)
    """(2 * joints, 3) by key: how it moves the bones' heads and tails, as measured on the parents' rigs."""
    full_rig: Skeleton | None = None
    """The artist's rig, with the bones that `skeleton` leaves out."""
    face: Face | None = None
    """None for a head that shows no face, and before the template is completed."""
    file_name: str = ""
    """The stem of the file that it was read from, if that holds no other character."""
    bodies: Mapping[str, Template] = field(default_factory=dict)
    """Where unlike parents were joined: each one's own template, by name. This one then has the parts and
    materials of all, and the joints of the first. They share their bones' names, hierarchy and axes."""

    @property
    def each_body(self) -> list[Template]:
        """The template of each body, which for a single body is this one."""
        return list(self.bodies.values()) or [self]

    @cached_property
    def body(self) -> Part:
        """The part that is most like a body: not named as anything else, and with the most keys and skin."""
        return max(
            self.each_body[0].parts.values(),
            key=lambda part: (
                not (part_role(part) or part.owner),
                (sum(not key.generated for key in part.keys.values()) + 1) * part.triangle_areas.sum(),
            ),
        )

    @property
    def visible_parts(self) -> list[Part]:
        """The parts of the first body that render, or all of them if none does."""
        parts = self.each_body[0].parts.values()
        return [part for part in parts if part.visible] or list(parts)

    @property
    def head_joints(self) -> list[int]:
        """The head and all bones below it, or none if there is no head."""
        return self.skeleton.subtree(self.anatomy.head) if self.anatomy.head else []

    @cached_property
    def keys(self) -> dict[str, Key]:
        """Every key name, with the key that moves most vertices among the parts that have it."""
        keys: dict[str, Key] = {}
        for part in self.parts.values():
            for name, key in part.keys.items():
                if name not in keys or len(key.vertices) > len(keys[name].vertices):
                    keys[name] = key
        return keys

    @cached_property
    def added(self) -> dict[str, Part]:
        """The parts that were added in the Wardrobe panel."""
        return {name: part for name, part in self.parts.items() if part.is_added}

    @cached_property
    def size(self) -> float:
        """The longest side of its bounding box: for a person, the height."""
        parts = self.each_body[0].parts.values()
        positions = np.concatenate([part.positions for part in parts if not part.is_added])
        return max(float(np.ptp(positions, axis=0).max()), 1e-6)
