"""Temporary folders that the next run removes if their process was killed."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from .crowd.locks import Lock, is_held
from .files import writing

_PREFIX = "genetic_run_"


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    """Yield a new folder, and remove it afterwards. A lock beside it shows that it is in use."""
    folder = Path(tempfile.gettempdir(), f"{_PREFIX}{uuid.uuid4().hex[:12]}")
    lock = Lock(folder.with_suffix(".lock"))
    try:
        with writing(folder.parent):
            while not lock.take():  # Another run's sweep may hold it for a moment.
                pass
            folder.mkdir(0o700)
            # On a drive without locks, every folder would seem abandoned.
            for path in folder.parent.glob(f"{_PREFIX}*.lock") if is_held(lock.path) else ():
                with contextlib.suppress(OSError):  # It may be another user's.
                    if (abandoned := Lock(path)).take():
                        _remove(abandoned)
        yield folder
    finally:
        _remove(lock)


def temporary_variables(folder: Path) -> dict[str, str]:
    """Return the environment variables that make Blender and Python put their temporary files in `folder`."""
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))


def _remove(lock: Lock) -> None:
    shutil.rmtree(lock.path.with_suffix(""), ignore_errors=True)
    lock.release()
