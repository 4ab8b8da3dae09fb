"""Writing into an output folder, so that a run may be killed at any moment and share it with other shards.

A file is written in a staging folder, entered in the run's journal, and only then given its name. One that
replaces a file waits there until all are made, so the crowd before stays whole as long as it can.
"""

from __future__ import annotations

import abc
import contextlib
import hashlib
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Literal, Self

from ...diagnostics import GeneticError
from ..checksums import in_the_way, keep_possible_edits
from ..files import PARTIAL, Overwrite, checksum_of, make_folder, rename, sweep_partials, writing
from ..simulation.life_json import LIFE
from .listing import (
    JOURNAL,
    MANIFEST,
    UNFINISHED,
    FileRecord,
    Identity,
    check_folder,
    is_inside,
    journal_line,
)
from .locks import Lock, is_held
from .verification import is_cut_short

_LOCK = ".lock"


@dataclass(frozen=True)
class StagingDir:
    """Where a run's files are first written. It is all that a worker knows of the folder."""

    folder: Path
    run: str

    def write(self, chunks: Iterable[bytes | bytearray | memoryview]) -> tuple[str, str]:
        """Write a new temporary file, and return its name and its checksum."""
        name, checksum = f"{self.run}.{uuid.uuid4().hex[:12]}{PARTIAL}", hashlib.sha256()
        with writing(self.folder.parent), (self.folder / name).open("wb") as file:
            for chunk in chunks:
                checksum.update(chunk)
                file.write(chunk)
        return name, checksum.hexdigest()


