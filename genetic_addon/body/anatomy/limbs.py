"""Divides one limb into its girdle, long bones, hand or foot, and digits."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import length, unit
from ..rig.bone_geometry import chain_points, step_lengths
from ..rig.bone_names import Side, is_accessory, says
from ..rig.skeleton import Skeleton
from .hints import LimbKind

_GIRDLE = ("clavicle", "collar", "scapula", "shoulder", "pelvis", "hip", "hips", "buttock")
_UPPER = ("upperarm", "uparm", "shldr", "humerus", "thigh", "upleg", "upperleg", "femur")
_LOWER = ("forearm", "lowerarm", "elbow", "shin", "calf", "lowerleg", "lowleg", "knee")
_END = ("hand", "wrist", "foot", "ankle")


@dataclass(frozen=True)
class Limb:
    """Joint indices of one limb. `girdle`, `joints` and `end` are one unbroken chain."""

    kind: LimbKind
    side: Side
    girdle: tuple[int, ...]
    """Clavicle-like joints between the trunk and the shoulder or hip."""
    joints: tuple[int, ...]
    """The long bones, twist segments included, down to but without the hand or foot. Never empty."""
    end: int | None
    """The hand or foot. Wings and fins have none."""
    digits: tuple[int, ...]
    """All below the end, parents first."""
    bend: int | None
    """The one of `joints` whose head is the elbow or knee."""
    extras: tuple[int, ...]
    """What hangs beside the chain: feathers, twist and muscle bones."""

    @property
    def chain(self) -> tuple[int, ...]:
        return (*self.girdle, *self.joints, *(() if self.end is None else (self.end,)))

    @property
    def members(self) -> tuple[int, ...]:
        return (*self.chain, *self.digits, *self.extras)


def longest_chain(skeleton: Skeleton, first: int) -> list[int]:
    """Return the joints from `first` down to the leaf that is furthest along the bones."""
    reach: dict[int, tuple[float, list[int]]] = {}
    for joint in reversed(skeleton.subtree(first)):
        ways = []
        for child in skeleton.children[joint]:
            far = length(skeleton.heads[child] - skeleton.heads[joint]) + reach[child][0]
            ways.append((far * (0.1 if is_accessory(skeleton.names[child]) else 1), reach[child][1]))
        far, below = max(ways, default=(0.0, []))
        reach[joint] = far, [joint, *below]
    return reach[first][1]


def long_bones(limb: Limb) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The joints above the elbow or knee, and those from it on."""
    place = limb.joints.index(limb.bend) if limb.bend is not None else len(limb.joints)
    return limb.joints[:place], limb.joints[place:]


def fingers(skeleton: Skeleton, arm: Limb) -> list[list[int]]:
    """A hand's chains from thumb to little finger, without palm bones; none if it has under three."""
    if arm.end is None:
        return []
    hand, heads = arm.end, skeleton.heads
    chains = [longest_chain(skeleton, leaf)[-1:] for leaf in arm.digits if not skeleton.children[leaf]]
    for chain in chains:
        while len(skeleton.children[parent := int(skeleton.parents[chain[0]])]) == 1 and parent != hand:
            chain.insert(0, parent)
    chains = [chain[-3:] for chain in chains if length(heads[chain[-1]] - heads[hand]) > 0]
    if len(chains) < 3:
        return []
    named = [chain for chain in chains if says(skeleton.names[chain[0]], "thumb")]
    thumb = min(named or chains, key=lambda chain: length(heads[chain[0]] - heads[hand]))
    others = [chain for chain in chains if chain is not thumb]
    knuckles = heads[[chain[0] for chain in others]]
    along = unit(knuckles.mean(axis=0) - heads[hand])
    aside = heads[thumb[-1]] - knuckles.mean(axis=0)
    row = np.linalg.svd(knuckles - knuckles.mean(axis=0))[2][0]
    row *= np.sign(row @ (aside - (aside @ along) * along))
    return [thumb, *sorted(others, key=lambda chain: -float(heads[chain[0]] @ row))]


