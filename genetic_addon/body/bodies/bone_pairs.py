"""Pairs the bones of two rigs by their anatomy, whatever they are called and however many there are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..anatomy.limbs import Limb, fingers, long_bones, longest_chain
from ..rig.bone_geometry import ancestors, chain_points, step_lengths
from ..rig.bone_names import named_side, without_side, words
from ..rig.skeleton import Skeleton
from ..template import Template

_FACE_BONES = ("eye", "jaw", "tongue")
"""Every rig that has these calls them so, with a prefix of its own."""


def paired_limbs(body: Template, lead: Template) -> Iterator[tuple[Limb, Limb]]:
    """Yield each of the body's limbs with the lead's of the same kind, side and place."""
    for kind_and_side in dict.fromkeys((limb.kind, limb.side) for limb in lead.anatomy.limbs):
        own, theirs = (
            [a for a in t.anatomy.limbs if (a.kind, a.side) == kind_and_side] for t in (body, lead)
        )
        yield from zip(own, theirs, strict=False)


def paired_bones(body: Template, lead: Template) -> dict[int, int]:
    """Return the lead's joint for each of the body's that has a counterpart. No two have the same one."""
    own, theirs, pairs = body.anatomy, lead.anatomy, {0: 0}

    def pair(ours: Sequence[int | None], others: Sequence[int | None]) -> None:
        for joint, other in zip(ours, others, strict=False):
            if joint is not None and other is not None and joint not in pairs and other not in pairs.values():
                pairs[joint] = other

    def pair_chains(ours: Sequence[int], others: Sequence[int]) -> None:
        pair(ours[:1], others[:1])
        if ours and others:
            apart = np.abs(_shares(body.skeleton, ours)[:, None] - _shares(lead.skeleton, others))
            if len(ours) == len(others):
                pair(ours, others)
            for row, column in zip(apart.argmin(axis=0), range(len(others)), strict=True):
                if apart[row].argmin() == column:
                    pair([ours[row]], [others[column]])

    pair([own.head], [theirs.head])
    for chains in ((own.spine, theirs.spine), (own.neck, theirs.neck), (own.tail, theirs.tail)):
        pair_chains(*chains)
    limbs = list(paired_limbs(body, lead))
    for limb, other in limbs:
        pair(limb.girdle[::-1], other.girdle[::-1])
        for bones in zip(long_bones(limb), long_bones(other), strict=True):
            pair_chains(*bones)
        pair([limb.end], [other.end])

    # What is left pairs by name, but only where both hang from the same bone of the anatomy.
    carriers, images = dict(pairs), set(pairs.values())
    for label in (words, _face_label):
        named = {
            (label(name), next(j for j in ancestors(lead.skeleton, joint) if j in images)): joint
            for joint, name in enumerate(lead.skeleton.names)
        }
        for joint, name in enumerate(body.skeleton.names):
            carrier = next(carriers[j] for j in ancestors(body.skeleton, joint) if j in carriers)
            pair([joint], [named.get((label(name), carrier))])
    for limb, other in limbs:
        if limb.kind == "arm":
            for finger in zip(fingers(body.skeleton, limb), fingers(lead.skeleton, other), strict=False):
                pair(*finger)
        elif limb.end is not None and other.end is not None:
            pair(longest_chain(body.skeleton, limb.end)[1:2], longest_chain(lead.skeleton, other.end)[1:2])
    return pairs


def _shares(skeleton: Skeleton, chain: Sequence[int]) -> np.ndarray:
    """Return how far along a chain each of its joints lies, from 0 at the first to 1 at the last."""
    along = np.cumsum([0, *step_lengths(chain_points(skeleton, list(chain)))[: len(chain) - 1]])
    return along / max(along[-1], 1e-12)


def _face_label(name: str) -> tuple[str, ...]:
    """Give `Bip01 REye` and `rightEye` one label. Any other bone keeps its name."""
    last = without_side(name)[-1:]
    return (*last, named_side(name)) if last and last[0] in _FACE_BONES else (name,)
