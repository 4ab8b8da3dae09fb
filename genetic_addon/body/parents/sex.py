"""Tells a parent's sex from its file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..template import Template
from ..wardrobe.roles import wearer
from ..words import stems, vocabulary

_WORDS = {
    "female": vocabulary("female feminine fem fe woman girl lady mother mum mom"),
    "male": vocabulary("male masculine masc ma man boy father dad"),
}


def stated_sex(parent: Template) -> str:
    """Return the sex that a property, the keys that are set, the name or the clothes state, or ""."""
    if parent.sex:
        return parent.sex
    worn = [wearer(part) for part in parent.parts.values() if part.visible and part is not parent.body]
    by_keys = {
        sex: sum(key.value for name, key in parent.keys.items() if stems(name) & known)
        for sex, known in _WORDS.items()
    }
    by_name = {sex: bool(stems(f"{parent.name} {parent.body.name}") & known) for sex, known in _WORDS.items()}
    for votes in (by_keys, by_name, {sex: worn.count(sex) for sex in _WORDS}):
        if abs(votes["female"] - votes["male"]) > 0.1:
            return max(votes, key=votes.__getitem__)
    return ""


def guessed_sexes(parents: Sequence[Template], known: Sequence[str]) -> list[str]:
    """Fill the gaps in `known` by build: the taller and broader-shouldered half are taken for men."""
    builds = np.array([_build(parent) for parent in parents])
    middle = (builds.min() + builds.max()) / 2
    return [sex or ("male" if build > middle else "female") for sex, build in zip(known, builds, strict=True)]


def _build(parent: Template) -> float:
    shape = parent.body.shaped({name: key.value for name, key in parent.keys.items()})
    heads, shoulders = parent.skeleton.heads, [limb.joints[0] for limb in parent.anatomy.limbs_of("arm")]
    return float(np.ptp(shape[:, 2]) + (2 * np.ptp(heads[shoulders, 0]) if shoulders else 0))
