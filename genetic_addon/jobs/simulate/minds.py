"""Choosing the agents' minds: the walkers', the village's, or those of a script that the user names."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from ...diagnostics import GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import MINDS, with_entries
from ...life.messages import Mind
from ...life.navigation.start_positions import Start
from ...life.record import Agent
from ...life.scenery import Scenery
from ...life.walkers import spread_starts, walkers
from ...life.world import World
from ..arguments import as_path
from .village import Village, village_of

MindMaker: TypeAlias = Callable[[Agent, Scenery], Mind | None]
"""A function that is called once for each agent. If it returns None, that agent is a plain walker."""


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


def minds_of(
    world: World, agents: Sequence[Agent], recipe: Recipe, kind: str, maker: MindMaker | None
) -> Minds:
    if maker:
        return _scripted(world, agents, recipe.seed, maker)
    village = None if kind == "walk" else village_of(recipe, world.scenery, agents, world.travel)
    if village:
        return Minds("village", village.minds, village.starts, village)
    if kind == "village":
        raise GeneticError("The set has no institution for a village to live by. Give one, or let them walk.")
    return Minds("walk", *walkers(world, agents, recipe.seed))


def _scripted(world: World, agents: Sequence[Agent], seed: int, maker: MindMaker) -> Minds:
    made = [maker(agent, world.scenery) for agent in agents]
    mindless = [agent for agent, mind in zip(agents, made, strict=True) if mind is None]
    plain = iter(walkers(world, mindless, seed)[0])
    minds = [next(plain) if mind is None else mind for mind in made]
    starts = []
    for agent, mind, usual in zip(agents, minds, spread_starts(world, agents), strict=True):
        for name in ("think", "wake", "watching"):
            if not hasattr(mind, name):
                remedy = "Give it think, wake and watching."
                raise GeneticError(f"The mind of {agent.name} has no '{name}'. {remedy}")
        start = getattr(mind, "start", None) or usual
        given = (start, None) if isinstance(start, str) else start
        if start and not (isinstance(given, tuple) and len(given) == (2 if isinstance(start[0], str) else 3)):
            remedy = "Give a place's name, or (x, y, heading)."
            raise GeneticError(f"{agent.name} is to start at {start!r}. {remedy}")
        starts.append(given)
    return Minds("script", minds, starts)
