"""Checking that a crowd's folder is as its crowd.json says."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...diagnostics import GeneticError
from ..fbx.binary import LAST_BYTES
from ..files import checksum_of
from ..instanced.binary import stated_length
from .listing import MANIFEST, UNFINISHED, FileRecord, is_inside, read_manifest

_ENDINGS = {".fbx": LAST_BYTES, ".png": b"IEND\xaeB`\x82", ".jpg": b"\xff\xd9"}


@dataclass(frozen=True)
class Fault:
    """What is wrong with one file."""

    file: str
    """Its path from the folder."""
    kind: Literal["missing", "damaged", "altered"]
    reason: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.file}: {self.reason}"


def listed_files(folder: Path) -> list[FileRecord] | Fault:
    """Return the files to check, or else what is wrong with crowd.json itself."""
    if not (folder / MANIFEST).is_file():
        if (folder / UNFINISHED).is_dir():
            return Fault(MANIFEST, "missing", "the export has not finished")
        raise GeneticError(f"There is no {MANIFEST} in {folder.absolute()}. Give the folder of a crowd.")
    listing = read_manifest(folder / MANIFEST)
    return listing.records or Fault(MANIFEST, "damaged", "it cannot be read as a list of files")


def fault_of(folder: Path, record: FileRecord) -> Fault | None:
    name, path = record.name, folder / record.name
    if not is_inside(name):
        return Fault(MANIFEST, "damaged", f"it lists {name!r}, which is outside the folder")
    if not record.checksum:
        return Fault(MANIFEST, "damaged", f"it has no checksum for {name}")
    try:
        found = checksum_of(path)
    except GeneticError as error:
        return Fault(name, "damaged", f"it cannot be read ({error.__cause__})")
    if not found:
        return Fault(name, "missing", "there is no such file")
    if found == record.checksum:
        return None
    if is_cut_short(path):
        return Fault(name, "damaged", "it is cut short")
    return Fault(name, "altered", f"its checksum is not the one in {MANIFEST}")


def is_cut_short(path: Path) -> bool:
    size, ending = path.stat().st_size, _ENDINGS.get(path.suffix, b"")
    with path.open("rb") as file:
        if path.suffix == ".glb":
            return size < max(12, int.from_bytes(file.read(12)[8:], "little"))
        if path.suffix == ".bin":
            return size < stated_length(file)
        file.seek(-min(size, len(ending)), os.SEEK_END)
        return not size or file.read() != ending
