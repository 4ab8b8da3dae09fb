"""A simulation's record, played by its characters, as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from ...body.develop.character import Character
from ...body.develop.compiled_species import CompiledSpecies
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe.animation import expressions_from_data, rules_from_data
from ...genetics import Individual, Population
from ...life.faces import expressions as faces_expressions
from ...life.faces.expressions import BLINK, Expression, Library
from ...life.faces.library import library_of, stated_expressions
from ...life.locomotion.loops import act_loop, gait_loop, idle_loop, seated_loop
from ...life.locomotion.movement import Movement, Repertoire, acts_of, frame_times, joined, move, presence
from ...life.locomotion.rules import Rules
from ...life.record import Record
from ...math3d.arrays import Floats
from ...motion.adaptation import Prepared, fit
from ...motion.clip import Clip
from ...motion.gait import gait_of
from ...wording import listing
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from ..source import species_blocks_in
from .clips import clip_steps

Properties: TypeAlias = Mapping[str, Mapping[str, Any]]
"""By agent id, custom properties for its rig."""


@dataclass(frozen=True, eq=False)
class Performance:
    """Holds no Blender data. An agent's frames are worked out when asked for, so memory stays small."""

    loaded: LoadedSpecies
    recipe: Recipe
    population: Population
    record: Record
    people: Sequence[Individual]
    """One for each agent."""
    rules: Rules
    clips: Mapping[str, Prepared]
    library: Library
    notes: tuple[Diagnostic, ...]
    _fitted: dict[int, Repertoire] = field(default_factory=dict, init=False)

    def movement(self, agent: int, body: Character, rate: float) -> tuple[Movement, dict[str, Floats]]:
        """How the body moves, and the (frames,) values of the face's keys."""
        template, face = self.loaded.template, self.face(agent, rate)
        if agent not in self._fitted:
            self._fitted[agent] = self._repertoire(agent, body)
        movement = move(self.record, agent, self._fitted[agent], self.rules, rate, template.metres_per_unit)
        return replace(movement, clip=faces_expressions.with_face(movement.clip, face.bones)), face.keys

    def face(self, agent: int, rate: float) -> faces_expressions.Features:
        record, times = self.record, frame_times(self.record, rate)
        shown = faces_expressions.intensities(record.feelings[agent], times, rate)
        if BLINK in self.library:
            naps = [act for act in joined(acts_of(record, agent)) if act.clip in self.rules.eyes_shut]
            lids = faces_expressions.blinks(
                record.agents[agent].id, times, (presence(act, times, 2.0) for act in naps)
            )
            shown[BLINK] = shown.get(BLINK, 0) + lids
        face = faces_expressions.features(
            self.library, {name: shown[name] for name in shown if name in self.library}
        )
        ranges = {name: self.loaded.template.keys[name].range for name in face.keys}
        keys = {name: np.clip(values, *ranges[name]) for name, values in face.keys.items()}
        return replace(face, keys={name: values for name, values in keys.items() if values.any()})

    def _repertoire(self, agent: int, body: Character) -> Repertoire:
        rules, gait = self.rules, gait_of(self.people[agent].genes)

        def fitted(name: str) -> Clip:
            return fit(self.clips[name], body, gait).clip

        acts = {}
        for act in {act.clip for act in acts_of(self.record, agent)}:
            if (name := rules.acts.get(act, act)) in self.clips:
                own = fitted(name)
                acts[act] = seated_loop(own, self.clips[name].clip) if act in rules.seated else act_loop(own)
        return Repertoire(
            body.skeleton,
            self.loaded.template.anatomy,
            idle_loop(fitted(rules.idle)),
            [(rule.above, gait_loop(fitted(rule.clip))) for rule in rules.gaits if rule.clip in self.clips],
            acts,
        )


def check_tables(recipe: Recipe) -> tuple[Rules, dict[str, Expression]]:
    """The recipe's [locomotion] and [expressions]. It is quick, so slips can be refused before a run."""
    with recipe.blamed():
        tables = recipe.tables
        return rules_from_data(tables.get("locomotion", {})), expressions_from_data(
            tables.get("expressions", {})
        )


def performance(
    loaded: LoadedSpecies, recipe: Recipe, population: Population, record: Record
) -> Steps[Performance]:
    """The clips and expressions for the record's window. What is missing is named in its `notes`."""
    if record.window is None:
        raise GeneticError("The simulation kept no stretch to bake. Run it again with baking on.")
    rules, given = check_tables(recipe)
    everyone = range(len(record.agents))
    acts = sorted({act.clip for agent in everyone for act in acts_of(record, agent) if act.clip})
    clips, notes = yield from clip_steps(loaded, recipe, rules, acts)
    yield Progress("Fitting clothes and joints")
    with recipe.blamed():
        library, missing = face_library(loaded.compiled, _stored_expressions(loaded, recipe) | given)
    felt = {one.expression for own in record.feelings for one in own if one.time < record.window.times[-1]}
    if unknown := sorted(felt - {"", *library}):
        reason = (
            f"the face has {listing(library, 12) or 'no expression'}, so it stays at rest. See [expressions]."
        )
        missing.append(Diagnostic("warning", listing(unknown, 12), reason))
    people = [population.by_id(agent.id) for agent in record.agents]
    return Performance(loaded, recipe, population, record, people, rules, clips, library, (*notes, *missing))


def face_library(
    compiled: CompiledSpecies, own: Mapping[str, Expression]
) -> tuple[Library, list[Diagnostic]]:
    keys = dict.fromkeys(key for piece in compiled.parts.values() for key in piece.expressions)
    stated = stated_expressions({name: key for name, key in compiled.template.keys.items() if name in keys})
    return library_of(keys, compiled.template.skeleton, own, stated)


def _stored_expressions(loaded: LoadedSpecies, recipe: Recipe) -> dict[str, Expression]:
    """Those that the artist saved with the species."""
    from ...blender.read import sources
    from ...blender.spawn import expressions

    if recipe.source and recipe.source.suffix.lower() != ".blend":
        return {}
    with sources.opened(recipe.source) as scene:
        species_block = expressions.species_block_named(loaded.species.name, species_blocks_in(scene))
        return expressions_from_data(expressions.load_library(species_block)) if species_block else {}
