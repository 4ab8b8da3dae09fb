"""Legs are found in rigs that hang them in unusual ways."""

from dataclasses import replace

import numpy as np

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.rig.bone_geometry import reordered
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.creatures.traits.rerigging import with_bone
from support.beasts import dog, spider


def test_legs_that_fan_out_from_one_bone_are_each_a_leg():
    template = spider().template
    skeleton, parents = template.skeleton, dict(enumerate(template.skeleton.parents.tolist()))
    for side, x in (("left", 0.04), ("right", -0.04)):
        tops = [leg.chain[0] for leg in template.anatomy.limbs if leg.side == side]
        parents |= {len(skeleton): parents[tops[0]]} | dict.fromkeys(tops, len(skeleton))
        skeleton = with_bone(skeleton, side, 0, np.array([x, -0.05, 0.3]), np.array([2 * x, -0.05, 0.3]))
    assert len(find_anatomy(reordered(skeleton, parents)).limbs_of("leg")) == 8


def test_feet_that_are_skinned_to_their_ik_bones_join_their_shins_however_short_the_bones_are():
    template = dog().template
    skeleton, feet = template.skeleton, [leg.chain[-1] for leg in template.anatomy.limbs]
    names = tuple(f"IK_{joint}" if joint in feet else name for joint, name in enumerate(skeleton.names))
    parents = np.where(np.isin(np.arange(len(names)), feet), 0, skeleton.parents)
    tails = skeleton.heads + 0.01 * (skeleton.tails - skeleton.heads)
    rig = game_rig(replace(skeleton, names=names, parents=parents, tails=tails))
    for foot in feet:
        assert rig.names[rig.parents[rig.index[names[foot]]]] == names[skeleton.parents[foot]]
