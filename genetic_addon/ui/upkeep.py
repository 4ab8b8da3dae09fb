"""Keeps the panels' lists, the sliders and the ids of duplicates up to date, outside drawing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context

from ..blender.storage import species_store
from ..scene.characters import separate_duplicates
from ..scene.state import SpeciesState, forget_all, state_of
from .character import sliders
from .common.state import active_character, errors_shown_in, species_block_in, transient
from .wardrobe.lists import item_rows, palette_rows

_LISTS = "2 "
"""This begins a stamp, so that a file which was saved with fewer lists has them all filled."""
_object_count = [0]


def sync() -> None:
    """Fill the lists from the chosen species, and make the sliders for the active character's genes."""
    context = bpy.context
    with errors_shown_in("species"):
        if species_block := species_block_in(context):
            _fill_lists(context.scene.genetic, species_block, state_of(species_block))
        if character := active_character(context):
            sliders.register_for(state_of(character.species_block).species.genes)


def settle() -> None:
    """Give duplicated characters their own ids, then `sync`. This runs before a job and after an undo."""
    _object_count[0] = len(bpy.data.objects)
    with errors_shown_in("species"):
        separate_duplicates()
    sync()


def lists_are_current(context: Context, state: SpeciesState) -> bool:
    return context.scene.genetic.stamp == _stamp(state)


def settle_later() -> None:
    """Run `settle` from a timer. A stale panel calls this, because it may not write while it draws."""
    if not bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.register(_catch_up)


def redraw() -> None:
    """Redraw only the sidebars, because a viewport full of characters is slow to draw."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type == "UI":
                    region.tag_redraw()


def _catch_up() -> None:
    problem = transient.problem
    settle()
    if transient.problem == ("", "") or transient.problem != problem:  # Or a lasting fault would loop.
        redraw()


def _stamp(state: SpeciesState) -> str:
    return _LISTS + "".join(state.stamps)


def _fill_lists(settings: Any, species_block: bpy.types.Text, state: SpeciesState) -> None:
    if settings.species != species_block:
        settings.species = species_block
    if settings.stamp == _stamp(state):
        return
    if not settings.stamp.startswith(_LISTS + state.stamps.tables):
        _fill_species_lists(settings, state)
        _fill_wardrobe(settings.wardrobe, species_block, state)
    columns = state.base.columns
    names = {columns.ids[row]: columns.names[row] for row in state.base.founders}
    names |= {id: person.name for id, person in state.edits.items() if id in names}
    fill(settings.parents, [{"name": name, "id": id} for id, name in names.items()])
    for name in ("gene", "feature", "group", "rule", "parent"):
        last = max(len(getattr(settings, f"{name}s")) - 1, 0)
        if getattr(settings, f"{name}_index") > last:
            setattr(settings, f"{name}_index", last)
    settings.stamp = _stamp(state)


def _fill_species_lists(settings: Any, state: SpeciesState) -> None:
    genes = state.species.genes
    order = {feature: number for number, feature in enumerate(genes.features)}
    by_feature = sorted(genes, key=lambda gene: order[gene.feature])
    fill(settings.genes, [{"name": gene.name, "feature": gene.feature} for gene in by_feature])
    fill(settings.features, [{"name": name} for name in genes.features])
    fill(settings.groups, [{"name": group.name} for group in state.breeding.groups if group.name])
    fill(settings.rules, [{"line": line} for line in range(len(state.breeding.rules))])


def _fill_wardrobe(wardrobe: Any, species_block: bpy.types.Text, state: SpeciesState) -> None:
    fill(wardrobe.items_worn, item_rows(species_block, state.species))
    fill(wardrobe.palettes, palette_rows(state.species))
    for row in wardrobe.palettes:
        count = len(state.species.genes[row.name].palette) or 1
        fill(row.swatches, [{"gene": row.name, "index": index} for index in range(count)])
    for name, rows in (("item_index", wardrobe.items_worn), ("palette_index", wardrobe.palettes)):
        setattr(wardrobe, name, min(getattr(wardrobe, name), max(len(rows) - 1, 0)))


def fill(rows: Any, wanted: Sequence[Mapping[str, Any]]) -> None:
    """Give a collection property these rows. They are changed in place, since one may be under the mouse."""
    while len(rows) > len(wanted):
        rows.remove(len(rows) - 1)
    while len(rows) < len(wanted):
        rows.add()
    for row, values in zip(rows, wanted, strict=True):
        for name, value in values.items():
            if getattr(row, name) != value:
                setattr(row, name, value)


@persistent
def _before_load(*_: Any) -> None:
    forget_all()
    transient.problem, _object_count[0] = ("", ""), 0


@persistent
def _after_undo(*_: Any) -> None:
    transient.problem = ("", "")
    if species_store.species_blocks():
        settle()


@persistent
def _after_change(*_: Any) -> None:
    if len(bpy.data.objects) != _object_count[0] and species_store.species_blocks():
        settle_later()


_HANDLERS = (
    ("load_pre", _before_load),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("depsgraph_update_post", _after_change),
)


def register() -> None:
    transient.after_edit = sync
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
    _before_load()
