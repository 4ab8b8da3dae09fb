"""A name that looks like markup or a formula stays plain text in every file."""

from dataclasses import replace
from xml.etree import ElementTree

import bpy

from genetic_addon.formats.charts.pedigree import pedigree_svg
from genetic_addon.formats.charts.svg import svg_text
from genetic_addon.genetics import GeneSet, founder
from support.export import exporter_of, person
from support.sdk import open_in_sdk
from support.toy import make_toy, species_of_scene


def test_names_stay_text_in_svg():
    name = '</text><script a="b">&\'é'
    one = replace(founder(GeneSet([]), "x", "male", {}), id=name, name=f"{name}\0\x1b\ud800")
    chart = ElementTree.fromstring(pedigree_svg([one], name).encode())
    assert chart.find(".//{*}script") is None and name in [text.text for text in chart.iterfind(".//{*}text")]
    assert ElementTree.fromstring(f'<a b="{svg_text(one.name)}"/>').get("b") == name


def test_names_stay_text_in_fbx_and_in_the_paths_of_its_files(scene, tmp_path):
    toy = make_toy(keys=False, wardrobe=False)
    toy.body.name, bpy.data.materials["Skin"].name = 'Bö"dy}, {', '../"Sk"in'
    names = ["Ann\0\1Geometry", "Model::Ann|..\\..", "\ud800"]
    exporter = exporter_of(species_of_scene(), [person(name) for name in names])
    assert exporter.files == ["Ann_Geometry.fbx", "Model_Ann.fbx", "character.fbx"]
    (tmp_path / "a.fbx").write_bytes(exporter.scene([(n, (n, 0.0, 0.0), 0.0) for n in range(3)]))
    (tmp_path / "b.fbx").write_bytes(exporter.character(0).data)
    everyone, one = open_in_sdk(tmp_path / "a.fbx"), open_in_sdk(tmp_path / "b.fbx")
    assert [len(points) for points in everyone.vertices().values()] == [len(*one.vertices().values())] * 3
    assert list(one.vertices()) == [toy.body.name]
    assert one.gltf["materials"][0]["name"].startswith('../"Sk"in')
