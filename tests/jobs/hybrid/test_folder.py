"""`genetic hybrid` and `genetic_addon.hybrid`, from files to files."""

import json
import xml.etree.ElementTree as xml

import bpy
import numpy as np
import pytest
from PIL import Image

import genetic_addon
from genetic_addon import GeneticError
from genetic_addon.cli import main
from genetic_addon.jobs.hybrid.parents import sample_source
from support.data import real
from support.sdk import open_in_sdk
from support.toy import make_toy


@pytest.fixture(scope="module")
def winged(tmp_path_factory):
    """Of other people's creatures: a horse with a dragon."""
    bpy.ops.wm.read_homefile(use_empty=True)
    parents = real("creatures/m2m_horse.glb"), real("creatures/m2m_dragon.glb")
    return genetic_addon.hybrid(*parents, out=tmp_path_factory.mktemp("winged"))


@pytest.mark.slow
def test_the_files_show_both_parents_and_say_which_actions_were_picked(winged):
    data = json.loads(winged.manifest.read_text())
    assert {bone["from"] for bone in data["bones"]} == {"a", "b", "both"}
    assert {row["name"] for row in data["segments"] if row["kept"] == "b"} == {"wings", "tail", "horns"}
    assert [(take["a"], take["b"]) for take in data["takes"]] == [("Run", "Fly Flap")]
    assert "using its action 'Run'" in " ".join(data["notes"])
    curves = {line.get("class") for line in xml.parse(winged.chart).iterfind(".//{*}g/{*}polyline")}
    assert curves == {"a", "b", "hybrid"}
    assert not bpy.data.objects


@pytest.mark.slow
def test_the_sdk_plays_the_take_on_the_whole_rig(winged):
    opened = open_in_sdk(winged.fbx)
    assert {bone["name"] for bone in winged.data["bones"]} <= opened.nodes.keys()
    assert [take["name"] for take in opened.gltf["animations"]] == ["Run+Fly Flap"]
    assert abs(np.concatenate([*opened.vertices().values()])[:, 2].min()) < 0.01
    assert winged.data["takes"][0]["drift"] <= 0.01


@pytest.mark.slow
def test_a_hybrid_gives_a_herd_and_crosses_again(winged, tmp_path, capsys):
    herd = genetic_addon.crowd(winged.blend, count=2, out=tmp_path)
    assert len({path.read_bytes() for path in herd.files}) == 2
    assert main(["hybrid", str(winged.blend), "dolphin", "--match"]) == 0
    rows = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "wing" in rows["wings"].split()[1] and {"front_legs", "hind_legs"} <= rows.keys()
    with pytest.raises(GeneticError, match="is a parent"):
        genetic_addon.hybrid(winged.blend, "dolphin", out=winged.blend.parent, overwrite=True)


@pytest.mark.slow
def test_a_litter_is_ranked_and_a_file_saved_since_is_not_replaced(scene, tmp_path, capsys):
    sample = sample_source("dolphin").path
    before = sample.read_bytes()
    command = [
        "hybrid",
        f"{sample}:Dolphin",
        str(real("creatures/quaternius_dolphin.fbx")),
        "--out",
        str(tmp_path),
    ]
    assert main([*command, "--litter", "2", "--seed", "3"]) == 0
    litter = json.loads((tmp_path / "hybrid.json").read_text())["litter"]
    assert litter[0]["fitness"]["total"] >= litter[1]["fitness"]["total"]
    assert litter[0]["lengths"] != litter[1]["lengths"] and (tmp_path / "hybrid_2.blend").exists()
    assert litter[0]["parts"] != litter[1]["parts"] and "litter.png" in capsys.readouterr().out
    sheet = np.asarray(Image.open(tmp_path / "litter.png"), float)
    left, right = np.split(sheet[: len(sheet) // 2 + 40], 2, axis=1)
    assert min(left.std(), right.std()) > 5 and np.abs(left - right).max() > 40
    (tmp_path / "hybrid.blend").write_text("mine")
    assert main(command) == 2 and "--overwrite" in capsys.readouterr().err
    assert sample.read_bytes() == before


def test_parents_with_no_action_are_crossed_and_it_says_so(scene, tmp_path):
    name = make_toy(keys=False, wardrobe=False).rig.name
    hybrid = genetic_addon.hybrid(name, name, out=tmp_path)
    assert hybrid.data["takes"] == [] and "no action" in str(hybrid.warnings[0]) and hybrid.fbx.exists()


@pytest.mark.parametrize(("scale", "warned"), [(1, False), (100, True), (0.01, True)])
def test_a_size_that_suggests_other_units_is_a_warning(scene, tmp_path, scale, warned):
    rig = make_toy(keys=False, wardrobe=False).rig
    rig.scale = (scale,) * 3
    hybrid = genetic_addon.hybrid(rig.name, rig.name, out=tmp_path)
    assert any("size from 'Toy'" in str(note) for note in hybrid.warnings) == warned


def test_a_file_that_cannot_be_replaced_is_an_error_and_nothing_is_left_half_written(scene, tmp_path):
    name = make_toy(keys=False, wardrobe=False).rig.name
    (tmp_path / "motion.svg").mkdir()
    with pytest.raises(GeneticError, match="Cannot write"):
        genetic_addon.hybrid(name, name, out=tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["motion.svg"]


def test_a_hybrid_from_a_newer_version_is_left_alone(scene, tmp_path):
    name = make_toy(keys=False, wardrobe=False).rig.name
    (tmp_path / "hybrid.json").write_text('{"format": 99}')
    with pytest.raises(GeneticError, match="format 99"):
        genetic_addon.hybrid(name, name, out=tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"format": 99}']


def test_a_source_with_no_armature_or_no_spine_is_refused(scene, tmp_path):
    bpy.ops.mesh.primitive_monkey_add()
    monkey = bpy.context.object
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "bare.blend"), copy=True)
    with pytest.raises(GeneticError, match="has no armature"):
        genetic_addon.hybrid(tmp_path / "bare.blend", "horse", out=tmp_path / "out")
    bpy.ops.object.armature_add()
    monkey.parent = bpy.context.object
    with pytest.raises(GeneticError, match=r"No spine .* mark the hips bone"):
        genetic_addon.hybrid("Armature", "Armature", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hrose", "dolphin"], "Did you mean 'horse'"),
        (["horse", "dolphin", "--blend", "nan"], "from 0 to 1"),
        (["horse", "dolphin", "--mark", "hips=Hips"], "a:hips=BONE"),
        (["horse", "dolphin", "--weight", "tail"], "b:tail=3"),
        (["dolphin", "horse", "--action-a", "Fly"], "no action 'Fly'"),
    ],
)
def test_a_mistake_is_one_line_with_its_remedy(scene, tmp_path, capsys, arguments, message):
    assert main(["hybrid", *arguments, "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
