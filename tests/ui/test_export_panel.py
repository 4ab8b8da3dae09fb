"""What the Export panel adds to the command."""

import json
import math

import bpy
import pytest

import genetic_addon
from genetic_addon.blender.cast import all_actors
from support.folders import contents


def test_spawned_characters_are_placed_where_they_stand_and_can_be_written_again(toy, addon, tmp_path):
    addon.spawn_crowd(count=3)
    actor = next(actor for actor in all_actors() if actor.linked)
    actor.rig.location, actor.rig.rotation_euler.z = (4, -2, 0.5), math.radians(120)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "town.blend"))
    addon.export_crowd(directory="//panel", engine="GODOT", lods=2, scene=True)
    data = json.loads((tmp_path / "panel/crowd.json").read_bytes())
    (placement,) = (person["placement"] for person in data["characters"] if person["id"] == actor.id)
    assert placement == {"position": [4, -2, 0.5], "heading": pytest.approx(120)}
    assert (data["recipe"]["engine"], data["recipe"]["lods"]) == ("godot", [0.5, 0.25])

    bpy.ops.wm.read_homefile(use_empty=True)
    genetic_addon.crowd(recipe=tmp_path / "panel/crowd.json", out=tmp_path / "again")
    again, panel = contents(tmp_path / "again"), contents(tmp_path / "panel")
    del again["crowd.json"], panel["crowd.json"]
    assert again == panel
