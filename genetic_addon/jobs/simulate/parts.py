"""Which clips each agent plays: those of its part, and its own choice of the library's idles and walks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...body.rig.bone_names import words
from ...formats.recipe import Recipe
from ...genetics import Individual
from ...life.direction.zones import SEATED, Part
from ...life.locomotion.rules import Rules
from ...life.navigation.journeys import chance
from ...life.record import Act, Record, Tracks
from ...motion.contacts import runs
from ..loaded_species import LoadedSpecies
from ..takes.clip_files import read_library
from ..takes.library import folded, in_library

_SECOND = {"Idle": "Idle2", "Walk": "Walk2"}
_SECOND_SHARE = 0.45
_STILL, _SHORTEST_STOP = 0.12, 1.5
"""Below so many metres a second one stands, and a stop of fewer seconds is too short for a clip."""


def with_directed(
    people: Sequence[Individual], directed: Sequence[Individual], parts: Mapping[str, Part]
) -> list[Individual]:
    """Return a crowd in which those who have parts take the places of the last who have none."""
    spare = [person.id for person in people if person.id not in parts]
    leaving = set(spare[max(len(spare) - len(directed), 0) :])
    return [*(person for person in people if person.id not in leaving), *directed]


def with_part_clips(record: Record, parts: Mapping[str, Part]) -> Record:
    """Let each agent whose part names a clip play that in place of its acts. Nobody's travel changes.

    Whoever is on a seat plays a standing clip with the upper body only.
    """
    tracks, result = record.window or record.tracks, []
    for row, (agent, acts) in enumerate(zip(record.agents, record.acts, strict=True)):
        if clip := parts[agent.id].clip if agent.id in parts else "":
            seated = [replace(act, clip=clip, prop="") for act in acts if act.seat]
            stops = [Act(*stop, clip) for stop in _stops(tracks, row)]
            stops = [one for one in stops if not any(a.start < one.end and one.start < a.end for a in seated)]
            acts = (Act(0.0, float(tracks.times[-1]), clip, upper=True), *seated, *stops)
        own = [each for act in acts for each in _sitting(act)]
        result.append(tuple(sorted(own, key=lambda act: act.start)))
    return replace(record, acts=tuple(result))


def _stops(tracks: Tracks, row: int) -> list[tuple[float, float]]:
    times = tracks.times
    speeds = np.linalg.norm(np.diff(tracks.positions[:, row], axis=0), axis=1) / np.diff(times)
    stops = [(float(times[first]), float(times[last + 1])) for first, last in runs(speeds < _STILL)]
    return [(start, end) for start, end in stops if end - start >= min(_SHORTEST_STOP, float(np.ptp(times)))]


def _sitting(act: Act) -> tuple[Act, ...]:
    known = in_library(act.clip)
    sits = known.seated if known else not {"sit", "sitting", "seated"}.isdisjoint(words(act.clip))
    if sits or not act.seat:
        return (act,)
    return replace(act, clip=SEATED[""]), replace(act, seat=None, upper=True)


def own_rules(
    loaded: LoadedSpecies, recipe: Recipe, rules: Rules, record: Record, parts: Mapping[str, Part]
) -> list[Rules]:
    """Return the rules for each agent, with its own idle and walk."""
    varied = [name for name in (rules.idle, rules.gaits[0].clip) if _has_second(loaded, recipe, name)]

    def chosen(id: str, name: str) -> str:
        return _SECOND[name] if name in varied and chance(id, name) < _SECOND_SHARE else name

    result = []
    for agent in record.agents:
        walk = parts.get(agent.id, Part()).walk or chosen(agent.id, rules.gaits[0].clip)
        gaits = replace(rules.gaits[0], clip=walk), *rules.gaits[1:]
        result.append(replace(rules, idle=chosen(agent.id, rules.idle), gaits=gaits))
    return result


def _has_second(loaded: LoadedSpecies, recipe: Recipe, name: str) -> bool:
    """Return whether a second clip may stand in for this one. The library's would not suit a zombie's own."""
    if name not in _SECOND:
        return False
    if folded(_SECOND[name]) in map(folded, loaded.clips):
        return True
    if recipe.clips or recipe.actions or not loaded.template.anatomy.upright:
        return False
    if not any(name.lower() in own.lower() for own in loaded.clips):
        return True
    made_for = next(iter(read_library([_SECOND[name]]).values())).skeleton
    return set(made_for.names) == set(loaded.template.skeleton.names)
