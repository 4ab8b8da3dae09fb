"""Turn key poses into a loop on the spot, with the feet planted and the hands where they are put.

Places are (out, ahead, up) in metres: for a hand or a foot, `out` is away from the body on its own side.
Angles are in degrees. A phase runs from 0 to 1 over the loop.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.life.locomotion.props import grip
from genetic_addon.math3d.rotations import between, frame_of, inverse, rotate, swing
from genetic_addon.math3d.vectors import norms, units
from genetic_addon.motion.clip import Clip
from samples.villagers import rig
from samples.villagers.maths import MIRROR, Array, X, Y, Z
from samples.villagers.posing import RATE, Side, Trunk, about, posed, turned, wave

Track = Mapping[float, ArrayLike] | ArrayLike
"""Keys by phase, a value for every frame, or one value for them all."""

_FORWARD = np.array([1.0, -1.0, 1.0])
_HEAD_LAG, _WRIST_LAG = 0.07, 0.05
"""Seconds by which the head trails the chest, and the turn of a hand its travel."""


@dataclass(frozen=True)
class Hand:
    at: Track
    """The middle of the fist."""
    aim: Track = (-75, 0, 0)
    """From a handshake: the fingers raised, then turned inwards, and the palm rolled upwards."""
    grip: Track = 0.15
    on: str = "Root"
    """The bone that carries it. Its place and aim are then given as if that bone were at rest."""
    shaft: Array | None = None
    """In place of `aim`: the way that the thumb points along something held."""
    elbow: Track = (0.6, -0.5, -0.6)
    """The way that the elbow points, on an upright chest."""


@dataclass(frozen=True)
class Foot:
    ankle: tuple[float, float, float] = (0.115, -0.02, rig.ANKLE[2])
    splay: float = 8
    pitch: float = 0
    toes: float = 0


@dataclass(frozen=True)
class Act:
    seconds: float
    left: Hand
    right: Hand
    feet: tuple[Foot, Foot] = (Foot(), Foot())
    hips: Track = (0, 0, 0.88)
    """Midway between the hip joints; `out` is to the left."""
    tilt: Track = 0
    bow: Track = 0
    nod: Track = 0
    """How far the pelvis, the chest and the head tip forward, each in the world."""
    twist: Track = 0
    look: Track = 0
    """How far the chest and the head turn to the left."""
    lean: Track = 0
    cock: Track = 0
    """How far the chest and the head tip to the left."""
    shrug: Track = 0
    breath: float = 1
    lying: bool = False
    """On the back, with the head towards +Y. The angles are then the same as if it stood."""


def phases(seconds: float) -> Array:
    return np.linspace(0, 1, round(seconds * RATE) + 1)


def eased(keys: Mapping[float, ArrayLike], phase: Array) -> Array:
    """A closed curve that flows through the keys but never overshoots one, so that equal keys hold still."""
    times, values = np.array(list(keys), float), np.array(list(keys.values()), float)
    flat = values.reshape(len(times), -1)
    spans = np.diff(times, append=times[0] + 1)[:, None]
    rises = np.roll(flat, -1, axis=0) - flat
    after, before = rises / spans, np.roll(rises / spans, 1, axis=0)
    slopes = np.divide(2 * after * before, after + before, out=0 * flat, where=after * before > 0)
    within = (phase - times[0]) % 1 + times[0]
    key = np.searchsorted(times, within, "right") - 1
    t = (within - times[key])[:, None] / spans[key]
    ends = (1 - t) * slopes[key] - t * np.roll(slopes, -1, axis=0)[key]
    curve = flat[key] + rises[key] * t * t * (3 - 2 * t) + spans[key] * t * (1 - t) * ends
    return curve.reshape(len(phase), *values.shape[1:])


def _sampled(track: Track, phase: Array, *shape: int) -> Array:
    values = eased(track, phase) if isinstance(track, Mapping) else np.asarray(track, float)
    return np.broadcast_to(values, (len(phase), *shape))


def _trunk(act: Act, phase: Array, breath: Array, pelvis: Array) -> Trunk:
    tilt, bow, twist, lean = (_sampled(track, phase) for track in (act.tilt, act.bow, act.twist, act.lean))
    nod, look, cock = (
        _sampled(track, phase - _HEAD_LAG / act.seconds) for track in (act.nod, act.look, act.cock)
    )
    base, at = turned(-90 * act.lying), _sampled(act.hips, phase, 3) * _FORWARD
    hips = base @ turned(tilt, -70 * at[:, 0], 0.3 * twist)
    shift = at - pelvis - rotate(hips, rig.HIP * (0, 1, 1) - pelvis)
    return Trunk(
        shift, hips, base @ turned(bow - breath, lean, twist), base @ turned(nod - 0.3 * breath, cock, look)
    )


def _side(foot: Foot, hand: Hand, phase: Array, shrug: Array) -> Side:
    """The leg, the shoulder and the fingers. The arm between them is posed afterwards."""
    still = 0 * phase
    ankle = np.tile(foot.ankle * _FORWARD, (len(phase), 1))
    sole, toes = (turned(pitch + still, yaw=foot.splay) for pitch in (foot.pitch, foot.toes))
    ahead = 90 * _sampled(hand.at, phase, 3)[:, 1]
    return Side(ankle, sole, toes, shrug, ahead, still, still, still, _sampled(hand.grip, phase))


def _elbow(shoulder: Array, wrist: Array, towards: Array) -> Array:
    """Near full stretch the arm slows as it straightens, or the elbow would snap."""
    upper, lower = norms(rig.ELBOW - rig.SHOULDER), norms(rig.WRIST - rig.ELBOW)
    far, slack = norms(wrist - shoulder), 0.02
    stretch = upper + lower - slack - 0.002
    far = np.where(far > stretch, stretch + slack * np.tanh((far - stretch) / slack), far)
    along = ((upper**2 - lower**2 + far**2) / (2 * far))[:, None]
    axes = frame_of(wrist - shoulder, towards)
    return shoulder + along * axes[..., 0] + np.sqrt(upper**2 - along**2) * axes[..., 1]


def _arm(body: Clip, hand: Hand, suffix: str, flip: Array, phase: Array) -> list[Array]:
    """The turns in the world of the upper arm, the forearm and the hand, worked out as if on the left."""
    index = body.skeleton.index
    held = MIRROR[:, None] * grip(body.skeleton, body.anatomy)[1][:3]  # As the add-on will put the props.
    thumb, fingers, to_fist = -held[:, 1], -held[:, 2], held[:, 3] - rig.WRIST
    carrier, chest = (flip @ body.world_rotations[:, index[bone]] @ flip for bone in (hand.on, "Chest"))
    shoulder, origin = (body.positions[:, index[bone]] @ flip for bone in ("UpperArm" + suffix, hand.on))
    fist = origin + rotate(
        carrier, _sampled(hand.at, phase, 3) * _FORWARD - body.skeleton.heads[index[hand.on]]
    )
    towards = rotate(chest, _sampled(hand.elbow, phase, 3) * _FORWARD)
    if hand.shaft is None:
        raised, inward, roll = _sampled(hand.aim, phase - _WRIST_LAG / body.duration, 3).T
        aim = carrier @ about(Z, -inward) @ about(X, -raised) @ about(Y, roll)
        palm = aim @ frame_of(Z, -Y) @ frame_of(thumb, fingers).T
    else:
        elbow = shoulder
        for _ in range(4):  # The fingers carry on the line of the forearm, which they also move.
            palm = frame_of(hand.shaft * _FORWARD, fist - elbow) @ frame_of(thumb, fingers).T
            elbow = _elbow(shoulder, fist - rotate(palm, to_fist), towards)
    wrist = fist - rotate(palm, to_fist)
    elbow = _elbow(shoulder, wrist, towards)
    upper, lower = elbow - shoulder, wrist - elbow
    hinge, rest_hinge = np.cross(upper, lower), np.cross(rig.ELBOW - rig.SHOULDER, rig.ALONG_HAND)
    bent = frame_of(lower, hinge) @ frame_of(rig.ALONG_HAND, rest_hinge).T
    # The rig has no twist bone, so the elbow and the wrist share the roll of the palm.
    rolled = swing(palm @ rig.ALONG_HAND, units(lower)) @ palm
    return [
        frame_of(upper, hinge) @ frame_of(rig.ELBOW - rig.SHOULDER, rest_hinge).T,
        between(bent, rolled, 0.5),
        palm,
    ]


def performed(name: str, act: Act, skeleton: Skeleton) -> Clip:
    phase = phases(act.seconds)
    breath = act.breath * wave(phase, 0.2, max(round(act.seconds / 3.5), 1))
    shrug = _sampled(act.shrug, phase) + breath
    sides = (
        _side(foot, hand, phase, shrug) for foot, hand in zip(act.feet, (act.left, act.right), strict=True)
    )
    body = posed(name, skeleton, _trunk(act, phase, breath, skeleton.heads[skeleton.index["Hips"]]), *sides)
    rotations = body.rotations.copy()
    for suffix, hand, flip in ((".L", act.left, np.eye(3)), (".R", act.right, np.diag(MIRROR))):
        parent = body.world_rotations[:, skeleton.index["Shoulder" + suffix]]
        for bone, turn in zip(
            ("UpperArm", "LowerArm", "Hand"), _arm(body, hand, suffix, flip, phase), strict=True
        ):
            rotations[:, skeleton.index[bone + suffix]] = inverse(parent) @ flip @ turn @ flip
            parent = flip @ turn @ flip
    return replace(body, rotations=rotations)
