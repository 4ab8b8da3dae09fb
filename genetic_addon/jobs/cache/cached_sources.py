"""Finds a species in the cache by its files, so that they need not even be opened."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ...diagnostics import GeneticError
from ...formats.crowd.digests import digest_of, known_digests
from ...formats.files import checksum_of
from ...formats.recipe import Recipe
from ..source import source_path
from ..source_files import has_several_sources, source_files
from .disk_cache import Entry, cache_folder, report_again, with_reports

if TYPE_CHECKING:
    from ..loaded_species import LoadedSpecies


def loaded_once(recipe: Recipe, load: Callable[[], LoadedSpecies]) -> LoadedSpecies:
    """Return what `load` gives for the recipe, from the cache if no file that it read has changed since."""
    from ...blender.geometry import nearest_on_surface
    from ...blender.read import references

    started = time.time()
    if not cache_folder() or not (inputs := _inputs(recipe)):
        return load()
    # The list of the other files is an entry of its own, since it tells which species is the right one.
    listing = Entry(("references", inputs))
    for paths in listing.load():
        if (checksums := _checksums(paths)) is None:
            break
        for loaded, heard, digests in Entry(("species", inputs, checksums), [nearest_on_surface]).load():
            known_digests.update(digests)
            report_again(heard)
            return loaded

    with references.recording() as found:
        loaded, heard = with_reports(load)
    paths = sorted(map(str, found.paths))
    if found.complete and (checksums := _checksums(paths)) is not None and _older(paths, started):
        digest_of(loaded.template)
        large = [*loaded.template.parts.values()]
        large += [one for m in loaded.template.materials.values() for one in (m.picture, m.normal_map) if one]
        digests = {one: known_digests[one] for one in large}
        Entry(("species", inputs, checksums), [nearest_on_surface]).save((loaded, heard, digests))
        listing.save(paths)
    return loaded


def _inputs(recipe: Recipe) -> str:
    """Return a digest of all that is known of a species before its files are opened, or "" if that fails."""
    from ...blender.read import references, sources

    source = source_path(recipe)
    files = source_files(recipe) if has_several_sources(recipe) else [source] if source else []
    if not files or any(map(sources.is_open_file, files)) or not (checksums := _checksums(map(str, files))):
        return ""
    given = [
        (str(path), str(path.resolve())) for path in (*filter(None, [source]), *recipe.other_sources, *files)
    ]
    tables = {name: table for name, table in recipe.tables.items() if name != "takes"}
    surroundings = references.surroundings(files), os.environ.get("OCIO")
    try:
        return digest_of(given, checksums, tables, recipe.origin if tables else "", surroundings)
    except TypeError:  # A script may put anything into a table, which reading will refuse.
        return ""


def _checksums(paths: Iterable[str]) -> Mapping[str, str] | None:
    """Return the checksum of each file, which is empty for a missing one, or None if one cannot be read."""
    try:
        return {path: checksum_of(Path(path)) for path in paths}
    except (GeneticError, ValueError):
        return None


def _older(paths: Iterable[str], moment: float) -> bool:
    """Whether no file was saved since that moment, so that what was read is what the checksums describe."""
    try:
        return not any(moment <= p.stat().st_mtime <= time.time() for p in map(Path, paths) if p.exists())
    except OSError:
        return False
