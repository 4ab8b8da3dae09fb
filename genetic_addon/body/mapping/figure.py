"""Binds build genes and age to the generated figure, wherever the character's own keys do not cover them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...genetics.genes import Gene
from ...math3d.vectors import norms
from ..bindings import AGE, BoneBinding, Curve, KeyBinding, along
from ..figure import changes
from ..words import stems, vocabulary
from .bones import sculpted_genes
from .draft import Draft

_GENES = (
    Gene("weight", "build", labels=("thin", "heavy"), child_range=(-0.5, 0.45), spread=0.22, build=0.9),
    Gene("muscle", "build", labels=("slight", "muscular"), child_range=(-0.2, 0.2), build=0.2),
    Gene("shoulder_width", "torso", labels=("narrow", "broad"), child_range=(-0.3, 0.3), build=0.2),
    Gene("waist_width", "torso", labels=("narrow", "thick"), child_range=(-0.2, 0.2), spread=0.16, build=0.4),
    Gene("hip_width", "torso", labels=("narrow", "wide"), child_range=(-0.15, 0.15), spread=0.18, build=0.3),
)
BUILD_KEYS = {
    "weight": (changes.WEIGHT, -0.35),
    "muscle": (changes.MUSCLE, -0.45),
    "shoulder_width": (changes.SHOULDERS, -0.8),
    "waist_width": (changes.WAIST, -0.55),
    "hip_width": (changes.HIPS, -0.6),
}
"""Each gene's key, and the key's value when the gene is -1."""
_OWN_WORDS = {
    "weight": vocabulary("weight fat fatness heavy thin skinny"),
    "muscle": vocabulary("muscle muscular"),
    "shoulder_width": vocabulary("shoulder"),
    "waist_width": vocabulary("waist"),
    "hip_width": vocabulary("hip"),
}
_FAT: Curve = ((-2.0, -0.42), (-1.0, -0.35), (0.0, 0.0), (0.4, 0.3), (1.0, 1.0), (2.0, 1.4))
"""There is far more to gain than to lose, and most people are near the slim end."""
_FACE_FAT = {"cheek_fullness": 0.6, "double_chin": 0.7}
_CHILD: Curve = ((10.0, 1.0), (13.0, 0.75), (16.0, 0.2), (18.0, 0.0))
_TODDLER: Curve = ((1.0, 1.3), (3.0, 0.9), (6.0, 0.25), (8.0, 0.0))
_OLD: Curve = ((40.0, 0.0), (60.0, 0.45), (80.0, 1.0))
_STOOP: Curve = ((50.0, 0.0), (65.0, 0.2), (75.0, 0.5), (90.0, 1.0))
_GIRTH_SPREAD = 0.06
"""Thicker bones are a poor likeness of fat, so beside `weight` they only vary the frame a little."""
_MOVES_FIGURE = 0.004
"""An age key that moves the body below the head by this share of its size, on average, is a figure."""


def map_figure(draft: Draft) -> None:
    """Call it after the keys, the face and the bones are mapped."""
    if changes.WEIGHT not in draft.template.keys:
        return
    own = [(gene.feature, stems(gene.name)) for gene in sculpted_genes(draft)]
    for gene in _GENES:
        covered = any(feature == gene.feature and words & _OWN_WORDS[gene.name] for feature, words in own)
        if not covered and gene.name not in draft.genes:
            draft.add(gene, *_bindings(gene.name), *(_in_face(draft) if gene.name == "weight" else ()))
    if "weight" in draft.genes and any(
        isinstance(b, BoneBinding) and b.gene == "girth" for b in draft.bindings
    ):
        draft.genes["girth"] = replace(draft.genes["girth"], spread=_GIRTH_SPREAD)
    young, old = _has_own_figure(draft, young=True), _has_own_figure(draft, young=False)
    for key, curve, covered in (
        (changes.CHILD, _CHILD, young),
        (changes.TODDLER, _TODDLER, young),
        (changes.OLD, _OLD, old),
        (changes.STOOP, _STOOP, old),
    ):
        if not covered:
            draft.bindings.append(KeyBinding(AGE, (key,), curve))


def _bindings(gene: str) -> list[KeyBinding]:
    """Return the bindings of one of `_GENES`. They level off past its range, before a body is spoilt."""
    if gene == "weight":
        return [
            KeyBinding(gene, (changes.WEIGHT,), _FAT),
            KeyBinding(gene, (changes.FEMALE_FAT,), _FAT, "female"),
            KeyBinding(gene, (changes.MALE_FAT,), _FAT[2:], "male"),
        ]
    key, least = BUILD_KEYS[gene]
    return [
        KeyBinding(
            gene, (key,), ((-2.0, round(1.3 * least, 3)), (-1.0, least), (0.0, 0.0), (1.0, 1.0), (2.0, 1.4))
        )
    ]


def _in_face(draft: Draft) -> list[KeyBinding]:
    """Bind weight to the generated keys that fill the cheeks and the chin, as far as their own genes do."""
    found = [b for b in draft.bindings if isinstance(b, KeyBinding) and b.gene in _FACE_FAT]
    return [
        replace(
            b,
            gene="weight",
            curve=tuple((x, round(along(b.curve, _FACE_FAT[b.gene] * y), 4)) for x, y in _FAT),
        )
        for b in found
        if all(draft.template.keys[name].generated for name in b.keys)
    ]


def _has_own_figure(draft: Draft, *, young: bool) -> bool:
    """Return whether the character's own keys for the young, or for the old, reach below its head."""
    template, body = draft.template, draft.template.body
    ageing = [b for b in draft.bindings if isinstance(b, KeyBinding) and b.gene == AGE]
    names = [name for b in ageing if (b.curve[0][1] > b.curve[-1][1]) == young for name in b.keys]
    moves = body.shaped({name: 1.0 for name in names if not template.keys[name].generated}) - body.positions
    below = moves[~np.isin(body.joints[:, 0], template.head_joints)]
    return bool(len(below) and norms(below).mean() > _MOVES_FIGURE * template.size)
