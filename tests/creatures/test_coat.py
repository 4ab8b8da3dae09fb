"""One inherited coat covers a whole hybrid, and varies in its litter and its herd."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import genetic_addon
from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.appearance.materials import Material, Picture
from genetic_addon.body.bindings import InputBinding, MixBinding
from genetic_addon.body.mapping.coats import map_coats
from genetic_addon.body.mapping.draft import Draft
from genetic_addon.body.mesh.tangents import tangent_frames
from genetic_addon.body.template import Template
from genetic_addon.creatures.coat.genes import COAT_GENES, CoatGenes, coat_genes
from genetic_addon.creatures.evolution import litter_design
from genetic_addon.creatures.skeleton.crossover import crossed
from genetic_addon.creatures.skeleton.design import Design
from genetic_addon.creatures.skeleton.mutation import plans_of
from genetic_addon.creatures.skin.grafting import graft
from genetic_addon.creatures.skin.paint import Palette
from genetic_addon.diagnostics import GeneticError
from genetic_addon.math3d.colour import encode
from support.creatures import match, parent

RED, BLUE, WHITE, YELLOW = (0.5, 0.02, 0.02), (0.02, 0.05, 0.4), (0.9, 0.9, 0.9), (0.9, 0.7, 0.0)


def plain(pixel):
    return Picture("Plain", np.full((4, 4, 4), (*pixel, 255), np.uint8))


def dressed(template, material, uvs, **changes):
    """The creature in one material, but for its eyes."""
    eyes = {name: one for name, one in template.materials.items() if name in ("Pupil", "Eye_White")}
    names = np.array(template.body.materials)[template.body.face_materials]
    slots = sum((names == name) * (1 + slot) for slot, name in enumerate(eyes))
    body = replace(template.body, materials=("Fur", *eyes), face_materials=slots, uvs={"UV": uvs}, **changes)
    return replace(template, parts={body.name: body}, materials={"Fur": material, **eyes})


@cache
def plans():
    """A red, matt, faceted horse; and a glossy, bumpy dolphin, banded blue and yellow over a white belly."""
    horse, dolphin = parent("horse").template, parent("dolphin").template
    flat = np.zeros(len(horse.body.smooth), bool)
    horse = dressed(horse, Material("Fur", RED, roughness=1.0), horse.body.shown_uvs, smooth=flat)
    body = dolphin.body
    along = body.positions[body.corners, 1] / np.ptp(body.positions[:, 1]) + 0.5
    under = np.char.endswith(np.array(body.materials), "Belly")[body.face_materials][body.corner_faces]
    across = body.positions[body.corners, 0] / dolphin.size / 10
    pixels = np.full((2, 64, 4), 255, np.uint8)
    pixels[0, :, :3], pixels[1, :, :3] = encode(np.array([WHITE, BLUE]))
    pixels[1, np.arange(64) % 6 < 2, :3] = encode(np.array(YELLOW))
    skin = Material("Fur", picture=Picture("Bands", pixels), normal_map=plain((191, 128, 238)), roughness=0.1)
    uvs = np.column_stack([along, np.where(under, 0.25, 0.75) + across]).astype(np.float32)
    return plans_of(horse, dressed(dolphin, skin, uvs), traits=False)


def design(coat, shape=0.0):
    return Design(dict.fromkeys(plans()["a"].groups, "a") | {"tail": "b"}, shape=shape, coat=coat)


@cache
def hybrid(coat, shape=0.0):
    cross = crossed(plans(), design(coat, shape))
    parts, materials = graft(cross, nearest_on_surface)
    return Template("Hybrid", cross.skeleton, cross.anatomy, parts, materials)


def shown(template, joints, material="Hide"):
    """The colours, the normals and the areas of the coat's triangles on some joints."""
    part = template.body
    own = np.isin(part.joints[part.corners[part.triangles], 0], joints).all(axis=1) & part.triangles_with(
        "Hide"
    )
    colours = template.materials[material].colours_at(part.shown_uvs[part.triangles[own]].mean(axis=1))
    return colours, part.normals[part.triangles[own]].mean(axis=1), part.triangle_areas[own]


