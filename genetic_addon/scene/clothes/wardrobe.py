"""Adds objects to the wardrobe of a species in the open file, and takes items out of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...blender.geometry import nearest_on_surface
from ...blender.read import added
from ...blender.scratch import all_or_nothing
from ...blender.spawn import character_objects
from ...blender.spawn.placement import Object
from ...blender.storage import species_store, wardrobe_store
from ...blender.storage.species_store import Text
from ...body.bindings import PartBinding, TintBinding
from ...body.mesh.parts import ADDED
from ...body.wardrobe.added.capture import guessed_kind, surface_points, taken_off
from ...body.wardrobe.added.genes import item_of, wearing_as_before, without_bindings
from ...body.wardrobe.added.items import Kind
from ...body.wardrobe.added.options import age_limit, main_material, with_dye, with_hair_colour, with_option
from ...body.wardrobe.roles import material_role, part_role
from ...body.words import unused_name
from ...diagnostics import Diagnostic, GeneticError, report
from ...genetics import Breeding, Option, dressing
from ...genetics.genes import OF_AGE
from ...jobs.loaded_species import LoadedSpecies
from ...jobs.progress import Progress, Steps, computed
from ..characters import redevelop
from ..genes import settings_without
from ..species import mark_developed, store_species
from ..state import cache_of, state_of
from .dressing import everyone, shared_with_everyone, with_groups
from .mannequins import mannequin_for

_BY_ROLE: dict[str, Kind] = {"hair": "hair", "hat": "hat", "coat": "coat", "outfit": "outfit"}


def kind_by_name(name: str) -> Kind | None:
    return _BY_ROLE.get(material_role(name))


def add_item_steps(
    species_block: Text, original: Object, kind: Kind | None, wearers: Option, *, dyed: bool = False
) -> Steps[PartBinding]:
    """Copy an object from the character that it is on, and give it to its share of those who exist.

    Without a `kind`, its name and place tell. `wearers` says who wears it. An object that was added before
    only gives its item a new shape and new materials. The character that it is on keeps it, if it may.
    """
    cache = cache_of(species_block)
    yield from cache.compile_steps()
    _check_addable(species_block, original)
    old, copies = cache.loaded(), _in_use(species_block)
    earlier = next((copy for copy in copies if wardrobe_store.original_of(copy) == original), None)
    others = [copy for copy in copies if copy != earlier]
    yield Progress("Taking its measure")
    with all_or_nothing():
        copy, model = _new_copy(species_block, original, kind, earlier, others)
        name, copies = wardrobe_store.name_of(copy), [*others, copy]
        fitted = partial(old.wearing, added.read_items(copies), old.species, old.population)
        loaded = yield from computed("Fitting it to each body", fitted)
        binding = next((one for one in loaded.species.bound(PartBinding) if item_of(one) == name), None)
        if binding is None:
            loaded, binding = _with_new_option(species_block, loaded, name, wearers, dyed, model)
        yield from loaded.compile_steps()
    # A duplicate of a character's part would be deleted with that part, when the character changes.
    original.pop(character_objects.PART, None)
    _store(species_block, loaded, copies)
    wardrobe_store.set_hidden(original, True)
    return binding


def _check_addable(species_block: Text, item: Object) -> None:
    if character_objects.PART in item and item.parent and character_objects.owning_character(item):
        twins = [
            one
            for one in item.parent.children
            if one.get(character_objects.PART) == item[character_objects.PART]
        ]
        if len(twins) < 2:
            raise GeneticError(f"'{item.name}' is part of a character. Select an object of your own.")
    if any(item in source.objects for source in species_store.load_sources(species_block)):
        raise GeneticError(
            f"'{item.name}' is part of the species already. Duplicate it with Shift-D, and add the duplicate."
        )


def _in_use(species_block: Text) -> list[Object]:
    """Return the stored copies that a gene still puts on. The Genes panel may have removed one's."""
    bound = set(map(item_of, state_of(species_block).species.bindings))
    return [copy for copy in wardrobe_store.copies_in(species_block) if wardrobe_store.name_of(copy) in bound]


def _new_copy(
    species_block: Text, original: Object, kind: Kind | None, earlier: Object | None, others: Sequence[Object]
) -> tuple[Object, str]:
    """Return the copy, and the id of the spawned character that the object is on, or else ''."""
    mesh, surface = added.shown_mesh(original)
    points = surface_points(*surface)
    mannequin, taken = mannequin_for(species_block, original, points), wardrobe_store.as_character(others)
    if earlier:
        name, kind = wardrobe_store.name_of(earlier), wardrobe_store.kind_of(earlier)
    else:
        titles = {wardrobe_store.name_of(copy).removesuffix(ADDED) for copy in others}
        name = unused_name(original.name.replace(ADDED, "")[:40], titles) + ADDED
        kind = kind or kind_by_name(original.name) or guessed_kind(mannequin, points, nearest_on_surface)
    painted = added.painted_weights(original, mesh, mannequin.bones)
    placed = taken_off(mannequin, original.name, surface, painted, kind, nearest_on_surface)
    body = mannequin.body
    copy = wardrobe_store.new_copy(
        original, mesh, name, kind, body.name, body.skeleton, placed, taken.materials
    )
    spawned = character_objects.spawned(species_block)
    return copy, next((one.id for one in spawned if one.rig.name == mannequin.name), "")


