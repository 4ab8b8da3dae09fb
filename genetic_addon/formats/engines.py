"""What each game engine expects of a file. docs/engines.md gives the sources."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..diagnostics import GeneticError
from ..wording import suggestion
from .godot import names as godot

MOST_LODS = 7
"""Levels of detail beside the full mesh. Unity and Unreal both stop at eight in all."""
LEAST_SHARE = 0.01
"""The smallest share of the triangles that a level of detail may keep."""


@dataclass(frozen=True)
class Engine:
    """An engine's preset. All use centimetres, the one unit that no reader turns into a scale on a node."""

    name: str = ""
    up: Literal["Y", "Z"] = "Y"
    """A character faces +Z where Y is up, and -Y where Z is."""
    top_node: str = "Armature"
    """The node above the root bone; empty for none."""
    root: str = ""
    """The root bone's name; empty keeps the artist's."""
    ignores_case: bool = False
    """Whether two nodes whose names differ only in letter case would clash."""
    lods: Literal["names", "groups", "files"] = "names"
    """How levels of detail are marked: by _LOD0, _LOD1 and so on, by LOD group nodes, or by a file each."""
    masks_alpha: bool = False
    """Whether a material with a cut-out says so by a TransparentColor of 0."""
    clip_file: str = "{species}@{take}"
    reference_file: str = "{species}"
    """The file, beside the shared clips, of the body that they were adapted to."""
    sway: Literal["root", "hips", "own bone"] = "root"
    """What carries the hips' bob and sway in a shared clip. The hips can only where the engine scales their
    translation to each body, and an engine's root motion would take whatever the root carries."""
    needs_tangents: bool = False
    """Whether a mesh with blend shapes must bring its tangents. Those that Godot works out for one are
    wrong, which spoils a normal map and leaves dark patches."""
    keeps_bones: bool = False
    """Whether unweighted bones are kept unless the user says otherwise."""

    def take_names(self, names: Iterable[str]) -> list[str]:
        """What takes of these names are called in the engine, and so in crowd.json."""
        taken: list[str] = []
        for name in map(godot.take_name, names) if self.name == "godot" else names:
            while name in taken:
                name += "_"
            taken.append(name)
        return taken

    def take_name_in_file(self, name: str, loops: bool) -> str:
        """What a file must call a take for the engine to give it one of the `take_names`."""
        return godot.take_name_in_file(name, loops) if self.name == "godot" else name

    def misreads(self, node: str) -> bool:
        """Whether the engine would take the name of a node for an instruction."""
        return self.name == "godot" and godot.is_node_hint(node)


ANY_ENGINE = Engine()
ENGINES = {
    "unity": Engine("unity", sway="own bone"),
    # Unreal takes any node above the root for one more bone, and turns the root of a file with Y up.
    "unreal": Engine(
        "unreal",
        up="Z",
        top_node="",
        root="root",
        ignores_case=True,
        lods="groups",
        masks_alpha=True,
        clip_file="AS_{species}_{take}",
        reference_file="SK_{species}",
        sway="hips",
        keeps_bones=True,
    ),
    # Godot has no naming for levels of detail, and would show all of a file's meshes at once.
    "godot": Engine(
        "godot", lods="files", clip_file="{species}_{take}", sway="own bone", needs_tangents=True
    ),
}


def engine_named(name: str) -> Engine:
    """The preset of this name; an empty name gives files that suit most programs."""
    if name and name.lower() not in ENGINES:
        raise GeneticError(f"There is no preset for the engine '{name}'. {suggestion(name, ENGINES)}")
    return ENGINES.get(name.lower(), ANY_ENGINE)