def share(template, joints, colour, facing=(-1, 1), material="Hide"):
    """The share in one colour of the skin on some joints whose normals' heights lie in a range."""
    colours, normals, areas = shown(template, joints, material)
    areas = areas * (normals[:, 2] >= facing[0]) * (normals[:, 2] <= facing[1])
    return np.average(np.abs(np.sqrt(colours) - np.sqrt(colour)).max(axis=1) < 0.16, weights=areas)


def facets(part):
    """(triangles,): whether each is shaded flat."""
    return np.ptp(part.normals[part.triangles], axis=1).max(axis=1) < 1e-3


def test_the_hosts_coat_covers_the_graft_with_its_finish_and_spares_the_eyes():
    one = hybrid(coat_genes("a", {}))
    assert share(one, one.anatomy.spine, RED) > 0.98 and share(one, one.anatomy.tail, RED) > 0.6
    assert share(one, one.anatomy.tail, BLUE) == share(one, one.anatomy.tail, YELLOW) == 0
    assert one.materials["Hide"].roughness == 1 and facets(one.body)[one.body.triangles_with("Hide")].all()
    assert one.body.triangles_with("Pupil").any() and "Graft" not in one.materials


def test_the_guests_palette_bands_and_belly_are_carried_onto_the_trunk():
    one, back = hybrid(coat_genes("b", {})), (0.3, 1)
    spine = one.anatomy.spine
    assert share(one, spine, RED) == 0
    assert share(one, spine, BLUE, back) > 0.4 and share(one, spine, YELLOW, back) > 0.15
    assert share(one, spine, WHITE, (-1, -0.8)) > 0.8 and share(one, spine, WHITE, back) == 0
    assert (
        one.materials["Hide"].roughness == 0.1
        and facets(one.body)[one.body.triangles_with("Hide")].mean() < 0.01
    )


def test_a_mix_shows_both_parents_on_both_parents_skin():
    one = hybrid(CoatGenes())
    for joints in (one.anatomy.spine, one.anatomy.tail):
        assert min(share(one, joints, colour) for colour in (RED, BLUE, WHITE, YELLOW)) > 0.03
    assert 0.5 < one.materials["Hide"].roughness < 1


def test_the_texture_has_only_the_coats_colours_between_its_islands():
    pixels = hybrid(coat_genes("a", {})).materials["Hide"].picture.pixels.reshape(-1, 4).astype(int)
    assert (pixels[:, 0] > pixels[:, 2] + 30).all() and (pixels[:, 3] == 255).all()


def test_a_normal_map_leans_the_same_way_in_the_new_layout_and_stays_off_the_other_skin():
    one = hybrid(CoatGenes())
    part = one.body
    tangents, bitangents = (way[part.triangles].mean(axis=1) for way in tangent_frames(part, part.corners))
    slopes = (
        one.materials["Hide"].normal_map.at(part.shown_uvs[part.triangles].mean(axis=1))[:, :2] / 127.5 - 1
    )
    leans, joints = (
        slopes[:, :1] * tangents + slopes[:, 1:] * bitangents,
        part.joints[part.corners[part.triangles[:, 0]], 0],
    )
    # The dolphin's map leans along its U, which runs towards the tail.
    assert np.median(leans[np.isin(joints, one.anatomy.tail[2:]), 1]) > 0.35
    assert np.abs(leans[np.isin(joints, one.anatomy.neck)]).max() < 0.02


def test_parts_in_their_own_coats_meet_in_steps_of_roughness_and_of_shading():
    one = hybrid(None, 0.5)
    steps = [one.materials[name].roughness for name in ("Fur", "Fur_Join", "Graft", "Fur_Join_2", "Fur_2")]
    assert steps == sorted(set(steps), reverse=True) and "Hide" not in one.materials
    flat = facets(one.body)
    assert flat[one.body.triangles_with("Fur")].mean() > 0.9
    assert flat[one.body.triangles_with("Fur_Join")].mean() < 0.1


