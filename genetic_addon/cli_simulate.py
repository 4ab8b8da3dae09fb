"""The `simulate` command."""

from typing import Any


def add_simulate(command: Any) -> None:
    """`command(name, action, about)` adds a command that has a source and a recipe, and returns its parser."""
