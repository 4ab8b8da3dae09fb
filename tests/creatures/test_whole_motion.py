"""A hybrid moves as one animal: nothing collides, nothing is left stiff, and it has every kind of take."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.creatures.motion.footing import drift
from genetic_addon.creatures.motion.kinds import by_kind, kind_of
from genetic_addon.formats.engines import engine_named
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.jobs.hybrid.engine_files import engine_files, helper_files
from genetic_addon.jobs.hybrid.litter import finished, skinned
from genetic_addon.math3d.rotations import from_vectors
from genetic_addon.motion.feet import limb_reach
from support import godot
from support.beasts import bred, dog, gait, paired, spider
from support.creatures import deepest, parent


def test_wings_that_would_beat_through_the_legs_stay_out_and_still_beat():
    hybrid = bred(parent("horse"), parent("pterodactyl"), coat="parts")
    skin, (take,) = skinned(hybrid), hybrid.takes
    rotations, wings = take.clip.rotations.copy(), take.clip.anatomy.limbs_of("wing")
    for wing, side in zip(wings, (1, -1), strict=True):
        rotations[:, wing.chain[0]] = from_vectors(np.array([0, 1.3 * side, 0])) @ rotations[:, wing.chain[0]]
    lowered = replace(take.clip, rotations=rotations)
    (after,) = finished(replace(hybrid, takes=(replace(take, clip=lowered),)), skin).takes
    before, left = (deepest(hybrid.cross, skin, clip, every=8, most=60) for clip in (lowered, after.clip))
    assert before > 0.03 and left <= 0.01
    assert np.ptp(after.clip.positions[:, wings[0].chain[-1], 2]) > 0.5
    assert np.allclose(
        after.clip.positions[0], after.clip.positions[-1] - lowered.positions[-1] + lowered.positions[0]
    )
    assert drift(after.clip) == pytest.approx(drift(lowered))


def test_a_rider_with_no_action_lets_her_arms_hang_and_swings_them_in_turn():
    clip = bred(dog(), replace(parent("human"), clips={})).takes[0].clip
    left, right = (limb_reach(clip, arm) for arm in clip.anatomy.limbs_of("arm"))
    reach = np.linalg.norm(left[0])
    assert left[:, 2].max() < -0.75 * reach and np.abs(left[:, 0]).max() < 0.4 * reach
    assert np.ptp(left[:, 1]) > 0.25 * reach and np.corrcoef(left[:, 1], right[:, 1])[0, 1] < -0.8


def test_a_gait_whose_ends_do_not_meet_still_loops():
    flier = parent("pterodactyl")
    clip = next(iter(flier.clips.values()))
    cut = slice(0, int(0.7 * len(clip)))
    ragged = replace(clip, name="Flying", rotations=clip.rotations[cut], translations=clip.translations[cut])
    take = bred(dog(), replace(flier, clips={"Flying": ragged})).takes[0].clip
    assert (
        take.loops and np.allclose(take.rotations[0], take.rotations[-1], atol=1e-6) and drift(take) <= 0.01
    )


def test_an_actions_name_tells_its_kind():
    names = [
        "Idle_HitReact",
        "Idle_2",
        "Idle",
        "Gallop_Jump",
        "Gallop",
        "Rig|Wasp_Death",
        "Fly Flap",
        "Rest Pose",
    ]
    found = {
        "Idle": "Idle",
        "Run": "Gallop",
        "Jump": "Gallop_Jump",
        "Death": "Rig|Wasp_Death",
        "Fly": "Fly Flap",
    }
    assert by_kind(names) == found and kind_of("Dragonfly_Walk") == kind_of("Fly_Walk") == "Walk"


def with_actions(creature, *names):
    """The creature with more actions, in which it only nods, or for a death rolls over."""
    template, clips = creature.template, dict(creature.clips)
    for name in names:
        clips[name] = clip = gait(template, name, "x", cycles=0)
        clip.rotations[:] = np.eye(3)
        shares = np.linspace(0, 1, len(clip))[:, None]
        clip.rotations[:, template.anatomy.head] = from_vectors(np.sin(np.pi * shares) ** 2 * (0.4, 0, 0))
        if name == "Death":
            clip.rotations[:, 0] = from_vectors(np.clip(2 * shares - 0.6, 0, 1) * (0, 1.5, 0))
    return replace(creature, clips=clips)


def test_all_actions_are_paired_by_kind_and_only_cycles_loop():
    a, b = with_actions(dog(), "Idle", "Death"), with_actions(parent("pterodactyl"), "Bite")
    pair = paired(a, b, all_actions=True)
    assert [note for note in pair.notes if "no take for Jump" in str(note)]
    assert pair.pairs["Attack"]["b"].clip.name == "Bite" and pair.pairs["Attack"]["a"].clip.name == "Idle"
    takes = {take.clip.name: take.clip for take in bred(a, b, all_actions=True).takes}
    loops = {"Idle": True, "Walk": True, "Run": True, "Attack": False, "Death": False, "Fly": True}
    assert {name: clip.loops for name, clip in takes.items()} == loops
    assert np.linalg.norm(takes["Run"].velocity) > 1.5 * np.linalg.norm(takes["Walk"].velocity) > 0
    assert not takes["Fly"].contacts and takes["Fly"].positions[:, 1:, 2].min() > 0
    assert max(map(drift, takes.values())) <= 0.01


@pytest.mark.slow
def test_a_hybrid_plays_all_its_takes_in_godot(tmp_path):
    hybrid = bred(with_actions(dog(), "Attack"), with_actions(spider(), "Idle", "Death"), all_actions=True)
    skin, engine, project = skinned(hybrid), engine_named("godot"), godot.Project(tmp_path)
    clips, files = [take.clip for take in finished(hybrid, skin).takes], helper_files("hybrid", engine)
    files |= engine_files("hybrid", skin, clips, TextureLibrary(files.__setitem__), engine)
    for name, data in dict(files).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    bones = godot.foot_bones(clips[0])
    jobs = [godot.job("hybrid.tscn", clip.duration, bones, set={"take": clip.name}) for clip in clips]
    for clip, played in zip(clips, project.imported().play(*jobs), strict=True):
        model = played["Hybrid"]
        assert model.takes[clip.name] == {
            "seconds": pytest.approx(clip.duration, abs=0.02),
            "loops": clip.loops,
        }
        middle = len(model.times) // 2
        frame, joint = round(model.times[middle] * clip.rate), clip.skeleton.index[bones[0]]
        assert model.bone(bones[0])[middle, 2, 3] == pytest.approx(clip.positions[frame, joint, 2], abs=0.03)
    assert [clip.name for clip in clips] == ["Idle", "Walk", "Run", "Attack", "Death"]
