"""Repetition in a clip: whether it loops, its period and gait phase, and looping or cutting it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Bools, Floats
from ..math3d.rotations import about_z, from_vectors, heading, inverse, rotate, to_vectors
from ..math3d.vectors import norms
from .clip import Clip, in_place, moved, sampled
from .contacts import contacts_from, find_treadmill, planted_frames, runs, with_contacts
from .feet import find_feet, leg_length


def analysed(clip: Clip) -> Clip:
    """Finds whether a clip that was just read loops, its contacts, and its `treadmill`."""
    poses = pose_features(clip)
    steps = norms(np.diff(poses, axis=0))
    hips = clip.world_rotations[:, clip.base]
    turn = norms(to_vectors(inverse(hips[0]) @ hips[-1]))
    rise = abs(clip.positions[-1, clip.base, 2] - clip.positions[0, clip.base, 2])
    if len(clip) > 3 and turn < 0.2 and rise < 0.1 * leg_length(clip.skeleton, clip.anatomy):
        gap, onward = norms(poses[-1] - poses[0]), 2 * poses[-1] - poses[-2]
        step = steps[[0, -1]].mean()
        # Many keyed cycles stop a frame short of repeating their first, or, once exported, a part of one.
        nearly = gap < 2 * min(step, 1.5 * steps[[0, -1]].min()) and not goes_somewhere(clip)
        if gap <= 0.35 * steps.mean() + 2e-3 or (nearly and gap < 0.6 * step):
            clip = closed(clip)
        elif nearly and (find_treadmill(clip).any() or norms(onward - poses[0]) < 0.7 * gap):
            clip = closed(_with_first_frame_again(clip))
    return with_contacts(clip)


def _with_first_frame_again(clip: Clip) -> Clip:
    rotations = np.concatenate([clip.rotations, clip.rotations[:1]])
    onward = 2 * clip.translations[-1:] - clip.translations[-2:-1]
    return replace(clip, rotations=rotations, translations=np.concatenate([clip.translations, onward]))


def pose_features(clip: Clip) -> Floats:
    """(frames, features): the main joints' places about the hips, whichever way the body faces."""
    anatomy = clip.anatomy
    main = [*anatomy.spine, *anatomy.neck, *anatomy.tail, *(j for limb in anatomy.limbs for j in limb.chain)]
    joints = main or list(range(len(clip.skeleton)))
    tips = rotate(clip.world_rotations[:, joints], (clip.skeleton.tails - clip.skeleton.heads)[joints])
    places = clip.positions[:, joints] + tips / 2 - clip.positions[:, [clip.base]]
    facing = about_z(heading(anatomy.left) - heading(clip.world_rotations[:, clip.base] @ anatomy.left))
    scale = leg_length(clip.skeleton, anatomy) * np.sqrt(len(joints))
    return rotate(facing[:, None], places).reshape(len(clip), -1) / scale


def find_period(clip: Clip) -> float | None:
    """The seconds after which the motion repeats, or None if it does not."""
    poses = pose_features(clip)[: -1 if clip.loops else None]
    poses = poses - poses.mean(axis=0)
    count, energy = len(poses), np.sum(poses**2, axis=1)
    spectrum = np.abs(np.fft.rfft(poses, count if clip.loops else 2 * count, axis=0)) ** 2
    products = np.fft.irfft(spectrum.sum(axis=1), count if clip.loops else 2 * count)[:count]
    if clip.loops:
        unlike = 1 - np.append(products, products[:2]) / max(energy.sum(), 1e-12)
    else:
        compared = np.cumsum(energy)[::-1] + np.cumsum(energy[::-1])[::-1]
        unlike = (1 - 2 * products / np.maximum(compared, 1e-12))[: int(0.85 * count)]
    for lag in range(2, len(unlike) - 1):
        before, here, after = unlike[lag - 1 : lag + 2]
        if here < (0.05 if clip.loops else 0.25) and before > here <= after and unlike[:lag].max() > 0.8:
            return float(lag + (before - after) / (2 * (before - 2 * here + after))) / clip.rate
    return clip.duration if clip.loops else None


def goes_somewhere(clip: Clip) -> bool:
    return bool(np.linalg.norm(clip.velocity) > 0.3 * leg_length(clip.skeleton, clip.anatomy))


def gait_phase(clip: Clip) -> Floats | None:
    """(frames,): strides taken, a whole number each time the first foot lands. None if it takes no steps."""
    if not goes_somewhere(clip):
        return None
    planted, feet = planted_frames(clip), find_feet(clip.skeleton, clip.anatomy)
    landings = [_landings(clip, np.any([planted[f.name, part] for part in f.parts], axis=0)) for f in feet]
    if not any(landings):
        return None
    period = find_period(clip)
    if len(landings) == 2 and not clip.loops:
        steps = sorted((frame, foot) for foot in (0, 1) for frame in landings[foot])
        if len(steps) > 1 and all(np.diff([foot for _, foot in steps]) != 0):
            frames = np.array([frame for frame, _ in steps], float)
            phases = (steps[0][1] + np.arange(len(steps))) / 2
            return _phases_through(frames, phases, 2 * np.diff(frames).mean(), len(clip))
    if not landings[0] or period is None:
        return None
    frames = np.array(landings[0], float)
    if clip.loops:
        frames = np.concatenate([frames[-1:] - len(clip) + 1, frames, frames[:1] + len(clip) - 1])
    return _phases_through(frames, np.arange(len(frames)) - 1.0, period * clip.rate, len(clip))


