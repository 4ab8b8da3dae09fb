"""Finds the character of a species that an object is modelled on: a spawned one, or one of the artist's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...blender.discovery.attachment import rig_of
from ...blender.discovery.characters import SourceCharacter
from ...blender.geometry import nearest_on_surface
from ...blender.read import added
from ...blender.read.template import read_template
from ...blender.spawn import character_objects
from ...blender.spawn.character_objects import CharacterObject
from ...blender.spawn.placement import Object
from ...blender.storage import species_store, templates
from ...blender.storage.species_store import Text
from ...body.develop.compiled_species import CompiledSpecies
from ...body.mesh.parts import Part
from ...body.parents.matching import counterparts, shape_keys, with_same_mesh
from ...body.wardrobe.added.capture import Mannequin, distance_to, posed
from ...body.wardrobe.added.items import bare_parts, dense_weights
from ...diagnostics import GeneticError
from ...jobs.source_reading import hints_for
from ...math3d.arrays import Floats
from ..characters import developed_body
from ..state import cache_of, state_of

_COMPARED = 3
"""Only the characters whose bones are nearest are measured by their skin."""


def mannequin_for(species_block: Text, item: Object, points: Floats) -> Mannequin:
    """Return the character whose skin is nearest to (n, 3) points on an object, in the world.

    Of characters that stand in each other, the one it is attached to comes first, and hidden ones last.
    """
    known, scene = state_of(species_block).base, templates.scene()
    ours = [one for one in character_objects.all_characters() if one.species_block == species_block]
    spawned = [one for one in ours if one.linked and one.id in known and scene in one.rig.users_scene]
    sources = list(species_store.load_sources(species_block))
    if others := {one.rig for one in ours if not one.linked} - {one.anchor for one in sources}:
        sources += templates.chosen_characters(list(others))
    candidates: list[CharacterObject | SourceCharacter] = [*spawned, *sources]
    apart = added.distances([*(one.rig for one in spawned), *(one.anchor for one in sources)], points)
    shown = [added.is_shown([one.rig]) for one in spawned] + [added.is_shown(one.objects) for one in sources]
    found = []
    for number in np.lexsort((np.logical_not(shown), apart))[:_COMPARED].tolist():
        if apart[number] <= 2 * apart.min() + np.ptp(points, axis=0).max() / 2:
            one = candidates[number]
            made = _spawned(one) if isinstance(one, CharacterObject) else _own(species_block, one)
            if made:
                attached = one.rig is not None and one.rig == rig_of(item)
                least, mean = distance_to(made, points, nearest_on_surface)
                found.append((5 * least + mean + 0.05 * (not shown[number]) - 0.1 * attached, number, made))
    if not found:
        raise GeneticError("The object is on no character of this species. Spawn one, and place it on that.")
    return min(found, key=lambda entry: entry[:2])[2]


def _spawned(character: CharacterObject) -> Mannequin:
    whole = cache_of(character.species_block).compiled()
    developed = developed_body(character, whole)
    compiled, bones = whole.body(developed.body), developed.skeleton.names
    worn = [compiled.template.parts[name] for name in developed.shapes]
    parts = bare_parts(compiled.template, worn, nearest_on_surface)
    matrices = added.pose_matrices(character.rig, bones, None)
    shown = np.concatenate([posed(part, developed.shapes[part.name], matrices) for part in parts])
    at_rest = [_at_rest(compiled, part) for part in parts]
    return Mannequin(
        character.rig.name, compiled.template, at_rest, shown, bones, dense_weights(parts, len(bones))
    )


def _own(species_block: Text, source: SourceCharacter) -> Mannequin | None:
    """Return one of the artist's characters, or None if it no longer has the mesh of any body."""
    loaded, whole = cache_of(species_block).loaded(), cache_of(species_block).compiled()
    read = read_template(source, templates.scene(), hints_for(source, loaded.hints, loaded.lineage.hints))
    for compiled in sorted(whole.each_body, key=lambda body: body.template.name != read.name):
        body = compiled.template
        if (alike := with_same_mesh(body, read)) is None:
            continue
        twins, bones, values = counterparts(body, alike), read.skeleton.names, shape_keys(read)
        known = [part for part in body.visible_parts if part.name in twins and part.name in compiled.parts]
        parts = bare_parts(body, known, nearest_on_surface)
        theirs, matrices = (
            [twins[part.name] for part in parts],
            added.pose_matrices(source.anchor, bones, read.to_world),
        )
        shown = np.concatenate([posed(part, part.shaped(values), matrices) for part in theirs])
        at_rest = [_at_rest(compiled, part) for part in parts]
        return Mannequin(source.anchor.name, body, at_rest, shown, bones, dense_weights(theirs, len(bones)))
    return None


def _at_rest(compiled: CompiledSpecies, part: Part) -> Part:
    return replace(part, positions=compiled.parts[part.name].shape.rest)
