"""Changing characters that stand in the scene. The genome changes first, and the objects follow it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...blender import cast, editable, expressions, linked, store
from ...blender.cast import Actor
from ...blender.store import Text
from ...body.develop import Character, develop
from ...body.mould import Mould
from ...errors import GeneticError, suggestion
from ...genetics import Individual, randomise, with_genes
from ...genetics.genes import Value
from ..progress import Steps
from .ledger import Ledger, at_age, ledger_of, save_person, save_population
from .playing import follow
from .reading import colour_materials, mould_of, preparing, wardrobe_of


def shown_person(actor: Actor, ledger: Ledger) -> Individual | None:
    """The individual, at the age at which this actor shows it."""
    return ledger.person(actor.id, actor.age)


def person_of(actor: Actor) -> Individual:
    person = shown_person(actor, ledger_of(actor.holder))
    if person is None:
        raise GeneticError(f"'{actor.rig.name}' has no genome any more. Undo, or delete the character.")
    return person


def character_of(actor: Actor, mould: Mould) -> Character:
    person = person_of(actor)
    return develop(mould, person.genes, person.sex, person.age)


def redevelop(holder: Text, actors: Sequence[Actor], *, rebuild: bool = False) -> None:
    ledger = ledger_of(holder)
    actors = [actor for actor in actors if actor.id in ledger.base]
    if actors:
        mould, wardrobe = mould_of(holder), wardrobe_of(holder)
        for start in range(0, len(actors), 100):
            pairs = [(actor, character_of(actor, mould)) for actor in actors[start : start + 100]]
            linked.embody(wardrobe, mould, pairs, rebuild=rebuild)
            follow(holder, pairs)


def set_genes(actor: Actor, values: Mapping[str, Value]) -> None:
    ledger = ledger_of(actor.holder)
    _become(actor, with_genes(person_of(actor), ledger.species.genes, values))


def randomise_genes(actor: Actor, seed: int, locked: Iterable[str]) -> None:
    """Locks that belong to another species are ignored."""
    genes = ledger_of(actor.holder).species.genes
    known = {name for gene in genes for name in (gene.feature, gene.chromosome)}
    _become(actor, randomise(person_of(actor), genes, seed, known.intersection(locked)))


def set_age(actor: Actor, age: float) -> None:
    if actor.age is None:
        set_details(actor.holder, actor.id, age=age)
    else:
        mould_of(actor.holder)
        redevelop(actor.holder, [cast.cast_as(actor.rig, actor.holder, actor.id, age=age)])


def set_details(holder: Text, id: str, **details: Any) -> None:
    """Change a member's name, sex, age or group."""
    ledger, actors = ledger_of(holder), cast.spawned(holder, [id])
    person = replace(ledger.person(id) or ledger.base.by_id(id), **details)
    if not person.name.strip():
        raise GeneticError("The name is empty. Give one.")
    shows = bool(actors and details.keys() & {"sex", "age"})
    if shows:
        mould_of(holder)  # If it cannot be made, nothing must have changed.
    save_person(holder, with_genes(person, ledger.species.genes, {}))
    if shows:
        redevelop(holder, actors)
    if "name" in details:
        for actor, children in cast.children_of(actors).items():
            cast.rename(actor, person.name, children)


def _become(actor: Actor, person: Individual) -> None:
    holder, ledger = actor.holder, ledger_of(actor.holder)
    mould_of(holder)
    if actor.age is not None and (own := ledger.person(person.id)):
        person = at_age(person, ledger.species.genes, own.age)
    save_person(holder, person)
    redevelop(holder, cast.spawned(holder, [person.id]))


def set_expression(actor: Actor, name: str, value: float | None) -> None:
    """Give a character one of its species' expressions, as a property of its rig. None takes it away."""
    mould = mould_of(actor.holder)
    known = dict.fromkeys(key for piece in mould.pieces.values() for key in piece.expressions)
    if value is None:
        expressions.remove(actor.rig, name)
    elif name in known:
        expressions.add(actor.rig, name, value, mould.template.keys[name].range)
    else:
        raise GeneticError(f"There is no expression '{name}'. {suggestion(name, known)}")
    redevelop(actor.holder, [actor])


def editable_steps(actor: Actor) -> Steps[Actor]:
    holder = actor.holder
    mould = yield from preparing(holder)
    colour_materials(holder)
    return editable.make_editable(wardrobe_of(holder), mould, actor, character_of(actor, mould))


def settle_copies() -> None:
    """Make each duplicated character an individual of its own: a twin, with the same genes and parents."""
    found = cast.copies()
    copies = [actor for actor in found if actor.linked and not actor.holder.library]
    for actor in [actor for actor in found if not actor.linked]:
        del actor.rig[cast.CHARACTER]
    if not copies:
        return
    children = cast.children_of(copies)
    for holder in {actor.holder for actor in copies}:
        ledger, twins = ledger_of(holder), []
        for actor in [actor for actor in copies if actor.holder == holder]:
            id = store.new_token()
            if person := shown_person(actor, ledger):
                # A copy of a registered parent is not one more parent.
                twins.append(replace(person, id=id, generation=max(person.generation, 1)))
            linked.detach(cast.cast_as(actor.rig, holder, id), children[actor])
        save_population(holder, ledger.population.extended(twins))
