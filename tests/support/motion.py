"""Clips made by formula, and measures of motion that owe nothing to the solver."""

from dataclasses import replace

import numpy as np

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.math3d.rotations import from_vectors, swing
from genetic_addon.motion.clip import Clip, local_rotations, travelling
from support.skeletons import person

RIG = game_rig(person())
DOWN = np.array([0.0, 0, -1])


def body(**shape):
    """A game rig and its anatomy."""
    rig = game_rig(person(**shape))
    return rig, find_anatomy(rig)


def pitch(angles):
    return from_vectors(np.asarray(angles)[..., None] * (1.0, 0, 0))


def walk(strides=1.0, period=1.0, stride=1.0, duty=0.6, rate=30.0, name="Walk"):
    """An exact walk towards -Y, not yet analysed. The left foot lands at time 0 and stays for `duty`."""
    time = np.arange(round(strides * period * rate) + 1) / rate / period
    turns = np.tile(np.eye(3), (len(time), len(RIG), 1, 1))
    translations = np.zeros((len(time), len(RIG), 3))
    translations[:, 1, 1], translations[:, 1, 2] = -stride * time, -0.075 - 0.01 * np.cos(4 * np.pi * time)
    for side, lag, out in (("Left", 0.0, 1), ("Right", 0.5, -1)):
        hip, knee, ankle, arm, elbow = (
            RIG.index[side + n] for n in ("UpLeg", "Leg", "Foot", "Arm", "ForeArm")
        )
        step, phase = np.divmod(time + lag + 1e-9, 1)
        swung = np.clip((phase - duty) / (1 - duty), 0, 1)
        ahead = stride * (step - lag + duty / 2 + swung**2 * (3 - 2 * swung))
        place = RIG.heads[ankle] + np.column_stack([0 * ahead, -ahead, 0.1 * np.sin(np.pi * swung) ** 2])
        reach = place - RIG.heads[hip] - translations[:, 1]
        thigh, shin = np.diff(RIG.heads[[hip, knee, ankle]], axis=0)
        a, b, c = np.linalg.norm(thigh), np.linalg.norm(shin), np.linalg.norm(reach, axis=1)
        to_knee = (
            pitch(-np.arccos((a * a + c * c - b * b) / (2 * a * c))) @ (reach * (a / c)[:, None])[..., None]
        )
        turns[:, hip] = swing(np.tile(thigh, (len(time), 1)), to_knee[..., 0])
        turns[:, knee] = swing(np.tile(shin, (len(time), 1)), reach - to_knee[..., 0])
        lowered = swing(np.array([out, 0.0, 0]), DOWN + np.array([0.2 * out, 0, 0]))
        turns[:, arm] = pitch(0.4 * stride * np.cos(2 * np.pi * phase)) @ lowered
        turns[:, RIG.subtree(elbow)] = (turns[:, arm] @ from_vectors(np.array([0, 0, -0.6 * out])))[:, None]
    return Clip(name, RIG, find_anatomy(RIG), rate, local_rotations(turns, RIG), translations)


def run(strides=1.0):
    return walk(strides, period=0.6, stride=1.5, duty=0.3, name="Run")


def standing(seconds=2.0):
    pose = walk(stride=0.0, duty=0.99)
    frames = np.full(round(seconds * pose.rate) + 1, 3)
    return replace(
        pose, name="Stand", rotations=pose.rotations[frames], translations=pose.translations[frames]
    )


def limb_length(skeleton, limb):
    return np.linalg.norm(np.diff(skeleton.heads[[*limb.joints, limb.end]], axis=0), axis=1).sum()


def measures(clip, positions=None, times=None):
    """The worst drift in a contact and the worst sinking, in leg lengths, and the least bend of a knee.

    `positions` (frames, joints, 3) at `times` may stand in for the clip's own, as when a file is played.
    """
    if positions is None:
        positions, times = travelling(clip).positions, clip.times
    else:
        positions = positions + times[:, None, None] * clip.treadmill
    skeleton, drift, sink, bend = clip.skeleton, 0.0, 0.0, np.inf
    legs = clip.anatomy.limbs_of("leg")
    across = positions[:, legs[0].joints[0]] - positions[:, legs[1].joints[0]]
    for leg in legs:
        size = limb_length(skeleton, leg)
        for part, joint in (("heel", leg.end), ("toe", leg.digits[0])):
            for contact in clip.contacts:
                if (contact.foot, contact.part) == (skeleton.names[leg.end], part):
                    frames = times * clip.rate
                    stay = positions[(frames > contact.first - 1e-3) & (frames < contact.last + 1e-3), joint]
                    drift = max(drift, np.linalg.norm(stay[:, None] - stay, axis=2).max(initial=0) / size)
                    sink = max(sink, (skeleton.heads[joint, 2] - stay[:, 2]).max(initial=0) / size)
        thigh, shin = np.diff(positions[:, [leg.joints[0], leg.bend, leg.end]], axis=1).swapaxes(0, 1)
        sines = np.sum(np.cross(thigh, shin) * across, axis=1) / np.prod(
            np.linalg.norm([thigh, shin, across], axis=2), axis=0
        )
        bend = min(bend, sines.min())
    return drift, sink, bend


def peak_acceleration(clip, positions=None, rate=None):
    """Of the spine's and the limbs' joints, in leg lengths a second squared."""
    anatomy = clip.anatomy
    joints = [*anatomy.spine, *(joint for limb in anatomy.limbs for joint in limb.chain)]
    tracks = (clip.positions if positions is None else positions)[:, joints]
    peak = np.linalg.norm(np.diff(tracks, 2, axis=0), axis=2).max() * (rate or clip.rate) ** 2
    return peak / limb_length(clip.skeleton, anatomy.limbs_of("leg")[0])


def played_in_sdk(opened, take, names):
    """The times (frames,) at which the SDK sampled a take, and the named bones' matrices then."""
    animation = next(entry for entry in opened.gltf["animations"] if entry["name"] == take)
    times = opened.array(animation["samplers"][0]["input"])[:, 0].astype(float)
    curves = [
        (
            opened.gltf["nodes"][c["target"]["node"]]["name"],
            c["target"]["path"],
            opened.array(animation["samplers"][c["sampler"]]["output"]),
        )
        for c in animation["channels"]
    ]
    poses = []
    for frame in range(len(times)):
        channels = {}
        for name, path, values in curves:
            channels.setdefault(name, {})[path] = values[frame]
        worlds = opened.worlds(channels=channels)
        poses.append([worlds[name] for name in names])
    return times, np.array(poses)
