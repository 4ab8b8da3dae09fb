"""What a generated face gene is. Each feature's module declares its genes with `face_gene`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .head import Field, Head


@dataclass(frozen=True)
class FaceGene:
    """One measurement of a face. At 1 it is about 2.5 standard deviations above the head as made."""

    name: str
    feature: str
    labels: tuple[str, str]
    field: Callable[[Head], Field]
    factors: tuple[tuple[str, float], ...]
    """How strongly it follows each tendency that several genes share, such as a broad face."""
    build: float
    layer: Literal["bone", "skin"]
    """Bone carries the eyes and teeth with it. Skin slides over them."""
    needs: str
    """The landmark of a feature that some heads lack."""


def face_gene(
    feature: str,
    less: str,
    more: str,
    layer: Literal["bone", "skin"] = "bone",
    needs: str = "",
    build: float = 0.0,
    **factors: float,
) -> Callable[[Callable[[Head], Field]], FaceGene]:
    """Turn a function that gives a field into the gene of the same name."""
    return lambda field: FaceGene(
        field.__name__, feature, (less, more), field, tuple(factors.items()), build, layer, needs
    )
