"""Precomputes all that a species' individuals share, so that each of them develops quickly."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..bindings import BoneBinding
from ..mesh.key_matrix import KeyMatrix
from ..mesh.parts import Key
from ..mesh.surface import Nearest, Rays
from ..pausing import Work
from ..species import Species, check_species
from ..template import Template
from ..wardrobe.covering import Cover
from .body_compiler import BodyCompiler, CompiledPart, Store, unstored
from .stretch import bone_directions

__all__ = ["CompiledPart", "CompiledSpecies", "compile_species"]


class _Parts(Mapping[str, CompiledPart]):
    def __init__(self, compilers: Iterable[BodyCompiler]) -> None:
        self._compilers = {name: compiler for compiler in compilers for name in compiler.parts}

    def __getitem__(self, name: str) -> CompiledPart:
        return self._compilers[name].piece(name)

    def __contains__(self, name: object) -> bool:
        return name in self._compilers

    def __iter__(self) -> Iterator[str]:
        return iter(self._compilers)

    def __len__(self) -> int:
        return len(self._compilers)


class Covers:
    """What each of a body's garments must stay over."""

    def __init__(self, compiler: BodyCompiler) -> None:
        self._compiler = compiler
        self._by_outfit: dict[tuple[str, ...], list[Cover]] = {}

    def of(self, parts: Collection[str]) -> list[Cover]:
        """Return the covers among parts that are worn together, from the inside out."""
        garments = tuple(name for name in self._compiler.garments if name in parts)
        if garments not in self._by_outfit:
            self._by_outfit[garments] = self._compiler.covers(garments)
        return self._by_outfit[garments]

    def fitting(self) -> Work[None]:
        """Find the covers among all garments, with a pause after each garment."""
        garments = self._compiler.garments
        for count in range(len(garments) + 1) if tuple(garments) not in self._by_outfit else ():
            self.of(garments[:count])
            yield

    def __iter__(self) -> Iterator[Cover]:
        return iter(self.of(self._compiler.garments))


@dataclass(frozen=True, eq=False)
class CompiledSpecies:
    template: Template
    species: Species
    keys: Mapping[str, Key]
    """The keys that are baked into a character, in the order of the matrices' columns."""
    parts: Mapping[str, CompiledPart]
    """A part is fitted when it is first looked up, so use the template's where that will do."""
    fit_joints: Callable[[], KeyMatrix]
    directions: Floats
    """(joints, 3)"""
    stretched: tuple[tuple[BoneBinding, Ints], ...]
    """Each bone binding with its joints, mirror images included."""
    covers: Covers | None = None
    parents_keys: tuple[Floats, ...] = ()
    """The values of `keys` for each parent who brought parts. A parent stays as the artist made it."""
    bodies: Mapping[str, CompiledSpecies] = field(default_factory=dict)
    """Each of several bodies, compiled alone. This one then has the parts of all, and the first one's keys
    and joints, so a character is developed from its own body's."""

    @property
    def joints(self) -> KeyMatrix:
        """Every bone's head, then every bone's tail."""
        return self.fit_joints()

    @property
    def each_body(self) -> list[CompiledSpecies]:
        return list(self.bodies.values()) or [self]

    def body(self, name: str) -> CompiledSpecies:
        """Return the body of this name, or else the first or only one."""
        return self.bodies.get(name) or self.each_body[0]

    def fit(self) -> None:
        """Fit all joints, parts and covers now, and not when each is first needed."""
        list(self.fitting())

    def fitting(self) -> Work[None]:
        """Do what `fit` does, with a pause after each piece."""
        for body in self.each_body:
            body.fit_joints()
            yield
            for _ in body.parts.values():
                yield
            if body.covers:
                yield from body.covers.fitting()

    def with_species(self, species: Species) -> CompiledSpecies:
        """Return a copy for a species that has the same keys, bone bindings and parts."""
        bodies = {name: own.with_species(species.of_body(own.template)) for name, own in self.bodies.items()}
        return replace(self, species=species, bodies=bodies)


def compile_species(
    template: Template, species: Species, nearest: Nearest, rays: Rays | None = None, store: Store = unstored
) -> CompiledSpecies:
    """Check and precompute a species. Without `rays`, expressions are not corrected for each face.

    Every dear result goes through `store`, under a name that is unique in this template and species.
    """
    check_species(species, template)
    if not template.bodies:
        return _compiled(BodyCompiler(template, species, nearest, rays, store))
    compilers = [BodyCompiler(own, species.of_body(own), nearest, rays, store) for own in template.each_body]
    bodies = {compiler.template.name: _compiled(compiler) for compiler in compilers}
    for name, body in bodies.items():  # With every key at 0, a body is its parent.
        bodies[name] = replace(body, parents_keys=(*body.parents_keys, np.zeros(len(body.keys), np.float32)))
    first = next(iter(bodies.values()))
    return replace(first, template=template, species=species, parts=_Parts(compilers), bodies=bodies)


def _compiled(compiler: BodyCompiler) -> CompiledSpecies:
    template, baked = compiler.template, compiler.baked
    parents = [[keys.get(name, 0) for name in baked] for keys in compiler.owners.values()]
    return CompiledSpecies(
        template=template,
        species=compiler.species,
        keys=baked,
        parts=_Parts([compiler]),
        fit_joints=compiler.joints,
        directions=bone_directions(template.skeleton, template.anatomy),
        stretched=compiler.stretched,
        covers=Covers(compiler),
        parents_keys=tuple(np.array(keys, np.float32) for keys in parents),
    )
