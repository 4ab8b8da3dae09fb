"""A crowd's folder. A new crowd is staged aside and moved in when whole, so a failure loses nothing."""

from __future__ import annotations

import contextlib
import hashlib
import json
import shutil
from pathlib import Path
from types import TracebackType
from typing import Any

from ..errors import GeneticError
from .files import PARTIAL, make_folder, unwritable, write_atomic

MANIFEST = "crowd.json"
PREVIEW = "preview.png"
_STAGE = f".crowd{PARTIAL}"


class CrowdFolder:
    """Use as a context: `write` each file, then `publish`. Leaving without that discards it all."""

    def __init__(self, folder: Path, *, species: str, seed: int, overwrite: bool) -> None:
        self.folder, self.stage = folder, folder / _STAGE
        self.checksums: dict[str, str] = {}
        self._overwrite, self._is_new = overwrite, not folder.exists()
        make_folder(folder)
        previous = _read_manifest(folder / MANIFEST)
        same = previous.get("seed") == seed and previous.get("species") == species
        if (folder / MANIFEST).exists() and not same and not overwrite:
            raise GeneticError(
                f"{folder} already holds another crowd. Choose another folder, or use --overwrite."
            )
        self._previous: dict[str, str] = previous.get("checksums", {})

    def __enter__(self) -> CrowdFolder:
        shutil.rmtree(self.stage, ignore_errors=True)  # Left by a run that was killed.
        make_folder(self.stage)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        shutil.rmtree(self.stage, ignore_errors=True)
        if self._is_new:
            with contextlib.suppress(OSError):
                self.folder.rmdir()

    def write(self, name: str, data: bytes | bytearray) -> None:
        """Stage a file, by its path from the folder."""
        self.checksums[name] = hashlib.sha256(data).hexdigest()
        target, staged = self.folder / name, self.stage / name
        if (
            not self._overwrite
            and target.exists()
            and _checksum(target) not in (self._previous.get(name), self.checksums[name])
        ):
            raise GeneticError(
                f"{target} is in the way, and is not as this crowd left it. "
                "Move it, or replace it with --overwrite."
            )
        if not staged.parent.exists():
            make_folder(staged.parent)
        write_atomic(staged, data)

    def publish(self, manifest: bytes) -> None:
        """Move the files in, and take away what remains of the crowd before, unless someone changed it."""
        write_atomic(self.stage / MANIFEST, manifest)
        try:
            for name in [*self.checksums, MANIFEST]:
                (self.folder / name).parent.mkdir(exist_ok=True)
                (self.stage / name).replace(self.folder / name)
            for name, checksum in self._previous.items():
                path = self.folder / name
                inside = path.resolve().is_relative_to(self.folder.resolve())
                if name not in self.checksums and inside and _checksum(path) == checksum:
                    path.unlink()
        except OSError as error:
            raise unwritable(self.folder, error) from error


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _read_manifest(path: Path) -> dict[str, Any]:
    """Empty if there is none, or if it is not one of ours."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        data = json.loads(path.read_bytes())
        if isinstance(data["checksums"], dict):
            return data
    return {}
