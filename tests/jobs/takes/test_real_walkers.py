"""Every real character stands and walks, grown and as a child, with a capture and with its own walk."""

import numpy as np
import pytest

from genetic_addon.body.develop.character import develop
from genetic_addon.body.wardrobe.roles import part_role
from genetic_addon.creatures.motion.footing import drift
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.takes.loading import load_takes
from genetic_addon.motion.feet import leg_length
from support.box_figures import skin_tracks, sole_slip
from support.data import real

pytestmark = [pytest.mark.slow, pytest.mark.thorough]

WALK = "mocap/Male1_B3_Walk.bvh"
OWN_WALKS = {
    "characters/RobotExpressive.glb": "Walking",
    "characters/kaykit_rogue.glb": "Walking_A",
    "characters/quaternius_female_casual.fbx": "Female_Walk",
    "characters/quaternius_male_smooth.fbx": "Man_Walk",
    "people/kenney/soldier.glb": "walk",
}
FILES = [
    *OWN_WALKS,
    *(f"characters/{name}.glb" for name in ("CesiumMan", "kaykit_knight", "kaykit_mage")),
    *(f"people/quaternius_modular/men_{name}.glb" for name in ("Casual2", "Suit")),
    *(f"people/quaternius_modular/women_{name}.glb" for name in ("Casual", "Formal")),
    *(f"people/rocketbox/{name}.fbx" for name in ("Female_Adult_01", "Male_Adult_08")),
    *(f"people/valid/{name}_F_1_Casual.glb" for name in ("Asian", "Black", "White")),
    *(f"people/valid/{name}.glb" for name in ("Asian_M_2_Busi", "Black_M_2_Busi", "White_M_2_Casual")),
    *(f"people/vrm/{name}.vrm" for name in ("Crimsom", "Godette", "Witch")),
]
GENES = {"girth": 0.7, "leg_length": -0.7, "gait_stride": 0.7, "gait_pace": 0.7}


def played(loaded, takes, age):
    """For each take: its clip, the skin's (frames, vertices) heights in leg lengths, and the character."""
    character = develop(loaded.compiled, GENES, "male", age)
    for solution in takes.adapted(character, GENES):
        assert not solution.unmet
        clip, heights = solution.clip, []
        for name, shape in character.shapes.items():
            part = loaded.template.parts[name]
            every = slice(None, None, len(shape) // 1500 + 1)
            if part_role(part) != "coat":  # A cape may trail.
                heights.append(skin_tracks(clip, part, shape, every)[..., 2])
        yield clip, np.hstack(heights) / leg_length(clip.skeleton, clip.anatomy), character


@pytest.mark.parametrize("name", FILES)
def test_it_walks_on_the_ground_without_sliding(scene, name):
    own = (OWN_WALKS[name],) if name in OWN_WALKS else ()
    recipe = Recipe(source=real(name), clips=(real(WALK),), actions=own)
    loaded = load_species(recipe)
    anatomy, takes = loaded.template.anatomy, load_takes(loaded, recipe)
    assert anatomy.upright and [limb.kind for limb in anatomy.limbs] == ["arm", "arm", "leg", "leg"]
    assert len(takes.prepared) == 1 + len(own)
    for age in (4, 30):
        for clip, heights, character in played(loaded, takes, age):
            lowest = heights.min(axis=1)
            assert -0.025 < lowest.min() < 0.015 and np.median(lowest) < 0.03, clip.name
            assert np.linalg.norm(clip.velocity) > 0.5 * leg_length(clip.skeleton, anatomy), clip.name
            if anatomy.limbs[-1].end is not None:
                assert clip.contacts and drift(clip) < 0.01, clip.name
            else:
                part = loaded.template.parts["body-mesh"]
                tracks = skin_tracks(clip, part, character.shapes[part.name])
                assert sole_slip(clip, tracks, part.joints[:, 0]) < 0.01, clip.name


@pytest.mark.parametrize("name", ["people/quaternius_modular/men_Suit.glb", "people/vrm/Crimsom.vrm"])
def test_a_child_lies_down_and_picks_up_a_box_above_the_floor(scene, name):
    clips = real("mocap/Male1_A9_LieDown.bvh"), real("mocap/Male1_A5_PickUpBox.bvh")
    recipe = Recipe(source=real(name), clips=clips)
    loaded = load_species(recipe)
    for clip, heights, _ in played(loaded, load_takes(loaded, recipe), 4):
        assert -0.025 < heights.min() < 0.01, clip.name


def test_a_bust_is_told_that_it_cannot_walk(scene):
    recipe = Recipe(source=real("people/LeePerrySmith.glb"), clips=(real(WALK),))
    with pytest.raises(
        GeneticError, match=r"has no rig, so it cannot play 'Male1_B3_Walk'.*leave the clip out"
    ):
        load_takes(load_species(recipe), recipe)
