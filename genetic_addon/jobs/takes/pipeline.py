"""The one pipeline for takes: read, analyse, retarget or blend, adjust, and prepare for adaptation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ...body.develop.character import Character
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe.takes import TakeSettings
from ...math3d.arrays import Floats
from ...motion.adaptation import PreparedClip, adapt, prepare_clip, retargeted
from ...motion.blending import blend
from ...motion.clip import Clip, Contact, at_rate, in_place, travelling
from ...motion.contacts import check_frames, with_edited_contacts
from ...motion.cycles import analysed, as_loop, cut, goes_somewhere
from ...motion.gait import gait_of
from ...motion.solver.constraints import Pin, Solution, Unmet
from ...motion.time_warping import align

DEFAULT_RATE = 30.0
StepCache = dict[Hashable, Any]
"""For a take's key and a step of the pipeline, the step's last inputs and its result."""
_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class Takes:
    """The takes of a run, prepared once for the species. They hold no Blender data."""

    prepared: tuple[PreparedClip, ...] = ()
    rate: float = DEFAULT_RATE
    """Frames a second, the same for all."""

    def adapted(self, body: Character | Skeleton, genes: Mapping[str, object]) -> list[Solution]:
        """Each take on one character, with the gait of its genes."""
        return [adapt(take, body, gait_of(genes)) for take in self.prepared]


class TakePipeline(ABC):
    """Makes clips on the template from takes, which it knows by keys. A subclass loads their settings.

    The result of each step stays in `cache` until its inputs change, so an edit repeats only later steps.
    """

    def __init__(self, template: Template, rate: float, cache: StepCache) -> None:
        self.template, self.rate, self._cache = template, rate, cache

    @abstractmethod
    def settings(self, key: str) -> TakeSettings: ...

    @abstractmethod
    def _read(self, key: str) -> Clip: ...

    @abstractmethod
    def _pin_target(self, key: str, number: int, seconds: Floats) -> Floats:
        """Where that pin of the take is in the template's space: (3,), or (times, 3) if it can move."""

    def _source_version(self, key: str) -> object:
        """A value that changes whenever the take's clip has to be read again."""
        return None

    def source(self, key: str, read: Clip | None = None) -> Clip:
        """The clip on its own rig, resampled and analysed. Give it as `read` if it has just been read."""
        inputs = self._source_version(key), self.rate
        return self._cached(
            key, "source", inputs, lambda: analysed(at_rate(read or self._read(key), self.rate))
        )

    def unadjusted(self, key: str) -> Clip:
        """The clip retargeted to the template, or blended, before changes to its timing and contacts."""
        take = self.settings(key)
        if take.blend:
            first, second = map(self.clip, take.blend)
            pair = self._cached(key, "alignment", (first, second), lambda: align(first, second))
            inputs = pair, take.x, take.parts
            return self._cached(key, "blend", inputs, lambda: blend(first, second, take.x, take.parts, pair))
        source, bones = self.source(key), take.bone_map
        return self._cached(key, "map", (source, bones), lambda: retargeted(source, self.template, bones))

    def clip(self, key: str) -> Clip:
        """The clip on the template, with all of the take's settings but its pins."""
        clip, take = self.unadjusted(key), replace(self.settings(key), pins=(), export=True)
        return self._cached(key, "clip", (clip, take), lambda: _adjusted(replace(clip, name=take.name), take))

    def prepared(self, key: str) -> PreparedClip:
        clip, pins = self.clip(key), []
        for number, pin in enumerate(self.settings(key).pins):
            first, last = pin.span.frames_in(clip)
            check_frames(clip, first, last, f"The pin of '{pin.bone}'")
            target = self._pin_target(key, number, clip.times[first : last + 1])
            pins.append(Pin(pin.bone, first, last, target))
        inputs = clip, [(pin.bone, pin.first, pin.last, pin.target.tobytes()) for pin in pins]
        return self._cached(key, "prepared", inputs, lambda: prepare_clip(clip, self.template, pins))

    def exported(self, keys: Iterable[str]) -> Takes:
        """Those of these takes that are marked for export."""
        prepared = tuple(self.prepared(key) for key in keys if self.settings(key).export)
        return Takes(prepared, self.rate) if prepared else Takes()

    def _cached(self, key: str, step: str, inputs: object, make: Callable[[], _Result]) -> _Result:
        if (key, step) not in self._cache or self._cache[key, step][0] != inputs:
            self._cache[key, step] = inputs, make()
        return self._cache[key, step][1]


def _adjusted(clip: Clip, take: TakeSettings) -> Clip:
    """The clip trimmed, looped and retimed, and then given the take's contacts and travel."""
    if take.span is not None:
        first, last = take.span.frames_in(clip)
        check_frames(clip, first, last, "The stretch to use")
        if last - first < 3:
            raise GeneticError(
                f"The stretch of '{clip.name}' is too short to move. Give four frames or more."
            )
        clip = cut(clip, first, last)
    if take.loop is not None:
        clip = as_loop(clip) if take.loop else replace(clip, loops=False)
    if take.period is not None:
        if not clip.loops:
            raise GeneticError(f"'{clip.name}' does not loop, so it has no period to set. Make it loop.")
        faster = clip.duration / take.period
        clip = at_rate(replace(clip, rate=clip.rate * faster, treadmill=clip.treadmill * faster), clip.rate)
    if take.contacts is not None:
        contacts = [Contact(foot, part, *span.frames_in(clip)) for foot, part, span in take.contacts]
        clip = with_edited_contacts(clip if take.keep_other_feet else replace(clip, contacts=()), contacts)
    if take.travel is not None and goes_somewhere(clip):
        clip = travelling(clip) if take.travel else in_place(clip)
    return clip


def take_data(clip: Clip, metres_per_unit: float) -> dict[str, Any]:
    """What crowd.json says of a take. A game moves a character that walks in place at its `speed`."""
    return {
        "name": clip.name,
        "seconds": round(clip.duration, 4),
        "loops": clip.loops,
        "in_place": bool(clip.treadmill.any()),
        "speed": round(float(np.linalg.norm(clip.velocity)) * metres_per_unit, 3),
    }


class UnmetConstraints:
    """Collects what the solver could not satisfy, as one warning for each take and bone in a crowd."""

    def __init__(self) -> None:
        self._worst: dict[tuple[str, str, str], tuple[Unmet, str, int]] = {}

    def add(self, who: str, solutions: Sequence[Solution]) -> None:
        for solution in solutions:
            for unmet in solution.unmet:
                key = solution.clip.name, unmet.kind, unmet.bone
                worst, name, count = self._worst.get(key, (unmet, who, 0))
                if unmet.miss > worst.miss:
                    worst, name = unmet, who
                self._worst[key] = worst, name, count + 1

    def notes(self) -> tuple[Diagnostic, ...]:
        return tuple(
            Diagnostic("warning", f"{take} on {who}" + f" and {count - 1} more" * (count > 1), str(unmet))
            for (take, _, _), (unmet, who, count) in self._worst.items()
        )
