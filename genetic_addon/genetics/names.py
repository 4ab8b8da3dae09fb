"""Given names and family names. A child takes its father's family name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..math3d.arrays import Ints
from .columns import NOBODY, Columns
from .keyed_random import label, labels, uniform
from .settings import Breeding

_FEMALE = """Ada Aiko Alma Amara Anika Asha Astrid Beatrix Bruna Carmen Chiara Dalia Dora Edith Elif Elke
Esme Farah Freya Greta Hana Hazel Ida Ilse Imani Ines Iris Jun Kaia Keziah Lara Leila Lena Lin Lucia
Mabel Maren Maya Mei Mina Nadia Nell Nia Noor Odile Olga Paloma Petra Priya Rosa Ruth Sana Selma Sigrid
Tala Thea Una Vera Willa Yara Yuki Zola"""
_MALE = """Abel Akio Amir Anders Anton Arjun Basil Bram Bruno Caleb Chen Dario Dmitri Edgar Elias Emeka
Emil Felix Finn Gil Goran Hamid Haru Hugo Idris Ivo Jamal Jonas Kai Kenji Kofi Lars Leo Luca Malik Marek
Mateo Milo Nils Noam Omar Oskar Otto Pablo Piet Rafael Ravi Rufus Sami Silas Soren Tariq Teo Tomas Ugo
Viktor Wen Wilf Xavier Yusuf Zeno"""
_FAMILY = """Alder Ashdown Barley Birch Bramble Brook Carter Clay Cooper Croft Dale Dyer Elmwood Fairley
Fenn Fisher Fletcher Ford Garland Glover Harrow Hawthorn Heath Holt Kiln Lark Linden Marsh Mason Meadows
Miller Moss Nettle Oakes Orchard Potter Quill Reed Rook Rowan Sawyer Shepherd Slate Stone Tanner Thatcher
Thorne Underhill Vale Weaver Wells Wren Wright Yarrow"""
_BUILT_IN = {"female": _FEMALE.split(), "male": _MALE.split(), "family": _FAMILY.split()}
# Objects are often called 'Old Man' or 'Villager Female', which is no family.
_NOT_FAMILIES = frozenset(
    ("Man", "Woman", "Male", "Female", "Father", "Mother", "Parent", "Boy", "Girl", "Body")
)


def name_rows(columns: Columns, rows: Ints, settings: Breeding, key: np.uint64) -> None:
    """Name these rows, fathers before their children. No full name is repeated until a list runs out."""
    lists = _Lists(settings, key)
    named = np.ones(len(columns), bool)
    named[rows] = False
    taken = set(columns.names[named].tolist())
    families: dict[int, str] = {}
    founded: set[str] = {_family_in(name) for name in taken}
    turns: Counter[tuple[str, str]] = Counter()
    fathers = np.where(columns.parents[rows, 1] == NOBODY, columns.parents[rows, 0], columns.parents[rows, 1])
    for row, father, male in zip(rows.tolist(), fathers.tolist(), columns.male[rows].tolist(), strict=True):
        group = columns.groups[row]
        head = row if father == NOBODY else father
        if head not in families:
            families[head] = _family_in(columns.names[head]) or _new_family(lists, columns, head, founded)
        family = families[row] = families[head]
        sex = "male" if male else "female"
        given = lists.shuffled(sex, group, family)
        while True:
            turn = turns[sex, family]
            turns[sex, family] += 1
            name = f"{given[turn % len(given)]} {family}"
            if name not in taken or turn >= len(given):
                break
        columns.names[row] = name


class _Lists:
    def __init__(self, settings: Breeding, key: np.uint64) -> None:
        self._settings, self._key = settings, key
        self._shuffled: dict[tuple[str, str, str], list[str]] = {}

    def of(self, kind: str, group: str) -> Sequence[str]:
        own = getattr(self._settings.group(group).names, kind)
        return own or getattr(self._settings.names, kind) or _BUILT_IN[kind]

    def shuffled(self, kind: str, group: str, family: str) -> list[str]:
        if (kind, group, family) not in self._shuffled:
            names = self.of(kind, group)
            order = np.argsort(uniform(labels("name", names), self._key ^ label(family)), kind="stable")
            self._shuffled[kind, group, family] = [names[index] for index in order]
        return self._shuffled[kind, group, family]


def _family_in(name: str) -> str:
    """All but the first word of a full name, or nothing."""
    family = name.strip().partition(" ")[2].strip()
    letters = "".join(letter for letter in family if letter not in " -'")
    return family if len(letters) > 1 and letters.isalpha() and family.title() not in _NOT_FAMILIES else ""


def _new_family(lists: _Lists, columns: Columns, head: int, founded: set[str]) -> str:
    """One that follows from the id, so that a parent's children share it in every litter."""
    names = lists.of("family", columns.groups[head])
    start = int(label("family", columns.ids[head])) % len(names)
    family = next((name for name in (*names[start:], *names[:start]) if name not in founded), names[start])
    if not columns.names[head]:
        founded.add(family)
        return family
    return names[start]
