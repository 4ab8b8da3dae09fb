"""Turning a crowd's genomes into files. It needs no Blender, so it is what workers are sent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..body.develop import develop, looks, with_sex_and_age, worn
from ..body.mould import Mould
from ..formats.fbx.writer import FbxWriter
from ..formats.files import FileNames
from ..formats.recipe import Recipe
from ..formats.textures import TextureShelf
from ..genetics import Individual
from ..motion.constraints import Solution
from .motion import Takes, take_data


@dataclass(frozen=True, eq=False)
class Pressed:
    """One character."""

    data: bytes | bytearray
    """Its file, valid until the next is pressed."""
    entry: dict[str, Any]
    """What crowd.json says of it beside its genome."""
    solutions: Sequence[Solution]


class Press:
    """Any file of the crowd can be made alone and in any order, with the same bytes."""

    def __init__(self, mould: Mould, takes: Takes, recipe: Recipe, people: Sequence[Individual]) -> None:
        self.mould, self.takes, self.people = mould, takes, people
        self._writer = FbxWriter(mould, shape_keys=recipe.shape_keys, rate=takes.rate)
        self._images: dict[str, bytes] = {}
        shelf, names = TextureShelf(self._images.__setitem__), FileNames()
        self.files = [f"{names.take(person.name, 'character')}.{recipe.file_format}" for person in people]
        self._finishes = []
        for person in people:
            values = with_sex_and_age(mould.species, person.genes, person.sex, person.age)
            own = looks(mould, values, worn(mould, values))
            self._finishes.append({name: shelf.finish(look) for name, look in own.items()})
        self.shared = list(self._images)
        """The paths of the files that belong to no one character."""

    def shared_file(self, path: str) -> bytes:
        return self._images[path]

    def character(self, index: int) -> Pressed:
        person, mould = self.people[index], self.mould
        character = develop(mould, person.genes, person.sex, person.age)
        solutions = self.takes.fitted(character.skeleton, person.genes)
        clips = [solution.clip for solution in solutions]
        entry: dict[str, Any] = {
            "file": self.files[index],
            "tints": {b.gene: value for look in character.looks.values() for b, value in look.tints},
        }
        if clips:
            entry["takes"] = [take_data(clip, mould.template.metres_per_unit) for clip in clips]
        return Pressed(self._writer.encode(character, self._finishes[index], clips), entry, solutions)
