"""Strict, typed reading of the tables in a recipe or a JSON file.

    table = Table(data, "[mutation]", ("level", "locked"))
    level = table.number("level", 0.05)

Unknown keys are refused at once. Letter case, spaces and hyphens in known keys and words do not
matter. Each getter returns its default if the key is missing.
"""

from __future__ import annotations

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from ...diagnostics import GeneticError
from ...genetics.genes import Colour, is_number
from ...genetics.palettes import from_code
from ...wording import suggestion

T = TypeVar("T")
DEEPEST = 32
"""How deeply lists and tables may be nested."""
_OUTER = ("format", "source", "count", "seed", "generations", "out", "rules", "clips", "actions", "engine")
"""Top-level keys that people add at the end of a file, where TOML puts them into the last table."""
_UNESCAPED = str.maketrans({"\\": "/", "\b": "/b", "\t": "/t", "\n": "/n", "\f": "/f", "\r": "/r"})
_PERCENTAGE = re.compile(r"\s*([-+]?\d+(?:[.,]\d+)?)\s*%\s*")


class EntryError(GeneticError):
    """A mistake in a table. `path` holds the keys that lead to it, and may end with the offending value."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


def folded(key: str) -> str:
    """Normalise a key or a word: letter case, spaces, hyphens and the spelling of "colour" do not count."""
    plain = unicodedata.normalize("NFKC", key).strip().casefold()
    return re.sub(r"[\s_-]+", "_", plain).replace("color", "colour").replace("’", "'")


def composed(name: str) -> str:
    """Join each accent to its letter, so that names which look the same breed the same children."""
    return unicodedata.normalize("NFC", name)


class Table:
    def __init__(
        self, data: Any, where: str, keys: Iterable[str] | None = None, path: tuple[str, ...] = ()
    ) -> None:
        """`where` names the table in messages, and the path of each of its errors starts with `path`.

        Without `keys`, any key is allowed and is kept as written.
        """
        self.where, self._path = where, path
        if not isinstance(data, Mapping):
            raise self.error(f"{where} is {_shown(data)}. Give a table of keys and values.")
        if keys is None:
            self._data = {key: value for key, value in data.items() if value is not None}
            return
        known, self._data = tuple(keys), {}
        for written, value in data.items():
            key = written if written in known else folded(str(written))
            if key not in known:
                advice = suggestion(str(written), known)
                if where.startswith("[") and key in _OUTER:
                    advice = "If it is for the whole file, move it above the first [table]."
                raise self.error(f"{where} has the unknown key '{written}'. {advice}", str(written))
            if key in self._data:
                raise self.error(f"{where} has the key '{key}' twice. Remove one.", str(written))
            if value is not None:
                self._data[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def items(self) -> list[tuple[str, Any]]:
        return list(self._data.items())

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self._data:
                raise self.error(f"{self.where} lacks the key '{key}'. Add it.")

    def raw(self, key: str, default: Any = None) -> Any:
        return self._data.get(key, default)

    def error(self, message: str, *path: str | int) -> EntryError:
        """Return an error that lies at `path` inside this table."""
        return EntryError(message, *self._path, *path)

    def wrong(self, key: str, wanted: str) -> EntryError:
        """Return the error for a key whose value is not what is `wanted`."""
        return self.error(f"In {self.where}, {key} is {_shown(self._data.get(key))}. Give {wanted}.", key)

    @contextlib.contextmanager
    def at(self, *path: str | int) -> Iterator[None]:
        """Give any error raised inside this `path` in the table."""
        try:
            yield
        except GeneticError as error:
            raise self.error(str(error), *path) from error

    def number(self, key: str, default: T) -> float | T:
        """Return a number, which may be written as a percentage such as "5%"."""
        if key not in self._data:
            return default
        value = self._data[key]
        if isinstance(value, str) and (match := _PERCENTAGE.fullmatch(value)):
            value = float(match[1].replace(",", ".")) / 100
        if not is_number(value):
            raise self.wrong(key, "a number, such as 0.5, with no quotes round it")
        return float(value)

    def within(self, key: str, default: float, low: float, high: float) -> float:
        """Return a number from `low` to `high`."""
        value = self.number(key, default)
        if key in self._data and not low <= value <= high:
            raise self.wrong(key, f"a number from {low:g} to {high:,g}")
        return value

    def integer(self, key: str, default: T) -> int | T:
        if key not in self._data:
            return default
        value = self._data[key]
        if not is_number(value) or value != int(value):
            raise self.wrong(key, "a whole number, such as 12, with no quotes round it")
        return int(value)

    def boolean(self, key: str, default: T) -> bool | T:
        if key in self._data and not isinstance(self._data[key], bool):
            raise self.wrong(key, "true or false, with no quotes round it")
        return self._data.get(key, default)

    def text(self, key: str, default: T) -> str | T:
        if key in self._data and not isinstance(self._data[key], str):
            raise self.wrong(key, "text in quotes")
        return self._data.get(key, default)

    def word(self, key: str, default: Any, words: Iterable[str]) -> Any:
        """Return the one of `words` that the value spells."""
        written = self.text(key, None)
        if written is None:
            return default
        known = {folded(word).replace("_", ""): word for word in words}
        if (word := known.get(folded(written).replace("_", ""))) is None:
            advice = suggestion(written, known.values())
            raise self.error(f"In {self.where}, {key} is '{written}'. {advice}", key)
        return word

    def texts(self, key: str, default: T) -> tuple[str, ...] | T:
        """Return a list of texts. A single text counts as a list of one."""
        if key not in self._data:
            return default
        values = [self._data[key]] if isinstance(self._data[key], str) else self._data[key]
        if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
            raise self.wrong(key, 'a list of texts, such as ["a", "b"]')
        return tuple(values)

    def pair(self, key: str, default: T) -> tuple[float, float] | T:
        """Return two numbers, the lower first."""
        if key not in self._data:
            return default
        ends = self._data[key]
        if not are_numbers(ends, 2) or ends[0] > ends[1]:
            raise self.wrong(key, "two numbers, the lower first, such as [0, 1]")
        return float(ends[0]), float(ends[1])

    def colour(self, key: str, default: T) -> Colour | T:
        if key not in self._data:
            return default
        colour = as_colour(self._data[key])
        if colour is None:
            raise self.wrong(key, 'a colour: "#c68642", or linear [red, green, blue] from 0 to 1')
        return colour

    def entries(self, key: str) -> list[Any]:
        """Return the members of a list, which is empty if the key is missing."""
        values = self._data.get(key, [])
        if not isinstance(values, list | tuple):
            raise self.wrong(key, "a list")
        return list(values)

    def table(self, key: str, keys: Iterable[str] | None = None) -> Table:
        """Return an inner table, which is empty if the key is missing."""
        inner = f"[{self.where[1:-1]}.{key}]" if self.where.startswith("[") else f"'{key}' in {self.where}"
        return Table(self._data.get(key, {}), inner, keys, (*self._path, key))


def check_version(data: Any, newest: int, where: str = "it") -> None:
    """Refuse a newer format. Call this before the keys are checked, since it may have unknown ones."""
    given = {key: value for key, value in Table(data, where).items() if folded(str(key)) == "format"}
    version = Table(given, "the top level", ("format",)).integer("format", newest)
    if version > newest:
        raise GeneticError(
            f"{where} is in format {version}, and this version reads up to {newest}. "
            "Update Genetic Characters."
        )


def check_nesting(data: Any, where: str) -> None:
    level: list[Any] = [[data]]
    for _ in range(DEEPEST + 1):
        members = (member for one in level for member in (one.values() if isinstance(one, dict) else one))
        level = [member for member in members if isinstance(member, (dict, list))]
        if not level:
            return
    raise GeneticError(f"{where} is nested too deeply: more than {DEEPEST} levels. Correct it.")


def typed_path(text: str) -> Path:
    """Read a path with either slash. In `"takes\\run.bvh"`, TOML and JSON have taken `\\r` for a line end."""
    if "\0" in text:
        raise GeneticError(f"{_shown(text)} is not a path. Correct it.")
    return Path(os.path.expanduser(text.translate(_UNESCAPED)))  # noqa: PTH111 - Path's raises for ~nobody.


def are_numbers(value: Any, count: int) -> bool:
    return isinstance(value, list | tuple) and len(value) == count and all(map(is_number, value))


def as_colour(value: Any) -> Colour | None:
    """Return the colour of an sRGB code or of three linear channels, or None for anything else."""
    if isinstance(value, str):
        return from_code(value)
    if are_numbers(value, 3) and all(0 <= channel <= 1 for channel in value):
        return float(value[0]), float(value[1]), float(value[2])
    return None


def _shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
