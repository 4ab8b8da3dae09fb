"""Makes a species in the open file, reads it again, and saves and loads it as a recipe."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..blender.discovery.characters import SourceCharacter
from ..blender.spawn import character_objects, placement
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Scene
from ..blender.storage import species_store, templates
from ..blender.storage.species_store import Stored, Text
from ..body.bindings import KeyBinding, PartBinding
from ..body.mapping.remapping import Fingerprints, edits, fingerprints, with_edits
from ..body.wardrobe.added.genes import without_item_genes
from ..diagnostics import GeneticError, warn
from ..formats.files import make_folder, write_atomic
from ..formats.recipe import FORMAT, Recipe
from ..formats.recipe.parents import lineage_from_data
from ..formats.text.toml_text import to_toml
from ..jobs.inspect import describe_species
from ..jobs.loaded_species import LoadedSpecies, remapping_steps, species_steps
from ..jobs.progress import Progress, Steps, computed
from ..jobs.source import sample_file
from ..jobs.source_reading import with_measured_inputs
from .characters import redevelop
from .state import SpeciesState, cache_of, colour_steps, state_of

_DEVELOPED, _MAPPED = "developed", "mapped"


def load_sample(scene: Scene) -> tuple[Text, list[CharacterObject]]:
    species_block, characters = placement.append_species(sample_file(), scene)
    mark_developed(species_block)  # The file's own mark is that of the release which made it.
    return species_block, characters


def make_species_steps(sources: Sequence[SourceCharacter], scene: Scene, recipe: Recipe) -> Steps[Text]:
    """Make a species of the characters. Several also become its first parents."""
    if not sources:
        raise GeneticError(
            "No character of your own is selected. Select its mesh or its rig, or press Load Sample. "
            "The default cube and spawned characters do not count."
        )
    for species_block in species_store.species_blocks():
        for taken in {source.anchor for source in sources} & set(templates.anchors(species_block)[:1]):
            raise GeneticError(
                f"'{taken.name}' is already the template of a species. Use Refresh, or Map Again."
            )
    yield Progress("Reading the character")
    loaded = yield from species_steps(sources, scene, recipe)
    species_block = species_store.new_species_block(loaded.species.name)
    by_name = {source.name_of(source.anchor): source for source in sources}
    store_species(species_block, loaded, [by_name[source.name] for source in loaded.sources])
    mark_developed(species_block)
    if not recipe.tables.keys() & {"genes", "bindings"}:
        mark_mapped(species_block)
    for name, id in loaded.lineage.ids.items():
        if not by_name[name].anchor.library:
            character_objects.assign_individual(by_name[name].anchor, species_block, id, linked=False)
    return species_block


def store_species(species_block: Text, loaded: LoadedSpecies, sources: Sequence[SourceCharacter]) -> None:
    """Store a species that was just read, with the summary that the Species panel shows of it."""
    cache_of(species_block).save_loaded(loaded, sources)
    summary = describe_species(loaded)
    # Only mapping says why a shape key got no gene, so keep its reasons for the keys that still have none.
    unexplained = loaded.template.keys.keys() - {note["subject"] for note in summary["left_out"]}
    unexplained -= {key for binding in loaded.species.bound(KeyBinding) for key in binding.keys}
    earlier = summary_of(species_block).get("left_out", [])
    summary["left_out"] += [note for note in earlier if note["subject"] in unexplained]
    shown = ("size", "parts", "bones", "anatomy", "faces", "expressions", "left_out", "warnings")
    species_store.remarks(species_block)["summary"] = json.dumps({name: summary[name] for name in shown})


def summary_of(species_block: Text) -> dict[str, Any]:
    """Return what was found in the template when it was last read."""
    return json.loads(species_store.remarks(species_block).get("summary", "{}"))


def refresh_steps(species_block: Text, scene: Scene, recipe: Recipe | None = None) -> Steps[None]:
    """Read the template again, lay any recipe over the species, and redevelop everyone."""
    known = {one.name_of(item) for one in species_store.load_sources(species_block) for item in one.meshes}
    loaded, sources = yield from _reread(
        species_block, scene, recipe or Recipe(), state_of(species_block).tables
    )
    yield from _replace_species(species_block, _without_new_hidden_parts(loaded, known), sources)


def _without_new_hidden_parts(loaded: LoadedSpecies, known: Collection[str]) -> LoadedSpecies:
    """Leave off each hidden part that is new and has no gene, or everyone would wear it over the rest."""
    species = loaded.species
    settled = {*known, *species.unworn, *(name for b in species.bound(PartBinding) for name in b.parts)}
    parts = loaded.template.parts.values()
    new = [part.name for part in parts if not (part.visible or part.original or part.name in settled)]
    for name in new:
        warn(f"'{name}' is new and hidden, so nobody wears it yet. Press Map Again to make it a choice.")
    return replace(loaded, species=replace(species, unworn=(*species.unworn, *new))) if new else loaded


def map_again_steps(species_block: Text, scene: Scene, *, keep_edits: bool = True) -> Steps[None]:
    """Find the genes and bindings anew, but for those that the artist has edited. Other settings stay."""
    state = state_of(species_block)
    # The old bindings may name what is gone, which reading would refuse.
    loaded, sources = yield from _reread(species_block, scene, Recipe(), {**state.tables, "bindings": []})
    loaded = yield from remapping_steps(loaded)
    edited = edited_genes(species_block) if keep_edits else set()
    species = with_edits(loaded.species, without_item_genes(state.species), edited, loaded.template)
    population = loaded.population.conformed(species.genes, neutral=True)
    template = with_measured_inputs(loaded.template, species, sources)
    loaded = replace(loaded, template=template, species=species, population=population)
    fitted = partial(loaded.wearing, loaded.items, state.species, state.population)
    yield from _replace_species(species_block, (yield from computed("Fitting the wardrobe", fitted)), sources)
    mark_mapped(species_block, edited)


def edited_genes(species_block: Text) -> set[str]:
    """Return what differs from the last mapping. If that was not recorded, all may be the artist's work."""
    return edits(without_item_genes(state_of(species_block).species), _as_mapped(species_block))


