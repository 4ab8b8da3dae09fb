"""The files that a crowd is made of, each as an order that any process with the press can fill."""

from __future__ import annotations

import json
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ...diagnostics import GeneticError
from ...formats.crowd.folder import StagingDir
from ...formats.crowd.listing import FileRecord, seal
from ...motion.solver.constraints import Solution
from .exporter import CrowdExporter, EncodedFile
from .glb import glb_character


class WorkerError(GeneticError):
    """The input may be good, but those who were to do the work could not."""


@dataclass(frozen=True, slots=True)
class ExportTask:
    name: str
    """The file's path from the folder."""
    digest: str
    """Changes whenever the file would."""
    index: int | None = None
    """Of its character in the press, if it has one."""
    make: Callable[[], bytes | bytearray] | None = None
    """For a file that is not the press's, and so is never sent to a worker."""


@dataclass(frozen=True)
class Made:
    """A file on the stage."""

    task: ExportTask
    record: FileRecord
    unmet: Sequence[Solution]
    """Its takes that fall short."""


Making: TypeAlias = Generator[Made | None, None, None]
"""Files as they are made, in any order, and None while waiting. Closing it ends the work."""


def tasks_of(exporter: CrowdExporter) -> list[ExportTask]:
    shared = [ExportTask(path, exporter.shared_digest(path)) for path in exporter.shared]
    return shared + [
        ExportTask(name, exporter.digest(index), index) for index, name in enumerate(exporter.files)
    ]


def pressed(exporter: CrowdExporter, task: ExportTask) -> EncodedFile:
    """Its data is valid until the next is pressed."""
    if task.index is None:
        return EncodedFile(task.make() if task.make else exporter.shared_file(task.name), {}, ())
    result = (
        glb_character(exporter, task.index) if task.name.endswith(".glb") else exporter.character(task.index)
    )
    unmet = [solution for solution in result.solutions if solution.unmet]
    return EncodedFile(result.data, {"file": task.name, **result.entry}, unmet)


def set_aside(exporter: CrowdExporter, task: ExportTask) -> EncodedFile:
    """With data of its own."""
    result = pressed(exporter, task)
    return EncodedFile(bytes(result.data), result.entry, result.solutions)


def staged(staging: StagingDir, task: ExportTask, result: EncodedFile) -> Made:
    name, checksum = staging.write([result.data])
    entry = json.dumps(result.entry)
    return Made(
        task, FileRecord(task.name, checksum, seal(task.digest, entry), entry, name), result.solutions
    )


def made_here(exporter: CrowdExporter, tasks: Sequence[ExportTask], staging: StagingDir) -> Making:
    for task in tasks:
        yield staged(staging, task, pressed(exporter, task))
