"""The clip library in the Motion panel, and the audience that plays it."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.animation.adapted_actions import playback_of
from genetic_addon.blender.spawn import instances
from genetic_addon.blender.storage import species_store, take_store
from genetic_addon.formats.instanced.binary import Y_UP
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics.keyed_random import label, numbered
from genetic_addon.jobs.audiences import Mood, cast, mingled
from genetic_addon.jobs.export.crowd import crowd_steps
from genetic_addon.jobs.progress import finish
from support.instanced import array_of, index_of
from support.spawned import inventory, spawned_characters
from support.toy import save

AS_IN_THE_PANEL = {"engine": "godot", "instanced": True, "panel_takes": True}
ONLY_CLAPPING = {"watching": 0, "clapping": 1, "cheering": 0}


def takes():
    return take_store.load(species_store.species_blocks()[0])


def audience():
    return next(filter(instances.is_background, bpy.context.scene.objects))


def bench(length):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(20, 0, 0.22), rotation=(0, 0, np.pi / 2))
    bpy.context.object.scale = length, 0.4, 0.44


def test_the_mix_follows_the_shares_and_neighbours_differ():
    shares = Mood(0.2, 0.6, 0.2, standing=0.5).shares(seated=True)
    assert shares == pytest.approx({"Sit2": 0.2, "SitClap": 0.3, "Clap": 0.3, "SitCheer": 0.1, "Cheer": 0.1})
    parts = cast(shares, 30)
    assert {name: parts.count(name) / 30 for name in shares} == pytest.approx(shares)
    places = np.array([(0.55 * x, 0.9 * y, 0) for y in range(20) for x in range(100)])
    picks = mingled(places, numbered(label("test"), np.arange(2000)), np.ones(30), 1.75).reshape(20, 100)
    assert (picks[:, 1:] == picks[:, :-1]).mean() < 0.2 / 30


def test_a_library_clip_is_added_once_and_plays_on_the_selected(toy, addon):
    addon.spawn_crowd(count=1)
    for _ in range(2):
        addon.add_library_clip(clip="walk_2")
    (take,) = takes()
    assert (take.name, take.file) == ("Walk2", "")
    assert playback_of(spawned_characters()[0].rig).take == take.key
    with pytest.raises(RuntimeError, match="Did you mean 'Cheer'"):
        addon.add_library_clip(clip="Cheers")


@pytest.mark.slow
def test_an_audience_sits_on_the_artists_bench_once_and_stays_there_after_a_refresh(toy, addon, scene):
    bench(2.6)
    options = {
        "count": 9,
        "bodies": 2,
        "stand": "Cube",
        "focus": toy.rig.name,
        "standing": 0,
        **ONLY_CLAPPING,
    }
    addon.spawn_audience(**options)
    crowd = instances.read_instances(audience())
    assert len(crowd.places) == 5
    np.testing.assert_allclose(instances.taken_seats(scene)[:, [0, 2]], [(20, 0.44)] * 5, atol=0.04)
    np.testing.assert_allclose(crowd.headings, -np.pi / 2, atol=0.2)
    assert len({playback_of(one.rig).phase for one in spawned_characters()}) == 2
    addon.solve_take()
    addon.refresh()
    assert [playback_of(one.rig).seat for one in spawned_characters()] == pytest.approx([0.44] * 2, abs=0.01)
    before = inventory(), len(takes())
    with pytest.raises(RuntimeError, match="are taken"):
        addon.spawn_audience(**options | {"standing": 1})
    assert (inventory(), len(takes())) == before


@pytest.mark.slow
def test_an_audience_on_a_plain_stand_is_exported_with_each_ones_take(toy, addon, tmp_path):
    addon.spawn_audience(count=14, bodies=2, standing=0.5, **ONLY_CLAPPING)
    item, names = audience(), {take.key: take.name for take in takes()}
    assert item.parent.name == "Stand"
    shown = instances.shown_bodies(item, spawned_characters())
    drawn = bpy.context.evaluated_depsgraph_get().object_instances
    rigs = [
        one.object.original.parent for one in drawn if one.is_instance and one.object.name.endswith("Body")
    ]
    assert rigs == [one.rig for one in shown]
    addon.export_crowd(directory=str(tmp_path), engine="GODOT", instanced=True)
    index, places = index_of(tmp_path), instances.read_instances(item).places
    states = array_of(tmp_path, index["states"])
    apart = np.linalg.norm((places @ Y_UP.T)[:, None] - states[:, 0, :3], axis=2)
    played = [index["clips"][int(clip)]["name"] for clip in states[apart.argmin(axis=1), 2, 0]]
    assert played == [names[playback_of(one.rig).take] for one in shown] and set(played) == {
        "Clap",
        "SitClap",
    }
    assert apart.min(axis=1).max() < 0.25

    source, again = save(tmp_path / "stand.blend"), tmp_path / "again"
    finish(crowd_steps(Recipe(source, genomes=tmp_path / "crowd.json", out=again, **AS_IN_THE_PANEL)))
    np.testing.assert_allclose(array_of(again, index_of(again)["states"]), states, atol=1e-4)
