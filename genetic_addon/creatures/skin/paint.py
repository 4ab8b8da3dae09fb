"""The hybrid's materials: its parents' own, and one whose small texture colours every patch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...body.appearance.materials import Material, Picture
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import decode, encode

TILE = (32, 64)
"""The rows and columns of a patch's texture. Tiles are stacked, so each repeats sideways round a join."""
PATCHES = 0
"""The number of the patches' material."""
_NAME = "Graft"


@dataclass(eq=False)
class Palette:
    """Collects the materials, and the patches' texture tiles, while a skin is grafted."""

    materials: list[Material] = field(default_factory=lambda: [Material(_NAME)])
    tiles: list[Floats] = field(default_factory=list)
    coats: list[int] = field(default_factory=list)
    """The materials of the hybrid's own coat."""
    spares: list[int] = field(default_factory=list)
    """The materials that the mesh carries although no face uses them."""
    join_finish: tuple[float, float] | None = None
    """How rough and how metallic the patches are, if not as the main material is."""

    def adopt(self, materials: Mapping[str, Material]) -> dict[str, int]:
        """Add a parent's materials, and return the number that each now has."""
        numbers = {name: len(self.materials) + place for place, name in enumerate(materials)}
        self.materials += [replace(material, name=name) for name, material in materials.items()]
        return numbers

    def colours(self, materials: Ints, uvs: Floats) -> Floats:
        """(n, 3): the linear colours that (n,) materials show at (n, 2) UVs."""
        colours = np.empty((len(materials), 3))
        for number in np.flatnonzero(np.bincount(materials)).tolist():
            chosen, material = materials == number, self.materials[number]
            if number == PATCHES:
                sheet = np.concatenate(self.tiles)
                rows, columns = np.floor(uvs[chosen, ::-1] * TILE).astype(int).T
                colours[chosen] = sheet[rows % len(sheet), columns % TILE[1]]
            elif material.picture:
                colours[chosen] = decode(material.picture.at(uvs[chosen])[:, :3])
            else:
                colours[chosen] = material.colour
        return colours

    def plain(self, materials: Ints) -> int | None:
        """The one material that all these are, if it has no texture: a patch can simply share it."""
        first = int(materials[0])
        material = self.materials[first]
        textured = first == PATCHES or material.picture or material.normal_map
        return first if (materials == first).all() and not textured else None

    def add_tile(self, colours: Floats) -> int:
        """Add (*TILE, 3) colours and return their number. Until `finished`, the tile starts at that V."""
        self.tiles.append(colours)
        return len(self.tiles) - 1

    def finished(self, used: Ints, main: int) -> list[Material]:
        """The used materials, and then the spare ones, with distinct names."""
        taken: set[str] = set()
        numbers, result = [*used.tolist(), *self.spares], {}
        # A herd finds the coat by its name, so that goes first. A parent may be a hybrid with the same names.
        for number in sorted(numbers, key=lambda number: number not in self.coats):
            material = self._patches(self.materials[main]) if number == PATCHES else self.materials[number]
            name, count = material.name, 1
            while name.casefold() in taken:
                count += 1
                name = f"{material.name}_{count}"
            taken.add(name.casefold())
            result[number] = replace(material, name=name)
        return [result[number] for number in numbers]

    def _patches(self, like: Material) -> Material:
        pixels = np.pad(encode(np.concatenate(self.tiles)), ((0, 0), (0, 0), (0, 1)), constant_values=255)
        picture = Picture(_NAME, pixels.astype(np.uint8))
        roughness, metallic = self.join_finish or (like.roughness, like.metallic)
        return Material(_NAME, picture=picture, roughness=roughness, metallic=metallic)
