"""Processor time to cross two creatures, beside Blender's time to import and sample them.

PYTHONPATH=. python tools/benchmarks/hybrid.py A B [A B ...]
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from genetic_addon.blender.read import sources
from genetic_addon.blender.read.clips import has_clip, read_clip
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.creatures.evolution import animated
from genetic_addon.jobs.hybrid.litter import HybridSettings, litter_steps, matched, skinned
from genetic_addon.jobs.hybrid.parents import ParentSource, read_parent, source_of
from genetic_addon.jobs.progress import finish

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The best of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def import_and_sample(source: ParentSource, action: str) -> None:
    with sources.opened(source.path) as scene:
        rigs = [
            item for item in scene.objects if item.type == "ARMATURE" and source.character in ("", item.name)
        ]
        read_clip(next(rig for rig in rigs if has_clip(rig, action)), action, scene)


def measure(a: str, b: str) -> str:
    crossing = HybridSettings(source_of(a), source_of(b))
    parents = {"a": read_parent(crossing.a, (), NO_HINTS), "b": read_parent(crossing.b, (), NO_HINTS)}
    analysis, match = timed(lambda: matched(parents, crossing))
    solving, (young,) = timed(lambda: finish(litter_steps(match, crossing)))
    again, _ = timed(lambda: animated(young.cross, match.pairs, 0.25))
    skin, _ = timed(lambda: skinned(young))
    acts = next(iter(match.pairs.values()))
    baseline, _ = timed(
        lambda: [import_and_sample(parents[p].source, act.clip.name) for p, act in acts.items()]
    )
    ours = analysis + solving
    times = f"{baseline:.2f} s | {ours:.2f} s | {ours / baseline:.1f} | {again:.2f} s | {skin:.2f} s"
    return f"| {crossing.a} × {crossing.b} | {times} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("creatures", nargs="+")
    creatures = parser.parse_args().creatures
    print("| pair | import and sample | cross and solve | ratio | another x | skin |\n" + "|---" * 6 + "|")
    for a, b in zip(creatures[::2], creatures[1::2], strict=True):
        print(measure(a, b), flush=True)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
