"""Checking a crowd's folder."""

from __future__ import annotations

import os
from pathlib import Path

from ..formats.crowd.listing import MANIFEST
from ..formats.crowd.verification import Fault, fault_of, listed_files
from .arguments import as_path
from .progress import Progress, Steps


def crowd_folder(given: str | os.PathLike[str]) -> Path:
    """The folder that the user means, who may also give its crowd.json."""
    path = as_path(given)
    return path.parent if path.name == MANIFEST and path.is_file() else path


def verify_steps(given: str | os.PathLike[str]) -> Steps[tuple[int, tuple[Fault, ...]]]:
    """Return how many files are listed, and what is wrong. It changes nothing, and needs no Blender."""
    folder = crowd_folder(given)
    listed = listed_files(folder)
    if isinstance(listed, Fault):
        return 0, (listed,)
    faults = []
    for done, record in enumerate(listed):
        yield Progress("Checking", done, len(listed))
        if fault := fault_of(folder, record):
            faults.append(fault)
    return len(listed), tuple(faults)
