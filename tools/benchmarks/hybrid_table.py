"""Crosses every ordered pair of the creatures in a folder, and checks each hybrid in Autodesk's SDK.

PYTHONPATH=.:tests python tools/benchmarks/hybrid_table.py FOLDER
"""

from __future__ import annotations

import argparse
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

from genetic_addon.blender.read.sources import SUFFIXES
from genetic_addon.body.anatomy.hints import NO_HINTS
from genetic_addon.creatures.motion.footing import drift
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.jobs.hybrid.engine_files import hybrid_fbx
from genetic_addon.jobs.hybrid.litter import HybridSettings, finished, litter_steps, matched, skinned
from genetic_addon.jobs.hybrid.parents import Parent, ParentSource, read_parent
from genetic_addon.jobs.progress import finish
from support.creatures import assert_valid, deepest
from support.sdk import open_in_sdk

_KINDS = ("wing", "fin", "tail")


def row(a: Parent, b: Parent, scratch: Path) -> str:
    crossing = HybridSettings(a.source, b.source)
    (young,) = finish(litter_steps(matched({"a": a, "b": b}, crossing), crossing))
    start = time.process_time()
    template = skinned(young)
    seconds = time.process_time() - start
    clips = [take.clip for take in finished(young, template).takes]
    (scratch / "hybrid.fbx").write_bytes(hybrid_fbx(template, clips, TextureLibrary(lambda *_: None)))
    assert_valid(template, clips, open_in_sdk(scratch / "hybrid.fbx"))
    design, slip = young.cross.design, max(map(drift, clips), default=0.0)
    # A creature crossed with itself keeps its animator's own slips.
    assert young.cross.is_parent or slip <= 0.01, f"a foot drifts {slip:.1%}"
    wing, fin, tail = (max(deepest(young.cross, template, clip, kind) for clip in clips) for kind in _KINDS)
    assert young.cross.is_parent or wing <= 0.01, f"a wing goes {wing:.1%} deep"
    assert young.cross.is_parent or all(clip.loops for clip in clips), "a gait does not loop"
    depths = f"{wing:.2%} | {fin:.2%} | {tail:.2%}"
    gifts = ", ".join(group for group, owner in design.owners.items() if owner != design.host)
    return f"{design.host} | {gifts} | {slip:.2%} | {depths} | {young.fitness.total:.2f} | {seconds:.1f} s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(path for path in parser.parse_args().folder.rglob("*") if path.suffix in SUFFIXES)
    parents = {path.stem: read_parent(ParentSource(path), (), NO_HINTS) for path in paths}
    print(
        "| a | b | body | from the other | drift | wing | fin | tail | fitness | skin |\n" + "|---" * 10 + "|"
    )
    failures = 0
    for a, b in itertools.product(parents, repeat=2):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                result = row(parents[a], parents[b], Path(scratch))
            except Exception as error:
                result, failures = f"FAILED: {error!r}", failures + 1
        print(f"| {a} | {b} | {result} |", flush=True)
    print(f"\n{len(parents) ** 2 - failures} of {len(parents) ** 2} are valid.", flush=True)
    return int(failures > 0 or not parents)


if __name__ == "__main__":
    code = main()
    sys.stdout.flush()
    os._exit(code)
