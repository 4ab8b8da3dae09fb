"""What a villager felt, planned and did over time, kept on its rig for the panel to show."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...diagnostics import GeneticError
from .drives import HALF_LIFE, HOUR, Drives

FORMAT = 1
DIARY = "genetic_life"
"""The custom property that holds the diary on a rig."""
_LARGEST = 1e30
_SETTLED = 0.25
"""The seconds after which an agent that starts on its stand knows that it has arrived."""


@dataclass(frozen=True)
class Entry:
    time: float
    needs: Mapping[str, float]
    slopes: Mapping[str, float]
    """By how much each need grows in a second."""
    emotions: Mapping[str, float]
    goods: Mapping[str, int]
    plan: Sequence[str]
    step: int
    doing: str
    why: str


class Notebook:
    """Collects a run's entries as flat tuples, since the garbage collector is slow with many objects."""

    def __init__(self, drives: Drives, goods: Mapping[str, int]) -> None:
        self._drives, self._goods = drives, goods
        self._rows: list[tuple[Any, ...]] = []

    def write(self, time: float, plan: Sequence[str], step: int, doing: str, why: str) -> None:
        """Add an entry, with the drives and the goods as they are now."""
        values = (value for each in self._state() for value in each.values())
        self._rows.append((time, step, doing, why, *values, *plan))

    def _state(self) -> tuple[Mapping[str, Any], ...]:
        return self._drives.levels, self._drives.slopes, self._drives.emotions, self._goods

    def entries(self) -> list[Entry]:
        found = []
        for time, step, doing, why, *rest in self._rows:
            values = iter(rest)
            needs, slopes, emotions, goods = ({name: next(values) for name in each} for each in self._state())
            owned = {good: count for good, count in goods.items() if count}
            found.append(Entry(time, needs, slopes, emotions, owned, list(values), step, doing, why))
        return found


@dataclass(frozen=True)
class Diary:
    role: str
    hour: float
    """The hour of the day at time 0."""
    start: float
    """The time at the first frame."""
    entries: Sequence[Entry]

    def at(self, seconds: float) -> Entry:
        """Return the villager's state this many seconds after the first frame."""
        entry = self.entries[self._index(time := self.start + max(seconds, 0))]
        passed = max(time - entry.time, 0)
        needs = {name: max(level + entry.slopes[name] * passed, 0) for name, level in entry.needs.items()}
        emotions = {name: level * 0.5 ** (passed / HALF_LIFE) for name, level in entry.emotions.items()}
        return replace(entry, time=time, needs=needs, emotions=emotions)

    def _index(self, time: float) -> int:
        return max(bisect_right(self.entries, max(time, _SETTLED), key=lambda entry: entry.time) - 1, 0)

    def text(self, end: float) -> str:
        """Encode the diary as JSON, with the entries from the first frame up to the time `end`."""
        entries = self.entries[self._index(self.start) : self._index(end) + 1]
        return json.dumps({"format": FORMAT, **vars(self), "entries": list(map(asdict, entries))})


def clock(hour: float, time: float = 0.0) -> str:
    minutes = int(hour * 60 + time / HOUR * 60 + 1e-6)
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def _check(diary: Diary) -> None:
    """Check every entry now, since the panel may ask for any of them while it draws."""
    numbers, words = [diary.hour, diary.start, diary.entries[0].time], [diary.role]
    for entry in diary.entries:
        slopes = map(entry.slopes.__getitem__, entry.needs)
        numbers += (entry.time, entry.step, *entry.needs.values(), *slopes)
        numbers += (*entry.emotions.values(), *entry.goods.values())
        words += (entry.doing, entry.why, *entry.plan)
    if not (all(abs(number) < _LARGEST for number in numbers) and all(type(word) is str for word in words)):
        raise ValueError("a number is out of range, or a text is none")


def read_diary(text: str) -> Diary:
    try:
        data: dict[str, Any] = json.loads(text)
        if data.pop("format") > FORMAT:
            raise GeneticError("This life was written by a newer version. Update Genetic Characters.")
        diary = Diary(**{**data, "entries": [Entry(**entry) for entry in data["entries"]]})
        _check(diary)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise GeneticError("The record of this agent's life is damaged. Simulate again.") from error
    return diary
