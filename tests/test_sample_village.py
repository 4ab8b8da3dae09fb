"""The committed village and its chores keep the conventions that the simulation relies on."""

import re
from collections import Counter

import bpy
import numpy as np
import pytest
import zstandard
from mathutils.bvhtree import BVHTree

from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.jobs.source import sample_file
from genetic_addon.jobs.takes.clip_files import read_clip_file
from genetic_addon.life.world import World

VILLAGE, CHORES = (sample_file().with_stem(name) for name in ("village", "chores"))
STANDS = {
    "Well": 12,
    "ClayPit": 8,
    "PotteryWheel": 10,
    "Workbench": 10,
    "Market": 24,
    "Campfire": 36,
    "Bed": 170,
    "Bench": 24,
    "Boat": 12,
    "Temple": 20,
    "Altar": 3,
    "Throne": 1,
    "DatePalm": 16,
}


@pytest.fixture(scope="module")
def scenery():
    bpy.ops.wm.open_mainfile(filepath=str(VILLAGE), load_ui=False)
    found, notes = read_set(bpy.context.scene)
    assert not notes
    return found


@pytest.fixture(scope="module")
def stands(scenery):
    return np.concatenate([place.stands[:, :3] for place in scenery.places.values()])


def tree(triangles):
    corners = np.arange(3 * len(triangles)).reshape(-1, 3)
    return BVHTree.FromPolygons(triangles.reshape(-1, 3).tolist(), corners.tolist())


@pytest.mark.parametrize(("path", "limit"), [(VILLAGE, 1e6), (CHORES, 6e5)], ids=["village", "chores"])
def test_the_files_are_small_and_name_no_folder(path, limit):
    packed = path.read_bytes()
    assert len(packed) < limit
    assert not re.search(rb"/(tmp|home|root|work|opt|Users)\b", zstandard.decompress(packed))


def test_the_village_has_its_marks_and_the_present_institution(scenery):
    assert set(scenery.props) == {"Jar", "Cup", "Bread", "Spear", "Oar", "Pot", "Fish"}
    assert sum(place.goal for place in scenery.places.values()) == 3
    assert sum(place.start for place in scenery.places.values()) == 3
    assert scenery.paths
    assert scenery.institution == VILLAGE.with_name("uruk.toml").read_text(encoding="utf-8")


def test_every_kind_of_place_is_annotated_and_has_its_stands(scenery):
    counts = Counter()
    for place in scenery.places.values():
        if place.annotation:
            counts[place.name.split(".")[0]] += len(place.stands)
    assert counts == STANDS


def test_stands_are_on_the_ground_and_clear_of_obstacles_and_each_other(scenery, stands):
    ground, obstacles = tree(scenery.ground), tree(scenery.obstacles)
    assert max(ground.find_nearest(stand)[3] for stand in stands) < 0.001
    bodies = stands[:, None] + np.outer(np.linspace(0.1, 1.8, 12), (0, 0, 1))
    assert min(obstacles.find_nearest(point)[3] for point in bodies.reshape(-1, 3)) >= 0.35
    apart = np.linalg.norm(stands[:, None] - stands, axis=-1)
    assert apart[np.triu_indices(len(stands), 1)].min() >= 0.7


def test_every_stand_can_be_reached_from_beyond_the_gate(scenery):
    world = World(scenery)
    assert not world.notes
    routes = world.routes
    regions = {region for stands in world.stands.values() for region in routes.region[routes.nodes(stands)]}
    assert regions == set(routes.region[world.areas["River start"]])


@pytest.mark.slow
def test_every_chore_loops_smoothly_above_ground_on_planted_feet():
    clips, _ = read_clip_file(CHORES, [], {})
    assert set(
        re.findall(r'clip = "(\w+)"', VILLAGE.with_name("uruk_places.toml").read_text("utf-8"))
    ) <= set(clips)
    assert len(clips) == 19
    for name, clip in clips.items():
        joints, index = clip.positions, clip.skeleton.index
        assert np.abs(joints[-1] - joints[0]).max() < 0.001, name
        assert np.ptp(joints, axis=0).max() > 0.005, name
        assert np.abs(np.diff(joints, 2, axis=0)).max() < 0.08, name
        assert joints[..., 2].min() >= 0, name
        assert np.ptp(joints[:, [index["Toes.L"], index["Toes.R"]]], axis=0).max() < 0.005, name
