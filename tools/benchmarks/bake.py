"""Baking a simulation beside keying frame by frame, and its time against agents and frames.

python tools/benchmarks/bake.py [CHARACTER]
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from genetic_addon.blender.animation.curves import action_curves
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.simulate.performance import Performance, performance_steps
from genetic_addon.life.record import Agent, Record, Tracks
from genetic_addon.scene.simulation.baking import bake_steps

SIZES = ((4, 60), (16, 60), (4, 240))
"""Agents and seconds."""


def circling(agents: tuple[Agent, ...], seconds: float) -> Record:
    """Everyone walks all the time, which is the most work."""
    times = np.arange(0, seconds + 0.05, 0.1)
    radii = 5.0 + np.arange(len(agents))
    angles = times[:, None] * 1.1 / radii
    positions = np.stack([-radii * np.cos(angles), -radii * np.sin(angles), 0 * angles], axis=-1)
    tracks, nothing = Tracks(times, positions, angles), ((),) * len(agents)
    return Record(agents, tracks, tracks, nothing, nothing, nothing, lambda points: 0 * points[..., 0])


def baked(show: Performance) -> tuple[float, list[Any]]:
    bpy.ops.wm.read_homefile(use_empty=True)
    finish(
        bake_steps(
            replace(show, record=circling(show.record.agents[:1], 1), people=show.people[:1]),
            bpy.context.scene,
        )
    )
    start = time.process_time()  # The species is in the file by now.
    rigs = finish(bake_steps(show, bpy.context.scene))
    return time.process_time() - start, rigs


def keyed_one_by_one(rig: Any, frames: int) -> float:
    """Only the keying: the poses cost nothing here."""
    rig.animation_data.action = None
    start = time.process_time()
    for frame in range(frames):
        for bone in rig.pose.bones:
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the bake of a simulation.")
    parser.add_argument("character", nargs="?", type=Path)
    recipe = Recipe(source=parser.parse_args().character, count=max(count for count, _ in SIZES))
    loaded = load_species(recipe)
    population = population_for(loaded, recipe)
    people = population.individuals(population.characters)
    agents = tuple(Agent(one.id, one.name, one.sex, one.age, one.genes, 0.25, 0.9, 1.1) for one in people)
    show = finish(performance_steps(loaded, recipe, population, circling(agents, 1)))
    costs = []
    for count, seconds in SIZES:
        spent, rigs = baked(replace(show, record=circling(agents[:count], seconds), people=people[:count]))
        keys = sum(len(curve.keyframe_points) for curve in action_curves(rigs[0].animation_data.action))
        costs.append(spent * 60 / (count * seconds))
        print(
            f"{count} agents, {seconds} s: {spent:.2f} s, {1000 * costs[-1]:.0f} ms an agent-minute "
            f"({costs[-1] / costs[0]:.2f} of the first), {keys * 60 // seconds:,} keys an agent-minute"
        )
    plain = keyed_one_by_one(rigs[0], 60 * bpy.context.scene.render.fps)
    print(
        f"keyframe_insert alone: {1000 * plain:.0f} ms an agent-minute, {plain / costs[0]:.1f} times the bake"
    )


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
