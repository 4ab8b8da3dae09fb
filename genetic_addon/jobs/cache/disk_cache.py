"""Keeps the results of reading and compiling a species between runs.

A result is found by a digest of all that it was made from, of our own code and of the programs that ran it.
It is therefore never stale, and whatever was reported while it was made is reported again.
"""

from __future__ import annotations

import hashlib
import os
import platform
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...body.pausing import Work
from ...body.species import Species
from ...body.template import Template
from ...diagnostics import Diagnostic, GeneticError, listening, report
from ...formats.cache.codec import UnstorableError, decode, encode
from ...formats.cache.folder import CacheFolder
from ...formats.crowd.digests import digest_of
from ...genetics import GeneSet
from ..blas import one_thread
from ..progress import Result

FOLDER_VARIABLE, LIMIT_VARIABLE = "GENETIC_SPECIES_CACHE", "GENETIC_SPECIES_CACHE_MB"
DEFAULT_MEGABYTES = 4000
_LOADED_AT = time.time()


@dataclass
class Preferences:
    """What the installed add-on's preferences say. The environment variables override them."""

    folder: Path | None = None
    megabytes: int = DEFAULT_MEGABYTES


preferences = Preferences()


def cache_folder() -> CacheFolder | None:
    """Return the cache's folder, or None if the cache is turned off."""
    given, limit = (os.environ.get(name, "").strip() for name in (FOLDER_VARIABLE, LIMIT_VARIABLE))
    if limit and not limit.isdecimal():
        raise GeneticError(f"{LIMIT_VARIABLE} is '{limit}'. Give a whole number of megabytes, or unset it.")
    megabytes = int(limit) if limit else preferences.megabytes
    if given.lower() in ("off", "0", "no", "false", "none") or not megabytes:
        return None
    try:
        folder = Path(given).expanduser() if given else preferences.folder or _users_folder()
    except RuntimeError:  # A service may have no home.
        return None
    return CacheFolder(folder, megabytes * 1_000_000)


def _users_folder() -> Path:
    system: str = sys.platform
    given = Path(os.environ.get({"win32": "LOCALAPPDATA", "darwin": ""}.get(system, "XDG_CACHE_HOME"), ""))
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(system, ".cache")
    return (given if given.is_absolute() else Path.home() / usual) / "genetic-characters" / "species"


class Entry:
    """The cache's place for the result that some inputs give. While the cache is off, it is always empty."""

    def __init__(self, inputs: object, known: Sequence[object] = ()) -> None:
        """`known` are objects that the result may hold, and that the inputs give again in the same order."""
        self._folder, self._known = cache_folder() if _programs() else None, known
        self._key = digest_of(_programs(), inputs) if self._folder else ""

    def load(self) -> list[Any]:
        """Return a list of the one value that is kept here, or an empty list."""
        if self._folder is None or (data := self._folder.read(self._key)) is None:
            return []
        try:
            return [decode(data, self._known)]
        except (ValueError, TypeError, LookupError, AttributeError, ImportError, GeneticError):
            return []

    def save(self, value: object) -> None:
        if self._folder:
            try:
                pieces = encode(value, self._known)
            except UnstorableError:
                return
            self._folder.write(self._key, pieces)


def with_reports(make: Callable[[], Result]) -> tuple[Result, list[Sequence[Diagnostic]]]:
    """Return what `make` gives, and all that it reported, which is passed on when it ends."""
    heard: list[Sequence[Diagnostic]] = []
    try:
        with listening(heard.append):
            return make(), heard
    finally:
        report_again(heard)


def report_again(heard: Iterable[Sequence[Diagnostic]]) -> None:
    for diagnostics in heard:
        report(diagnostics)


@one_thread()
def remembered(inputs: object, make: Callable[[], Result]) -> Result:
    """Return what `make` gives, from the cache if it ran before with equal inputs."""
    entry = Entry(inputs)
    for value, heard in entry.load():
        report_again(heard)
        return value
    entry.save(made := with_reports(make))
    return made[0]


def remembered_work(
    inputs: object, make: Callable[[], Work[Result]], templates: Sequence[Template]
) -> Work[Result]:
    """Return what `make` works out, from the cache if it ran before with equal inputs and templates."""
    entry = Entry((inputs, templates), list(_pieces_of(templates)))
    for value, heard in entry.load():
        report_again(heard)
        return value
    work, heard = make(), []
    try:
        while True:
            yield
            with one_thread(), listening(heard.append):
                next(work)
    except StopIteration as end:
        result: Result = end.value
    except GeneticError:
        report_again(heard)
        raise
    report_again(heard)
    yield
    entry.save((result, heard))
    return result


def _pieces_of(templates: Sequence[Template]) -> Iterator[object]:
    """Yield the templates, and their large members, which a result made from them is likely to share."""
    for template in templates:
        yield template
        for part in template.parts.values():
            yield from (part, *part.keys.values())
        for material in template.materials.values():
            yield from filter(None, (material.picture, material.normal_map))


class CompiledStore:
    """Keeps what is compiled for one template and species. It implements `body_compiler.Store`."""

    def __init__(self, template: Template, species: Species) -> None:
        self._inputs = template, replace(species, genes=GeneSet([]))

    @cached_property
    def _digest(self) -> str:
        return digest_of(self._inputs, without=(Diagnostic,))

    def __call__(self, name: tuple[str, ...], make: Callable[[], Result]) -> Result:
        return remembered(("compiled", self._digest if cache_folder() else "", name), make)


@cache
def _programs() -> str:
    """Return a digest of our code, Blender and numpy; or "" if our code changed after it was loaded."""
    from ...blender.program import blender_build

    code, package = hashlib.sha256(), Path(__file__).resolve().parents[2]
    try:
        for path in sorted(package.rglob("*.py")):
            if _LOADED_AT < path.stat().st_mtime <= time.time():
                return ""
            code.update(path.read_bytes())
    except OSError:
        return ""
    # Another kind of processor rounds differently, and machines may share a home folder.
    core: Any = (
        sys.modules.get("numpy._core._multiarray_umath") or sys.modules["numpy.core._multiarray_umath"]
    )
    processor = platform.machine(), getattr(core, "__cpu_features__", {})
    return digest_of(code.hexdigest(), blender_build(), np.__version__, sys.version, processor)
