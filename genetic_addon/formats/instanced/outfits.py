"""Who wears which meshes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.develop.character import with_sex_and_age, worn
from ...body.develop.compiled_species import CompiledSpecies
from ...body.mesh.submesh import SubMesh, Worn
from ...genetics import Population
from ...genetics.genes import SEXES
from ...math3d.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Outfits:
    meshes: dict[Worn, SubMesh]
    """Each part as someone wears it, if any of it shows."""
    wears: Bools
    """(outfits, meshes)"""
    chosen: Ints
    """(characters,): each one's outfit."""

    @classmethod
    def of(cls, compiled: CompiledSpecies, population: Population, rows: Sequence[int]) -> Outfits:
        columns, layout, chosen = population.columns, population.layout, np.asarray(rows, np.intp)
        choices = columns.shown(layout, chosen)[:, layout.discrete]
        # Those who agree in sex, age and every choice are dressed alike, so one of them stands for all.
        kinds = np.column_stack([choices, columns.male[chosen], columns.ages[chosen]])
        _, first, kind = np.unique(kinds, return_index=True, return_inverse=True, axis=0)
        outfits: dict[tuple[Worn, ...], int] = {}
        numbers, names = [], [gene.name for gene in layout.genes if gene.kind in ("boolean", "choice")]
        for row in chosen[first].tolist():
            genes = {
                name: _choice(population, name, int(value))
                for name, value in zip(names, columns.shown(layout, [row])[0, layout.discrete], strict=True)
            }
            values = with_sex_and_age(
                compiled.species, genes, SEXES[int(columns.male[row])], columns.ages[row]
            )
            numbers.append(outfits.setdefault(tuple(worn(compiled, values).items()), len(outfits)))
        every = dict.fromkeys(one for outfit in outfits for one in outfit)
        cuts = {one: SubMesh.of(compiled.parts[one[0]].part, one[1]) for one in every}
        meshes = {one: cut for one, cut in cuts.items() if len(cut.triangles)}
        wears = np.array([[one in outfit for one in meshes] for outfit in outfits], bool)
        return cls(meshes, wears, np.array(numbers)[kind.ravel()])

    @cached_property
    def groups(self) -> dict[tuple[str, ...], Bools]:
        """The parts that are always worn together, and so share a basis, with their (outfits,)."""
        names, groups = np.array([name for name, _ in self.meshes]), dict[bytes, list[str]]()
        for name in dict.fromkeys(names.tolist()):
            groups.setdefault(self.wears[:, names == name].any(axis=1).tobytes(), []).append(name)
        return {tuple(parts): np.frombuffer(outfits, bool) for outfits, parts in groups.items()}

    @cached_property
    def triangles(self) -> Ints:
        """(meshes,)"""
        return np.array([len(cut.triangles) for cut in self.meshes.values()])


def _choice(population: Population, name: str, value: int) -> str | bool:
    gene = population.genes[name]
    return gene.options[value].name if gene.kind == "choice" else value > 0
