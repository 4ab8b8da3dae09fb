"""Telling from its name that a mesh is one level of detail among several."""

from __future__ import annotations

import re

from ..words import words

_NUMBERED = re.compile(r"(?:(?<![A-Za-z])[Ll]od|(?<![A-Z])LOD|(?<=[a-z])Lod)[ _.-]?(\d{1,2})(?!\d)")
_WORDED = re.compile(r"(?<![a-z])(hi|high|mid|medium|low|ultralow)[ _-]?poly", re.IGNORECASE)
_WORD_LEVELS = {"hi": 0, "high": 0, "mid": 1, "medium": 1, "low": 2, "ultralow": 3}


def numbered_level(name: str) -> int | None:
    """2 for `man_LOD2`, `lod_2` or `BodyLod2`."""
    found = _NUMBERED.search(name)
    return int(found[1]) if found else None


def worded_level(name: str) -> int | None:
    """2 for `man_lowpoly`. Only a finer namesake shows that this means a level and not a style."""
    found = _WORDED.search(name)
    return _WORD_LEVELS[found[1].lower()] if found else None


def without_level(name: str) -> tuple[str, ...]:
    """The words that all levels of one mesh share."""
    return words(_WORDED.sub(" ", _NUMBERED.sub(" ", re.sub(r"\.\d{3}$", "", name))))
