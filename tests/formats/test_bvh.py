from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from genetic_addon.diagnostics import GeneticError, GeneticWarning
from genetic_addon.formats.bvh import read_bvh
from genetic_addon.motion.clip import at_rate, from_world
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.retargeting.retarget import retarget
from support.bvh import SOURCE, bone_axes_along, bvh_text
from support.data import real
from support.fuzz import damaged_text, read_or_refused, seeded
from support.motion import RIG, peak_acceleration, pitch
from support.skeletons import nameless


@pytest.mark.parametrize(
    "options", [{}, {"order": "XYZ", "t_pose": True}, {"order": "YZX", "axes": np.eye(3)}]
)
def test_any_channel_order_axes_and_first_frame_give_the_same_motion(tmp_path, options):
    (tmp_path / "walk.bvh").write_text(bvh_text(**options))
    clip = retarget(read_bvh(tmp_path / "walk.bvh"), RIG, SOURCE.anatomy)
    assert (clip.name, clip.rate, clip.duration) == ("walk", 120, 1.5)
    assert np.abs(clip.positions[:, 1:] - SOURCE.positions[:, 1:]).max() < 0.01


def played(tmp_path, **options):
    """(frames, joints, 3): where the file puts the joints of the rig that it was made from."""
    (tmp_path / "walk.bvh").write_text(bvh_text(**options))
    return retarget(read_bvh(tmp_path / "walk.bvh"), RIG, SOURCE.anatomy).positions[:, 1:]


@pytest.mark.parametrize("axis", ["X", "Y", "Z", "-X", "-Y", "-Z", "mirrored X", "mirrored Y", "any"])
@pytest.mark.parametrize("named", [True, False])
def test_a_zero_pose_that_is_no_figure_gives_the_same_walk(tmp_path, axis, named):
    source = SOURCE if named else replace(SOURCE, skeleton=nameless(RIG))
    places = played(tmp_path, source=source, bone_axes=bone_axes_along(axis), hip_joints=False)
    assert np.abs(places - SOURCE.positions[:, 1:]).max() < 0.03


@pytest.mark.parametrize(
    "options",
    [
        {"positions": "zeros"},
        {"positions": "moves"},
        {"positions": "places"},
        {"positions": "places alone"},
        {"positions": "zeros", "bone_axes": bone_axes_along("X")},
        {"reference": True, "bone_axes": bone_axes_along("mirrored X")},
        {"axes": np.eye(3), "bone_axes": bone_axes_along("Y")},
        {"t_pose": True, "bone_axes": bone_axes_along("X")},
    ],
    ids=lambda options: ", ".join(value if isinstance(value, str) else key for key, value in options.items()),
)
def test_position_channels_a_reference_joint_and_the_up_axis_change_nothing(tmp_path, options):
    assert np.abs(played(tmp_path, **options) - SOURCE.positions[:, 1:]).max() < 0.03


def test_one_who_never_stands_is_still_a_person(tmp_path):
    prone = pitch(np.pi / 2)
    turns, places = (
        prone @ SOURCE.world_rotations,
        (SOURCE.positions - SOURCE.positions[:, 1:2]) @ prone.T + (0, 0, 0.3),
    )
    source = from_world("Swim", RIG, SOURCE.anatomy, SOURCE.rate, turns, places)
    found = played(tmp_path, source=source, bone_axes=bone_axes_along("X"))
    assert np.abs(found - found[:, :1] - (places[:, 1:] - places[:, 1:2])).max() < 0.12


def test_legs_that_cannot_be_made_out_are_reported(tmp_path):
    stump = "ROOT Hips { OFFSET 0 0 0\nCHANNELS 1 Xrotation\nJOINT Leg { OFFSET 1 0 0 } }"
    (tmp_path / "a.bvh").write_text(f"{stump}\nMOTION\nFrames: 2\nFrame Time: 0.1\n0\n1")
    with pytest.warns(GeneticWarning, match="No legs were made out in 'a'"):
        read_bvh(tmp_path / "a.bvh")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) * 2 // 3], r"cut off: it has \d+ of its 181 frames"),
        (lambda text: text[:400], "cut off, damaged or not a BVH"),
        (lambda text: text.replace("Frames: 181", "Frames: 1"), "needs at least two"),
        (lambda text: text.replace("Xrotation", "Wobble"), "damaged"),
        (lambda text: text.replace("0.0000", "nan"), "damaged"),
        (lambda text: "", "not a BVH"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*Only the 1 frames")
def test_a_damaged_file_is_refused(tmp_path, damage, message):
    (tmp_path / "bad.bvh").write_text(damage(bvh_text()))
    with pytest.raises(GeneticError, match=message):
        read_bvh(tmp_path / "bad.bvh")


@pytest.mark.parametrize("name", ["cmu_16_36_run_daz", "Male1_C03_Run"])
def test_real_captures_stand_upright_and_start_without_a_jump(name):
    clip = analysed(at_rate(read_bvh(real(f"mocap/{name}.bvh")), 30))
    assert clip.anatomy.upright and [limb.kind for limb in clip.anatomy.limbs] == ["arm", "arm", "leg", "leg"]
    assert clip.skeleton.heads[:, 2].argmax() in clip.skeleton.subtree(clip.anatomy.head)
    assert len({contact.foot for contact in clip.contacts}) == 2
    assert peak_acceleration(clip) < 200


SHORT = "\n".join(bvh_text().replace("Frames: 181", "Frames: 4").replace("Head", "Köpf").split("\n")[:-177])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(SHORT, "utf-16"), (SHORT, "cp1252"), (SHORT.replace(".", ","), "utf-8"), (SHORT + "\0\0", "utf-8")],
    ids=["utf-16", "cp1252", "decimal commas", "padded"],
)
def test_a_capture_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "a.bvh").write_bytes(SHORT.encode())
    (tmp_path / "b.bvh").write_bytes(text.encode(encoding))
    clean, clip = read_bvh(tmp_path / "a.bvh"), read_bvh(tmp_path / "b.bvh")
    assert clip.skeleton.names == clean.skeleton.names and (clip.positions == clean.positions).all()


def test_lines_and_frames_are_never_lost_silently(tmp_path):
    path = tmp_path / "a.bvh"
    for clean, typed, message in (("Frames: 4", "Frames: 3", "Only the 3"), ("OFFSET", "OFSET", "'OFSET")):
        path.write_bytes(SHORT.replace(clean, typed, 1).encode())
        with pytest.warns(GeneticWarning, match=f"a.bvh: .*{message}"):
            read_bvh(path)
    for clean, typed, message in (
        ("CHANNELS 3", "CHANELS 3", r"\d+ channels, but its frames \d+ values"),
        ("Frames: 4", "Frames: 999999999", "shorter stretch"),
        ("JOINT", "JOINT a {" * 300 + "JOINT", "^a.bvh has over 200 joints in one chain, .* fewer bones"),
        ("JOINT", "JOINT a { }" * 2000 + "JOINT", "^a.bvh has over 2,000 joints, .* fewer bones"),
    ):
        path.write_bytes(SHORT.replace(clean, typed, 1).encode())
        with pytest.raises(GeneticError, match=message):
            read_bvh(path)


@seeded
@given(damaged_text(SHORT))
def test_any_damage_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.bvh"
    path.write_bytes(text.encode())
    with read_or_refused():
        assert np.isfinite(read_bvh(path).positions).all()
