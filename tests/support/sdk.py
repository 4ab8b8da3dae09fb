"""FBX files as Autodesk's SDK reads them. FBX2glTF holds the SDK; this poses what it writes.

Results are in Blender's space: metres, Z up.
"""

import json
import os
import platform
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.data import ROOT, missing

TO_BLENDER = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_TYPES = {5121: np.uint8, 5123: np.uint16, 5125: np.uint32, 5126: np.float32}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def converter():
    cache = Path(os.environ.get("GENETIC_CACHE", ROOT / ".cache"))
    system = {"Windows": "Windows_NT"}.get(platform.system(), platform.system())
    found = list(cache.glob(f"node_modules/fbx2gltf/bin/{system}/FBX2glTF*"))
    if not found:
        missing("FBX2glTF is missing; `python tools/run.py test` installs it where npm is available")
    return found[0]


def open_in_sdk(path):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out.glb"
        command = [converter(), "--binary", "--input", path, "--output", out]
        result = subprocess.run(command, capture_output=True, text=True, cwd=scratch)
        assert result.returncode == 0 and out.exists(), result.stdout + result.stderr
        data = out.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return Opened(json.loads(data[20 : 20 + length]), data[28 + length :], result.stdout + result.stderr)


def rotation_matrix(quaternion):
    x, y, z, w = np.array(quaternion) / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


@dataclass(frozen=True)
class Opened:
    gltf: dict
    buffer: bytes
    log: str

    @property
    def nodes(self):
        return {node["name"]: node for node in self.gltf["nodes"]}

    @property
    def bones(self):
        joints = {joint for skin in self.gltf.get("skins", ()) for joint in skin["joints"]}
        return [self.gltf["nodes"][joint]["name"] for joint in sorted(joints)]

    @property
    def meshes(self):
        return {
            name: self.gltf["meshes"][node["mesh"]] for name, node in self.nodes.items() if "mesh" in node
        }

    def only(self, name):
        """One character of a scene, in which all have the same bone names."""
        nodes = self.gltf["nodes"]
        own = [next(index for index, node in enumerate(nodes) if node["name"] == name)]
        for index in own:
            own.extend(nodes[index].get("children", ()))
        kept = [
            node if index in own else {key: node[key] for key in node.keys() - {"mesh"}} | {"name": index}
            for index, node in enumerate(nodes)
        ]
        return Opened(self.gltf | {"nodes": kept}, self.buffer, self.log)

    def view(self, index):
        view = self.gltf["bufferViews"][index]
        return self.buffer[view.get("byteOffset", 0) :][: view["byteLength"]]

    def array(self, index):
        accessor = self.gltf["accessors"][index]
        width = _WIDTHS[accessor["type"]]
        values = np.frombuffer(
            self.view(accessor["bufferView"]),
            _TYPES[accessor["componentType"]],
            accessor["count"] * width,
            accessor.get("byteOffset", 0),
        )
        return values.reshape(-1, width)

    def worlds(self, turns=None, channels=None):
        """Each node's matrix, by name.

        `turns` rotates bones about their heads, by 3x3 matrices given in the rest pose's world.
        `channels` replaces translation, rotation or scale, by node name.
        """
        nodes, worlds = self.gltf["nodes"], {}
        pending = [(index, TO_BLENDER, TO_BLENDER) for index in self.gltf["scenes"][0]["nodes"]]
        for index, parent, parent_at_rest in pending:
            node = {**nodes[index], **(channels or {}).get(nodes[index]["name"], {})}
            local = np.eye(4)
            local[:3, :3] = rotation_matrix(node.get("rotation", (0, 0, 0, 1))) * node.get("scale", (1, 1, 1))
            local[:3, 3] = node.get("translation", (0, 0, 0))
            rest = parent_at_rest @ local
            if node["name"] in (turns or {}):
                local[:3, :3] = (
                    local[:3, :3] @ np.linalg.inv(rest[:3, :3]) @ turns[node["name"]] @ rest[:3, :3]
                )
            worlds[node["name"]] = parent @ local
            pending += [(child, parent @ local, rest) for child in node.get("children", ())]
        return worlds

    def vertices(self, worlds=None, keys=None):
        """Skinned positions, by mesh. The SDK splits vertices at seams, so compare them as sets."""
        worlds, result = worlds or self.worlds(), {}
        for name, mesh in self.meshes.items():
            skin = self.gltf["skins"][self.nodes[name]["skin"]]
            inverse = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
            matrices = (
                np.array([worlds[self.gltf["nodes"][joint]["name"]] for joint in skin["joints"]]) @ inverse
            )
            pieces = []
            for primitive in mesh["primitives"]:
                at = {label: self.array(index) for label, index in primitive["attributes"].items()}
                points = at["POSITION"].astype(np.float64)
                for target in primitive.get("targets", ()):
                    label = self.gltf["accessors"][target["POSITION"]].get("name")
                    points = points + (keys or {}).get(label, 0) * self.array(target["POSITION"])
                mix = np.einsum("nk,nkab->nab", at["WEIGHTS_0"], matrices[at["JOINTS_0"]])
                pieces.append(np.einsum("nab,nb->na", mix[:, :3, :3], points) + mix[:, :3, 3])
            result[name] = np.concatenate(pieces)
        return result

    def key_names(self, mesh):
        targets = self.meshes[mesh]["primitives"][0].get("targets", ())
        return [self.gltf["accessors"][target["POSITION"]]["name"] for target in targets]

    def material(self, start):
        """The material whose name starts so."""
        return next(material for material in self.gltf["materials"] if material["name"].startswith(start))

    def image(self, texture):
        """The bytes of the file that the SDK found for a material's texture."""
        return self.view(self.gltf["images"][self.gltf["textures"][texture["index"]]["source"]]["bufferView"])


def farthest(points, others):
    """The greatest distance from a point of either set to the other set."""
    import bpy  # noqa: F401  (It brings mathutils.)
    from mathutils.kdtree import KDTree

    def one_way(sources, targets):
        tree = KDTree(len(targets))
        for index, point in enumerate(targets.tolist()):
            tree.insert(point, index)
        tree.balance()
        return max(tree.find(point)[2] for point in sources.tolist())

    return max(one_way(points, others), one_way(others, points))
