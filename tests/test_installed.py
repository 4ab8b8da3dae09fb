"""The built zip in a real Blender, and the package as pip installs it."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest
from build_extension import build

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


def test_the_zip_is_valid_and_as_blender_builds_it_whatever_was_written_into_the_clone(tmp_path):
    clone = tmp_path / "Zoë's clone"
    for name in ("genetic_addon", "sample_blend"):
        shutil.copytree(ROOT / name, clone / name)
    for name in ("__init__.py", "blender_manifest.toml", "LICENSE", "README.md"):
        shutil.copy(ROOT / name, clone)
    strays = {"heroes/Ada.fbx", "hero.blend", "sample_blend/village.blend1", "genetic_addon/.DS_Store"}
    for name in strays:
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_bytes(b"mine")
    ours, theirs = build(clone / "dist", clone), tmp_path / "theirs.zip"
    tool = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core/bl_pkg/cli/blender_ext.py")
    for words in (["build", "--source-dir", clone, "--output-filepath", theirs], ["validate", ours]):
        subprocess.run([sys.executable, tool, *words], check=True, capture_output=True)
    names = [set(zipfile.ZipFile(path).namelist()) for path in (ours, theirs)]
    assert names[0] == {name for name in names[1] if not name.endswith("/")} and not names[0] & strays


def as_wheel(folder):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return wheel


def as_git_url(folder):
    """A repository of the files as they are now, committed or not."""
    for name in ("genetic_addon", "sample_blend"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add the package"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "job", "written"),
    [(as_wheel, ["simulate", "--minutes", "0.05"], "scene.blend"), (as_git_url, ["crowd"], "crowd.json")],
)
def test_the_installed_command_runs_outside_the_checkout(tmp_path, package, job, written):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", site, package(tmp_path / "package")], check=True, capture_output=True)
    command = [shutil.which("genetic", path=site / "bin"), *job, "--count", "1", "--out", "out"]
    variables = {**os.environ, "PYTHONPATH": str(site)}
    result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    manifest = json.loads((tmp_path / "out/crowd.json").read_text("utf-8"))
    assert "Body" in open_in_sdk(tmp_path / "out" / manifest["characters"][0]["file"]).meshes
    assert (tmp_path / "out" / written).exists()


def test_the_wheel_and_the_zip_have_one_version():
    project, manifest = (
        tomllib.loads((ROOT / n).read_text("utf-8")) for n in ("pyproject.toml", "blender_manifest.toml")
    )
    assert project["project"]["version"] == manifest["version"]
