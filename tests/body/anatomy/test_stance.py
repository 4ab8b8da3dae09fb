"""Creatures that rear, or hold a long neck high, are not taken for people, and face the right way."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.anatomy.detection import find_anatomy
from support.beasts import dog
from support.skeletons import build, nameless, person, turned

ANGLES = [0, np.pi / 2, np.pi]
COBRA = build(
    ("Root", None, (0, 0, 0)),
    ("Chest", "Root", (0, -0.6, 0.5)),
    ("Neck", "Chest", (0, -0.7, 1.3)),
    ("Head", "Neck", (0, -0.3, 2.0)),
    ("Jaw", "Head", (0, -0.9, 2.6)),
    ("Tail", "Root", (0, -0.4, 0.3)),
    ("Tail1", "Tail", (0, 0, 0.1)),
    ("Tail2", "Tail1", (0, 0.5, 0.1)),
    ("Tail3", "Tail2", (0, 0.9, 0.1)),
    unweighted=("Root",),
)
SWAN = build(
    ("Hips", None, (0, 0.4, 1.1)),
    ("Chest", "Hips", (0, -0.05, 1.1)),
    ("Neck", "Chest", (0, -0.4, 1.3)),
    ("Neck1", "Neck", (0, -0.35, 1.9)),
    ("Head", "Neck1", (0, -0.4, 2.6)),
    ("Tail", "Hips", (0, 0.9, 1.3)),
    ("Tail1", "Tail", (0, 2.0, 1.4)),
    ("{}Thigh", "Hips", (0.25, 0.3, 1.0)),
    ("{}Shin", "{}Thigh", (0.3, 0.9, 0.75)),
    ("{}Foot", "{}Shin", (0.3, 1.3, 0.1)),
    ("{}Wing", "Chest", (0.25, 0, 1.3)),
    ("{}Wing1", "{}Wing", (1.2, 0, 1.3)),
    ("{}Wing2", "{}Wing1", (2.5, 0.8, 1.3)),
)


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("skeleton", [COBRA, SWAN, nameless(SWAN)])
def test_a_cobra_and_a_swan_face_the_way_of_their_heads(skeleton, angle):
    anatomy = find_anatomy(turned(skeleton, angle))
    assert not anatomy.upright and np.allclose(anatomy.forward, (np.sin(angle), -np.cos(angle), 0), atol=1e-6)


def test_a_tail_trails_behind_an_upright_body_whose_toes_point_backwards():
    skeleton = person(("Tail", "Hips", (0, -0.2, 0.9)), ("Tail1", "Tail", (0, -0.9, 0.8)))
    mirrored = replace(skeleton, heads=skeleton.heads * (-1, 1, 1), tails=skeleton.tails * (-1, 1, 1))
    assert np.allclose(find_anatomy(mirrored).forward, (0, 1, 0))


def test_a_leg_that_was_copied_and_never_renamed_is_on_its_own_side():
    template = dog().template
    names = list(template.skeleton.names)
    for leg, name in zip(template.anatomy.limbs, ("Fore.L", "Fore.L.001", "Hind.L", "Hind.R"), strict=True):
        names[leg.chain[0]] = name
    assert find_anatomy(replace(template.skeleton, names=tuple(names))).limbs == template.anatomy.limbs
