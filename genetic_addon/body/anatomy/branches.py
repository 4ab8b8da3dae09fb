"""Finds the chains that leave a skeleton's trunk sideways, and which are arms, legs, wings or fins."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import extent, length, unit
from ..rig.bone_geometry import ancestors, chain_points, path_between, step_lengths
from ..rig.bone_names import is_accessory, says
from ..rig.one_bone_limbs import named_limbs, standing_legs
from ..rig.skeleton import Skeleton
from .hints import AnatomyHints, LimbKind
from .limbs import longest_chain
from .symmetry import Symmetry

_LEG_BONES = ("leg", "upperleg", "lowerleg", "thigh", "shin", "calf", "femur", "tibia", "foot")


@dataclass(frozen=True, eq=False)
class Branch:
    """A chain that may be a limb."""

    chain: list[int]
    mount: int
    """The trunk joint that it hangs from, or -1."""
    length: float
    """Its length, as a share of the skeleton's size."""
    span: Floats
    """(3,), from its first head to its last; for a single bone, to its tail."""
    kind: LimbKind | None = None
    marked: bool = False
    """Whether the artist gave its kind."""


def find_branches(
    skeleton: Skeleton, symmetry: Symmetry, hints: AnatomyHints
) -> tuple[list[Branch], list[int]]:
    """Return the side branches, with the kinds that can be told at once, and the trunk's joints."""
    size = extent(skeleton.heads)
    marks = {skeleton.index[limb.bone]: limb.kind for limb in hints.limbs if limb.bone in skeleton.index}
    marks = {int(symmetry.mirror[joint]): kind for joint, kind in marks.items()} | marks
    axial = {
        above
        for name in (hints.hips, hints.head, hints.tail)
        for above in ancestors(skeleton, skeleton.index.get(name, -1))
    }
    paired = symmetry.mirror != np.arange(len(skeleton))
    trunk: list[int] = []
    firsts = list(marks)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if (parent >= 0 and parent not in trunk) or joint in marks:
            continue
        # A limb that has no opposite leaves the middle at once; a bent spine or tail does so gradually.
        forks = parent >= 0 and len(skeleton.children[parent]) > 1
        lone = forks and not paired[skeleton.subtree(joint)].any()
        lone = lone and symmetry.posed and abs(symmetry.offsets[joint]) > 0.12 * size
        lone = lone and not says(skeleton.names[joint], "tail", "neck", "head", "spine")
        if joint in axial or not (paired[joint] or lone):
            trunk.append(joint)
        elif not marks.keys() & set(longest_chain(skeleton, joint)):
            firsts += _fanned_legs(skeleton, joint) or [joint]

    branches, named = [], named_limbs(skeleton)
    stiff_legs = [joint for joint in standing_legs(skeleton) if joint in firsts]
    for first in sorted(firsts):
        chain = longest_chain(skeleton, first)
        mount = next((joint for joint in ancestors(skeleton, first) if joint in trunk), -1)
        points = chain_points(skeleton, chain)
        reach = float(step_lengths(points).sum()) / size
        kind = marks.get(first) or _named_kind(skeleton, chain, symmetry.posed)
        accessory = any(is_accessory(skeleton.names[joint]) for joint in chain[:2])
        if first in stiff_legs and (first in named or abs(points[-1, 2]) < 0.1 * points[0, 2]):
            kind = kind or "leg"
        # One bone is more often an ear or an eye than a limb, unless the legs are no more than that.
        limb_like = len(chain) > 1 or first in named or (bool(stiff_legs) and reach > 0.3)
        if kind or (limb_like and reach > 0.06 and not accessory):
            span = points[max(len(chain) - 1, 1)] - points[0]
            branches.append(Branch(chain, mount, reach, span, kind, first in marks))
    return (_with_legs(skeleton, branches, trunk) if symmetry.posed else branches), trunk


