"""What a job tells its caller when it does not simply succeed."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class GeneticError(Exception):
    """A mistake that the user can mend. The message is one line naming the cause and the remedy."""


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
