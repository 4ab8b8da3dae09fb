"""Splits and interprets the names that artists give to keys, parts, materials and bones."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import count

_LETTERS = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+"
_SHORTEST_INSIDE = 5


def split_words(name: str, *, numbers_apart: bool) -> tuple[str, ...]:
    """Split a name into lower-case words. A number stays on the word before it, unless `numbers_apart`."""
    word = _LETTERS if numbers_apart else rf"(?:{_LETTERS})\d*"
    return tuple(found.lower() for found in re.findall(rf"{word}|\d+", name))


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """Split the name of a key, part or material: `noseWidth.L` and `Nose_Width_l` give (nose, width, l)."""
    name = re.sub(r"\+$", " plus", re.sub(r"(?<=[\w ])-$", " minus", name))
    return split_words(name, numbers_apart=False)


def stems(name: str) -> set[str]:
    """Return the name's words without their numbers, each also without a plural s."""
    plain = {word.rstrip("0123456789") for word in words(name)} - {""}
    return plain | {word[:-1] for word in plain if word.endswith("s") and len(word) > 2}


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def meaning(name: str, table: Mapping[str, frozenset[str]]) -> str:
    """Return the table's first entry that has a word of the name, or else a long ending of one, or ""."""
    found = stems(name)
    exact = (entry for entry, known in table.items() if found & known)
    inside = (
        entry
        for entry, known in table.items()
        if any(word.endswith(part) for word in found for part in known if len(part) >= _SHORTEST_INSIDE)
    )
    return next(exact, "") or next(inside, "")


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return the name or, if it is taken, the first of `name_2`, `name_3` and so on that is not."""
    return next(option for n in count(1) if (option := name + (f"_{n}" if n > 1 else "")) not in taken)


def identifier(parts: Iterable[str], taken: Iterable[str] = ()) -> str:
    """Join words into a gene name that rules can use, and that is not among those `taken`."""
    name = "_".join(parts) or "gene"
    name = f"key_{name}" if name[0].isdigit() else name
    return unused_name(name, {*taken, "sex", "age"})
