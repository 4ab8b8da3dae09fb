"""Jobs run in steps, so that a command can draw a bar and a panel can stop on Esc, with no threads."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import ParamSpec, TypeAlias, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    task: str
    done: int = 0
    total: int = 0
    """0 where the task cannot be counted."""


Steps: TypeAlias = Generator[Progress, None, Result]
"""A running job. Closing it cancels it, and it clears up after itself."""
Watcher: TypeAlias = Callable[[Progress], None]


def computed(task: str | Progress, work: Callable[[], Result]) -> Steps[Result]:
    """Report a task, which lets the job be stopped, and then return what `work` gives."""
    yield Progress(task) if isinstance(task, str) else task
    return work()


def reporting(progress: Progress, work: Generator[None, None, Result]) -> Steps[Result]:
    """Report the same progress at each pause of some work."""
    with contextlib.closing(work):
        try:
            while True:
                next(work)
                yield progress
        except StopIteration as end:
            result: Result = end.value
            return result


def finish(steps: Generator[Progress | None, None, Result], watcher: Watcher | None = None) -> Result:
    """Run a job to its end. An exception from the watcher cancels it."""
    with contextlib.closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as end:
                return end.value
            if watcher and progress:
                watcher(progress)