def _fanned_legs(skeleton: Skeleton, first: int) -> list[int]:
    """Return the first joints of legs that fan out from one short bone, as a spider's may, or else none."""
    heads, hub = skeleton.heads, first
    while len(skeleton.children[hub]) == 1:
        hub = skeleton.children[hub][0]
    chains = [longest_chain(skeleton, child) for child in skeleton.children[hub]]
    chains = [c for c in chains if len(c) > 2 and not any(is_accessory(skeleton.names[j]) for j in c)]
    if len(chains) < 2:
        return []
    spans = np.array([length(heads[chain[-1]] - heads[chain[0]]) for chain in chains])
    stem = max(length(heads[chain[0]] - heads[first]) for chain in chains)
    ends = heads[[chain[-1] for chain in chains]]
    lowest = max(chain_points(skeleton, chain)[-2:, 2].min() for chain in chains)  # It may have no foot bone.
    on_the_floor = lowest - heads[:, 2].min() < 0.2 * spans.min()
    alike = spans.min() > 0.6 * spans.max() and stem < 0.3 * spans.min()
    apart = extent(ends) > 0.4 * spans.max() and _named_kind(skeleton, chains[0], True) is None
    return [chain[0] for chain in chains] if on_the_floor and alike and apart else []


def _named_kind(skeleton: Skeleton, chain: list[int], posed: bool) -> LimbKind | None:
    """Tell a limb by its names. Arms and legs count only without a pose, as forelegs are called arms too."""
    known: dict[LimbKind, tuple[str, ...]] = {"wing": ("wing",), "fin": ("fin", "flipper")}
    if not posed:
        known |= {"arm": ("arm", "forearm", "hand"), "leg": ("leg", "thigh", "foot")}
    for kind, said in known.items():
        if any(says(skeleton.names[joint], *said) for joint in chain[:3]):
            return kind
    return None


def _with_legs(skeleton: Skeleton, branches: list[Branch], trunk: list[int]) -> list[Branch]:
    """Mark as legs the branches that go down to the level of the lowest."""
    lows = [
        float(chain_points(skeleton, b.chain)[: max(len(b.chain), 1 + (b.kind == "leg")), 2].min())
        for b in branches
    ]
    ground = min((low for low, b in zip(lows, branches, strict=True) if b.kind in (None, "leg")), default=0.0)
    result = []
    for low, branch in zip(lows, branches, strict=True):
        top = float(skeleton.heads[branch.chain, 2].max())
        stands = abs(low) < 0.15 * top  # Even a lizard's sprawling legs end on the floor.
        steep = top - low > (0.25 if stands else 0.7) * length(branch.span)
        # An insect is often modelled with its legs straight out to the sides, and then only names tell.
        named = sum(says(skeleton.names[joint], *_LEG_BONES) for joint in branch.chain) > 1
        sprawls = named and low - ground < 0.25 * length(branch.span)
        if branch.kind is None and (sprawls or (steep and low - ground < 0.25 * (top - ground))):
            branch = replace(branch, kind="leg")
        result.append(branch)
    result = _with_many_legs(skeleton, result)
    legs = [branch for branch in result if branch.kind == "leg"]
    if not legs or not trunk:
        return result
    # On an upright body only the lowest pair are legs, however long the arms or the skirt.
    starts = skeleton.heads[[leg.chain[0] for leg in legs]]
    summit = skeleton.heads[_summit(skeleton, trunk)]
    if len(legs) > 2 and extent(starts[:, :2]) < 0.7 * (summit[2] - starts[:, 2].min()):
        legs.sort(key=lambda leg: (not leg.marked, skeleton.heads[leg.chain, 2].min()))
        spare = [leg for leg in legs[2:] if not leg.marked]
        if unit(summit - starts.mean(axis=0))[2] > 0.93:
            result = [replace(branch, kind=None) if branch in spare else branch for branch in result]
    return result


def _with_many_legs(skeleton: Skeleton, branches: list[Branch]) -> list[Branch]:
    """Mark as legs six or more long chains that end at one level below the body, or are named so."""
    long = [b for b in branches if b.kind in (None, "leg") and b.length > 0.2 and len(b.chain) > 1]
    tips = {branch: chain_points(skeleton, branch.chain)[-1] for branch in long}
    floor, size = min((tip[2] for tip in tips.values()), default=0.0), extent(skeleton.heads)
    low = [
        b
        for b, tip in tips.items()
        if tip[2] < min(floor + 0.2 * b.length * size, skeleton.heads[b.chain[0], 2])
    ]
    # A flying insect's legs dangle at any height, and then only their names tell.
    named = [b for b in branches if b.kind in (None, "leg") and says(skeleton.names[b.chain[0]], "leg")]
    legs = [branch for found in (low, named) if len(found) >= 6 for branch in found]
    return [replace(branch, kind="leg") if branch in legs else branch for branch in branches]


