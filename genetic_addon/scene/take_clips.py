"""Kept until its callers have moved."""

from typing import Any

from ..jobs.takes.panel_takes import stored_takes
from .playing import pipeline_of

__all__ = ["TakeCache", "exported_takes", "stored_takes"]


class TakeCache:
    def __init__(self, species_block: Any) -> None:
        self.pipeline = pipeline_of(species_block)

    def prepared(self, take: Any) -> Any:
        return self.pipeline.prepared(take.key)


def exported_takes(cache: TakeCache) -> Any:
    return cache.pipeline.exported(cache.pipeline.takes)
