"""The flags of a recipe's options, made from their descriptions in formats/recipe/options.py."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Any

from ..formats.recipe.options import OPTIONS, USUAL_LODS, Group, Recipe

_BY_KIND: dict[str, dict[str, Any]] = {
    "integer": {"type": int},
    "number": {"type": float},
    "paths": {"action": "append"},
    "texts": {"action": "append"},
    "lods": {"nargs": "?", "const": USUAL_LODS},
}
_BY_DEFAULT = {False: "store_true", True: "store_false", None: argparse.BooleanOptionalAction}


def add_group(parser: argparse.ArgumentParser, group: Group) -> None:
    """Add the flags of all the options in a group, under its title if it has one."""
    section = parser.add_argument_group(group.title) if group.title else parser
    for name, option in OPTIONS.items():
        if option.flag and option.group is group:
            add_flag(section, name)


def add_flag(parser: Any, name: str, **wording: str) -> None:
    """Add one option's flag, which parses as None if it is left out. A command may reword its `help`."""
    option, default = OPTIONS[name], getattr(Recipe, name)
    assert option.flag, f"{name} is described without a flag"
    flag = replace(option.flag, **wording)
    if option.kind == "boolean":
        parsing: dict[str, Any] = {"action": _BY_DEFAULT[default], "default": None}
    elif option.choices:
        parsing = {"type": str.lower, "choices": tuple(option.choices)}
    else:
        parsing = {"metavar": flag.metavar, **_BY_KIND.get(option.kind, {})}
    spelling = flag.name or f"--{name.replace('_', '-')}"
    parser.add_argument(spelling, dest=name, help=flag.help.format(default=default), **parsing)
