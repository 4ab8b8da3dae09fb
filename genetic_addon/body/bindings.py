"""A binding says what a gene drives. A gene may have many, and sex and age are bound as genes are.

Each class gives its name in a recipe (`kind`) and the kinds of gene that can drive it (`gene_kinds`). Code
that branches on the class ends in `assert_never`, so mypy lists those places when one is added to `Binding`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import ClassVar, Literal, TypeAlias, get_args

from ..genetics.genes import Colour

SEX = "sex"
"""In place of a gene's name, this gives -1 for a woman, 1 for a man, and near 0 for a child."""
AGE = "age"
"""In place of a gene's name, this gives the age in years."""

Curve: TypeAlias = tuple[tuple[float, float], ...]
"""Points (gene value, result) in ascending order, joined by straight lines and level beyond the ends."""


def along(curve: Curve, value: float) -> float:
    if value <= curve[0][0]:
        return curve[0][1]
    for (x0, y0), (x1, y1) in pairwise(curve):
        if value <= x1:
            return y0 + (y1 - y0) * (value - x0) / (x1 - x0)
    return curve[-1][1]


@dataclass(frozen=True)
class KeyBinding:
    """Sets shape keys, on every part that has them. Bindings of one key add up."""

    kind: ClassVar = "keys"
    gene_kinds: ClassVar = ("real", "boolean")

    gene: str
    keys: tuple[str, ...]
    curve: Curve = ((0.0, 0.0), (1.0, 1.0))
    sex: Literal["", "female", "male"] = ""
    """Shows only on adults of this sex."""
    bodies: tuple[str, ...] = ()
    """The bodies that it applies to, where they differ. Empty for all."""


@dataclass(frozen=True)
class BoneBinding:
    """Scales bones, and their mirror images, in the rest pose. Bindings of one bone multiply."""

    kind: ClassVar = "bones"
    gene_kinds: ClassVar = ("real", "boolean")

    gene: str
    bones: tuple[str, ...]
    """With none named, all bones are scaled."""
    axis: Literal["length", "girth", "size"] = "length"
    curve: Curve = ((-1.0, 0.9), (1.0, 1.1))
    bodies: tuple[str, ...] = ()
    """The bodies that it applies to, where they differ. Empty for all."""


@dataclass(frozen=True)
class TintBinding:
    """Turns what is `reference` in a material's base colour, flat or textured, into the gene's colour."""

    kind: ClassVar = "tint"
    gene_kinds: ClassVar = ("colour",)

    gene: str
    material: str
    reference: Colour
    mode: Literal["multiply", "recolour", "paint"] = "recolour"
    """Multiplying keeps differences of hue, such as lips on skin; recolouring keeps only light and shade.

    Painting lays a region, such as wrinkles, over all other tints, in shades of the gene's colour.
    """
    contrast: float = 1.0
    """Below 1, recolouring flattens light and shade, so that dark hair can turn fair without burning out."""
    tolerance: float = 0.0
    """Above 0, only colours this near to the reference change: the iris, and not the white of the eye."""
    greying: Curve = ()
    """By age, how far the colour has turned to grey."""
    region: str = ""
    """One of the material's colour regions, which then decides alone what changes and how it is shaded."""
    fading: Curve = ()
    """By age, how much of its saturation the colour has lost."""
    opacity: Curve = ()
    """By age, how strongly a paint shows. Empty for always."""
    hides: Literal["", "female", "male"] = ""
    """The sex whose beard or make-up a paint hides. On the other sex it shows at every age."""


@dataclass(frozen=True)
class MixBinding:
    """Mixes another material's base colour into a material's, by the gene's value, before any tint.

    The material itself keeps what its mixes leave of 1.
    """

    kind: ClassVar = "mix"
    gene_kinds: ClassVar = ("real",)

    gene: str
    material: str
    other: str
    gain: Colour = (1.0, 1.0, 1.0)
    """Multiplies the other's colour, to bring two skins to one tone so that only their detail mixes."""
    # Spawned characters name their properties after a mix's repr, which must stay as 0.2.0 had it.
    sex: Literal["", "female", "male"] = field(default="", repr=False)
    """Whose skin the other material is. A man's goes only to men, and a woman's to women and children."""
    own_sex: Literal["", "female", "male"] = field(default="", repr=False)
    """The same for the material itself."""


@dataclass(frozen=True)
class InputBinding:
    """Sets a colour or number input of a shader node."""

    kind: ClassVar = "input"
    gene_kinds: ClassVar = ("real", "boolean", "colour")

    gene: str
    material: str
    input: str
    node: str = ""
    """Empty for the material's main shader."""
    curve: Curve = ()
    """For a number; empty passes the gene's value as it is."""


@dataclass(frozen=True)
class PartBinding:
    """Puts on parts, and the masks that go with them, when a choice gene has this option.

    A boolean gene wears them when it is true, and needs no option.
    """

    kind: ClassVar = "parts"
    gene_kinds: ClassVar = ("choice", "boolean")

    gene: str
    parts: tuple[str, ...]
    option: str = ""
    masks: tuple[str, ...] = ()


Binding: TypeAlias = KeyBinding | BoneBinding | TintBinding | MixBinding | InputBinding | PartBinding
BINDING_KINDS: dict[str, type[Binding]] = {binding.kind: binding for binding in get_args(Binding)}
