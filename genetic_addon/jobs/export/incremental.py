"""Bringing a folder's files up to date: find what is wanting, see that it fits, and have it made."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from statistics import median_low

from ...formats.crowd.folder import CrowdFolder
from ...formats.crowd.listing import SCENE
from ..progress import Progress, Steps
from ..takes.pipeline import UnmetConstraints
from .exporter import CrowdExporter, EncodedFile
from .tasks import ExportTask, Making, made_here, pressed, set_aside, staged

_SAMPLES = 3
"""Files of a kind that are made first, to tell how much room the rest need."""
_LISTED = 300
"""Bytes of crowd.json for a file, beside the genes."""
_A_GENE = 70


def wanted_steps(
    folder: CrowdFolder, exporter: CrowdExporter, tasks: Sequence[ExportTask]
) -> Steps[list[ExportTask]]:
    """Those that are missing or outdated. Whatever is in the way is refused now, before any is written."""
    wanted = []
    for task in tasks:
        yield Progress("Checking the folder")
        state = folder.survey(task.name, task.digest)
        if state == "foreign":
            folder.check_replaceable(task.name, pressed(exporter, task).data)
        if state != "ready":
            wanted.append(task)
    return wanted


def fill_steps(
    folder: CrowdFolder,
    exporter: CrowdExporter,
    wanted: Sequence[ExportTask],
    have_made: Callable[[Sequence[ExportTask]], Making],
    shortfalls: UnmetConstraints,
) -> Steps[None]:
    yield Progress("Checking the room")
    samples = _sampled(folder, exporter, wanted)
    rest = [task for task in wanted if task.name not in samples]
    theirs = [task for task in rest if not task.make]

    def making() -> Making:
        for task in wanted:
            if task.name in samples:
                yield staged(folder.staging, task, samples.pop(task.name))
        if theirs:
            yield from have_made(theirs)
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
                    shortfalls.add(exporter.people[made.task.index].name, made.unmet)
            yield Progress("Writing", done, total)


def _sampled(
    folder: CrowdFolder, exporter: CrowdExporter, wanted: Sequence[ExportTask]
) -> dict[str, EncodedFile]:
    """A few files, held in memory, once they show that there is room for all."""
    kinds: dict[str, list[ExportTask]] = {}
    for task in (task for task in wanted if not task.make):
        # A folder of images or clips; or else the characters, or one of their levels of detail.
        kinds.setdefault(task.name.rpartition("/")[0] or task.name.partition(".")[2], []).append(task)
    samples: dict[str, EncodedFile] = {}
    room = len(exporter.files) * (_LISTED + _A_GENE * len(exporter.compiled.species.genes))
    for kind in kinds.values():
        chosen = kind[:: -(-len(kind) // _SAMPLES)]
        samples |= {task.name: set_aside(exporter, task) for task in chosen}
        sizes = [len(samples[task.name].data) for task in chosen]
        in_scene = kind[0].index is not None and any(task.name == SCENE for task in wanted)
        # The median, since one image may be a thousand times another and must not stand for them all.
        room += sum(sizes) + median_low(sizes) * (len(kind) - len(chosen) + in_scene * len(exporter.files))
    if wanted:
        folder.check_room(room)
    return samples
