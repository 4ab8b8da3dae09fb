"""Crowds as glb, against Khronos' validator and against the same character's FBX."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest

import genetic_addon
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.motion.retargeting.retarget import retarget
from support.data import ROOT, missing, real
from support.motion import run, standing, walk
from support.sdk import Opened, farthest, open_in_sdk
from support.spawned import inventory
from support.toy import make_toy, save

VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
require(process.argv[1]).validateBytes(bytes).then(report => console.log(JSON.stringify(report.issues)));
"""


def validated(path):
    validator = Path(os.environ.get("GENETIC_CACHE", ROOT / ".cache")) / "node_modules/gltf-validator"
    if not (validator.exists() and shutil.which("node")):
        missing(
            "Khronos' validator is missing; `python tools/run.py test` installs it where npm is available"
        )
    issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, validator.resolve(), path]))
    assert issues["numErrors"] == 0, [one for one in issues["messages"] if one["severity"] == 0][:5]
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf = json.loads(data[20 : 20 + length])
    for primitive in (one for mesh in gltf["meshes"] for one in mesh["primitives"]):
        primitive.pop("targets", None)  # They are sparse, which `Opened` cannot read.
    return Opened(gltf, data[28 + length :], "")


def both(folder, source, **options):
    return [
        genetic_addon.crowd(source, count=1, out=folder / kind, file_format=kind, **options).files[0]
        for kind in ("glb", "fbx")
    ]


def posed(opened, seconds):
    channels, (take,) = {}, opened.gltf["animations"]
    for channel in take["channels"]:
        sampler, target = take["samplers"][channel["sampler"]], channel["target"]
        if target["path"] != "weights":
            times, keys = opened.array(sampler["input"]).ravel(), opened.array(sampler["output"])
            name = opened.gltf["nodes"][target["node"]]["name"]
            channels.setdefault(name, {})[target["path"]] = [np.interp(seconds, times, key) for key in keys.T]
    return opened.worlds(channels=channels)


@pytest.mark.parametrize("metres", [1, 0.5])
def test_a_glb_is_its_fbx_under_the_same_names_and_the_open_file_stays_as_it_was(scene, tmp_path, metres):
    rig = make_toy().rig
    scene.unit_settings.scale_length, skeleton = metres, read_skeleton(rig)
    write_action(
        retarget(walk(), skeleton, find_anatomy(skeleton)), rig, scene.render.fps
    ).use_fake_user = True
    source = save(tmp_path / "toy.blend")
    before = inventory(), bpy.data.actions.keys()
    glb, fbx = both(tmp_path, source, actions="Walk")
    assert (inventory(), bpy.data.actions.keys()) == before
    ours, theirs = validated(glb), open_in_sdk(fbx)
    assert set(ours.bones) == set(theirs.bones) and ours.meshes.keys() == theirs.meshes.keys()
    assert ours.meshes["Body"]["extras"]["targetNames"] == theirs.key_names("Body")
    assert [take["name"] for take in ours.gltf["animations"]] == ["Walk"]
    assert {one["name"] for one in ours.gltf["materials"]} == {
        one["name"] for one in theirs.gltf["materials"]
    }
    for name, points in ours.vertices().items():
        assert farthest(points, theirs.vertices()[name]) < 1e-4
    moved = ours.vertices(posed(ours, 0.5))["Body"]
    assert farthest(moved, theirs.vertices(posed(theirs, 0.5))["Body"]) < 1e-3
    assert farthest(moved, ours.vertices()["Body"]) > 0.05
    assert sorted(path.suffix for path in glb.parent.iterdir()) == [".glb", ".json"]


def test_each_take_of_a_glb_lasts_as_long_as_the_manifest_says(scene, tmp_path):
    rig = make_toy(wardrobe=False).rig
    skeleton = read_skeleton(rig)
    for clip in (walk(), run(), standing(1)):
        write_action(retarget(clip, skeleton, find_anatomy(skeleton)), rig, 24).use_fake_user = True
    source, actions = save(tmp_path / "toy.blend"), ["Walk", "Run", "Stand"]
    crowd = genetic_addon.crowd(source, count=1, out=tmp_path / "out", file_format="glb", actions=actions)
    opened, listed = validated(crowd.files[0]), json.loads(crowd.manifest.read_bytes())["characters"][-1]
    seconds = {
        take["name"]: max(opened.array(sampler["input"]).max() for sampler in take["samplers"])
        for take in opened.gltf["animations"]
    }
    assert seconds == pytest.approx({take["name"]: take["seconds"] for take in listed["takes"]}, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"atlas": True, "lods": [0.3]}], ids=["plain", "atlas"])
def test_a_makehuman_glb_is_valid_and_holds_its_images(scene, tmp_path, options):
    source = real("makehuman/base.blend")
    crowd = genetic_addon.crowd(source, count=1, out=tmp_path, file_format="glb", shape_keys=False, **options)
    opened = validated(crowd.files[0])
    assert all("baseColorTexture" in one["pbrMetallicRoughness"] for one in opened.gltf["materials"])
    assert "MASK" in {one.get("alphaMode") for one in opened.gltf["materials"]}
    assert list(opened.meshes) == ["Body_LOD0", "Body_LOD1"] if options else "Body" in opened.meshes
