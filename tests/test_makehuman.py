"""A real character, with 210 keys and a wardrobe that has none."""

import json
from functools import cache

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from benchmarks import stock_route
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.body.develop.skin_binding import solids
from genetic_addon.body.mesh.normals import Normals
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.progress import finish
from support.data import real
from support.export import grown, written
from support.makehuman import base_stock
from support.sdk import farthest, open_in_sdk
from support.toy import evaluated

pytestmark = pytest.mark.slow

EXTREMES = {
    "child": {"sex": "female", "age": 4},
    "tall": {"sex": "male", "body_height": 0.73, "upperleg_height": 0.47, "lowerleg_height": 0.6},
    "heavy": {"sex": "female", "age": 70, "body_weight": 1, "waist_circ": 1, "hips_circ": 1, "thigh_circ": 1},
}


@pytest.fixture(scope="module")
def loaded():
    return base_stock()


def test_its_keys_make_about_80_genes_and_no_expression_is_one(loaded):
    baked = loaded.compiled.keys.keys()
    assert len(baked) == 176
    assert len(loaded.compiled.parts["Body"].expressions) == 34
    assert (
        70
        <= sum(gene.kind == "real" and gene.chromosome == "appearance" for gene in loaded.species.genes)
        <= 90
    )
    assert [len(loaded.species.genes[name].options) for name in ("outfit", "hair_style")] == [4, 4]


def test_joints_land_where_makehuman_puts_them(loaded):
    index = loaded.template.skeleton.index
    for case in json.loads(real("makehuman/base_joints.json").read_text()):
        values = np.array([case["keys"].get(name, 0) for name in loaded.compiled.keys], np.float32)
        heads = loaded.compiled.joints(values) + loaded.template.to_world[:3, 3]
        errors = [np.linalg.norm(heads[index[name]] - place) for name, place in case["joints"].items()]
        assert np.mean(errors) < 0.005 and max(errors) < 0.030, case["keys"]


def test_a_crowd_opens_in_the_sdk_dressed_and_standing_at_human_heights(loaded, tmp_path):
    recipe = Recipe(count=5, shape_keys=False)
    population = population_for(loaded, recipe)
    crowd = finish(export_steps(loaded, population, population.characters, recipe, tmp_path))
    for person, path in zip(population.individuals(population.characters), crowd.files, strict=True):
        opened = open_in_sdk(path)
        heights = np.concatenate([*opened.vertices().values()])[:, 2]
        assert abs(heights.min()) < 0.002
        assert (1.4 if person.age >= 18 else 0.7) < heights.max() < 2.05
        assert sorted(name.split("_")[0] for name in opened.meshes) == [
            "Body",
            "Eyebrows",
            "Eyes",
            "Hair",
            "Outfit",
            "Shoes",
        ]
        assert sorted(opened.bones) == sorted(loaded.template.skeleton.names) and len(opened.bones) == 53
        assert not opened.key_names("Body")
        assert "baseColorTexture" in opened.material("Human.body")["pbrMetallicRoughness"]


def test_bent_at_elbows_and_knees_it_matches_the_character_built_in_blender(loaded, tmp_path):
    character = grown(
        loaded, "male", 60, body_weight=0.7, nose_volume=0.8, upperleg_height=0.4, outfit="work"
    )
    bend = np.array(Matrix.Rotation(1.2, 3, "X"))
    turns = {"lowerarm_l": bend.T, "lowerarm_r": bend.T, "calf_l": bend, "calf_r": bend}
    opened = open_in_sdk(written(loaded, character, tmp_path))
    assert len(opened.key_names("Body")) == 34
    posed = opened.vertices(opened.worlds(turns))

    bpy.ops.wm.open_mainfile(filepath=str(real("makehuman/base.blend")))
    rig, meshes = stock_route.build(find_characters(bpy.context.scene.objects)[0], character)
    for name, turn in turns.items():
        bone = rig.pose.bones[name]
        rest = bone.bone.matrix_local.to_3x3()
        bone.matrix_basis = (rest.inverted() @ Matrix(turn.tolist()) @ rest).to_4x4()
    for name, item in meshes.items():
        with bpy.context.temp_override(object=item, active_object=item):
            bpy.ops.object.vertex_group_limit_total(group_select_mode="BONE_DEFORM", limit=4)
        assert farthest(posed[name], evaluated(item)) < 1e-4, name
    assert farthest(posed["Body"], opened.vertices()["Body"]) > 0.1


@pytest.mark.parametrize("outfit", ["casual", "work", "sport", "elegant"])
def test_skin_that_clothes_cover_stays_covered(loaded, outfit):
    body, cloth = loaded.template.parts["Body"], loaded.template.parts[f"Outfit_{outfit}"]

    normals = Normals.of(body, np.ones(len(body.face_sizes), bool))

    @cache
    def aimed(character, part):
        skin, outward = character.shapes["Body"], np.zeros((len(body.positions), 3))
        outward[body.corners] = normals(skin)[normals.fans]
        tree = BVHTree.FromPolygons(
            character.shapes[part.name].tolist(), part.corners[part.triangles].tolist()
        )
        kept = body.shown(character.masks["Body"])
        return tree, (skin + 1e-4 * outward)[kept].tolist(), outward[kept]

    def hits(character, part, direction, reach):
        """For the skin that no mask hides: whether a ray along its normal meets the part."""
        tree, starts, outward = aimed(character, part)
        rays = zip(starts, (direction * outward).tolist(), strict=True)
        return np.array([tree.ray_cast(*ray, reach)[0] is not None for ray in rays])

    # As the garment was made, some skin just touches it, or lies between a collar's layers.
    plain = grown(loaded, outfit=outfit)
    covered = hits(plain, cloth, 1, 0.03) & ~hits(plain, cloth, 1, 0.0005) & ~hits(plain, cloth, -1, 0.01)
    assert covered.sum() > 20
    for extreme, genes in EXTREMES.items():
        character = grown(loaded, outfit=outfit, **genes)
        in_sight = ~hits(character, cloth, 1, 1) & ~hits(character, body, 1, 1)
        assert not (covered & in_sight & hits(character, cloth, -1, 0.01)).any(), extreme


@pytest.mark.parametrize("extreme", EXTREMES)
def test_eyes_sit_in_their_sockets(loaded, extreme):
    plain, character = grown(loaded), grown(loaded, **EXTREMES[extreme])
    for ball in solids(loaded.template.parts["Eyes"]):
        distances = np.linalg.norm(plain.shapes["Body"][:, None] - plain.shapes["Eyes"][ball], axis=2).min(
            axis=1
        )
        lids = distances < 0.003
        before, after = (
            c.shapes["Body"][lids].mean(axis=0) - c.shapes["Eyes"][ball].mean(axis=0)
            for c in (plain, character)
        )
        assert np.linalg.norm(after - before) < 0.001
