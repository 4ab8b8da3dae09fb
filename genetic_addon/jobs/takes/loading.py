"""Loading the takes of a run: those that its recipe describes, or those that the Motion panel stored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...diagnostics import GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe.takes import TakeSettings, takes_from_data
from ...math3d.arrays import Floats
from ...motion.adaptation import PreparedClip
from ...motion.clip import Clip
from ...wording import suggestion
from ..loaded_species import LoadedSpecies
from .clip_files import object_track, read_clips
from .pipeline import DEFAULT_RATE, TakePipeline, Takes

_HIGHEST_RATE = 60.0


def load_takes(loaded: LoadedSpecies, recipe: Recipe) -> Takes:
    """The takes that `clips`, `actions` and `[takes]` ask for or, with `panel_takes`, the Motion panel's."""
    if recipe.panel_takes:
        from .panel_takes import stored_takes

        return stored_takes(loaded, recipe)
    with recipe.blamed():
        settings = takes_from_data(recipe.tables.get("takes", {}))
    blends = {name: take for name, take in settings.items() if take.blend}
    mixed = [name for take in blends.values() for name in take.blend]
    names = [name for name in dict.fromkeys((*recipe.actions, *mixed)) if name not in blends]
    clips = read_clips(loaded, recipe, names, {name: take.hints for name, take in settings.items()})
    with recipe.blamed():
        for name in settings.keys() - clips.keys() - blends.keys():
            raise GeneticError(
                f"[takes.{name}] is about no clip that is asked for. {suggestion(name, clips)}"
            )
        pipeline = RecipePipeline(loaded, recipe, clips, settings)
        for key in pipeline.keys.values():
            pipeline.clip(key)  # A mistake is reported even in a take that is not exported.
        # An action that is named only to be mixed is not itself a take.
        only_mixed = {*mixed} - {*recipe.actions, *blends, *(path.stem for path in recipe.clips)}
        return pipeline.exported(key for name, key in pipeline.keys.items() if name not in only_mixed)


def default_take(loaded: LoadedSpecies, clip: Clip) -> PreparedClip:
    """A clip that has been read already, as a take with no settings."""
    return RecipePipeline(loaded, Recipe(), {clip.name: clip}, {}).prepared(clip.name)


class RecipePipeline(TakePipeline):
    """The pipeline with a recipe's settings. Takes keep their clips' frame rate if all have the same one."""

    def __init__(
        self, loaded: LoadedSpecies, recipe: Recipe, clips: dict[str, Clip], given: Mapping[str, TakeSettings]
    ) -> None:
        rates = {clip.rate for clip in clips.values()}
        rate = min(rates) if len(rates) == 1 and min(rates) <= _HIGHEST_RATE else DEFAULT_RATE
        super().__init__(loaded.template, rate, {})
        self._loaded, self._recipe, self._clips = loaded, recipe, clips
        self._settings = {name: replace(given.get(name, TakeSettings(name)), blend=()) for name in clips}
        self.keys = {name: name for name in clips}
        """By the take's name. A blend has a key of its own, as it may replace a clip that it mixes."""
        for name, take in given.items():
            if not self.keys.keys() >= set(take.blend):
                raise GeneticError(f"[takes.{name}] mixes a blend that comes after it. Put that one first.")
            if take.blend:
                self._settings[f"{name}|blend"] = replace(take, blend=tuple(self.keys[n] for n in take.blend))
                self.keys[name] = f"{name}|blend"

    def settings(self, key: str) -> TakeSettings:
        return self._settings[key]

    def _read(self, key: str) -> Clip:
        return self._clips[key]

    def _pin_target(self, key: str, number: int, seconds: Floats) -> Floats:
        at = self._settings[key].pins[number].target
        if isinstance(at, str):
            return object_track(self._loaded, self._recipe, at, seconds)
        return np.array(at, float)
