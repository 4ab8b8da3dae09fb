"""A crowd's materials and images: all planned at once, and each encoded only when it is asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...body.appearance.materials import Look, Picture, Response
from ...body.develop.character import looks, with_sex_and_age, worn
from ...body.develop.compiled_species import CompiledSpecies
from ...formats.crowd.digests import digest_of
from ...formats.images.atlas import ATLAS, Atlas
from ...formats.images.textures import Finish, TextureLibrary, finish_of
from ...genetics import Individual


class CrowdMaterials:
    def __init__(self, compiled: CompiledSpecies, people: Sequence[Individual], *, atlas: bool) -> None:
        self._compiled, self._people, self._shelf = compiled, people, TextureLibrary()
        self.atlas = Atlas(compiled, self._shelf.sources) if atlas else None
        pictured = [name for name, m in compiled.template.materials.items() if m.picture or m.normal_map]
        self._columns = {name: column for column, name in enumerate(pictured)}
        self._chosen = np.zeros((len(people), len(pictured), 2), np.int32)
        """Each person's base colour and normal map for each material, as indices into `_images`."""
        self._images = [""]
        self._wearers: dict[str, int] = {}
        """For each image of an atlas, someone who has it."""
        numbers = {"": 0}
        for index in range(len(people)) if pictured or atlas else ():
            parts, own = self._dressed(index)
            for name in (name for name in own if name in self._columns):
                paths = self._shelf.choose(own[name])
                self._chosen[index, self._columns[name]] = [
                    numbers.setdefault(p, len(numbers)) for p in paths
                ]
            if len(numbers) > len(self._images):
                self._images = list(numbers)
            if self.atlas:
                finish = self.finishes(index, parts, own)[ATLAS]
                for path in filter(None, (finish.texture, finish.normal_map)):
                    self._wearers.setdefault(path, index)
        self.paths = list(self._wearers) if atlas else sorted(self._shelf.sources)

    def chosen(self, index: int) -> list[str]:
        """What the rest of the crowd decided of one person's finishes."""
        return [self._images[number] for number in self._chosen[index].ravel().tolist()]

    def finishes(self, index: int, parts: Iterable[str], own: Mapping[str, Look]) -> dict[str, Finish]:
        """For a person who wears these parts and has these looks."""
        finishes = self._apart(index, own)
        return {ATLAS: self.atlas.finish(parts, finishes)} if self.atlas else finishes

    def image(self, path: str) -> bytes:
        if not self.atlas:
            return self._shelf.image(path)
        parts, own = self._dressed(self._wearers[path])
        finishes = self._apart(self._wearers[path], own)
        if path == self.atlas.finish(parts, finishes).normal_map:
            return self.atlas.normals(parts)
        return self.atlas.colours(parts, finishes)

    def digest(self, path: str) -> str:
        if not self.atlas:
            return self._sources[path]
        # The path already stands for the flat colours.
        parts, _ = self._dressed(self._wearers[path])
        images = [self._sources.get(image) for image in self.chosen(self._wearers[path])]
        return digest_of(repr((path, images, [self._parts[name] for name in parts])))

    @cached_property
    def _sources(self) -> dict[str, str]:
        materials = {
            name: digest_of(material) for name, material in self._compiled.template.materials.items()
        }
        digests = {}
        for path, source in self._shelf.sources.items():
            if isinstance(source, Picture):
                digests[path] = digest_of(source.file or source.pixels)
            else:
                mixed = source.material, *(other for _, other, _ in source.mixes)
                digests[path] = digest_of(
                    [materials[m.name] for m in mixed], source, without=(Picture, Response)
                )
        return digests

    @cached_property
    def _parts(self) -> dict[str, str]:
        return {name: digest_of(piece.part) for name, piece in self._compiled.parts.items()}

    def _dressed(self, index: int) -> tuple[list[str], dict[str, Look]]:
        person = self._people[index]
        values = with_sex_and_age(self._compiled.species, person.genes, person.sex, person.age)
        parts = worn(self._compiled, values)
        return list(parts), looks(self._compiled, values, parts)

    def _apart(self, index: int, own: Mapping[str, Look]) -> dict[str, Finish]:
        paths, finishes = self.chosen(index), {}
        for name, look in own.items():
            at = 2 * self._columns.get(name, -1)
            finishes[name] = finish_of(look, *(paths[at : at + 2] if at >= 0 else ("", "")))
        return finishes
