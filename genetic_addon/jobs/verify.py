"""Checking a crowd's folder."""

from __future__ import annotations

import os
from pathlib import Path

from ..formats.crowd.listing import MANIFEST
from ..formats.crowd.verification import Fault, fault_of, listed_files
from .paths import as_path
from .progress import Progress, Steps


def verify_steps(given: str | os.PathLike[str]) -> Steps[tuple[int, tuple[Fault, ...]]]:
    """How many files are listed, and what is wrong. It changes nothing, and needs no Blender."""
    folder = as_path(given) or Path()
    if folder.name == MANIFEST and folder.is_file():
        folder = folder.parent
    listed = listed_files(folder)
    if isinstance(listed, Fault):
        return 0, (listed,)
    faults = []
    for done, record in enumerate(listed):
        yield Progress("Checking", done, len(listed))
        if fault := fault_of(folder, record):
            faults.append(fault)
    return len(listed), tuple(faults)
