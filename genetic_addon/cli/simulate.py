"""The `simulate` command."""

from __future__ import annotations

import argparse
from typing import Any

from ..formats.recipe.options import ENGINE, Recipe
from ..formats.recipe.simulation import Settings, with_entries
from ..jobs.arguments import as_path
from ..jobs.simulate.minds import with_mind
from ..scene.simulation.simulation_folder import simulate_steps
from ..wording import counted
from .flags import add_flag, add_group
from .terminal import print_paths, shown

_OPTIONS = {
    "count": "how many agents (default {default})",
    "seed": "the same seed gives the same run (default {default})",
    "generations": "with more than 1, parents walk with their children (default {default})",
    "variety": "how unlike they look: 0.4 for siblings, 1 as usual, 2 for caricatures",
    "founders": "a genome file whose founders breed the agents",
    "genomes": "a genome file whose characters are the agents",
    "clips": "a file with Idle, Walk, Run or an act",
    "actions": "an action of a clip file or the source",
    "workers": "processes that write the characters' files (default {default})",
    "overwrite": "replace another run, or files that were changed",
}
"""The options of a crowd that a simulation has too, each with its help here."""
_NUMBERS = (
    ("--minutes", "M", f"how long they live (default {Settings.minutes:g}; a day is 1440)"),
    ("--bake-from", "MIN", "the minute at which the baked stretch begins (default 0)"),
    ("--bake-minutes", "M", "how long the baked stretch is (default: all of a short run)"),
    ("--scale", "X", "a factor on the characters' size (default: 1, or what fits the sample village)"),
)


def add_simulate(command: Any) -> None:
    parser = command("simulate", _simulate, "Breed a crowd, let it live in a set, and bake what it does.")
    add = parser.add_argument
    add_flag(parser, "out")
    about = "the set (default: SOURCE or the open file if it is marked, or else the sample village)"
    add("--scene", dest="set_file", metavar="FILE.blend", help=about)
    about = "walk, village, or a Python file (default: village if the set has one)"
    add("--mind", metavar="MIND", help=about)
    about = "the village's roles and scenes, in place of the set's own"
    add("--institution", metavar="FILE.toml", help=about)
    for flag, metavar, about in _NUMBERS:
        add(flag, type=float, metavar=metavar, help=about)
    add("--no-bake", dest="bake", action="store_false", default=None, help="write only life.json")
    about = "with --no-bake, also write the village's day chart"
    add("--chart", action="store_true", default=None, help=about)
    for name, about in _OPTIONS.items():
        add_flag(parser, name, help=about)
    add_group(parser, ENGINE)


def _simulate(recipe: Recipe, given: argparse.Namespace) -> None:
    names = ("minutes", "bake", "bake_from", "bake_minutes", "scale", "chart")
    flags = {name: getattr(given, name) for name in names}
    recipe = with_entries(recipe, "simulation", scene=as_path(given.set_file), **flags)
    recipe = with_entries(recipe, "village", institution=as_path(given.institution))
    life = shown(simulate_steps(*with_mind(recipe, given.mind)))
    print(f"Simulated {counted(life.agents, 'agent')}, logged in {life.log}")
    print_paths({"Scene": life.scene, "For an engine": life.fbx})
    if life.crowd:
        print_paths({"Open in Godot": life.crowd.engine_scene, "Crowd": life.crowd.manifest})
    print_paths({"Chart": life.chart})
