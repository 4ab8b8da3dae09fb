"""The scene that plays a crowd, a hybrid or a simulation in Godot, and the scripts that it runs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...body.template import Template
from ...math3d.colour import linear_to_srgb
from ...math3d.vectors import units
from ...motion.clip import Clip
from ...motion.cycles import goes_somewhere
from ...motion.feet import find_feet, ground_level
from ...motion.seams import find_seam
from ..export_rig import ExportRig
from ..files import write_atomic
from ..images.textures import Finish
from . import names
from .text_scene import TextScene, constructed

_SCRIPTS = Path(__file__).parents[2] / "engines" / "godot"
_FOLDER = "godot"
_GOLDEN = (math.sqrt(5) - 1) / 2
"""Multiples of this number spread evenly from 0 to 1, however many there are."""
_LOD_HEIGHTS = 6.0
"""The distance at which the first coarser level shows, in sizes of the character."""
_PROJECT = """config_version=5

[application]
config/name="Genetic Characters"
run/main_scene="res://{scene}"

[rendering]
anti_aliasing/quality/msaa_3d=2
"""


@dataclass(frozen=True)
class PlacedCharacter:
    name: str
    file: str
    position: Sequence[float] = (0.0, 0.0, 0.0)
    """Its position in metres, with Z up."""
    heading: float = 0.0
    """Degrees about Z, where 0 faces -Y."""
    speeds: Mapping[str, float] = field(default_factory=dict)
    """Metres a second, for each take that plays in place."""
    clip_scale: float = 1.0
    lod_files: Sequence[str] = ()


def scripts(*, instanced: bool = False) -> dict[str, bytes]:
    """Return the scripts and shaders that a scene needs beside it, by their paths from its folder."""
    paths = [*_SCRIPTS.glob("*.gd"), *(_SCRIPTS.glob("instanced/*.gd*") if instanced else ())]
    return {f"{_FOLDER}/{path.relative_to(_SCRIPTS).as_posix()}": path.read_bytes() for path in sorted(paths)}


def skip_import_file(blend: str) -> dict[str, bytes]:
    """Return the file that keeps Godot from importing a .blend, for which it would ask where Blender is."""
    return {f"{blend}.import": b'[remap]\n\nimporter="skip"\n'}


def write_project(scene: Path) -> Path:
    """Make a scene's folder a project that runs it, unless it is one. Godot changes this file as it likes."""
    project = scene.with_name("project.godot")
    if not project.exists():
        write_atomic(project, _PROJECT.format(scene=scene.name).encode())
    return project


def characters_scene(
    characters: Iterable[PlacedCharacter],
    finishes: Iterable[Finish],
    takes: Sequence[Clip],
    template: Template,
    rig: ExportRig,
    *,
    clip_files: Sequence[str] = (),
) -> bytes:
    """Encode a scene in which everyone plays the first of the `takes`, each from its own phase."""
    scene = TextScene()
    scene.node("Crowd", {"script": _script(scene, "crowd")})
    shared = {
        "takes": {clip.name: _take(clip, rig, template.metres_per_unit, bool(clip_files)) for clip in takes},
        "clips": [*map(scene.file, clip_files)],
    }
    species, taken = _species(scene, finishes, shared), set[str]()
    for number, one in enumerate(characters):
        (x, y, z), angle = one.position, math.radians(one.heading)
        cosine, sine = math.cos(angle), math.sin(angle)
        properties: dict[str, Any] = {
            "transform": constructed("Transform3D", cosine, 0, sine, 0, 1, 0, -sine, 0, cosine, x, z, -y),
            "script": _script(scene, "character"),
            "species": species,
        }
        if takes:
            properties |= {"take": takes[0].name, "phase": number * _GOLDEN % 1}
        if one.speeds:
            properties["speeds"] = one.speeds
        if clip_files:
            properties["motion_scale"] = float(one.clip_scale)
        if one.lod_files:
            properties["lods"] = [*map(scene.file, one.lod_files)]
            properties["lod_distance"] = _LOD_HEIGHTS * template.size * template.metres_per_unit
        name = names.node_name(one.name) or "Character"
        name = f"{name} {number}" if name in taken else name
        taken.add(name)
        scene.node(name, properties, one.file)
    return scene.encode()


