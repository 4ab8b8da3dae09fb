"""What a crowd's folder says of its files: in crowd.json, and in the journals of unfinished runs."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from ...diagnostics import GeneticError
from ..checksums import edit_state, in_the_way
from ..files import Overwrite
from ..genomes.json_format import FORMAT
from ..simulation.life_json import earlier_files
from ..text.decoding import decoded
from ..text.tables import check_version

MANIFEST = "crowd.json"
PREVIEW = "preview.png"
SCENE = "crowd.scene.fbx"
"""This name cannot clash, since no character's file has a dot in its stem."""
UNFINISHED = "crowd.unfinished"
"""The staging folder. It is not hidden, so it comes along when the shards' folders are copied together."""
JOURNAL = ".log"


@dataclass(frozen=True, slots=True)
class FileRecord:
    """What is known of one exported file."""

    name: str
    """Its path from the folder."""
    checksum: str
    made_from: str = ""
    """The `seal` of its inputs."""
    entry: str = "{}"
    """The keys that the export adds to its character's entry, as JSON, which takes a fifth of the memory."""
    staged: str = ""
    """Its name in UNFINISHED, while it waits there."""

    def answers(self, digest: str) -> bool:
        """Say whether the file was made from the inputs that have this digest."""
        return self.made_from == seal(digest, self.entry)


@dataclass(frozen=True)
class Identity:
    """What tells one crowd from another. A crowd replaces one with the same identity without asking."""

    species: str
    seed: int
    has_extras: bool = False
    """Whether more belongs to it than the characters, such as a simulation."""


@dataclass(frozen=True)
class Listing:
    """The contents of one crowd.json or journal."""

    identity: Identity | None = None
    """None if the file cannot be read as ours."""
    records: list[FileRecord] = field(default_factory=list)
    placements: dict[str, Any] = field(default_factory=dict)
    """Each character's placement, by id."""
    recipe: dict[str, Any] = field(default_factory=dict)
    missing_textures: list[str] = field(default_factory=list)
    """The textures that the source lacked when the crowd was written."""
    starts: dict[str, Any] = field(default_factory=dict)
    """By id, the take and the seat with which an instanced character begins."""


def seal(digest: str, entry: str) -> str:
    """Hash a file's inputs with its entry, so that a file whose entry was edited is made again."""
    return hashlib.sha256(f"{digest} {entry}".encode()).hexdigest()[:24]


def is_inside(name: str) -> bool:
    """Whether a listed path stays in the folder, on every system."""
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name


def read_manifest(path: Path) -> Listing:
    entries: dict[str, str] = {}
    placements, starts = {}, {}

    def without_genomes(table: dict[str, Any]) -> Any:
        """Drop each genome as it is parsed: they are most of the file, and would take gigabytes."""
        if "sex" not in table or "id" not in table or not isinstance(table.get("genes"), dict):
            return table
        if "file" in table:
            # The export writes its own keys last, from `file` on.
            entries[table["file"]] = json.dumps(dict(list(table.items())[list(table).index("file") :]))
        if "placement" in table and ("file" in table or "instance" in table):
            placements[table["id"]] = table["placement"]
        if "start" in table:
            starts[table["id"]] = table["start"]
        return None

    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        data = json.loads(decoded(path.read_bytes(), path) or "", object_hook=without_genomes)
        if "seed" in data or "checksums" in data:  # Someone's own JSON may mean anything by `format`.
            check_version(data, FORMAT, str(path))
        sums, seals = dict.fromkeys(entries, "") | data["checksums"], data.get("made_from", {})
        records = [
            FileRecord(name, sums[name], seals.get(name, ""), entries.get(name, "{}")) for name in sums
        ]
        identity = Identity(data["species"], data["seed"], bool(data.get("extras")))
        missing = list(data.get("missing_textures", ()))
        return Listing(identity, records, placements, dict(data.get("recipe", {})), missing, starts)
    return Listing()


def read_listings(folder: Path) -> Iterator[Listing]:
    """Yield the listing of the finished crowd, if there is one, and that of each unfinished run."""
    if (folder / MANIFEST).exists():
        yield read_manifest(folder / MANIFEST)
    yield from read_journals(folder / UNFINISHED)


def read_journals(staging: Path) -> Iterator[Listing]:
    for path in sorted(staging.glob(f"*{JOURNAL}")):
        identity, records = None, []
        with contextlib.suppress(FileNotFoundError), path.open("rb") as lines:
            for line in lines:
                with contextlib.suppress(ValueError, TypeError, KeyError):  # Cut short by a kill.
                    if "format" in (data := json.loads(line)):
                        check_version(data, FORMAT, str(path))
                        identity = Identity(**data["crowd"])
                    else:
                        records.append(FileRecord(**data))
        if records:
            yield Listing(identity, records)


def journal_line(item: Identity | FileRecord) -> bytes:
    """Encode a journal entry. It starts with a line break, in case the one before was cut short."""
    data = asdict(item) if isinstance(item, FileRecord) else {"format": FORMAT, "crowd": asdict(item)}
    return f"\n{json.dumps(data)}".encode()


def check_folder(folder: Path, crowd: Identity, *, overwrite: Overwrite, rereads: bool) -> list[FileRecord]:
    """Return the records of earlier runs, or refuse another crowd or an edited crowd.json.

    A run that `rereads` this crowd.json takes up its edits, so they do not stop it.
    """
    listings, manifest = list(read_listings(folder)), folder / MANIFEST
    replaceable = crowd, Identity(crowd.species, crowd.seed, has_extras=False)
    if not overwrite and any(listing.identity not in replaceable for listing in listings):
        raise GeneticError(
            f"{folder} already holds another crowd. Choose another folder, or use --overwrite."
        )
    if overwrite is not True and manifest.exists():
        if not listings[0].identity:
            raise in_the_way(manifest)
        if not rereads and edit_state(manifest) == "edited":
            raise GeneticError(
                f"{manifest} was edited. To export its characters as they are now, give it as --genomes. "
                "Otherwise choose another folder, or replace it with --overwrite."
            )
    records = [record for listing in listings for record in listing.records]
    if crowd.has_extras and not manifest.exists():  # A baked simulation replaces an unbaked one.
        unbaked = earlier_files(folder, crowd.species, crowd.seed, of_any_run=bool(overwrite))
        records += [FileRecord(name, checksum) for name, checksum in unbaked.items()]
    return records
