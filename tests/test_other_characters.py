"""Characters and creatures by other artists, with no useful keys and every oddity of rig."""

import bpy  # noqa: F401  (It brings mathutils.)
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from support.data import real
from support.export import grown, written
from support.rigify import rigified_body
from support.sdk import open_in_sdk, rotation_matrix
from support.toy import species_of_scene

FILES = [
    *(f"characters/{name}" for name in ("CesiumMan.glb", "RobotExpressive.glb", "kaykit_rogue.glb")),
    "characters/quaternius_female_casual.fbx",
    "creatures/khronos_fox/Fox.gltf",
    *(f"creatures/m2m_{name}.glb" for name in ("horse", "dragon", "bird", "shark")),
    *(f"creatures/quaternius_{name}" for name in ("horse.blend", "dolphin.fbx", "eagle.fbx", "trex.fbx")),
]


def assert_fit_for_an_engine(loaded, opened):
    """On the ground, with one root and no scale; and a bent limb takes its end along and tears nothing."""
    rest = np.concatenate([*opened.vertices().values()])
    assert abs(rest[:, 2].min()) < 0.002
    assert not [name for name in opened.bones if name.endswith("_end")]
    assert len(opened.nodes["Armature"]["children"]) == 1
    np.testing.assert_allclose([node["scale"] for node in opened.nodes.values()], 1, atol=1e-4)
    np.testing.assert_allclose(rotation_matrix(opened.nodes["Armature"]["rotation"]), np.eye(3), atol=1e-6)

    skeleton, anatomy = loaded.template.skeleton, loaded.template.anatomy
    limb = next((limb for limb in anatomy.limbs if limb.bend is not None), None)
    joint = limb.bend if limb else anatomy.spine[-1]
    bone, turn = skeleton.names[joint], np.array(Matrix.Rotation(0.8, 3, (0.8, 0.36, 0.48)))
    posed = np.concatenate([*opened.vertices(opened.worlds({bone: turn})).values()])
    pivot = opened.worlds()[bone][:3, 3]
    size = np.ptp(rest, axis=0).max()
    rigid = np.linalg.norm(posed - (pivot + (rest - pivot) @ turn.T), axis=1) < 0.01 * size
    moved = np.linalg.norm(posed - rest, axis=1) > 0.01 * size
    assert (rigid & moved).any() and not moved.all()
    assert (np.linalg.norm(posed - pivot, axis=1) <= np.linalg.norm(rest - pivot, axis=1) + 1e-4 * size).all()
    return rest


@pytest.mark.parametrize("name", FILES)
def test_every_file_gives_a_varied_crowd(scene, tmp_path, name):
    recipe = Recipe(source=real(name), count=2)
    loaded = load_species(recipe)
    population = population_for(loaded, recipe)
    crowd = finish(export_steps(loaded, population, population.characters, recipe, tmp_path))
    first, second = (assert_fit_for_an_engine(loaded, open_in_sdk(path)) for path in crowd.files)
    assert np.ptp(first, axis=0) != pytest.approx(np.ptp(second, axis=0), rel=0.002)
    genes = loaded.species.genes
    assert {"height", "girth", "head_size"} <= {gene.name for gene in genes}
    assert any(gene.kind == "colour" for gene in genes)
    assert loaded.template.anatomy.upright == name.startswith("characters")
    if name.startswith("characters"):
        assert {"leg_length", "arm_length", "torso_length", "hand_size", "foot_size"} <= {
            g.name for g in genes
        }
        adult, child = (
            np.concatenate([*grown(loaded, age=age).shapes.values()])[:, 2].max() for age in (30, 6)
        )
        assert 0.6 < child / adult < 0.78


def test_a_generated_rigify_rig_exports_its_deforming_bones_only(scene, tmp_path):
    bones = rigified_body()
    loaded = species_of_scene()
    opened = open_in_sdk(written(loaded, grown(loaded, leg_length=1), tmp_path))
    assert set(opened.bones) - set(bones) == {"root"} and list(opened.meshes) == ["Body"]
    assert_fit_for_an_engine(loaded, opened)
