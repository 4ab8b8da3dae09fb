"""Keeping the panels' lists, the sliders and the ids of duplicates up to date, outside drawing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context

from ..blender import store
from ..errors import GeneticError
from ..jobs.scene.fitting import settle_copies
from ..jobs.scene.ledger import Ledger, forget_ledgers, ledger_of
from ..jobs.scene.reading import forget_readings
from . import sliders
from .state import active_actor, holder_in, passing

_object_count = [0]


def sync() -> None:
    context = bpy.context
    try:
        if holder := holder_in(context):
            _fill_lists(context.scene.genetic, holder, ledger_of(holder))
        if actor := active_actor(context):
            sliders.fit(ledger_of(actor.holder).species.genes)
    except GeneticError as error:
        passing.problem = ("species", str(error))


def settle() -> None:
    """Before a job, and after objects have appeared."""
    _object_count[0] = len(bpy.data.objects)
    try:
        settle_copies()
    except GeneticError as error:
        passing.problem = ("species", str(error))
    sync()


def lists_are_current(context: Context, ledger: Ledger) -> bool:
    return context.scene.genetic.stamp == _stamp(ledger)


def soon() -> None:
    """For a panel that finds itself out of date: nothing may be written while it draws."""
    if not bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.register(_catch_up)


def redraw() -> None:
    """Only the sidebars: a viewport full of characters is slow to draw."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if region.type == "UI":
                    region.tag_redraw()


def _catch_up() -> None:
    problem = passing.problem
    settle()
    if passing.problem == ("", "") or passing.problem != problem:  # Or a lasting fault would spin.
        redraw()


def _stamp(ledger: Ledger) -> str:
    return "".join(ledger.stamps)


def _fill_lists(settings: Any, holder: bpy.types.Text, ledger: Ledger) -> None:
    if settings.species != holder:
        settings.species = holder
    if settings.stamp == _stamp(ledger):
        return
    if not settings.stamp.startswith(ledger.stamps.tables):
        _fill_species_lists(settings, ledger)
    columns = ledger.base.columns
    names = {columns.ids[row]: columns.names[row] for row in ledger.base.founders}
    names |= {id: person.name for id, person in ledger.edits.items() if id in names}
    fill(settings.parents, [{"name": name, "id": id} for id, name in names.items()])
    for name in ("gene", "feature", "group", "rule", "parent"):
        last = max(len(getattr(settings, f"{name}s")) - 1, 0)
        if getattr(settings, f"{name}_index") > last:
            setattr(settings, f"{name}_index", last)
    settings.stamp = _stamp(ledger)


def _fill_species_lists(settings: Any, ledger: Ledger) -> None:
    genes = ledger.species.genes
    order = {feature: number for number, feature in enumerate(genes.features)}
    by_feature = sorted(genes, key=lambda gene: order[gene.feature])
    fill(settings.genes, [{"name": gene.name, "feature": gene.feature} for gene in by_feature])
    fill(settings.features, [{"name": name} for name in genes.features])
    fill(settings.groups, [{"name": group.name} for group in ledger.breeding.groups])
    fill(settings.rules, [{"line": line} for line in range(len(ledger.breeding.rules))])


def fill(rows: Any, wanted: Sequence[Mapping[str, Any]]) -> None:
    """In place, since a row may be under the mouse."""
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
    forget_ledgers()
    forget_readings()
    passing.problem, _object_count[0] = ("", ""), 0


@persistent
def _after_undo(*_: Any) -> None:
    passing.problem = ("", "")
    if store.holders():
        settle()


@persistent
def _after_change(*_: Any) -> None:
    if len(bpy.data.objects) != _object_count[0] and store.holders():
        soon()


_HANDLERS = (
    ("load_pre", _before_load),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("depsgraph_update_post", _after_change),
)


def register() -> None:
    passing.after_edit = sync
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
    _before_load()
