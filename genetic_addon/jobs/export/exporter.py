"""Turning a crowd's genomes into files. The exporter holds no Blender data, so workers can be sent it."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, overload

from ...body.appearance.materials import Picture
from ...body.develop.character import Character, develop, with_sex_and_age, worn
from ...body.develop.compiled_species import CompiledSpecies
from ...body.mesh.lods import make_lods
from ...body.mesh.parts import INFLUENCES
from ...body.mesh.submesh import LodChains, Worn
from ...body.pausing import Work
from ...diagnostics import Diagnostic
from ...formats.crowd.digests import digest_of
from ...formats.engines import Engine, engine_named
from ...formats.export_rig import export_rig
from ...formats.fbx.scene import SceneCharacter, check_scene_size, encode_scene
from ...formats.fbx.writer import FbxWriter
from ...formats.file_formats import FILE_FORMATS
from ...formats.files import FileNames
from ...formats.images.textures import Finish
from ...formats.recipe import OPTIONS, Recipe
from ...genetics import Individual, Population
from ...motion.clip import Clip
from ...motion.feet import leg_length
from ...motion.solver.constraints import Solution
from ...version import VERSION
from ..loaded_species import LoadedSpecies
from ..progress import finish
from ..takes.pipeline import Takes, take_data
from .materials import CrowdMaterials
from .shared_clips import on_reference_body, reference_fbx, reference_path, shared_clips
from .writers import WRITERS, CharacterWriter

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
class EncodedFile:
    data: bytes | bytearray
    entry: dict[str, Any] = field(default_factory=dict)
    """For a character, what crowd.json says of it beside its genome."""
    unmet: Sequence[Solution] = ()
    """Those of its takes whose constraints could not be met."""


@dataclass(frozen=True, eq=False)
class DevelopedCharacter:
    """A character's body, materials and adapted takes, before they are encoded in any format."""

    character: Character
    finishes: Mapping[str, Finish]
    solutions: Sequence[Solution]
    entry: dict[str, Any]


def make_exporter(
    loaded: LoadedSpecies, takes: Takes, recipe: Recipe, people: Sequence[Individual]
) -> CrowdExporter:
    """Do all that `exporter_work` does."""
    return finish(exporter_work(loaded, takes, recipe, people))


def exporter_work(
    loaded: LoadedSpecies, takes: Takes, recipe: Recipe, people: Sequence[Individual]
) -> Work[CrowdExporter]:
    """Make the levels of detail, which needs Blender, and an exporter that has them."""
    compiled, details = loaded.compiled, None
    if recipe.lods:
        from ...blender.decimate import decimate
        from ...blender.geometry import cast_rays

        outfits = (worn(compiled, with_sex_and_age(compiled.species, p.genes, p.sex, p.age)) for p in people)
        parts = (part for outfit in outfits for part in outfit.items())
        details = yield from make_lods(compiled, parts, recipe.lods, decimate, loaded.nearest, cast_rays)
    return CrowdExporter(compiled, takes, recipe, people, details)


