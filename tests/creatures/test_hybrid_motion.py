"""The parents' motion on their hybrid."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from genetic_addon.creatures.evolution import animated
from genetic_addon.creatures.motion.footing import drift
from genetic_addon.creatures.skeleton.crossover import crossed
from genetic_addon.creatures.skeleton.mutation import choose
from genetic_addon.formats.charts.motion import angles
from genetic_addon.jobs.hybrid.litter import HybridSettings, matched
from genetic_addon.motion.clip import sampled
from support.creatures import match, parent


@cache
def candidate(a, b, x=0.5, keep=(), drop=()):
    pair = match(a, b)
    return animated(crossed(pair.plans, choose(pair.plans, pair.analysis, keep, drop)), pair.pairs, x)


def curves(hybrid, segment):
    joint = next(one for one in hybrid.cross.segments if one.name == segment).joints[0]
    return angles(hybrid.cross, hybrid.takes[0], joint)


def test_a_winged_horse_gallops_and_flaps_on_planted_feet_in_a_closed_loop():
    hybrid = candidate("horse", "pterodactyl")
    clip = hybrid.takes[0].clip
    assert clip.loops and np.allclose(clip.rotations[0], clip.rotations[-1], atol=1e-6)
    assert len({contact.foot for contact in clip.contacts}) == 4 and drift(clip) <= 0.01
    for segment, giver in (("left_wing", "b"), ("left_front_leg", "a")):
        found = curves(hybrid, segment)
        assert np.ptp(found["hybrid"]) > 0.6 * np.ptp(found[giver]) > 5
    wings = [joint for wing in hybrid.cross.anatomy.limbs_of("wing") for joint in wing.members]
    assert clip.positions[:, wings, 2].min() > 0
    assert hybrid.fitness.balance > 0.8 and hybrid.fitness.total > 0.7


def test_x_takes_a_shared_segment_from_one_parents_motion_to_the_others():
    for x, follows in ((0.0, "a"), (1.0, "b")):
        found = curves(candidate("dolphin", "pterodactyl", x, keep=("a:body",), drop=("legs",)), "tail")
        apart = np.abs(found["a"] - found["b"]).max()
        assert apart > 5 and np.abs(found["hybrid"] - found[follows]).max() < 0.25 * apart


def test_two_walks_blend_in_step():
    hybrid = candidate("horse", "human")
    take = hybrid.takes[0]
    assert take.timing.legs == {"a": 0.5, "b": 0.5} and drift(take.clip) <= 0.01
    assert (
        min(take.timing.seconds.values())
        <= take.clip.duration + 0.02
        <= max(take.timing.seconds.values()) + 0.04
    )
    assert len({contact.foot for contact in take.clip.contacts}) == 4


def test_a_hybrid_with_no_hind_legs_swims():
    clip = candidate("horse", "dolphin", keep=("b:lower_spine",), drop=("hind_legs",)).takes[0].clip
    assert not clip.contacts and np.isfinite(clip.positions).all()


@pytest.mark.parametrize("name", ["horse", "pterodactyl", "human", "dolphin"])
def test_a_creature_crossed_with_itself_is_itself(name):
    hybrid, own = candidate(name, name), parent(name)
    clip = hybrid.takes[0].clip
    assert clip.skeleton.names == own.template.skeleton.names
    assert np.allclose(clip.skeleton.heads, own.template.skeleton.heads)
    source = own.clips[clip.name]
    place = own.template.to_world[:3, 3]
    assert np.allclose(
        clip.positions, sampled(source, np.arange(len(clip), dtype=float)).positions - place, atol=2e-3
    )


def test_a_walker_with_no_action_stands_while_its_new_wings_beat():
    parents = {"a": replace(parent("horse"), clips={}), "b": parent("pterodactyl")}
    pair = matched(parents, HybridSettings(parents["a"].source, parents["b"].source))
    hybrid = animated(crossed(pair.plans, pair.design), pair.pairs, 0.5)
    clip = hybrid.takes[0].clip
    assert np.ptp(clip.positions[:, [leg.end for leg in clip.anatomy.limbs_of("leg")]], axis=0).max() < 0.01
    assert np.ptp(
        clip.positions[:, clip.anatomy.limbs_of("wing")[0].chain[-1], 2]
    ) > 1 and "no action" in str(pair.notes[0])


def test_fitness_prefers_a_hybrid_that_can_stand():
    pair = match("horse", "pterodactyl")
    owners = {group: owner for group, owner in pair.design.owners.items() if group != "front_legs"}
    toppling = animated(crossed(pair.plans, replace(pair.design, owners=owners)), {}, 0.5)
    assert toppling.fitness.balance < 0.4
