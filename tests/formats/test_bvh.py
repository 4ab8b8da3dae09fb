import numpy as np
import pytest
from hypothesis import given

from genetic_addon.doubts import GeneticWarning
from genetic_addon.errors import GeneticError
from genetic_addon.formats.bvh import read_bvh
from genetic_addon.motion.clip import at_rate, offsets
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.retarget import retarget
from genetic_addon.motion.rotations import euler_curves
from support.data import real
from support.fuzz import damaged_text, read_or_refused, seeded
from support.motion import RIG, peak_acceleration, walk

Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
SOURCE = walk(1.5, rate=120)


def bvh_text(order="ZXY", axes=Y_UP, t_pose=False):
    """The walk in centimetres, with a bone of no length above each leg."""
    lines, columns = ["HIERARCHY"], []
    channels = " ".join(f"{axis}rotation" for axis in order)

    def add(joint):
        name, padded = RIG.names[joint], RIG.names[joint].endswith("UpLeg")
        if padded:
            lines.append(f"JOINT {name[0]}HipJoint\n{{\nOFFSET 0 0 0\nCHANNELS 0")
        offset = " ".join(map(str, 100 * axes @ offsets(RIG)[joint] * (joint > 1)))
        if joint == 1:
            lines.append(
                f"ROOT {name}\n{{\nOFFSET {offset}\nCHANNELS 6 Xposition Yposition Zposition {channels}"
            )
            columns.append(100 * SOURCE.positions[:, 1] @ axes.T)
        else:
            lines.append(f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 {channels}")
        angles = np.degrees(euler_curves(axes @ SOURCE.rotations[:, joint] @ axes.T, order[::-1]))
        columns.append(angles[:, ["XYZ".index(axis) for axis in order]])
        for child in RIG.children[joint]:
            add(child)
        lines.append(("" if RIG.children[joint] else "End Site\n{\nOFFSET 0 0 0\n}\n") + "}" + "\n}" * padded)

    add(1)
    values = np.hstack(columns)
    values = np.vstack([0 * values[:1], values]) if t_pose else values
    rows = [" ".join(f"{value:.4f}" for value in row) for row in values]
    return "\n".join([*lines, "MOTION", f"Frames: {len(rows)}", "Frame Time: .0083333", *rows])


@pytest.mark.parametrize(
    "options", [{}, {"order": "XYZ", "t_pose": True}, {"order": "YZX", "axes": np.eye(3)}]
)
def test_any_channel_order_axes_and_first_frame_give_the_same_motion(tmp_path, options):
    (tmp_path / "walk.bvh").write_text(bvh_text(**options))
    clip = retarget(read_bvh(tmp_path / "walk.bvh"), RIG, SOURCE.anatomy)
    assert (clip.name, clip.rate, clip.duration) == ("walk", 120, 1.5)
    assert np.abs(clip.positions[:, 1:] - SOURCE.positions[:, 1:]).max() < 0.01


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
        ("JOINT", "JOINT a {" * 300 + "JOINT", "in one chain"),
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
