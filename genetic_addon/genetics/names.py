"""Given names and family names. A child takes its father's family name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from unicodedata import normalize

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


def name_rows(
    columns: Columns, rows: Ints, settings: Breeding, key: np.uint64, after: int | None = None
) -> None:
    """Name these rows, fathers before their children. No full name is repeated until a list runs out.

    `after` is the row whose family name they take in place of their father's.
    """

    @cache
    def given_names(sex: str, group: str, family: str) -> list[str]:
        names = _name_list(settings, sex, group)
        draws = uniform(labels("name", names), key ^ label(family))
        return [names[index] for index in np.argsort(draws, kind="stable")]

    named = np.ones(len(columns), bool)
    named[rows] = False
    taken = set(columns.names[named].tolist())
    families: dict[int, str] = {}
    founded: set[str] = {_family_in(name) for name in taken}
    turns: Counter[tuple[str, str]] = Counter()
    fathers = np.where(columns.parents[rows, 1] == NOBODY, columns.parents[rows, 0], columns.parents[rows, 1])
    for row, father, male in zip(rows.tolist(), fathers.tolist(), columns.male[rows].tolist(), strict=True):
        group = columns.groups[row]
        head = after if after is not None else row if father == NOBODY else father
        if head not in families:
            families[head] = _family_in(columns.names[head]) or _new_family(settings, columns, head, founded)
        family = families[row] = families[head]
        sex = "male" if male else "female"
        given = given_names(sex, group, family)
        while True:
            turn = turns[sex, family]
            turns[sex, family] += 1
            name = f"{given[turn % len(given)]} {family}"
            if name not in taken or turn >= len(given):
                break
        columns.names[row] = name


def _name_list(settings: Breeding, kind: str, group: str) -> Sequence[str]:
    """The group's female, male or family names; or else the population's, or the built-in ones."""
    return getattr(settings.group(group).names, kind) or getattr(settings.names, kind) or _BUILT_IN[kind]


def _family_in(name: str) -> str:
    """The family name in a full name, which is all but its first word, or "" if there is none."""
    family = normalize("NFC", name).strip().partition(" ")[2].strip()
    letters = "".join(letter for letter in family if letter not in " -'")
    return family if len(letters) > 1 and letters.isalpha() and family.title() not in _NOT_FAMILIES else ""


def _new_family(settings: Breeding, columns: Columns, head: int, founded: set[str]) -> str:
    """Choose a family name by the id, so that a parent's children share it in every litter."""
    names = _name_list(settings, "family", columns.groups[head])
    start = int(label("family", columns.ids[head])) % len(names)
    family = next((name for name in (*names[start:], *names[:start]) if name not in founded), names[start])
    if not columns.names[head]:
        founded.add(family)
        return family
    return names[start]
