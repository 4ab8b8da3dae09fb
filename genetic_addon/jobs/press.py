"""Turning a crowd's genomes into files. Once made, a press needs no Blender, so it is what workers are sent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np

from ..body.develop import develop, looks, with_sex_and_age, worn
from ..body.materials import Look, Picture, Response
from ..body.mould import Mould
from ..formats.digests import digest_of
from ..formats.fbx.writer import FbxWriter
from ..formats.files import FileNames
from ..formats.recipe import Recipe
from ..formats.textures import Finish, TextureShelf, finish_of
from ..genetics import Individual, Population
from ..motion.constraints import Solution
from ..notes import Note
from .motion import Takes, take_data
from .stock import Stock

REVISION = 1
"""Part of every digest. Raise it in a release that writes other bytes from the same input."""
_AT_A_TIME = 64


class People(Sequence[Individual]):
    """Rows of a population, decoded a few at a time: ten thousand at once would take hundreds of MB."""

    def __init__(self, population: Population, rows: Sequence[int]) -> None:
        self._population, self._rows = population, rows
        self._held: tuple[int, list[Individual]] = (-1, [])

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Individual: ...
    @overload
    def __getitem__(self, index: slice) -> People: ...
    def __getitem__(self, index: int | slice) -> Individual | People:
        if isinstance(index, slice):
            return People(self._population, self._rows[index])
        batch, place = divmod(range(len(self))[index], _AT_A_TIME)
        if batch != self._held[0]:
            rows = self._rows[batch * _AT_A_TIME : (batch + 1) * _AT_A_TIME]
            self._held = batch, self._population.individuals(rows)
        return self._held[1][place]


@dataclass(frozen=True, eq=False)
class Pressed:
    """One character."""

    data: bytes | bytearray
    """Its file, valid until the next is pressed."""
    entry: dict[str, Any]
    """What crowd.json says of it beside its genome."""
    solutions: Sequence[Solution]


def make_press(stock: Stock, takes: Takes, recipe: Recipe, people: Sequence[Individual]) -> Press:
    """Do, once, all that needs Blender."""
    return Press(stock.mould, takes, recipe, people)


class Press:
    """Any file of the crowd can be made alone and in any order, with the same bytes."""

    def __init__(self, mould: Mould, takes: Takes, recipe: Recipe, people: Sequence[Individual]) -> None:
        self.mould, self.takes, self.people, self._recipe = mould, takes, people, recipe
        self._shelf, names = TextureShelf(), FileNames()
        self._pictured = [name for name, m in mould.template.materials.items() if m.picture or m.normal_map]
        self._chosen = np.zeros((len(people), len(self._pictured), 2), np.int32)
        """Each person's base colour and normal map for each material, as indices into `_images`."""
        self.files, numbers = list[str](), {"": 0}
        for person, chosen in zip(people, self._chosen, strict=True):
            self.files.append(f"{names.take(person.name, 'character')}.{recipe.file_format}")
            for name, look in self._looks(person).items() if self._pictured else ():
                if any(paths := self._shelf.choose(look)):
                    chosen[self._pictured.index(name)] = [numbers.setdefault(p, len(numbers)) for p in paths]
        self._images = list(numbers)
        self.shared = sorted(self._shelf.sources)
        """The paths of the files that belong to no one character."""

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "writer"}

    @cached_property
    def writer(self) -> FbxWriter:
        return FbxWriter(self.mould, shape_keys=self._recipe.shape_keys, rate=self.takes.rate)

    def shared_file(self, path: str) -> bytes:
        return self._shelf.image(path)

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
        finishes = {name: self._finish(index, name, look) for name, look in character.looks.items()}
        return Pressed(self.writer.encode(character, finishes, clips), entry, solutions)

    def preset(self) -> dict[str, Any]:
        """What crowd.json says, at its top, of how the files are laid out."""
        return {}

    def digest(self, index: int) -> str:
        """Changes whenever the character's file or entry would."""
        person = self.people[index]
        images = [self._images[number] for number in self._chosen[index].ravel().tolist()]
        own = person.genes, person.sex, person.age, self.files[index], images
        return digest_of(self._common, repr(own))

    def shared_digest(self, path: str) -> str:
        source = self._shelf.sources[path]
        if isinstance(source, Picture):
            return digest_of(REVISION, source.file or source.pixels)
        materials = source.material, *(other for _, other, _ in source.mixes)
        pictures = [self._materials[material.name] for material in materials]
        return digest_of(REVISION, pictures, source, without=(Picture, Response))

    @cached_property
    def _common(self) -> str:
        """Without pixels, so that repainting a texture leaves the characters' files as they are."""
        recipe = self._recipe
        options = recipe.shape_keys, recipe.engine, recipe.lods, recipe.atlas, recipe.shared_clips
        return digest_of(REVISION, options, self.mould, self.takes, without=(Picture, Note))

    @cached_property
    def _materials(self) -> dict[str, str]:
        return {name: digest_of(material) for name, material in self.mould.template.materials.items()}

    def _looks(self, person: Individual) -> dict[str, Look]:
        values = with_sex_and_age(self.mould.species, person.genes, person.sex, person.age)
        return looks(self.mould, values, worn(self.mould, values))

    def _finish(self, index: int, name: str, look: Look) -> Finish:
        chosen = self._chosen[index, self._pictured.index(name)] if name in self._pictured else (0, 0)
        return finish_of(look, *(self._images[number] for number in chosen))
