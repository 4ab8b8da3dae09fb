"""Playing takes on spawned characters, adapted to the body and gait of each."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...blender.animation import adapted_actions
from ...blender.animation.adapted_actions import Playback, is_edited, is_tweaked, playback_of
from ...blender.spawn import character_objects
from ...blender.spawn.character_objects import CharacterObject
from ...blender.storage import species_store, templates
from ...blender.storage.species_store import Text
from ...blender.storage.take_store import StoredTake
from ...body.develop.character import Character, develop
from ...body.rig.skeleton import Skeleton
from ...diagnostics import GeneticError, report
from ...genetics import Individual
from ...jobs.progress import Progress, Steps
from ...jobs.takes.panel_takes import PanelPipeline
from ...jobs.takes.pipeline import UnmetConstraints
from ...motion.adaptation import adapt
from ...motion.clip import Clip
from ...motion.gait import gait_of
from ..state import cache_of, state_of

_GOLDEN = 0.6180339887
"""Steps of this share of a cycle leave any number of characters evenly spread over it."""


def pipeline_of(species_block: Text) -> PanelPipeline:
    """The pipeline for the takes of a species in the open file. The species' cache keeps its results."""
    cache = cache_of(species_block)
    return PanelPipeline(species_block, cache.loaded(), templates.scene(), cache.take_results())


def players(species_block: Text, key: str) -> list[CharacterObject]:
    """The spawned characters that play the take with this key."""
    spawned = character_objects.spawned(species_block)
    return [one for one in spawned if (playback := _playback(one)) and playback.take == key]


def play_steps(
    species_block: Text,
    take: StoredTake,
    characters: Sequence[CharacterObject],
    *,
    in_step: bool = False,
    seat: float = 0.0,
    newcomers: Sequence[Individual] = (),
) -> Steps[None]:
    """Gives each character the take as an action, and warns of any constraint that is not met.

    A seated take is fitted to the height of `seat`, if that is given. `newcomers` are the individuals of
    characters who are still being spawned. Stopping removes those, so it is possible until the last action.
    """
    for one in characters:
        if is_tweaked(one.rig):
            raise GeneticError(f"An NLA strip of '{one.rig.name}' is being edited. Leave tweak mode first.")
    first = len(set(players(species_block, take.key)) - set(characters))
    phases = {one: 0.0 if in_step else number * _GOLDEN % 1 for number, one in enumerate(characters, first)}
    wanted = {one: Playback(take.key, phase, seat=seat) for one, phase in phases.items()}
    yield from _adapt_steps(species_block, take, wanted, {person.id: person for person in newcomers})


def solve_steps(species_block: Text, take: StoredTake) -> Steps[None]:
    """Adapts the take again to all who play it or, if nobody does, tries it on the template."""
    playing = {one: _playback(one) for one in players(species_block, take.key) if not is_edited(one.rig)}
    yield from _adapt_steps(species_block, take, {one: now for one, now in playing.items() if now}, {})


def stop(characters: Sequence[CharacterObject]) -> None:
    for one in filter(_playback, characters):
        adapted_actions.rest(one.rig)


def follow(species_block: Text, bodies: Sequence[tuple[CharacterObject, Character]]) -> None:
    """Adapts actions to characters that were developed again. One whose clip is gone keeps its action."""
    playing = [(one, body, playback) for one, body in bodies if (playback := _playback(one))]
    if not playing:
        return
    pipeline, ready = pipeline_of(species_block), {}
    for key in {playback.take for _, _, playback in playing} & pipeline.takes.keys():
        with contextlib.suppress(GeneticError):
            ready[key] = pipeline.prepared(key)
    for one, body, playback in playing:
        prepared = ready.get(playback.take)
        if prepared and (person := state_of(species_block).person(one.id, one.age)):
            inputs = _inputs(pipeline.token(playback.take, prepared), body.skeleton, person)
            if inputs != playback.inputs and not is_edited(one.rig):
                clip, now = (
                    adapt(prepared, body, gait_of(person.genes), playback.seat).clip,
                    replace(playback, inputs=inputs),
                )
                adapted_actions.assign(one.rig, clip, now, pipeline.scene, pinned=bool(prepared.pins))


def _adapt_steps(
    species_block: Text,
    take: StoredTake,
    wanted: dict[CharacterObject, Playback],
    newcomers: Mapping[str, Individual],
) -> Steps[None]:
    compiled = yield from cache_of(species_block).compile_steps()
    yield Progress("Reading the clip")
    pipeline, unmet, results = pipeline_of(species_block), UnmetConstraints(), []
    prepared, start = pipeline.prepared(take.key), pipeline.scene.frame_start
    token = pipeline.token(take.key, prepared)

    def adapted(
        body: Character | Skeleton, name: str, person: Individual | None = None, seat: float = 0.0
    ) -> Clip:
        solution = adapt(prepared, body, gait_of(person.genes if person else {}), seat)
        on_timeline = (replace(one, first=one.first + start, last=one.last + start) for one in solution.unmet)
        unmet.add(name, [replace(solution, unmet=tuple(on_timeline))])
        return solution.clip

    for done, (one, asked) in enumerate(wanted.items()):
        yield Progress("Fitting", done, len(wanted))
        if person := newcomers.get(one.id) or state_of(species_block).person(one.id, one.age):
            body = develop(compiled, person.genes, person.sex, person.age)
            playback = replace(asked, inputs=_inputs(token, body.skeleton, person))
            results.append((one.rig, adapted(body, person.name, person, asked.seat), playback))
    if not wanted:
        adapted(pipeline.template.skeleton, pipeline.template.name)
    yield Progress("Writing actions")
    for done, (rig, clip, playback) in enumerate(results):
        if newcomers:  # For others there is no stopping from here on, so that Esc leaves them as they were.
            yield Progress("Writing actions", done, len(results))
        adapted_actions.assign(rig, clip, playback, pipeline.scene, pinned=bool(prepared.pins))
    pipeline.takes[take.key] = replace(take, found={**take.found, "unmet": [*map(str, unmet.notes())]})
    pipeline.save()
    report(unmet.notes())


def _inputs(token: str, skeleton: Skeleton, person: Individual) -> str:
    return species_store.short_key(repr((token, skeleton.heads.tobytes(), gait_of(person.genes))))


def _playback(character: CharacterObject) -> Playback | None:
    return None if is_tweaked(character.rig) else playback_of(character.rig)
