"""What the Export panel adds to the command."""

import json
import math
from dataclasses import replace

import bpy
import pytest

import genetic_addon
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.blender.spawn.character_objects import all_characters
from genetic_addon.blender.storage import take_store
from genetic_addon.blender.storage.species_store import species_blocks
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.diagnostics import GeneticError
from genetic_addon.motion.retargeting.retarget import retarget
from support.folders import contents
from support.motion import walk
from support.toy import make_toy, save, shader


def test_spawned_characters_are_placed_where_they_stand_and_can_be_written_again(toy, addon, tmp_path):
    addon.spawn_crowd(count=3)
    character = next(character for character in all_characters() if character.linked)
    character.rig.location, character.rig.rotation_euler.z = (4, -2, 0.5), math.radians(120)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "town.blend"))
    addon.export_crowd(directory="//panel", engine="GODOT", lods=2, scene=True)
    data = json.loads((tmp_path / "panel/crowd.json").read_bytes())
    (placement,) = (person["placement"] for person in data["characters"] if person["id"] == character.id)
    assert placement == {"position": [4, -2, 0.5], "heading": pytest.approx(120)}
    assert (data["recipe"]["engine"], data["recipe"]["lods"]) == ("godot", [0.5, 0.25])

    bpy.ops.wm.read_homefile(use_empty=True)
    genetic_addon.crowd(recipe=tmp_path / "panel/crowd.json", out=tmp_path / "again")
    again, panel = contents(tmp_path / "again"), contents(tmp_path / "panel")
    del again["crowd.json"], panel["crowd.json"]
    assert again == panel


def test_a_name_typed_in_the_file_browser_is_a_folder(toy, addon, tmp_path):
    addon.export_crowd(directory=str(tmp_path), filename="für Unity", scope="NEW", count=1)
    assert [path.name for path in tmp_path.iterdir()] == ["für Unity"]
    assert not genetic_addon.verify(tmp_path / "für Unity")


def test_the_motion_panels_takes_are_written_again_from_the_saved_file(addon, scene, tmp_path):
    rig = make_toy(keys=False, wardrobe=False).rig
    scene.render.fps, skeleton = 30, read_skeleton(rig)
    addon.make_species()
    addon.spawn_crowd(count=1)
    stale = save(tmp_path / "stale.blend")
    write_action(retarget(walk(), skeleton, find_anatomy(skeleton)), rig, 30)
    bpy.ops.wm.save_as_mainfile(filepath=str(save(tmp_path / "town.blend")))
    addon.add_action(action="Walk")
    scene.genetic.motion.period = 1.2
    addon.add_clip_file(filepath=str(save(tmp_path / "clips.blend")))
    stored = take_store.load(species_blocks()[0])
    take_store.save(species_blocks()[0], [stored[0], replace(stored[1], file="//clips.blend")])
    bpy.ops.wm.save_mainfile()
    addon.export_crowd(directory="//panel")

    bpy.ops.wm.read_homefile(use_empty=True)
    recipe = tmp_path / "panel/crowd.json"
    genetic_addon.crowd(recipe=recipe, out=tmp_path / "again")
    again, panel = contents(tmp_path / "again"), contents(tmp_path / "panel")
    listed = json.loads((tmp_path / "again/crowd.json").read_bytes())["characters"]
    assert [take["seconds"] for take in listed[-1]["takes"]] == pytest.approx([1.2, 1], rel=0.1)
    del again["crowd.json"], panel["crowd.json"]
    assert again == panel
    with pytest.raises(GeneticError, match=r"Save the \.blend"):
        genetic_addon.crowd(stale, recipe=recipe, out=tmp_path / "stale")
    with pytest.raises(GeneticError, match="and others too"):
        genetic_addon.crowd(recipe=recipe, out=tmp_path / "both", actions="Walk")


def test_a_material_that_was_edited_since_the_last_export_is_written_again(toy, addon, tmp_path):
    addon.export_crowd(directory=str(tmp_path), scope="NEW", count=1)
    (file,) = tmp_path.glob("*.fbx")
    before = file.read_bytes(), file.stat().st_mtime_ns
    addon.export_as_set()
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before
    shader(bpy.data.materials["Skin"]).inputs["Roughness"].default_value = 0.123
    addon.export_as_set()
    assert file.read_bytes() != before[0]
