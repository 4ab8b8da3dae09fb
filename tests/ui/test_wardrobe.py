"""Adding objects to the wardrobe, and saying who wears them, as the panel does."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon import crowd
from genetic_addon.blender.storage import wardrobe_store
from genetic_addon.body.wardrobe.neighbours import looks_of
from genetic_addon.scene.characters import person_of, set_genes
from genetic_addon.scene.spawning import bred_crowd
from genetic_addon.scene.species import edited_genes
from genetic_addon.scene.state import cache_of
from support.spawned import (
    assert_as_developed,
    choose,
    inventory,
    parts,
    shown,
    spawned_characters,
    species_block,
    state,
)
from support.toy import TORSO, flat, make_toy, save, tubes
from support.unlike import make_stranger

pytestmark = pytest.mark.slow
HAT = "Thing (added)"


def cap_on(rig, bone="Head"):
    """A mirrored, unskinned cylinder with a modifier, over the top of the head as it is posed."""
    bpy.context.view_layer.update()
    head = rig.pose.bones[bone]
    bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=1, depth=1)
    item, size = bpy.context.object, head.length / 0.22
    on_head = Matrix.Translation((0, 0.2 * size, 0)) @ Matrix.Rotation(np.pi / 2, 4, "X")
    item.matrix_world = (
        rig.matrix_world
        @ head.matrix
        @ on_head
        @ Matrix.Diagonal((-0.11 * size, 0.11 * size, 0.12 * size, 1))
    )
    item.name = "Thing"
    item.modifiers.new("Bevel", "BEVEL").width = 0.05
    item.data.materials.append(flat("Felt", (0.3, 0.1, 0.02)))
    choose(item)
    return item


def row(name):
    wardrobe = bpy.context.scene.genetic.wardrobe
    wardrobe.item_index = wardrobe.items_worn.find(name)
    return wardrobe.items_worn[name]


def wearers(name=HAT):
    return [one for one in spawned_characters() if any(part.startswith(name) for part in parts(one))]


def assert_on_head(character):
    hat = next(shown(item, character.rig) for name, item in parts(character).items() if name.startswith(HAT))
    body = next(
        shown(item, character.rig) for name, item in parts(character).items() if name.startswith("Body")
    )
    top = body[:, 2].max()
    crown = body[body[:, 2] > 0.97 * top]
    assert (hat.min(axis=0) < crown.min(axis=0)).all() and (crown.max(axis=0) < hat.max(axis=0)).all()
    assert hat[:, 2].max() < 1.06 * top and np.ptp(hat[:, 0]) < 1.5 * np.ptp(crown[:, 0])


def test_a_hat_from_a_posed_character_goes_on_a_third_of_the_men_lasts_and_can_be_removed(
    toy, addon, tmp_path
):
    addon.spawn_crowd(count=12, youngest=20)
    model = next(one for one in spawned_characters() if person_of(one).sex == "male")
    set_genes(model, {"hair_style": "mop"})
    before = {one.id: person_of(one).genes for one in spawned_characters()}
    model.rig.rotation_euler.z = 1
    model.rig.pose.bones["Neck"].rotation_quaternion = (0.95, 0.2, 0.2, 0)
    cap = cap_on(model.rig)
    matrix, nodes = cap.matrix_world.copy(), len(cap.active_material.node_tree.nodes)
    addon.add_item(wearers="MEN", dyed=True)
    model.rig.pose.bones["Neck"].rotation_quaternion = (1, 0, 0, 0)

    men = [one for one in spawned_characters() if person_of(one).sex == "male"]
    assert len(wearers()) == round(len(men) / 3) > 0 and set(wearers()) <= set(men)
    assert model in wearers()
    choose(model.rig)
    addon.dress(off=True)
    assert (row("Thing").kind, row("Thing").sex, row("Thing").youngest) == ("hat", "MALE", 18)
    assert cap.matrix_world == matrix and cap.modifiers and len(cap.data.vertices) == 24 and cap.hide_render
    assert len(cap.active_material.node_tree.nodes) == nodes and not edited_genes(species_block())

    hair = shown(parts(model)["Hair_mop"], model.rig)
    choose(model.rig)
    addon.dress()
    for one in wearers():
        assert_on_head(one)
    assert_as_developed(model)
    under, hat = (shown(parts(model)[name], model.rig) for name in ("Hair_mop", HAT))
    assert np.ptp(under[under[:, 2] > hat[:, 2].min() + 0.01, 0]) < np.ptp(hat[:, 0])
    assert not np.allclose(hair, under)

    palette = bpy.context.scene.genetic.wardrobe.palettes["felt_colour"]
    palette.mixes = True
    addon.keep_one_colour(gene="felt_colour")
    palette.swatches[0].colour = (0.5, 0, 0)
    choose()
    addon.recolour(gene="felt_colour")
    assert {tuple(np.round(parts(one)[HAT].color[:3], 3)) for one in wearers()} == {(0.5, 0, 0)}

    worn, genes = {one.id for one in wearers()}, state().species.genes
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "hats.blend")))
    addon.map_again()
    assert {one.id for one in wearers()} == worn and state().species.genes == genes

    row("Thing")
    addon.remove_item()
    assert {one.id: person_of(one).genes for one in spawned_characters()} == before
    assert not wearers() and not bpy.data.objects["Thing"].hide_render and HAT not in bpy.data.objects


def test_guards_in_uniform_and_peasants_in_rags_reach_recipes_and_exports(toy, addon, tmp_path):
    choose(tubes("Livery", toy.rig, [*TORSO, "UpperArm.L"], flat("Red", (0.5, 0, 0)), 0.015))
    addon.add_item(group="Guards", wearers="ADULTS")
    row("Short")
    addon.new_item_group(group="Peasants")
    wardrobe = bpy.context.scene.genetic.wardrobe
    assert not wardrobe.groups_only
    row("Full")
    addon.item_group(group="Peasants")
    assert wardrobe.groups_only and bpy.context.scene.genetic.groups.keys() == ["Guards", "Peasants"]
    for generations in (1, 3):
        people = bred_crowd(species_block(), count=60, generations=generations, seed=1)[1]
        kinds = {(one.group, one.age < 18) for one in people}
        assert kinds == {("Guards", False), ("Peasants", False), ("Peasants", True)}
    with pytest.raises(RuntimeError, match="Only adults belong to Guards"):
        addon.spawn_crowd(group="Guards", oldest=12)
    addon.refresh()  # The skinned original must not become a part of the template.
    addon.spawn_crowd(count=8, group="", oldest=90)
    seen = {(person_of(one).group, *(n for n in parts(one) if n[0] in "LO")) for one in spawned_characters()}
    assert seen == {("Guards", "Livery (added)"), ("Peasants", "Outfit_short")}
    guard = wearers("Livery")[0]
    assert_as_developed(guard)
    assert len(shown(parts(guard)["Body"])) < len(toy.body.data.vertices)

    choose(guard.rig)
    settings = bpy.context.scene.genetic
    settings.group_index = settings.groups.find("Peasants")
    addon.join_group()
    assert "Outfit_short" in parts(guard)
    settings.groups["Guards"].label = "Watch"
    addon.set_dominance(gene="hair_colour", value="dark", always=False, odds=4)
    addon.save_recipe(filepath=str(tmp_path / "cast.toml"))
    text = (tmp_path / "cast.toml").read_text()
    assert '"Watch"]' in text and "share = 1" in text and "weight = 4" in text
    assert "adults_only = true" in text and '[groups.""]' in text

    made = crowd(save(tmp_path / "cast.blend"), count=4, out=tmp_path / "out")
    for one in json.loads(made.manifest.read_text())["characters"]:
        in_livery = b"Livery" in (tmp_path / "out" / one["file"]).read_bytes()
        assert in_livery == (one["group"] == "Watch") == (one["genes"]["outfit"] == "livery")


def test_a_hat_and_a_prop_fit_each_of_several_bodies_and_one_that_comes_later(addon):
    ann, bob = make_toy("Ann", wardrobe=False), make_stranger("Bob", scale=100)
    ann.rig["sex"] = "female"
    choose(ann.rig)
    addon.make_species()
    cap = cap_on(ann.rig)
    addon.add_item(percent=100)
    choose(bob.rig)
    addon.register_parent()
    hand = next(bone for bone in bob.rig.pose.bones if bone.name.lower().startswith("hand"))
    bpy.ops.mesh.primitive_cylinder_add(radius=2, depth=100, location=bob.rig.matrix_world @ hand.center)
    addon.add_item(percent=100)
    addon.spawn_crowd(count=4, youngest=20)
    assert {person_of(one).genes["base_body"] for one in wearers()} == {"Ann", "Bob"} and len(wearers()) == 4
    for one in wearers():
        assert_on_head(one)
        assert_as_developed(one)
        staff = next(shown(item, one.rig) for name, item in parts(one).items() if name.startswith("Cyl"))
        bone = one.rig.data.bones["Hand.L"]
        assert np.linalg.norm(staff.mean(axis=0) - (bone.head_local + bone.tail_local) / 2) < 0.05

    height = np.ptp(shown(parts(daughter := next(o for o in wearers() if HAT in parts(o)))[HAT])[:, 2])
    cap.hide_set(False)
    cap.scale.z *= 2
    choose(cap)
    addon.add_item()
    assert np.ptp(shown(parts(daughter)[HAT])[:, 2]) == pytest.approx(2 * height, rel=0.02)
    assert len(wardrobe_store.copies_in(species_block())) == 2 and row("Thing").share == 100


def test_what_cannot_be_added_or_removed_is_refused_and_changes_nothing(toy, addon):
    cap = cap_on(toy.rig)
    cache_of(species_block()).compiled()
    before, stamps = inventory(), state().stamps
    for place, kind, reason in (
        ((5, 0, 1), "AUTO", "is not on a character"),
        ((0, 0, 0.5), "HAT", "not on the head"),
    ):
        cap.location = place
        with pytest.raises(RuntimeError, match=reason):
            addon.add_item(kind=kind)
    choose(toy.body)
    with pytest.raises(RuntimeError, match="part of the species already"):
        addon.add_item()
    row("Short")
    with pytest.raises(RuntimeError, match="came with the character"):
        addon.remove_item()
    with pytest.raises(RuntimeError, match="blends, so no value can dominate"):
        addon.set_dominance(gene="skin_colour", value="dark")
    assert inventory() == before and state().stamps == stamps and not cap.hide_render


def test_neighbours_differ_in_a_spawned_crowd_and_in_an_export_which_is_placed_alike_again(
    toy, addon, tmp_path
):
    def twins(places, ids, population):
        loaded, rows = cache_of(species_block()).loaded(), np.array([population.row(id) for id in ids])
        outfits, colours = looks_of(loaded.species, loaded.template, population, rows)
        apart = np.linalg.norm(places[:, None] - places, axis=2) + 99 * np.eye(len(ids))
        alike = (outfits[:, None] == outfits) & (np.linalg.norm(colours[:, None] - colours, axis=2) < 0.01)
        return int((alike & (apart < 1.01 * apart.min())).sum())

    for palette in bpy.context.scene.genetic.wardrobe.palettes:
        if palette.name.startswith("cloth"):
            while len(palette.swatches) > 2:
                addon.remove_colour(gene=palette.name)
            palette.mixes = False
    source = save(tmp_path / "two.blend")
    addon.spawn_crowd(count=16)
    ids, population = [one.id for one in spawned_characters()], state().population
    places = np.array([one.rig.location for one in spawned_characters()])
    assert twins(places, ids, population) == 0 < twins(np.indices((4, 4)).reshape(2, -1).T, ids, population)

    def placed(folder, **options):
        listed = json.loads(crowd(source, out=tmp_path / folder, spacing=2, **options).manifest.read_text())
        assert [one["id"] for one in listed["characters"]] == ids
        return np.array([one["placement"]["position"] for one in listed["characters"]])

    first = placed("first", count=16, seed=1)
    assert twins(first, ids, population) == 0
    assert (placed("again", genomes=tmp_path / "first" / "crowd.json") == first).all()
