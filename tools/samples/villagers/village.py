"""Store the villager's species in the file, and stand its six parents in a row."""

from dataclasses import replace

import bpy
import numpy as np

from genetic_addon.blender import bulk
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.animation.curves import action_curves
from genetic_addon.blender.spawn import character_objects, placement
from genetic_addon.blender.storage import templates
from genetic_addon.body.bindings import KeyBinding, PartBinding
from genetic_addon.body.species import Species
from genetic_addon.diagnostics import Diagnostic, listening
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import GeneSet, Individual, Population, founder, randomise
from genetic_addon.jobs.progress import finish
from genetic_addon.scene.animation.playing import solve_steps
from genetic_addon.scene.animation.takes import add_action_steps, change_take, take_named
from genetic_addon.scene.spawning import row_steps
from genetic_addon.scene.species import make_species_steps, mark_developed
from genetic_addon.scene.state import cache_of, state_of

from .actions import idle, run, walk
from .objects import rounded
from .parents import PARENTS, Parent
from .posing import RATE


def _with_full_ranges(species: Species) -> Species:
    """Automatic ranges are cautious, but these keys were sculpted to look right all the way."""
    sculpted = {binding.gene for binding in species.bound(KeyBinding)}
    genes = [
        replace(gene, range=(-1.0, 1.0), spread=0.2) if gene.name in sculpted else gene
        for gene in species.genes
    ]
    return replace(species, genes=GeneSet(genes, species.name))


def _founder(species: Species, parent: Parent) -> Individual:
    worn = {
        binding.gene: binding.option
        for binding in species.bound(PartBinding)
        if {parent.hair_style, parent.outfit} & set(binding.parts)
    }
    colours = {"skin_colour": parent.skin, "hair_colour": parent.hair, "eye_colour": parent.iris}
    name, values = f"{parent.name} {parent.family}", parent.shape | colours | worn
    person = founder(species.genes, name, parent.sex, values, age=parent.age)
    kept = [gene.name for gene in species.genes if gene.inherited or gene.kind != "colour"]
    return randomise(person, species.genes, 0, kept)  # The colours of their clothes.


def _make_compressible() -> None:
    """Round the parents' positions as the template's are."""
    for own in filter(None, map(character_objects.positions_of, bpy.data.objects)):
        bulk.write(own.data.vertices, "co", rounded(bulk.read(own.data.vertices, "co", 3)))


def _round_keys(action: bpy.types.Action) -> None:
    """So that they compress. Straight segments use no handles, which are laid on their keys."""
    for curve in action_curves(action):
        keys = rounded(bulk.read(curve.keyframe_points, "co", 2))
        for side in ("left", "right"):
            bulk.write(curve.keyframe_points, f"handle_{side}_type", np.zeros(len(keys)), np.int32)
        for name in ("co", "handle_left", "handle_right"):
            bulk.write(curve.keyframe_points, name, keys)


def _add_takes(species_block: bpy.types.Text) -> None:
    """The actions travel, as engines like them. In the scene they play on the spot."""
    template, rig = cache_of(species_block).loaded().template, templates.anchors(species_block)[0]
    for make in (idle, walk, run):
        action = write_action(make(template.skeleton), rig, RATE)
        _round_keys(action)
        action.use_fake_user = True
        (take,) = finish(add_action_steps(species_block, action))
        change_take(species_block, take, travel=False)
        unmet: list[Diagnostic] = []
        with listening(unmet.extend):
            finish(solve_steps(species_block, take_named(species_block, take.name)))
        if unmet:
            raise SystemExit(str(unmet[0]))


def found_village() -> None:
    scene = bpy.context.scene
    species_block = finish(make_species_steps(templates.chosen_characters([]), scene, Recipe()))
    species = _with_full_ranges(state_of(species_block).species)
    cache_of(species_block).save_settings(species=species)
    parents = [_founder(species, parent) for parent in PARENTS]
    cache_of(species_block).save_population(Population.of(species.genes, parents))
    _add_takes(species_block)
    placement.show_template(species_block, scene, shown=False)
    row = finish(row_steps(species_block, scene, [parent.id for parent in parents], "Parents"))
    _make_compressible()
    mark_developed(species_block)
    placement.select(row.characters[:1], whole=False)
    for screen in bpy.data.screens:
        for space in [space for area in screen.areas for space in area.spaces if space.type == "VIEW_3D"]:
            space.shading.color_type = "VERTEX"
