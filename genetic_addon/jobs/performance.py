"""A simulation's record, played by its characters, as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Floats
from ..body.develop import Character
from ..body.mould import Mould
from ..errors import GeneticError
from ..formats.recipe import Recipe
from ..formats.recipe_animation import expressions_from_data, rules_from_data
from ..genetics import Individual, Population
from ..life import faces
from ..life.faces import BLINK, Expression, Library
from ..life.faces_library import library_of, stated_expressions
from ..life.locomotion import Movement, Repertoire, acts_of, frame_times, joined, move, presence
from ..life.locomotion_loops import act_loop, gait_loop, idle_loop, seated_loop
from ..life.locomotion_rules import Rules
from ..life.record import Record
from ..motion.clip import Clip
from ..motion.fitting import Prepared, fit
from ..motion.gait import gait_of
from ..notes import Note, listing
from .progress import Progress, Steps
from .repertoire import clip_steps
from .source import holders_in
from .stock import Stock

Properties: TypeAlias = Mapping[str, Mapping[str, Any]]
"""By agent id, custom properties for its rig."""


@dataclass(frozen=True, eq=False)
class Performance:
    """Holds no Blender data. An agent's frames are worked out when asked for, so memory stays small."""

    stock: Stock
    recipe: Recipe
    population: Population
    record: Record
    people: Sequence[Individual]
    """One for each agent."""
    rules: Rules
    clips: Mapping[str, Prepared]
    library: Library
    notes: tuple[Note, ...]
    _fitted: dict[int, Repertoire] = field(default_factory=dict, init=False)

    def movement(self, agent: int, body: Character, rate: float) -> tuple[Movement, dict[str, Floats]]:
        """How the body moves, and the (frames,) values of the face's keys."""
        template, face = self.stock.template, self.face(agent, rate)
        if agent not in self._fitted:
            self._fitted[agent] = self._repertoire(agent, body)
        movement = move(self.record, agent, self._fitted[agent], self.rules, rate, template.metres_per_unit)
        return replace(movement, clip=faces.with_face(movement.clip, face.bones)), face.keys

    def face(self, agent: int, rate: float) -> faces.Features:
        record, times = self.record, frame_times(self.record, rate)
        shown = faces.intensities(record.feelings[agent], times, rate)
        if BLINK in self.library:
            naps = [act for act in joined(acts_of(record, agent)) if act.clip in self.rules.eyes_shut]
            lids = faces.blinks(record.agents[agent].id, times, (presence(act, times, 2.0) for act in naps))
            shown[BLINK] = shown.get(BLINK, 0) + lids
        face = faces.features(self.library, {name: shown[name] for name in shown if name in self.library})
        ranges = {name: self.stock.template.keys[name].range for name in face.keys}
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
            self.stock.template.anatomy,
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


def performance(stock: Stock, recipe: Recipe, population: Population, record: Record) -> Steps[Performance]:
    """The clips and expressions for the record's window. What is missing is named in its `notes`."""
    if record.window is None:
        raise GeneticError("The simulation kept no stretch to bake. Run it again with baking on.")
    rules, given = check_tables(recipe)
    everyone = range(len(record.agents))
    acts = sorted({act.clip for agent in everyone for act in acts_of(record, agent) if act.clip})
    clips, notes = yield from clip_steps(stock, recipe, rules, acts)
    yield Progress("Fitting clothes and joints")
    with recipe.blamed():
        library, missing = face_library(stock.mould, _stored_expressions(stock, recipe) | given)
    felt = {one.expression for own in record.feelings for one in own if one.time < record.window.times[-1]}
    if unknown := sorted(felt - {"", *library}):
        reason = (
            f"the face has {listing(library, 12) or 'no expression'}, so it stays at rest. See [expressions]."
        )
        missing.append(Note("warning", listing(unknown, 12), reason))
    people = [population.by_id(agent.id) for agent in record.agents]
    return Performance(stock, recipe, population, record, people, rules, clips, library, (*notes, *missing))


def face_library(mould: Mould, own: Mapping[str, Expression]) -> tuple[Library, list[Note]]:
    keys = dict.fromkeys(key for piece in mould.pieces.values() for key in piece.expressions)
    stated = stated_expressions({name: key for name, key in mould.template.keys.items() if name in keys})
    return library_of(keys, mould.template.skeleton, own, stated)


def _stored_expressions(stock: Stock, recipe: Recipe) -> dict[str, Expression]:
    """Those that the artist saved with the species."""
    from ..blender import expressions, sources

    if recipe.source and recipe.source.suffix.lower() != ".blend":
        return {}
    with sources.opened(recipe.source) as scene:
        holder = expressions.holder_named(stock.species.name, holders_in(scene))
        return expressions_from_data(expressions.load_library(holder)) if holder else {}