def divide_limb(
    skeleton: Skeleton, chain: list[int], kind: LimbKind, side: Side, sideways: Floats, upright: bool
) -> Limb:
    """Divide a chain into a limb. `sideways` (joints,) is each head's distance from the symmetry plane."""
    bend = None
    if kind == "arm" or (kind == "leg" and upright):
        start, bend, stop = _two_long_bones(skeleton, chain, sideways)
    else:
        stop = _foot_place(skeleton, chain) if kind == "leg" else len(chain)
        start = _girdle_count(skeleton, chain[:stop], sideways, kind)
        if stop - start > 1:
            along = np.cumsum(step_lengths(chain_points(skeleton, chain))[start:stop])
            bend = start + 1 + int(np.abs(along[:-1] - along[-1] / 2).argmin())
    end = chain[stop] if stop < len(chain) else None
    digits = [] if end is None else skeleton.subtree(end)[1:]
    if kind == "arm" and end is not None and _is_one_of_fingers(skeleton, end):
        end, digits = None, skeleton.subtree(chain[stop - 1])[1:]
    used = {*chain[:stop], end, *digits}
    return Limb(
        kind=kind,
        side=side,
        girdle=tuple(chain[:start]),
        joints=tuple(chain[start:stop]),
        end=end,
        digits=tuple(digits),
        bend=None if bend is None else chain[bend],
        extras=tuple(joint for joint in skeleton.subtree(chain[0]) if joint not in used),
    )


def _two_long_bones(skeleton: Skeleton, chain: list[int], sideways: Floats) -> tuple[int, int | None, int]:
    """Return the chain's indices of shoulder, elbow and wrist, from its longest two bones in a row."""
    points = chain_points(skeleton, chain)
    names = [skeleton.names[joint] for joint in chain]
    spans = [
        (start, stop)
        for start in range(len(chain))
        for stop in range(start + 1, min(start + 4, len(chain)) + 1)
        if _is_one_bone(points[start : stop + 1], names[start:stop])
    ]
    best: tuple[float, int, int | None, int] = (-1.0, 0, None, 1)
    for start, bend in spans:
        for stop in (stop for first, stop in spans if first == bend):
            upper, lower = length(points[bend] - points[start]), length(points[stop] - points[bend])
            if stop == len(chain):  # The last tail may be invented, and most rigs do have a hand.
                lower = 0.65 * min(upper, lower)
            agreeing = says(names[start], *_UPPER) + says(names[bend], *_LOWER)
            agreeing += stop < len(chain) and says(names[stop], *_END)
            agreeing -= any(says(name, "hand", "foot") for name in names[start:stop])
            agreeing -= bool(sideways[chain[start]] < 0.15 * sideways[chain[bend]])  # A clavicle.
            merit = (min(upper, lower) + 0.05 * (upper + lower)) * 1.5**agreeing
            if merit > best[0]:
                best = merit, start, bend, stop
    return best[1:]


def _is_one_bone(points: Floats, names: list[str]) -> bool:
    """Return whether these bones are one long bone, cut into segments so that it can twist."""
    if all(says(name, "twist", "roll") for name in names[1:]):
        return True
    steps = step_lengths(points)
    straight = length(points[-1] - points[0]) > 0.9999 * steps.sum()
    return bool(straight and steps.max() < 1.05 * steps.min())


def _is_one_of_fingers(skeleton: Skeleton, joint: int) -> bool:
    """Return whether a joint is a finger on the forearm, as in rigs that have no hand bone."""
    forearm = int(skeleton.parents[joint])
    near = 0.3 * length(skeleton.heads[joint] - skeleton.heads[forearm])
    fingers = [
        child
        for child in skeleton.children[forearm]
        if skeleton.children[child] and length(skeleton.heads[child] - skeleton.heads[joint]) < near
    ]
    return len(fingers) >= 3 and not says(skeleton.names[joint], "hand")


def _foot_place(skeleton: Skeleton, chain: list[int]) -> int:
    """Return the chain's index of an animal's foot, which is its first bone that starts near the ground."""
    heights = skeleton.heads[chain, 2]
    lowest, tip = heights.min(), skeleton.tails[chain[-1], 2]
    if len(chain) == 2 or (lowest - tip > 0.3 * (heights.max() - tip) and abs(tip) < 0.1 * heights.max()):
        return len(chain)  # The last bone is a shin that reaches the ground itself.
    low = np.flatnonzero(heights - lowest <= 0.25 * np.ptp(heights))
    return next((int(place) for place in low if place >= 2), len(chain))


def _girdle_count(skeleton: Skeleton, chain: list[int], sideways: Floats, kind: LimbKind) -> int:
    """Return how many bones lead out from the trunk before the limb proper starts."""
    total = step_lengths(chain_points(skeleton, chain)).sum()
    for place, joint in enumerate(chain[:-2]):
        after = chain[place + 1]
        step = skeleton.heads[after] - skeleton.heads[joint]
        outwards = sideways[joint] < 0.5 * sideways[after] and abs(unit(step)[2]) < 0.6
        from_middle = sideways[joint] < 0.1 * sideways[after]
        name = skeleton.names[joint]
        short = length(step) < 0.35 * total
        leads_out = short and (from_middle or (outwards and place == 0 and kind == "leg"))
        if says(name, *_UPPER) or not (leads_out or says(name, *_GIRDLE)):
            return place
    return max(len(chain) - 2, 0)
