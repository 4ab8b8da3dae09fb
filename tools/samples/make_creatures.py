"""Build the sample creatures.

    python tools/run.py python tools/samples/make_creatures.py [--out FILE]

Run it with bpy 4.2, so that every supported Blender can open the file.
"""

import argparse
import os
import sys
from pathlib import Path

import bpy

from samples.creatures.assembly import build
from samples.make_villagers import SAMPLE, save

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the sample creatures.")
    parser.add_argument("--out", type=Path, default=SAMPLE.with_stem("creatures"), help="the .blend to write")
    out = parser.parse_args().out.resolve()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build()
    save(out)
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
