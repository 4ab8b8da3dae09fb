"""Small creatures made of tubes, with bones whose names say nothing: a dog, a snake and a spider."""

from functools import cache

import numpy as np

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.appearance.materials import Material
from genetic_addon.body.mesh.parts import Part
from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.body.template import Template
from genetic_addon.creatures.traits.rerigging import bone_axes
from genetic_addon.jobs.hybrid.litter import HybridSettings, litter_steps, matched
from genetic_addon.jobs.hybrid.parents import Parent, ParentSource
from genetic_addon.jobs.progress import finish
from genetic_addon.math3d.rotations import IDENTITY, about_z, from_vectors, swing
from genetic_addon.math3d.vectors import units
from genetic_addon.motion.clip import Clip

_SIDES = 8


class Builder:
    def __init__(self):
        self.bones, self.vertices, self.owners, self.quads = (
            [(-1, np.zeros(3), np.array([0, 0.1, 0]))],
            [],
            [],
            [],
        )

    def chain(self, parent, points):
        first, points = len(self.bones), np.array(points, float)
        for place in range(len(points) - 1):
            self.bones.append((first + place - 1 if place else parent, points[place], points[place + 1]))
        return list(range(first, len(self.bones)))

    def tube(self, points, radii, joints):
        """A closed tube through the points, with two rings on each stretch. Each follows one of `joints`."""
        points, count = np.array(points, float), len(points) - 1
        places = np.array([0, *np.arange(0.25, count, 0.5), count])
        centres = np.column_stack([np.interp(places, np.arange(count + 1), axis) for axis in points.T])
        girths = np.interp(places, np.arange(count + 1), np.broadcast_to(radii, count + 1))
        girths[[0, -1]] = 0
        ways, start = units(np.gradient(centres, axis=0)), len(self.vertices)
        axes, angles = bone_axes(ways[0]), np.arange(_SIDES) * 2 * np.pi / _SIDES
        for centre, girth, way, place in zip(centres, girths, ways, places, strict=True):
            axes = swing(axes[:, 1], way) @ axes
            self.vertices += [
                centre + girth * (np.sin(a) * axes[:, 0] + np.cos(a) * axes[:, 2]) for a in angles
            ]
            self.owners += [joints[min(int(place), len(joints) - 1)]] * _SIDES
        for ring in range(start, len(self.vertices) - _SIDES, _SIDES):
            for side in range(_SIDES):
                after = ring + (side + 1) % _SIDES
                self.quads.append((ring + side, after, after + _SIDES, ring + side + _SIDES))

    def pair(self, parent, points, radii, bones=True):
        for side in (1, -1):
            mirrored = np.array(points) * (side, 1, 1)
            self.tube(mirrored, radii, self.chain(parent, mirrored) if bones else [parent])

    def template(self, name):
        parents, heads, tails = (np.array(column) for column in zip(*self.bones, strict=True))
        names = ("Root", *(f"Bone.{joint:03}" for joint in range(1, len(parents))))
        axes = np.array([bone_axes(way) for way in tails - heads])
        skeleton = Skeleton(names, parents, heads, tails, axes, np.arange(len(names)) > 0)
        positions, quads = np.array(self.vertices, np.float32), np.array(self.quads, np.int32)
        corners = positions[quads]
        normals = units(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
        first = np.eye(4, dtype=np.float32)[0]
        part = Part(
            name=name,
            positions=positions,
            corners=quads.ravel(),
            face_sizes=np.full(len(quads), 4, np.int32),
            triangles=(4 * np.arange(len(quads))[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3),
            face_materials=np.zeros(len(quads), np.int32),
            materials=(name,),
            smooth=np.zeros(len(quads), bool),
            normals=normals.repeat(4, axis=0),
            joints=np.outer(self.owners, first).astype(np.int32),
            weights=np.tile(first, (len(positions), 1)),
        )
        return Template(name, skeleton, find_anatomy(skeleton), {name: part}, {name: Material(name)})


def gait(template, name, axis, cycles=1.0):
    """Legs that swing about an axis in turn, and lift as they go forwards."""
    skeleton, phases = template.skeleton, np.linspace(0, 2 * np.pi * cycles, 17)
    rotations = np.tile(IDENTITY, (len(phases), len(skeleton), 1, 1))
    for place, leg in enumerate(template.anatomy.limbs_of("leg")):
        own, side = phases + np.pi * (place + place // 2), 1 if leg.side == "left" else -1
        lift = 0.25 * np.maximum(-np.cos(own), 0)[:, None]
        if axis == "z":
            rotations[:, leg.joints[0]] = about_z(0.25 * side * np.sin(own)) @ from_vectors(
                lift * (0, -side, 0)
            )
        else:
            rotations[:, leg.joints[0]] = from_vectors((0.3 * np.sin(own)[:, None] - 2 * lift) * (1, 0, 0))
            rotations[:, leg.joints[1]] = from_vectors(4 * lift * (1, 0, 0))
    return Clip(name, skeleton, template.anatomy, 24.0, rotations, np.zeros((len(phases), len(skeleton), 3)))


def _parent(template, *clips):
    return Parent(ParentSource(None, template.name), template, {clip.name: clip for clip in clips})


@cache
def dog(crown="", cycles=1.0):
    """`crown` may be "ram" or "antlers", which have no bones."""
    build = Builder()
    line = [(0, 0.5, 0.8), (0, 0.2, 0.8), (0, -0.1, 0.8), (0, -0.4, 0.8), (0, -0.62, 1), (0, -0.75, 1.12)]
    spine = build.chain(0, line)
    head = build.chain(spine[-1], [line[-1], (0, -1.1, 1.1)])
    tail = build.chain(spine[0], rear := [(0, 0.55, 0.82), (0, 0.75, 0.85), (0, 0.95, 0.85), (0, 1.1, 0.8)])
    radii = 0.02, 0.04, 0.06, 0.19, 0.2, 0.2, 0.19, 0.11, 0.14, 0.13, 0.05
    axis = [*rear[:0:-1], *line, (0, -0.92, 1.13), (0, -1.1, 1.08)]
    build.tube(axis, radii, [*tail[::-1], *spine, *head])
    for bone, y in ((spine[2], -0.35), (spine[0], 0.42)):
        leg = [(0.12, y, 0.8), (0.13, y - 0.06, 0.42), (0.13, y, 0.05), (0.13, y - 0.12, 0.04)]
        build.pair(bone, leg, (0.09, 0.06, 0.04, 0.04))
    if crown == "ram":
        turns = np.linspace(0, 5, 8)
        curl = np.column_stack(
            [0.07 + 0.045 * turns, -0.7 - 0.14 * np.cos(turns), 1.2 + 0.14 * np.sin(turns)]
        )
        build.pair(head[0], curl, np.linspace(0.05, 0.015, 8), bones=False)
    if crown == "antlers":
        build.pair(
            head[0], [(0.05, -0.82, 1.2), (0.18, -0.78, 1.45), (0.25, -0.65, 1.75)], 0.022, bones=False
        )
        build.pair(head[0], [(0.18, -0.78, 1.45), (0.2, -0.9, 1.55), (0.2, -0.95, 1.65)], 0.015, bones=False)
    template = build.template(crown.title() or "Dog")
    return _parent(template, gait(template, "Walk", "x", cycles))


@cache
def snake(reared=False):
    """Its rig grows from the middle. `reared` models it coiling, with its head raised."""
    build, along = Builder(), np.linspace(0, 1, 13)
    line = np.column_stack([0 * along, 3 * along - 1.5, 0.08 + 0 * along])
    if reared:
        line[:, 0] = 0.25 * np.sin(12 * np.maximum(along - 0.45, 0))
        line[:5, 1:] = (-0.65, 0.95), (-0.35, 0.95), (-0.25, 0.7), (-0.4, 0.45), (-0.3, 0.18)
        line[5:, 1] += 0.15
    front = build.chain(0, line[6::-1])
    back = build.chain(front[0], line[6:])
    build.tube(line, [0.1, 0.1, *np.linspace(0.08, 0.06, 11)], [*front[::-1], *back])
    return _parent(build.template("Snake"))


@cache
def spider():
    """Its legs have no bones for feet, so no joint of theirs is near the ground."""
    build = Builder()
    body = build.chain(0, line := [(0, 0.25, 0.3), (0, 0, 0.3), (0, -0.25, 0.3), (0, -0.45, 0.3)])
    belly = build.chain(body[0], [(0, 0.3, 0.3), (0, 0.8, 0.35)])
    build.tube([(0, 0.8, 0.35), *line], (0.25, 0.17, 0.15, 0.14, 0.1), [*belly, *body])
    for y, reach in ((-0.2, -0.8), (-0.1, -0.3), (0.0, 0.2), (0.1, 0.7)):
        leg = [
            (0.08, y, 0.3),
            (0.4, y + 0.35 * reach, 0.55),
            (0.75, y + 0.75 * reach, 0.4),
            (1, y + reach, 0),
        ]
        build.pair(body[1], leg, (0.04, 0.03, 0.025, 0.015))
    template = build.template("Spider")
    return _parent(template, gait(template, "Walk", "z"))


def paired(a, b, **settings):
    return matched({"a": a, "b": b}, HybridSettings(a.source, b.source, **settings))


def bred(a, b, **settings):
    """The first hybrid of two parents, before its skin is made."""
    return finish(litter_steps(paired(a, b, **settings), HybridSettings(a.source, b.source, **settings)))[0]
