"""The genetics tables of a recipe: `Breeding` to and from plain data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, get_args

from ...diagnostics import warn
from ...genetics.inheritance.crossover import model_names
from ...genetics.settings import Breeding, Dominance, Group, Mutation, MutationKind, Names
from ...wording import is_slip
from ..genomes.gene_definitions import plain
from ..text.tables import Table, composed

BREEDING_TABLES = ("breeding", "dominance", "mutation", "population", "names", "groups", "rules")
_BREEDING = ("model", "father_share", "passive_rate", "parents", "skipping")
_POPULATION = (
    "founders",
    "breed_from",
    "mixing",
    "ancestry_depth",
    "generation_size",
    "male_share",
    "ages",
    "child_share",
    "parent_ages",
    "min_difference",
    "variety",
)
_MUTATION = tuple(field.name for field in fields(Mutation))
_NAMES = tuple(field.name for field in fields(Names))
_GROUP = tuple(field.name for field in fields(Group) if field.name != "name")
_DEFAULTS = Breeding()


def breeding_from_data(data: Mapping[str, Any], base: Breeding = _DEFAULTS) -> Breeding:
    """Return `base` with whatever the recipe's genetics tables give. Other top-level keys are ignored.

    Names of genes are checked when the settings are used, since only then is the species known.
    """
    breeding = Table(data.get("breeding", {}), "[breeding]", (*_BREEDING, "rules"))
    population = Table(data.get("population", {}), "[population]", (*_POPULATION, "keep"))
    groups = {group.name: group for group in base.groups}
    for name, table in Table(data.get("groups", {}), "[groups]").items():
        for known in base.groups if name not in groups else ():
            if is_slip(name, known.name):
                warn(f"[groups.{name}] makes a new group. If it means '{known.name}', correct its name.")
        groups[name] = _group(Table(table, f"[groups.{name}]", _GROUP), base.group(name))
    # TOML puts a key into whichever table was opened last, so rules are welcome in [breeding] too.
    sources = [table for table in (Table(data, "the recipe"), breeding) if "rules" in table]
    rules = tuple(
        line for table in sources for text in table.texts("rules", ()) for line in text.splitlines()
    )
    return Breeding(
        model=breeding.word("model", base.model, model_names()),
        father_share=breeding.number("father_share", base.father_share),
        passive_rate=breeding.number("passive_rate", base.passive_rate),
        parents=breeding.integer("parents", base.parents),
        skipping=breeding.boolean("skipping", base.skipping),
        dominance=_dominance(Table(data.get("dominance", {}), "[dominance]"), base.dominance),
        mutation=_mutation(Table(data.get("mutation", {}), "[mutation]", _MUTATION), base.mutation),
        rules=rules if sources else base.rules,
        groups=tuple(groups.values()),
        mixing=population.number("mixing", base.mixing),
        founders=population.integer("founders", base.founders),
        breed_from=population.word("breed_from", base.breed_from, ("founders", "characters")),
        ancestry_depth=population.integer("ancestry_depth", base.ancestry_depth),
        generation_size=population.integer("generation_size", base.generation_size),
        male_share=population.number("male_share", base.male_share),
        ages=population.pair("ages", base.ages),
        child_share=population.number("child_share", base.child_share),
        parent_ages=population.pair("parent_ages", base.parent_ages),
        names=_names(Table(data.get("names", {}), "[names]", _NAMES), base.names),
        min_difference=population.number("min_difference", base.min_difference),
        variety=population.number("variety", base.variety),
    )


def keeps_earlier(data: Mapping[str, Any]) -> bool:
    """Return whether a crowd of an earlier release is to stay as it was, which it does unless told not to."""
    return Table(data.get("population", {}), "[population]", (*_POPULATION, "keep")).boolean("keep", True)


def breeding_to_data(settings: Breeding) -> dict[str, Any]:
    """Return every setting, in values that both JSON and TOML can hold."""
    dominance: dict[str, list[dict[str, Any]]] = {}
    for entry in settings.dominance:
        weight = {} if entry.weight == math.inf else {"weight": entry.weight}
        dominance.setdefault(entry.gene, []).append({"value": plain(entry.value), **weight})
    return {
        "rules": list(settings.rules),
        "breeding": _fields(settings, _BREEDING),
        "dominance": dominance,
        "mutation": _fields(settings.mutation, _MUTATION),
        "population": _fields(settings, _POPULATION),
        "names": _fields(settings.names, _NAMES),
        "groups": {group.name: _fields(group, _GROUP) for group in settings.groups},
    }


def _fields(source: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    values = ((key, getattr(source, key)) for key in keys)
    return {
        key: _fields(value, _NAMES) if isinstance(value, Names) else plain(value)
        for key, value in values
        if value is not None
    }


def _mutation(table: Table, base: Mutation) -> Mutation:
    levels = table.table("levels")
    return Mutation(
        level=table.number("level", base.level),
        kind=table.word("kind", base.kind, get_args(MutationKind)),
        step=table.number("step", base.step),
        levels={**base.levels, **{name: levels.number(name, 0.0) for name, _ in levels.items()}},
        locked=table.texts("locked", base.locked),
    )


def _names(table: Table, base: Names) -> Names:
    given = {key: table.texts(key, getattr(base, key)) for key in _NAMES}
    lists = {key: tuple(composed(name.strip()) for name in names) for key, names in given.items()}
    for key, names in lists.items():
        if not all(names):
            raise table.wrong(key, "names that are not empty")
    return Names(**lists)


def _group(table: Table, base: Group) -> Group:
    return replace(
        base,
        share=table.number("share", base.share),
        traits=table.texts("traits", base.traits),
        profile={**base.profile, **{name: _frozen(limit) for name, limit in table.table("profile").items()}},
        founders=table.integer("founders", base.founders),
        names=_names(table.table("names", _NAMES), base.names),
        adults_only=table.boolean("adults_only", False) if "adults_only" in table else base.adults_only,
    )


def _dominance(table: Table, base: tuple[Dominance, ...]) -> tuple[Dominance, ...]:
    """Read, for each gene, a value, a table of `value` and `weight`, or a list of such tables."""
    entries = [kept for kept in base if kept.gene not in table]
    for gene, given in table.items():
        several = isinstance(given, list) and all(isinstance(member, Mapping) for member in given)
        for member in given if several else [given]:
            entry = member if isinstance(member, Mapping) else {"value": member}
            own = Table(entry, f"[dominance.{gene}]", ("value", "weight"))
            own.require("value")
            entries.append(Dominance(gene, _frozen(own.raw("value")), own.number("weight", math.inf)))
    return tuple(entries)


def _frozen(value: Any) -> Any:
    return tuple(_frozen(member) for member in value) if isinstance(value, list) else value
