"""Interprets bone names, by the conventions of Mixamo, Unreal, Rigify, CMU, Daz, VRM and MMD rigs."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeAlias

from ..words import split_words

Side: TypeAlias = Literal["left", "right", "centre"]

SIDES: dict[str, Side] = {"l": "left", "left": "left", "r": "right", "right": "right"}
_CONTROL = ("mch", "org", "vis", "ctrl", "ctl", "control", "ik", "pole", "target", "tweak", "drv", "wgt")
_LEAF = ("end", "nub", "site")
_ACCESSORY = (
    *("hair", "ponytail", "braid", "skirt", "dress", "coat", "cape", "cloak", "cloth", "sleeve", "ribbon"),
    *("scarf", "belt", "sec", "breast", "bust", "ear", "horn", "antler", "weapon", "sword", "shield", "prop"),
)
_JAPANESE = {
    "左": "left", "右": "right", "全ての親": "root", "センター": "centre", "グルーブ": "groove",
    "腰": "waist", "下半身": "hips", "上半身": "spine", "首": "neck", "頭": "head", "目": "eye",
    "肩": "shoulder", "腕": "upper arm", "ひじ": "elbow", "肘": "elbow", "手首": "wrist", "親指": "thumb",
    "捩": "twist", "腕捩": "twist", "手捩": "twist", "先": "end", "ダミー": "prop", "操作中心": "control",
    "足": "thigh", "ひざ": "knee", "膝": "knee", "足首": "ankle", "つま先": "toe", "足先": "toe",
    "髪": "hair", "スカート": "skirt", "袖": "sleeve", "リボン": "ribbon", "マント": "cape", "胸": "breast",
    "ネクタイ": "scarf", "耳": "ear", "尻尾": "tail", "しっぽ": "tail", "翼": "wing", "羽": "wing",
}  # fmt: skip
"""The standard bone names of MMD, and the usual ones for what dangles."""
_JAPANESE_WORD = re.compile("|".join(sorted(_JAPANESE, key=len, reverse=True)))


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """Split a bone's name: 'rig:LeftUpLeg.001' gives (left, up, leg, 001), '左ひざD' (left, knee, d)."""
    name = _JAPANESE_WORD.sub(lambda word: f" {_JAPANESE[word[0]]} ", unicodedata.normalize("NFKC", name))
    return split_words(name.rpartition(":")[2], numbers_apart=True)


def says(name: str, *wanted: str) -> bool:
    """Return whether the name has one of these words, alone or as two words run together ('upperarm')."""
    found = words(name)
    joined = [first + second for first, second in pairwise(found)]
    return any(word in wanted for word in (*found, *joined))


def named_side(name: str) -> Side:
    return next((SIDES[word] for word in words(name) if word in SIDES), "centre")


def without_side(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in SIDES)


def is_control(name: str) -> bool:
    return says(name, *_CONTROL) and not says(name, "def")


def is_leaf_marker(name: str) -> bool:
    """Return whether it names an exporter's extra bone that only shows where its parent ends."""
    return any(word in _LEAF for word in [word for word in without_side(name) if not word.isdigit()][-1:])


def is_helper(name: str) -> bool:
    return is_control(name) or is_leaf_marker(name)


def is_accessory(name: str) -> bool:
    """Return whether it names hair, cloth, an ear or a prop, whose chains can look like limbs or tails."""
    return says(name, *_ACCESSORY)
