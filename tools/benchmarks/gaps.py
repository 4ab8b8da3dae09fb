"""Counts the children who have a gap in their body, by looking at each from outside.

python tools/benchmarks/gaps.py [--count N] SOURCE [SOURCE ...]

Lines of sight run straight at every bone of the trunk, neck and limbs, from six sides, 1.5 mm apart.
A gap is a stretch of a bone that they reach unhindered on a developed child, but on no parent whose parts it
wears.
Hair, hats and props are taken off first. Nothing here uses the add-on's own search for sets.
As a control, each parent is also measured with its lowest part let down.
"""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import bpy  # noqa: F401 (It provides mathutils.)
import numpy as np
from mathutils.bvhtree import BVHTree

from genetic_addon.body.develop.character import Character, develop
from genetic_addon.body.template import Template
from genetic_addon.body.wardrobe.roles import part_role
from genetic_addon.diagnostics import listening
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from genetic_addon.math3d.arrays import Bools
from genetic_addon.math3d.vectors import unit

SIDES = 6
STEP = 0.0008
"""Between lines of sight, as a share of the character's size."""
WIDEST = 1
"""A gap lets more than this many neighbouring lines through, so one of 3 mm on a person is always found."""
MARGIN = 25
"""This many lines beside a place that is open on a parent are not counted, since it moves with the build."""


def bones_of(template: Template) -> list[tuple[int, int]]:
    anatomy = template.anatomy
    chains = [[*anatomy.spine, *anatomy.neck, *template.head_joints[:1]]]
    chains += [[*limb.joints, *filter(None, [limb.end])] for limb in anatomy.limbs]
    return [bone for chain in chains for bone in pairwise(chain)] + [(c[-1], -1) for c in chains[1:]]


def open_lines(template: Template, character: Character) -> Bools:
    """Return (sides, places): the lines of sight that reach a bone."""
    points, faces, count = [], [], 0
    for name, shape in character.shapes.items():
        part = template.parts[name]
        if part_role(part) not in ("hair", "hat", "teeth") and (not part.rigid or part.is_section):
            triangles = part.corners[part.triangles]
            faces.append(triangles[part.shown(character.masks[name])[triangles].all(axis=1)] + count)
            points.append(shape)
            count += len(shape)
    tree = BVHTree.FromPolygons(np.concatenate(points).tolist(), np.concatenate(faces).tolist())
    far, found = template.size, []  # From nearer, a line may start inside the other hip.
    for first, last in bones_of(template):
        (start, end), rest = (
            (rig.heads[first], rig.heads[last] if last >= 0 else (rig.heads[first] + rig.tails[first]) / 2)
            for rig in (character.skeleton, template.skeleton)
        )
        places = np.linspace(start, end, int(np.linalg.norm(rest[1] - rest[0]) / (STEP * template.size)) + 1)
        along = unit(end - start)
        across = unit(np.cross(along, np.eye(3)[np.abs(rest[1] - rest[0]).argmin()]))
        lines = []
        for turn in np.linspace(0, 2 * np.pi, SIDES, endpoint=False):
            way = np.cos(turn) * across + np.sin(turn) * np.cross(along, across)
            eyes, sight = (places - far * way).tolist(), way.tolist()
            lines.append([tree.ray_cast(eye, sight, far)[0] is None for eye in eyes])
        found.append(np.array(lines))
    return np.concatenate(found, axis=1)


def has_gap(lines: Bools, excused: Bools) -> bool:
    windows = np.lib.stride_tricks.sliding_window_view(lines & ~excused, WIDEST + 1, axis=1)
    return bool(windows.all(axis=2).any())


def torn(template: Template, character: Character) -> Character:
    """Return the character with its lowest part let down by a tenth of its size."""
    name = min(character.shapes, key=lambda name: character.shapes[name][:, 2].min())
    lowered = character.shapes[name] - np.float32([0, 0, 0.1 * template.size])
    return replace(character, shapes={**character.shapes, name: lowered})


def measure(loaded: LoadedSpecies, count: int) -> str:
    template, population = loaded.template, population_for(loaded, Recipe(count=count))
    parents, children = (
        [develop(loaded.compiled, one.genes, one.sex, one.age) for one in people.individuals(rows)]
        for people, rows in (
            (loaded.population, loaded.population.founders),
            (population, population.characters),
        )
    )
    excused: dict[str, Bools] = {}
    for parent in parents:
        lines = open_lines(template, parent)
        near = np.array([np.convolve(row, np.ones(2 * MARGIN + 1), "same") > 0 for row in lines])
        excused[parent.body] = near | excused.get(parent.body, False)

    def excused_on(child: Character) -> Bools:
        lenders = {template.parts[name].owner for name in child.shapes} & excused.keys()
        return np.any([excused[body] for body in (child.body, *lenders)], axis=0)

    gaps = [one for one in children if has_gap(open_lines(template, one), excused_on(one))]
    caught = sum(has_gap(open_lines(template, torn(template, one)), excused[one.body]) for one in parents)
    mixes = len({tuple(child.shapes) for child in children})
    worst = "".join(f"\n  {names}" for names in sorted({", ".join(one.shapes) for one in gaps}))
    return (
        f"{len(gaps)} of {len(children)} children have a gap, in {mixes} mixes of parts; "
        f"{1 - np.mean(list(excused.values())):.0%} of the lines count; "
        f"the control finds {caught} of {len(parents)} torn parents{worst}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=200)
    arguments = parser.parse_args()
    first, *others = arguments.sources
    with listening(lambda diagnostics: None):
        print(measure(load_species(Recipe(source=first, other_sources=tuple(others))), arguments.count))
    sys.stdout.flush()
    os._exit(0)
