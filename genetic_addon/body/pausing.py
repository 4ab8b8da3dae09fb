"""Long computations pause between their stages, so that the job which runs one can be stopped."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

_Result = TypeVar("_Result")
Work: TypeAlias = Generator[None, None, _Result]
"""It yields at each pause, and returns its result. A job runs it with `jobs.progress.reporting`."""


def finished(work: Work[_Result]) -> _Result:
    """Do the work without its pauses."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: _Result = end.value
        return result
