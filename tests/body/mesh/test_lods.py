"""Levels of detail."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.geometry import cast_rays
from genetic_addon.body.mesh.surface import face_normals
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from support.data import real
from support.export import exporter_of, imported, person
from support.sdk import farthest, open_in_sdk
from support.toy import make_toy, species_of_scene

PEOPLE = [person("Ada", leg_length=-0.8), person("Bo", "male", height=0.8, body_weight=1.0, outfit="full")]


@pytest.fixture(scope="module")
def loaded():
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy()
    return species_of_scene()


def triangles(opened, name):
    return sum(
        len(opened.array(primitive["indices"])) // 3 for primitive in opened.meshes[name]["primitives"]
    )


def levels(exporter, index):
    """For each part, the character's own mesh at each level."""
    character, builder, parts = exporter.scene_character(index).character, exporter.writer.surface_builder, {}
    forms = builder.forms(character)
    for surface in builder.surfaces(character, exporter.levels):
        parts.setdefault(surface.part.name, []).append(surface.developed(forms))
    return parts


def test_each_level_has_its_share_of_the_triangles_and_moves_as_the_character_does(loaded, tmp_path):
    scenes = len(bpy.data.scenes), len(bpy.data.meshes)
    exporter = exporter_of(loaded, PEOPLE, tmp_path, engine="unity", lods=(0.6, 0.3))
    assert (len(bpy.data.scenes), len(bpy.data.meshes)) == scenes
    for name in exporter.files:
        opened = open_in_sdk(tmp_path / name)
        bent = opened.worlds({"LowerArm.L": np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])})
        posed = opened.vertices(bent, {"Smile": 1})
        for level, share in ((1, 0.6), (2, 0.3)):
            coarse = f"Body_LOD{level}"
            assert triangles(opened, coarse) / triangles(opened, "Body_LOD0") == pytest.approx(
                share, abs=0.03
            )
            assert (
                np.linalg.norm(posed[coarse][:, None] - posed["Body_LOD0"], axis=2).min(axis=1).max() < 0.02
            )
        assert opened.key_names("Body_LOD1") == ["Smile"]


def test_unreal_gets_the_levels_in_groups_and_in_order(loaded, tmp_path):
    exporter = exporter_of(loaded, PEOPLE[:1], tmp_path, engine="unreal", lods=(0.6, 0.3), atlas=True)
    opened = open_in_sdk(tmp_path / exporter.files[0])
    children = [opened.gltf["nodes"][index]["name"] for index in opened.nodes["Body"]["children"]]
    assert children == list(opened.meshes) == ["Body_LOD0", "Body_LOD1", "Body_LOD2"]
    assert all(imported(tmp_path / exporter.files[0])[name].vertex_groups for name in children)


def test_godot_gets_a_file_for_each_level(loaded, tmp_path):
    exporter = exporter_of(loaded, PEOPLE[:1], tmp_path, engine="godot", lods=(0.5,))
    assert exporter.character(0).entry["lod_files"] == ["Ada.LOD1.fbx"]
    full, coarse = open_in_sdk(tmp_path / "Ada.fbx"), open_in_sdk(tmp_path / "Ada.LOD1.fbx")
    assert list(coarse.meshes) == [f"{name}_LOD1" for name in full.meshes] and coarse.bones == full.bones
    assert triangles(coarse, "Body_LOD1") < 0.55 * triangles(full, "Body")
    assert farthest(coarse.vertices()["Body_LOD1"], full.vertices()["Body"]) < 0.15


def test_flat_faces_stay_flat_and_face_their_own_way(scene):
    make_toy(wardrobe=False).body.data.shade_flat()
    coarse = levels(exporter_of(species_of_scene(), [person("Ada")], lods=(0.4,)), 0)["Body"][1]
    normals = coarse.normals[coarse.triangles]
    assert np.ptp(normals, axis=1).max() < 1e-6
    agreement = (normals[:, 0] * face_normals(coarse.positions[coarse.corners[coarse.triangles]])).sum(axis=1)
    assert np.average(agreement, weights=coarse.triangle_areas) > 0.95


def covered(points, ways, cloth):
    rays, faces = np.stack([points, ways], axis=1), cloth.corners[cloth.triangles]
    return np.isfinite(
        cast_rays(cloth.positions, faces, np.zeros(len(faces)), rays, np.ones(len(rays)), 0.03)
    )


@pytest.mark.slow
def test_on_a_real_character_seams_hold_and_skin_stays_under_the_clothes(scene):
    loaded = load_species(Recipe(source=real("makehuman/base.blend")))
    outfits = [option.name for option in loaded.species.genes["outfit"].options]
    people = [person(name, ("female", "male")[n % 2], outfit=name) for n, name in enumerate(outfits)]
    exporter = exporter_of(loaded, people, lods=(0.5, 0.2))
    for index in range(len(people)):
        parts = levels(exporter, index)
        outfit = next(own for name, own in parts.items() if name.startswith("Outfit"))
        for own in (parts["Body"], outfit):
            # A triangle with corners from both sides of a seam would cover much of the texture.
            areas = []
            for part in own:
                a, b, c = next(iter(part.uvs.values()))[part.triangles].transpose(1, 0, 2)
                areas.append(np.abs(np.linalg.det(np.stack([b - a, c - a], axis=1))).sum())
            assert areas[1:] == pytest.approx([areas[0]] * 2, rel=0.06)
        through = []
        for body, cloth in zip(parts["Body"], outfit, strict=True):
            corners = body.positions[body.corners[body.triangles]]
            normals = body.normals[body.triangles].mean(axis=1)
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            middles = corners.mean(axis=1)
            outside = covered(middles, -normals, cloth) & ~covered(middles, normals, cloth)
            through.append(body.triangle_areas[outside].sum() / body.triangle_areas.sum())
        assert max(through[1:]) < through[0] + 0.001
