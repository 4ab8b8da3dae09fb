"""Carrying what a VRM says of its bones and expressions through a glTF importer that knows no VRM.

The importer turns `extras` into custom properties, so the two maps are copied there.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...diagnostics import GeneticError
from .chunks import join_glb, split_glb

HUMANOID_BONE = "genetic_vrm_bone"
"""The property that holds a bone's name in the humanoid map, such as `leftUpperLeg`."""
EXPRESSIONS = "genetic_vrm_expressions"
"""The mesh property that holds, as JSON, each shape key's weight in each expression that uses it."""

_LONGEST_NAME = 63
_OLD_PRESETS = {
    "joy": "happy", "sorrow": "sad", "fun": "relaxed", "a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh",
    "blink_l": "blinkLeft", "blink_r": "blinkRight", "lookup": "lookUp", "lookdown": "lookDown",
    "lookleft": "lookLeft", "lookright": "lookRight",
}  # fmt: skip
"""The presets of VRM 0.x that 1.0 calls otherwise."""


def annotated(path: Path) -> bytes | None:
    """Return a VRM's bytes with its maps in `extras`, or None if the file is no VRM, whatever its name."""
    data = path.read_bytes()
    try:
        gltf, rest = split_glb(data)
        extensions = gltf["extensions"]
        vrm = extensions.get("VRMC_vrm") or extensions["VRM"]
    except (struct.error, ValueError, LookupError, TypeError, AttributeError):
        return None  # If it is damaged, the importer will say how.
    try:
        _annotate(gltf, vrm)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise GeneticError(
            f"The bone map or the expression map of {path} is damaged. Export the VRM again."
        ) from error
    return join_glb(gltf, rest)


def _annotate(gltf: dict[str, Any], vrm: dict[str, Any]) -> None:
    bones = vrm.get("humanoid", {}).get("humanBones", {})
    if isinstance(bones, list):
        bones = {entry["bone"]: entry for entry in bones}
    for name, entry in bones.items():
        if entry.get("node", -1) >= 0:
            _extras(gltf["nodes"][entry["node"]])[HUMANOID_BONE] = name

    meshes = gltf.get("meshes", [])
    names = [_target_names(mesh, number) for number, mesh in enumerate(meshes)]
    uses: dict[str, dict[str, float]] = {}
    for expression, mesh, target, weight in _binds(gltf, vrm):
        # Exporters leave binds behind whose mesh or target was deleted.
        if weight and 0 <= mesh < len(names) and 0 <= target < len(names[mesh]):
            uses.setdefault(names[mesh][target], {})[expression] = weight
    for mesh, own in zip(meshes, names, strict=True):
        if own:
            _extras(mesh).update({"targetNames": own, EXPRESSIONS: json.dumps(uses)})
    # These change only how it is shaded and how its hair swings, so it can be read without them.
    if required := gltf.get("extensionsRequired"):
        gltf["extensionsRequired"] = [name for name in required if not name.startswith("VRM")]


def _extras(entry: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(entry.get("extras"), dict):
        entry["extras"] = {}
    return entry["extras"]


def _target_names(mesh: dict[str, Any], number: int) -> list[str]:
    """Return each morph target's name. Older VRMs keep these on a primitive, where Blender does not look."""
    primitives = mesh.get("primitives", [])
    given: Any = next(filter(None, (_extras(entry).get("targetNames") for entry in (mesh, *primitives))), [])
    names: list[str] = []
    for target in range(max((len(primitive.get("targets", ())) for primitive in primitives), default=0)):
        name = str(given[target]) if target < len(given) else ""
        name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore")
        names.append(f"morph_{number}_{target}" if name in ("", "Basis", *names) else name)
    return names


def _binds(gltf: dict[str, Any], vrm: dict[str, Any]) -> Iterator[tuple[str, int, int, float]]:
    """Yield (expression as VRM 1.0 names it, mesh, morph target, weight of up to 1) for each bind."""
    for group in vrm.get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        preset = group.get("presetName", "").lower()
        name = group.get("name", "") if preset in ("", "unknown") else _OLD_PRESETS.get(preset, preset)
        for bind in group.get("binds", ()):
            yield name, bind["mesh"], bind["index"], bind.get("weight", 100) / 100
    for kind in ("preset", "custom"):
        for name, expression in vrm.get("expressions", {}).get(kind, {}).items():
            for bind in expression.get("morphTargetBinds", ()):
                yield name, gltf["nodes"][bind["node"]].get("mesh", -1), bind["index"], float(bind["weight"])
