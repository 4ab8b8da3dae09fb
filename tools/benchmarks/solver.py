"""Fitting and writing a walk beside Blender's own bake, and the solver's time against a clip's length.

python tools/benchmarks/solver.py CHARACTER.blend WALK.bvh
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import bpy

from benchmarks import stock_route
from genetic_addon.blender.animation.actions import play_action, write_action
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.scratch import quiet
from genetic_addon.body.develop.character import develop
from genetic_addon.formats.bvh import read_bvh
from genetic_addon.formats.fbx.writer import FbxWriter
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from genetic_addon.motion.adaptation import adapt, prepare_clip
from genetic_addon.motion.clip import Clip, at_rate
from genetic_addon.motion.cycles import analysed, as_loop, cut
from genetic_addon.motion.gait import Gait
from genetic_addon.motion.retargeting.retarget import retarget
from genetic_addon.motion.solver.constraints import solve

RATE = 30


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """Processor time, which other programs on the machine disturb less than the clock's."""
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def compare_routes(loaded: LoadedSpecies, walk: Clip, count: int, folder: Path) -> None:
    """Both routes write the same characters with a two-second take and no blend shapes."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = RATE, 1, len(walk)
    figure = find_characters(scene.objects)[0]
    action = write_action(walk, figure.rig, RATE)
    prepared, writer = prepare_clip(walk, loaded.template), FbxWriter(loaded.compiled, shape_keys=False)
    population = population_for(loaded, Recipe(count=count))
    people = list(population.individuals(population.characters))
    shelf, fitting = TextureLibrary(lambda name, data: None), []

    def ours(place: int) -> None:
        person = people[place]
        character = develop(loaded.compiled, person.genes, person.sex, person.age)
        start = time.process_time()
        lean = place % 5 / 5 - 0.4
        clip = adapt(prepared, character.skeleton, Gait(lean, 0, -lean)).clip
        fitting.append(time.process_time() - start)
        finishes = {name: shelf.finish(look) for name, look in character.looks.items()}
        (folder / "ours.fbx").write_bytes(writer.encode(character, finishes, [clip]))

    def theirs(place: int) -> float:
        person = people[place]
        character = develop(loaded.compiled, person.genes, person.sex, person.age)
        start = time.process_time()
        rig, meshes = stock_route.build(figure, character)
        play_action(rig, action)
        bake = {"bake_anim": True, "bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        stock_route.export(rig, meshes, folder / "stock.fbx", **bake)
        stock_route.remove(rig, meshes)
        return time.process_time() - start

    first = sum(seconds(ours, place) for place in range(count)) / count
    fitting.clear()
    further = sum(seconds(ours, place) for place in range(count)) / count
    with quiet():
        baked = [theirs(place) for place in range(min(count, 9))][1:]
    baseline = sum(baked) / len(baked)
    print(f"Blender {bpy.app.version_string}; stock route with a bake: {baseline * 1000:.0f} ms a character")
    print(f"the first {count}, with each outfit and texture encoded once: {first * 1000:.0f} ms a character")
    print(f"each further character: {further * 1000:.1f} ms, {baseline / further:.1f} times as fast")
    print(f"of which fitting: {sum(fitting) / count * 1000:.1f} ms")


def scale_solver(cycle: Clip) -> None:
    for frames in (100, 300, 1000, 3000):
        taken = seconds(solve, replace(cut(cycle, 0, frames - 1), loops=False))
        print(f"solving {frames} frames: {taken:.2f} s, {taken / frames * 1000:.2f} ms a frame")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("walk", type=Path)
    parser.add_argument("--count", type=int, default=40)
    arguments = parser.parse_args()
    capture = analysed(at_rate(read_bvh(arguments.walk), RATE))
    bpy.ops.wm.open_mainfile(filepath=str(arguments.source.resolve()))
    loaded = load_species(Recipe())
    walk = retarget(capture, loaded.template.skeleton, loaded.template.anatomy)
    with tempfile.TemporaryDirectory() as scratch:
        compare_routes(loaded, cut(walk, 0, 2 * RATE), arguments.count, Path(scratch))
    scale_solver(as_loop(walk))


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
