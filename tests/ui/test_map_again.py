"""Map Again finds what is new, and keeps what the artist has done."""

import bpy
import pytest

from genetic_addon.body.bindings import KeyBinding
from genetic_addon.scene import genes
from support.spawned import choose, parts, spawned_characters, species_block, state
from support.toy import add_key, bump, make_toy
from support.unlike import make_stranger


def test_new_keys_get_genes_lost_ones_lose_them_and_edits_stay(toy, addon):
    genes.change_gene(species_block(), "nose_length", range=(-0.25, 0.5))
    genes.remove_gene(species_block(), "hand_size")
    genes.set_binding(species_block(), None, {"kind": "bones", "gene": "foot_size", "bones": ["Head"]})
    own = [binding for binding in state().species.bindings if binding.gene == "foot_size"]
    add_key(toy.body, "chin-size", bump((0, -0.09, 1.52), 0.05, (0, -0.005, 0)))
    for end in ("decr", "incr"):
        toy.body.shape_key_remove(toy.body.data.shape_keys.key_blocks[f"body-weight-{end}"])
    for _ in range(2):
        addon.map_again()
        species = state().species
        keys = {key for binding in species.bound(KeyBinding) for key in binding.keys}
        assert {"chin-size", "nose-length-incr"} <= keys and "body-weight-incr" not in keys
        assert species.genes["nose_length"].range == (-0.25, 0.5) and "hand_size" not in species.genes
        assert [binding for binding in species.bindings if binding.gene == "foot_size"] == own


@pytest.mark.slow
@pytest.mark.parametrize("alike", [True, False])
def test_a_species_of_several_parents_keeps_its_parents(addon, alike):
    ann, bob = (
        make_toy("Ann", wardrobe=False),
        make_toy("Bob", keys=False, wardrobe=False) if alike else make_stranger(),
    )
    bob.rig.scale.z = 1.1
    choose(ann.rig, bob.rig)
    addon.make_species()
    before = state()
    addon.map_again()
    assert set(state().species.bound(KeyBinding)) == set(before.species.bound(KeyBinding))
    for one, was in zip(state().population, before.population, strict=True):
        assert one.genes == was.genes


def test_a_hidden_copy_of_an_outfit_is_not_worn_until_it_is_mapped_as_a_choice(toy, addon):
    addon.breed(count=1)
    (child,), copy = spawned_characters(), toy.parts["Outfit_short"].copy()
    before, copy.hide_render = parts(child).keys(), True
    bpy.context.scene.collection.objects.link(copy)
    for _ in range(2):
        addon.refresh()
        assert parts(child).keys() == before
    addon.map_again()
    assert len(state().species.genes["outfit"].options) == 3 and not state().species.unworn
    assert sum(name.startswith("Outfit") for name in parts(child)) == 1
