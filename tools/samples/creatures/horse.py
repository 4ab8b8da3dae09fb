"""A chestnut horse with a blaze and white socks, 1.58 m at the withers."""

import numpy as np

from samples.villagers.maths import Y, Z, length, ramp, spline, unit
from samples.villagers.mesh import Mesh, bead, joined, mirrored, smoothed

from .bones import ROOT, chain, midline, paired
from .cage import Cage, Ring, level, side_view
from .skin import Skin, lock, shares

_SPINE = (0.55, 1.36), (0.32, 1.34), (0.1, 1.32), (-0.12, 1.32), (-0.33, 1.33), (-0.6, 1.42)
_NECK = (-0.6, 1.42), (-0.76, 1.58), (-0.88, 1.73), (-1, 1.86), (-1.13, 1.94), (-1.6, 1.62)
_TAIL = (0.82, 1.42), (0.95, 1.44), (1.05, 1.36), (1.1, 1.2), (1.11, 1.02), (1.13, 0.84), (1.21, 0.58)
_FORELEG = (
    *((0.15, -0.42, 1.42), (0.18, -0.63, 1.14), (0.17, -0.48, 0.92), (0.155, -0.51, 0.51)),
    *((0.155, -0.5, 0.19), (0.155, -0.535, 0.085), (0.155, -0.62, 0)),
)
_HIND_LEG = (
    *((0.16, 0.54, 1.28), (0.19, 0.4, 0.95), (0.165, 0.69, 0.57)),
    *((0.165, 0.68, 0.19), (0.165, 0.645, 0.085), (0.165, 0.56, 0)),
)
BONES = [
    ROOT,
    *midline("Root", "Hips Spine1 Spine2 Spine3 Chest", *_SPINE),
    *midline("Chest", "Neck1 Neck2 Neck3 Neck4 Head", *_NECK),
    *midline("Head", "Jaw", (-1.24, 1.76), (-1.52, 1.56)),
    *midline("Head", "Forelock", (-1.2, 2.09), (-1.37, 2.01)),
    *midline("Neck1", "Mane1", (-0.6, 1.76), (-0.48, 1.82)),
    *midline("Neck2", "Mane2", (-0.79, 1.93), (-0.68, 2.01)),
    *midline("Neck3", "Mane3", (-0.98, 2.04), (-0.89, 2.14)),
    *midline("Hips", "Tail1 Tail2 Tail3 Tail4 Tail5 Tail6", *_TAIL),
    *paired(
        chain("Head", "Ear1.L Ear2.L", (0.07, -1.17, 2.03), (0.095, -1.175, 2.13), (0.115, -1.2, 2.25))
        + chain(
            "Chest", "Shoulder.L UpperArm.L Forearm.L FrontCannon.L FrontPastern.L FrontHoof.L", *_FORELEG
        )
        + chain("Hips", "Thigh.L Shin.L HindCannon.L HindPastern.L HindHoof.L", *_HIND_LEG)
    ),
]

