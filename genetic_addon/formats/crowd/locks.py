"""Locks between processes. The system releases one when its process dies, so none is ever stale."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
from pathlib import Path

_TAKEN = (errno.EACCES, errno.EAGAIN, errno.EDEADLK)


class Lock:
    """A lock whose file exists only while it is held, or after its process was killed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: int | None = None

    def take(self) -> bool:
        """Take the lock without waiting. Return False if another process holds it."""
        while self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(FileNotFoundError), contextlib.ExitStack() as undo:
                file = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
                undo.callback(os.close, file)
                if not _locked(file):
                    return False
                # The last owner may have removed the file since it was opened here.
                if os.path.samestat(os.fstat(file), self.path.stat()):
                    self._file = file
                    undo.pop_all()
        return True

    def release(self) -> None:
        if self._file is None:
            return
        file, self._file = self._file, None
        # Windows removes only a file that nobody has open. Elsewhere it has to go while still locked.
        if sys.platform == "win32":
            os.close(file)
        with contextlib.suppress(OSError):
            self.path.unlink()
        if sys.platform != "win32":
            os.close(file)


def is_held(path: Path) -> bool:
    lock = Lock(path)
    try:
        return not lock.take()
    finally:
        lock.release()


def _locked(file: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Some network drives have no locks, and must still be usable.
        return error.errno not in _TAKEN
    return True
