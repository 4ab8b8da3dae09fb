"""Edits a stored species' genes, bindings, groups and anatomy. An edit that would break it is refused."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..blender.materials.shaders import bound_socket
from ..blender.storage import templates
from ..blender.storage.species_store import Text
from ..body.anatomy.hints import check_hints
from ..body.bindings import Binding, InputBinding
from ..body.mapping.colours import shown_colour
from ..body.species import Species, check_species
from ..diagnostics import GeneticError
from ..formats.recipe.species import binding_to_data, species_from_data
from ..genetics import Breeding, Gene, GeneSet, Group, Option, Population
from ..genetics.breeding.groups import profiled
from .state import cache_of, state_of

KEPT_FIELDS = ("reference", "gain", "greying", "bodies", "fading", "opacity", "hides", "own_sex")
"""The fields of a binding that the panel does not show, and that an edit leaves as they are."""


def add_gene(species_block: Text, gene: Gene) -> None:
    _save_genes(species_block, [*state_of(species_block).species.genes, gene])


def change_gene(species_block: Text, name: str, **changes: Any) -> None:
    genes = state_of(species_block).species.genes
    _save_genes(species_block, [replace(gene, **changes) if gene is genes[name] else gene for gene in genes])


def remove_gene(species_block: Text, name: str) -> None:
    genes = state_of(species_block).species.genes
    _save_genes(species_block, [gene for gene in genes if gene is not genes[name]])


def set_binding(species_block: Text, index: int | None, data: Mapping[str, Any]) -> None:
    """Replace the binding at an index or, with none, add one. `data` is as in a recipe."""
    species, template = state_of(species_block).species, cache_of(species_block).loaded().template
    if index is not None:
        was = binding_to_data(_binding_at(species, index))
        if all(was.get(name) == data.get(name) for name in ("kind", "material", "other")):
            moved = was.get("region", "") != data.get("region", "")
            kept = [name for name in KEPT_FIELDS if name in was and not (name == "reference" and moved)]
            data = {name: was[name] for name in kept} | dict(data)
    tables = {"species": {"automatic": False}, "bindings": [data]}
    (binding,) = species_from_data(tables, lambda: species, partial(shown_colour, template)).bindings
    check_species(replace(species, bindings=(binding,)), template)
    materials = cache_of(species_block).shared_meshes().materials
    if isinstance(binding, InputBinding) and binding.material in materials:
        bound_socket(materials[binding.material], binding)  # Refuses an input that the material lacks.
    start = len(species.bindings) if index is None else index
    bindings = (*species.bindings[:start], binding, *species.bindings[start + 1 :])
    cache_of(species_block).save_settings(species=replace(species, bindings=bindings))


def remove_binding(species_block: Text, index: int) -> None:
    species = state_of(species_block).species
    gone = _binding_at(species, index)
    bindings = tuple(binding for binding in species.bindings if binding is not gone)
    cache_of(species_block).save_settings(species=replace(species, bindings=bindings))


def _binding_at(species: Species, index: int) -> Binding:
    if not 0 <= index < len(species.bindings):
        raise GeneticError("That binding is gone. Choose one from the list.")
    return species.bindings[index]


def change_anatomy(species_block: Text, **changes: Any) -> None:
    hints = replace(state_of(species_block).hints, **changes)
    check_hints(hints, templates.bone_names(species_block))
    cache_of(species_block).save_settings(hints=hints)


def change_breeding(species_block: Text, **changes: Any) -> None:
    cache_of(species_block).save_settings(breeding=replace(state_of(species_block).breeding, **changes))


def change_mutation(species_block: Text, **changes: Any) -> None:
    change_breeding(species_block, mutation=replace(state_of(species_block).breeding.mutation, **changes))


def set_group(species_block: Text, name: str, group: Group | None) -> None:
    """Replace, add or remove the group of this name. Its members follow a change of name."""
    state = state_of(species_block)
    if group:
        if not group.name.strip():
            raise GeneticError("The group's name is empty. Give one.")
        profiled(state.species.genes, group)
        for trait in group.traits or ():
            state.species.genes.named(trait)
    groups = [group if old.name == name else old for old in state.breeding.groups]
    groups += [group] * all(old.name != name for old in state.breeding.groups)
    change_breeding(species_block, groups=tuple(filter(None, groups)))
    population, renamed = state.population, group.name if group else ""
    if renamed != name:
        _rename_in_options(species_block, name, renamed)
        population = state_of(species_block).population
    if renamed != name and (members := population.columns.groups == name).any():
        columns = population.columns.with_room(population.layout, 0)
        columns.groups[members] = renamed
        cache_of(species_block).save_population(Population(population.genes, columns))


def _rename_in_options(species_block: Text, name: str, renamed: str) -> None:
    """Let what a group wears follow its name. What was for a removed group alone is then for nobody."""

    def option(old: Option) -> Option:
        groups = tuple(filter(None, (renamed if one == name else one for one in old.groups)))
        return replace(old, groups=groups, share=0.0 if old.groups and not groups else old.share)

    genes = state_of(species_block).species.genes
    _save_genes(species_block, [replace(gene, options=tuple(map(option, gene.options))) for gene in genes])


def _save_genes(species_block: Text, genes: Iterable[Gene]) -> None:
    state = state_of(species_block)
    old, new = state.species.genes, GeneSet(genes, state.species.name)
    bindings = tuple(b for b in state.species.bindings if b.gene in new or b.gene not in old)
    species = replace(state.species, genes=new, bindings=bindings)
    cache_of(species_block).save_settings(
        species=species, breeding=settings_without(state.breeding, old, new)
    )


def _names(genes: GeneSet) -> set[str]:
    return {name for gene in genes for name in (gene.name, gene.feature, gene.chromosome)}


def settings_without(breeding: Breeding, old: GeneSet, genes: GeneSet) -> Breeding:
    """Take deleted genes and features out of the settings. Rules stay, and show their own errors."""
    gone, mutation = _names(old) - _names(genes), breeding.mutation
    groups = [
        replace(
            group,
            profile={name: limit for name, limit in group.profile.items() if name in genes},
            traits=group.traits and tuple(name for name in group.traits if name not in gone),
        )
        for group in breeding.groups
    ]
    return replace(
        breeding,
        groups=tuple(groups),
        dominance=tuple(entry for entry in breeding.dominance if entry.gene in genes),
        mutation=replace(
            mutation,
            levels={name: level for name, level in mutation.levels.items() if name not in gone},
            locked=tuple(name for name in mutation.locked if name not in gone),
        ),
    )
