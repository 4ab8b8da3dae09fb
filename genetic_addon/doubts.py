"""Input that is accepted, but was probably not meant. It travels as a Python warning, from any depth."""

from __future__ import annotations

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator
from os.path import commonprefix
from typing import Any


class GeneticWarning(UserWarning):
    """The message is one line naming what was passed over or guessed, and the remedy."""


def doubt(message: str) -> None:
    warnings.warn(message, GeneticWarning, stacklevel=2)


def is_slip(name: str, other: str) -> bool:
    """Whether two names differ by one slip of the hand. `tribe_a` and `tribe_b`, or `g1` and `g2`, do not."""
    a, b = ("".join(re.findall(r"[^\W_]", text.casefold())) for text in (name, other))
    if a == b:
        return name != other
    head, tail = len(commonprefix([a, b])), len(commonprefix([a[::-1], b[::-1]]))  # noqa: RUF071
    tail = min(tail, len(a) - head, len(b) - head)
    ours, theirs = a[head : len(a) - tail], b[head : len(b) - tail]
    near = max(len(ours), len(theirs)) == 1 or (len(ours) == 2 and ours == theirs[::-1])
    numbered = re.search(r"\d", ours + theirs) or (not tail and re.search(r"[\W_]\w$|[a-z][A-Z]$", name))
    return near and max(len(a), len(b)) > 3 and not numbered


@contextlib.contextmanager
def doubts_about(subject: object) -> Iterator[None]:
    """Name a file in each doubt raised inside, unless an error ends the reading."""
    found: list[str] = []
    with doubts_to(found.append):
        yield
    for message in found:
        doubt(f"{subject}: {message}")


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
