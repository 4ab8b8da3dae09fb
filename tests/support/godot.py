"""Real Godot: GENETIC_GODOT, or else the one on the PATH. `tools/debian_root.sh` makes one.

Results are in Blender's space: metres, Z up.
"""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from genetic_addon.formats.godot.names import bone_name
from genetic_addon.motion.feet import find_feet, leg_length
from support.data import missing
from support.sdk import TO_BLENDER

RATE = 60
"""Frames a second. Every other one lies between two of an imported take's keys."""


@dataclass(frozen=True)
class Project:
    """An empty Godot project, into which folders are written or copied."""

    folder: Path
    seconds: int = 400
    """After an error in a script, Godot never exits, so it is stopped after this time."""

    def run(self, *arguments, before=()):
        """What Godot printed, which must hold no error."""
        executable = os.environ.get("GENETIC_GODOT") or shutil.which("godot")
        if not executable:
            missing("no Godot: put `godot` on the PATH, or set GENETIC_GODOT")
        (self.folder / "project.godot").touch()
        command = [*before, "timeout", str(self.seconds), executable, "--path", self.folder]
        command += ["--audio-driver", "Dummy"]
        result = subprocess.run([*command, *arguments], capture_output=True, text=True, cwd=self.folder)
        said = result.stdout + result.stderr
        assert result.returncode == 0 and "ERROR" not in said, said[-3000:]
        return said

    def imported(self):
        self.run("--headless", "--import")
        return self

    def play(self, *jobs, driver="opengl3", size="960x540"):
        """For each job, the `Model` of each child of its scene, by name. `job` makes one."""
        shutil.copy(Path(__file__).with_name("godot_probe.gd"), self.folder)
        (self.folder / "probe.json").write_text(json.dumps(jobs), "utf-8")
        arguments = "--fixed-fps", str(RATE), "-s", "godot_probe.gd"
        if any(one["picture"] for one in jobs):
            screen = "xvfb-run", "-a", "-s", f"-screen 0 {size}x24"
            self.run("--rendering-driver", driver, "--resolution", size, *arguments, before=screen)
        else:
            self.run("--headless", *arguments)
        seen = json.loads((self.folder / "seen.json").read_text("utf-8"))
        return [{name: Model(**model) for name, model in models.items()} for models in seen]


def job(scene, seconds=0.0, bones=(), picture="", **more):
    """`more` may have `set`, for each character; `shapes`; and `camera`, two points in Godot's axes."""
    frames, bones = round(seconds * RATE) + 1, [bone_name(name) for name in bones]
    return {"scene": scene, "frames": frames, "bones": bones, "picture": str(picture), **more}


def _matrices(columns):
    result = np.tile(np.eye(4), (len(columns), 1, 1))
    result[:, :3] = np.array(columns).transpose(0, 2, 1)
    return TO_BLENDER @ result


@dataclass(frozen=True)
class Model:
    file: str
    meshes: dict
    takes: dict
    frames: list

    @property
    def materials(self):
        return {name: one for mesh in self.meshes.values() for name, one in mesh["materials"].items()}

    @property
    def times(self):
        return np.array([frame["time"] for frame in self.frames])

    @property
    def node(self):
        """(frames, 4, 4)"""
        return _matrices([frame["node"] for frame in self.frames])

    def bone(self, name, skeleton=0):
        """(frames, 4, 4)"""
        return _matrices([frame["skeletons"][skeleton][bone_name(name)] for frame in self.frames])

    def held(self, name):
        return _matrices([frame["held"][name] for frame in self.frames])


def foot_bones(clip):
    feet = find_feet(clip.skeleton, clip.anatomy)
    return [clip.skeleton.names[point.joint] for foot in feet for point in foot.parts.values()]


def foot_drift(model, clip, skeleton, names=None, unit=1.0):
    """The furthest that a planted part of a foot moves over the ground, in leg lengths.

    `clip` is the take that it plays, `skeleton` its game rig, and `names` those of its joints in the file.
    """
    names = names or skeleton.names
    feet = {foot.name: foot for foot in find_feet(skeleton, clip.anatomy)}
    frames, drifts = model.times * clip.rate, []
    for contact in clip.contacts:
        point = feet[contact.foot].parts[contact.part]
        within = np.append(skeleton.rotations[point.joint].T @ point.offset * unit, 1)
        track = (model.bone(names[point.joint]) @ within)[:, :2]
        down = np.flatnonzero((frames >= contact.first) & (frames <= contact.last))
        for run in np.split(down, np.flatnonzero(np.diff(down) > 1) + 1) if len(down) else ():
            drifts.append(np.linalg.norm(track[run] - track[run[0]], axis=1).max())
    return max(drifts) / (leg_length(skeleton, clip.anatomy) * unit)
