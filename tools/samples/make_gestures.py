"""Build the clip library's gestures.

    python tools/run.py python tools/samples/make_gestures.py [--out FILE]

Run it with bpy 4.2, so that every supported Blender can open the file.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import bpy

from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.motion.clip import Clip
from samples.gestures import audience, standing
from samples.make_villagers import SAMPLE, save
from samples.uruk.acting import performed
from samples.uruk.chores import add_actions


def gestures(skeleton: Skeleton) -> Iterator[Clip]:
    yield standing.stroll(skeleton)
    for name, act in (standing.ACTS | audience.ACTS).items():
        yield performed(name, act(), skeleton)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the clip library's gestures.")
    parser.add_argument("--out", type=Path, default=SAMPLE.with_stem("gestures"), help="the .blend to write")
    out = parser.parse_args().out.resolve()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_actions(gestures)
    save(out)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
