"""Expressions, and a face that passes from one to another without a jump."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeAlias

import numpy as np

from ...diagnostics import GeneticError
from ...genetics import keyed_random
from ...math3d.arrays import Floats
from ...math3d.rotations import from_vectors, rotate
from ...motion.clip import Clip
from ...wording import suggestion
from ..locomotion.easing import smoothed
from ..record import Feeling

BLINK = "blink"
ONSET, FADE = 0.45, 0.8
"""The seconds that a full expression takes to come, and to go."""
_BLINK_GAPS = (2.0, 6.0)
_LID = ((-0.09, 0.0, 0.04, 0.2), (0, 1, 1, 0))
"""How shut the eyes are, by the seconds from a blink's middle."""

Vector: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class BonePose:
    """A bone's pose, in its own axes."""

    rotation: Vector = (0.0, 0.0, 0.0)
    """The axis times the angle in degrees."""
    location: Vector = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Expression:
    """A basic expression has keys or bones, and a composite one mixes others. One may do all three."""

    keys: Mapping[str, float] = field(default_factory=dict)
    bones: Mapping[str, BonePose] = field(default_factory=dict)
    mix: Mapping[str, float] = field(default_factory=dict)


Library: TypeAlias = Mapping[str, Expression]


@dataclass(frozen=True, eq=False)
class Features:
    """What a face shows in each frame."""

    keys: dict[str, Floats]
    """Each key has (frames,) values."""
    bones: dict[str, Floats]
    """Each bone has (frames, 6) values: the rotation and the location of a `BonePose`."""


def features(library: Library, intensities: Mapping[str, Floats]) -> Features:
    """Add up expressions, each at its (frames,) intensities."""
    result = Features({}, {})

    def add(name: str, amounts: Floats, within: tuple[str, ...]) -> None:
        if name in within:
            remedy = f"Take it out of '{within[-1]}'."
            raise GeneticError(f"The expression '{name}' is mixed from itself. {remedy}")
        if name not in library:
            raise GeneticError(f"There is no expression '{name}'. {suggestion(name, library)}")
        expression = library[name]
        for key, value in expression.keys.items():
            result.keys[key] = result.keys.get(key, 0) + value * amounts
        for bone, pose in expression.bones.items():
            result.bones[bone] = result.bones.get(bone, 0) + np.outer(amounts, pose.rotation + pose.location)
        for part, share in expression.mix.items():
            add(part, share * amounts, (*within, name))

    for name, amounts in intensities.items():
        add(name, amounts, ())
    return result


def with_face(clip: Clip, bones: Mapping[str, Floats]) -> Clip:
    """Return the clip with the bones of `Features` posed on top of it."""
    if not bones:
        return clip
    rotations, translations = clip.rotations.copy(), clip.translations.copy()
    for name, pose in bones.items():
        joint = clip.skeleton.index[name]
        axes = clip.skeleton.rotations[joint]
        rotations[:, joint] = rotations[:, joint] @ from_vectors(rotate(axes, np.radians(pose[:, :3])))
        translations[:, joint] += rotate(axes, pose[:, 3:])
    return replace(clip, rotations=rotations, translations=translations)


class State(Enum):
    INACTIVE = auto()
    ACTIVATING = auto()
    HELD = auto()
    DEACTIVATING = auto()
    DONE = auto()


@dataclass
class Activity:
    """The state of one expression on one face."""

    state: State = State.INACTIVE
    intensity: float = 0.0
    wanted: float = 0.0

    def activate(self, intensity: float) -> None:
        """Start to move from the present intensity toward this one, whatever the state."""
        self.state, self.wanted = State.ACTIVATING, intensity

    def deactivate(self) -> None:
        if self.state in (State.ACTIVATING, State.HELD):
            self.state, self.wanted = State.DEACTIVATING, 0.0

    def update(self, seconds: float) -> None:
        if self.state is State.DONE:
            self.state = State.INACTIVE
        elif self.state in (State.ACTIVATING, State.DEACTIVATING):
            now = self.intensity
            self.intensity = min(max(self.wanted, now - seconds / FADE), now + seconds / ONSET)
            if self.intensity == self.wanted:
                self.state = State.HELD if self.state is State.ACTIVATING else State.DONE


def intensities(feelings: Sequence[Feeling], times: Floats, rate: float) -> dict[str, Floats]:
    """Return the (frames,) intensity of each expression that shows. One felt before is held at once."""
    lead = round(2 * FADE * rate)
    clock = np.concatenate([times[0] + np.arange(-lead, 0) / rate, times])
    moments = [one.time if one.time > 0 else -np.inf for one in feelings]
    due = dict(zip(np.searchsorted(clock, moments).tolist(), feelings, strict=True))
    due.pop(len(clock), None)
    curves = {}
    for name in dict.fromkeys(feeling.expression for feeling in due.values() if feeling.expression):
        activity, curve = Activity(), np.zeros(len(clock))
        for frame in range(len(clock)):
            if (feeling := due.get(frame)) and feeling.expression == name:
                activity.activate(min(max(feeling.intensity, 0.0), 1.0))
            elif feeling:
                activity.deactivate()
            activity.update(1 / rate)
            curve[frame] = activity.intensity
        curves[name] = smoothed(curve, 0.2 * rate)[lead:]
    return {name: curve for name, curve in curves.items() if curve.any()}


def blinks(who: str, times: Floats, shut: Iterable[Floats] = ()) -> Floats:
    """Return how closed the eyes are, as (frames,). Each agent blinks at its own moments, each on a frame."""
    low, high = _BLINK_GAPS
    draws = keyed_random.numbered(keyed_random.label("blink", who), np.arange(int(np.ptp(times) / low) + 2))
    gaps = low + (high - low) * keyed_random.uniform(draws, keyed_random.label("gap"))
    moments = times[0] - low + np.cumsum(gaps)
    moments = times[np.searchsorted(times, moments[moments <= times[-1]])]
    if not len(moments):
        return np.max([0 * times, *shut], axis=0)
    nearest = moments[np.searchsorted((moments[1:] + moments[:-1]) / 2, times)]
    return np.max([np.interp(times - nearest, *_LID), *shut], axis=0)
