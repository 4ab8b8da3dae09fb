"""Choosing the agents' minds: the walkers', the village's, or those of a script that the user names."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import MINDS, with_entries
from ...life.direction.zones import Part
from ...life.messages import Mind
from ...life.navigation.start_positions import Start
from ...life.record import Agent
from ...life.scenery import Scenery
from ...life.walkers import repeating, spread_starts
from ...life.world import World
from ..arguments import as_path
from .village import Village, village_of

MindMaker: TypeAlias = Callable[[Agent, Scenery], Mind | None]
"""A function that is called once for each agent. If it returns None, that agent is a plain walker."""
Walkers: TypeAlias = Callable[[World, Sequence[Agent]], tuple[Sequence[Mind], Sequence[Start]]]
"""A function that gives agents the plain mind, and says where they begin."""


@dataclass(frozen=True)
class Minds:
    kind: str
    minds: Sequence[Mind]
    starts: Sequence[Start]
    village: Village | None = None


def with_mind(
    recipe: Recipe, mind: str | os.PathLike[str] | MindMaker | None
) -> tuple[Recipe, Path | MindMaker | None]:
    """Put a built-in mind into the recipe. A script is returned apart, so that no recipe can run one."""
    if mind is None or callable(mind):
        return recipe, mind
    if isinstance(mind, str) and mind.lower() in MINDS:
        return with_entries(recipe, "simulation", mind=mind), None
    if not (script := as_path(mind)) or not script.is_file():
        raise GeneticError(f"There is no mind '{mind}'. Give walk, village, or the path of a Python file.")
    return recipe, script


def walks(kind: str, scenery: Scenery, recipe: Recipe) -> bool:
    """Return whether the village is ruled out. Left to choose, a set with zones is no village."""
    given = recipe.tables.get("village", {})
    chosen = isinstance(given, Mapping) and "institution" in given
    return kind == "walk" or (kind == "auto" and bool(scenery.zones) and not chosen)


def minds_of(
    world: World, agents: Sequence[Agent], recipe: Recipe, kind: str, maker: MindMaker | None, plain: Walkers
) -> Minds:
    """Give everyone a mind. The pinned always repeat, and those who are sent somewhere always walk."""
    parts = {agent.id: world.scenery.parts.get(agent.id, Part()) for agent in agents}
    own = {id: repeating(part.recording) for id, part in parts.items() if part.recording}
    minds: dict[str, tuple[Mind, Start]] = {id: (mind, None) for id, mind in own.items()}
    free = [agent for agent in agents if agent.id not in own and not parts[agent.id].place]
    village = None
    if maker:
        minds |= _scripted(world, free, maker)
    elif free and not walks(kind, world.scenery, recipe):
        village = village_of(recipe, world.scenery, free, world.travel)
        if village is None and kind == "village":
            remedy = "Give one, or let them walk."
            raise GeneticError(f"The set has no institution for a village to live by. {remedy}")
    if village:
        minds |= zip((one.id for one in free), zip(village.minds, village.starts, strict=True), strict=True)
        if world.scenery.zones:
            reason = "villagers live by their own plans, so only those who are sent to a zone go there."
            world.notes.append(Diagnostic("note", "The zones", reason))
    rest = [agent for agent in agents if agent.id not in minds]
    minds |= zip((agent.id for agent in rest), zip(*plain(world, rest), strict=True), strict=True)
    chosen = [minds[agent.id] for agent in agents]
    kind = "script" if maker else "village" if village else "walk"
    return Minds(kind, [mind for mind, _ in chosen], [start for _, start in chosen], village)


def _scripted(world: World, agents: Sequence[Agent], maker: MindMaker) -> dict[str, tuple[Mind, Start]]:
    """Return, by id, the minds that a script makes and where they begin."""
    made = {}
    for agent, usual in zip(agents, spread_starts(world, agents), strict=True):
        if (mind := maker(agent, world.scenery)) is None:
            continue
        for name in ("think", "wake", "watching"):
            if not hasattr(mind, name):
                remedy = "Give it think, wake and watching."
                raise GeneticError(f"The mind of {agent.name} has no '{name}'. {remedy}")
        start = getattr(mind, "start", None) or usual
        given = (start, None) if isinstance(start, str) else start
        if start and not (isinstance(given, tuple) and len(given) == (2 if isinstance(start[0], str) else 3)):
            remedy = "Give a place's name, or (x, y, heading)."
            raise GeneticError(f"{agent.name} is to start at {start!r}. {remedy}")
        made[agent.id] = mind, given
    return made