_TRUNK = (
    side_view((-1.645, 1.635), (-1.575, 1.545), 0.052, "Head", "Horse_Muzzle"),
    side_view((-1.625, 1.705), (-1.505, 1.53), 0.084, "Head"),
    side_view((-1.555, 1.77), (-1.445, 1.585), 0.076, "Head"),
    side_view((-1.47, 1.86), (-1.36, 1.63), 0.084, "Head", "Horse_Coat"),
    side_view((-1.38, 1.97), (-1.255, 1.63), 0.116, "Head", egg=0.2),
    side_view((-1.285, 2.05), (-1.16, 1.67), 0.128, "Head", egg=0.2),
    side_view((-1.19, 2.08), (-1.115, 1.745), 0.112, "Head", egg=0.15),
    side_view((-1.09, 2.075), (-1.075, 1.745), 0.096, "Neck4 Head"),
    side_view((-0.95, 2.035), (-1.015, 1.66), 0.106, "Neck3 Neck4", egg=-0.15),
    side_view((-0.79, 1.94), (-0.95, 1.52), 0.128, "Neck2 Neck3", egg=-0.2),
    side_view((-0.63, 1.8), (-0.885, 1.35), 0.16, "Neck1 Neck2", egg=-0.25),
    side_view((-0.51, 1.68), (-0.84, 1.16), 0.21, "Chest Neck1", egg=-0.3),
    side_view((-0.42, 1.61), (-0.73, 0.98), 0.255, "Chest", egg=-0.3),
    side_view((-0.33, 1.58), (-0.51, 0.91), 0.28, "Chest", egg=-0.25),
    side_view((-0.22, 1.54), (-0.29, 0.88), 0.27, "Spine3 Chest", egg=-0.15),
    side_view((-0.04, 1.49), (-0.05, 0.86), 0.3, "Spine2 Spine3"),
    side_view((0.14, 1.49), (0.15, 0.9), 0.29, "Spine1 Spine2"),
    side_view((0.32, 1.53), (0.31, 0.98), 0.265, "Hips Spine1"),
    side_view((0.52, 1.575), (0.53, 1.0), 0.31, "Hips"),
    side_view((0.7, 1.535), (0.76, 1.04), 0.27, "Hips"),
    side_view((0.8, 1.48), (0.86, 1.22), 0.15, "Hips"),
    side_view((0.84, 1.47), (0.865, 1.37), 0.05, "Hips Tail1"),
    side_view((0.94, 1.505), (0.93, 1.385), 0.055, "Tail1 Tail2", "Horse_Hair"),
    side_view((1.08, 1.46), (0.99, 1.31), 0.08, "Tail2 Tail3"),
    side_view((1.19, 1.28), (1.01, 1.19), 0.1, "Tail3 Tail4"),
    side_view((1.22, 1.05), (1.0, 1.0), 0.1, "Tail4 Tail5"),
    side_view((1.21, 0.85), (1.05, 0.82), 0.075, "Tail5 Tail6"),
    side_view((1.22, 0.68), (1.14, 0.66), 0.035, "Tail6"),
    side_view((1.245, 0.55), (1.235, 0.545), 0.005, "Tail6"),
)


def _foot(x: float, y: float, end: str) -> list[Ring]:
    """From the middle of the cannon down, under a fetlock at (x, y)."""
    cannon, pastern, hoof = f"{end}Cannon.L", f"{end}Pastern.L", f"{end}Hoof.L"
    return [
        level(x, 0.32, y - 0.045, y + 0.04, 0.037, cannon),
        level(x, 0.195, y - 0.06, y + 0.068, 0.056, f"{cannon} {pastern}", "Horse_White"),
        level(x, 0.135, y - 0.068, y + 0.035, 0.047, pastern),
        level(x, 0.09, y - 0.1, y + 0.042, 0.067, hoof),
        level(x, 0.012, y - 0.128, y + 0.04, 0.076, hoof, "Horse_Hoof"),
        level(x, 0, y - 0.126, y + 0.038, 0.074, hoof),
    ]


def _body() -> Skin:
    cage = Cage(BONES)
    trunk = cage.trunk(_TRUNK)
    cage.paint(trunk, (2, 4), (-1, 1), "Horse_White")
    foreleg = [
        Ring((0.185, -0.66, 0.95), (0.185, -0.35, 0.94), (0.1, 0, 0.045), "Shoulder.L UpperArm.L UpperArm.L"),
        level(0.17, 0.8, -0.605, -0.405, 0.078, "Forearm.L"),
        level(0.157, 0.6, -0.56, -0.455, 0.047, "Forearm.L"),
        level(0.155, 0.51, -0.582, -0.45, 0.06, "Forearm.L FrontCannon.L"),
        level(0.155, 0.43, -0.553, -0.463, 0.04, "FrontCannon.L"),
    ]
    hind_leg = [
        side_view((0.32, 0.95), (0.77, 1.0), 0.115, "Thigh.L Thigh.L Shin.L", x=0.185),
        side_view((0.45, 0.78), (0.73, 0.85), 0.082, "Shin.L", x=0.18),
        side_view((0.59, 0.63), (0.73, 0.68), 0.049, "Shin.L", x=0.167),
        side_view((0.615, 0.55), (0.785, 0.6), 0.06, "Shin.L HindCannon.L", x=0.165),
        level(0.165, 0.46, 0.64, 0.74, 0.042, "HindCannon.L"),
    ]
    cage.limb(trunk, (12, 14), (3, 5), foreleg + _foot(0.155, -0.5, "Front"), pull=0.35)
    cage.limb(trunk, (17, 19), (3, 5), hind_leg + _foot(0.165, 0.68, "Hind"), pull=0.35)
    ear = [
        Ring((0.088, -1.21, 2.08), (0.088, -1.14, 2.08), (0.036, 0, -0.012), "Ear1.L"),
        Ring((0.104, -1.21, 2.15), (0.104, -1.135, 2.15), (0.056, 0, -0.012), "Ear1.L Ear2.L"),
        Ring((0.118, -1.215, 2.245), (0.118, -1.2, 2.245), (0.008, 0, 0), "Ear2.L"),
    ]
    cage.limb(trunk, (6, 7), (1, 2), ear, pull=0)
    skin = cage.skin()
    x, y, z = skin.mesh.points.T
    chin = ramp(z - 0.6 * (y + 1.6), 1.57, 1.52) * ramp(y, -1.2, -1.4)
    # The shoulders and haunches fold further than any other part, and would crease.
    flanks = ramp(z, 0.72, 0.9) * ramp(z, 1.45, 1.25) * ramp(y, 0.95, 0.85) * ramp(np.abs(x), 0.06, 0.18)
    weights = smoothed(skin.mesh, skin.weights, 6, 0.5 * flanks)
    weights += chin[:, None] * (shares(skin.names, "Jaw") - weights)
    return Skin(skin.mesh, weights, skin.names)


