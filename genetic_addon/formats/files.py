"""Writing files so that they appear whole or not at all, under names that every system accepts."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import re
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeAlias

from ..diagnostics import GeneticError

Overwrite: TypeAlias = bool | Literal["ours"]
"""True lets a run replace anything, and "ours" only the unedited files of any earlier run."""
PARTIAL = ".partial"
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_LONGEST_STEM = 48
_HELD_OPEN = (5, 32)
"""Windows gives these errors, access denied and sharing violation, for a file that is open elsewhere."""
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)
"""The seconds to wait before each further attempt at a rename."""


def rename(source: Path, target: Path) -> None:
    """Rename a file, replacing any at `target`. Every rename in the package goes through here.

    On Windows, virus scanners and indexers hold a new file for a moment, so this tries for two seconds.
    """
    for pause in (*_PAUSES, None):
        try:
            source.replace(target)
            return
        except OSError as error:
            if pause is None or getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
            time.sleep(pause)


def write_atomic(path: Path, data: bytes | bytearray | memoryview) -> None:
    """Write under a temporary name and rename, so that `path` never holds part of a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        with writing(path):
            partial.write_bytes(data)
            rename(partial, path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    sweep_partials(path)


def sweep_partials(path: Path) -> None:
    """Remove the temporary files that killed runs left while writing `path`."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*{PARTIAL}"):
        with contextlib.suppress(OSError):
            partial.unlink()


def make_folder(folder: Path, *, keep: bool = True) -> None:
    """Create the folder and check that it is writable. Without `keep`, remove what was created again."""
    if folder.is_file():
        raise GeneticError(f"{folder} is a file, not a folder. Choose another output folder.")
    with writing(folder):
        new = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
        for path in () if keep else new:
            path.rmdir()


def checksum_of(path: Path) -> str:
    """Return the file's SHA-256, or an empty string if there is no such file."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise GeneticError(
            f"Cannot read {path}: {error.strerror or error}. Check its permissions."
        ) from error


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError raised inside into a message that `path` cannot be written."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> GeneticError:
    return GeneticError(
        f"Cannot write to {path}: {error.strerror or error}. Choose a folder that is writable and has room."
    )


class FileNames:
    """Hands out file name stems that are safe everywhere, and distinct even where case is ignored."""

    def __init__(self) -> None:
        self._next: dict[str, int] = {}

    def take(self, name: str, fallback: str = "unnamed") -> str:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^A-Za-z0-9-]+", "_", plain)[:_LONGEST_STEM].strip("_-") or fallback
        if _RESERVED.fullmatch(stem):
            stem += "_"
        unique, folded = stem, stem.lower()
        while unique.lower() in self._next:
            self._next[folded] += 1
            unique = f"{stem}_{self._next[folded]}"
        self._next[unique.lower()] = 1
        return unique
