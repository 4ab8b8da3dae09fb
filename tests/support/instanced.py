"""An instanced crowd in real Godot: scenarios in GDScript, and vertices read back from the real shader.

Results are in Godot's space: metres, Y up.
"""

import json
import shutil
import textwrap
from pathlib import Path

import numpy as np
from PIL import Image

_SIDE, _COLUMNS = 6, 160
RENDERERS = {
    "Forward+": ("--rendering-method", "forward_plus", "--rendering-driver", "vulkan"),
    "Compatibility": ("--rendering-method", "gl_compatibility", "--rendering-driver", "opengl3"),
}


def run_scenario(project, body, renderer=None, size="320x240", **constants):
    """Run GDScript that may use all of instanced_probe.gd, and return what it put into `seen`."""
    shutil.copy(Path(__file__).with_name("instanced_probe.gd"), project.folder)
    lines = ['extends "instanced_probe.gd"', *(f"const {k} = {json.dumps(v)}" for k, v in constants.items())]
    lines += ["func scenario() -> void:", textwrap.indent(textwrap.dedent(body), "    ")]
    (project.folder / "scenario.gd").write_text("\n".join(lines), "utf-8")
    arguments = "--fixed-fps", "60", "-s", "scenario.gd"
    if renderer:
        screen = "xvfb-run", "-a", "-s", f"-screen 0 {size}x24"
        project.run(*RENDERERS[renderer], "--resolution", size, *arguments, before=screen)
    else:
        project.run("--headless", *arguments)
    return json.loads((project.folder / "seen.json").read_text("utf-8"))


def picture(project, name):
    return np.asarray(Image.open(project.folder / f"{name}.png").convert("RGB"))


def read_back(project, name, count):
    """The (count, 3) positions and normals that the shader drew."""
    bits = (picture(project, name) > 127).reshape(-1, _SIDE, _COLUMNS, _SIDE, 3).swapaxes(1, 2)
    words = np.einsum("nbc,b->nc", bits.reshape(-1, _SIDE**2, 3)[:count, :32], 2 ** np.arange(32))
    return ((words >> 8) - 2**23) / 2**15, (words & 255) / 127 - 1


def skinned(project, name):
    """What `save_skinned` saved: (vertices, 3) at rest, posed, and the posed normals."""
    return np.fromfile(project.folder / f"{name}.skinned", np.float32).reshape(-1, 3, 3).swapaxes(0, 1)


def array_of(folder, view):
    """One of the format's arrays, read as docs/instanced.md says."""
    data = (folder / "instanced" / view["file"]).read_bytes()[view["offset"] : view["offset"] + view["bytes"]]
    return np.frombuffer(data, np.dtype(view["type"]).newbyteorder("<")).reshape(view["shape"])


def index_of(folder):
    return json.loads((folder / "instanced" / "index.json").read_text("utf-8"))


def shape_of(folder, character):
    """By part: the part's vertices that the nearest level has, and their developed places."""
    index = index_of(folder)
    record = array_of(folder, index["records"])[character].astype(float)
    shapes = {}
    for mesh in (index["meshes"][n] for n in index["outfits"][array_of(folder, index["worn"])[character]]):
        basis = index["bases"][mesh["basis"]]
        amounts = record[basis["record"] :].ravel()[: basis["components"][0]]
        means, links = (
            np.concatenate([array_of(folder, one[name]) for one in mesh["levels"][0]])
            for name in ("positions", "links")
        )
        moves = amounts @ array_of(folder, basis["texels"])[links[:, 0].astype(int), :, 0].astype(float)
        shapes[mesh["part"]] = links[:, 2].astype(int), means + moves
    return shapes
