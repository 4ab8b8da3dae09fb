"""The Export panel's Instanced box."""

import json
import math

import bpy
import numpy as np
import pytest

from genetic_addon.blender import bulk
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.formats.instanced.binary import Y_UP
from genetic_addon.motion.retargeting.retarget import retarget
from support.instanced import array_of, index_of
from support.motion import standing, walk
from support.spawned import spawned_characters


def test_placed_characters_and_a_background_crowd_stand_where_they_do_and_play_their_takes(
    toy, addon, tmp_path
):
    skeleton = read_skeleton(toy.rig)
    for clip in (walk(), standing(0.5)):
        write_action(retarget(clip, skeleton, find_anatomy(skeleton)), toy.rig, 24)
        addon.add_action(action=clip.name)
    addon.spawn_crowd(count=1)
    (hero,) = spawned_characters()
    hero.rig.location, hero.rig.rotation_euler.z = (4, -2, 0.5), math.radians(120)
    addon.spawn_background(count=12, bodies=1)
    points = next(item for item in bpy.context.scene.objects if "background" in item.name)
    points.location, points.rotation_euler.z = (10, 0, 0), math.pi / 2
    bpy.context.view_layer.update()
    addon.export_crowd(directory=str(tmp_path), engine="GODOT", instanced=True, atlas=True)

    index, ids = index_of(tmp_path), json.loads((tmp_path / "instanced/people.json").read_bytes())["ids"]
    states = array_of(tmp_path, index["states"])
    assert index["count"] == len(set(ids[:13])) == 13 and (tmp_path / "crowd.tscn").exists()
    assert states[ids.index(hero.id), 0] == pytest.approx([4, 0.5, 2, math.radians(120)], abs=1e-3)
    others = np.delete(states, ids.index(hero.id), axis=0)
    x, y, z = bulk.read(points.data.vertices, "co", 3).T
    nearest = np.linalg.norm((np.column_stack([10 - y, x, z]) @ Y_UP.T)[:, None] - others[:, 0, :3], axis=2)
    assert nearest.min(axis=1).max() < 1e-3
    turns = bulk.read(points.data.attributes["turn"].data, "value").ravel() + math.pi / 2
    assert others[nearest.argmin(axis=1), 0, 3] == pytest.approx(turns, abs=1e-3)
    assert {index["clips"][int(clip)]["name"] for clip in others[:, 2, 0]} == {standing().name}
