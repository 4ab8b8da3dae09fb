"""The Creatures panel's operators, as a script would work them."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.spawn.character_objects import all_characters
from genetic_addon.jobs.hybrid.parents import sample_source
from genetic_addon.scene.state import cache_of
from genetic_addon.ui.creatures.settings import parents_in
from support.spawned import species_block


def pose(rig, frame):
    bpy.context.scene.frame_set(frame)
    return np.array([bone.head for bone in rig.pose.bones])


def test_with_no_arguments_the_samples_give_a_winged_horse(addon, capfd):
    assert addon.cross_creatures() == {"FINISHED"}
    # The status bar shows the last report, which must not be a note.
    assert capfd.readouterr().out.splitlines()[-1] == "Info: Made Hybrid of Horse and Pterodactyl"
    rig = bpy.data.objects["Hybrid"]
    assert "wing_1.L" in rig.data.bones and rig.children and len(bpy.data.armatures) == 1
    assert np.abs(pose(rig, 1) - pose(rig, 8)).max() > 0.2


def test_a_character_that_spawning_left_selected_is_no_parent_but_two_that_were_chosen_are(toy, addon):
    def parents():
        return [source.character for source in parents_in(bpy.context, {}).values()]

    addon.spawn_crowd(count=2)
    assert len(bpy.context.selected_objects) == 1 and parents() == ["Horse", "Pterodactyl"]
    rigs = [character.rig for character in all_characters() if character.linked]
    for rig in rigs:
        rig.select_set(True)
    assert set(parents()) == {rig.name for rig in rigs}


def test_the_artist_chooses_segments_and_blends_again_without_a_new_skin(addon, scene):
    with bpy.data.libraries.load(str(sample_source("dolphin").path)) as (inside, wanted):
        wanted.objects, wanted.actions = inside.objects, inside.actions
    for item in wanted.objects:
        scene.collection.objects.link(item)
    settings = scene.genetic.creatures
    settings.a.rig, settings.b.rig = bpy.data.objects["Dolphin"], bpy.data.objects["Pterodactyl"]
    addon.mark_creature(parent="a", bone="Head", role="head")
    addon.match_creatures()
    settings.segments["wings"].choice = "DROP"
    addon.cross_creatures(blend=0.1)
    rig, actions = bpy.data.objects["Hybrid"], len(bpy.data.actions)
    assert settings.segments["wings"].outcome == "None: it was dropped"
    before, mesh = pose(rig, 9), rig.children[0].data
    settings.blend = 0.9
    addon.blend_creatures()
    assert np.abs(pose(rig, 9) - before).max() > 0.01
    assert rig.children[0].data == mesh and len(bpy.data.actions) == actions


@pytest.mark.slow
def test_a_custom_coat_reaches_the_mesh_and_its_species_has_shape_and_coat_genes(addon):
    addon.cross_creatures(a="horse", b="dolphin", coat="custom", palette=1, shape=0.8)
    (body,) = bpy.data.objects["Hybrid"].children
    red, _, blue, _ = body.data.materials["Hide"].diffuse_color
    assert blue > 1.3 * red
    addon.make_species()
    addon.spawn_crowd(count=3)
    genes = {gene.name for gene in cache_of(species_block()).compiled().species.genes}
    assert {"trunk_form", "tail_form", "coat_palette_a", "coat_pattern_b"} <= genes
    assert sum(character.linked for character in all_characters()) == 3


@pytest.mark.slow
def test_keeping_one_of_a_litter_deletes_the_others_and_names_its_takes_plainly(addon):
    addon.cross_creatures(a="dolphin", b="pterodactyl", litter=2, all_actions=True, coat="parts")
    with pytest.raises(RuntimeError, match="no hybrid of the last litter"):
        addon.keep_hybrid(rig="Cube")
    addon.keep_hybrid(rig="Hybrid.001")
    assert [rig.name for rig in bpy.data.objects if rig.type == "ARMATURE"] == ["Hybrid.001"]
    assert len(bpy.data.armatures) == 1 and "Fly" in bpy.data.actions
    assert not [action for action in bpy.data.actions if "." in action.name]
