from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.hints import AnatomyHints, LimbHint
from genetic_addon.body.anatomy.model import describe
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.diagnostics import GeneticError
from support.skeletons import build, nameless, person, turned

NONE = AnatomyHints()
HAIR_AND_SKIRT = (
    ("{}Eye", "Head", (0.03, -0.08, 1.66)),
    ("J_Sec_{}Hair1", "Head", (0.08, 0.05, 1.7)),
    ("J_Sec_{}Hair2", "J_Sec_{}Hair1", (0.16, 0.1, 1.45)),
    ("J_Sec_{}Hair3", "J_Sec_{}Hair2", (0.2, 0.12, 1.1)),
    ("J_Sec_{}Skirt1", "Hips", (0.15, 0.05, 0.95)),
    ("J_Sec_{}Skirt2", "J_Sec_{}Skirt1", (0.2, 0.08, 0.6)),
    ("J_Sec_{}Skirt3", "J_Sec_{}Skirt2", (0.25, 0.1, 0.2)),
    ("J_Sec_{}Bust1", "Spine2", (0.06, -0.05, 1.3)),
    ("J_Sec_{}Bust2", "J_Sec_{}Bust1", (0.07, -0.11, 1.3)),
    ("{}ForeArmTwist", "{}ForeArm", (0.6, 0, 1.42)),
)


def understood(skeleton, hints=NONE):
    rig = game_rig(skeleton, hints)
    return describe(find_anatomy(rig, hints), rig)


def limbs(found):
    return [(limb["kind"], limb["side"]) for limb in found["limbs"]]


def test_a_mixamo_rig_is_understood():
    found = understood(person())
    assert (found["facing"], found["upright"]) == ("-Y", True)
    assert (found["spine"], found["neck"], found["head"]) == (
        ["Hips", "Spine", "Spine1", "Spine2"],
        ["Neck"],
        "Head",
    )
    arm, _, _, leg = found["limbs"]
    assert (arm["girdle"], arm["joints"], arm["end"]) == (
        ["LeftShoulder"],
        ["LeftArm", "LeftForeArm"],
        "LeftHand",
    )
    assert (leg["side"], leg["bend"], leg["end"], leg["digits"]) == (
        "right",
        "RightLeg",
        "RightFoot",
        ["RightToeBase"],
    )


@pytest.mark.parametrize("angle", [0, 0.7, np.pi / 2, np.pi])
@pytest.mark.parametrize("skeleton", [person(), person(arm_drop=1.3), person(*HAIR_AND_SKIRT)])
def test_names_and_facing_do_not_matter(skeleton, angle):
    named = find_anatomy(game_rig(skeleton))
    bare = find_anatomy(game_rig(turned(nameless(skeleton), angle)))
    assert len(named.limbs) == 4
    assert (bare.spine, bare.neck, bare.head, bare.tail) == (named.spine, named.neck, named.head, ())
    assert bare.limbs == named.limbs
    assert np.array_equal(bare.mirror, named.mirror)
    assert np.allclose(bare.forward, (np.sin(angle), -np.cos(angle), 0), atol=1e-6)


def test_sides_follow_the_body_when_a_rig_is_mirrored():
    skeleton = person()
    mirrored = replace(skeleton, heads=skeleton.heads * (-1, 1, 1), tails=skeleton.tails * (-1, 1, 1))
    found = understood(mirrored)
    assert found["facing"] == "-Y"
    assert (found["limbs"][0]["side"], found["limbs"][0]["end"]) == ("left", "RightHand")


def test_a_person_can_have_wings_and_a_tail():
    extra = (
        ("{}A", "Spine2", (0.05, 0.1, 1.35)),
        ("{}B", "{}A", (0.6, 0.3, 1.6)),
        ("{}C", "{}B", (1.3, 0.4, 1.5)),
        ("D", "Hips", (0, 0.1, 0.9)),
        ("E", "D", (0, 0.4, 0.7)),
    )
    found = understood(person(*extra))
    assert sorted(kind for kind, _ in limbs(found)) == ["arm", "arm", "leg", "leg", "wing", "wing"]
    assert (found["tail"], found["upright"]) == (["D", "E"], True)


def test_a_missing_arm_leaves_the_other_an_arm():
    found = understood(person(), AnatomyHints(ignore=("RightShoulder",)))
    assert limbs(found) == [("arm", "left"), ("leg", "left"), ("leg", "right")]
    assert "RightHand" in found["other"]


def test_a_snake_is_a_spine_and_a_head():
    bones = [(f"B{n}", f"B{n - 1}" if n else None, (0, -0.2 * n, 0.03)) for n in range(8)]
    found = understood(build(*bones))
    assert (found["spine"], found["head"], found["limbs"]) == ([f"B{n}" for n in range(7)], "B7", [])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 24), st.integers(0, 10_000))
def test_no_rig_is_too_odd(count, seed):
    random = np.random.default_rng(seed)
    words = [
        "Bone",
        "root",
        "head",
        "tail",
        "wing.L",
        "wing.R",
        "IK",
        "neck",
        "ORG-x",
        "DEF-x",
        "hair",
        "end",
    ]
    names = [f"{random.choice(words)}.{n}" for n in range(count)]
    bones = [
        (names[n], random.choice([None, *names[:n][-3:]]), random.integers(-2, 3, 3)) for n in range(count)
    ]
    skeleton = build(*bones, unweighted=[name for name in names if random.random() < 0.3])
    rig = game_rig(skeleton)
    assert rig.parents[0] == -1 and (rig.parents[1:] >= 0).all() and (rig.parents < np.arange(len(rig))).all()
    assert set(np.array(names)[skeleton.deforms]) <= set(rig.names)
    for subject in (rig, skeleton):
        anatomy = find_anatomy(subject)
        assert np.isclose(np.linalg.norm(anatomy.forward), 1)
        assert np.array_equal(anatomy.mirror[anatomy.mirror], np.arange(len(subject)))


def test_the_artist_has_the_last_word():
    hints = AnatomyHints(facing="+Y", hips="Spine", head="Neck", limbs=(LimbHint("LeftShoulder", "wing"),))
    found = understood(person(), hints)
    assert (found["facing"], found["spine"][0], found["head"]) == ("+Y", "Spine", "Neck")
    assert [(limb["kind"], limb["side"]) for limb in found["limbs"] if "LeftArm" in limb["joints"]] == [
        ("wing", "right")
    ]


def test_a_mistaken_hint_is_explained():
    with pytest.raises(GeneticError, match="Did you mean 'Head'"):
        game_rig(person(), AnatomyHints(head="Haed"))
