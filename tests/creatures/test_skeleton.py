"""Selection, crossover and mutation, on the sample creatures."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.creatures.motion.liveliness import analyse, deviations, turning
from genetic_addon.creatures.skeleton.crossover import cross, crossed
from genetic_addon.creatures.skeleton.mutation import choose, mutate
from genetic_addon.creatures.skeleton.selection import AXIS, select
from genetic_addon.diagnostics import GeneticError
from genetic_addon.math3d.rotations import about_z, from_vectors
from genetic_addon.motion.feet import find_feet
from support.creatures import match, parent


def design(a, b, keep=(), drop=()):
    pair = match(a, b)
    return choose(pair.plans, pair.analysis, keep, drop)


def guest_parts(found):
    return {group for group, owner in found.owners.items() if owner != found.host}


def test_every_joint_is_in_one_segment_of_the_papers_hierarchy():
    template = parent("horse").template
    plan = select(template)
    assert list(plan.groups) == [*AXIS, "tail", "front_legs", "hind_legs"]
    members = sorted(joint for piece in plan.pieces.values() for joint in piece.members)
    assert members == list(range(len(template.skeleton)))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("horse", "pterodactyl", {"wings", "crest"}),
        ("pterodactyl", "horse", {"wings", "upper_neck", "head", "crest"}),
        ("horse", "dolphin", {"tail", "fins"}),
        ("horse", "human", {"lower_neck", "upper_neck", "head", "arms"}),
    ],
)
def test_the_one_with_more_legs_gives_the_body_and_the_other_shows(a, b, expected):
    assert guest_parts(design(a, b)) == expected


def test_a_parents_size_does_not_matter():
    horse, flier = parent("horse").template, parent("pterodactyl").template
    rig = replace(flier.skeleton, heads=flier.skeleton.heads * 100, tails=flier.skeleton.tails * 100)
    parts = {name: part.transformed(np.diag([100.0, 100, 100, 1])) for name, part in flier.parts.items()}
    giant = replace(flier, skeleton=rig, parts=parts)
    assert np.allclose(cross(horse, giant).skeleton.heads, cross(horse, flier).skeleton.heads, atol=1e-3)


def test_a_merged_segment_has_proportions_between_its_parents():
    pair = match("horse", "pterodactyl")
    assert len({len(plan.pieces["tail"].chain) for plan in pair.plans.values()}) == 2

    def tail(proportions):
        placed = crossed(pair.plans, replace(pair.design, proportions=proportions)).placed
        ends = placed["tail"].carried(
            np.array([placed["tail"].piece.socket.centre, placed["tail"].piece.tip])
        )
        return np.linalg.norm(ends[1] - ends[0]) / pair.plans["a"].size

    own, theirs = (plan.pieces["tail"].length / plan.size for plan in pair.plans.values())
    assert tail(0) == pytest.approx(own) and tail(1) == pytest.approx(theirs, rel=0.02)
    assert min(own, theirs) < tail(0.5) < max(own, theirs)


def test_the_artist_can_keep_drop_or_swap_any_segment_and_pairs_go_together():
    found = design(
        "horse", "pterodactyl", keep=("b:left_hind_leg", "b:lower_spine"), drop=("wings", "a:tail")
    )
    assert guest_parts(found) == {"hind_legs", "lower_spine", "tail", "crest"} and "wings" not in found.owners
    hybrid = crossed(match("horse", "pterodactyl").plans, found)
    legs = {segment.name: segment.skin for segment in hybrid.segments if segment.kind == "leg"}
    assert sorted(legs.values()) == ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    ("keep", "drop", "message"),
    [
        (("a:wings",), (), "has no segment 'wings'"),
        ((), ("antlers",), "Choose from: root"),
        ((), ("body",), "it is the trunk"),
        (("wings",), ("wings",), "both kept and dropped"),
    ],
)
def test_an_impossible_override_is_refused(keep, drop, message):
    with pytest.raises(GeneticError, match=message):
        design("horse", "pterodactyl", keep, drop)


def test_mutants_are_seeded_and_symmetric_and_stand_on_all_their_legs():
    pair = match("horse", "pterodactyl")
    start = design("horse", "pterodactyl", keep=("b:hind_legs",))
    mutants = [mutate(pair.plans, start, seed, 1, 6) for seed in range(5)]
    assert mutants[0] == mutate(pair.plans, start, 0, 1, 6) != mutants[1]
    factors = [factor for mutant in mutants for factor in mutant.lengths.values()]
    assert min(factors) < 1 < max(factors) and any(mutant.repeated for mutant in mutants)
    for mutant in mutants:
        hybrid = crossed(pair.plans, mutant)
        heads = hybrid.skeleton.heads
        assert np.allclose(heads * (-1, 1, 1), heads[hybrid.anatomy.mirror], atol=0.01)
        legs = [item for item in hybrid.placed.values() if item.piece.kind == "leg"]
        soles = [
            leg.carried(pair.plans[leg.owner].surface.points(leg.piece.members))[:, 2].min() for leg in legs
        ]
        assert np.allclose(soles, 0, atol=1e-6) and len(find_feet(hybrid.skeleton, hybrid.anatomy)) == len(
            legs
        )


def test_equations_1_and_2_measure_how_unevenly_a_bone_turns():
    clip, plan = parent("dolphin").clips["Dolphin_Swim"], match("horse", "dolphin").plans["b"]
    joint = plan.pieces["head"].chain[0]
    rotations = np.tile(about_z(0.0), (5, len(clip.skeleton), 1, 1))
    rotations[:, joint] = from_vectors(
        np.radians([0, 2, 8, 10, 16])[:, None] * clip.skeleton.rotations[joint, :, 0]
    )
    nodding = replace(clip, rate=30.0, rotations=rotations, translations=clip.translations[:5])
    assert np.allclose(turning(nodding)[:, joint], [2, 6, 2, 6]) and deviations(nodding)[
        joint
    ] == pytest.approx(2)
    parts = analyse(plan, nodding, {joint: 3.0})
    assert parts["head"].deviation == pytest.approx(3 * (2 + 1))
    assert (parts["head"].dofs, parts["head"].components, parts["tail"].dofs) == (1, 1, 0)


def test_a_weight_decides_which_segment_is_redundant():
    pair = match("horse", "pterodactyl")
    flier, clip = pair.plans["b"], next(iter(pair.pairs.values()))["b"].clip
    weights = dict.fromkeys(flier.pieces["tail"].chain, 5.0)
    weights |= {joint: 0.0 for wing in flier.groups["wings"] for joint in wing.chain}
    found = choose(pair.plans, {**pair.analysis, "b": analyse(flier, clip, weights)})
    assert found.owners["tail"] == "b" and "wings" not in found.owners
