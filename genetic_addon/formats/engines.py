"""What each game engine expects of a file. docs/engines.md gives the sources."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from ..errors import GeneticError, suggestion

if TYPE_CHECKING:
    from .recipe import Recipe

MOST_LODS = 7
"""Beside the full mesh. Unity and Unreal both stop at eight levels."""
LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Engine:
    up: Literal["Y", "Z"] = "Y"
    """A character faces +Z where Y is up, and -Y where Z is."""
    centimetres: float = 1.0
    """To a unit of the file."""
    holder: str = "Armature"
    """The node above the root bone; empty for none."""
    root: str = ""
    """The root bone's name; empty keeps the artist's."""
    lods: Literal["names", "groups", "files"] = "names"
    """Meshes that end in _LOD0, _LOD1 and so on; those under LOD group nodes; or a file for each level."""
    clip_file: str = "{species}@{take}"
    loop_suffix: str = ""
    scales_hips: bool = False
    """Whether the engine can fit the hips' translation in a shared clip to each body, on any skeleton."""

    def take_name(self, name: str, loops: bool) -> str:
        return name.removesuffix(self.loop_suffix) + self.loop_suffix if loops else name


ANY_ENGINE = Engine()
ENGINES = {
    "unity": Engine(),
    # Unreal takes any node above the root for one more bone, and turns the root of a file with Y up.
    "unreal": Engine(
        "Z", holder="", root="root", lods="groups", clip_file="AS_{species}_{take}", scales_hips=True
    ),
    # Godot has no naming for levels of detail, and would show all of a file's meshes at once.
    "godot": Engine(centimetres=100.0, lods="files", clip_file="{species}_{take}", loop_suffix="-loop"),
}


def check_options(recipe: Recipe) -> None:
    if recipe.engine and recipe.engine not in ENGINES:
        raise GeneticError(
            f"There is no preset for the engine '{recipe.engine}'. {suggestion(recipe.engine, ENGINES)}"
        )
    if recipe.shared_clips and recipe.file_format != "fbx":
        raise GeneticError(
            "Shared clips are written only as FBX. Use that format, or fit the takes in each file."
        )
    if len(recipe.lods) > MOST_LODS:
        raise GeneticError(f"Engines take at most {MOST_LODS} further levels of detail. Give fewer.")
    if not all(LEAST_SHARE <= share < above for above, share in pairwise((1.0, *recipe.lods))):
        raise GeneticError(
            f"Each level of detail keeps a share of the triangles, from {LEAST_SHARE} to under 1 and less than "
            f"the level before, but these are {', '.join(f'{s:g}' for s in recipe.lods)}. Give, say, 0.5 and 0.2."
        )