def mark_mapped(species_block: Text, edited: Collection[str] = ()) -> None:
    """Record the present genes and bindings as mapping's own, but for those that are `edited`."""
    now, before = fingerprints(without_item_genes(state_of(species_block).species)), _as_mapped(species_block)
    prints = {label: now[label] for label in now if label not in edited}
    prints |= {label: before[label] for label in before if label in edited}
    species_store.remarks(species_block)[_MAPPED] = json.dumps(prints)


def _as_mapped(species_block: Text) -> Fingerprints:
    with species_store.undamaged(species_block):
        return dict(json.loads(species_store.remarks(species_block).get(_MAPPED, "{}")))


def _reread(
    species_block: Text, scene: Scene, recipe: Recipe, tables: Mapping[str, Any]
) -> Steps[tuple[LoadedSpecies, tuple[SourceCharacter, ...]]]:
    species_store.check_writable(species_block)
    yield Progress("Reading the character")
    bodies, known = lineage_from_data(tables).bodies, species_store.load_sources(species_block)
    sources = tuple(
        templates.as_it_is_now(one) if one is known[0] or one.name_of(one.anchor) in bodies else one
        for one in known
    )
    stored = Stored(dict(tables), state_of(species_block).population, sources)
    return (yield from species_steps(sources, scene, recipe, stored)), sources


def _replace_species(
    species_block: Text, loaded: LoadedSpecies, sources: Sequence[SourceCharacter]
) -> Steps[None]:
    characters = character_objects.spawned(species_block)
    if characters:
        yield from loaded.compile_steps()
        yield from colour_steps(loaded)
        yield Progress("Developing everyone")
    # From here on there is no stopping, so that everyone follows the same template.
    store_species(species_block, loaded, sources)
    redevelop(species_block, characters, rebuild=True)
    mark_developed(species_block)
    if characters:
        cache_of(species_block).colour_materials()


def mark_developed(species_block: Text) -> None:
    """Record that every spawned character now follows the present settings."""
    species_store.remarks(species_block)[_DEVELOPED] = state_of(species_block).appearance


def needs_refresh(species_block: Text, state: SpeciesState) -> bool:
    """Whether genes, bindings or anatomy have changed since everyone was last developed."""
    return species_store.remarks(species_block).get(_DEVELOPED) != state.appearance


def save_recipe(species_block: Text, path: Path) -> None:
    make_folder(path.parent)
    write_atomic(path, to_toml({"format": FORMAT, **state_of(species_block).tables}).encode(errors="replace"))
