"""Finding the clips that a simulation needs: the given ones, else the character's own, else the library's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...body.rig.bone_names import words
from ...body.template import Template
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe import Recipe
from ...life.locomotion.rules import Rules
from ...motion.adaptation import PreparedClip, prepare_clip
from ...motion.clip import Clip
from ...motion.cycles import as_loop, closed, cut, find_period, goes_somewhere
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from ..takes.clip_files import read_library
from ..takes.library import folded, in_library
from ..takes.loading import default_take, load_takes

_CALLED = {
    "Idle": ("idle",),
    "Walk": ("walk", "walking"),
    "Run": ("run", "running", "jog", "jogging"),
}
"""The standard clips, each with the words by which a clip of another name is recognised as it."""
_OTHERWISE = {
    *("back", "backward", "backwards", "left", "right", "strafe", "turn", "jump", "start", "stop"),
    *("sit", "sitting", "lie", "crouch", "swim", "melee", "pose"),
}
"""A clip whose name has one of these words is some other way of standing or walking."""


def clip_steps(
    loaded: LoadedSpecies, recipe: Recipe, rules: Rules, acts: Iterable[str]
) -> Steps[tuple[dict[str, PreparedClip], list[Diagnostic]]]:
    """Return looping clips on the template, by the names that rules and acts use, and warnings about them."""
    gaits = [gait.clip for gait in rules.gaits]
    wanted = list(dict.fromkeys([rules.idle, *gaits, *(rules.acts.get(act, act) for act in acts)]))
    gaits += [name for name in wanted if folded(name) == "walk2"]
    template, notes = loaded.template, []
    clips: dict[str, PreparedClip] = {}

    def take(name: str, prepared: PreparedClip) -> None:
        if name in gaits and not goes_somewhere(prepared.clip):
            reason = f"it takes no steps, so it cannot be the {name}."
            notes.append(Diagnostic("warning", prepared.clip.name, reason))
        else:
            clips[name] = _looped(prepared, template, stride=name in gaits)

    yield Progress("Reading the clips")
    given = {prepared.clip.name: prepared for prepared in load_takes(loaded, recipe).prepared}
    for name in wanted:
        for found in dict.fromkeys([*_named(name, list(given)), *_named(name, loaded.clips)]):
            if name in clips:
                break
            yield Progress("Reading the clips")
            own = Recipe(source=recipe.source, other_sources=recipe.other_sources, actions=(found,))
            try:
                take(name, given.get(found) or load_takes(loaded, own).prepared[0])
            except GeneticError as error:
                notes.append(Diagnostic("warning", found, str(error)))
    missing = [name for name in wanted if name not in clips and in_library(name)]
    for name, clip in read_library(missing if template.anatomy.upright else ()).items():
        yield Progress("Reading the clips")
        take(name, default_take(loaded, clip))
    reason = "no such clip could be had, so the agents do without it. "
    reason += "Give the character an action of that name, or use --clip."
    notes += [Diagnostic("warning", name, reason) for name in wanted if name not in clips]
    return {rules.idle: _at_rest(template)} | clips, notes


def _named(name: str, offered: Sequence[str]) -> list[str]:
    """Return the clips that may be this one, likeliest first: 'Walk' may be 'walk' or 'Walking_A'."""
    same = [other for other in offered if folded(other) == folded(name)]
    plain = (other for other in offered if _OTHERWISE.isdisjoint(words(other)))
    alike = [other for other in plain if set(_CALLED.get(name, ())).intersection(words(other))]
    return same + sorted(alike, key=lambda other: (len(words(other)), other))


def _looped(prepared: PreparedClip, template: Template, *, stride: bool) -> PreparedClip:
    """Make the clip loop. With `stride`, also cut it to one stride."""
    clip = as_loop(prepared.clip)
    period = find_period(clip) if stride else None
    if period and period < 0.7 * clip.duration:
        clip = closed(cut(clip, 0, round(period * clip.rate)))
    return replace(prepared, pins=()) if clip is prepared.clip else prepare_clip(clip, template)


def _at_rest(template: Template) -> PreparedClip:
    joints = len(template.skeleton)
    still = np.tile(np.eye(3), (5, joints, 1, 1)), np.zeros((5, joints, 3))
    return PreparedClip(Clip("Rest", template.skeleton, template.anatomy, 4.0, *still, loops=True))
