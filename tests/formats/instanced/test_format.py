"""The instanced format, read as another engine would read it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest

import genetic_addon
from genetic_addon.body.develop.character import develop
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.crowd.listing import read_manifest
from genetic_addon.formats.instanced.binary import Y_UP, Records
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.progress import finish
from support.folders import contents
from support.instanced import array_of, index_of, shape_of
from support.toy import make_toy, species_of_scene

FIXTURE = Path(__file__).parents[2] / "fixtures"
RECIPE = Recipe(count=200, instanced=True)


def export(loaded, out, recipe=RECIPE, watcher=None):
    population = population_for(loaded, recipe)
    return finish(export_steps(loaded, population, population.characters, recipe, out), watcher)


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    """The species, its crowd's folder, and everyone in it with their developed body."""
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy()
    loaded, out = species_of_scene(), tmp_path_factory.mktemp("instanced")
    assert export(loaded, out).count == 200
    population = population_for(loaded, RECIPE)
    people = population.individuals(population.characters)
    return loaded, out, [(one, develop(loaded.compiled, one.genes, one.sex, one.age)) for one in people]


def test_every_character_has_its_own_outfit_shape_and_joints(toys):
    _, out, everyone = toys
    index = index_of(out)
    heads = array_of(out, index["records"])[:, 2 : 2 + len(index["joints"]), :3]
    for number, (_, character) in enumerate(everyone):
        shapes = shape_of(out, number)
        assert shapes.keys() == character.shapes.keys()
        misses = [own - character.shapes[part][rows] @ Y_UP.T for part, (rows, own) in shapes.items()]
        misses = np.linalg.norm(np.concatenate(misses), axis=1)
        assert np.percentile(misses, 99) < 0.002 and misses.max() < 0.01
        np.testing.assert_allclose(heads[number], character.skeleton.heads @ Y_UP.T, atol=0.001)


def test_every_character_has_its_own_colours(toys):
    _, out, everyone = toys
    index = index_of(out)
    records, materials = array_of(out, index["records"]), {one["name"]: one for one in index["materials"]}
    assert materials["Skin"]["own_values"] == 1
    for record, (_, character) in zip(records, everyone, strict=True):
        for name, look in character.looks.items():
            entry = materials[name]
            shown = record[entry["record"]] if entry["own_values"] else entry["values"]
            np.testing.assert_allclose(shown[:3], look.settled().colour, atol=1e-3)


def test_names_parents_and_genes_are_those_of_crowd_json(toys):
    _, out, everyone = toys
    people = json.loads((out / "instanced/people.json").read_bytes())
    listed = json.loads((out / "crowd.json").read_bytes())["characters"]
    assert [one["instance"] for one in listed] == list(range(200))
    assert len(read_manifest(out / "crowd.json").placements) == 200
    values = array_of(out, people["values"])
    for number, (person, _) in enumerate(everyone):
        assert (people["names"][number], people["ages"][number]) == (person.name, person.age)
        assert tuple(people["ids"][parent] for parent in people["parents"][number]) == person.parents
        for gene in people["genes"]:
            value, wanted = values[number, gene["column"] :], person.genes[gene["name"]]
            if gene["kind"] == "choice":
                assert gene["options"][int(value[0])] == wanted
            else:
                assert value[: np.size(wanted)] == pytest.approx(np.ravel(wanted), abs=1e-5)


def test_the_furthest_level_has_about_300_triangles_and_fewer_components(toys):
    index = index_of(toys[1])
    for outfit in index["outfits"]:
        last = [surface for mesh in outfit for surface in index["meshes"][mesh]["levels"][-1]]
        assert 200 < sum(surface["triangles"]["shape"][0] for surface in last) < 400
    assert index["bases"][0]["components"][-1] < index["bases"][0]["components"][0]


def test_a_stopped_or_damaged_folder_is_found_and_completed_with_the_same_bytes(toys, tmp_path):
    loaded, recipe = toys[0], replace(RECIPE, count=5)

    def stop(progress):
        if progress.task == "Writing" and progress.done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(loaded, tmp_path, recipe, stop)
    assert [fault.kind for fault in genetic_addon.verify(tmp_path)] == ["missing"]
    assert export(loaded, tmp_path, recipe).kept == 0
    whole, species = contents(tmp_path), tmp_path / "instanced/species.bin"
    assert export(loaded, tmp_path, recipe).kept == 5 and not genetic_addon.verify(tmp_path)
    species.write_bytes(species.read_bytes()[:5000])
    assert [str(fault) for fault in genetic_addon.verify(tmp_path)] == [
        "damaged: instanced/species.bin: it is cut short"
    ]
    export(loaded, tmp_path, recipe)
    assert contents(tmp_path) == whole


def test_an_edited_file_is_not_replaced(toys, tmp_path):
    shutil.copytree(toys[1], tmp_path, dirs_exist_ok=True)
    (tmp_path / "instanced/people.json").write_text("{}")
    with pytest.raises(GeneticError, match=r"people\.json is in the way"):
        export(toys[0], tmp_path)


def test_blocks_share_their_place_in_a_record_only_if_nobody_needs_both():
    records = Records(4)
    blocks = [([0, 1, 2, 3], 1), ([0, 1], 2), ([2, 3], 3), ([1, 2], 1), ([0], 1)]
    starts = [
        records.add(np.array(who), np.full((len(who), size, 4), n)) for n, (who, size) in enumerate(blocks)
    ]
    assert starts == [0, 1, 1, 4, 3]
    assert records.table()[:, :, 0].tolist() == [
        [0, 1, 1, 4, 0],
        [0, 1, 1, 0, 3],
        [0, 2, 2, 2, 3],
        [0, 2, 2, 2, 0],
    ]


def test_format_1_keeps_its_keys_and_their_meaning(toys):
    def keys(value):
        members = value if isinstance(value, list) else []
        if isinstance(value, dict):
            return {(key, *below) for key, member in value.items() for below in [(), *keys(member)]}
        return {path for member in members for path in keys(member)}

    assert {path[:3] for path in keys(index_of(FIXTURE))} <= {path[:3] for path in keys(index_of(toys[1]))}
    heights = array_of(FIXTURE, index_of(FIXTURE)["records"])[:, 0, 2]
    for number, height in enumerate(heights):
        places = np.concatenate([own for _, own in shape_of(FIXTURE, number).values()])
        assert (places[:, 1].min(), places[:, 1].max()) == pytest.approx((0, height), abs=0.005)
