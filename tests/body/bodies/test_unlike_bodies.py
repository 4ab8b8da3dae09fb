"""Parents whose meshes, rigs, units and rest poses differ, as the bodies of one species."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from genetic_addon import GeneticError
from genetic_addon.body.bodies.bone_pairs import paired_bones
from genetic_addon.body.bodies.compatibility import check_body_plans, family_among
from genetic_addon.body.bodies.conforming import conformed
from genetic_addon.body.develop.character import develop
from genetic_addon.body.parents.vertex_order import in_order_of
from genetic_addon.genetics import breed_population
from genetic_addon.genetics.genes import BODY
from genetic_addon.math3d.rotations import rotate, swing
from genetic_addon.math3d.vectors import units
from genetic_addon.motion.feet import leg_length
from support.toy import make_toy, positions, species_of_scene
from support.unlike import make_stranger


@pytest.fixture(scope="module")
def couple():
    """Ann is the toy with her nose key set, and Bob a stranger in centimetres. Also Ann's shape as made."""
    bpy.ops.wm.read_homefile(use_empty=True)
    ann = make_toy("Ann")
    ann.rig["sex"], nose = "female", ann.body.data.shape_keys.key_blocks["nose-length-incr"]
    nose.value = 1
    make_stranger("Bob", scale=100)
    return species_of_scene(), np.array([point.co[:] for point in nose.data]), positions(ann.body)


@pytest.fixture
def loaded(couple):
    return couple[0]


def founder(loaded, name):
    return loaded.population.by_id(loaded.lineage.ids[name])


def grown(loaded, person, **genes):
    return develop(loaded.compiled, {**person.genes, **genes}, person.sex, person.age)


def apart(one, other):
    return np.linalg.norm(one - other - np.median(one - other, axis=0), axis=1).max()


def source(loaded, name):
    return next(one for one in loaded.sources if one.name == name)


def test_a_parents_genome_gives_back_its_shape_with_its_keys_baked_in(couple):
    loaded, shaped, basis = couple
    ann = grown(loaded, founder(loaded, "Ann"))
    assert ann.body == "Ann" and apart(ann.shapes["Body"], shaped) < 1e-4 < 0.003 < apart(shaped, basis)
    assert {"Body", "Eyes", "Hair_crop", "Outfit_short"} == set(ann.shapes)
    assert list(loaded.compiled.parts["Body"].expressions) == ["Smile"]


def test_a_reposed_parent_is_given_back_when_the_crowds_rig_takes_its_pose(loaded):
    bob, raw = grown(loaded, founder(loaded, "Bob")), source(loaded, "Bob")
    skeleton, (part,) = bob.skeleton, loaded.template.bodies["Bob"].parts.values()
    own, lead = raw.skeleton.heads / 100, source(loaded, "Ann").skeleton
    turns, heads = np.tile(np.eye(3), (len(skeleton), 1, 1)), skeleton.heads.copy()
    for arm, theirs in zip(loaded.template.anatomy.limbs_of("arm"), raw.anatomy.limbs_of("arm"), strict=True):
        wanted = units(np.diff(own[list(theirs.chain)], axis=0))
        bones = units(np.diff(skeleton.heads[list(arm.chain)], axis=0))
        np.testing.assert_allclose(bones, units(np.diff(lead.heads[list(arm.chain)], axis=0)), atol=1e-5)
        upper = swing(wanted[0], bones[0])
        lower = swing(upper @ wanted[1], bones[1]) @ upper
        turns[list(arm.chain)] = upper.T, lower.T, lower.T
        heads[list(arm.chain)] += (
            own[list(theirs.chain)] - own[theirs.chain[0]] - heads[list(arm.chain)] + heads[arm.chain[0]]
        )
    places = rotate(turns[part.joints], bob.shapes[part.name][:, None] - skeleton.heads[part.joints])
    posed = np.einsum("nk,nka->na", part.weights, places + heads[part.joints])
    assert apart(posed, raw.body.positions / 100) < 1e-4 < 0.1 < apart(bob.shapes[part.name], posed)


def test_bones_that_only_one_rig_has_give_their_skin_to_those_that_carry_them(loaded):
    raw, (part,) = source(loaded, "Bob"), loaded.template.bodies["Bob"].parts.values()
    names = np.array(loaded.template.skeleton.names)[part.joints[:, 0]]
    whole = raw.body.weights[:, 0] == 1
    heirs = dict(zip(np.array(raw.skeleton.names)[raw.body.joints[whole, 0]], names[whole], strict=True))
    assert (heirs["lowerarm_twist_l"], heirs["skirt"], heirs["skull"]) == ("LowerArm.L", "Hips", "Head")
    assert (heirs["spine_01"], heirs["spine_02"], heirs["calf_r"]) == ("Hips", "Chest", "LowerLeg.R")
    np.testing.assert_allclose(part.weights.sum(axis=1), 1, atol=1e-6)


