"""Processor time to cross two creatures, beside Blender's time to import and sample them.

PYTHONPATH=. python tools/benchmarks/hybrid.py [--against CHECKOUT] A B [A B ...]

With a checkout of another release, it also times the whole of `genetic_addon.hybrid` in both.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from genetic_addon.blender.read import sources
from genetic_addon.blender.read.clips import has_clip, read_clip
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.creatures.evolution import animated
from genetic_addon.jobs.hybrid.litter import HybridSettings, finished, litter_steps, matched, skinned
from genetic_addon.jobs.hybrid.parents import ParentSource, read_parent, source_of
from genetic_addon.jobs.progress import finish

Result = TypeVar("Result")
_WHOLE_CROSS = """
import os, sys, tempfile, time, genetic_addon
times = []
for _ in range(3):
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        genetic_addon.hybrid(sys.argv[1], sys.argv[2], out=out)
        times.append(time.process_time() - start)
print("\\nseconds", min(times), flush=True)
os._exit(0)
"""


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
    skin, template = timed(lambda: skinned(young))
    clearing, _ = timed(lambda: finished(young, template))
    acts = next(iter(match.pairs.values()))
    baseline, _ = timed(
        lambda: [import_and_sample(parents[p].source, act.clip.name) for p, act in acts.items()]
    )
    ours = analysis + solving + clearing
    times = f"{baseline:.2f} s | {ours:.2f} s | {ours / baseline:.1f} | {again:.2f} s | {skin:.2f} s"
    return f"| {crossing.a} × {crossing.b} | {times} |"


def whole_cross(checkout: Path, a: str, b: str) -> float:
    """The best of three runs in a checkout, from reading the parents to writing the folder."""
    parents = [str(Path(one).resolve()) if Path(one).exists() else one for one in (a, b)]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    command = [sys.executable, "-c", _WHOLE_CROSS, *parents]
    said = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, check=True)
    return float(said.stdout.rpartition("\nseconds")[2].split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("creatures", nargs="+")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    given = parser.parse_args()
    pairs = list(zip(given.creatures[::2], given.creatures[1::2], strict=True))
    print("| pair | import and sample | cross and solve | ratio | another x | skin |\n" + "|---" * 6 + "|")
    for a, b in pairs:
        print(measure(a, b), flush=True)
    if given.against:
        print("\n| pair | the other release | this one | ratio |\n" + "|---" * 4 + "|")
        for a, b in pairs:
            theirs, ours = (whole_cross(one, a, b) for one in (given.against, Path(__file__).parents[2]))
            print(
                f"| {Path(a).stem} × {Path(b).stem} | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.1f} |"
            )


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
