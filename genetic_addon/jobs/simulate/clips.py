"""The clips that a simulation needs: those that are given, else the character's own, else the samples'."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...body.rig.bone_names import words
from ...body.template import Template
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe import Recipe
from ...life.locomotion.rules import Rules
from ...motion.adaptation import Prepared, on_template, prepare
from ...motion.clip import Clip
from ...motion.cycles import analysed, as_loop, closed, cut, find_period, goes_somewhere
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from ..source import sample_file
from ..takes.clip_files import read_clip_file
from ..takes.pipeline import load_takes

_CALLED = {
    "Idle": ("idle",),
    "Walk": ("walk", "walking"),
    "Run": ("run", "running", "jog", "jogging"),
}
"""The samples' own clips, with the words by which a clip of another name is known as the same."""
_OTHERWISE = {
    *("back", "backward", "backwards", "left", "right", "strafe", "turn", "jump", "start", "stop"),
    *("sit", "sitting", "lie", "crouch", "swim", "melee", "pose"),
}
"""A clip with such a word is some other way of standing or walking."""


def clip_steps(
    loaded: LoadedSpecies, recipe: Recipe, rules: Rules, acts: Iterable[str]
) -> Steps[tuple[dict[str, Prepared], list[Diagnostic]]]:
    """Loops on the template, by the names that the rules and the acts use. Missing ones are noted."""
    gaits = [gait.clip for gait in rules.gaits]
    wanted = list(dict.fromkeys([rules.idle, *gaits, *(rules.acts.get(act, act) for act in acts)]))
    template, notes = loaded.template, []
    clips: dict[str, Prepared] = {}

    def take(name: str, prepared: Prepared) -> None:
        if name in gaits and not goes_somewhere(prepared.clip):
            notes.append(
                Diagnostic("warning", prepared.clip.name, f"it takes no steps, so it cannot be the {name}.")
            )
        else:
            clips[name] = _looped(prepared, template, stride=name in gaits)

    yield Progress("Reading the clips")
    given = {prepared.clip.name: prepared for prepared in load_takes(loaded, recipe).prepared}
    for name in wanted:
        for found in dict.fromkeys([*_named(name, list(given)), *_named(name, loaded.clips)]):
            if name in clips:
                break
            yield Progress("Reading the clips")
            own = Recipe(source=recipe.source, actions=(found,))
            try:
                take(name, given.get(found) or load_takes(loaded, own).prepared[0])
            except GeneticError as error:
                notes.append(Diagnostic("warning", found, str(error)))
    for file in (sample_file(), sample_file().with_name("chores.blend")):
        missing = [
            name for name in wanted if name not in clips and (name in _CALLED) == (file == sample_file())
        ]
        if missing and template.anatomy.upright and file.exists():
            for name, clip in read_clip_file(file, missing, {})[0].items():
                yield Progress("Reading the clips")
                if name in missing:
                    take(name, prepare(on_template(analysed(clip), template), template))
    reason = "no such clip could be had, so the agents do without it. "
    reason += "Give the character an action of that name, or use --clip."
    notes += [Diagnostic("warning", name, reason) for name in wanted if name not in clips]
    return {rules.idle: _at_rest(template)} | clips, notes


def _named(name: str, offered: Sequence[str]) -> list[str]:
    """'Walk' may be on offer as 'walk', 'Walking_A' or 'Female_Walk'. The likeliest come first."""
    same = [other for other in offered if other.casefold() == name.casefold()]
    alike = [
        other
        for other in offered
        if set(_CALLED.get(name, ())).intersection(words(other)) and _OTHERWISE.isdisjoint(words(other))
    ]
    return same + sorted(alike, key=lambda other: (len(words(other)), other))


def _looped(prepared: Prepared, template: Template, *, stride: bool) -> Prepared:
    """Looping, and if it is a gait, one stride long."""
    clip = as_loop(prepared.clip)
    period = find_period(clip) if stride else None
    if period and period < 0.7 * clip.duration:
        clip = closed(cut(clip, 0, round(period * clip.rate)))
    return replace(prepared, pins=()) if clip is prepared.clip else prepare(clip, template)


def _at_rest(template: Template) -> Prepared:
    joints = len(template.skeleton)
    rotations, translations = np.tile(np.eye(3), (5, joints, 1, 1)), np.zeros((5, joints, 3))
    return Prepared(
        Clip("Rest", template.skeleton, template.anatomy, 4.0, rotations, translations, loops=True)
    )
