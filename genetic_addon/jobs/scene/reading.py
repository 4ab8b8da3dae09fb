"""A stored species' template, read once. It takes seconds, so it is read again only when it must be."""

from __future__ import annotations

import json
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from ...blender import store, templates
from ...blender.colour_nodes import wire
from ...blender.shaders import bound_socket
from ...blender.store import Stored, Text
from ...blender.wardrobe import Wardrobe
from ...body.bindings import BoneBinding, InputBinding, KeyBinding, PartBinding
from ...body.mould import Mould
from ...body.species import Species, check_species
from ...formats.recipe import Recipe
from ...notes import Note
from ..inspect import report
from ..progress import Progress, Steps
from ..stock import Stock, read_stock
from .ledger import Ledger, ledger_of

_KEPT = 2
"""Readings of each species: the present one, and one to undo to."""


@dataclass(eq=False)
class _Reading:
    stock: Stock
    mould: Mould | None = None
    memo: dict[str, object] = field(default_factory=dict)


_readings: dict[int, dict[Hashable, _Reading]] = {}


def forget_readings() -> None:
    _readings.clear()


def remember(holder: Text, stock: Stock) -> None:
    """Keep a stock that was just read and stored."""
    kept = _readings.setdefault(holder.session_uid, {})
    kept[_key(holder, ledger_of(holder))] = _Reading(stock, vars(stock).get("mould"))
    for key in list(kept)[:-_KEPT]:
        del kept[key]


def is_ready(holder: Text, ledger: Ledger) -> bool:
    """Whether a character can be developed at once."""
    reading = _readings.get(holder.session_uid, {}).get(_key(holder, ledger))
    return bool(reading and reading.mould and _same_shape(reading.mould.species, ledger.species))


def stock_of(holder: Text) -> Stock:
    """With today's genes, settings and population."""
    ledger = ledger_of(holder)
    read = _reading(holder).stock
    stock = replace(read, species=ledger.species, breeding=ledger.breeding, population=ledger.population)
    if is_ready(holder, ledger):
        vars(stock)["mould"] = mould_of(holder)  # Where `cached_property` looks first.
    return stock


def mould_of(holder: Text) -> Mould:
    species, reading = ledger_of(holder).species, _reading(holder)
    if reading.mould is None or not _same_shape(reading.mould.species, species):
        reading.mould = replace(reading.stock, species=species).mould
    elif reading.mould.species is not species:
        check_species(species, reading.stock.template)
        reading.mould = replace(reading.mould, species=species)
    return reading.mould


def wardrobe_of(holder: Text) -> Wardrobe:
    reading = _reading(holder)
    return Wardrobe(holder, reading.stock.template, reading.memo)


def preparing(holder: Text) -> Steps[Mould]:
    store.check_writable(holder)
    if not is_ready(holder, ledger_of(holder)):
        yield Progress("Reading the character")
        _reading(holder)
        yield Progress("Fitting clothes and joints")
    return mould_of(holder)


def colour_materials(holder: Text) -> list[Note]:
    wardrobe = wardrobe_of(holder)
    return wire(wardrobe.key, ledger_of(holder).species, wardrobe.template, wardrobe.materials)


def check_input(holder: Text, binding: InputBinding) -> None:
    if material := wardrobe_of(holder).materials.get(binding.material):
        bound_socket(material, binding)


def summary_of(holder: Text) -> dict[str, Any]:
    """What was understood of the template when it was last read."""
    return json.loads(store.remarks(holder).get("summary", "{}"))


def write_summary(holder: Text, stock: Stock) -> None:
    """Store what the Species panel says was understood. What mapping once left out is not forgotten."""
    data, remarks = report(stock), store.remarks(holder)
    bound = {key for binding in stock.species.bound(KeyBinding) for key in binding.keys}
    said = {note["subject"] for note in data["left_out"]}
    earlier = summary_of(holder).get("left_out", [])
    data["left_out"] += [
        note for note in earlier if note["subject"] in stock.template.keys.keys() - bound - said
    ]
    shown = ("size", "parts", "bones", "anatomy", "expressions", "left_out", "warnings")
    remarks["summary"] = json.dumps({name: data[name] for name in shown})


def _reading(holder: Text) -> _Reading:
    ledger = ledger_of(holder)
    key = _key(holder, ledger)
    if key not in _readings.get(holder.session_uid, {}):
        stored = Stored(dict(ledger.tables), ledger.base, store.load_figures(holder))
        remember(holder, read_stock(stored.figures, templates.scene(), Recipe(), stored))
        store.stand_ins(holder).clear()
    return _readings[holder.session_uid][key]


def _key(holder: Text, ledger: Ledger) -> Hashable:
    inputs = tuple(ledger.species.bound(InputBinding))
    return ledger.stamps.figures, ledger.hints, inputs, templates.outline(store.load_figures(holder))


def _same_shape(one: Species, other: Species) -> bool:
    return one is other or _shape(one) == _shape(other)


def _shape(species: Species) -> Hashable:
    """All of a species that goes into a mould's matrices."""
    keys = frozenset(key for binding in species.bound(KeyBinding) for key in binding.keys)
    return keys, tuple(species.bound(BoneBinding)), tuple(species.bound(PartBinding)), species.unworn