class GuardedFolder(abc.ABC):
    """A context in which to `survey` each file, `keep` those that were made, and `publish` when `alone`."""

    def __init__(
        self, manifest: Path, identity: Identity, job: str, shard: tuple[int, int], *, overwrite: Overwrite
    ) -> None:
        """`job` is a digest of all the files. Only different shards of one job may run side by side."""
        self.folder = folder = manifest.parent
        self._manifest, self._identity = manifest, identity
        self._keeps_edits = overwrite is not True
        self._siblings = f"{job[:12]}-{shard[1]}-"
        staging = manifest.absolute().with_suffix(Path(UNFINISHED).suffix)
        self.staging = StagingDir(staging, f"{self._siblings}{shard[0]}")
        self.ready: dict[str, FileRecord] = {}
        """The files that are known to be as wanted, in place or staged."""
        self._known: dict[str, list[FileRecord]] = {}
        self._found: dict[str, str] = {}
        self._lock = Lock(self.staging.folder / f"{self.staging.run}{_LOCK}")
        self._is_new, self._has_written = not folder.exists(), False

    def __enter__(self) -> Self:
        make_folder(self.folder)
        with contextlib.ExitStack() as undo:
            undo.callback(self._leave, failed=True)
            with self._gate():
                others = self._running()
                if any(run == self.staging.run or not run.startswith(self._siblings) for run in others):
                    raise GeneticError(
                        f"Another run is writing to {self.folder}. Wait for it, or choose another folder. "
                        "Shards can share a folder only if all their other settings are the same."
                    )
                self._lock.take()
                self._read()
                self._sweep()
            undo.pop_all()
        return self

    def __exit__(self, error: type | None, *details: object) -> None:
        with contextlib.suppress(OSError):
            self._sweep()
        self._leave(failed=error is not None)

    def check(self, names: Iterable[str]) -> None:
        """Refuse if one of these files is in the way. It needs no context, so it can precede slow work."""
        self._read()
        for name in names:
            # One of ours that is cut short is judged later, against its new content.
            if self.survey(name, "") == "foreign" and not (
                name in self._known and is_cut_short(self.folder / name)
            ):
                raise in_the_way(self.folder / name)

    def survey(self, name: str, digest: str) -> Literal["ready", "wanted", "foreign"]:
        """Say if a file is up to date, must be made, or is foreign: not ours, and not to be overwritten."""
        target, known = self.folder / name, self._known.get(name, ())
        if target.is_dir():
            raise GeneticError(f"Cannot write {target}, which is a folder. Move it.")
        found = self._found[name] = checksum_of(target)
        if found and self._keeps_edits and all(found != record.checksum for record in known):
            return "foreign"
        for record in (record for record in known if record.checksum and record.answers(digest)):
            if found == record.checksum:
                self.ready[name] = replace(record, staged="")
                return "ready"
            if record.staged and checksum_of(self.staging.folder / record.staged) == record.checksum:
                self.ready[name] = record
                return "ready"
        return "wanted"

    def check_replaceable(self, name: str, data: bytes | bytearray) -> None:
        """Refuse to replace a foreign file, unless it is the start of `data`, which loses nothing."""
        with writing(self.folder / name), (self.folder / name).open("rb") as file:
            if not data.startswith(file.read(len(data) + 1)):
                raise in_the_way(self.folder / name)

    def check_room(self, size: int) -> None:
        free = shutil.disk_usage(self.folder).free
        if size > free:
            raise GeneticError(
                f"The files need about {size / 1e6:,.1f} MB, and {self.folder} has {free / 1e6:,.1f} MB "
                "free. Make room, choose another folder, or lower the count."
            )

    def keep(self, record: FileRecord) -> None:
        """Enter a staged file in the journal, and move it into place unless another is there."""
        target, staged = self.folder / record.name, self.staging.folder / record.staged
        with writing(target):
            with (self.staging.folder / f"{self.staging.run}{JOURNAL}").open("ab") as journal:
                header = b"" if self._has_written else journal_line(self._identity)
                journal.write(header + journal_line(record))
            self._has_written, self.ready[record.name] = True, record
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                rename(staged, target)
            elif checksum_of(target) == record.checksum:
                staged.unlink()  # An engine would import the file again if its date changed.
            else:
                return
        self.ready[record.name] = replace(record, staged="")

    @contextlib.contextmanager
    def alone(self, digests: Mapping[str, str]) -> Iterator[bool]:
        """End this run's share and keep others out. Yield whether no run is left and every file was made."""
        with self._gate():
            self._lock.release()
            if self._running():
                yield False
                return
            if others := digests.keys() - self.ready.keys():
                self._read()
            yield all(any(r.answers(digests[name]) for r in self._known.get(name, ())) for name in others)

    def publish(self, manifest: Iterable[bytes]) -> tuple[int, int]:
        """Write the manifest last. Returns how many earlier files were replaced, and how many removed."""
        listing, checksum = self.staging.write(manifest)
        waiting = [record for record in self.ready.values() if record.staged]
        waiting.sort(key=lambda record: record.name == LIFE)  # It vouches for an unbaked run's other files.
        for name in (record.name for record in waiting if self._keeps_edits):
            if checksum_of(self.folder / name) not in ("", self._found[name]):  # It changed meanwhile.
                raise in_the_way(self.folder / name)
        if self._keeps_edits:
            keep_possible_edits(self._manifest, self.staging.folder / listing)
        with writing(self.folder):
            for record in waiting:
                (self.folder / record.name).parent.mkdir(parents=True, exist_ok=True)
                rename(self.staging.folder / record.staged, self.folder / record.name)
            removed = self._remove_leftovers()
            if checksum_of(self._manifest) != checksum:
                rename(self.staging.folder / listing, self._manifest)
        for path in self.staging.folder.iterdir():
            if path.suffix in (PARTIAL, JOURNAL):
                with contextlib.suppress(OSError):
                    path.unlink()
        shutil.rmtree(self.folder / f".crowd{PARTIAL}", ignore_errors=True)  # Version 0.1 left this.
        for name in (self._manifest.stem, self._manifest.name):
            sweep_partials(self.folder / name)
        return sum(bool(self._found[record.name]) for record in waiting), removed

    def _remove_leftovers(self) -> int:
        """Remove and count the unedited files of earlier runs that this run does not have."""
        root, removed = self.folder.resolve(), 0
        by_folded = {name.lower(): self.folder / name for name in (*self.ready, self._manifest.name)}
        for name in self._known.keys() - self.ready.keys():
            path, twin = self.folder / name, by_folded.get(name.lower())
            if not (path.is_file() and path.resolve().is_relative_to(root)):
                continue
            ours = checksum_of(path) in [record.checksum for record in self._known[name]]
            if ours and not (twin and twin.exists() and twin.samefile(path)):
                path.unlink()
                removed += 1
                if path.parent != self.folder:
                    with contextlib.suppress(OSError):
                        path.parent.rmdir()
        return removed

    @abc.abstractmethod
    def _records(self) -> Iterable[FileRecord]:
        """Return what earlier runs say that they wrote, or refuse the folder."""

    def _read(self) -> None:
        self._known = {}
        for record in self._records():
            if is_inside(record.name) and is_inside(record.staged or record.name):
                self._known.setdefault(record.name, []).append(record)

    @contextlib.contextmanager
    def _gate(self) -> Iterator[None]:
        """Hold the lock that makes runs start and end one at a time."""
        gate = Lock(self.staging.folder / "gate")
        try:
            with writing(self.folder):
                while not gate.take():
                    time.sleep(0.02)
                yield
        finally:
            gate.release()

    def _running(self) -> list[str]:
        return [path.stem for path in self.staging.folder.glob(f"*{_LOCK}") if is_held(path)]

    def _sweep(self) -> None:
        """Remove the temporary files that this run, or a killed one like it, never entered in its journal."""
        entered = {record.staged for record in chain(self.ready.values(), *self._known.values())}
        for path in self.staging.folder.glob(f"{self.staging.run}.*{PARTIAL}"):
            if path.name not in entered:
                path.unlink(missing_ok=True)

    def _leave(self, *, failed: bool) -> None:
        self._lock.release()
        with contextlib.suppress(OSError):  # Each goes only if it is empty.
            self.staging.folder.rmdir()
            if failed and self._is_new:
                self.folder.rmdir()


class CrowdFolder(GuardedFolder):
    """The folder of a crowd or of a baked simulation, whose manifest is crowd.json."""

    def __init__(
        self,
        folder: Path,
        identity: Identity,
        job: str,
        shard: tuple[int, int],
        *,
        overwrite: Overwrite,
        rereads: bool = False,
    ) -> None:
        super().__init__(folder / MANIFEST, identity, job, shard, overwrite=overwrite)
        self._overwrite, self._rereads = overwrite, rereads

    def _records(self) -> Iterable[FileRecord]:
        return check_folder(self.folder, self._identity, overwrite=self._overwrite, rereads=self._rereads)
