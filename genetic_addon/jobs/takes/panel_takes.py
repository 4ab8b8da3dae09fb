"""The pipeline for the takes that the Motion panel has stored in a .blend."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ...blender.animation.adapted_actions import digest
from ...blender.animation.curves import scene_rate
from ...blender.discovery.attachment import rest_matrix
from ...blender.read import sources
from ...blender.read.clips import read_clip, read_track
from ...blender.storage import species_store, take_store
from ...blender.storage.species_store import Text
from ...body.appearance.materials import Material
from ...diagnostics import Diagnostic, GeneticError
from ...formats.crowd.digests import digest_of
from ...formats.recipe import Recipe
from ...formats.recipe.takes import PinSetting, Span, TakeSettings
from ...math3d.arrays import Floats, transformed
from ...motion.adaptation import PreparedClip
from ...motion.clip import Clip
from ..arguments import as_path
from ..loaded_species import LoadedSpecies
from ..source import source_path, species_blocks_in
from .clip_files import read_clip_file, read_library
from .pipeline import StepCache, TakePipeline, Takes


class PanelPipeline(TakePipeline):
    """Takes have the scene's frame rate, so that their frames are the timeline's."""

    def __init__(self, species_block: Text, loaded: LoadedSpecies, scene: Any, cache: StepCache) -> None:
        super().__init__(loaded.template, scene_rate(scene), cache)
        self.species_block, self.scene, self._hints = species_block, scene, loaded.hints
        self.takes = {take.key: take for take in take_store.load(species_block)}
        """A change to these can be tried out before `save` stores it."""

    def save(self) -> None:
        take_store.save(self.species_block, list(self.takes.values()))

    def settings(self, key: str) -> TakeSettings:
        take = self.takes[key]
        contacts = tuple((foot, part, Span(a, b, "share")) for foot, part, a, b in take.contacts or ())
        # A pin whose object was deleted holds nothing, and the panel marks it.
        pins = (
            PinSetting(p.bone, Span(p.start, p.stop, "second"), p.target.name) for p in take.pins if p.target
        )
        return TakeSettings(
            take.name,
            span=Span(take.span[0], take.span[1], "second") if take.span else None,
            contacts=None if take.contacts is None else contacts,
            pins=tuple(pins),
            blend=tuple(take.blend),
            loop=take.loop,
            period=take.period,
            travel=take.travel,
            export=take.export,
            bone_map=take.bone_map,
            x=take.x,
            parts=take.parts,
        )

    def token(self, key: str, prepared: PreparedClip) -> str:
        """A text that changes with the prepared take and the template's shape, but not with its paint."""
        inputs = prepared, self.template
        return self._cached(key, "token", prepared, lambda: digest_of(inputs, without=(Material, Diagnostic)))

    def _path(self, key: str) -> Any:
        return as_path(take_store.file_of(self.species_block, self.takes[key]))

    def _source_version(self, key: str) -> object:
        take = self.takes[key]
        if take.from_library:
            return take.clip
        if take.file:
            path = self._path(key)
            return path, take.clip, path.is_file() and path.stat().st_mtime_ns
        if not take.action:
            raise GeneticError(f"The action of '{take.name}' was deleted. Undo, or remove the take.")
        return take.action.session_uid, digest(take.action), take.rig and take.rig.session_uid

    def _read(self, key: str) -> Clip:
        take = self.takes[key]
        if take.from_library:
            return read_library([take.clip])[take.clip]
        if take.file:
            clips, present = read_clip_file(path := self._path(key), [take.clip], {})
            if take.clip not in clips:
                raise GeneticError(f"{path.name} no longer has '{take.clip}'. It has: {', '.join(present)}.")
            return clips[take.clip]
        assert take.action is not None
        if take.rig:
            clip = read_clip(take.rig, take.action.name, self.scene)
        elif own := species_store.load_sources(self.species_block)[0].rig:
            clip = read_clip(own, take.action.name, self.scene, self._hints, self.template.skeleton.names)
        else:
            raise GeneticError(f"'{self.template.name}' has no rig to play '{take.name}'. Rig it first.")
        # The action keeps its speed if the scene's frame rate has changed since it was added.
        return replace(clip, rate=clip.rate * take.rate / self.rate)

    def _pin_target(self, key: str, number: int, seconds: Floats) -> Floats:
        pin = [pin for pin in self.takes[key].pins if pin.target][number]
        into = np.linalg.inv(rest_matrix(pin.beside) if pin.beside else self.template.to_world)
        return transformed(read_track(pin.target, seconds, self.scene), into)


def stored_takes(loaded: LoadedSpecies, recipe: Recipe) -> Takes:
    """The takes that the panel would export if the recipe's source were open."""
    with sources.opened(source_path(recipe)) as scene:
        for species_block in species_blocks_in(scene):
            if species_store.load(species_block).tables["species"]["name"] == loaded.species.name:
                pipeline = PanelPipeline(species_block, loaded, scene, {})
                if (takes := pipeline.exported(pipeline.takes)).prepared:
                    return takes
    raise GeneticError(
        f"The recipe asks for the Motion panel's takes, but the source has none for '{loaded.species.name}'. "
        "Save the .blend, or leave them out with --set panel_takes=false."
    )
