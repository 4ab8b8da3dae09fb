"""An institution (the roles, scenes and rules of a village) and the actions that objects offer to it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...diagnostics import GeneticError
from ..locomotion.rules import Rules
from .language import Condition, Effect


class InstitutionError(GeneticError):
    """A mistake in an institution. `path` holds the keys that lead to it in the file."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class Need:
    """A need's level is 0 when it has been met, and raises a goal at 1."""

    name: str
    hours: float
    """The hours in which it rises from 0 to 1, at the usual rate."""
    gene: str
    met_at: float | None = None
    """The hour at which all last met it before the start. Without one, each is somewhere in its own cycle."""
    tiring: bool = False
    """Whether the face looks tired as it rises."""


@dataclass(frozen=True)
class Role:
    """A role's sex, ages and belongings include those that it inherits from its parent."""

    name: str
    lineage: tuple[str, ...]
    """The names of this role, its parent, and so on."""
    share: float = 0.0
    least: int = 0
    most: float = math.inf
    sex: str = ""
    ages: tuple[float, float] = (0.0, math.inf)
    owns: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    def among(self, roles: tuple[str, ...]) -> bool:
        """Return whether this role or an ancestor of it is listed. An empty list is open to all."""
        return not roles or any(name in roles for name in self.lineage)


@dataclass(frozen=True)
class Manner:
    """A way of going about things, such as begging, which suits some personalities."""

    facets: Mapping[str, float]
    esteem: float = 0.0


@dataclass(frozen=True)
class VillageAction:
    name: str
    when: tuple[Condition, ...] = ()
    then: tuple[Effect, ...] = ()
    otherwise: tuple[Effect, ...] = ()
    chance: float = 1.0
    minutes: float = 1.0
    until: float | None = None
    """The action lasts until this hour of the day, and for up to `minutes` more."""
    pace: float = 1.0
    """A factor on how fast needs grow meanwhile."""
    manner: str = ""
    clip: str = ""
    prop: str = ""
    roam: float = 0.0
    """Above 0, the agent wanders at this share of its walking speed."""
    anywhere: bool = False


@dataclass(frozen=True)
class Offer:
    """An object's part in an action. Its conditions and effects are added to the institution's."""

    action: str
    when: str = ""
    then: str = ""
    clip: str = ""
    prop: str = ""
    minutes: float = 0.0
    """With 0, the institution decides how long it takes."""
    capacity: int = 0
    """How many can do it at once; with 0, one for each stand."""
    stands: tuple[int, ...] = ()
    """The stands to use, counted from 0. With none, any will do."""


@dataclass(frozen=True, eq=False)
class Arc:
    source: str
    target: str
    actions: tuple[str, ...]
    """What each of the scene's parts does; '' for one who listens or waits."""
    roles: tuple[str, ...] = ()
    after: float | None = None
    """The minutes after which the arc is taken, if it is a time-out."""


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    roles: tuple[str, ...]
    parts: tuple[str, ...]
    start: str
    final: tuple[str, ...]
    protocol: tuple[Arc, ...]
    open: bool = False
    """Whether it takes in the actions that only objects know of."""

    def timeout(self, state: str) -> Arc | None:
        return next((arc for arc in self.protocol if arc.source == state and arc.after is not None), None)


@dataclass(frozen=True, eq=False)
class Transition:
    """A way between scenes. With a party it is an `and`, which all pass together; without, it is an `or`."""

    sources: tuple[str, ...]
    targets: tuple[str, ...]
    roles: tuple[str, ...] = ()
    party: tuple[str, ...] = ()
    """There is one role for each member."""
    wait: float = 15.0
    """The minutes that a member waits for the others."""

    def seat(self, member: int) -> tuple[str, int]:
        """Return the scene that a member of the party goes to, and its part there."""
        return (self.targets[0], member) if len(self.targets) == 1 else (self.targets[member], 0)


@dataclass(frozen=True)
class Duty:
    """A goal for when no need is urgent: to get an action done."""

    name: str
    action: str
    roles: tuple[str, ...] = ()
    when: tuple[Condition, ...] = ()
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Institution:
    start: str
    needs: Mapping[str, Need]
    goods: Mapping[str, float]
    """How many of each the common store holds at first, for each villager."""
    roles: Mapping[str, Role]
    manners: Mapping[str, Manner]
    actions: Mapping[str, VillageAction]
    scenes: Mapping[str, Scene]
    transitions: tuple[Transition, ...]
    duties: Mapping[str, Duty]
    locomotion: Rules
    """Which of its clips are seated or have the eyes shut, unless a recipe says otherwise."""

    @property
    def open(self) -> bool:
        return any(scene.open for scene in self.scenes.values())

    def takes(self, action: str) -> bool:
        """Return whether an object may offer this action."""
        return action in self.actions or self.open
