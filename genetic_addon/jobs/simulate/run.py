"""A crowd living in a set, up to its record: what the command and the panel share."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...body.develop.character import develop
from ...diagnostics import Diagnostic
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import Settings
from ...formats.simulation.life_json import life_json
from ...genetics import Individual
from ...life.agents import agent_of, households
from ...life.navigation.start_positions import Start
from ...life.record import Agent, Record
from ...life.scenery import Scenery
from ...life.simulation import Simulation
from ...life.village.diary import DIARY
from ...life.world import World
from ...version import VERSION
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from ..source import sample_file
from .clips import clip_steps
from .minds import MindMaker, Minds, blaming, load_script, minds_of
from .performance import check_tables

_AGENT_STEPS = 4000
"""Between two reports of progress."""


@dataclass(frozen=True, eq=False)
class Lived:
    record: Record
    minds: Minds
    notes: tuple[Diagnostic, ...]

    def traits(self, id: str) -> dict[str, Any]:
        return self.minds.village.traits(id) if self.minds.village else {}

    def properties(self) -> dict[str, dict[str, Any]]:
        """For each agent's rig, what the Village panel shows."""
        village, window = self.minds.village, self.record.window
        if not (village and window):
            return {}
        first, last = window.times[[0, -1]].tolist()
        return {agent.id: {DIARY: village.diary(agent.id, first, last)} for agent in self.record.agents}

    def as_json(
        self, loaded: LoadedSpecies, recipe: Recipe, settings: Settings, files: Mapping[str, bytes]
    ) -> bytes:
        """`files` are written beside it."""
        window = self.record.window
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
        return life_json(self.record, top, self.traits)


def sample_village() -> Path:
    return sample_file().with_name("village.blend")


def living_steps(
    loaded: LoadedSpecies,
    recipe: Recipe,
    settings: Settings,
    scenery: Scenery,
    people: Sequence[Individual],
    mind: Path | MindMaker | None = None,
    standing: Mapping[str, Start] | None = None,
) -> Steps[Lived]:
    """`mind` is a script, or what one defines. `standing` is where some are to begin, by id."""
    settings.check_size(len(people))
    script = mind if isinstance(mind, Path) else None
    maker = load_script(mind) if isinstance(mind, Path) else mind
    agents = yield from _agents(loaded, recipe, people, settings.speed)
    yield Progress("Finding the ways")
    world, seconds = World(scenery, max(agent.radius for agent in agents)), 60 * settings.minutes
    with blaming(script):
        minds = minds_of(world, agents, recipe, settings.mind, maker)
        starts = [
            (standing or {}).get(agent.id, start) for agent, start in zip(agents, minds.starts, strict=True)
        ]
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
    record = simulation.record()
    notes = [*record.notes, *(minds.village.notes if minds.village else ())]
    if record.window and not settings.bake_minutes and record.window.times[-1] < seconds - 1:
        first, last = record.window.times[[0, -1]] / 60
        reason = f"only minutes {first:g} to {last:.3g} are baked. Say how many minutes to bake, for more."
        notes.append(Diagnostic("note", "The bake", reason))
    return Lived(record, minds, tuple(notes))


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
