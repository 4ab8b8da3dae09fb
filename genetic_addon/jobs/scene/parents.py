"""Who a species' registered parents are, in the open file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...blender import cast, store
from ...blender.cast import Actor
from ...blender.figures import Figure
from ...blender.stage import Scene
from ...blender.store import Text
from ..parents import register_parents
from ..progress import Progress, Steps
from .fitting import person_of, redevelop
from .ledger import ledger_of, save_population
from .reading import colour_materials, stock_of
from .species import keep, mark_developed


def register_steps(
    holder: Text, scene: Scene, figures: Sequence[Figure], details: Mapping[str, Any]
) -> Steps[list[str]]:
    """Read the artist's own characters as parents, and return their ids. One read before is updated."""
    store.check_writable(holder)
    yield Progress("Reading the character")
    stock, given = stock_of(holder), {}
    for figure in figures:
        actor = cast.actor_of(figure.anchor)
        known = ledger_of(holder).person(actor.id) if actor and actor.holder == holder else None
        kept = {name: getattr(known, name) for name in ("name", "sex", "age", "group")} if known else {}
        if known and not known.generation:
            kept["id"] = known.id
        given[figure.anchor.name] = kept | dict(details)
    yield Progress("Reading the parents")
    done = register_parents(stock, store.load_figures(holder), figures, scene, given)
    extended = done.stock.template is not stock.template or done.stock.species != stock.species
    if not extended and "mould" in vars(stock):
        vars(done.stock)["mould"] = stock.mould
    keep(holder, done.stock, done.sources)
    for figure, id in zip(figures, done.ids, strict=True):
        if not figure.anchor.library:
            cast.cast_as(figure.anchor, holder, id, linked=False)
    if actors := cast.spawned(holder, None if extended else done.ids):
        redevelop(holder, actors, rebuild=extended)
        colour_materials(holder)
    if extended:
        mark_developed(holder)
    return list(done.ids)


def promote(actor: Actor) -> str:
    """Make a spawned character one of the parents that crowds are bred from. It keeps its own parents."""
    ledger = ledger_of(actor.holder)
    person = ledger.person(actor.id) or person_of(actor)
    save_population(actor.holder, ledger.population.replaced(replace(person, generation=0, absent=False)))
    return person.id


def unregister(holder: Text, id: str) -> None:
    """No crowd is bred from this parent any more. Its children keep it in their pedigree."""
    population = ledger_of(holder).population
    person = population.by_id(id)
    if person.parents:
        generation = 1 + max(population.by_id(parent).generation for parent in person.parents)
        save_population(holder, population.replaced(replace(person, generation=generation)))
    else:
        save_population(holder, population.without([id]))
        cast.remove_actors(cast.spawned(holder, [id]))
