"""Writing into a crowd's folder, so that a run may be killed at any moment and share it with other shards.

A file is written in UNFINISHED, entered in the run's journal, and only then given its name. One that
replaces a file waits there until all are made, so the crowd before stays whole as long as it can.
"""

from __future__ import annotations

import contextlib
import hashlib
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ..errors import GeneticError
from .crowd_listing import (
    JOURNAL,
    MANIFEST,
    UNFINISHED,
    Identity,
    Receipt,
    check_folder,
    is_inside,
    journal_line,
)
from .files import PARTIAL, checksum_of, make_folder, rename, writing
from .locks import Lock, is_held

_LOCK = ".lock"


@dataclass(frozen=True)
class Stage:
    """Where a run's files are first written. It is all that a worker knows of the folder."""

    folder: Path
    run: str

    def write(self, pieces: Iterable[bytes | bytearray]) -> tuple[str, str]:
        """The name that the file got, and its checksum."""
        name, checksum = f"{self.run}.{uuid.uuid4().hex[:12]}{PARTIAL}", hashlib.sha256()
        with writing(self.folder.parent), (self.folder / name).open("wb") as file:
            for piece in pieces:
                checksum.update(piece)
                file.write(piece)
        return name, checksum.hexdigest()


class CrowdFolder:
    """Use as a context: `survey` each file, `keep` those that had to be made, and `publish` when `alone`."""

    def __init__(
        self, folder: Path, identity: Identity, job: str, shard: tuple[int, int], *, overwrite: bool
    ) -> None:
        """`job` is a digest of all the files. Only different shards of one job may run side by side."""
        self.folder, self._identity, self._overwrite = folder, identity, overwrite
        self._siblings = f"{job[:12]}-{shard[1]}-"
        self.stage = Stage(folder.absolute() / UNFINISHED, f"{self._siblings}{shard[0]}")
        self.ready: dict[str, Receipt] = {}
        """The files that are known to be as wanted, in place or staged."""
        self._known: dict[str, list[Receipt]] = {}
        self._found: dict[str, str] = {}
        self._lock = Lock(self.stage.folder / f"{self.stage.run}{_LOCK}")
        self._is_new, self._has_written = not folder.exists(), False

    def __enter__(self) -> CrowdFolder:
        make_folder(self.folder)
        with contextlib.ExitStack() as undo:
            undo.callback(self._leave, failed=True)
            with self._gate():
                others = self._running()
                if any(run == self.stage.run or not run.startswith(self._siblings) for run in others):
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

    def survey(self, name: str, digest: str) -> Literal["ready", "wanted", "foreign"]:
        """A file is foreign if no run left it so, and we have no leave to replace it."""
        target, known = self.folder / name, self._known.get(name, ())
        if target.is_dir():
            raise GeneticError(f"{target} is a folder, where a file of the crowd belongs. Move it.")
        found = self._found[name] = checksum_of(target)
        if found and not self._overwrite and all(found != receipt.checksum for receipt in known):
            return "foreign"
        for receipt in (receipt for receipt in known if receipt.checksum and receipt.answers(digest)):
            if found == receipt.checksum:
                self.ready[name] = replace(receipt, staged="")
                return "ready"
            if receipt.staged and checksum_of(self.stage.folder / receipt.staged) == receipt.checksum:
                self.ready[name] = receipt
                return "ready"
        return "wanted"

    def check_replaceable(self, name: str, data: bytes | bytearray) -> None:
        """A foreign file may still go if it is ours, whole or cut short: then nothing is lost."""
        with writing(self.folder / name), (self.folder / name).open("rb") as file:
            if not data.startswith(file.read(len(data) + 1)):
                raise self._in_the_way(name)

    def check_room(self, size: int) -> None:
        free = shutil.disk_usage(self.folder).free
        if size > free:
            raise GeneticError(
                f"The files need about {size / 1e6:,.1f} MB, and {self.folder} has {free / 1e6:,.1f} MB "
                "free. Make room, choose another folder, or lower the count."
            )

    def keep(self, receipt: Receipt) -> None:
        """Take a staged file into the crowd."""
        target, staged = self.folder / receipt.name, self.stage.folder / receipt.staged
        with writing(target):
            with (self.stage.folder / f"{self.stage.run}{JOURNAL}").open("ab") as journal:
                journal.write(
                    (b"" if self._has_written else journal_line(self._identity)) + journal_line(receipt)
                )
            self._has_written, self.ready[receipt.name] = True, receipt
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                rename(staged, target)
            elif checksum_of(target) == receipt.checksum:
                staged.unlink()  # An engine would import the file again if its date changed.
            else:
                return
        self.ready[receipt.name] = replace(receipt, staged="")

    @contextlib.contextmanager
    def alone(self, digests: Mapping[str, str]) -> Iterator[bool]:
        """End this run's share, and keep others out. True if none is running and every file was made."""
        with self._gate():
            self._lock.release()
            if self._running():
                yield False
                return
            if others := digests.keys() - self.ready.keys():
                self._read()
            yield all(any(r.answers(digests[name]) for r in self._known.get(name, ())) for name in others)

    def publish(self, manifest: Iterable[bytes]) -> tuple[int, int]:
        """Finish the crowd. Returns how many files of the one before were replaced, and how many removed."""
        listing, checksum = self.stage.write(manifest)
        waiting = [receipt for receipt in self.ready.values() if receipt.staged]
        for name in () if self._overwrite else (receipt.name for receipt in waiting):
            if checksum_of(self.folder / name) not in ("", self._found[name]):  # Changed during the run.
                raise self._in_the_way(name)
        with writing(self.folder):
            for receipt in waiting:
                (self.folder / receipt.name).parent.mkdir(parents=True, exist_ok=True)
                rename(self.stage.folder / receipt.staged, self.folder / receipt.name)
            removed = self._remove_leftovers()
            if checksum_of(self.folder / MANIFEST) != checksum:
                rename(self.stage.folder / listing, self.folder / MANIFEST)
        for path in self.stage.folder.iterdir():
            if path.suffix in (PARTIAL, JOURNAL):
                with contextlib.suppress(OSError):
                    path.unlink()
        shutil.rmtree(self.folder / f".crowd{PARTIAL}", ignore_errors=True)  # Where version 0.1 staged.
        return sum(bool(self._found[receipt.name]) for receipt in waiting), removed

    def _remove_leftovers(self) -> int:
        """What earlier runs made and this crowd lacks, unless someone has changed it."""
        root, removed = self.folder.resolve(), 0
        by_folded = {name.lower(): self.folder / name for name in (*self.ready, MANIFEST)}
        for name in self._known.keys() - self.ready.keys():
            path, twin = self.folder / name, by_folded.get(name.lower())
            if not (path.is_file() and path.resolve().is_relative_to(root)):
                continue
            ours = checksum_of(path) in [receipt.checksum for receipt in self._known[name]]
            if ours and not (twin and twin.exists() and twin.samefile(path)):
                path.unlink()
                removed += 1
                if path.parent != self.folder:
                    with contextlib.suppress(OSError):
                        path.parent.rmdir()
        return removed

    def _read(self) -> None:
        crowd, self._known = self._identity, {}
        for listing in check_folder(
            self.folder,
            species=crowd.species,
            seed=crowd.seed,
            overwrite=self._overwrite,
            extras=crowd.has_extras,
        ):
            for receipt in listing.receipts:
                if is_inside(receipt.name) and is_inside(receipt.staged or receipt.name):
                    self._known.setdefault(receipt.name, []).append(receipt)

    @contextlib.contextmanager
    def _gate(self) -> Iterator[None]:
        """Runs start and end one at a time."""
        gate = Lock(self.stage.folder / "gate")
        try:
            with writing(self.folder):
                while not gate.take():
                    time.sleep(0.02)
                yield
        finally:
            gate.release()

    def _running(self) -> list[str]:
        return [path.stem for path in self.stage.folder.glob(f"*{_LOCK}") if is_held(path)]

    def _sweep(self) -> None:
        """Remove what this run, or the same one killed earlier, wrote but never entered."""
        entered = {
            receipt.staged for known in (*self._known.values(), self.ready.values()) for receipt in known
        }
        for path in self.stage.folder.glob(f"{self.stage.run}.*{PARTIAL}"):
            if path.name not in entered:
                path.unlink(missing_ok=True)

    def _leave(self, *, failed: bool) -> None:
        self._lock.release()
        with contextlib.suppress(OSError):  # Each goes only if it is empty.
            self.stage.folder.rmdir()
            if failed and self._is_new:
                self.folder.rmdir()

    def _in_the_way(self, name: str) -> GeneticError:
        return GeneticError(
            f"{self.folder / name} is in the way, and is not as this crowd left it. "
            "Move it, or replace it with --overwrite."
        )
