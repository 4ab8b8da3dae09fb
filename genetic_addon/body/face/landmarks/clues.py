"""Reads where a rig and its expressions put the eyes and the mouth."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats
from ...template import Template
from ...wardrobe.roles import sideless
from ...words import stems, vocabulary
from .head import Head

_EYE_BONES = vocabulary("eye leye reye eyeball")
_JAW_BONES = vocabulary("jaw mjaw jawroot lowerjaw")
_BLINKS = vocabulary("blink wink")
_OPENINGS = vocabulary("jawopen mouthopen aa ah")


@dataclass(frozen=True, eq=False)
class Clues:
    eyes: Floats
    """(n, 3): eye bones, and the middle of what a blink moves on each side."""
    jaw: Floats
    """(n, 3): the vertices that go down when the mouth opens."""


def clues_of(template: Template, head: Head) -> Clues:
    skeleton = template.skeleton
    bones = [joint for joint in template.head_joints if skeleton.deforms[joint]]
    eyes = [skeleton.heads[joint] for joint in bones if _is_eye(skeleton.names[joint])]
    jaws = [
        j for joint in bones if stems(skeleton.names[joint]) & _JAW_BONES for j in skeleton.subtree(joint)
    ]
    jaw = [part.positions[np.isin(part.joints[:, 0], jaws)] for part in head.parts]
    middle = float(np.median(head.positions[head.above_neck, 0]))
    for points in _most_moved(head, _BLINKS):
        eyes += [
            points[side].mean(axis=0) for side in (points[:, 0] > middle, points[:, 0] < middle) if side.any()
        ]
    return Clues(np.reshape(eyes, (-1, 3)), np.concatenate([*jaw, *_most_moved(head, _OPENINGS)]))


def _is_eye(name: str) -> bool:
    found = stems(name)
    return bool(found & _EYE_BONES and not found & {"brow", "lid", "lash", "blink", "target"})


def _most_moved(head: Head, wanted: frozenset[str]) -> Iterator[Floats]:
    """Yield (n, 3) for each key that has one of these words: the vertices that it lowers most."""
    for part in head.parts:
        for name, key in part.keys.items():
            drop = -key.offsets[:, 2]
            if drop.any() and wanted & {*stems(name), "".join(sideless(name)), *key.expressions}:
                yield part.positions[key.vertices[drop > 0.5 * np.abs(drop).max()]]
