"""Separate hair is fitted to the other parents' heads."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.blender.geometry import cast_rays, nearest_on_surface
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.body.completion import surveyed, with_generated_keys
from genetic_addon.body.face.shaping.keys import CHILD_KEY
from genetic_addon.body.wardrobe.lending import with_loans
from support.heads import CENTRE, ball, head_parts, part_of, wearing, with_a_face


def person(name, sex="female", *, deeper=1.0, bun=False):
    """A bald person, whose skull reaches `deeper` times as far back."""
    parts = head_parts()
    points = parts["Head"].positions - CENTRE
    points[:, 1] *= np.where(points[:, 1] > 0, deeper, 1)
    parts["Head"] = replace(parts["Head"], positions=(points + CENTRE).astype(np.float32))
    if bun:
        parts["Knot"] = part_of("Knot", [ball(np.add(CENTRE, (0, 0.1, 0.06)), (0.05, 0.05, 0.05))], "Skin")
    return surveyed(replace(wearing(list(parts.values()), name), sex=sex), NO_HINTS)


@pytest.fixture(scope="module")
def bodies():
    ann = surveyed(replace(with_a_face(), name="Ann", sex="female"), NO_HINTS)
    people = [ann, person("Eve", deeper=1.18), person("Ida", bun=True), person("Bob", "male")]
    return with_loans({one.name: one for one in people}, nearest_on_surface, cast_rays)


def scalp_through(head, hair):
    """How many of the vertices at the back of the skull have no hair outside them."""
    points = head.positions[(head.positions - CENTRE)[:, 1:].min(axis=1) > 0.02]
    rays = np.stack([points, (points - CENTRE) / np.linalg.norm(points - CENTRE, axis=1)[:, None]], axis=1)
    triangles = hair.corners[hair.triangles]
    found = cast_rays(hair.positions, triangles, np.zeros(len(triangles)), rays, np.ones(len(rays)), 0.025)
    return int(np.isinf(found).sum())


def test_hair_covers_a_deeper_skull_closely(bodies):
    (eve, loans), ann = bodies["Eve"], bodies["Ann"][0]
    own, (borrowed,) = (one.parts for one in loans.hair.sets)
    assert own == () and eve.parts[borrowed].original == "Hair"
    assert scalp_through(eve.parts["Head"], ann.parts["Hair"]) > 10
    assert scalp_through(eve.parts["Head"], eve.parts[borrowed]) == 0


def test_it_follows_the_wearers_age(bodies):
    eve, loans = bodies["Eve"]
    parts = with_generated_keys(eve, nearest_on_surface).parts
    head, hair = (
        replace(parts[name], positions=parts[name].shaped({CHILD_KEY: 1}))
        for name in ("Head", *loans.hair.sets[1].parts)
    )
    assert len(hair.keys[CHILD_KEY].vertices) and scalp_through(head, hair) == 0


def test_it_is_not_put_over_a_bun_or_on_the_other_sex(bodies):
    assert bodies["Ida"][1].hair is None and bodies["Bob"][1].hair is None
