"""Long work in Blender is a generator that pauses where nothing is half done, so that a job can yield."""

from __future__ import annotations

from collections.abc import Generator
from typing import TypeVar

_Result = TypeVar("_Result")


def finished(work: Generator[None, None, _Result]) -> _Result:
    """Do the work without its pauses."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: _Result = end.value
        return result
