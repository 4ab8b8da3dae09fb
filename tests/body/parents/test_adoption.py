"""Characters that the artist made, as parents."""

import bpy
import numpy as np
import pytest

from genetic_addon import inspect
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.storage import species_store
from genetic_addon.body.develop.character import develop
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import breed_population
from genetic_addon.jobs.loaded_species import load_species, read_species
from genetic_addon.jobs.parents import registration_steps
from genetic_addon.jobs.progress import finish
from support.export import grown, written
from support.sdk import open_in_sdk
from support.toy import (
    add_key,
    bump,
    flat,
    longer_legs,
    make_toy,
    positions,
    save,
    shader,
    species_of_scene,
    tubes,
)

NOSE = bump((0, -0.09, 1.61), 0.05, (0, -0.03, 0))
BELLY = bump((0, -0.14, 1.1), 0.2, (0, -0.06, 0))


def person(name, x, *, sculpt=None, scale=1.0, **options):
    toy = make_toy(name, **options)
    toy.rig.location.x, toy.rig.scale = x, (scale,) * 3
    for item in (toy.body, *toy.parts.values()):
        item.data.materials[0] = item.data.materials[0].copy()
    if sculpt:
        before = positions(toy.body)
        blocks = toy.body.data.shape_keys.key_blocks if toy.body.data.shape_keys else []
        for points in (toy.body.data.vertices, *(block.data for block in blocks)):
            for point, offset in zip(points, sculpt(before), strict=True):
                point.co = np.array(point.co) + offset
    return toy


def founders(loaded):
    return {person.name: person for person in loaded.population.individuals(loaded.population.founders)}


def assert_given_back(loaded, name, toy):
    parent = founders(loaded)[name]
    body = develop(loaded.compiled, parent.genes, parent.sex, parent.age).shapes[loaded.template.body.name]
    blocks = toy.body.data.shape_keys.key_blocks[1:] if toy.body.data.shape_keys else []
    basis = positions(toy.body)
    own = (
        basis + sum(b.value * (np.array([p.co[:] for p in b.data]) - basis) for b in blocks)
    ) * toy.rig.scale.x
    assert np.linalg.norm(body - own - (body - own).mean(axis=0), axis=1).max() < 0.001


def register(loaded, *toys, **details):
    scene = bpy.context.scene
    by_name = {one.anchor.name: one for one in find_characters(scene.objects)}
    sources = [by_name[source.name] for source in loaded.sources]
    return finish(
        registration_steps(loaded, sources, [by_name[toy.rig.name] for toy in toys], scene, details)
    )


def test_a_genome_is_read_from_keys_materials_and_what_is_worn(scene):
    ann, bob = person("Ann", 0), person("Bob", 2)
    for toy, keys in (
        (ann, {"Female": 1, "nose-length-decr": 0.6}),
        (bob, {"Male": 1, "leg-length-incr": 0.9}),
    ):
        for name, value in keys.items():
            toy.body.data.shape_keys.key_blocks[name].value = value
    shader(bob.body.data.materials[0]).inputs["Base Color"].default_value = (0.2, 0.1, 0.05, 1)
    bob.parts["Outfit_short"].hide_render, bob.parts["Outfit_full"].hide_render = True, False
    loaded = species_of_scene()
    people = founders(loaded)
    assert len(loaded.sources) == 1 and [people[name].sex for name in ("Ann", "Bob")] == ["female", "male"]
    assert people["Ann"].genes["nose_length"] == pytest.approx(-0.6, abs=1e-5)
    assert people["Bob"].genes["leg_length"] == pytest.approx(0.9, abs=1e-5)
    assert people["Bob"].genes["skin_colour"] == pytest.approx((0.2, 0.1, 0.05), abs=0.002)
    assert (people["Ann"].genes["outfit"], people["Bob"].genes["outfit"]) == ("short", "full")
    assert_given_back(loaded, "Bob", bob)


def test_a_genome_is_read_from_bones(scene):
    person("Ann", 0, keys=False, wardrobe=False)
    loaded = species_of_scene()
    wanted = {"leg_length": 0.8, "girth": -0.5, "head_size": 0.6}
    bob = person("Bob", 2, keys=False, wardrobe=False)
    bob.body.data.vertices.foreach_set("co", grown(loaded, "male", **wanted).shapes["Body"].ravel())
    result = register(loaded, bob, Bob={"sex": "male"})
    genes = founders(result.loaded)["Bob"].genes
    assert len(result.sources) == 1
    assert {name: genes[name] for name in wanted} == pytest.approx(wanted, abs=0.01)


def test_a_sculpted_parent_joins_a_keyed_species_and_changes_nobody_else(scene):
    ann = person("Ann", 0)
    ann.body.data.shape_keys.key_blocks["Female"].value = 1
    loaded = register(species_of_scene(), ann).loaded
    bob = person("Bob", 2, sculpt=NOSE)
    bob.body.data.shape_keys.key_blocks["Male"].value = 1
    result = register(loaded, bob)
    assert [one.anchor.name for one in result.sources] == ["Ann", "Bob"]
    likenesses = [name for name in founders(result.loaded)["Bob"].genes if name.endswith("_like_bob")]
    assert {
        tuple(person.genes[name] for person in founders(result.loaded).values()) for name in likenesses
    } == {(0, 1)}
    assert_given_back(result.loaded, "Ann", ann)
    assert_given_back(result.loaded, "Bob", bob)


