"""Input that is accepted, but was probably not meant. It travels as a Python warning, from any depth."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any


class GeneticWarning(UserWarning):
    """The message is one line naming what was passed over or guessed, and the remedy."""


def doubt(message: str) -> None:
    warnings.warn(message, GeneticWarning, stacklevel=2)


@contextlib.contextmanager
def doubts_to(tell: Callable[[str], object]) -> Iterator[None]:
    """Give each doubt raised inside to `tell`, once. Other warnings go their usual way."""
    usual, told = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, GeneticWarning):
            usual(message, category, *place, **more)
        elif str(message) not in told:
            told.add(str(message))
            tell(str(message))

    with warnings.catch_warnings(action="always", category=GeneticWarning):
        warnings.showwarning = show
        yield
