"""Exporting from a source that has lost a texture."""

import json

import bpy
import pytest

from genetic_addon import GeneticError, api
from genetic_addon.body.template import MissingTexture
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.progress import finish
from support.export import paint, plain
from support.folders import contents
from support.toy import flat, make_toy, save, shader, species_of_scene


@pytest.fixture
def export(scene, tmp_path):
    """Exports a toy whose skin and badge have a texture each, and whose roughness has one too."""
    body = make_toy(wardrobe=False).body.data
    body.materials.append(badge := flat("Badge", (0, 0, 1)))
    body.polygons[0].material_index = 1
    rough = paint(badge, plain(90, 90, 90), tmp_path / "rough.png")
    badge.node_tree.links.new(rough.outputs["Color"], shader(badge).inputs["Roughness"])
    paint(badge, plain(20, 20, 200), tmp_path / "badge.png")
    paint(bpy.data.materials["Skin"], plain(200, 150, 120), tmp_path / "skin.png")
    source = save(tmp_path / "toy.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    return lambda **more: api.crowd(source, out=tmp_path / "out", **{"count": 1, **more})


@pytest.mark.parametrize("settings", [{}, {"atlas": True}, {"file_format": "glb"}], ids=str)
def test_a_crowd_keeps_its_textures_when_the_source_loses_one(export, tmp_path, settings):
    export(**settings)
    before = contents(tmp_path / "out")
    (tmp_path / "badge.png").rename(tmp_path / "moved.png")
    with pytest.raises(GeneticError, match=r"missing badge\.png of Badge.*Restore.*--overwrite"):
        export(**settings)
    assert contents(tmp_path / "out") == before
    (tmp_path / "moved.png").rename(tmp_path / "badge.png")
    assert export(**settings).kept == 1


def test_a_texture_that_was_missing_already_is_only_warned_of(export, tmp_path):
    (tmp_path / "badge.png").unlink()
    for settings in ({}, {}, {"atlas": True, "count": 2}):
        assert any("badge.png is missing" in str(warning) for warning in export(**settings).warnings)
    (tmp_path / "skin.png").unlink()
    with pytest.raises(GeneticError, match=r"missing skin\.png of Skin, so"):
        export()
    export(overwrite=True)
    assert not (tmp_path / "out/textures").exists() and export().kept == 1


def test_a_texture_that_is_never_exported_may_go_missing(export, tmp_path):
    export(file_format="glb")
    (tmp_path / "rough.png").unlink()
    assert any("rough.png is missing" in str(warning) for warning in export(file_format="glb").warnings)


def test_a_crowd_that_does_not_list_what_it_lacked_is_continued(export, tmp_path):
    """Version 0.2.0 wrote such crowds."""
    (tmp_path / "badge.png").unlink()
    manifest = export().manifest
    data = json.loads(manifest.read_bytes())
    assert data.pop("missing_textures") == ["badge.png of Badge"]
    manifest.write_text(json.dumps({key: data[key] for key in data if key != "checksum"}))
    assert export().kept == 1


def test_the_textures_of_a_set_are_kept_too(scene, tmp_path):
    make_toy(wardrobe=False)
    loaded, recipe = species_of_scene(), Recipe(count=1)
    population = population_for(loaded, recipe)

    def export(**more):
        finish(export_steps(loaded, population, population.characters, recipe, tmp_path, **more))

    export(extras={"set.fbx": b"set", "set_textures/wall.png": b"wall"})
    lost = MissingTexture("warning", "Wall", "a texture is missing.", texture="wall.png of Wall")
    with pytest.raises(GeneticError, match=r"missing wall\.png of Wall"):
        export(extras={"set.fbx": b"bare"}, extra_notes=[lost])
    assert (tmp_path / "set_textures/wall.png").read_bytes() == b"wall"
