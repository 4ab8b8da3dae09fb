"""The village as a mind for the simulation: its files read and checked, and what it leaves afterwards."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...diagnostics import Diagnostic, GeneticError, gathered
from ...formats.charts.day import day_chart
from ...formats.recipe import Recipe
from ...formats.simulation.institution import read_institution
from ...formats.simulation.smart_objects import read_annotations, read_offers
from ...formats.text.decoding import read_text
from ...formats.text.tables import Table, typed_path
from ...formats.text.toml_source import TomlSource, within
from ...life.record import Agent, Record
from ...life.scenery import Scenery
from ...life.village.diary import Diary
from ...life.village.founding import check_goals, check_offer, found, usable_offers
from ...life.village.institution import Institution
from ...life.village.mind import Villager
from ...life.village.repertoire import Offers
from ...life.village.stands import Stands

CHART = "day.svg"
FIRST_HOUR = 8.0
STORED = "The set's institution"


class Village:
    def __init__(self, minds: Sequence[Villager], notes: Sequence[Diagnostic], hour: float) -> None:
        self.minds, self.notes, self._hour = minds, notes, hour
        self.starts = [start if start[0] else None for start in (mind.begin() for mind in minds)]
        self._by_id = {mind.person.agent.id: mind for mind in minds}

    def traits(self, agent_id: str) -> dict[str, Any]:
        person = self._by_id[agent_id].person
        return {"role": person.role.name, "personality": person.traits, "need_rates": person.rates}

    def diary(self, agent_id: str, start: float = 0.0, end: float = math.inf) -> str:
        """For the baked window, in seconds."""
        mind = self._by_id[agent_id]
        return Diary(mind.person.role.name, self._hour, start, mind.notebook.entries()).text(end)

    def files(self, record: Record) -> dict[str, bytes]:
        lives = [
            (agent.name, self._by_id[agent.id].person.role.name, events)
            for agent, events in zip(record.agents, record.events, strict=True)
        ]
        return {CHART: day_chart(lives, self._hour, float(record.tracks.times[-1])).encode()}


def village_of(
    recipe: Recipe, scenery: Scenery, agents: Sequence[Agent], travel: Callable[[str, str], float]
) -> Village | None:
    """None if there is no institution. `travel` gives the metres between two places, or infinity."""
    with recipe.blamed():
        table = Table(recipe.tables.get("village", {}), "[village]", ("institution", "start_hour"))
        hour, given = within(table, "start_hour", FIRST_HOUR, 0, 24), table.text("institution", "")
    if given:
        path = Path(recipe.origin).parent / typed_path(given)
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
    minds, dealing = found(institution, offers, stands, agents, recipe.seed, hour)
    return Village(minds, gathered(notes + dealing), hour)


def check_village(source: TomlSource, annotations: Mapping[str, str]) -> list[Diagnostic]:
    """All that can be told without the ground and the agents. `annotations` are by the object's name."""
    institution = read_institution(source)
    offers, foreign = _offers(institution, annotations)
    with source.at():
        return gathered(foreign + check_goals(institution, offers))


def _offers(institution: Institution, annotations: Mapping[str, str]) -> tuple[Offers, list[Diagnostic]]:
    """Those that the institution has a place for, and notes on the others."""
    offers = {name: each for name in sorted(annotations) if (each := read_offers(annotations[name], name))}
    for name, each in offers.items():
        for offer in each:
            try:
                check_offer(institution, offer)
            except GeneticError as error:
                raise GeneticError(f"The annotation of '{name}', action {offer.action}: {error}") from error
    foreign = {
        offer.action for each in offers.values() for offer in each if not institution.takes(offer.action)
    }
    kept = {name: [offer for offer in each if offer.action not in foreign] for name, each in offers.items()}
    reason = "Objects offer this action, but the institution has neither it nor an open scene."
    notes = [Diagnostic("left out", name, reason) for name in sorted(foreign)]
    return {name: each for name, each in kept.items() if each}, notes


def import_annotations(scene: Any, path: Path) -> tuple[int, list[Diagnostic]]:
    """Give a Blender scene's objects the offers in a file. The result counts those objects."""
    from ...blender.simulation.smart_objects import annotate

    return annotate(scene, read_annotations(read_text(path), str(path)))


def import_institution(scene: Any, path: Path) -> None:
    """Check the file, and store it with a Blender scene as its institution."""
    from ...blender.simulation.smart_objects import store_institution

    read_institution(TomlSource(text := read_text(path), str(path)))
    store_institution(scene, path.name, text)
