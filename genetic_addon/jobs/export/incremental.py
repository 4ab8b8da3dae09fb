"""Incremental export: find the files that are missing or outdated, check the disk space, and make them."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from statistics import median_low

from ...formats.crowd.folder import CrowdFolder
from ...formats.crowd.listing import SCENE
from ..progress import Progress, Steps
from ..takes.pipeline import UnmetConstraints
from .exporter import CrowdExporter, EncodedFile
from .tasks import ExportTask, StagedFiles, encode_task, encode_to_keep, made_here, write_staged

_SAMPLES = 3
"""Files of a kind that are made first, to tell how much room the rest need."""
_ENTRY_BYTES, _GENE_BYTES = 300, 70
"""What a character takes in crowd.json: so much, and so much more for each gene."""


def outdated_steps(
    folder: CrowdFolder, exporter: CrowdExporter, tasks: Sequence[ExportTask]
) -> Steps[list[ExportTask]]:
    """Return the tasks whose files are missing or outdated. A file in the way is refused before any work."""
    wanted = []
    for task in tasks:
        yield Progress("Checking the folder")
        state = folder.survey(task.name, task.digest)
        if state == "foreign":
            data = b"" if task.make_last else encode_task(exporter, task).data
            folder.check_replaceable(task.name, data)
        if state != "ready":
            wanted.append(task)
    return wanted


def write_steps(
    folder: CrowdFolder,
    exporter: CrowdExporter,
    wanted: Sequence[ExportTask],
    delegate: Callable[[Sequence[ExportTask]], StagedFiles],
    unmet: UnmetConstraints,
) -> Steps[None]:
    """Make the wanted files and keep them in the folder. `delegate` makes those that a worker can."""
    samples = yield from _room_steps(folder, exporter, wanted)
    rest = [task for task in wanted if task.name not in samples]
    delegated = [task for task in rest if not task.make]

    def making() -> StagedFiles:
        for task in wanted:
            if task.name in samples:
                yield write_staged(folder.staging, task, samples.pop(task.name))
        if delegated:
            yield from delegate(delegated)
        yield from made_here(exporter, [task for task in rest if task.make], folder.staging)

    done = len(folder.ready)
    total = done + len(wanted)
    with contextlib.closing(making()) as files:
        yield Progress("Writing", done, total)
        for made in files:
            if made:
                folder.keep(made.record)
                done += 1
                if made.unmet and made.task.index is not None:
                    unmet.add(exporter.people[made.task.index].name, made.unmet)
            yield Progress("Writing", done, total)


def write_last(folder: CrowdFolder, tasks: Sequence[ExportTask]) -> None:
    """Make the files that need the records of all the others."""
    for task in tasks:
        if task.make_last:
            folder.keep(write_staged(folder.staging, task, EncodedFile(task.make_last(folder.ready))).record)


def manifest_bytes(characters: int, genes: int) -> int:
    """Estimate the size of crowd.json."""
    return characters * (_ENTRY_BYTES + _GENE_BYTES * genes)


def _room_steps(
    folder: CrowdFolder, exporter: CrowdExporter, wanted: Sequence[ExportTask]
) -> Steps[dict[str, EncodedFile]]:
    """Estimate the size of all the files from a few, and return those few if the disk has room."""
    kinds: dict[str, list[ExportTask]] = {}
    for task in (task for task in wanted if not task.make):
        # A folder of images or clips; or else the characters, or one of their levels of detail.
        kinds.setdefault(task.name.rpartition("/")[0] or task.name.partition(".")[2], []).append(task)
    samples: dict[str, EncodedFile] = {}
    room = manifest_bytes(len(exporter.files), len(exporter.compiled.species.genes))
    for kind in kinds.values():
        chosen = kind[:: -(-len(kind) // _SAMPLES)]
        for task in chosen:
            yield Progress("Checking the room")
            samples[task.name] = encode_to_keep(exporter, task)
        sizes = [len(samples[task.name].data) for task in chosen]
        in_scene = kind[0].index is not None and any(task.name == SCENE for task in wanted)
        # The median, since one image may be a thousand times another and must not stand for them all.
        room += sum(sizes) + median_low(sizes) * (len(kind) - len(chosen) + in_scene * len(exporter.files))
    if wanted:
        folder.check_room(room)
    return samples
