"""Times the actions of two parents to one common cycle."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ...motion.clip import Clip, sampled
from ...motion.cycles import closed
from ...motion.time_warping import contact_margins
from ..skeleton.crossover import Cross
from ..skeleton.design import other
from ..skeleton.placing import PlacedPiece
from ..traits.ornaments import ORNAMENTS
from .actions import ParentAction

_QUICKEST_FLAP = 0.75
"""The shortest wing beat, in seconds. Wings sized for another's body look frantic at a sparrow's rate."""
_LONGEST = 3.0
"""One cycle is repeated for at most this many seconds to make room for the other."""


@dataclass(frozen=True, eq=False)
class Timing:
    lead: str
    """The parent whose action sets the rhythm."""
    legs: Mapping[str, float]
    """Each parent's share in the legs, and in how the whole body rises, pitches and travels."""
    clips: Mapping[str, Clip]
    """Each parent's action, resampled at the hybrid's frames."""
    margins: Mapping[str, Mapping[tuple[str, str], Floats]]
    """Each action's contacts at those frames, as values that are positive where a foot is down."""
    seconds: Mapping[str, float]
    """How long each action would have taken at its own pace."""
    cycles: Mapping[str, int]
    rate: float
    loops: bool

    @property
    def frames(self) -> int:
        return len(self.clips[self.lead])

    def delayed(self, values: Floats, delay: int) -> Floats:
        """Delay (frames, ...) values by some frames. Only a loop can be delayed."""
        return values[(np.arange(self.frames) - delay) % (self.frames - 1)] if self.loops else values

    def best_delay(self, ours: Floats, theirs: Floats) -> int:
        """The delay that makes the second of two (frames, ...) curves most like the first."""
        if not self.loops:
            return 0
        first, second = (np.fft.rfft(v[:-1].reshape(self.frames - 1, -1), axis=0)[1:] for v in (ours, theirs))
        likeness = np.fft.irfft(np.append(0, np.sum(first * second.conj(), axis=1)), self.frames - 1)
        return int(np.round(likeness, 9).argmax())


def walks(cross: Cross) -> bool:
    """Whether the hybrid has hind legs. Forelegs alone cannot carry a body, so it would swim or fly."""
    return "hind_legs" in cross.design.owners


def waving_parent(cross: Cross) -> str:
    """The serpent whose own poses would not suit the hybrid, or "". It is a guest, or carries a torso."""
    host, guest = cross.design.host, other(cross.design.host)
    if cross.plans[host].form == "serpent":
        return host if cross.plans[guest].is_rider else ""
    return guest if cross.plans[guest].form == "serpent" else ""


def can_move(cross: Cross, parent: str, item: PlacedPiece) -> bool:
    """Whether a parent's action has motion for a piece. A spider's is no use to a horse's leg of one name."""
    plan, kind = cross.plans[parent], item.piece.kind
    serpent = waving_parent(cross)
    if parent == serpent or (
        item.owner == serpent and kind in ("tail", "spine")
    ):  # It gives its wave instead.
        return False
    if parent == item.owner:
        return True
    kin = plan.form == cross.plans[item.owner].form or (kind not in ("leg", "root") and not plan.form)
    return kin and item.piece.name in plan.pieces and kind not in ORNAMENTS


def common_cycle(cross: Cross, actions: Mapping[str, ParentAction], x: float) -> Timing:
    """Put whole cycles of each action in one length of time, changing their pace as little as possible."""
    legs = [item for item in cross.placed.values() if item.piece.kind == "leg" and walks(cross)]

    def claim(parent: str) -> tuple[bool, ...]:
        able = bool(legs) and all(can_move(cross, parent, leg) for leg in legs)
        owns, stands = any(leg.owner == parent for leg in legs), actions[parent].stands
        return owns and actions[parent].solo, able and stands, owns and stands, parent == cross.design.host

    lead = max(actions, key=claim)
    first, second = actions[lead], actions.get(other(lead))
    # One of many like cycles is enough, except to give a creature back as it was.
    strides = first.cycles if cross.is_parent else 1
    loops, duration = first.clip.loops, first.clip.duration * strides / first.cycles
    cycles, seconds, share = {lead: strides}, {lead: duration}, 0.0
    if second:
        alike = not legs or (
            (first.stands, first.steps) == (second.stands, second.steps)
            and first.clip.loops == second.clip.loops
        )
        kin = cross.plans["a"].form == cross.plans["b"].form
        alike = alike and kin and not (first.solo or second.solo)
        share = (x if lead == "a" else 1 - x) * alike
        period = second.clip.duration / second.cycles
        flaps = cross.design.owners.get("wings") == other(lead) and not (alike and first.steps)
        wanted = max(period, _QUICKEST_FLAP) if flaps else period
        laps, count = (1, strides) if alike and first.steps else _repeats(first, second, duration, wanted)
        if first.solo and second.solo:
            laps, count = 1, 1
        cycles = {lead: laps * strides, other(lead): count}
        seconds = {lead: laps * duration, other(lead): count * period}
        duration = (1 - share) * seconds[lead] + share * count * wanted
        loops = loops and second.clip.loops
    rate = first.clip.rate if first.clip.rate <= 60 else 30.0
    shares = np.linspace(0, 1, max(round(duration * rate), 3) + 1)
    clips, margins = {}, {}
    for parent, action in actions.items():
        frames = shares * (len(action.clip) - 1) * cycles[parent] / action.cycles
        clip = sampled(action.clip, frames)
        clips[parent] = closed(clip) if loops and cycles[parent] % action.cycles else clip
        margins[parent] = contact_margins(action.clip, np.append(frames[:-1], 0) if loops else frames)
    return Timing(lead, {lead: 1 - share, other(lead): share}, clips, margins, seconds, cycles, rate, loops)


def _repeats(first: ParentAction, second: ParentAction, duration: float, period: float) -> tuple[int, int]:
    """How many cycles of each action go together, given the seconds that one takes in each."""
    if not second.clip.loops:
        return max(round(period / duration), 1) if first.clip.loops else 1, 1
    laps = [1, *(n for n in (2, 3, 4) if first.clip.loops and n * duration <= _LONGEST)]
    options = [(n, max(round(n * duration / period), 1)) for n in laps]
    return min(options, key=lambda o: abs(np.log(o[0] * duration / o[1] / period)) + 0.25 * o[0])
