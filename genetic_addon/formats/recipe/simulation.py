"""The recipe's [simulation] table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...diagnostics import GeneticError
from ...life.senses import Sight
from ..text.tables import Table, typed_path
from . import Recipe

MINDS = ("auto", "walk", "village")
MOST_AGENTS = 20_000
MOST_MINUTES = 7 * 24 * 60
_USUAL_BAKE, _MOST_BAKED = 600, 20_000
"""Both count agents times minutes."""
_LONGEST_USUAL_BAKE = 10
_MOST_TRACK_POINTS = 20_000_000
_RANGES = {
    "minutes": (0.01, MOST_MINUTES),
    "bake_from": (0, MOST_MINUTES),
    "bake_minutes": (0.01, MOST_MINUTES),
    "scale": (1e-4, 1e4),
    "speed": (0.25, 4),
    "step": (0.02, 0.25),
    "track_interval": (0.02, 3600),
}
_SIGHT = {"sight_range": (0.1, 100), "field_of_view": (1, 360), "glance_interval": (0.02, 3600)}


@dataclass(frozen=True)
class Settings:
    """A simulation's settings. One that is None is chosen to suit the run."""

    minutes: float = 1.0
    scene: Path | None = None
    mind: str = "auto"
    bake: bool = True
    bake_from: float = 0.0
    bake_minutes: float | None = None
    chart: bool = False
    under_way: bool = True
    """Whether the walk mind's agents are in the middle of things in the first moment."""
    scale: float | None = None
    """A factor on the characters' size."""
    speed: float = 1.0
    """A factor on everyone's walking speed."""
    step: float | None = None
    track_interval: float | None = None
    sight: Sight = Sight()  # noqa: RUF009

    def window(self, agents: int) -> tuple[float, float] | None:
        """Return the first and the last second that are baked, or None without baking."""
        if not self.bake:
            return None
        usual = min(max(_USUAL_BAKE / agents, 0.1), _LONGEST_USUAL_BAKE)
        minutes = min(self.bake_minutes or usual, self.minutes - self.bake_from)
        return 60 * self.bake_from, 60 * (self.bake_from + minutes)

    def check_size(self, agents: int) -> None:
        if agents > MOST_AGENTS:
            raise GeneticError(f"{agents:,} agents are too many. Simulate at most {MOST_AGENTS:,}.")
        first, last = self.window(agents) or (0, 0)
        if agents * (last - first) / 60 > _MOST_BAKED:
            raise GeneticError(
                f"Baking {agents:,} agents for {(last - first) / 60:g} minutes is too much: "
                f"agents times minutes is at most {_MOST_BAKED:,}. Bake a shorter stretch."
            )
        if self.track_interval and agents * 60 * self.minutes / self.track_interval > _MOST_TRACK_POINTS:
            remedy = "Raise track_interval."
            raise GeneticError(f"The tracks would have over {_MOST_TRACK_POINTS:,} points. {remedy}")


def with_entries(recipe: Recipe, table: str, **entries: Any) -> Recipe:
    """Lay the entries that are not None over one of the recipe's tables, so that crowd.json records them."""
    given = {key: value for key, value in entries.items() if value is not None}
    given |= {key: value.resolve().as_posix() for key, value in given.items() if isinstance(value, Path)}
    with recipe.blamed():
        own = dict(Table(recipe.tables.get(table, {}), f"[{table}]").items())
    return replace(recipe, tables={**recipe.tables, table: own | given}) if given else recipe


def with_whole_paths(recipe: Recipe) -> Recipe:
    """Make the set's and the institution's paths absolute, so that crowd.json finds them from its folder."""
    for table, key in (("simulation", "scene"), ("village", "institution")):
        with recipe.blamed():
            path = path_in(recipe, Table(recipe.tables.get(table, {}), f"[{table}]"), key)
        recipe = with_entries(recipe, table, **{key: path})
    return recipe


def path_in(recipe: Recipe, table: Table, key: str) -> Path | None:
    text = table.text(key, "")
    return Path(recipe.origin).parent / typed_path(text) if text else None


def settings_of(recipe: Recipe) -> Settings:
    keys = ("scene", "mind", "bake", "chart", "under_way", *_RANGES, *_SIGHT)
    table = Table(recipe.tables.get("simulation", {}), "[simulation]", keys)
    if table.text("mind", "").lower().endswith(".py"):
        raise GeneticError("A recipe cannot name a script, since reading it must be safe. Give it as --mind.")
    numbers: dict[str, Any] = {k: table.within(k, 0, *ends) for k, ends in _RANGES.items() if k in table}
    usual = zip(_SIGHT.items(), (Sight.range, Sight.field_of_view, Sight.interval), strict=True)
    sight = Sight(*(table.within(key, default, *ends) for (key, ends), default in usual))
    settings = Settings(
        scene=path_in(recipe, table, "scene"),
        mind=table.word("mind", Settings.mind, MINDS),
        bake=table.boolean("bake", Settings.bake),
        chart=table.boolean("chart", Settings.chart),
        under_way=table.boolean("under_way", Settings.under_way),
        sight=sight,
        **numbers,
    )
    if settings.bake and settings.bake_from > settings.minutes - 0.005:
        raise GeneticError(
            f"The bake begins at minute {settings.bake_from:g}, but the run ends at {settings.minutes:g}. "
            "Bake from earlier, or simulate longer."
        )
    return settings
