"""The built zip in a real Blender, and the built wheel."""

import json
import subprocess
import sys
import tomllib
import zipfile

import pytest

import genetic_addon
from support.data import ROOT
from support.sdk import open_in_sdk

pytestmark = pytest.mark.installed


def test_the_command_in_blender_breeds_the_samples_as_the_module_does(real_blender, scene):
    arguments = ["--count", "2", "--seed", "7", "--out", "crowd"]
    result = real_blender.run("--background", "--command", "genetic", "crowd", *arguments, "--preview")
    assert result.returncode == 0, result.stdout + result.stderr
    folder = real_blender.folder / "crowd"
    theirs = json.loads((folder / "crowd.json").read_text("utf-8"))["characters"]
    assert "Body" in open_in_sdk(folder / theirs[0]["file"]).meshes and (folder / "preview.png").exists()

    genetic_addon.breed(count=2, seed=7, out=real_blender.folder / "ours.json")
    ours = json.loads((real_blender.folder / "ours.json").read_text("utf-8"))["characters"]
    assert [person["genes"] for person in theirs] == [person["genes"] for person in ours]


@pytest.mark.parametrize("before", [[], ["gone.blend"]])
def test_a_missing_file_is_code_2_in_blender_too(real_blender, before):
    after = [] if before else ["gone.blend"]
    result = real_blender.run("--background", *before, "--command", "genetic", "inspect", *after)
    assert result.returncode == 2 and "gone.blend" in result.stderr.splitlines()[-1]


def test_the_zip_holds_the_add_on_and_its_samples_only(real_blender):
    (path,) = real_blender.folder.glob("*.zip")
    names = zipfile.ZipFile(path).namelist()
    assert "sample_blend/villagers.blend" in names
    tops = {"__init__.py", "blender_manifest.toml", "LICENSE", "README.md", "genetic_addon", "sample_blend"}
    assert {name.split("/")[0] for name in names} == tops


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    command = [sys.executable, "-E", "-m", "genetic_addon", "crowd", "--count", "1", "--out", "crowd"]
    result = subprocess.run(command, cwd=tmp_path / "site", capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(list((tmp_path / "site/crowd").glob("*.fbx"))) == 1


def test_the_wheel_and_the_zip_have_one_version():
    project, manifest = (
        tomllib.loads((ROOT / n).read_text("utf-8")) for n in ("pyproject.toml", "blender_manifest.toml")
    )
    assert project["project"]["version"] == manifest["version"]
