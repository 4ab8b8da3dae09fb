"""Directing in the open scene: laying out a preset, and changing the parts of single agents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...blender.discovery.characters import metres_per_unit
from ...blender.scratch import all_or_nothing
from ...blender.simulation import marks, parts, scene_dressing, shots
from ...blender.simulation.read_set import read_set
from ...blender.simulation.seats import seats_on
from ...blender.spawn.character_objects import CharacterObject
from ...blender.spawn.placement import Scene, Text
from ...blender.storage import species_store
from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.recipe import Recipe
from ...jobs.progress import Steps
from ...life.direction.presets import PRESETS, backdrop, find_site, plan_shot
from ...life.navigation.plane import as_points
from ...life.world import World
from ...wording import listing
from .simulating import simulate_scene_steps

_SEATS_FOR = {"audience": 0.3}
"""The share of the crowd that the set's own seats must hold, or else the preset brings some."""


def lay_out_preset(name: str, species_block: Text, scene: Scene, people: int) -> None:
    """Replace any earlier preset with this one's zones, furniture and camera.

    It is fitted to the artist's own ground and obstacles, and meshes that have no mark get one.
    If there is no ground, the preset brings paving and houses.
    """
    ours = {*shots.earlier_pieces(scene)}
    models = {item for source in species_store.load_sources(species_block) for item in source.objects}
    found = shots.unmarked_set(scene, ours | models)
    known = [
        each for each in marks.marked(scene) if each.mark in ("ground", "obstacle") and each.item not in ours
    ]
    if any(each.mark == "ground" for each in known):  # Then the artist has chosen what counts.
        found = {} if any(each.mark == "obstacle" for each in known) else found
    own = [*known, *(marks.Marked(item, mark) for item, mark in found.items())]
    x, y, z = (np.array(scene.cursor.location) * metres_per_unit(scene)).tolist()
    if any(each.mark == "ground" for each in own):
        world = World(read_set(scene, own)[0])
        site = find_site(name, world, complex(x, y))
        seats = (as_points(seats_on(world.scenery.obstacles)) - site.eye) / site.forward
        inside = (
            (seats.real > 1)
            & (seats.real < site.depth)
            & (-seats.imag > site.left)
            & (-seats.imag < site.right)
        )
        pieces = plan_shot(
            name, site, world, people, has_seats=inside.sum() > _SEATS_FOR.get(name, 0) * people
        )

        def height(point: complex) -> float:
            return float(world.terrain.height(np.array([[point.real, point.imag]]))[0])
    else:
        site = PRESETS[name].bare
        site = replace(site, eye=complex(x, y) - 0.55j * site.depth)
        pieces = [*backdrop(site), *plan_shot(name, site, None, people)]

        def height(point: complex) -> float:
            return z

    with all_or_nothing():
        collection, camera = shots.build(name.capitalize(), pieces, scene, height)
    shots.remove_earlier(scene, collection)
    shots.name_plainly(collection)
    for item, mark in found.items():
        marks.set_mark([item], mark)
    scene.collection.children.link(collection)
    shots.add_daylight(scene, collection, site.heading(0))
    scene.camera = camera
    scene_dressing.clear_stage(species_block, scene)
    for mark in dict.fromkeys(found.values()):
        names = listing(sorted(item.name for item in found if found[item] == mark))
        report([Diagnostic("note", names, f"marked as {mark}. If that is wrong, mark it again.")])


def direct_steps(
    species_block: Text,
    scene: Scene,
    characters: Sequence[CharacterObject],
    changes: Mapping[str, Any],
    recipe: Recipe,
    *,
    in_place: bool = False,
) -> Steps[int]:
    """Change these characters' parts. Those who are baked are baked again, and nobody else is touched.

    Return how many were baked. One whose place does not change keeps its travel.
    """
    rigs = [character.rig for character in characters]
    cast = [
        one
        for one in parts.cast_in(scene)
        if one.species_block == species_block and parts.has_recording(one.rig)
    ]
    baked = [one for one in cast if one.rig in rigs]
    if changes.get("pinned") and len(baked) < len(rigs):
        raise GeneticError("Only what has been simulated can be pinned. Press Simulate first.")
    before = [{name: rig.get(parts.KEYS[name]) for name in changes} for rig in rigs]
    moved = {
        one.id for one in baked if "place" in changes and (changes["place"] or parts.KEYS["place"] in one.rig)
    }
    parts.set_part(rigs, changes)
    if not baked or changes.keys() == {"pinned"}:
        return 0
    try:
        tracks = {one.id: parts.recording_of(one.rig) for one in cast}
        times = tracks[baked[0].id].track[:, 0]
        first, last, step = float(times[0]) / 60, float(times[-1]) / 60, round(float(times[1] - times[0]), 6)
        window = {
            "minutes": last,
            "bake_from": first,
            "bake_minutes": last - first,
            "step": step,
            "mind": "walk",
        }
        recipe = replace(
            recipe, out=None, tables={**recipe.tables, "simulation": recipe.tables["simulation"] | window}
        )
        repeats = {id: recording for id, recording in tracks.items() if id not in moved}
        again = {one.id for one in baked}
        yield from simulate_scene_steps(
            species_block, scene, cast, recipe, in_place=in_place, retake=(again, repeats)
        )
    except BaseException:
        for rig, earlier in zip(rigs, before, strict=True):
            parts.set_part([rig], earlier)
        raise
    return len(baked)
