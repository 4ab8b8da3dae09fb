"""A spawned character's nodes give its regions the colours that an export has."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.materials.layer_nodes import LAYER
from genetic_addon.blender.write.template import build_template
from genetic_addon.scene import characters, genes
from genetic_addon.scene.state import cache_of
from support.painted import DARK, NAME, PALE, SIDE, painted_person
from support.rendering import rendered
from support.spawned import parts, spawned_characters, species_block, state

pytestmark = pytest.mark.slow


def bred(addon, way):
    """One dark child of a pale person: its head, and its look."""
    build_template(painted_person(way=way), bpy.context.scene.collection)
    addon.make_species()
    addon.breed(count=1)
    sliders = bpy.context.scene.genetic_sliders
    sliders.skin_colour, sliders.hair_colour = DARK, (0.5, 0.3, 0.1)
    bpy.context.scene.genetic.character.age = 70
    (character,) = spawned_characters()
    looks = characters.developed_body(character, cache_of(species_block()).compiled()).looks
    return parts(character)["Head"], looks[NAME]


def test_the_nodes_compute_what_is_exported_and_leave_with_their_genes(addon):
    head, look = bred(addon, "atlas")
    assert 0.5 < look.paints[1][2] < 1
    np.testing.assert_allclose(rendered(head, SIDE), look.base_colour(), atol=0.01)
    np.testing.assert_allclose(
        rendered(bpy.data.objects["Head"], SIDE), look.material.base_colour(), atol=0.01
    )
    bpy.data.batch_remove([copy for copy in bpy.data.materials if copy.name != NAME])
    for gene in [gene for gene in state().species.genes if gene.kind == "colour"]:
        genes.remove_gene(species_block(), gene.name)
    addon.refresh()
    assert not [image for image in bpy.data.images if LAYER in image]


def test_the_nodes_find_a_region_by_its_vertex_colour(addon):
    head, _ = bred(addon, "vertex")
    bpy.context.scene.genetic.character.age = 30
    np.testing.assert_allclose(rendered(head, 4, ("Colour", PALE))[0, 0], DARK, atol=0.01)
