"""What was understood, left out or mended while reading: collected first, and reported once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

Grade: TypeAlias = Literal["warning", "left out", "note"]


@dataclass(frozen=True)
class Note:
    grade: Grade
    subject: str
    """The object, key, material or bone."""
    reason: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.reason}"


def listing(names: Iterable[str], most: int = 6) -> str:
    """A few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def gathered(notes: Iterable[Note]) -> list[Note]:
    """One note for each reason, with all its subjects."""
    subjects: dict[tuple[Grade, str], list[str]] = {}
    for note in notes:
        subjects.setdefault((note.grade, note.reason), []).append(note.subject)
    return [Note(grade, listing(names), reason) for (grade, reason), names in subjects.items()]
