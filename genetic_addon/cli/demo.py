"""The `demo` command."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Any

from ..formats.godot.scene import write_project
from ..formats.recipe.options import Recipe
from ..formats.recipe.simulation import with_entries
from ..scene.simulation.simulation_folder import simulate_steps
from ..wording import counted
from .flags import add_flag
from .terminal import shown

_COUNT = 300
_SIMULATION = {"minutes": 3.0, "bake_from": 1.0, "bake_minutes": 2.0}
"""In the first minute, which is not shown, the villagers leave their doors."""


def add_demo(command: Any) -> None:
    parser = command(
        "demo", _demo, "Write a Godot project: the village with its people, and a camera to fly."
    )
    add_flag(parser, "out")
    add_flag(parser, "count", help=f"how many people (default {_COUNT})")
    for name in ("seed", "overwrite"):
        add_flag(parser, name)


def _demo(recipe: Recipe, given: argparse.Namespace) -> None:
    count = _COUNT if given.count is None and recipe.count == Recipe.count else recipe.count
    usual = {} if "simulation" in recipe.tables else _SIMULATION
    recipe = with_entries(replace(recipe, count=count, engine="godot", instanced=True), "simulation", **usual)
    life = shown(simulate_steps(recipe))
    if life.crowd and life.crowd.engine_scene:
        project = write_project(life.crowd.engine_scene)
        print(
            f"Wrote the village with {counted(life.agents, 'agent')}. Open {project} in Godot, and press F5."
        )
