"""Choosing the agents' minds: the walkers', the village's, or those of a script that the user names."""

from __future__ import annotations

import contextlib
import importlib.machinery
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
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
from ..paths import as_path
from .village import Village, village_of

MindMaker: TypeAlias = Callable[[Agent, Scenery], Mind | None]
"""Called once for each agent. None leaves that one a plain walker."""
_MODULE = "genetic_mind_script"


@dataclass(frozen=True)
class Minds:
    kind: str
    minds: Sequence[Mind]
    starts: Sequence[Start]
    village: Village | None = None


def with_mind(
    recipe: Recipe, mind: str | os.PathLike[str] | MindMaker | None
) -> tuple[Recipe, Path | MindMaker | None]:
    """A built-in mind is a setting of the recipe. A script is kept apart, so that no recipe can run one."""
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
    plain = iter(
        walkers(world, [agent for agent, mind in zip(agents, made, strict=True) if mind is None], seed)[0]
    )
    minds = [next(plain) if mind is None else mind for mind in made]
    starts = []
    for agent, mind, usual in zip(agents, minds, spread_starts(world, agents), strict=True):
        for name in ("think", "wake", "watching"):
            if not hasattr(mind, name):
                raise GeneticError(
                    f"The mind of {agent.name} has no '{name}'. Give it think, wake and watching."
                )
        start = getattr(mind, "start", None) or usual
        starts.append((start, None) if isinstance(start, str) else start)
        if start and (
            not isinstance(starts[-1], tuple) or len(starts[-1]) != (2 if isinstance(start[0], str) else 3)
        ):
            raise GeneticError(
                f"{agent.name} is to start at {start!r}. Give a place's name, or (x, y, heading)."
            )
    return Minds("script", minds, starts)


def load_script(path: Path) -> MindMaker:
    """Runs the file, and returns its `mind`."""
    loader = importlib.machinery.SourceFileLoader(_MODULE, str(path))
    module = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(_MODULE, loader, origin=str(path))
    )
    module.__file__ = str(path)
    # Installed as an extension, the package has a longer name than the one that scripts import.
    package = __package__.rsplit(".", 2)[0]
    aliases = {f"genetic_addon{part}": sys.modules[package + part] for part in ("", ".life")}
    hidden = {name: sys.modules.get(name) for name in (*aliases, _MODULE)}
    sys.modules.update({**aliases, _MODULE: module})
    try:
        with blaming(path):
            loader.exec_module(module)
    finally:
        for name, before in hidden.items():
            if sys.modules.pop(name) and before:
                sys.modules[name] = before
    if not callable(maker := getattr(module, "mind", None)):
        raise GeneticError(
            f"{path} has no function 'mind'. Define mind(agent, scenery), which returns a mind."
        )
    return maker


@contextlib.contextmanager
def blaming(script: Path | None) -> Iterator[None]:
    """A fault in the user's script is told with its line, and not as one of ours."""
    try:
        yield
    except GeneticError:
        raise
    except Exception as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(script)]
        if isinstance(error, SyntaxError) and error.filename == str(script):
            lines.append(error.lineno)
        if not lines:
            raise
        raise GeneticError(
            f"{script}, line {lines[-1]}: {type(error).__name__}: {error}. Correct it there."
        ) from error
