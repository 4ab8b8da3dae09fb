"""The committed sample keeps the conventions that the add-on and its users rely on."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
import zstandard

from samples.villagers.parents import PARENTS
from samples.villagers.skull import EYE, EYE_RADIUS

SAMPLE = Path(__file__).parents[1] / "sample_blend" / "villagers.blend"
EXPRESSIONS = ("joy", "sadness", "anger", "fear", "surprise", "disgust", "blink")


def positions(vertices):
    flat = np.empty(3 * len(vertices), dtype=np.float32)
    vertices.foreach_get("co", flat)
    return flat.reshape(-1, 3)


@pytest.fixture
def parts():
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLE), load_ui=False)
    return {child.name: child for child in bpy.data.objects["Villager"].children}


@pytest.fixture(scope="module")
def shapes():
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLE), load_ui=False)
    return {key.name: positions(key.data) for key in bpy.data.meshes["Body"].shape_keys.key_blocks}


def test_the_file_is_small_and_names_no_folder():
    packed = SAMPLE.read_bytes()
    assert len(packed) < 3e6
    assert not re.search(rb"/(tmp|home|root|work|opt|Users)\b", zstandard.decompress(packed))


def test_the_body_is_one_closed_unwrapped_surface_of_quads(parts):
    mesh = parts["Body"].data
    assert {polygon.loop_total for polygon in mesh.polygons} == {4}
    assert len(mesh.loops) == 2 * len(mesh.edges)
    assert len(mesh.vertices) - len(mesh.edges) + len(mesh.polygons) == 2
    assert len(mesh.uv_layers) == 1


def test_every_vertex_has_up_to_four_weights_that_add_up_to_one(parts):
    bones = bpy.data.objects["Villager"].data.bones
    for part in parts.values():
        deforming = {group.index for group in part.vertex_groups if group.name in bones}
        for vertex in part.data.vertices:
            weights = [member.weight for member in vertex.groups if member.group in deforming]
            assert len(weights) <= 4
            assert abs(sum(weights) - 1) < 1e-5


def test_one_hair_style_and_one_outfit_show_with_their_masks(parts):
    for prefix in ("Hair_", "Outfit_"):
        hidden = [part.hide_render for name, part in parts.items() if name.startswith(prefix)]
        assert sorted(hidden) == [False, True, True]
    masks = {mask.name: mask.show_render for mask in parts["Body"].modifiers if mask.type == "MASK"}
    worn = [name for name in parts if name.startswith(("Outfit_", "Shoes"))]
    assert masks == {f"Mask.{name}": not parts[name].hide_render for name in worn}


def test_there_are_forty_genes_and_every_expression(shapes):
    genes = {name.removesuffix("_incr") for name in shapes if name.endswith("_incr")}
    assert len(genes) >= 40
    wanted = [f"{gene}_decr" for gene in genes] + [f"expr_{name}" for name in EXPRESSIONS]
    for name in [*wanted, *(f"{gene}_incr" for gene in genes)]:
        assert np.abs(shapes[name] - shapes["Basis"]).max() > 0.0005, name


def test_every_key_is_symmetric(shapes):
    basis = shapes["Basis"]
    index = {tuple(point): i for i, point in enumerate(basis.tolist())}
    twins = [index[-x, y, z] for x, y, z in basis.tolist()]
    for name, points in shapes.items():
        assert np.abs(points[twins] * (-1, 1, 1) - points).max() < 2e-4, name


def test_sex_and_age_set_the_height(shapes):
    height = {name: np.ptp(points[:, 2]) for name, points in shapes.items()}
    assert height["Basis"] == pytest.approx(1.70, abs=0.02)
    assert height["age_child"] == pytest.approx(1.15, abs=0.03)
    assert height["sex_female"] + 0.04 < height["Basis"] < height["sex_male"] - 0.04


def test_no_key_sinks_the_lids_into_the_eyeball(shapes):
    distance = np.linalg.norm(shapes["Basis"] - EYE, axis=1) / EYE_RADIUS
    socket, lids = distance < 0.92, (distance > 1.02) & (distance < 1.3)
    for name, points in shapes.items():
        # The sphere through the socket, which lies at nine tenths of the eyeball's radius.
        inner = points[socket].astype(float)
        fit = np.linalg.lstsq(np.c_[2 * inner, np.ones(len(inner))], np.sum(inner**2, axis=1), rcond=None)[0]
        radius = np.sqrt(fit[3] + fit[:3] @ fit[:3]) / 0.9
        assert np.linalg.norm(points[lids] - fit[:3], axis=1).min() > radius, name


def test_the_parents_use_only_what_the_file_has(parts, shapes):
    assert sorted(parent.sex for parent in PARENTS) == 3 * ["female"] + 3 * ["male"]
    for parent in PARENTS:
        assert all(f"{gene}_incr" in shapes and abs(value) <= 1 for gene, value in parent.shape.items())
        for name in (parent.hair_style, parent.outfit):
            assert parts[name].get("genetic_sex", parent.sex) == parent.sex
