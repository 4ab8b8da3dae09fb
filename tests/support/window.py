"""Blender's real window under Xvfb, worked by a script with a mouse and a keyboard."""

import json
import re
import shutil
import struct
from pathlib import Path

from PIL import Image

from support.data import missing

SIZE = (1400, 1000)
_DRAW_ERROR = re.compile(
    r"Traceback|rna_uiItem|genetic_addon/\S+\.py|not found|unknown operator", re.IGNORECASE
)
"""A missing property, operator, menu or list raises nothing. Blender prints a line, in words that vary."""


def run_in_window(blender, script, timeout=1200):
    """Runs the generator `play(hands)` of a script. Returns what it returns, and its pictures by name."""
    if not shutil.which("xvfb-run"):
        missing("no xvfb-run: install xvfb")
    folder = blender.folder / Path(script).stem
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for source in (Path(__file__).with_name("hands.py"), script):
        shutil.copy(source, folder)
    # `timeout` ends Blender and Xvfb too, which Python would leave running.
    screen = (
        "timeout",
        str(timeout),
        "xvfb-run",
        "-a",
        "-s",
        f"-screen 0 {SIZE[0]}x{SIZE[1]}x24 -nocursor -fbdir {folder}",
    )
    options = ("--enable-event-simulate", "-p", 0, 0, *SIZE, "-P", folder / "hands.py")
    result = blender.run(*options, "--", folder / Path(script).name, before=screen, timeout=timeout + 30)
    output = result.stdout + result.stderr
    if _DRAW_ERROR.search(output) or not (folder / "result.json").exists():
        raise AssertionError(output)
    pictures = {path.stem: _picture(path.read_bytes()) for path in folder.glob("*.xwd")}
    return json.loads((folder / "result.json").read_text()), pictures


def _picture(dump):
    header = struct.unpack_from(">25I", dump)
    pixels = dump[header[0] + 12 * header[19] :]
    return Image.frombytes("RGB", (header[4], header[5]), pixels, "raw", "BGRX", header[12])
