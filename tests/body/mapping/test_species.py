"""Automatic mapping, from names as different tools write them."""

import numpy as np
import pytest

from genetic_addon import GeneticError
from genetic_addon.body.bindings import KeyBinding, PartBinding
from genetic_addon.body.mapping.key_names import traits
from genetic_addon.body.mesh.parts import Key
from genetic_addon.body.wardrobe.roles import performance_keys
from genetic_addon.genetics import breed_population
from support.export import grown
from support.toy import add_key, bump, longer_legs, make_toy, species_of_scene

SIDED = (
    "browDown browOuterUp cheekSquint eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp eyeSquint eyeWide "
    "jaw mouth mouthDimple mouthFrown mouthLowerDown mouthPress mouthSmile mouthStretch mouthUpperUp "
    "noseSneer"
)
UNSIDED = (
    "browInnerUp cheekPuff jawForward jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower "
    "mouthRollUpper mouthShrugLower mouthShrugUpper tongueOut"
)
ARKIT = [name + side for name in SIDED.split() for side in ("Left", "Right")] + UNSIDED.split()


def acting(names):
    return performance_keys(dict.fromkeys(names, Key(np.zeros(1, int), np.ones((1, 3)))))


@pytest.mark.parametrize(
    ("names", "words", "feature", "more", "less"),
    [
        ("nose-width-decr nose-width-incr", "nose width", "nose", 1, 1),
        ("Nose_Width", "nose width", "nose", 1, 0),
        ("noseWidth_min noseWidth_max", "nose width", "nose", 1, 1),
        ("NoseWidth- NoseWidth+", "nose width", "nose", 1, 1),
        ("Ear_Size.L Ear_Size.R", "ear size", "ears", 2, 0),
        ("earWingLeft earWingRight", "ear wing", "ears", 2, 0),
        ("l-eye-scale-decr r-eye-scale-decr l-eye-scale-incr r-eye-scale-incr", "eye scale", "eyes", 2, 2),
        ("Chin_Narrow_L Chin_Wide_L Chin_Narrow_R Chin_Wide_R", "chin", "jaw", 2, 2),
        ("measure-upperleg-height-decr measure-upperleg-height-incr", "upperleg height", "legs", 1, 1),
        ("Height", "height", "size", 1, 0),
    ],
)
def test_sides_and_opposites_make_one_trait(names, words, feature, more, less):
    (trait,) = traits(names.split())
    assert (" ".join(trait.words), trait.feature, len(trait.more), len(trait.less)) == (
        words,
        feature,
        more,
        less,
    )


def test_expressions_visemes_and_correctives_are_not_genes():
    others = [
        "Smile",
        "expr-eye-slit",
        "Angry",
        "viseme_aa",
        "vrc.v_oh",
        "Fcl_MTH_A",
        "PP",
        "ou",
        "corrective_knee",
        "elbow_bend_90",
        "Blink_L",
    ]
    shapes = [
        "Nose_Width",
        "jawWidth",
        "mouth-scale-incr",
        "brow_height",
        "eye_size",
        "Fat",
        "chin_forward",
        "cheek_bones",
    ]
    assert len(ARKIT) == 52
    assert set(acting([*ARKIT, *others, *shapes])) == {*ARKIT, *others}


def test_a_name_from_arkit_with_an_opposite_is_a_shape():
    assert not acting(["brow_down", "brow_up", "eye_wide", "eye_narrow"])


def test_the_toy_maps_with_no_help(scene):
    make_toy()
    species = species_of_scene().species
    names = {gene.name for gene in species.genes}
    assert {
        "nose_length",
        "leg_length",
        "body_weight",
        "height",
        "arm_length",
        "skin_colour",
        "eye_colour",
    } <= names
    assert not {"smile", "female", "male", "girth"} & names
    assert {b.keys for b in species.bound(KeyBinding) if b.gene == "sex"} == {("Female",), ("Male",)}
    outfits = {b.option: (b.parts, b.masks) for b in species.bound(PartBinding) if b.gene == "outfit"}
    assert outfits == {
        style: ((f"Outfit_{style}",), (f"Mask.Outfit_{style}",)) for style in ("short", "full")
    }


def test_masks_with_meaningless_names_go_with_the_outfit_over_them(scene):
    body = make_toy().body
    for number, mask in enumerate(m for m in body.modifiers if m.type == "MASK"):
        body.vertex_groups[mask.vertex_group].name = f"M{number}"
        mask.name = mask.vertex_group = f"M{number}"
    outfits = {b.option: b.masks for b in species_of_scene().species.bound(PartBinding) if b.gene == "outfit"}
    assert outfits == {"short": ("M0",), "full": ("M1",)}


@pytest.mark.parametrize("hidden", [True, False])
def test_everyone_wears_one_outfit_and_one_hair_style_even_if_the_file_shows_all_or_none(scene, hidden):
    toy = make_toy()
    for name, part in toy.parts.items():
        part.hide_render = hidden and name != "Eyes"
    loaded = species_of_scene()
    seen = set()
    for person in breed_population(loaded.species.genes, [], loaded.breeding, count=12, seed=1):
        worn = sorted(grown(loaded, person.sex, person.age, **person.genes).shapes)
        assert [name.split("_")[0] for name in worn] == ["Body", "Eyes", "Hair", "Outfit"]
        seen.update(worn)
    assert seen == {"Body", *toy.parts}


def test_keys_that_exclude_each_other_do_not_pile_up(scene):
    body = make_toy(keys=False, wardrobe=False).body
    names = ["head_round", "head_square", "head_oval"]
    for name in names:
        add_key(body, name, bump((0, 0, 1.6), 0.2, (0, 0.005, 0)))
    loaded = species_of_scene()
    people = breed_population(loaded.species.genes, [], loaded.breeding, count=200, seed=1, generations=3)
    totals = [sum(person.genes[name] for name in names) for person in people]
    assert 0.5 < max(totals) <= 1 + 1e-5


def test_an_extreme_key_gets_a_plausible_range_that_a_recipe_can_widen(scene):
    add_key(make_toy(keys=False, wardrobe=False).body, "Height", longer_legs(0.8))
    loaded = species_of_scene()
    tallest = grown(loaded, height=loaded.species.genes["height"].range[1]).shapes["Body"][:, 2].max()
    assert 1.8 < tallest < 1.9
    giants = species_of_scene({"genes": {"height": {"range": [0, 1]}}})
    assert grown(giants, height=1).shapes["Body"][:, 2].max() > 2.4


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"genes": {"nose_lenght": {"spread": 0.1}}}, "nose_length"),
        ({"species": {"without": ["nos"]}}, "nose"),
        ({"bindings": [{"kind": "keys", "gene": "nose_length", "keys": ["Smle"]}]}, "Smile"),
        ({"bindings": [{"kind": "bones", "gene": "height", "bones": ["Hip"]}]}, "Hips"),
        ({"bindings": [{"kind": "tint", "gene": "height", "material": "Skin"}]}, "colour gene"),
        (
            {"bindings": [{"kind": "input", "gene": "height", "material": "Skin", "input": "Rough"}]},
            "Roughness",
        ),
        (
            {"bindings": [{"kind": "bones", "gene": "height", "bones": [], "curve": [[1, 1], [0, 2]]}]},
            "rising",
        ),
    ],
)
def test_a_slip_in_a_recipe_names_the_remedy(scene, recipe, message):
    make_toy(wardrobe=False)
    with pytest.raises(GeneticError, match=message):
        species_of_scene(recipe)
