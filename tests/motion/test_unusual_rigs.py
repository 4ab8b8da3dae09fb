"""Rigs with one bone for each limb, and MMD rigs, are read as people and walk."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.model import describe
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.motion.adaptation import adapt, prepare_clip
from genetic_addon.motion.clip import Clip
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.retargeting.retarget import retarget
from support.box_figures import around, boxed, skin_tracks, sole_slip
from support.motion import body, pitch, walk
from support.skeletons import build, nameless, person

WALK = analysed(walk(2))


def toy(way=(0, 0, 0.1)):
    """A rig whose bones all point one way, and the boxes of its skin."""
    bones = [
        ("base", None, (0, 0, 0)),
        ("trunk", "base", (0, 0, 0.4)),
        ("head", "trunk", (0, 0, 0.8)),
        ("{}Arm", "trunk", (0.2, 0, 0.72)),
        ("{}Leg", "base", (0.1, 0, 0.4)),
    ]
    boxes = {
        "trunk": ((-0.18, -0.1, 0.4), (0.18, 0.1, 0.8)),
        "head": ((-0.2, -0.2, 0.8), (0.2, 0.2, 1.2)),
    }
    for side, x in (("Left", 1), ("Right", -1)):
        boxes[side + "Arm"] = (0.2 * x, -0.05, 0.67), (0.55 * x, 0.05, 0.77)
        boxes[side + "Leg"] = (0.03 * x, -0.11, 0), (0.17 * x, 0.07, 0.4)
    return build(*((*bone, np.add(bone[2], way)) for bone in bones)), boxes


def limbs(skeleton, anatomy):
    return [(limb["kind"], limb["side"], *limb["joints"]) for limb in describe(anatomy, skeleton)["limbs"]]


@pytest.mark.parametrize("way", [(0, 0, 0.1), (0, 0.1, 0), (0, 0, -0.1)])
@pytest.mark.parametrize("named", [True, False])
def test_single_bones_are_limbs_that_end_where_their_skin_does(way, named):
    rig, boxes = toy(way)
    names = dict(zip(rig.names, (rig if named else nameless(rig)).names, strict=True))
    template = boxed(rig if named else nameless(rig), {names[name]: box for name, box in boxes.items()})
    skeleton = template.skeleton
    assert template.anatomy.upright and skeleton.names[0] == names["base"]
    assert limbs(skeleton, template.anatomy) == [
        (kind.lower(), side.lower(), names[side + kind])
        for kind in ("Arm", "Leg")
        for side in ("Left", "Right")
    ]
    tips = skeleton.tails[[skeleton.index[names[name]] for name in ("LeftArm", "RightLeg")]]
    np.testing.assert_allclose(tips, [(0.55, 0, 0.72), (-0.1, 0, 0)], atol=1e-6)


def test_an_animal_may_have_four_legs_of_one_bone():
    legs = [
        (f"leg_{end}_{{}}", "body", (0.15, y, 0.3), (0.15, y, 0.4)) for end, y in (("a", -0.3), ("b", 0.3))
    ]
    rig = game_rig(build(("body", None, (0, 0.1, 0.4)), ("head", "body", (0, -0.45, 0.5)), *legs))
    anatomy = find_anatomy(rig)
    assert [limb.kind for limb in anatomy.limbs] == ["leg"] * 4 and not anatomy.upright


def test_single_bones_beside_whole_limbs_are_no_limbs():
    rig = person(("{}LegPlate", "Hips", (0.16, 0, 0.9)), ("{}ArmPad", "Spine2", (0.2, 0, 1.5)))
    template = boxed(rig, around(rig))
    assert len(template.anatomy.limbs) == 4
    pad = "LeftArmPad"
    np.testing.assert_array_equal(
        template.skeleton.tails[template.skeleton.index[pad]], rig.tails[rig.index[pad]]
    )


def test_legs_without_knees_rock_over_their_soles_without_sliding():
    template = boxed(*toy())
    solution = adapt(prepare_clip(WALK, template), template.skeleton)
    part, index = template.body, template.skeleton.index
    tracks, owners = skin_tracks(solution.clip, part), part.joints[:, 0]
    assert not solution.unmet
    assert np.abs(tracks[..., 2].min(axis=1)).max() < 0.004
    assert sole_slip(solution.clip, tracks, owners) < 0.01
    left, right = (tracks[:, owners == index[name], 1].mean(axis=1) for name in ("LeftLeg", "RightLeg"))
    assert min((left - right).max(), (right - left).max()) > 0.08
    assert tracks[:, owners == index["LeftArm"], 2].min(axis=1).max() < 0.5


def scissors():
    """A toy's own walk in place, on its rig alone: each leg swings 0.5 radians either way in a second."""
    rig = game_rig(toy()[0])
    rotations = np.tile(np.eye(3), (31, len(rig), 1, 1))
    swung = 0.5 * np.sin(np.linspace(0, 2 * np.pi, 31))
    rotations[:, rig.index["LeftLeg"]], rotations[:, rig.index["RightLeg"]] = pitch(swung), pitch(-swung)
    return analysed(Clip("walk", rig, find_anatomy(rig), 30.0, rotations, np.zeros((31, len(rig), 3))))


