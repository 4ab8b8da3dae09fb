"""A crowd's materials and images: all planned at once, and each encoded only when it is asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ...body.appearance.materials import Look, Material, Picture
from ...body.develop.character import Character, looks, with_sex_and_age, worn
from ...body.develop.compiled_species import CompiledSpecies
from ...formats.crowd.digests import digest_of
from ...formats.images.atlas import ATLAS, Atlas
from ...formats.images.textures import Finish, TextureLibrary, finish_of
from ...genetics import Individual


class CrowdMaterials:
    def __init__(self, compiled: CompiledSpecies, people: Sequence[Individual], *, atlas: bool) -> None:
        self._compiled, self._people, self._textures = compiled, people, TextureLibrary()
        self.atlas = Atlas(compiled, self._textures.sources) if atlas else None
        # A slot that no face uses, such as a hybrid's spare coat, needs no image.
        used = {
            p.materials[slot]
            for p in compiled.template.parts.values()
            for slot in np.unique(p.face_materials)
        }
        materials = compiled.template.materials
        pictured = [name for name, m in materials.items() if name in used and (m.picture or m.normal_map)]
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
                paths = self._textures.choose(own[name])
                column = self._columns[name]
                self._chosen[index, column] = [numbers.setdefault(path, len(numbers)) for path in paths]
            if len(numbers) > len(self._images):
                self._images = list(numbers)
            if self.atlas:
                finish = self.atlas.finish(parts, self._before_atlas(index, own))
                for path in filter(None, (finish.texture, finish.normal_map)):
                    self._wearers.setdefault(path, index)
        self.paths = list(self._wearers) if atlas else sorted(self._textures.sources)

    def chosen(self, index: int) -> list[str]:
        """The paths of a person's images, which depend on who came before it in the crowd."""
        return [self._images[number] for number in self._chosen[index].ravel().tolist()]

    def finishes(self, index: int, character: Character | None = None) -> dict[str, Finish]:
        """A person's materials. Giving the developed character saves working out again what it wears."""
        parts, own = (character.masks, character.looks) if character else self._dressed(index)
        finishes = self._before_atlas(index, own)
        return {ATLAS: self.atlas.finish(parts, finishes)} if self.atlas else finishes

    def image(self, path: str) -> bytes:
        if not self.atlas:
            return self._textures.image(path)
        parts, own = self._dressed(self._wearers[path])
        finishes = self._before_atlas(self._wearers[path], own)
        if path == self.atlas.finish(parts, finishes).normal_map:
            return self.atlas.normals(parts)
        return self.atlas.colours(parts, finishes)

    def digest(self, path: str) -> str:
        """Changes whenever the image would."""
        if not self.atlas:
            return self._sources[path]
        # The path already stands for the flat colours.
        parts, own = self._dressed(self._wearers[path])
        images, cutouts = self.digests(self._wearers[path]), [look.material.cutout for look in own.values()]
        return digest_of(repr((path, images, cutouts, [self._parts[name] for name in parts])))

    def digests(self, index: int) -> list[str]:
        """The digests of a person's images, or of those that its atlas is made of."""
        return [self._sources[path] for path in self.chosen(index) if path]

    @property
    def tile_sizes(self) -> list[tuple[int, ...]]:
        """The sizes of the images that lay out an atlas, and so decide its meshes' UVs."""
        materials = self._compiled.template.materials.values() if self.atlas else ()
        return [picture.pixels.shape for m in materials if (picture := m.picture or m.normal_map)]

    @cached_property
    def _sources(self) -> dict[str, str]:
        """A digest of what each image is made from, by its path."""
        materials = {name: digest_of(one) for name, one in self._compiled.template.materials.items()}
        digests = {}
        for path, source in self._textures.sources.items():
            if isinstance(source, Picture):
                digests[path] = digest_of(source)
            else:
                mixed = [materials[source.material.name], *(materials[m.name] for _, m, _ in source.mixes)]
                digests[path] = digest_of(mixed, source, without=(Material,))
        return digests

    @cached_property
    def _parts(self) -> dict[str, str]:
        return {name: digest_of(self._compiled.template.parts[name]) for name in self._compiled.parts}

    def _dressed(self, index: int) -> tuple[list[str], dict[str, Look]]:
        """The parts that a person wears, and how each of their materials looks."""
        person = self._people[index]
        values = with_sex_and_age(self._compiled.species, person.genes, person.sex, person.age)
        parts = worn(self._compiled, values)
        return list(parts), looks(self._compiled, values, parts)

    def _before_atlas(self, index: int, own: Mapping[str, Look]) -> dict[str, Finish]:
        paths, finishes = self.chosen(index), {}
        for name, look in own.items():
            at = 2 * self._columns.get(name, -1)
            finishes[name] = finish_of(look, *(paths[at : at + 2] if at >= 0 else ("", "")))
        return finishes
