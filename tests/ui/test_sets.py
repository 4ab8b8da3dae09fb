"""Mixed parts in the open file, and the Sets panel's corrections."""

import pytest

from genetic_addon.body.wardrobe.corrections import sets_of
from genetic_addon.scene.characters import person_of, set_genes
from support.modular import make_modular
from support.spawned import assert_as_developed, choose, parts, spawned_characters, state

pytestmark = pytest.mark.slow


def wearers(character):
    return {name.partition("_")[0] for name in parts(character) if not name.endswith("_Head")}


def test_borrowed_parts_spawn_can_be_tied_and_switched_off_and_outlast_a_newcomer(addon):
    ann, bob = make_modular("Ann"), make_modular("Bob", sex="male", sides=9)
    choose(ann.rig, bob.rig)
    addon.make_species()
    addon.breed(count=2, sex="FEMALE")
    girl, other = spawned_characters()
    set_genes(girl, {"ann_top": "bob", "ann_bottom": "ann", "ann_shoes": "bob"})
    assert wearers(girl) == {"Ann", "Bob"}
    assert_as_developed(girl)

    addon.join_sets(first="ann_top", second="ann_bottom")
    assert wearers(girl) == {"Bob"} and "ann_bottom" not in state().species.genes
    addon.switch_set(gene="ann_shoes", option="bob", on=False)
    with pytest.raises(RuntimeError, match="needs something to draw"):
        addon.switch_set(gene="ann_shoes", option="ann", on=False)

    choose(make_modular("Eve", sides=7).rig)
    addon.register_parent()
    assert [one.option.weight for one in sets_of(state().species)["ann_shoes"]] == [1, 0, 1]
    assert person_of(girl).genes["ann_top"] == "bob"
    assert_as_developed(other)

    choose(girl.rig)
    addon.make_editable()
    assert "Bob_Body worn by Ann" in "".join(item.name for item in girl.rig.children)
