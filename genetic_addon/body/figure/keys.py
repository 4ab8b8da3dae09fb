"""Gives an upright humanoid shape keys for its build and its ages, on every part and on its joints."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.rotations import cross_matrices
from ..mesh.parts import Key, Part
from ..template import Template
from ..wardrobe.roles import CLOTHES, part_role
from .changes import figure_changes
from .frame import Frame, find_frame
from .warp import Points, offsets

_UNSEEN = 1e-5
"""A key leaves out the vertices that it moves by less than this share of the character's size."""
_IN_LINE = 0.01
"""A joint lies on a limb's bone if it is within this share of the bone's length from it."""


def with_figure(template: Template) -> Template:
    """Return the template with the keys, or unchanged if it is no upright humanoid."""
    if (frame := find_frame(template)) is None:
        return template
    changes, skeleton, parts = figure_changes(frame), template.skeleton, list(template.parts.values())
    regions = _regions(template, frame)
    shares = np.concatenate(
        [regions, regions, *(np.einsum("nk,nkr->nr", part.weights, regions[part.joints]) for part in parts)]
    ).T
    places = [np.vstack([skeleton.heads, skeleton.tails]), *(part.positions for part in parts)]
    points = Points(np.concatenate(places), shares[3:], *shares[:3])
    moves = offsets(frame, points, list(changes.values()))
    joints, *by_part = np.split(moves, np.cumsum([len(one) for one in places[:-1]]), axis=1)
    joints[:, [0, len(skeleton)]] = 0
    _keep_straight(frame, places[0], joints)

    def keyed(part: Part, moves: Floats) -> Part:
        if (
            part.rigid
            and part_role(part) != "hair"
            and np.isin(part.joints[:, 0], template.head_joints).all()
        ):
            moves = np.broadcast_to(joints[:, template.anatomy.head, None], moves.shape)
        elif _is_prop(template, part):
            moves = _rigid(part.positions, moves)
        keys = [Key(*Key.sparse(move, _UNSEEN * template.size), generated=True) for move in moves]
        return replace(part, keys={**part.keys, **dict(zip(changes, keys, strict=True))})

    return replace(
        template,
        parts={
            name: keyed(part, own) for (name, part), own in zip(template.parts.items(), by_part, strict=True)
        },
        joint_keys={**template.joint_keys, **dict(zip(changes, joints, strict=True))},
    )


def _keep_straight(frame: Frame, ends: Floats, moves: Floats) -> None:
    """Keep twist joints in line with their limb's bone, as a control rig will. Changes `moves` in place.

    `ends` is (n, 3), all heads and then all tails, and `moves` is (keys, n, 3).
    """
    for one in (*frame.arms, *frame.legs):
        if one.limb.bend is None:
            continue
        main = (one.limb.joints[0], one.limb.bend, one.limb.end)
        for top, bottom in pairwise(joint for joint in main if joint is not None):
            span, away = ends[bottom] - ends[top], ends - ends[top]
            if not (length := float(np.linalg.norm(span))):
                continue
            shares = away @ span / length**2
            near = np.linalg.norm(away - shares[:, None] * span, axis=1) < _IN_LINE * length
            between = near & (shares > _IN_LINE) & (shares < 1 - _IN_LINE)
            first, last = moves[:, [top]], moves[:, [bottom]]
            moves[:, between] = first + shares[between, None] * (last - first)


def _regions(template: Template, frame: Frame) -> Floats:
    """Return (joints, 3 + arms): a joint's share in a hand, a foot, the head and each arm."""
    skeleton = template.skeleton
    regions = np.zeros((len(skeleton), 3 + len(frame.arms)), np.float32)
    for column, limbs in enumerate((frame.arms, frame.legs)):
        for one in limbs:
            tip = skeleton.subtree(one.limb.end) if one.limb.end else list(one.limb.digits)
            regions[tip, column] = one.side if column else 1
    regions[template.head_joints, 2] = 1
    for column, arm in enumerate(frame.arms, 3):
        regions[skeleton.subtree(arm.limb.joints[0]), column] = 1
    return regions


def _is_prop(template: Template, part: Part) -> bool:
    """Return whether the part is carried, as a sword is. A robot's rigid trunk encloses its bone."""
    if not part.rigid or part.is_section or part_role(part) in {"hair", *CLOTHES}:
        return False
    joint, skeleton = int(part.joints[0, 0]), template.skeleton
    middle = (skeleton.heads[joint] + skeleton.tails[joint]) / 2
    return not ((part.positions.min(axis=0) < middle) & (middle < part.positions.max(axis=0))).all()


def _rigid(positions: Floats, moves: Floats) -> Floats:
    """Return the shift and slight turn that come nearest each of (keys, vertices, 3) moves."""
    turning = cross_matrices(positions - positions.mean(axis=0))
    basis = np.concatenate([turning, np.broadcast_to(np.eye(3), turning.shape)], axis=2).reshape(-1, 6)
    amounts = np.linalg.lstsq(basis, moves.reshape(len(moves), -1).T, rcond=1e-6)[0]
    return (basis @ amounts).T.reshape(moves.shape)
