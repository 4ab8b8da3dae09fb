"""JSON files that end in their own checksum, which tells whether someone has edited them."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from ..diagnostics import GeneticError, warn
from .files import checksum_of, write_atomic, writing

_KEY = b',\n"checksum":"'
_DERIVED = ("checksum", "checksums", "made_from")


def with_checksum(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the pieces of a JSON object that lacks its closing brace, and then its checksum and the brace."""
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
        yield piece
    yield _KEY + checksum.hexdigest().encode() + b'"}\n'


def checksummed(text: str) -> bytes:
    """Encode the text of a JSON object, with its checksum as the last key."""
    return b"".join(with_checksum([text.removesuffix("\n}\n").encode(errors="replace")]))


def edit_state(path: Path) -> Literal["absent", "unedited", "edited", "unknown"]:
    """Say whether a file is as it was written. That is unknown if it has no checksum, as up to 0.2."""
    if not path.is_file():
        return "absent"
    with writing(path):
        data = path.read_bytes().replace(b"\r\n", b"\n")  # Git may change the line ends.
    body = data.rpartition(_KEY)[0]
    if data[len(body) :] == list(with_checksum([body]))[-1]:
        return "unedited"
    return "edited" if re.search(rb'"checksum"\s*:\s*"', data) else "unknown"


def in_the_way(path: Path) -> GeneticError:
    return GeneticError(
        f"{path} is in the way, and may hold your edits. "
        "Move it, choose another output, or replace it with --overwrite."
    )


def keep_possible_edits(path: Path, successor: Path | bytes) -> None:
    """Copy a JSON file that is about to be replaced, if it may hold edits that its successor lacks."""
    if edit_state(path) in ("absent", "unedited"):
        return
    with writing(path):
        old, new = path.read_bytes(), successor.read_bytes() if isinstance(successor, Path) else successor
    if not _contents(old) <= _contents(new):
        copy = path.with_name(f"{path.stem}.{checksum_of(path)[:8]}{path.suffix}")
        write_atomic(copy, old)
        warn(f"The earlier {path} may hold your edits, so it is kept as {copy.name}. Delete that if not.")


def _contents(data: bytes) -> set[int]:
    """Hash each value of a JSON object, each member of its lists, and each key of an individual.

    The layout of the text does not count, and neither do keys that a later version adds to an individual.
    """
    found: set[int] = set()

    def take_individual(table: dict[str, Any]) -> Any:
        """Reduce each individual as it is parsed, since together they may take gigabytes."""
        if "id" not in table:
            return table
        found.update(hash(json.dumps([table["id"], *item], sort_keys=True)) for item in table.items())
        return table["id"]

    try:
        for key, value in json.loads(data, object_hook=take_individual).items():
            for member in () if key in _DERIVED else value if isinstance(value, list) else [value]:
                found.add(hash(json.dumps([key, member], sort_keys=True)))
    except (ValueError, AttributeError, RecursionError):
        return {hash(data)}
    return found
