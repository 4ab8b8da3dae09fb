"""A species' cache follows edits, undo, redo and loading, and recomputes only what is stale."""

import bpy
import pytest

from genetic_addon import ui
from genetic_addon.scene import genes
from genetic_addon.scene.state import cache_of, peek
from support.spawned import species_block, state
from support.toy import make_toy, save

addon = bpy.ops.genetic


@pytest.fixture(autouse=True)
def litter(scene):
    ui.register()
    make_toy()
    addon.make_species()
    addon.breed(count=1)
    bpy.ops.ed.undo_push(message="Bred")
    yield
    ui.unregister()


def cache():
    return cache_of(species_block())


def test_an_edit_that_changes_no_shape_keeps_the_reading_and_the_matrices():
    template, parts, takes = cache().loaded().template, cache().compiled().parts, cache().take_results()
    genes.change_gene(species_block(), "nose_length", spread=0.125)
    assert cache().is_ready()
    assert cache().compiled().species.genes["nose_length"].spread == 0.125
    assert cache().loaded().compiled.parts is parts
    assert cache().loaded().template is template
    assert cache().take_results() is takes


def test_a_new_bone_binding_compiles_again_without_reading_again():
    template, parts = cache().loaded().template, cache().compiled().parts
    addon.edit_binding(gene="nose_length", kind="bones", bones="Neck")
    assert not cache().is_ready()
    assert cache().compiled().parts is not parts
    assert cache().loaded().template is template


def test_undo_and_redo_take_the_genes_and_the_population_back_and_forth():
    owner = cache()
    addon.add_gene(name="neck_girth")
    addon.breed(count=2, seed=2)
    bpy.ops.ed.undo_push(message="Bred more")
    for step, children in ((bpy.ops.ed.undo, 1), (bpy.ops.ed.redo, 3)):
        step()
        assert cache() is owner
        assert len(state().population.characters) == children
        assert ("neck_girth" in cache().compiled().species.genes) == (children == 3)


def test_refresh_drops_the_takes_and_undo_brings_back_the_earlier_reading():
    template = cache().loaded().template
    cache().take_results()["walk"] = "a clip"
    addon.refresh()
    bpy.ops.ed.undo_push(message="Refreshed")
    assert cache().loaded().template is not template
    assert not cache().take_results()
    bpy.ops.ed.undo()
    assert cache().is_ready()
    assert cache().loaded().template is template
    assert cache().take_results() == {"walk": "a clip"}


def test_registering_a_parent_who_adds_nothing_keeps_the_matrices_and_the_takes():
    parts, takes = cache().compiled().parts, cache().take_results()
    for item in bpy.context.view_layer.objects:
        item.select_set(item.name == "Toy")
    addon.register_parent()
    assert cache().compiled().parts is parts
    assert cache().take_results() is takes


def test_loading_a_file_forgets_everything(tmp_path):
    owner, population = cache(), state().population
    owner.take_results()["walk"] = "a clip"
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "litter.blend")))
    assert cache() is not owner
    assert peek(species_block()) is None
    assert state().population == population
    assert not cache().is_ready()
    assert not cache().take_results()