class CrowdExporter:
    """Encodes a crowd's files. Each can be made alone and in any order, with the same bytes."""

    def __init__(
        self,
        compiled: CompiledSpecies,
        takes: Takes,
        recipe: Recipe,
        people: Sequence[Individual],
        details: LodChains | None = None,
    ) -> None:
        self.engine = engine = engine_named(recipe.engine)
        self.compiled, self.takes, self.people = compiled, named_for(engine, takes), people
        self.recipe, self._details = recipe, details or {}
        self.shared_takes = on_reference_body(compiled, self.takes) if recipe.shared_clips else []
        self.clips = shared_clips(compiled, self.shared_takes, engine)
        """The shared clips, by path."""
        self._reference = reference_path(compiled, engine) if self.clips else ""
        keep = engine.keeps_bones if recipe.keep_bones is None else recipe.keep_bones
        sway = bool(self.clips) and engine.sway == "own bone"
        self.rig = export_rig(
            compiled.template, engine, keep_bones=keep, bone_names=recipe.bone_names, sway=sway
        )
        self.rate = max((take.clip.rate for take in takes.prepared), default=takes.rate)
        """The frame rate that the files declare. A quick take has twice the rate of the rest."""
        self.materials = CrowdMaterials(compiled, people, atlas=recipe.atlas)
        self.file_format = FILE_FORMATS[recipe.file_format]
        names, shares = FileNames(), not self.file_format.self_contained
        self.files = [f"{names.take(person.name, 'character')}.{recipe.file_format}" for person in people]
        levels = tuple(range(len(recipe.lods) + 1))
        self.levels = levels[:1] if shares and self.engine.lods == "files" else levels
        """The levels of detail in a character's own file."""
        self._lod_owners = {
            path: (n, level) for n in range(len(people)) for level, path in self._lod_files(n).items()
        }
        clips = [*self.clips, self._reference] if self.clips else []
        self.shared = [*self.materials.paths, *clips, *self._lod_owners] if shares else []
        """The paths of all files but the characters' own."""

    def __getstate__(self) -> dict[str, object]:
        """The writers and their caches stay behind."""
        return {name: value for name, value in vars(self).items() if not name.endswith("writer")}

    @cached_property
    def _character_writer(self) -> CharacterWriter:
        return WRITERS[self.recipe.file_format](self)

    @cached_property
    def writer(self) -> FbxWriter:
        """The writer of shared clips, levels of detail and scenes, which are always FBX."""
        return FbxWriter(
            self.compiled,
            shape_keys=self.recipe.shape_keys,
            rate=self.rate,
            engine=self.engine,
            levels=self.levels,
            details=self._details,
            atlas=self.materials.atlas,
            rig=self.rig,
        )

    def scene_character(self, index: int) -> SceneCharacter:
        """The character at the origin, in its rest pose."""
        person = self.people[index]
        character = develop(self.compiled, person.genes, person.sex, person.age)
        return SceneCharacter(person.name, character, self.materials.finishes(index, character))

    def finishes(self, index: int) -> dict[str, Finish]:
        """A character's materials, for which its body need not be developed."""
        return self.materials.finishes(index)

    @property
    def images(self) -> list[str]:
        """The paths of the textures that FBX files refer to."""
        return self.materials.paths

    def developed(self, index: int) -> DevelopedCharacter:
        resting, anatomy = self.scene_character(index), self.compiled.template.anatomy
        character = resting.character
        solutions = [] if self.clips else self.takes.adapted(character, self.people[index].genes)
        entry: dict[str, Any] = {
            "file": self.files[index],
            "tints": {b.gene: value for look in character.looks.values() for b, value in look.tints},
        }
        if solutions:
            entry["takes"] = [self._take_data(solution.clip) for solution in solutions]
        if self.clips:
            usual = leg_length(next(iter(self.clips.values())).skeleton, anatomy)
            entry["clip_scale"] = round(leg_length(character.skeleton, anatomy) / usual, 3)
        if coarse := self._lod_files(index):
            entry["lod_files"] = list(coarse.values())
        return DevelopedCharacter(character, resting.finishes, solutions, entry)

    def character(self, index: int) -> EncodedFile:
        """A character's own file. Its bytes are valid until the next is encoded."""
        one = self.developed(index)
        clips = [solution.clip for solution in one.solutions]
        data = self._character_writer.encode(one.character, one.finishes, clips)
        return EncodedFile(data, one.entry, [solution for solution in one.solutions if solution.unmet])

    def shared_file(self, path: str) -> bytes:
        if path in self.clips:
            return bytes(self.writer.encode_clip(self.clips[path]))
        if path == self._reference:
            return reference_fbx(self.compiled, self.engine, self.rig, self.rate)
        if path in self._lod_owners:
            index, level = self._lod_owners[path]
            resting = self.scene_character(index)
            return bytes(self.writer.encode(resting.character, resting.finishes, levels=(level,)))
        return self.materials.image(path)

    def scene(self, placements: Iterable[tuple[int, Sequence[float], float]]) -> bytearray:
        """One FBX of characters by their index, each with a place in metres and a heading in radians.

        Where the crowd has takes, all play the first.
        """
        take = self.takes.prepared[0].clip.name if self.takes.prepared else ""
        return encode_scene(self.writer, self._placed(placements), take)

    def check_scene_size(self) -> None:
        """Refuse a scene of everyone if a sample of them shows that one FBX cannot hold it."""
        count = len(self.people)
        shuffled = ((index, (0, 0, 0), 0) for index in random.Random(0).sample(range(count), count))
        check_scene_size(self.writer, self._placed(shuffled), count)

    def _placed(self, placements: Iterable[tuple[int, Sequence[float], float]]) -> Iterator[SceneCharacter]:
        first = replace(self.takes, prepared=self.takes.prepared[:1])
        unit = self.compiled.template.metres_per_unit

        def placed(index: int, place: Sequence[float], heading: float) -> SceneCharacter:
            resting = self.scene_character(index)
            adapted = first.adapted(resting.character, self.people[index].genes)
            clip = adapted[0].clip if adapted else None
            return replace(resting, place=[value / unit for value in place], heading=heading, clip=clip)

        return itertools.starmap(placed, placements)

    def preset(self) -> dict[str, Any]:
        """What crowd.json says, at its top, of how the files are laid out."""
        recipe, engine, data = self.recipe, self.engine, dict[str, Any]()
        if recipe.engine:
            data["engine"] = {"name": recipe.engine}
        if recipe.engine and self._character_writer is self.writer:  # Only FBX leaves axes and units open.
            data["engine"] |= {
                "up": engine.up,
                "forward": "+Z" if engine.up == "Y" else "-Y",
                "metres_per_unit": 0.01,
                "root_bone": self.writer.rig.names[0],
                "bones_per_vertex": INFLUENCES,
            }
        if recipe.lods:
            data["lods"] = list(recipe.lods)
        if recipe.atlas:
            data["atlas"] = True
        if self.clips:
            data["clips"] = [{"file": path} | self._take_data(clip) for path, clip in self.clips.items()]
            data["reference"] = self._reference
        return data

    def digest(self, index: int) -> str:
        """Changes whenever the character's file or entry would, and not with the size of the crowd."""
        person = self.people[index]
        values = with_sex_and_age(self.compiled.species, person.genes, person.sex, person.age)
        cuts = [self._cuts.get(part) for part in worn(self.compiled, values).items()] if self._details else []
        images = self.materials.chosen(index)
        embedded = self.materials.digests(index) if self.file_format.self_contained else []
        return digest_of(self._common, repr((values, self.files[index], images, embedded, cuts)))

    def shared_digest(self, path: str) -> str:
        if path in self.clips:
            return digest_of(self._common, path)
        if path == self._reference:  # Its flat colours are the means of the textures.
            return digest_of(self._common, path, self.compiled.template.materials)
        if path in self._lod_owners:
            return digest_of(self.digest(self._lod_owners[path][0]), path)
        return digest_of(VERSION, self.materials.digest(path))

    @cached_property
    def _common(self) -> str:
        """The digest of what all characters share. It has no pixels, so repainting outdates no FBX."""
        options = [
            getattr(self.recipe, name) for name, one in OPTIONS.items() if one.group.changes == "every file"
        ]
        species = self.compiled.template, self.compiled.species
        shared = self.engine, self.rig, species, self.takes, self.materials.tile_sizes
        return digest_of(VERSION, options, shared, without=(Picture, Diagnostic))

    @cached_property
    def _cuts(self) -> dict[Worn, str]:
        """A digest of each part's levels of detail, since Blender's versions may decimate differently."""
        return {part: digest_of(cuts) for part, cuts in self._details.items()}

    def _lod_files(self, index: int) -> dict[int, str]:
        """The paths of a character's separate levels. No name has a dot, so they cannot be another's."""
        stem = self.files[index].partition(".")[0]
        return {n: f"{stem}.LOD{n}.fbx" for n in range(len(self.levels), len(self.recipe.lods) + 1)}

    def _take_data(self, clip: Clip) -> dict[str, Any]:
        return take_data(clip, self.compiled.template.metres_per_unit)


def named_for(engine: Engine, takes: Takes) -> Takes:
    """The takes under the names that they will have in the engine."""
    names = engine.take_names(take.clip.name for take in takes.prepared)
    prepared = (
        take if take.clip.name == name else replace(take, clip=replace(take.clip, name=name))
        for take, name in zip(takes.prepared, names, strict=True)
    )
    return replace(takes, prepared=tuple(prepared))
