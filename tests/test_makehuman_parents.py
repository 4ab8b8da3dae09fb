"""Six real people who share a topology and nothing else."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.body.develop.character import develop
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import breed_population
from genetic_addon.jobs.loaded_species import load_species, read_species
from support.data import real
from support.export import shown, written
from support.sdk import farthest, open_in_sdk
from support.toy import evaluated

pytestmark = pytest.mark.slow

FEATURES = {"nose": "nose-", "mouth": "mouth-", "eyes": "-eye-", "ears": "-ear-", "jaw": "chin-"}


@pytest.fixture(scope="module")
def loaded():
    return load_species(Recipe(source=real("makehuman/parents.blend")))


@pytest.fixture(scope="module")
def places():
    """Where each feature is, by MakeHuman's own keys on the same vertices, which the add-on never sees."""
    with bpy.data.libraries.load(str(real("makehuman/base.blend"))) as (_, wanted):
        wanted.objects = ["Body"]
    blocks = wanted.objects[0].data.shape_keys.key_blocks

    def points(block):
        values = np.empty(3 * len(block.data), np.float32)
        block.data.foreach_get("co", values)
        return values.reshape(-1, 3)

    basis, found = points(blocks[0]), {}
    for feature, mark in FEATURES.items():
        own = [block for block in blocks if mark in block.name and not block.name.startswith("expr")]
        moves = sum(np.linalg.norm(points(block) - basis, axis=1) for block in own)
        found[feature] = np.flatnonzero(
            (moves > 0.4 * moves.max()) & ((basis[:, 0] > 0) | (feature not in ("eyes", "ears")))
        )
    return found


def body(loaded, person, sex=None):
    return develop(loaded.compiled, person.genes, sex or person.sex, 30).shapes[loaded.template.body.name]


def nearest_founder(shape, founders, vertices):
    """By the feature's shape alone, wherever it lies and however large its owner is."""

    def form(points):
        centred = points[vertices] - points[vertices].mean(axis=0)
        return centred / np.linalg.norm(centred)

    return min(founders, key=lambda id: np.linalg.norm(form(shape) - form(founders[id])))


def test_each_parents_own_genome_gives_back_that_parent_dressed(loaded):
    bpy.ops.wm.open_mainfile(filepath=str(real("makehuman/parents.blend")))
    sexes = {}
    for person in loaded.population:
        sexes[person.name] = person.sex
        character = develop(loaded.compiled, person.genes, person.sex, person.age)
        own = {item.name.split(".", 1)[1]: evaluated(item) for item in bpy.data.objects[person.name].children}
        ours = {
            loaded.template.parts[name].title: shown(loaded, character, name) for name in character.shapes
        }
        assert ours.keys() == own.keys()
        shift = own["body"].mean(axis=0) - ours["body"].mean(axis=0)
        for name, points in own.items():
            assert farthest(ours[name] + shift, points) < 0.001, (person.name, name)
    assert [name for name, sex in sexes.items() if sex == "female"] == ["Ada", "Chie", "Elin"]


def test_each_feature_of_a_child_is_nearest_to_a_true_parents(loaded, places):
    people = breed_population(loaded.species.genes, loaded.population, loaded.breeding, count=100, seed=1)
    founders = {sex: {p.id: body(loaded, p, sex) for p in loaded.population} for sex in ("female", "male")}
    hits = dict.fromkeys(places, 0)
    for child in people.individuals(people.characters):
        shape = body(loaded, child)
        for feature, vertices in places.items():
            hits[feature] += nearest_founder(shape, founders[child.sex], vertices) in child.parents
    assert min(hits.values()) >= 90, hits


def test_mixed_children_have_no_seams_or_lumps(loaded):
    """No edge is stretched or squeezed a quarter and a millimetre beyond what it is in some founder."""
    part = loaded.template.body
    edges = part.corners[part.triangles[:, :2]]
    edges = edges[part.without_helpers(part.enabled_masks)[edges[:, 0]]]

    def lengths(shape):
        own = np.linalg.norm(shape[edges[:, 0]] - shape[edges[:, 1]], axis=1)
        return own * 1.7 / np.ptp(shape[:, 2])

    known = np.array([lengths(body(loaded, p, sex)) for p in loaded.population for sex in ("female", "male")])
    people = breed_population(loaded.species.genes, loaded.population, loaded.breeding, count=12, seed=2)
    for child in people.individuals(people.characters):
        own = lengths(body(loaded, child))
        assert np.maximum(own - 1.25 * known.max(axis=0), 0.75 * known.min(axis=0) - own).max() < 0.001


def test_a_childs_skin_is_a_blend_of_the_parents_textures(loaded, tmp_path):
    ada, ben = loaded.population[0], loaded.population[1]
    people = breed_population(loaded.species.genes, [ada, ben], loaded.breeding, count=1, seed=1)
    child = people[people.characters[0]]
    character = develop(loaded.compiled, child.genes, child.sex, child.age)
    assert 0.2 < child.genes["skin_like_ben"] < 0.8
    material = loaded.template.body.materials[0]
    pictures = [
        develop(loaded.compiled, p.genes, p.sex, 30).looks[material].base_colour() for p in (ada, ben)
    ]
    theirs = loaded.sources[1].materials[loaded.sources[1].body.materials[0]].base_colour()
    assert np.abs(pictures[1] - theirs).mean() < 0.01
    assert pictures[0].mean() < character.looks[material].base_colour().mean() < pictures[1].mean()
    opened = open_in_sdk(written(loaded, character, tmp_path))
    assert abs(np.concatenate([*opened.vertices().values()])[:, 2].min()) < 0.002
    assert "baseColorTexture" in opened.material(material)["pbrMetallicRoughness"]


def test_with_one_couple_about_half_the_daughters_have_the_fathers_nose(places):
    bpy.ops.wm.open_mainfile(filepath=str(real("makehuman/parents.blend")))
    scene = bpy.context.scene
    couple = [figure for figure in find_characters(scene.objects) if figure.anchor.name in ("Chie", "Dayo")]
    loaded = read_species(couple, scene, Recipe())
    people = breed_population(loaded.species.genes, loaded.population, loaded.breeding, count=200, seed=1)
    founders = {person.sex: body(loaded, person) for person in loaded.population}
    daughters = [child for child in people.individuals(people.characters) if child.sex == "female"]
    fathers = [
        nearest_founder(body(loaded, child), founders, places["nose"]) == "male" for child in daughters
    ]
    assert 0.38 < np.mean(fathers) < 0.62
