"""All that a job tells its user beside its result: one error, or any number of warnings and notes.

Code at any depth calls `report` or `warn`. The command, an operator and an API function each open one
`listening` block, and show what arrives in their own way.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from .wording import listing

Grade: TypeAlias = Literal["warning", "left out", "note"]


class GeneticError(Exception):
    """A mistake that the user can mend. The message is one line naming the cause and the remedy."""


class GeneticWarning(UserWarning):
    """Input that was read but was probably not meant. The message names it and the remedy in one line."""


@dataclass(frozen=True)
class Diagnostic:
    grade: Grade
    subject: str
    """The file, object, key, material or bone that it is about, if the reason does not name it."""
    reason: str
    suspect_input: bool = field(default=False, compare=False)
    """Whether a Python caller also gets it at once as a GeneticWarning, which it may turn into an error."""

    def __str__(self) -> str:
        return f"{self.subject}: {self.reason}" if self.subject else self.reason


Listener: TypeAlias = Callable[[Sequence[Diagnostic]], object]


def as_python_warnings(diagnostics: Sequence[Diagnostic]) -> None:
    """Raise a GeneticWarning for each that is about suspect input. This listens when nobody else does."""
    for diagnostic in diagnostics:
        if diagnostic.suspect_input:
            warnings.warn(str(diagnostic), GeneticWarning, stacklevel=4)


_listener: ContextVar[Listener] = ContextVar("listener", default=as_python_warnings)


def report(diagnostics: Iterable[Diagnostic]) -> None:
    """Send diagnostics to whoever is listening."""
    _listener.get()(list(diagnostics))


def warn(reason: str) -> None:
    """Report input that was accepted, but was probably not meant."""
    report([Diagnostic("warning", "", reason, suspect_input=True)])


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Give the listener what is reported inside, each diagnostic once. A job must not yield inside it."""
    heard: set[Diagnostic] = set()

    def hear(diagnostics: Sequence[Diagnostic]) -> None:
        new = [one for one in dict.fromkeys(diagnostics) if one not in heard]
        heard.update(new)
        listener(new)

    token = _listener.set(hear)
    try:
        yield
    finally:
        _listener.reset(token)


@contextlib.contextmanager
def about(subject: object) -> Iterator[None]:
    """Name a file in all that is reported inside. If an error ends the block, nothing is reported."""
    found: list[Diagnostic] = []
    with listening(found.extend):
        yield
    report(replace(one, subject=str(subject), reason=str(one)) for one in found)


def gathered(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One diagnostic for each reason, which lists all its subjects."""
    subjects: dict[tuple[Grade, str], list[str]] = {}
    for one in diagnostics:
        subjects.setdefault((one.grade, one.reason), []).append(one.subject)
    return [Diagnostic(grade, listing(names), reason) for (grade, reason), names in subjects.items()]
