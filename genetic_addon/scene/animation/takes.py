"""Adding, changing and removing a species' takes. Nothing is stored that cannot be played."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...blender.animation import adapted_actions
from ...blender.read.clips import short_name
from ...blender.storage import species_store, take_store
from ...blender.storage.species_store import Text
from ...blender.storage.take_store import StoredTake
from ...diagnostics import GeneticError, listening
from ...jobs.arguments import as_path
from ...jobs.progress import Progress, Steps, finish
from ...jobs.takes.clip_files import read_clip_file
from ...jobs.takes.library import library_clip
from ...jobs.takes.panel_takes import PanelPipeline
from ...jobs.takes.pipeline import take_data
from ...motion.blending import body_parts
from ...motion.clip import Clip
from ...motion.cycles import find_period, goes_somewhere
from ...motion.feet import find_feet
from ...motion.retargeting.bone_map import bone_map
from ...motion.sitting import is_seated
from ...wording import suggestion
from ..state import cache_of
from .playing import pipeline_of, players, solve_steps

_MOST_FOLLOWING = 8
"""With more characters playing a take than this, an edit waits for Solve."""


def take_named(species_block: Text, name: str) -> StoredTake:
    takes = {take.name: take for take in take_store.load(species_block)}
    if name not in takes:
        raise GeneticError(f"There is no take '{name}'. {suggestion(name, takes)}")
    return takes[name]


@contextlib.contextmanager
def takes_kept_on_failure(species_block: Text) -> Iterator[None]:
    """Removes the takes and the findings that the block added, if it fails or is cancelled."""
    before = take_store.load(species_block)
    try:
        yield
    except BaseException:
        if [take.found for take in take_store.load(species_block)] != [take.found for take in before]:
            take_store.save(species_block, before)
        raise


def add_action_steps(species_block: Text, action: Any, rig: Any = None) -> Steps[list[StoredTake]]:
    """Adds a take of an action. `rig` is the armature that it was made for, if that is not the template's."""
    yield from cache_of(species_block).compile_steps()
    pipeline, name = pipeline_of(species_block), short_name(action.name)
    added = _add(
        pipeline, StoredTake(species_store.new_token(), name, action=action, rig=rig, rate=pipeline.rate)
    )
    pipeline.save()
    return [added]


def add_file_steps(species_block: Text, file: str, names: Sequence[str] = ()) -> Steps[list[StoredTake]]:
    """Adds the named clips of a file, or all. When a whole library is added, none is marked for export."""
    yield from cache_of(species_block).compile_steps()
    path: Any = as_path(file)
    yield Progress(f"Reading {path.name}")
    clips, present = read_clip_file(path, names, {})
    for name in names:
        if name not in clips:
            raise GeneticError(f"{path.name} has no clip '{name}'. Choose from: {', '.join(present)}.")
    pipeline, export, added = pipeline_of(species_block), bool(names) or len(clips) == 1, []
    for done, (name, clip) in enumerate(clips.items()):
        yield Progress("Finding contacts", done, len(clips))
        take = StoredTake(species_store.new_token(), name, file=file, clip=name, export=export)
        added.append(_add(pipeline, take, clip))
    pipeline.save()
    return added


def library_steps(species_block: Text, names: Sequence[str]) -> Steps[list[StoredTake]]:
    """Returns a take of each of these clips of the library, and adds those that the species lacks."""
    names = [library_clip(name).name for name in names]
    template = (yield from cache_of(species_block).compile_steps()).template
    if not template.anatomy.upright:
        raise GeneticError(
            f"The library's clips are for people, and '{template.name}' has no rig that stands on two legs. "
            "Rig it, correct its anatomy in the Species panel, or add an action or a file."
        )
    pipeline = pipeline_of(species_block)
    takes = {take.clip: take for take in reversed(pipeline.takes.values()) if take.from_library}
    missing = [name for name in dict.fromkeys(names) if name not in takes]
    for done, name in enumerate(missing):
        yield Progress("Reading the clips", done, len(missing))
        # A numbered name would look like another clip's: 'Walk 2' is not 'Walk2'.
        title = f"Library {name}" if any(one.name == name for one in pipeline.takes.values()) else name
        takes[name] = _add(pipeline, StoredTake(species_store.new_token(), title, clip=name))
    pipeline.save()
    return [takes[name] for name in names]


