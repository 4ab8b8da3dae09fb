"""Mixing expressions on a spawned character, and keeping new ones with its species."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from ...blender.spawn import expressions
from ...blender.spawn.character_objects import CharacterObject
from ...blender.storage.species_store import Text
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe.animation import expressions_from_data, expressions_to_data
from ...jobs.simulate.performance import face_library
from ...life.faces.expressions import BonePose, Expression, Features, Library, features
from ...wording import suggestion
from ..characters import redevelop
from ..state import cache_of

_UNSEEN = 1e-4


def saved(species_block: Text) -> dict[str, Expression]:
    return expressions_from_data(expressions.load_library(species_block))


def library(species_block: Text) -> tuple[Library, list[Diagnostic]]:
    return face_library(cache_of(species_block).compiled(), saved(species_block))


def give_keys(character: CharacterObject, keys: Iterable[str]) -> bool:
    """Add the face keys that the character lacks, and return True if any. They show once it is rebuilt."""
    lacking = [key for key in keys if key not in expressions.in_use(character.rig)]
    for key in lacking:
        limits = cache_of(character.species_block).compiled().template.keys[key].range
        expressions.add(character.rig, key, 0.0, limits)
    return bool(lacking)


def show(character: CharacterObject, mix: Mapping[str, float]) -> None:
    """Put the face into this mix of expressions. Keys and bones that no expression uses stay as they are."""
    face = _features(character.species_block, mix)
    ranges = cache_of(character.species_block).compiled().template.keys
    if give_keys(character, [key for key, values in face.keys.items() if values.any()]):
        redevelop(character.species_block, [character])
    for key in face.keys.keys() & expressions.in_use(character.rig):
        character.rig[expressions.property_name(key)] = float(np.clip(face.keys[key][0], *ranges[key].range))
    for bone, pose in face.bones.items():
        expressions.set_pose(character.rig, bone, pose[0])
    character.rig.update_tag()


def save(character: CharacterObject, name: str, mix: Mapping[str, float]) -> None:
    """Save what the face shows as an expression: the mix, plus keys and head bones that were set by hand."""
    species_block, name = character.species_block, name.strip()
    if not name:
        raise GeneticError("The expression has no name. Give one.")
    # An expression that replaces another is not mixed from others, which might be mixed from it.
    mix = {} if name in library(species_block)[0] else {part: share for part, share in mix.items() if share}
    template, face = cache_of(species_block).compiled().template, _features(species_block, mix)
    keys, bones = {}, {}
    for key in template.keys.keys() & expressions.in_use(character.rig):
        mixed = np.clip(face.keys.get(key, [0.0])[0], *template.keys[key].range)
        if abs(extra := expressions.value_of(character.rig, key) - float(mixed)) > _UNSEEN:
            keys[key] = round(extra, 4)
    skeleton, head = template.skeleton, template.anatomy.head
    on_head = [] if head is None else [skeleton.names[joint] for joint in skeleton.subtree(head)[1:]]
    for bone in dict.fromkeys([*on_head, *face.bones]):
        pose = expressions.pose_of(character.rig, bone) - face.bones.get(bone, [0.0])[0]
        if np.abs(pose).max() > _UNSEEN:
            bones[bone] = BonePose(*map(tuple, pose.round(5).reshape(2, 3).tolist()))
    if not (mix or keys or bones):
        raise GeneticError("The face is at rest, so there is nothing to save. Raise a slider first.")
    _store(species_block, saved(species_block) | {name: Expression(dict(sorted(keys.items())), bones, mix)})


def remove(character: CharacterObject, name: str) -> None:
    """Remove a saved expression from the species' library, and relax the face."""
    species_block, own = character.species_block, saved(character.species_block)
    if name not in own:
        raise GeneticError(f"No expression '{name}' was saved. {suggestion(name, own)}")
    del own[name]
    if name not in face_library(cache_of(species_block).compiled(), own)[0]:
        for other in [other for other, expression in own.items() if name in expression.mix]:
            raise GeneticError(f"'{other}' is mixed from '{name}'. Remove that one first.")
    show(character, {})
    _store(species_block, own)


def _features(species_block: Text, mix: Mapping[str, float]) -> Features:
    known = library(species_block)[0]
    return features(known, {name: np.array([mix.get(name, 0.0)]) for name in (*known, *mix)})


def _store(species_block: Text, own: Mapping[str, Expression]) -> None:
    table = expressions_to_data(own)
    expressions_from_data(table)  # Nothing may be stored that cannot be read back.
    expressions.save_library(species_block, table)
