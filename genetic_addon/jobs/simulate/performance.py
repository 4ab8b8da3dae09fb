"""Turning a simulation's record into each character's poses and face, as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from ...body.develop.character import Character
from ...body.develop.compiled_species import CompiledSpecies
from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.recipe import Recipe
from ...formats.recipe.animation import expressions_from_data, rules_from_data
from ...genetics import Individual, Population
from ...life.direction.zones import Part
from ...life.faces.expressions import (
    BLINK,
    Expression,
    Features,
    Library,
    blinks,
    features,
    intensities,
    with_face,
)
from ...life.faces.library import library_of, merged, stated_expressions
from ...life.faces.speech import mouth_shapes
from ...life.locomotion.loops import act_loop, gait_loop, idle_loop, seated_loop
from ...life.locomotion.movement import Movement, Repertoire, acts_of, frame_times, joined, move, presence
from ...life.locomotion.rules import GaitRule, Rules
from ...life.record import Record
from ...math3d.arrays import Floats
from ...motion.adaptation import PreparedClip, adapt
from ...motion.clip import Clip
from ...motion.gait import gait_of
from ...wording import listing
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from ..source import species_blocks_in
from .clips import clip_steps
from .parts import own_rules

Properties: TypeAlias = Mapping[str, Mapping[str, Any]]
"""The custom properties for each agent's rig, by agent id."""


@dataclass(frozen=True, eq=False)
class Performance:
    """A record with all that is needed to animate it. Frames are computed on demand, to save memory."""

    loaded: LoadedSpecies
    recipe: Recipe
    population: Population
    record: Record
    people: Sequence[Individual]
    """There is one for each agent."""
    rules: Rules
    clips: Mapping[str, PreparedClip]
    library: Library
    own_rules: Sequence[Rules] = ()
    """The rules of each agent, which may have another idle and walk."""
    _adapted: dict[int, Repertoire] = field(default_factory=dict, init=False)

    def movement(self, agent: int, body: Character, rate: float) -> tuple[Movement, dict[str, Floats]]:
        """Return how the agent's body moves, and the (frames,) values of its face's keys."""
        template, face = self.loaded.template, self.face(agent, rate)
        if agent not in self._adapted:
            self._adapted[agent] = self._repertoire(agent, body)
        own, rules = self._adapted[agent], self.rules_of(agent)
        movement = move(self.record, agent, own, rules, rate, template.metres_per_unit)
        return replace(movement, clip=with_face(movement.clip, face.bones)), face.keys

    def rules_of(self, agent: int) -> Rules:
        return self.own_rules[agent] if self.own_rules else self.rules

    def face(self, agent: int, rate: float) -> Features:
        record, times = self.record, frame_times(self.record, rate)
        shown = intensities(record.feelings[agent], times, rate)
        if BLINK in self.library:
            naps = [act for act in joined(acts_of(record, agent)) if act.clip in self.rules.eyes_shut]
            lids = blinks(record.agents[agent].id, times, (presence(act, times, 2.0) for act in naps))
            shown[BLINK] = shown.get(BLINK, 0) + lids
        acts = joined([replace(act, prop="") for act in acts_of(record, agent)])
        for name, values in mouth_shapes(record.agents[agent].id, acts, times).items():
            shown[name] = shown.get(name, 0) + values
        face = features(self.library, {name: shown[name] for name in shown if name in self.library})
        ranges = {name: self.loaded.template.keys[name].range for name in face.keys}
        keys = {name: np.clip(values, *ranges[name]) for name, values in face.keys.items()}
        return replace(face, keys={name: values for name, values in keys.items() if values.any()})

    def _repertoire(self, agent: int, body: Character) -> Repertoire:
        rules, gait = self.rules_of(agent), gait_of(self.people[agent].genes)

        def adapted(name: str) -> Clip:
            return adapt(self.clips[name], body, gait).clip

        acts = {}
        for act, has_seat in {act.clip: bool(act.seat) for act in acts_of(self.record, agent)}.items():
            if (name := rules.acts.get(act, act)) in self.clips:
                own, as_template = adapted(name), act in rules.seated and not has_seat
                acts[act] = seated_loop(own, self.clips[name].clip) if as_template else act_loop(own)
        gaits = [(one.above, gait_loop(adapted(one.clip))) for one in rules.gaits if one.clip in self.clips]
        idle = idle_loop(adapted(rules.idle))
        return Repertoire(body.skeleton, self.loaded.template.anatomy, idle, gaits, acts)


def check_tables(recipe: Recipe, usual: Rules | None = None) -> tuple[Rules, dict[str, Expression]]:
    """Read the recipe's [locomotion], with defaults from `usual`, and its [expressions]."""
    with recipe.blamed():
        rules = rules_from_data(recipe.tables.get("locomotion", {}), usual)
        return rules, expressions_from_data(recipe.tables.get("expressions", {}))


def performance_steps(
    loaded: LoadedSpecies,
    recipe: Recipe,
    population: Population,
    record: Record,
    usual: Rules | None = None,
    parts: Mapping[str, Part] | None = None,
) -> Steps[Performance]:
    """Gather the clips and expressions for the record's window, and report those that are missing."""
    if record.window is None:
        raise GeneticError("The simulation kept no stretch to bake. Run it again with baking on.")
    rules, given = check_tables(recipe, usual)
    everyone = range(len(record.agents))
    acts = sorted({act.clip for agent in everyone for act in acts_of(record, agent) if act.clip})
    each = own_rules(loaded, recipe, rules, record, parts or {})
    walks = sorted({own.gaits[0].clip for own in each} - {gait.clip for gait in rules.gaits})
    idles = sorted({own.idle for own in each} - {rules.idle})
    all_gaits = replace(rules, gaits=(*rules.gaits, *map(GaitRule, walks)))
    clips, notes = yield from clip_steps(loaded, recipe, all_gaits, [*idles, *acts])
    each = [own if {own.idle, own.gaits[0].clip} <= clips.keys() else rules for own in each]
    yield Progress("Fitting clothes and joints")
    with recipe.blamed():
        library, missing = face_library(loaded.compiled, _stored_expressions(loaded, recipe) | given)
    felt = {one.expression for own in record.feelings for one in own if one.time < record.window.times[-1]}
    if unknown := sorted(felt - {"", *library}):
        reason = f"the face has {listing(library, 12) or 'no expression'}, so it stays at rest."
        missing.append(Diagnostic("warning", listing(unknown, 12), f"{reason} See [expressions]."))
    report([*notes, *missing])
    people = [population.by_id(agent.id) for agent in record.agents]
    return Performance(loaded, recipe, population, record, people, rules, clips, library, each)


def face_library(compiled: CompiledSpecies, own: Library) -> tuple[Library, list[Diagnostic]]:
    keys = dict.fromkeys(key for piece in compiled.parts.values() for key in piece.expressions)
    if compiled.bodies:  # Each body names its keys in its own way.
        stated = merged(face_library(body, {})[0] for body in compiled.each_body)
    else:
        stated = stated_expressions(
            {name: key for name, key in compiled.template.keys.items() if name in keys}
        )
    return library_of(keys, compiled.template.skeleton, own, stated)


def _stored_expressions(loaded: LoadedSpecies, recipe: Recipe) -> dict[str, Expression]:
    from ...blender.read import sources
    from ...blender.spawn import expressions

    if recipe.source and recipe.source.suffix.lower() != ".blend":
        return {}
    with sources.opened(recipe.source) as scene:
        species_block = expressions.species_block_named(loaded.species.name, species_blocks_in(scene))
        return expressions_from_data(expressions.load_library(species_block)) if species_block else {}
