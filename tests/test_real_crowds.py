"""Every real character, alone, gives a crowd that stands and walks in Autodesk's SDK, Blender and Godot."""

import json

import bpy
import numpy as np
import pytest

from genetic_addon import api
from support.data import DATA, real
from support.export import imported
from support.godot import Project, job
from support.motion import played_in_sdk
from support.sdk import open_in_sdk

pytestmark = pytest.mark.slow

BUST = "LeePerrySmith"
FILES = {
    path.stem: path
    for folder in ("people", "characters")
    for path in sorted((DATA / folder).rglob("*"))
    if path.suffix in (".glb", ".fbx", ".vrm") and "meshopt" not in path.name
}
WALKERS = [name for name in FILES if name != BUST]


@pytest.fixture(scope="module")
def crowds(tmp_path_factory):
    """The project, and by name: one character's file, and its entry in crowd.json."""
    project, found = Project(tmp_path_factory.mktemp("godot")), {}
    for name, path in FILES.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        clips = [real("mocap/Male1_B3_Walk.bvh")] * (name != BUST)
        crowd = api.crowd(
            path,
            count=1,
            clips=clips,
            engine="godot",
            shape_keys=False,
            bone_names="humanoid" * (name != BUST),
            out=project.folder / name,
        )
        (entry,) = json.loads(crowd.manifest.read_text("utf-8"))["characters"]
        assert not [note for note in crowd.warnings if "Male1" in note.subject]
        found[name] = crowd.files[0], entry
    return project, found


@pytest.fixture(scope="module")
def in_godot(crowds):
    bones = ["LeftUpperLeg"]
    seen = crowds[0].imported().play(*(job(f"{name}/crowd.tscn", 3, bones) for name in FILES))
    return {name: next(iter(models.values())) for name, models in zip(FILES, seen, strict=True)}


def assert_it_walks(thigh, seconds, entry):
    """`thigh` is (frames, 4, 4): it swings, stays level, and moves ahead at the take's speed."""
    swing = np.arccos(((np.einsum("fab,ab->f", thigh[:, :3, :3], thigh[0, :3, :3]) - 1) / 2).clip(-1, 1))
    assert swing.max() > np.radians(15) and np.ptp(thigh[:, 2, 3]) < 0.2 * thigh[0, 2, 3]
    assert (thigh[0, 1, 3] - thigh[-1, 1, 3]) / seconds == pytest.approx(entry["takes"][0]["speed"], rel=0.15)


def test_the_real_characters_are_there():
    real("people/valid")
    assert len(FILES) >= 24


@pytest.mark.parametrize("name", FILES)
def test_in_the_sdk(crowds, name):
    file, entry = crowds[1][name]
    opened = open_in_sdk(file)
    heights = np.concatenate([*opened.vertices().values()])[:, 2]
    assert abs(np.percentile(heights, 0.2)) < 0.02 * heights.max()
    if name != BUST:
        times, poses = played_in_sdk(opened, "Male1_B3_Walk", ["LeftUpperLeg"])
        assert_it_walks(poses[:, 0], times[-1], entry)


@pytest.mark.parametrize("name", WALKERS)
def test_in_blender(crowds, name):
    file, entry = crowds[1][name]
    objects, thigh, lowest = imported(file, "python"), [], []
    rig = objects["Armature"]
    for step in range(15):
        bpy.context.scene.frame_set(1 + round(0.4 * step * bpy.context.scene.render.fps))
        thigh.append(np.array((rig.matrix_world @ rig.pose.bones["LeftUpperLeg"].matrix).normalized()))
        graph = bpy.context.evaluated_depsgraph_get()
        meshes = [item.evaluated_get(graph) for item in objects.values() if item.type == "MESH"]
        lowest.append(min((mesh.matrix_world @ v.co).z for mesh in meshes for v in mesh.data.vertices))
    assert_it_walks(np.array(thigh), 5.6, entry)
    assert abs(np.median(lowest)) < 0.04 * thigh[0][2, 3]


@pytest.mark.parametrize("name", FILES)
def test_in_godot(crowds, in_godot, name):
    model = in_godot[name]
    low, high = np.array([mesh["box"] for mesh in model.meshes.values()])[..., 1].T
    assert low.min() < 0.01 * high.max() and all(mesh["skinned"] for mesh in model.meshes.values())
    if name != BUST:
        assert_it_walks(model.bone("LeftUpperLeg"), 3, crowds[1][name][1])
