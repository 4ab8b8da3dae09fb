"""Everything that breeding and development need, gathered from a source and a recipe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..body.anatomy.hints import AnatomyHints
from ..body.completion import completed
from ..body.develop.compiled_species import CompiledSpecies, compile_species
from ..body.mapping.colours import shown_colour
from ..body.mapping.species import map_species
from ..body.mesh.surface import Nearest
from ..body.parents.adoption import Candidate, SpeciesWithParents, TemplateMakeup, adopt
from ..body.species import Species, check_species
from ..body.template import Template
from ..diagnostics import Diagnostic, GeneticError
from ..formats.recipe import Recipe
from ..formats.recipe.anatomy import ANATOMY_KEYS, hints_from_data, hints_to_data
from ..formats.recipe.genetics import breeding_from_data, breeding_to_data
from ..formats.recipe.parents import details_from_data, lineage_from_data, lineage_to_data
from ..formats.recipe.species import SPECIES_KEYS, species_from_data, species_to_data
from ..formats.text.tables import Table
from ..genetics import Breeding, GeneSet, Population
from ..motion.gait import gait_genes
from .blas import one_thread
from .source import relatives, source_path, species_blocks_in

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
    clips: tuple[str, ...]
    """The names of the source's actions."""
    nearest: Nearest
    sources: tuple[Template, ...]
    """The characters, as read, that the template is made of."""
    lineage: TemplateMakeup
    _compiled: list[CompiledSpecies] = field(default_factory=list, init=False, repr=False)
    """Empty until it is compiled. `replace` empties it, since a copy may have another template or species."""

    @property
    def compiled(self) -> CompiledSpecies:
        """The species compiled for its template. The first use takes seconds."""
        if not self._compiled:
            from ..blender.geometry import cast_rays

            with one_thread():
                self._compiled.append(compile_species(self.template, self.species, self.nearest, cast_rays))
        return self._compiled[0]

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
    """Load the species of the recipe's source; without one, of the open file, or else of the sample."""
    from ..blender.discovery.characters import find_characters
    from ..blender.read import sources
    from ..blender.storage import species_store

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
        chosen, notes = relatives(characters, wanted)
        loaded = read_species(chosen, scene, recipe)
        return replace(loaded, notes=(*loaded.notes, *notes))


def candidate(character: SourceCharacter, template: Template, details: Mapping[str, Any]) -> Candidate:
    from ..blender.materials.shaders import socket_value

    material = character.materials.get
    return Candidate(template, socket=lambda name, binding: socket_value(material(name), binding), **details)


@one_thread()
def read_species(
    characters: Sequence[SourceCharacter], scene: Any, recipe: Recipe, stored: Stored | None = None
) -> LoadedSpecies:
    """Read a species from characters in a scene. The recipe overrides what was stored or mapped.

    With nothing stored, several characters are all registered as parents.
    """
    from ..blender.geometry import cast_rays
    from ..blender.geometry import nearest_on_surface as nearest
    from ..blender.read.clips import clip_names
    from ..blender.read.jointed_clips import jointed_clip_names
    from ..blender.read.template import read_template, with_responses

    kept: Mapping[str, Any] = stored.tables if stored else {}
    with recipe.blamed():
        corrections = dict(Table(recipe.tables.get("anatomy", {}), "[anatomy]", ANATOMY_KEYS).items())
        hints = hints_from_data({**kept.get("anatomy", {}), **corrections})
    templates = tuple(read_template(character, scene, hints) for character in characters)
    if len(templates) == 1:
        templates = (completed(templates[0], hints, nearest, cast_rays),)
    if stored:
        lineage = lineage_from_data(kept)
        species = species_from_data(kept, lambda: _mapped(templates[0], nearest)[0])
        home = SpeciesWithParents(templates, lineage, lineage.template(templates), species, stored.population)
    else:
        species, notes = _mapped(templates[0], nearest)
        home = SpeciesWithParents(
            templates[:1], TemplateMakeup(), templates[0], species, Population.of(species.genes), notes
        )
    with recipe.blamed():
        people = [person.name for person in home.population.individuals(home.population.founders)]
        details = details_from_data(recipe.tables, [*(t.name for t in templates), *home.lineage.ids, *people])
    if not stored and (len(characters) > 1 or details):
        pairs = zip(characters, templates, strict=True)
        adopted = adopt(home, [candidate(c, t, details.get(t.name, {})) for c, t in pairs], nearest)
        home = adopted if adopted.lineage.fits else replace(adopted, notes=(*home.notes, *adopted.notes))

    with recipe.blamed():
        species = species_from_data(recipe.tables, lambda: home.species, partial(shown_colour, home.template))
        check_species(species, home.template)
        breeding = breeding_from_data(recipe.tables, breeding_from_data(kept))
        template = with_responses(home.template, species, characters[0].materials)
        population = home.population.conformed(species.genes)
    first = characters[0]
    return LoadedSpecies(
        template=template,
        species=species,
        hints=hints,
        breeding=breeding,
        population=_corrected(population, home.lineage, details) if stored else population,
        notes=(*template.notes, *home.notes),
        clips=tuple(clip_names(first.rig) if first.rig else jointed_clip_names(first.meshes)),
        nearest=nearest,
        sources=home.sources,
        lineage=home.lineage,
    )


def _mapped(template: Template, nearest: Nearest) -> tuple[Species, tuple[Diagnostic, ...]]:
    """The species that automatic mapping finds, with gait genes if the body has legs."""
    species, notes = map_species(template, nearest)
    has_legs = template.anatomy.limbs_of("leg")
    gait = [gene for gene in gait_genes() if has_legs and gene.name not in species.genes]
    return replace(species, genes=GeneSet([*species.genes, *gait], species.name)), notes


def _corrected(
    population: Population, lineage: TemplateMakeup, details: Mapping[str, Mapping[str, Any]]
) -> Population:
    """The population with a recipe's details applied to the founders who were registered in the file."""
    for person in population.individuals(population.founders) if details else ():
        for name, own in details.items():
            if person.name == name or lineage.ids.get(name) == person.id:
                population = population.replaced(replace(person, **{**own, "id": person.id}))
    return population
