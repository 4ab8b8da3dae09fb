"""Mixing expressions on a spawned character, and keeping new ones with its species."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from ..blender.spawn import expressions
from ..blender.spawn.character_objects import CharacterObject
from ..blender.storage.species_store import Text
from ..diagnostics import Diagnostic, GeneticError
from ..formats.recipe.animation import expressions_from_data, expressions_to_data
from ..jobs.simulate.performance import face_library
from ..life.faces.expressions import BonePose, Expression, Features, Library, features
from ..wording import suggestion
from .characters import redevelop
from .reading import compiled_of

_UNSEEN = 1e-4


def saved(species_block: Text) -> dict[str, Expression]:
    return expressions_from_data(expressions.load_library(species_block))


def library(species_block: Text) -> tuple[Library, list[Diagnostic]]:
    return face_library(compiled_of(species_block), saved(species_block))


def give_keys(actor: CharacterObject, keys: Iterable[str]) -> bool:
    """Returns whether any is new to it. Those show once it is next embodied."""
    lacking = [key for key in keys if key not in expressions.in_use(actor.rig)]
    for key in lacking:
        expressions.add(actor.rig, key, 0.0, compiled_of(actor.species_block).template.keys[key].range)
    return bool(lacking)


def show(actor: CharacterObject, mix: Mapping[str, float]) -> None:
    """Put the face into this mix of expressions. Keys and bones that no expression uses stay as they are."""
    face, ranges = _features(actor.species_block, mix), compiled_of(actor.species_block).template.keys
    if give_keys(actor, [key for key, values in face.keys.items() if values.any()]):
        redevelop(actor.species_block, [actor])
    for key in face.keys.keys() & expressions.in_use(actor.rig):
        actor.rig[expressions.property_name(key)] = float(np.clip(face.keys[key][0], *ranges[key].range))
    for bone, pose in face.bones.items():
        expressions.set_pose(actor.rig, bone, pose[0])
    actor.rig.update_tag()


def save(actor: CharacterObject, name: str, mix: Mapping[str, float]) -> None:
    """What the face shows: the mix, and whatever its keys and the bones on its head have on top of that."""
    species_block, name = actor.species_block, name.strip()
    if not name:
        raise GeneticError("The expression has no name. Give one.")
    # One that takes another's place is not mixed from others, which might be mixed from it.
    mix = {} if name in library(species_block)[0] else {part: share for part, share in mix.items() if share}
    template, face = compiled_of(species_block).template, _features(species_block, mix)
    keys, bones = {}, {}
    for key in template.keys.keys() & expressions.in_use(actor.rig):
        mixed = np.clip(face.keys.get(key, [0.0])[0], *template.keys[key].range)
        if abs(extra := expressions.value_of(actor.rig, key) - float(mixed)) > _UNSEEN:
            keys[key] = round(extra, 4)
    skeleton, head = template.skeleton, template.anatomy.head
    on_head = [] if head is None else [skeleton.names[joint] for joint in skeleton.subtree(head)[1:]]
    for bone in dict.fromkeys([*on_head, *face.bones]):
        pose = expressions.pose_of(actor.rig, bone) - face.bones.get(bone, [0.0])[0]
        if np.abs(pose).max() > _UNSEEN:
            bones[bone] = BonePose(*map(tuple, pose.round(5).reshape(2, 3).tolist()))
    if not (mix or keys or bones):
        raise GeneticError("The face is at rest, so there is nothing to save. Raise a slider first.")
    _store(species_block, saved(species_block) | {name: Expression(dict(sorted(keys.items())), bones, mix)})


def remove(actor: CharacterObject, name: str) -> None:
    """From its species' library. The face relaxes."""
    species_block, own = actor.species_block, saved(actor.species_block)
    if name not in own:
        raise GeneticError(f"No expression '{name}' was saved. {suggestion(name, own)}")
    del own[name]
    if name not in face_library(compiled_of(species_block), own)[0]:
        for other in [other for other, expression in own.items() if name in expression.mix]:
            raise GeneticError(f"'{other}' is mixed from '{name}'. Remove that one first.")
    show(actor, {})
    _store(species_block, own)


def _features(species_block: Text, mix: Mapping[str, float]) -> Features:
    known = library(species_block)[0]
    return features(known, {name: np.array([mix.get(name, 0.0)]) for name in (*known, *mix)})


def _store(species_block: Text, own: Mapping[str, Expression]) -> None:
    table = expressions_to_data(own)
    expressions_from_data(table)  # Nothing may be stored that cannot be read back.
    expressions.save_library(species_block, table)
