"""Registering the artist's characters as parents of a species."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..body.bodies.adoption import with_parents
from .loaded_species import LoadedSpecies, tools_for
from .progress import Progress, Steps, computed, reporting
from .source_reading import character_steps, hints_for, with_measured_inputs

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter


@dataclass(frozen=True)
class Registration:
    loaded: LoadedSpecies
    sources: tuple[SourceCharacter, ...]
    """The characters that the template is now made of."""
    ids: tuple[str, ...]
    """The founders' ids, in the order of the characters."""


def registration_steps(
    loaded: LoadedSpecies,
    sources: Sequence[SourceCharacter],
    characters: Sequence[SourceCharacter],
    scene: Any,
    details: Mapping[str, Mapping[str, Any]] | None = None,
) -> Steps[Registration]:
    """Add `characters` as founders to a species whose template is made of `sources`.

    `details` may give each a name, sex, age and group, by its object's name; an id updates that parent.
    """
    aliases = {source.anchor: source.aliases for source in sources}
    characters = [replace(one, aliases=aliases.get(one.anchor, one.aliases)) for one in characters]
    candidates = []
    for one in characters:
        reading = yield from character_steps(one, scene, hints_for(one, loaded.hints, loaded.lineage.hints))
        candidates.append(replace(reading.candidate, **(details or {}).get(one.anchor.name, {})))
    adopted = with_parents(loaded.with_parents, candidates, tools_for(loaded.hints))
    yield (measuring := Progress("Measuring the parents"))
    home = yield from reporting(measuring, adopted)
    by_name = {character.name_of(character.anchor): character for character in (*sources, *characters)}
    used = tuple(by_name[source.name] for source in home.sources)
    grown = replace(
        loaded,
        template=home.template
        if home.template is loaded.template
        else with_measured_inputs(home.template, home.species, used),
        species=home.species,
        population=home.population,
        sources=home.sources,
        lineage=home.lineage,
        notes=tuple(dict.fromkeys((*home.template.notes, *home.notes))),
    )
    if loaded.items:
        fitted = partial(grown.wearing, loaded.items, loaded.species, loaded.population)
        grown = yield from computed("Fitting the wardrobe", fitted)
    return Registration(grown, used, tuple(home.lineage.ids[own.template.name] for own in candidates))
