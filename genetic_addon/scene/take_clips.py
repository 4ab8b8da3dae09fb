"""From a stored take to its clip on the template. Each stage is kept until what it came from changes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..blender.animation.curves import scene_rate
from ..blender.animation.fitted_actions import digest
from ..blender.discovery.characters import rest_matrix
from ..blender.read import sources
from ..blender.read.clips import read_clip, read_track
from ..blender.storage import species_store, take_store, templates
from ..blender.storage.species_store import Text
from ..blender.storage.take_store import Hold, Take
from ..body.template import Template
from ..diagnostics import GeneticError
from ..formats.recipe import Recipe
from ..formats.recipe.takes import TakeSettings
from ..jobs.loaded_species import LoadedSpecies
from ..jobs.paths import as_path
from ..jobs.source import source_path, species_blocks_in
from ..jobs.takes.clip_files import read_clip_file
from ..jobs.takes.pipeline import Takes, adjusted
from ..math3d.arrays import transformed
from ..motion.adaptation import Prepared, on_template, prepare
from ..motion.blending import blend
from ..motion.clip import Clip, Contact, at_rate
from ..motion.cycles import analysed
from ..motion.solver.constraints import Pin
from ..motion.time_warping import align
from .reading import loaded_of

_Made = TypeVar("_Made")
_stages: WeakKeyDictionary[Template, dict[tuple[str, str], tuple[Any, Any]]] = WeakKeyDictionary()
"""By template, so that Refresh reads everything again."""


class TakeCache:
    """Takes have the scene's frame rate, so that their frames are the timeline's."""

    def __init__(self, species_block: Text, loaded: LoadedSpecies | None = None, scene: Any = None) -> None:
        """A species that is not in the open file needs its `loaded` and `scene`."""
        self.species_block, self.loaded, self.scene = (
            species_block,
            loaded or loaded_of(species_block),
            scene or templates.scene(),
        )
        self.template, self.rate = self.loaded.template, scene_rate(self.scene)
        self.takes = {take.key: take for take in take_store.load(species_block)}

    def source(self, take: Take, read: Clip | None = None) -> Clip:
        """On its own rig, analysed. Give it as `read` if it is at hand: a library takes seconds to import."""
        state: Any
        if take.file:
            path: Any = as_path(take_store.file_of(self.species_block, take))
            state = path, take.clip, path.is_file() and path.stat().st_mtime_ns
        elif take.action:
            state = take.action.session_uid, digest(take.action), take.rig and take.rig.session_uid
        else:
            raise GeneticError(f"The action of '{take.name}' was deleted. Undo, or remove the take.")
        return self._kept(
            take, "source", (state, self.rate), lambda: analysed(at_rate(read or self._read(take), self.rate))
        )

    def whole(self, take: Take) -> Clip:
        """On the template's rig, before the artist's changes to its timing and contacts."""
        if take.blend:
            first, second = (self.clip(self.takes[key]) for key in take.blend)
            pair = self._kept(take, "alignment", (first, second), lambda: align(first, second))
            inputs = pair, take.x, take.parts
            return self._kept(take, "whole", inputs, lambda: blend(first, second, take.x, take.parts, pair))
        source = self.source(take)
        return self._kept(
            take, "whole", (source, take.bone_map), lambda: on_template(source, self.template, take.bone_map)
        )

    def clip(self, take: Take) -> Clip:
        whole = self.whole(take)
        inputs = whole, take.name, take.span, take.loop, take.period, take.travel, take.contacts
        return self._kept(take, "clip", inputs, lambda: _as_set(replace(whole, name=take.name), take))

    def prepared(self, take: Take) -> tuple[Prepared, str]:
        """With a token that is new whenever it is."""
        clip = self.clip(take)
        pins = [self._pin(clip, hold) for hold in take.pins if hold.target]
        inputs = clip, [(pin.bone, pin.first, pin.last, pin.target.tobytes()) for pin in pins]
        return self._kept(
            take, "prepared", inputs, lambda: (prepare(clip, self.template, pins), species_store.new_token())
        )

    def _read(self, take: Take) -> Clip:
        if take.file:
            path: Any = as_path(take_store.file_of(self.species_block, take))
            clips, present = read_clip_file(path, [take.clip], {})
            if take.clip not in clips:
                raise GeneticError(f"{path.name} no longer has '{take.clip}'. It has: {', '.join(present)}.")
            return clips[take.clip]
        assert take.action is not None
        own = species_store.load_figures(self.species_block)[0].rig
        if take.rig:
            clip = read_clip(take.rig, take.action.name, self.scene)
        elif own:
            bones = self.template.skeleton.names
            clip = read_clip(own, take.action.name, self.scene, self.loaded.hints, bones)
        else:
            raise GeneticError(f"'{self.template.name}' has no rig to play '{take.name}'. Rig it first.")
        return replace(clip, rate=clip.rate * take.rate / self.rate)

    def _pin(self, clip: Clip, hold: Hold) -> Pin:
        assert hold.target is not None
        first, last = (min(round(time * clip.rate), len(clip) - 1) for time in (hold.start, hold.stop))
        places = read_track(hold.target, clip.times[first : last + 1], self.scene)
        into = np.linalg.inv(rest_matrix(hold.beside) if hold.beside else self.template.to_world)
        return Pin(hold.bone, first, last, transformed(places, into))

    def _kept(self, take: Take, stage: str, inputs: Any, make: Callable[[], _Made]) -> _Made:
        stages = _stages.setdefault(self.template, {})
        if (take.key, stage) not in stages or stages[take.key, stage][0] != inputs:
            stages[take.key, stage] = inputs, make()
        return stages[take.key, stage][1]


def _as_set(clip: Clip, take: Take) -> Clip:
    first, last = (min(round(time * clip.rate), len(clip) - 1) for time in take.span or (0, 0))
    frames = (first, last) if take.span else None
    clip = adjusted(clip, TakeSettings(frames=frames, loop=take.loop, period=take.period, travel=take.travel))
    if take.contacts is None:
        return clip
    end = len(clip) - 1
    contacts = tuple(
        Contact(foot, part, round(a * end), round(b * end)) for foot, part, a, b in take.contacts
    )
    return adjusted(replace(clip, contacts=()), TakeSettings(contacts=contacts))


def stored_takes(loaded: LoadedSpecies, recipe: Recipe) -> Takes:
    """Those that the panel would export, if the recipe's source were open."""
    with sources.opened(source_path(recipe)) as scene:
        for species_block in species_blocks_in(scene):
            if species_store.load(species_block).tables["species"]["name"] == loaded.species.name:
                takes = exported_takes(TakeCache(species_block, loaded, scene))
                if takes.prepared:
                    return takes
    raise GeneticError(
        f"The recipe asks for the Motion panel's takes, but the source has none for '{loaded.species.name}'. "
        "Save the .blend, or leave them out with --set panel_takes=false."
    )


def exported_takes(shop: TakeCache) -> Takes:
    prepared = tuple(shop.prepared(take)[0] for take in shop.takes.values() if take.export)
    return Takes(prepared, shop.rate) if prepared else Takes()
