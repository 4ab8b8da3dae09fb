"""What a generated face gene is. Each feature's module declares its genes with `face_gene`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .head import Field, Head

Layer: TypeAlias = Literal["bone", "skin"]
"""What a deformation moves. Bone carries the eyes, teeth and glasses with it, and skin slides past them."""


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
    layer: Layer
    needs: str
    """The landmark of a feature that some heads lack."""
    least: float
    """The key's value where the gene is -1. What is thin already has less to lose than to gain."""
    cartoon: float
    """Its strength on a cartoon, which has few features to be told apart by, and no fine forms."""


def face_gene(
    feature: str,
    less: str,
    more: str,
    layer: Layer = "bone",
    needs: str = "",
    build: float = 0.0,
    least: float = -1.0,
    cartoon: float = 1.4,
    **factors: float,
) -> Callable[[Callable[[Head], Field]], FaceGene]:
    """Turn a function that gives a field into the gene of the same name."""
    return lambda field: FaceGene(
        field.__name__,
        feature,
        (less, more),
        field,
        tuple(factors.items()),
        build,
        layer,
        needs,
        least,
        cartoon,
    )