@pytest.fixture
def sculpted(scene):
    """A couple with no keys at all, of different heights, each with clothes of their own."""
    ann = person("Ann", 0, keys=False, wardrobe=False, scale=0.92, sculpt=BELLY)
    bob = person(
        "Bob", 2, keys=False, wardrobe=False, scale=1.08, sculpt=lambda p: NOSE(p) + longer_legs(0.05)(p)
    )
    tubes("Ann_dress", ann.rig, ["Chest"], flat("Red", (0.5, 0, 0)), 0.08, sides=9)
    tubes("Bob_tunic", bob.rig, ["Hips", "Chest"], flat("Blue", (0, 0, 0.5)), 0.01, sides=14)
    tubes("Bob_hat", bob.rig, ["Head"], flat("Felt", (0.1, 0.1, 0.1)), 0.04, sides=7)
    return {"Ann": ann, "Bob": bob}


def test_sculpted_parents_are_given_back_and_their_clothes_join_the_wardrobe(sculpted):
    loaded = species_of_scene()
    for name, toy in sculpted.items():
        assert_given_back(loaded, name, toy)
    genes, people = loaded.species.genes, founders(loaded)
    assert [option.name for option in genes["outfit"].options] == ["dress", "tunic"]
    assert [(people[name].sex, people[name].genes["hat"]) for name in sculpted] == [
        ("female", "none"),
        ("male", "hat"),
    ]
    assert any("by build alone" in note.reason for note in loaded.notes)


def test_a_child_has_one_parents_nose_and_the_others_legs(sculpted):
    points = positions(sculpted["Ann"].body)
    nose = NOSE(points).any(axis=1)
    painted = sculpted["Ann"].body.vertex_groups.new(name="feature_nose")  # A tube has no landmarks.
    painted.add(
        np.flatnonzero(np.linalg.norm(points - (0, -0.09, 1.61), axis=1) < 0.1).tolist(), 0.5, "REPLACE"
    )
    painted.add(np.flatnonzero(nose).tolist(), 1, "REPLACE")
    loaded = species_of_scene()
    ann, bob = founders(loaded).values()

    def jut(genes):
        body = develop(loaded.compiled, genes, "female", 30).shapes[loaded.template.body.name]
        return body[nose, 1].min() / np.ptp(body[:, 2])

    child = ann.genes | {"nose_like_ann": 0.0, "nose_like_bob": 1.0}
    assert jut(child) == pytest.approx(jut(bob.genes), rel=0.05) != jut(ann.genes)


def test_a_vertex_group_overrides_a_region(sculpted):
    body = sculpted["Ann"].body
    belly = np.flatnonzero(np.linalg.norm(positions(body) - (0, -0.14, 1.1), axis=1) < 0.3)
    body.vertex_groups.new(name="Feature.Belly").add(belly.tolist(), 1, "REPLACE")
    loaded = species_of_scene({"parents": {"Ann": {"sex": "male"}, "Bob": {"sex": "male", "name": "Rob"}}})
    assert loaded.species.genes["belly_like_ann"].feature == "belly" and "Rob" in founders(loaded)
    assert set(loaded.template.body.keys["Ann: belly"].vertices) <= set(belly)
    assert_given_back(loaded, "Ann", sculpted["Ann"])


def test_a_stored_species_of_several_parents_reads_back_and_takes_one_more(sculpted, tmp_path):
    scene = bpy.context.scene
    by_name = find_characters(scene.objects)
    loaded = read_species(by_name, scene, Recipe())
    population = breed_population(loaded.species.genes, loaded.population, loaded.breeding, count=3, seed=1)
    species_store.save(species_store.new_species_block("Folk"), loaded.tables(), population, by_name)
    child = population[population.characters[0]]

    def body(loaded):
        own = loaded.population.by_id(child.id)
        return develop(loaded.compiled, own.genes, own.sex, own.age).shapes[loaded.template.body.name]

    again = load_species(Recipe(source=save(tmp_path / "folk.blend")))
    np.testing.assert_allclose(
        body(again), develop(loaded.compiled, child.genes, child.sex, child.age).shapes["Body"], atol=1e-6
    )

    cid = person("Cid", 4, keys=False, wardrobe=False, sculpt=bump((0.09, 0, 1.6), 0.05, (0.02, 0, 0)))
    more = register(again, cid, Cid={"sex": "male"}).loaded
    assert more.population.by_id(child.id).genes["head_like_cid"] == 0
    for name, toy in {**sculpted, "Cid": cid}.items():
        assert_given_back(more, name, toy)


def test_a_mesh_with_no_rig_breeds_and_exports(scene, tmp_path):
    bpy.ops.mesh.primitive_monkey_add(location=(3, 1, 5))
    add_key(bpy.context.object, "ear_size", lambda p: p * (0.05, 0, 0))
    bpy.ops.mesh.primitive_plane_add(size=20)
    data = inspect(save(tmp_path / "monkey.blend"))
    assert [part["name"] for part in data["parts"]] == ["Suzanne"] and data["bones"] == ["Root"]
    loaded = species_of_scene()
    points = open_in_sdk(written(loaded, grown(loaded, ear_size=1, height=1), tmp_path)).vertices()["Suzanne"]
    assert points[:, 2].min() == pytest.approx(0, abs=1e-5)
    assert np.ptp(points[:, 0]) == pytest.approx(2.734 * 1.05 * 1.12, rel=0.002)


def test_a_mirrored_parent_mixes_as_if_it_were_not(sculpted):
    plain = species_of_scene()
    sculpted["Bob"].rig.scale.x *= -1
    mirrored = species_of_scene()
    np.testing.assert_allclose(mirrored.template.body.positions, plain.template.body.positions, atol=1e-5)


def test_a_parent_in_other_units_mixes_as_if_it_were_not(sculpted):
    plain = species_of_scene()
    sculpted["Bob"].rig.scale = sculpted["Bob"].rig.scale * 100
    np.testing.assert_allclose(
        species_of_scene().template.body.positions, plain.template.body.positions, atol=1e-5
    )