def test_bones_that_a_body_lacks_lie_between_its_own(loaded):
    ann, bob = source(loaded, "Ann"), replace(source(loaded, "Bob"), metres_per_unit=0.01)
    skeleton = conformed(ann, bob).skeleton
    assert skeleton.names == bob.skeleton.names and len(paired_bones(ann, bob)) == len(ann.skeleton)
    heights = skeleton.heads[[skeleton.index[name] for name in ("pelvis", "spine_01", "spine_02")], 2]
    assert heights[[0, 2]] == pytest.approx([90, 110], abs=1e-3) and 92 < heights[1] < 108
    assert not skeleton.deforms[skeleton.index["skirt"]]


def test_children_wear_the_body_of_their_own_sex_on_one_skeleton(loaded):
    crowd = breed_population(loaded.species.genes, loaded.population, loaded.breeding, count=12, seed=1)
    children = [(person.sex, grown(loaded, person)) for person in crowd.individuals(crowd.characters)]
    assert {(sex, child.body) for sex, child in children} == {("female", "Ann"), ("male", "Bob")}
    for _, child in children:
        assert child.skeleton.names == loaded.template.skeleton.names
        assert child.shapes.keys() <= loaded.template.bodies[child.body].parts.keys()


def test_a_daughter_with_her_fathers_leg_gene_has_longer_legs(loaded):
    ann, bob = founder(loaded, "Ann"), founder(loaded, "Bob")
    legs = [
        leg_length(grown(loaded, ann, leg_length=one.genes["leg_length"]).skeleton, loaded.template.anatomy)
        for one in (ann, bob)
    ]
    assert legs[1] > 1.02 * legs[0]


def test_a_body_of_the_other_sex_is_never_worn(loaded):
    assert develop(loaded.compiled, {BODY: "Ann"}, "male", 30).body == "Bob"


def test_each_body_has_its_own_materials_and_wardrobe(loaded):
    ann, bob = loaded.template.each_body
    assert not ann.materials.keys() & bob.materials.keys() and "Skin" in ann.materials
    assert "ann_hair_style" in loaded.species.genes and "hair_style" not in loaded.species.genes


def test_what_was_changed_or_cannot_be_inherited_is_said(loaded):
    said = " ".join(note.reason for note in loaded.notes if note.subject == "Bob")
    assert all(words in said for words in ("0.01 times its size", "rest pose of 'Ann'", "no features"))


def test_another_body_plan_is_pointed_to_creature_crossing_or_left_out_of_a_family(loaded):
    ann, bob = loaded.sources
    legs = tuple(replace(limb, kind="leg") for limb in bob.anatomy.limbs)
    horse = replace(bob, name="Horse", anatomy=replace(bob.anatomy, limbs=legs, upright=False))
    with pytest.raises(GeneticError, match=r"'Ann' stands upright.*'Horse' has 4 legs.*creature crossing"):
        check_body_plans([ann, horse])
    family, (warning,) = family_among([ann, horse, bob])
    assert family == [ann, bob] and warning.subject == "Horse"


def test_one_mesh_in_another_vertex_order_is_recognised(loaded):
    part = source(loaded, "Ann").body
    order = np.random.default_rng(0).permutation(len(part.positions))
    places = np.argsort(order)
    shuffled = replace(
        part,
        positions=part.positions[order] * 1.1,
        corners=places[part.corners],
        joints=part.joints[order],
        weights=part.weights[order],
        keys={name: replace(key, vertices=places[key.vertices]) for name, key in part.keys.items()},
        masks={},
    )
    # The toy's UVs are a front view, in which a back vertex lies on a front one.
    seams = {"UVMap": part.shown_uvs + (part.positions[part.corners, 1:2] * 0.37).astype(np.float32)}
    found = in_order_of(replace(part, uvs=seams), replace(shuffled, uvs=seams))
    np.testing.assert_allclose(found.positions, part.positions * 1.1)
    np.testing.assert_array_equal(found.keys["Smile"].dense(len(order)), part.keys["Smile"].dense(len(order)))
    np.testing.assert_array_equal(found.normals, part.normals)
    assert in_order_of(part, replace(shuffled, corners=np.roll(shuffled.corners, 1))) is None
