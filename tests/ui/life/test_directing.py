"""Directing from the panels: zones, presets, and the parts of single agents."""

import json

import bpy
import numpy as np
import pytest

from genetic_addon import simulate
from genetic_addon.blender.animation.adapted_actions import digest
from genetic_addon.blender.simulation import parts
from genetic_addon.blender.simulation.marks import shown_mark
from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.diagnostics import GeneticError
from genetic_addon.life.direction.presets import PRESETS
from genetic_addon.life.direction.zones import Activity
from genetic_addon.life.navigation.plane import ahead, as_points
from genetic_addon.life.walkers import walkers
from genetic_addon.life.world import World
from support.sets import people
from support.spawned import choose, spawned_characters


def cube(location, scale):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    bpy.context.object.scale = scale
    return bpy.context.object


def test_a_zones_fields_reach_the_simulation_in_metres(addon, toy, scene):
    scene.unit_settings.scale_length, scene.cursor.location = 0.01, (300, 0, 0)
    target = cube((0, 900, 0), (9, 9, 9))
    addon.add_zone(activity="watch")
    fields = scene.genetic.zone
    fields.share, fields.capacity, fields.focus = 40, 7, target.name
    target.name = "Renamed"
    zone = read_set(scene)[0].zones["Watch"]
    assert zone.activity == Activity("watch", 0.4, 7) and zone.focus[0] == pytest.approx([0, 9, 0])
    assert zone.shape.reshape(-1, 3).max(axis=0) == pytest.approx([6, 2, 0], abs=1e-4)


def test_a_bench_becomes_an_obstacle_with_seats_and_a_zone_over_it_finds_them_too(addon, toy, scene):
    choose(bench := cube((0, 0, 0.22), (2, 0.4, 0.44)))
    addon.set_activity(activity="sit")
    addon.add_zone(activity="sit")
    own, over = (zone.seats for zone in read_set(scene)[0].zones.values())
    assert shown_mark(bench) == "obstacle" and own[:, 2] == pytest.approx([0.44] * 3, abs=0.01)
    assert over == pytest.approx(own)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("activity", "tlak", "talk"),
        ("activity", "march", "not a curve"),
        ("activity", "clip", "names none"),
        ("share", 30, "0 to 1"),
        ("capacity", 1.5, "whole number"),
        ("focus", "Nothing", "no object"),
    ],
)
def test_a_zone_that_makes_no_sense_is_refused_by_name(scene, key, value, words):
    scene.collection.objects.link(item := bpy.data.objects.new("Odd", None))
    item["genetic_activity"], item[f"genetic_{key}"] = "stand", value
    with pytest.raises(GeneticError, match=f"'Odd'.*{words}"):
        read_set(scene)


@pytest.mark.slow
@pytest.mark.parametrize("own_set", [False, True])
def test_each_preset_replaces_the_last_and_puts_the_crowd_in_view(addon, toy, scene, own_set):
    own = []
    if own_set:
        bpy.ops.mesh.primitive_plane_add(size=36, location=(100, 0, 5))
        own = [bpy.context.object, cube((100, 17, 9), (36, 1, 8)), cube((104, 3, 6), (2, 2, 2))]
    for preset in PRESETS:
        addon.use_preset(preset=preset)
        scenery, notes = read_set(scene)
        starts = np.array(walkers(world := World(scenery), people(40), 1)[1])
        eye, way = scene.camera.location, -ahead(scene.camera.rotation_euler.z)
        seen = (
            np.abs(np.angle((as_points(starts) - complex(eye.x, eye.y)) / way)) < scene.camera.data.angle / 2
        )
        assert seen.mean() > 0.55 and eye.z == pytest.approx(1.6 + 5 * own_set), preset
        assert not notes and not [note for note in world.notes if note.grade == "warning"]
    assert [shown_mark(item) for item in own] == ["ground", "obstacle", "obstacle"][: len(own)]
    assert sorted(scenery.zones) == ["Cheer", "March", "Watch"] and ("Paving" in scene.objects) != own_set


@pytest.fixture
def baked(addon, toy):
    bpy.ops.mesh.primitive_plane_add(size=20)
    addon.mark_set(mark="ground")
    addon.add_zone(activity="stroll")
    addon.simulate(count=3, minutes=0.04)
    return [character.rig for character in spawned_characters()]


def keys(rigs):
    return [digest(rig.animation_data.action) for rig in rigs]


@pytest.mark.slow
def test_one_agent_changes_while_the_others_stay_as_they_are(baked, addon, scene):
    hero, *others = baked
    before, track = keys(baked), parts.recording_of(hero).track
    choose(hero)
    addon.play_part(clip="Run", walk=True)
    assert keys([hero]) != before[:1] and np.array_equal(parts.recording_of(hero).track, track)
    scene.cursor.location = (7, 7, 0)
    addon.send_to()
    assert np.abs(parts.recording_of(hero).track[:, 1:3] - 7).max() < 1 and keys(others) == before[1:]
    with pytest.raises(RuntimeError, match="no zone"):
        addon.send_to(place="Plane.009")
    assert parts.shown_part(hero) == {"place": "Mark", "walk": "Run"}


@pytest.mark.slow
def test_a_pin_outlasts_another_seed_in_the_panel_and_on_the_command_line(baked, addon, tmp_path):
    choose(hero := baked[0])
    addon.pin_part()
    before, track, id = keys([hero]), parts.recording_of(hero).track, hero["genetic_character"]["id"]
    addon.simulate(seed=5)
    assert keys([hero]) == before and len(spawned_characters()) == 3
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"), copy=True)
    life = simulate(tmp_path / "set.blend", out=tmp_path / "out", count=3, seed=9, minutes=0.04, bake=False)
    agents = {agent["id"]: agent for agent in json.loads(life.log.read_text())["agents"]}
    assert len(agents) == 3 and np.array(agents[id]["track"]) == pytest.approx(track[::2, :4], abs=1e-3)


@pytest.mark.slow
def test_a_shot_is_exported_from_its_own_panel_and_the_other_export_says_so(baked, addon, tmp_path, capfd):
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0, 0, 1))  # It stands where the template does.
    addon.mark_set(mark="obstacle")
    addon.export_crowd(directory=str(tmp_path / "still"))
    said = capfd.readouterr().out
    assert "To export the shot" in said and "not attached" not in said
    addon.simulate(directory=str(tmp_path / "shot"), engine="GODOT")
    played = (tmp_path / "shot/crowd.tscn").read_text("utf-8")
    assert "scene.fbx" in played and "set.fbx" in played
    addon.simulate(directory=str(tmp_path / "many"), instanced=True)
    assert "set.fbx" in (tmp_path / "many/crowd.tscn").read_text("utf-8")
    assert "tracks" in json.loads((tmp_path / "many/instanced/index.json").read_bytes())