def recording_scene(models: Mapping[str, str], finishes: Iterable[Finish], *, has_ground: bool) -> bytes:
    """Encode a scene whose `models` (files by node name) stand at the origin and play their own take."""
    scene = TextScene()
    scene.node("Crowd", {"script": _script(scene, "crowd"), "has_ground": has_ground})
    species = _species(scene, finishes, {})
    for name, file in models.items():
        scene.node(name, {"script": _script(scene, "recording"), "species": species}, file)
    return scene.encode()


def instanced_scene(set_file: str = "", props_file: str = "", finishes: Iterable[Finish] = ()) -> bytes:
    """Encode the scene of an instanced crowd. A simulation's has a set and props, with these `finishes`."""
    scene = TextScene()
    scene.node("Crowd", {"script": _script(scene, "instanced/viewer"), "has_ground": bool(set_file)})
    species = _species(scene, finishes, {}) if set_file or props_file else ""
    props = {"props": scene.file(props_file), "prop_materials": species} if props_file else {}
    scene.node("People", {"script": _script(scene, "instanced/instanced_crowd"), **props})
    if set_file:
        scene.node("Set", {"script": _script(scene, "recording"), "species": species}, set_file)
    return scene.encode()


def _script(scene: TextScene, name: str) -> str:
    return scene.file(f"{_FOLDER}/{name}.gd")


def _species(scene: TextScene, finishes: Iterable[Finish], more: Mapping[str, Any]) -> str:
    materials: dict[str, Any] = {}
    for finish in finishes:
        name, settings = names.material_name(finish.name), _settings(finish)
        if materials.setdefault(re.sub("_[0-9a-f]{8}$", "", name), settings) != settings:
            materials[name] = settings
    return scene.resource("species", {"script": _script(scene, "species"), "materials": materials, **more})


def _settings(finish: Finish) -> dict[str, Any]:
    material = finish.material
    settings: dict[str, Any] = {"roughness": float(material.roughness), "metallic": float(material.metallic)}
    if any(material.emission):
        settings["emission"] = constructed("Color", *linear_to_srgb(np.array(material.emission)), 1)
    if material.cutout or material.alpha < 1:
        settings["alpha"] = float(material.alpha)
    if material.one_sided:
        settings["one_sided"] = True
    return settings


def _take(clip: Clip, rig: ExportRig, unit: float, shared: bool) -> dict[str, Any]:
    take: dict[str, Any] = {"loops": bool(clip.loops)}
    if clip.treadmill.any():
        x, y, z = units(clip.treadmill)
        take["heading"] = constructed("Vector3", x, z, -y)
    if seam := find_seam(clip):
        take["span"] = constructed("Vector2", *(frame / clip.rate for frame in seam))
    # A loop that was adapted to the character is exact as it is, and its pace gene has moved its contacts.
    if seam or (shared and goes_somewhere(clip)):
        take["contacts"] = tuple(_contacts(clip, rig, unit))
    return take


def _contacts(clip: Clip, rig: ExportRig, unit: float) -> Iterator[dict[str, Any]]:
    """Yield when each joint is planted, in shares of the take, and its metres above its rest height."""
    feet, last = {foot.name: foot for foot in find_feet(clip.skeleton, clip.anatomy)}, len(clip) - 1
    for contact in clip.contacts:
        point = feet[contact.foot].parts[contact.part]
        if not point.offset.any():
            heights = clip.positions[contact.first : contact.last + 1, point.joint, 2]
            rest = clip.skeleton.heads[point.joint, 2] - ground_level(clip.skeleton, clip.anatomy)
            yield {
                "bone": names.bone_name(rig.skeleton.names[rig.places[point.joint]]),
                "from": contact.first / last,
                "to": contact.last / last,
                "height": float(heights.mean() - rest) * unit,
            }
