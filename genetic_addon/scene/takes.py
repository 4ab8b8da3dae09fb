"""Adding, changing and removing a species' takes. Nothing is stored that cannot be played."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..blender.animation import fitted_actions
from ..blender.read.clips import short_name
from ..blender.storage import species_store, take_store
from ..blender.storage.species_store import Text
from ..blender.storage.take_store import Take
from ..diagnostics import GeneticError
from ..jobs.paths import as_path
from ..jobs.progress import Progress, Steps, finish
from ..jobs.takes.clip_files import read_clip_file
from ..jobs.takes.pipeline import take_data
from ..motion.blending import body_parts
from ..motion.cycles import find_period, goes_somewhere
from ..motion.feet import find_feet
from ..motion.retargeting.bone_map import bone_map
from ..wording import suggestion
from .playing import players, solve_steps
from .reading import preparing
from .take_clips import TakeCache

MOST_FOLLOWING = 8
"""With more characters playing a take than this, an edit waits for Solve."""


def take_named(species_block: Text, name: str) -> Take:
    takes = {take.name: take for take in take_store.load(species_block)}
    if name not in takes:
        raise GeneticError(f"There is no take '{name}'. {suggestion(name, takes)}")
    return takes[name]


def add_action_steps(species_block: Text, action: Any, rig: Any = None) -> Steps[list[Take]]:
    """`rig` is the armature that the action was made for, if that is not the template's."""
    yield from preparing(species_block)
    shop = TakeCache(species_block)
    take = Take(species_store.new_token(), short_name(action.name), action=action, rig=rig, rate=shop.rate)
    return _added(shop, [take])


def add_file_steps(species_block: Text, file: str, names: Sequence[str] = ()) -> Steps[list[Take]]:
    """The named clips of a file, or all. Of a whole library, none is marked for export."""
    yield from preparing(species_block)
    path: Any = as_path(file)
    yield Progress(f"Reading {path.name}")
    (clips, present), takes = read_clip_file(path, names, {}), []
    for name in names:
        if name not in clips:
            raise GeneticError(f"{path.name} has no clip '{name}'. Choose from: {', '.join(present)}.")
    shop = TakeCache(species_block)
    for done, (name, clip) in enumerate(clips.items()):
        yield Progress("Finding contacts", done, len(clips))
        takes.append(
            Take(species_store.new_token(), name, file=file, clip=name, export=bool(names) or len(clips) == 1)
        )
        shop.source(takes[-1], clip)
        shop.clip(takes[-1])
    return _added(shop, takes)


def add_blend_steps(species_block: Text, first: str, second: str, x: float) -> Steps[list[Take]]:
    keys = [take_named(species_block, name).key for name in (first, second)]
    if first == second:
        raise GeneticError(f"Both takes are '{first}'. Choose two different ones.")
    yield from preparing(species_block)
    return _added(
        TakeCache(species_block), [Take(species_store.new_token(), f"{first} {second}", blend=keys, x=x)]
    )


def change_take(species_block: Text, take: Take, **changes: Any) -> None:
    """Blends of it follow, and so do the characters that play any of those, if they are few."""
    takes = {one.key: one for one in take_store.load(species_block)}
    if changes.keys() & {"span", "loop"}:  # Contacts that were set for other frames would be nonsense.
        changes |= {"contacts": None} | ({} if changes.get("loop") else {"period": None})
    new = takes[take.key] = replace(takes[take.key], **changes)
    if not new.name.strip() or sum(one.name == new.name for one in takes.values()) > 1:
        raise GeneticError(f"The name '{new.name}' is empty or taken. Give another.")
    if changes.keys() <= {"name", "export"}:
        take_store.save(species_block, list(takes.values()))
        return
    shop, changed = TakeCache(species_block), [take.key]
    shop.takes = takes
    for key, one in takes.items():
        if key in changed or set(one.blend) & set(changed):
            changed.append(key)
            takes[key] = _described(shop, one)
    if new.pins:
        shop.prepared(new)
    take_store.save(species_block, list(takes.values()))
    for key in dict.fromkeys(changed):
        if 0 < len(players(species_block, key)) <= MOST_FOLLOWING:
            finish(solve_steps(species_block, takes[key]))


def analyse_again(species_block: Text, key: str) -> None:
    """Bring what the panel shows up to date with the action or file, and with the scene's frame rate."""
    shop = TakeCache(species_block)
    take = shop.takes[key]
    again = replace(take, found={**take.found, **_described(shop, take).found})
    take_store.save(species_block, list((shop.takes | {key: again}).values()))


def remove_take(species_block: Text, take: Take) -> None:
    """Its action stays in the file. Whoever played it goes back to rest."""
    takes = take_store.load(species_block)
    for other in takes:
        if take.key in other.blend:
            raise GeneticError(f"'{other.name}' is a blend of '{take.name}'. Remove that first.")
    take_store.save(species_block, [other for other in takes if other.key != take.key])
    if take.action and not take.action.users:
        take.action.use_fake_user = True
    for actor in players(species_block, take.key):
        fitted_actions.rest(actor.rig)


def _added(shop: TakeCache, takes: Iterable[Take]) -> list[Take]:
    names, added = {take.name for take in shop.takes.values()}, []
    for take in takes:
        numbered = (take.name, *(f"{take.name} {number}" for number in range(2, len(names) + 2)))
        name = next(name for name in numbered if name not in names)
        names.add(name)
        added.append(_described(shop, replace(take, name=name)))
    take_store.save(shop.species_block, [*shop.takes.values(), *added])
    return added


def _described(shop: TakeCache, take: Take) -> Take:
    clip, template = shop.clip(take), shop.template
    skeleton, anatomy, end = template.skeleton, template.anatomy, len(clip) - 1
    found = take_data(clip, template.metres_per_unit) | {
        "whole": shop.whole(take).duration,
        "period": clip.duration if clip.loops else find_period(clip),
        "goes": goes_somewhere(clip),
        "contacts": [(one.foot, one.part, one.first / end, one.last / end) for one in clip.contacts],
        "feet": {foot.name: list(foot.parts) for foot in find_feet(skeleton, anatomy)},
        "hands": [skeleton.names[arm.chain[-1]] for arm in anatomy.limbs_of("arm")],
        "parts": list(body_parts(skeleton, anatomy)),
    }
    if not take.blend:
        source = shop.source(take)
        found |= {"map": bone_map(source, skeleton, anatomy, take.bone_map), "bones": source.skeleton.names}
    return replace(take, found=found)
