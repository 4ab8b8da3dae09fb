"""The `simulate` command."""

from __future__ import annotations

import argparse
from typing import Any

from ..formats.recipe import Recipe
from ..formats.recipe.simulation import Settings, with_entries
from ..jobs.paths import as_path
from ..jobs.simulate.folder import simulate_steps
from ..jobs.simulate.minds import with_mind
from ..wording import counted
from .crowd import add_engine_options
from .terminal import shown

_NUMBERS = (
    ("--count", int, "N", f"how many agents (default {Recipe.count})"),
    ("--seed", int, "S", f"the same seed gives the same run (default {Recipe.seed})"),
    ("--generations", int, "G", "with more than 1, parents walk with their children (default 1)"),
    ("--minutes", float, "M", f"how long they live (default {Settings.minutes:g}; a day is 1440)"),
    ("--bake-from", float, "MIN", "the minute at which the baked stretch begins (default 0)"),
    ("--bake-minutes", float, "M", "how long the baked stretch is (default: all of a short run)"),
    ("--scale", float, "X", "a factor on the characters' size (default: 1, or what fits the sample village)"),
)


def add_simulate(command: Any) -> None:
    """`command(name, action, about)` adds a command with a source and a recipe, and returns its parser."""
    parser = command("simulate", _simulate, "Breed a crowd, let it live in a set, and bake what it does.")
    add = parser.add_argument
    add("--out", metavar="DIR", help="the folder to write")
    add(
        "--scene",
        dest="set_file",
        metavar="FILE.blend",
        help="the set (default: SOURCE or the open file if it is marked, or else the sample village)",
    )
    add(
        "--mind", metavar="MIND", help="walk, village, or a Python file (default: village if the set has one)"
    )
    add(
        "--institution", metavar="FILE.toml", help="the village's roles and scenes, in place of the set's own"
    )
    for flag, kind, metavar, about in _NUMBERS:
        add(flag, type=kind, metavar=metavar, help=about)
    add("--no-bake", dest="bake", action="store_false", default=None, help="write only life.json")
    add(
        "--chart",
        action="store_true",
        default=None,
        help="with --no-bake, also write the village's day chart",
    )
    add("--clip", dest="clips", action="append", metavar="FILE", help="a file with Idle, Walk, Run or an act")
    add(
        "--action",
        dest="actions",
        action="append",
        metavar="NAME",
        help="an action of a clip file or the source",
    )
    add("--workers", type=int, metavar="N", help="processes that write the characters' files (default 1)")
    add("--founders", metavar="FILE", help="a genome file whose founders breed the agents")
    add("--genomes", metavar="FILE", help="a genome file whose characters are the agents")
    add(
        "--overwrite",
        action="store_true",
        default=None,
        help="replace another run, or files that were changed",
    )
    add_engine_options(parser)


def _simulate(recipe: Recipe, given: argparse.Namespace) -> None:
    names = ("minutes", "bake", "bake_from", "bake_minutes", "scale", "chart")
    flags = {name: getattr(given, name) for name in names}
    recipe = with_entries(recipe, "simulation", scene=as_path(given.set_file), **flags)
    recipe = with_entries(recipe, "village", institution=as_path(given.institution))
    life = shown(simulate_steps(*with_mind(recipe, given.mind)))
    print(f"Simulated {counted(life.agents, 'agent')}, logged in {life.log}")
    crowd = life.crowd and life.crowd.manifest
    for what, path in (
        ("Scene", life.scene),
        ("For an engine", life.fbx),
        ("Open in Godot", life.crowd and life.crowd.engine_scene),
        ("Crowd", crowd),
        ("Chart", life.chart),
    ):
        if path:
            print(f"{what}: {path}")