def _landings(clip: Clip, down: Bools) -> list[int]:
    """The frames in which a foot comes down after a real swing."""
    shortest, lap = 0.1 * clip.rate, len(clip) - 1
    if not clip.loops:
        return [b + 1 for a, b in runs(~down) if b < lap and (b - a >= shortest or a == 0)]
    ends = [b + 1 for a, b in runs(~np.tile(down[:-1], 2)) if b - a >= shortest]
    return sorted({end % lap for end in ends if end < 2 * lap})


def _phases_through(frames: Floats, phases: Floats, stride_frames: float, count: int) -> Floats:
    every = np.arange(count, dtype=float)
    return np.interp(every, frames, phases) + (every - np.clip(every, frames[0], frames[-1])) / stride_frames


def cut(clip: Clip, first: int, last: int) -> Clip:
    """These frames with their contacts, moved to where the clip starts. A loop may be cut past its end."""
    frames = np.arange(first, last + 1)
    piece = sampled(clip, frames.astype(float))
    within = frames % (len(clip) - 1) if clip.loops else frames
    contacts = contacts_from({key: down[within] for key, down in planted_frames(clip).items()})
    back = (clip.positions[0, clip.base] - piece.positions[0, clip.base]) * (1, 1, 0)
    loops = clip.loops and (last - first) % (len(clip) - 1) == 0
    travels = np.any(clip.velocity != clip.treadmill)
    return moved(piece, back if travels else 0 * back, contacts=contacts, loops=loops)


def prolonged(clip: Clip, strides: float) -> Clip:
    """Lengthens a walk that does not loop by repeating its last stride, if it has a whole one."""
    period, end = find_period(clip), len(clip) - 1
    if period is None:
        return clip
    span = round(period * clip.rate)
    stride = closed(sampled(clip, np.arange(end - span, end + 1.0)))
    onward = np.arange(span, span + np.ceil(strides * span) + 1)
    more = sampled(stride, onward)
    # The stride's last pose is not quite its first, and the difference fades over the next one.
    fading = np.clip(2 - onward / span, 0, 1)[:, None, None]
    turn = to_vectors(inverse(more.rotations[0]) @ clip.rotations[-1])
    translations = more.translations + fading * (clip.translations[-1] - more.translations[0])
    repeated = np.concatenate([np.arange(end), end - span + onward.astype(int) % span])
    return replace(
        clip,
        rotations=np.concatenate([clip.rotations[:-1], more.rotations @ from_vectors(fading * turn)]),
        translations=np.concatenate([clip.translations[:-1], translations]),
        contacts=contacts_from({key: down[repeated] for key, down in planted_frames(clip).items()}),
    )


def as_loop(clip: Clip) -> Clip:
    """The clip's best single cycle, closed; or all of it, closed, if it does not repeat."""
    if clip.loops:
        return clip
    period = find_period(clip)
    if period is not None:
        poses, span = pose_features(clip), round(period * clip.rate)
        gaps = norms(poses[span:] - poses[:-span])
        first = int(np.argmin(gaps + np.append(gaps[1:], gaps.max())))
        clip = cut(clip, first, first + span)
    planted = planted_frames(clip)
    for down in planted.values():
        down[0] = down[-1] = down[0] and down[-1]
    return replace(closed(clip), contacts=contacts_from(planted))


def closed(clip: Clip) -> Clip:
    """Makes the last pose equal the first, by spreading their difference over the whole clip."""
    share = np.linspace(0, 1, len(clip))[:, None, None]
    gap = to_vectors(inverse(clip.rotations[-1]) @ clip.rotations[0])
    rotations = clip.rotations @ from_vectors(share * gap)
    translations = clip.translations - share * (clip.translations[-1] - clip.translations[0])
    result = replace(clip, rotations=rotations, translations=translations, loops=True)
    travel = (clip.positions[-1, clip.base] - clip.positions[0, clip.base]) * (1, 1, 0)
    standing = np.linalg.norm(travel) < 0.1 * leg_length(clip.skeleton, clip.anatomy)
    return result if standing else moved(result, share[:, 0] * travel)


def at_distance(clip: Clip, distances: Floats) -> Clip:
    """The poses, in place, of a walker that has gone (frames,) distances. Steering adds the travel."""
    if not goes_somewhere(clip):
        raise GeneticError(
            f"'{clip.name}' goes nowhere, so it cannot be played by distance. Give a walk or a run."
        )
    cycle = in_place(as_loop(clip))
    frames = distances / np.linalg.norm(cycle.velocity) * cycle.rate
    return replace(sampled(cycle, frames), treadmill=np.zeros(3))
