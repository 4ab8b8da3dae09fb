"""Makes genes from shape keys, with ranges that give plausible people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ...diagnostics import Diagnostic
from ...genetics.genes import Gene
from ...math3d.arrays import Floats
from ...math3d.vectors import extent
from ...wording import listing
from ..bindings import AGE, SEX, Curve, KeyBinding
from ..develop.growth import AGEING, HEIGHT
from ..wardrobe.roles import performance_keys, sideless
from ..words import identifier, stems, vocabulary
from .draft import Draft
from .key_names import Trait, traits

_SEX_AND_AGE = {
    "female": vocabulary("female feminine femininity fem woman"),
    "male": vocabulary("male masculine masculinity masc man"),
    "child": vocabulary("child kid young youth baby teen"),
    "old": vocabulary("old elder elderly aged aging ageing senior"),
}
_GENERAL = vocabulary("body head face shape sex gender age macro full morph")
_MORE, _LESS = vocabulary("incr max plus"), vocabulary("decr min minus")
_ADULT = vocabulary("bust breast muscle muscular hip waist vshape")
_WOMEN, _MEN = vocabulary("breast pregnant pregnancy"), vocabulary("beard adam")

_MOST_HEIGHT = 0.09
"""How far the gene for overall size may change height."""
_MOST_MOVE = 0.03
"""How far any other gene may move a vertex, as a share of height."""
_MOST_FACE_MOVE = 0.05
"""The same on the head, as a share of its height."""
_FACE = frozenset({"brows", "eyes", "nose", "mouth", "ears", "cheeks", "jaw", "forehead", "head"})
_BODY = frozenset({"build", "torso", "arms", "legs", "neck"})
_FEW_GENES = 4
"""A feature with more genes than this gives each a smaller spread, since their effects pile up."""
_MOST_VALUE = 2.0
"""Sliders are often opened to 10 for convenience, not because 10 looks right."""


def map_keys(draft: Draft, from_parents: Collection[str]) -> None:
    own = {name: key for name, key in draft.template.keys.items() if not key.generated}
    keys = {name: key for name, key in own.items() if name not in from_parents}
    acting = performance_keys(keys)
    aside = {name: f"{kind}, so it stays a shape key" for name, kind in acting.items()}
    for name, key in keys.items():
        if key.muted:
            aside[name] = "muted"
        elif not len(key.vertices):
            aside[name] = "it moves nothing"
        elif key.driver and name not in aside and name not in key.driver.inputs:
            aside[name] = f"it follows {listing(key.driver.inputs)} through its driver"
    draft.notes.extend(Diagnostic("left out", name, reason) for name, reason in aside.items())

    usable = [name for name in keys if name not in aside]
    kinds = {name: kind for name in usable if (kind := _sex_or_age(draft, name))}
    _bind_sex_and_age(draft, {kind: tuple(n for n in kinds if kinds[n] == kind) for kind in _SEX_AND_AGE})
    found = [_as_asymmetry(draft, trait) for trait in traits(name for name in usable if name not in kinds)]
    rivals = [trait.rivals for trait in found]
    for trait in found:
        _add_gene(draft, trait, trait.rivals if rivals.count(trait.rivals) > 1 else "")
    counts = Counter(gene.feature for gene in draft.genes.values() if not gene.exclusive)
    for name, gene in draft.genes.items():
        if counts[gene.feature] > _FEW_GENES and not gene.exclusive:
            spread = gene.spread * (_FEW_GENES / counts[gene.feature]) ** 0.5
            draft.genes[name] = replace(gene, spread=round(spread, 3))


def _offsets(draft: Draft, names: Sequence[str]) -> Floats:
    return draft.template.body.shaped(dict.fromkeys(names, 1.0)) - draft.template.body.positions


def _height_ratio(draft: Draft, names: Sequence[str]) -> float:
    heights = draft.template.body.positions[:, 2]
    return float(np.ptp(heights + _offsets(draft, names)[:, 2]) / max(float(np.ptp(heights)), 1e-9))


def _sex_or_age(draft: Draft, name: str) -> str:
    own = set(sideless(name))
    telling = own - _GENERAL
    if own & {"sex", "gender"} and telling <= _MORE | _LESS:
        return "male" if _height_ratio(draft, [name]) > 1 else "female"
    if "age" in own and telling <= _MORE | _LESS:
        return "child" if _height_ratio(draft, [name]) < 0.9 or telling & _LESS else "old"
    return next((kind for kind, known in _SEX_AND_AGE.items() if telling and telling <= known), "")


def _bind_sex_and_age(draft: Draft, keys: dict[str, tuple[str, ...]]) -> None:
    # With keys for one sex only, the basis is the other sex, and a child lies halfway.
    middle = 0.0 if keys["female"] and keys["male"] else 0.5
    curves: dict[str, tuple[str, Curve]] = {
        "female": (SEX, ((-1.0, 1.0), (0.0, middle), (1.0, 0.0))),
        "male": (SEX, ((-1.0, 0.0), (0.0, middle), (1.0, 1.0))),
        "old": (AGE, AGEING),
    }
    if keys["child"]:
        # Baby, child and teen keys each make a whole young body, so they must not add up.
        ratios = {name: _height_ratio(draft, [name]) for name in keys["child"]}
        whole = sorted((key for key in ratios if ratios[key] < 0.9), key=lambda key: abs(ratios[key] - 0.7))
        keys["child"] = tuple(name for name in ratios if name not in whole[1:])
        draft.child_height = min(_height_ratio(draft, keys["child"]), 1.0)
        # A key that shrinks the body says by how much, and so what age it shows.
        shrinks = max(1 - draft.child_height, 0.0) if whole else 1 - dict(HEIGHT)[6]
        curves["child"] = AGE, tuple((age, round(min((1 - tall) / shrinks, 1.0), 4)) for age, tall in HEIGHT)
    draft.bindings.extend(
        KeyBinding(gene, keys[kind], curve) for kind, (gene, curve) in curves.items() if keys[kind]
    )


def _as_asymmetry(draft: Draft, trait: Trait) -> Trait:
    """Make keys that undo each other, as `nose_left` and `nose_right` do, the two ends of their trait."""
    if trait.less or len(trait.more) != 2:
        return trait
    first, second = (_offsets(draft, [name]) for name in trait.more)
    if np.abs(first + second).sum() >= 0.3 * np.abs(first).sum():
        return trait
    return replace(trait, more=trait.more[1:], less=trait.more[:1], labels=("one side", "other side"))


def _add_gene(draft: Draft, trait: Trait, exclusive: str) -> None:
    keys = draft.template.keys
    feature = trait.feature or _feature_by_place(draft, trait)
    clash = "_".join(trait.words) in draft.genes
    name = identifier((*trait.words, trait.labels[1]) if clash else trait.words, draft.genes)
    more, less = keys[trait.more[0]], keys[trait.less[0]] if trait.less else None
    default = more.value - (less.value if less else 0.0)

    high = min(more.range[1], _MOST_VALUE, _plausible(draft, trait.more, feature))
    low = -min(less.range[1], _MOST_VALUE, _plausible(draft, trait.less, feature)) if less else more.range[0]
    low = low if less else max(low, -high)
    low, high = round(min(low, default), 3), round(max(high, default, low + 0.01), 3)
    own = stems(" ".join(trait.words))
    young = 0.2 if own & _ADULT else 0.6 if feature in _BODY | {"size"} else 0.8
    gene = Gene(
        name,
        feature,
        default=min(max(default, low), high),
        range=(low, high),
        child_range=(round(low * young, 3), round(high * young, 3)) if low <= 0 <= high else None,
        labels=trait.labels if less or low >= 0 else ("less", "more"),
        spread=0.2 if low < default < high else 0.35,
        blends=feature == "size",
        exclusive=exclusive,
        build=_build(own, feature),
    )
    sex: Literal["", "female", "male"] = "female" if own & _WOMEN else "male" if own & _MEN else ""
    top = max(more.range[1], high)
    bottom = 0.0 if less else min(more.range[0], low)
    draft.add(gene, KeyBinding(name, trait.more, ((bottom, bottom), (top, top)), sex))
    if less:
        top = max(less.range[1], -low)
        draft.bindings.append(KeyBinding(name, trait.less, ((-top, top), (0.0, 0.0)), sex))


def _plausible(draft: Draft, names: Sequence[str], feature: str) -> float:
    """Return the highest value of these keys that still gives a believable body."""
    if feature == "size":
        return _MOST_HEIGHT / max(abs(_height_ratio(draft, names) - 1), 1e-9)
    if feature in {"ancestry", "build"}:
        return np.inf
    farthest = float(np.linalg.norm(_offsets(draft, names), axis=1).max())
    body, head = draft.template.body, draft.template.anatomy.head
    if feature in _FACE and head and (on_head := body.joints[:, 0] == head).any():
        return _MOST_FACE_MOVE * extent(body.positions[on_head]) / max(farthest, 1e-9)
    return _MOST_MOVE * draft.template.size / max(farthest, 1e-9)


def _build(own: set[str], feature: str) -> float:
    if own & {"weight", "fat", "fatness", "heavy", "belly"}:
        return 0.85
    girth = own & {"circ", "girth", "thickness", "double", "waist", "hip"} and feature != "brows"
    return 0.6 if girth and feature in _BODY else 0.0


def _feature_by_place(draft: Draft, trait: Trait) -> str:
    """Return the region of the body that the key moves most, for a key whose name tells nothing."""
    body, anatomy = draft.template.body, draft.template.anatomy
    moved = np.linalg.norm(_offsets(draft, trait.more), axis=1)
    if not moved.any() or len(draft.template.skeleton) == 1:
        return trait.words[0] if trait.words else "shape"
    regions = dict.fromkeys(range(len(draft.template.skeleton)), "torso")
    regions |= dict.fromkeys(draft.template.head_joints, "head")
    regions |= dict.fromkeys(anatomy.tail, "tail")
    for limb in anatomy.limbs:
        regions |= dict.fromkeys(draft.template.skeleton.subtree(limb.joints[0]), f"{limb.kind}s")
    return regions[int(np.bincount(body.joints[:, 0], moved).argmax())]