def test_a_herd_gets_genes_that_lead_to_either_parents_coat():
    one = hybrid(CoatGenes())
    map_coats(draft := Draft(one))
    spares = {binding.gene: binding.other for binding in draft.bindings if isinstance(binding, MixBinding)}
    spine = one.anatomy.spine
    assert share(one, spine, BLUE, material=spares["coat_palette_a"]) == 0
    assert share(one, spine, RED, material=spares["coat_palette_b"]) == 0
    assert share(one, spine, YELLOW, material=spares["coat_pattern_a"]) == 0
    assert len({draft.genes[name].exclusive for name in spares} - {""}) == 1
    (finish,) = (binding for binding in draft.bindings if isinstance(binding, InputBinding))
    assert (finish.curve[0][1], finish.curve[-1][1]) == (1.0, 0.1)


def test_siblings_differ_in_every_gene_that_was_left_free():
    def litter(first, free, seed=1):
        return [litter_design(plans(), first, seed, number, 0, (), free) for number in range(1, 7)]

    for seed in range(20):
        young = litter(design(CoatGenes(), 0.5), COAT_GENES, seed)
        assert young[0] == design(CoatGenes(), 0.5)
        assert min(abs(x.coat.palette - y.coat.palette) for x, y in combinations(young, 2)) > 0.08
        assert np.ptp([one.shapes["trunk"] for one in young[1:]]) > 0.5
    assert {one.coat.palette for one in litter(design(CoatGenes(0.2)), ["pattern"])} == {0.2}
    assert not any(one.coat or one.shapes for one in litter(design(None), COAT_GENES))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"coat": "tabby"}, "no coat 'tabby'"),
        ({"coat_shares": {"palete": 1}}, "no gene 'palete'.*palette"),
        ({"coat_shares": {"finish": 2}}, "finish cannot be 2"),
        ({"coat": "parts", "coat_shares": {"finish": 1}}, "has no effect"),
        ({"shape": float("nan")}, "shape cannot be nan"),
    ],
)
def test_a_coat_or_shape_that_cannot_be_is_refused(options, said, tmp_path):
    with pytest.raises(GeneticError, match=said):
        genetic_addon.hybrid("horse", "dolphin", out=tmp_path, **options)


def test_the_coat_keeps_its_name_beside_a_parents_material_of_that_name():
    palette = Palette()
    old, new = (palette.adopt({"Hide": Material("Hide", colour)})["Hide"] for colour in (RED, BLUE))
    palette.coats.append(new)
    named = {one.name: one.colour for one in palette.finished(np.array([old, new]), old)}
    assert named == {"Hide_2": RED, "Hide": BLUE}


@pytest.mark.slow
def test_a_person_keeps_skin_and_clothes_and_a_coat_that_was_asked_for_is_warned_of():
    centaur = match("horse", "human", coat="a")
    assert [note.subject for note in centaur.notes if "no coat" in str(note)] == ["Human"]
    _, materials = graft(crossed(centaur.plans, centaur.design), nearest_on_surface)
    assert (
        "Hide" not in materials
        and materials["Linen"].colour == parent("human").template.materials["Linen"].colour
    )


@pytest.mark.slow
def test_cards_stay_cut_out_and_a_detailed_texture_keeps_its_size_and_its_grain():
    dolphin = plans()["b"].template
    grain = np.random.default_rng(1).integers(0, 2, (64, 64, 1)).repeat(8, axis=0).repeat(8, axis=1)
    pixels = np.where(grain, (60, 80, 170, 255), (45, 60, 140, 0)).astype(np.uint8)
    fur = Material("Fur", picture=Picture("Grain", pixels), cutout=True)
    uvs = dolphin.body.positions[dolphin.body.corners, 1:] * 2
    own = plans_of(plans()["a"].template, dressed(dolphin, fur, uvs), traits=False)
    parts, materials = graft(crossed(own, design(coat_genes("a", {}))), nearest_on_surface)
    assert materials["Hide_Cutout"].cutout and not materials["Hide"].cutout
    picture = materials["Hide_Cutout"].picture
    assert len(picture.pixels) == 1024
    texels = picture.at(parts["Body"].surface_samples("Hide_Cutout")[0])
    solid = texels[:, 3] > 127
    assert 0.4 < solid.mean() < 0.6 and texels[solid, 0].mean() > texels[~solid, 0].mean() + 10
