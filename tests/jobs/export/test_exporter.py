"""The exporter: any file alone, in any order and any process, and a digest that tells when it is outdated."""

import os
import pickle
import subprocess
import sys
import tomllib
from dataclasses import replace

import bpy
import pytest

from genetic_addon.formats.images import textures
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.exporter import People
from genetic_addon.version import VERSION
from support.data import ROOT
from support.export import exporter_of, files_of, paint, person, plain
from support.toy import make_toy, species_of_scene

EVERYTHING = {"engine": "godot", "lods": (0.5,), "atlas": True}
WORKER = """
import pickle, sys
sys.modules["bpy"] = sys.modules["mathutils"] = None
own = pickle.load(sys.stdin.buffer)
files = {own.files[i]: (bytes(own.character(i).data), own.digest(i)) for i in reversed(range(6))}
files |= {path: (own.shared_file(path), own.shared_digest(path)) for path in reversed(own.shared)}
pickle.dump(files, sys.stdout.buffer)
"""


def painted_species(*colour, freckled=False):
    bpy.ops.wm.read_homefile(use_empty=True)
    pixels = plain(*colour).copy()
    if freckled:  # A gene would tint any plain skin to the same image.
        pixels[::4, ::4, :3] = pixels[::4, ::4, :3] * 0.8
    paint(make_toy().body.data.materials[0], pixels)
    return species_of_scene()


@pytest.fixture(scope="module")
def loaded():
    return painted_species(230, 180, 150)


@pytest.fixture(scope="module")
def people(loaded):
    population = population_for(loaded, Recipe(count=70))
    return People(population, population.characters)


def digests(exporter):
    own = {path: exporter.digest(index) for index, path in enumerate(exporter.files)}
    return own | {path: exporter.shared_digest(path) for path in exporter.shared}


def test_people_are_those_of_the_population(loaded, people):
    population = population_for(loaded, Recipe(count=70))
    wanted = population.individuals(population.characters)
    assert list(people) == wanted and people[-1] == wanted[-1] and list(people[60:68]) == wanted[60:68]


@pytest.mark.parametrize("settings", [{}, pytest.param(EVERYTHING, marks=pytest.mark.slow)])
def test_another_process_without_blender_gives_the_same_files_in_another_order(loaded, people, settings):
    exporter = exporter_of(loaded, people[:6], **settings)
    worker = subprocess.run(
        [sys.executable, "-c", WORKER],
        input=pickle.dumps(exporter),
        capture_output=True,
        check=True,
        env=os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT)},
    )
    files = files_of(exporter)
    assert pickle.loads(worker.stdout) == {path: (files[path], d) for path, d in digests(exporter).items()}


@pytest.mark.parametrize("settings", [{}, EVERYTHING])
def test_a_larger_crowd_outdates_nothing(loaded, people, settings):
    few, many = (digests(exporter_of(loaded, people[:count], **settings)) for count in (3, 70))
    assert few.items() < many.items()


@pytest.mark.slow
@pytest.mark.parametrize("atlas", [False, True])
def test_a_digest_changes_whenever_its_file_does(loaded, people, atlas):
    three = list(people[:3])
    paler = replace(three[0], genes=three[0].genes | {"skin_colour": (0.9, 0.8, 0.7)})
    before = exporter_of(loaded, three, atlas=atlas)
    files, known = files_of(before), digests(before)
    for after in (
        exporter_of(loaded, [paler, *three[1:]], atlas=atlas),
        exporter_of(loaded, [replace(three[0], age=5), *three[1:]], atlas=atlas),
        exporter_of(loaded, three[::-1], atlas=atlas),
        exporter_of(loaded, three, atlas=atlas, shape_keys=False),
        exporter_of(loaded, three, atlas=atlas, engine="unreal"),
        exporter_of(painted_species(200, 180, 100, freckled=True), three, atlas=atlas),
    ):
        changed = [path for path, data in files_of(after).items() if files.get(path) != data]
        assert changed and all(digests(after)[path] != known.get(path) for path in changed)


def test_no_image_is_encoded_until_it_is_asked_for(loaded, monkeypatch):
    encoded = []
    monkeypatch.setattr(textures, "encode_png", encoded.append)
    exporter = exporter_of(loaded, [person("Ada", skin_colour=(0.2, 0.1, 0.05)), person("Eva")])
    digests(exporter), exporter.character(0)
    assert len(exporter.shared) == 2 and not encoded
    exporter.shared_file(exporter.shared[0])
    assert len(encoded) == 1


def test_digests_know_the_add_ons_version():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"] == VERSION
