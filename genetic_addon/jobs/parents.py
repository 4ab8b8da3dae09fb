"""Registering the artist's characters as parents of a species."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ..body.parents.adoption import Household, adopt
from .loaded_species import LoadedSpecies, candidate

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter


@dataclass(frozen=True)
class Registration:
    loaded: LoadedSpecies
    sources: tuple[SourceCharacter, ...]
    """The figures that the template is now made of."""
    ids: tuple[str, ...]
    """Of the founders, in the order of the figures."""


def register_parents(
    loaded: LoadedSpecies,
    sources: Sequence[SourceCharacter],
    figures: Sequence[SourceCharacter],
    scene: Any,
    details: Mapping[str, Mapping[str, Any]] | None = None,
) -> Registration:
    """`details` may give a name, sex, age and group for each figure, by its name; an id updates a parent."""
    from ..blender.read.template import read_template, with_responses

    known = {source.anchor: source for source in sources}
    given = [(details or {}).get(figure.anchor.name, {}) for figure in figures]
    figures = [
        replace(figure, aliases=known[figure.anchor].aliases) if figure.anchor in known else figure
        for figure in figures
    ]
    candidates = [
        candidate(figure, read_template(figure, scene, loaded.hints), own)
        for figure, own in zip(figures, given, strict=True)
    ]
    home = Household(loaded.sources, loaded.lineage, loaded.template, loaded.species, loaded.population)
    home = adopt(home, candidates, loaded.nearest)
    by_name = {figure.name_of(figure.anchor): figure for figure in (*sources, *figures)}
    used = tuple(by_name[source.name] for source in home.sources)
    grown = replace(
        loaded,
        template=home.template
        if home.template is loaded.template
        else with_responses(home.template, home.species, used[0].materials),
        species=home.species,
        population=home.population,
        sources=home.sources,
        lineage=home.lineage,
        notes=tuple(dict.fromkeys((*home.template.notes, *home.notes))),
    )
    return Registration(grown, used, tuple(home.lineage.ids[own.template.name] for own in candidates))
