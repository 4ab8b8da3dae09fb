"""What a part is, where its name does not tell or tells wrongly."""

from dataclasses import replace

import numpy as np

from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.appearance.regions.finding import with_regions
from genetic_addon.body.face.landmarks.finding import find_face
from genetic_addon.body.wardrobe.guessed_roles import with_guessed_roles
from genetic_addon.body.wardrobe.roles import part_role
from support.heads import CENTRE, COLOURS, RADII, ball, head_parts, part_of, skull, wearing

NAME = "man_in_a_suit"


def person(head, *others):
    """Its one part `Object_1` has the mesh `head` and both hands, in a material named after clothes."""
    hands = [ball((side * 0.75, 0, 1.4), 0.04) for side in (1, -1)]
    template = wearing([part_of("Object_1", [head, *hands], NAME), *others])
    part, ends = template.parts["Object_1"], [arm.end for arm in template.anatomy.limbs_of("arm")]
    joints = np.where(np.abs(part.positions[:, :1]) > 0.5, ends[0], part.joints)
    return replace(
        template,
        parts=template.parts | {part.name: replace(part, joints=joints)},
        materials=template.materials | {NAME: Material(NAME, COLOURS["Skin"])},
    )


def test_skin_that_is_named_after_the_characters_suit_has_a_face_and_takes_no_dye():
    template = with_guessed_roles(person(skull(), head_parts()["Eyes"]))
    assert not part_role(template.parts["Object_1"])
    face = find_face(template)
    assert "Object_1" in face.skin
    regions = with_regions(replace(template, face=face)).materials[NAME].regions
    assert [region.kind for region in regions.values()] == ["skin"]


def test_a_suit_with_gloves_and_a_hood_around_a_face_stays_a_suit():
    points, quads = ball(CENTRE, RADII + 0.02, 25, 24)
    hood = points, quads[points[quads].mean(axis=1)[:, 1] > CENTRE[1] - 0.04]
    used, quads = np.unique(hood[1], return_inverse=True)
    template = with_guessed_roles(person((points[used], quads.reshape(-1, 4)), *head_parts().values()))
    assert part_role(template.parts["Object_1"]) == "outfit"
