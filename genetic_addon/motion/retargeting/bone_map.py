"""Which bone of one rig drives which bone of another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.anatomy.limbs import Limb, fingers, long_bones
from ...body.anatomy.model import Anatomy
from ...body.rig.skeleton import Skeleton
from ...diagnostics import GeneticError
from ...wording import suggestion
from ..clip import Clip
from ..feet import find_feet


@dataclass(frozen=True)
class Drive:
    """A bone turns as the source does at `share` of the way from one of its joints to another."""

    start: int
    stop: int
    share: float = 0.0

    @property
    def nearest(self) -> int:
        return self.stop if self.share > 0.5 else self.start


def bone_map(
    clip: Clip, skeleton: Skeleton, anatomy: Anatomy, corrections: Mapping[str, str] | None = None
) -> dict[str, str]:
    """For each bone, the clip's bone that drives it most, or "" if it only follows its parent."""
    drives = find_drives(clip, skeleton, anatomy, corrections or {})
    return {
        name: clip.skeleton.names[drives[joint].nearest] if joint in drives else ""
        for joint, name in enumerate(skeleton.names)
    }


def is_same_rig(source: Skeleton, target: Skeleton) -> bool:
    """Whether the target's bones are all in the source, in the same rest pose but for its size and place."""
    if not all(name in source.index for name in target.names[1:]) or len(target) < 2:
        return False
    shapes = [source.heads[[source.index[name] for name in target.names[1:]]], target.heads[1:]]
    spans = [np.linalg.norm(heads[:, None] - heads[:: max(len(heads) // 16, 1)], axis=2) for heads in shapes]
    first, second = (span / max(span.max(), 1e-12) for span in spans)
    return bool(np.abs(first - second).max() < 0.001)


def find_drives(
    clip: Clip, skeleton: Skeleton, anatomy: Anatomy, corrections: Mapping[str, str]
) -> dict[int, Drive]:
    """The drive of each joint that has one. `corrections` gives a source bone, or "", for a target bone."""
    source = clip.skeleton
    if is_same_rig(source, skeleton):
        drives = _one_to_one([source.index.get(name, 0) for name in skeleton.names], range(len(skeleton)))
    else:
        drives = _by_anatomy(clip, skeleton, anatomy)
    for name, driver in corrections.items():
        if name not in skeleton.index:
            advice = suggestion(name, skeleton.names)
            raise GeneticError(f"The bone map names '{name}', which the character lacks. {advice}")
        if driver and driver not in source.index:
            advice = suggestion(driver, source.names)
            raise GeneticError(f"The bone map names '{driver}', which '{clip.name}' lacks. {advice}")
        drives.pop(skeleton.index[name], None)
        if driver:
            drives |= _one_to_one([source.index[driver]], [skeleton.index[name]])
    return drives


def paired_limbs(source: Anatomy, target: Anatomy) -> Iterator[tuple[Limb, Limb]]:
    """Limbs of the same kind and side, counted from the back. A spare target limb repeats the last one."""
    for kind, side in dict.fromkeys((limb.kind, limb.side) for limb in target.limbs):
        givers = [limb for limb in source.limbs[::-1] if (limb.kind, limb.side) == (kind, side)]
        takers = [limb for limb in target.limbs[::-1] if (limb.kind, limb.side) == (kind, side)]
        for place, taker in enumerate(takers if givers else ()):
            yield givers[min(place, len(givers) - 1)], taker


def has_two_long_bones(limb: Limb, anatomy: Anatomy) -> bool:
    return limb.bend is not None and (limb.kind == "arm" or (limb.kind == "leg" and anatomy.upright))


def _by_anatomy(clip: Clip, skeleton: Skeleton, anatomy: Anatomy) -> dict[int, Drive]:
    given = clip.anatomy
    drives = _spread(given.spine, anatomy.spine) | _spread(given.tail, anatomy.tail)
    if anatomy.upright and len(anatomy.spine) == 1:  # A trunk of one bone leans as the whole back does.
        drives |= _one_to_one(given.spine[len(given.spine) // 2 :], anatomy.spine)
    if given.head is not None and anatomy.head is not None:
        necks = ((*a.spine[-1:], *a.neck, head) for a, head in ((given, given.head), (anatomy, anatomy.head)))
        drives = _spread(*necks) | drives
    toes = [
        {foot.leg: foot.parts["toe"].joint for foot in find_feet(s, a) if foot.leg.digits}
        for s, a in ((clip.skeleton, given), (skeleton, anatomy))
    ]
    for giver, taker in paired_limbs(given, anatomy):
        drives |= _one_to_one(giver.girdle[-1:], taker.girdle[-1:])
        if has_two_long_bones(giver, given) and has_two_long_bones(taker, anatomy):
            for bones in zip(long_bones(giver), long_bones(taker), strict=True):
                drives |= _spread(*bones)
        else:
            drives |= _spread(giver.joints, taker.joints)
        if giver.end is not None and taker.end is not None:
            drives |= _one_to_one([giver.end], [taker.end])
        if giver in toes[0] and taker in toes[1]:
            drives |= _one_to_one([toes[0][giver]], [toes[1][taker]])
        # Captures often have finger bones but no finger data, and a hand looks better relaxed than flat.
        digits = clip.rotations[:, list(giver.digits)]
        posed = np.ptp(digits, axis=0).max(initial=0) + np.abs(digits[0] - np.eye(3)).max(initial=0)
        if taker.kind == "arm" and posed > 0.02:
            for finger in zip(fingers(clip.skeleton, giver), fingers(skeleton, taker), strict=False):
                drives |= _one_to_one(*finger)
    placed = {*given.spine, *(joint for limb in given.limbs for joint in limb.members), 0}
    for joint in skeleton.subtree(anatomy.head)[1:] if anatomy.head is not None else ():
        twin = clip.skeleton.index.get(skeleton.names[joint], 0)
        if twin not in placed:  # A jaw or an eye of the same name.
            drives |= _one_to_one([twin], [joint])
    return drives


def _one_to_one(givers: Sequence[int], takers: Sequence[int]) -> dict[int, Drive]:
    return {taker: Drive(giver, giver) for giver, taker in zip(givers, takers, strict=False)}


def _spread(givers: Sequence[int], takers: Sequence[int]) -> dict[int, Drive]:
    """Matches two chains of any lengths end to end."""
    places = zip(takers if givers else (), np.linspace(0, len(givers) - 1, len(takers)), strict=False)
    return {taker: Drive(givers[int(at)], givers[int(np.ceil(at))], float(at % 1)) for taker, at in places}