def _with_new_option(
    species_block: Text, loaded: LoadedSpecies, item: str, wearers: Option, dyed: bool, model: str
) -> tuple[LoadedSpecies, PartBinding]:
    template, dyes = loaded.template, []
    if reason := age_limit(template, item, nearest_on_surface):
        report([Diagnostic("note", item.removesuffix(ADDED), f"only adults wear it: {reason}.")])
    species, binding = with_option(loaded.species, template, item, replace(wearers, adults_only=reason))
    material, is_hair = main_material(template.parts[item]), part_role(template.parts[item]) == "hair"
    if is_hair and not dyed:
        species = with_hair_colour(species, template, material) or species
    if dyed:
        species, dye = with_dye(species, template, material)
        dyes.append(dye)
    adults = wearers.share == 1 and wearers.ages is not None and wearers.ages[0] >= OF_AGE
    breeding = with_groups(loaded.breeding, loaded.population, wearers.groups, adults=adults)
    population = wearing_as_before(loaded.population, species, loaded.population)
    for rows in everyone(species_block, population):
        population = dressing.redrawn(population, breeding, dyes, rows)
    population = shared_with_everyone(
        species_block, population, breeding, binding.gene, binding.option, model
    )
    return replace(loaded, species=species, breeding=breeding, population=population), binding


def remove_item_steps(species_block: Text, gene: str, option: str) -> Steps[None]:
    """Take an added item out of the wardrobe. Its wearers change back, and its own object shows again."""
    cache = cache_of(species_block)
    yield from cache.compile_steps()
    old = cache.loaded()
    gone = [one for one in old.species.bound(PartBinding) if (one.gene, one.option) == (gene, option)]
    if not any(map(item_of, gone)):
        raise GeneticError(f"'{option}' came with the character, so it stays. Set its share to 0 instead.")
    population = old.population
    population = dressing.taken_off(population, old.breeding, gene, option, np.arange(len(population)))
    names, copies = set(map(item_of, gone)), _in_use(species_block)
    leaving = [copy for copy in copies if wardrobe_store.name_of(copy) in names]
    materials = wardrobe_store.as_character(leaving).materials
    dyes = [tint for tint in old.species.bound(TintBinding) if tint.material in materials]
    species = without_bindings(old.species, [*gone, *dyes])
    loaded = replace(
        old,
        species=species,
        breeding=_without_option(
            settings_without(old.breeding, old.species.genes, species.genes), gene, option
        ),
        population=population.conformed(species.genes),
    )
    items = [item for item in old.items if item.part.name in set(map(item_of, species.bindings))]
    loaded = yield from computed("Taking it off", partial(loaded.wearing, items, species, loaded.population))
    yield from loaded.compile_steps()
    for original in filter(None, map(wardrobe_store.original_of, leaving)):
        wardrobe_store.set_hidden(original, False)
    _store(species_block, loaded, [copy for copy in copies if copy not in leaving])


def _without_option(breeding: Breeding, gene: str, option: str) -> Breeding:
    """Take an option out of the groups' profiles, and out of the dominant values."""
    groups = []
    for group in breeding.groups:
        limit = group.profile.get(gene, ())
        left: Any = tuple(
            name for name in (limit if isinstance(limit, tuple) else (limit,)) if name != option
        )
        profile = {name: one for name, one in group.profile.items() if name != gene}
        groups.append(replace(group, profile=profile | ({gene: left} if left else {})))
    dominance = tuple(one for one in breeding.dominance if (one.gene, one.value) != (gene, option))
    return replace(breeding, groups=tuple(groups), dominance=dominance)


def _store(species_block: Text, loaded: LoadedSpecies, copies: Sequence[Object]) -> None:
    """Store the species with these items, and rebuild everyone. From here on there is no stopping."""
    unused = [copy for copy in wardrobe_store.copies_in(species_block) if copy not in copies]
    species_store.save_wardrobe(species_block, copies)
    store_species(species_block, loaded, species_store.load_sources(species_block))
    redevelop(species_block, character_objects.spawned(species_block), rebuild=True)
    mark_developed(species_block)
    cache_of(species_block).colour_materials()
    wardrobe_store.discard(unused)