def add_blend_steps(species_block: Text, first: str, second: str, x: float) -> Steps[list[StoredTake]]:
    keys = [take_named(species_block, name).key for name in (first, second)]
    if first == second:
        raise GeneticError(f"Both takes are '{first}'. Choose two different ones.")
    yield from cache_of(species_block).compile_steps()
    pipeline = pipeline_of(species_block)
    added = _add(pipeline, StoredTake(species_store.new_token(), f"{first} {second}", blend=keys, x=x))
    pipeline.save()
    return [added]


def change_take(species_block: Text, take: StoredTake, **changes: Any) -> None:
    """Changes fields of a take. Blends of it are updated, and so are their players if they are few."""
    takes = {one.key: one for one in take_store.load(species_block)}
    if changes.keys() & {"span", "loop"}:  # Contacts that were set for other frames would be nonsense.
        changes |= {"contacts": None} | ({} if changes.get("loop") else {"period": None})
    new = takes[take.key] = replace(takes[take.key], **changes)
    if not new.name.strip() or sum(one.name == new.name for one in takes.values()) > 1:
        raise GeneticError(f"The name '{new.name}' is empty or taken. Give another.")
    if changes.keys() <= {"name", "export"}:
        take_store.save(species_block, list(takes.values()))
        return
    pipeline, changed = pipeline_of(species_block), list[str]()
    pipeline.takes = takes
    for key, one in takes.items():
        if key == take.key or set(one.blend) & set(changed):
            changed.append(key)
            takes[key] = replace(one, found=_summary(pipeline, key))
    if new.pins:
        pipeline.prepared(take.key)
    pipeline.save()
    for key in changed:
        if 0 < len(players(species_block, key)) <= _MOST_FOLLOWING:
            with listening(lambda _: None):  # The panel shows what is unmet, so an edit does not warn.
                finish(solve_steps(species_block, takes[key]))


def analyse_again(species_block: Text, key: str) -> None:
    """Brings what the panel shows up to date with the action or file, and with the scene's frame rate."""
    pipeline = pipeline_of(species_block)
    take = pipeline.takes[key]
    pipeline.takes[key] = replace(take, found={**take.found, **_summary(pipeline, key)})
    pipeline.save()


def remove_take(species_block: Text, take: StoredTake) -> None:
    """Removes a take. Its action stays in the file, and whoever played it goes back to rest."""
    takes = take_store.load(species_block)
    for other in takes:
        if take.key in other.blend:
            raise GeneticError(f"'{other.name}' is a blend of '{take.name}'. Remove that first.")
    take_store.save(species_block, [other for other in takes if other.key != take.key])
    if take.action and not take.action.users:
        take.action.use_fake_user = True
    for player in players(species_block, take.key):
        adapted_actions.rest(player.rig)


def _add(pipeline: PanelPipeline, take: StoredTake, read: Clip | None = None) -> StoredTake:
    """Adds the take under a name that is free. `read` is its clip, if that has just been read."""
    names = {one.name for one in pipeline.takes.values()}
    numbered = (take.name, *(f"{take.name} {number}" for number in range(2, len(names) + 2)))
    take = pipeline.takes[take.key] = replace(take, name=next(name for name in numbered if name not in names))
    if read:
        pipeline.source(take.key, read)
    pipeline.takes[take.key] = replace(take, found=_summary(pipeline, take.key))
    return pipeline.takes[take.key]


def _summary(pipeline: PanelPipeline, key: str) -> dict[str, Any]:
    """What the panel shows of a take. It is stored, so that drawing never reads a clip."""
    take, clip, template = pipeline.takes[key], pipeline.clip(key), pipeline.template
    skeleton, anatomy, end = template.skeleton, template.anatomy, len(clip) - 1
    found = take_data(clip, template.metres_per_unit) | {
        "whole": pipeline.unadjusted(key).duration,
        "period": clip.duration if clip.loops else find_period(clip),
        "seated": is_seated(clip),
        "goes": goes_somewhere(clip),
        "contacts": [(one.foot, one.part, one.first / end, one.last / end) for one in clip.contacts],
        "feet": {foot.name: list(foot.parts) for foot in find_feet(skeleton, anatomy)},
        "hands": [skeleton.names[arm.chain[-1]] for arm in anatomy.limbs_of("arm")],
        "parts": list(body_parts(skeleton, anatomy)),
    }
    if not take.blend:
        source = pipeline.source(key)
        found |= {"map": bone_map(source, skeleton, anatomy, take.bone_map), "bones": source.skeleton.names}
    return found
