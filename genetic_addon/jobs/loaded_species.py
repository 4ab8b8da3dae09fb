"""Everything that breeding and development need, gathered from a source and a recipe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..body.anatomy.hints import AnatomyHints, check_hints
from ..body.bindings import InputBinding
from ..body.bodies.adoption import mapped_again, share_a_mesh, template_of, with_parents
from ..body.bodies.compatibility import family_among, lead_of
from ..body.develop.compiled_species import CompiledSpecies, compile_species
from ..body.mapping.colours import shown_colour
from ..body.mapping.species import map_species
from ..body.mesh.surface import Nearest
from ..body.parents.adoption import SpeciesWithParents, TemplateMakeup, Tools
from ..body.pausing import Work
from ..body.species import Species, check_species
from ..body.template import Template
from ..body.wardrobe.added.items import Item
from ..body.wardrobe.mixing import without_borrowed_sets
from ..diagnostics import Diagnostic, GeneticError
from ..formats.recipe import Recipe
from ..formats.recipe.anatomy import ANATOMY_KEYS, hints_from_data, hints_to_data
from ..formats.recipe.cast import cast_from_data
from ..formats.recipe.genetics import breeding_from_data, breeding_to_data
from ..formats.recipe.parents import details_from_data, lineage_from_data, lineage_to_data, parents_hints
from ..formats.recipe.sets import sets_from_data
from ..formats.recipe.species import SPECIES_KEYS, species_from_data, species_to_data
from ..formats.text.tables import Table
from ..genetics import Breeding, GeneSet, Population
from ..motion.gait import gait_genes
from .added_items import dressed, undressed
from .blas import on_one_thread, one_thread
from .cache.cached_sources import loaded_once
from .cache.disk_cache import CompiledStore, remembered_work
from .progress import Progress, Steps, finish, reporting
from .source import chosen_characters, source_path, species_blocks_in
from .source_files import each_source, has_several_sources
from .source_reading import (
    READING,
    ClipOwner,
    Reading,
    character_steps,
    clips_of,
    hints_for,
    with_measured_inputs,
)

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter
    from ..blender.storage.species_store import Stored


@dataclass(frozen=True, eq=False)
class LoadedSpecies:
    """A species with its template and parents. It holds no Blender data, so it outlives its source file."""

    template: Template
    species: Species
    hints: AnatomyHints
    breeding: Breeding
    population: Population
    """The registered parents, and whoever has been bred from them."""
    notes: tuple[Diagnostic, ...]
    clip_owners: Mapping[str, ClipOwner]
    """By the name of each of the sources' actions."""
    nearest: Nearest
    sources: tuple[Template, ...]
    """The characters, as read, that the template is made of."""
    lineage: TemplateMakeup
    files: tuple[Path, ...] = ()
    """Where several sources were given: those that were read, in that order."""
    items: tuple[Item, ...] = ()
    """What was added in the Wardrobe panel. The template has a fitted copy of each on each body."""
    _compiled: list[CompiledSpecies] = field(default_factory=list, init=False, repr=False)
    """Empty until it is compiled. `replace` empties it, since a copy may have another template or species."""

    @property
    def with_parents(self) -> SpeciesWithParents:
        """All that mapping and registering work on, which is without the added items."""
        return undressed(
            SpeciesWithParents(self.sources, self.lineage, self.template, self.species, self.population)
        )

    def wearing(self, items: Sequence[Item], old: Species, people: Population) -> LoadedSpecies:
        """A copy with these added items, set as in the `old` species and worn as by its `people`."""
        if not (items or self.items):
            return self
        new = dressed(self.with_parents, items, old, people, tools_for(self.hints))
        return replace(
            self, template=new.template, species=new.species, population=new.population, items=tuple(items)
        )

    @property
    def clips(self) -> tuple[str, ...]:
        return tuple(self.clip_owners)

    @property
    def compiled(self) -> CompiledSpecies:
        """The species compiled for its template. Each part is fitted when it is first worn."""
        if not self._compiled:
            from ..blender.geometry import cast_rays

            store = CompiledStore(self.template, self.species)
            self._compiled.append(
                compile_species(self.template, self.species, self.nearest, cast_rays, store)
            )
        return self._compiled[0]

    def compile_steps(self) -> Steps[CompiledSpecies]:
        """Compile it and fit every part now, so that nothing has to wait for one later."""
        yield (fitting := Progress("Fitting clothes and joints"))
        yield from reporting(fitting, self.compiled.fitting())
        return self.compiled

    @property
    def compiled_if_ready(self) -> CompiledSpecies | None:
        return next(iter(self._compiled), None)

    def with_compiled(self, compiled: CompiledSpecies | None) -> LoadedSpecies:
        """A copy that uses what was compiled earlier for the same template and species, if that is given."""
        copy = replace(self)
        copy._compiled.extend([compiled] if compiled else [])
        return copy

    def tables(self) -> dict[str, Any]:
        """The recipe's tables that give this species again."""
        return (
            species_to_data(self.species)
            | breeding_to_data(self.breeding)
            | {"anatomy": hints_to_data(self.hints)}
            | lineage_to_data(self.lineage)
        )


