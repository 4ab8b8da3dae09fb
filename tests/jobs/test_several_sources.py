"""Several files, or a folder of them, as the parents of one crowd."""

import json

import bpy
import pytest

from genetic_addon import GeneticError, crowd, inspect
from genetic_addon.cli import main
from support.toy import make_toy, save
from support.unlike import make_stranger


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Two files whose rigs, meshes and materials have the same names. Only the second has an action."""
    folder = tmp_path_factory.mktemp("library")
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy("Armature", wardrobe=False)
    save(folder / "mother.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    arm = make_stranger("Armature", scale=100).rig.pose.bones["upperarm_l"]
    for frame, turn in ((1, 0.0), (12, 0.4)):
        arm.rotation_quaternion = (1, turn, 0, 0)
        arm.keyframe_insert("rotation_quaternion", frame=frame)
    bpy.data.actions[0].name = "Wave"
    save(folder / "Uncle Tom.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    (folder / "notes.txt").touch()
    return folder


def test_parents_are_named_after_their_files_in_any_order(library):
    data = inspect([library / "mother.blend", library / "Uncle Tom.blend"])
    assert {one["name"]: one["sex"] for one in data["parents"]} == {"mother": "female", "Uncle Tom": "male"}
    assert sorted(part["name"] for part in data["parts"]) == ["Body", "Body_2"] and data["clips"] == ["Wave"]
    assert data == inspect(
        recipe={"source": [str(library / "Uncle Tom.blend"), str(library / "mother.blend")]}
    )


@pytest.mark.slow
def test_a_crowd_plays_any_parents_action_and_its_listing_makes_it_again(library, tmp_path):
    files = [str(library / name) for name in ("mother.blend", "Uncle Tom.blend")]
    assert main(["crowd", *files, "--count", "4", "--action", "Wave", "--out", str(tmp_path / "a")]) == 0
    listing = json.loads((tmp_path / "a" / "crowd.json").read_text())
    assert [[take["name"] for take in one["takes"]] for one in listing["characters"]] == [["Wave"]] * 4
    for file in crowd(recipe=tmp_path / "a" / "crowd.json", out=tmp_path / "b").files:
        assert file.read_bytes() == (tmp_path / "a" / file.name).read_bytes()


@pytest.mark.slow
def test_a_folders_unreadable_file_is_left_out_but_one_that_is_named_is_refused(library, tmp_path):
    with pytest.raises(GeneticError, match="folder with no character file"):
        inspect(tmp_path)
    for name in ("mother.blend", "Uncle Tom.blend"):
        (tmp_path / name).write_bytes((library / name).read_bytes())
    (tmp_path / "torn.blend").write_bytes(b"BLENDER")
    with pytest.warns(match="torn.blend is left out"):
        assert len(inspect(tmp_path)["parents"]) == 2
    with pytest.raises(GeneticError, match=r"torn\.blend"):
        inspect([tmp_path / "mother.blend", tmp_path / "torn.blend"])
