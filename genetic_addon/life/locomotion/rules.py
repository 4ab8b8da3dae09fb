"""Which clip plays at which speed, and how one gives way to the next."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class GaitRule:
    clip: str
    above: float = 0.0
    """The speed from which it is used, as a multiple of the agent's own walking speed."""


@dataclass(frozen=True)
class Rules:
    idle: str = "Idle"
    gaits: tuple[GaitRule, ...] = (GaitRule("Walk"), GaitRule("Run", 1.6))
    """The gaits are listed from the slowest to the fastest."""
    blend: float = 0.5
    """The seconds that a change of clip takes. Lying down and the like take longer."""
    stride_share: float = 0.55
    """How much of a change of speed goes into the length of the steps; the rest goes into their rate."""
    acts: Mapping[str, str] = field(default_factory=dict)
    """For an act that a mind asks for, the clip that plays it, where that has another name."""
    seated: tuple[str, ...] = ()
    """The acts on a seat, which is as high for a child as for the template."""
    eyes_shut: tuple[str, ...] = ()
    """The acts that are done with closed eyes."""