def load_species(recipe: Recipe) -> LoadedSpecies:
    """Load the species of the recipe's sources; without any, of the open file, or else of the sample."""
    return loaded_once(recipe, partial(_load, recipe))


def _load(recipe: Recipe) -> LoadedSpecies:
    from ..blender.discovery.characters import find_characters
    from ..blender.read import sources
    from ..blender.storage import species_store

    if has_several_sources(recipe):
        return _load_several(recipe)
    source = source_path(recipe)
    with recipe.blamed():
        wanted = Table(recipe.tables.get("species", {}), "[species]", SPECIES_KEYS).text("character", "")
    with sources.opened(source) as scene:
        kept = [species_store.load(species_block) for species_block in species_blocks_in(scene)]
        stored = next((s for s in kept if wanted in ("", s.tables["species"]["name"])), None)
        if stored:
            return read_species(stored.sources, scene, recipe, stored)
        characters = find_characters(scene.objects)
        if not characters:
            where = source or sources.open_file()
            raise GeneticError(f"{where} holds no character. Give a file with a mesh, rigged or not.")
        return read_species(
            chosen_characters(characters, wanted), scene, recipe, whole_file=source or sources.open_file()
        )


@one_thread()
def _load_several(recipe: Recipe) -> LoadedSpecies:
    """Make the characters of all sources parents. If one of the files holds a species, the others join it."""
    readings, paths, stored = [], [], None
    with closing(each_source(recipe)) as files:
        for file in files:
            paths.append(file.path)
            stored = stored or file.stored
            hints = _hints(recipe, stored)
            readings += [
                finish(character_steps(c, file.scene, hints_for(c, *hints), file.path))
                for c in file.characters
            ]
    if not readings:
        raise GeneticError(f"No character in {recipe.source} could be read. See the warnings above.")
    loaded = finish(_species_of(readings, recipe, stored))
    template = loaded.template
    if loaded.species.bound(InputBinding):
        with closing(each_source(recipe)) as files:
            for file in files:
                template = with_measured_inputs(template, loaded.species, file.characters)
    return replace(loaded, template=template, files=tuple(paths))


def read_species(
    characters: Sequence[SourceCharacter],
    scene: Any,
    recipe: Recipe,
    stored: Stored | None = None,
    *,
    whole_file: Path | None = None,
) -> LoadedSpecies:
    """Do all that `species_steps` does."""
    return finish(species_steps(characters, scene, recipe, stored, whole_file=whole_file))


@on_one_thread
def species_steps(
    characters: Sequence[SourceCharacter],
    scene: Any,
    recipe: Recipe,
    stored: Stored | None = None,
    *,
    whole_file: Path | None = None,
) -> Steps[LoadedSpecies]:
    """Read a species from characters in a scene. The recipe overrides what was stored or mapped.

    With nothing stored, several characters are all registered as parents. `whole_file` is given where they
    are all that a file holds. Nobody chose them then, so the horse that stands beside a family is left out.
    """
    common, own = _hints(recipe, stored)
    readings = []
    for one in characters:
        hints = hints_for(one, common, own) if len(characters) > 1 else common
        readings.append((yield from character_steps(one, scene, hints)))
    notes: list[Diagnostic] = []
    if whole_file and len(readings) == 1:
        lone = replace(
            readings[0].candidate, template=replace(readings[0].template, file_name=whole_file.stem)
        )
        readings = [replace(readings[0], candidate=lone)]
    elif whole_file:
        family, notes = family_among([reading.template for reading in readings])
        readings = [reading for reading in readings if reading.template in family]
    loaded = yield from reporting(READING, _species_of(readings, recipe, stored))
    with recipe.blamed():
        template = with_measured_inputs(loaded.template, loaded.species, characters)
    return replace(loaded, template=template, notes=(*loaded.notes, *notes))


@on_one_thread
def remapping_steps(loaded: LoadedSpecies) -> Steps[LoadedSpecies]:
    """The species with the genes and bindings that mapping finds in its template. Other settings stay."""
    gait = _with_gait(Species(GeneSet([], loaded.species.name), ()), loaded.template).genes
    yield (finding := Progress("Finding the genes"))
    found = yield from reporting(finding, mapped_again(loaded.with_parents, tools_for(loaded.hints), gait))
    species, notes = found.species, (*found.template.notes, *found.notes)
    return replace(loaded, template=found.template, species=species, population=found.population, notes=notes)


def tools_for(hints: AnatomyHints) -> Tools:
    from ..blender.geometry import cast_rays, nearest_on_surface

    return Tools(hints, nearest_on_surface, cast_rays, remembered_work)


