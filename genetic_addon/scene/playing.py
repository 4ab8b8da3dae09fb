"""Spawned characters playing takes, each fitted to its own body and gait."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from ..blender.animation import fitted_actions
from ..blender.animation.fitted_actions import Cue, cue_of, is_reworked, is_tweaked
from ..blender.spawn import character_objects
from ..blender.spawn.character_objects import CharacterObject
from ..blender.storage import species_store, take_store
from ..blender.storage.species_store import Text
from ..blender.storage.take_store import Take
from ..body.develop.character import Character, develop
from ..body.rig.skeleton import Skeleton
from ..diagnostics import Diagnostic, GeneticError
from ..genetics import Individual
from ..jobs.progress import Progress, Steps
from ..jobs.takes.pipeline import UnmetConstraints
from ..motion.adaptation import Prepared, fit
from ..motion.gait import gait_of
from ..motion.solver.constraints import Solution
from .reading import preparing
from .state import state_of
from .take_clips import TakeCache

_GOLDEN = 0.6180339887
"""Steps of this share of a cycle leave any number of characters evenly spread over it."""


def players(species_block: Text, key: str) -> list[CharacterObject]:
    return [
        actor
        for actor in character_objects.spawned(species_block)
        if (cue := _cue(actor)) and cue.take == key
    ]


def play_steps(
    species_block: Text, take: Take, actors: Sequence[CharacterObject], *, in_step: bool = False
) -> Steps[list[Diagnostic]]:
    """Returns what could not be satisfied."""
    for actor in actors:
        if is_tweaked(actor.rig):
            raise GeneticError(f"An NLA strip of '{actor.rig.name}' is being edited. Leave tweak mode first.")
    first = len(set(players(species_block, take.key)) - set(actors))
    phases = {actor: 0.0 if in_step else number * _GOLDEN % 1 for number, actor in enumerate(actors, first)}
    return (yield from _perform_steps(species_block, take, phases))


def solve_steps(species_block: Text, take: Take) -> Steps[list[Diagnostic]]:
    """Fit the take again to all who play it or, if nobody does, try it on the template."""
    cues = {actor: _cue(actor) for actor in players(species_block, take.key) if not is_reworked(actor.rig)}
    return (
        yield from _perform_steps(
            species_block, take, {actor: cue.phase for actor, cue in cues.items() if cue}
        )
    )


def stop(actors: Sequence[CharacterObject]) -> None:
    for actor in filter(_cue, actors):
        fitted_actions.rest(actor.rig)


def follow(species_block: Text, bodies: Sequence[tuple[CharacterObject, Character]]) -> None:
    """After characters were developed again. One whose clip is no longer to be had keeps its action."""
    playing = [(actor, body, cue) for actor, body in bodies if (cue := _cue(actor))]
    if not playing:
        return
    shop, ready = TakeCache(species_block), {}
    for key in {cue.take for _, _, cue in playing} & shop.takes.keys():
        with contextlib.suppress(GeneticError):
            ready[key] = shop.prepared(shop.takes[key])
    for actor, body, cue in playing:
        if cue.take in ready and (person := state_of(species_block).person(actor.id, actor.age)):
            prepared, token = ready[cue.take]
            inputs = _inputs(token, body.skeleton, person)
            if inputs != cue.inputs and not is_reworked(actor.rig):
                solution = fit(prepared, body, gait_of(person.genes))
                _perform(shop, actor, prepared, solution, replace(cue, inputs=inputs))


def _perform_steps(
    species_block: Text, take: Take, phases: dict[CharacterObject, float]
) -> Steps[list[Diagnostic]]:
    compiled = yield from preparing(species_block)
    yield Progress("Reading the clip")
    shop, shortfalls, fits = TakeCache(species_block), UnmetConstraints(), []
    prepared, token = shop.prepared(take)
    start = shop.scene.frame_start

    def fitted(body: Character | Skeleton, name: str, person: Individual | None = None) -> Solution:
        solution = fit(prepared, body, gait_of(person.genes if person else {}))
        unmet = (replace(one, first=one.first + start, last=one.last + start) for one in solution.unmet)
        shortfalls.add(name, [replace(solution, unmet=tuple(unmet))])
        return solution

    for done, (actor, phase) in enumerate(phases.items()):
        yield Progress("Fitting", done, len(phases))
        if person := state_of(species_block).person(actor.id, actor.age):
            body = develop(compiled, person.genes, person.sex, person.age)
            cue = Cue(take.key, phase, _inputs(token, body.skeleton, person))
            fits.append((actor, fitted(body, person.name, person), cue))
    if not phases:
        fitted(shop.template.skeleton, shop.template.name)
    yield Progress("Writing actions")
    # From here on there is no stopping, so that Esc leaves everyone as they were.
    for actor, solution, cue in fits:
        _perform(shop, actor, prepared, solution, cue)
    notes = list(shortfalls.notes())
    solved = replace(take, found={**take.found, "unmet": [str(note) for note in notes]})
    take_store.save(species_block, list((shop.takes | {take.key: solved}).values()))
    return notes


def _perform(
    shop: TakeCache, actor: CharacterObject, prepared: Prepared, solution: Solution, cue: Cue
) -> None:
    """What plays once, or reaches for something, keeps the timeline's frames."""
    free = solution.clip.loops and not prepared.pins
    fitted_actions.perform(actor.rig, solution.clip, cue, shop.scene, shifted=free)


def _inputs(token: str, skeleton: Skeleton, person: Individual) -> str:
    return species_store.short_key(repr((token, skeleton.heads.tobytes(), gait_of(person.genes))))


def _cue(actor: CharacterObject) -> Cue | None:
    return None if is_tweaked(actor.rig) else cue_of(actor.rig)
