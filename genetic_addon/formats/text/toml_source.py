"""A TOML text that can say on which line a mistake lies, which tomllib forgets."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...diagnostics import GeneticError
from .tables import Table, check_version, folded
from .toml_text import from_toml

_HEADER = re.compile(r"\s*(\[\[?)([^\[\]=,{]+)\]\]?\s*$")


class _Placed(GeneticError):
    """An error whose message already names its file and line."""


class TomlSource:
    def __init__(self, text: str, origin: str) -> None:
        self.text, self.origin = text, origin

    def top(self, keys: Iterable[str], newest: int) -> Table:
        """Parse the text, check its `format`, and return the top-level table."""
        data = from_toml(self.text, self.origin)
        with self.at():
            check_version(data, newest)
            return Table(data, "the top level", ("format", *keys))

    @contextlib.contextmanager
    def at(self, *path: str | int) -> Iterator[None]:
        """Name the file and the line in any error raised inside. An error's own `path` continues this one."""
        try:
            yield
        except _Placed:
            raise
        except GeneticError as error:
            line = self._line((*path, *getattr(error, "path", ())))
            raise _Placed(f"{self.origin}{f', line {line}' if line else ''}: {error}") from error

    def _line(self, path: tuple[str | int, ...]) -> int:
        """Return the path's line, or 0. Find its table's header, then each further key or word in turn."""
        lines = [line.partition("#")[0] for line in self.text.split("\n")]
        steps = tuple(folded(key) if isinstance(key, str) else key for key in path)
        headers = dict(_headers(lines))
        depth = next((n for n in range(len(steps), 0, -1) if steps[:n] in headers), 0)
        at = headers.get(steps[:depth], 0)
        end = min((line for line in headers.values() if depth and line > at), default=len(lines))
        found = bool(depth)
        for key in path[depth:]:
            pattern = r"\{" if isinstance(key, int) else rf"(?<!\w){re.escape(key)}(?!\w)"
            hits = [line for line in range(at, end) for _ in re.finditer(pattern, lines[line])]
            if hits := hits[key if isinstance(key, int) else 0 :]:
                at, found = hits[0], True
        return at + 1 if found else 0


def _headers(lines: list[str]) -> Iterator[tuple[tuple[str | int, ...], int]]:
    counts: Counter[tuple[str, ...]] = Counter()
    for number, line in enumerate(lines):
        if match := _HEADER.match(line):
            keys = tuple(folded(key.strip(" \t\"'")) for key in match[2].split("."))
            yield (*keys, counts[keys]) if match[1] == "[[" else keys, number
            counts[keys] += 1
