"""The time that grafting takes, and the faults of its result, for every ordered pair of some creatures.

python tools/benchmarks/skin.py CREATURE CREATURE...
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import bpy  # noqa: F401 - as a module, Blender has no mathutils until this is imported.
import numpy as np

from benchmarks.skin_faults import contortions, floating, open_edges, seam_gap
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.blender.read.sources import opened
from genetic_addon.blender.read.template import read_template
from genetic_addon.body.template import Template
from genetic_addon.creatures.coat.genes import CoatGenes
from genetic_addon.creatures.skeleton.crossover import crossed
from genetic_addon.creatures.skeleton.mutation import choose, plans_of
from genetic_addon.creatures.skin.grafting import graft
from genetic_addon.jobs.hybrid.litter import HybridSettings


def creatures_in(path: Path) -> dict[str, Template]:
    with opened(path) as scene:
        templates = [read_template(figure, scene) for figure in find_characters(scene.objects)]
    return {template.name if len(templates) > 1 else path.stem: template for template in templates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    creatures = {name: t for path in parser.parse_args().sources for name, t in creatures_in(path).items()}
    rows = []
    print("pair, CPU seconds, open edges beyond the parents', floating (% of size), seam gap (% of size)")
    for (first, a), (second, b) in permutations(creatures.items(), 2):
        plans = plans_of(a, b)
        hybrid = crossed(plans, replace(choose(plans), shape=HybridSettings.shape, coat=CoatGenes()))
        start = time.process_time()
        (part,) = graft(hybrid, nearest_on_surface)[0].values()
        taken = time.process_time() - start
        holes = max(open_edges([part]) - open_edges([*a.parts.values(), *b.parts.values()]), 0)
        rows.append((taken, holes, 100 * floating(part), 100 * seam_gap(part, hybrid, contortions(hybrid))))
        print(f"{first} x {second}", *(f"{value:.2f}" for value in rows[-1]), sep=", ", flush=True)
    for name, values in (("median", np.median(rows, axis=0)), ("worst", np.max(rows, axis=0))):
        print(name, *(f"{value:.2f}" for value in values), sep=", ")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
