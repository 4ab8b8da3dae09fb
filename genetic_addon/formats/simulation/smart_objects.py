"""Reading and writing what objects offer: the text stored on one object, and a file that annotates many."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, fields
from typing import Any

from ...diagnostics import GeneticError
from ...life.village.institution import Offer
from ...life.village.language import conditions, effects
from ..text.tables import Table
from ..text.toml_source import TomlSource
from ..text.toml_text import to_toml

FORMAT = 1
MOST_OFFERS = 1000
_KEYS = tuple(entry.name for entry in fields(Offer))


def offers_text(offers: Iterable[Offer]) -> str:
    entries = [{key: value for key, value in asdict(offer).items() if value} for offer in offers]
    return to_toml({"format": FORMAT, "offers": entries})


def read_offers(text: str, name: str) -> tuple[Offer, ...]:
    """Read the offers from the text that is stored on the object of this name."""
    source = TomlSource(text, f"The annotation of '{name}'")
    return tuple(_read(source, for_many=False).get("", ()))


def read_annotations(text: str, origin: str) -> dict[str, list[Offer]]:
    """Read the offers in a file, by the names of the objects."""
    if found := _read(TomlSource(text, origin), for_many=True):
        return found
    raise GeneticError(f"{origin} has no offers. Add an [[offers]] table with objects and an action.")


def _read(source: TomlSource, *, for_many: bool) -> dict[str, list[Offer]]:
    top = source.top(("offers",), FORMAT)
    with source.at("offers"):
        if len(entries := top.entries("offers")) > MOST_OFFERS:
            raise GeneticError(f"There are {len(entries):,} offers. Give at most {MOST_OFFERS:,}.")
    found: dict[str, list[Offer]] = {}
    for index, entry in enumerate(entries):
        with source.at("offers", index):
            table = Table(entry, f"offer {index + 1}", (*_KEYS, "objects") if for_many else _KEYS)
            if for_many and not any(table.texts("objects", ())):
                raise GeneticError(f'Offer {index + 1} names no objects. Add them, as in objects = ["Well"].')
            offer = offer_from(table)
            for name in table.texts("objects", ("",)):
                if any(other.action == offer.action for other in found.setdefault(name, [])):
                    raise table.error(f"The action '{offer.action}' is offered twice. Remove one.", "action")
                found[name].append(offer)
    return found


def offer_from(table: Table) -> Offer:
    table.require("action")
    if not (action := table.text("action", "").strip()):
        raise table.wrong("action", "the name of an action")
    when, then = table.text("when", ""), table.text("then", "")
    with table.at("when"):
        conditions(when)
    with table.at("then"):
        effects(then)
    stands: list[Any] = table.entries("stands")
    if not all(type(stand) is int and stand >= 0 for stand in stands):
        raise table.wrong("stands", "whole numbers, counted from 0, such as [0, 1]")
    table.within("capacity", 0, 0, 10_000)
    clip, prop = table.text("clip", ""), table.text("prop", "")
    minutes = table.within("minutes", 0, 0, 1440)
    return Offer(action, when, then, clip, prop, minutes, table.integer("capacity", 0), tuple(stands))
