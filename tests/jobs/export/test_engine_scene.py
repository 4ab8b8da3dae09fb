"""crowd.tscn as a file of the crowd's folder. tests/test_godot.py plays it."""

import json
import re

import numpy as np
import pytest

from genetic_addon import api
from genetic_addon.diagnostics import GeneticError
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.seams import find_seam
from support.motion import standing, walk
from support.toy import make_toy, save


@pytest.fixture
def export(scene, tmp_path):
    make_toy(wardrobe=False)
    source = save(tmp_path / "toy.blend")
    return lambda out="out", **more: api.crowd(
        source, out=tmp_path / out, **{"count": 4, "engine": "godot", **more}
    )


def test_the_scene_names_only_files_of_its_folder_and_is_verified_with_them(export):
    crowd = export(lods=1)
    paths = re.findall(r'path="([^"]+)"', crowd.engine_scene.read_text("utf-8"))
    listed = json.loads(crowd.manifest.read_text("utf-8"))["checksums"]
    assert len(paths) == 3 + 2 * 4 and {*paths, "crowd.tscn"} <= set(listed)
    assert not api.verify(crowd.manifest.parent)


def test_shards_write_the_same_scene_as_one_run(export):
    assert export("shared", shard="1/2").engine_scene is None
    assert export("shared", shard="2/2").engine_scene.read_bytes() == export().engine_scene.read_bytes()


def test_the_scene_follows_the_placements_and_goes_with_the_engine(export):
    scene = export().engine_scene
    before = scene.read_bytes()
    assert export(spacing=5.0).kept == 4 and scene.read_bytes() != before
    export(engine="unity")
    assert not scene.exists() and not (scene.parent / "godot").exists()


def test_a_scene_that_was_saved_in_godot_is_not_replaced_unasked(export):
    scene = export().engine_scene
    edited = scene.read_bytes() + b'\n[node name="Lamp" type="OmniLight3D" parent="."]\n'
    scene.write_bytes(edited)
    with pytest.raises(GeneticError, match=r"crowd\.tscn is in the way"):
        export(count=5)
    assert scene.read_bytes() == edited and len(list(scene.parent.glob("*.fbx"))) == 4


def test_a_walk_that_is_no_loop_repeats_after_whole_strides():
    clip = analysed(walk(strides=3.4))
    first, last = find_seam(clip)
    assert not clip.loops and (last - first) % 30 == 0
    np.testing.assert_allclose(clip.rotations[first], clip.rotations[last], atol=1e-6)
    assert find_seam(analysed(walk())) is None and find_seam(analysed(standing())) is None
