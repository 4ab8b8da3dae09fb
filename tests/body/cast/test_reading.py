"""A source's sex is read and kept, and it gives children only if it can show them well."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.cast.limits import BARE, BEARD, worn_by
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.figure.frame import find_frame
from genetic_addon.body.mapping.species import map_species
from genetic_addon.body.mesh.parts import Key
from genetic_addon.body.parents.sex import body_option, describe_cast, guessed_sexes, known_sex
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe import Recipe
from genetic_addon.formats.recipe.cast import cast_from_data
from genetic_addon.jobs.loaded_species import load_species
from support.data import real
from support.figures import figure, tube
from support.heads import CENTRE, COLOURS, RIG, head_parts, part_of, wearing


def garment(name, low, high, material="Shirt", gap=0.005, **more):
    """A tube round the trunk, between two heights above the hip joints."""
    hips = RIG.heads[RIG.index["LeftUpLeg"]] * (0, 0, 1)
    mesh = tube(hips + np.array([0, 0, low]), hips + np.array([0, 0, high]), [(0.19 + gap, 0.14 + gap)] * 12)
    return part_of(name, [mesh], material, "Spine1", **more)


def person(*parts, name="Person", chin=None):
    """With a face and a bare trunk, in these parts. `chin` is a material's name and colour."""
    head = head_parts()
    if chin:
        middles = head["Head"].positions[head["Head"].corners.reshape(-1, 4)].mean(axis=1) - CENTRE
        painted = ((middles[:, 2] < -0.079) & (middles[:, 1] < 0)).astype(int)
        head["Head"] = replace(head["Head"], materials=("Skin", chin[0]), face_materials=painted)
    made = wearing([*head.values(), garment("Trunk", -0.1, 0.5, "Skin", 0), *parts], name)
    if chin:
        made = replace(made, materials={**made.materials, chin[0]: Material(*chin)})
    return replace(made, face=find_face(made))


def species_of(template):
    return map_species(template, nearest_on_surface)[0]


TUNIC = garment("Outfit_tunic", -0.1, 0.5)


@pytest.fixture(scope="module")
def dressed():
    return person(TUNIC)


@pytest.mark.parametrize(
    ("fields", "sexes"),
    [
        ({"file_name": "White_F_1_Casual"}, ("female",)),
        ({"name": "SK_M_Guard"}, ("male",)),
        ({"name": "OldWoman", "file_name": "men"}, ("female",)),
        ({"name": "Woman", "sex": "male"}, ("male",)),
        ({"name": "Human_Manager", "file_name": "f"}, ()),
    ],
)
def test_a_property_or_a_name_gives_the_sex(dressed, fields, sexes):
    body = body_option(replace(dressed, **fields))
    assert (body.sexes, body.adults_only) == (sexes, "")


@pytest.mark.parametrize(
    ("chin", "bearded"),
    [
        (("Beard", (0.5, 0.3, 0.2)), True),
        (("Paint", (0.04, 0.02, 0.01)), True),
        (("Paint", (0.5, 0.5, 0.5)), True),
        (("Paint", tuple(np.multiply(COLOURS["Skin"], 0.8))), False),
        (("Paint", (0.02, 0.05, 0.4)), False),
    ],
)
def test_a_beard_gives_grown_men_but_stubble_or_a_blue_scarf_does_not(chin, bearded):
    body = body_option(person(TUNIC, chin=chin))
    assert (body.sexes, body.adults_only) == ((("male",), BEARD) if bearded else ((), ""))


def test_an_outfit_that_bares_much_skin_is_for_adults_and_alone_gives_no_children():
    trunks = garment("Outfit_trunks", -0.1, 0.1)
    genes = species_of(person(TUNIC, replace(trunks, visible=False))).genes
    assert {one.name: one.adults_only for one in genes["outfit"].options} == {"tunic": "", "trunks": BARE}
    assert genes.body is None
    for worn in ((), (trunks,), (garment("Top", 0.1, 0.5),)):
        assert body_option(person(*worn)).adults_only == BARE


def test_a_bare_bust_without_a_rig_gives_no_children():
    def statue(*worn):
        made = person(*worn)
        return replace(made, anatomy=replace(made.anatomy, limbs=()))

    assert find_frame(statue()) is None
    assert body_option(statue()).adults_only == BARE
    assert body_option(statue(TUNIC)).adults_only == ""


def test_keys_for_both_sexes_or_no_evidence_leave_the_species_as_it_was(dressed):
    body = dressed.body
    key = Key(np.arange(len(body.positions)), 0.05 * body.positions)
    keyed = replace(
        dressed, name="Man", parts={**dressed.parts, body.name: replace(body, keys={"Female": key})}
    )
    assert species_of(keyed).genes.body is None and species_of(figure()).genes.body is None


def test_a_recipe_corrects_the_reading_but_asking_gives_no_bare_children():
    template = person(TUNIC, name="Hal", chin=("Beard", (0.05, 0.03, 0.02)))
    bearded, bare = species_of(template), species_of(person(name="Hal"))
    assert (
        describe_cast(template, bearded)[0]["plays"] == "men only, no children: a beard (male, by its beard)"
    )
    (boy,) = cast_from_data({"cast": {"Hal": {"children": True}}}, bearded).genes.body.options
    assert (boy.sexes, boy.adults_only) == (("male",), "")
    assert cast_from_data({"cast": {"sex": "both", "children": True}}, bearded).genes.body is None
    assert worn_by(bearded, ["male", "female"]).genes.body.options[0].sexes == ()
    with pytest.raises(GeneticError, match="much bare skin, so it gives no children"):
        cast_from_data({"cast": {"children": True}}, bare)
    assert cast_from_data({"cast": {"clothed": True}}, bare).genes.body is None
    with pytest.raises(GeneticError, match="Hal"):
        cast_from_data({"cast": {"Hall": {}}}, bearded)


def test_of_two_parents_the_unsure_one_is_of_the_other_sex(dressed):
    assert guessed_sexes([dressed, dressed], ["", "male"]) == ["female", "male"]


def test_a_parent_with_a_painted_beard_is_a_man(dressed):
    bearded = person(TUNIC, chin=("Paint", (0.04, 0.02, 0.01)))
    assert [known_sex(replace(one, face=None)) for one in (bearded, dressed)] == ["male", ""]


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("file", "sex"),
    [
        ("valid/White_F_1_Casual.glb", "female"),
        ("quaternius_modular/men_Suit.glb", "male"),
        ("vrm/Godette.vrm", "female"),
    ],
)
def test_real_people_give_their_own_sex_at_every_age(file, sex):
    (body,) = load_species(Recipe(source=real(f"people/{file}"))).species.genes.body.options
    assert (body.sexes, body.adults_only) == ((sex,), "")
