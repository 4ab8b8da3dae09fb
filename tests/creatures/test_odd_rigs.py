"""Parents with loose chains, plumes or separate fins give whole hybrids, and a misread one gives no giant."""

from dataclasses import replace

import numpy as np

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.creatures.shape.blending import held_back, reshaped, reshapings
from genetic_addon.creatures.skeleton.crossover import crossed
from genetic_addon.creatures.skeleton.selection import select
from genetic_addon.creatures.skin.borders import by_shape
from genetic_addon.creatures.skin.convert import welded_mesh
from genetic_addon.creatures.skin.floating import without_gap
from genetic_addon.creatures.skin.paint import Palette
from genetic_addon.jobs.hybrid.litter import hybrid_notes
from support.beasts import Builder, bred, dog, paired


def test_a_cobra_whose_head_front_and_tail_hang_from_the_root_is_a_serpent():
    build = Builder()
    line = [(0, -1, 2.4), (0, -0.3, 2.4), (0, -0.1, 1.9), (0, -0.6, 1.3), (0, -0.6, 0.5), (0, 0, 0.15)]
    line += [(0, 0.5, 0.1), (0, 1, 0.1), (0, 1.5, 0.1)]
    front, back, head = build.chain(0, line[4:0:-1]), build.chain(0, line[4:]), build.chain(0, line[1::-1])
    build.tube(line, [0.3, 0.3, *np.linspace(0.2, 0.1, 7)], [*head, *front[::-1], *back])
    plan = select(build.template("Cobra"), traits=True)
    assert plan.form == "serpent"
    assert plan.template.skeleton.names[plan.pieces["head"].chain[0]] == f"Bone.{head[0]:03}"
    _, long, height = np.ptp(plan.surface.positions, axis=0)
    assert height < 0.2 * long and plan.pieces["head"].tip[1] < plan.middle[1] < plan.pieces["tail"].tip[1]


def fish(plumes=False):
    """A body that tapers steeply to a stalk, with a separate fin behind it. Also gives the tail's joints."""
    build = Builder()
    line = [(0, y, 1) for y in (-1.5, -0.8, 0, 0.6, 0.9, 1.2)]
    front = build.chain(0, line[3::-1])
    tail = build.chain(front[0], [*line[3:], (0, 2, 1)])
    build.tube(line, (0.4, 0.7, 0.7, 0.55, 0.2, 0.05), [*front[::-1], *tail])
    build.tube([(0, 1.1, 1), (0, 1.5, 1), (0, 2, 1)], (0.1, 0.4, 0.4), tail[-1:])
    for x in (0.4, -0.7) if plumes else ():
        tail += (plume := build.chain(front[0], [(0, 0.5, 1.2), (x, 2.6, 1.2)]))
        build.tube([(0, 0.4, 1.2), (0, 0.6, 1.2), (x, 2.6, 1.2)], 0.1, [front[0], *plume])
    template = build.template("Fish")
    anatomy = replace(template.anatomy, spine=tuple(front[:2]), neck=(), head=front[2], tail=tuple(tail[:3]))
    return replace(template, anatomy=replace(anatomy, limbs=())), tail


def test_plumes_on_the_hips_are_part_of_the_tail_and_are_cut_whole():
    template, tail = fish(plumes=True)
    assert set(tail[3:]) < set(select(template).pieces["tail"].members)
    mesh = welded_mesh(template, [], Palette())
    plumes = np.isin(mesh.islands, mesh.islands[mesh.weights[:, tail[3:]].any(axis=1)])
    assert (by_shape(mesh, tail)[plumes] > 0).all()


def test_the_stalk_that_carries_a_separate_fin_comes_with_it():
    template, tail = fish()
    mesh = welded_mesh(template, [], Palette())
    assert (by_shape(mesh, tail)[mesh.weights[:, tail].any(axis=1)] > 0).all()


def test_a_fin_that_would_float_is_brought_to_the_body():
    mesh = welded_mesh(fish()[0], [], Palette())
    fin = mesh.islands == mesh.islands[mesh.positions[:, 1].argmax()]
    mesh = replace(mesh, pieces=fin[mesh.triangles[:, 0]].astype(int))
    assert without_gap(mesh, 1, nearest_on_surface) is mesh
    points = mesh.points.copy()
    points[fin, 1] += 1
    moved = without_gap(replace(mesh, points=points), 1, nearest_on_surface).positions
    assert 1.1 < moved[fin, 1].min() < 1.2 and np.array_equal(moved[~fin], mesh.positions[~fin])


def test_an_action_whose_name_tells_nothing_stands_in_for_a_cycle():
    ram = dog("ram")
    pairs = paired(dog(), replace(ram, clips={"Take 001": ram.clips["Walk"]}), all_actions=True).pairs
    assert {kind: set(pair) for kind, pair in pairs.items()} == {"Walk": {"a", "b"}, "Run": {"a", "b"}}


def test_a_head_that_was_measured_far_too_short_is_bounded_with_a_warning():
    pair = paired(dog(), dog("ram"), keep=("b:head", "a:neck"), drop=("horns",), shape=0.0)
    plan = pair.plans["b"]
    head = plan.pieces["head"]
    stub = replace(head, tip=head.socket.centre + 0.02 * (head.tip - head.socket.centre))
    misread = {**pair.plans, "b": replace(plan, pieces={**plan.pieces, "head": stub})}
    right, wrong = (crossed(plans, pair.design) for plans in (pair.plans, misread))
    assert (right.bounded, wrong.bounded) == ((), ("head",))
    assert wrong.placed["head"].scale < 2 * right.placed["head"].scale
    notes = hybrid_notes(replace(bred(dog(), dog("ram")), cross=wrong))
    assert any(note.grade == "warning" and "'head' from 'Ram' was limited" in str(note) for note in notes)


def test_a_trunk_that_was_measured_far_too_wide_moves_no_further_than_its_size():
    pair = paired(dog(), dog("ram"))
    plan, blend = pair.plans["a"], reshapings(pair.plans, pair.design)["a"]
    assert not held_back(plan, reshaped(plan, blend), blend)
    form, change = next(one for one in blend.changes if one[0].region.kind == "trunk")
    wide = np.outer(np.ones(len(change)), (5, 0, 0, 0))
    astray = replace(form, tube=replace(form.tube, centres=form.tube.centres + 5), profile=wide)
    blend = replace(blend, changes=((astray, wide),))
    moved = reshaped(plan, blend)
    assert np.linalg.norm(moved.surface.positions - plan.surface.positions, axis=1).max() < 1.001 * plan.size
    assert "lower_spine" in held_back(plan, moved, blend)