def _hints(recipe: Recipe, stored: Stored | None) -> tuple[AnatomyHints, dict[str, AnatomyHints]]:
    """The corrections to the anatomy: those for all, and those for one parent each."""
    kept: Mapping[str, Any] = stored.tables if stored else {}
    with recipe.blamed():
        corrections = dict(Table(recipe.tables.get("anatomy", {}), "[anatomy]", ANATOMY_KEYS).items())
        common = hints_from_data({**kept.get("anatomy", {}), **corrections})
        return common, parents_hints(kept) | parents_hints(recipe.tables)


def _species_of(readings: Sequence[Reading], recipe: Recipe, stored: Stored | None) -> Work[LoadedSpecies]:
    """The species of characters that have been read. The sources of a stored species come first."""
    common, own = _hints(recipe, stored)
    tools, known = tools_for(common), len(stored.sources) if stored else 0
    templates = [reading.template for reading in readings]
    if len(templates) > 1:
        check_hints(common, {name for one in templates for name in (one.full_rig or one.skeleton).names})
    yield
    home = yield from (
        _restored(templates[:known], stored, own, tools) if stored else _unbred(templates, own, tools)
    )
    items, kept, home = readings[0].items if stored else (), home, undressed(home)
    with recipe.blamed():
        people = [person.name for person in home.population.individuals(home.population.founders)]
        details = details_from_data(recipe.tables, [*(t.name for t in templates), *home.lineage.ids, *people])
    if readings[known:] and (len(readings) > 1 or details):
        candidates = [
            replace(one.candidate, **details.get(one.template.name, {})) for one in readings[known:]
        ]
        yield
        grown = yield from with_parents(home, candidates, tools)
        mapped_anew = grown.lineage.fits or grown.lineage.bodies
        home = grown if mapped_anew else replace(grown, notes=(*home.notes, *grown.notes))
    yield
    home = dressed(home, items, kept.species, kept.population, tools)

    with recipe.blamed():
        if not home.lineage.bodies:
            _check_parents_hints(parents_hints(recipe.tables), lone=len(readings) == 1)
        species = species_from_data(recipe.tables, lambda: home.species, partial(shown_colour, home.template))
        species = sets_from_data(recipe.tables, cast_from_data(recipe.tables, species), home.template)
        check_species(species, home.template)
        breeding = breeding_from_data(recipe.tables, breeding_from_data(stored.tables if stored else {}))
        population = home.population.conformed(species.genes)
    return LoadedSpecies(
        template=home.template,
        species=species,
        hints=common,
        breeding=breeding,
        population=_corrected(population, home.lineage, details) if stored else population,
        notes=(*home.template.notes, *home.notes),
        clip_owners=clips_of(sorted(readings, key=lambda one: one.template.name != home.template.name)),
        nearest=tools.nearest,
        sources=home.sources,
        lineage=home.lineage,
        items=items,
    )


def _check_parents_hints(hints: Mapping[str, AnatomyHints], *, lone: bool) -> None:
    """Refuse what would do nothing in a species of one body. Each of several rigs may still be corrected."""
    for name, own in hints.items():
        if lone or own.landmarks or not own.face:
            raise GeneticError(
                f"[parents.{name}.anatomy] is for a parent that is a body of its own. Use [anatomy]."
            )


def _restored(
    sources: Sequence[Template], stored: Stored, hints: Mapping[str, AnatomyHints], tools: Tools
) -> Work[SpeciesWithParents]:
    lineage = replace(lineage_from_data(stored.tables), hints=hints)
    species = species_from_data(stored.tables, lambda: Species(GeneSet([]), ()))
    template = yield from template_of(sources, lineage, tools)
    species = without_borrowed_sets(species, template.parts)  # After an edit, a part may no longer fit.
    return SpeciesWithParents(tuple(sources), lineage, template, species, stored.population)


def _unbred(
    templates: Sequence[Template], hints: Mapping[str, AnatomyHints], tools: Tools
) -> Work[SpeciesWithParents]:
    """A species with no parents yet, of the character whose mesh or skeleton the others will share."""
    if share_a_mesh(templates):
        source = templates[0]
        template = yield from tools.completed(source)
        yield
        species, notes = map_species(template, tools.nearest)
    else:
        source = template = lead_of(templates)
        species, notes = Species(GeneSet([], source.name), ()), ()
    species, lineage = _with_gait(species, template), TemplateMakeup(hints=hints)
    return SpeciesWithParents((source,), lineage, template, species, Population.of(species.genes), notes)


def _with_gait(species: Species, template: Template) -> Species:
    has_legs = template.anatomy.limbs_of("leg")
    gait = [gene for gene in gait_genes() if has_legs and gene.name not in species.genes]
    return replace(species, genes=GeneSet([*species.genes, *gait], species.name))


def _corrected(
    population: Population, lineage: TemplateMakeup, details: Mapping[str, Mapping[str, Any]]
) -> Population:
    """The population with a recipe's details applied to the founders who were registered in the file."""
    for person in population.individuals(population.founders) if details else ():
        for name, own in details.items():
            if person.name == name or lineage.ids.get(name) == person.id:
                population = population.replaced(replace(person, **{**own, "id": person.id}))
    return population