def stands_upright(skeleton: Skeleton, branches: list[Branch], trunk: list[int], posed: bool) -> bool:
    """Return whether the trunk rises from at most one pair of legs, as a person's does."""
    legs = [branch for branch in branches if branch.kind == "leg"]
    if not posed:
        return len(legs) == 2
    if len(legs) > 2 or not trunk:
        return False
    if not legs:
        width, depth, height = np.ptp(skeleton.heads[trunk], axis=0)
        return bool(height > np.hypot(width, depth))
    foot = skeleton.heads[[leg.chain[0] for leg in legs]].mean(axis=0)
    summit = _summit(skeleton, trunk)
    return bool(unit(skeleton.heads[summit] - foot)[2] > 0.75) and not _starts_level(
        skeleton, legs[0].mount, summit
    )


def _starts_level(skeleton: Skeleton, hips: int, summit: int) -> bool:
    """Return whether the back lies level and only the neck rises, as a swan's or a peacock's does."""
    if hips < 0 or hips == summit:
        return False
    points = skeleton.heads[path_between(skeleton, hips, summit)]
    along = np.append(0, np.cumsum(step_lengths(points)))
    back = np.array([np.interp(0.35 * along[-1], along, column) for column in points.T]) - points[0]
    return bool(length(back[:2]) > 0.85 * 0.35 * along[-1])


def _summit(skeleton: Skeleton, trunk: list[int]) -> int:
    """Return the highest joint where the trunk ends. A central bone may float above an animal's back."""
    ends = sorted(set(trunk) - set(skeleton.parents[trunk].tolist()))
    return ends[skeleton.heads[ends, 2].argmax()]


def other_kinds(skeleton: Skeleton, branches: list[Branch], spine: list[int], vertical: bool) -> list[Branch]:
    """Return the branches that are limbs, each with its kind. `spine` holds the joints that can carry one."""
    legs = [branch for branch in branches if branch.kind == "leg"]
    unknown = [b for b in branches if b.kind is None and b.mount in spine and b.length > 0.12]
    kinds: dict[Branch, LimbKind] = {}
    if vertical:
        waist = max((skeleton.heads[leg.chain[0], 2] for leg in legs), default=-np.inf)
        high = [b for b in unknown if skeleton.heads[b.chain[0], 2] > waist + 0.08 * extent(skeleton.heads)]
        high.sort(key=lambda branch: -_likeness_to_arm(skeleton, branch))
        room = max(2 - sum(branch.kind == "arm" for branch in branches), 0)
        kinds = dict.fromkeys(high[:room], "arm")
        for branch in high[room:]:
            if _likeness_to_arm(skeleton, branch) > 0.8 * _likeness_to_arm(skeleton, high[0]):
                kinds[branch] = "arm"
            elif branch.length > 0.3 and abs(unit(branch.span)[2]) < 0.7:
                kinds[branch] = "wing"
    else:
        longest_leg = max((leg.length for leg in legs), default=0.0)
        for branch in unknown:
            spread = branch.length > max(0.35, 1.2 * longest_leg) and abs(unit(branch.span)[2]) < 0.7
            kinds[branch] = "wing" if spread else "arm" if legs else "fin"
    return [replace(b, kind=b.kind or kinds[b]) for b in branches if b.kind or b in kinds]


def _likeness_to_arm(skeleton: Skeleton, branch: Branch) -> float:
    named = any(says(skeleton.names[joint], "arm", "forearm", "upperarm", "hand") for joint in branch.chain)
    fingers = any(len(skeleton.children[joint]) >= 3 for joint in branch.chain[2:])
    return 2.0 * named + fingers + 1 - abs(branch.length - 0.45)
