"""The `simulate` command as a Python function."""

from __future__ import annotations

from collections.abc import Sequence

from .api import PathLike, RecipeLike, as_recipe, as_tuple
from .formats.recipe_simulation import with_entries
from .jobs.minds import MindMaker, with_mind
from .jobs.paths import as_path
from .jobs.progress import Watcher, finish
from .jobs.simulate import Life, simulate_steps


def simulate(
    source: PathLike | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    generations: int | None = None,
    minutes: float | None = None,
    out: PathLike | None = None,
    scene: PathLike | None = None,
    mind: PathLike | MindMaker | None = None,
    institution: PathLike | None = None,
    bake: bool | None = None,
    bake_from: float | None = None,
    bake_minutes: float | None = None,
    clips: Sequence[PathLike] | None = None,
    actions: Sequence[str] | None = None,
    engine: str | None = None,
    overwrite: bool | None = None,
    recipe: RecipeLike | None = None,
    progress: Watcher | None = None,
) -> Life:
    """Breed a crowd, let it live in a set, and write life.json and, if it is baked, the scene and the crowd.

    `mind` is "walk", "village", a Python file, or a function of an agent and the scenery that returns a mind.
    """
    settings = as_recipe(recipe).overridden(
        source=as_path(source),
        count=count,
        seed=seed,
        generations=generations,
        out=as_path(out),
        clips=None if clips is None else tuple(map(as_path, as_tuple(clips))),
        actions=None if actions is None else as_tuple(actions),
        engine=engine,
        overwrite=overwrite,
    )
    baking = {"bake": bake, "bake_from": bake_from, "bake_minutes": bake_minutes}
    settings = with_entries(settings, "simulation", minutes=minutes, scene=as_path(scene), **baking)
    settings = with_entries(settings, "village", institution=as_path(institution))
    return finish(simulate_steps(*with_mind(settings, mind)), progress)
