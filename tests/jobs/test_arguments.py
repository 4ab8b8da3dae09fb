"""Paths as they are typed, and as another system saved them."""

from pathlib import Path, PureWindowsPath

import bpy

from genetic_addon.jobs.arguments import as_path
from genetic_addon.jobs.hybrid import parents


def test_a_tilde_is_home_only_where_it_names_one():
    assert as_path("~/crowd") == Path.home() / "crowd"
    assert as_path("~old hero.blend").name == "~old hero.blend"


def test_quotes_round_a_windows_path_are_dropped(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    assert as_path('"my crowd"') == as_path('my crowd"') == Path("my crowd")


def test_a_relative_path_saved_on_windows_leads_to_the_same_file(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    assert as_path("//clips\\walk.bvh") == tmp_path / "clips" / "walk.bvh"


def test_a_creature_beside_the_blend_is_found_under_windows_rules_too(scene, tmp_path, monkeypatch):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    monkeypatch.setattr(parents, "Path", PureWindowsPath)
    source = parents.source_of("//beasts/zoo.blend:Horse")
    assert (source.path, source.character) == (tmp_path / "beasts" / "zoo.blend", "Horse")
