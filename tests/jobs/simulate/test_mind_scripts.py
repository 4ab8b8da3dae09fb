"""A mind script imports the package by its public name, and nothing is written into `sys.modules`."""

import subprocess
import sys

import pytest

from genetic_addon.jobs.simulate.mind_scripts import load_script
from support.data import ROOT

IMPORTS = """
import genetic_addon
import genetic_addon.life
import genetic_addon.life as life
from genetic_addon.life import GoTo

def mind(agent, scenery):
    from genetic_addon import life as later
    from genetic_addon.life.messages import GoTo as Later
    return {genetic_addon.life.GoTo, life.GoTo, GoTo, later.GoTo, Later}
"""
AS_EXTENSION = """
import pathlib, sys, types
for name, folders in (("bl_ext", []), ("bl_ext.user", []), ("bl_ext.user.genetic", [sys.argv[1]])):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = folders
from bl_ext.user.genetic.genetic_addon.jobs.simulate.mind_scripts import load_script
from bl_ext.user.genetic.genetic_addon.life import GoTo
before = dict(sys.modules)
assert load_script(pathlib.Path(sys.argv[2]))(None, None) == {GoTo}
assert sys.modules == before and "genetic_addon" not in before
"""
DATACLASS = """
import dataclasses as dc
import typing as t
from typing import ClassVar

@dc.dataclass
class Guard:
    posts: ClassVar[list] = []
    rounds: t.ClassVar[dict] = {}
    hours: dc.InitVar[int]
    wake: float = 0.0

    def __post_init__(self, hours):
        self.wake = 3600 * hours

def mind(agent, scenery):
    return dc.asdict(Guard(2))
"""


def test_a_script_finds_the_package_under_an_extensions_longer_name(tmp_path):
    (tmp_path / "guard.py").write_text(IMPORTS, "utf-8")
    subprocess.run([sys.executable, "-c", AS_EXTENSION, ROOT, tmp_path / "guard.py"], check=True)


@pytest.mark.parametrize("first_line", ["", "from __future__ import annotations"])
def test_a_script_may_define_a_dataclass(tmp_path, first_line):
    (tmp_path / "guard.py").write_text(first_line + DATACLASS, "utf-8")
    assert load_script(tmp_path / "guard.py")(None, None) == {"wake": 7200}


def test_each_script_keeps_its_own_globals(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"NAME = '{name}'\nclass C: ...\nmind = lambda: NAME", "utf-8")
    minds = [load_script(tmp_path / f"{name}.py") for name in "ab"]
    assert [mind() for mind in minds] == ["a", "b"]
