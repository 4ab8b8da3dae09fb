"""Setting a village up from its institution and annotations, and collecting its diaries and chart."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...diagnostics import Diagnostic, GeneticError, gathered, report
from ...formats.charts.day import day_chart
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import path_in
from ...formats.simulation.institution import read_institution
from ...formats.simulation.smart_objects import read_annotations, read_offers
from ...formats.text.decoding import read_text
from ...formats.text.tables import Table
from ...formats.text.toml_source import TomlSource
from ...life.locomotion.rules import Rules
from ...life.record import Agent, Record
from ...life.scenery import Scenery
from ...life.village.diary import Diary
from ...life.village.founding import check_goals, check_offer, found_village, usable_offers
from ...life.village.institution import Institution
from ...life.village.mind import Villager
from ...life.village.repertoire import Offers
from ...life.village.stands import Stands

CHART = "day.svg"
FIRST_HOUR = 8.0
STORED = "The set's institution"


class Village:
    def __init__(
        self, minds: Sequence[Villager], notes: Sequence[Diagnostic], hour: float, locomotion: Rules
    ) -> None:
        self.minds, self.notes, self._hour, self.locomotion = minds, notes, hour, locomotion
        self.starts = [start if start[0] else None for start in (mind.begin() for mind in minds)]
        self._by_id = {mind.person.agent.id: mind for mind in minds}

    def __contains__(self, agent_id: str) -> bool:
        """Return whether an agent lives by the village's rules. Pinned and directed ones do not."""
        return agent_id in self._by_id

    def traits(self, agent_id: str) -> dict[str, Any]:
        person = self._by_id[agent_id].person
        return {"role": person.role.name, "personality": person.traits, "need_rates": person.rates}

    def diary(self, agent_id: str, start: float = 0.0, end: float = math.inf) -> str:
        """Return the agent's diary as text, from `start` to `end` in seconds."""
        mind = self._by_id[agent_id]
        return Diary(mind.person.role.name, self._hour, start, mind.notebook.entries()).text(end)

    def files(self, record: Record) -> dict[str, bytes]:
        each = (pair for pair in zip(record.agents, record.events, strict=True) if pair[0].id in self)
        lives = [(agent.name, self._by_id[agent.id].person.role.name, events) for agent, events in each]
        return {CHART: day_chart(lives, self._hour, float(record.tracks.times[-1])).encode()}


def village_of(
    recipe: Recipe, scenery: Scenery, agents: Sequence[Agent], travel: Callable[[str, str], float]
) -> Village | None:
    """Return None if there is no institution. `travel` gives the metres between two places, or infinity."""
    with recipe.blamed():
        table = Table(recipe.tables.get("village", {}), "[village]", ("institution", "start_hour"))
        hour, path = table.within("start_hour", FIRST_HOUR, 0, 24), path_in(recipe, table, "institution")
    if path:
        source = TomlSource(read_text(path), str(path))
    elif scenery.institution:
        source = TomlSource(scenery.institution, STORED)
    else:
        return None
    institution = read_institution(source)
    stands = Stands(scenery.places, travel)
    annotations = {name: place.annotation for name, place in scenery.places.items()}
    offers, foreign = _offers(institution, annotations)
    offers, notes = usable_offers(offers, scenery.places, stands.metres)
    with source.at():
        notes += foreign + check_goals(institution, offers)
    minds, dealing = found_village(institution, offers, stands, agents, recipe.seed, hour)
    return Village(minds, gathered(notes + dealing), hour, institution.locomotion)


def check_village(source: TomlSource, annotations: Mapping[str, str]) -> None:
    """Report what can be checked without ground or agents. `annotations` are by the object's name."""
    institution = read_institution(source)
    offers, foreign = _offers(institution, annotations)
    with source.at():
        report(gathered(foreign + check_goals(institution, offers)))


def _offers(institution: Institution, annotations: Mapping[str, str]) -> tuple[Offers, list[Diagnostic]]:
    """Read the offers that the institution has a use for, and return them with notes on the others."""
    offers = {name: each for name in sorted(annotations) if (each := read_offers(annotations[name], name))}
    for name, each in offers.items():
        for offer in each:
            try:
                check_offer(institution, offer)
            except GeneticError as error:
                raise GeneticError(f"The annotation of '{name}', action {offer.action}: {error}") from error
    foreign = {one.action for each in offers.values() for one in each if not institution.takes(one.action)}
    kept = {name: [offer for offer in each if offer.action not in foreign] for name, each in offers.items()}
    reason = "Objects offer this action, but the institution has neither it nor an open scene."
    notes = [Diagnostic("left out", name, reason) for name in sorted(foreign)]
    return {name: each for name, each in kept.items() if each}, notes


def import_annotations(scene: Any, path: Path) -> int:
    """Give a Blender scene's objects the offers in a file, and return how many objects got some."""
    from ...blender.simulation.smart_objects import annotate

    return annotate(scene, read_annotations(read_text(path), str(path)))


def import_institution(scene: Any, path: Path) -> None:
    """Check the file, and store it with a Blender scene as its institution."""
    from ...blender.simulation.smart_objects import store_institution

    read_institution(TomlSource(text := read_text(path), str(path)))
    store_institution(scene, path.name, text)
