"""Running a simulation up to its record. The command and the panel share this part."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...body.develop.character import develop
from ...diagnostics import Diagnostic, report
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import Settings
from ...formats.simulation.institution import FORMAT_1_LOCOMOTION
from ...formats.simulation.life_json import LIFE, life_json
from ...formats.simulation.recording import RECORDING, recording_to_data
from ...genetics import Individual
from ...life.agents import agent_of, households
from ...life.locomotion.rules import Rules
from ...life.navigation.start_positions import Start
from ...life.record import Agent, Record
from ...life.scenery import Scenery
from ...life.simulation import Simulation
from ...life.village.diary import DIARY
from ...life.walkers import walkers
from ...life.world import World
from ...version import VERSION
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps, computed
from .clips import clip_steps
from .mind_scripts import blaming, load_script
from .minds import MindMaker, Minds, minds_of, walks
from .parts import with_part_clips
from .performance import check_tables
from .village import CHART

_AGENT_STEPS = 4000
"""How many steps of one agent are made between two reports of progress."""


@dataclass(frozen=True, eq=False)
class RunResult:
    record: Record
    minds: Minds
    notes: tuple[Diagnostic, ...]
    """These are kept for life.json. They have been reported already."""
    undirected: Record
    """The record before the parts' clips took the place of any acts."""

    @property
    def locomotion(self) -> Rules:
        """The defaults of [locomotion]. A script states no format, so it keeps those of the first."""
        return self.minds.village.locomotion if self.minds.village else FORMAT_1_LOCOMOTION

    def traits(self, id: str) -> dict[str, Any]:
        return self.minds.village.traits(id) if self.minds.village and id in self.minds.village else {}

    def properties(self) -> dict[str, dict[str, Any]]:
        """Return the custom properties for each agent's rig: its recording, and a villager's diary."""
        village, window, properties = self.minds.village, self.record.window, {}
        for row, agent in enumerate(self.record.agents if window else ()):
            own: dict[str, Any] = {RECORDING: recording_to_data(self.undirected.recording(row))}
            if village and window and agent.id in village:
                own[DIARY] = village.diary(agent.id, *window.times[[0, -1]].tolist())
            properties[agent.id] = own
        return properties

    def log_files(self, loaded: LoadedSpecies, recipe: Recipe, settings: Settings) -> dict[str, bytes]:
        """Return life.json and a village's chart, by file name."""
        village, window = self.minds.village, self.record.window
        files = village.files(self.record) if village and (settings.bake or settings.chart) else {}
        top = {
            "version": VERSION,
            "species": loaded.species.name,
            "seed": recipe.seed,
            "mind": self.minds.kind,
            "seconds": 60 * settings.minutes,
            "baked": window and window.times[[0, -1]],
            "files": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
            "notes": [f"{note.grade}: {note}" for note in self.notes],
        }
        return {LIFE: life_json(self.record, top, self.traits), **files}


def run_steps(
    loaded: LoadedSpecies,
    recipe: Recipe,
    settings: Settings,
    scenery: Scenery,
    people: Sequence[Individual],
    mind: Path | MindMaker | None = None,
    standing: Mapping[str, Start] | None = None,
    notes: Sequence[Diagnostic] = (),
) -> Steps[RunResult]:
    """Let the people live in the scenery.

    `mind` is a script or its function. `standing` gives, by id, where some agents begin.
    `notes` are the caller's diagnostics so far, which are reported and logged with the run's own.
    """
    settings.check_size(len(people))
    script = mind if isinstance(mind, Path) else None
    maker = load_script(mind) if isinstance(mind, Path) else mind
    agents = yield from _agents(loaded, recipe, people, settings.speed)
    widest, seconds = max(agent.radius for agent in agents), 60 * settings.minutes
    world = yield from computed("Finding the ways", partial(World, scenery, widest))
    with blaming(script):
        manner: dict[str, Any] = {
            "under_way": settings.under_way,
            "gestures": loaded.template.anatomy.upright,
        }
        plain = partial(walkers, seed=recipe.seed, placed=standing or (), **manner)
        is_village = scenery.institution and not maker and not walks(settings.mind, scenery, recipe)
        for name, place in scenery.places.items() if is_village else ():
            if place.annotation and len(place.stands):  # Founding it needs the way to each, which is kept.
                yield from computed("Finding the ways", partial(world.to_place, name))
        minds = minds_of(world, agents, recipe, settings.mind, maker, plain)
        starts = [(standing or {}).get(a.id, start) for a, start in zip(agents, minds.starts, strict=True)]
        simulation = Simulation(
            world,
            agents,
            minds.minds,
            seconds,
            settings.window(len(agents)),
            starts=starts,
            seed=recipe.seed,
            sight=settings.sight,
            step=settings.step,
            interval=settings.track_interval,
        )
        while not simulation.done:
            yield Progress("Simulating", int(simulation.tick * simulation.step), round(seconds))
            simulation.advance(int(np.clip(_AGENT_STEPS // len(agents), 1, 100)))
    undirected = simulation.record()
    record = with_part_clips(undirected, scenery.parts)
    notes = [*notes, *record.notes, *(minds.village.notes if minds.village else ())]
    if record.window and not settings.bake_minutes and record.window.times[-1] < seconds - 1:
        first, last = record.window.times[[0, -1]] / 60
        reason = f"only minutes {first:g} to {last:.3g} are baked. Say how many minutes to bake, for more."
        notes.append(Diagnostic("note", "The bake", reason))
    if settings.chart and not minds.village:
        notes.append(Diagnostic("warning", CHART, "only a village has a chart."))
    report(notes)
    return RunResult(record, minds, tuple(notes), undirected)


def _agents(
    loaded: LoadedSpecies, recipe: Recipe, people: Sequence[Individual], speed: float
) -> Steps[list[Agent]]:
    rules = check_tables(recipe)[0]
    name = rules.gaits[0].clip
    clips, _ = yield from clip_steps(loaded, recipe, replace(rules, idle=name, gaits=rules.gaits[:1]), ())
    families, agents = households(people), []
    for done, person in enumerate(people):
        yield Progress("Measuring the bodies", done, len(people))
        body = develop(loaded.compiled, person.genes, person.sex, person.age)
        agent = agent_of(person, body, loaded.template, clips[name].clip, families.get(person.id, ""))
        agents.append(replace(agent, speed=round(agent.speed * speed, 3)))
    return agents
