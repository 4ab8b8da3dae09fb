"""Phrases that many messages share."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from os.path import commonprefix


def listing(names: Iterable[str], most: int = 6) -> str:
    """A few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or else lists a few."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    # A slip in one word of a long name, or a word left out, is far from the whole name.
    by_word = {word: whole for whole in reversed(by_folded) for word in whole.split("_")}
    if not difflib.get_close_matches(name.casefold(), nearest, cutoff=0.75):
        words = difflib.get_close_matches(name.casefold(), by_word, n=1, cutoff=0.8)
        nearest = [by_word[word] for word in words] or nearest
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = [name for name in by_folded.values() if name]
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:12])}{', ...' if len(names) > 12 else ''}."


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
