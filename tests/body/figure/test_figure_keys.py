"""Build and age reshape a humanoid that has no keys for them."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.bindings import AGE, KeyBinding
from genetic_addon.body.develop.character import develop
from genetic_addon.body.figure import changes
from genetic_addon.body.figure.keys import with_figure
from genetic_addon.body.mesh.parts import Key
from genetic_addon.body.mesh.surface import area_normals
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.motion.adaptation import adapt, prepare_clip
from genetic_addon.motion.cycles import analysed
from support.data import real
from support.figures import compiled, figure, species_of
from support.motion import walk

BUILD = ("weight", "muscle", "shoulder_width", "waist_width", "hip_width")
EXTREMES = [(3, 0), (90, 0), (30, -1), (30, 1), (90, 1), (90, -1)]
HIPS, WAIST, CHEST = 2, 9, 16
"""Rings of the top."""


@pytest.fixture(scope="module")
def people():
    return compiled(figure(arm_drop=1.3))


def rings(character, part="Top"):
    return character.shapes[part].reshape(-1, 16, 3)


def girths(character):
    """(rings, 2): width and depth."""
    return np.ptp(rings(character)[..., :2], axis=1)


def joint(character, name):
    return character.skeleton.heads[character.skeleton.index[name]]


def height(character):
    return character.shapes["Head"][:, 2].max()


@pytest.mark.parametrize("age", [20, 40])
def test_a_young_adult_with_neutral_genes_is_as_made(people, age):
    for name, shape in develop(people, {}, "", age).shapes.items():
        assert shape == pytest.approx(people.template.parts[name].positions, abs=1e-6)


def test_women_gain_on_the_hips_and_men_on_the_belly(people):
    woman, man = (
        girths(develop(people, {"weight": 1}, sex, 30)) / girths(develop(people, {}, sex, 30))
        for sex in ("female", "male")
    )
    assert woman[HIPS, 0] > man[HIPS, 0] + 0.05 > 1.1
    assert man[WAIST, 1] > woman[WAIST, 1] + 0.1 > 1.35


@pytest.mark.parametrize(
    ("gene", "ring"), [("hip_width", HIPS), ("waist_width", WAIST), ("shoulder_width", 21)]
)
def test_a_width_changes_its_own_part_most_and_leaves_the_head(people, gene, ring):
    before, after = develop(people, {}, "", 30), develop(people, {gene: 1}, "", 30)
    gain = (girths(after) - girths(before))[:, 0]
    assert gain[ring] > max(0.03, 0.9 * gain.max())
    assert after.shapes["Head"] == pytest.approx(before.shapes["Head"], abs=2e-3)


def test_a_child_has_no_waist_a_flat_chest_and_a_large_head(people):
    adult, child = (develop(people, {}, "female", age) for age in (30, 6))

    def shape(one):
        front = -rings(one)[..., 1].min(axis=1)
        head = np.ptp(one.shapes["Head"][:, 2])
        return girths(one)[WAIST, 0] / girths(one)[HIPS, 0], front[CHEST] / front[WAIST], height(one) / head

    assert shape(adult)[0] < 0.8 and shape(child)[0] > 0.88
    assert shape(adult)[1] > 1.4 and shape(child)[1] < 1.05
    assert shape(adult)[2] > 7.5 and 5.5 < shape(child)[2] < 6.5
    assert height(child) == pytest.approx(1.16, abs=0.06)


def test_the_old_stoop_and_shrink_but_look_ahead(people):
    young, old = (develop(people, {}, "", age) for age in (30, 85))
    assert 0.04 < height(young) - height(old) < 0.12
    assert girths(old)[WAIST, 0] > 1.05 * girths(young)[WAIST, 0]
    moved = (old.shapes["Head"] - young.shapes["Head"])[
        young.shapes["Head"][:, 2] > joint(young, "Head")[2] + 0.04
    ]
    assert moved[:, 1].max() < -0.1 and np.ptp(moved, axis=0).max() < 1e-3
    assert joint(old, "Head") - joint(young, "Head") == pytest.approx(moved[0], abs=0.005)


def test_the_stoop_lasts_through_a_walk(people):
    prepared, index = prepare_clip(analysed(walk()), people.template), people.template.skeleton.index
    young, old = (adapt(prepared, develop(people, {}, "", age)) for age in (30, 85))
    lead = [
        one.clip.positions[:, index["Hips"], 1] - one.clip.positions[:, index["Head"], 1]
        for one in (young, old)
    ]
    assert not old.unmet and (lead[1] - lead[0]).min() > 0.1


@pytest.mark.parametrize(("age", "build"), EXTREMES)
def test_nothing_folds_layers_keep_their_order_and_a_prop_its_shape(people, age, build):
    character = develop(people, dict.fromkeys(BUILD, build), "female", age)
    assert folded_share(people, character) == 0
    inner, outer = rings(character), rings(character, "Coat")
    assert (np.einsum("rsa,rsa->rs", outer - inner, inner - inner.mean(axis=1, keepdims=True)) > 0).all()
    sword = np.column_stack(
        [people.template.parts["Sword"].positions, np.ones(len(character.shapes["Sword"]))]
    )
    assert np.linalg.lstsq(sword, character.shapes["Sword"], rcond=None)[1].max() < 1e-6


def test_hanging_arms_make_room_for_wide_hips(people):
    def gap(genes):
        character = develop(people, genes, "female", 30)
        return joint(character, "LeftHand")[0] - girths(character)[HIPS, 0] / 2

    assert gap({"weight": 1, "hip_width": 1, "shoulder_width": -1}) > gap({}) - 0.005


def test_the_keys_do_not_depend_on_the_unit(people):
    small = figure(arm_drop=1.3, unit=0.01)
    for name, moves in people.template.joint_keys.items():
        assert small.joint_keys[name] * 0.01 == pytest.approx(moves, abs=1e-4)


def test_the_artists_own_keys_come_first(people):
    top = people.template.parts["Top"]
    key = Key(*Key.sparse(top.positions * (0.2, 0.2, 0)))
    parts = {**people.template.parts, "Top": replace(top, keys={**top.keys, "Fat": key, "Old": key})}
    species = species_of(replace(people.template, parts=parts))
    aged = {name for binding in species.bound(KeyBinding) if binding.gene == AGE for name in binding.keys}
    assert "weight" not in species.genes and "muscle" in species.genes
    assert changes.CHILD in aged and changes.STOOP not in aged


def test_a_body_that_is_not_upright_gets_none(people):
    animal = replace(people.template, anatomy=replace(people.template.anatomy, upright=False))
    assert with_figure(animal) is animal


def folded_share(species, character):
    """The share of the surface that has turned over."""
    folded = total = 0.0
    for name, shape in character.shapes.items():
        part = species.template.parts[name]
        faces = part.corners[part.triangles]
        turned = (area_normals(part.positions[faces]) * area_normals(shape[faces])).sum(axis=1) < 0
        folded, total = folded + part.triangle_areas[turned].sum(), total + part.triangle_areas.sum()
    return folded / total


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quaternius_modular/women_Formal.glb", "vrm/Godette.vrm"])
def test_a_real_character_does_not_fold_or_open_at_its_seams(scene, name):
    species = load_species(Recipe(source=real(f"people/{name}"))).compiled
    for age, build in EXTREMES:
        character = develop(species, dict.fromkeys(BUILD, build), "female", age)
        assert folded_share(species, character) < 1e-3
        for label, shape in character.shapes.items():
            welded = species.template.parts[label].welded
            one_of_each = np.zeros((welded.max() + 1, 3))
            one_of_each[welded] = shape
            assert np.abs(shape - one_of_each[welded]).max() < 1e-3
