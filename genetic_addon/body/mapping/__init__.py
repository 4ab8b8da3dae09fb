"""Automatic mapping finds the genes that a character offers. Start at `species.py`."""

from .species import map_species  # noqa: F401
