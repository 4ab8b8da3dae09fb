"""Templates made of one box for each bone, and measures of their skin that owe nothing to the solver."""

from itertools import product

import numpy as np

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.body.mesh.parts import Part
from genetic_addon.body.rig.rigging import skinned
from genetic_addon.body.template import Template
from genetic_addon.motion.clip import travelling
from genetic_addon.motion.contacts import planted_frames, runs
from genetic_addon.motion.feet import find_feet, leg_length

_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def around(skeleton, radius=0.04, **radii):
    """For each deforming bone, the lowest and highest corner of a box around it that ends at the ground."""
    boxes = {}
    for joint in np.flatnonzero(skeleton.deforms):
        name, ends = skeleton.names[joint], np.array([skeleton.heads[joint], skeleton.tails[joint]])
        reach = np.array(radii.get(name, radius))
        boxes[name] = np.maximum(ends.min(axis=0) - reach, (-9, -9, 0)), ends.max(axis=0) + reach
    return boxes


def boxed(rig, boxes, hints=NO_HINTS):
    """The template of a rig whose bones each carry a box, given by two opposite corners."""
    positions = np.array([corner for box in boxes.values() for corner in product(*zip(*box, strict=True))])
    corners = (8 * np.arange(len(boxes))[:, None, None] + _QUADS).ravel()
    faces = len(corners) // 4
    joints = np.zeros((len(positions), 4), int)
    joints[:, 0] = np.repeat([rig.index[name] for name in boxes], 8)
    part = Part(
        name="Body",
        positions=positions,
        corners=corners,
        face_sizes=np.full(faces, 4),
        triangles=(4 * np.arange(faces)[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3),
        face_materials=np.zeros(faces, int),
        materials=(),
        smooth=np.zeros(faces, bool),
        normals=np.zeros((len(corners), 3)),
        joints=joints,
        weights=np.tile([1.0, 0, 0, 0], (len(positions), 1)),
    )
    skeleton, (part,) = skinned(rig, [part], hints, None)
    return Template("Boxes", skeleton, find_anatomy(skeleton, hints), {"Body": part}, {})


def skin_tracks(clip, part, positions=None, chosen=slice(None)):
    """(frames, vertices, 3): linear blend skinning, with the clip's travel."""
    clip, places = travelling(clip), (part.positions if positions is None else positions)[chosen]
    tracks = np.zeros((len(clip), len(places), 3))
    for joints, weights in zip(part.joints[chosen].T, part.weights[chosen].T, strict=True):
        turned = np.einsum(
            "fnab,nb->fna", clip.world_rotations[:, joints], places - clip.skeleton.heads[joints]
        )
        tracks += weights[:, None] * (clip.positions[:, joints] + turned)
    return tracks


def sole_slip(clip, tracks, owners):
    """How far the vertices that touch the ground slide along it in one contact, in leg lengths."""
    size, worst = leg_length(clip.skeleton, clip.anatomy), 0.0
    for foot in find_feet(clip.skeleton, clip.anatomy):
        own = tracks[:, np.isin(owners, foot.leg.members)]
        for first, last in runs(planted_frames(clip)[foot.name, "heel"]):
            stay = own[first : last + 1]
            lowest = np.maximum(stay[1:, :, 2], stay[:-1, :, 2]).argmin(axis=1)
            steps = np.diff(stay, axis=0)[np.arange(len(lowest)), lowest, :2]
            worst = max(worst, np.linalg.norm(np.cumsum(steps, axis=0), axis=1).max(initial=0) / size)
    return worst
