"""A folder of entries that never grows beyond a limit, and that several processes may share.

An entry appears whole or not at all, and ends in a checksum of its name and content. One that is missing,
damaged or cannot be written is simply not there, so nothing that happens to the folder is an error.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..files import PARTIAL, rename
from .codec import Buffer

_SUFFIX = ".genetic-cache"
_OURS = re.compile(rf"[0-9a-f]{{32}}(\.[0-9a-f]+{re.escape(PARTIAL)})?{re.escape(_SUFFIX)}")
"""No other file is ever counted or removed, since a user may point the cache at any folder."""
_ABANDONED = 3600
"""After so many seconds, a file that is still being written is taken to be a killed process's."""
_CHECKSUM = 4
_RUN = 1 << 20
"""So many bytes are read or written and then summed, while they are still in the processor's cache."""


@dataclass(frozen=True)
class CacheFolder:
    path: Path
    limit: int
    """The most bytes that all entries take. Those that were used longest ago make room."""

    def read(self, key: str) -> Buffer | None:
        """Return an entry's bytes, or None. A key is 32 hexadecimal digits."""
        path, checksum = self.path / (key + _SUFFIX), zlib.crc32(key.encode())
        try:
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size - _CHECKSUM
                if not 0 <= size <= self.limit:
                    return None
                data = np.empty(size, np.uint8)
                for start in range(0, size, _RUN):
                    file.readinto(run := data[start : start + _RUN].data)
                    checksum = zlib.crc32(run, checksum)
                if file.read() != checksum.to_bytes(_CHECKSUM):
                    return None
        except OSError:
            return None
        with contextlib.suppress(OSError):  # A shared cache may be read-only.
            os.utime(path)
        return data

    def write(self, key: str, pieces: Sequence[Buffer]) -> None:
        """Keep an entry, unless it is beyond the limit or would take more than half of the free disk."""
        size, checksum = sum(map(len, pieces)) + _CHECKSUM, zlib.crc32(key.encode())
        partial = self.path / f"{key}.{uuid.uuid4().hex}{PARTIAL}{_SUFFIX}"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if size > min(self.limit, shutil.disk_usage(self.path).free // 2):
                return
            with partial.open("wb", buffering=_RUN) as file:
                for piece in pieces:
                    checksum = zlib.crc32(piece.data, checksum)
                    file.write(piece.data)
                file.write(checksum.to_bytes(_CHECKSUM))
            rename(partial, self.path / (key + _SUFFIX))
        except OSError:
            return
        finally:
            with contextlib.suppress(OSError):
                partial.unlink()
        self.shrink(self.limit)

    def size(self) -> int:
        """Return the bytes that the entries take."""
        return sum(size for _, size, _ in self._files())

    def shrink(self, limit: int) -> None:
        """Remove the entries that were used longest ago, until the rest take `limit` bytes at most."""
        total = 0
        for used, size, path in sorted(self._files(), reverse=True):
            unfinished = PARTIAL in path.name
            total += 0 if unfinished else size
            if time.time() - used > _ABANDONED if unfinished else total > limit:
                with contextlib.suppress(OSError):
                    path.unlink()

    def _files(self) -> list[tuple[float, int, Path]]:
        """Return when each file was last used, its size and its path."""
        found = []
        with contextlib.suppress(OSError), os.scandir(self.path) as files:
            for file in files:
                if _OURS.fullmatch(file.name):
                    with contextlib.suppress(OSError):  # Another process may have removed it meanwhile.
                        found.append((file.stat().st_mtime, file.stat().st_size, Path(file.path)))
        return found
