"""Develops a whole crowd as sketches, and keeps what the format holds of each character."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...body.develop.character import Character, develop
from ...body.develop.compiled_species import CompiledSpecies
from ...genetics import Population
from ...math3d.arrays import Floats, Ints
from ...motion.feet import leg_lengths
from ...motion.gait import gait_of, pace_scale
from .basis import Basis, learn_basis
from .materials import CrowdMaterial
from .meshes import Points
from .outfits import Outfits
from .sketches import sketch_of

_AT_A_TIME = 64
_POOL = 6000
"""A basis chooses its examples among so many of its wearers, whose sketches wait in memory until then."""
_KEY_WEIGHT = 0.01
"""In a sketch, a key's value or a choice of outfit counts as a move by this share of the character's size."""
_FINEST = 6e-4
"""The error that the nearest level may have, as a share of the character's size: 1 mm for a person."""
_BLUR = 2.5e-4
"""The error that a further level may have, as a share of its distance: a fifth of a pixel at 1080 lines."""


@dataclass(eq=False)
class Group:
    """Parts that share a basis, and the coefficients of those who wear them."""

    parts: Sequence[Points]
    basis: Basis | None = None
    wearers: list[int] = field(default_factory=list)
    coefficients: list[Floats] = field(default_factory=list)
    """(characters, components) for one run of the wearers after another."""
    sketches: list[Floats] = field(default_factory=list)
    """Those of the last wearers, who have no coefficients yet."""


class DevelopedCrowd:
    """It is filled by running through `steps`."""

    def __init__(
        self,
        compiled: CompiledSpecies,
        population: Population,
        rows: Sequence[int],
        outfits: Outfits,
        points: Mapping[str, Points],
        distances: Sequence[float],
    ) -> None:
        """`distances` are those at which the further levels begin, in the template's units."""
        self._compiled, self._population, self._rows = compiled, population, np.asarray(rows, np.intp)
        self._outfits, size = outfits, compiled.template.size
        self._tolerances = [_FINEST * size, *(max(_BLUR * one, _FINEST * size) for one in distances)]
        self.groups = {names: Group([points[name] for name in names]) for names in outfits.groups}
        self.materials: dict[str, CrowdMaterial] = {}
        self.heads, self._tails = np.zeros((2, len(rows), len(compiled.template.skeleton), 3), np.float32)
        """(characters, joints, 3)"""
        self.paces, self.heights, self.faces = np.zeros((3, len(rows)))
        """(characters,) each: the pace of its gait, its height, and its head's stretch."""

    @cached_property
    def legs(self) -> Floats:
        """(characters,): their legs' lengths."""
        return np.maximum(leg_lengths(self.heads, self._tails, self._compiled.template.anatomy), 1e-6)

    def steps(self) -> Iterator[int]:
        """Yield how many characters are done."""
        sketch, count = sketch_of(self._compiled), len(self._rows)
        # Relatives stand together in a crowd, and the first to be developed should stand for all.
        order = np.argsort(np.arange(count) % -(-count // _POOL), kind="stable")
        for start in range(0, count, _AT_A_TIME):
            numbers = order[start : start + _AT_A_TIME].tolist()
            for number, person in zip(
                numbers, self._population.individuals(self._rows[numbers]), strict=True
            ):
                self._add(number, develop(sketch, person.genes, person.sex, person.age))
                self.paces[number] = pace_scale(gait_of(person.genes))
            for group in self.groups.values():
                if len(group.sketches) >= _POOL or (group.sketches and start + _AT_A_TIME >= count):
                    self._settle(group)
                    yield start
            yield start + len(numbers)

    def whole(self, numbers: Ints) -> Iterator[Character]:
        """Develop these characters in full."""
        for person in self._population.individuals(self._rows[numbers]):
            yield develop(self._compiled, person.genes, person.sex, person.age)

    def _add(self, number: int, sketch: Character) -> None:
        template, outfit = self._compiled.template, self._outfits.chosen[number]
        self.heads[number], self._tails[number] = sketch.skeleton.heads, sketch.skeleton.tails
        self.heights[number] = np.concatenate(list(sketch.shapes.values()))[:, 2].max()
        self.faces[number] = np.trace(sketch.stretch[template.anatomy.head or 0, :, :3]) / 3
        for name, look in sketch.looks.items():
            if name not in self.materials:
                self.materials[name] = CrowdMaterial(look)
            self.materials[name].add(number, look)
        causes = np.concatenate([np.fromiter(sketch.keys.values(), float), self._outfits.wears[outfit]])
        causes *= _KEY_WEIGHT * template.size
        for names, group in self.groups.items():
            if self._outfits.groups[names][outfit]:
                numbers = [causes, *(sketch.shapes[name].ravel() for name in names)]
                group.wearers.append(number)
                group.sketches.append(np.concatenate(numbers, dtype=np.float32))

    def _settle(self, group: Group) -> None:
        """Turn the group's waiting sketches into coefficients."""
        sketches, group.sketches = np.array(group.sketches), []
        if group.basis:
            group.coefficients.append(group.basis.coefficients(sketches))
            return
        wearers, size = np.array(group.wearers), self._compiled.template.size
        group.basis, coefficients = learn_basis(
            group.parts, sketches, lambda some: self.whole(wearers[some]), self._tolerances, size
        )
        group.coefficients.append(coefficients)