def test_a_walk_in_place_on_stiff_legs_has_the_speed_of_its_steps():
    np.testing.assert_allclose(scissors().velocity, (0, -4 * 0.4 * np.sin(0.5), 0), atol=0.01)


def test_a_toy_that_topples_about_its_root_lands_on_the_floor():
    template, clip = boxed(*toy()), scissors()
    rotations = np.tile(np.eye(3), (*clip.translations.shape[:2], 1, 1))
    rotations[:, 0] = pitch(-1.6 * np.minimum(np.arange(len(clip)) / 6, 1))
    falling = replace(clip, rotations=rotations, loops=False, contacts=(), treadmill=np.zeros(3))
    solution = adapt(prepare_clip(falling, template), template.skeleton)
    assert skin_tracks(solution.clip, template.body)[..., 2].min() > -0.01


def test_a_toys_clip_holds_a_persons_arms_as_the_toy_holds_its_own():
    rig, anatomy = body(arm_drop=0.8)
    places = retarget(scissors(), rig, anatomy).positions
    reach = places[:, rig.index["LeftHand"]] - places[:, rig.index["LeftArm"]]
    np.testing.assert_allclose(reach, np.tile((0.54, 0, 0), (31, 1)), atol=0.01)


def mmd():
    """The standard bones: hips that point down beside the spine, twist bones, IK, and twin legs."""
    hip, knee, ankle = (0.09, 0, 0.9), (0.09, -0.01, 0.5), (0.09, 0.01, 0.09)
    rig = build(
        ("全ての親", None, (0, 0, 0), (0, 0, 0.1)),
        ("センター", "全ての親", (0, 0, 0.65), (0, 0, 0)),
        ("グルーブ", "センター", (0, 0, 0.66)),
        ("腰", "グルーブ", (0, 0.02, 0.97)),
        ("上半身", "腰", (0, 0, 1.05)),
        ("上半身2", "上半身", (0, 0, 1.18)),
        ("首", "上半身2", (0, 0, 1.42)),
        ("頭", "首", (0, 0, 1.5), (0, 0, 1.7)),
        ("{}肩P", "上半身2", (0.03, 0, 1.38), (0.03, 0, 1.42)),
        ("{}肩", "{}肩P", (0.03, 0, 1.38)),
        ("{}肩C", "{}肩", (0.13, 0, 1.36), (0.13, 0, 1.4)),
        ("{}腕", "{}肩C", (0.13, 0, 1.36)),
        ("{}腕捩", "{}腕", (0.25, 0, 1.27)),
        ("{}ひじ", "{}腕捩", (0.33, 0.005, 1.21)),
        ("{}手捩", "{}ひじ", (0.44, 0, 1.13)),
        ("{}手首", "{}手捩", (0.51, 0, 1.08), (0.58, 0, 1.03)),
        ("下半身", "腰", (0, 0, 1.05), (0, 0, 0.9)),
        ("腰キャンセル{}", "下半身", hip, (0.09, 0, 0.95)),
        ("{}足", "腰キャンセル{}", hip),
        ("{}ひざ", "{}足", knee),
        ("{}足首", "{}ひざ", ankle),
        ("{}つま先", "{}足首", (0.09, -0.17, 0)),
        ("{}足D", "腰キャンセル{}", hip),
        ("{}ひざD", "{}足D", knee),
        ("{}足首D", "{}ひざD", ankle),
        ("{}足先EX", "{}足首D", (0.09, -0.1, 0.03)),
        ("{}足ＩＫ", "全ての親", ankle, (0.09, 0.1, 0.09)),
    )
    return replace(rig, names=tuple(name.replace("Left", "左").replace("Right", "右") for name in rig.names))


@pytest.mark.parametrize("both", [False, True], ids=["skin on the D bones", "skin on both chains"])
def test_an_mmd_model_has_two_legs_and_all_their_skin_walks(both):
    rig = mmd()
    sided = ["肩", "腕", "腕捩", "ひじ", "手捩", "手首", "足D", "ひざD", "足首D", "足先EX"] + [
        "足",
        "ひざ",
        "足首",
    ] * both
    weighted = [
        "下半身",
        "上半身",
        "上半身2",
        "首",
        "頭",
        *(side + name for side in "左右" for name in sided),
    ]
    template = boxed(rig, {name: around(rig)[name] for name in weighted})
    assert limbs(template.skeleton, template.anatomy) == [
        ("arm", "left", "左腕", "左腕捩", "左ひじ", "左手捩"),
        ("arm", "right", "右腕", "右腕捩", "右ひじ", "右手捩"),
        ("leg", "left", "左足D", "左ひざD"),
        ("leg", "right", "右足D", "右ひざD"),
    ]
    assert template.skeleton.names[template.anatomy.head] == "頭"
    solution = adapt(prepare_clip(WALK, template), template.skeleton)
    tracks = skin_tracks(solution.clip, template.body)
    about_body = tracks[..., 1] - tracks[..., 1].mean(axis=1, keepdims=True)
    assert not solution.unmet
    assert np.ptp(about_body[:, template.body.positions[:, 2] < 0.15], axis=0).min() > 0.4


def test_an_mmd_rig_without_a_mesh_has_two_legs():
    rig = game_rig(mmd())
    assert [limb[2] for limb in limbs(rig, find_anatomy(rig))] == ["左腕", "右腕", "左足D", "右足D"]
