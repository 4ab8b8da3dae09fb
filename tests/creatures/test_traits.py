"""What marks a parent out shows in its hybrids."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.creatures.evolution import litter_design
from genetic_addon.creatures.motion.footing import drift
from genetic_addon.creatures.skeleton.crossover import crossed
from genetic_addon.creatures.skeleton.selection import select
from genetic_addon.creatures.skeleton.surface import surface_of
from genetic_addon.diagnostics import GeneticError
from genetic_addon.jobs.hybrid.litter import skinned
from genetic_addon.math3d.rotations import about_mean
from genetic_addon.motion.feet import find_feet
from support.beasts import bred, dog, gait, paired, snake, spider
from support.creatures import match, parent


def gifts(design):
    return {group for group, owner in design.owners.items() if owner != design.host}


@pytest.mark.parametrize("reared", [False, True])
def test_a_snake_is_laid_out_straight_and_head_first_however_it_was_modelled(reared):
    plan = select(snake(reared).template, traits=True)
    head, tail = plan.pieces["head"], plan.pieces["tail"]
    assert plan.form == "serpent" and head.tip[1] < plan.middle[1] < tail.tip[1]
    assert plan.template.skeleton.names[head.chain[0]] == "Bone.006"
    width, long, height = np.ptp(plan.surface.positions, axis=0)
    assert max(width, height) < 0.1 * long and tail.length > 0.45 * long


def test_a_serpents_action_moves_its_skin_as_before_on_the_new_rig():
    template = snake().template
    clip = gait(template, "Slither", "z")
    clip.rotations[:, 1:] = gait(dog().template, "Walk", "z").rotations[
        :, [dog().template.anatomy.limbs[0].joints[0]]
    ]
    (rerig,) = select(template, traits=True).rerigs
    moved = rerig.carried(clip)
    assert np.abs(moved.translations[:, 2:]).max() < 1e-6
    for name in ("Bone.006", "Bone.012"):
        old, new = (one.positions[:, one.skeleton.index[name]] for one in (clip, moved))
        assert np.ptp(old) > 0.5 and np.allclose(old, new, atol=1e-6)


def test_a_snake_gives_length_and_a_wave_that_runs_backwards():
    hybrid = bred(dog(), snake(True))
    clip = hybrid.takes[0].clip
    assert np.ptp(clip.skeleton.heads[:, 1]) > 1.8 * np.ptp(dog().template.skeleton.heads[:, 1])
    assert clip.loops and np.allclose(clip.rotations[0], clip.rotations[-1]) and drift(clip) <= 0.01
    waves = np.fft.rfft(about_mean(clip.world_rotations[:-1, list(clip.anatomy.tail)])[..., 2], axis=0)[1]
    assert np.abs(waves[2:]).min() * 2 / (len(clip) - 1) > np.radians(20)
    assert (np.angle(waves[1:] / waves[:-1]) < -0.5).all()


def test_a_person_rides_a_snake_and_keeps_no_legs():
    design = paired(parent("human"), snake()).design
    assert design.host == "b" and {"arms", "head"} <= gifts(design) and "hind_legs" not in design.owners


def test_a_spider_gives_all_its_legs_and_they_carry_the_others_body():
    hybrid = bred(spider(), dog())
    clip, design = hybrid.takes[0].clip, hybrid.cross.design
    assert design.host == "b" and gifts(design) == {"front_legs", "middle_legs", "middle_legs_2", "hind_legs"}
    assert len({contact.foot for contact in clip.contacts}) == 8 and drift(clip) <= 0.01
    feet = np.array([foot.toe.rest(clip.skeleton) for foot in find_feet(clip.skeleton, clip.anatomy)])
    assert (np.diff(feet[::2, 1]) > 0).all() and np.abs(feet[:, 2]).max() < 0.03
    assert clip.positions[:, list(clip.anatomy.spine), 2].min() > 0.3


@pytest.mark.parametrize("crown", ["ram", "antlers"])
def test_horns_without_bones_grow_from_the_top_of_the_others_head(crown):
    hybrid = bred(dog(), dog(crown), coat="parts")
    template = skinned(hybrid)
    skeleton, surface = template.skeleton, surface_of(template)
    assert "horns" in gifts(hybrid.cross.design) and hybrid.cross.design.owners["head"] == "a"
    head = surface.points([template.anatomy.head])
    for name, side in (("horn.L", 1), ("horn.R", -1)):
        horn = surface.points([skeleton.index[name]])
        assert skeleton.parents[skeleton.index[name]] == template.anatomy.head
        assert side * horn[:, 0].mean() > 0.05 and horn[:, 2].max() > head[:, 2].max() + 0.05
        assert np.linalg.norm(horn[:, None] - head, axis=2).min() < 0.06


def test_an_antlers_separate_tines_come_with_it():
    template = dog("antlers").template
    plan = select(template, traits=True)
    added = len(template.body.positions) - len(dog().template.body.positions)
    assert sum(len(plan.surface.points(piece.members)) for piece in plan.groups["horns"]) >= 0.95 * added


def test_the_samples_have_ears_and_a_crest_but_hair_and_snouts_are_neither():
    def ornaments(name):
        return select(parent(name).template, traits=True).groups.keys() & {"horns", "ears", "crest"}

    assert [ornaments(name) for name in ("horse", "pterodactyl", "human", "dolphin")] == [
        {"ears"},
        {"crest"},
        set(),
        set(),
    ]


def test_horns_can_be_dropped_and_need_a_head():
    assert "horns" not in paired(dog(), dog("ram"), drop=("horns",)).design.owners
    assert "horns" not in paired(dog(), dog("ram"), drop=("head",)).design.owners
    with pytest.raises(GeneticError, match="cannot be kept without a head"):
        paired(dog(), dog("ram"), keep=("horns",), drop=("head",))


def test_without_traits_the_parts_are_those_of_the_last_release():
    assert gifts(match("horse", "pterodactyl", traits=False).design) == {"wings"}
    assert paired(dog(), spider(), traits=False).design.host == "b"


def test_siblings_differ_in_parts_and_each_shows_both_parents():
    pair = match("horse", "pterodactyl")
    litter = [litter_design(pair.plans, pair.design, 3, number, 0, ()) for number in range(1, 5)]
    major = {frozenset(gifts(design) - {"crest", "ears", "upper_neck"}) for design in litter}
    assert len(major) == 4 and all("wings" in parts for parts in major)
    fixed = [litter_design(pair.plans, pair.design, 3, number, 0, ("a:head",)) for number in range(1, 5)]
    assert {design.owners["head"] for design in fixed} == {"a"}
    for design in litter:
        assert crossed(pair.plans, replace(design, shape=0.0, shapes={})).anatomy.head
