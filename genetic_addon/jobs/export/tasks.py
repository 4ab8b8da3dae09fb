"""A crowd's files as tasks, and the making of one, which any process that has the exporter can do."""

from __future__ import annotations

import json
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...body.pausing import Work
from ...diagnostics import GeneticError
from ...formats.crowd.folder import StagingDir
from ...formats.crowd.listing import FileRecord, seal
from ...motion.solver.constraints import Solution
from ..progress import finish
from .exporter import CrowdExporter, EncodedFile

Maker: TypeAlias = Callable[[], bytes | bytearray | Work[bytes]]
"""Gives a file's bytes or, where those take long, the work that makes them."""


class WorkerError(GeneticError):
    """A worker or a cluster failed, though the input may be good."""


@dataclass(frozen=True, slots=True)
class ExportTask:
    name: str
    """The file's path from the folder."""
    digest: str
    """Changes whenever the file would."""
    index: int | None = None
    """The character's index in the exporter, if this is a character's own file."""
    make: Maker | None = None
    """Makes a file that the exporter cannot. Such a task is never sent to a worker."""
    make_last: Callable[[Mapping[str, FileRecord]], bytes] | None = None
    """Makes a file from the records of all the others, by name. The shard that finishes last does it."""


@dataclass(frozen=True)
class StagedFile:
    """A file that has been written into the staging folder."""

    task: ExportTask
    record: FileRecord
    unmet: Sequence[Solution]
    """Those of its takes whose constraints could not be met."""


StagedFiles: TypeAlias = Generator[StagedFile | None, None, None]
"""Files as they are made, in any order, and None while waiting. Closing it ends the work."""


def tasks_of(exporter: CrowdExporter) -> list[ExportTask]:
    """The files that the exporter makes: first the shared ones, then one for each character."""
    shared = [ExportTask(path, exporter.shared_digest(path)) for path in exporter.shared]
    return shared + [ExportTask(name, exporter.digest(n), n) for n, name in enumerate(exporter.files)]


def own_bytes(make: Maker) -> Work[bytes | bytearray]:
    made = make()
    return (yield from made) if isinstance(made, Generator) else made


def encode_task(exporter: CrowdExporter, task: ExportTask) -> EncodedFile:
    """The task's file. Its bytes are valid only until the next is encoded."""
    if task.index is None:
        return EncodedFile(finish(own_bytes(task.make)) if task.make else exporter.shared_file(task.name))
    return exporter.character(task.index)


def encode_to_keep(exporter: CrowdExporter, task: ExportTask) -> EncodedFile:
    """The task's file, with its bytes copied out of the writer's buffer."""
    file = encode_task(exporter, task)
    return replace(file, data=bytes(file.data))


def write_staged(staging: StagingDir, task: ExportTask, file: EncodedFile) -> StagedFile:
    name, checksum = staging.write([file.data])
    entry = json.dumps(file.entry)
    return StagedFile(
        task, FileRecord(task.name, checksum, seal(task.digest, entry), entry, name), file.unmet
    )


def made_here(exporter: CrowdExporter, tasks: Sequence[ExportTask], staging: StagingDir) -> StagedFiles:
    """Make the files in this process."""
    for task in tasks:
        file = EncodedFile((yield from own_bytes(task.make))) if task.make else encode_task(exporter, task)
        yield write_staged(staging, task, file)
