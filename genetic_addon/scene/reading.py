"""A stored species' template, read once. It takes seconds, so it is read again only when it must be."""

from __future__ import annotations

import json
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from ..blender.materials.colour_nodes import wire
from ..blender.materials.shaders import bound_socket
from ..blender.spawn.shared_meshes import SharedMeshes
from ..blender.storage import species_store, templates
from ..blender.storage.species_store import Stored, Text
from ..body.bindings import BoneBinding, InputBinding, KeyBinding, PartBinding
from ..body.develop.compiled_species import CompiledSpecies
from ..body.species import Species, check_species
from ..diagnostics import Diagnostic
from ..formats.recipe import Recipe
from ..jobs.inspect import report
from ..jobs.loaded_species import LoadedSpecies, read_species
from ..jobs.progress import Progress, Steps
from .state import SpeciesState, state_of

_KEPT = 2
"""Readings of each species: the present one, and one to undo to."""


@dataclass(eq=False)
class _Reading:
    loaded: LoadedSpecies
    compiled: CompiledSpecies | None = None
    memo: dict[str, object] = field(default_factory=dict)


_readings: dict[int, dict[Hashable, _Reading]] = {}


def forget_readings() -> None:
    _readings.clear()


def remember(species_block: Text, loaded: LoadedSpecies) -> None:
    """Keep a stock that was just read and stored."""
    kept = _readings.setdefault(species_block.session_uid, {})
    kept[_key(species_block, state_of(species_block))] = _Reading(loaded, vars(loaded).get("compiled"))
    for key in list(kept)[:-_KEPT]:
        del kept[key]


def is_ready(species_block: Text, state: SpeciesState) -> bool:
    """Whether a character can be developed at once."""
    reading = _readings.get(species_block.session_uid, {}).get(_key(species_block, state))
    return bool(reading and reading.compiled and _same_shape(reading.compiled.species, state.species))


def loaded_of(species_block: Text) -> LoadedSpecies:
    """With today's genes, settings and population."""
    state = state_of(species_block)
    read = _reading(species_block).loaded
    loaded = replace(read, species=state.species, breeding=state.breeding, population=state.population)
    if is_ready(species_block, state):
        vars(loaded)["compiled"] = compiled_of(species_block)  # Where `cached_property` looks first.
    return loaded


def compiled_of(species_block: Text) -> CompiledSpecies:
    species, reading = state_of(species_block).species, _reading(species_block)
    if reading.compiled is None or not _same_shape(reading.compiled.species, species):
        reading.compiled = replace(reading.loaded, species=species).compiled
    elif reading.compiled.species is not species:
        check_species(species, reading.loaded.template)
        reading.compiled = replace(reading.compiled, species=species)
    return reading.compiled


def shared_meshes_of(species_block: Text) -> SharedMeshes:
    reading = _reading(species_block)
    return SharedMeshes(species_block, reading.loaded.template, reading.memo)


def preparing(species_block: Text) -> Steps[CompiledSpecies]:
    species_store.check_writable(species_block)
    if not is_ready(species_block, state_of(species_block)):
        yield Progress("Reading the character")
        _reading(species_block)
        yield Progress("Fitting clothes and joints")
    return compiled_of(species_block)


def colour_materials(species_block: Text) -> list[Diagnostic]:
    wardrobe = shared_meshes_of(species_block)
    return wire(wardrobe.key, state_of(species_block).species, wardrobe.template, wardrobe.materials)


def check_input(species_block: Text, binding: InputBinding) -> None:
    if material := shared_meshes_of(species_block).materials.get(binding.material):
        bound_socket(material, binding)


def summary_of(species_block: Text) -> dict[str, Any]:
    """What was understood of the template when it was last read."""
    return json.loads(species_store.remarks(species_block).get("summary", "{}"))


def write_summary(species_block: Text, loaded: LoadedSpecies) -> None:
    """Store what the Species panel says was understood. What mapping once left out is not forgotten."""
    data, remarks = report(loaded), species_store.remarks(species_block)
    bound = {key for binding in loaded.species.bound(KeyBinding) for key in binding.keys}
    said = {note["subject"] for note in data["left_out"]}
    earlier = summary_of(species_block).get("left_out", [])
    data["left_out"] += [
        note for note in earlier if note["subject"] in loaded.template.keys.keys() - bound - said
    ]
    shown = ("size", "parts", "bones", "anatomy", "expressions", "left_out", "warnings")
    remarks["summary"] = json.dumps({name: data[name] for name in shown})


def _reading(species_block: Text) -> _Reading:
    state = state_of(species_block)
    key = _key(species_block, state)
    if key not in _readings.get(species_block.session_uid, {}):
        stored = Stored(dict(state.tables), state.base, species_store.load_figures(species_block))
        remember(species_block, read_species(stored.figures, templates.scene(), Recipe(), stored))
        species_store.stand_ins(species_block).clear()
    return _readings[species_block.session_uid][key]


def _key(species_block: Text, state: SpeciesState) -> Hashable:
    inputs = tuple(state.species.bound(InputBinding))
    return (
        state.stamps.figures,
        state.hints,
        inputs,
        templates.outline(species_store.load_figures(species_block)),
    )


def _same_shape(one: Species, other: Species) -> bool:
    return one is other or _shape(one) == _shape(other)


def _shape(species: Species) -> Hashable:
    """All of a species that goes into a mould's matrices."""
    keys = frozenset(key for binding in species.bound(KeyBinding) for key in binding.keys)
    return keys, tuple(species.bound(BoneBinding)), tuple(species.bound(PartBinding)), species.unworn
