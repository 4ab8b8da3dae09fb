"""Reading an institution from TOML. Every mistake names its file and line."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import fields
from functools import partial
from typing import Any, TypeVar

from ...diagnostics import GeneticError
from ...life.locomotion.rules import Rules
from ...life.village import language
from ...life.village.institution import (
    Arc,
    Duty,
    Institution,
    Manner,
    Need,
    Role,
    Scene,
    Transition,
    VillageAction,
)
from ...life.village.personality import FACETS
from ...life.village.structure import check_structure
from ...wording import suggestion
from ..text.tables import Table
from ..text.toml_source import TomlSource

FORMAT = 2
FORMAT_1_LOCOMOTION, _FORMAT_1_TIRING = Rules(seated=("Sit", "Rule"), eyes_shut=("Sleep",)), "fatigue"
"""Format 1 had no keys for these and implied them by name. A file that states no format is in format 1."""
MOST_ENTRIES = 100
"""The limit for each kind of entry: roles, scenes, steps of one protocol, and so on."""
LARGEST_PARTY = 6
_SECTIONS = ("needs", "goods", "roles", "manners", "actions", "scenes", "duties")
_ACTION_KEYS = tuple(entry.name for entry in fields(VillageAction))[1:]
_ROLE_KEYS = ("parent", "share", "least", "most", "sex", "ages", "owns")
T = TypeVar("T")


def read_institution(source: TomlSource) -> Institution:
    top = source.top(("start", "transitions", "locomotion", *_SECTIONS), FORMAT)
    with source.at():
        institution = _Reader(source, top).institution()
        check_structure(institution)
    return institution


class _Reader:
    def __init__(self, source: TomlSource, top: Table) -> None:
        self._source, self._top, self._format_1 = source, top, top.integer("format", 1) <= 1
        self._written = {key: dict(self._top.table(key).items()) for key in _SECTIONS}
        for key, entries in self._written.items():
            _check_count(key, entries)

    def institution(self) -> Institution:
        for key in ("roles", "scenes"):
            if not self._written[key]:
                raise GeneticError(f"There are no {key}. Add a [{key}.NAME] table.")
        self._top.require("start")
        return Institution(
            self._named("scenes", self._top, "start")[0],
            self._each("needs", ("hours", "gene", "met_at", "tiring"), self._need),
            self._each("goods", ("store",), self._good),
            self._each("roles", _ROLE_KEYS, self._role),
            self._each("manners", (*FACETS, "esteem"), _manner),
            self._each("actions", _ACTION_KEYS, self._action),
            self._each("scenes", ("roles", "parts", "start", "final", "protocol", "open"), self._scene),
            self._listed(self._top, ("transitions",), self._transition),
            self._each("duties", ("do", "roles", "when", "weight"), self._duty),
            self._locomotion(),
        )

    def _locomotion(self) -> Rules:
        with self._source.at("locomotion"):
            table = self._top.table("locomotion", ("seated", "eyes_shut"))
            usual = FORMAT_1_LOCOMOTION if self._format_1 else Rules()
            seated = table.texts("seated", usual.seated)
            return Rules(seated=seated, eyes_shut=table.texts("eyes_shut", usual.eyes_shut))

    def _each(self, section: str, keys: tuple[str, ...], read: Callable[[str, Table], T]) -> dict[str, T]:
        found = {}
        for name, entry in self._written[section].items():
            with self._source.at(section, name):
                if not name.strip() or not name.isprintable():
                    raise GeneticError(f"One of the {section} has the name {name!r}. Give it a readable one.")
                found[name] = read(name, Table(entry, f"[{section}.{name}]", keys))
        return found

    def _listed(self, table: Table, path: tuple[str, ...], read: Callable[[Any, int], T]) -> tuple[T, ...]:
        _check_count(f"entries in {path[-1]}", entries := table.entries(path[-1]))
        found = []
        for index, entry in enumerate(entries):
            with self._source.at(*path, index):
                found.append(read(entry, index + 1))
        return tuple(found)

    def _named(self, section: str, table: Table, key: str) -> tuple[str, ...]:
        """Read the names under a key, all of which the section must define."""
        names = table.texts(key, ())
        if key in table and not names:
            raise table.wrong(key, "at least one name")
        for name in names:
            _check_known(table, key, section[:-1], name, self._written[section])
        return names

    def _one(self, section: str, table: Table, key: str) -> str:
        self._named(section, table, key)
        return table.text(key, "")

    def _clauses(self, table: Table, key: str, parse: Callable[[str], tuple[Any, ...]]) -> tuple[Any, ...]:
        text = table.text(key, "")
        with table.at(key):
            clauses = parse(text)
            language.check_names(clauses, self._written["goods"], self._written["needs"])
        return clauses

    def _check_word(self, name: str, others: str) -> None:
        if not name.isidentifier() or name in (*language.RESERVED, *self._written[others]):
            raise GeneticError(f"The name '{name}' is taken, or is not one word. Choose another.")

    def _need(self, name: str, table: Table) -> Need:
        self._check_word(name, "goods")
        table.require("hours")
        met_at = table.within("met_at", 0, 0, 24) if "met_at" in table else None
        hours, gene = table.within("hours", 0, 0.01, 10_000), table.text("gene", f"{name}_rate")
        tiring = table.boolean("tiring", self._format_1 and name == _FORMAT_1_TIRING)
        return Need(name, hours, gene, met_at, tiring)

    def _good(self, name: str, table: Table) -> float:
        self._check_word(name, "needs")
        return table.within("store", 0, 0, 10_000)

    def _role(self, name: str, table: Table) -> Role:
        lineage = {name: table}
        while parent := self._one("roles", list(lineage.values())[-1], "parent"):
            if parent in lineage:
                raise GeneticError(f"The role '{parent}' descends from itself. Change a parent.")
            lineage[parent] = Table(self._written["roles"][parent], f"[roles.{parent}]", _ROLE_KEYS)
        sex, ages, owns = "", Role.ages, dict[str, tuple[int, int]]()
        for each in reversed(lineage.values()):
            sex, ages = each.word("sex", sex, ("female", "male")), each.pair("ages", ages)
            owns |= self._belongings(each.table("owns"))
        least, most = table.integer("least", 0), table.integer("most", math.inf)
        if not 0 <= least <= most:
            raise table.wrong("least" if least else "most", "0 or more, with least no larger than most")
        return Role(name, tuple(lineage), table.within("share", 0, 0, 10_000), least, most, sex, ages, owns)

    def _belongings(self, table: Table) -> dict[str, tuple[int, int]]:
        owns = {}
        for good, value in table.items():
            _check_known(table, good, "good", good, self._written["goods"])
            low, high = table.pair(good, (0, 0)) if isinstance(value, list) else (table.integer(good, 0),) * 2
            if not 0 <= low <= high <= 10_000 or low % 1 or high % 1:
                raise table.wrong(good, "a whole number from 0 to 10,000, or two to draw between")
            owns[good] = int(low), int(high)
        return owns

    def _action(self, name: str, table: Table) -> VillageAction:
        otherwise = self._clauses(table, "otherwise", language.effects)
        if any(effect.name not in language.EMOTIONS for effect in otherwise):
            raise table.wrong("otherwise", f"changes to {', '.join(language.EMOTIONS)} only")
        return VillageAction(
            name,
            self._clauses(table, "when", language.conditions),
            self._clauses(table, "then", language.effects),
            otherwise,
            chance=table.within("chance", 1, 0.01, 1),
            minutes=table.within("minutes", 1, 0.01, 1440),
            until=table.within("until", 0, 0, 24) if "until" in table else None,
            pace=table.within("pace", 1, 0, 10),
            manner=self._one("manners", table, "manner"),
            clip=table.text("clip", ""),
            prop=table.text("prop", ""),
            roam=table.within("roam", 0, 0, 4),
            anywhere=table.boolean("anywhere", False),
        )

    def _scene(self, name: str, table: Table) -> Scene:
        parts, start = table.texts("parts", ("",)), table.text("start", "open")
        if not 0 < len(set(parts)) == len(parts) <= LARGEST_PARTY:
            raise table.wrong("parts", f"up to {LARGEST_PARTY} different names")
        if not (final := table.texts("final", (start,))):
            raise table.wrong("final", "at least one state")
        if (is_open := table.boolean("open", False)) and len(parts) > 1:
            raise table.wrong("open", "false, in a scene with several parts")
        roles = self._named("roles", table, "roles")
        read = partial(self._arc, name, parts, start)
        protocol = self._listed(table, ("scenes", name, "protocol"), read)
        return Scene(name, roles, parts, start, final, protocol, is_open)

    def _arc(self, scene: str, parts: tuple[str, ...], start: str, entry: Any, number: int) -> Arc:
        where = f"step {number} of [scenes.{scene}]"
        table = Table(entry, where, ("from", "to", "action", "by", "roles", "after"))
        source = table.text("from", start)
        target, actions = table.text("to", source), self._named("actions", table, "action")
        if "after" in table:
            if actions or "by" in table or "roles" in table:
                problem = "a time-out has an action, a part or roles"
                raise GeneticError(f"In {where}, {problem}. Make it two steps.")
            return Arc(source, target, ("",) * len(parts), after=table.within("after", 0, 0.01, 1440))
        table.require("action")
        doers = table.texts("by", parts)
        for part in doers:
            _check_known(table, "by", "part", part, parts)
        if len(actions) != len(set(doers)):
            raise table.wrong("action", "one action for each part, or name the part that acts with by")
        by_part, roles = dict(zip(doers, actions, strict=False)), self._named("roles", table, "roles")
        return Arc(source, target, tuple(by_part.get(part, "") for part in parts), roles)

    def _transition(self, entry: Any, number: int) -> Transition:
        table = Table(entry, f"transition {number}", ("kind", "from", "to", "roles", "party", "wait"))
        table.require("from", "to")
        party = self._named("roles", table, "party")
        if table.word("kind", "or", ("and", "or")) == "and":
            if not 2 <= len(party) <= LARGEST_PARTY:
                raise table.wrong("party", f"a role for each of its 2 to {LARGEST_PARTY} members")
        elif party or "wait" in table:
            raise GeneticError(f'Transition {number} has a party or a wait. Add kind = "and".')
        sources, targets = self._named("scenes", table, "from"), self._named("scenes", table, "to")
        wait = table.within("wait", Transition.wait, 0.01, 1440)
        return Transition(sources, targets, self._named("roles", table, "roles"), party, wait)

    def _duty(self, name: str, table: Table) -> Duty:
        table.require("do")
        action, roles = self._one("actions", table, "do"), self._named("roles", table, "roles")
        when = self._clauses(table, "when", language.conditions)
        return Duty(name, action, roles, when, table.within("weight", 1, 0.001, 10_000))


def _manner(_: str, table: Table) -> Manner:
    facets = {facet: table.within(facet, 0, -1, 1) for facet in FACETS}
    return Manner(facets, table.within("esteem", 0, -1, 1))


def _check_known(table: Table, key: str, kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise table.error(f"The {kind} '{name}' is unknown. {suggestion(name, known)}", key, name)


def _check_count(what: str, entries: Collection[Any]) -> None:
    if len(entries) > MOST_ENTRIES:
        raise GeneticError(f"There are {len(entries):,} {what}. Give at most {MOST_ENTRIES}.")
