"""A clothed figure of tubes, built in numpy, whose proportions and rest pose a test can choose."""

from dataclasses import replace

import bpy  # noqa: F401  (It provides mathutils.)
import numpy as np

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.develop.compiled_species import compile_species
from genetic_addon.body.figure.keys import with_figure
from genetic_addon.body.mapping.species import map_species
from genetic_addon.body.rig.rigging import skinned
from genetic_addon.body.template import Template
from support.heads import ball, part_of
from support.skeletons import nameless, person


def tube(start, end, radii, sides=16):
    """The points and quads of a tube. `radii` gives the two half axes of each ring."""
    way = (end - start) / np.linalg.norm(end - start)
    first = np.cross((0, 1, 0), way) / np.linalg.norm(np.cross((0, 1, 0), way))
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    points = [
        middle + a * np.cos(turns) * first + b * np.sin(turns) * np.cross(way, first)
        for middle, (a, b) in zip(np.linspace(start, end, len(radii)), radii, strict=True)
    ]
    grid = np.arange(len(radii) * sides).reshape(-1, sides)
    beside = np.roll(grid, -1, axis=1)
    return np.concatenate(points), np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], -1).reshape(-1, 4)


def figure(*, legs=1.0, arm_drop=0.0, stout=1.0, head=1.0, unit=1.0, sides=16, named=True, sex=""):
    """The completed template. It wears a coat 3 mm over its top, and a sword on its back."""
    rig = person(legs=legs, arm_drop=arm_drop)
    at = dict(zip(rig.names, rig.heads, strict=True))
    hips = at["LeftUpLeg"] * (0, 0, 1)
    heights = np.linspace(-0.06, 0.58, 25)
    profile = np.array(
        [(0, 0.18, 0.36, 0.53, 0.58), (0.17, 0.125, 0.15, 0.16, 0.05), (0.12, 0.1, 0.11, 0.08, 0.05)]
    )
    radii = np.column_stack([np.interp(heights, profile[0], row) for row in profile[1:]]) * stout

    def trunk(gap):
        points, quads = tube(hips - (0, 0, 0.06), np.add(hips, (0, 0, 0.58)), radii + gap, sides)
        points[:, 1] -= (
            0.04 * np.exp(-(((points[:, 2] - hips[2] - 0.36) / 0.05) ** 2)) * (points[:, 1] < -0.05)
        )
        return points, quads

    meshes = [
        ("Top", "Spine1", trunk(0)),
        ("Coat", "Spine2", trunk(0.003)),
        ("Neck", "Neck", tube(at["Neck"], at["Head"], [(0.05, 0.05)] * 4, sides)),
        (
            "Head",
            "Head",
            ball(at["Head"] + (0, -0.01, 0.11 * head - 0.04), np.array((0.08, 0.1, 0.11)) * head),
        ),
        ("Sword", "Spine2", ball(np.add(hips, (0, 0.2, 0.3)), (0.02, 0.01, 0.4))),
    ]
    for side in ("Left", "Right"):
        for bone, following, radius in (
            ("Arm", "ForeArm", 0.045 * stout),
            ("ForeArm", "Hand", 0.037 * stout),
            ("Hand", "HandMiddle1", 0.025),
            ("UpLeg", "Leg", 0.075 * stout),
            ("Leg", "Foot", 0.05 * stout),
        ):
            mesh = tube(at[side + bone], at[side + following], [(radius, radius)] * 6, sides)
            meshes.append((side + bone, side + bone, mesh))
        meshes.append(
            (f"{side}Foot", f"{side}Foot", ball(at[f"{side}Foot"] - (0, 0.06, 0.04), (0.04, 0.13, 0.04)))
        )
    parts = [
        part_of(name, [(points / unit, quads)], "Blue", bone, rigid=name == "Sword")
        for name, bone, (points, quads) in meshes
    ]
    rig = replace(rig if named else nameless(rig), heads=rig.heads / unit, tails=rig.tails / unit)
    skeleton, parts = skinned(rig, parts, NO_HINTS, None)
    anatomy, materials = find_anatomy(skeleton, NO_HINTS), {"Blue": Material("Blue", (0.1, 0.2, 0.4))}
    parts = {part.name: part for part in parts}
    return with_figure(Template("Figure", skeleton, anatomy, parts, materials, metres_per_unit=unit, sex=sex))


def species_of(template):
    return map_species(template, nearest_on_surface)[0]


def compiled(template, species=None):
    return compile_species(template, species or species_of(template), nearest_on_surface)
