"""The `genetic` command."""

from .commands import BAD_INPUT, main, run

__all__ = ["BAD_INPUT", "main", "run"]