def _with_mane(skin: Skin) -> Skin:
    """Tufts along the crest of the neck, whose tips the mane's bones toss."""
    crest = spline([ring.first for ring in _TRUNK[6:13]], 11)
    backwards = unit(np.gradient(crest, axis=0))
    tufts = []
    for index, (root, along) in enumerate(zip(crest[:-1], backwards, strict=False)):
        out = np.array([0, -along[2], along[1]])
        lean = np.array([0.03 if index % 2 else -0.03, 0, 0])
        size = 1 - 0.05 * abs(index - 4)
        path = [-0.04 * out, 0.08 * out + 0.08 * along + lean / 2, 0.13 * out + 0.31 * along + lean]
        tufts.append(lock(root + size * np.array(path), 0.085, 0.052, "Horse_Hair"))
    mane = joined(*tufts)
    weights = skin.wearing(mane).weights[len(skin.weights) :]
    heads = np.array([bone.head for bone in BONES if bone.name.startswith("Mane")])
    near = length(mane.points[:, None] - heads) ** -4
    tossed = near / near.sum(axis=1, keepdims=True) @ [shares(skin.names, f"Mane{i}") for i in (1, 2, 3)]
    free = 0.45 * ramp(length(mane.points - skin.nearest(*mane.points)), 0.03, 0.12)[:, None]
    return skin.weighted(mane, weights + free * (tossed - weights))


def _tail_locks() -> Mesh:
    """Locks that break the outline of the tail."""
    paths = (
        [(0, 1.02, 1.42), (0, 1.2, 1.31), (0, 1.32, 1.04)],
        [(0, 1.12, 1.22), (0, 1.21, 1.02), (0, 1.32, 0.76)],
        [(0, 1.07, 1.15), (0, 1.03, 0.92), (0, 1.05, 0.63)],
    )
    beside = lock([(0.03, 1.08, 1.25), (0.08, 1.12, 1.0), (0.11, 1.17, 0.7)], 0.07, 0.045, "Horse_Hair")
    return joined(*(lock(path, 0.055, 0.07, "Horse_Hair") for path in paths), mirrored(beside))


def _face(body: Skin) -> Mesh:
    nostril = bead(body.nearest((0.062, -1.62, 1.68))[0], unit([0.7, -0.6, 0.4]), 0.021, 0.006, "Lashes")
    mouth = [(0, -1.63, 1.57), (0.05, -1.61, 1.575), (0.08, -1.55, 1.6), (0.08, -1.49, 1.645)]
    eyes = body.eyes((0.13, -1.335, 1.9), (1, -0.3, 0.2), 0.033, "Horse_Iris", white="Horse_Iris")
    return joined(eyes, mirrored(nostril), body.line(mouth, 0.0055, "Lashes"))


def model() -> Skin:
    body = _body()
    forelock = [
        lock([(0, -1.14, 2.07), (x / 2, -1.27, 2.075), (x, -1.385, 1.965)], 0.04, 0.028, "Horse_Hair", Z - Y)
        for x in (-0.04, 0.04)
    ]
    return (
        _with_mane(body)
        .wearing(joined(_face(body), _tail_locks()))
        .wearing(joined(*forelock), "Head Forelock")
    )
