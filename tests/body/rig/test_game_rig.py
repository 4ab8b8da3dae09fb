import numpy as np

from genetic_addon.body.rig.game_rig import game_rig
from support.skeletons import build, nameless, person


def parent_of(rig, name):
    return rig.names[rig.parents[rig.index[name]]]


def test_a_rig_without_a_root_gets_one_on_the_ground_and_loses_its_end_markers():
    skeleton = person()
    rig = game_rig(skeleton)
    assert (rig.names[0], parent_of(rig, "Hips")) == ("Root", "Root")
    assert np.allclose(rig.heads[0], 0)
    assert set(skeleton.names) - set(rig.names) == {"HeadTop_End"}
    kept = [skeleton.index[name] for name in rig.names[1:]]
    assert np.array_equal(rig.matrices()[1:], skeleton.matrices()[kept])


def test_unweighted_links_of_a_chain_stay():
    rig = game_rig(person(unweighted=("Hips", "Neck", "{}Shoulder")))
    assert [parent_of(rig, name) for name in ("Head", "LeftArm", "LeftUpLeg")] == [
        "Neck",
        "LeftShoulder",
        "Hips",
    ]


def test_feet_on_controls_and_a_free_head_are_hung_from_what_they_continue():
    skeleton = build(
        ("master", None, (0, 0, 0), (0, 0.3, 0)),
        ("hips", "master", (0, 0, 1)),
        ("chest", "hips", (0, 0, 1.3), (0, 0, 1.55)),
        ("{}thigh", "hips", (0.1, 0, 0.95)),
        ("{}shin", "{}thigh", (0.1, 0, 0.5), (0.1, 0, 0.1)),
        ("{}handle", "master", (0.1, 0.05, 0)),
        ("{}foot", "{}handle", (0.1, 0, 0.1), (0.1, -0.15, 0)),
        ("skull", None, (0, 0, 1.55), (0, 0, 1.75)),
        ("bucket", None, (2, 0, 0.2)),
        unweighted=("master", "{}handle"),
    )
    rig = game_rig(skeleton)
    hung = {name: parent_of(rig, name) for name in ("Leftfoot", "Rightfoot", "skull", "bucket")}
    assert hung == {"Leftfoot": "Leftshin", "Rightfoot": "Rightshin", "skull": "chest", "bucket": "master"}
    assert "Lefthandle" not in rig.names
    assert np.array_equal(game_rig(nameless(skeleton)).parents, rig.parents)


def test_a_game_rig_is_its_own_game_rig():
    rig = game_rig(person())
    again = game_rig(rig)
    assert again.names == rig.names
    assert np.array_equal(again.parents, rig.parents)
