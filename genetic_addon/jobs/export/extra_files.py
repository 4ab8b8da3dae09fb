"""A crowd's files that are not the press's own: the placed scene, the preview, and a caller's extras."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ...diagnostics import GeneticError
from ...formats.crowd.digests import digest_of
from ...formats.crowd.listing import MANIFEST, PREVIEW, SCENE, is_inside
from ...formats.files import checksum_of
from ...formats.images.png import without_text
from ...formats.recipe import Recipe
from ...genetics import Population
from .exporter import CrowdExporter
from .manifest import Placement
from .preview import MOST_SHOWN, preview
from .tasks import ExportTask


def overview_tasks(
    exporter: CrowdExporter,
    tasks: Sequence[ExportTask],
    population: Population,
    rows: Sequence[int],
    placements: Sequence[Placement],
    recipe: Recipe,
) -> list[ExportTask]:
    """The files that show everyone."""
    digests, found = [task.digest for task in tasks], []
    if recipe.scene:
        stands = [(index, place, math.radians(heading)) for index, (place, heading) in enumerate(placements)]
        found.append(
            ExportTask(SCENE, digest_of(repr((digests, stands))), make=lambda: exporter.scene(stands))
        )
    if recipe.preview:
        shown = population.individuals([*population.founders[:MOST_SHOWN], *rows[:MOST_SHOWN]])
        digest = digest_of(repr((digests[: len(exporter.shared) + MOST_SHOWN], shown)))
        found.append(
            ExportTask(
                PREVIEW, digest, make=lambda: without_text(preview(exporter.compiled, population, rows))
            )
        )
    return found


def extra_tasks(extras: Mapping[str, bytes | Path], others: Sequence[ExportTask]) -> list[ExportTask]:
    taken, tasks = {MANIFEST, *(task.name.lower() for task in others)}, []
    for name, content in extras.items():
        if name.lower() in taken or not is_inside(name):
            raise GeneticError(f"Two files of the crowd would be called {name}. Rename that character.")
        if isinstance(content, Path):
            tasks.append(ExportTask(name, checksum_of(content), make=content.read_bytes))
        else:
            tasks.append(ExportTask(name, hashlib.sha256(content).hexdigest(), make=partial(bytes, content)))
    return tasks
