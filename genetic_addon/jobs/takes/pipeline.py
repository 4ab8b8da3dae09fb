"""The takes of a crowd: prepared once for the species, then fitted to each character."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...body.develop.character import Character
from ...body.rig.skeleton import Skeleton
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe.takes import PinSetting, TakeSettings, takes_from_data
from ...motion.adaptation import Prepared, fit, on_template, prepare
from ...motion.blending import blend
from ...motion.clip import Clip, at_rate, in_place, travelling
from ...motion.contacts import check_frames, with_edited_contacts
from ...motion.cycles import analysed, as_loop, cut, goes_somewhere
from ...motion.gait import gait_of
from ...motion.solver.constraints import Pin, Solution, Unmet
from ...wording import suggestion
from ..loaded_species import LoadedSpecies
from .clip_files import object_track, read_clips

_USUAL_RATE = 30.0
_HIGHEST_RATE = 60.0


@dataclass(frozen=True, eq=False)
class Takes:
    """Holds no Blender data."""

    prepared: tuple[Prepared, ...] = ()
    rate: float = _USUAL_RATE
    """The frames a second of them all."""

    def fitted(self, body: Character | Skeleton, genes: Mapping[str, object]) -> list[Solution]:
        """Each take on one character, with the gait of its genes."""
        return [fit(take, body, gait_of(genes)) for take in self.prepared]


def load_takes(loaded: LoadedSpecies, recipe: Recipe) -> Takes:
    """What the recipe's `clips`, `actions` and `[takes]` ask for."""
    with recipe.blamed():
        settings = takes_from_data(recipe.tables.get("takes", {}))
    blends = {name: setting for name, setting in settings.items() if setting.blend}
    mixed = [name for setting in blends.values() for name in setting.blend]
    names = [name for name in dict.fromkeys((*recipe.actions, *mixed)) if name not in blends]
    hints = {name: setting.hints for name, setting in settings.items()}
    sources = read_clips(loaded, recipe, names, hints) if names or recipe.clips else {}
    rates = {clip.rate for clip in sources.values()}
    rate = min(rates) if len(rates) == 1 and min(rates) <= _HIGHEST_RATE else _USUAL_RATE

    with recipe.blamed():
        for name in settings.keys() - sources.keys() - blends.keys():
            raise GeneticError(
                f"[takes.{name}] is about no clip that is asked for. {suggestion(name, sources)}"
            )
        template, clips = loaded.template, {}
        for name, source in sources.items():
            setting = settings.get(name, TakeSettings())
            clip = on_template(analysed(at_rate(source, rate)), template, setting.bone_map)
            clips[name] = adjusted(clip, setting)
        for name, setting in blends.items():
            if not set(setting.blend) <= clips.keys():
                raise GeneticError(f"[takes.{name}] mixes a blend that comes after it. Put that one first.")
            first, second = (clips[operand] for operand in setting.blend)
            clips[name] = adjusted(
                replace(blend(first, second, setting.x, setting.parts), name=name), setting
            )

        # An action that is named only to be mixed is not itself a take.
        asked = {*recipe.actions, *blends, *(path.stem for path in recipe.clips)}
        prepared = []
        for name, clip in clips.items():
            setting = settings.get(name, TakeSettings())
            if setting.export and (name in asked or name not in mixed):
                prepared.append(
                    prepare(clip, template, [_pin(loaded, recipe, clip, pin) for pin in setting.pins])
                )
    return Takes(tuple(prepared), rate)


def adjusted(clip: Clip, setting: TakeSettings) -> Clip:
    """With the artist's choices. Contacts count the take's frames as written, after any cut to a loop."""
    if setting.frames is not None:
        check_frames(clip, *setting.frames, "The stretch to use")
        if setting.frames[1] - setting.frames[0] < 3:
            raise GeneticError(
                f"The stretch of '{clip.name}' is too short to move. Give four frames or more."
            )
        clip = cut(clip, *setting.frames)
    if setting.loop is not None:
        clip = as_loop(clip) if setting.loop else replace(clip, loops=False)
    if setting.period is not None:
        if not clip.loops:
            raise GeneticError(f"'{clip.name}' does not loop, so it has no period to set. Make it loop.")
        faster = clip.duration / setting.period
        clip = at_rate(replace(clip, rate=clip.rate * faster, treadmill=clip.treadmill * faster), clip.rate)
    if setting.contacts is not None:
        clip = (
            with_edited_contacts(clip, setting.contacts) if setting.contacts else replace(clip, contacts=())
        )
    if setting.travel is not None and goes_somewhere(clip):
        clip = travelling(clip) if setting.travel else in_place(clip)
    return clip


def _pin(loaded: LoadedSpecies, recipe: Recipe, clip: Clip, pin: PinSetting) -> Pin:
    check_frames(clip, pin.first, pin.last, f"The pin of '{pin.bone}'")
    if isinstance(pin.target, str):
        target = object_track(loaded, recipe, pin.target, clip.times[pin.first : pin.last + 1])
    else:
        target = np.array(pin.target, float)
    return Pin(pin.bone, pin.first, pin.last, target)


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
    """What the solver could not satisfy, told once for each take and bone however large the crowd."""

    def __init__(self) -> None:
        self._worst: dict[tuple[str, str, str], tuple[Unmet, str, int]] = {}

    def add(self, who: str, solutions: Sequence[Solution]) -> None:
        for solution in solutions:
            for unmet in solution.unmet:
                key = solution.clip.name, unmet.kind, unmet.bone
                worst, name, count = self._worst.get(key, (unmet, who, 0))
                self._worst[key] = (
                    (unmet, who, count + 1) if unmet.miss > worst.miss else (worst, name, count + 1)
                )

    def notes(self) -> tuple[Diagnostic, ...]:
        return tuple(
            Diagnostic("warning", f"{take} on {who}" + f" and {count - 1} more" * (count > 1), str(unmet))
            for (take, _, _), (unmet, who, count) in self._worst.items()
        )
